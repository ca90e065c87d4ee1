// A map that pans, zooms and selects. It draws only when something has changed or is moving.

import { areaFeatures, around, entityFeatures, holds, matches, noteFeatures } from './atlas.js';
import { LAYERS } from './colors.js';
import { button, listOf, make } from './dom.js';
import { paint } from './paint.js';

/** @typedef {import('./atlas.js').Feature} Feature */

const PICK_PX = 14,
  DRAG_PX = 4,
  TELEPORT_M = 12,
  VAST_M = 400;

export class Chart {
  /** @param {GameMap} map @param {Note[]} notes @param {AbortSignal} signal */
  constructor(map, notes, signal) {
    this.map = map;
    /**
     * Until there is one, the map's own entities are shown.
     * @type {View | null}
     */
    this.view = null;
    this.fixed = [...areaFeatures(map), ...noteFeatures(notes)];
    this.features = [...this.fixed, ...entityFeatures(map.entities)];
    this.layers = new Set(Object.keys(LAYERS));
    /** @type {Set<Feature> | null} */
    this.found = null;
    /** @type {string[]} */
    this.words = [];
    this.selected = '';
    this.hovered = '';
    this.following = false;
    this.onchange = () => {};

    /** Metres, at the middle. */
    this.x = 0;
    this.y = 0;
    /** In pixels. */
    this.metre = 8;
    /**
     * What to fit once the size is known.
     * @type {Segment | null}
     */
    this.wanted = this.extent();
    /**
     * Where each entity was when the view came.
     * @type {Map<string, Point>}
     */
    this.before = new Map();
    this.glide = { since: 0, ms: 0, share: 1 };
    this.pending = false;

    this.canvas = make('canvas', { tabIndex: 0 });
    this.canvas.setAttribute('aria-label', 'Map. Arrows pan it; plus and minus zoom.');
    this.readout = make('div', 'readout');
    this.element = make(
      'div',
      'chart',
      this.canvas,
      this.readout,
      make(
        'div',
        'zoom',
        button({ key: 'in', title: 'Zoom in' }, () => this.zoom(1.5), '+'),
        button({ key: 'out', title: 'Zoom out' }, () => this.zoom(1 / 1.5), '−'),
        button({ key: 'fit', title: 'Show everything' }, () => this.fit(this.extent()), 'Fit'),
      ),
    );
    this.listen();
    const observer = new ResizeObserver(() => this.draw());
    observer.observe(this.canvas);
    signal.addEventListener('abort', () => observer.disconnect());
  }

  /**
   * The box around all that there is.
   * @returns {Segment}
   */
  extent() {
    const walls = listOf(this.map.walls).flatMap(
      ([x1, y1, x2, y2]) =>
        /** @type {Segment[]} */ ([
          [x1, y1, x1, y1],
          [x2, y2, x2, y2],
        ]),
    );
    const box = around([...walls, ...this.features.map((feature) => feature.box)]);
    return box.every(Number.isFinite) ? box : [-20, -20, 20, 20];
  }

  /**
   * @param {View | null | undefined} view
   * @param {number} glideMs how long entities take to get there
   */
  show(view, glideMs) {
    const moving = this.view ? this.features.filter((feature) => feature.entity) : [];
    this.before = new Map(moving.map((feature) => [feature.key, this.placeOf(feature)]));
    this.glide = { since: performance.now(), ms: glideMs, share: glideMs > 0 ? 0 : 1 };
    const first = !this.view;
    this.view = view ?? {};
    const entities = entityFeatures(this.view.entities);
    this.features = [...this.fixed, ...entities];
    if (first && this.isVast()) this.fit(around(entities.map((feature) => feature.box)));
    this.search(this.words);
  }

  /** Too large, or too bare, to start with all of it on show. */
  isVast() {
    const [left, , right] = this.extent();
    return right - left > VAST_M || listOf(this.map.walls).length === 0;
  }

  /** @param {string[]} words in lower case */
  search(words) {
    this.words = words;
    this.found = words.length ? new Set(this.features.filter((it) => matches(it, words))) : null;
    this.changed();
  }

  /** @param {Feature} feature */
  isFound(feature) {
    return !this.found || this.found.has(feature);
  }

  /** @param {string} key */
  find(key) {
    return this.features.find((feature) => feature.key === key);
  }

  /** @param {string} key @param {boolean} reveal whether to go there, and follow it */
  select(key, reveal) {
    this.selected = key;
    const feature = this.find(key);
    if (feature && reveal) {
      this.layers.add(feature.layer);
      this.fit(feature.box);
    }
    this.following = reveal && !feature?.shape;
    this.changed();
  }

  changed() {
    this.onchange();
    this.redraw();
  }

  /**
   * Where it is drawn now.
   * @param {Feature} feature
   * @returns {Point}
   */
  placeOf({ key, box }) {
    const x = (box[0] + box[2]) / 2,
      y = (box[1] + box[3]) / 2;
    const [fromX, fromY] = this.before.get(key) ?? [x, y];
    const left = Math.hypot(x - fromX, y - fromY) < TELEPORT_M ? 1 - this.glide.share : 0;
    return [x + (fromX - x) * left, y + (fromY - y) * left];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  project(x, y) {
    return [
      this.width / 2 + (x - this.x) * this.metre,
      this.height / 2 - (y - this.y) * this.metre,
    ];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  unproject(x, y) {
    return [
      this.x + (x - this.width / 2) / this.metre,
      this.y - (y - this.height / 2) / this.metre,
    ];
  }

  width = 1;
  height = 1;

  /**
   * What is on the canvas, in metres.
   * @returns {Segment}
   */
  sight() {
    return [...this.unproject(0, this.height), ...this.unproject(this.width, 0)];
  }

  featuresInSight() {
    const [left, low, right, high] = this.sight(),
      margin = 40 / this.metre;
    return this.features.filter(
      ({ layer, box, key }) =>
        key === this.selected ||
        (this.layers.has(layer) &&
          box[0] < right + margin &&
          box[2] > left - margin &&
          box[1] < high + margin &&
          box[3] > low - margin),
    );
  }

  gridMetres() {
    const least = 48 / this.metre,
      power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find((step) => step * power >= least) ?? 10);
  }

  /** @param {Segment} box */
  fit(box) {
    if (box.every(Number.isFinite)) this.wanted = box;
    this.following = false;
    this.redraw();
  }

  /** @param {number} factor @param {Point} [at] the pixel that stays where it is */
  zoom(factor, at = [this.width / 2, this.height / 2]) {
    const [x, y] = this.unproject(...at);
    this.metre = Math.min(Math.max(this.metre * factor, 0.02), 120);
    const [nowX, nowY] = this.unproject(...at);
    this.x += x - nowX;
    this.y += y - nowY;
    this.redraw();
  }

  /** @param {number} right @param {number} down */
  pan(right, down) {
    this.following = false;
    this.x += right / this.metre;
    this.y -= down / this.metre;
    this.redraw();
  }

  /**
   * The nearest mark, or else the smallest area.
   * @param {Point} pixel
   */
  pick(pixel) {
    const [x, y] = this.unproject(...pixel);
    let best = { key: '', cost: Infinity };
    for (const feature of this.featuresInSight()) {
      const { shape, box } = feature,
        [atX, atY] = this.placeOf(feature);
      const cost = shape
        ? PICK_PX + box[2] - box[0] + box[3] - box[1]
        : Math.hypot(atX - x, atY - y) * this.metre;
      if (cost < best.cost && (shape ? holds(shape, x, y) : cost < PICK_PX))
        best = { key: feature.key, cost };
    }
    return best.key;
  }

  listen() {
    const { canvas } = this;
    /** @type {{at: Point, dragged: boolean} | null} */
    let press = null;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      press = { at: [event.offsetX, event.offsetY], dragged: false };
    };
    canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
      if (press && (press.dragged || Math.hypot(x - press.at[0], y - press.at[1]) > DRAG_PX)) {
        this.pan(press.at[0] - x, press.at[1] - y);
        press = { at: [x, y], dragged: true };
      }
      this.pointer = /** @type {Point} */ ([x, y]);
      this.hovered = press ? '' : this.pick(this.pointer);
      this.redraw();
    };
    canvas.onpointerup = (event) => {
      if (press && !press.dragged) this.select(this.pick([event.offsetX, event.offsetY]), false);
      press = null;
    };
    canvas.onpointercancel = () => (press = null);
    canvas.addEventListener(
      'wheel',
      (event) => {
        event.preventDefault();
        this.zoom(Math.exp(event.deltaY * (event.deltaMode ? -0.05 : -0.0015)), [
          event.offsetX,
          event.offsetY,
        ]);
      },
      { passive: false },
    );
    canvas.onkeydown = (event) => {
      const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
        event.key
      ];
      if (way) this.pan(way[0] * 80, way[1] * 80);
      else if ('+=-'.includes(event.key) && !event.ctrlKey)
        this.zoom(event.key === '-' ? 1 / 1.5 : 1.5);
      else return;
      event.preventDefault();
    };
  }

  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      this.draw();
    });
  }

  aim() {
    if (this.wanted) {
      const [left, low, right, high] = this.wanted;
      this.metre = Math.max(
        0.02,
        Math.min(22, this.width / (right - left + 1) / 1.12, this.height / (high - low + 1) / 1.12),
      );
      [this.x, this.y] = [(left + right) / 2, (low + high) / 2];
      this.wanted = null;
    }
    const followed = this.following && this.find(this.selected);
    if (followed) [this.x, this.y] = this.placeOf(followed);
  }

  draw() {
    const { canvas, glide } = this,
      pen = canvas.getContext('2d');
    if (!pen || !canvas.clientWidth) return;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (glide.share < 1) glide.share = Math.min((performance.now() - glide.since) / glide.ms, 1);
    this.aim();
    paint(pen, this);
    const place = this.pointer
      ? `${this.unproject(...this.pointer)
          .map((m) => m.toFixed(1))
          .join(', ')} · `
      : '';
    this.readout.textContent = `${place}grid ${this.gridMetres()} m`;
    if (glide.share < 1) this.redraw();
  }
}
