// One call to the daemon. The token lives for as long as the tab, and is sent only as a header.

const KEY = 'lockstep.token';

export const token = {
  get: () => sessionStorage.getItem(KEY),
  /** @param {string} value one that the server has accepted */
  set: (value) => sessionStorage.setItem(KEY, value),
  forget: () => sessionStorage.removeItem(KEY),
  /** Called when the server no longer accepts it. */
  onrefused: (/** @type {Refusal} */ _refusal) => {},
};

/** How long to wait for a whole answer: to a ping, to most calls, and to one that runs the game. */
export const LIMIT_MS = { ping: 3000, usual: 10_000, long: 300_000 };

/** The server has answered that the request is at fault, so asking again will not help. */
export class Refusal extends Error {
  /** @param {number} status @param {{error: string, code?: string}} body */
  constructor(status, { error, code = '' }) {
    super(error);
    this.status = status;
    this.code = code;
  }
}

/** The server has not answered, or cannot for now. */
export class Outage extends Error {}

/** @param {unknown} error */
export const explain = (error) => (error instanceof Error ? error.message : String(error));

/**
 * For `catch`: makes a refusal a value, and throws anything else on.
 * @param {unknown} error
 */
export function refusal(error) {
  if (error instanceof Refusal) return error;
  throw error;
}

/**
 * A controller that is aborted along with `signal`.
 * @param {AbortSignal} [signal]
 */
export function within(signal) {
  const inner = new AbortController();
  if (signal?.aborted) inner.abort();
  signal?.addEventListener('abort', () => inner.abort(), { signal: inner.signal });
  return inner;
}

/**
 * A header takes bytes, one a character.
 * @param {string} text
 */
const encodeHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text));

/**
 * Sets the members that have a value, and deletes the others.
 * @param {URLSearchParams} query
 * @param {Query} changes
 */
export function amend(query, changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value || value === 0) query.set(name, String(value));
    else query.delete(name);
  }
  return query;
}

/** @param {string} path @param {URLSearchParams} query */
export const withQuery = (path, query) => (String(query) ? `${path}?${query}` : path);

/**
 * @typedef {object} Call
 * @property {Query} [query]
 * @property {object} [body] makes it a POST
 * @property {number} [limitMs]
 * @property {boolean} [blob] whether the answer is a file, and not JSON
 * @property {string} [bearer] a token to try
 * @property {AbortSignal} [signal]
 */

/**
 * Fails with a Refusal or an Outage, unless `signal` ends it.
 * @param {string} path from the page
 * @param {Call} how
 * @returns {Promise<any>}
 */
export async function call(path, { query = {}, body, limitMs, blob, bearer, signal }) {
  const limit = within(signal);
  const timer = setTimeout(() => limit.abort(), limitMs ?? LIMIT_MS.usual);
  let response, answer;
  try {
    response = await fetch(withQuery(path, amend(new URLSearchParams(), query)), {
      method: body ? 'POST' : 'GET',
      headers: { Authorization: `Bearer ${encodeHeader(bearer ?? token.get() ?? '')}` },
      body: body && JSON.stringify(body),
      cache: 'no-store',
      signal: limit.signal,
    });
    answer = await (response.ok && blob ? response.blob() : response.json());
  } catch {
    // What is no JSON comes from a proxy, or was cut short.
    throw new Outage('The server does not answer.');
  } finally {
    clearTimeout(timer);
    limit.abort();
  }
  if (signal?.aborted) throw new Outage('The answer is no longer wanted.');
  if (response.ok) return answer;
  if (response.status >= 500) throw new Outage(`The server says: ${answer.error}.`);
  const refused = new Refusal(response.status, answer);
  if ([401, 403].includes(response.status) && bearer === undefined) token.onrefused(refused);
  throw refused;
}
