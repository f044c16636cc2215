// What happens when another Pi has the session that was wanted.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { messageOf } from "../errors.ts";
import { jumpTo } from "../multiplexer/index.ts";
import { isContinuing } from "../pi/command-line.ts";
import type { Commands } from "../pi/commands.ts";
import { notifyInNextSession, notify } from "../pi/notify.ts";
import { sessionFileOf } from "../paths.ts";
import type { Holder } from "../protocol.d.ts";
import { sessionDirsOf } from "./claims.ts";

const PICK_TIMEOUT_MS = 2000;

export async function offerJump(
  core: Core,
  ctx: ExtensionContext,
  { id }: Pick<Holder, "id">,
): Promise<void> {
  const fact = "That session is open in another Pi";
  try {
    if (id === core.id) notify(ctx, "An agent of this Pi is working in that session.", "warning");
    else if (ctx.mode !== "tui") notify(ctx, `${fact} (${id}).`, "warning");
    else if (await ctx.ui.confirm(fact, "Jump to it?")) await jumpTo(core, id);
  } catch (error) {
    notify(ctx, messageOf(error), "warning");
  }
}

/** `pi -c` moves on. Any other way to a session was a choice of that very one. */
export async function onStartInHeldSession(
  commands: Commands,
  core: Core,
  ctx: ExtensionContext,
  holder: Holder,
  hasFastResume: boolean,
): Promise<void> {
  const fact = `open in another Pi (pid ${holder.pid})`;
  if (!isContinuing()) {
    // A claim may be that of whatever started this Pi.
    const risk = "Writing in both splits its history; /fork gives you a copy.";
    if (!holder.opening) notify(ctx, `This session is also ${fact}. ${risk}`, "warning");
    return;
  }
  if (hasFastResume) return;

  const request = { ...sessionDirsOf(ctx), current: sessionFileOf(ctx), choice: "latest" } as const;
  const free = await core.daemon
    .request("sessions.pick", request, { timeoutMs: PICK_TIMEOUT_MS })
    .catch(() => undefined);
  const instead = free ? "the latest free one" : "a new one";
  const withSession = notifyInNextSession(`The latest session is ${fact}, so this is ${instead}.`);
  await commands.runInside("r1", (command) =>
    free
      ? command.switchSession(free.session.path, { withSession })
      : command.newSession({ withSession }),
  );
}
