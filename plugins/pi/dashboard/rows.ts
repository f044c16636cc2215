// How the list of /dashboard looks.

import type { Instance } from "../../runtime/protocol.d.ts";
import { piece, type Line } from "../ui/picker/line.ts";
import type { ListStyle } from "../ui/picker/panel.ts";
import { age, type Column } from "../ui/picker/table.ts";
import { changes, detail, mark, place, task } from "./cells.ts";
import type { NestedRow } from "./nesting.ts";

const WHOLE = Infinity;

export const LIST_HINTS = [
  "enter jump",
  "esc leave",
  "^R answer",
  "^A new",
  "^D diff",
  "^Q close it",
  "^E rename",
  "⇧↑↓ scroll",
  "^G group",
  "* this Pi",
];

const COLUMNS: Column<NestedRow>[] = [
  {
    minWidth: WHOLE,
    importance: 9,
    cell: (row, now) => [
      ...mark(row),
      piece(` ${age(row.status_since, now).padStart(3)}`, "muted"),
    ],
  },
  { minWidth: 20, importance: 8, cell: (row, _now, width) => indentedTask(row, width) },
  { minWidth: 24, importance: 7, cell: detail },
  { minWidth: WHOLE, importance: 5, cell: changes },
  {
    minWidth: WHOLE,
    importance: 4,
    isExtra: true,
    cell: ({ profile }) => [piece(profile ? `${profile.name}/${profile.role}` : "", "muted")],
  },
  { minWidth: WHOLE, importance: 3, isExtra: true, cell: place },
];

export function instanceListStyle(ownId: string): ListStyle<Instance> {
  return {
    name: "Pi dashboard",
    placeholder: "type to filter",
    hints: LIST_HINTS,
    columns: COLUMNS,
    key: (row) => row.id,
    since: (row) => row.status_since,
    mark: (row) => (row.id === ownId ? "*" : ""),
    detail: facts,
    summary(rows) {
      const urgent = rows.filter((row) => row.attention && !row.parent).length;
      return urgent > 0
        ? [piece(` · ${urgent} need${urgent === 1 ? "s" : ""} you`, "warning")]
        : [];
    },
  };
}

function indentedTask(row: NestedRow, width: number): Line {
  if (!row.depth) return task(row, width);
  const indent = `${"  ".repeat(row.depth - 1)}└ `;
  return [piece(indent, "muted"), ...task(row, Math.max(0, width - indent.length), false)];
}

/** What the list has no room for. */
function facts(row: Instance): Line {
  const { context, cost, model } = row;
  const all = [
    context?.percent != null && `${Math.round(context.percent)}% context`,
    cost && `$${cost.toFixed(2)}`,
    model,
  ];
  return [...place(row), ...all.flatMap((fact) => (fact ? [piece(` · ${fact}`, "muted")] : []))];
}
