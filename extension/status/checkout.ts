// Keeps the record's project and branch up to date.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { describeCheckout } from "./git.ts";
import type { Reporter } from "./reporter.ts";

/** While the folder does not answer, the last known branch stays. */
export function followCheckout(pi: ExtensionAPI, reporter: Reporter): void {
  let isLooking = false;

  async function look(): Promise<void> {
    const { cwd, mode } = reporter.record;
    // A `-p` run ends only once nothing is left to wait for.
    if (isLooking || mode === "print" || mode === "json") return;
    isLooking = true;
    const checkout = await describeCheckout(cwd).catch(() => undefined);
    isLooking = false;
    if (checkout && cwd === reporter.record.cwd) reporter.update(checkout);
  }

  // Pi has no event for a branch switched in another terminal.
  reporter.onHeartbeat(look);
  pi.on("tool_execution_end", () => {
    look().catch(() => undefined);
  });
}
