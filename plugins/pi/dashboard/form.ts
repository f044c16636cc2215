// What an action asks for, as it is being typed: one line or prompt, and perhaps some fields below it.

import type { Ask } from "../../runtime/protocol.d.ts";
import { piece, type Line } from "../ui/picker/line.ts";
import { TextBox, type Desk } from "../ui/text-box.ts";
import { isKey } from "./keymap.ts";

export type Answers = Record<string, string>;

/** Enough for `repository`. */
const LABEL_WIDTH = 10;

interface Field {
  ask: Ask;
  box: TextBox;
}

export class Form {
  readonly #fields: Field[];
  #focus: number;
  /** The one that is no field. */
  readonly first: Field;

  constructor([first, ...rest]: [Ask, ...Ask[]], desk: Desk, draft?: Answers) {
    const field = (ask: Ask) => {
      const text = (ask.is_consent ? undefined : draft?.[ask.name]) ?? ask.text;
      return { ask, box: new TextBox(text, ask.is_multiline ? desk : undefined) };
    };
    this.first = field(first);
    this.#fields = [this.first, ...rest.map(field)];
    this.#focus = rest.findIndex((ask) => ask.has_cursor) + 1;
  }

  get hasFields(): boolean {
    return this.#fields.length > 1;
  }

  get answers(): Answers {
    return Object.fromEntries(this.#fields.map(({ ask, box }) => [ask.name, box.text]));
  }

  /** The person's own text, as opposed to a consent. */
  get typed(): string | undefined {
    const { ask, box } = this.first;
    return !ask.is_consent && box.text.trim() ? box.text : undefined;
  }

  get hints(): string[] {
    if (this.#focus > 0) return ["enter start", "↑↓ choose", "tab next", "esc back"];
    const editing = ["esc back", "^J new line", "↑ earlier"];
    if (this.hasFields) return ["enter start", "tab fields", ...editing];
    return this.first.ask.is_multiline ? ["enter send", ...editing] : ["enter go on", "esc cancel"];
  }

  /** Takes the defaults and choices of `described`, and keeps what has been typed. */
  takeChoices(described: Ask[]): void {
    for (const field of this.#fields.slice(1)) {
      field.ask = described.find(({ name }) => name === field.ask.name) ?? field.ask;
    }
  }

  /** Returns whether `data` has moved the cursor to another field. */
  moveFocus(data: string): boolean {
    if (!this.hasFields || !isKey(data, "tab", "shift+tab")) return false;
    const { length } = this.#fields;
    this.#focus = (this.#focus + (isKey(data, "tab") ? 1 : length - 1)) % length;
    return true;
  }

  /** Returns why a paste was not taken. */
  handleInput(data: string): string | undefined {
    const field = this.#fields[this.#focus] ?? this.first;
    if (field === this.first || !isKey(data, "up", "down")) return field.box.handleInput(data);
    const { choices, chosen } = choicesOf(field);
    const next = isKey(data, "down") ? (chosen + 1) % choices.length : Math.max(chosen, 0) - 1;
    field.box.text = choices.at(next) ?? field.box.text;
    return undefined;
  }

  lines(room: number): Line[] {
    return this.#fields.flatMap((field, at) => {
      const { ask, box } = field;
      const hasCursor = at === this.#focus;
      const name = this.hasFields ? ask.label.padEnd(LABEL_WIDTH) : ask.label;
      const label = hasCursor ? piece(`${name} › `, "accent") : piece(`${name}   `, "muted");
      const lines = box.lines(label, ask.hint, room, hasCursor);
      if (!hasCursor || field === this.first) return lines;
      const { choices, chosen } = choicesOf(field);
      const listed = choices.map((choice, index) =>
        piece(`${choice}  `, index === chosen ? "accent" : "muted", index === chosen),
      );
      return [
        ...lines,
        [piece(" ".repeat(label.text.length)), ...listed.slice(Math.max(0, chosen - 1))],
      ];
    });
  }
}

/** Those that have what is typed, and which of them holds now. A whole choice narrows nothing. */
function choicesOf({ ask, box: { text } }: Field): { choices: string[]; chosen: number } {
  const all = ask.choices ?? [];
  const has = (choice: string) => choice.toLowerCase().includes(text.trim().toLowerCase());
  const choices = all.includes(text) ? all : all.filter(has);
  return { choices, chosen: choices.indexOf(text || ask.hint) };
}
