import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { nodeHost } from "../../node/host.ts";
import {
  ChangeCounter,
  nothingToCompare,
  type Counted,
} from "../../runtime/status/change-counter.ts";
import { isHeadless } from "../api/mode.ts";
import type { Core } from "../core.ts";
import type { FollowedCheckout } from "../status/checkout.ts";

const READING_TOOLS = ["read", "grep", "find", "ls"];
/** A count that takes this long may be of a folder that hangs. */
const SLOW_COUNT_MS = 1000;
const NOT_COUNTED = {
  checkout: undefined,
  in_worktree: undefined,
  changes: undefined,
  changes_unknown: undefined,
};

/** Keeps the record's `changes` up to date. Outside a repository, nothing is run. */
export function registerChanges(pi: ExtensionAPI, core: Core, followed: FollowedCheckout): void {
  const { reporter } = core;
  const counter = new ChangeCounter({
    host: nodeHost,
    pictl: core.install.pictl,
    reporter,
    restoredFrom: core.hold.handover?.from,
    report,
  });

  function report(counted: Counted): void {
    const { checkout, in_worktree, changes, changes_unknown, branch, head_file } = counted;
    // `status/` follows the branch more closely, unless git keeps that in a table.
    const fromTable = head_file?.endsWith("/tables.list") ? { branch } : {};
    reporter.update({ checkout, in_worktree, changes, changes_unknown, ...fromTable });
    if (branch !== undefined && branch !== reporter.record.branch) followed.lookSoon();
  }

  function isCounted(): boolean {
    // Nobody sees the row of a `-p` run for long, and git would hold up its exit.
    return Boolean(reporter.record.repo) && !isHeadless(reporter.record);
  }

  function recount(): void {
    if (isCounted()) counter.afterMove();
    else reporter.update(NOT_COUNTED);
  }

  core.daemon.onRequest("link.base", (request) => {
    if (!isCounted()) throw nothingToCompare(reporter.record);
    const cancelLook = nodeHost.after(SLOW_COUNT_MS, () => followed.lookSoon());
    return counter.answer(request).finally(cancelLook);
  });
  pi.on("session_start", recount);
  pi.on("agent_settled", () => {
    if (isCounted()) counter.afterRun();
  });
  pi.on("tool_execution_end", ({ toolName }) => {
    if (isCounted() && !READING_TOOLS.includes(toolName)) counter.afterTool();
  });
  reporter.onChange((record, previous) => {
    if (record.repo !== previous.repo || record.branch !== previous.branch) recount();
  });
  pi.on("session_shutdown", () => counter.stop());
}
