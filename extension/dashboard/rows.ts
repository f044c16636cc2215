// A row in words and colours, as `pictl ls` has it.

import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import { placeLabel } from "../multiplexer/place-label.ts";
import type { Instance } from "../protocol.d.ts";
import type { ListStyle } from "../ui/picker/panel.ts";
import { age, type Column } from "../ui/picker/table.ts";
import { piece, type Line } from "../ui/picker/line.ts";

const COLUMNS: Column<Instance>[] = [
  { title: "STATUS", minWidth: 14, importance: 5, cell: status },
  {
    title: "FOR",
    minWidth: 4,
    importance: 1,
    cell: (row, now) => [piece(age(row.status_since, now), "muted")],
  },
  { title: "PROJECT", minWidth: 10, importance: 4, cell: project },
  { title: "NAME", minWidth: 12, importance: 3, cell: name },
  {
    title: "PROFILE",
    minWidth: 12,
    importance: 0,
    cell: ({ profile }) => [piece(profile ? `${profile.name}/${profile.role}` : "")],
  },
  { title: "WHERE", minWidth: 10, importance: 2, cell: place },
];

const SHORT_ID_LENGTH = 6;

const COLORS: Record<Instance["status"], ThemeColor> = {
  waiting: "text",
  running: "accent",
  finished: "success",
  error: "error",
  stopped: "muted",
  unknown: "muted",
};

const MEANINGS: Record<string, string> = {
  editor: "Idle, ready for a prompt",
  dialog: "Blocked on a dialog that needs your answer",
  generating: "The model is answering",
  tool: "Running a tool",
  compacting: "Compacting its context",
  finished: "Its last run has ended",
  error: "Its last run failed",
  cancelled: "Its last run was interrupted",
  suspended: "Suspended; run fg in its pane",
  stale: "No heartbeat for 15 seconds",
  starting: "Starting, or asking whether to trust its folder",
  no_extension: "Has not loaded pictl; run /reload in it",
};

export function instanceListStyle(ownId: string): ListStyle<Instance> {
  return {
    name: "Pi dashboard",
    placeholder: "type to filter",
    hints: ["enter jump", "esc close", "↑↓ move", "* this Pi"],
    columns: COLUMNS,
    key: (row) => row.id,
    since: (row) => row.status_since,
    mark: (row) => (row.id === ownId ? "*" : ""),
    detail,
    summary(rows) {
      const urgent = rows.filter((row) => row.attention).length;
      return urgent > 0
        ? [piece(` · ${urgent} need${urgent === 1 ? "s" : ""} you`, "warning")]
        : [];
    },
  };
}

/** What a row's state means, and what the table has no room for. */
function detail(row: Instance): Line {
  const { tools, context, cost, model, children } = row;
  let meaning = MEANINGS[row.reason ?? row.status] ?? row.status;
  if (row.reason === "tool" && tools?.length) meaning = `Running ${[...new Set(tools)].join(", ")}`;
  if (row.reason !== "dialog" && children.dialog > 0) meaning = "An agent of its needs your answer";
  const facts = [
    model,
    context?.percent != null && `${Math.round(context.percent)}% of context`,
    cost && `$${cost.toFixed(2)}`,
  ];
  const rest = facts.flatMap((fact) => (fact ? [piece(` · ${fact}`, "muted")] : []));
  return [piece(meaning, colorOf(row)), ...rest];
}

/** A status from a newer release counts as `unknown`. */
function knownStatus({ status }: Instance): Instance["status"] {
  return status in COLORS ? status : "unknown";
}

function colorOf(row: Instance): ThemeColor {
  return row.attention === "dialog" ? "warning" : COLORS[knownStatus(row)];
}

export function status(row: Instance): Line {
  const color = colorOf(row);
  const isUrgent = Boolean(row.attention);
  const { dialog, running } = row.children;
  return [
    piece(knownStatus(row), color, isUrgent),
    piece(row.reason ? `/${row.reason}` : "", isUrgent ? color : "muted", isUrgent),
    piece(row.unread ? " ●" : "", color),
    piece(row.shares_session ? " shared session" : "", "error", true),
    piece(dialog > 0 ? ` +${dialog} waiting` : "", "warning", true),
    piece(running > 0 ? ` +${running} running` : "", "accent"),
  ];
}

export function project(row: Instance): Line {
  return [
    piece(row.project ?? row.cwd ?? ""),
    piece(row.branch ? ` (${row.branch})` : "", "muted"),
  ];
}

function name(row: Instance): Line {
  return [piece(row.name ?? "", "text", row.unread)];
}

export function place(row: Instance): Line {
  const { host, mode, parent } = row;
  const machine = piece(host ? `${host} ` : "", "muted");
  const isHeadless = mode === "rpc" || mode === "json" || mode === "print";
  const label = placeLabel(row, isHeadless);
  if (parent) return [machine, piece(`child of ${parent.slice(0, SHORT_ID_LENGTH)}`, "muted")];
  if (!label) return [machine, piece(isHeadless ? "headless" : "no pane", "muted")];
  return [machine, label.isStale ? piece(`${label.text}?`, "muted") : piece(label.text)];
}
