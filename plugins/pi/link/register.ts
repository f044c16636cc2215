import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { answerLink } from "../../runtime/link/methods.ts";
import type { Core } from "../core.ts";
import type { DialogTracker } from "../dialogs/tracker.ts";
import { isLoaded } from "../private/quirks.ts";
import type { PiLink } from "./link.ts";
import { betweenSessions, pendingWork } from "./pending.ts";
import type { LiveState } from "./prompts.ts";

/** Lets the daemon talk to this Pi. Returns what loads the link. */
export function registerLink(
  pi: ExtensionAPI,
  core: Core,
  dialogs: DialogTracker,
): () => Promise<PiLink> {
  const { daemon } = core;
  const live: LiveState = { partialResults: new Map() };
  let loaded: Promise<PiLink> | undefined;
  // Most Pis are never talked to, and should not pay for it at start-up.
  const link = () => {
    if (!loaded && !isLoaded(pi)) throw betweenSessions();
    loaded ??= import("./link.ts").then(({ createLink }) => createLink(pi, core, live, dialogs));
    return loaded;
  };

  pi.on("session_start", (_event, ctx) => {
    live.ctx = ctx;
    live.isStarting = true;
  });
  pi.on("resources_discover", () => {
    live.isStarting = false;
  });
  pi.on("session_shutdown", () => {
    live.ctx = undefined;
  });
  pi.on("tool_execution_update", ({ toolCallId, partialResult }) => {
    live.partialResults.set(toolCallId, partialResult);
  });
  pi.on("tool_execution_end", ({ toolCallId }) => {
    live.partialResults.delete(toolCallId);
  });

  answerLink(daemon, async () => (await link()).handlers);
  daemon.onRequest("link.pending", () => pendingWork(pi, core, live.ctx));
  daemon.onRequest("link.follow", async (request) => (await link()).follow(request));
  return link;
}
