// Shows a match's signed result. Its `result` is the game's own, and may hold anything.

import { badge, counted, facts, listOf, make, time } from './dom.js';
import { nameOf, stateBadge } from './players.js';

/**
 * @param {Result} result
 * @returns {Record<string, any>}
 */
const gamesOwn = ({ result }) => (result && typeof result === 'object' ? result : { result });

/**
 * Each player with any score, the highest first.
 * @param {Result} result
 */
export function rankingOf(result) {
  const scored = listOf(gamesOwn(result).players);
  return listOf(result.players)
    .map((player) => {
      const score = scored.find((it) => it.seat === player.seat)?.score;
      return { ...player, score: typeof score === 'number' ? score : undefined };
    })
    .sort((a, b) => (b.score ?? -Infinity) - (a.score ?? -Infinity) || a.seat - b.seat);
}

/**
 * The seat that the game calls `winner`, or else the one with more points than any other.
 * @param {Result} result
 */
export function winnerOf(result) {
  const { winner } = gamesOwn(result);
  const ranking = rankingOf(result);
  if (winner !== undefined) return ranking.find((it) => it.seat === winner);
  const [first, second] = ranking;
  return first?.score !== undefined && first.score > (second?.score ?? 0) ? first : undefined;
}

/** @param {Result} result */
export function endingOf(result) {
  const { outcome } = gamesOwn(result);
  const tone = result.ending === 'finished' ? 'good' : result.ending === 'failed' ? 'bad' : '';
  return [badge(result.ending, tone), typeof outcome === 'string' && badge(outcome)];
}

/** @param {Result} result */
export function resultPart(result) {
  const winner = winnerOf(result);
  const rest = Object.entries(gamesOwn(result)).filter(
    ([key, value]) =>
      value !== null && !['world', 'frame', 'outcome', 'players', 'winner'].includes(key),
  );
  return make(
    'section',
    { key: 'result', className: 'result' },
    make('h3', 'label', 'Signed result'),
    make('div', 'chips', ...endingOf(result), result.suspect && badge('suspect', 'warn')),
    facts(
      result.started_s && make('span', '', 'from ', time(result.started_s)),
      result.ended_s && make('span', '', 'to ', time(result.ended_s)),
      counted(result.frames, 'frame'),
    ),
    result.fault && make('p', 'error', result.fault.cause),
    ...rankingOf(result).map((player) =>
      make(
        'div',
        'row',
        make('span', 'grow', nameOf(player)),
        player.seat === winner?.seat && badge('winner', 'good'),
        player.state === 'barred' && stateBadge(player.state),
        player.score !== undefined && make('span', 'dim', counted(player.score, 'point')),
      ),
    ),
    rest.length > 0 && make('pre', 'dim', JSON.stringify(Object.fromEntries(rest), null, 1)),
  );
}
