// What happens when another Pi has the session that was wanted.

import { setTimeout as delay } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { CONSENTS } from "../../../view/in-pi.ts";
import { inBackground, swallow } from "../../runtime/error-log.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { Holder } from "../../runtime/protocol.d.ts";
import type { Commands } from "../api/commands.ts";
import { notify, notifyInNextSession } from "../api/notify.ts";
import type { Core } from "../core.ts";
import { jumpTo } from "../multiplexer/index.ts";
import { startOf } from "../private/agent-sessions.ts";
import { printToStdout } from "../private/quirks.ts";
import { sessionFileOf } from "../storage/paths.ts";
import { sessionDirsOf } from "./claims.ts";

const PICK_TIMEOUT_MS = 2000;
const COMMANDS_TIMEOUT_MS = 5000;

export async function offerJump(
  core: Core,
  ctx: ExtensionContext,
  { id }: Pick<Holder, "id">,
): Promise<void> {
  const fact = "That session is open in another Pi";
  try {
    if (id === core.id) notify(ctx, "An agent of this Pi is working in that session.", "warning");
    else if (ctx.mode !== "tui") notify(ctx, `${fact} (${id}).`, "warning");
    else if (await ctx.ui.confirm(...CONSENTS.jump(fact))) await jumpTo(core, id);
  } catch (error) {
    notify(ctx, messageOf(error), "warning");
  }
}

/** Moves `pi -c` on from a session that another Pi has. Resolves to false if it has to stay. */
export async function leaveTakenSession(
  commands: Commands,
  core: Core,
  ctx: ExtensionContext,
  holder: Holder,
): Promise<boolean> {
  // One of them may be changing the session, as pi-fast-resume's does, and two changes must not overlap.
  const othersCommands = Promise.allSettled(startOf(ctx)?.commands ?? []);
  const timeout = delay(COMMANDS_TIMEOUT_MS, undefined, { ref: false });
  if (!(await Promise.race([othersCommands, timeout]))) return false;

  const request = { ...sessionDirsOf(ctx), current: sessionFileOf(ctx), choice: "latest" } as const;
  const free = await core.daemon
    .request("sessions.pick", request, { timeoutMs: PICK_TIMEOUT_MS })
    .catch(swallow("sessions.pick"));
  const fact = `The latest session is open in another Pi (pid ${holder.pid})`;
  const say = notifyInNextSession(`${fact}, so this is ${free ? "the latest free" : "a new"} one.`);
  let hasLeft = false as boolean;
  const withSession = (next: ExtensionContext) => {
    hasLeft = true;
    if (next.mode === "json") printHeader(next);
    return say(next);
  };
  await commands
    .runInside("r1", (command) =>
      free
        ? command.switchSession(free.session.path, { withSession })
        : command.newSession({ withSession }),
    )
    .catch((error: unknown) => notify(ctx, messageOf(error), "warning"));
  if (!hasLeft && free) inBackground("claim", core.daemon.request("sessions.release", {}));
  return hasLeft;
}

/** Pi has printed that of the session which it began in, and a script would go on with that id. */
function printHeader({ sessionManager }: ExtensionContext): void {
  printToStdout(`${JSON.stringify(sessionManager.getHeader())}\n`);
}
