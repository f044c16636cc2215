import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { messageOf } from "../errors.ts";
import { takeErrand } from "../pi/commands.ts";
import { notify } from "../pi/notify.ts";
import type { Profiles } from "./profiles.ts";
import { rememberedIn, type Lasting } from "./role.ts";

const FLAGS = {
  "pictl-profile": "Open this pictl profile: as its owner if it is free, else as a window",
  "pictl-connect":
    "When to be a window: auto (if the profile is busy), join (always) or off (never)",
  "pictl-agent": "With --pictl-profile: show this background agent instead of a conversation",
};
const COMMANDS = {
  profile: "Open a pictl profile",
  complete: "End this window, with a handoff to its profile's main agent",
  "tell-main": "Send a message to the profile's main agent",
  agents: "List, open or stop the profile's background agents",
};

export type CommandName = keyof typeof COMMANDS;

/** Without a profile, nothing but this file is loaded. */
export function registerProfiles(pi: ExtensionAPI, core: Core): void {
  const lasting = core.keep<Lasting>("profiles", () => ({}));
  let loaded: Promise<Profiles> | undefined;
  const profiles = () =>
    (loaded ??= import("./profiles.ts").then((m) => new m.Profiles(pi, core, lasting)));

  for (const [name, description] of Object.entries(FLAGS))
    pi.registerFlag(name, { description, type: "string" });
  for (const [name, description] of Object.entries(COMMANDS)) {
    pi.registerCommand(name, {
      description,
      async handler(text, ctx) {
        const errand = takeErrand(text);
        if (errand) {
          await errand(ctx);
          return;
        }
        await (
          await profiles()
        )
          .command(name as CommandName, text.trim(), ctx)
          .catch((error: unknown) => notify(ctx, `/${name}: ${messageOf(error)}`, "error"));
      },
    });
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    const isAsked =
      reason === "startup" && Object.keys(FLAGS).some((flag) => pi.getFlag(flag) !== undefined);
    const isInvolved = Object.values(lasting).some(Boolean) || rememberedIn(ctx)?.profile;
    if (isAsked || isInvolved) await (await profiles()).start(reason, ctx);
  });
  pi.on("resources_discover", async () => {
    await (await loaded)?.moveIn();
  });
}
