// pi-subagents runs a foreground agent in this process, but from a second copy of Pi's code: the
// package's entry point, where Pi itself runs from a bundle. That agent loads no extension.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { getPackageDir, type ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { watchAgentSessions } from "../pi/agent-sessions.ts";
import { SUBAGENT_SETTINGS } from "../pi/settings.ts";

/** What is used of a request to pi-subagents. One with an `action` starts no agent. */
interface Launch {
  action?: unknown;
  async?: unknown;
}

/** The copy is large, so it is loaded only when pi-subagents is about to load it anyway. */
export function watchForegroundSubagents(pi: ExtensionAPI): void {
  function onLaunch(launch: Launch | undefined): void {
    // It fails in the standalone Pi, which has no second copy.
    if (launch && isInForeground(launch)) watchSecondCopy().catch(() => undefined);
  }

  pi.on("tool_execution_start", ({ toolName, args }) => {
    if (toolName === "subagent") onLaunch(args as Launch | undefined);
  });
  // Its `/run` command, and a prompt template that delegates.
  pi.events.on("subagent:slash:request", (request) => {
    onLaunch((request as { params?: Launch } | undefined)?.params);
  });
  pi.events.on("prompt-template:subagent:request", () => onLaunch({ async: false }));
}

function isInForeground(launch: Launch): boolean {
  if (launch.action !== undefined) return false;
  if (launch.async !== undefined) return launch.async === false;
  return SUBAGENT_SETTINGS.asyncByDefault === false;
}

async function watchSecondCopy(): Promise<void> {
  const entry = pathToFileURL(join(getPackageDir(), "dist/index.js"));
  const copy = (await import(entry.href)) as typeof import("@earendil-works/pi-coding-agent");
  watchAgentSessions(copy.AgentSession);
}
