// What is said of one live Pi. `tests/fixtures/examples.json` keeps this in step with `pictl ls`.

import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import { placeLabel } from "../multiplexer/place-label.ts";
import type { Instance } from "../../runtime/protocol.d.ts";
import { count } from "../text.ts";
import { cut, piece, widthOf, type Line } from "../ui/picker/line.ts";
import { age } from "../ui/picker/table.ts";
import { otherAgent } from "./verbs.ts";

/** A branch with one of these names says nothing about the task. */
const DEFAULT_BRANCHES = ["main", "master", "trunk"];
/** A repository's name is shortened to this before anything is cut from the task. */
const MIN_REPO_WIDTH = 6;
const SHORT_ID_LENGTH = 6;
const MAX_AGENT_LENGTH = 16;
const AGENTS_WITH_PLUGIN = ["claude", "opencode"];

const QUIET_MARKS: Partial<Record<string, [sign: string, color: ThemeColor]>> = {
  waiting: ["·", "muted"],
  finished: ["✓", "muted"],
  error: ["✗", "muted"],
  stopped: ["■", "muted"],
};

/** By `status/reason`, or else by the status alone. */
const STATE_WORDS: Partial<Record<string, string>> = {
  waiting: "idle",
  "running/compacting": "compacting",
  "running/generating": "thinking",
  running: "working",
  finished: "done",
  error: "failed",
  "stopped/suspended": "suspended",
  stopped: "interrupted",
  "unknown/stale": "not responding",
  "unknown/starting": "starting",
  "unknown/no_extension": "no extension; type /reload in it",
};

/** One character for its state. */
export function mark(row: Instance): Line {
  const { attention, status, children } = row;
  if (attention === "dialog") return [piece("?", "warning", true)];
  if (attention === "error") return [piece("✗", "error", true)];
  if (attention) return [piece("●", "success")];
  if (awaitsReply(row)) return [piece("·", "warning")];
  if (status === "running" || children.running > 0) return [piece("▸", "accent")];
  const [sign, color] = QUIET_MARKS[status] ?? ["~", "muted"];
  return [piece(sign, color)];
}

/** Its repository, or else its folder, after the name of its machine if that is another. */
export function repository({ host, repo, project, cwd }: Instance): string {
  return (host ? `${host}:` : "") + (repo ?? project ?? cwd ?? "");
}

/** Such as `shop/fix-upload` or `shop add refunds`. A name that repeats the branch is said once. */
export function task(row: Instance, maxWidth: number, showsRepo = true): Line {
  const { branch, name } = purpose(row) ?? distinctBranchAndName(row);
  const isUrgent = Boolean(row.attention);
  const text = [branch, name].filter(Boolean).join(" ");
  if (!text || !showsRepo || !repository(row)) {
    return cut([piece(text || repository(row), "text", isUrgent)], maxWidth);
  }
  const words = [piece(text, "text", isUrgent)];
  const repo = cut(
    [piece(repository(row), "muted")],
    Math.max(maxWidth - widthOf(words) - 1, MIN_REPO_WIDTH),
  );
  return cut([...repo, piece(branch ? "/" : " ", "muted"), ...words], maxWidth);
}

interface TaskWords {
  branch?: string;
  name?: string;
}

/** A background agent is known by its task, and a viewer by its agent. */
function purpose({ task, viewing }: Instance): TaskWords | undefined {
  const agent = viewing?.split(":").at(-1)?.slice(0, SHORT_ID_LENGTH);
  const name = agent ? `viewing ${agent}` : task;
  return name ? { name } : undefined;
}

function awaitsReply({ status, profile }: Instance): boolean {
  return status === "running" && Boolean(profile?.awaits_reply);
}

function distinctBranchAndName(row: Instance): TaskWords {
  const branch = row.branch && !DEFAULT_BRANCHES.includes(row.branch) ? row.branch : undefined;
  const name = row.name ?? undefined;
  if (!branch || !name) return { branch, name };
  const spaced = (text: string) =>
    ` ${text.toLowerCase().replace(/[^\p{Alphabetic}\p{N}]/gu, " ")} `;
  if (spaced(branch).includes(spaced(name))) return { branch };
  return spaced(name).includes(spaced(branch)) ? { name } : { branch, name };
}

/** Why it needs you or what it is doing, after anything unusual about it. */
export function detail(row: Instance, now: number): Line {
  const { dialog, running, awaiting_reply: awaiting = 0 } = row.children;
  const agent = otherAgent(row);
  const flags = [
    agent && piece(agent.slice(0, MAX_AGENT_LENGTH), "muted"),
    row.shares_session && piece("shared session", "error", true),
    row.muted && piece("muted", "muted"),
    row.silent_since != null && piece(`silent ${age(row.silent_since, now)}`, "warning"),
    dialog > 0 && piece(`${count(dialog, "agent")} asking`, "warning"),
    awaiting > 0 && piece(`${count(awaiting, "agent")} awaiting a reply`, "warning"),
    running > 0 && piece(`${count(running, "agent")} working`, "accent"),
  ];
  const lead = flags.flatMap((flag) => (flag ? [flag, piece(" · ", "muted")] : []));
  if (awaitsReply(row)) return [...lead, piece("waits for its parent's reply", "warning")];
  if (agent && row.reason === "no_extension") return [...lead, piece(whyNoStatus(agent), "muted")];
  return [...lead, piece(row.detail ?? stateInWords(row), detailColor(row))];
}

function whyNoStatus(agent: string): string {
  if (!AGENTS_WITH_PLUGIN.includes(agent)) return "reports no status";
  return "no plugin loaded; pictl doctor says why";
}

function detailColor({ attention, status, detail }: Instance): ThemeColor {
  if (attention === "dialog") return "warning";
  if (attention === "error") return "error";
  return attention || (status === "running" && detail) ? "text" : "muted";
}

function stateInWords({ attention, status, reason, unread }: Instance): string {
  if (attention === "dialog") return "asks a question";
  // A restored Pi has had no run, but keeps its mark.
  if (status === "waiting" && unread) return "its last result is unread";
  return STATE_WORDS[`${status}/${reason ?? ""}`] ?? STATE_WORDS[status] ?? "unknown";
}

/** Such as `+14 -1`, or `+14 -1 shared` if another agent's changes are among them. */
export function changes({ changes, changes_unknown, shares_checkout }: Instance): Line {
  const shared = shares_checkout ? [piece(" shared", "muted")] : [];
  if (!changes?.files) return changes_unknown ? [piece("unknown", "warning"), ...shared] : [];
  const { files, added, removed } = changes;
  if (added + removed === 0) return [piece(count(files, "file"), "muted"), ...shared];
  return [piece(`+${added}`, "success"), piece(` -${removed}`, "error"), ...shared];
}

export function place(row: Instance): Line {
  const { mode, parent } = row;
  if (parent) return [piece(`child of ${parent.slice(0, SHORT_ID_LENGTH)}`, "muted")];
  const isHeadless = mode === "rpc" || mode === "json" || mode === "print";
  return [piece(placeLabel(row, isHeadless) ?? (isHeadless ? "headless" : "no pane"), "muted")];
}
