// An ended match: its signed result, and its replay.

import { explain, LIMIT_MS, refusal, Refusal } from './api.js';
import { Chart } from './chart.js';
import { desyncPart, desyncsOf } from './desyncs.js';
import { button, clock, code, count, empty, facts, fill, link, make, options } from './dom.js';
import { undrawable } from './live.js';
import { Projector } from './projector.js';
import { resultPart } from './result.js';
import { conditionsOf, layOut } from './sidebar.js';

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];

/**
 * A link cannot carry the token, so the file comes through the page.
 * @param {Visit} visit
 * @param {(why: string) => void} complain
 */
function downloadButton(visit, complain) {
  let busy = false;
  const download = async () => {
    if (busy) return;
    busy = true;
    complain('');
    element.textContent = 'Downloading…';
    try {
      const file = await visit.get(`v1/replays/${visit.id}`, {
        blob: true,
        limitMs: LIMIT_MS.long,
      });
      const href = URL.createObjectURL(file);
      make('a', { href, download: `${visit.id}.lsr` }).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      complain(explain(error));
    }
    element.textContent = 'Download';
    busy = false;
  };
  const element = button({ className: 'quiet' }, download, 'Download');
  return element;
}

/** @param {Projector} projector @param {Chart} chart @param {Desync} desync */
function markOf(projector, chart, { frame, player, seat }) {
  const title = `${player} was out of sync at frame ${frame}`;
  const mark = button({ className: 'mark', title }, () => {
    projector.playing = false;
    projector.seek(frame);
    chart.select(`seat ${seat}`, true);
  });
  mark.style.left = `${(100 * frame) / Math.max(projector.last, 1)}%`;
  return mark;
}

/** @param {Projector} projector @param {Node[]} marks */
function makeControls(projector, marks) {
  const toggle = button({ className: 'primary' }, () => projector.play(!projector.playing), 'Play');
  const step = (/** @type {number} */ by) => () => {
    projector.playing = false;
    projector.seek(projector.frame + by);
  };
  const slider = make('input', { type: 'range', label: 'Frame', max: String(projector.last) });
  slider.oninput = () => projector.seek(slider.valueAsNumber);
  const speed = make(
    'select',
    { label: 'Speed' },
    ...options(SPEEDS.map((it) => [`${it}`, `${it}×`])),
  );
  speed.value = '1';
  speed.onchange = () => {
    projector.speed = Number(speed.value);
    projector.seek(projector.frame);
  };
  const time = make('span', 'time');
  const element = make(
    'div',
    'bar controls',
    toggle,
    button({ title: 'One frame back' }, step(-1), '‹'),
    button({ title: 'One frame on' }, step(1), '›'),
    make('div', 'timeline', slider, make('div', 'marks', ...marks)),
    time,
    speed,
  );
  const update = () => {
    fill(toggle, projector.playing ? 'Pause' : 'Play');
    slider.valueAsNumber = projector.frame;
    time.textContent = `${clock(projector.frame / projector.hz)} / ${clock(projector.last / projector.hz)}`;
  };
  return { element, update };
}

/** @param {Visit} visit @param {Projector} projector @param {Chart} chart */
function playOnSpace(visit, projector, chart) {
  visit.main.onkeydown = (event) => {
    if (event.key !== ' ' || (event.target !== visit.main && event.target !== chart.canvas)) return;
    event.preventDefault();
    projector.play(!projector.playing);
  };
}

/** @param {Visit} visit @param {MapAnswer} replay @param {Result | null} result */
async function showReplay(visit, replay, result) {
  const desyncs = await desyncsOf(visit, visit.id);
  const chart = new Chart(visit);
  const said = make('span', 'grow');
  const complaint = make('span', 'error', replay.damage);
  const complain = (/** @type {string} */ why) => fill(complaint, why || replay.damage);
  const projector = new Projector(visit, replay, ({ frame, view }, glideMs) => {
    chart.show(view, glideMs);
    controls.update();
    complain('');
    const place = `frame ${count(frame)} of ${count(projector.last)}`;
    fill(said, facts(replay.world, place, ...conditionsOf(view)));
  });
  projector.onrefused = (why) => {
    complain(why);
    controls.update();
  };
  const controls = makeControls(
    projector,
    desyncs.map((it) => markOf(projector, chart, it)),
  );
  const title = make('h1', '', code(visit.id));
  layOut(chart, {
    head: make('div', 'bar', title, said, complaint, downloadButton(visit, complain)),
    foot: controls.element,
    overview: () => result && resultPart(result),
    ofSeat: (seat) => desyncPart(desyncs, seat, projector.frame),
    stateOf: (seat, present) =>
      !present &&
      result?.players.some((it) => it.seat === seat && it.state === 'barred') &&
      'barred',
  });
  chart.setMap(replay.map ?? {}, true);
  playOnSpace(visit, projector, chart);
  // No one has joined at frame 0.
  projector.seek(Number(visit.chosen('frame') || 1));
}

/**
 * Waits for the match to end. Gives null for a room that is unknown.
 * @param {Visit} visit
 * @returns {Promise<Result | null>}
 */
function resultOf(visit) {
  const { id, main } = visit;
  return new Promise((resolve) =>
    visit.poll(1000, async (requests) => {
      const answer = await requests.get(`v1/results/${id}`).catch(refusal);
      if (answer.code !== 'no_result_yet') {
        resolve(answer instanceof Refusal ? null : JSON.parse(answer.result));
        return false;
      }
      const here = !((await requests.get(`v1/rooms/${id}`).catch(refusal)) instanceof Refusal);
      const way = here ? link(`/rooms/${id}`, 'Watch it live') : 'Its replay will be shown here.';
      fill(main, empty('This match has no result yet', way));
      return true;
    }),
  );
}

/** @param {Visit} visit */
export async function showViewer(visit) {
  const { id, main } = visit;
  const result = await resultOf(visit);
  fill(main, make('p', 'dim', 'Loading the replay…'));
  const get = (/** @type {string} */ what) =>
    visit.get(`pages/replays/${id}/${what}`, { limitMs: LIMIT_MS.long }).catch(refusal);
  /** @type {MapAnswer | Refusal} */
  const replay = await get('map');
  const refused = replay instanceof Refusal;
  if (!refused && (replay.map || (await get('views')).views?.[0].view))
    return showReplay(visit, replay, result);

  const stored = !refused || replay.status !== 404;
  if (!stored && !result)
    return fill(main, empty('This room is unknown', `No match has the id ${id}.`));
  const complaint = make('span', 'error');
  const download = stored && downloadButton(visit, (why) => fill(complaint, why));
  main.replaceChildren(
    make('div', 'title', make('h1', '', code(id)), complaint, download),
    make(
      'div',
      'stack',
      result && make('div', 'card', resultPart(result)),
      refused ? empty('There is no replay to watch', replay.message) : undrawable(),
    ),
  );
}
