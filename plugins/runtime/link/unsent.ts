// What a close says of the text that would end with an agent. It is pure.

import type { UnsentText } from "../protocol.d.ts";
import { withoutEnd } from "../text/shorten.ts";

/** With this, the answer to a close fits in a line on the socket. */
const MAX_TOTAL_LENGTH = 200_000;

/** If the texts are too long in all, the longest are cut. */
export function unsentTexts(prompts: string[], draft: string): UnsentText[] {
  const all = [
    ...prompts.map((text) => ({ text, is_draft: false })),
    { text: draft, is_draft: true },
  ].filter(({ text }) => text.trim() !== "");
  let room = MAX_TOTAL_LENGTH;
  const shortestFirst = all.toSorted((one, other) => one.text.length - other.text.length);
  for (const [index, unsent] of shortestFirst.entries()) {
    const share = Math.floor(room / (all.length - index));
    unsent.text = withoutEnd(unsent.text, share);
    room -= unsent.text.length;
  }
  return all;
}
