// The colours of a map. Seats have the same ones as in lockstep-play.

const SEATS = [
  '#4da3ff',
  '#ffa94d',
  '#c58bff',
  '#3fd6c6',
  '#ff8fc0',
  '#f2e15c',
  '#9be060',
  '#dfe6ee',
];

export const INK = '#e8edf2';
export const DARK = '#0d1218';
export const GOLD = '#ffd166';

/** @param {number} seat */
export const seatColor = (seat) => SEATS[seat % SEATS.length] ?? INK;

/** What can be shown or hidden, with the colour of its legend. */
export const LAYERS = {
  blocks: '#7cc7ff',
  regions: '#b39dff',
  groups: '#ffa94d',
  walls: '#aab4be',
  creatures: '#ff7a6b',
  gadgets: '#5fd4c4',
  interactables: GOLD,
  notes: '#ff9ad5',
  labels: INK,
};

/** @typedef {keyof typeof LAYERS} Layer */

/**
 * @param {Entity} entity
 * @returns {Layer}
 */
export function layerOf({ kind }) {
  if (kind === 'gadget') return 'gadgets';
  return kind === 'interactable' || kind === 'drop' ? 'interactables' : 'creatures';
}

/** @param {Entity} entity */
export function colorOf(entity) {
  if (entity.seat !== undefined) return seatColor(entity.seat);
  if (/village|friend/.test(entity.faction ?? '')) return '#e3cf9c';
  return LAYERS[layerOf(entity)];
}

/** @type {[RegExp, string][]} */
const TERRAINS = [
  [/road|path|trail|bridge/, '#38352b'],
  [/water|river|lake|pond|stream/, '#17374d'],
  [/forest|wood|grove/, '#16301f'],
  [/field|farm/, '#33351d'],
  [/village|town|camp|yard/, '#2c2f26'],
  [/rock|cave|mine|ruin|quarry|lair/, '#292e33'],
];

/**
 * The ground that a region's name mentions, if any.
 * @param {Region} region
 */
export const terrainOf = (region) => TERRAINS.find(([words]) => words.test(region.name ?? ''))?.[1];
