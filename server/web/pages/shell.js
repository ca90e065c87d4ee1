// What the console keeps for as long as the tab: its log, its history and its last target. It sends
// the commands one at a time, and goes on when the page is left.

import { call, explain, Refusal } from './api.js';

const KEY = 'lockstep.console';
const MOST_ENTRIES = 200,
  MOST_CHARACTERS = 5000,
  COMMAND_LIMIT_MS = 30_000;

/**
 * @typedef {{room: string, seat: string}} Target either may be '', for none
 * @typedef {object} Entry
 * @property {string} command
 * @property {string} to the target, in words
 * @property {string} [text] none until it is answered
 * @property {boolean} [failed]
 */

const fresh = () => ({
  log: /** @type {Entry[]} */ ([]),
  history: /** @type {string[]} */ ([]),
  target: /** @type {Target | null} */ (null),
});

/** @param {Answer} answer */
const textOf = ({ text, rows }) => text || (rows?.length === 0 ? 'Nothing was found.' : 'ok');

/**
 * The tab's storage is small.
 * @param {string} text
 */
const shortened = (text) =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;

class Shell {
  /** @type {ReturnType<typeof fresh>} */
  kept = JSON.parse(sessionStorage.getItem(KEY) ?? 'null') ?? fresh();
  /** Gives whether the last command was answered. Null while none is under way. */
  queue = /** @type {Promise<boolean> | null} */ (null);
  onchange = () => {};

  constructor() {
    for (const entry of this.kept.log) entry.text ??= 'The page was closed before the answer came.';
  }

  changed() {
    this.kept.log = this.kept.log.slice(-MOST_ENTRIES);
    this.kept.history = this.kept.history.slice(-MOST_ENTRIES);
    const log = this.kept.log.map((it) => ({ ...it, text: it.text && shortened(it.text) }));
    sessionStorage.setItem(KEY, JSON.stringify({ ...this.kept, log }));
    this.onchange();
  }

  forget() {
    this.kept = fresh();
    sessionStorage.removeItem(KEY);
  }

  /** @param {Entry} entry */
  add(entry) {
    const { log, history } = this.kept;
    log.push(entry);
    if (entry.command !== history[history.length - 1]) history.push(entry.command);
    this.changed();
  }

  /**
   * The target is fixed now, however long the command waits for its turn.
   * @param {Entry} entry
   * @param {Target} target
   */
  run(entry, { room, seat }) {
    const body = {
      command: entry.command,
      room: room || undefined,
      seat: seat ? +seat : undefined,
    };
    this.add(entry);
    const turn = (this.queue ?? Promise.resolve(true)).then(async (wasAnswered) => {
      const answered = wasAnswered && (await this.send(entry, body));
      if (!wasAnswered)
        Object.assign(entry, {
          failed: true,
          text: 'Not sent, since the one before had no answer.',
        });
      if (this.queue === turn) this.queue = null;
      this.changed();
      return answered;
    });
    this.queue = turn;
  }

  /**
   * Only once, since a command that had no answer may have run.
   * @param {Entry} entry
   * @param {object} body
   */
  async send(entry, body) {
    try {
      entry.text = textOf(await call('pages/command', { body, limitMs: COMMAND_LIMIT_MS }));
      return true;
    } catch (error) {
      const answered = error instanceof Refusal;
      entry.failed = true;
      entry.text = explain(error) + (answered ? '' : ' The command may have run, or may still.');
      return answered;
    }
  }
}

export const shell = new Shell();
