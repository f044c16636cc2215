// What the keys do while a question is being answered.

import {
  decodeKittyPrintable,
  Input,
  isKeyRelease,
  matchesKey,
  type KeyId,
} from "@earendil-works/pi-tui";
import { namedKeys } from "../dialogs/keys.ts";
import type { Question } from "../../runtime/protocol.d.ts";
import { wrap, type Line } from "../ui/picker/line.ts";
import { typeInto } from "../ui/typing.ts";

/** What is sent to a dialog. A null reply cancels it. */
export type Response = { reply: string | null } | { keys: string[] };

/** Pressed after a text has been set, so that typing adds to it. */
export const END_KEY = "\x1b[F";

export class Answer {
  readonly question: Question;
  /** Lets a custom dialog tell our keys from those of anyone else. */
  readonly sender = crypto.randomUUID();
  readonly input = new Input();
  readonly #onRefusal: (reason: string) => void;

  constructor(question: Question, onRefusal: (reason: string) => void) {
    this.#onRefusal = onRefusal;
    this.question = question;
    this.#setText(question.prefill ?? "");
  }

  /** The index of the option that has been typed, or -1. Only a whole option or its number counts. */
  get chosen(): number {
    const { options } = this.question;
    const typed = this.input.getValue().trim();
    const readings = [
      options.indexOf(typed),
      options.findIndex((option) => option.trim().toLowerCase() === typed.toLowerCase()),
      /^\d+$/.test(typed) && Number(typed) <= options.length ? Number(typed) - 1 : -1,
    ];
    return readings.find((index) => index >= 0) ?? -1;
  }

  /** What comes after the question's text: an editor's draft, or the options. */
  static lines(question: Question, answer: Answer | undefined, width: number): Line[] {
    const draft = answer?.input.getValue() ?? question.prefill ?? "";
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
    const isCancel = matchesKey(data, "ctrl+x");
    if (kind === "custom") return { keys: isCancel ? ["escape"] : keyNames(data) };
    if (isCancel) return { reply: null };
    if (kind === "editor" && matchesKey(data, "ctrl+j")) {
      this.#setText(`${this.input.getValue()}\n`);
      return undefined;
    }
    if (matchesKey(data, "enter")) {
      const reply = options.length > 0 ? options[this.chosen] : this.input.getValue();
      return reply === undefined ? undefined : { reply };
    }
    if (options.length > 0 && matchesKey(data, "down")) {
      this.#setText(options[Math.min(this.chosen + 1, options.length - 1)] ?? "");
    } else if (options.length > 0 && matchesKey(data, "up")) {
      this.#setText(options.at(this.chosen < 0 ? -1 : Math.max(this.chosen - 1, 0)) ?? "");
    } else {
      const refusal = typeInto(this.input, data);
      if (refusal) this.#onRefusal(refusal);
    }
    return undefined;
  }

  #setText(text: string): void {
    this.input.setValue(text);
    this.input.handleInput(END_KEY);
  }
}

function keyNames(data: string): string[] {
  if (isKeyRelease(data)) return [];
  const name = namedKeys().find((key) => matchesKey(data, key as KeyId));
  if (name) return [name];
  const text = decodeKittyPrintable(data) ?? data;
  return /\p{Cc}/u.test(text) ? [] : Array.from(text);
}
