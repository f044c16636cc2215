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

/** A column with its cells, the title first. */
interface FilledColumn {
  cells: Line[];
  width: number;
  minWidth: number;
  importance: number;
}

/** The titles, then a line for each row. */
export function table<Item>(
  wanted: Column<Item>[],
  rows: Item[],
  room: number,
  now: number,
): Line[] {
  const filled = wanted.flatMap((column) => fill(column, rows, room, now) ?? []);
  const columns = fitColumns(filled, room);
  const gap = piece(" ".repeat(GAP));
  const lineAt = (index: number) =>
    columns.flatMap(({ cells, width }) => [gap, ...fit(cells[index] ?? [], width)]).slice(1);
  return Array.from({ length: rows.length + 1 }, (_, index) => lineAt(index));
}

/** The largest whole unit since `moment`: `40s`, `7m`, `3h`, `12d`. */
export function age(moment: number | null | undefined, now: number): string {
  if (moment == null) return "";
  const seconds = Math.max(0, now - moment) / 1000;
  const [unit, unitSeconds] = AGE_UNITS.find(([, least]) => seconds >= least) ?? ["s", 1];
  return `${Math.floor(seconds / unitSeconds)}${unit}`;
}

/** Returns nothing for a column that is empty in every row. */
function fill<Item>(
  column: Column<Item>,
  rows: Item[],
  room: number,
  now: number,
): FilledColumn | undefined {
  const cells = rows.map((row) => column.cell(row, now));
  const widest = Math.max(0, ...cells.map(widthOf));
  if (widest === 0) return undefined;
  const width = Math.min(room, Math.max(widest, column.title.length));
  return {
    cells: [[piece(column.title, "muted")], ...cells],
    width,
    minWidth: Math.min(width, column.minWidth),
    importance: column.importance,
  };
}

function fitColumns(all: FilledColumn[], room: number): FilledColumn[] {
  const columns = [...all];
  const total = (key: "width" | "minWidth") =>
    columns.reduce((sum, column) => sum + column[key] + GAP, -GAP);
  // First, columns are left out until the rest would fit at their narrowest.
  while (columns.length > 1 && total("minWidth") > room) {
    const leastImportant = columns.reduce((a, b) => (b.importance < a.importance ? b : a));
    columns.splice(columns.indexOf(leastImportant), 1);
  }
  // Then the column with the most to spare is narrowed, one character at a time.
  const spare = (column: FilledColumn) => column.width - column.minWidth;
  while (columns.length > 0 && total("width") > room) {
    const widest = columns.reduce((a, b) => (spare(b) >= spare(a) ? b : a));
    widest.width -= 1;
  }
  return columns;
}
