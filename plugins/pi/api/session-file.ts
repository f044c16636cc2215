// Reads a session file that is not this Pi's own.

import { readFile, stat } from "node:fs/promises";
import { parseSessionEntries, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { outsideError } from "../../runtime/errors.ts";

const MAX_FILE_BYTES = 256 * 1024 * 1024;

/** A line that is not JSON is passed over, since a Pi that was killed may have written half of one. */
export async function readSession(
  path: string,
): Promise<{ sessionId?: string; entries: SessionEntry[] }> {
  const { size } = await stat(path);
  if (size > MAX_FILE_BYTES) throw outsideError("EFBIG", `${path} is over the limit of 256 MiB`);
  const all = parseSessionEntries(await readFile(path, "utf8"));
  return {
    sessionId: all.find((entry) => entry.type === "session")?.id,
    entries: all.filter((entry) => entry.type !== "session"),
  };
}
