// Asks the daemon for a role in a profile, and decides which session that role calls for.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import { isRpcError, RpcError } from "../../runtime/errors.ts";
import type { OpenedProfile, OpenProfile, Window } from "../../runtime/protocol.d.ts";
import { isHeadless } from "../api/mode.ts";
import { takeAgentIds } from "../background-agents/ids.ts";
import { openMembers } from "../background-agents/list.ts";
import type { Core } from "../core.ts";
import { takeApiKey } from "../private/api-key.ts";
import { claim } from "../sessions/claims.ts";
import { sessionFileOf } from "../storage/paths.ts";
import { exists, realPath } from "../user-files/index.ts";
import { NO_PROFILE, pickProfile } from "./picker.ts";
import { conversationOf, newWindow, ownProfileOf, storedRoleIn, type Role } from "./role.ts";

const CONNECT_CHOICES = ["auto", "join", "off"];
const JOIN = "Join it as a window";

export interface OpenRequest {
  profile: string;
  /** The value of `--pictl-connect`. */
  connect?: string;
  /** Show this agent instead. */
  agent?: string;
  /** What asked for the profile. */
  source: "flag" | "session" | "command";
}

/** A session that Pi has to change to. */
export type Destination = "new" | { file: string };

export interface Opened {
  role: Role;
  /** Absent if Pi stays in its session. */
  destination?: Destination;
}

/** Rejects if this Pi gets no role. Resolves to nothing if the user would rather have no profile. */
export async function openProfile(
  core: Core,
  ctx: ExtensionContext,
  request: OpenRequest,
): Promise<Opened | undefined> {
  const agent = takeAgentIds();
  checkRequest(ctx, request, agent?.id);
  if (agent) await takeApiKey(ctx);
  const { profile } = request;
  if (request.agent !== undefined) return asViewer(ctx, profile, request.agent);

  const stored = storedRoleIn(ctx);
  const wasWindow = stored?.profile === profile && stored.role === "window";
  const window = await newWindow(ctx, agent);
  const answer = await requestRole(core, ctx, request, window, wasWindow);
  if ("instead" in answer) {
    const other = { profile: answer.instead, source: "command" } as const;
    return other.profile === NO_PROFILE ? undefined : openProfile(core, ctx, other);
  }
  if ("agent" in answer) return asViewer(ctx, profile, answer.agent);

  const mainFile = answer.main?.session_file;
  const main = mainFile ? await realPath(mainFile) : undefined;
  if (answer.owner && !isHeadless(ctx)) return asOwner(core, ctx, request, main);

  const role: Role = {
    kind: window.agent ? "agent" : "window",
    profile,
    window,
    holdsProfile: answer.owner,
    isCompleted: false,
    after: wasWindow ? stored.after : undefined,
  };
  const isOnOwnersSession = !answer.owner && main !== undefined && main === sessionFileOf(ctx);
  return { role, destination: isOnOwnersSession ? "new" : undefined };
}

function checkRequest(
  ctx: ExtensionContext,
  { profile, connect, agent }: OpenRequest,
  agentId?: string,
): void {
  if (!profile) throw new Error("name the profile: --pictl-profile NAME");
  if (connect !== undefined && !CONNECT_CHOICES.includes(connect)) {
    throw new Error(`--pictl-connect takes auto, join or off, not "${connect}"`);
  }
  if (agent !== undefined && ctx.mode !== "tui") {
    throw new Error("--pictl-agent needs a terminal; use `pictl attach`");
  }
  if (agentId && !ctx.isProjectTrusted()) {
    throw new Error(
      `${ctx.cwd} is not trusted, so its own extensions and settings would be skipped; open Pi there and trust it first`,
    );
  }
}

/** Resolves to the daemon's answer, or to an agent or another profile that the user would rather have. */
async function requestRole(
  core: Core,
  ctx: ExtensionContext,
  request: OpenRequest,
  window: Window,
  wasWindow: boolean,
): Promise<OpenedProfile | { agent: string } | { instead: string }> {
  const { profile } = request;
  const headless = isHeadless(ctx) ? window : null;
  const openAs = (connect: OpenProfile["connect"]) => {
    const params = { profile, instance: core.id, connect, headless, ...conversationOf(ctx) };
    return core.daemon.request("seats.open", params, WAIT_FOR_DAEMON);
  };
  const given = request.connect as OpenProfile["connect"] | undefined;
  // A window's agent needs no owner.
  if (window.parent) return openAs("rejoin");
  if (wasWindow && (given ?? "auto") === "auto") return openAs("rejoin");
  if (given || ctx.mode !== "tui") return openAs(given ?? "auto");

  // A person is asked before their Pi becomes a window.
  try {
    return await openAs("off");
  } catch (refusal) {
    if (!isRpcError(refusal) || !refusal.data.joinable) throw refusal;
    const choice = await chooseInBusyProfile(core, ctx, profile);
    if (choice) return choice === "join" ? openAs("auto") : choice;
    // A session of this profile must not become another's.
    const hasNoProfile = ownProfileOf(ctx) === undefined;
    const instead = hasNoProfile && (await pickProfile(core, ctx, { isNeeded: true }));
    if (!instead) throw refusal;
    return { instead };
  }
}

async function chooseInBusyProfile(
  core: Core,
  ctx: ExtensionContext,
  profile: string,
): Promise<"join" | { agent: string } | undefined> {
  const agents = (await openMembers(core, profile)).filter(({ isWindow }) => !isWindow);
  const labels = agents.map(({ label }) => `Open agent ${label}`);
  const title = `The profile ${profile} is open in another Pi`;
  const chosen = await ctx.ui.select(title, [JOIN, ...labels, "Cancel"]);
  if (chosen === JOIN) return "join";
  const agent = agents[labels.indexOf(chosen ?? "")];
  return agent && { agent: agent.id };
}

async function asViewer(ctx: ExtensionContext, profile: string, agent: string): Promise<Opened> {
  // A viewer must not draw another's conversation into a saved session.
  return {
    role: { kind: "viewer", profile, agent },
    destination: (await isSaved(ctx)) ? "new" : undefined,
  };
}

async function asOwner(
  core: Core,
  ctx: ExtensionContext,
  { profile, source }: OpenRequest,
  main: string | undefined,
): Promise<Opened> {
  const role: Role = { kind: "owner", profile };
  if (!main || main === sessionFileOf(ctx) || !(await exists(main))) return { role };
  // A session that was asked for by name becomes the main conversation, as by /resume.
  if (source !== "command" && (await isSaved(ctx))) return { role };

  const holder = await claim(core, ctx, main);
  if (!holder) return { role, destination: { file: main } };
  await core.daemon.request("seats.leave", { profile });
  throw new RpcError(
    "busy",
    `the main conversation of ${profile} is open in another Pi (pid ${holder.pid})`,
  );
}

async function isSaved(ctx: ExtensionContext): Promise<boolean> {
  const file = sessionFileOf(ctx);
  return file !== undefined && exists(file);
}
