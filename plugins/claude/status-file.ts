// Claude Code's `sessions/PID.json`. Its format is private, so it is read only for what the
// published interface does not tell.

import { outputOf, PATIENTLY, sleep, type AgentHost } from "../runtime/host.ts";
import { parseJson } from "../runtime/text/json.ts";

const READ_TRIES = 20;
const READ_PAUSE_MS = 50;

export interface StatusFile {
  /** The process is kept ready for a background session, and has none yet. */
  isSpare: boolean;
  /** The process's session has moved to a background process, as with ← at an empty prompt. */
  hasMoved: boolean;
  /** Whether a background command runs. The file says so only while Claude Code is idle. */
  hasBackgroundCommand?: boolean;
  sessionId: unknown;
  startedAt?: number;
  /** The title that Claude Code has made of a typed prompt, or until then the name that it has drawn, such as `shop-3f`. */
  label: string | null;
}

/** `transcript` is `FOLDER/projects/PROJECT/SESSION.jsonl`. */
export async function statusFilePath(host: AgentHost, transcript: string): Promise<string> {
  const pid = (await outputOf(host, ["sh", "-c", "echo $PPID"], PATIENTLY)).trim();
  return `${transcript.split("/").slice(0, -3).join("/")}/sessions/${pid}.json`;
}

/** Resolves to nothing if the file is missing, or is not JSON. */
export async function readStatusFile(
  host: AgentHost,
  path: string,
): Promise<StatusFile | undefined> {
  const file = (await readWhole(host, path)) as Record<string, unknown> | undefined;
  if (!file) return undefined;
  const isIdle = file.status === "idle" || file.status === "shell";
  // After `/clear` the file keeps the last session's title until there is another.
  const isOld = Number(file.nameSince) < Number(file.sessionSince);
  const isItsOwn = file.nameSource === "derived" || (file.nameSource === "auto" && !isOld);
  return {
    sessionId: file.sessionId,
    startedAt: Number.isSafeInteger(file.startedAt) ? Number(file.startedAt) : undefined,
    label: isItsOwn && typeof file.name === "string" ? file.name : null,
    isSpare: file.spare === true,
    hasMoved: Boolean(file.parkedJobId),
    hasBackgroundCommand: isIdle ? file.status === "shell" : undefined,
  };
}

/** Claude Code writes the file in place, so a read may find only a part of it. */
async function readWhole(host: AgentHost, path: string): Promise<unknown> {
  for (let tries = 1; ; tries++) {
    const file = await host.read(path).then(parseJson, () => null);
    if (file !== undefined || tries === READ_TRIES) return file;
    await sleep(host, READ_PAUSE_MS);
  }
}
