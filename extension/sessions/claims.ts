// Making sure that no other Pi has a session before this one writes to it.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { isKind } from "../errors.ts";
import { notify } from "../pi/notify.ts";
import { agentDir, realPath } from "../paths.ts";
import type { Holder, ListTrees } from "../protocol.d.ts";
import { MAX_RECORD_BYTES } from "../status/record-file.ts";
import type { LiveRecord } from "../status/reporter.ts";

const CLAIM_MS = 500;

/** Where this Pi keeps its sessions, which need not be where the daemon's user would. */
export function shelfOf({ cwd, sessionManager }: ExtensionContext): ListTrees {
  const folder = sessionManager.getSessionDir();
  return { cwd, agent_dir: agentDir(), session_dir: folder ? resolve(folder) : null };
}

/** Who has `file`, if this Pi may not have it. */
export async function claim(
  core: Core,
  ctx: ExtensionContext,
  file: string,
): Promise<Holder | undefined> {
  const request = { path: resolve(file), agent_dir: agentDir() };
  try {
    const options = { timeoutMs: CLAIM_MS, awaitStart: true };
    return (await core.daemon.request("sessions.claim", request, options)).holder ?? undefined;
  } catch (error) {
    // A missing or damaged file is Pi's to deal with.
    if (isKind(error, "not_found", "refused")) return undefined;
    notify(ctx, "The pictl daemon did not answer, so this session is not reserved.", "warning");
    return holderInRegistry(core, realPath(file));
  }
}

function holderInRegistry({ home, id }: Core, file: string): Holder | undefined {
  const holder = (name: string): Holder[] => {
    try {
      const path = join(home.live, name);
      const stats = statSync(path);
      if (!stats.isFile() || stats.size > MAX_RECORD_BYTES) return [];
      const record = JSON.parse(readFileSync(path, "utf8")) as LiveRecord;
      const holds = record.id !== id && realPath(record.session_file ?? "") === file;
      // Signal 0 only asks whether the process exists, and throws if not.
      if (holds) process.kill(record.pid, 0);
      return holds ? [{ id: record.id, pid: record.pid, opening: false }] : [];
    } catch {
      return [];
    }
  };
  try {
    return readdirSync(home.live).flatMap(holder)[0];
  } catch {
    return undefined;
  }
}
