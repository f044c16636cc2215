// Aligned columns that give way when the terminal is narrow.

import { fit, piece, widthOf, type Line } from "./line.ts";

const GAP = 2;

export interface Column<Item> {
  title: string;
  /** It is never cut narrower than this; it is left out instead. */
  least: number;
  /** The lowest is left out first. */
  importance: number;
  cell(row: Item, now: number): Line;
}

/** The titles, then a line for each row. */
export function table<Item>(
  wanted: Column<Item>[],
  rows: Item[],
  room: number,
  now: number,
): Line[] {
  const columns = wanted.flatMap((column) => {
    const cells = rows.map((row) => column.cell(row, now));
    const widest = Math.max(0, ...cells.map(widthOf));
    const width = Math.min(room, Math.max(widest, column.title.length));
    const lines = [[piece(column.title, "muted")], ...cells];
    return widest > 0 ? [{ ...column, lines, width, least: Math.min(width, column.least) }] : [];
  });
  const total = (key: "width" | "least") =>
    columns.reduce((sum, column) => sum + column[key] + GAP, -GAP);
  while (columns.length > 1 && total("least") > room) {
    const lowest = columns.reduce((a, b) => (b.importance < a.importance ? b : a));
    columns.splice(columns.indexOf(lowest), 1);
  }
  while (columns.length > 0 && total("width") > room) {
    columns.reduce((a, b) => (b.width - b.least > a.width - a.least ? b : a)).width--;
  }
  const gap = piece(" ".repeat(GAP));
  return Array.from({ length: rows.length + 1 }, (_, at) =>
    columns.flatMap(({ lines, width }) => [gap, ...fit(lines[at] ?? [], width)]).slice(1),
  );
}

/** The largest whole unit since `moment`: `40s`, `7m`, `3h`, `12d`. */
export function age(moment: number | null | undefined, now: number): string {
  if (moment == null) return "";
  const seconds = Math.max(0, now - moment) / 1000;
  const units = Object.entries({ d: 86_400, h: 3600, m: 60 });
  const [unit, length] = units.find(([, length]) => seconds >= length) ?? ["s", 1];
  return `${Math.floor(seconds / length)}${unit}`;
}
