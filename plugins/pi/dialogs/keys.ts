// Turns the names of keys into what a terminal sends for them. It is pure.

import { RpcError } from "../../runtime/errors.ts";

const SEQUENCES = new Map(
  Object.entries({
    enter: "\r",
    escape: "\x1b",
    tab: "\t",
    "shift+tab": "\x1b[Z",
    "shift+enter": "\x1b[13;2u",
    space: " ",
    backspace: "\x7f",
    delete: "\x1b[3~",
    up: "\x1b[A",
    down: "\x1b[B",
    right: "\x1b[C",
    left: "\x1b[D",
    home: "\x1b[H",
    end: "\x1b[F",
    pageup: "\x1b[5~",
    pagedown: "\x1b[6~",
  }),
);
/** Ctrl keeps only the low five bits of a letter. */
const CONTROL_MASK = 0x1f;

export function sequenceFor(key: string): string {
  if (/^\P{Cc}$/u.test(key)) return key;
  const name = key.toLowerCase();
  if (/^ctrl\+[a-z]$/.test(name)) {
    return String.fromCharCode(name.charCodeAt(name.length - 1) & CONTROL_MASK);
  }
  const sequence = SEQUENCES.get(name);
  if (sequence) return sequence;
  const names = [...SEQUENCES.keys()].join(", ");
  throw new RpcError("invalid_params", `a key is one character, ctrl+LETTER, or one of: ${names}`);
}

/** Every name that `sequenceFor` knows. */
export function namedKeys(): string[] {
  const letters = Array.from("abcdefghijklmnopqrstuvwxyz", (letter) => `ctrl+${letter}`);
  return [...SEQUENCES.keys(), ...letters];
}
