// Feeds the runtime's reporter with Pi's events.

import { nodeHost } from "../../node/host.ts";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { withHold, type Hold } from "../../runtime/restore/hold.ts";
import { lineOf, withinLimits, type LiveRecord } from "../../runtime/status/record.ts";
import { Reporter, type Details } from "../../runtime/status/reporter.ts";
import { HomeGuard } from "../storage/home-guard.ts";
import { leaveForHistory } from "../storage/last-record.ts";
import { plainFolder } from "./git.ts";
import type { Identity } from "./identity.ts";
import { activityOf, initialState, nextState, type StatusEvent } from "./machine.ts";

/** Keeps this process's record up to date, from construction until `stop` or exit. */
export class PiReporter extends Reporter {
  readonly homeGuard = new HomeGuard(() => this.touch());
  readonly #hold: Hold;
  readonly #onExit = () => {
    this.noteExit({ isOnPurpose: false });
    this.stop();
    if (!this.homeGuard.hangs) leaveForHistory(this.paths, lineOf(withinLimits(this.record)));
  };
  #state = initialState();

  /** `carried` has the identity, and the counts of the reporter that an upgrade has replaced. */
  constructor(daemon: Daemon, folder: string, hold: Hold, carried: Identity & Partial<LiveRecord>) {
    const cwd = process.cwd();
    const starting = { status: "unknown", reason: "starting", status_since: Date.now() } as const;
    super(nodeHost, daemon, folder, { ...carried, ...starting, cwd, ...plainFolder(cwd) });
    this.#hold = hold;
    this.refresh();
    // Not `session_shutdown`: Pi skips it when its pane is killed, and may work on after it.
    process.on("exit", this.#onExit);
  }

  /** Advances the status. `details` go into the same write, so no reader sees half a change. */
  apply(event: StatusEvent, details?: Details): void {
    this.#state = nextState(this.#state, event, Date.now());
    this.refresh(details);
  }

  /** Call when the hold has changed. */
  refresh(details?: Details): void {
    this.show(withHold(activityOf(this.#state), this.#hold, this.record), details);
  }

  override stop(): void {
    super.stop();
    process.off("exit", this.#onExit);
  }
}
