// How a member's role is shown: in its record, to a person, and to an RPC host. It is pure.

import type { Membership } from "../../runtime/protocol.d.ts";
import type { MemberRole } from "./role.ts";

export const ROLE_STATUS = "pictl.role";

export function membershipOf(role: MemberRole): Membership {
  if (role.kind === "owner") return { name: role.profile, role: "owner" };
  return {
    name: role.profile,
    role: role.holdsProfile ? "owner" : role.kind,
    window: role.window.id,
    awaits_reply: role.awaitsReply,
  };
}

/** `connected` says whether the profile has an owner. */
export function statusForPerson(role: MemberRole, connected: boolean): string {
  if (role.kind === "owner") return `${role.profile} · owner`;
  return `${role.profile} · window ${role.window.id} · ${connected ? "connected" : "no owner"}`;
}

export function statusInPassing(profile: string): string {
  return `${profile} · a prompt opens it`;
}

export function statusForHost(role: MemberRole, connected: boolean): string {
  const { profile } = role;
  if (role.kind === "owner") return JSON.stringify({ role: "owner", profile });
  const { window, isCompleted: completed, after } = role;
  return JSON.stringify({ role: "window", profile, id: window.id, connected, completed, after });
}
