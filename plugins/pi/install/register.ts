// Says what is missing when Pi has the extension, but the machine does not have the programs.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { nodeHost } from "../../node/host.ts";
import { inBackground } from "../../runtime/error-log.ts";
import { causeOf } from "../../runtime/errors.ts";
import { outputOf } from "../../runtime/host.ts";
import { notify } from "../api/notify.ts";
import { ON_PATH, PLATFORM_PACKAGE, type Install } from "./locate.ts";

/** The exit code for a program that is not on PATH. */
const NOT_FOUND = "127";

export function registerInstallCheck(pi: ExtensionAPI, install: Install): void {
  if (install.pictl !== ON_PATH) return;
  pi.on("session_start", (event, ctx) => {
    if (event.reason === "startup" && ctx.hasUI) {
      inBackground("install", warnIfMissing(ctx, install));
    }
  });
}

async function warnIfMissing(ctx: ExtensionContext, install: Install): Promise<void> {
  try {
    await outputOf(nodeHost, [ON_PATH, "--version"]);
  } catch (error) {
    if (causeOf(error) !== NOT_FOUND) return;
    const fix = install.version
      ? `They are in the npm package ${PLATFORM_PACKAGE}, which was not installed with it.`
      : "To build them, run scripts/install in its checkout.";
    notify(ctx, `pictl's extension is here, but its programs are not on PATH. ${fix}`, "warning");
  }
}
