import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import { inBackground, swallow } from "../../runtime/error-log.ts";
import type { Holder } from "../../runtime/protocol.d.ts";
import { isContinuing } from "../api/command-line.ts";
import type { Core } from "../core.ts";
import type { Names } from "../load/names.ts";
import { aroundSessionChange } from "../private/agent-sessions.ts";
import { sessionFileOf } from "../storage/paths.ts";
import { exists } from "../user-files/index.ts";
import { claim, sessionDirsOf } from "./claims.ts";
import { storeFirstRequest } from "./first-request.ts";
import { pickUnchosen, unchosenPicks } from "./picks.ts";

const COMMANDS = {
  r1: "Resume the latest other session",
  r2: "Resume the second latest other session",
  rn: "Resume the next older session",
  rp: "Resume the next newer session",
  rs: "Pick or search a saved session; `set` changes the paging",
  rds: "Delete this project's subagent session trees",
};

export type CommandName = keyof typeof COMMANDS;

/** Adds the commands that resume sessions, and keeps two Pis out of one session. */
export function registerSessions(pi: ExtensionAPI, core: Core, { commands }: Names): void {
  let isStartup = false;
  /** The other Pi that had this session when this one started in it. */
  const shared = core.keep<{ holder?: Holder }>("sessions.shared", () => ({}));

  commands.add({
    descriptions: COMMANDS,
    async run(name, text, ctx) {
      const { runCommand } = await import("./commands.ts");
      await runCommand(name, text, { pi, core, ctx, typed: commands.typed(name) });
    },
    failureLevel: "warning",
  });

  storeFirstRequest(pi);
  aroundSessionChange((change, command) =>
    commands.isOurs(command) ? change() : pickUnchosen(core, "extension", change),
  );

  pi.on("session_start", async ({ reason }, ctx) => {
    const picks = unchosenPicks(core);
    if (reason === "reload") return;
    picks.current = picks.next;
    shared.holder = undefined;
    if (reason !== "startup") return;
    isStartup = true;
    const file = sessionFileOf(ctx);
    const mayBeSaved = file && (await exists(file).catch(swallow("claim"))) !== false;
    if (mayBeSaved) shared.holder = await claim(core, ctx, file);
  });

  pi.on("resources_discover", async (_event, ctx) => {
    // pi-fast-resume is known by its commands. It tidies by itself.
    const hasFastResume = ["r1", "rds"].every((name) => commands.typed(name) !== `/${name}`);
    if (isStartup && !hasFastResume && ctx.mode === "tui") tidyForks(core, ctx);
    const { holder } = shared;
    if (!holder) return;
    // Any other way to a session was a choice of that very one.
    if (isStartup && isContinuing()) {
      const { leaveTakenSession } = await import("./taken.ts");
      if (await leaveTakenSession(commands, core, ctx, holder)) return;
    }
    const { warnOfSharing } = await import("./shared.ts");
    warnOfSharing(pi, core, ctx, holder);
  });

  pi.on("session_before_switch", async ({ reason, targetSessionFile: file }, ctx) => {
    const holder = reason === "resume" && file ? await claim(core, ctx, file) : undefined;
    if (!holder) return { cancel: false };
    const { offerJump } = await import("./taken.ts");
    await offerJump(core, ctx, holder);
    return { cancel: true };
  });
}

function tidyForks({ daemon }: Core, ctx: ExtensionContext): void {
  const request = { ...sessionDirsOf(ctx), if_enabled: true };
  const policy = { ...WAIT_FOR_DAEMON, background: true };
  inBackground("sessions.tidy", daemon.request("sessions.tidy", request, policy));
}
