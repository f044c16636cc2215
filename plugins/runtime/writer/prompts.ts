// Delivers prompts to an agent that takes one with a call, and whose activity tells the rest.

import { inBackground, swallow } from "../error-log.ts";
import { messageOf, RpcError } from "../errors.ts";
import { withinTextLimit } from "../link/excerpt.ts";
import type { LinkParts } from "../link/handlers.ts";
import { hasFreshCommand, parseCommand, Prompts, type SentPrompt } from "../link/prompts.ts";
import type { EndedRun } from "../status/activity.ts";
import type { Controls } from "./adapter.ts";

/** A prompt that an agent has taken, and that starts no run for this long, is given up. */
const UNCONFIRMED_AFTER_MS = 60_000;
/** An agent does not say whether a command without output will start a run. One that does, begins within this. */
const RUN_BEGINS_WITHIN_MS = 2000;

export class SubmittedPrompts extends Prompts {
  readonly #controls: Controls;
  readonly #lastRun: () => EndedRun | undefined;
  readonly #forEditor: string[] = [];
  #isFillingEditor = false;

  constructor(parts: LinkParts, controls: Controls) {
    super(parts);
    this.#controls = controls;
    this.#lastRun = () => parts.reporter.activity.lastRun;
  }

  override forEditor(): readonly string[] {
    return this.#forEditor;
  }

  override forgetWithdrawn(): void {
    this.#forEditor.length = 0;
  }

  async checkCommand(name: string): Promise<void> {
    if ((await this.#controls.commands()).includes(name)) return;
    const cause = `has no command /${name}, or runs it only from its own editor`;
    throw new RpcError("refused", `that ${this.parts.agent.title} ${cause}`);
  }

  onRunEnd(run: EndedRun): void {
    const { agent, reporter } = this.parts;
    const isItsSession = (id?: string | null) => !id || !run.session || id === run.session;
    const its = this.delivered().filter(({ session }) => isItsSession(session));
    this.#answer(its, run);
    // If nothing runs now, the remaining prompts' runs have ended unseen, and no later run answers them.
    if (!agent.isWorking()) this.mark(this.delivered(), "unconfirmed");
    if (run.outcome === "aborted" && isItsSession(reporter.record.session_id)) {
      this.withdrawQueued();
    }
  }

  /** Call whenever the activity has changed. */
  deliverNext(): void {
    inBackground("editor", this.#fillEditor());
    if (this.parts.closing.isExiting || this.handed().length > 0) return;
    const obstacle = this.obstacle();
    if (!obstacle && hasFreshCommand(this.parts.sent, this.parts.clock.now())) return;
    const next = this.waiting().find(({ steer }) => !obstacle || (steer && obstacle === "run"));
    if (next?.isCommand) inBackground("command", this.#runCommand(next));
    else if (next) inBackground("prompt", this.#handOver(next, obstacle === "run"));
  }

  protected moveToEditor(texts: string[]): void {
    this.#forEditor.push(...texts);
    inBackground("editor", this.#fillEditor());
  }

  /** An editor takes nothing while a dialog covers it, so this is tried again at each change. */
  async #fillEditor(): Promise<void> {
    const texts = [...this.#forEditor];
    if (texts.length === 0 || this.#isFillingEditor || this.parts.closing.isExiting) return;
    this.#isFillingEditor = true;
    const isTaken = await this.#controls.appendToDraft(texts.join("\n\n")).catch(swallow("editor"));
    this.#isFillingEditor = false;
    if (isTaken) this.#forEditor.splice(0, texts.length);
    this.parts.changed.emit();
  }

  async #handOver(sent: SentPrompt, joinsRun: boolean): Promise<void> {
    const { agent, changed, clock } = this.parts;
    sent.handedAt = clock.now();
    this.tellOfChange();
    const runBefore = this.#lastRun()?.n;
    // A steer that the run has missed starts the next run, and an ended run is then not its own.
    const hasEnded = () => !joinsRun && this.#lastRun()?.n !== runBefore;
    try {
      await this.#controls.submit(sent.text, joinsRun);
      await changed.waitUntil(() => agent.isWorking() || hasEnded(), UNCONFIRMED_AFTER_MS);
    } catch (error) {
      sent.refusal = messageOf(error);
    }
    // A first prompt makes its session, so that is known only now.
    sent.session = this.parts.reporter.record.session_id;
    const lastRun = this.#lastRun();
    if (sent.refusal) this.mark([sent], "unconfirmed");
    else if (agent.isWorking()) this.mark([sent], "delivered");
    else if (lastRun && lastRun.n !== runBefore) this.#answer([sent], lastRun);
    else this.mark([sent], "unconfirmed");
    this.deliverNext();
  }

  async #runCommand(sent: SentPrompt): Promise<void> {
    const { agent, changed, clock } = this.parts;
    const { name, args } = parseCommand(sent.text);
    const isAnswered = () => sent.delivery === "answered";
    sent.handedAt = clock.now();
    this.mark([sent], "delivered");
    try {
      const text = await this.#controls.runCommand(name, args);
      const hasRun = () => isAnswered() || agent.isWorking();
      if (!text) await changed.waitUntil(hasRun, RUN_BEGINS_WITHIN_MS);
      // Some work, such as a compaction, ends with no answer.
      const isOver = () => isAnswered() || !agent.isWorking();
      await changed.waitUntil(isOver, Infinity, UNCONFIRMED_AFTER_MS);
      this.endCommand(sent, { text });
    } catch (error) {
      this.endCommand(sent, { error: messageOf(error) });
    }
    this.deliverNext();
  }

  #answer(prompts: SentPrompt[], { outcome, text, error }: EndedRun): void {
    const shared = prompts.length > 1 || prompts.some(({ steer }) => steer);
    for (const sent of prompts) sent.answer = { outcome, error, shared, ...withinTextLimit(text) };
    this.mark(prompts, "answered");
  }
}
