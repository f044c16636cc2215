// A window's task: the first thing that set it to work. A window that has one ends with a handoff.

import type { BeforeAgentStartEvent, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { typedCommand } from "../pi/agent-sessions.ts";
import { chatMessagesIn, textOf } from "../pi/messages.ts";
import { requestIn } from "../pi/request.ts";
import type { Window } from "../protocol.d.ts";

const MAX_TASK_LENGTH = 2000;

/** Mail, or another extension's message, starts a run as a prompt does. */
export function taskOf(event: BeforeAgentStartEvent, ctx: ExtensionContext): string {
  if ("prompt" in event) return asTask(requestIn(event.prompt, typedCommand(ctx)));
  return asTask(textOf(event.message.content));
}

/** Counts the work that the conversation had done before the window began as the window's own. */
export function adoptEarlierWork(window: Window, ctx: ExtensionContext): void {
  const messages = chatMessagesIn(ctx.sessionManager.getBranch());
  if (window.task || !messages.some(({ role }) => role === "assistant")) return;
  const first = messages.find(({ role }) => role === "user") ?? messages[0];
  window.task = asTask(first?.text ?? "");
  window.from = 0;
}

function asTask(text: string): string {
  return text.slice(0, MAX_TASK_LENGTH) || "[image]";
}
