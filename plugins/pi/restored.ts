// What a Pi knows of the restore that started it. A restore starts no work.

import type { Core } from "./core.ts";
import { succeeds } from "../runtime/errors.ts";
import type { Handover, Mail, Unfinished } from "../runtime/protocol.d.ts";

/** This is kept through reloads and upgrades, so no key may be renamed. */
interface RestoredState {
  /** Absent unless `pictl restore` started this process. */
  handover?: Handover;
  /** It may reach further than it did, and no person has agreed to that. It is so until that has been checked. */
  isHeld: boolean;
  /** Why it is held, once that has been checked. */
  reason?: string;
  /** The work that the restart cut off, until this Pi has a run. */
  unfinished?: Unfinished;
}

export function restoredState(core: Core): RestoredState {
  return core.keep("restored", () => {
    const handover = takeHandover();
    return {
      handover,
      isHeld: handover !== undefined,
      unfinished: handover?.unfinished ?? undefined,
    };
  });
}

/** In a restored Pi, mail that was already waiting is shown but starts no turn. Nor does any while it is held. */
export function mayWake(core: Core, { wake, queued_at }: Mail): boolean {
  const { handover, isHeld } = restoredState(core);
  if (!handover) return wake;
  const wasWaiting = queued_at < core.reporter.record.started_at;
  return wake && !isHeld && !wasWaiting;
}

/** The variable is removed, so that no Pi that this one starts takes it for its own. */
function takeHandover(): Handover | undefined {
  const text = process.env.PICTL_RESTORED;
  delete process.env.PICTL_RESTORED;
  let handover: Partial<Handover> | undefined;
  succeeds(() => {
    handover = JSON.parse(text ?? "{}") as Partial<Handover>;
  });
  const isWhole = Array.isArray(handover?.left_out) && Array.isArray(handover.dropped);
  return isWhole ? (handover as Handover) : undefined;
}
