// Answers the daemon's `link.*` requests.

import { checkNoDraft, unsentTexts } from "./unsent.ts";
import { checkNotExpired, RpcError } from "./errors.ts";
import type * as Wire from "./protocol.d.ts";
import { heldError } from "./comparison.ts";
import { describeBackground } from "./activity.ts";
import type { ChangeSignal } from "./change-signal.ts";
import type { Checkout } from "./checkout.ts";
import { excerpt, isAnswer } from "./excerpt.ts";
import { inBackground, type Agent, type LiveRecord } from "./host.ts";
import type { RequestHandlers } from "./link.ts";
import type { Prompts, SentPrompt } from "./prompts.ts";
import type { Reporter } from "./reporter.ts";
import type { RestoreEntry } from "./restore-entry.ts";

/** The record's `can`. */
export const VERBS: LiveRecord["can"] = [
  "send",
  "interrupt",
  "read",
  "answer",
  "diff",
  "rename",
  "close",
];

/** How long a request waits for its effect, so that the answer can tell of it. The daemon waits for eight seconds. */
const EFFECT_TIMEOUT_MS = 6000;
const LONG_POLL_MS = 20_000;
/** How far back the last answer is looked for. */
const MESSAGES_SEARCHED = 200;

export interface Parts {
  agent: Agent;
  reporter: Reporter;
  prompts: Prompts;
  checkout: Checkout;
  entry: RestoreEntry;
  changed: ChangeSignal;
}

export class Requests {
  readonly #parts: Parts;
  readonly #onQueued: () => void;
  /** What errors call the agent. */
  readonly #subject: string;
  #firstPrompt?: SentPrompt;
  /** The question that an answer is on its way to. */
  #beingAnswered?: string;

  constructor(parts: Parts, onQueued: () => void) {
    this.#onQueued = onQueued;
    this.#parts = parts;
    this.#subject = `that ${parts.agent.title}`;
  }

  handlers(): RequestHandlers {
    return {
      "link.begin": (request) => this.#begin(request),
      "link.send": (request) => this.#send(request),
      "link.receipt": (request) => this.#receipt(request),
      "link.take_back": (request) => this.#takeBack(request),
      "link.pending": () => this.#pending(),
      "link.interrupt": (request) => this.#interrupt(request),
      "link.read": (request) => this.#read(request),
      "link.dialog": () => this.#parts.reporter.activity.dialog?.question ?? null,
      "link.reply": (request) => this.#reply(request),
      "link.base": (request) => this.#parts.checkout.counter.answer(request),
      "link.rename": (request) => this.#rename(request),
      "link.close": (request) => this.#close(request),
    };
  }

  #begin({ launch, prompt }: Wire.LinkBegin): Wire.Begun {
    const { reporter, prompts } = this.#parts;
    if (!reporter.record.launch) {
      reporter.update({ launch });
      if (prompt) this.#firstPrompt = prompts.add(prompt, false);
    }
    if (this.#firstPrompt) this.#checkNotRefused(this.#firstPrompt);
    return { delivery: this.#firstPrompt?.delivery ?? null };
  }

  async #send({ text, steer, expires_at }: Wire.LinkSend): Promise<Wire.Receipt> {
    checkNotExpired(expires_at, this.#subject);
    const { record, activity } = this.#parts.reporter;
    if (record.held) throw heldError(this.#subject, activity.dialog?.summary);
    const sent = this.#parts.prompts.add(text, steer);
    if (!sent.isHandedOver) this.#onQueued();
    // A steer is taken only once the present tool calls have ended.
    const isHeldUp = () => !sent.isHandedOver || (steer && this.#parts.prompts.obstacle() !== null);
    await this.#waitForEffect(() => sent.delivery !== "queued" || isHeldUp());
    this.#checkNotRefused(sent);
    return this.#receiptOf(sent);
  }

  async #receipt({ message, seen }: Wire.LinkReceipt): Promise<Wire.Receipt> {
    const sent = this.#parts.prompts.find(message);
    if (!sent) throw new RpcError("not_found", `${this.#subject} knows of no such message`);
    const hasChanged = () => {
      const { delivery, behind } = this.#receiptOf(sent);
      return delivery !== seen?.delivery || behind !== (seen.behind ?? null);
    };
    await this.#parts.changed.waitUntil(hasChanged, LONG_POLL_MS);
    return this.#receiptOf(sent);
  }

  #takeBack({ expires_at }: Wire.LinkTakeBack): Wire.TakenBack {
    checkNotExpired(expires_at, this.#subject);
    const sent = this.#parts.prompts.takeBack();
    return { taken: sent && { message: sent.message, text: sent.text, steer: sent.steer } };
  }

  #pending(): Wire.Pending | null {
    const { reporter, prompts } = this.#parts;
    if (prompts.queued().length > 0) return "message";
    return reporter.activity.work ? "run" : null;
  }

  async #interrupt({ expires_at }: Wire.LinkInterrupt): Promise<Wire.Interrupted> {
    checkNotExpired(expires_at, this.#subject);
    const { agent, reporter, prompts } = this.#parts;
    const was_working = reporter.activity.work !== undefined;
    const withdrawn = prompts.withdrawQueued();
    if (was_working) await agent.interrupt();
    const isInEditor = () => withdrawn === 0 || prompts.forEditor().length === 0;
    await this.#waitForEffect(() => (!was_working || prompts.obstacle() === null) && isInEditor());
    return { was_working, withdrawn, behind: prompts.obstacle(), editor_pending: !isInEditor() };
  }

  async #read({ last }: Wire.LinkRead): Promise<Wire.Excerpt> {
    const all = await this.#parts.agent.messages(Math.max(1, last ?? MESSAGES_SEARCHED));
    const latest = all.findLast(({ role }) => role !== "note");
    const hasGoneOn = latest !== undefined && !isAnswer(latest);
    return { ...excerpt(all, last ?? undefined), outdated: hasGoneOn || this.#pending() !== null };
  }

  async #reply({ question, reply, expires_at }: Wire.LinkReply): Promise<Wire.Done> {
    checkNotExpired(expires_at, this.#subject);
    const { agent, reporter } = this.#parts;
    const open = reporter.activity.dialog?.question;
    if (open?.id !== question || this.#beingAnswered === question) {
      throw new RpcError("not_found", "that question is no longer open, so nothing was answered");
    }
    if (open.kind === "in_pane") {
      throw new RpcError(
        "refused",
        `${agent.title} takes an answer to that question only in its pane`,
      );
    }
    if (typeof reply === "string" && !open.options.includes(reply)) {
      throw new RpcError("invalid_params", `answer with one of: ${open.options.join(", ")}`);
    }
    this.#beingAnswered = question;
    try {
      await agent.answer(question, reply ?? undefined);
      const hasClosed = () => reporter.activity.dialog?.question.id !== question;
      if (await this.#waitForEffect(hasClosed)) return {};
      throw new RpcError(
        "timeout",
        `${this.#subject} still shows the question, and may yet take the answer; look at its pane`,
      );
    } finally {
      if (this.#beingAnswered === question) this.#beingAnswered = undefined;
    }
  }

  async #rename({ name, expires_at }: Wire.LinkRename): Promise<Wire.Done> {
    checkNotExpired(expires_at, this.#subject);
    const { agent, reporter } = this.#parts;
    await agent.rename(name);
    if (await this.#waitForEffect(() => reporter.record.name === name)) return {};
    throw new RpcError("timeout", `${this.#subject} has not taken the name, but may still`);
  }

  async #close({ force, dry_run, expires_at }: Wire.LinkClose): Promise<Wire.Closing> {
    const { agent, reporter, prompts } = this.#parts;
    // Nothing is awaited after this, so no prompt comes between the checks and the close.
    const inEditor = await agent.draft();
    const draft = [inEditor, ...prompts.forEditor()].filter(Boolean).join("\n\n");
    checkNotExpired(expires_at, this.#subject);
    if (!force && reporter.activity.dialog) {
      throw new RpcError("busy", "it has a question open; answer that, or add --force");
    }
    if (!force && this.#pending()) {
      throw new RpcError("busy", "it is working; wait for it, or add --force");
    }
    const commands = describeBackground(reporter.activity);
    if (!force && commands) {
      throw new RpcError(
        "busy",
        `it still runs ${commands} in the background; stop that, or add --force`,
      );
    }
    if (!force) checkNoDraft(draft);
    // The answer goes first, since the link ends with the agent.
    if (!dry_run) inBackground(this.#end());
    const queued = prompts.queued().map(({ text }) => text);
    return { dropped: unsentTexts(queued, draft) };
  }

  async #end(): Promise<void> {
    const { agent, reporter, prompts, entry } = this.#parts;
    prompts.isClosing = true;
    try {
      await entry.end({ isOnPurpose: true });
      await agent.end(reporter.record.pid);
    } catch {
      // The daemon reports that it is still there.
      prompts.isClosing = false;
    }
  }

  #receiptOf({ message, delivery, answer }: SentPrompt): Wire.Receipt {
    const { reporter, prompts } = this.#parts;
    const obstacle = prompts.obstacle();
    const isHeldUp = delivery === "queued" || (delivery === "delivered" && obstacle === "dialog");
    return {
      id: reporter.record.id,
      message,
      delivery,
      answer,
      behind: isHeldUp ? obstacle : null,
    };
  }

  #waitForEffect(condition: () => boolean): Promise<boolean> {
    return this.#parts.changed.waitUntil(condition, EFFECT_TIMEOUT_MS);
  }

  #checkNotRefused({ refusal }: SentPrompt): void {
    if (refusal === undefined) return;
    throw new RpcError("invalid_params", `${this.#subject} did not take the prompt: ${refusal}`);
  }
}
