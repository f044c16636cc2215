// A person's view of one background agent, and their means of guiding it. It calls no model.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import { VIEWED_STATES } from "../../../view/in-pi.ts";
import type { Connection } from "../../runtime/daemon/connection.ts";
import type { RequestPolicy } from "../../runtime/daemon/daemon.ts";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import { swallow } from "../../runtime/error-log.ts";
import { isKind, messageOf } from "../../runtime/errors.ts";
import type { Activity, ChatUpdate, Question } from "../../runtime/protocol.d.ts";
import { isKeyFor, keyHintFor } from "../api/keys.ts";
import { chatMessagesIn } from "../api/messages.ts";
import { notify } from "../api/notify.ts";
import { readSession } from "../api/session-file.ts";
import type { Core } from "../core.ts";
import { sanitize, sanitizeLines } from "../text.ts";
import { ChatView } from "./chat-view.ts";
import { findAgent } from "./ids.ts";
import { findHandoff } from "./list.ts";

const RECONNECT_INTERVAL_MS = 500;
/** This policy's timeout is longer than the daemon's own wait for the agent. */
const WAIT_FOR_AGENT: RequestPolicy = { ...WAIT_FOR_DAEMON, timeoutMs: 20_000 };

export class Attachment {
  readonly chat: ChatView;
  /** Called when `statusLines` may have changed. */
  onChange: () => void = () => undefined;
  /** Gets guidance that the agent will never read. */
  onGivenBack: (text: string) => void = () => undefined;
  /** The whole text of each message that was sent from here, by its id. */
  readonly #guidance = new Map<string, string>();
  readonly #core: Core;
  readonly #ctx: ExtensionContext;
  #agent: string;
  /** The id of the agent's row, until it has finished. */
  #instance?: string;
  #activity?: Activity;
  #cursor?: string;
  #connection?: Connection;
  /** Set while one of the agent's questions is on our screen. */
  #asking?: AbortController;
  #closesOnceAnswered = false;
  #isClosed = false;

  constructor(core: Core, ctx: ExtensionContext, tui: TUI, agent: string) {
    this.#core = core;
    this.#ctx = ctx;
    this.#agent = agent;
    this.chat = new ChatView(tui, ctx.ui.theme);
  }

  /** The id of the agent's row, or of its window if it has finished. */
  get id(): string {
    return this.#instance ?? this.#agent;
  }

  get isWorking(): boolean {
    return Boolean(this.#instance && this.#activity?.working);
  }

  async open(profile: string): Promise<void> {
    const { daemon } = this.#core;
    const id = this.#agent;
    const [found] = await daemon.request("profiles.list", { name: profile }, WAIT_FOR_DAEMON);
    const window = findAgent(found?.windows ?? [], id);
    const handoff = window ? undefined : await findHandoff(daemon, profile, id);
    const agent = window ?? handoff;
    if (!agent) throw new Error(`the profile ${profile} has no agent ${id}`);
    if (!agent.agent) throw new Error(`${id} is another terminal's window, not a background agent`);

    this.#agent = agent.id;
    this.chat.cwd = agent.cwd;
    this.#instance = window?.occupant.instance;
    if (window) {
      await this.#follow();
    } else if (handoff?.transcript) {
      const { entries } = await readSession(handoff.transcript);
      this.chat.apply({ reset: true, messages: chatMessagesIn(entries) });
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#asking?.abort();
    this.#connection?.close();
  }

  closeOnceAnswered(): void {
    this.#closesOnceAnswered = true;
    if (!this.#asking) this.close();
  }

  statusLines(): string[] {
    const { theme } = this.#ctx.ui;
    const name = `agent ${this.#agent}`;
    if (!this.#instance) return [theme.fg("muted", `${name} ${VIEWED_STATES.finished}`)];
    const queued = (this.#activity?.queued ?? []).map(({ text }) =>
      theme.fg("dim", `Queued: ${sanitize(text)}`),
    );
    return [...queued, theme.fg("accent", `${name} ${this.#stateInWords()}`)];
  }

  /** Sends the agent a steer, whose skill or template that agent expands. Rejects if the agent did not get it. */
  async guide(text: string): Promise<void> {
    if (!this.#instance) throw new Error("this agent has finished, and is not restarted");
    const { message } = await this.#core.daemon.request(
      "instances.send",
      { target: this.#instance, text, steer: true, command: /^\/\S/.test(text) },
      WAIT_FOR_AGENT,
    );
    this.#guidance.set(message, text);
  }

  /** Handles Pi's keys for interrupting and taking back. Returns false for a key that means nothing to the agent now. */
  handleKey(data: string): boolean {
    if (this.#asking || !this.isWorking) return false;
    const { daemon } = this.#core;
    const target = this.#instance ?? "";
    let done: Promise<unknown>;
    if (isKeyFor(data, "app.interrupt")) {
      done = daemon.request("instances.interrupt", { target }, WAIT_FOR_AGENT);
    } else if (isKeyFor(data, "app.message.dequeue")) {
      done = daemon.request("instances.take_back", { target }, WAIT_FOR_AGENT).then(({ taken }) => {
        if (taken) this.onGivenBack(taken.text);
      });
    } else {
      return false;
    }
    done.catch((error: unknown) => this.#warn(error));
    return true;
  }

  #stateInWords(): string {
    if (this.#activity?.dialog) return VIEWED_STATES.dialog;
    if (!this.isWorking) return VIEWED_STATES.idle;
    return [VIEWED_STATES.working, ...keyHintFor("app.interrupt", "interrupts")].join(" · ");
  }

  async #follow(): Promise<void> {
    const connection = await this.#core.daemon.open(WAIT_FOR_DAEMON);
    this.#connection = connection;
    if (this.#isClosed) connection.close();
    connection.handlers.onNotification("instances.chat", (update) => this.#apply(update));
    connection.handlers.onNotification("instances.detached", () => this.#finish());
    connection.onClose(() => this.#followLater());
    const request = { target: this.#instance ?? "", after: this.#cursor };
    try {
      await connection.request("instances.attach", request, WAIT_FOR_AGENT);
    } catch (error) {
      // A lost connection is tried again. A refusal means that the agent has gone.
      swallow("attach")(error);
      if (connection.isOpen) this.#finish();
    }
  }

  #followLater(): void {
    if (this.#isClosed || !this.#instance) return;
    const retry = () => {
      this.#follow().catch(() => this.#followLater());
    };
    setTimeout(retry, RECONNECT_INTERVAL_MS).unref();
  }

  #apply(update: ChatUpdate): void {
    this.#cursor = update.cursor;
    const dialogBefore = this.#activity?.dialog?.opened_at;
    this.#activity = update.activity ?? this.#activity;
    this.chat.apply(update);
    this.onChange();
    // Someone else may have answered it.
    if (this.#activity?.dialog?.opened_at !== dialogBefore) this.#asking?.abort();
    if (this.#activity?.dialog && !this.#asking) {
      this.#askOpenQuestions().catch((error: unknown) => this.#warn(error));
    }
  }

  async #askOpenQuestions(): Promise<void> {
    const { daemon } = this.#core;
    const target = this.#instance ?? "";
    try {
      while (this.#instance && !this.#isClosed) {
        this.#asking = new AbortController();
        const { signal } = this.#asking;
        const question = await daemon.request("instances.question", { target }, WAIT_FOR_AGENT);
        if (!question) return;
        const reply = await this.#showQuestion(question, signal);
        if (signal.aborted) continue;
        const answer = { target, question: question.id, reply };
        await daemon.request("instances.answer", answer, WAIT_FOR_AGENT).catch((error: unknown) => {
          if (!isKind(error, "not_found")) throw error;
          this.#warn(error);
        });
      }
    } finally {
      this.#asking = undefined;
      if (this.#closesOnceAnswered) this.close();
    }
  }

  async #showQuestion(
    { kind, text, options, commands = [], prefill, asked_by }: Question,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const { ui } = this.#ctx;
    const lines = asked_by
      ? [asked_by, ...commands, text]
      : [...commands, `Agent ${this.#agent} asks: ${text}`];
    const title = sanitizeLines(lines.join("\n"));
    if (kind === "editor") return ui.editor(title, prefill ?? "");
    if (options.length === 0) return ui.input(title, "", { signal });
    const labels = options.map(sanitize);
    const chosen = await ui.select(title, labels, { signal });
    return chosen === undefined ? undefined : options[labels.indexOf(chosen)];
  }

  #finish(): void {
    this.#instance = undefined;
    this.#asking?.abort();
    this.#connection?.close();
    if (this.#isClosed) return;
    const unread = (this.#activity?.queued ?? []).map(({ message }) => this.#guidance.get(message));
    this.#guidance.clear();
    for (const text of unread.toReversed()) {
      if (text) this.onGivenBack(text);
    }
    this.onChange();
  }

  #warn(error: unknown): void {
    if (!this.#isClosed) notify(this.#ctx, messageOf(error), "warning");
  }
}
