// How the list of /rs looks.

import { basename } from "node:path";
import type { SavedSession } from "../../runtime/protocol.d.ts";
import { piece, type Line } from "../ui/picker/line.ts";
import type { ListStyle } from "../ui/picker/panel.ts";

/** A row that makes the list longer when it is chosen. */
export interface MoreRow {
  text: string;
  extend(): void;
}

export type Row = SavedSession | MoreRow;

const SIZE_UNITS = Object.entries({ GB: 1e9, MB: 1e6, kB: 1e3 });
const AGE_UNITS = Object.entries({ d: 86_400, h: 3600, m: 60 });
/** The age and then the size are each shown only if the list is at least this wide. */
const ROOM_FOR_FACTS = [16, 25];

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

/** The largest whole unit since `moment`: `40s`, `7m`, `3h`, `12d`. */
export function age(moment: number, now: number): string {
  const seconds = Math.max(0, now - moment) / 1000;
  const [unit, unitSeconds] = AGE_UNITS.find(([, least]) => seconds >= least) ?? ["s", 1];
  return `${Math.floor(seconds / unitSeconds)}${unit}`;
}

/** `days` tells how far back the list reaches. Zero means all the way. */
export function sessionListStyle(ownId: string, days: () => number): ListStyle<Row> {
  return {
    name: "Saved sessions",
    placeholder: "type to search",
    hints: ["enter resume", "esc close", "↑↓ move", "⦿ open elsewhere", "* this Pi"],
    layOut(rows, room, now) {
      const shown = ROOM_FOR_FACTS.filter((least) => room >= least).length;
      const facts = (when: string, bytes: string) =>
        piece([`${when.padEnd(4)}  `, `${bytes.padEnd(7)}  `].slice(0, shown).join(""), "muted");
      return {
        titles: [facts("AGE", "SIZE"), piece("SESSION", "muted")],
        lines: rows
          .filter(isSession)
          .map((row) => [facts(age(row.modified, now), size(row.size)), ...titleCell(row)]),
      };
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
