// A person's view of one background agent, and their means of guiding it. It calls no model.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { matchesKey, type TUI } from "@earendil-works/pi-tui";
import type { Core } from "../core.ts";
import type { Connection } from "../daemon/connection.ts";
import { messageOf } from "../errors.ts";
import { inert, inertLines, notify } from "../pi/notify.ts";
import { PATIENTLY } from "../profiles/opening.ts";
import { readTranscript } from "../profiles/transcript.ts";
import type { Activity, ChatUpdate } from "../protocol.d.ts";
import { Chat } from "./chat-view.ts";

const RETRY_MS = 500;
/** Longer than the daemon waits for an agent. */
const SLOWLY = { ...PATIENTLY, timeoutMs: 20_000 };

export class Attachment {
  readonly chat: Chat;
  /** Called when `statusLines` may have changed. */
  onChange: () => void = () => undefined;
  readonly #core: Core;
  readonly #ctx: ExtensionContext;
  readonly #agent: string;
  /** Absent once the agent has finished. */
  #instance?: string;
  #activity?: Activity;
  #cursor?: string;
  #connection?: Connection;
  #asking?: AbortController;
  #leaving = false;
  #closed = false;

  constructor(core: Core, ctx: ExtensionContext, tui: TUI, agent: string) {
    this.#core = core;
    this.#ctx = ctx;
    this.#agent = agent;
    this.chat = new Chat(tui, ctx.ui.theme);
  }

  get isWorking(): boolean {
    return Boolean(this.#instance && this.#activity?.working);
  }

  async open(profile: string): Promise<void> {
    const { daemon } = this.#core;
    const id = this.#agent;
    const [found] = await daemon.request("profiles.list", { name: profile }, PATIENTLY);
    const open = found?.windows.find((window) => window.id === id);
    const left = open
      ? undefined
      : (await daemon.request("profiles.handoffs", { profile, id })).find((one) => one.id === id);
    const agent = open ?? left;
    if (!agent) throw new Error(`the profile ${profile} has no agent ${id}`);
    if (!agent.agent) throw new Error(`${id} is another terminal's window, not a background agent`);
    this.chat.cwd = agent.cwd;
    this.#instance = open?.occupant.instance;
    if (open) await this.#follow();
    else if (left?.transcript)
      this.chat.apply({ reset: true, messages: await readTranscript(left.transcript) });
  }

  close(): void {
    this.#closed = true;
    this.#asking?.abort();
    this.#connection?.close();
  }

  closeOnceAnswered(): void {
    this.#leaving = true;
    if (!this.#asking) this.close();
  }

  statusLines(): string[] {
    const { theme } = this.#ctx.ui;
    const name = `agent ${this.#agent}`;
    if (!this.#instance) return [theme.fg("muted", `${name} has finished; this is for reading`)];
    const queued = (this.#activity?.queued ?? []).map(({ text }) =>
      theme.fg("dim", `Queued: ${inert(text)}`),
    );
    const state = this.#activity?.dialog
      ? "needs an answer"
      : this.isWorking
        ? "is working · Esc interrupts"
        : "waits for you";
    return [...queued, theme.fg("accent", `${name} ${state}`)];
  }

  /** Rejects if the agent did not get it. */
  async guide(text: string): Promise<void> {
    if (!this.#instance) throw new Error("this agent has finished, and is not restarted");
    await this.#core.daemon.request(
      "instances.send",
      { target: this.#instance, text, steer: true },
      SLOWLY,
    );
  }

  /** Esc and Alt+Up. False for a key that means nothing to the agent now. */
  press(data: string, takenBack: (text: string) => void): boolean {
    const { daemon } = this.#core;
    const target = this.#instance ?? "";
    let done: Promise<unknown>;
    if (this.#asking || !this.isWorking) return false;
    if (matchesKey(data, "escape")) {
      done = daemon.request("instances.interrupt", { target }, SLOWLY);
    } else if (matchesKey(data, "alt+up")) {
      done = daemon
        .request("instances.take_back", { target }, SLOWLY)
        .then(({ taken }) => taken && takenBack(taken.text));
    } else {
      return false;
    }
    done.catch((error: unknown) => this.#warn(error));
    return true;
  }

  async #follow(): Promise<void> {
    const connection = await this.#core.daemon.open(PATIENTLY);
    this.#connection = connection;
    if (this.#closed) connection.close();
    connection.handlers.onNotification("instances.chat", (update) => this.#apply(update));
    connection.handlers.onNotification("instances.detached", () => this.#finish());
    connection.onClose(() => this.#followLater());
    const request = { target: this.#instance ?? "", after: this.#cursor };
    await connection
      .request("instances.attach", request, SLOWLY)
      .catch(() => connection.isOpen && this.#finish());
  }

  #followLater(): void {
    if (this.#closed || !this.#instance) return;
    setTimeout(() => void this.#follow().catch(() => this.#followLater()), RETRY_MS).unref();
  }

  #apply(update: ChatUpdate): void {
    this.#cursor = update.cursor;
    this.#activity = update.activity ?? this.#activity;
    this.chat.apply(update);
    this.onChange();
    // Someone else may have answered it.
    if (!this.#activity?.dialog) this.#asking?.abort();
    else if (!this.#asking) this.#ask().catch((error: unknown) => this.#warn(error));
  }

  async #ask(): Promise<void> {
    const [{ daemon }, { ui }, target] = [this.#core, this.#ctx, this.#instance ?? ""];
    const { signal } = (this.#asking = new AbortController());
    try {
      for (
        let question;
        (question = await daemon.request("instances.question", { target }, SLOWLY));
      ) {
        const title = inertLines(`Agent ${this.#agent} asks: ${question.text}`);
        const shown = question.options.map(inert);
        const chosen = await (shown.length > 0
          ? ui.select(title, shown, { signal })
          : ui.input(title, "", { signal }));
        if (signal.aborted) return;
        const reply = question.options[shown.indexOf(chosen ?? "")] ?? chosen;
        await daemon.request("instances.answer", { target, question: question.id, reply }, SLOWLY);
      }
    } finally {
      this.#asking = undefined;
      if (this.#leaving) this.close();
    }
  }

  #finish(): void {
    this.#instance = undefined;
    this.#asking?.abort();
    this.#connection?.close();
    if (!this.#closed) this.onChange();
  }

  #warn(error: unknown): void {
    if (!this.#closed) notify(this.#ctx, messageOf(error), "warning");
  }
}
