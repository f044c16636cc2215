// Runs any action that a row offers: asks for its lines, calls, and asks again until it is done.

import { spawn } from "node:child_process";
import { json } from "node:stream/consumers";
import { once } from "node:events";
import { messageOf } from "../../runtime/errors.ts";
import type { Ask, Offer, RunAction, Step } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";
import type { PickerControls } from "../ui/picker/picker.ts";
import { isSubmit, type Desk } from "../ui/text-box.ts";
import { Form, type Answers } from "./form.ts";
import { isKey } from "./keymap.ts";

/** An agent has this long to exit, and git to remove its worktree. */
const POLICY = { timeoutMs: 5 * 60_000 };

/** An action that is being typed for, or called. */
interface Attempt {
  offer: Offer;
  request: RunAction;
  form?: Form;
  onDone?: () => void;
}

/** What an action came to. */
export interface Outcome {
  lines: string[];
  isFailure: boolean;
}

export class Actions {
  readonly #core: Core;
  readonly #picker: PickerControls;
  readonly #isAnswering: () => boolean;
  readonly #onEnd: (outcome: Outcome) => void;
  readonly #desk: Desk;
  #entry?: Attempt;
  #drafts: Record<string, Answers | undefined> = {};
  #isOpen = true;
  /** An outcome of several lines, such as the end of a failed check's output. It stays until it is closed. */
  report?: Outcome;
  /** The call that may yet ask for a consent, and meanwhile has the keys. */
  #awaited?: RunAction;

  constructor(
    core: Core,
    picker: PickerControls,
    desk: Desk,
    isAnswering: () => boolean,
    onEnd: (outcome: Outcome) => void,
  ) {
    this.#core = core;
    this.#picker = picker;
    this.#isAnswering = isAnswering;
    this.#onEnd = onEnd;
    this.#desk = desk;
    // The list says why the daemon cannot be reached.
    this.#takeLeftBehind().catch(() => undefined);
  }

  get form(): Form | undefined {
    return this.#entry?.form;
  }

  get hasKeys(): boolean {
    return this.#entry !== undefined || this.#awaited !== undefined;
  }

  handleInput(data: string): void {
    const entry = this.#entry;
    if (entry && isSubmit(data)) {
      this.#entry = undefined;
      this.report = undefined;
      this.#start(entry);
    } else if (isKey(data, "escape", "ctrl+c")) {
      if (entry) this.#keepDraft(entry);
      if (entry?.offer.draft && entry.form?.typed) this.#picker.showNotice("the draft is kept");
      this.#entry = undefined;
      this.report = undefined;
      this.#awaited = undefined;
    } else if (entry?.form?.moveFocus(data)) {
      this.#fetchChoices(entry);
    } else {
      const refusal = entry?.form?.handleInput(data);
      if (refusal) this.#picker.showFailure(refusal);
    }
  }

  begin(offer: Offer, id: string | undefined, onDone?: () => void): void {
    this.report = undefined;
    const attempt = {
      offer,
      request: { action: offer.action, id, answers: offer.answers },
      onDone,
    };
    if (!this.#ask(attempt, offer.asks, this.#drafts[offer.draft ?? ""])) this.#start(attempt);
  }

  /** The dashboard has closed, so what is being typed becomes a draft. */
  leave(): void {
    this.#isOpen = false;
    if (this.#entry) this.#keepDraft(this.#entry);
  }

  async #takeLeftBehind(): Promise<void> {
    const { drafts, failures = [] } = await this.#core.daemon.request("dashboard.open", {});
    this.#drafts = { ...drafts, ...this.#drafts };
    if (failures.length === 0) return;
    const lines = failures.flatMap((failure) => failure.split("\n"));
    this.#tell({ lines: ["After you had left the dashboard:", ...lines], isFailure: true });
  }

  /** Returns false if there is nothing to ask. */
  #ask(attempt: Attempt, [first, ...fields]: Ask[], draft?: Answers): boolean {
    if (!first) return false;
    this.#entry = { ...attempt, form: new Form([first, ...fields], this.#desk, draft) };
    if (fields.length > 0) this.#fetchChoices(this.#entry);
    this.#picker.redraw();
    return true;
  }

  /** A form works without them. */
  #fetchChoices({ request, form }: Attempt): void {
    const answers = { ...request.answers, ...form?.answers };
    const show = (step: Step) => {
      if (step.step === "ask") form?.takeChoices(step.asks);
      this.#picker.redraw();
    };
    runByPictl(this.#core, { action: "choices", answers }).then(show, () => undefined);
  }

  /** The daemon has it for the next dashboard. Text that is being sent leaves none. */
  #keepDraft({ offer: { draft }, form }: Attempt, isSent = false): void {
    if (form?.typed && form.first.ask.is_multiline) this.#desk.earlier.push(form.typed);
    const kept = form?.typed && !isSent ? form.answers : undefined;
    // A draft that was never seen here is not this dashboard's to forget.
    if (!draft || !(kept ?? this.#drafts[draft])) return;
    const answers = kept ?? {};
    this.#drafts[draft] = kept;
    this.#core.daemon
      .request("dashboard.leave", { drafts: { [draft]: answers } })
      .catch((error: unknown) => this.#picker.showFailure(messageOf(error)));
  }

  #start(attempt: Attempt): void {
    this.#keepDraft(attempt, true);
    this.#call(attempt).catch((error: unknown) => this.#picker.showFailure(messageOf(error)));
  }

  async #call(attempt: Attempt): Promise<void> {
    const { offer, form } = attempt;
    const answers = { ...attempt.request.answers, ...form?.answers };
    const request = { ...attempt.request, answers };
    this.#picker.showNotice(offer.progress ?? undefined);
    // A form is followed by no consent.
    if (offer.may_ask && !form?.hasFields) this.#awaited = request;
    const answer =
      offer.by === "pictl"
        ? runByPictl(this.#core, request)
        : this.#core.daemon.request("actions.run", request, POLICY);
    const step = await answer.catch((error: unknown) => messageOf(error));
    const isAwaited = this.#awaited === request && this.#isOpen;
    if (this.#awaited === request) this.#awaited = undefined;

    // A line opens only where the keys are free for it, and a consent only where it is awaited.
    const isFree = this.#isOpen && !this.hasKeys && !this.#isAnswering();
    const lost = form?.typed ? `\nYou had typed: ${form.typed}` : "";
    if (typeof step === "string") {
      const [cause = "", ...details] = step.split("\n");
      if (!isFree) this.#keepDraft(attempt);
      else if (form?.typed) this.#entry = attempt;
      this.#tell({ lines: [isFree ? cause : cause + lost, ...details], isFailure: true });
    } else if (step.step === "done") {
      if (step.has_failed) this.#keepDraft(attempt);
      if (step.message) attempt.onDone?.();
      const lines = step.message ? [step.message, ...step.details] : [];
      this.#tell({ lines, isFailure: step.has_failed ?? false });
    } else if (isAwaited || (isFree && !step.asks.some((ask) => ask.is_consent))) {
      this.#picker.showNotice(undefined);
      this.#ask({ ...attempt, request: { ...request, answers: step.answers } }, step.asks);
    } else {
      this.#keepDraft(attempt);
      const failure = `${offer.action} has stopped, because it has a further question${lost}`;
      this.#tell({ lines: [failure, ...step.asks.flatMap((ask) => ask.warning)], isFailure: true });
    }
  }

  #tell(outcome: Outcome): void {
    const { lines, isFailure } = outcome;
    if (lines.length > 1) this.report = outcome;
    // A report waits for an answer to end, so until then its first line is the notice.
    if (lines.length > 1 && !this.#isAnswering()) this.#picker.showNotice(undefined);
    else if (isFailure) this.#picker.showFailure(lines[0] ?? "");
    else this.#picker.showNotice(lines[0]);
    this.#onEnd(outcome);
  }
}

/** `pictl act` has this Pi's environment, and goes on if the dashboard or this Pi is closed. */
async function runByPictl({ install, home, daemon }: Core, request: RunAction): Promise<Step> {
  const child = spawn(install.pictl, ["act"], {
    env: { ...process.env, PICTL_HOME: home.root, PICTL_PARENT: undefined },
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  await once(child, "spawn");
  // Without this it counts as the agent's command. If it fails, an action that needs a person says so.
  if (child.pid) await daemon.request("people.vouch", { pid: child.pid }).catch(() => undefined);
  // A command that fails need not read its input.
  child.stdin.on("error", () => undefined).end(JSON.stringify(request));
  const answer = await json(child.stdout).catch(() => undefined);
  const { result, error } = (answer ?? {}) as { result?: Step; error?: { message: string } };
  if (!result) throw new Error(error?.message ?? "`pictl act` gave no answer; run: pictl doctor");
  return result;
}
