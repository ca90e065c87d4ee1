// Plays a replay. The daemon runs the game and sends views; this fetches them a little ahead.

import { explain, LIMIT_MS } from './api.js';
import { sleep } from './requests.js';

const VIEWS_A_SECOND = 15,
  VIEWS_A_REQUEST = 20;

/** Shows the frame that is wanted, with one request under way at a time however fast that changes. */
export class Projector {
  /**
   * @param {Visit} visit
   * @param {MapAnswer} replay
   * @param {(moment: Moment, glideMs: number) => void} show
   */
  constructor(visit, replay, show) {
    this.visit = visit;
    this.last = replay.frames ?? 0;
    this.hz = replay.tick_hz;
    this.show = show;
    this.frame = 0;
    this.speed = 1;
    this.playing = false;
    /** @type {number | null} */
    this.wanted = null;
    this.busy = false;
    this.onrefused = (/** @type {string} */ _why) => {};
  }

  /** @param {number} frame */
  seek(frame) {
    this.frame = this.wanted = Math.min(Math.max(Math.round(frame) || 0, 0), this.last);
    this.visit.choose({ frame: this.frame });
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
    const query = { frame: Math.min(frame, this.last), count: most, step };
    const how = { query, limitMs: LIMIT_MS.long };
    return (await this.visit.get(`pages/replays/${this.visit.id}/views`, how)).views;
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
        if (this.wanted !== null || this.visit.signal.aborted) return;
        this.frame = moment.frame;
        this.visit.choose({ frame: this.frame });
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
        if (this.playing && this.wanted === null) await this.roll();
      }
    } catch (error) {
      this.playing = false;
      this.onrefused(explain(error));
    } finally {
      this.busy = false;
    }
  }
}
