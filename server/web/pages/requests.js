// Every read that a page makes: it waits out an outage, says so in the one banner meanwhile, and
// ends with its page. So no page handles a timeout, a retry or a late answer itself.

import { call, explain, Outage, within } from './api.js';
import { make } from './dom.js';

const RETRY_MS = 1000;

export const banner = make('div', { id: 'trouble', role: 'alert', hidden: true });

/** @type {Map<symbol, string>} What is wrong, for each read that is being tried again. */
const troubles = new Map();

/** @param {symbol} read @param {unknown} [error] none once it has succeeded or ended */
function report(read, error) {
  if (error) troubles.set(read, explain(error));
  else troubles.delete(read);
  const [first] = troubles.values();
  const text = first ? `${first} Trying again.` : '';
  if (banner.textContent !== text) banner.textContent = text;
  banner.hidden = !first;
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Reads that end together. */
export class Requests {
  /** @param {AbortSignal} [outer] ends them too */
  constructor(outer) {
    this.controller = within(outer);
    this.signal = this.controller.signal;
  }

  end() {
    this.controller.abort();
  }

  /**
   * Asks until the server answers, and fails only if it refuses. After `end` it never settles, so
   * what awaits it cannot act on a page that is gone.
   * @param {string} path
   * @param {import('./api.js').Call} how
   * @returns {Promise<any>}
   */
  async get(path, how = {}) {
    const read = Symbol(path);
    try {
      while (!this.signal.aborted) {
        try {
          return await call(path, { ...how, signal: this.signal });
        } catch (error) {
          if (this.signal.aborted) break;
          if (!(error instanceof Outage)) throw error;
          report(read, error);
          await sleep(RETRY_MS);
        }
      }
    } finally {
      report(read);
    }
    return new Promise(() => {});
  }

  /**
   * Runs `turn` now and then after each pause, while the tab is on show, until it gives false.
   * @param {number} pauseMs
   * @param {(requests: Requests) => Promise<boolean | void>} turn
   * @returns {() => void} drops the turn that is under way, and starts another at once
   */
  poll(pauseMs, turn) {
    /** @type {Requests | undefined} */
    let round;
    const restart = () => {
      round?.end();
      round = new Requests(this.signal);
      round.repeat(pauseMs, turn);
    };
    restart();
    return restart;
  }

  /** @param {number} pauseMs @param {(requests: Requests) => Promise<boolean | void>} turn */
  async repeat(pauseMs, turn) {
    const read = Symbol('poll');
    this.signal.addEventListener('abort', () => report(read));
    for (let first = true; !this.signal.aborted; first = false) {
      try {
        if ((first || !document.hidden) && (await turn(this)) === false) return report(read);
        report(read);
        await sleep(pauseMs);
      } catch (error) {
        report(read, error);
        await sleep(Math.max(pauseMs, RETRY_MS));
      }
    }
  }
}
