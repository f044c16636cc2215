// Reads a session file that is not this Pi's own.

import { readFile, stat } from "node:fs/promises";
import { parseSessionEntries, type SessionEntry } from "@earendil-works/pi-coding-agent";
import type { ChatMessage } from "../../runtime/protocol.d.ts";
import { entryToChatMessage } from "./messages.ts";

const MAX_FILE_BYTES = 256 * 1024 * 1024;

export async function readChatMessages(path: string): Promise<ChatMessage[]> {
  const lines = (await readText(path)).split("\n");
  return lines.flatMap((line) => parseLine(line) ?? []);
}

export async function readSession(
  path: string,
): Promise<{ sessionId?: string; entries: SessionEntry[] }> {
  const all = parseSessionEntries(await readText(path));
  return {
    sessionId: all.find((entry) => entry.type === "session")?.id,
    entries: all.filter((entry) => entry.type !== "session"),
  };
}

async function readText(path: string): Promise<string> {
  const { size } = await stat(path);
  if (size > MAX_FILE_BYTES) throw new Error(`${path} is over the limit of 256 MiB`);
  return readFile(path, "utf8");
}

function parseLine(line: string): ChatMessage | undefined {
  try {
    return entryToChatMessage(JSON.parse(line) as SessionEntry);
  } catch {
    // A Pi that was killed may have written half a line.
    return undefined;
  }
}
