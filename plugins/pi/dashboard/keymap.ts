// Which command a key gives, as the daemon serves that from the settings.

import { matchesKey, parseKey, type KeyId } from "@earendil-works/pi-tui";
import type { Binding } from "../../runtime/protocol.d.ts";

export type Command = Binding["command"];

const SIGNS: Record<string, string> = {
  up: "↑",
  down: "↓",
  left: "←",
  right: "→",
  escape: "esc",
  pageup: "pgup",
  pagedown: "pgdn",
};

/** Such as `^Q` for `ctrl+q`. */
export function keySign(key: string): string {
  const [, modifier, rest = ""] = /^(ctrl|shift)\+(.+)$/.exec(key) ?? [];
  if (!modifier) return SIGNS[key] ?? key;
  return (modifier === "ctrl" ? "^" : "⇧") + (rest.length > 1 ? keySign(rest) : rest.toUpperCase());
}

export function isKey(data: string, ...keys: string[]): boolean {
  // Pi's names for a character are in lower case, and some characters have none.
  const name = (key: string) => key.replace(/(?<=^|\+)[A-Z]$/, (c) => `shift+${c.toLowerCase()}`);
  return keys.some(
    (key) => data === key || parseKey(data) === key || matchesKey(data, name(key) as KeyId),
  );
}

export class Keymap {
  bindings: Binding[] = [];

  /** The command that `data` gives outside the menu. */
  command(data: string, hasText: boolean): Command | undefined {
    const works = ({ keys }: Binding) => isKey(data, ...direct(keys, hasText));
    return this.bindings.find(works)?.command;
  }

  /** Such as `^R reply`, or nothing if only the menu gives the command. */
  hint(command: Command | null | undefined, label: string, hasText: boolean): string[] {
    const keys = this.bindings.find((binding) => binding.command === command)?.keys ?? [];
    return direct(keys, hasText)
      .slice(0, 1)
      .map((key) => `${keySign(key)} ${label}`);
  }
}

/** Of `keys`, those that are not for typing. */
function direct(keys: string[], hasText: boolean): string[] {
  const typing = hasText ? /^(.|space)$/u : /^[\p{L}\p{N}]$/u;
  return keys.filter((key) => !typing.test(key));
}
