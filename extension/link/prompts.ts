// The prompts that were sent to this Pi, and what has become of each.
//
// They wait here, not in Pi's queue, which gives no receipt and takes nothing back. Each is handed
// over at the last moment: at once when idle, a steer between turns, a follow-up as the run ends.

import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as delay } from "node:timers/promises";
import type { ExtensionAPI, TurnEndEvent } from "@earendil-works/pi-coding-agent";
import type { Bell } from "../change-signal.ts";
import type { Core } from "../core.ts";
import { RpcError } from "../errors.ts";
import type { Answer, ChatMessage, Obstacle, Receipt } from "../protocol.d.ts";
import type { Present } from "./register.ts";
import { chatMessage, promptsAwaitingAnswer, textOf } from "../pi/messages.ts";

const REMEMBERED = 100;
/** Pi says nothing when it drops a prompt, so one that starts no run for this long is given up. */
const UNCONFIRMED_AFTER_MS = 5000;
const RETRY_MS = 100;
/** How long a run is held for other extensions' input handlers to pass a prompt on. */
const QUEUEING_MS = 250;

type Delivery = Receipt["delivery"];

export interface Sent {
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
  readonly #present: Present;
  readonly #bell: Bell;
  readonly #sent: Sent[];
  /** Tells our prompt from any other, even after another extension has rewritten it. */
  readonly #handing = new AsyncLocalStorage<Sent>();
  #lastTurn?: { reply?: ChatMessage; shared: boolean };
  #retry?: NodeJS.Timeout;

  constructor(pi: ExtensionAPI, core: Core, present: Present, bell: Bell) {
    this.#pi = pi;
    this.#core = core;
    this.#present = present;
    this.#bell = bell;
    this.#sent = core.keep("link.sent", () => []);
    core.reporter.onChange(() => this.#pumpIn(0));
    pi.on("message_start", ({ message }) => {
      if (message.role === "user") this.#noteStart(textOf(message.content));
    });
    pi.on("turn_end", (event) => this.#endTurn(event));
    pi.on("agent_before_settle", async ({ outcome }) => {
      if (outcome === "completed") await this.#queueInRun(this.#waiting().slice(0, 1), "followUp");
    });
    pi.on("agent_settled", ({ aborted }) => this.#settle(aborted));
    pi.on("session_shutdown", () => this.#settle(true));
  }

  add(text: string, steer: boolean): Sent {
    if (this.queued().length >= REMEMBERED) {
      throw new RpcError("busy", `that Pi already has ${REMEMBERED} messages queued`);
    }
    const sent: Sent = { message: crypto.randomUUID(), text, steer, delivery: "queued" };
    this.#sent.push(sent);
    const oldest = this.#sent.findIndex(({ delivery }) => !/^(queued|delivered)$/.test(delivery));
    if (this.#sent.length > REMEMBERED && oldest >= 0) this.#sent.splice(oldest, 1);
    this.#pump();
    this.#bell.ring();
    return sent;
  }

  find(message: string): Sent | undefined {
    return this.#sent.find((sent) => sent.message === message);
  }

  queued(): Sent[] {
    return this.#sent.filter(({ delivery }) => delivery === "queued");
  }

  takeBack(): Sent | undefined {
    const newest = this.#waiting().at(-1);
    if (newest) this.#mark([newest], "withdrawn");
    return newest;
  }

  /** Moves what is waiting to the editor, as Esc does with Pi's own queue. Returns how many. */
  withdrawQueued(): number {
    const waiting = this.#waiting();
    const ui = this.#present.ctx?.ui;
    if (waiting.length > 0 && ui) {
      const texts = [...waiting.map(({ text }) => text), ui.getEditorText()];
      ui.setEditorText(texts.filter(Boolean).join("\n\n"));
    }
    this.#mark(waiting, "withdrawn");
    return waiting.length;
  }

  /** What keeps Pi from starting on a prompt. */
  obstacle(): Obstacle | null {
    const { ctx, dialog } = this.#present;
    if (dialog) return "dialog";
    if (this.#core.reporter.record.reason === "compacting") return "compaction";
    return ctx && !ctx.isIdle() ? "run" : null;
  }

  #waiting(): Sent[] {
    return this.queued().filter(({ handedAt }) => !handedAt);
  }

  #handed(): Sent[] {
    return this.queued().filter(({ handedAt }) => handedAt);
  }

  #pump(): void {
    const [next] = [...this.#handed(), ...this.#waiting()];
    if (!next || !this.#present.ctx) return;
    // The record changes a moment before Pi is idle, and not at all if Pi drops a prompt.
    if (this.#core.reporter.record.status !== "running") this.#pumpIn(RETRY_MS);
    if (this.obstacle()) {
      if (next.handedAt) next.handedAt = performance.now();
    } else if (!next.handedAt) {
      this.#handing.run(next, () => this.#handOver(next, "followUp"));
    } else if (performance.now() - next.handedAt > UNCONFIRMED_AFTER_MS) {
      this.#mark([next], "unconfirmed");
    }
  }

  #pumpIn(ms: number): void {
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#pump(), ms).unref();
  }

  #handOver(sent: Sent, deliverAs: "steer" | "followUp"): void {
    sent.handedAt = performance.now();
    this.#pi.sendUserMessage(sent.text, { deliverAs });
  }

  async #queueInRun(prompts: Sent[], deliverAs: "steer" | "followUp"): Promise<void> {
    if (prompts.length === 0) return;
    for (const sent of prompts) this.#handOver(sent, deliverAs);
    const deadline = performance.now() + QUEUEING_MS;
    do await delay(1);
    while (!this.#present.ctx?.hasPendingMessages() && performance.now() < deadline);
  }

  #noteStart(text: string): void {
    const own = this.#handing.getStore();
    this.#handing.disable();
    const sent = this.#handed().find((sent) => sent === own || text.includes(sent.text));
    if (sent) this.#mark([sent], "delivered");
  }

  async #endTurn({ message, outcome, toolResults }: TurnEndEvent): Promise<void> {
    if (this.#sent.some(({ delivery }) => delivery === "delivered")) {
      const branch = this.#present.ctx?.sessionManager.getBranch() ?? [];
      this.#lastTurn = { reply: chatMessage(message), shared: promptsAwaitingAnswer(branch) > 1 };
    }
    if (outcome !== "completed") return;
    if (toolResults.length === 0) this.#answer(false);
    const steers = this.#waiting().filter(({ steer }) => steer);
    await this.#queueInRun(steers, "steer");
  }

  #settle(aborted: boolean): void {
    this.#answer(aborted);
    if (!aborted) return;
    // Pi itself has moved these to the editor.
    this.#mark(this.#handed(), "withdrawn");
    this.withdrawQueued();
  }

  #answer(aborted: boolean): void {
    const { reply, shared = false } = this.#lastTurn ?? {};
    this.#lastTurn = undefined;
    const open = this.#sent.filter(({ delivery }) => delivery === "delivered");
    for (const sent of open) {
      const outcome = aborted ? "aborted" : (reply?.outcome ?? "error");
      const { text = "", error, truncated = false } = reply ?? {};
      sent.answer = { outcome, text, error, truncated, shared };
    }
    this.#mark(open, "answered");
  }

  #mark(prompts: Sent[], delivery: Delivery): void {
    for (const sent of prompts) sent.delivery = delivery;
    this.#bell.ring();
  }
}
