// What stands beside a chart: search, layers, and all that is known of the selection.

import { absenceOf } from './atlas.js';
import { LAYERS } from './colors.js';
import { badge, button, count, counted, dot, fill, listOf, make, name } from './dom.js';
import { activityOf } from './paint.js';
import { seatDot, stateBadge } from './players.js';

/** @typedef {import('./atlas.js').Feature} Feature */
/** @typedef {import('./chart.js').Chart} Chart */
/** @typedef {import('./dom.js').Child} Child */

/**
 * @typedef {object} Extras what a page adds
 * @property {Node} [top] stays above the rest
 * @property {() => Child} [overview] is shown while nothing is selected or searched for
 * @property {(seat: number) => Child} [ofSeat] is shown while that player is selected
 * @property {(seat: number, present: boolean) => string | false | undefined} [stateOf] if known
 * @property {(feature: Feature) => boolean} [isEdited] whether `top` shows it instead
 */

const MOST_ROWS = 60;

/** @param {string} title @param {Child[]} children */
const part = (title, ...children) =>
  make('section', { key: title.split(' · ')[0] }, make('h3', 'label', title), ...children);

/** @param {Chart} chart */
function layersOf(chart) {
  const toggles = Object.entries(LAYERS).map(([layer, color]) => {
    const flip = () => {
      chart.setLayer(layer, !chart.layers.has(layer));
      chart.changed();
    };
    const toggle = button({ className: 'chip' }, flip, dot(color), layer);
    toggle.setAttribute('aria-pressed', String(chart.layers.has(layer)));
    return toggle;
  });
  return part('Layers', make('div', 'chips', ...toggles));
}

/**
 * @param {Chart} chart
 * @param {string} key
 * @param {Child} mark
 * @param {string} label
 * @param {Child[]} details
 */
function row(chart, key, mark, label, ...details) {
  return button(
    { key, className: 'row' },
    () => chart.select(key, true),
    mark,
    make('span', 'grow', name(label)),
    make('span', 'dim', ...details),
  );
}

/**
 * @param {Chart} chart
 * @param {string} title
 * @param {Feature[]} features
 * @param {(feature: Feature) => Child} detail
 */
function listing(chart, title, features, detail) {
  return (
    features.length > 0 &&
    part(
      `${title} · ${count(features.length)}`,
      ...features
        .slice(0, MOST_ROWS)
        .map((it) => row(chart, it.key, dot(it.color), it.label, detail(it))),
      features.length > MOST_ROWS && make('p', 'dim', 'Search to see the rest.'),
    )
  );
}

/** @param {Chart} chart @param {Extras} extras */
function playersOf(chart, { stateOf }) {
  const rows = listOf(chart.view?.players).map(({ seat, name: label, score, present = true }) => {
    const state = stateOf?.(seat, present) || (present ? 'playing' : 'away');
    const points = score !== undefined && ` ${counted(score, 'point')}`;
    return row(
      chart,
      `seat ${seat}`,
      seatDot(seat),
      label,
      state !== 'playing' && stateBadge(state),
      points,
    );
  });
  return rows.length > 0 && part('Players in this frame', ...rows);
}

/** @param {Chart} chart @param {Extras} extras */
function overviewOf(chart, extras) {
  const of = (/** @type {string} */ kind) => chart.features.filter((it) => it.kind === kind);
  if (!chart.view) {
    const placed = new Map();
    for (const { entity } of chart.sources.placed)
      placed.set(entity?.group, (placed.get(entity?.group) ?? 0) + 1);
    return [
      listing(chart, 'Notes', of('note'), (it) => /** @type {Note} */ (it.facts).layer),
      listing(chart, 'Groups', of('group'), (it) => `${placed.get(it.label) ?? 0} placed`),
      listing(chart, 'Blocks', of('block'), () => ''),
    ];
  }
  const { groups, blocks } = chart.view;
  return [
    playersOf(chart, extras),
    listing(
      chart,
      'Running trees',
      chart.features.filter((it) => it.entity?.tree),
      (it) => activityOf(it.entity),
    ),
    listing(chart, 'Groups', of('group'), (it) => groups?.[it.label] ?? 'inactive'),
    listing(chart, 'Blocks', of('block'), (it) => blocks?.[it.label] ?? 'unloaded'),
  ];
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function describe(value) {
  if (typeof value === 'number') return String(Math.round(value * 100) / 100);
  if (Array.isArray(value)) return value.map(describe).join(', ');
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** @param {NonNullable<Entity['tree']>} tree */
function treeOf(tree) {
  const nodes = listOf(tree.running).map((node) => {
    const item = make(
      'li',
      node.class ? 'leaf' : '',
      node.class ?? node.type,
      node.name && make('span', 'dim', ` ${node.name}`),
    );
    item.style.marginLeft = `${node.depth * 12}px`;
    return item;
  });
  return part(
    `Tree ${tree.name}: running nodes`,
    nodes.length ? make('ol', 'tree', ...nodes) : make('p', 'dim', 'Nothing runs in this frame.'),
  );
}

/** @param {Chart} chart @param {string} title @param {string} kind @param {Child} words */
function headOf(chart, title, kind, words) {
  const close = () => chart.select('', false);
  return make(
    'section',
    { key: 'details', className: 'details' },
    make(
      'div',
      'card-head',
      make('h2', 'grow', name(title)),
      badge(kind),
      button({ className: 'quiet', title: 'Select nothing' }, close, '×'),
    ),
    words && make('p', 'dim', words),
  );
}

/** @param {Chart} chart @param {Feature} feature */
function detailsOf(chart, feature) {
  const { entity, facts, block } = feature;
  const drawn = [
    'name',
    'kind',
    'text',
    'points',
    'tree',
    'strike',
    ...(block ? ['area', 'active', 'visible'] : []),
  ];
  const pairs = Object.entries(facts)
    .filter(([key]) => !drawn.includes(key))
    .flatMap(([key, value]) => [
      make('dt', '', key.replaceAll('_', ' ')),
      make('dd', '', describe(value)),
    ]);
  const members =
    feature.kind !== 'group'
      ? []
      : chart.features.filter(
          (it) => /** @type {{group?: string}} */ (it.facts).group === feature.label,
        );
  const words = block
    ? 'It is active while a player is inside the dashes, and visible inside the dots.'
    : feature.absent && entity && `Not in this frame. ${absenceOf(entity, chart.view ?? {})}`;
  return [
    headOf(chart, feature.label, feature.kind, words),
    entity?.tree && treeOf(entity.tree),
    pairs.length > 0 && make('section', '', make('dl', '', ...pairs)),
    listing(chart, 'Members', members, (it) => it.kind),
  ];
}

/** @param {Chart} chart @param {Extras} extras */
function selectionOf(chart, extras) {
  const { selection, selected } = chart;
  const seat = selection ? selection.entity?.seat : Number(/^seat (\d+)$/.exec(selected)?.[1]);
  const player = listOf(chart.view?.players).find((it) => it.seat === seat);
  const [head, ...rest] = selection
    ? detailsOf(chart, selection)
    : [headOf(chart, player?.name ?? selected, 'absent', 'It is not on the map now.')];
  return [head, seat !== undefined && extras.ofSeat?.(seat), ...rest];
}

/** @param {Chart} chart @param {Extras} extras */
function partsOf(chart, extras) {
  const edited = chart.selection && extras.isEdited?.(chart.selection);
  if (chart.selected && !edited) return selectionOf(chart, extras);
  if (!chart.found) return [extras.overview?.(), ...overviewOf(chart, extras)];
  return [
    listing(chart, 'Found', [...chart.found], (it) =>
      it.absent ? 'not in this frame' : it.kind,
    ) || part('Found', make('p', 'dim', 'Nothing matches.')),
  ];
}

/**
 * Keeps itself up to date with the chart.
 * @param {Chart} chart
 * @param {Extras} extras
 */
function makeSidebar(chart, extras) {
  const search = make('input', {
    type: 'search',
    label: 'Search the map',
    placeholder: 'Name, template, tag, group or GUID',
    value: chart.visit.chosen('search'),
  });
  search.oninput = () => chart.search(search.value);
  search.onkeydown = ({ key, isComposing }) => {
    const [first] = chart.found ?? [];
    if (key === 'Enter' && !isComposing && first) chart.select(first.key, true);
  };
  const body = make('div', { className: 'parts', tabIndex: -1 });
  const scroll = make('div', 'scroll', extras.top, body);
  let shown = chart.selected;
  chart.onchange = () => {
    const focused = body.contains(document.activeElement);
    fill(body, layersOf(chart), ...partsOf(chart, extras));
    if (shown !== chart.selected) scroll.scrollTop = 0;
    // What had the focus is gone: give it to the way back, or to the row that led here.
    if (focused && !body.contains(document.activeElement)) {
      const onward = body.querySelector(`.details button, [data-key="${CSS.escape(shown)}"]`);
      (onward instanceof HTMLElement ? onward : body).focus();
    }
    shown = chart.selected;
  };
  return make('aside', '', search, scroll);
}

/**
 * The time of day, the weather and the outcome, where a view has them.
 * @param {View | null | undefined} view
 */
export function conditionsOf(view) {
  const { minute, weather, outcome } = view ?? {};
  const two = (/** @type {number} */ value) => String(Math.floor(value)).padStart(2, '0');
  return [
    minute !== undefined && `${two(minute / 60)}:${two(minute % 60)}`,
    weather,
    outcome,
  ].filter(Boolean);
}

/**
 * Lays out a page that is mostly a chart.
 * @param {Chart} chart
 * @param {{head: Node, foot?: Node} & Extras} parts
 */
export function layOut(chart, { head, foot, ...extras }) {
  const { main } = chart.visit;
  main.className = 'wide';
  main.replaceChildren(make('div', 'stage', head, chart.element, foot), makeSidebar(chart, extras));
}
