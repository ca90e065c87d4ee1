// The stored replays, newest first, with what their results say.

import { call, explain, isRefusal, request } from './api.js';
import { badge, button, code, count, empty, fill, link, make, name, table } from './dom.js';

/**
 * A link cannot carry the token, so the file comes through the page.
 * @param {string} room
 * @param {AbortSignal} signal
 */
export function downloadButton(room, signal) {
  const element = button(
    { key: room, className: 'quiet' },
    async () => {
      try {
        const response = await request(`v1/replays/${room}`, signal);
        const href = URL.createObjectURL(await response.blob());
        make('a', { href, download: `${room}.lsr` }).click();
        URL.revokeObjectURL(href);
      } catch (error) {
        element.textContent = explain(error);
      }
    },
    'Download',
  );
  return element;
}

/**
 * @param {string} room
 * @param {AbortSignal} signal
 * @returns {Promise<Result | null>}
 */
async function resultOf(room, signal) {
  try {
    return JSON.parse((await call(`v1/results/${room}`, signal)).result);
  } catch (error) {
    if (isRefusal(error, 404)) return null;
    throw error;
  }
}

/** @param {StoredReplay} replay @param {Result | null} result @param {AbortSignal} signal */
function rowOf({ room, bytes, ended_s: ended }, result, signal) {
  const players = result?.players ?? [];
  const names = players.slice(0, 4).flatMap((player, i) => [i > 0 && ', ', name(player.name)]);
  const mismatches = players.reduce((sum, player) => sum + player.mismatches, 0);
  return [
    link(`/replays/${room}`, code(room)),
    new Date(ended * 1000).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' }),
    result?.world,
    make('span', '', ...names, players.length > 4 && ` and ${players.length - 4} more`),
    make(
      'span',
      'chips',
      result && badge(result.ending, result.ending === 'finished' ? 'good' : ''),
      mismatches > 0 && link(`/desyncs?room=${room}`, badge('desync', 'bad')),
    ),
    result && count(result.frames),
    `${count(Math.ceil(bytes / 1024))} KB`,
    downloadButton(room, signal),
  ];
}

/** @param {Visit} visit */
export async function showReplays({ main, query, signal }) {
  const before = query.get('before');
  /** @type {{replays: StoredReplay[], more: boolean}} */
  const { replays, more } = await call(
    before ? `pages/replays?before=${encodeURIComponent(before)}` : 'pages/replays',
    signal,
  );
  const results = await Promise.all(replays.map(({ room }) => resultOf(room, signal)));
  const headings = ['Room', 'Ended', 'World', 'Players', 'Ending', '#Frames', '#Size', '#'];
  fill(
    main,
    make(
      'div',
      'title',
      make('h1', '', 'Replays'),
      before && link('/replays', 'Newest'),
      more && link(`/replays?before=${replays[replays.length - 1].room}`, 'Older'),
    ),
    replays.length === 0
      ? empty('No replay is stored', 'Each match leaves one when it ends.')
      : make(
          'div',
          'card',
          table(
            headings,
            replays.map((it, i) => rowOf(it, results[i], signal)),
          ),
        ),
  );
}
