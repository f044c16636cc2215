// The entry point, which only wires.
//
// Each capability is a folder with a small `register.ts`, which may import the rest at first use to
// keep Pi's start quick. The other folders and files serve the capabilities.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { watchExitSignals } from "../node/exit-signals.ts";
import { logError } from "../runtime/error-log.ts";
import { registerChanges } from "./changes/register.ts";
import { claimCore, type Core } from "./core.ts";
import { registerDashboard } from "./dashboard/register.ts";
import { registerDialogs } from "./dialogs/register.ts";
import { registerEmbeddedAgents } from "./embedded/register.ts";
import { registerInstallCheck } from "./install/register.ts";
import { registerLaunch } from "./launch/register.ts";
import { registerLink } from "./link/register.ts";
import { watchHandlers } from "./load/handlers.ts";
import { registerNames } from "./load/names.ts";
import { registerNaming } from "./naming/register.ts";
import { watchAgentSessions } from "./private/agent-sessions.ts";
import { onMisfits } from "./private/misfits.ts";
import { registerProfiles } from "./profiles/register.ts";
import { registerHold } from "./restore/hold.ts";
import { registerRestore } from "./restore/register.ts";
import { registerSessions } from "./sessions/register.ts";
import { followCheckout } from "./status/checkout.ts";
import { registerStatus } from "./status/register.ts";
import { locateSessionFile } from "./storage/paths.ts";

export default function pictl(pi: ExtensionAPI): void {
  watchAgentSessions();
  const core = claimCore(pi);
  if (!core) return;
  watchHandlers(pi, core);
  try {
    registerCapabilities(pi, core);
  } catch (error) {
    logError("load", error);
    throw error;
  }
}

function registerCapabilities(pi: ExtensionAPI, core: Core): void {
  onMisfits((misfits) => core.reporter.update({ misfits }));
  const names = registerNames(pi, core);
  // Dialogs come first, so that our own are seen too.
  const dialogs = registerDialogs(pi, core);
  pi.on("session_start", (_event, ctx) => locateSessionFile(ctx));
  // Sessions come before status, so that a session is claimed before the record says that it is open.
  registerSessions(pi, core, names);
  registerHold(pi, core);
  const checkout = followCheckout(pi, core.reporter);
  registerStatus(pi, core.reporter, checkout, watchExitSignals(core));
  // Connecting waits for a session: `pi --help` loads extensions too, and should start no daemon.
  pi.on("session_start", () => core.daemon.start());
  registerInstallCheck(pi, core.install);
  registerChanges(pi, core, checkout);
  registerEmbeddedAgents(pi, core);
  const link = registerLink(pi, core, dialogs);
  registerDashboard(pi, core, names);
  registerRestore(pi, core);
  registerNaming(pi, core);
  registerProfiles(pi, core, names);
  // This comes last, so that the first prompt waits for any change of session at start-up.
  registerLaunch(pi, core, link);
}
