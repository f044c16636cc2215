import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import type { Names } from "../load/names.ts";
import { registerDrawing } from "./drawing.ts";
import type { Profiles } from "./profiles.ts";
import { storedRoleIn, type ProfileState } from "./role.ts";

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
  agents: "List the profile's background agents and windows, and act on one",
};

export type CommandName = keyof typeof COMMANDS;

/** Without a profile, the rest of this folder is not loaded. */
export function registerProfiles(pi: ExtensionAPI, core: Core, names: Names): void {
  const state = core.keep<ProfileState>("profiles", () => ({}));
  let loaded: Promise<Profiles> | undefined;
  const profiles = () => {
    loaded ??= import("./profiles.ts").then(({ Profiles }) => new Profiles(pi, core, names, state));
    return loaded;
  };

  registerDrawing(pi);
  for (const [name, description] of Object.entries(FLAGS)) {
    pi.registerFlag(name, { description, type: "string" });
  }
  names.commands.add({
    descriptions: COMMANDS,
    run: async (name, text, ctx) => (await profiles()).runCommand(name, text, ctx),
    failureLevel: "error",
  });

  pi.on("session_start", async ({ reason }, ctx) => {
    const hasFlag = Object.keys(FLAGS).some((flag) => pi.getFlag(flag) !== undefined);
    const isAsked = reason === "startup" && hasFlag;
    if (isAsked || state.role || storedRoleIn(ctx)?.profile) {
      await (await profiles()).start(reason, ctx);
    }
  });
  pi.on("resources_discover", async () => {
    await (await loaded)?.goToDestination();
  });
}
