// Text for a terminal.

import { stripVTControlCharacters } from "node:util";

/** Control characters, line separators, and the characters that change the direction of text. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
/* eslint-disable no-control-regex -- These match escape sequences. */
const COLOR = /\x1b\[[\d;:]*m/g;
/** Pi's components mark the cursor with these. */
const MARKER = /\x1b_[^\x07]*\x07/g;
/* eslint-enable no-control-regex */

/** One line that a terminal only prints: no escape sequence, line break or change of direction. */
export function sanitize(text: string): string {
  return text.replace(UNPRINTABLE, (character) =>
    /\p{White_Space}/u.test(character) ? " " : "\ufffd",
  );
}

/** Like `sanitize`, but keeps line feeds, and turns a tab into four spaces. */
export function sanitizeLines(text: string): string {
  return text.replaceAll("\t", "    ").split(/\r?\n/).map(sanitize).join("\n");
}

export function stripColors(text: string): string {
  return text.replace(COLOR, "");
}

export function stripMarkers(text: string): string {
  return text.replace(MARKER, "");
}

export function stripEscapes(text: string): string {
  return stripVTControlCharacters(stripMarkers(text));
}

/** `1 run`, `2 runs`. */
export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
