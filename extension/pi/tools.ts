/** A tool's result that is only text. */
export function textResult(text: string) {
  return { content: [{ type: "text" as const, text }], details: undefined };
}
