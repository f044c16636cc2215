// A row in words and colours, as `pictl ls` has it, and the columns that fit.

import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import type { Instance } from "../protocol.d.ts";
import { fit, piece, widthOf, type Line } from "./text.ts";

const GAP = 2;

interface Column {
  title: string;
  /** It is never cut narrower than this; it is left out instead. */
  least: number;
  /** The lowest is left out first. */
  importance: number;
  cell(row: Instance, now: number): Line;
}

const COLUMNS: Column[] = [
  { title: "STATUS", least: 14, importance: 5, cell: status },
  { title: "FOR", least: 4, importance: 1, cell: (row, now) => [piece(age(row, now), "muted")] },
  { title: "PROJECT", least: 10, importance: 4, cell: project },
  { title: "NAME", least: 12, importance: 3, cell: name },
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

/** The titles, then a line for each row. */
export function table(rows: Instance[], room: number, now: number): Line[] {
  const columns = COLUMNS.flatMap((column) => {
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

/** What a row's state means, and what the table has no room for. */
export function detail(row: Instance): Line {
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
    piece(running > 0 ? ` +${running} running` : "", "accent"),
  ];
}

function age({ status_since }: Instance, now: number): string {
  if (status_since == null) return "";
  const seconds = Math.max(0, now - status_since) / 1000;
  const units = Object.entries({ d: 86_400, h: 3600, m: 60 });
  const [unit, length] = units.find(([, length]) => seconds >= length) ?? ["s", 1];
  return `${Math.floor(seconds / length)}${unit}`;
}

function project(row: Instance): Line {
  return [piece(row.project ?? row.cwd ?? ""), piece(row.branch ? ` (${row.branch})` : "", "muted")];
}

function name(row: Instance): Line {
  return [piece(row.name ?? "", "text", row.unread)];
}

function place({ tmux, host, mode }: Instance): Line {
  const machine = piece(host ? `${host} ` : "", "muted");
  if (!tmux) return [machine, piece(mode && mode !== "tui" ? "headless" : "no pane", "muted")];
  const label = `${tmux.session}:${tmux.window_index} ${tmux.window}`;
  return [machine, tmux.stale ? piece(`${label}?`, "muted") : piece(label)];
}
