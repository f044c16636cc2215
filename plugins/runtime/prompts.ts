// The prompts that were sent to this agent, and what has become of each.
//
// They wait here, not in the agent's own queue, which gives no receipt and takes nothing back.

import { messageOf, RpcError } from "./errors.ts";
import type { Answer, Obstacle, Receipt } from "./protocol.d.ts";
import type { Activity, EndedRun } from "./activity.ts";
import type { ChangeSignal } from "./change-signal.ts";
import { withinTextLimit } from "./excerpt.ts";
import { inBackground, type Agent } from "./host.ts";

/** The limit for the queue, and for the receipts that are kept. */
const MAX_PROMPTS = 100;
/** A prompt that an agent has taken, and that starts no run for this long, is given up. */
const UNCONFIRMED_AFTER_MS = 60_000;

export interface SentPrompt {
  readonly message: string;
  readonly text: string;
  readonly steer: boolean;
  delivery: Receipt["delivery"];
  isHandedOver: boolean;
  /** Why the agent would not take it. */
  refusal?: string;
  answer?: Answer;
}

export class Prompts {
  readonly #agent: Agent;
  readonly #activity: () => Activity;
  readonly #changed: ChangeSignal;
  readonly #sent: SentPrompt[] = [];
  /** The texts that were withdrawn, and that the editor has yet to take. */
  readonly #forEditor: string[] = [];
  #isFillingEditor = false;
  /** While the agent is being closed, it would end without answering a prompt. */
  isClosing = false;

  constructor(agent: Agent, activity: () => Activity, changed: ChangeSignal) {
    this.#agent = agent;
    this.#activity = activity;
    this.#changed = changed;
  }

  add(text: string, steer: boolean): SentPrompt {
    if (this.isClosing) {
      throw new RpcError(
        "busy",
        `that ${this.#agent.title} is being closed, and takes no more prompts`,
      );
    }
    if (this.queued().length >= MAX_PROMPTS) {
      throw new RpcError("busy", `that ${this.#agent.title} has ${MAX_PROMPTS} messages queued`);
    }
    const message = crypto.randomUUID();
    const sent: SentPrompt = { message, text, steer, delivery: "queued", isHandedOver: false };
    this.#sent.push(sent);
    const oldest = this.#sent.findIndex(
      ({ delivery }) => !["queued", "delivered"].includes(delivery),
    );
    if (this.#sent.length > MAX_PROMPTS && oldest >= 0) this.#sent.splice(oldest, 1);
    this.deliverNext();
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

  /** Moves what is waiting to the agent's editor. Returns how many. */
  withdrawQueued(): number {
    const waiting = this.#waiting();
    this.#forEditor.push(...waiting.map(({ text }) => text));
    inBackground(this.#fillEditor());
    this.#mark(waiting, "withdrawn");
    return waiting.length;
  }

  /** What was withdrawn, and is not in the editor yet. */
  forEditor(): readonly string[] {
    return this.#forEditor;
  }

  /** What keeps the agent from starting on a prompt. */
  obstacle(): Obstacle | null {
    const { dialog, work } = this.#activity();
    if (dialog) return "dialog";
    if (!work) return null;
    return work.kind === "compaction" ? "compaction" : "run";
  }

  onRunEnd(run: EndedRun): void {
    this.#answer(
      this.#sent.filter(({ delivery }) => delivery === "delivered"),
      run,
    );
    if (run.outcome === "aborted") this.withdrawQueued();
  }

  /** Call whenever the activity has changed. */
  deliverNext(): void {
    inBackground(this.#fillEditor());
    if (this.isClosing || this.queued().some(({ isHandedOver }) => isHandedOver)) return;
    const obstacle = this.obstacle();
    const mayGo = ({ steer }: SentPrompt) => !obstacle || (steer && obstacle === "run");
    const next = this.#waiting().find(mayGo);
    if (next) inBackground(this.#handOver(next, obstacle === "run"));
  }

  /** An editor takes nothing while a dialog covers it, so this is tried again at each change. */
  async #fillEditor(): Promise<void> {
    const texts = [...this.#forEditor];
    if (texts.length === 0 || this.#isFillingEditor || this.isClosing) return;
    this.#isFillingEditor = true;
    const isTaken = await this.#agent.appendToDraft(texts.join("\n\n")).catch(() => false);
    this.#isFillingEditor = false;
    if (isTaken) this.#forEditor.splice(0, texts.length);
    this.#changed.emit();
  }

  async #handOver(sent: SentPrompt, joinsRun: boolean): Promise<void> {
    sent.isHandedOver = true;
    const runBefore = this.#activity().lastRun?.n;
    // A steer that the run has missed starts the next run, and an ended run is then not its own.
    const hasEnded = () => !joinsRun && this.#activity().lastRun?.n !== runBefore;
    const isAtWork = () => this.#activity().work !== undefined;
    try {
      await this.#agent.submit(sent.text, joinsRun);
      await this.#changed.waitUntil(() => isAtWork() || hasEnded(), UNCONFIRMED_AFTER_MS);
    } catch (error) {
      sent.refusal = messageOf(error);
    }
    const { lastRun } = this.#activity();
    if (sent.refusal) this.#mark([sent], "unconfirmed");
    else if (isAtWork()) this.#mark([sent], "delivered");
    else if (lastRun && lastRun.n !== runBefore) this.#answer([sent], lastRun);
    else this.#mark([sent], "unconfirmed");
    this.deliverNext();
  }

  #answer(prompts: SentPrompt[], { outcome, text, error }: EndedRun): void {
    const shared = prompts.length > 1 || prompts.some(({ steer }) => steer);
    for (const sent of prompts) sent.answer = { outcome, error, shared, ...withinTextLimit(text) };
    this.#mark(prompts, "answered");
  }

  #waiting(): SentPrompt[] {
    return this.queued().filter(({ isHandedOver }) => !isHandedOver);
  }

  #mark(prompts: SentPrompt[], delivery: SentPrompt["delivery"]): void {
    for (const sent of prompts) sent.delivery = delivery;
    this.#changed.emit();
  }
}
