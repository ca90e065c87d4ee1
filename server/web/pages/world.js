// The designers' map: a world as its files place it now, with their notes.

import { LIMIT_MS, refusal, Refusal } from './api.js';
import { Chart } from './chart.js';
import { badge, button, code, counted, facts, fill, listOf, make, options } from './dom.js';
import { undrawable } from './live.js';
import { NoteEditor } from './notes.js';
import { layOut } from './sidebar.js';

const FOLLOW_PAUSE_MS = 500;

/** @typedef {MapAnswer & {missing?: string}} Plan `missing` says why the world has no map */

/**
 * A world that is only planned has an empty map, with the names of the worlds from another's.
 * @param {import('./requests.js').Requests} requests
 * @param {string} world
 * @returns {Promise<Plan>}
 */
async function planOf(requests, world) {
  const ask = (/** @type {Query} */ query) =>
    requests.get('pages/map', { query, limitMs: LIMIT_MS.long }).catch(refusal);
  const answer = await ask({ world });
  if (!(answer instanceof Refusal)) return answer;
  const other = await ask({});
  return { ...other, world, map: { worlds: other.map?.worlds }, missing: answer.message };
}

/** @param {Plan} plan @param {NotesAnswer} answer */
function remarksOf({ report = '', stale, missing }, { fault, writable }) {
  const lines = (stale ? report : fault || report).split('\n').filter(Boolean);
  const section = (/** @type {import('./dom.js').Child[]} */ ...all) => make('section', '', ...all);
  return [
    lines.length > 0 &&
      section(
        make(
          'h3',
          `label ${stale ? 'bad' : 'warn'}`,
          stale ? 'Errors: this is the last good map' : 'Warnings',
        ),
        make('pre', { className: 'report', tabIndex: 0 }, lines.join('\n')),
      ),
    missing && section(make('p', 'dim', `Only notes can be shown: ${missing}`)),
    writable === false &&
      section(
        make(
          'p',
          'dim',
          'To edit notes, end the server’s flags with ',
          code('--content YOUR_FOLDER'),
        ),
      ),
  ];
}

/** @param {Plan} plan @param {NotesAnswer} answer @param {number} notes */
function factsOf({ map = {}, stale }, { free_guid: guid }, notes) {
  const { groups, entities } = map;
  return [
    stale && badge('errors', 'bad'),
    facts(
      !!guid && make('span', 'guid', 'free GUID ', code(String(guid))),
      counted(listOf(entities).length, 'entity', 'entities'),
      counted(listOf(groups).length, 'group'),
      counted(notes, 'note'),
    ),
  ];
}

/** @param {HTMLSelectElement} menu @param {Plan} plan @param {NotesAnswer} answer */
function offerWorlds(menu, plan, { world, worlds: noted = [] }) {
  const defined = listOf(plan.map?.worlds);
  const only = (/** @type {string} */ name) =>
    defined.length > 0 && !defined.includes(name) ? ' (only notes)' : '';
  const names = [...new Set([...defined, ...noted, world])].sort();
  const shown = menu.matches(':focus') && menu.value ? menu.value : world;
  fill(menu, ...options(names.map((name) => [name, name + only(name)])));
  menu.value = shown;
}

/** @param {Visit} visit */
export function showWorld(visit) {
  const chart = new Chart(visit);
  const editor = new NoteEditor(chart);
  const openWorld = (/** @type {string | undefined} */ world) => {
    if (!world) return;
    visit.choose({ world, select: '' }, true);
    refresh();
  };
  const menu = make('select', { label: 'World' });
  menu.onchange = () => openWorld(menu.value);
  const tools = make(
    'span',
    { className: 'chips', hidden: true },
    button({}, () => openWorld(prompt('The new world’s name')?.trim()), 'New world'),
    button({ className: 'primary' }, () => editor.add([chart.x, chart.y]), 'Add note'),
  );
  const said = make('span', 'grow');
  const remarks = make('div');
  layOut(chart, {
    head: make('div', 'bar', menu, said, tools),
    top: make('div', '', editor.element, remarks),
    isEdited: ({ key }) => key === editor.edit?.key,
  });

  /** @type {Plan | undefined} */
  let plan;
  /** @type {NotesAnswer | undefined} */
  let shown;
  const refresh = visit.poll(FOLLOW_PAUSE_MS, async (requests) => {
    const how = { query: { world: visit.chosen('world') }, limitMs: LIMIT_MS.long };
    /** @type {NotesAnswer} */
    const answer = await requests.get('pages/notes', how);
    if (JSON.stringify(answer) === JSON.stringify(shown)) return true;
    const other = answer.world !== shown?.world;
    if (!plan || other || answer.stamp !== shown?.stamp)
      plan = await planOf(requests, answer.world);
    shown = answer;
    if (!plan.map) {
      visit.main.className = '';
      visit.main.replaceChildren(undrawable());
      return false;
    }
    editor.show(answer);
    if (chart.map !== plan.map) chart.setMap(plan.map, other);
    tools.hidden = !answer.writable;
    offerWorlds(menu, plan, answer);
    fill(said, ...factsOf(plan, answer, editor.notes.size));
    fill(remarks, ...remarksOf(plan, answer));
    return true;
  });
  editor.onsaved = () => {
    if (shown) shown = { ...shown, notes: undefined }; // so that the next answer is taken
    refresh();
  };
}
