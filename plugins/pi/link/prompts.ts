// The prompts that were sent to this Pi, and what has become of each.
//
// They wait here, not in Pi's queue, which gives no receipt and takes nothing back. Each is handed
// over at the last moment: at once when idle, a steer between turns, a follow-up as the run ends.

import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as delay } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext, TurnEndEvent } from "@earendil-works/pi-coding-agent";
import type { ChangeSignal } from "../change-signal.ts";
import type { Core } from "../core.ts";
import { RpcError } from "../../runtime/errors.ts";
import { prependToEditor } from "../pi/editor.ts";
import { textOf, toChatMessage } from "../pi/messages.ts";
import { printAtExit } from "../pi/notify.ts";
import type { Answer, ChatMessage, Obstacle, Receipt } from "../../runtime/protocol.d.ts";
import { count } from "../text.ts";
import { isSharedAnswer } from "./answers.ts";
import type { LiveState } from "./live-state.ts";

/** The limit for the queue, and for the receipts that are kept. */
export const MAX_PROMPTS = 100;
/** Pi says nothing when it drops a prompt, so one that starts no run for this long is given up. */
const UNCONFIRMED_AFTER_MS = 5000;
const RETRY_INTERVAL_MS = 100;
/** How long a run is held for other extensions' input handlers to pass a prompt on. */
const QUEUEING_TIMEOUT_MS = 250;

type Delivery = Receipt["delivery"];

/** These are kept through reloads and upgrades, so no key may be renamed. */
export interface SentPrompt {
  readonly message: string;
  readonly text: string;
  readonly steer: boolean;
  delivery: Delivery;
  /** Set once Pi has been given it. */
  handedAt?: number;
  answer?: Answer;
}

export class Prompts {
  readonly #pi: ExtensionAPI;
  readonly #core: Core;
  readonly #live: LiveState;
  readonly #changed: ChangeSignal;
  readonly #sent: SentPrompt[];
  /** Tells our prompt from any other, even after another extension has rewritten it. */
  readonly #beingHandedOver = new AsyncLocalStorage<SentPrompt>();
  #lastTurn?: { reply?: ChatMessage; shared: boolean };
  #retryTimer?: NodeJS.Timeout;

  constructor(pi: ExtensionAPI, core: Core, live: LiveState, changed: ChangeSignal) {
    this.#pi = pi;
    this.#core = core;
    this.#live = live;
    this.#changed = changed;
    this.#sent = core.keep("link.sent", () => []);
    core.reporter.onChange(({ status }) => {
      if (status !== "running") this.#releaseAnswers();
      this.#deliverIn(0);
    });
    pi.on("turn_start", () => this.#releaseAnswers());
    pi.on("message_start", ({ message }) => {
      if (message.role === "user") this.#onPromptStart(textOf(message.content));
    });
    pi.on("turn_end", (event) => this.#onTurnEnd(event));
    pi.on("agent_before_settle", async ({ outcome }) => {
      if (outcome === "completed") await this.#queueInRun(this.#waiting().slice(0, 1), "followUp");
    });
    pi.on("agent_settled", ({ aborted }) => this.#onSettled(aborted));
    pi.on("session_shutdown", ({ reason }, ctx) => {
      if (reason === "quit") this.#giveUpQueued(ctx);
      this.#onSettled(true, ctx);
    });
  }

  add(text: string, steer: boolean): SentPrompt {
    if (this.queued().length >= MAX_PROMPTS) {
      throw new RpcError("busy", `that Pi already has ${MAX_PROMPTS} messages queued`);
    }
    const sent: SentPrompt = { message: crypto.randomUUID(), text, steer, delivery: "queued" };
    this.#sent.push(sent);
    const oldest = this.#sent.findIndex(
      ({ delivery }) => delivery !== "queued" && delivery !== "delivered",
    );
    if (this.#sent.length > MAX_PROMPTS && oldest >= 0) this.#sent.splice(oldest, 1);
    this.#deliverNext();
    this.#tellOfChange();
    return sent;
  }

  find(message: string): SentPrompt | undefined {
    return this.#sent.find((sent) => sent.message === message);
  }

  queued(): SentPrompt[] {
    return this.#sent.filter(({ delivery }) => delivery === "queued");
  }

  takeBack(): SentPrompt | undefined {
    const newest = this.#waiting().at(-1);
    if (newest) this.#mark([newest], "withdrawn");
    return newest;
  }

  /** Moves what is waiting to the editor, as Esc does with Pi's own queue. Returns how many. */
  withdrawQueued(ctx = this.#live.ctx): number {
    if (this.#keepsQueue()) return 0;
    const waiting = this.#waiting();
    const ui = ctx?.ui;
    const texts = waiting.map(({ text }) => text);
    if (ui && texts.length > 0) prependToEditor(ui, texts);
    this.#mark(waiting, "withdrawn");
    return waiting.length;
  }

  /** What keeps Pi from starting on a prompt. */
  obstacle(): Obstacle | null {
    const { ctx, dialog } = this.#live;
    if (dialog) return "dialog";
    if (this.#core.reporter.record.reason === "compacting") return "compaction";
    return ctx && !ctx.isIdle() ? "run" : null;
  }

  /** Nobody sees a background agent's editor, so it goes on to what is queued when it is interrupted. */
  #keepsQueue(): boolean {
    return this.#core.reporter.record.profile?.role === "agent";
  }

  #waiting(): SentPrompt[] {
    return this.queued().filter(({ handedAt }) => !handedAt);
  }

  #handed(): SentPrompt[] {
    return this.queued().filter(({ handedAt }) => handedAt);
  }

  #deliverNext(): void {
    const [next] = [...this.#handed(), ...this.#waiting()];
    if (!next || !this.#live.ctx) return;
    // The record changes a moment before Pi is idle, and not at all if Pi drops a prompt.
    if (this.#core.reporter.record.status !== "running") this.#deliverIn(RETRY_INTERVAL_MS);
    if (this.obstacle() || this.#live.isStarting) {
      // The time for which Pi cannot start does not count against the prompt.
      if (next.handedAt) next.handedAt = performance.now();
    } else if (!next.handedAt) {
      this.#beingHandedOver.run(next, () => this.#handOver(next, "followUp"));
    } else if (performance.now() - next.handedAt > UNCONFIRMED_AFTER_MS) {
      this.#mark([next], "unconfirmed");
    }
  }

  #deliverIn(ms: number): void {
    clearTimeout(this.#retryTimer);
    this.#retryTimer = setTimeout(() => this.#deliverNext(), ms).unref();
  }

  #handOver(sent: SentPrompt, deliverAs: "steer" | "followUp"): void {
    sent.handedAt = performance.now();
    this.#pi.sendUserMessage(sent.text, { deliverAs });
  }

  /** Holds the run until Pi's own queue has the prompts, or else the run would end without them. */
  async #queueInRun(prompts: SentPrompt[], deliverAs: "steer" | "followUp"): Promise<void> {
    if (prompts.length === 0) return;
    for (const sent of prompts) this.#handOver(sent, deliverAs);
    const deadline = performance.now() + QUEUEING_TIMEOUT_MS;
    do await delay(1);
    while (!this.#live.ctx?.hasPendingMessages() && performance.now() < deadline);
  }

  #onPromptStart(text: string): void {
    const own = this.#beingHandedOver.getStore();
    this.#beingHandedOver.disable();
    // A slow extension may have held it for so long that it was given up.
    const late = own?.delivery === "unconfirmed" ? own : undefined;
    const sent = late ?? this.#handed().find((sent) => sent === own || text.includes(sent.text));
    if (sent) this.#mark([sent], "delivered");
  }

  async #onTurnEnd({ message, outcome, toolResults }: TurnEndEvent): Promise<void> {
    if (this.#sent.some(({ delivery }) => delivery === "delivered")) {
      const branch = this.#live.ctx?.sessionManager.getBranch() ?? [];
      this.#lastTurn = { reply: toChatMessage(message), shared: isSharedAnswer(branch) };
    }
    if (outcome !== "completed") return;
    if (toolResults.length === 0) this.#noteAnswer(false);
    // A turn whose tool was interrupted counts as completed, but its run would answer no steer.
    if (this.#live.ctx?.signal?.aborted) return;
    const steers = this.#waiting().filter(({ steer }) => steer);
    await this.#queueInRun(steers, "steer");
  }

  #onSettled(aborted: boolean, ctx = this.#live.ctx): void {
    this.#noteAnswer(aborted);
    this.#releaseAnswers();
    if (!aborted || this.#keepsQueue()) return;
    // Pi itself has moved these to the editor.
    this.#mark(this.#handed(), "withdrawn");
    this.withdrawQueued(ctx);
  }

  /** The editor ends with Pi, so the terminal gets them. */
  #giveUpQueued({ mode, ui }: ExtensionContext): void {
    if (mode !== "tui") return;
    // A quit first aborts the run, which moves them to the editor.
    const inEditor = ui.getEditorText();
    const queued = this.#sent.filter(
      ({ delivery, text }) =>
        delivery === "queued" || (delivery === "withdrawn" && inEditor.includes(text)),
    );
    if (queued.length === 0) return;
    const texts = queued.map(({ text }) => `> ${text.replaceAll("\n", "\n  ")}\n`).join("");
    printAtExit(`pictl: dropped ${count(queued.length, "queued prompt")}:\n${texts}`);
  }

  #noteAnswer(aborted: boolean): void {
    const { reply, shared = false } = this.#lastTurn ?? {};
    this.#lastTurn = undefined;
    for (const sent of this.#sent.filter(({ delivery }) => delivery === "delivered")) {
      const outcome = aborted ? "aborted" : (reply?.outcome ?? "error");
      const { text = "", error, truncated = false } = reply ?? {};
      sent.answer ??= { outcome, text, error, truncated, shared };
    }
  }

  /** A sender is told once Pi has settled or gone on to other work, so that the list agrees with it. */
  #releaseAnswers(): void {
    const ready = this.#sent.filter(({ delivery, answer }) => delivery === "delivered" && answer);
    if (ready.length > 0) this.#mark(ready, "answered");
  }

  #mark(prompts: SentPrompt[], delivery: Delivery): void {
    for (const sent of prompts) sent.delivery = delivery;
    this.#tellOfChange();
  }

  #tellOfChange(): void {
    this.#core.reporter.update({ queued: this.#waiting().length || undefined });
    this.#changed.emit();
  }
}
