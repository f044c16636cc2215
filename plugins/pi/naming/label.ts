// The rule for labels. It is pure.

/** Two to four words, joined by hyphens. */
const LABEL = /^[a-z0-9]+(-[a-z0-9]+){1,3}$/;
const MAX_LABEL_LENGTH = 40;

/** Returns nothing if the model's reply is prose, or anything else that is not just a label. */
export function parseLabel(reply: string): string | undefined {
  const unquoted = reply.trim().replace(/^[`"']+|[`"'.]+$/g, "");
  const label = unquoted.toLowerCase();
  return LABEL.test(label) && label.length <= MAX_LABEL_LENGTH ? label : undefined;
}
