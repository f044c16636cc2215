// An agent's state in a word. The agent tells its parent, which is its RPC host, by a status.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Instance } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";

export const STATE_KEY = "pictl.agent";

export type BackgroundState = "working" | "dialog" | "reply" | "paused";

const BLOCKED_STATES: BackgroundState[] = ["dialog", "reply", "paused"];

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

/** The states as counts, such as `2 working, 1 blocked`. */
export function countStates(states: BackgroundState[]): string {
  const blocked = states.filter((state) => BLOCKED_STATES.includes(state)).length;
  const working = states.length - blocked;
  const counts = [working > 0 && `${working} working`, blocked > 0 && `${blocked} blocked`];
  return counts.filter(Boolean).join(", ");
}
