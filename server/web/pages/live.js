// A room as it is now, from above.

import { call, isRefusal, poll } from './api.js';
import { Chart } from './chart.js';
import { badge, clock, code, count, empty, fill, link, make } from './dom.js';
import { phaseBadge } from './rooms.js';
import { conditionsOf, layOut } from './sidebar.js';

const PAUSE_MS = 100,
  TURNS_A_DESCRIPTION = 10;

/** @param {string} id */
const ended = (id) =>
  empty(
    'This room is not open',
    'If its match has ended, there is ',
    link(`/replays/${id}`, 'a replay'),
    '.',
  );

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
export async function showLive({ main, id, signal }) {
  /** @type {MapAnswer | null} */
  const answer = await call(`pages/rooms/${id}/map`, signal).catch((error) => {
    if (!isRefusal(error, 404)) throw error;
    return null;
  });
  if (!answer) return main.append(ended(id));
  const chart = new Chart(answer.map ?? {}, [], signal);
  const head = make('div', 'bar');
  const title = () => make('h1', '', code(id));
  layOut(main, chart, head);

  let phase = '',
    turns = 0,
    shownAt = performance.now();
  const turn = async () => {
    if (turns++ % TURNS_A_DESCRIPTION === 0) ({ phase } = await call(`v1/rooms/${id}`, signal));
    /** @type {Moment} */
    const { frame, view } = await call(`pages/rooms/${id}/view`, signal);
    if (!view && !answer.map) {
      main.className = '';
      main.replaceChildren(undrawable());
      return false;
    }
    const now = performance.now();
    chart.show(view, Math.min(now - shownAt, 500) * 1.1);
    shownAt = now;
    const facts = [
      answer.world,
      clock(frame / answer.tick_hz),
      `frame ${count(frame)}`,
      ...conditionsOf(view),
    ];
    fill(
      head,
      title(),
      phaseBadge(phase),
      make('span', 'dim grow', facts.join(' · ')),
      link(`/console?room=${id}`, 'Console'),
    );
    return true;
  };
  await poll(signal, PAUSE_MS, () =>
    turn().catch((error) => {
      if (!isRefusal(error, 404)) throw error;
      fill(
        head,
        title(),
        badge('ended'),
        make('span', 'grow'),
        link(`/replays/${id}`, 'Watch the replay'),
      );
      return false;
    }),
  );
}
