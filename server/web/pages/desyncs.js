// The referee's reports: who differed from the server, when, and in which fields.

import { refusal, Refusal } from './api.js';
import { badge, code, count, empty, facts, link, listOf, make, table, time } from './dom.js';
import { List } from './list.js';
import { nameOf } from './players.js';
import { addressOf } from './visit.js';

const MOST_OF_A_ROOM = 256;

/** @param {unknown} value @param {string} tone */
const side = (value, tone) =>
  value === null || value === undefined
    ? make('span', 'dim', 'absent')
    : make('code', tone, String(value));

/** @param {Desync} desync */
const keyOf = ({ room, seat, frame }) => `${room} ${seat} ${frame}`;

/** @param {Desync} desync */
const differencesOf = ({ note, fields }) => [
  note && make('p', 'dim', note),
  listOf(fields).length > 0 &&
    table(['Field', '#Server', '#Client'], fields, (it) => [
      code(it.name),
      side(it.server, 'good'),
      side(it.client, 'bad'),
    ]),
];

/**
 * @param {import('./requests.js').Requests} requests
 * @param {string} room
 * @returns {Promise<Desync[]>}
 */
export const desyncsOf = async (requests, room) =>
  (await requests.get('pages/desyncs', { query: { room, count: MOST_OF_A_ROOM } })).desyncs;

/**
 * For a map's sidebar: that seat's report which is nearest to the frame, if it has any.
 * @param {Desync[]} desyncs
 * @param {number | undefined} seat
 * @param {number} frame
 */
export function desyncPart(desyncs, seat, frame) {
  const [nearest] = desyncs
    .filter((it) => it.seat === seat)
    .sort((a, b) => Math.abs(a.frame - frame) - Math.abs(b.frame - frame));
  return (
    nearest &&
    make(
      'section',
      { key: 'desync', className: 'desync' },
      make('h3', 'label bad', `Out of sync at frame ${count(nearest.frame)}`),
      ...differencesOf(nearest),
    )
  );
}

/** @param {Desync} desync @param {boolean} open whether its room still is */
function cardOf(desync, open) {
  const { room, player, seat, frame, time_s: seconds } = desync;
  const select = `seat ${seat}`;
  return make(
    'section',
    { key: keyOf(desync), className: 'card desync' },
    make(
      'div',
      'card-head',
      make('h2', '', nameOf({ seat, name: player })),
      badge(`frame ${count(frame)}`, 'bad'),
      facts(
        seconds ? time(seconds) : 'time not recorded',
        `seat ${seat}`,
        link(`/desyncs?room=${room}`, code(room)),
      ),
      link(
        addressOf(`/${open ? 'rooms' : 'replays'}/${room}`, { frame, select }),
        open ? 'Live map' : 'Replay at this frame',
      ),
    ),
    ...differencesOf(desync),
  );
}

/** @param {Visit} visit */
export function showDesyncs(visit) {
  const list = new List(visit, 'Desync reports', keyOf, { before: '', line: '' });
  list.search('search', 'Search', 'Player, field or note');
  list.search('room', 'Room', 'Its whole id');
  list.onchange = visit.poll(3000, async (requests) => {
    const query = Object.fromEntries(visit.query);
    /** @type {[{desyncs: Desync[], next?: Query} | Refusal, {rooms: Room[]}]} */
    const [answer, { rooms }] = await Promise.all([
      requests.get('pages/desyncs', { query }).catch(refusal),
      requests.get('v1/rooms'),
    ]);
    if (answer instanceof Refusal)
      return list.show([empty('That cannot be searched for', answer.message)], null);
    const open = new Set(rooms.map((it) => it.room));
    const cards = list.order.of(answer.desyncs).map((it) => cardOf(it, open.has(it.room)));
    const none =
      Object.keys(query).length > 0
        ? empty('No report fits', answer.next && 'The next page searches older rooms.')
        : empty(
            'No one has been out of sync',
            'To see a report, run ',
            code('lockstep bots --cheat 1'),
          );
    list.show(cards.length > 0 ? cards : [none], answer.next);
  });
}
