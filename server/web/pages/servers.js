// The members of the fleet, and the processes that run this daemon's game.

import { badge, code, count, counted, empty, fill, link, make, table } from './dom.js';

/** @param {string[]} rooms @param {boolean} here whether this daemon holds them */
const roomsOf = (rooms, here) =>
  make(
    'details',
    '',
    make('summary', '', counted(rooms.length, 'room')),
    make('span', 'names', ...rooms.map((it) => (here ? link(`/rooms/${it}`, code(it)) : code(it)))),
  );

/** @param {Member[]} members */
function membersOf(members) {
  const headings = ['Member', 'State', 'Address', 'Release', 'Rooms', '#Players', '#Free seats'];
  const cellsOf = (/** @type {Member} */ it) => [
    make('span', 'chips', code(it.member), it.self && badge('this one')),
    it.state === 'lost'
      ? badge(`lost for ${count(Math.round(it.silent_ms / 1000))} s`, 'bad')
      : badge(it.state, it.state === 'open' ? 'good' : 'warn'),
    it.address,
    `${it.version}, rules ${it.builds.join(' and ')}`,
    roomsOf(it.rooms, it.self),
    count(it.players),
    count(it.free_seats),
  ];
  return members.length > 0
    ? make(
        'div',
        'card members',
        table(headings, members, cellsOf, (it) => it.member),
      )
    : empty(
        'This daemon runs alone',
        'Those that share ',
        code('LOCKSTEP_DATABASE_URL'),
        ' form a fleet.',
      );
}

/** @param {GameWorker[]} workers */
function workersOf(workers) {
  const headings = ['Process', 'State', 'Rooms', '#CPU, s', '#Memory, MB'];
  const cellsOf = (/** @type {GameWorker} */ it) => [
    it.pid,
    badge(it.state, it.state === 'serving' ? 'good' : 'warn'),
    roomsOf(it.rooms, true),
    (it.cpu_ms / 1000).toFixed(1),
    (it.bytes / 1e6).toFixed(1),
  ];
  return workers.length > 0
    ? make(
        'div',
        'card workers',
        table(headings, workers, cellsOf, (it) => String(it.pid)),
      )
    : empty('No worker is running', "Only the rooms of a studio's own game need them.");
}

/** @param {Visit} visit */
export function showServers(visit) {
  const title = (/** @type {string} */ words) => make('div', 'title', make('h1', '', words));
  const [members, workers] = [make('div', 'part'), make('div', 'part')];
  visit.main.append(
    title('Members of the fleet'),
    members,
    title('Workers of this daemon'),
    workers,
  );
  // Apart, since the workers can be listed while the fleet's database is away.
  visit.poll(2000, async (it) => fill(members, membersOf((await it.get('v1/members')).members)));
  visit.poll(2000, async (it) => fill(workers, workersOf((await it.get('v1/workers')).workers)));
}
