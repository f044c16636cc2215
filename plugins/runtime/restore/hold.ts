// What a restored agent knows of its restore: whether it has to wait for a person, and what work the
// restart cut off. It is pure.

import { RpcError } from "../errors.ts";
import type { Handover, Unfinished } from "../protocol.d.ts";
import type { AnyActivity } from "../status/activity.ts";
import { plainDialog, type Dialog } from "../status/dialogs.ts";
import type { LiveRecord } from "../status/record.ts";

export const HOW_TO_AGREE =
  "It takes no turn until you type a prompt in its pane. Or quit it, and start it as you did before.";

/** Pi keeps its hold through reloads and upgrades, so no key may be renamed. */
export interface Hold {
  /** Absent unless `pictl restore` started this process. */
  handover?: Handover;
  /** The agent may reach further than it did, and no person has agreed. That is assumed until it is checked. */
  isHeld: boolean;
  /** Why the agent is held, once that has been checked. */
  reason?: string;
  /** The work that the restart cut off, until the agent has a run or another session. */
  unfinished?: Unfinished;
}

export function holdAfter(handover: Handover | undefined): Hold {
  const unfinished = handover?.unfinished ?? undefined;
  return { handover, isHeld: handover !== undefined, unfinished };
}

/** Refuses a prompt from outside. */
export function checkNotHeld({ isHeld, reason }: Hold, subject: string): void {
  if (!isHeld) return;
  if (!reason) throw new RpcError("busy", `${subject} is still being restored; try again`);
  throw new RpcError("refused", `${subject} was ${reason}. ${HOW_TO_AGREE}`);
}

export function dialogOfHold({ isHeld, reason }: Hold): Dialog | undefined {
  return isHeld && reason ? plainDialog("held", reason) : undefined;
}

/** A hold shows as a dialog, and a run that the restart cut off as one that failed. */
export function withHold<A extends AnyActivity>(activity: A, hold: Hold, record: LiveRecord): A {
  const { unfinished } = hold;
  const shown = { ...activity };
  shown.dialog ??= dialogOfHold(hold);
  if (shown.dialog !== activity.dialog) shown.isStarting = false;
  const error = unfinished && describeUnfinished(unfinished);
  if (error && !activity.lastRun && !shown.isStarting) {
    const isOld = !isNews(unfinished) || record.last_run != null;
    // The agent's own runs count from 1.
    shown.lastRun = { n: 0, outcome: "error", text: "", error, isOld };
    shown.isFresh = false;
  }
  return shown;
}

/** A failure from before the restart has been told of already. */
export function isNews({ running, queued }: Unfinished): boolean {
  return running || queued > 0;
}

/** What the row of a restored agent says of the work that was left, if any was. */
export function describeUnfinished({ running, failed, queued }: Unfinished): string | undefined {
  const lost = queued === 1 ? "1 queued prompt was lost" : `${queued} queued prompts were lost`;
  const run = running ? "its run was cut off" : failed && "its last run had failed";
  return [run, queued > 0 && lost].filter(Boolean).join(", and ") || undefined;
}

/** What a restart would cut off now. `inOwnQueue` counts the prompts in the agent's own queue. */
export function unfinishedWork(
  hold: Hold,
  { status, queued }: LiveRecord,
  running: boolean,
  inOwnQueue: number,
): Unfinished {
  const own = { running, failed: status === "error", queued: (queued ?? 0) + inOwnQueue };
  return hold.unfinished ?? own;
}
