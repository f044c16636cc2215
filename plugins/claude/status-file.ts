// Claude Code's `sessions/PID.json`. Its format is private, so it is read only for what the
// published interface does not tell.

import { outputOf, PATIENTLY } from "../runtime/host.ts";
import type { WriterHost } from "../runtime/writer/adapter.ts";

export interface StatusFile {
  /** The process is kept ready for a background session, and has none yet. */
  isSpare: boolean;
  /** Its session has moved to a background process, as with ← at an empty prompt. */
  hasHandedOver: boolean;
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
  try {
    const file = JSON.parse(await host.readFile(path)) as {
      spare?: unknown;
      parkedJobId?: unknown;
      status?: unknown;
    };
    const isIdle = file.status === "idle" || file.status === "shell";
    return {
      isSpare: file.spare === true,
      hasHandedOver: Boolean(file.parkedJobId),
      hasBackgroundCommand: isIdle ? file.status === "shell" : undefined,
    };
  } catch {
    return undefined;
  }
}
