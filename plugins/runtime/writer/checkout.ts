// Keeps the record's `project`, `repo`, `branch` and `changes` up to date.

import type { AgentHost } from "../host.ts";
import { PICTL } from "../install.ts";
import { ChangeCounter, type Counted } from "../status/change-counter.ts";
import { headWatch } from "../status/head-watch.ts";
import type { Reporter } from "../status/reporter.ts";

export interface FollowedCheckout {
  /** The caller tells it of tools, runs and moves. */
  counter: ChangeCounter;
  stop(): void;
}

export function followCheckout(
  host: AgentHost,
  reporter: Reporter,
  from?: string,
): FollowedCheckout {
  const counter = new ChangeCounter({ host, pictl: PICTL, reporter, restoredFrom: from, report });
  const watchHead = headWatch(host, () => counter.afterMove());

  function report({ head_file, ...details }: Counted): void {
    if (head_file !== undefined) watchHead(head_file);
    reporter.update(details);
  }

  function stop(): void {
    counter.stop();
    watchHead(null);
  }

  return { counter, stop };
}
