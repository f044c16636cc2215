// Reads a session file that is not this Pi's own.

import { readFile, stat } from "node:fs/promises";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { ChatMessage } from "../protocol.d.ts";
import { entryToChatMessage } from "./messages.ts";

const MAX_FILE_BYTES = 256 * 1024 * 1024;

export async function readChatMessages(path: string): Promise<ChatMessage[]> {
  const { size } = await stat(path);
  if (size > MAX_FILE_BYTES) throw new Error(`${path} is over the limit of 256 MiB`);
  const text = await readFile(path, "utf8");
  return text.split("\n").flatMap((line) => parseLine(line) ?? []);
}

function parseLine(line: string): ChatMessage | undefined {
  try {
    return entryToChatMessage(JSON.parse(line) as SessionEntry);
  } catch {
    // A Pi that was killed may have written half a line.
    return undefined;
  }
}
