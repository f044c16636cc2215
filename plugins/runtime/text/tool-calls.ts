// A tool call in words. It is pure.

/** The argument that says most about a call is the first of these that it has. */
const MAIN_ARGUMENTS = [
  "command",
  "pattern",
  "path",
  "file_path",
  "filePath",
  "url",
  "query",
  "task",
  "prompt",
];

export interface ToolCall {
  id: string;
  name: string;
  args: unknown;
}

/** A call in one line, such as `bash: npm test`. */
export function describeCall({ name, args }: Omit<ToolCall, "id">): string {
  const [main] = argumentsOf(args);
  return typeof main?.[1] === "string" ? `${name}: ${main[1]}` : name;
}

/** A call with every argument. Returns nothing for a tool that only puts a question, which its dialog shows. */
export function describeCallInFull({ name, args }: ToolCall): string | undefined {
  const all = argumentsOf(args);
  if (
    all.length === 0 ||
    onlyAsks(
      name,
      all.map(([key]) => key),
    )
  ) {
    return undefined;
  }
  const lines = all.map(([key, value], index) => {
    const label = index === 0 && MAIN_ARGUMENTS.includes(key) ? "" : `${key}: `;
    return label + (typeof value === "string" ? value : JSON.stringify(value));
  });
  return `${name}: ${lines.join("\n")}`;
}

/** What a tool that only puts questions asks. */
export function questionsOf({ name, args }: ToolCall): string[] {
  const all = Object.fromEntries(argumentsOf(args));
  if (!onlyAsks(name, Object.keys(all))) return [];
  const parts = (Array.isArray(all.questions) ? all.questions : [all]) as ({
    question?: unknown;
  } | null)[];
  return parts.map((part) => part?.question).filter((text) => typeof text === "string");
}

/** The model chooses the arguments, so they alone must not hide a call. */
function onlyAsks(name: string, keys: string[]): boolean {
  const hasQuestion = keys.includes("question") || keys.includes("questions");
  return hasQuestion && /^(ask[_-]?user|question)/i.test(name);
}

/** The main argument comes first. */
function argumentsOf(args: unknown): [string, unknown][] {
  const entries = typeof args === "object" && args !== null ? Object.entries(args) : [];
  const all = entries.filter(([, value]) => value !== undefined);
  const rank = ([key]: [string, unknown]) =>
    MAIN_ARGUMENTS.includes(key) ? MAIN_ARGUMENTS.indexOf(key) : MAIN_ARGUMENTS.length;
  return all.toSorted((a, b) => rank(a) - rank(b));
}
