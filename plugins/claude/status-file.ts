// Claude Code's `sessions/PID.json`. Its format is private, so it is read only for what the
// published interface does not tell.

import { outputOf, PATIENTLY } from "../runtime/host.ts";
import { parseJson } from "../runtime/text/json.ts";
import type { WriterHost } from "../runtime/writer/adapter.ts";

export interface StatusFile {
  /** The process is kept ready for a background session, and has none yet. */
  isSpare: boolean;
  /** The process's session has moved to a background process, as with ← at an empty prompt. */
  hasMoved: boolean;
  /** Whether a background command runs. The file says so only while Claude Code is idle. */
  hasBackgroundCommand?: boolean;
}

/** `transcript` is `FOLDER/projects/PROJECT/SESSION.jsonl`. */
export async function statusFilePath(host: WriterHost, transcript: string): Promise<string> {
  const pid = (await outputOf(host, ["sh", "-c", "echo $PPID"], PATIENTLY)).trim();
  return `${transcript.split("/").slice(0, -3).join("/")}/sessions/${pid}.json`;
}

/** Resolves to nothing if the file is missing, or is just being written. */
export async function readStatusFile(
  host: WriterHost,
  path: string,
): Promise<StatusFile | undefined> {
  const text = await host.read(path).catch(() => "");
  const file = parseJson(text) as Record<"spare" | "parkedJobId" | "status", unknown> | undefined;
  if (!file) return undefined;
  const isIdle = file.status === "idle" || file.status === "shell";
  return {
    isSpare: file.spare === true,
    hasMoved: Boolean(file.parkedJobId),
    hasBackgroundCommand: isIdle ? file.status === "shell" : undefined,
  };
}
