// How the list of /rs looks.

import { basename } from "node:path";
import type { SavedSession } from "../../runtime/protocol.d.ts";
import { piece, type Line } from "../ui/picker/line.ts";
import type { ListStyle } from "../ui/picker/panel.ts";
import { age, table, type Column } from "../ui/picker/table.ts";

/** A row that makes the list longer when it is chosen. */
export interface MoreRow {
  text: string;
  extend(): void;
}

export type Row = SavedSession | MoreRow;

const SIZE_UNITS = Object.entries({ GB: 1e9, MB: 1e6, kB: 1e3 });

/** Only sessions are laid out in columns. */
const COLUMNS: Column<SavedSession>[] = [
  {
    title: "AGE",
    minWidth: 4,
    importance: 2,
    cell: (session, now) => [piece(age(session.modified, now), "muted")],
  },
  {
    title: "SIZE",
    minWidth: 7,
    importance: 1,
    cell: (session) => [piece(size(session.size), "muted")],
  },
  { title: "SESSION", minWidth: 10, importance: 3, cell: titleCell },
];

export function isSession(row: Row): row is SavedSession {
  return "path" in row;
}

export function titleOf({ name, label, first_message, id, path }: SavedSession): string {
  return name ?? label ?? first_message ?? id ?? basename(path);
}

/** Such as `940 B`, `1.2 kB` or `35 MB`. */
export function size(bytes: number): string {
  const [unit, unitBytes] = SIZE_UNITS.find(([, least]) => bytes >= least) ?? ["B", 1];
  const amount = bytes / unitBytes;
  const decimals = amount < 10 && unit !== "B" ? 1 : 0;
  return `${amount.toFixed(decimals)} ${unit}`;
}

/** `days` tells how far back the list reaches. Zero means all the way. */
export function sessionListStyle(ownId: string, days: () => number): ListStyle<Row> {
  return {
    name: "Saved sessions",
    placeholder: "type to search",
    hints: ["enter resume", "esc close", "↑↓ move", "⦿ open elsewhere", "* this Pi"],
    layOut(rows, room, now) {
      const [titles, ...lines] = table(COLUMNS, rows.filter(isSession), room, now);
      return { titles, lines };
    },
    // A `MoreRow` has no key, so the first new session is selected in its place.
    key: (row) => (isSession(row) ? row.path : undefined),
    since: (row) => (isSession(row) ? row.modified : null),
    mark(row) {
      if (!isSession(row)) return "▼";
      if (!row.held_by) return "";
      return row.held_by === ownId ? "*" : "⦿";
    },
    detail: (row) =>
      isSession(row) ? [piece(row.snippet ?? row.first_message ?? "", "muted")] : [],
    summary: () => [piece(days() ? ` · last ${days()} days` : " · all", "muted")],
    banner: (row) => (isSession(row) ? undefined : [piece(row.text, "accent")]),
  };
}

function titleCell(session: SavedSession): Line {
  if (session.flaw) return [piece("damaged: ", "error"), piece(titleOf(session), "muted")];
  return [piece(titleOf(session), "text", Boolean(session.name))];
}
