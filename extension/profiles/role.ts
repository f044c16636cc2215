// This Pi's place in a profile. Plain data, so that it outlives reloads and upgrades.

import { statSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { sessionFileOf } from "../paths.ts";
import type { Window } from "../protocol.d.ts";

/** The type of the entries by which a session remembers its profile. */
export const SEAT_ENTRY = "pictl.profile";

export interface Lasting {
  seat?: Seat;
  /** Why the profile that was asked for is not open. No prompt is answered while this stands. */
  refusal?: string;
  /** The background agent that this terminal only shows. */
  viewing?: { profile: string; agent: string };
}

export interface Seat {
  profile: string;
  /** It has the lease. A headless run may, and is a window all the same. */
  owner: boolean;
  window?: Window;
  /** The window has been handed off. The next prompt starts another. */
  completed?: boolean;
  /** When the window before it in this session was completed. */
  after?: number;
}

export interface Remembered {
  /** Null once the session has left its profile. */
  profile: string | null;
  role?: "owner" | "window";
  after?: number;
}

export function rememberedIn(ctx: ExtensionContext): Remembered | undefined {
  const entry = ctx.sessionManager
    .getEntries()
    .findLast((entry) => entry.type === "custom" && entry.customType === SEAT_ENTRY);
  return entry?.type === "custom" ? (entry.data as Remembered) : undefined;
}

/** A window that begins at the present end of the session. */
export function newWindow(ctx: ExtensionContext, agentId?: string): Window {
  const from = statSync(sessionFileOf(ctx) ?? "", { throwIfNoEntry: false })?.size ?? 0;
  return { id: agentId ?? newWindowId(), agent: agentId !== undefined, from };
}

export function newWindowId(): string {
  return crypto.randomUUID().slice(0, 8);
}

export function conversationOf(ctx: ExtensionContext): { session_file?: string; cwd: string } {
  return { session_file: sessionFileOf(ctx), cwd: ctx.cwd };
}

export function isHeadless({ mode }: ExtensionContext): boolean {
  return mode === "print" || mode === "json";
}
