import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { claimCore } from "./core.ts";
import { registerDaemon } from "./daemon/register.ts";
import { registerStatus } from "./status/register.ts";

export default function pictl(pi: ExtensionAPI): void {
  const core = claimCore(pi);
  if (!core) return;

  registerStatus(pi, core);
  registerDaemon(pi, core);
}
