import { existsSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { WAIT_FOR_DAEMON } from "../daemon/policies.ts";
import { sessionFileOf } from "../paths.ts";
import { registerCommands } from "../pi/commands.ts";
import type { Holder } from "../protocol.d.ts";
import { blindPicks } from "./blind-pick.ts";
import { claim, sessionDirsOf } from "./claims.ts";

const COMMANDS = {
  r1: "Resume the latest other session",
  r2: "Resume the second latest other session",
  rn: "Resume the next older session",
  rp: "Resume the next newer session",
  rs: "Pick or search a saved session; /rs set changes the paging",
  rds: "Delete this project's subagent session trees",
};

export type CommandName = keyof typeof COMMANDS;

/** Adds the commands that resume sessions, and keeps two Pis out of one session. */
export function registerSessions(pi: ExtensionAPI, core: Core): void {
  let hasOwnCommands: boolean | undefined;
  let holderAtStartup: Holder | undefined;

  pi.on("session_start", async ({ reason }, ctx) => {
    // Only now can Pi say whether pi-fast-resume has these commands.
    hasOwnCommands ??= registerCommandsIfFree(pi, core);
    const picks = blindPicks(core);
    if (reason !== "reload") picks.current = picks.next;
    if (reason !== "startup") return;
    const file = sessionFileOf(ctx);
    if (file && existsSync(file)) holderAtStartup = await claim(core, ctx, file);
    if (hasOwnCommands && ctx.mode === "tui") {
      const request = { ...sessionDirsOf(ctx), if_enabled: true };
      const policy = { ...WAIT_FOR_DAEMON, background: true };
      core.daemon.request("sessions.tidy", request, policy).catch(() => undefined);
    }
  });

  pi.on("resources_discover", async (_event, ctx) => {
    const holder = holderAtStartup;
    holderAtStartup = undefined;
    if (!holder) return;
    const { onStartInHeldSession } = await import("./held.ts");
    await onStartInHeldSession(pi, core, ctx, holder, hasOwnCommands === true);
  });

  pi.on("session_before_switch", async ({ reason, targetSessionFile: file }, ctx) => {
    const holder = reason === "resume" && file ? await claim(core, ctx, file) : undefined;
    if (!holder) return { cancel: false };
    const { offerJump } = await import("./held.ts");
    await offerJump(core, ctx, holder);
    return { cancel: true };
  });
}

/** Returns false if another extension has the commands. */
function registerCommandsIfFree(pi: ExtensionAPI, core: Core): boolean {
  const isTaken = pi
    .getCommands()
    .some(({ name, source }) => name === "r1" && source === "extension");
  if (isTaken) return false;
  registerCommands(pi, {
    descriptions: COMMANDS,
    async run(name, text, ctx) {
      const { runCommand } = await import("./commands.ts");
      await runCommand(name, text, { pi, core, ctx });
    },
    failureLevel: "warning",
  });
  return true;
}
