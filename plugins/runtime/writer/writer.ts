// The whole runtime, for an adapter that can say its agent's state at any time. The adapter shows the
// writer each new state, and the writer keeps the record, the link and the restore entry.

import { Daemon } from "../daemon/daemon.ts";
import { daemonStarter } from "../daemon/starter.ts";
import { inBackground } from "../error-log.ts";
import { ChangeSignal } from "../events/change-signal.ts";
import { outputOf, PATIENTLY, sleep } from "../host.ts";
import { PICTL, VERSION } from "../install.ts";
import type { Agent } from "../link/agent.ts";
import { checkNotRefused, LinkHandlers } from "../link/handlers.ts";
import { answerLink } from "../link/methods.ts";
import type { SentPrompt } from "../link/prompts.ts";
import type { Handover, Reach, Unfinished, Verb } from "../protocol.d.ts";
import { unfinishedWork } from "../restore/hold.ts";
import { IDLE, type Activity } from "../status/activity.ts";
import type { LiveRecord } from "../status/record.ts";
import { Reporter } from "../status/reporter.ts";
import type { Controls, Snapshot, WriterHost } from "./adapter.ts";
import { Checkout } from "./checkout.ts";
import { SubmittedPrompts } from "./prompts.ts";
import { RestoreEntry } from "./restore-entry.ts";
import { Restored } from "./restored.ts";

const VERBS: Verb[] = ["send", "interrupt", "read", "answer", "diff", "rename", "close"];
const EFFECT_TIMEOUT_MS = 6000;
/** A signal ends the run a moment before the agent, and the entry must still say that it was cut off. */
const ABORT_DELAY_MS = 2000;

/** What `pictl plugin identify` prints of the process that runs it. */
interface Identity {
  home: string;
  /** A new record, or the one that an earlier load of the plugin wrote for this process. */
  record: LiveRecord;
  handover: Handover | null;
  reach: Reach;
}

type Look = () => Snapshot;

export class Writer {
  readonly #host: WriterHost;
  readonly #daemon: Daemon;
  readonly #reporter: Reporter;
  readonly #changed: ChangeSignal;
  readonly #prompts: SubmittedPrompts;
  readonly #checkout: Checkout;
  readonly #entry: RestoreEntry;
  readonly #restored: Restored;
  /** At first this differs from any real session, so the first one is described in full. */
  #shown: Snapshot = { activity: IDLE, session: { cwd: "" } };
  /** What the entry depended on when it was last saved. */
  #savedWith = "";
  #hasWorked = false;
  #isStopped = false;

  /** `look` gives the agent's state. It is called with each heartbeat too, for what has no event. */
  static async start(host: WriterHost, controls: Controls, look: Look): Promise<Writer> {
    const printed = await outputOf(host, [PICTL, "plugin", "identify", controls.name], PATIENTLY);
    return new Writer(host, controls, JSON.parse(printed) as Identity, look);
  }

  private constructor(host: WriterHost, controls: Controls, identity: Identity, look: Look) {
    const { home, record, handover, reach } = identity;
    const first = {
      ...record,
      agent: controls.name,
      extension_version: VERSION,
      queued: undefined,
    };
    const daemon = new Daemon(host, `${home}/pid.sock`, daemonStarter(host, home, PICTL));
    const reporter = new Reporter(host, daemon, `${home}/live`, first);
    const owner = { agent: controls.name, instance: record.id, pid: record.pid, handover };
    const agent = this.#agentOf(controls);
    const changed = new ChangeSignal(host);
    this.#host = host;
    this.#daemon = daemon;
    this.#reporter = reporter;
    this.#changed = changed;
    this.#checkout = new Checkout(host, reporter, handover?.from);
    this.#entry = new RestoreEntry(host, owner);
    this.#restored = new Restored(host, controls, reach, handover ?? undefined);
    const { hold } = this.#restored;
    const parts = { clock: host, agent, reporter, changed, hold, sent: [], closing: {} };
    this.#prompts = new SubmittedPrompts(parts, controls);

    this.#serve(agent, new LinkHandlers(parts, this.#prompts));
    this.show(look());
    reporter.vouch = () => this.show(look());
    reporter.onHeartbeat(() => this.#checkout.refreshIfSwitched());
    // A new session's file appears some time into its first run.
    reporter.onHeartbeat(() => !this.#entry.isSaved && this.#isEntryDue() && this.#saveEntry());
    reporter.onChange(() => this.#saveEntryIfChanged());
    inBackground("link", this.#connect());
  }

  get isHeld(): boolean {
    return this.#restored.hold.isHeld;
  }

  /** Call whenever the agent's state may have changed. */
  show(snapshot: Snapshot): void {
    if (this.#isStopped) return;
    const before = this.#shown;
    this.#shown = this.#restored.apply(snapshot, this.#reporter.record);
    const { activity, session } = this.#shown;
    const { cwd, mode, session_id, name, model, context, cost } = session;
    const isOtherSession = session_id !== before.session.session_id;
    this.#hasWorked = (this.#hasWorked && !isOtherSession) || activity.work?.kind === "model";
    this.#reporter.show(activity, {
      ...{ cwd, mode, session_id, name, model, context, cost },
      can: activity.unknownBecause ? [] : VERBS,
      held: this.isHeld || undefined,
      embedded: Array.from({ length: activity.subagents }, () => ({ running: true })),
    });

    const { counter } = this.#checkout;
    if (activity.lastRun && activity.lastRun.n !== before.activity.lastRun?.n) {
      this.#prompts.onRunEnd(activity.lastRun);
      counter.afterRun();
    }
    if (cwd !== before.session.cwd) counter.afterMove();
    if (toolCount(activity) < toolCount(before.activity)) counter.afterTool();
    // What was sent to one conversation must not run in another.
    if (isOtherSession && before.session.session_id) this.#prompts.withdrawQueued();
    this.#saveEntryIfChanged();
    this.#prompts.deliverNext();
    this.#changed.emit();
  }

  /** Removes the record, and the restore entry too if the agent is quit on purpose. */
  async stop(how: { isOnPurpose: boolean }): Promise<void> {
    this.#isStopped = true;
    this.#checkout.counter.stop();
    // The entry goes first, or the daemon would count the session as interrupted.
    await this.#entry.end(how);
    await this.#reporter.withdraw();
    this.#daemon.stop();
  }

  #agentOf(controls: Controls): Agent {
    const isWorking = () => this.#shown.activity.work !== undefined;
    return {
      ...controls,
      effectTimeoutMs: EFFECT_TIMEOUT_MS,
      isWorking,
      isAsking: () => this.#shown.activity.dialog !== undefined,
      question: () => this.#shown.activity.dialog?.question ?? null,
      pending: () => {
        if (this.#prompts.queued().length > 0) return "message";
        return isWorking() ? "run" : null;
      },
      end: async () => {
        await this.#entry.end({ isOnPurpose: true });
        await controls.end(this.#reporter.record.pid);
      },
    };
  }

  #serve(agent: Agent, handlers: LinkHandlers): void {
    const daemon = this.#daemon;
    let firstPrompt: SentPrompt | undefined;
    answerLink(daemon, () => Promise.resolve(handlers));
    daemon.onRequest("link.pending", () => agent.pending());
    daemon.onRequest("link.base", (request) => this.#checkout.counter.answer(request));
    daemon.onRequest("link.begin", ({ launch, prompt }) => {
      if (!this.#reporter.record.launch) {
        this.#reporter.update({ launch });
        if (prompt) firstPrompt = this.#prompts.add(prompt, false);
      }
      if (firstPrompt) checkNotRefused(firstPrompt, `that ${agent.title}`);
      return { delivery: firstPrompt?.delivery ?? null };
    });
    daemon.onNotification("restore.moved", () => this.#saveEntry());
  }

  async #connect(): Promise<void> {
    this.#reporter.useEachConnection();
    // The daemon takes a link only for a record that it can find.
    await this.#reporter.save();
    this.#daemon.start();
  }

  #isEntryDue(): boolean {
    return this.#shown.activity.work !== undefined || this.#savedWith === "";
  }

  #saveEntryIfChanged(): void {
    const now = this.#entryState();
    if (now !== this.#savedWith) inBackground("restore entry", this.#saveEntry());
    this.#savedWith = now;
  }

  /** All that calls for a new entry when it changes. */
  #entryState(): string {
    const { cwd, session_id, name, choices } = this.#shown.session;
    const { last_run, held } = this.#reporter.record;
    return JSON.stringify([cwd, session_id, name, choices, last_run?.n, held, this.#unfinished()]);
  }

  async #saveEntry(): Promise<void> {
    const { status } = this.#reporter.record;
    if (status === "stopped" || status === "error") await sleep(this.#host, ABORT_DELAY_MS);
    // An entry whose writer has no record would count as interrupted. The next heartbeat tries again.
    const hasRecord = await this.#reporter.save();
    // The state may have changed meanwhile, and a change back must be noticed.
    this.#savedWith = hasRecord ? this.#entryState() : "";
    if (!hasRecord || this.isHeld) return;
    await this.#entry.save(this.#shown.session, {
      launch: this.#reporter.record.launch,
      reach: this.#restored.reachIn(this.#shown.session),
      unfinished: this.#unfinished(),
      has_worked: this.#hasWorked,
    });
  }

  #unfinished(): Unfinished {
    const { work } = this.#shown.activity;
    const running = work !== undefined && work.kind !== "other";
    // The prompt that has begun this run may not be marked as delivered yet.
    const inOwnQueue = this.#prompts.handed().filter(({ steer }) => !running || steer).length;
    return unfinishedWork(this.#restored.hold, this.#reporter.record, running, inOwnQueue);
  }
}

function toolCount({ work }: Activity): number {
  return work?.tools.length ?? 0;
}
