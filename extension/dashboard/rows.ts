// A row in words and colours, as `pictl ls` has it.

import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import type { Instance } from "../protocol.d.ts";
import type { Look } from "../ui/picker/panel.ts";
import { age, type Column } from "../ui/picker/table.ts";
import { piece, type Line } from "../ui/picker/line.ts";

const COLUMNS: Column<Instance>[] = [
  { title: "STATUS", least: 14, importance: 5, cell: status },
  {
    title: "FOR",
    least: 4,
    importance: 1,
    cell: (row, now) => [piece(age(row.status_since, now), "muted")],
  },
  { title: "PROJECT", least: 10, importance: 4, cell: project },
  { title: "NAME", least: 12, importance: 3, cell: name },
  {
    title: "PROFILE",
    least: 12,
    importance: 0,
    cell: ({ profile }) => [piece(profile ? `${profile.name}/${profile.role}` : "")],
  },
  { title: "WHERE", least: 10, importance: 2, cell: place },
];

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

export function instanceLook(ownId: string): Look<Instance> {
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

function colorOf(row: Instance): ThemeColor {
  return row.attention === "dialog" ? "warning" : COLORS[row.status];
}

function status(row: Instance): Line {
  const [color, urgent] = [colorOf(row), Boolean(row.attention)];
  const { dialog, running } = row.children;
  return [
    piece(row.status, color, urgent),
    piece(row.reason ? `/${row.reason}` : "", urgent ? color : "muted", urgent),
    piece(row.unread ? " ●" : "", color),
    piece(dialog > 0 ? ` +${dialog} waiting` : "", "warning", true),
    piece(row.shares_session ? " shared session" : "", "error", true),
    piece(running > 0 ? ` +${running} running` : "", "accent"),
  ];
}

function project(row: Instance): Line {
  return [
    piece(row.project ?? row.cwd ?? ""),
    piece(row.branch ? ` (${row.branch})` : "", "muted"),
  ];
}

function name(row: Instance): Line {
  return [piece(row.name ?? "", "text", row.unread)];
}

function place({ tmux, rex, host, mode }: Instance): Line {
  const machine = piece(host ? `${host} ` : "", "muted");
  if (rex && !tmux) return [machine, piece(`rex ${rex.block}`)];
  if (!tmux) return [machine, piece(mode && mode !== "tui" ? "headless" : "no pane", "muted")];
  const label = `${tmux.session}:${tmux.window_index} ${tmux.window}`;
  return [machine, tmux.stale ? piece(`${label}?`, "muted") : piece(label)];
}
