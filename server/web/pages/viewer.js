// Plays a replay. The daemon runs the game and sends views; this fetches them a little ahead.

import { call, events, explain, sleep } from './api.js';
import { Chart } from './chart.js';
import { button, clock, code, count, fill, make } from './dom.js';
import { undrawable } from './live.js';
import { downloadButton } from './replays.js';
import { conditionsOf, layOut } from './sidebar.js';

const VIEWS_A_SECOND = 15,
  VIEWS_A_REQUEST = 20;
const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];

/** Shows the frame that is wanted, with one request under way at a time however fast that changes. */
class Projector {
  /**
   * @param {string} id
   * @param {MapAnswer} replay
   * @param {AbortSignal} signal
   * @param {(moment: Moment, glideMs: number) => void} show
   */
  constructor(id, replay, signal, show) {
    this.id = id;
    this.last = replay.frames ?? 0;
    this.hz = replay.tick_hz;
    this.signal = signal;
    this.show = show;
    this.frame = 0;
    this.speed = 1;
    this.playing = false;
    /** @type {number | null} */
    this.wanted = null;
    this.busy = false;
  }

  /** @param {number} frame */
  seek(frame) {
    this.frame = this.wanted = Math.min(Math.max(Math.round(frame) || 0, 0), this.last);
    this.run();
  }

  /** @param {boolean} playing */
  play(playing) {
    this.playing = playing;
    this.seek(playing && this.frame === this.last ? 0 : this.frame);
  }

  /**
   * @param {number} frame
   * @param {number} most
   * @param {number} step
   * @returns {Promise<Moment[]>}
   */
  async fetch(frame, most, step) {
    if (frame > this.last && frame - step >= this.last) return [];
    const query = `frame=${Math.min(frame, this.last)}&count=${most}&step=${step}`;
    return (await call(`pages/replays/${this.id}/views?${query}`, this.signal)).views;
  }

  /** Until the end, a pause or a seek. */
  async roll() {
    const step = Math.max(1, Math.round((this.hz * this.speed) / VIEWS_A_SECOND));
    const periodMs = (1000 * step) / (this.hz * this.speed);
    let moments = await this.fetch(this.frame + step, VIEWS_A_REQUEST, step);
    let dueMs = performance.now();
    while (moments.length > 0) {
      const next = this.fetch(moments[moments.length - 1].frame + step, VIEWS_A_REQUEST, step);
      next.catch(() => {}); // It is thrown below, unless a seek has made it moot.
      for (const moment of moments) {
        if (this.wanted !== null || this.signal.aborted) return;
        this.frame = moment.frame;
        this.playing = moment.frame < this.last;
        this.show(moment, periodMs);
        dueMs = Math.max(dueMs + periodMs, performance.now());
        await sleep(dueMs - performance.now());
      }
      moments = await next;
    }
  }

  async run() {
    if (this.busy) return;
    this.busy = true;
    try {
      while (this.wanted !== null) {
        const frame = this.wanted;
        this.wanted = null;
        this.playing &&= frame < this.last;
        this.show((await this.fetch(frame, 1, 1))[0], 0);
        events.dispatchEvent(new Event('calm'));
        if (this.playing && this.wanted === null) await this.roll();
      }
    } catch (error) {
      if (this.signal.aborted) return;
      events.dispatchEvent(new CustomEvent('trouble', { detail: explain(error) }));
      setTimeout(() => this.seek(this.frame), 2000);
    } finally {
      this.busy = false;
    }
  }
}

/** @param {Projector} projector @param {Desync[]} desyncs */
function makeControls(projector, desyncs) {
  const toggle = button(
    { key: 'play', className: 'primary' },
    () => projector.play(!projector.playing),
    'Play',
  );
  const stepper = (
    /** @type {number} */ by,
    /** @type {string} */ title,
    /** @type {string} */ sign,
  ) =>
    button(
      { key: `step${by}`, title },
      () => {
        projector.playing = false;
        projector.seek(projector.frame + by);
      },
      sign,
    );
  const slider = make('input', { type: 'range', max: String(projector.last), value: '0' });
  slider.setAttribute('aria-label', 'Frame');
  slider.oninput = () => projector.seek(slider.valueAsNumber);
  const marks = desyncs.map(({ frame, player }) => {
    const title = `${player} was out of sync at frame ${frame}`;
    const mark = button({ key: `desync ${frame}`, className: 'mark', title }, () =>
      projector.seek(frame),
    );
    mark.style.left = `${(100 * frame) / Math.max(projector.last, 1)}%`;
    return mark;
  });
  const speed = make(
    'select',
    '',
    ...SPEEDS.map((it) => make('option', { value: `${it}`, selected: it === 1 }, `${it}×`)),
  );
  speed.setAttribute('aria-label', 'Speed');
  speed.onchange = () => {
    projector.speed = Number(speed.value);
    projector.seek(projector.frame);
  };
  const time = make('span', 'time');
  const element = make(
    'div',
    'bar controls',
    toggle,
    stepper(-1, 'One frame back', '‹'),
    stepper(1, 'One frame on', '›'),
    make('div', 'timeline grow', slider, make('div', 'marks', ...marks)),
    time,
    speed,
  );
  const update = () => {
    toggle.textContent = projector.playing ? 'Pause' : 'Play';
    slider.valueAsNumber = projector.frame;
    time.textContent = `${clock(projector.frame / projector.hz)} / ${clock(projector.last / projector.hz)}`;
  };
  return { element, update };
}

/** @param {Visit} visit */
export async function showViewer({ main, id, query, signal }) {
  /** @type {[MapAnswer, {desyncs: Desync[]}, {views: Moment[]}]} */
  const [replay, { desyncs }, { views }] = await Promise.all([
    call(`pages/replays/${id}/map`, signal),
    call(`pages/desyncs?room=${id}`, signal),
    call(`pages/replays/${id}/views`, signal),
  ]);
  if (!replay.map && !views[0].view) return main.append(undrawable());

  const chart = new Chart(replay.map ?? {}, [], signal);
  const facts = make('span', 'dim grow');
  const projector = new Projector(id, replay, signal, ({ frame, view }, glideMs) => {
    chart.show(view, glideMs);
    controls.update();
    fill(
      facts,
      [
        replay.world,
        `frame ${count(frame)} of ${count(projector.last)}`,
        ...conditionsOf(view),
      ].join(' · '),
    );
  });
  const controls = makeControls(projector, desyncs);
  const head = make(
    'div',
    'bar',
    make('h1', '', code(id)),
    facts,
    replay.damage && make('span', 'error', replay.damage),
    downloadButton(id, signal),
  );
  layOut(main, chart, head, controls.element);
  addEventListener(
    'keydown',
    (event) => {
      if (event.key !== ' ' || (event.target !== document.body && event.target !== chart.canvas))
        return;
      event.preventDefault();
      projector.play(!projector.playing);
    },
    { signal },
  );
  // No one has joined at frame 0.
  projector.seek(Number(query.get('frame') ?? 1));
}
