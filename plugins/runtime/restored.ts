// Checks a restored agent against the one whose place it takes, and says what the restart cut off.

import { describeUnfinished, HOW_TO_AGREE, reasonToHold } from "./comparison.ts";
import type { Handover, Reach, Unfinished } from "./protocol.d.ts";
import type { Activity } from "./activity.ts";
import { plainDialog } from "./dialogs.ts";
import { inBackground, type Agent, type Host, type Session, type Snapshot } from "./host.ts";

export class Restored {
  readonly #host: Host;
  readonly #agent: Agent;
  readonly #ofProcess: Reach;
  /** Present until the agent has been found the same, or a person has agreed to it. */
  #toCheck?: Handover;
  #reason?: string;
  /** The work that the restart cut off, until the agent has a run or another session. */
  unfinished?: Unfinished;
  #sessionId?: string | null;

  constructor(host: Host, agent: Agent, ofProcess: Reach, handover: Handover | null) {
    this.#host = host;
    this.#agent = agent;
    this.#ofProcess = ofProcess;
    this.#toCheck = handover ?? undefined;
    this.unfinished = handover?.unfinished ?? undefined;
    if (!handover?.reach) this.#release();
  }

  /** While this is so, it takes no prompt from outside, and leaves its entry as it was. */
  get isHeld(): boolean {
    return this.#toCheck !== undefined;
  }

  reachIn({ choices }: Session): Reach {
    return { ...this.#ofProcess, choices: { ...this.#ofProcess.choices, ...choices } };
  }

  /** The agent's state as its row is to show it. */
  apply({ activity, session }: Snapshot): Snapshot {
    // No prompt from outside is taken while it is held, so a person has typed this one.
    const hasBegunRun = activity.work?.kind === "model";
    if (hasBegunRun) this.#release();
    this.#sessionId ??= session.session_id;
    if (hasBegunRun || this.#sessionId !== session.session_id) this.unfinished = undefined;

    if (this.#toCheck && this.#reason === undefined) {
      if (!session.session_id || !session.choices) {
        const unknownBecause = activity.dialog ? undefined : "it is opening its session";
        return {
          activity: { ...activity, unknownBecause },
          session: { ...session, session_id: null },
        };
      }
      this.#reason = reasonToHold(this.#toCheck, this.reachIn(session));
      if (this.#reason) this.#agent.showWarning(`pictl: ${this.#reason}. ${HOW_TO_AGREE}`);
      else this.#release();
    }
    return { activity: { ...activity, ...this.#cutOffRun(), ...this.#hold(activity) }, session };
  }

  #hold({ dialog }: Activity): Partial<Activity> {
    return this.#reason && !dialog ? { dialog: plainDialog("held", this.#reason) } : {};
  }

  /** A run that a restart has cut off counts as one that failed. The agent's own runs count from 1. */
  #cutOffRun(): Partial<Activity> {
    const error = this.unfinished && describeUnfinished(this.unfinished);
    return error ? { lastRun: { n: 0, outcome: "error", text: "", error }, isFresh: false } : {};
  }

  #release(): void {
    if (this.#reason) this.#agent.showWarning(undefined);
    // Until now, a plugin that was loaded again had to find it.
    if (this.#toCheck) inBackground(this.#host.forgetHandover());
    this.#toCheck = undefined;
    this.#reason = undefined;
  }
}
