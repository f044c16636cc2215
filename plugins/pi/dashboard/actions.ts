// Runs any action that a row offers: asks for its lines, calls, and asks again until it is done.

import { spawn } from "node:child_process";
import { json } from "node:stream/consumers";
import { once } from "node:events";
import { Input, matchesKey } from "@earendil-works/pi-tui";
import { messageOf } from "../../runtime/errors.ts";
import type { Ask, Offer, RunAction, Step } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";
import type { Prompt } from "../ui/picker/panel.ts";
import type { PickerControls } from "../ui/picker/picker.ts";
import { typeInto } from "../ui/typing.ts";
import { END_KEY } from "./answer.ts";

/** An agent has this long to exit, and git to remove its worktree. */
const POLICY = { timeoutMs: 5 * 60_000 };

/** A line that is being typed. */
interface Entry extends Prompt {
  /** The lines that take the place of the preview. */
  warning: string[];
  /** Esc gives nothing. */
  end(text: string | undefined): void;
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
  entry?: Entry;
  /** An outcome of several lines, such as the end of a failed check's output. It stays until it is closed. */
  report?: Outcome;
  /** The call that may yet ask for a consent, and meanwhile has the keys. */
  #awaited?: RunAction;

  constructor(
    core: Core,
    picker: PickerControls,
    isAnswering: () => boolean,
    onEnd: (outcome: Outcome) => void,
  ) {
    this.#core = core;
    this.#picker = picker;
    this.#isAnswering = isAnswering;
    this.#onEnd = onEnd;
  }

  get hasKeys(): boolean {
    return this.entry !== undefined || this.#awaited !== undefined;
  }

  handleInput(data: string): void {
    const { entry } = this;
    const isEnter = entry !== undefined && matchesKey(data, "enter");
    if (isEnter || matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) {
      this.entry = undefined;
      this.report = undefined;
      this.#awaited = undefined;
      entry?.end(isEnter ? entry.input.getValue() : undefined);
    } else if (entry) {
      const refusal = typeInto(entry.input, data);
      if (refusal) this.#picker.showFailure(refusal);
    }
  }

  begin(offer: Offer, id: string | undefined): void {
    this.report = undefined;
    this.#ask(offer, { action: offer.action, id, answers: offer.answers }, offer.asks);
  }

  /** Each next line opens within the key that ended the last, so that no key gets to the filter. */
  #ask(offer: Offer, request: RunAction, asks: Ask[], asked: Ask[] = []): void {
    const [ask, ...rest] = asks;
    if (!ask) {
      this.#call(offer, request, asked).catch((error: unknown) =>
        this.#picker.showFailure(messageOf(error)),
      );
      return;
    }
    const input = new Input();
    input.setValue(ask.text);
    input.handleInput(END_KEY);
    const end = (text: string | undefined) => {
      if (text === undefined) return;
      const answers = { ...request.answers, [ask.name]: text };
      this.#ask(offer, { ...request, answers }, rest, [...asked, { ...ask, text }]);
    };
    const { label, hint, warning } = ask;
    this.entry = { label: `${label} › `, placeholder: hint, input, warning, end };
    this.#picker.redraw();
  }

  async #call(offer: Offer, request: RunAction, asked: Ask[]): Promise<void> {
    this.#picker.showNotice(offer.progress ?? undefined);
    if (offer.may_ask) this.#awaited = request;
    const answer =
      offer.by === "pictl"
        ? runByPictl(this.#core, request)
        : this.#core.daemon.request("actions.run", request, POLICY);
    const step = await answer.catch((error: unknown) => messageOf(error));
    const isAwaited = this.#awaited === request;
    if (isAwaited) this.#awaited = undefined;

    // A line opens only where the keys are free for it, and a consent only where it is awaited.
    const isFree = !this.hasKeys && !this.#isAnswering();
    const typed = asked.filter((ask) => !ask.is_consent);
    const lost = typed.map(({ text }) => text && `\nYou had typed: ${text}`).join("");
    if (typeof step === "string") {
      const [cause = "", ...details] = step.split("\n");
      this.#tell({ lines: [isFree ? cause : cause + lost, ...details], isFailure: true });
      if (isFree && typed.length > 0) this.#ask(offer, request, typed);
    } else if (step.step === "done") {
      this.#tell({ lines: step.message ? [step.message, ...step.details] : [], isFailure: false });
    } else if (isAwaited || (isFree && !step.asks.some((ask) => ask.is_consent))) {
      this.#picker.showNotice(undefined);
      this.#ask(offer, { ...request, answers: step.answers }, step.asks);
    } else {
      // A landing may ask after it has moved the base.
      const outcome = offer.by === "pictl" ? "has stopped" : "was not done";
      const failure = `${offer.action} ${outcome}, because it has a further question${lost}`;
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
