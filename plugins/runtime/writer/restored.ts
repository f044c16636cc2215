// Checks a restored agent against the one whose place it takes, once its state tells enough.

import { inBackground } from "../error-log.ts";
import type { Handover, Reach } from "../protocol.d.ts";
import { reasonToHold } from "../restore/comparison.ts";
import { holdAfter, HOW_TO_AGREE, withHold } from "../restore/hold.ts";
import type { LiveRecord } from "../status/record.ts";
import type { AgentState, Controls, Session, WriterHost } from "./adapter.ts";

export type Restored = ReturnType<typeof checkRestore>;

export function checkRestore(
  host: WriterHost,
  controls: Controls,
  ofProcess: Reach,
  handover?: Handover,
) {
  const hold = holdAfter(handover);
  let firstSessionId: string | null | undefined;

  function reachIn({ choices }: Session): Reach {
    return { ...ofProcess, choices: { ...ofProcess.choices, ...choices } };
  }

  function release(): void {
    if (!hold.isHeld) return;
    hold.isHeld = false;
    if (hold.reason) controls.showWarning(undefined);
    // Until now, a plugin that was loaded again had to find the handover.
    inBackground("handover", host.forgetHandover());
  }

  /** The agent's state as its row is to show it. */
  function apply({ activity, session }: AgentState, record: LiveRecord): AgentState {
    // No prompt from outside is taken while it is held, so a person has typed this one.
    const hasBegunRun = activity.work?.kind === "model";
    if (hasBegunRun) release();
    firstSessionId ??= session.session_id;
    if (hasBegunRun || firstSessionId !== session.session_id) hold.unfinished = undefined;

    if (handover && hold.isHeld && !hold.reason) {
      if (!session.session_id || !session.choices) {
        const unknownBecause = activity.dialog ? undefined : "it is opening its session";
        return {
          activity: { ...activity, unknownBecause },
          session: { ...session, session_id: null },
        };
      }
      hold.reason = reasonToHold(handover, reachIn(session));
      if (hold.reason) controls.showWarning(`pictl: ${hold.reason}. ${HOW_TO_AGREE}`);
      else release();
    }
    return { activity: withHold(activity, hold, record), session };
  }

  if (!handover?.reach) release();
  return { hold, reachIn, apply };
}
