// pi-subagents runs a foreground agent in this process, from a second copy of Pi's code and with no extension.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { inBackground } from "../../runtime/error-log.ts";
import { SUBAGENT_SETTINGS } from "../api/settings.ts";
import { watchSecondCopy } from "../private/agent-sessions.ts";

/** What is used of a request to pi-subagents. One with an `action` starts no agent. */
interface SubagentRequest {
  action?: unknown;
  async?: unknown;
}

/** The copy is large, so it is loaded only when pi-subagents is about to load it anyway. */
export function watchForegroundSubagents(pi: ExtensionAPI): void {
  function onRequest(request: SubagentRequest | undefined): void {
    // It fails in the standalone Pi, which has no second copy.
    if (request && isInForeground(request)) inBackground("pi-subagents", watchSecondCopy());
  }

  pi.on("tool_execution_start", ({ toolName, args }) => {
    if (toolName === "subagent") onRequest(args as SubagentRequest | undefined);
  });
  // Its `/run` command, and a prompt template that delegates.
  pi.events.on("subagent:slash:request", (request) => {
    onRequest((request as { params?: SubagentRequest } | undefined)?.params);
  });
  pi.events.on("prompt-template:subagent:request", () => onRequest({ async: false }));
}

function isInForeground(request: SubagentRequest): boolean {
  if (request.action !== undefined) return false;
  if (request.async !== undefined) return request.async === false;
  return SUBAGENT_SETTINGS.asyncByDefault === false;
}
