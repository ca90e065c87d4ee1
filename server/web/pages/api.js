// Calls the daemon. The token lives for as long as the tab, and is sent only as a header.

const KEY = 'lockstep.token';

export const token = {
  get: () => sessionStorage.getItem(KEY),
  /** @param {string} value */
  set: (value) => sessionStorage.setItem(KEY, value.trim()),
  forget: () => sessionStorage.removeItem(KEY),
};

/** Raises `refused` when the token is, and `trouble` or `calm` after each turn of a poll. */
export const events = new EventTarget();

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {number} status */
export const isRefusal = (error, status) => error instanceof Refusal && error.status === status;

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof TypeError && /fetch|load failed/i.test(error.message))
    return 'The server does not answer.';
  return error instanceof Error ? error.message : String(error);
}

/** @param {string} path from the page @param {AbortSignal} signal @param {object} [body] */
export async function request(path, signal, body) {
  const response = await fetch(path, {
    method: body ? 'POST' : 'GET',
    headers: { Authorization: `Bearer ${encodeHeader(token.get() ?? '')}` },
    body: body && JSON.stringify(body),
    cache: 'no-store',
    signal,
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  if (response.status === 401 || response.status === 403)
    events.dispatchEvent(new CustomEvent('refused', { detail: response.status }));
  throw new Refusal(response.status, error);
}

/**
 * A header takes bytes, one a character.
 * @param {string} text
 */
const encodeHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text));

/**
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export const call = async (path, signal, body) => (await request(path, signal, body)).json();

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Runs `turn` now and then after each pause, while the tab is on show, until it gives false. A
 * failure is reported, and tried again.
 * @param {AbortSignal} signal
 * @param {number} pauseMs
 * @param {() => Promise<boolean | void>} turn
 */
export async function poll(signal, pauseMs, turn) {
  while (!signal.aborted) {
    try {
      if (!document.hidden && (await turn()) === false) return;
      events.dispatchEvent(new Event('calm'));
      await sleep(pauseMs);
    } catch (error) {
      if (signal.aborted) return;
      events.dispatchEvent(new CustomEvent('trouble', { detail: explain(error) }));
      await sleep(Math.max(pauseMs, 1000));
    }
  }
}
