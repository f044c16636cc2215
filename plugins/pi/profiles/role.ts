// This Pi's role in a profile. It is plain data, so that it outlives reloads and upgrades.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { swallow } from "../../runtime/error-log.ts";
import type { Window } from "../../runtime/protocol.d.ts";
import { storedUnder } from "../api/messages.ts";
import { newWindowId, type AgentIds } from "../background-agents/ids.ts";
import { sessionFileOf } from "../storage/paths.ts";
import { sizeOf } from "../user-files/index.ts";

/** The type of the session entries by which a session remembers its profile. */
export const PROFILE_ENTRY = "pictl.profile";

/** An owner has the profile's main conversation. */
export interface OwnerRole {
  kind: "owner";
  profile: string;
}

/** A window has a conversation of its own, which ends with a handoff. An `agent` is a window that another Pi runs. */
export interface WindowRole {
  kind: "window" | "agent";
  profile: string;
  window: Window;
  /** A headless run may hold a free profile, and is a window all the same. */
  holdsProfile: boolean;
  /** The window has been handed off. The next prompt starts another. */
  isCompleted: boolean;
  /** An agent has asked its parent a question, and has no reply yet. */
  awaitsReply?: boolean;
  /** When the window before it in this session was completed. */
  after?: number;
}

/** A viewer's terminal only shows a background agent. */
export interface ViewerRole {
  kind: "viewer";
  profile: string;
  agent: string;
}

/** The profile that was asked for is not open. No prompt is answered until another is chosen. */
export interface Refused {
  kind: "refused";
  reason: string;
}

export type MemberRole = OwnerRole | WindowRole;
export type Role = MemberRole | ViewerRole | Refused;

/** What is kept for the life of the process. */
export interface ProfileState {
  role?: Role;
  /** The role came with a session that a plain Pi resumed, and ends when that session is left. */
  isVisiting?: boolean;
}

/** The data of a `PROFILE_ENTRY`. */
export interface StoredRole {
  /** Null once the session has left its profile. */
  profile: string | null;
  role?: "owner" | "window";
  /** The session that has the role. A fork copies the entry, and has another id. Absent once it has left. */
  session?: string;
  after?: number;
}

export function isWindow(role: Role | undefined): role is WindowRole {
  return role?.kind === "window" || role?.kind === "agent";
}

export function isMember(role: Role | undefined): role is MemberRole {
  return role?.kind === "owner" || isWindow(role);
}

export function storedRoleIn(ctx: ExtensionContext): StoredRole | undefined {
  return storedUnder(PROFILE_ENTRY, ctx.sessionManager.getEntries()).at(-1) as
    StoredRole | undefined;
}

/** The profile that this very session belongs to. */
export function ownProfileOf(ctx: ExtensionContext): string | undefined {
  const { profile, session } = storedRoleIn(ctx) ?? {};
  return profile && session === ctx.sessionManager.getSessionId() ? profile : undefined;
}

/** A window that begins at the present end of the session. */
export async function newWindow(ctx: ExtensionContext, agent?: AgentIds): Promise<Window> {
  const file = sessionFileOf(ctx);
  // A window that begins too early loses nothing.
  const from = (file && (await sizeOf(file).catch(swallow("window")))) || 0;
  if (agent) return { ...agent, agent: true, awaited: true, from };
  return { id: newWindowId(), agent: false, from };
}

/** The daemon hands off the old window, if need be, when it learns of the new one. */
export async function startNextWindow(role: WindowRole, ctx: ExtensionContext): Promise<void> {
  const after = storedRoleIn(ctx)?.after;
  role.window = await newWindow(ctx);
  role.kind = "window";
  role.isCompleted = false;
  role.after = after;
}

export function conversationOf(ctx: ExtensionContext): { session_file?: string; cwd: string } {
  return { session_file: sessionFileOf(ctx), cwd: ctx.cwd };
}
