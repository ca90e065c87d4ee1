// The referee's reports: who differed from the server, when, and in which fields.

import { call, poll } from './api.js';
import { badge, code, count, empty, fill, link, make, name, table } from './dom.js';
import { seatDot } from './rooms.js';

/** @param {unknown} value @param {string} tone */
const side = (value, tone) =>
  value === null || value === undefined
    ? make('span', 'dim', 'absent')
    : make('code', tone, String(value));

/** @param {Desync} desync @param {boolean} open whether its room still is */
function cardOf({ room, player, seat, frame, fields, note }, open) {
  return make(
    'section',
    'card desync',
    make(
      'div',
      'card-head',
      make('h2', '', seatDot(seat), name(player)),
      badge(`frame ${count(frame)}`, 'bad'),
      make('span', 'dim grow', `seat ${seat} of room `, link(`/desyncs?room=${room}`, code(room))),
      open
        ? link(`/rooms/${room}`, 'Live map')
        : link(`/replays/${room}?frame=${frame}`, 'Replay at this frame'),
    ),
    note && make('p', 'dim', note),
    fields.length > 0 &&
      table(
        ['Field', '#Server', '#Client'],
        fields.map((field) => [
          code(field.name),
          side(field.server, 'good'),
          side(field.client, 'bad'),
        ]),
      ),
  );
}

/** @param {Visit} visit */
export async function showDesyncs({ main, query, signal }) {
  const room = query.get('room');
  await poll(signal, 3000, async () => {
    /** @type {[{desyncs: Desync[], next?: object}, {rooms: Room[]}]} */
    const [{ desyncs, next }, { rooms }] = await Promise.all([
      call(room ? `pages/desyncs?room=${encodeURIComponent(room)}` : 'pages/desyncs', signal),
      call('v1/rooms', signal),
    ]);
    const open = new Set(rooms.map((it) => it.room));
    fill(
      main,
      make(
        'div',
        'title',
        make('h1', '', 'Desync reports', room && ' of ', room && code(room)),
        room && link('/desyncs', 'All rooms'),
      ),
      make(
        'div',
        'stack',
        ...desyncs.map((desync) => cardOf(desync, open.has(desync.room))),
        next && make('p', 'dim', 'Older rooms have reports too; open them from their replays.'),
        desyncs.length === 0 &&
          empty(
            'No one has been out of sync',
            'To see a report, run ',
            code('lockstep bots --cheat 1'),
          ),
      ),
    );
  });
}
