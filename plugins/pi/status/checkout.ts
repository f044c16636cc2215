// Keeps the record's project and branch up to date.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { nodeHost } from "../../node/host.ts";
import { inBackground, swallow } from "../../runtime/error-log.ts";
import { headWatch } from "../../runtime/status/head-watch.ts";
import type { LiveRecord } from "../../runtime/status/record.ts";
import { isHeadless } from "../api/mode.ts";
import { describeCheckout, type Checkout } from "./git.ts";
import type { PiReporter } from "./reporter.ts";

/** One missed answer may only be a slow disk. */
const MISSES_OF_A_HUNG_FOLDER = 2;
/** `git init` makes its folder a moment before the files in it. */
const SETTLING_MS = 100;

type SessionFolder = Pick<LiveRecord, "cwd" | "mode">;

export interface FollowedCheckout {
  /** Gives nothing if the folder does not answer. */
  read(session: SessionFolder): Promise<Checkout | undefined>;
  /** Call when the record may be out of date. */
  lookSoon(): void;
}

/** While the folder does not answer, the last known branch stays, and the record says so. */
export function followCheckout(
  pi: ExtensionAPI,
  reporter: PiReporter,
  describe = describeCheckout,
): FollowedCheckout {
  const watchHead = headWatch(nodeHost, lookSoon);
  let cancelLook: (() => void) | undefined;
  let isLooking = false;
  let hasShutDown = false;
  let misses = 0;

  async function read(session: SessionFolder): Promise<Checkout | undefined> {
    const isWatched = !isHeadless(session);
    const found = await describe(session.cwd).catch(swallow("branch"));
    misses = found ? 0 : misses + 1;
    if (!found) return undefined;
    const { head, ...checkout } = found;
    if (isWatched && !hasShutDown) watchHead(head);
    return checkout;
  }

  async function look(): Promise<void> {
    const { cwd } = reporter.record;
    // A `-p` run ends only once nothing is left to wait for.
    if (hasShutDown || isHeadless(reporter.record)) return;
    if (isLooking) {
      lookSoon();
      return;
    }
    isLooking = true;
    const checkout = await read(reporter.record);
    isLooking = false;
    if (cwd !== reporter.record.cwd) return;
    reporter.update({ ...checkout, folder_hangs: misses >= MISSES_OF_A_HUNG_FOLDER || undefined });
  }

  function lookSoon(): void {
    cancelLook?.();
    cancelLook = nodeHost.after(SETTLING_MS, () => inBackground("branch", look()));
  }

  // The record outlives a load, so an earlier one may have found the hang.
  reporter.onHeartbeat(() => (misses > 0 || reporter.record.folder_hangs) && look());
  // The system may have had no watch to spare, and tells of no change that another machine makes.
  pi.on("agent_start", () => inBackground("branch", look()));
  pi.on("tool_execution_end", () => inBackground("branch", look()));
  pi.on("session_shutdown", () => {
    hasShutDown = true;
    watchHead(null);
  });
  return { read, lookSoon };
}
