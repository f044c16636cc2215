/** Whether this Pi runs the prompts of its command line and then exits, as `pi -p` does. */
export function isHeadless({ mode }: { mode?: string | null }): boolean {
  return mode === "print" || mode === "json";
}
