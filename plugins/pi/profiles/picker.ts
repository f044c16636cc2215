// Lets a person choose a profile.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import type { Core } from "../core.ts";

export const NO_PROFILE = "(no profile)";

/** Resolves to a name, to `NO_PROFILE`, or to nothing if they cancel. If a choice `isNeeded`, it is offered even with no profiles. */
export async function pickProfile(
  core: Core,
  ctx: ExtensionContext,
  { isNeeded }: { isNeeded: boolean },
): Promise<string | undefined> {
  const all = await core.daemon.request("profiles.list", {}, WAIT_FOR_DAEMON);
  if (all.length === 0 && !isNeeded) {
    throw new Error("there are none; make one with: pictl profile create NAME");
  }
  const labels = all.map(({ name, owner }) => `${name} · ${availability(core, owner)}`);
  const chosen = await ctx.ui.select("Open a profile", [...labels, NO_PROFILE]);
  return chosen && (all[labels.indexOf(chosen)]?.name ?? NO_PROFILE);
}

function availability({ id }: Core, owner: string | null | undefined): string {
  if (!owner) return "free";
  return owner === id ? "yours" : "open elsewhere";
}
