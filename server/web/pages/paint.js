// Draws one picture of a chart. Lengths are CSS pixels unless they are said to be metres.

import { DARK, GOLD, INK, LAYERS, terrainOf } from './colors.js';
import { listOf } from './dom.js';

/** @typedef {import('./atlas.js').Feature} Feature */
/** @typedef {import('./chart.js').Chart} Chart */
/** @typedef {CanvasRenderingContext2D} Pen */

const TURN = 2 * Math.PI;
const FONT = '500 12px Inter, system-ui, sans-serif';

/** @param {Pen} pen @param {string} color @param {number} width @param {number[]} dashes */
function stroke(pen, color, width, dashes = []) {
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.stroke();
}

/** @param {Pen} pen @param {string} color */
function fill(pen, color) {
  pen.fillStyle = color;
  pen.fill();
}

/** @param {Pen} pen @param {Point} centre @param {number} radius */
function circle(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x, y, Math.abs(radius), 0, TURN);
}

/** @param {Pen} pen @param {Chart} chart @param {Segment[]} segments */
function lines(pen, chart, segments) {
  pen.beginPath();
  for (const [x1, y1, x2, y2] of segments) {
    pen.moveTo(...chart.project(x1, y1));
    pen.lineTo(...chart.project(x2, y2));
  }
}

/**
 * A polygon grown by its radius has round corners.
 * @param {Pen} pen
 * @param {Chart} chart
 * @param {Shape} shape
 */
function outline(pen, chart, shape) {
  const corners = listOf(shape.points).map(([x, y]) => chart.project(x, y));
  const radius = Math.abs(shape.radius ?? 0) * chart.metre;
  if (corners.length === 1) return circle(pen, corners[0], radius);
  const at = (/** @type {number} */ i) => corners[(i + corners.length) % corners.length];
  const area = corners.reduce((sum, [x, y], i) => sum + x * at(i + 1)[1] - at(i + 1)[0] * y, 0);
  if (area < 0) corners.reverse();
  const outward = (/** @type {number} */ i) =>
    Math.atan2(at(i)[0] - at(i + 1)[0], at(i + 1)[1] - at(i)[1]);
  pen.beginPath();
  corners.forEach(([x, y], i) => {
    const from = outward(i - 1),
      bend = ((outward(i) - from + 1.5 * TURN) % TURN) - TURN / 2;
    const mitre = radius / Math.max(Math.cos(bend / 2), 0.25),
      angle = from + bend / 2;
    if (radius > 0 && bend > 0) pen.arc(x, y, radius, from, from + bend);
    else pen.lineTo(x + Math.cos(angle) * mitre, y + Math.sin(angle) * mitre);
  });
  pen.closePath();
}

/** @param {Pen} pen @param {Chart} chart */
function paintGround(pen, chart) {
  if (Array.isArray(chart.map.bounds)) {
    const [left, low, right, high] = chart.map.bounds;
    outline(pen, chart, {
      points: [
        [left, low],
        [right, low],
        [right, high],
        [left, high],
      ],
    });
    fill(pen, '#151d22');
    stroke(pen, '#2a3641', 1);
  }
  for (const region of chart.layers.has('regions') ? listOf(chart.map.regions) : []) {
    const terrain = terrainOf(region);
    if (!terrain) continue;
    outline(pen, chart, region);
    fill(pen, terrain);
  }
  const step = chart.gridMetres();
  const [left, low, right, high] = chart.sight();
  /** @type {Segment[]} */
  const grid = [];
  for (let x = Math.ceil(left / step) * step; x < right; x += step) grid.push([x, low, x, high]);
  for (let y = Math.ceil(low / step) * step; y < high; y += step) grid.push([left, y, right, y]);
  lines(pen, chart, grid);
  stroke(pen, '#ffffff0a', 1);
}

/** @param {Pen} pen @param {Chart} chart @param {Feature} feature */
function paintArea(pen, chart, feature) {
  const { shape = {}, block, color, layer, label } = feature;
  const selected = feature === chart.selection;
  for (const [ring, dashes] of /** @type {const} */ ([
    [block?.active, [8, 5]],
    [block?.visible, [2, 5]],
  ])) {
    if (!selected || !ring) continue;
    outline(pen, chart, ring);
    stroke(pen, color, 1.5, [...dashes]);
  }
  outline(pen, chart, shape);
  const tier = block && chart.view?.blocks?.[label];
  if (selected || tier === 'active') fill(pen, color + (selected ? '22' : '0d'));
  if (block && chart.view?.blocks && !tier) fill(pen, '#00000055');
  const faint = layer === 'regions' && terrainOf({ name: label }) ? '22' : block ? '66' : '99';
  stroke(pen, selected ? color : color + faint, selected ? 2 : 1, layer === 'groups' ? [6, 4] : []);
}

/**
 * @param {Pen} pen
 * @param {Chart} chart
 * @param {Entity} entity
 * @param {Point} at
 * @param {number} size
 */
function paintDoings(pen, chart, entity, [x, y], size) {
  const heading = (-(entity.facing ?? 0) * TURN) / 360;
  if (entity.strike) {
    const { range, width = 0, active } = entity.strike;
    const half = entity.strike.arc
      ? (entity.strike.arc * TURN) / 720
      : Math.atan2(width / 2, range);
    pen.beginPath();
    pen.moveTo(x, y);
    pen.arc(x, y, Math.abs(range) * chart.metre, heading - half, heading + half);
    fill(pen, active ? '#ffffff55' : '#ffffff1c');
  }
  const { health = 0, max_health: most = 0 } = entity;
  if (health > 0 && health < most) {
    pen.beginPath();
    pen.arc(x, y, size + 3, -TURN / 4, TURN * (health / most - 0.25));
    stroke(pen, health < most * 0.3 ? '#ff6b5e' : '#62d98b', 2);
  }
}

/** @param {Chart} chart @param {Feature} feature */
function sizeOf(chart, { entity, kind }) {
  const least = kind === 'player' ? 6 : kind === 'drop' || kind === 'projectile' ? 2.5 : 4;
  return Math.max(least, Math.min(entity?.radius ?? 0.35, 4) * chart.metre * (least < 4 ? 0.4 : 1));
}

/** @param {Pen} pen @param {Chart} chart @param {Feature} feature */
function paintMark(pen, chart, feature) {
  const { entity, layer, color } = feature;
  const at = chart.project(...chart.placeOf(feature)),
    [x, y] = at;
  const size = sizeOf(chart, feature);
  if (entity) paintDoings(pen, chart, entity, at, size);
  if (Array.isArray(entity?.barrier)) {
    lines(pen, chart, [entity?.barrier ?? [0, 0, 0, 0]]);
    stroke(pen, color, Math.max(2, 0.3 * chart.metre));
  }
  pen.beginPath();
  if (layer === 'gadgets') {
    pen.rect(x - size * 0.9, y - size * 0.9, size * 1.8, size * 1.8);
  } else if (layer === 'interactables') {
    for (const [i, j] of [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ])
      pen.lineTo(x + i * size * 1.2, y + j * size * 1.2);
  } else if (layer === 'notes') {
    pen.arc(x, y - 10, 5, TURN * 0.42, TURN * 0.08);
    pen.lineTo(x, y);
  } else {
    const heading = (-(entity?.facing ?? 0) * TURN) / 360;
    pen.arc(x, y, size, heading + 0.8, heading - 0.8);
    pen.lineTo(x + Math.cos(heading) * size * 1.5, y + Math.sin(heading) * size * 1.5);
  }
  pen.closePath();
  stroke(pen, DARK, 3);
  fill(pen, entity?.health === 0 && entity.max_health ? '#59636d' : color);
  if (feature === chart.selection) {
    circle(pen, at, size + 8);
    stroke(pen, GOLD, 2);
  }
}

/**
 * What a creature's tree is doing: its deepest running node.
 * @param {Entity | undefined} entity
 */
export function activityOf(entity) {
  const leaf = listOf(entity?.tree?.running).slice(-1)[0];
  return leaf ? (leaf.class ?? leaf.name ?? leaf.type) : '';
}

/**
 * Labels never overlap, so the ones that matter most go first.
 * @param {Chart} chart
 * @param {Feature} feature
 */
function rankOf(chart, feature) {
  if (feature === chart.selection || feature.key === chart.hovered) return 0;
  const order = [
    'player',
    'block',
    'group',
    'note',
    'creature',
    'gadget',
    'region',
    'interactable',
  ];
  return order.indexOf(feature.kind) + 1 || order.length + 1;
}

/** @param {Pen} pen @param {Chart} chart @param {Feature[]} features */
function paintLabels(pen, chart, features) {
  /** @type {Segment[]} */
  const taken = [];
  const ranked = features
    .map((feature) => ({ feature, rank: rankOf(chart, feature) }))
    .filter(
      ({ feature, rank }) =>
        rank === 0 ||
        (chart.layers.has('labels') &&
          chart.isFound(feature) &&
          (rank < 5 || (rank < 9 && chart.metre > (rank <= 6 ? 2.5 : 7)))),
    )
    .sort((a, b) => a.rank - b.rank);
  pen.font = FONT;
  pen.textBaseline = 'middle';
  pen.setLineDash([]);
  for (const { feature, rank } of ranked.slice(0, 400)) {
    const most = rank === 0 ? 120 : 36,
      letters = [...feature.label];
    const text = letters.length > most ? `${letters.slice(0, most - 1).join('')}…` : feature.label;
    const detail = activityOf(feature.entity) || (chart.view && feature.entity?.state) || '';
    const split = pen.measureText(`${text} `).width,
      width = split + pen.measureText(detail).width;
    let [x, y] = chart.project(...chart.placeOf(feature));
    if (feature.layer === 'regions') x -= width / 2;
    else if (feature.shape) {
      [x, y] = chart.project(feature.box[0], feature.box[3]);
      [x, y] = feature.block ? [x + 6, y + 11] : [x, y - 8];
    } else [x, y] = [x + sizeOf(chart, feature) + 7, y - (feature.layer === 'notes' ? 10 : 0)];
    if (feature.box[0] === feature.box[2] && x + width > chart.width)
      x -= width + 2 * (sizeOf(chart, feature) + 7);
    if (taken.some((box) => x < box[2] && x + width > box[0] && y - 7 < box[3] && y + 7 > box[1]))
      continue;
    taken.push([x - 2, y - 7, x + width + 2, y + 7]);
    pen.lineWidth = 3;
    pen.strokeStyle = DARK;
    pen.strokeText(`${text} ${detail}`, x, y);
    pen.fillStyle = feature.entity ? INK : feature.color;
    pen.fillText(text, x, y);
    pen.fillStyle = LAYERS.blocks;
    pen.fillText(detail, x + split, y);
  }
}

/** @param {Pen} pen @param {Chart} chart */
function paintTarget(pen, chart) {
  const from = chart.selection,
    to = chart.find(`entity ${from?.entity?.target}`);
  if (!from || !to) return;
  lines(pen, chart, [[...chart.placeOf(from), ...chart.placeOf(to)]]);
  stroke(pen, '#ff6b5e', 1.5, [4, 4]);
}

/** @param {Pen} pen @param {Chart} chart */
export function paint(pen, chart) {
  pen.lineJoin = pen.lineCap = 'round';
  paintGround(pen, chart);
  const features = chart.featuresInSight();
  for (const feature of features) if (feature.shape) paintArea(pen, chart, feature);
  if (chart.layers.has('walls')) {
    lines(pen, chart, listOf(chart.map.walls));
    stroke(pen, LAYERS.walls, Math.max(1.5, 0.25 * chart.metre));
  }
  for (const [x, y] of chart.view ? [] : listOf(chart.map.starts)) {
    circle(pen, chart.project(x, y), 3.5);
    stroke(pen, '#62d98b', 1.5);
  }
  paintTarget(pen, chart);
  for (const feature of features) {
    pen.globalAlpha = !chart.isFound(feature) ? 0.2 : feature.absent ? 0.5 : 1;
    if (!feature.shape) paintMark(pen, chart, feature);
  }
  pen.globalAlpha = 1;
  paintLabels(pen, chart, features);
}
