import { existsSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { messageOf } from "../errors.ts";
import { takeErrand } from "../pi/commands.ts";
import { notify } from "../pi/notify.ts";
import { sessionFileOf } from "../paths.ts";
import type { Holder } from "../protocol.d.ts";
import { claim, shelfOf } from "./claims.ts";

const COMMANDS = {
  r1: "Resume the latest other session",
  r2: "Resume the second latest other session",
  rn: "Resume the next older session",
  rp: "Resume the next newer session",
  rs: "Pick or search a saved session; /rs set changes the paging",
  rds: "Delete this project's subagent session trees",
};

export type CommandName = keyof typeof COMMANDS;

export function registerSessions(pi: ExtensionAPI, core: Core): void {
  let ours: boolean | undefined;
  let sharedWith: Holder | undefined;

  pi.on("session_start", async ({ reason }, ctx) => {
    // Only now can Pi say whether pi-fast-resume has these commands.
    if (ours === undefined) {
      ours = !pi.getCommands().some(({ name, source }) => name === "r1" && source === "extension");
      if (ours) registerCommands(pi, core);
    }
    if (reason !== "startup") return;
    const file = sessionFileOf(ctx);
    if (file && existsSync(file)) sharedWith = await claim(core, ctx, file);
    const tidy = { ...shelfOf(ctx), if_enabled: true };
    if (ours && ctx.mode === "tui") {
      const patiently = { background: true, awaitStart: true };
      core.daemon.request("sessions.tidy", tidy, patiently).catch(() => undefined);
    }
  });

  pi.on("resources_discover", async (_event, ctx) => {
    const holder = sharedWith;
    sharedWith = undefined;
    if (holder) await (await import("./shared.ts")).afterLandingInHeld(pi, core, ctx, holder, ours);
  });

  pi.on("session_before_switch", async ({ reason, targetSessionFile: file }, ctx) => {
    const holder = reason === "resume" && file ? await claim(core, ctx, file) : undefined;
    if (holder) await (await import("./shared.ts")).offerJump(core, ctx, holder);
    return { cancel: holder !== undefined };
  });
}

function registerCommands(pi: ExtensionAPI, core: Core): void {
  for (const [name, description] of Object.entries(COMMANDS)) {
    pi.registerCommand(name, {
      description,
      async handler(text, ctx) {
        const errand = takeErrand(text);
        if (errand) {
          await errand(ctx);
          return;
        }
        const { runCommand } = await import("./commands.ts");
        await runCommand(name as CommandName, text.trim(), { pi, core, ctx }).catch(
          (error: unknown) => notify(ctx, `/${name}: ${messageOf(error)}`, "warning"),
        );
      },
    });
  }
}
