// The room and the player that the console's commands go to. Only the user changes them, so a room
// that has ended stays chosen, and its commands are refused.

import { LIMIT_MS, refusal } from './api.js';
import { field, fill, make, options } from './dom.js';
import { SteadyOrder } from './list.js';
import { stateOf } from './players.js';
import { shell } from './shell.js';

/** @param {string} a @param {string} b */
const same = (a, b) => a.toLowerCase() === b.toLowerCase();

export class TargetChooser {
  /** @param {Visit} visit */
  constructor(visit) {
    this.visit = visit;
    /** @type {Room[] | null} */
    this.rooms = null;
    /** @type {Room | undefined} The chosen one as it was last seen. */
    this.room = undefined;
    /** @type {{room: string, map: GameMap}} The last that was read. */
    this.mapped = { room: '', map: {} };
    this.roomMenu = make('select', { id: 'room' });
    this.seatMenu = make('select', { id: 'seat' });
    this.order = new SteadyOrder(this.roomMenu, (/** @type {Room} */ it) => it.room);
    this.element = make(
      'div',
      'filters',
      field('Room', this.roomMenu),
      field('Player', this.seatMenu),
    );
    this.roomMenu.onchange = () => this.choose({ room: this.roomMenu.value, seat: '' });
    this.seatMenu.onchange = () => this.choose({ ...this.target, seat: this.seatMenu.value });

    const given = visit.chosen('room') ? this.target : shell.kept.target;
    if (given) this.choose(given);
    else this.draw();
    visit.poll(1000, async (requests) => {
      const first = !this.rooms;
      this.rooms = (await requests.get('v1/rooms')).rooms;
      if (first && !given && this.rooms?.length === 1) this.chooseTheOnly(this.rooms[0]);
      this.draw();
    });
  }

  /** @returns {import('./shell.js').Target} */
  get target() {
    const room = this.visit.chosen('room'),
      seat = this.visit.chosen('seat');
    return { room, seat: room && /^\d+$/.test(seat) ? String(Number(seat)) : '' };
  }

  get players() {
    return this.room?.players ?? [];
  }

  /** The chosen room's, once it has been read. */
  get map() {
    const { room } = this.target;
    return room ? this.mapped.room === room && this.mapped.map : {};
  }

  /** A map may be large, so it is read only for one who wants its names. */
  async readMap() {
    const { room } = this.target;
    const how = { limitMs: LIMIT_MS.long };
    const answer = await this.visit
      .get(`pages/rooms/${encodeURIComponent(room)}/map`, how)
      .catch(refusal);
    this.mapped = { room, map: answer.map ?? {} };
  }

  /** The target, in words. */
  describe() {
    const { room, seat } = this.target;
    const player = this.players.find((it) => String(it.seat) === seat);
    return [room, seat && (player?.name ?? `seat ${seat}`)].filter(Boolean).join(' · ');
  }

  /** @param {import('./shell.js').Target} target */
  choose(target) {
    this.visit.choose(target);
    shell.kept.target = target;
    shell.changed();
    this.draw();
  }

  /** @param {Room} room */
  chooseTheOnly({ room, players }) {
    this.choose({ room, seat: players.length === 1 ? String(players[0].seat) : '' });
  }

  /**
   * The console's `use`. It is done here, at once, so that the next line has the new target.
   * @param {string[]} words its arguments
   */
  use(words) {
    const named = this.rooms?.find((it) => same(it.room, words[0] ?? ''));
    const [room, who, extra] = named ? [named, ...words.slice(1)] : [this.room, ...words];
    if (words.length === 0 || (named && extra)) throw new Error('use: use ROOM|SEAT [SEAT]');
    if (!room || extra) throw new Error(`no room '${words[0]}' is open; see \`rooms\``);
    const fitting = room.players.filter(({ seat, name }) =>
      /^\d+$/.test(who) ? seat === Number(who) : same(name, who ?? ''),
    );
    if (who !== undefined && fitting.length !== 1)
      throw new Error(`'${who}' is no open room, nor one player of ${room.room}; see \`players\``);
    this.choose({ room: room.room, seat: String(fitting[0]?.seat ?? '') });
  }

  draw() {
    const { room, seat } = this.target;
    const open = new Map(this.rooms?.map((it) => [it.room, it]));
    this.room = open.get(room) ?? (this.room?.room === room ? this.room : undefined);
    const ids = new Set(this.order.of(this.rooms ?? []).map((it) => it.room));
    const wordsOf = (/** @type {string} */ id) =>
      this.rooms && !open.has(id) ? `ended · ${id}` : `${id} · ${open.get(id)?.world ?? '…'}`;
    offer(this.roomMenu, room, [
      ['', 'No room'],
      ...[...new Set([...ids, ...open.keys(), room])]
        .filter(Boolean)
        .map((id) => [id, wordsOf(id)]),
    ]);
    const known = !seat || this.players.some((it) => String(it.seat) === seat);
    offer(this.seatMenu, seat, [
      ['', 'No player'],
      ...this.players.map((it) => [String(it.seat), `${it.seat} · ${it.name} · ${stateOf(it)}`]),
      ...(known ? [] : [[seat, `seat ${seat}`]]),
    ]);
  }
}

/** @param {HTMLSelectElement} menu @param {string} chosen @param {string[][]} choices */
function offer(menu, chosen, choices) {
  // An open menu keeps the user's own place in it.
  const shown = menu.dataset.chosen === chosen && menu.matches(':focus') ? menu.value : chosen;
  fill(menu, ...options(/** @type {[string, string][]} */ (choices)));
  menu.value = shown;
  menu.dataset.chosen = chosen;
}
