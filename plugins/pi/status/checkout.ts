// Keeps the record's project and branch up to date.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { inBackground, swallow } from "../../runtime/error-log.ts";
import { isHeadless } from "../api/mode.ts";
import { describeCheckout } from "./git.ts";
import type { PiReporter } from "./reporter.ts";

/** One missed answer may only be a slow disk. */
const MISSES_OF_A_HUNG_FOLDER = 2;

/** While the folder does not answer, the last known branch stays, and the record says so. */
export function followCheckout(
  pi: ExtensionAPI,
  reporter: PiReporter,
  describe = describeCheckout,
): void {
  let isLooking = false;
  let misses = 0;

  async function look(): Promise<void> {
    const { cwd } = reporter.record;
    // A `-p` run ends only once nothing is left to wait for.
    if (isLooking || isHeadless(reporter.record)) return;
    isLooking = true;
    const checkout = await describe(cwd).catch(swallow("branch"));
    isLooking = false;
    if (cwd !== reporter.record.cwd) return;
    misses = checkout ? 0 : misses + 1;
    reporter.update({ ...checkout, folder_hangs: misses >= MISSES_OF_A_HUNG_FOLDER || undefined });
  }

  // Pi has no event for a branch switched in another terminal.
  reporter.onHeartbeat(look);
  pi.on("tool_execution_end", () => inBackground("branch", look()));
}
