// Names the window after a session's first prompt, and the multiplexer's session after its folder.

import { basename } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import { swallow } from "../../runtime/error-log.ts";
import { textOf } from "../api/messages.ts";
import { newUserTextsIn } from "../api/payload.ts";
import { requestAsSent, type Opening } from "../api/request.ts";
import { askModel } from "../api/side-call.ts";
import type { Core } from "../core.ts";
import { isNamingOffInPiSettings, multiplexerOf } from "../multiplexer/index.ts";
import type { ProviderRequest } from "../private/provider-requests.ts";
import { isInLinkedWorktree } from "../status/git.ts";
import { realPath } from "../user-files/index.ts";
import { parseLabel } from "./label.ts";
import { LABEL_ENTRY } from "./register.ts";

const INSTRUCTION =
  "Label the task below for a terminal tab. Reply with the label alone: " +
  "2 to 4 lowercase English words joined by hyphens, such as fix-login-redirect.";
const MAX_PROMPT_LENGTH = 2000;
const MODEL_TIMEOUT_MS = 60_000;
/** Naming runs in the background, so it can wait for a daemon on a busy machine. */
const SETTINGS_TIMEOUT_MS = 10_000;

/** A session's first prompt, and the request that took it to the provider. */
type FirstPrompt = Opening & ProviderRequest;

/** Rejects if the multiplexer could not be renamed. The row gets its label all the same. */
export async function nameSession(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  first: FirstPrompt,
  sessionEnd: AbortSignal,
): Promise<void> {
  const multiplexer = multiplexerOf(core);
  if (multiplexer.isNamedByAnotherExtension?.(ctx)) return;
  if (!(await isNamingEnabled(core, SETTINGS_TIMEOUT_MS))) return;
  const hasSessionEnded = () => sessionEnd.aborted;
  const { cwd } = ctx;
  const name = pi.getSessionName();
  const label = name
    ? undefined
    : await generateLabel(pi, ctx, first, sessionEnd).catch(swallow("label"));
  if (hasSessionEnded()) return;
  if (label) pi.appendEntry(LABEL_ENTRY, label);

  try {
    await multiplexer.rename?.({ session: await sessionNameFor(core, cwd), window: name ?? label });
  } finally {
    // This comes last, so that the restore entry, which follows the record, has the new names.
    if (!hasSessionEnded()) core.reporter.update({ label });
  }
}

/** Without a daemon to read the setting, nothing is named. */
export async function isNamingEnabled({ daemon }: Core, timeoutMs: number): Promise<boolean> {
  if (isNamingOffInPiSettings()) return false;
  const policy = { ...WAIT_FOR_DAEMON, timeoutMs };
  const settings = await daemon.request("settings.get", {}, policy).catch(swallow("naming"));
  return settings?.naming?.enabled ?? false;
}

async function sessionNameFor({ reporter }: Core, cwd: string): Promise<string> {
  const folder = await realPath(cwd);
  if (!(await isInLinkedWorktree(folder).catch(swallow("naming")))) {
    return basename(folder) || folder;
  }
  return `Wrktree—${reporter.record.repo}—${reporter.record.branch}`;
}

async function generateLabel(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  first: FirstPrompt,
  sessionEnd: AbortSignal,
): Promise<string | undefined> {
  const request = requestAsSent(first, newUserTextsIn(first.payload));
  const task = request.slice(0, MAX_PROMPT_LENGTH).toWellFormed();
  if (!task.trim()) return undefined;
  const content = `${INSTRUCTION}\n\n<task>\n${task}\n</task>`;
  const signal = AbortSignal.any([sessionEnd, AbortSignal.timeout(MODEL_TIMEOUT_MS)]);
  const reply = await askModel(ctx, first.model, content, { signal });
  if (reply.stopReason !== "stop") return undefined;
  // Pi before 1.8 lacks this method.
  (pi as Partial<ExtensionAPI>).appendUsage?.({
    kind: "pictl.label",
    provider: reply.provider,
    model: reply.model,
    usage: reply.usage,
  });
  return parseLabel(textOf(reply.content));
}
