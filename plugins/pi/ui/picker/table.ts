// Aligned columns that give way when the terminal is narrow.

import { fit, piece, widthOf, type Line } from "./line.ts";

const GAP = 2;
const AGE_UNITS = Object.entries({ d: 86_400, h: 3600, m: 60 });

export interface Column<Item> {
  title: string;
  /** It is never cut narrower than this; it is left out instead. */
  minWidth: number;
  /** The lowest is left out first. */
  importance: number;
  cell(row: Item, now: number): Line;
}

/** A column with the width that it has been given. */
interface SizedColumn<Item> extends Column<Item> {
  width: number;
}

/** The titles, then a line for each row. */
export function table<Item>(
  wanted: Column<Item>[],
  rows: Item[],
  room: number,
  now: number,
): Line[] {
  const columns = fitColumns(
    wanted.flatMap((column) => measure(column, rows, room, now) ?? []),
    room,
  );
  const gap = piece(" ".repeat(GAP));
  const lineOf = (cell: (column: SizedColumn<Item>) => Line) =>
    columns.flatMap((column) => [gap, ...fit(cell(column), column.width)]).slice(1);
  const titles = lineOf(({ title }) => [piece(title, "muted")]);
  return [titles, ...rows.map((row) => lineOf((column) => column.cell(row, now)))];
}

/** The largest whole unit since `moment`: `40s`, `7m`, `3h`, `12d`. */
export function age(moment: number | null | undefined, now: number): string {
  if (moment == null) return "";
  const seconds = Math.max(0, now - moment) / 1000;
  const [unit, unitSeconds] = AGE_UNITS.find(([, least]) => seconds >= least) ?? ["s", 1];
  return `${Math.floor(seconds / unitSeconds)}${unit}`;
}

/** Returns nothing for a column that is empty in every row. */
function measure<Item>(
  column: Column<Item>,
  rows: Item[],
  room: number,
  now: number,
): SizedColumn<Item> | undefined {
  const widest = Math.max(0, ...rows.map((row) => widthOf(column.cell(row, now))));
  if (widest === 0) return undefined;
  const width = Math.min(room, Math.max(widest, column.title.length));
  return { ...column, width, minWidth: Math.min(width, column.minWidth) };
}

function fitColumns<Item>(all: SizedColumn<Item>[], room: number): SizedColumn<Item>[] {
  const columns = [...all];
  const total = (key: "width" | "minWidth") =>
    columns.reduce((sum, column) => sum + column[key] + GAP, -GAP);
  // First, columns are left out until the rest would fit at their narrowest.
  while (columns.length > 1 && total("minWidth") > room) {
    const leastImportant = columns.reduce((a, b) => (b.importance < a.importance ? b : a));
    columns.splice(columns.indexOf(leastImportant), 1);
  }
  // Then the column with the most to spare is narrowed, one character at a time.
  const spare = (column: SizedColumn<Item>) => column.width - column.minWidth;
  while (columns.length > 0 && total("width") > room) {
    const widest = columns.reduce((a, b) => (spare(b) >= spare(a) ? b : a));
    widest.width -= 1;
  }
  return columns;
}
