// An agent's state in a word. The agent tells its parent, which is its RPC host, by a status.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Instance } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";

export const STATE_KEY = "pictl.agent";

export type BackgroundState = "working" | "dialog" | "reply" | "paused";

/** The state of a record or a row. */
export function stateOf({
  status,
  reason,
  profile,
}: Pick<Instance, "status" | "reason" | "profile">): BackgroundState {
  if (reason === "dialog") return "dialog";
  if (status === "stopped") return "paused";
  return profile?.awaits_reply ? "reply" : "working";
}

/** For an agent: keeps its parent up to date. */
export function reportState({ reporter }: Core, ctx: ExtensionContext): void {
  reporter.onChange((record, previous) => {
    const state = stateOf(record);
    if (state !== stateOf(previous)) ctx.ui.setStatus(STATE_KEY, state);
  });
}
