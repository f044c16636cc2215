// What a status machine makes of an agent's events, and the status that follows from it. It is pure.

import { gistOf } from "../text/gist.ts";
import { messageIn } from "../text/json.ts";
import { describeCall, type ToolCall } from "../text/tool-calls.ts";
import type { Dialog } from "./dialogs.ts";
import type { LiveRecord } from "./record.ts";

const MAX_COMMANDS_LENGTH = 60;

export interface EndedRun {
  /** Counts the runs that this machine has seen end. */
  n: number;
  outcome: "completed" | "error" | "aborted";
  /** Its session's id, for an agent in which several may be at work. */
  session?: string;
  /** The model's last words. */
  text: string;
  error?: string;
  /** What the row says of a completed run before its words, such as `plan proposed`. */
  remark?: string;
  /** Absent if the run began with the agent's work. */
  started_at?: number;
  /** The record has counted this run already, or is not to. */
  isOld?: boolean;
}

export interface Work {
  /** `other` is work of which the agent says no more, such as a slash command. */
  kind: "model" | "compaction" | "other";
  tools: ToolCall[];
  /** Why the work is taking long. */
  delay?: string;
  /** The shell command that the user runs from the agent's prompt. */
  command?: string;
  /** The model's message as far as it has been written, for those who are attached. */
  text?: string;
}

export interface Activity<Asked = Dialog> {
  /** The agent has no session yet, though it may have a dialog that asks whether to trust its folder. */
  isStarting?: boolean;
  /** Why the agent cannot say what it is doing. It then takes no requests either. */
  unknownBecause?: string;
  dialog?: Asked;
  /** Absent while the agent is idle. */
  work?: Work;
  /** The shell commands that go on by themselves. They are no work, for a server never ends. */
  backgroundCommands?: string[];
  /** A prompt was withdrawn, and only pictl has its text. */
  hasUnsent?: boolean;
  /** How many subagents are at work. */
  subagents: number;
  lastRun?: EndedRun;
  /** The session that is open now has had no run since it was opened. */
  isFresh: boolean;
}

/** Pi draws a question only when it is asked for one, so its activity has no more than the id. */
export type AnyActivity = Activity<Omit<Dialog, "question"> & { question: { id?: string } }>;

export interface Status extends Pick<LiveRecord, "status" | "reason"> {
  detail?: string;
}

export const IDLE: Activity = { subagents: 0, isFresh: true };

export function statusOf(activity: AnyActivity): Status {
  const { unknownBecause, dialog, work } = activity;
  if (unknownBecause) return { status: "unknown", reason: null, detail: unknownBecause };
  if (activity.isStarting) {
    return { status: "unknown", reason: "starting", detail: dialog?.summary };
  }
  if (dialog) return { status: "waiting", reason: "dialog", detail: dialog.summary };
  if (work) return statusAtWork(work);
  const atRest = statusAtRest(activity);
  const commands = describeBackground(activity);
  if (!commands && !activity.hasUnsent) return atRest;
  const unsent = activity.hasUnsent && "a prompt was not sent; pictl interrupt prints it";
  const details = [unsent, commands && `in the background: ${commands}`, atRest.detail];
  return { ...atRest, detail: details.filter(Boolean).join(" · ") };
}

/** The background commands, such as `npm run dev, tsc -w`, or an empty text. */
export function describeBackground({ backgroundCommands = [] }: AnyActivity): string {
  const all = backgroundCommands.join(", ");
  return all.length > MAX_COMMANDS_LENGTH ? `${all.slice(0, MAX_COMMANDS_LENGTH)}…` : all;
}

function statusAtRest({ lastRun, isFresh }: AnyActivity): Status {
  if (isFresh || !lastRun) return { status: "waiting", reason: "editor" };
  switch (lastRun.outcome) {
    case "completed": {
      const detail = [lastRun.remark, gistOf(lastRun.text)].filter(Boolean).join(" · ");
      return { status: "finished", reason: null, detail: detail || undefined };
    }
    case "error":
      return { status: "error", reason: null, detail: errorInBrief(lastRun) };
    case "aborted":
      return { status: "stopped", reason: "cancelled" };
  }
}

function statusAtWork({ kind, tools, delay, command }: Work): Status {
  if (kind === "compaction") return { status: "running", reason: "compacting", detail: delay };
  const tool = tools.at(-1);
  if (tool) return { status: "running", reason: "tool", detail: describeCall(tool) };
  if (command !== undefined) return { status: "running", reason: "tool", detail: `! ${command}` };
  return { status: "running", reason: kind === "model" ? "generating" : null, detail: delay };
}

/** Providers answer such as `400 {"error":{"message":"no credit"}}`, which becomes `400: no credit`. */
function errorInBrief({ error, text }: EndedRun): string | undefined {
  if (!error) return gistOf(text);
  const [code, message] = [/^\d{3}\b/.exec(error)?.[0], messageIn(error)];
  return code && message ? `${code}: ${message}` : error;
}
