// One session's life in a profile: it stays in step with the daemon, and shows its role.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import type { RequestPolicy } from "../daemon/daemon.ts";
import { REPEAT_UNTIL_ANSWERED } from "../daemon/policies.ts";
import { isKind, isRpcError } from "../errors.ts";
import { watchExitSignals } from "../pi/exit-signals.ts";
import { notify } from "../pi/notify.ts";
import type { ListedHandoff } from "../protocol.d.ts";
import { mayWake } from "../restored.ts";
import { completeHeadless } from "./complete.ts";
import { Inbox } from "./inbox.ts";
import { membershipOf, statusForHost, statusForPerson } from "./role-status.ts";
import {
  conversationOf,
  isHeadless,
  isWindow,
  PROFILE_ENTRY,
  startNextWindow,
  storedRoleIn,
  type MemberRole,
  type StoredRole,
  type WindowRole,
} from "./role.ts";
import { registerTools } from "./tools.ts";
import { promptSection } from "./wording.ts";

const RETRY_INTERVAL_MS = 5000;
const MAX_TASK_LENGTH = 2000;
/** Pi's start waits for the first sync, so that the role is shown with its answer. */
const FIRST_SYNC_TIMEOUT_MS = 2000;
const FIRST_SYNC_TIMEOUT_WITHOUT_DAEMON_MS = 500;

export class Member {
  readonly inbox: Inbox;
  readonly #role: MemberRole;
  readonly #pi: ExtensionAPI;
  readonly #core: Core;
  readonly #ctx: ExtensionContext;
  readonly #stopped = new AbortController();
  #profileHasOwner = false;
  /** The latest handoffs, in words for the system prompt. */
  #recentHandoffs = "";
  #shownStatus?: string;
  #shownFailure?: string;
  #lastSync: Promise<unknown> = Promise.resolve();
  #isSyncQueued = false;
  #retryTimer?: NodeJS.Timeout;
  #isSummarising = false;

  constructor(pi: ExtensionAPI, core: Core, ctx: ExtensionContext, role: MemberRole) {
    this.#pi = pi;
    this.#core = core;
    this.#ctx = ctx;
    this.#role = role;
    this.inbox = new Inbox(pi, ctx, () => this.#syncSoon());
  }

  async start(): Promise<void> {
    this.#listen();
    await this.#registerAbilities();
    this.#storeRole();
    const { connected } = this.#core.daemon;
    const timeoutMs = connected ? FIRST_SYNC_TIMEOUT_MS : FIRST_SYNC_TIMEOUT_WITHOUT_DAEMON_MS;
    await this.#sync({ timeoutMs }).catch(() => this.showRole());
  }

  stop(): void {
    this.#stopped.abort();
    this.inbox.close();
  }

  /** Resolves when the handoff is on the daemon's disk. Without `text`, the owner writes it. */
  async handOff(role: WindowRole, text?: string): Promise<void> {
    await this.#sync(REPEAT_UNTIL_ANSWERED);
    const request = { profile: role.profile, window: role.window.id, text };
    await this.#core.daemon.request("seats.complete", request, REPEAT_UNTIL_ANSWERED);
    role.isCompleted = true;
  }

  /** Updates the record, and the footer or the RPC host. */
  showRole(): void {
    if (this.#stopped.signal.aborted) return;
    this.#core.reporter.update({ profile: membershipOf(this.#role) });
    const describe = this.#ctx.mode === "rpc" ? statusForHost : statusForPerson;
    const status = describe(this.#role, this.#profileHasOwner);
    if (status !== this.#shownStatus) this.#ctx.ui.setStatus("pictl.role", status);
    this.#shownStatus = status;
  }

  #listen(): void {
    const { daemon, reporter } = this.#core;
    const role = this.#role;
    daemon.onConnect(() => this.#syncSoon());
    daemon.onNotification("seats.changed", () => this.#syncSoon());
    daemon.onRequest("link.mail", async () => {
      // The notice of new mail may still be on its way.
      await this.#sync({ background: true }).catch(() => undefined);
      return this.inbox.wouldWake && !this.inbox.isPaused ? "message" : null;
    });
    daemon.onDisconnect(() => {
      this.#profileHasOwner = false;
      this.showRole();
    });
    reporter.onChange(() => this.inbox.deliverSoon());

    this.#pi.on("before_agent_start", (event, ctx) => {
      if ("prompt" in event && isWindow(role)) this.#onPrompt(role, ctx, event.prompt);
      event.systemPromptOptions.sections.profile = promptSection(role, this.#recentHandoffs);
    });
    const wasInterrupted = watchExitSignals(this.#core);
    this.#pi.on("session_shutdown", async ({ reason }, ctx) => {
      const isEndOfHeadlessRun = reason === "quit" && isHeadless(ctx) && !wasInterrupted();
      if (isEndOfHeadlessRun && isWindow(role)) await completeHeadless(this.#pi, ctx, this, role);
      this.stop();
    });
  }

  async #registerAbilities(): Promise<void> {
    const role = this.#role;
    registerTools(this.#pi, this.#core, role);
    if (role.kind === "agent") {
      const { reportWhenDone } = await import("./background-agent.ts");
      reportWhenDone(this.#pi, this.#core, this, role);
    } else if (role.kind === "owner") {
      const { registerAgentPool } = await import("../agents/pool.ts");
      registerAgentPool(this.#pi, this.#core, role.profile);
    }
  }

  /** Lets the session find its profile again when it is resumed. */
  #storeRole(): void {
    const role = this.#role;
    const wanted: StoredRole = isWindow(role)
      ? { profile: role.profile, role: "window", after: role.after }
      : { profile: role.profile, role: "owner" };
    const stored = storedRoleIn(this.#ctx);
    const isStored =
      stored?.profile === wanted.profile &&
      stored.role === wanted.role &&
      stored.after === wanted.after;
    if (!isStored) this.#pi.appendEntry(PROFILE_ENTRY, wanted);
  }

  /** A window's first prompt is its task. */
  #onPrompt(role: WindowRole, ctx: ExtensionContext, prompt: string): void {
    if (role.isCompleted) {
      startNextWindow(role, ctx);
      this.inbox.isPaused = false;
      this.showRole();
    }
    if (role.window.task) return;
    role.window.task = prompt.slice(0, MAX_TASK_LENGTH) || "[image]";
    this.#syncSoon();
  }

  #syncSoon(): void {
    if (this.#isSyncQueued) return;
    this.#isSyncQueued = true;
    this.#sync({ background: true }).catch(() => undefined);
  }

  /** Syncs run one at a time, so that the daemon never gets an older state after a newer. */
  #sync(policy: RequestPolicy): Promise<void> {
    const next = this.#lastSync.then(() => this.#syncNow(policy));
    this.#lastSync = next.catch((error: unknown) => this.#retryLater(error)).catch(() => undefined);
    return next;
  }

  async #syncNow(policy: RequestPolicy): Promise<void> {
    const isStopped = () => this.#stopped.signal.aborted;
    this.#isSyncQueued = false;
    if (isStopped()) return;
    const request = {
      profile: this.#role.profile,
      instance: this.#core.id,
      window: isWindow(this.#role) ? this.#role.window : undefined,
      have: this.inbox.ids(),
      ...conversationOf(this.#ctx),
    };
    const answer = await this.#core.daemon.request("seats.sync", request, policy);
    if (isStopped()) return;

    this.#recentHandoffs = answer.view;
    this.#profileHasOwner = answer.connected;
    this.#shownFailure = undefined;
    this.showRole();
    this.inbox.add(answer.mail.map((mail) => ({ ...mail, wake: mayWake(this.#core, mail) })));
    if (answer.mail.length > 0) this.#syncSoon();
    // If the summary cannot be stored, the next sync offers the handoff again.
    if (answer.unwritten) this.#writeHandoff(answer.unwritten).catch(() => undefined);
  }

  #retryLater(error: unknown): void {
    // A lost connection comes back by itself, and that starts a sync.
    if (!isRpcError(error) || isKind(error, "unavailable", "disconnected")) return;
    const isNewFailure = error.kind !== "timeout" && error.message !== this.#shownFailure;
    if (isNewFailure) notify(this.#ctx, error.message, "error");
    this.#shownFailure = error.message;
    clearTimeout(this.#retryTimer);
    this.#retryTimer = setTimeout(() => this.#syncSoon(), RETRY_INTERVAL_MS).unref();
  }

  /** Has the owner's model write the handoff of a window that ended without one. */
  async #writeHandoff({ id, transcript }: ListedHandoff): Promise<void> {
    if (this.#isSummarising) return;
    this.#isSummarising = true;
    const { signal } = this.#stopped;
    try {
      const { summarise } = await import("./summary.ts");
      // Without a text, the daemon stores a handoff that says that none could be written.
      const text = await summarise(this.#ctx, transcript ?? "", signal).catch(() => undefined);
      // The next session or the next owner starts on it again.
      if (signal.aborted) return;
      const policy = { ...REPEAT_UNTIL_ANSWERED, background: true };
      await this.#core.daemon.request(
        "seats.summarise",
        { profile: this.#role.profile, id, text },
        policy,
      );
      this.#syncSoon();
    } finally {
      this.#isSummarising = false;
    }
  }
}
