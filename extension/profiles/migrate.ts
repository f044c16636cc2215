// Takes over the state that the extension of release 0.1 left in this process.

import type { Window } from "../protocol.d.ts";
import type { ProfileState, Role } from "./role.ts";

interface FirstReleaseState {
  seat?: { profile: string; owner: boolean; window?: Window; completed?: boolean; after?: number };
  refusal?: string;
  viewing?: { profile: string; agent: string };
}

/** Changes `state` in place. It does nothing to a state that is current. */
export function migrate(state: ProfileState & FirstReleaseState): void {
  state.role ??= roleIn(state);
  delete state.seat;
  delete state.refusal;
  delete state.viewing;
}

function roleIn({ seat, refusal, viewing }: FirstReleaseState): Role | undefined {
  if (refusal) return { kind: "refused", reason: refusal };
  if (viewing) return { kind: "viewer", ...viewing };
  if (!seat) return undefined;
  const { profile, owner, window, completed = false, after } = seat;
  if (!window) return { kind: "owner", profile };
  const kind = window.agent ? "agent" : "window";
  return { kind, profile, window, holdsProfile: owner, isCompleted: completed, after };
}
