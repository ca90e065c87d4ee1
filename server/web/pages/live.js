// A room as it is now, from above.

import { LIMIT_MS, refusal, Refusal, withQuery } from './api.js';
import { Chart } from './chart.js';
import { desyncPart, desyncsOf } from './desyncs.js';
import { clock, code, count, empty, facts, fill, link, make } from './dom.js';
import { stateOf } from './players.js';
import { sleep } from './requests.js';
import { phaseBadge } from './rooms.js';
import { conditionsOf, layOut } from './sidebar.js';

const ROOM_PAUSE_MS = 1000,
  VIEW_PAUSE_MS = 100;

export const undrawable = () =>
  empty(
    'There is nothing to draw',
    'The game has no ',
    code('map'),
    ' or ',
    code('view'),
    ' hook, or the server is a relay.',
  );

/**
 * Of a room that is not here: whether it may yet come.
 * @param {import('./requests.js').Requests} requests
 * @param {string} id
 */
const goesOn = async (requests, id) =>
  (await requests.get(`v1/results/${id}`).catch(refusal)).code === 'no_result_yet';

/**
 * Waits for the room to be here. Gives null if it never will be.
 * @param {Visit} visit
 * @returns {Promise<MapAnswer | null>}
 */
async function mapOf(visit) {
  const { id, main } = visit;
  for (; ; await sleep(ROOM_PAUSE_MS)) {
    const answer = await visit
      .get(`pages/rooms/${id}/map`, { limitMs: LIMIT_MS.long })
      .catch(refusal);
    if (!(answer instanceof Refusal)) return answer;
    if (answer.status !== 404) throw answer;
    if (!(await goesOn(visit, id))) return null;
    const why = 'It is on another member of the fleet, or could not be resumed.';
    fill(main, empty('This room is not here just now', why));
  }
}

/** @param {Visit} visit */
export async function showLive(visit) {
  const { id, main } = visit;
  const answer = await mapOf(visit);
  if (!answer) return location.replace(withQuery(`#/replays/${id}`, visit.query));

  /** @type {Room | undefined} */
  let room;
  /** @type {Desync[]} */
  let desyncs = [];
  /** @type {Moment} */
  let moment = { frame: 0 };
  let here = true,
    ended = false;
  const chart = new Chart(visit);
  const head = make('div', 'bar');
  layOut(chart, {
    head,
    ofSeat: (seat) => desyncPart(desyncs, seat, Number(visit.chosen('frame')) || moment.frame),
    stateOf(seat) {
      const player = room?.players.find((it) => it.seat === seat);
      return player && stateOf(player);
    },
  });
  chart.setMap(answer.map ?? {}, true);
  const drawHead = () =>
    fill(
      head,
      make('h1', '', code(id)),
      room && phaseBadge(ended ? 'ended' : here ? room.phase : 'not here'),
      facts(
        answer.world,
        clock(moment.frame / answer.tick_hz),
        `frame ${count(moment.frame)}`,
        ...conditionsOf(moment.view),
      ),
      ended ? link(`/replays/${id}`, 'Result and replay') : link(`/console?room=${id}`, 'Console'),
    );

  visit.poll(ROOM_PAUSE_MS, async (requests) => {
    const described = await requests.get(`v1/rooms/${id}`).catch(refusal);
    here = !(described instanceof Refusal);
    if (here) room = described;
    else ended = !(await goesOn(requests, id));
    if (room?.players.some((it) => it.mismatches > 0)) desyncs = await desyncsOf(requests, id);
    drawHead();
    return !ended;
  });

  let shownAt = performance.now();
  visit.poll(VIEW_PAUSE_MS, async (requests) => {
    const next = here && (await requests.get(`pages/rooms/${id}/view`).catch(refusal));
    if (!next || next instanceof Refusal) return !ended;
    moment = next;
    if (!moment.view && !answer.map) {
      main.className = '';
      main.replaceChildren(undrawable());
      return false;
    }
    const now = performance.now();
    chart.show(moment.view, Math.min(now - shownAt, 500) * 1.1);
    shownAt = now;
    drawHead();
    return true;
  });
}
