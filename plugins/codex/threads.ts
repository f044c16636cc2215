// All that is known of one terminal's threads. It asks the server for what no event says.

import { inBackground } from "../runtime/error-log.ts";
import type { Clock } from "../runtime/host.ts";
import { fingerprint } from "../runtime/restore/comparison.ts";
import type { AgentState, Session } from "../runtime/writer/adapter.ts";
import type { Opened, Settings, Thread, ThreadStatus, TokenUsage, Turn } from "./api.d.ts";
import { activityOf, INITIAL_STATE, nextState, type StatusEvent } from "./machine.ts";
import type { Server } from "./server.ts";

/** Every client is told a thread's status. A subscriber is told the rest within this time. */
const DETAILS_WITHIN_MS = 500;

interface Conversation {
  thread: Thread;
  settings: Settings;
  usage?: TokenUsage;
  /** As its last event had it. */
  lastTurn?: Turn;
  /** Fingerprints of where its requests go, and as whom. */
  route?: { address: string; account: string };
}

export class Threads {
  #state = INITIAL_STATE;
  #shown?: Conversation;
  readonly #clock: Clock;
  readonly #server: Server;
  readonly #onChange: () => void;
  /** For each thread, cancels the check that follows its last status. */
  readonly #checks = new Map<string, () => void>();

  constructor(clock: Clock, server: Server, onChange: () => void) {
    this.#clock = clock;
    this.#server = server;
    this.#onChange = onChange;
  }

  get state() {
    return this.#state;
  }

  /** Call when the terminal has opened a conversation. */
  show({ thread, sandbox, ...settings }: Opened): void {
    const shown: Conversation = { thread, settings: { ...settings, sandboxPolicy: sandbox } };
    const threadId = thread.id;
    this.#shown = shown;
    this.#apply({ method: "shown", params: { threadId } });
    this.hear({ method: "thread/status/changed", params: { threadId, status: thread.status } });
    inBackground("route", this.#findRoute(shown));
  }

  /** Call with each event of a conversation that was shown, of its subagents and of its side conversations. */
  hear(event: StatusEvent): void {
    const { method, params } = event;
    // A tool's output and the model's reasoning come often, and change nothing.
    if (method.endsWith("Delta")) return;
    const shown = params.threadId === this.#shown?.thread.id ? this.#shown : undefined;
    if (shown && method === "thread/name/updated") shown.thread.name = params.threadName ?? null;
    if (shown && method === "thread/tokenUsage/updated") shown.usage = params.tokenUsage;
    if (shown && (method === "turn/started" || method === "turn/completed")) {
      shown.lastTurn = params.turn;
    }
    if (shown && method === "thread/settings/updated") {
      const hasMoved = shown.settings.modelProvider !== params.threadSettings.modelProvider;
      shown.settings = params.threadSettings;
      if (hasMoved) inBackground("route", this.#findRoute(shown));
    }
    if (method === "thread/status/changed") this.#checkLater(params.threadId, params.status);
    this.#apply(event);
    if (method === "turn/completed") {
      inBackground("background", this.findCommands(params.threadId));
    }
  }

  /** Codex lists a turn as interrupted until it has saved its end. Its events have the true status. */
  withTrueStatus(listed: Turn): Turn {
    const heard = this.#shown?.lastTurn;
    if (listed.status !== "interrupted" || heard?.id !== listed.id) return listed;
    return { ...listed, status: heard.status, error: heard.error };
  }

  look(): AgentState {
    const shown = this.#shown;
    const starting = shown ? undefined : "it is starting, or asking something in its pane";
    const unknownBecause = starting ?? this.#server.fault();
    const session = shown ? describe(shown) : { cwd: process.cwd(), mode: "tui" as const };
    return { activity: { ...activityOf(this.#state), unknownBecause }, session };
  }

  #apply(event: StatusEvent): void {
    this.#state = nextState(this.#state, event);
    this.#onChange();
  }

  #checkLater(threadId: string, status: ThreadStatus): void {
    this.#checks.get(threadId)?.();
    const check = () => inBackground("status", this.#catchUp(threadId, status));
    this.#checks.set(threadId, this.#clock.after(DETAILS_WITHIN_MS, check));
  }

  /** A thread that the terminal has left goes on, and then tells only its status. */
  async #catchUp(threadId: string, { type, activeFlags: flags = [] }: ThreadStatus): Promise<void> {
    this.#checks.delete(threadId);
    if (flags.length > 0) this.#apply({ method: "waiting", params: { threadId, flags } });
    if (type === "active" || !this.#state.runs.has(threadId)) return;
    const turns = this.#server.request<{ data: Turn[] }>("thread/turns/list", {
      threadId,
      limit: 1,
    });
    const turn = (await turns.catch(() => undefined))?.data[0];
    // A newer status has its own check.
    if (this.#checks.has(threadId)) return;
    if (turn && turn.status !== "inProgress") {
      this.hear({ method: "turn/completed", params: { threadId, turn } });
    } else {
      this.#apply({ method: "thread/closed", params: { threadId } });
    }
  }

  /** A command that was refused or interrupted may never be said to have ended. */
  async findCommands(threadId: string): Promise<void> {
    if (!this.#state.background.some((command) => command.threadId === threadId)) return;
    const method = "thread/backgroundTerminals/list";
    const { data } = await this.#server.request<{ data: { itemId: string }[] }>(method, {
      threadId,
    });
    const itemIds = data.map(({ itemId }) => itemId);
    this.#apply({ method: "background", params: { threadId, itemIds } });
  }

  async #findRoute(conversation: Conversation): Promise<void> {
    type Providers = { data: { id: string; baseUrl?: string | null }[] };
    type Account = { account: { type: string; email?: string } | null };
    const providers = await this.#server.request<Providers>("modelProvider/list", {});
    const { account } = await this.#server.request<Account>("account/read", {});
    const provider = providers.data.find(({ id }) => id === conversation.settings.modelProvider);
    conversation.route = {
      address: fingerprint(provider?.baseUrl ?? ""),
      account: fingerprint(account?.email ?? account?.type ?? ""),
    };
    this.#onChange();
  }
}

/** Codex tells no cost. */
function describe({ thread, settings, usage, route }: Conversation): Session {
  const { cwd, model, modelProvider, approvalPolicy, approvalsReviewer, sandboxPolicy } = settings;
  const tokens = usage?.last.totalTokens ?? null;
  const window = usage?.modelContextWindow ?? null;
  return {
    cwd,
    mode: "tui",
    session_id: thread.id,
    file: thread.path ?? undefined,
    isRestorable: true,
    has_own_sandbox: sandboxPolicy ? sandboxPolicy.type !== "dangerFullAccess" : false,
    title: thread.name,
    model: `${modelProvider}/${model}`,
    context: { tokens, window, percent: tokens && window && (100 * tokens) / window },
    choices: route && {
      ...route,
      model,
      provider: modelProvider,
      mode: settings.collaborationMode?.mode ?? "default",
      "approval policy": fingerprint(JSON.stringify([approvalPolicy, approvalsReviewer])),
      "sandbox policy": fingerprint(JSON.stringify(sandboxPolicy)),
    },
  };
}
