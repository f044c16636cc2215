import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";

const RETRY_MS = 5000;

export function registerLink(pi: ExtensionAPI, core: Core): void {
  core.daemon.onConnect(() => announce(core));
  pi.on("session_start", () => announce(core));
}

/** Tells the daemon that this connection is the way to this Pi. */
function announce(core: Core): void {
  if (!core.daemon.connected) return;
  core.daemon.request("link.register", { id: core.id }, { background: true }).catch(() => {
    // The record may not have been written yet, as on a full disk.
    setTimeout(() => announce(core), RETRY_MS).unref();
  });
}
