// Adds, moves, edits and removes the designers' notes. An edit names the note as it was shown, so
// the server can tell if the file has been changed by hand meanwhile.

import { call, explain, Refusal } from './api.js';
import { button, field, make } from './dom.js';
import { pixelOf } from './gestures.js';

/**
 * @typedef {object} Edit
 * @property {string} key of its feature
 * @property {Note | null} from as the file had it; none for a new note
 * @property {Note} to
 */

const NEW = 'note new';

/** @type {Map<string, Edit>} The open edit of each world. It outlives the page. */
const edits = new Map();

/** @param {Note | null | undefined} note */
const asWritten = (note) =>
  note ? { at: [note.x, note.y], text: note.text, layer: note.layer || undefined } : undefined;

/** @param {Note | null | undefined} a @param {Note | null | undefined} b */
const same = (a, b) => JSON.stringify(asWritten(a)) === JSON.stringify(asWritten(b));

/** @param {Edit | undefined} edit */
const isUnsaved = (edit) => !!edit && (edit.from ? !same(edit.from, edit.to) : edit.to.text !== '');

/** @param {number} metres */
const rounded = (metres) => Math.round(metres * 10) / 10;

/**
 * A note's key is its place, which an edit elsewhere in the file does not change.
 * @param {Note[]} notes
 */
function keyed(notes) {
  /** @type {Map<string, Note>} */
  const all = new Map();
  for (const note of notes) {
    let key = `note ${note.x} ${note.y}`;
    while (all.has(key)) key += '+';
    all.set(key, note);
  }
  return all;
}

addEventListener('beforeunload', (event) => {
  if ([...edits.values()].some(isUnsaved)) event.preventDefault();
});

export class NoteEditor {
  world = '';
  writable = false;
  saving = false;
  /** @type {Map<string, Note>} As the files have them. */
  notes = new Map();
  onsaved = () => {};

  /** @param {import('./chart.js').Chart} chart */
  constructor(chart) {
    this.chart = chart;
    const number = () => make('input', { type: 'number', step: 'any', required: true });
    this.fields = {
      text: make('textarea', { rows: 3, required: true }),
      layer: make('input'),
      x: number(),
      y: number(),
    };
    for (const [name, control] of Object.entries(this.fields)) control.name = name;
    this.complaint = make('p', { className: 'error', role: 'alert' });
    this.removal = button({}, () => this.save(false), 'Remove');
    this.element = make(
      'form',
      { className: 'note', hidden: true },
      field('Note', this.fields.text),
      make(
        'div',
        'trio',
        field('Layer', this.fields.layer),
        field('x', this.fields.x),
        field('y', this.fields.y),
      ),
      this.complaint,
      make(
        'div',
        'chips',
        make('button', 'primary', 'Save'),
        button({}, () => this.close(), 'Cancel'),
        this.removal,
      ),
    );
    this.listen();
  }

  get edit() {
    return edits.get(this.world);
  }

  listen() {
    const { chart, element, fields } = this;
    element.onsubmit = (event) => {
      event.preventDefault();
      this.save(true);
    };
    element.oninput = () => {
      const [x, y] = [Number(fields.x.value), Number(fields.y.value)];
      if (this.edit)
        this.edit.to = { x, y, text: fields.text.value, layer: fields.layer.value.trim() };
      this.draw();
    };
    element.onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === 'Escape') this.close();
      else if (event.key === 'Enter' && event.target === fields.text && !event.shiftKey)
        element.requestSubmit();
      else return;
      event.preventDefault();
    };
    chart.onselect = () => {
      const fromList = !!document.activeElement?.closest('aside .scroll');
      this.follow();
      if (fromList && this.edit?.key === chart.selected) fields.text.focus();
    };
    chart.ongrab = ({ key }) => this.grab(key);
    chart.canvas.ondblclick = (event) => {
      if (chart.selection?.kind === 'note') fields.text.focus();
      else this.add(chart.unproject(...pixelOf(event)));
    };
  }

  /** @param {NotesAnswer} answer */
  show({ world, notes, writable = false }) {
    const other = world !== this.world;
    // While a file has a fault, the last good notes stay.
    if (notes || other) this.notes = keyed(notes ?? []);
    [this.world, this.writable] = [world, writable];
    if (other) this.open(this.edit);
    this.follow();
  }

  /** Edits the selected note as the file has it, unless that would lose something typed. */
  follow() {
    const { edit } = this,
      key = this.chart.selected;
    const from = this.writable ? this.notes.get(key) : undefined;
    const current = edit?.key === key && same(edit.from, from);
    if (!current && !isUnsaved(edit) && !this.saving) this.open(from && { key, from, to: from });
    else if (edit?.from && !this.saving && !same(edit.from, this.notes.get(edit.key))) {
      Object.assign(edit, { key: NEW, from: null });
      this.complaint.textContent =
        'The note was changed in its file meanwhile. Saving adds yours as another.';
      this.chart.select(NEW, false);
    }
    this.draw();
  }

  /** @param {Edit | undefined} edit */
  open(edit) {
    if (edit) edits.set(this.world, edit);
    else edits.delete(this.world);
    const { x = 0, y = 0, text = '', layer = '' } = edit?.to ?? {};
    for (const [name, control] of Object.entries(this.fields))
      control.value = String({ x, y, text, layer }[name]);
    this.complaint.textContent = '';
  }

  close() {
    const focused = this.element.contains(document.activeElement);
    this.open(undefined);
    if (focused) this.chart.canvas.focus();
    this.chart.select('', false);
  }

  draw() {
    const { edit } = this;
    this.element.hidden = !edit;
    this.removal.hidden = !edit?.from;
    this.chart.setNotes(edit ? new Map(this.notes).set(edit.key, edit.to) : this.notes);
  }

  /** @param {Point} at */
  add([x, y]) {
    if (!this.writable) return;
    if (isUnsaved(this.edit)) this.complaint.textContent = 'Save or cancel this note first.';
    else {
      this.open({ key: NEW, from: null, to: { x: rounded(x), y: rounded(y), text: '' } });
      this.chart.setLayer('notes', true);
      this.chart.select(NEW, false);
    }
    this.fields.text.focus();
  }

  /**
   * A note that is only moved is saved when it is dropped.
   * @param {string} key
   */
  grab(key) {
    if (this.writable && this.notes.has(key)) this.chart.select(key, false);
    const { edit } = this;
    if (edit?.key !== key || this.saving) return null;
    const onlyMoved = edit.from && !isUnsaved(edit);
    let { x, y } = edit.to;
    return {
      move: (/** @type {Point} */ by) => {
        [x, y] = [x + by[0], y + by[1]];
        edit.to = { ...edit.to, x: rounded(x), y: rounded(y) };
        this.open(edit);
        this.draw();
      },
      drop: () => onlyMoved && edit.from && this.save(true),
    };
  }

  /** @param {boolean} keep false removes the note */
  async save(keep) {
    const { edit, world } = this;
    if (!edit || this.saving) return;
    const { from, to } = edit;
    if (keep && same(from, to)) return this.close();
    this.saving = true;
    try {
      await call('pages/notes', {
        body: { world, from: asWritten(from), to: asWritten(keep ? to : null) },
      });
      this.settle(world, edit, keep ? to : null);
    } catch (error) {
      const doubt = error instanceof Refusal ? '' : ' Look at the map before you save again.';
      this.complaint.textContent = explain(error) + doubt;
    }
    this.saving = false;
    this.onsaved();
  }

  /** @param {string} world @param {Edit} edit @param {Note | null} saved */
  settle(world, edit, saved) {
    const typedOn = saved && saved !== edit.to;
    if (!typedOn) edits.delete(world);
    if (world !== this.world) return;
    const others = [...this.notes.values()].filter(
      (it) => !same(it, edit.from) && !same(it, saved),
    );
    this.notes = keyed(saved ? [...others, saved] : others);
    if (!typedOn) return this.close();
    Object.assign(edit, { from: saved, key: [...this.notes.keys()].pop() });
    this.chart.select(edit.key, false);
  }
}
