// Says what is missing when Pi has the extension, but the machine does not have the programs.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { notify } from "../pi/notify.ts";
import { ProgramError, runProgram } from "../subprocess.ts";
import { type Install, ON_PATH, PLATFORM_PACKAGE } from "./locate.ts";

const NOT_FOUND = 127;

export function registerInstallCheck(pi: ExtensionAPI, install: Install): void {
  if (install.pictl !== ON_PATH) return;
  pi.on("session_start", (event, ctx) => {
    // The context has gone if Pi has quit meanwhile, and then there is nobody to tell.
    if (event.reason === "startup" && ctx.hasUI) warnIfMissing(ctx, install).catch(() => undefined);
  });
}

async function warnIfMissing(ctx: ExtensionContext, install: Install): Promise<void> {
  try {
    await runProgram(ON_PATH, ["--version"]);
  } catch (error) {
    if (!(error instanceof ProgramError) || error.exitCode !== NOT_FOUND) return;
    const fix = install.version
      ? `They are in the npm package ${PLATFORM_PACKAGE}, which was not installed with it.`
      : "To build them, run scripts/install in its checkout.";
    notify(ctx, `pictl's extension is here, but its programs are not on PATH. ${fix}`, "warning");
  }
}
