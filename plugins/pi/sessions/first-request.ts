// A list shows a session by its first message. Where Pi expanded that, it shows what was typed.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { isPrompt, storedUnder } from "../api/messages.ts";
import { requestIn } from "../api/request.ts";
import { typedCommand } from "../private/agent-sessions.ts";

/** The type of the session entry that has the request. It comes before the first message. */
const REQUEST_ENTRY = "pictl.request";
const MAX_REQUEST_LENGTH = 200;

export function storeFirstRequest(pi: ExtensionAPI): void {
  pi.on("before_agent_start", (event, ctx) => {
    const entries = ctx.sessionManager.getEntries();
    if (!("prompt" in event) || entries.some(isPrompt)) return;
    const request = requestIn(event.prompt, typedCommand(ctx));
    // A fork from the first prompt has the request of the session that it came from.
    if (request === event.prompt && storedUnder(REQUEST_ENTRY, entries).length === 0) return;
    pi.appendEntry(REQUEST_ENTRY, request.slice(0, MAX_REQUEST_LENGTH).toWellFormed());
  });
}
