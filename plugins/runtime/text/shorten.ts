// Makes text fit a limit, with a sign of what is missing and no character split. It is pure.

/** The sign that follows a reply that its model could not finish. */
export const CUT_OFF = "[Cut off here: the model reached its output limit.]";

const MAX_WORD_LENGTH = 500;

export function withoutEnd(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, boundary(text, maxLength - 1))}…`;
}

/** For text whose end matters as much as its start. The sign comes on top of `maxLength`. */
export function withoutMiddle(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const half = Math.floor(maxLength / 2);
  const [from, to] = [wordBoundary(text, half), wordBoundary(text, text.length - half)];
  return `${text.slice(0, from)}\n[${to - from} characters are left out here.]\n${text.slice(to)}`;
}

/** `at`, or the place before it if it lies within a character. */
function boundary(text: string, at: number): number {
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
}

/** `at`, or the start of the word that it lies in. A privacy filter would not know half of a key. */
export function wordBoundary(text: string, at: number): number {
  if (at <= 0 || at >= text.length) return Math.max(0, at);
  const from = Math.max(0, at - MAX_WORD_LENGTH);
  const space = text.slice(from, at).search(/\s\S*$/);
  return space < 0 ? boundary(text, at) : from + space + 1;
}

/** Pieces of at most `maxBytes` in UTF-8, which must have room for a character. */
export function chunksOf(text: string, maxBytes: number): string[] {
  const chunks = [];
  const room = new Uint8Array(Math.min(maxBytes, byteLength(text)));
  for (let rest = text; rest;) {
    const { read } = new TextEncoder().encodeInto(rest, room);
    if (read === 0) throw new Error("there is no room for a character");
    chunks.push(rest.slice(0, read));
    rest = rest.slice(read);
  }
  return chunks;
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}
