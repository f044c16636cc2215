// Checks a restored agent against the one whose place it takes, once its snapshots tell enough.

import { inBackground } from "../error-log.ts";
import type { Handover, Reach } from "../protocol.d.ts";
import { reasonToHold } from "../restore/comparison.ts";
import { holdAfter, HOW_TO_AGREE, withHold, type Hold } from "../restore/hold.ts";
import type { LiveRecord } from "../status/record.ts";
import type { Controls, Session, Snapshot, WriterHost } from "./adapter.ts";

export class Restored {
  readonly hold: Hold;
  readonly #host: WriterHost;
  readonly #controls: Controls;
  readonly #ofProcess: Reach;
  #sessionId?: string | null;

  constructor(host: WriterHost, controls: Controls, ofProcess: Reach, handover?: Handover) {
    this.#host = host;
    this.#controls = controls;
    this.#ofProcess = ofProcess;
    this.hold = holdAfter(handover);
    if (!handover?.reach) this.#release();
  }

  reachIn({ choices }: Session): Reach {
    return { ...this.#ofProcess, choices: { ...this.#ofProcess.choices, ...choices } };
  }

  /** The agent's state as its row is to show it. */
  apply({ activity, session }: Snapshot, record: LiveRecord): Snapshot {
    const { hold } = this;
    // No prompt from outside is taken while it is held, so a person has typed this one.
    const hasBegunRun = activity.work?.kind === "model";
    if (hasBegunRun) this.#release();
    this.#sessionId ??= session.session_id;
    if (hasBegunRun || this.#sessionId !== session.session_id) hold.unfinished = undefined;

    if (hold.handover && hold.isHeld && !hold.reason) {
      if (!session.session_id || !session.choices) {
        const unknownBecause = activity.dialog ? undefined : "it is opening its session";
        return {
          activity: { ...activity, unknownBecause },
          session: { ...session, session_id: null },
        };
      }
      hold.reason = reasonToHold(hold.handover, this.reachIn(session));
      if (hold.reason) this.#controls.showWarning(`pictl: ${hold.reason}. ${HOW_TO_AGREE}`);
      else this.#release();
    }
    return { activity: withHold(activity, hold, record), session };
  }

  #release(): void {
    if (!this.hold.isHeld) return;
    this.hold.isHeld = false;
    if (this.hold.reason) this.#controls.showWarning(undefined);
    // Until now, a plugin that was loaded again had to find it.
    inBackground("handover", this.#host.forgetHandover());
  }
}
