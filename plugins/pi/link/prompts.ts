// Hands prompts over to Pi, each at the last moment: at once when it is idle, a steer between turns,
// and a follow-up as the run ends.

import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as delay } from "node:timers/promises";
import type {
  ExtensionAPI,
  ExtensionContext,
  ExtensionUIContext,
  TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { inBackground } from "../../runtime/error-log.ts";
import { messageOf } from "../../runtime/errors.ts";
import {
  hasFreshCommand,
  parseCommand,
  Prompts,
  type PromptParts,
  type SentPrompt,
} from "../../runtime/link/prompts.ts";
import type { ChatMessage } from "../../runtime/protocol.d.ts";
import { textOf, toChatMessage } from "../api/messages.ts";
import { prependToEditor, printAtExit } from "../api/notify.ts";
import { runExtensionCommand } from "../private/run-command.ts";
import { count } from "../text.ts";
import { isSharedAnswer } from "./answers.ts";
import { findCommand, isCommandOfPi } from "./commands.ts";
import { betweenSessions } from "./pending.ts";

/** Pi says nothing when it drops a prompt, so one that starts no run for this long is given up. */
const UNCONFIRMED_AFTER_MS = 5000;
const RETRY_INTERVAL_MS = 100;
/** How long a run is held for other extensions' input handlers to pass a prompt on. */
const QUEUEING_TIMEOUT_MS = 250;

/** What the link has to know from before anyone first talked to this Pi. */
export interface LiveState {
  /** Absent between two sessions. */
  ctx?: ExtensionContext;
  /** What each running tool has given so far, by its call's id. */
  partialResults: Map<string, unknown>;
  /** The session is still being set up, and may yet lack tools, such as those of its profile. */
  isStarting?: boolean;
}

export class PiPrompts extends Prompts {
  readonly #pi: ExtensionAPI;
  readonly #live: LiveState;
  /** The editor of the session that is ending. */
  #ui?: ExtensionUIContext;
  /** Tells our prompt from any other, even after another extension has rewritten it. */
  readonly #beingHandedOver = new AsyncLocalStorage<SentPrompt>();
  #lastTurn?: { reply?: ChatMessage; shared: boolean };
  #retryTimer?: NodeJS.Timeout;

  constructor(parts: PromptParts, pi: ExtensionAPI, live: LiveState) {
    super(parts);
    this.#pi = pi;
    this.#live = live;
    parts.reporter.onChange(({ status }) => {
      if (status !== "running") this.#releaseAnswers();
      this.#deliverIn(0);
    });
    pi.on("turn_start", () => this.#releaseAnswers());
    pi.on("message_start", ({ message }) => {
      if (message.role === "user") this.#onPromptStart(textOf(message.content));
    });
    pi.on("turn_end", (event) => this.#onTurnEnd(event));
    pi.on("agent_before_settle", async ({ outcome }) => {
      const [next] = this.waiting();
      if (outcome !== "completed" || !next || next.isCommand) return;
      await this.#queueInRun([next], "followUp");
    });
    pi.on("agent_settled", ({ aborted }) => this.#onSettled(aborted));
    pi.on("session_shutdown", ({ reason }, ctx) => {
      if (reason === "quit") this.#giveUpQueued(ctx);
      this.#ui = ctx.ui;
      // A command may end its own session. One whose run was cut short has been told so by now.
      const commands = this.delivered().filter(({ isCommand }) => isCommand);
      if (ctx.isIdle()) for (const sent of commands) this.endCommand(sent);
      this.#onSettled(true);
    });
  }

  override withdrawQueued(): number {
    return this.#keepsQueue() ? 0 : super.withdrawQueued();
  }

  async checkCommand(name: string): Promise<void> {
    // Extensions may still be adding theirs.
    if (this.#live.isStarting) throw betweenSessions();
    await findCommand(this.#pi, name);
  }

  override isPrompt(name: string): boolean {
    return !isCommandOfPi(this.#pi, name);
  }

  /** Pi's Esc moves its own queue to the editor too. */
  protected moveToEditor(texts: string[]): void {
    const ui = this.#live.ctx?.ui ?? this.#ui;
    if (ui) prependToEditor(ui, texts);
  }

  /** Nobody sees a background agent's editor, so it goes on to what is queued when it is interrupted. */
  #keepsQueue(): boolean {
    return this.parts.reporter.record.profile?.role === "agent";
  }

  deliverNext(): void {
    const [next] = [...this.handed(), ...this.waiting()];
    if (!next || !this.#live.ctx) return;
    // The record changes a moment before Pi is idle, and not at all if Pi drops a prompt.
    if (this.parts.reporter.record.status !== "running") this.#deliverIn(RETRY_INTERVAL_MS);
    const isBehindCommand = hasFreshCommand(this.parts.sent, performance.now());
    if (this.obstacle() || this.#live.isStarting || isBehindCommand) {
      // The time for which Pi cannot start does not count against the prompt.
      if (next.handedAt) next.handedAt = performance.now();
    } else if (!next.handedAt && next.isCommand) {
      inBackground("command", this.#runCommand(next, this.#live.ctx));
    } else if (!next.handedAt) {
      this.#beingHandedOver.run(next, () => this.#handOver(next, "followUp"));
    } else if (performance.now() - next.handedAt > UNCONFIRMED_AFTER_MS) {
      this.mark([next], "unconfirmed");
    }
  }

  #deliverIn(ms: number): void {
    clearTimeout(this.#retryTimer);
    this.#retryTimer = setTimeout(() => this.deliverNext(), ms).unref();
  }

  #handOver(sent: SentPrompt, deliverAs: "steer" | "followUp"): void {
    sent.handedAt = performance.now();
    const expansion = sent.expands && { expandPromptTemplates: true };
    this.#pi.sendUserMessage(sent.text, { deliverAs, ...expansion });
  }

  async #runCommand(sent: SentPrompt, ctx: ExtensionContext): Promise<void> {
    const { name, args } = parseCommand(sent.text);
    sent.handedAt = performance.now();
    try {
      // It may have gone while it waited.
      const { source } = await findCommand(this.#pi, name);
      if (sent.delivery !== "queued") return;
      if (source === "extension") {
        this.mark([sent], "delivered");
        await runExtensionCommand(ctx, name, args);
        this.endCommand(sent);
        return;
      }
      const options = { deliverAs: "followUp", expandPromptTemplates: true } as const;
      const expand = () => this.#pi.sendUserMessage(`/${name} ${args}`.trim(), options);
      this.#beingHandedOver.run(sent, expand);
    } catch (error) {
      this.endCommand(sent, { error: messageOf(error) });
    }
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
    const handed = this.handed();
    const isIt = (sent: SentPrompt) => sent === own || text.includes(sent.text);
    // An expanded template may have none of the typed text. Pi starts prompts in order, so it is the first such one.
    const sent = late ?? handed.find(isIt) ?? handed.find(({ expands }) => expands);
    if (sent) this.mark([sent], "delivered");
  }

  async #onTurnEnd({ message, outcome, toolResults }: TurnEndEvent): Promise<void> {
    if (this.delivered().length > 0) {
      const branch = this.#live.ctx?.sessionManager.getBranch() ?? [];
      this.#lastTurn = { reply: toChatMessage(message), shared: isSharedAnswer(branch) };
    }
    if (outcome !== "completed") return;
    if (toolResults.length === 0) this.#noteAnswer(false);
    // A turn whose tool was interrupted counts as completed, but its run would answer no steer.
    if (this.#live.ctx?.signal?.aborted) return;
    const steers = this.waiting().filter(({ steer }) => steer);
    await this.#queueInRun(steers, "steer");
  }

  #onSettled(aborted: boolean): void {
    this.#noteAnswer(aborted);
    this.#releaseAnswers();
    if (!aborted || this.#keepsQueue()) return;
    // Pi itself has moved these to the editor.
    this.mark(this.handed(), "withdrawn");
    this.withdrawQueued();
  }

  /** The editor ends with Pi, so the terminal gets the prompts that were queued. */
  #giveUpQueued({ mode, ui }: ExtensionContext): void {
    if (mode !== "tui") return;
    // A quit first aborts the run, which moves them to the editor.
    const inEditor = ui.getEditorText();
    const queued = this.parts.sent.filter(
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
    for (const sent of this.delivered()) {
      const outcome = aborted ? "aborted" : (reply?.outcome ?? "error");
      const { text = "", error, truncated = false } = reply ?? {};
      sent.answer ??= { outcome, text, error, truncated, shared };
    }
  }

  /** A sender is told once Pi has settled or gone on to other work, so that the list agrees with it. */
  #releaseAnswers(): void {
    const ready = this.delivered().filter(({ answer }) => answer);
    if (ready.length > 0) this.mark(ready, "answered");
  }
}
