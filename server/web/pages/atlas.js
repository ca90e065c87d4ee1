// Turns a game's map, a view and the designers' notes into features: the things that a chart draws,
// finds and selects.

import { colorOf, LAYERS, layerOf } from './colors.js';
import { listOf } from './dom.js';

/**
 * @typedef {object} Feature
 * @property {string} key the same for the same thing in the next view
 * @property {import('./colors.js').Layer} layer
 * @property {string} kind
 * @property {string} label
 * @property {string} color
 * @property {Segment} box in metres, lowest corner first
 * @property {object} facts what the game said of it
 * @property {Entity} [entity]
 * @property {Shape} [shape]
 * @property {Block} [block]
 * @property {boolean} [absent] the map places it, and the view does not have it
 */

/**
 * @param {Segment[]} boxes
 * @returns {Segment}
 */
export const around = (boxes) =>
  boxes.reduce(
    (all, box) => [
      Math.min(all[0], box[0]),
      Math.min(all[1], box[1]),
      Math.max(all[2], box[2]),
      Math.max(all[3], box[3]),
    ],
    [Infinity, Infinity, -Infinity, -Infinity],
  );

/** @param {Shape} shape */
function boxOf({ points, radius = 0 }) {
  return around(listOf(points).map(([x, y]) => [x - radius, y - radius, x + radius, y + radius]));
}

/** @param {Shape} shape @param {number} x @param {number} y */
export function holds(shape, x, y) {
  const points = listOf(shape.points);
  let inside = false;
  for (const [i, [ax, ay]] of points.entries()) {
    const [bx, by] = points[(i + 1) % points.length];
    if (Math.hypot(x - ax, y - ay) < (shape.radius ?? 0)) return true;
    if (ay > y !== by > y && x < ax + ((y - ay) / (by - ay)) * (bx - ax)) inside = !inside;
  }
  return inside;
}

/**
 * @param {Entity[] | undefined} entities
 * @returns {Feature[]}
 */
export function entityFeatures(entities) {
  return listOf(entities).map((entity, i) => ({
    key: `entity ${entity.guid ?? `#${i}`}`,
    layer: layerOf(entity),
    kind: String(entity.kind ?? 'entity'),
    label: String(entity.name || entity.template || entity.model || (entity.guid ?? '')),
    color: colorOf(entity),
    box: [entity.x, entity.y, entity.x, entity.y],
    facts: entity,
    entity,
  }));
}

/**
 * @param {Map<string, Note>} notes by key
 * @returns {Feature[]}
 */
export function noteFeatures(notes) {
  return [...notes].map(([key, note]) => ({
    key,
    layer: 'notes',
    kind: 'note',
    label: note.text,
    color: LAYERS.notes,
    box: [note.x, note.y, note.x, note.y],
    facts: note,
  }));
}

/**
 * @param {'blocks' | 'regions' | 'groups'} layer
 * @param {string} label
 * @param {number} index
 * @param {Shape} shape
 * @param {object} facts
 * @returns {Feature}
 */
const areaFeature = (layer, label, index, shape, facts) => ({
  key: `${layer.slice(0, -1)} ${(layer !== 'regions' && label) || index}`, // regions share names
  layer,
  kind: layer.slice(0, -1),
  label,
  color: LAYERS[layer],
  box: boxOf(shape),
  shape,
  facts,
});

/**
 * A group is drawn as the box around all that it has.
 * @param {GameMap} map
 */
function groupFeatures(map) {
  /** @type {Map<string | undefined, Segment[]>} */
  const boxes = new Map(listOf(map.groups).map((group) => [group.name, []]));
  for (const region of listOf(map.regions)) boxes.get(region.group)?.push(boxOf(region));
  for (const { group, x, y } of listOf(map.entities)) boxes.get(group)?.push([x, y, x, y]);
  return listOf(map.groups).map((group, i) => {
    const [left, low, right, high] = around(boxes.get(group.name) ?? []);
    /** @type {Point[]} */
    const points = [
      [left - 2, low - 2],
      [right + 2, low - 2],
      [right + 2, high + 2],
      [left - 2, high + 2],
    ];
    return areaFeature('groups', group.name, i, { points: left <= right ? points : [] }, group);
  });
}

/**
 * @param {GameMap} map
 * @returns {Feature[]}
 */
export function areaFeatures(map) {
  return [
    ...listOf(map.blocks).map((block, i) => ({
      ...areaFeature('blocks', block.name ?? '', i, block.area ?? {}, block),
      block,
    })),
    ...listOf(map.regions).map((region, i) =>
      areaFeature('regions', region.name ?? '', i, region, region),
    ),
    ...groupFeatures(map),
  ];
}

/**
 * Whether the text has the word. A number must stand alone, so that 500 does not find 1500.
 * @param {string} text
 * @param {string} word
 */
const mentions = (text, word) =>
  /^\d+$/.test(word) ? text.split(/\D+/).includes(word) : text.includes(word);

/**
 * Those that have every word in something that the game said of them. What has just that GUID or
 * name comes first.
 * @param {Feature[]} features
 * @param {string[]} words in lower case
 */
export function search(features, words) {
  const whole = words.join(' ');
  const rankOf = (/** @type {Feature} */ { entity, label }) =>
    String(entity?.guid) === whole ? 0 : label.toLowerCase() === whole ? 1 : 2;
  const found = features.filter(({ kind, facts }) => {
    const said = Object.entries(facts)
      .filter(([key, value]) => typeof value === 'string' || key === 'guid' || key === 'id')
      .map(([, value]) => value);
    const text = [kind, ...said].join(' ').toLowerCase();
    return words.every((word) => mentions(text, word));
  });
  return found.sort((a, b) => rankOf(a) - rankOf(b));
}

/**
 * Why a view lacks an entity that the map places, as far as the view tells.
 * @param {Entity} entity
 * @param {View} view
 */
export function absenceOf({ block, group, set }, { blocks, groups }) {
  if (block && blocks && !blocks[block])
    return `Its block, ${block}, is unloaded: no player is near.`;
  if (group && groups && !['active', 'finished'].includes(groups[group]))
    return `Its group, ${group}, is ${groups[group] ?? 'inactive'}.`;
  return `It is dead or used up${set ? `, or its set, ${set}, is not spawned` : ''}.`;
}
