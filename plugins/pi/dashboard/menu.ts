// The page of keys. It is a menu too: the arrows and Enter, or a command's own key, give that command.

import type { Binding } from "../../runtime/protocol.d.ts";
import { piece, type Line } from "../ui/picker/line.ts";
import { isKey, keySign, type Command } from "./keymap.ts";

export class Menu {
  readonly #bindings: Binding[];
  #selected = 0;

  constructor(bindings: Binding[]) {
    this.#bindings = bindings;
  }

  /** Any key but an arrow closes it, with or without a command. */
  press(data: string): { command?: Command } | undefined {
    if (isKey(data, "up", "down")) {
      const moved = this.#selected + (isKey(data, "up") ? -1 : 1);
      this.#selected = Math.max(0, Math.min(moved, this.#bindings.length - 1));
      return undefined;
    }
    const isPicked = ({ keys }: Binding, at: number) =>
      isKey(data, "enter") ? at === this.#selected : isKey(data, ...keys);
    return { command: this.#bindings.find(isPicked)?.command };
  }

  /** It begins as early as still shows the selected line. */
  lines(height: number): Line[] {
    const lines = this.#bindings.map(({ keys, help }, at) => {
      const isSelected = at === this.#selected;
      const signs = keys.toSorted((a, b) => Number(a.length > 1) - Number(b.length > 1));
      return [
        piece(isSelected ? "› " : "  ", "accent", true),
        piece(signs.map(keySign).join(" ").padEnd(8) + " ", "text", true),
        piece(help, isSelected ? "accent" : "text"),
      ];
    });
    return lines.slice(Math.max(0, this.#selected + 1 - height));
  }
}
