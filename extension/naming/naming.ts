// Names the window after a session's first prompt, and the multiplexer's session after its folder.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { messageOf } from "../errors.ts";
import { textOf } from "../pi/messages.ts";
import { run, type Multiplexer } from "../subprocess.ts";
import { hasPiRex, piSettings } from "../multiplexer/rex-block.ts";
import { Rex, rexPrompt } from "../multiplexer/rex-commands.ts";
import { Tmux } from "../multiplexer/tmux-pane.ts";
import { notify } from "../pi/notify.ts";
import { realPath } from "../paths.ts";
import { labelIn, sessionName } from "./names.ts";
import { LABEL_ENTRY } from "./register.ts";

const INSTRUCTION =
  "Label the task below for a terminal tab. Reply with the label alone: " +
  "2 to 4 lowercase English words joined by hyphens, such as fix-login-redirect.";
const MAX_PROMPT_LENGTH = 2000;
const CALL_MS = 60_000;
const SETTING_MS = 1000;

export async function nameSession(
  pi: ExtensionAPI,
  core: Core,
  ctx: ExtensionContext,
  prompt: string,
  left: AbortSignal,
): Promise<void> {
  const { tmux, rex } = core.reporter.record;
  if ((rex && hasPiRex()) || !(await isEnabled(core))) return;
  const { cwd } = ctx;
  const label = await askForLabel(pi, ctx, prompt, left).catch(() => undefined);
  if (left.aborted) return;
  if (label) pi.appendEntry(LABEL_ENTRY, label);

  const multiplexer: Multiplexer | null | undefined = tmux
    ? new Tmux(tmux)
    : rex && new Rex(rex.session);
  try {
    const worktrees = await run("git", ["worktree", "list", "--porcelain"], cwd).catch(() => "");
    const window = label && (await isAloneInWindow(core)) ? label : undefined;
    await multiplexer?.rename({ session: sessionName(realPath(cwd), worktrees), window });
  } finally {
    // Last, so that the restore entry, which follows the record, has the new names.
    if (!(left.aborted as boolean)) core.reporter.update({ label });
  }
}

export async function rexSection(core: Core, ctx: ExtensionContext): Promise<string | undefined> {
  if (hasPiRex()) return undefined;
  try {
    return await rexPrompt(await isEnabled(core));
  } catch (error) {
    notify(ctx, `Rex gave no text for the system prompt: ${messageOf(error)}`, "warning");
    return undefined;
  }
}

/** Without a daemon to read the setting, nothing is named. */
async function isEnabled({ daemon }: Core): Promise<boolean> {
  if (piSettings().rex?.autoName === false) return false;
  const options = { awaitStart: true, timeoutMs: SETTING_MS };
  const settings = await daemon.request("settings.get", {}, options).catch(() => undefined);
  return settings?.naming?.enabled ?? false;
}

async function askForLabel(
  pi: ExtensionAPI,
  { model, modelRegistry }: ExtensionContext,
  prompt: string,
  left: AbortSignal,
): Promise<string | undefined> {
  if (!model) return undefined;
  const content = `${INSTRUCTION}\n\n<task>\n${prompt.slice(0, MAX_PROMPT_LENGTH).toWellFormed()}\n</task>`;
  const signal = AbortSignal.any([left, AbortSignal.timeout(CALL_MS)]);
  const reply = await modelRegistry.complete(
    model,
    { messages: [{ role: "user", content, timestamp: Date.now() }] },
    { signal },
  );
  if (reply.stopReason !== "stop") return undefined;
  // Pi has had this since 1.8.
  (pi as Partial<ExtensionAPI>).appendUsage?.({
    kind: "pictl.label",
    provider: model.provider,
    model: model.id,
    usage: reply.usage,
  });
  return labelIn(textOf(reply.content));
}

async function isAloneInWindow({ daemon, id }: Core): Promise<boolean> {
  const { instances } = await daemon.request("instances.list", {}, { background: true });
  const own = instances.find((row) => row.id === id)?.tmux;
  return !instances.some(
    ({ tmux, id: other }) =>
      other !== id && own && tmux?.socket === own.socket && tmux.window_id === own.window_id,
  );
}
