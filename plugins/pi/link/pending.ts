// The work that a Pi has, of which its status may say nothing yet.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { openingPrompts } from "../pi/command-line.ts";
import type { Pending } from "../../runtime/protocol.d.ts";
import type { SentPrompt } from "./prompts.ts";

/** Pi says nothing when it drops a prompt of its command line, as it does without a model. */
const TASK_START_TIMEOUT_MS = 15_000;
/** Nor does it say whether another extension has taken a prompt for itself, or is only slow with it. */
const SLOW_EXTENSION_TIMEOUT_MS = 30_000;

/** Says that this Pi has a task that is in no queue yet, or no longer has one. A wait holds for it. */
export function setTaskHeld(core: Core, isHeld: boolean): void {
  heldTask(core).isHeld = isHeld;
}

/**
 * While its window `isClosing`, or its process `isExiting`, prompts are refused, because this Pi
 * would end without answering them.
 */
export function closingState(core: Core): { isClosing: boolean; isExiting?: boolean } {
  return core.keep("link.closing", () => ({ isClosing: false }));
}

/** `ctx` is absent between two sessions. */
export function pendingWork(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext | undefined,
): Pending | null {
  if (heldTask(core).isHeld) return "task";
  if (!ctx) return "no_answer";
  if (hasQueuedPrompt(core)) return "message";
  if (hasUnbegunTask(pi, core, ctx)) return "task";
  if (core.reporter.record.status === "running") return "run";
  // A run is under way for a moment before its first event, and after its last.
  return ctx.isIdle() ? null : "message";
}

/** Whether someone's guidance waits for the end of the present turn. */
export function hasQueuedSteer(core: Core): boolean {
  return queuedPrompts(core).some(({ steer }) => steer);
}

function heldTask(core: Core): { isHeld: boolean } {
  return core.keep("link.task", () => ({ isHeld: false }));
}

export function hasQueuedPrompt(core: Core): boolean {
  return queuedPrompts(core).length > 0;
}

export function queuedPrompts(core: Core): SentPrompt[] {
  const sent = core.keep<SentPrompt[]>("link.sent", () => []);
  const mayYetRun = ({ delivery, handedAt = 0 }: SentPrompt) =>
    delivery === "unconfirmed" && performance.now() - handedAt < SLOW_EXTENSION_TIMEOUT_MS;
  return sent.filter((prompt) => prompt.delivery === "queued" || mayYetRun(prompt));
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
