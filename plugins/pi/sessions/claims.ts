// Making sure that no other Pi has a session before this one writes to it.

import { resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { swallow } from "../../runtime/error-log.ts";
import { isKind } from "../../runtime/errors.ts";
import type { Holder, ListTrees } from "../../runtime/protocol.d.ts";
import { notifyBelowConversation } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { agentDir } from "../storage/paths.ts";
import { holderInRecords } from "./records.ts";

const CLAIM_TIMEOUT_MS = 500;

/** Where this Pi keeps its sessions, which need not be where the daemon's user would. */
export function sessionDirsOf({ cwd, sessionManager }: ExtensionContext): ListTrees {
  const folder = sessionManager.getSessionDir();
  return { cwd, agent_dir: agentDir(), session_dir: folder ? resolve(folder) : null };
}

/** Reserves `file` for this Pi. Resolves to its holder if another Pi has it. */
export function claim(
  core: Core,
  ctx: ExtensionContext,
  file: string,
): Promise<Holder | undefined> {
  const warning = "The pictl daemon did not answer, so this session is not reserved.";
  return claimQuietly(core, file, () => notifyBelowConversation(ctx, warning, "warning"));
}

export async function claimQuietly(
  core: Core,
  file: string,
  onNoAnswer?: () => void,
): Promise<Holder | undefined> {
  const request = { path: resolve(file), agent_dir: agentDir() };
  try {
    const options = { timeoutMs: CLAIM_TIMEOUT_MS, awaitStart: true };
    return (await core.daemon.request("sessions.claim", request, options)).holder ?? undefined;
  } catch (error) {
    // A missing or damaged file is Pi's to deal with.
    if (isKind(error, "not_found", "refused")) return undefined;
    swallow("claim")(error);
    onNoAnswer?.();
    return holderInRecords(core, file);
  }
}
