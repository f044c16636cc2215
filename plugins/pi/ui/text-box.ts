// Text that is being typed: one line in Pi's input, or several in Pi's own editor.

import {
  CURSOR_MARKER,
  Editor,
  Input,
  matchesKey,
  visibleWidth,
  type TUI,
} from "@earendil-works/pi-tui";
import { stripEscapes } from "../text.ts";
import { CURSOR, cut, piece, wrap, type Line, type Piece } from "./picker/line.ts";
import { inputLine } from "./picker/panel.ts";
import { typeInto } from "./typing.ts";

/** Pressed after a text has been set, so that typing adds to it. */
const END_KEY = "\x1b[F";
const plain = (text: string) => text;
/** Its border is left out, and it is given nothing to complete. */
const NO_THEME = {
  borderColor: plain,
  selectList: {
    selectedPrefix: plain,
    selectedText: plain,
    description: plain,
    scrollInfo: plain,
    noMatch: plain,
  },
};

/** What an editor of several lines needs. */
export interface Desk {
  tui: TUI;
  /** The prompts that the up arrow brings back. The newest is last. */
  earlier: string[];
}

/** Pi takes a line feed for Enter in some terminals, and here it is always Ctrl+J. */
export function isSubmit(data: string): boolean {
  return matchesKey(data, "enter") && data !== "\n";
}

export class TextBox {
  readonly #box: Editor | Input;

  /** With a `desk` it takes several lines. */
  constructor(text: string, desk?: Desk) {
    const editor = desk && new Editor(desk.tui, NO_THEME);
    desk?.earlier.forEach((prompt) => editor?.addToHistory(prompt));
    this.#box = editor ?? new Input();
    this.#box.focused = true;
    this.text = text;
  }

  get text(): string {
    return this.#box instanceof Editor ? this.#box.getExpandedText() : this.#box.getValue();
  }

  set text(text: string) {
    if (this.#box instanceof Editor) this.#box.setText(text);
    else this.#box.setValue(text);
    this.#box.handleInput(END_KEY);
  }

  /** Returns why a paste was not taken. */
  handleInput(data: string): string | undefined {
    if (this.#box instanceof Input) return typeInto(this.#box, data);
    const isLineBreak =
      data === "\n" || matchesKey(data, "ctrl+j") || matchesKey(data, "alt+enter");
    if (isLineBreak) this.#box.insertTextAtCursor("\n");
    else if (!matchesKey(data, "enter")) this.#box.handleInput(data);
    return undefined;
  }

  lines(label: Piece, placeholder: string, room: number, hasCursor = true): Line[] {
    const width = Math.max(2, room - visibleWidth(label.text));
    const shown = (line: Line) => line.filter((part) => hasCursor || part !== CURSOR);
    if (this.#box instanceof Input) {
      const [, ...rest] = inputLine({ label: label.text, input: this.#box, placeholder }, room);
      // A hint that does not fit beside the label goes below it.
      const isCut = !this.text && hasCursor && visibleWidth(placeholder) > width;
      return isCut
        ? [[label, CURSOR], ...wrap(placeholder, room, "muted")]
        : [shown([label, ...rest])];
    }
    if (!this.text) return [shown([label, CURSOR, ...cut([piece(placeholder, "muted")], width)])];
    // Its own cursor would end with a reset, which punches a hole in the background.
    const drawn = this.#box.render(width).slice(1, -1);
    return drawn.map((line, row) => {
      const [before, after] = line.split(CURSOR_MARKER).map((part) => piece(stripEscapes(part)));
      const lead = row === 0 ? label : piece(" ".repeat(visibleWidth(label.text)));
      return shown([lead, ...(before ? [before] : []), ...(after ? [CURSOR, after] : [])]);
    });
  }
}
