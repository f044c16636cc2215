// What the keys do while a question is being answered.

import { decodeKittyPrintable, isKeyRelease, matchesKey, type KeyId } from "@earendil-works/pi-tui";
import { namedKeys } from "../dialogs/keys.ts";
import type { Question } from "../../runtime/protocol.d.ts";
import { wrap, type Line } from "../ui/picker/line.ts";
import { isSubmit, TextBox, type Desk } from "../ui/text-box.ts";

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

  /** The index of the option that has been typed, or -1. Only a whole option or its number counts. */
  get chosen(): number {
    const { options } = this.question;
    const typed = this.box.text.trim();
    const readings = [
      options.indexOf(typed),
      options.findIndex((option) => option.trim().toLowerCase() === typed.toLowerCase()),
      /^\d+$/.test(typed) && Number(typed) <= options.length ? Number(typed) - 1 : -1,
    ];
    return readings.find((index) => index >= 0) ?? -1;
  }

  /** What comes after the question's text: an editor's draft, or the options. */
  static lines(question: Question, answer: Answer | undefined, width: number): Line[] {
    const draft = answer?.box.text ?? question.prefill ?? "";
    if (question.kind === "editor") return wrap(draft, width, "muted");
    return question.options.flatMap((option, index) => {
      const isChosen = index === answer?.chosen;
      const text = `${isChosen ? "›" : " "} ${index + 1}. ${option}`;
      return wrap(text, width, isChosen ? "accent" : "text", isChosen);
    });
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
      const reply = options.length > 0 ? options[this.chosen] : this.box.text;
      return reply === undefined ? undefined : { reply };
    }
    if (options.length > 0 && matchesKey(data, "down")) {
      this.box.text = options[Math.min(this.chosen + 1, options.length - 1)] ?? "";
    } else if (options.length > 0 && matchesKey(data, "up")) {
      this.box.text = options.at(this.chosen < 0 ? -1 : Math.max(this.chosen - 1, 0)) ?? "";
    } else {
      const refusal = this.box.handleInput(data);
      if (refusal) this.#onRefusal(refusal);
    }
    return undefined;
  }
}

function keyNames(data: string): string[] {
  if (isKeyRelease(data)) return [];
  const name = namedKeys().find((key) => matchesKey(data, key as KeyId));
  if (name) return [name];
  const text = decodeKittyPrintable(data) ?? data;
  return /\p{Cc}/u.test(text) ? [] : Array.from(text);
}
