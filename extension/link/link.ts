// Answers the daemon's `link.*` requests.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Bell } from "../change-signal.ts";
import type { Core } from "../core.ts";
import { RpcError } from "../errors.ts";
import type * as Wire from "../protocol.d.ts";
import { Follower } from "./follower.ts";
import { Prompts, type Sent } from "./prompts.ts";
import type { Present } from "./register.ts";
import { excerpt } from "../pi/messages.ts";

/** How long a request waits for its effect, so that the answer can tell of it. */
const EFFECT_MS = 2500;
const LONG_POLL_MS = 20_000;
/** While the model writes, viewers are told this often. */
const FRAME_MS = 30;
/** Pi has no event for some entries, such as the output of a `!command`. */
const GLANCE_MS = 1000;
const QUEUED_PREVIEW = 200;

export class Link {
  readonly #core: Core;
  readonly #present: Present;
  readonly #bell: Bell;
  readonly #prompts: Prompts;
  readonly #follower: Follower;

  constructor(pi: ExtensionAPI, core: Core, present: Present) {
    this.#core = core;
    this.#present = present;
    this.#bell = new Bell();
    this.#prompts = new Prompts(pi, core, present, this.#bell);
    let frame: NodeJS.Timeout | undefined;
    const ringSoon = () => {
      frame ??= setTimeout(() => {
        frame = undefined;
        this.#bell.ring();
      }, FRAME_MS).unref();
    };
    this.#follower = new Follower(pi, present.partialResults, ringSoon);
    core.reporter.onChange(ringSoon);
  }

  async send({ text, steer, expires_at }: Wire.LinkSend): Promise<Wire.Receipt> {
    this.#sessionBefore(expires_at);
    const sent = this.#prompts.add(text, steer);
    await this.#bell.until(() => sent.delivery !== "queued" || !sent.handedAt, EFFECT_MS);
    return this.#receiptOf(sent);
  }

  async receipt({ message, seen }: Wire.LinkReceipt): Promise<Wire.Receipt> {
    const sent = this.#prompts.find(message);
    if (!sent) throw new RpcError("not_found", "that Pi knows of no such message");
    const isNews = () => {
      const { delivery, behind } = this.#receiptOf(sent);
      return delivery !== seen?.delivery || behind !== (seen.behind ?? null);
    };
    await this.#bell.until(isNews, LONG_POLL_MS);
    return this.#receiptOf(sent);
  }

  takeBack({ expires_at }: Wire.LinkTakeBack): Wire.TakenBack {
    this.#sessionBefore(expires_at);
    const sent = this.#prompts.takeBack();
    return { taken: sent && { message: sent.message, text: sent.text, steer: sent.steer } };
  }

  async interrupt({ expires_at }: Wire.LinkInterrupt): Promise<Wire.Interrupted> {
    const ctx = this.#sessionBefore(expires_at);
    const was_working = !ctx.isIdle();
    const withdrawn = this.#prompts.withdrawQueued();
    if (was_working) ctx.abort();
    const isStopping = () => ["run", "compaction"].includes(this.#prompts.obstacle() ?? "");
    await this.#bell.until(() => !isStopping(), EFFECT_MS, FRAME_MS);
    return { was_working, withdrawn, behind: this.#prompts.obstacle() };
  }

  read({ last }: Wire.LinkRead): Wire.Excerpt {
    return excerpt(this.#sessionBefore(Infinity).sessionManager.getBranch(), last ?? undefined);
  }

  async follow({ after }: Wire.LinkFollow): Promise<Wire.ChatUpdate | null> {
    let update: Wire.ChatUpdate | null = null;
    const isNews = () => {
      const { ctx, dialog } = this.#present;
      // Between two sessions. The viewer asks again, of whichever load comes next.
      if (!ctx) return true;
      const queued = this.#prompts.queued().map(({ message, text, steer }) => {
        return { message, steer, text: text.slice(0, QUEUED_PREVIEW) };
      });
      update = this.#follower.since(after, ctx, { working: !ctx.isIdle(), queued, dialog });
      return update !== null;
    };
    await this.#bell.until(isNews, LONG_POLL_MS, GLANCE_MS);
    if (!this.#present.ctx) await this.#bell.next(FRAME_MS);
    return update;
  }

  #sessionBefore(expiry: number): ExtensionContext {
    if (Date.now() > expiry) throw new RpcError("timeout", "that Pi read the request too late");
    if (this.#present.ctx) return this.#present.ctx;
    throw new RpcError("busy", "that Pi is changing its session; try again");
  }

  #receiptOf({ message, delivery, answer }: Sent): Wire.Receipt {
    const obstacle = this.#prompts.obstacle();
    const isHeldUp = delivery === "queued" || (delivery === "delivered" && obstacle === "dialog");
    return { id: this.#core.id, message, delivery, answer, behind: isHeldUp ? obstacle : null };
  }
}
