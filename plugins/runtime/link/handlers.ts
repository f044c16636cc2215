// Answers the `link.*` requests that every agent takes.

import { swallow } from "../error-log.ts";
import { RpcError } from "../errors.ts";
import type * as Wire from "../protocol.d.ts";
import { checkNotHeld, type Hold } from "../restore/hold.ts";
import { describeBackground } from "../status/activity.ts";
import { fits } from "../status/dialogs.ts";
import type { Reporter } from "../status/reporter.ts";
import type { Agent } from "./agent.ts";
import { excerpt, hasGoneOnSinceAnswer } from "./excerpt.ts";
import { checkNotExpired } from "./methods.ts";
import {
  outstanding,
  parseCommand,
  type PromptParts,
  type Prompts,
  type SentPrompt,
} from "./prompts.ts";
import { unsentTexts } from "./unsent.ts";

export const LONG_POLL_MS = 20_000;
/** An agent may have no event for the moment at which it is idle. */
const IDLE_POLL_MS = 30;
/** How far back the last answer is looked for. */
const MESSAGES_SEARCHED = 200;

export interface LinkParts extends PromptParts {
  agent: Agent;
  reporter: Reporter;
  hold: Hold;
}

/** Each public method answers the request of its name. */
export class LinkHandlers {
  readonly #parts: LinkParts;
  readonly #prompts: Prompts;
  /** What errors call the agent. */
  readonly #subject: string;
  /** The question that an answer is on its way to. */
  #beingAnswered?: string;

  constructor(parts: LinkParts, prompts: Prompts) {
    this.#parts = parts;
    this.#prompts = prompts;
    this.#subject = `that ${parts.agent.title}`;
  }

  send(request: Wire.LinkSend): Promise<Wire.Receipt> {
    return this.#prompt(request);
  }

  async #prompt({ text, steer, expires_at }: Wire.LinkSend, expands?: true): Promise<Wire.Receipt> {
    this.#checkMayPrompt(expires_at);
    // Even a steer is taken only once the present tool calls have ended.
    const isHeldUp = this.#prompts.obstacle() !== null;
    const sent = this.#prompts.add(text, steer, { expands });
    await this.#waitForEffect(() => isHeldUp || sent.delivery !== "queued" || !sent.handedAt);
    checkNotRefused(sent, this.#subject);
    return this.#receiptOf(sent);
  }

  async command({ text, steer, expires_at }: Wire.LinkCommand): Promise<Wire.Receipt> {
    const { name } = parseCommand(text);
    if (steer && this.#prompts.isPrompt?.(name)) {
      return this.#prompt({ text, steer, expires_at }, true);
    }
    this.#checkMayPrompt(expires_at);
    await this.#prompts.checkCommand(name);
    // The check has taken time.
    this.#checkMayPrompt(expires_at);
    const sent = this.#prompts.add(text, false, { isCommand: true });
    const isOver = () => sent.delivery !== "queued" && sent.delivery !== "delivered";
    await this.#waitForEffect(() => isOver() || this.#prompts.obstacle() !== null);
    return this.#receiptOf(sent);
  }

  async receipt({ message, seen }: Wire.LinkReceipt): Promise<Wire.Receipt> {
    const sent = this.#prompts.find(message);
    if (!sent) throw new RpcError("not_found", `${this.#subject} knows of no such message`);
    const hasChanged = () => {
      const { delivery, behind } = this.#receiptOf(sent);
      return delivery !== seen?.delivery || behind !== (seen.behind ?? null);
    };
    await this.#parts.changed.waitUntil(hasChanged, LONG_POLL_MS);
    return this.#receiptOf(sent);
  }

  take_back({ expires_at }: Wire.LinkTakeBack): Wire.TakenBack {
    this.#checkMayAct(expires_at);
    const sent = this.#prompts.takeBack();
    return { taken: sent && { message: sent.message, text: sent.text, steer: sent.steer } };
  }

  async interrupt({ expires_at }: Wire.LinkInterrupt): Promise<Wire.Interrupted> {
    this.#checkMayAct(expires_at);
    const { agent, reporter } = this.#parts;
    const was_working = agent.isWorking();
    const withdrawn = this.#prompts.withdrawQueued();
    const runBefore = reporter.record.last_run?.n;
    const dropped = agent.hasClosedEditor
      ? unsentTexts([...this.#prompts.forEditor()], "")
      : undefined;
    if (was_working) await agent.interrupt();
    if (dropped) this.#prompts.forgetWithdrawn?.();
    const behind = () => {
      const obstacle = this.#prompts.obstacle();
      // The agent may already be at work on what comes next.
      return obstacle === "run" && reporter.record.last_run?.n !== runBefore ? null : obstacle;
    };
    const hasStopped = () => !behind() || (behind() === "dialog" && agent.keepsDialogs === true);
    const isInEditor = () => withdrawn === 0 || this.#prompts.forEditor().length === 0;
    await this.#waitForEffect(() => (!was_working || hasStopped()) && isInEditor(), IDLE_POLL_MS);
    return { was_working, withdrawn, behind: behind(), editor_pending: !isInEditor(), dropped };
  }

  async read({ last }: Wire.LinkRead): Promise<Wire.Excerpt> {
    const { agent } = this.#parts;
    agent.checkReady?.();
    const all = await agent.messages(Math.max(1, last ?? MESSAGES_SEARCHED));
    const pending = agent.pending();
    // A compaction or a `!command` is work too, but brings no new answer.
    const isAnswerDue =
      pending === "task" || pending === "message" || this.#prompts.obstacle() === "run";
    const outdated = isAnswerDue || hasGoneOnSinceAnswer(all);
    return { ...excerpt(all, last ?? undefined), outdated };
  }

  dialog({ width }: Wire.LinkDialog): Wire.Question | null {
    return this.#parts.agent.question(width);
  }

  /** Nothing is awaited between the check and the answer, so of several answers exactly one wins. */
  async reply({ question, reply, expires_at }: Wire.LinkReply): Promise<Wire.Done> {
    const { agent, reporter } = this.#parts;
    const open = this.#openQuestion(question, expires_at);
    if (reply != null && open.kind === "custom") {
      throw new RpcError("invalid_params", "that dialog takes keys, not an answer");
    }
    if (reply != null && !fits(open, reply)) {
      throw new RpcError("invalid_params", `answer with one of: ${open.options.join(", ")}`);
    }
    const shown = reporter.record.question;
    this.#beingAnswered = question;
    try {
      await agent.answer(question, reply ?? undefined);
      if (await this.#waitForEffect(() => !shown || reporter.record.question !== shown)) return {};
      const fact = `${this.#subject} still shows the question, and may yet take the answer`;
      throw new RpcError("timeout", `${fact}; look at its pane`);
    } finally {
      if (this.#beingAnswered === question) this.#beingAnswered = undefined;
    }
  }

  press(request: Wire.LinkPress): Promise<Wire.Question | null> {
    const { kind } = this.#openQuestion(request.question, request.expires_at);
    const pressing = kind === "custom" && this.#parts.agent.press?.(request);
    if (!pressing) throw new RpcError("invalid_params", "that dialog takes an answer, not keys");
    return pressing;
  }

  async rename({ name, expires_at }: Wire.LinkRename): Promise<Wire.Done> {
    this.#checkMayAct(expires_at);
    const { agent, reporter } = this.#parts;
    const taken = await agent.rename(name);
    if (await this.#waitForEffect(() => (reporter.record.name ?? "") === taken)) return {};
    throw new RpcError("timeout", `${this.#subject} has not taken the name, but may still`);
  }

  async close({ force, dry_run, expires_at }: Wire.LinkClose): Promise<Wire.Closing> {
    const { agent, reporter, closing, sent, clock } = this.#parts;
    // Nothing is awaited after this, so no prompt comes between the checks and the close.
    const inEditor = await agent.draft();
    const draft = [inEditor, ...this.#prompts.forEditor()].filter(Boolean).join("\n\n");
    checkNotExpired(expires_at, this.#subject);
    // Before its first session, an agent has no restore entry that a signal would leave.
    if (reporter.record.session_id) agent.checkReady?.();
    const objection = !force && this.#objectionToClose(draft, inEditor !== undefined);
    if (objection) throw new RpcError("busy", `${objection}, or add --force`);
    const queued = outstanding(sent, clock.now());
    const texts = queued.map(({ text }) => text);
    if (dry_run) return { dropped: unsentTexts(texts, draft) };

    closing.isExiting = true;
    reporter.noteExit({ isOnPurpose: true });
    // The agent's own queue also has the prompts that it was handed a moment ago.
    const typed = queued
      .filter(({ handedAt }) => handedAt)
      .reduce((rest, { text }) => rest.replace(text, ""), agent.takeOwnQueue?.() ?? "");
    const dropped = unsentTexts([typed.trim(), ...texts], draft);
    this.#prompts.mark(queued, "withdrawn");
    // The answer goes first, since the link ends with the agent.
    new Promise((resolve) => resolve(agent.end())).catch((error: unknown) => {
      // The daemon reports that it is still there.
      closing.isExiting = false;
      reporter.update({ exit: undefined });
      swallow("close")(error);
    });
    return { dropped };
  }

  #objectionToClose(draft: string, seesEditor: boolean): string | undefined {
    const { agent, reporter } = this.#parts;
    const commands = describeBackground(reporter.activity);
    if (agent.isAsking()) return "it has a question open; answer that";
    if (agent.pending()) return "it is working; wait for it";
    if (commands) return `it still runs ${commands} in the background; stop that`;
    if (draft.trim()) return "it has an unsent draft; send or clear that";
    if (!seesEditor) return "it may have an unsent draft, which pictl cannot see; quit it yourself";
    return undefined;
  }

  #checkMayPrompt(expiresAt: number): void {
    this.#prompts.checkNotClosing();
    this.#checkMayAct(expiresAt);
    checkNotHeld(this.#parts.hold, this.#subject);
  }

  #checkMayAct(expiresAt: number): void {
    checkNotExpired(expiresAt, this.#subject);
    this.#parts.agent.checkReady?.();
  }

  #openQuestion(id: string, expiresAt: number): Wire.Question {
    checkNotExpired(expiresAt, this.#subject);
    const open = this.#parts.agent.question();
    // The id of a dialog that draws itself ends in a count of keys, which its agent checks.
    const stem = (id: string) => (open?.kind === "custom" ? id.split(".")[0] : id);
    if (!open || stem(open.id) !== stem(id) || this.#beingAnswered === id) {
      throw new RpcError("not_found", "that question is no longer open, so nothing was answered");
    }
    if (open.kind !== "in_pane") return open;
    throw new RpcError("refused", "that question cannot be answered from here; answer in its pane");
  }

  #receiptOf({ message, delivery, answer }: SentPrompt): Wire.Receipt {
    const obstacle = this.#prompts.obstacle();
    const isHeldUp = delivery === "queued" || (delivery === "delivered" && obstacle === "dialog");
    return {
      id: this.#parts.reporter.record.id,
      message,
      delivery,
      answer: delivery === "answered" ? answer : undefined,
      behind: isHeldUp ? obstacle : null,
    };
  }

  #waitForEffect(isMet: () => boolean, pollMs?: number): Promise<boolean> {
    return this.#parts.changed.waitUntil(isMet, this.#parts.agent.effectTimeoutMs, pollMs);
  }
}

export function checkNotRefused({ refusal }: SentPrompt, subject: string): void {
  if (refusal === undefined) return;
  throw new RpcError("invalid_params", `${subject} did not take the prompt: ${refusal}`);
}
