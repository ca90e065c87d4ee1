// The designers' map: a world as its content places it, with their notes.

import { call } from './api.js';
import { Chart } from './chart.js';
import { count, listOf, make } from './dom.js';
import { undrawable } from './live.js';
import { layOut } from './sidebar.js';

/** @param {string[]} worlds @param {string} current */
function chooser(worlds, current) {
  const options = [...new Set([...worlds, current])]
    .sort()
    .map((world) => make('option', { value: world, selected: world === current }, world));
  const select = make('select', '', ...options);
  select.setAttribute('aria-label', 'World');
  select.onchange = () => (location.hash = `/world?world=${encodeURIComponent(select.value)}`);
  return select;
}

/** @param {Visit} visit */
export async function showWorld({ main, query, signal }) {
  const wanted = query.get('world');
  const which = wanted ? `?world=${encodeURIComponent(wanted)}` : '';
  /** @type {MapAnswer} */
  const { world, map } = await call(`pages/map${which}`, signal);
  const { notes = [], fault: complaint } = await call(`pages/notes${which}`, signal);
  if (!map) return main.append(undrawable());

  const lists = {
    blocks: map.blocks,
    groups: map.groups,
    regions: map.regions,
    entities: map.entities,
    notes,
  };
  const facts = Object.entries(lists).map(
    ([what, list]) => `${count(listOf(/** @type {unknown[]} */ (list)).length)} ${what}`,
  );
  layOut(
    main,
    new Chart(map, notes, signal),
    make(
      'div',
      'bar',
      make('h1', '', 'World'),
      chooser(listOf(map.worlds), world),
      make('span', 'dim grow', facts.join(' · ')),
      complaint && make('span', 'error', complaint),
    ),
  );
}
