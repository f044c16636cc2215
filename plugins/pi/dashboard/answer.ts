// What the keys do while a question is being answered.

import { decodeKittyPrintable, isKeyRelease, matchesKey, type KeyId } from "@earendil-works/pi-tui";
import { namedKeys } from "../dialogs/keys.ts";
import type { Question } from "../../runtime/protocol.d.ts";
import { ALWAYS } from "../../runtime/status/dialogs.ts";
import { wrap, type Line } from "../ui/picker/line.ts";
import { isSubmit, TextBox, type Desk } from "../ui/text-box.ts";
import { AMBIGUOUS, read, replyFor, spell } from "./typed-answer.ts";

/** What is sent to a dialog. A null reply cancels it. */
export type Response = { reply: string | null } | { keys: string[] };

export class Answer {
  readonly question: Question;
  /** Lets a custom dialog tell our keys from those of anyone else. */
  readonly sender = crypto.randomUUID();
  readonly box: TextBox;
  #followsCtrlX = false;
  readonly #onRefusal: (reason: string) => void;

  constructor(question: Question, desk: Desk, onRefusal: (reason: string) => void) {
    this.#onRefusal = onRefusal;
    this.question = question;
    this.box = new TextBox(question.prefill ?? "", question.options.length > 0 ? undefined : desk);
  }

  /** What has been typed is more than a choice. */
  get hasOwnText(): boolean {
    const { options, takes_text = false } = this.question;
    return (options.length === 0 || takes_text) && read(this.question, this.box.text).rest !== "";
  }

  /** What comes after the question's text: an editor's draft, or the options. */
  static lines(question: Question, answer: Answer | undefined, width: number): Line[] {
    const draft = answer?.box.text ?? question.prefill ?? "";
    if (question.kind === "editor") return wrap(draft, width, "muted");
    const { chosen, rest } = answer ? read(question, draft) : { chosen: [] as number[], rest: "" };
    const always = question.always ? [`${ALWAYS}: ${question.always}`] : [];
    const lines = [...question.options, ...always].flatMap((option, index) => {
      const isChosen = chosen.includes(index);
      const text = `${isChosen ? "›" : " "} ${index + 1}. ${option}`;
      return wrap(text, width, isChosen ? "accent" : "text", isChosen);
    });
    if (!question.takes_text || !rest) return lines;
    return [...lines, ...wrap(`› Your own answer: ${rest}`, width, "accent", true)];
  }

  /** Returns what to send, if anything. */
  handleInput(data: string): Response | undefined {
    const { kind, options } = this.question;
    const isCancel = this.#followsCtrlX && matchesKey(data, "ctrl+x");
    this.#followsCtrlX = !isCancel && matchesKey(data, "ctrl+x");
    if (this.#followsCtrlX) {
      this.#onRefusal("press ^X again to cancel the question");
      return undefined;
    }
    if (kind === "custom") return { keys: isCancel ? ["escape"] : keyNames(data) };
    if (isCancel) return { reply: null };
    if (isSubmit(data)) {
      if (read(this.question, this.box.text).isAmbiguous) this.#onRefusal(AMBIGUOUS);
      const reply = replyFor(this.question, this.box.text);
      return reply === undefined ? undefined : { reply };
    }
    const step = Number(matchesKey(data, "down")) - Number(matchesKey(data, "up"));
    if (options.length > 0 && step !== 0) {
      if (!this.hasOwnText) this.#moveChoice(step);
    } else {
      const refusal = this.box.handleInput(data);
      if (refusal) this.#onRefusal(refusal);
    }
    return undefined;
  }

  /** No arrow reaches `Always`. Of several options, the last one moves, or after a comma a further one. */
  #moveChoice(step: number): void {
    const { kind, options } = this.question;
    const { chosen } = read(this.question, this.box.text);
    const addsOne = kind === "several" && this.box.text.trimEnd().endsWith(",");
    const from = (addsOne ? chosen.at(-1) : chosen.pop()) ?? (step > 0 ? -1 : options.length);
    chosen.push(Math.max(0, Math.min(from + step, options.length - 1)));
    this.box.text = spell(this.question, chosen);
  }
}

function keyNames(data: string): string[] {
  if (isKeyRelease(data)) return [];
  const name = namedKeys().find((key) => matchesKey(data, key as KeyId));
  if (name) return [name];
  const text = decodeKittyPrintable(data) ?? data;
  return /\p{Cc}/u.test(text) ? [] : Array.from(text);
}
