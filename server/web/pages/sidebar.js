// What stands beside a chart: search, layers, and all that is known of the selection.

import { LAYERS } from './colors.js';
import { badge, button, count, fill, listOf, make, name } from './dom.js';
import { activityOf } from './paint.js';
import { seatDot } from './rooms.js';

/** @typedef {import('./atlas.js').Feature} Feature */
/** @typedef {import('./chart.js').Chart} Chart */
/** @typedef {import('./dom.js').Child} Child */

const MOST_ROWS = 60;

/** @param {string} title @param {Child[]} children */
const part = (title, ...children) => make('section', '', make('h3', 'label', title), ...children);

/** @param {string} color */
function dot(color) {
  const element = make('span', 'dot');
  element.style.background = color;
  return element;
}

/** @param {Chart} chart */
function layersOf(chart) {
  const toggles = Object.entries(LAYERS).map(([layer, color]) => {
    const toggle = button(
      { key: layer, className: 'chip' },
      () => {
        if (!chart.layers.delete(layer)) chart.layers.add(layer);
        chart.changed();
      },
      dot(color),
      layer,
    );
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
 * @param {Child} detail
 */
function row(chart, key, mark, label, detail) {
  const className = key === chart.selected ? 'row selected' : 'row';
  return button(
    { key, className },
    () => chart.select(key, true),
    mark,
    make('span', 'grow', name(label)),
    make('span', 'dim', detail),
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

/** @param {Chart} chart */
function playersOf(chart) {
  const players = listOf(chart.view?.players);
  return (
    players.length > 0 &&
    part(
      'Players',
      ...players.map(({ seat, name: label, score, present }) => {
        const key = chart.features.find((it) => it.entity?.seat === seat)?.key ?? `seat ${seat}`;
        return row(
          chart,
          key,
          seatDot(seat),
          label,
          present === false ? 'away' : `${score ?? 0} points`,
        );
      }),
    )
  );
}

/** @param {Chart} chart */
function overviewOf(chart) {
  const of = (/** @type {string} */ kind) => chart.features.filter((it) => it.kind === kind);
  if (!chart.view) {
    const members = (/** @type {Feature} */ group) =>
      chart.features.filter((it) => it.entity?.group === group.label).length;
    return [
      listing(chart, 'Groups', of('group'), (it) => `${members(it)} placed`),
      listing(chart, 'Blocks', of('block'), () => ''),
      listing(chart, 'Notes', of('note'), () => ''),
    ];
  }
  const { groups, blocks } = chart.view;
  return [
    playersOf(chart),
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
  return [
    make(
      'section',
      'details',
      make(
        'div',
        'card-head',
        make('h2', 'grow', name(feature.label)),
        badge(feature.kind),
        button(
          { key: 'close', className: 'quiet', title: 'Select nothing' },
          () => chart.select('', false),
          '×',
        ),
      ),
      block &&
        make(
          'p',
          'dim',
          'It is active while a player is inside the dashes, and visible inside the dots.',
        ),
    ),
    entity?.tree && treeOf(entity.tree),
    pairs.length > 0 && make('section', '', make('dl', '', ...pairs)),
    listing(chart, 'Members', members, (it) => it.kind),
  ];
}

/**
 * Keeps itself up to date with the chart.
 * @param {Chart} chart
 */
export function makeSidebar(chart) {
  const search = make('input', {
    type: 'search',
    placeholder: 'Name, template, tag, group or GUID',
  });
  search.setAttribute('aria-label', 'Search the map');
  const body = make('div', 'scroll');
  search.oninput = () => {
    chart.selected = '';
    chart.search(search.value.toLowerCase().split(/\s+/).filter(Boolean));
  };
  search.onkeydown = ({ key }) => {
    const [first] = chart.found ?? [];
    if (key === 'Enter' && first) chart.select(first.key, true);
  };
  chart.onchange = () => {
    const selected = chart.find(chart.selected);
    const found =
      chart.found &&
      (listing(chart, 'Found', [...chart.found], (it) => it.kind) ||
        part('Found', make('p', 'dim', 'Nothing matches.')));
    fill(
      body,
      layersOf(chart),
      ...(selected ? detailsOf(chart, selected) : found ? [found] : overviewOf(chart)),
    );
  };
  chart.onchange();
  return make('aside', '', search, body);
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
 * @param {HTMLElement} main
 * @param {Chart} chart
 * @param {Node} head
 * @param {Node} [foot]
 */
export function layOut(main, chart, head, foot) {
  main.className = 'wide';
  main.append(make('div', 'stage', head, chart.element, foot), makeSidebar(chart));
}
