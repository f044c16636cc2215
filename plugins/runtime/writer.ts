// Puts the parts of a writer together. An agent's plugin tells it what happens, and it does the rest.

import type { Handover, Reach, Unfinished } from "./protocol.d.ts";
import type { Activity } from "./activity.ts";
import { ChangeSignal } from "./change-signal.ts";
import { Checkout } from "./checkout.ts";
import { inBackground, outputOf, sleep } from "./host.ts";
import type { Agent, Host, LiveRecord, Session, Snapshot } from "./host.ts";
import { PICTL, VERSION } from "./install.ts";
import { Link } from "./link.ts";
import { Prompts } from "./prompts.ts";
import { Reporter } from "./reporter.ts";
import { Requests, VERBS, type Parts } from "./requests.ts";
import { RestoreEntry } from "./restore-entry.ts";
import { Restored } from "./restored.ts";

const HEARTBEAT_INTERVAL_MS = 2000;
/** A signal ends the run a moment before the agent, and the entry must still say that it was cut off. */
const ABORT_DELAY_MS = 2000;
const IDENTIFY_TIMEOUT_MS = 30_000;

/** What `pictl plugin identify` prints of the process that runs it. */
interface Identity {
  home: string;
  /** A new record, or the one that an earlier load of the plugin wrote for this process. */
  record: LiveRecord;
  handover: Handover | null;
  reach: Reach;
}

export class Writer {
  readonly #parts: Parts;
  readonly #link: Link;
  readonly #host: Host;
  readonly #restored: Restored;
  /** What the entry depended on when it was last saved. */
  #savedWith = "";
  #hasWorked = false;
  #session: Session;
  #isStopped = false;

  /** `look` gives the agent's state. It is called with each heartbeat too, for what has no event. */
  static async start(host: Host, agent: Agent, look: () => Snapshot): Promise<Writer> {
    const options = { cwd: "/", timeoutMs: IDENTIFY_TIMEOUT_MS };
    const printed = await outputOf(host, [PICTL, "plugin", "identify", agent.name], options);
    return new Writer(host, agent, JSON.parse(printed) as Identity, look);
  }

  private constructor(host: Host, agent: Agent, identity: Identity, look: () => Snapshot) {
    const { home, record, handover, reach } = identity;
    const first = { ...record, agent: agent.name, extension_version: VERSION };
    const link = new Link(host, home);
    const reporter = new Reporter(host, `${home}/live`, first, (report) =>
      link.notify("instances.report", report),
    );
    const changed = new ChangeSignal(host);
    this.#link = link;
    this.#host = host;
    this.#restored = new Restored(host, agent, reach, handover);
    this.#parts = {
      agent,
      reporter,
      changed,
      prompts: new Prompts(agent, () => reporter.activity, changed),
      checkout: new Checkout(host, reporter, handover?.from),
      entry: new RestoreEntry(host, {
        agent: agent.name,
        instance: record.id,
        pid: record.pid,
        handover,
      }),
    };
    // This differs from any real session, so the first one is described in full.
    this.#session = { cwd: "" };
    this.show(look());
    inBackground(this.#keepLinked());
    inBackground(this.#keepBeating(host, look));
  }

  get isHeld(): boolean {
    return this.#restored.isHeld;
  }

  /** Call whenever the agent's state may have changed. */
  show(snapshot: Snapshot): void {
    if (this.#isStopped) return;
    const { activity, session } = this.#restored.apply(snapshot);
    const { reporter, prompts, checkout, changed } = this.#parts;
    const before = { activity: reporter.activity, session: this.#session };
    const { cwd, mode, session_id, name, model, context, cost } = session;
    this.#session = session;
    const can = activity.unknownBecause ? [] : VERBS;
    reporter.show(activity, {
      can,
      held: this.#restored.isHeld || undefined,
      cwd,
      mode,
      session_id,
      name,
      model,
      context,
      cost,
    });

    const endedRun =
      activity.lastRun?.n === before.activity.lastRun?.n ? undefined : activity.lastRun;
    if (endedRun) prompts.onRunEnd(endedRun);
    const hasMoved = cwd !== before.session.cwd;
    const hasToolEnded = toolCount(activity) < toolCount(before.activity);
    if (hasMoved) checkout.counter.afterMove();
    if (endedRun) checkout.counter.afterRun();
    if (hasToolEnded) checkout.counter.afterTool();
    const isOtherSession = session_id !== before.session.session_id;
    // What was sent to one conversation must not run in another.
    if (isOtherSession && before.session.session_id) prompts.withdrawQueued();
    this.#hasWorked = (this.#hasWorked && !isOtherSession) || activity.work?.kind === "model";
    this.#saveEntryIfChanged();
    prompts.deliverNext();
    changed.emit();
  }

  /** Removes the record, and the restore entry too if the agent is quit on purpose. */
  async stop(how: { isOnPurpose: boolean }): Promise<void> {
    this.#isStopped = true;
    this.#parts.checkout.counter.stop();
    // The entry goes first, or the daemon would count the session as interrupted.
    await this.#parts.entry.end(how);
    await this.#parts.reporter.withdraw();
    this.#link.stop();
  }

  async #keepLinked(): Promise<void> {
    // The daemon takes a link only for a record that it can find.
    await this.#parts.reporter.save();
    await this.#link.keepConnected({
      requests: new Requests(this.#parts, () => this.#saveEntryIfChanged()).handlers(),
      onConnect: () => this.#introduce(),
      onNotification: (name) => {
        if (name === "restore.moved") inBackground(this.#saveEntry());
      },
    });
  }

  #saveEntryIfChanged(): void {
    const now = this.#entryState();
    if (now !== this.#savedWith) inBackground(this.#saveEntry());
    this.#savedWith = now;
  }

  /** All that calls for a new entry when it changes. */
  #entryState(): string {
    const { cwd, session_id, name, choices } = this.#session;
    const { last_run, held } = this.#parts.reporter.record;
    return JSON.stringify([cwd, session_id, name, choices, last_run?.n, held, this.#unfinished()]);
  }

  /** An entry whose writer has no record yet would count as interrupted. */
  async #saveEntry(): Promise<void> {
    const { reporter, entry } = this.#parts;
    const { status } = reporter.record;
    if (status === "stopped" || status === "error") await sleep(this.#host, ABORT_DELAY_MS);
    if (!(await reporter.save()) || this.#restored.isHeld) return;
    // The state may have changed meanwhile, and a change back must be noticed.
    this.#savedWith = this.#entryState();
    await entry.save(this.#session, {
      launch: reporter.record.launch,
      reach: this.#restored.reachIn(this.#session),
      unfinished: this.#unfinished(),
      has_worked: this.#hasWorked,
    });
  }

  #unfinished(): Unfinished {
    const { reporter, prompts } = this.#parts;
    const { work } = reporter.activity;
    const running = work !== undefined && work.kind !== "other";
    // The prompt that has begun this run may not be marked as delivered yet.
    const waiting = prompts.queued().filter((sent) => !running || !sent.isHandedOver || sent.steer);
    const own = { running, failed: reporter.record.status === "error", queued: waiting.length };
    return this.#restored.unfinished ?? own;
  }

  #introduce(): void {
    const { reporter } = this.#parts;
    this.#link.notify("link.register", { id: reporter.record.id });
    reporter.report();
  }

  async #keepBeating(host: Host, look: () => Snapshot): Promise<void> {
    while (!this.#isStopped) {
      await sleep(host, HEARTBEAT_INTERVAL_MS);
      await this.#beat(look).catch(() => undefined);
    }
  }

  async #beat(look: () => Snapshot): Promise<void> {
    const { reporter, checkout, entry } = this.#parts;
    // If this fails, the heartbeat stops too, and the row turns `unknown` rather than wrong.
    this.show(look());
    const wasWrittenAgain = await reporter.beat();
    // The daemon has no link and no detail for a record that it could not find.
    if (wasWrittenAgain) this.#introduce();
    inBackground(checkout.refreshIfSwitched());
    // A new session's file appears some time into its first run.
    const mayNowBeSaved = wasWrittenAgain || reporter.activity.work !== undefined;
    if (mayNowBeSaved && !entry.isSaved) inBackground(this.#saveEntry());
  }
}

function toolCount({ work }: Activity): number {
  return work?.tools.length ?? 0;
}
