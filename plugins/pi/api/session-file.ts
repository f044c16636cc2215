// Reads a session file that is not this Pi's own.

import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { parseSessionEntries, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { outsideError } from "../../runtime/errors.ts";

const MAX_FILE_BYTES = 256 * 1024 * 1024;

/**
 * Reads from the byte `start` on. A line that is not JSON is passed over, since a Pi that was killed
 * may have written half of one.
 */
export async function readSession(
  path: string,
  start = 0,
): Promise<{ sessionId?: string; entries: SessionEntry[] }> {
  const { size } = await stat(path);
  if (size - start > MAX_FILE_BYTES) {
    throw outsideError("EFBIG", `${path} is over the limit of 256 MiB`);
  }
  const all = parseSessionEntries(await text(createReadStream(path, { start })));
  return {
    sessionId: all.find((entry) => entry.type === "session")?.id,
    entries: all.filter((entry) => entry.type !== "session"),
  };
}

/** The entries that lead to the last one, oldest first. That is the conversation that Pi would open. */
export function branchOf(entries: SessionEntry[]): SessionEntry[] {
  const unvisited = new Map(entries.map((entry) => [entry.id, entry]));
  const branch = [];
  for (let entry = entries.at(-1); entry; entry = unvisited.get(entry.parentId ?? "")) {
    unvisited.delete(entry.id);
    branch.push(entry);
  }
  return branch.reverse();
}
