// Claude Code's `sessions/PID.json`. Its format is private, so it is read only for what the
// published interface does not tell.

import { outputOf, type Host } from "../runtime/host.ts";

const SHELL_TIMEOUT_MS = 30_000;

export interface StatusFile {
  /** The process is kept ready for a background session, and has none yet. */
  isSpare: boolean;
  /** Its session has moved to a background process, as with ← at an empty prompt. */
  hasHandedOver: boolean;
  /** Whether a background command runs. The file says so only while Claude Code is idle. */
  hasBackgroundCommand?: boolean;
}

/** `transcript` is `FOLDER/projects/PROJECT/SESSION.jsonl`. */
export async function statusFilePath(host: Host, transcript: string): Promise<string> {
  const options = { cwd: "/", timeoutMs: SHELL_TIMEOUT_MS };
  const pid = (await outputOf(host, ["sh", "-c", "echo $PPID"], options)).trim();
  return `${transcript.split("/").slice(0, -3).join("/")}/sessions/${pid}.json`;
}

/** Resolves to nothing if the file is missing, or is just being written. */
export async function readStatusFile(host: Host, path: string): Promise<StatusFile | undefined> {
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
