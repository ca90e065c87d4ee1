// The console's line: its words, completion and history.

import { listOf } from './dom.js';
import { shell } from './shell.js';

/**
 * As the server splits it: "quotes" keep blanks in a word, and # starts a comment.
 * @param {string} line
 */
export function wordsOf(line) {
  const words = line.match(/#.*|(?:"[^"]*"?|[^\s"#])+/g) ?? [];
  return words.filter((it) => !it.startsWith('#')).map((it) => it.replaceAll('"', ''));
}

/** @param {string} word */
const quoted = (word) => (/[\s#]/.test(word) ? `"${word}"` : word);

/**
 * The word that means this player. A name of digits would mean another's seat.
 * @param {Player} player
 */
function wordFor({ name, seat }) {
  return /^[+-]?\d+$|"/.test(name) ? String(seat) : quoted(name);
}

/** @param {string} line @param {Command[]} commands */
function commandOf(line, commands) {
  const start = `${wordsOf(line).join(' ').toLowerCase()} `;
  return commands
    .filter((it) => start.startsWith(`${it.name} `) || start.startsWith(`${it.alias} `))
    .sort((a, b) => b.name.length - a.name.length)[0];
}

/**
 * What the usage allows for the word after `head`, such as TEMPLATE, or `give` and `forget`. A NAME
 * is of what the command's name ends with: `show group NAME` takes a GROUP.
 * @param {string} head
 * @param {Command} command
 */
function choicesAfter(head, { name, alias, usage }) {
  const typed = wordsOf(head.toLowerCase());
  const spelt = wordsOf(`${typed.join(' ')} `.startsWith(`${name} `) ? name : (alias ?? ''));
  const word = usage.replace(/[[\].]/g, '').split(' ')[typed.length - spelt.length] ?? '';
  return word === 'NAME' ? wordsOf(name.toUpperCase()).slice(-1) : word.split('|');
}

/** @type {Record<string, (map: GameMap) => unknown[]>} The names that a room's map has. */
const NAMES = {
  TEMPLATE: (map) => listOf(map.templates),
  GROUP: (map) => listOf(map.groups).map((it) => it.name),
  WEATHER: (map) => listOf(map.weathers),
};

/**
 * The whole lines that this one could become, each with its last word or words to show. Null if
 * that needs the room's map, which has not been read.
 * @param {string} line
 * @param {Command[]} commands
 * @param {import('./target.js').TargetChooser} chooser
 */
function completionsOf(line, commands, chooser) {
  const start = line.toLowerCase().trimStart().replace(/\s+/g, ' ');
  const names = new Set(commands.flatMap(({ name, alias }) => (alias ? [name, alias] : [name])));
  const whole = [...names]
    .filter((it) => it.startsWith(start))
    .map((it) => ({ name: it, line: it }));
  const [, head = '', last = ''] = /^((?:(?:"[^"]*"|[^\s"])*\s)*)(.*)$/.exec(line) ?? [];
  const command = commandOf(head, commands);
  const usage = command?.usage ?? '';
  const choices = command ? choicesAfter(head, command) : [];
  const { map } = chooser;
  if (!map && choices.some((it) => it in NAMES)) return null;
  const known = choices.flatMap((it) => (/^[a-z]/.test(it) ? [it] : (NAMES[it]?.(map || {}) ?? [])));
  const room = chooser.rooms?.find((it) => wordsOf(head).includes(it.room));
  const players = usage.includes('SEAT') ? (room?.players ?? chooser.players) : [];
  const rooms = usage.includes('ROOM') && !room ? (chooser.rooms ?? []) : [];
  const words = [
    ...players.map((it) => [it.name, wordFor(it)]),
    ...rooms.map((it) => [it.room, it.room]),
    ...known.map(String).map((it) => [it, quoted(it)]),
  ].filter(([name]) => name.toLowerCase().startsWith(last.replaceAll('"', '').toLowerCase()));
  return [...whole, ...words.map(([name, word]) => ({ name, line: head + word }))];
}

/** @param {string[]} lines */
function commonStart([first, ...rest]) {
  const letters = [...first];
  while (!rest.every((it) => it.startsWith(letters.join('')))) letters.pop();
  return letters.join('');
}

export class LineEditor {
  /**
   * @param {HTMLInputElement} input
   * @param {HTMLElement} hint
   * @param {import('./target.js').TargetChooser} chooser
   */
  constructor(input, hint, chooser) {
    this.input = input;
    this.hint = hint;
    this.chooser = chooser;
    /** @type {Command[]} */
    this.commands = [];
    /** How many lines up the history it is, and what was being typed before that. */
    this.back = 0;
    this.unfinished = '';
    /** The line whose completions are on show. */
    this.offered = '';
    input.oninput = () => this.set(input.value);
    input.onkeydown = (event) => {
      if (event.isComposing) return;
      const by = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (by) this.recall(by);
      if (by || (event.key === 'Tab' && !event.shiftKey && this.complete())) event.preventDefault();
    };
    this.set('');
  }

  /** @param {string} line */
  set(line) {
    if (this.input.value !== line) this.input.value = line;
    this.offered = '';
    const meant = commandOf(line, this.commands);
    this.hint.textContent = meant
      ? `${meant.name} ${meant.usage} — ${meant.help}`
      : 'Tab completes a command or a name. The arrows bring back earlier lines.';
  }

  /** Gives the line, and starts another. */
  take() {
    const line = this.input.value.trim();
    this.back = 0;
    this.set('');
    return line;
  }

  /** @param {number} by */
  recall(by) {
    const { history } = shell.kept;
    if (this.back === 0) this.unfinished = this.input.value;
    this.back = Math.min(Math.max(this.back + by, 0), history.length);
    this.set(this.back === 0 ? this.unfinished : history[history.length - this.back]);
  }

  /** @param {string} typed */
  async completeOnceRead(typed) {
    this.offered = typed;
    await this.chooser.readMap();
    if (this.offered !== typed) return;
    this.offered = '';
    this.complete();
  }

  /** False if it has nothing to add, so that Tab moves the focus on. */
  complete() {
    const typed = this.input.value;
    const fitting = completionsOf(typed, this.commands, this.chooser);
    if (!typed || typed === this.offered || fitting?.length === 0) return false;
    if (!fitting) {
      this.completeOnceRead(typed);
      return true;
    }
    const common = commonStart(fitting.map((it) => it.line));
    if (fitting.length === 1) this.set(`${common} `);
    else {
      this.set(common.length > typed.length ? common : typed);
      this.offered = this.input.value;
      this.hint.textContent = fitting.map((it) => it.name).join(' · ');
    }
    return true;
  }
}
