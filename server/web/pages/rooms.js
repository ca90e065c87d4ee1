// The server at a glance, and each open room with its players' lag and audit.

import { badge, code, count, empty, facts, fill, link, make, table } from './dom.js';
import { List } from './list.js';
import { nameOf, stateBadge, stateOf } from './players.js';

const ROOMS_A_PAGE = 50;
/** From here a link counts as bad. Less is a good link's jitter, which should reorder nothing. */
const LAGGING_FRAMES = 6;

/** @param {string} phase */
export const phaseBadge = (phase) =>
  badge(phase, phase === 'playing' ? 'good' : phase === 'ended' ? '' : 'warn');

/** @param {number} value @param {'warn' | 'bad'} tone */
const audited = (value, tone) => make('span', value > 0 ? tone : 'dim zero', count(value));

/** @param {Player} player */
function lagOf({ connected, lag_frames: value }) {
  if (!connected && !value) return make('span', 'dim', '–');
  const meter = make('meter', { max: 20, low: LAGGING_FRAMES, high: 12, optimum: 0, value });
  return make('span', 'lag', meter, make('span', '', count(value)));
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
  const cellsOf = (/** @type {Player} */ player) => [
    link(`/console?room=${room.room}&seat=${player.seat}`, nameOf(player)),
    stateBadge(stateOf(player)),
    lagOf(player),
    audited(player.filled, 'warn'),
    player.mismatches > 0
      ? link(`/desyncs?room=${room.room}`, audited(player.mismatches, 'bad'))
      : audited(0, 'bad'),
    audited(player.illegal_bits, 'bad'),
    audited(player.floods, 'bad'),
    audited(player.reconnects, 'warn'),
  ];
  return table(headings, room.players, cellsOf, (player) => String(player.seat));
}

/** @param {Room} room */
function cardOf(room) {
  return make(
    'section',
    { key: room.room, className: 'card room' },
    make(
      'div',
      'card-head',
      make('h2', '', link(`/rooms/${room.room}`, code(room.room))),
      phaseBadge(room.phase),
      !room.recorded && badge('not recorded', 'bad'),
      facts(
        room.world,
        `frame ${count(room.frame)}${room.match_frames ? ` of ${count(room.match_frames)}` : ''}`,
        `${room.players.length} of ${room.seats} seats`,
        room.spectators > 0 && `${room.spectators} watching`,
      ),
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

/** @param {Room} room @param {'lag_frames' | 'filled'} what */
const worst = (room, what) => Math.max(0, ...room.players.map((player) => player[what]));

/** @type {Record<string, (a: Room, b: Room) => number>} Ids sort by age, and settle any tie. */
const ORDERS = {
  '': (a, b) =>
    Math.max(worst(b, 'lag_frames'), LAGGING_FRAMES - 1) -
    Math.max(worst(a, 'lag_frames'), LAGGING_FRAMES - 1),
  filled: (a, b) => worst(b, 'filled') - worst(a, 'filled'),
  newest: (a, b) => (a.room < b.room ? 1 : -1),
  oldest: () => 0,
};

/** @param {Room[]} rooms @param {Visit} visit */
function find(rooms, visit) {
  const wanted = visit.chosen('search').toLowerCase();
  const order = ORDERS[visit.chosen('order')] ?? ORDERS[''];
  const wordsOf = (/** @type {Room} */ room) => [
    room.room,
    room.world,
    room.phase,
    ...room.players.flatMap((player) => [player.name, stateOf(player)]),
  ];
  return rooms
    .filter((room) => worst(room, 'lag_frames') >= Number(visit.chosen('lag')))
    .filter((room) => wordsOf(room).some((text) => text.toLowerCase().includes(wanted)))
    .sort((a, b) => order(a, b) || (a.room < b.room ? -1 : 1));
}

/**
 * A room as it is now, with no more rows than it had, so that nothing below it moves.
 * @param {Room} old
 * @param {Room | undefined} now
 * @returns {Room}
 */
const inPlace = (old, now) =>
  now ? { ...now, players: now.players.slice(0, old.players.length) } : { ...old, phase: 'ended' };

/** @param {Visit} visit */
export function showRooms(visit) {
  const tiles = make('div', 'tiles');
  visit.main.append(tiles);
  /** @type {List<Room>} */
  const list = new List(visit, 'Open rooms', (it) => `${it.room} ${it.players.length}`, {
    page: '',
  });
  list.search('search', 'Search', 'Room, world, player, state');
  list.filter(
    'lag',
    'Lag of at least',
    make('input', { type: 'number', min: '0', placeholder: 'frames' }),
  );
  list.choice('order', 'Order', [
    ['', 'Lagging first'],
    ['filled', 'Most filled inputs'],
    ['newest', 'Newest'],
    ['oldest', 'Oldest'],
  ]);

  /** @param {Room[]} rooms @param {string} address */
  const draw = (rooms, address) => {
    const found = find(rooms, visit);
    const last = Math.max(Math.ceil(found.length / ROOMS_A_PAGE), 1);
    const page = Math.min(Math.max(parseInt(visit.chosen('page')) || 1, 1), last);
    const wanted = found.slice((page - 1) * ROOMS_A_PAGE, page * ROOMS_A_PAGE);
    const byId = new Map(rooms.map((room) => [room.room, room]));
    const shown = list.order.of(wanted, (old) => inPlace(old, byId.get(old.room)));
    const none =
      rooms.length > 0
        ? empty('No room matches')
        : empty('No room is open', 'Fill one with ', code(`lockstep bots --server ${address}`));
    list.show(shown.length > 0 ? shown.map(cardOf) : [none], page < last && { page: page + 1 });
  };
  visit.poll(1000, async (requests) => {
    /** @type {[Server, {rooms: Room[]}]} */
    const [server, { rooms }] = await Promise.all([
      requests.get('v1/server'),
      requests.get('v1/rooms'),
    ]);
    fill(tiles, ...tilesOf(server));
    list.onchange = () => draw(rooms, server.address);
    list.onchange();
  });
}
