// The ended matches, newest first, as their signed results have them.

import { refusal, Refusal } from './api.js';
import { badge, code, count, empty, field, link, make, name, table, time } from './dom.js';
import { List } from './list.js';
import { nameOf, stateBadge } from './players.js';
import { endingOf, rankingOf, winnerOf } from './result.js';

const MATCHES_A_PAGE = 25;
const FILTERS = ['player', 'world', 'ending', 'since_s', 'until_s'];
const ENDINGS = ['finished', 'closed', 'abandoned', 'failed'];

/** Between seconds since 1970 and a field's local time. */
const LOCAL_TIME = {
  show(/** @type {string} */ seconds) {
    const date = new Date(parseInt(seconds) * 1000);
    const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
    return shifted.toJSON()?.slice(0, 16) ?? '';
  },
  read: (/** @type {string} */ text) => text && String(Math.max(Date.parse(text) / 1000, 0)),
};

/** @param {Result} result */
function cellsOf(result) {
  const { room, ended_s: ended } = result;
  const ranking = rankingOf(result);
  const winner = winnerOf(result);
  const players = ranking.map((player) =>
    make(
      'span',
      '',
      name(player.name),
      player.score !== undefined && make('span', 'dim', ` ${count(player.score)} `),
      player.state === 'barred' && stateBadge(player.state),
    ),
  );
  const desynced = ranking.some((player) => player.mismatches > 0);
  return [
    link(`/replays/${room}`, code(room)),
    ended && time(ended),
    result.world,
    make(
      'span',
      'chips',
      ...endingOf(result),
      desynced && link(`/desyncs?room=${room}`, badge('desync', 'bad')),
    ),
    winner && nameOf(winner),
    make('span', 'names', ...players),
    count(result.frames ?? 0),
  ];
}

function roomField() {
  const input = make('input', { name: 'room', placeholder: 'Its id, then Enter', required: true });
  input.pattern = '\\s*[\\w\\-]+\\s*';
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    location.hash = `/replays/${input.value.trim()}`;
  };
  return make('form', { onsubmit }, field('Go to a room', input));
}

/** @param {Visit} visit */
export function showMatches(visit) {
  const keyOf = (/** @type {Result} */ result) => result.room;
  const list = new List(visit, 'Matches', keyOf, { cursor: '' });
  list.search('player', 'Player', 'The exact name');
  list.search('world', 'World', 'Any');
  list.choice('ending', 'Ending', [
    ['', 'Any'],
    ...ENDINGS.map((it) => /** @type {[string, string]} */ ([it, it])),
  ]);
  list.filters.append(roomField());
  list.filter('since_s', 'Ended from', make('input', { type: 'datetime-local' }), LOCAL_TIME);
  list.filter('until_s', 'Ended before', make('input', { type: 'datetime-local' }), LOCAL_TIME);

  list.onchange = visit.poll(2000, async (requests) => {
    const query = Object.fromEntries([...FILTERS, 'cursor'].map((it) => [it, visit.chosen(it)]));
    /** @type {{results: Result[], next: string | null} | Refusal} */
    const answer = await requests
      .get('v1/results', { query: { ...query, limit: MATCHES_A_PAGE } })
      .catch(refusal);
    if (answer instanceof Refusal)
      return list.show([empty('That cannot be searched for', answer.message)], null);
    const shown = list.order.of(answer.results);
    const headings = ['Room', 'Ended', 'World', 'Ending', 'Winner', 'Players', '#Frames'];
    const none = FILTERS.some((it) => visit.chosen(it))
      ? empty('No match fits', 'A name must be whole, with its capitals.')
      : empty('No match has ended', 'Each leaves a result and a replay.');
    list.show(
      [
        shown.length > 0
          ? make('div', 'card matches', table(headings, shown, cellsOf, keyOf))
          : none,
      ],
      !!answer.next && { cursor: answer.next },
    );
  });
}
