// The server at a glance, and each open room with its players' lag and audit.

import { call, poll } from './api.js';
import { seatColor } from './colors.js';
import { badge, code, count, empty, fill, link, make, name, table } from './dom.js';

const MOST_ROOMS = 50;

/** @param {number} seat */
export function seatDot(seat) {
  const dot = make('span', 'dot');
  dot.style.background = seatColor(seat);
  return dot;
}

/** @param {string} phase */
export const phaseBadge = (phase) => badge(phase, phase === 'playing' ? 'good' : 'warn');

/** @param {number} value @param {'warn' | 'bad'} tone */
const audited = (value, tone) => make('span', value > 0 ? tone : 'dim', count(value));

/** @param {Player} player */
function stateBadge({ state, connected }) {
  if (state === 'playing') return connected ? badge(state, 'good') : badge('offline', 'warn');
  return badge(state, state === 'barred' ? 'bad' : '');
}

/** @param {Player} player */
function lagOf({ connected, lag_frames: value }) {
  if (!connected) return make('span', 'dim', '–');
  const meter = make('meter', { max: 20, low: 6, high: 12, optimum: 0, value });
  return make('span', 'lag', meter, make('span', '', value));
}

/** @param {Room} room */
function playersOf(room) {
  const headings = [
    'Player',
    'State',
    '#Lag, frames',
    '#Filled inputs',
    '#Mismatches',
    '#Illegal bits',
    '#Floods',
    '#Reconnects',
  ];
  return table(
    headings,
    room.players.map((player) => [
      make('span', '', seatDot(player.seat), name(player.name)),
      stateBadge(player),
      lagOf(player),
      audited(player.filled, 'warn'),
      player.mismatches > 0
        ? link(`/desyncs?room=${room.room}`, audited(player.mismatches, 'bad'))
        : audited(0, 'bad'),
      audited(player.illegal_bits, 'bad'),
      audited(player.floods, 'bad'),
      audited(player.reconnects, 'warn'),
    ]),
  );
}

/** @param {Room} room */
function cardOf(room) {
  const facts = [
    room.world,
    `frame ${count(room.frame)}${room.match_frames ? ` of ${count(room.match_frames)}` : ''}`,
    `${room.players.length} of ${room.seats} seats`,
    room.spectators > 0 && `${room.spectators} watching`,
  ];
  return make(
    'section',
    'card room',
    make(
      'div',
      'card-head',
      make('h2', '', link(`/rooms/${room.room}`, code(room.room))),
      phaseBadge(room.phase),
      !room.recorded && badge('not recorded', 'bad'),
      make('span', 'dim grow', facts.filter(Boolean).join(' · ')),
      link(`/console?room=${room.room}`, 'Console'),
      link(`/rooms/${room.room}`, 'Live map'),
    ),
    playersOf(room),
  );
}

/** @param {Server} server */
function tilesOf(server) {
  const minutes = Math.max(0, Math.floor((Date.now() / 1000 - server.started_s) / 60));
  return [
    ['Rooms', count(server.rooms), `${server.game}, rules ${server.rules}`],
    ['Players', count(server.players), `of ${count(server.max_players)}`],
    ['In the queue', count(server.queued), `${count(server.spectators)} spectating`],
    [
      'Server',
      server.draining ? 'Draining' : server.overloaded ? 'Overloaded' : 'Open',
      `${server.version}, up ${Math.floor(minutes / 60)} h ${minutes % 60} min`,
    ],
  ].map(([label, value, detail]) =>
    make(
      'div',
      'card tile',
      make('span', 'label', label),
      make('strong', '', value),
      make('span', 'dim', detail),
    ),
  );
}

/** @param {Room} room @param {string} wanted */
const matches = (room, wanted) =>
  [room.room, room.world, ...room.players.map((player) => player.name)].some((text) =>
    text.toLowerCase().includes(wanted),
  );

/** @param {Visit} visit */
export async function showRooms({ main, signal }) {
  const tiles = make('div', 'tiles');
  const list = make('div', 'stack');
  const search = make('input', { type: 'search', placeholder: 'Room, world or player' });
  search.setAttribute('aria-label', 'Search the rooms');
  main.append(tiles, make('div', 'title', make('h1', '', 'Open rooms'), search), list);

  let address = '';
  /** @type {Room[]} */
  let rooms = [];
  const draw = () => {
    const found = rooms.filter((room) => matches(room, search.value.trim().toLowerCase()));
    fill(
      list,
      ...found.slice(0, MOST_ROOMS).map(cardOf),
      found.length > MOST_ROOMS &&
        make('p', 'dim', `And ${count(found.length - MOST_ROOMS)} more; search to find them.`),
      rooms.length > 0 && found.length === 0 && empty('No room matches'),
      rooms.length === 0 &&
        empty('No room is open', 'Fill one with ', code(`lockstep bots --server ${address}`)),
    );
  };
  search.oninput = draw;
  await poll(signal, 1000, async () => {
    /** @type {[Server, {rooms: Room[]}]} */
    const [server, answer] = await Promise.all([
      call('v1/server', signal),
      call('v1/rooms', signal),
    ]);
    ({ address } = server);
    ({ rooms } = answer);
    fill(tiles, ...tilesOf(server));
    draw();
  });
}
