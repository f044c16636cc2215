// What a status machine makes of an agent's events, and the status that follows from it. It is pure.

import { describeCall, type ToolCall } from "./tool-calls.ts";
import type { Dialog } from "./dialogs.ts";
import type { LiveRecord } from "./host.ts";

const MAX_COMMANDS_LENGTH = 60;

export interface EndedRun {
  /** Counts the runs that this machine has seen end. */
  n: number;
  outcome: "completed" | "error" | "aborted";
  /** The model's last words. */
  text: string;
  error?: string;
}

export interface Work {
  /** `other` is work of which the agent says no more, such as a slash command. */
  kind: "model" | "compaction" | "other";
  tools: ToolCall[];
  /** Why it is taking long. */
  delay?: string;
}

export interface Activity {
  /** Why the agent cannot say what it is doing. It then takes no requests either. */
  unknownBecause?: string;
  dialog?: Dialog;
  /** Absent while the agent is idle. */
  work?: Work;
  /** The shell commands that go on by themselves. They are no work, for a server never ends. */
  backgroundCommands?: string[];
  /** How many subagents are at work. */
  subagents: number;
  lastRun?: EndedRun;
  /** The session that is open now has had no run since it was opened. */
  isFresh: boolean;
}

export interface Status extends Pick<LiveRecord, "status" | "reason"> {
  detail?: string;
}

export const IDLE: Activity = { subagents: 0, isFresh: true };

export function statusOf(activity: Activity): Status {
  const { unknownBecause, dialog, work } = activity;
  if (unknownBecause) return { status: "unknown", reason: null, detail: unknownBecause };
  if (dialog) return { status: "waiting", reason: "dialog", detail: dialog.summary };
  if (work) return statusAtWork(work);
  const atRest = statusAtRest(activity);
  const commands = describeBackground(activity);
  if (!commands) return atRest;
  const details = [`in the background: ${commands}`, atRest.detail];
  return { ...atRest, detail: details.filter(Boolean).join(" · ") };
}

/** Such as `npm run dev, tsc -w`. It is empty if there are none. */
export function describeBackground({ backgroundCommands = [] }: Activity): string {
  const all = backgroundCommands.join(", ");
  return all.length > MAX_COMMANDS_LENGTH ? `${all.slice(0, MAX_COMMANDS_LENGTH)}…` : all;
}

function statusAtRest({ lastRun, isFresh }: Activity): Status {
  if (isFresh || !lastRun) return { status: "waiting", reason: "editor" };
  switch (lastRun.outcome) {
    case "completed":
      return { status: "finished", reason: null, detail: lastRun.text.trim().split("\n").at(-1) };
    case "error":
      return { status: "error", reason: null, detail: lastRun.error };
    case "aborted":
      return { status: "stopped", reason: "cancelled" };
  }
}

function statusAtWork({ kind, tools, delay }: Work): Status {
  if (kind === "compaction") return { status: "running", reason: "compacting", detail: delay };
  const tool = tools.at(-1);
  if (tool) return { status: "running", reason: "tool", detail: describeCall(tool) };
  return { status: "running", reason: kind === "model" ? "generating" : null, detail: delay };
}
