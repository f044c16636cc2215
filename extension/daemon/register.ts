import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";

export function registerDaemon(pi: ExtensionAPI, { daemon }: Core): void {
  // Not in the factory: `pi --help` loads extensions too, and should start nothing.
  pi.on("session_start", () => daemon.start());
}
