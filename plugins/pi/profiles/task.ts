// A window's task: the first thing that set it to work. A window that has one ends with a handoff.
//
// The models of the whole profile read it, so it is taken from what has passed this Pi's filters.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Window } from "../../runtime/protocol.d.ts";
import { withoutEnd } from "../../runtime/text/shorten.ts";
import { chatMessagesIn } from "../api/messages.ts";
import { newUserTextsIn } from "../api/payload.ts";
import { openingOf, requestAsSent, type Opening } from "../api/request.ts";
import { typedCommand } from "../private/agent-sessions.ts";
import { mayHaveFilter, onProviderRequest } from "../private/provider-requests.ts";
import type { WindowRole } from "./role.ts";

const MAX_TASK_LENGTH = 2000;
/** The daemon has the same words for it. */
const UNKNOWN_TASK = "[not recorded]";

/** Gives each of the role's windows its task, with its first request to the model. */
export function recordTasks(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  role: WindowRole,
  onRecorded: () => void,
): void {
  let opening: Opening | undefined;
  const record = (sentTexts: string[] = []) => {
    if (!opening || role.window.task) return;
    role.window.task = asTask(
      requestAsSent(opening, sentTexts) || unlessFiltered(ctx, opening.prompt),
    );
    onRecorded();
  };
  pi.on("before_agent_start", (event) => {
    opening = openingOf(event, typedCommand(ctx));
  });
  onProviderRequest(pi, ctx, ({ payload }) => {
    if (!role.window.task) record(newUserTextsIn(payload));
  });
  // The run may have ended before any request.
  pi.on("agent_end", () => {
    record();
    opening = undefined;
  });
}

/** Counts the work that the conversation had done before the window began as the window's own. */
export function adoptEarlierWork(window: Window, ctx: ExtensionContext): void {
  const messages = chatMessagesIn(ctx.sessionManager.getBranch());
  if (window.task || !messages.some(({ role }) => role === "assistant")) return;
  const first = messages.find(({ role }) => role === "user") ?? messages[0];
  window.task = asTask(unlessFiltered(ctx, first?.text ?? ""));
  window.from = 0;
}

/** For text whose request we have not seen. */
function unlessFiltered(ctx: ExtensionContext, text: string): string {
  return mayHaveFilter(ctx) ? UNKNOWN_TASK : text;
}

function asTask(text: string): string {
  return withoutEnd(text, MAX_TASK_LENGTH) || "[image]";
}
