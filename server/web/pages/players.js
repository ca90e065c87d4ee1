// How every page shows a player.

import { seatColor } from './colors.js';
import { badge, dot, make, name } from './dom.js';

/** @param {number} seat */
export const seatDot = (seat) => dot(seatColor(seat));

/** @param {{seat: number, name: string}} player */
export const nameOf = (player) => make('span', 'player', seatDot(player.seat), name(player.name));

/**
 * The seat's state, in the word that the console and the API have for it.
 * @param {Audit & {connected?: boolean}} player
 */
export const stateOf = ({ state, connected }) =>
  state === 'playing' && connected === false ? 'offline' : state;

/** @type {Record<string, 'good' | 'warn' | 'bad'>} */
const TONES = { playing: 'good', offline: 'warn', barred: 'bad' };

/** @param {string} state */
export const stateBadge = (state) => badge(state, TONES[state]);
