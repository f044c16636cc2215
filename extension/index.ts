import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { claimCore } from "./core.ts";
import { registerDaemon } from "./daemon/register.ts";
import { registerDashboard } from "./dashboard/register.ts";
import { registerLink } from "./link/register.ts";
import { registerNaming } from "./naming/register.ts";
import { registerProfiles } from "./profiles/register.ts";
import { registerRestore } from "./restore/register.ts";
import { registerSessions } from "./sessions/register.ts";
import { registerStatus } from "./status/register.ts";

export default function pictl(pi: ExtensionAPI): void {
  const core = claimCore(pi);
  if (!core) return;

  // Before the status: a session is claimed before the record says that it is open.
  registerSessions(pi, core);
  registerStatus(pi, core);
  registerDaemon(pi, core);
  registerLink(pi, core);
  registerDashboard(pi, core);
  registerRestore(pi, core);
  registerNaming(pi, core);
  registerProfiles(pi, core);
}
