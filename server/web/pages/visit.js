// One stay on a page, at the address #/SECTION/ID?QUERY. The query holds all that the user has
// chosen there, so that a reload, a link and the Back button show the same.

import { amend, withQuery } from './api.js';
import { make } from './dom.js';
import { Requests } from './requests.js';

// Browsers refuse to change the address many times a second.
const WRITE_EVERY_MS = 350;

/** @param {string} path @param {Query} query */
export const addressOf = (path, query) => withQuery(path, amend(new URLSearchParams(), query));

export class Visit extends Requests {
  constructor() {
    super();
    this.hash = location.hash;
    const [, path = '', query] = /^#([^?]*)\??(.*)/.exec(this.hash) ?? [];
    [, this.section = 'rooms', this.id = ''] = path.split('/');
    this.query = new URLSearchParams(query);
    this.main = make('main', { tabIndex: -1 });
    this.resting = false;
  }

  /**
   * Gives '' for what is not chosen.
   * @param {string} name
   */
  chosen(name) {
    return this.query.get(name) ?? '';
  }

  /**
   * @param {Query} changes
   * @param {boolean} step whether the Back button undoes it
   */
  choose(changes, step = false) {
    amend(this.query, changes);
    if (step || !this.resting) this.write(step);
  }

  /** @param {boolean} step */
  write(step) {
    const path = `#/${this.section}${this.id && `/${this.id}`}`;
    const hash = withQuery(path, this.query);
    // The address changes a moment before the visit is ended.
    if (this.signal.aborted || location.hash !== this.hash || hash === this.hash) return;
    history[step ? 'pushState' : 'replaceState'](null, '', hash);
    this.hash = location.hash;
    this.resting = true;
    setTimeout(() => {
      this.resting = false;
      this.write(false);
    }, WRITE_EVERY_MS);
  }
}
