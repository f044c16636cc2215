import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import type { DialogTracker } from "../dialogs/tracker.ts";
import type { Link } from "./link.ts";
import type { LiveState } from "./live-state.ts";
import { pendingWork } from "./pending.ts";

const RETRY_INTERVAL_MS = 5000;

/** Lets the daemon send this Pi prompts, and read its conversation. Returns what loads the link. */
export function registerLink(
  pi: ExtensionAPI,
  core: Core,
  dialogs: DialogTracker,
): () => Promise<Link> {
  const { daemon } = core;
  const live: LiveState = { partialResults: new Map() };
  let loaded: Promise<Link> | undefined;
  // Most Pis are never talked to, and should not pay for it at start-up.
  const link = () => {
    loaded ??= import("./link.ts").then(({ Link }) => new Link(pi, core, live));
    return loaded;
  };

  daemon.onConnect(() => announce(core));
  pi.on("session_start", (_event, ctx) => {
    live.ctx = ctx;
    live.isStarting = true;
    announce(core);
  });
  pi.on("resources_discover", () => {
    live.isStarting = false;
  });
  pi.on("session_shutdown", () => {
    live.ctx = undefined;
  });
  dialogs.onChange((dialog) => {
    // One of Pi's own screens holds up no prompt.
    const holdsUp = dialog && dialog.kind !== "screen";
    live.dialog = holdsUp
      ? { kind: dialog.kind, title: dialog.title || undefined, opened_at: dialog.openedAt }
      : undefined;
  });
  pi.on("tool_execution_update", ({ toolCallId, partialResult }) => {
    live.partialResults.set(toolCallId, partialResult);
  });
  pi.on("tool_execution_end", ({ toolCallId }) => {
    live.partialResults.delete(toolCallId);
  });

  daemon.onRequest("link.send", async (request) => (await link()).send(request));
  daemon.onRequest("link.receipt", async (request) => (await link()).receipt(request));
  daemon.onRequest("link.take_back", async (request) => (await link()).takeBack(request));
  daemon.onRequest("link.interrupt", async (request) => (await link()).interrupt(request));
  daemon.onRequest("link.read", async (request) => (await link()).read(request));
  daemon.onRequest("link.pending", () => pendingWork(pi, core, live.ctx));
  daemon.onRequest("link.follow", async (request) => (await link()).follow(request));
  return link;
}

/** Tells the daemon that this connection is the way to this Pi. */
function announce(core: Core): void {
  if (!core.daemon.connected) return;
  core.daemon.request("link.register", { id: core.id }, { background: true }).catch(() => {
    // The record may not have been written yet, as on a full disk.
    setTimeout(() => announce(core), RETRY_INTERVAL_MS).unref();
  });
}
