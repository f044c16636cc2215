// Answers the daemon's `link.*` requests.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { ChangeSignal } from "../change-signal.ts";
import type { Core } from "../core.ts";
import { checkNotExpired, RpcError } from "../../runtime/errors.ts";
import type * as Wire from "../../runtime/protocol.d.ts";
import { heldError } from "../../runtime/comparison.ts";
import { restoredState } from "../restored.ts";
import { hasGoneOnSinceAnswer } from "./answers.ts";
import { ChatUpdates } from "./chat-updates.ts";
import { excerpt } from "./excerpt.ts";
import type { LiveState } from "./live-state.ts";
import { closingState, pendingWork } from "./pending.ts";
import { Prompts, type SentPrompt } from "./prompts.ts";

/** How long a request waits for its effect, so that the answer can tell of it. */
const EFFECT_TIMEOUT_MS = 2500;
const LONG_POLL_MS = 20_000;
/** While the model writes, viewers are told this often. */
const FRAME_MS = 30;
/** Pi has no event for some entries, such as the output of a `!command`. */
const POLL_INTERVAL_MS = 1000;
const QUEUED_PREVIEW_LENGTH = 200;

export class Link {
  readonly #pi: ExtensionAPI;
  readonly #core: Core;
  readonly #live: LiveState;
  readonly #changed: ChangeSignal;
  readonly #prompts: Prompts;
  readonly #updates: ChatUpdates;

  constructor(pi: ExtensionAPI, core: Core, live: LiveState) {
    this.#pi = pi;
    this.#core = core;
    this.#live = live;
    this.#changed = new ChangeSignal();
    this.#prompts = new Prompts(pi, core, live, this.#changed);
    let frame: NodeJS.Timeout | undefined;
    const emitSoon = () => {
      frame ??= setTimeout(() => {
        frame = undefined;
        this.#changed.emit();
      }, FRAME_MS).unref();
    };
    this.#updates = new ChatUpdates(pi, live.partialResults, emitSoon);
    core.reporter.onChange(emitSoon);
  }

  async send({ text, steer, expires_at }: Wire.LinkSend): Promise<Wire.Receipt> {
    if (closingState(this.#core).isExiting) {
      throw new RpcError("busy", "that Pi is being closed, and takes no more prompts");
    }
    this.#contextUnlessExpired(expires_at);
    if (closingState(this.#core).isClosing) {
      throw new RpcError("busy", "that Pi is ending its window, and takes no more prompts");
    }
    const { isHeld, reason } = restoredState(this.#core);
    if (isHeld) throw heldError("that Pi", reason);
    const sent = this.#prompts.add(text, steer);
    await this.#changed.waitUntil(
      () => sent.delivery !== "queued" || !sent.handedAt,
      EFFECT_TIMEOUT_MS,
    );
    return this.#receiptOf(sent);
  }

  async receipt({ message, seen }: Wire.LinkReceipt): Promise<Wire.Receipt> {
    const sent = this.#prompts.find(message);
    if (!sent) throw new RpcError("not_found", "that Pi knows of no such message");
    const hasChanged = () => {
      const { delivery, behind } = this.#receiptOf(sent);
      return delivery !== seen?.delivery || behind !== (seen.behind ?? null);
    };
    await this.#changed.waitUntil(hasChanged, LONG_POLL_MS);
    return this.#receiptOf(sent);
  }

  takeBack({ expires_at }: Wire.LinkTakeBack): Wire.TakenBack {
    this.#contextUnlessExpired(expires_at);
    const sent = this.#prompts.takeBack();
    return { taken: sent && { message: sent.message, text: sent.text, steer: sent.steer } };
  }

  async interrupt({ expires_at }: Wire.LinkInterrupt): Promise<Wire.Interrupted> {
    const ctx = this.#contextUnlessExpired(expires_at);
    const was_working = !ctx.isIdle();
    const withdrawn = this.#prompts.withdrawQueued();
    const lastRun = () => this.#core.reporter.record.last_run?.n;
    const runBefore = lastRun();
    if (was_working) {
      this.#core.reporter.apply({ type: "interrupt" });
      ctx.abort();
    }
    const behind = () => {
      const obstacle = this.#prompts.obstacle();
      // A background agent may already be at work on what was queued.
      const hasGoneOn = obstacle === "run" && lastRun() !== runBefore;
      return hasGoneOn ? null : obstacle;
    };
    const isStopping = () => ["run", "compaction"].includes(behind() ?? "");
    await this.#changed.waitUntil(() => !isStopping(), EFFECT_TIMEOUT_MS, FRAME_MS);
    return { was_working, withdrawn, behind: behind() };
  }

  read({ last }: Wire.LinkRead): Wire.Excerpt {
    const ctx = this.#contextUnlessExpired(Infinity);
    const branch = ctx.sessionManager.getBranch();
    const pending = pendingWork(this.#pi, this.#core, ctx);
    // A compaction or a `!command` is work too, but brings no new answer.
    const isAnswerDue =
      pending === "task" || pending === "message" || this.#prompts.obstacle() === "run";
    const outdated = isAnswerDue || hasGoneOnSinceAnswer(branch);
    return { ...excerpt(branch, last ?? undefined), outdated };
  }

  async follow({ after }: Wire.LinkFollow): Promise<Wire.ChatUpdate | null> {
    let update: Wire.ChatUpdate | null = null;
    const hasChanged = () => {
      const { ctx, dialog } = this.#live;
      // Between two sessions. The viewer asks again, of whichever load comes next.
      if (!ctx) return true;
      const queued = this.#prompts.queued().map(({ message, text, steer }) => {
        return { message, steer, text: text.slice(0, QUEUED_PREVIEW_LENGTH) };
      });
      update = this.#updates.since(after, ctx, { working: !ctx.isIdle(), queued, dialog });
      return update !== null;
    };
    await this.#changed.waitUntil(hasChanged, LONG_POLL_MS, POLL_INTERVAL_MS);
    if (!this.#live.ctx) await this.#changed.next(FRAME_MS);
    return update;
  }

  #contextUnlessExpired(expiry: number): ExtensionContext {
    checkNotExpired(expiry);
    if (this.#live.ctx) return this.#live.ctx;
    throw new RpcError("busy", "that Pi is changing its session; try again");
  }

  #receiptOf({ message, delivery, answer }: SentPrompt): Wire.Receipt {
    const obstacle = this.#prompts.obstacle();
    const isHeldUp = delivery === "queued" || (delivery === "delivered" && obstacle === "dialog");
    return {
      id: this.#core.id,
      message,
      delivery,
      answer: delivery === "answered" ? answer : undefined,
      behind: isHeldUp ? obstacle : null,
    };
  }
}
