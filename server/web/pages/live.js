// A room as it is now, from above.

import { LIMIT_MS, refusal, Refusal, withQuery } from './api.js';
import { Chart } from './chart.js';
import { desyncPart, desyncsOf } from './desyncs.js';
import { clock, code, count, empty, facts, fill, link, make } from './dom.js';
import { stateOf } from './players.js';
import { phaseBadge } from './rooms.js';
import { conditionsOf, layOut } from './sidebar.js';

const VIEW_PAUSE_MS = 100;

export const undrawable = () =>
  empty(
    'There is nothing to draw',
    'The game has no ',
    code('map'),
    ' or ',
    code('view'),
    ' hook, or the server is a relay.',
  );

/** @param {Visit} visit */
export async function showLive(visit) {
  const { id, main } = visit;
  /** @type {MapAnswer | Refusal} */
  const answer = await visit
    .get(`pages/rooms/${id}/map`, { limitMs: LIMIT_MS.long })
    .catch(refusal);
  if (answer instanceof Refusal) {
    if (answer.status !== 404) throw answer;
    return location.replace(withQuery(`#/replays/${id}`, visit.query));
  }

  /** @type {Room | undefined} */
  let room;
  /** @type {Desync[]} */
  let desyncs = [];
  /** @type {Moment} */
  let moment = { frame: 0 };
  let ended = false;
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
      room && phaseBadge(ended ? 'ended' : room.phase),
      facts(
        answer.world,
        clock(moment.frame / answer.tick_hz),
        `frame ${count(moment.frame)}`,
        ...conditionsOf(moment.view),
      ),
      ended ? link(`/replays/${id}`, 'Result and replay') : link(`/console?room=${id}`, 'Console'),
    );

  visit.poll(1000, async (requests) => {
    const described = await requests.get(`v1/rooms/${id}`).catch(refusal);
    ended = described instanceof Refusal;
    if (!ended) room = described;
    if (room?.players.some((it) => it.mismatches > 0)) desyncs = await desyncsOf(requests, id);
    drawHead();
    return !ended;
  });

  let shownAt = performance.now();
  visit.poll(VIEW_PAUSE_MS, async (requests) => {
    const next = await requests.get(`pages/rooms/${id}/view`).catch(refusal);
    if (next instanceof Refusal) return false;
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
