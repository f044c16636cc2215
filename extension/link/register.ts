import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import type { OpenDialog } from "../protocol.d.ts";
import type { Link } from "./link.ts";

const RETRY_MS = 5000;

/** What the link has to know from before anyone first talked to this Pi. */
export interface Present {
  /** Absent between two sessions. */
  ctx?: ExtensionContext;
  dialog?: OpenDialog;
  /** What each running tool has given so far, by its call. */
  partialResults: Map<string, unknown>;
}

export function registerLink(pi: ExtensionAPI, core: Core): void {
  const { daemon } = core;
  const present: Present = { partialResults: new Map() };
  let loaded: Promise<Link> | undefined;
  // Most Pis are never talked to, and should not pay for it at start-up.
  const link = () => (loaded ??= import("./link.ts").then((m) => new m.Link(pi, core, present)));

  daemon.onConnect(() => announce(core));
  pi.on("session_start", (_event, ctx) => {
    present.ctx = ctx;
    announce(core);
  });
  pi.on("session_shutdown", () => {
    present.ctx = undefined;
  });
  pi.on("ui_prompt_start", ({ kind, title }) => {
    present.dialog = { kind, title, opened_at: Date.now() };
  });
  pi.on("ui_prompt_end", () => {
    present.dialog = undefined;
  });
  pi.on("tool_execution_update", ({ toolCallId, partialResult }) => {
    present.partialResults.set(toolCallId, partialResult);
  });
  pi.on("tool_execution_end", ({ toolCallId }) => {
    present.partialResults.delete(toolCallId);
  });

  daemon.onRequest("link.send", async (request) => (await link()).send(request));
  daemon.onRequest("link.receipt", async (request) => (await link()).receipt(request));
  daemon.onRequest("link.take_back", async (request) => (await link()).takeBack(request));
  daemon.onRequest("link.interrupt", async (request) => (await link()).interrupt(request));
  daemon.onRequest("link.read", async (request) => (await link()).read(request));
  daemon.onRequest("link.follow", async (request) => (await link()).follow(request));
}

/** Tells the daemon that this connection is the way to this Pi. */
function announce(core: Core): void {
  if (!core.daemon.connected) return;
  core.daemon.request("link.register", { id: core.id }, { background: true }).catch(() => {
    // The record may not have been written yet, as on a full disk.
    setTimeout(() => announce(core), RETRY_MS).unref();
  });
}
