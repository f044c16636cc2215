// The rule for labels. It is pure.

/** Two to four words, joined by hyphens. */
const LABEL = /^[a-z0-9]+(-[a-z0-9]+){1,3}$/;
const MAX_LABEL_LENGTH = 40;
const FENCE = /^\s*```[^`]*$/;

/** Returns nothing if the first line of the model's reply is prose, or anything else that is not just a label. */
export function parseLabel(reply: string): string | undefined {
  const lines = reply.toLowerCase().split("\n");
  const first = lines.find((line) => line.trim() && !FENCE.test(line)) ?? "";
  const label = first.replace(/^\s*(label:)?[\s`"']*|[\s`"'.,;:]+$/g, "");
  return LABEL.test(label) && label.length <= MAX_LABEL_LENGTH ? label : undefined;
}
