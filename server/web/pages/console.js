// The admin console, with history and completion. Each command travels with the room and the seat
// that are chosen here, since the API remembers neither.

import { call, explain, poll } from './api.js';
import { fill, make } from './dom.js';

const MOST_ENTRIES = 200;

/** @type {string[]} Outlives the page, like a shell's. */
const typed = [];

/** @param {HTMLSelectElement} select @param {[string, string][]} choices values and their words */
function offer(select, choices) {
  const chosen = select.value;
  fill(select, ...choices.map(([value, words]) => make('option', { value }, words)));
  select.value = choices.some(([value]) => value === chosen) ? chosen : '';
}

/**
 * Chooses the room and the seat.
 * @param {string} wanted
 * @param {AbortSignal} signal
 */
function makeSelection(wanted, signal) {
  const room = make('select', { id: 'room' }, make('option', { value: wanted }, wanted));
  const seat = make('select', { id: 'seat' });
  /** @type {Room[]} */
  let rooms = [];
  const refresh = () => {
    /** @type {(it: Room) => [string, string]} */
    const ofRoom = (it) => [it.room, `${it.room} · ${it.world}`];
    /** @type {(it: Player) => [string, string]} */
    const ofPlayer = (it) => [String(it.seat), `${it.seat} · ${it.name}`];
    // A room that has ended stays chosen, or the next command could reach another.
    const gone = room.value && !rooms.some((it) => it.room === room.value);
    offer(room, [
      ['', 'The only room'],
      ...rooms.map(ofRoom),
      ...(gone ? [/** @type {[string, string]} */ ([room.value, `${room.value} · ended`])] : []),
    ]);
    const chosen = rooms.find(
      (it) => it.room === room.value || (!room.value && rooms.length === 1),
    );
    offer(seat, [['', 'The first player'], ...(chosen?.players ?? []).map(ofPlayer)]);
  };
  room.onchange = refresh;
  const load = async () => {
    ({ rooms } = await call('v1/rooms', signal));
    refresh();
  };
  poll(signal, 2000, load);
  return {
    element: make(
      'div',
      'title',
      make('h1', '', 'Console'),
      make('label', 'dim', 'Room ', room),
      make('label', 'dim', 'Player ', seat),
    ),
    get: () => ({
      room: room.value || undefined,
      seat: seat.value ? Number(seat.value) : undefined,
    }),
    /**
     * After `use`.
     * @param {{room?: string, seat?: number}} answer
     */
    async set(answer) {
      await load();
      room.value = answer.room ?? room.value;
      refresh();
      seat.value = String(answer.seat ?? '');
    },
  };
}

/** @param {string} start @param {string[]} names */
function complete(start, names) {
  const fitting = names.filter((it) =>
    it.startsWith(start.toLowerCase().trimStart().replace(/\s+/g, ' ')),
  );
  if (fitting.length <= 1) return { text: fitting.length ? `${fitting[0]} ` : start, fitting };
  let same = 0;
  while (fitting.every((it) => it[same] && it[same] === fitting[0][same])) same++;
  return { text: fitting[0].slice(0, same), fitting };
}

/**
 * @param {HTMLInputElement} input
 * @param {HTMLElement} hint
 * @param {NonNullable<Answer['commands']>} commands
 */
function edit(input, hint, commands) {
  const names = [
    ...new Set(commands.flatMap(({ name, alias }) => (alias ? [name, alias] : [name]))),
  ];
  let back = 0;
  input.oninput = () => {
    const line = `${input.value.trim().toLowerCase()} `;
    const [meant] = commands
      .filter((it) => line.startsWith(`${it.name} `) || line.startsWith(`${it.alias} `))
      .sort((a, b) => b.name.length - a.name.length);
    hint.textContent = meant
      ? `${meant.name} ${meant.usage} — ${meant.help}`
      : 'Tab completes a command, and the arrows bring back earlier ones.';
  };
  input.onkeydown = (event) => {
    if (event.key === 'Enter') back = 0;
    if (event.key === 'Tab' && input.value && !event.shiftKey) {
      const { text, fitting } = complete(input.value, names);
      input.value = text;
      input.dispatchEvent(new Event('input'));
      if (fitting.length > 1) hint.textContent = fitting.join(' · ');
    } else if (event.key === 'ArrowUp' || event.key === 'ArrowDown') {
      back = Math.min(Math.max(back + (event.key === 'ArrowUp' ? 1 : -1), 0), typed.length);
      input.value = typed[typed.length - back] ?? '';
    } else return;
    event.preventDefault();
  };
  input.dispatchEvent(new Event('input'));
}

/** @param {Visit} visit */
export async function showConsole({ main, query, signal }) {
  /** @type {Answer} */
  const { commands = [] } = await call('v1/command', signal, { command: 'help' });
  const selection = makeSelection(query.get('room') ?? '', signal);
  const log = make('div', 'log', make('pre', 'dim', 'Type help to list the commands.'));
  log.setAttribute('role', 'log');
  const input = make('input', {
    id: 'command',
    autocomplete: 'off',
    spellcheck: false,
    maxLength: 1000,
  });
  const hint = make('p', 'dim hint');
  edit(input, hint, commands);

  const run = async (/** @type {string} */ command) => {
    const output = make('pre');
    log.append(make('div', '', make('pre', 'typed', command), output));
    if (log.childElementCount > MOST_ENTRIES) log.firstElementChild?.remove();
    try {
      const uses = /^use\s/i.test(command);
      const { room, seat } = selection.get();
      const answer = await call('v1/command', signal, { command, room, seat });
      if (uses) await selection.set(answer);
      output.textContent = answer.text || 'ok';
    } catch (error) {
      output.className = 'bad';
      output.textContent = explain(error);
    }
    log.scrollTop = log.scrollHeight;
  };
  let turn = Promise.resolve();
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const command = input.value.trim();
    input.value = '';
    if (!command) return;
    if (command !== typed[typed.length - 1]) typed.push(command);
    turn = turn.then(() => run(command));
  };
  main.className = 'tall';
  main.append(
    selection.element,
    make(
      'div',
      'card terminal',
      log,
      make(
        'form',
        { onsubmit },
        make('label', { htmlFor: 'command', title: 'Command' }, '›'),
        input,
      ),
    ),
    hint,
  );
  input.focus();
}
