// The admin console. A command goes to the room and the player that are shown when it is entered.

import { explain } from './api.js';
import { fill, make, name } from './dom.js';
import { LineEditor, wordsOf } from './line.js';
import { shell } from './shell.js';
import { TargetChooser } from './target.js';

/** @param {import('./shell.js').Entry} entry */
const entryOf = ({ command, to, text, failed }) =>
  make(
    'div',
    '',
    make('div', 'typed', make('pre', '', command), make('span', 'dim', name(to))),
    make('pre', failed ? 'bad' : text === undefined ? 'dim' : '', text ?? 'Waiting…'),
  );

/** @param {string} command @param {TargetChooser} chooser */
function enter(command, chooser) {
  const [first = '', ...rest] = wordsOf(command);
  if (first.toLowerCase() !== 'use')
    return shell.run({ command, to: chooser.describe() }, chooser.target);
  try {
    chooser.use(rest);
    shell.add({ command, to: '', text: `using ${chooser.describe()}` });
  } catch (error) {
    shell.add({ command, to: '', text: explain(error), failed: true });
  }
}

/** @param {Visit} visit */
export async function showConsole(visit) {
  const log = make('div', { className: 'log', role: 'log', label: 'Answers', tabIndex: 0 });
  shell.onchange = () => {
    fill(
      log,
      make('pre', 'dim', 'Type help to list the commands.'),
      ...shell.kept.log.map(entryOf),
    );
    log.scrollTop = log.scrollHeight;
  };
  const chooser = new TargetChooser(visit);
  const input = make('input', {
    id: 'command',
    label: 'Command',
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: false,
    maxLength: 2000, // more than the server takes, so that a line is refused and not cut
  });
  const hint = make('p', 'dim hint');
  const editor = new LineEditor(input, hint, chooser);
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const command = editor.take();
    if (command) enter(command, chooser);
  };
  visit.main.className = 'tall';
  visit.main.append(
    chooser.element,
    make('div', 'card terminal', log, make('form', { onsubmit }, '›', input)),
    hint,
  );
  shell.onchange();
  input.focus();
  // Asking for help changes nothing, so it may be asked again.
  editor.commands = (await visit.get('pages/command', { body: { command: 'help' } })).commands;
  editor.set(input.value);
}
