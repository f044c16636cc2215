// Text for a terminal.

/** Control characters, line separators, and the characters that change the direction of text. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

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

/** `1 run`, `2 runs`. */
export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
