// What the lists share: filters and pages that live in the address, and an order that holds still.

import { button, field, fill, make, options } from './dom.js';

/**
 * Keeps the order of what is shown in an element while the pointer or the focus is in it.
 * @template T
 */
export class SteadyOrder {
  /** @param {Element} element @param {(item: T) => string} keyOf */
  constructor(element, keyOf) {
    this.element = element;
    this.keyOf = keyOf;
    /** @type {T[]} */
    this.shown = [];
    /** Whether what was last given out differs from what was wanted. */
    this.behind = false;
  }

  /** The next order is taken as it comes. */
  release() {
    this.shown = [];
    this.behind = false;
  }

  /**
   * Gives `wanted`; or, while held, what was shown, each as `latest` has it now.
   * @param {T[]} wanted
   * @param {(old: T) => T} latest
   */
  of(wanted, latest = (old) => old) {
    const held = this.shown.length > 0 && this.element.matches(':hover, :focus-within');
    this.shown = held ? this.shown.map(latest) : wanted;
    this.behind = String(this.shown.map(this.keyOf)) !== String(wanted.map(this.keyOf));
    return this.shown;
  }
}

/**
 * A page that is a list, with its filters above it and its pages below.
 * @template T
 */
export class List {
  /**
   * @param {Visit} visit
   * @param {string} title
   * @param {(item: T) => string} keyOf
   * @param {Query} firstPage the members of the query that name a page, with no values
   */
  constructor(visit, title, keyOf, firstPage) {
    this.visit = visit;
    this.firstPage = firstPage;
    /** Asks for the list again, since the query has changed. */
    this.onchange = () => {};
    this.filters = make('div', { className: 'filters', role: 'search' });
    this.body = make('div', 'stack list', make('p', 'dim', 'Loading…'));
    this.pager = make('div', 'pager');
    /** @type {SteadyOrder<T>} */
    this.order = new SteadyOrder(this.body, keyOf);
    const catchUp = () => {
      visit.main.focus();
      this.change({});
    };
    this.update = button({ className: 'quiet update' }, catchUp, 'Show changes');
    visit.main.append(
      make('div', 'title', make('h1', '', title), this.update),
      this.filters,
      this.body,
      this.pager,
    );
  }

  /** @param {Query} changes @param {boolean} [step] */
  change(changes, step) {
    this.visit.choose(changes, step);
    this.order.release();
    this.onchange();
  }

  /**
   * @param {string} name in the query
   * @param {string} words
   * @param {HTMLInputElement | HTMLSelectElement} control
   * @param {{show: (chosen: string) => string, read: (value: string) => string}} [as]
   */
  filter(name, words, control, as = { show: String, read: (it) => it.trim() }) {
    control.name = name;
    control.value = as.show(this.visit.chosen(name));
    control.oninput = () => this.change({ ...this.firstPage, [name]: as.read(control.value) });
    this.filters.append(field(words, control));
  }

  /** @param {string} name @param {string} words @param {string} placeholder */
  search(name, words, placeholder) {
    this.filter(name, words, make('input', { type: 'search', placeholder, spellcheck: false }));
  }

  /** @param {string} name @param {string} words @param {[string, string][]} choices */
  choice(name, words, choices) {
    this.filter(name, words, make('select', '', ...options(choices)));
  }

  /**
   * @param {import('./dom.js').Child[]} children
   * @param {Query | false | null | undefined} next what names the next page, if there is one
   */
  show(children, next) {
    const turn = (/** @type {string} */ words, /** @type {Query} */ page) =>
      button(
        { key: words },
        () => {
          this.change(page, true);
          this.visit.main.scrollTo(0, 0);
          this.visit.main.focus();
        },
        words,
      );
    const first = Object.keys(this.firstPage).every((name) => !this.visit.chosen(name));
    this.update.classList.toggle('due', this.order.behind);
    fill(this.body, ...children);
    // The next page of a newer list would skip what is held off this one.
    if (this.order.behind) return;
    fill(this.pager, !first && turn('First page', this.firstPage), next && turn('Next page', next));
  }
}
