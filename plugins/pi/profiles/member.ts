// One session's life in a profile: it stays in step with the daemon, and shows its role.

import { setTimeout as delay } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { watchExitSignals } from "../../node/exit-signals.ts";
import type { RequestPolicy } from "../../runtime/daemon/daemon.ts";
import { REPEAT_UNTIL_ANSWERED } from "../../runtime/daemon/policies.ts";
import { inBackground, swallow } from "../../runtime/error-log.ts";
import { isKind, isRpcError, messageOf } from "../../runtime/errors.ts";
import type { ListedHandoff, Mail, MainAccess } from "../../runtime/protocol.d.ts";
import { withoutMiddle } from "../../runtime/text/shorten.ts";
import { isHeadless } from "../api/mode.ts";
import { notify } from "../api/notify.ts";
import type { Tools } from "../api/tools.ts";
import { reportState } from "../background-agents/state.ts";
import type { Core } from "../core.ts";
import { closingState, pendingWork } from "../link/pending.ts";
import { addToRequests } from "../private/provider-requests.ts";
import { completeHeadless } from "./complete.ts";
import { Inbox } from "./inbox.ts";
import { forgetKeptForCache, keptForCache } from "./kept-for-cache.ts";
import { MainConversation } from "./main/conversation.ts";
import { registerMainTools } from "./main/tools.ts";
import { viewOfMain } from "./main/view.ts";
import { keepResultsPrivate } from "./private-results.ts";
import { tellOfProfile } from "./prompt-section.ts";
import { printEarlierAnswers } from "./result.ts";
import { membershipOf, ROLE_STATUS, statusForHost, statusForPerson } from "./role-status.ts";
import {
  conversationOf,
  isWindow,
  PROFILE_ENTRY,
  startNextWindow,
  storedRoleIn,
  type MemberRole,
  type StoredRole,
  type WindowRole,
} from "./role.ts";
import { noteWhatIsSent } from "./sent.ts";
import { recordTasks } from "./task.ts";
import { registerTellParent } from "./tell-parent.ts";
import { registerTools } from "./tools.ts";

const RETRY_INTERVAL_MS = 5000;
/** A model has written the handoff, so a daemon that is slow or restarting is worth a long wait. */
const HAND_OFF: RequestPolicy = { ...REPEAT_UNTIL_ANSWERED, timeoutMs: 60_000 };
/** The daemon takes 1 MiB. The transcript has the rest. */
const MAX_HANDOFF_LENGTH = 300_000;
/** Pi's start waits for the first sync, so that the role is shown with its answer. */
const FIRST_SYNC_TIMEOUT_MS = 2000;
const FIRST_SYNC_TIMEOUT_WITHOUT_DAEMON_MS = 500;
const FRESH_SYNC_TIMEOUT_MS = 200;

export class Member {
  readonly inbox: Inbox;
  /** Called when the daemon says that this Pi has the role no longer, as when its home was deleted. */
  onRoleLost: (reason: string) => void = () => undefined;
  readonly #role: MemberRole;
  readonly #pi: ExtensionAPI;
  readonly #core: Core;
  readonly #tools: Tools;
  readonly #ctx: ExtensionContext;
  readonly #stopped = new AbortController();
  #profileHasOwner = false;
  /** The latest handoffs, in words for the system prompt. */
  #recentHandoffs = "";
  #mainAccess?: MainAccess;
  /** The window that the daemon last took note of. */
  #syncedWindow?: string;
  #shownStatus?: string;
  #shownFailure?: string;
  #lastSync: Promise<unknown> = Promise.resolve();
  #isSyncQueued = false;
  #retryTimer?: NodeJS.Timeout;
  #isSummarising = false;
  /** Mail that will wake this Pi is kept back for a summary. */
  #wakesLater = false;
  #lastWord?: Promise<unknown>;

  constructor(pi: ExtensionAPI, core: Core, tools: Tools, ctx: ExtensionContext, role: MemberRole) {
    this.#pi = pi;
    this.#core = core;
    this.#tools = tools;
    this.#ctx = ctx;
    this.#role = role;
    this.inbox = new Inbox(pi, ctx, () => this.#syncSoon());
    this.inbox.hasUnbegunTask = () => pendingWork(pi, core, ctx) === "task";
  }

  get profileHasOwner(): boolean {
    return this.#profileHasOwner;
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
    closingState(this.#core).isClosing = false;
  }

  /** A window that is being handed off takes no mail and no prompts. */
  setClosing(isClosing: boolean): void {
    closingState(this.#core).isClosing = isClosing;
    this.inbox.isPaused = isClosing || (isWindow(this.#role) && this.#role.isCompleted);
    this.inbox.deliverSoon();
  }

  /** Resolves when the handoff is on the daemon's disk. Without `text`, its reader has it written. */
  async handOff(role: WindowRole, text?: string, cancel?: AbortSignal): Promise<void> {
    const { profile, window } = role;
    const fitting = text && withoutMiddle(text, MAX_HANDOFF_LENGTH);
    const request = { profile, window: window.id, text: fitting };
    await unlessAborted(this.#sync(HAND_OFF), cancel);
    try {
      await unlessAborted(this.#core.daemon.request("seats.complete", request, HAND_OFF), cancel);
    } catch (error) {
      // The daemon may yet end the window, and further work in it would then be in no handoff.
      const isUndecided = !isRpcError(error) || isKind(error, "timeout", "disconnected");
      const goesOn = role.kind === "window" && !this.#stopped.signal.aborted;
      if (isUndecided && goesOn) await this.#startNextWindow(role);
      throw error;
    }
    role.isCompleted = true;
  }

  /** For an agent whose parent knows that it ends, and is not to be woken for that. */
  endQuietly(role: WindowRole): void {
    role.window.awaited = false;
    this.#lastWord = this.#sync({}).catch(swallow("profile"));
  }

  /** Updates the record, and the footer or the RPC host. */
  showRole(): void {
    if (this.#stopped.signal.aborted) return;
    this.#core.reporter.update({ profile: membershipOf(this.#role) });
    const describe = this.#ctx.mode === "rpc" ? statusForHost : statusForPerson;
    const status = describe(this.#role, this.#profileHasOwner);
    if (status !== this.#shownStatus) this.#ctx.ui.setStatus(ROLE_STATUS, status);
    this.#shownStatus = status;
  }

  #listen(): void {
    const { daemon, reporter } = this.#core;
    const role = this.#role;
    daemon.onConnect(() => this.#syncSoon());
    daemon.onNotification("seats.changed", () => this.#syncSoon());
    reporter.onChange(({ held }, previous) => {
      // A held Pi has put off the handoffs that it is to write.
      if (previous.held && !held) this.#syncSoon();
    });
    daemon.onRequest("link.mail", async () => {
      // The notice of new mail may still be on its way.
      await this.#sync({ background: true }).catch(swallow("profile"));
      const willWake = this.inbox.wouldWake || this.#wakesLater;
      return willWake && !this.inbox.isPaused ? "message" : null;
    });
    daemon.onDisconnect(() => {
      this.#profileHasOwner = false;
      this.showRole();
    });
    reporter.onChange(() => this.inbox.deliverSoon());

    this.#pi.on("before_agent_start", async (event, ctx) => {
      if (this.#stopped.signal.aborted) return undefined;
      if (isWindow(role) && role.isCompleted) await this.#reopen(role);
      const kept = keptForCache(this.#core);
      kept.handoffs ??= this.#recentHandoffs;
      return tellOfProfile(event, ctx, { role, tools: this.#tools }, kept.handoffs);
    });
    if (isWindow(role)) recordTasks(this.#pi, this.#ctx, role, () => this.#syncSoon());
    noteWhatIsSent(this.#pi, this.#ctx, role, this.#stopped.signal);
    this.#pi.on("session_compact", () => forgetKeptForCache(this.#core));
    if (this.#ctx.mode === "print") printEarlierAnswers(this.#pi, () => !this.inbox.isPaused);
    const wasInterrupted = watchExitSignals(this.#core);
    this.#pi.on("session_shutdown", async ({ reason }, ctx) => {
      const isEndOfHeadlessRun = reason === "quit" && isHeadless(ctx) && !wasInterrupted();
      if (isEndOfHeadlessRun && isWindow(role)) await completeHeadless(this.#pi, ctx, this, role);
      await this.#lastWord;
      if (reason !== "reload" && isWindow(role)) await this.#announceBeforeEnd(role);
      this.stop();
    });
  }

  async #registerAbilities(): Promise<void> {
    const role = this.#role;
    registerTools(this.#tools, this.#core, role);
    const stopped = this.#stopped.signal;
    const additions = [keepResultsPrivate(this.#pi, this.#ctx, stopped)];
    const main = new MainConversation(this.#core, role, () => this.#freshMainAccess());
    if (isWindow(role)) {
      registerTellParent(this.#tools, this.#core, this, role);
      registerMainTools(this.#tools, main);
      additions.push(viewOfMain(this.#core, this.#ctx, main, this.#tools));
    }
    stopped.addEventListener("abort", addToRequests(this.#ctx, additions));
    if (role.kind === "agent") {
      const { reportWhenDone } = await import("./background-agent.ts");
      reportWhenDone(this.#pi, this.#core, this, role);
      reportState(this.#core, this.#ctx);
    } else if (!isHeadless(this.#ctx)) {
      // A headless run would end before any agent of its own had reported.
      const { registerAgents } = await import("../background-agents/register.ts");
      registerAgents(this.#pi, this.#core, this.#tools, this.#ctx, role, main);
    }
  }

  /** Nothing tells of a changed setting, so the daemon is asked. What it last said will do if it is slow. */
  async #freshMainAccess(): Promise<MainAccess | undefined> {
    const timeoutMs = this.#mainAccess ? FRESH_SYNC_TIMEOUT_MS : FIRST_SYNC_TIMEOUT_MS;
    const synced = this.#core.daemon.connected && this.#sync({}).catch(() => undefined);
    await Promise.race([synced, delay(timeoutMs, undefined, { ref: false })]);
    return this.#mainAccess;
  }

  /** Lets the session find its profile again when it is resumed. */
  #storeRole(): void {
    const role = this.#role;
    const session = this.#ctx.sessionManager.getSessionId();
    const wanted: StoredRole = isWindow(role)
      ? { profile: role.profile, role: "window", session, after: role.after }
      : { profile: role.profile, role: "owner", session };
    const stored = storedRoleIn(this.#ctx);
    const isStored =
      stored?.profile === wanted.profile &&
      stored.role === wanted.role &&
      stored.session === wanted.session &&
      stored.after === wanted.after;
    if (!isStored) this.#pi.appendEntry(PROFILE_ENTRY, wanted);
  }

  async #reopen(role: WindowRole): Promise<void> {
    await this.#startNextWindow(role);
    forgetKeptForCache(this.#core);
    this.setClosing(false);
  }

  async #startNextWindow(role: WindowRole): Promise<void> {
    await startNextWindow(role, this.#ctx);
    this.showRole();
    this.#syncSoon();
  }

  /** The daemon can hand off only a window that it has heard of. */
  async #announceBeforeEnd({ window }: WindowRole): Promise<void> {
    if (!window.task || this.#syncedWindow === window.id || this.#stopped.signal.aborted) return;
    await this.#sync(REPEAT_UNTIL_ANSWERED).catch((error: unknown) => {
      const remedy = "to leave one, resume its session and complete it";
      notify(
        this.#ctx,
        `This window may leave no handoff: ${messageOf(error)}; ${remedy}.`,
        "error",
      );
    });
  }

  #syncSoon(): void {
    if (this.#isSyncQueued) return;
    this.#isSyncQueued = true;
    inBackground("profile", this.#sync({ background: true }));
  }

  /** Syncs run one at a time, so that the daemon never gets an older state after a newer. */
  #sync(policy: RequestPolicy): Promise<void> {
    const next = this.#lastSync.then(() => this.#syncNow(policy));
    this.#lastSync = next
      .catch((error: unknown) => this.#onFailure(error))
      .catch(swallow("profile"));
    if (policy.background) return next;
    // It may wait behind one in the background, which would let a headless Pi exit.
    const keepAlive = setInterval(() => undefined, RETRY_INTERVAL_MS);
    return next.finally(() => clearInterval(keepAlive));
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

    this.#syncedWindow = request.window?.id;
    this.#recentHandoffs = answer.view;
    this.#mainAccess = answer.main;
    if (isWindow(this.#role)) this.#role.holdsProfile = answer.owner;
    this.#profileHasOwner = answer.connected;
    this.#wakesLater = answer.wakes_later ?? false;
    this.#shownFailure = undefined;
    this.showRole();
    this.inbox.add(answer.mail.map((mail) => ({ ...mail, wake: mayWake(this.#core, mail) })));
    if (answer.mail.length > 0) this.#syncSoon();
    if (!answer.unwritten || this.#core.hold.isHeld) return;
    // If the summary cannot be stored, the next sync offers the handoff again.
    this.#writeHandoff(answer.unwritten).catch((error: unknown) => this.#onFailure(error));
  }

  #onFailure(error: unknown): void {
    swallow("profile")(error);
    if (this.#stopped.signal.aborted || !isRpcError(error)) return;
    // A lost connection comes back by itself, and that starts a sync.
    if (isKind(error, "unavailable", "disconnected")) return;
    if (isKind(error, "not_found") || (isKind(error, "refused") && this.#role.kind === "owner")) {
      this.onRoleLost(error.message);
      return;
    }
    const isNewFailure = error.kind !== "timeout" && error.message !== this.#shownFailure;
    if (isNewFailure) notify(this.#ctx, error.message, "error");
    this.#shownFailure = error.message;
    clearTimeout(this.#retryTimer);
    this.#retryTimer = setTimeout(() => this.#syncSoon(), RETRY_INTERVAL_MS).unref();
  }

  /** Has the handoff of a window that ended without one written from its transcript. */
  async #writeHandoff(unwritten: ListedHandoff): Promise<void> {
    if (this.#isSummarising) return;
    this.#isSummarising = true;
    try {
      const { writeHandoff } = await import("./summary.ts");
      await writeHandoff(this.#core, this.#ctx, unwritten, this.#stopped.signal);
      this.#syncSoon();
    } finally {
      this.#isSummarising = false;
    }
  }
}

/** In a restored Pi, mail that was already waiting is shown but starts no turn. Nor does any while it is held. */
function mayWake({ hold, reporter }: Core, { wake, queued_at }: Mail): boolean {
  const wasWaiting = queued_at < reporter.record.started_at;
  return wake && !(hold.handover && (hold.isHeld || wasWaiting));
}

function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.addEventListener("abort", () => reject(new Error("cancelled")));
    work.then(resolve, reject);
  });
}
