// Keeps the record's `project`, `repo`, `branch` and `changes` up to date.

import { swallow } from "../error-log.ts";
import { PICTL } from "../install.ts";
import { ChangeCounter, type Counted } from "../status/change-counter.ts";
import type { Reporter } from "../status/reporter.ts";
import type { WriterHost } from "./adapter.ts";

/** Returns what counts the changes. The caller tells it of tools, runs and moves. */
export function followCheckout(host: WriterHost, reporter: Reporter, from?: string): ChangeCounter {
  /** The file that names the branch, and what it held when it was last read. */
  let head: { path?: string | null; text?: string } = {};
  let isReading = false;
  const counter = new ChangeCounter({ host, pictl: PICTL, reporter, restoredFrom: from, report });

  function report({ head_file, ...details }: Counted): void {
    if (head_file !== undefined && head_file !== head.path) head = { path: head_file };
    reporter.update(details);
  }

  // No agent has an event for a branch that is switched in another terminal.
  reporter.onHeartbeat(async () => {
    const read = head;
    // Reads of a folder that hangs must not pile up, for they would use up the agent's threads.
    if (!read.path || isReading) return;
    isReading = true;
    const text = (await host.read(read.path).catch(swallow("branch"))) ?? "";
    isReading = false;
    if (text !== read.text) counter.afterMove();
    read.text = text;
  });
  return counter;
}
