// The prompts that were sent to this agent, and what has become of each.
//
// They wait here, not in the agent's own queue, which gives no receipt and takes nothing back. A
// subclass knows when its agent can be handed one, and which answer is to it.

import { RpcError } from "../errors.ts";
import type { ChangeSignal } from "../events/change-signal.ts";
import type { Clock } from "../host.ts";
import type { Answer, Obstacle, QueuedMessage, Receipt } from "../protocol.d.ts";
import type { Reporter } from "../status/reporter.ts";
import type { Agent } from "./agent.ts";
import { withinTextLimit } from "./excerpt.ts";

/** The limit for the queue, and for the receipts that are kept. */
export const MAX_PROMPTS = 100;
/** A prompt that has started no run may only be held up by something slow, such as another extension. */
const MAY_YET_RUN_MS = 30_000;
const PREVIEW_LENGTH = 200;

/** Pi keeps its prompts through reloads and upgrades, so no key may be renamed. */
export interface SentPrompt {
  readonly message: string;
  readonly text: string;
  readonly steer: boolean;
  /** The text is a slash command. It is run once the agent is idle, and never joins a run. */
  readonly isCommand?: boolean;
  /** The agent is to expand the skill or the template that the text begins with. */
  readonly expands?: boolean;
  delivery: Receipt["delivery"];
  /** When the agent was given the prompt, if it has been. */
  handedAt?: number;
  /** The id of the session that it was given to, if that is known. */
  session?: string | null;
  /** Why the agent would not take the prompt. */
  refusal?: string;
  answer?: Answer;
}

export interface PromptParts {
  clock: Clock;
  agent: Pick<Agent, "title" | "isWorking" | "isAsking">;
  reporter: Pick<Reporter, "record" | "update" | "onChange">;
  changed: ChangeSignal;
  sent: SentPrompt[];
  closing: Ending;
}

/** While its process `isExiting`, or its profile's window `isClosing`, an agent would not answer a prompt. */
export interface Ending {
  isExiting?: boolean;
  isClosing?: boolean;
}

/** The prompts that may still start a run. */
export function outstanding(sent: SentPrompt[], now: number): SentPrompt[] {
  const mayYetRun = ({ delivery, refusal, handedAt = 0 }: SentPrompt) =>
    delivery === "unconfirmed" && !refusal && now - handedAt < MAY_YET_RUN_MS;
  return sent.filter((prompt) => prompt.delivery === "queued" || mayYetRun(prompt));
}

/** Whether a command has begun and not ended, and so may yet start a run. */
export function hasFreshCommand(sent: SentPrompt[], now: number): boolean {
  return sent.some(
    ({ isCommand, delivery, handedAt = 0 }) =>
      isCommand && delivery === "delivered" && now - handedAt < MAY_YET_RUN_MS,
  );
}

/** The name has no slash. */
export function parseCommand(text: string): { name: string; args: string } {
  const [word = ""] = text.split(/\s/, 1);
  return { name: word.slice(1), args: text.slice(word.length).trim() };
}

export abstract class Prompts {
  protected readonly parts: PromptParts;

  constructor(parts: PromptParts) {
    this.parts = parts;
  }

  /** Hands over whatever the agent can take now. */
  abstract deliverNext(): void;

  /** Refuses a command that the agent would not run from here. */
  abstract checkCommand(name: string): Promise<unknown>;

  /** Whether a text that begins with this name is a prompt, which can join a run. */
  isPrompt?(name: string): boolean;

  protected abstract moveToEditor(texts: string[]): void;

  /** What was withdrawn, and is not in the editor yet. */
  forEditor(): readonly string[] {
    return [];
  }

  /** Call once a person has been given those texts in another way. */
  forgetWithdrawn?(): void;

  checkNotClosing(): void {
    const { closing, agent } = this.parts;
    const doing = closing.isExiting ? "being closed" : closing.isClosing && "ending its window";
    if (!doing) return;
    throw new RpcError("busy", `that ${agent.title} is ${doing}, and takes no more prompts`);
  }

  add(
    text: string,
    steer: boolean,
    kind: Pick<SentPrompt, "isCommand" | "expands"> = {},
  ): SentPrompt {
    const { sent, agent } = this.parts;
    this.checkNotClosing();
    if (this.queued().length >= MAX_PROMPTS) {
      throw new RpcError("busy", `that ${agent.title} already has ${MAX_PROMPTS} messages queued`);
    }
    const prompt: SentPrompt = {
      message: crypto.randomUUID(),
      text,
      steer,
      ...kind,
      delivery: "queued",
    };
    sent.push(prompt);
    const oldest = sent.findIndex(({ delivery }) => !["queued", "delivered"].includes(delivery));
    if (sent.length > MAX_PROMPTS && oldest >= 0) sent.splice(oldest, 1);
    this.deliverNext();
    this.tellOfChange();
    return prompt;
  }

  find(message: string): SentPrompt | undefined {
    return this.parts.sent.find((sent) => sent.message === message);
  }

  queued(): SentPrompt[] {
    return this.parts.sent.filter(({ delivery }) => delivery === "queued");
  }

  /** The start of each queued prompt, for those who are attached. */
  previews(): QueuedMessage[] {
    return this.queued().map(({ message, text, steer }) => {
      return { message, steer, text: text.slice(0, PREVIEW_LENGTH) };
    });
  }

  /** The queued prompts that the agent has been given, and has not started on. */
  handed(): SentPrompt[] {
    return this.queued().filter(({ handedAt }) => handedAt);
  }

  takeBack(): SentPrompt | undefined {
    const newest = this.waiting().at(-1);
    if (newest) this.mark([newest], "withdrawn");
    return newest;
  }

  /** Moves what is waiting to the agent's editor. Returns how many. */
  withdrawQueued(): number {
    const waiting = this.waiting();
    if (waiting.length > 0) this.moveToEditor(waiting.map(({ text }) => text));
    this.mark(waiting, "withdrawn");
    return waiting.length;
  }

  /** What keeps the agent from starting on a prompt. */
  obstacle(): Obstacle | null {
    const { agent, reporter } = this.parts;
    if (agent.isAsking()) return "dialog";
    if (reporter.record.reason === "compacting") return "compaction";
    return agent.isWorking() ? "run" : null;
  }

  mark(prompts: SentPrompt[], delivery: SentPrompt["delivery"]): void {
    for (const sent of prompts) sent.delivery = delivery;
    this.tellOfChange();
  }

  /** Answers a command, unless a run has. */
  protected endCommand(sent: SentPrompt, { text = "", error }: Partial<Answer> = {}): void {
    if (sent.delivery === "answered") return;
    const outcome = error == null ? "completed" : "error";
    sent.answer ??= { outcome, error, shared: false, ...withinTextLimit(text) };
    this.mark([sent], "answered");
  }

  protected waiting(): SentPrompt[] {
    return this.queued().filter(({ handedAt }) => !handedAt);
  }

  protected delivered(): SentPrompt[] {
    return this.parts.sent.filter(({ delivery }) => delivery === "delivered");
  }

  protected tellOfChange(): void {
    this.parts.reporter.update({ queued: this.waiting().length || undefined });
    this.parts.changed.emit();
  }
}
