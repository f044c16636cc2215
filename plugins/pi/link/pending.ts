// The work that a Pi has, of which its status may say nothing yet.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { RpcError } from "../../runtime/errors.ts";
import {
  hasFreshCommand,
  outstanding,
  type Ending,
  type SentPrompt,
} from "../../runtime/link/prompts.ts";
import type { Pending } from "../../runtime/protocol.d.ts";
import { openingPrompts } from "../api/command-line.ts";
import type { Core } from "../core.ts";

/** Pi says nothing when it drops a prompt of its command line, as it does without a model. */
const TASK_START_TIMEOUT_MS = 15_000;

/** Says that this Pi has a task that is in no queue yet, or no longer has one. A wait lasts until it has run. */
export function setTaskPending(core: Core, isHeld: boolean): void {
  pendingTask(core).isHeld = isHeld;
}

export function closingState(core: Core): Ending {
  return core.keep("link.closing", () => ({}));
}

/** `ctx` is absent between two sessions. */
export function pendingWork(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext | undefined,
): Pending | null {
  if (pendingTask(core).isHeld) return "task";
  if (!ctx) return "no_answer";
  if (queuedPrompts(core).length > 0) return "message";
  if (hasUnbegunTask(pi, core, ctx)) return "task";
  if (core.reporter.record.status === "running") return "run";
  if (hasFreshCommand(sentPrompts(core), performance.now())) return "message";
  // A run is under way for a moment before its first event, and after its last.
  return ctx.isIdle() ? null : "message";
}

/** Whether someone's guidance waits for the end of the present turn. */
export function hasQueuedSteer(core: Core): boolean {
  return queuedPrompts(core).some(({ steer }) => steer);
}

function pendingTask(core: Core): { isHeld: boolean } {
  return core.keep("link.task", () => ({ isHeld: false }));
}

export function sentPrompts(core: Core): SentPrompt[] {
  return core.keep("link.sent", () => []);
}

export function queuedPrompts(core: Core): SentPrompt[] {
  return outstanding(sentPrompts(core), performance.now());
}

/** Pi runs the prompts of its command line one after another, before any other. */
function hasUnbegunTask(pi: ExtensionAPI, core: Core, { mode }: ExtensionContext): boolean {
  const { status, status_since, last_run } = core.reporter.record;
  const idleForMs = Math.abs(Date.now() - (status_since ?? 0));
  if (mode === "rpc" || status === "running" || idleForMs > TASK_START_TIMEOUT_MS) return false;
  const tasks = openingPrompts().filter((prompt) => !isExtensionCommand(pi, prompt));
  // Without a terminal, the task may have come from standard input.
  const expectedRuns = Math.max(tasks.length, mode === "tui" ? 0 : 1);
  return (last_run?.n ?? 0) < expectedRuns;
}

function isExtensionCommand(pi: ExtensionAPI, prompt: string): boolean {
  const [word] = prompt.split(" ", 1);
  return pi.getCommands().some(({ name, source }) => source === "extension" && `/${name}` === word);
}

export function betweenSessions(): RpcError {
  return new RpcError("busy", "that Pi is starting, changing its session or ending; try again");
}
