// Builds documents from nodes. A string always becomes text, so no name can be markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/** @param {Child[]} children */
function nodesOf(children) {
  return children
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : String(child)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties a string is its classes
 * @param {Child[]} children
 */
export function make(tag, properties = '', ...children) {
  const element = document.createElement(tag);
  if (typeof properties !== 'string') Object.assign(element, properties);
  else if (properties) element.className = properties;
  element.append(...nodesOf(children));
  return element;
}

/**
 * Gives `parent` these children, keeping each node that has not changed, so that a refresh takes
 * away no selection, focus or click. A kept node keeps its handlers.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const fresh = make('div', '', ...children);
  patch(parent, fresh);
}

/** @param {Node} old @param {Node} fresh */
function patch(old, fresh) {
  const wanted = [...fresh.childNodes];
  while (old.childNodes.length > wanted.length) old.lastChild?.remove();
  wanted.forEach((node, i) => {
    const present = old.childNodes[i];
    if (!present) old.appendChild(node);
    else if (present.cloneNode().isEqualNode(node.cloneNode())) patch(present, node);
    else present.replaceWith(node);
  });
}

/**
 * `key` tells apart buttons that do different things, for `fill`.
 * @param {{key: string, className?: string, title?: string}} how
 * @param {() => void} onclick
 * @param {Child[]} children
 */
export function button({ key, ...rest }, onclick, ...children) {
  return make('button', { type: 'button', value: key, onclick, ...rest }, ...children);
}

/** @param {string} hash @param {Child[]} children */
export const link = (hash, ...children) => make('a', { href: `#${hash}` }, ...children);

/** @param {string} text @param {'good' | 'warn' | 'bad' | ''} tone */
export const badge = (text, tone = '') => make('span', `badge ${tone}`, text);

/** @param {string} text */
export const code = (text) => make('code', '', text);

/**
 * A name that reads right to left must not reorder what stands around it.
 * @param {string} text
 */
export const name = (text) => make('bdi', '', text);

/** @param {string} title @param {Child[]} words */
export const empty = (title, ...words) =>
  make('div', 'empty', make('h2', '', title), make('p', '', ...words));

/**
 * @param {string[]} headings one that starts with # is a column of numbers
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const kind = (/** @type {number} */ i) => (headings[i].startsWith('#') ? 'number' : '');
  const head = headings.map((text, i) => make('th', kind(i), text.replace('#', '')));
  const body = rows.map((row) => make('tr', '', ...row.map((it, i) => make('td', kind(i), it))));
  return make('table', '', make('thead', '', make('tr', '', ...head)), make('tbody', '', ...body));
}

/** @param {number} value */
export const count = (value) => value.toLocaleString('en');

/**
 * As M:SS.
 * @param {number} seconds
 */
export function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;
}

/**
 * A game's JSON may hold anything where a list should be.
 * @template T
 * @param {T[] | undefined} it
 */
export const listOf = (it) => (Array.isArray(it) ? it.filter((item) => item !== null) : []);
