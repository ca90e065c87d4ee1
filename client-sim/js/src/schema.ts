// Saves and loads a state that is just what its schema says.
import { checkWhole } from "./checks.js";
import type { FieldType, Schema } from "./game.js";
import type { SnapshotReader, SnapshotWriter } from "./snapshot.js";

export interface Field {
  readonly name: string;
  readonly type: FieldType;
  /** Undefined for a single value. */
  readonly length: number | undefined;
}

export interface Table {
  readonly name: string;
  readonly rows: number | undefined;
  readonly sparse: boolean;
  readonly fields: readonly Field[];
}

/** As an ls_field_type. */
export const fieldTypes = { int: 0, unsigned: 1, fixed: 2, boolean: 1 } as const;

type Row = Record<string, unknown>;

const MAX_VALUES = 1 << 22;

export function tablesOf(schema: Schema): Table[] {
  return Object.entries(schema).map(([name, { rows, sparse = false, fields }]) => {
    if (sparse || rows !== undefined) checkWhole(`schema.${name}.rows`, rows, 1, MAX_VALUES);
    const listed = Object.entries(fields).map(([field, given]) => {
      const [type, length] = typeof given === "string" ? [given] : given;
      const place = `schema.${name}.fields.${field}`;
      if (!Object.hasOwn(fieldTypes, type)) {
        throw new TypeError(`${place} is "${type}"; use ${Object.keys(fieldTypes).join(", ")}`);
      }
      if (length !== undefined) checkWhole(`the length of ${place}`, length, 1, MAX_VALUES);
      return { name: field, type, length };
    });
    return { name, rows, sparse, fields: listed };
  });
}

function fits(value: unknown, type: FieldType): boolean {
  if (typeof value !== "number") return typeof value === "boolean" && type === "boolean";
  return type !== "boolean" && value === (type === "unsigned" ? value >>> 0 : value | 0);
}

function misfit(place: string, value: unknown, wanted: string): TypeError {
  return new TypeError(`${place} is ${String(value)}, but the schema says ${wanted}`);
}

function placeOf(table: Table, index: number): string {
  return table.rows === undefined ? table.name : `${table.name}[${index}]`;
}

function hasLength(value: unknown, length: number): value is unknown[] {
  return (Array.isArray(value) || ArrayBuffer.isView(value)) && (value as []).length === length;
}

function rowsOf(state: unknown, table: Table): (Row | undefined)[] {
  const rows = (state as Row)[table.name];
  if (table.rows === undefined) return [rows as Row | undefined];
  if (!hasLength(rows, table.rows)) {
    throw new TypeError(`${table.name} must be an array of ${table.rows} rows, as the schema says`);
  }
  return rows as (Row | undefined)[];
}

function saveRow(table: Table, index: number, row: Row | undefined, out: SnapshotWriter): void {
  if (!row) throw misfit(placeOf(table, index), row, "a row");
  for (const { name, type, length } of table.fields) {
    const value = row[name];
    if (length === undefined) {
      if (!fits(value, type)) throw misfit(`${placeOf(table, index)}.${name}`, value, type);
      out.int(Number(value));
      continue;
    }
    if (!hasLength(value, length)) {
      throw misfit(`${placeOf(table, index)}.${name}`, value, `an array of ${length}`);
    }
    for (let i = 0; i < length; i++) {
      const item = value[i];
      if (!fits(item, type)) throw misfit(`${placeOf(table, index)}.${name}[${i}]`, item, type);
      out.int(Number(item));
    }
  }
}

export function saveTables(tables: readonly Table[], state: unknown, out: SnapshotWriter): void {
  for (const table of tables) {
    const rows = rowsOf(state, table);
    if (table.sparse) out.int(rows.filter(Boolean).length);
    for (let index = 0; index < rows.length; index++) {
      if (table.sparse && !rows[index]) continue;
      if (table.sparse) out.int(index);
      saveRow(table, index, rows[index], out);
    }
  }
}

function readValue(type: FieldType, from: SnapshotReader): number | boolean {
  const value = from.int();
  if (type !== "boolean") return type === "unsigned" ? value >>> 0 : value;
  if (value !== 0 && value !== 1) throw new RangeError("a boolean is neither 0 nor 1");
  return value === 1;
}

// In place, so that a typed array stays one.
function loadRow(table: Table, row: Row, from: SnapshotReader): Row {
  for (const { name, type, length } of table.fields) {
    if (length === undefined) {
      row[name] = readValue(type, from);
      continue;
    }
    const values = (row[name] ??= []) as unknown[];
    for (let i = 0; i < length; i++) values[i] = readValue(type, from);
  }
  return row;
}

function loadSparse(table: Table, rows: (Row | undefined)[], from: SnapshotReader): void {
  rows.fill(undefined);
  for (let count = from.unsigned(), last = -1; count > 0; count--) {
    const index = from.unsigned();
    if (index <= last || index >= rows.length) throw new RangeError("a row is out of place");
    rows[index] = loadRow(table, {}, from);
    last = index;
  }
}

export function loadTables(tables: readonly Table[], state: unknown, from: SnapshotReader): void {
  for (const table of tables) {
    const rows = rowsOf(state, table);
    if (table.sparse) loadSparse(table, rows, from);
    else for (const row of rows) loadRow(table, row ?? {}, from);
  }
}
