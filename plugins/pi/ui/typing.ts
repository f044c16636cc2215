// Limits what a line of input holds. Pi's input measures all of its text again for every key.

import type { Input } from "@earendil-works/pi-tui";

export const MAX_FILTER_LENGTH = 1000;
export const MAX_TEXT_LENGTH = 100_000;

/** Gives the input a key or a paste. Returns why not, if that would make its text too long. */
export function typeInto(input: Input, data: string, limit = MAX_TEXT_LENGTH): string | undefined {
  const before = input.getValue();
  input.handleInput(data);
  const { length } = input.getValue();
  if (length <= Math.max(limit, before.length)) return undefined;
  input.setValue(before);
  return `That is too long. This line takes up to ${limit.toLocaleString("en")} characters.`;
}
