// The profile's copy of a window's session.

import { readFile, stat } from "node:fs/promises";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { chatEntry } from "../pi/messages.ts";
import type { ChatMessage } from "../protocol.d.ts";

const MAX_BYTES = 256 * 1024 * 1024;
const TOOL_OUTPUT_LENGTH = 4000;

export async function readTranscript(path: string): Promise<ChatMessage[]> {
  if ((await stat(path)).size > MAX_BYTES) throw new Error(`${path} is over the limit of 256 MiB`);
  return (await readFile(path, "utf8")).split("\n").flatMap((line) => {
    try {
      return chatEntry(JSON.parse(line) as SessionEntry) ?? [];
    } catch {
      // A window that was killed may have written half a line.
      return [];
    }
  });
}

/** For a model to read. */
export function transcriptText(messages: ChatMessage[]): string {
  const part = ({ role, text, calls = [], error }: ChatMessage) => {
    const said = role === "tool" ? text.slice(0, TOOL_OUTPUT_LENGTH) : text;
    const called = calls.map(
      ({ name, arguments: given }) => `(calls ${name} ${JSON.stringify(given)})`,
    );
    return [`[${role}]`, said, ...called, error].filter(Boolean).join("\n");
  };
  return messages.map(part).join("\n\n");
}
