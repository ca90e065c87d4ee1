// Builds documents from nodes. A string always becomes text, so no name can be markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/** @param {Child[]} children */
function nodesOf(children) {
  return children
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : String(child)));
}

/**
 * @typedef {object} Attributes
 * @property {string} [key] tells it from its siblings, for `fill`
 * @property {string} [role]
 * @property {string} [label] its name for a screen reader
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | (Partial<HTMLElementTagNameMap[Tag]> & Attributes)} how a string is its classes
 * @param {Child[]} children
 */
export function make(tag, how = '', ...children) {
  const element = document.createElement(tag);
  if (typeof how !== 'string') {
    const { key, role, label, ...properties } = how;
    Object.assign(element, properties);
    for (const [attribute, value] of Object.entries({ 'data-key': key, role, 'aria-label': label }))
      if (value !== undefined) element.setAttribute(attribute, value);
  } else if (how) element.className = how;
  element.append(...nodesOf(children));
  return element;
}

/**
 * Makes the children of `parent` like these, which must be new. It keeps each node that has the
 * same tag and key, so that a refresh takes away no selection, focus or click.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  patchChildren(parent, nodesOf(children));
}

/** @param {Node} node */
const identityOf = (node) =>
  `${node.nodeName} ${node instanceof HTMLElement ? (node.dataset.key ?? '') : ''}`;

/** @param {Node} parent @param {(Node | string)[]} wanted */
function patchChildren(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const old of parent.childNodes) {
    const alike = spare.get(identityOf(old));
    if (alike) alike.push(old);
    else spare.set(identityOf(old), [old]);
  }
  const nodes = wanted.map((child) => {
    const fresh = child instanceof Node ? child : new Text(child);
    const old = spare.get(identityOf(fresh))?.shift();
    return old ? patch(old, fresh) : fresh;
  });
  for (const old of [...spare.values()].flat()) old.remove();
  // A node loses the focus when it is moved, so the others move around the one that has it.
  /** @type {Node | null} */
  let next = null;
  for (const node of nodes.reverse()) {
    const placed = node.parentNode === parent && node.nextSibling === next;
    if (!placed && !node.contains(document.activeElement)) parent.insertBefore(node, next);
    next = node;
  }
}

/** @param {Node} old @param {Node} fresh */
function patch(old, fresh) {
  if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old;
  }
  for (const attribute of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(attribute);
    if (value === old.getAttribute(attribute) || attribute === 'open') continue; // the user's
    if (value === null) old.removeAttribute(attribute);
    else if (attribute === 'style')
      old.style.cssText = value; // the policy forbids the attribute
    else old.setAttribute(attribute, value);
  }
  old.onclick = fresh.onclick;
  patchChildren(old, [...fresh.childNodes]);
  return old;
}

/**
 * @param {Partial<HTMLButtonElement> & Attributes} how
 * @param {() => void} onclick
 * @param {Child[]} children
 */
export function button(how, onclick, ...children) {
  return make('button', { type: 'button', onclick, label: how.title, ...how }, ...children);
}

/** @param {string} words @param {HTMLElement} control */
export const field = (words, control) => make('label', 'field', make('span', '', words), control);

/** @param {[string, string][]} choices values and their words */
export const options = (choices) =>
  choices.map(([value, words]) => make('option', { key: value, value }, words));

export const brand = () =>
  make('span', 'brand', make('img', { src: 'icon.svg', alt: '' }), 'Lockstep');

/** @param {string} color */
export function dot(color) {
  const element = make('span', 'dot');
  element.style.background = color;
  return element;
}

/**
 * Each stays on one line, and a line may end between two.
 * @param {Child[]} all
 */
export const facts = (...all) =>
  make('span', 'facts', ...nodesOf(all).map((it) => make('span', '', it)));

/** @param {string} hash @param {Child[]} children */
export const link = (hash, ...children) => make('a', { key: hash, href: `#${hash}` }, ...children);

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
 * On a phone the cells of a row flow, and each number gets its heading beside it.
 * @template T
 * @param {string[]} headings one that starts with # is a column of numbers
 * @param {T[]} items
 * @param {(item: T) => Child[]} cellsOf
 * @param {(item: T) => string} [keyOf]
 */
export function table(headings, items, cellsOf, keyOf) {
  const kind = (/** @type {number} */ i) => (headings[i].startsWith('#') ? 'number' : '');
  const words = headings.map((text) => text.replace('#', ''));
  const cell = (/** @type {Child} */ child, /** @type {number} */ i) => {
    const element = make('td', kind(i), child);
    element.dataset.heading = words[i];
    return element;
  };
  return make(
    'table',
    '',
    make('thead', '', make('tr', '', ...words.map((text, i) => make('th', kind(i), text)))),
    make(
      'tbody',
      '',
      ...items.map((it) => make('tr', { key: keyOf?.(it) }, ...cellsOf(it).map(cell))),
    ),
  );
}

/**
 * In the browser's own zone.
 * @param {number} seconds since 1970
 */
export function time(seconds) {
  const date = new Date(seconds * 1000);
  const text = date.toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
  return make('time', { dateTime: date.toJSON(), title: date.toUTCString() }, text);
}

/** @param {number} value */
export const count = (value) => value.toLocaleString('en');

/** @param {number} value @param {string} one @param {string} many */
export const counted = (value, one, many = `${one}s`) =>
  `${count(value)} ${value === 1 ? one : many}`;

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
