// A map that pans, zooms and selects. It draws only when something has changed or is moving.

import { areaFeatures, around, entityFeatures, holds, noteFeatures, search } from './atlas.js';
import { LAYERS } from './colors.js';
import { button, listOf, make } from './dom.js';
import { listen } from './gestures.js';
import { paint } from './paint.js';

/** @typedef {import('./atlas.js').Feature} Feature */

const PICK_PX = 14,
  PIN_PX = 6, // from a note's point up to the middle of its pin
  TELEPORT_M = 12,
  VAST_M = 400;

export class Chart {
  /** @type {GameMap} */
  map = {};
  /** @type {View | null} Until there is one, the map's own entities are shown. */
  view = null;
  /** @type {Record<'areas' | 'placed' | 'notes' | 'seen', Feature[]>} */
  sources = { areas: [], placed: [], notes: [], seen: [] };
  /** @type {Feature[]} */
  features = [];
  /** @type {Set<Feature> | null} */
  found = null;
  /** @type {Feature | undefined} */
  selection = undefined;
  hovered = '';
  following = false;
  /** Whether to go to the selection once it is there. */
  revealing = true;
  /** @type {Point | null} */
  pointer = null;

  onchange = () => {};
  onselect = () => {};
  /** Gives what moves the feature as it is dragged, or null to pan instead. */
  ongrab = (/** @type {Feature} */ _feature) =>
    /** @type {{move: (by: Point) => void, drop: () => void} | null} */ (null);

  /** @param {Visit} visit its address holds the selection, the search and the hidden layers */
  constructor(visit) {
    this.visit = visit;
    const hidden = visit.chosen('hide').split(' ');
    this.layers = new Set(Object.keys(LAYERS).filter((it) => !hidden.includes(it)));

    /** Metres, at the middle. */
    this.x = 0;
    this.y = 0;
    /** In pixels. */
    this.metre = 8;
    /**
     * What to fit once the size is known.
     * @type {Segment | null}
     */
    this.wanted = null;
    /**
     * Where each entity was when the view came.
     * @type {Map<string, Point>}
     */
    this.before = new Map();
    this.glide = { since: 0, ms: 0, share: 1 };
    this.pending = false;

    this.canvas = make('canvas', {
      tabIndex: 0,
      label: 'Map. Arrows pan it, plus and minus zoom, and Enter selects what is in the middle.',
    });
    this.readout = make('div', 'readout');
    this.element = make(
      'div',
      'chart',
      this.canvas,
      this.readout,
      make(
        'div',
        'zoom',
        button({ title: 'Zoom in' }, () => this.zoom(1.5), '+'),
        button({ title: 'Zoom out' }, () => this.zoom(1 / 1.5), '−'),
        button({ title: 'Show everything' }, () => this.fit(this.extent()), 'Fit'),
      ),
    );
    listen(this);
    const observer = new ResizeObserver(() => this.draw());
    observer.observe(this.canvas);
    visit.signal.addEventListener('abort', () => observer.disconnect());
  }

  /** A feature's key, or `seat N` for that player's entity. */
  get selected() {
    return this.visit.chosen('select');
  }

  /** @param {GameMap} map @param {boolean} fit whether to show all of it */
  setMap(map, fit) {
    this.map = map;
    this.sources.areas = areaFeatures(map);
    this.sources.placed = entityFeatures(map.entities);
    this.changed();
    if (fit && !this.selection) this.fit(this.extent());
  }

  /** @param {Map<string, Note>} notes by key */
  setNotes(notes) {
    this.sources.notes = noteFeatures(notes);
    this.changed();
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
    this.before = new Map(this.sources.seen.map((it) => [it.key, this.placeOf(it)]));
    this.glide = { since: performance.now(), ms: glideMs, share: glideMs > 0 ? 0 : 1 };
    const first = !this.view;
    this.view = view ?? {};
    this.sources.seen = entityFeatures(this.view.entities);
    this.changed();
    if (first && !this.selection && this.isVast())
      this.fit(around(this.sources.seen.map((it) => it.box)));
  }

  /** Too large, or too bare, to start with all of it on show. */
  isVast() {
    const [left, , right] = this.extent();
    return right - left > VAST_M || listOf(this.map.walls).length === 0;
  }

  /** @param {string} text */
  search(text) {
    this.visit.choose({ search: text });
    this.select('', false);
  }

  /** @param {string} layer @param {boolean} shown */
  setLayer(layer, shown) {
    this.layers[shown ? 'add' : 'delete'](layer);
    this.visit.choose({
      hide: Object.keys(LAYERS)
        .filter((it) => !this.layers.has(it))
        .join(' '),
    });
  }

  /** @param {Feature} feature */
  isFound(feature) {
    return !this.found || this.found.has(feature);
  }

  /** @param {string} key */
  find(key) {
    return this.features.find((it) => it.key === key || key === `seat ${it.entity?.seat}`);
  }

  /** @param {string} key @param {boolean} reveal whether to go there, and follow it */
  select(key, reveal) {
    this.visit.choose({ select: key });
    this.revealing = reveal;
    this.following = false;
    this.changed();
    this.onselect();
  }

  /**
   * What the map places and the view lacks, if it is selected or fits the search.
   * @param {string[]} words
   */
  absentees(words) {
    const { placed, seen } = this.sources;
    if (!this.view || (!this.selected && words.length === 0)) return [];
    const present = new Set(seen.map((it) => it.key));
    const absent = placed.filter((it) => !present.has(it.key));
    const wanted = new Set(words.length > 0 ? search(absent, words) : []);
    return absent
      .filter((it) => wanted.has(it) || it.key === this.selected)
      .map((it) => ({ ...it, absent: true }));
  }

  /** Works out again all that follows from the sources and the address. */
  changed() {
    const { areas, notes, placed, seen } = this.sources;
    const words = this.visit.chosen('search').toLowerCase().split(/\s+/).filter(Boolean);
    this.features = [...areas, ...notes, ...(this.view ? seen : placed), ...this.absentees(words)];
    this.found = words.length > 0 ? new Set(search(this.features, words)) : null;
    this.selection = this.selected ? this.find(this.selected) : undefined;
    if (this.selection && this.revealing) {
      this.setLayer(this.selection.layer, true);
      this.fit(this.selection.box);
      this.following = Boolean(this.selection.entity);
      this.revealing = false;
    }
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
        key === this.selection?.key ||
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
    let best,
      least = Infinity;
    for (const feature of this.featuresInSight()) {
      const { shape, box } = feature,
        [atX, atY] = this.placeOf(feature);
      const lift = feature.layer === 'notes' ? PIN_PX / this.metre : 0;
      const cost = shape
        ? PICK_PX + box[2] - box[0] + box[3] - box[1]
        : Math.hypot(atX - x, atY + lift - y) * this.metre;
      if (cost < least && (shape ? holds(shape, x, y) : cost < PICK_PX))
        [best, least] = [feature, cost];
    }
    return best;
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
    const followed = this.following && this.selection;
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
