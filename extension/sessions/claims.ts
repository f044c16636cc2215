// Making sure that no other Pi has a session before this one writes to it.

import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { isKind, succeeds } from "../errors.ts";
import { readJson } from "../files.ts";
import { notify } from "../pi/notify.ts";
import { agentDir, realPath } from "../paths.ts";
import type { Holder, ListTrees } from "../protocol.d.ts";
import { MAX_RECORD_BYTES } from "../status/record-file.ts";
import type { LiveRecord } from "../status/reporter.ts";

const CLAIM_TIMEOUT_MS = 500;

/** Where this Pi keeps its sessions, which need not be where the daemon's user would. */
export function sessionDirsOf({ cwd, sessionManager }: ExtensionContext): ListTrees {
  const folder = sessionManager.getSessionDir();
  return { cwd, agent_dir: agentDir(), session_dir: folder ? resolve(folder) : null };
}

/** Reserves `file` for this Pi. Resolves to its holder if another Pi has it. */
export async function claim(
  core: Core,
  ctx: ExtensionContext,
  file: string,
): Promise<Holder | undefined> {
  const request = { path: resolve(file), agent_dir: agentDir() };
  try {
    const options = { timeoutMs: CLAIM_TIMEOUT_MS, awaitStart: true };
    return (await core.daemon.request("sessions.claim", request, options)).holder ?? undefined;
  } catch (error) {
    // A missing or damaged file is Pi's to deal with.
    if (isKind(error, "not_found", "refused")) return undefined;
    notify(ctx, "The pictl daemon did not answer, so this session is not reserved.", "warning");
    return holderInRecords(core, realPath(file));
  }
}

/** Reads the other Pis' records, for when the daemon cannot be asked. */
function holderInRecords({ home, id }: Core, file: string): Holder | undefined {
  const isOnFile = (session: { session_file?: unknown } | null) =>
    typeof session?.session_file === "string" && realPath(session.session_file) === file;
  const holder = readRecords(home.live).find((record) => {
    const sessions = [record, ...(Array.isArray(record.embedded) ? record.embedded : [])];
    const hasFile = record.id !== id && sessions.some(isOnFile);
    // Signal 0 only asks whether the process exists.
    return hasFile && succeeds(() => process.kill(record.pid, 0));
  });
  return holder && { id: holder.id, pid: holder.pid, opening: false };
}

function readRecords(folder: string): LiveRecord[] {
  try {
    return readdirSync(folder).flatMap((name) => readRecord(join(folder, name)) ?? []);
  } catch {
    return [];
  }
}

function readRecord(path: string): LiveRecord | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_RECORD_BYTES) return undefined;
  const record = readJson(path) as LiveRecord | undefined;
  return typeof record?.session_file === "string" ? record : undefined;
}
