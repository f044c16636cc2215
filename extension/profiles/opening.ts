// Asking for a seat in a profile, and deciding which session it calls for.

import { existsSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { isRpcError, RpcError } from "../errors.ts";
import { inert } from "../pi/notify.ts";
import { realPath, sessionFileOf } from "../paths.ts";
import type { OpenProfile, OpenedProfile } from "../protocol.d.ts";
import { claim } from "../sessions/claims.ts";
import { conversationOf, isHeadless, newWindow, rememberedIn, type Lasting } from "./role.ts";

/** Five seconds, including the daemon's start. */
export const PATIENTLY = { awaitStart: true };
/** For what must get through even if the daemon dies meanwhile. */
export const INSISTENTLY = { awaitStart: true, repeatable: true, timeoutMs: 10_000 };
/** Set by an owner for the background agent that it starts. */
export const AGENT_VARIABLE = "PICTL_AGENT";
const JOIN = "Join it as a window";

export interface Wish {
  profile: string;
  connect?: string;
  /** Show this agent instead. */
  agent?: string;
  /** By the session, not by a flag or a command. */
  isRemembered: boolean;
  /** By a command, in a session that was not chosen for this profile. */
  isTyped?: boolean;
}

export type Destination = "new" | { file: string };

/** Fills in `lasting`, or rejects. Resolves to where Pi has to go, if it cannot stay. */
export async function open(
  core: Core,
  ctx: ExtensionContext,
  lasting: Lasting,
  wish: Wish,
): Promise<Destination | undefined> {
  const { profile } = wish;
  const agentId = process.env[AGENT_VARIABLE];
  // Or a Pi that the agent starts would take itself for the agent.
  Reflect.deleteProperty(process.env, AGENT_VARIABLE);
  check(ctx, wish, agentId);

  const remembered = rememberedIn(ctx);
  const wasWindow = remembered?.profile === profile && remembered.role === "window";
  const window = newWindow(ctx, agentId);
  const ask = (connect: OpenProfile["connect"]) => {
    const request = {
      profile,
      instance: core.id,
      connect,
      headless: isHeadless(ctx) ? window : null,
    };
    return core.daemon.request("seats.open", { ...request, ...conversationOf(ctx) }, PATIENTLY);
  };
  const given = wish.connect as OpenProfile["connect"] | undefined;
  let answer: OpenedProfile | string;
  if (wish.agent !== undefined) answer = wish.agent;
  else if (wasWindow && (given ?? "auto") === "auto") answer = await ask("rejoin");
  else if (given || ctx.mode !== "tui") answer = await ask(given ?? "auto");
  else
    answer = await ask("off").catch(
      async (error: unknown) => (await offerMenu(core, ctx, profile, error)) ?? ask("auto"),
    );

  const isSaved = existsSync(sessionFileOf(ctx) ?? "");
  if (typeof answer === "string") {
    lasting.viewing = { profile, agent: answer };
    return isSaved ? "new" : undefined;
  }
  const { owner } = answer;
  const main = realPath(answer.main?.session_file ?? "/nonexistent");
  const isOnMain = main === sessionFileOf(ctx);
  if (!owner || isHeadless(ctx)) {
    lasting.seat = { profile, owner, window, after: wasWindow ? remembered.after : undefined };
    return isOnMain && !owner ? "new" : undefined;
  }
  // A session that was asked for by name becomes the main conversation, as by /resume.
  const stays = isOnMain || !existsSync(main) || (isSaved && !wish.isTyped);
  const holder = stays ? undefined : await claim(core, ctx, main);
  if (holder) {
    await core.daemon.request("seats.leave", { profile });
    throw new RpcError(
      "busy",
      `the main conversation of ${profile} is open in another Pi (pid ${holder.pid})`,
    );
  }
  lasting.seat = { profile, owner };
  return stays ? undefined : { file: main };
}

function check(ctx: ExtensionContext, { profile, connect, agent }: Wish, agentId?: string): void {
  if (!profile) throw new Error("name the profile: --pictl-profile NAME");
  if (connect !== undefined && !["auto", "join", "off"].includes(connect)) {
    throw new Error(`--pictl-connect takes auto, join or off, not "${connect}"`);
  }
  if (agent !== undefined && ctx.mode !== "tui")
    throw new Error("--pictl-agent needs a terminal; use `pictl attach`");
  if (agentId && !ctx.isProjectTrusted()) {
    throw new Error(
      `${ctx.cwd} is not trusted, so its own extensions and settings would be skipped; open Pi there and trust it first`,
    );
  }
}

/** For a busy profile: resolves to an agent to show, or to nothing for a window. */
async function offerMenu(
  core: Core,
  ctx: ExtensionContext,
  profile: string,
  refusal: unknown,
): Promise<string | undefined> {
  if (!isRpcError(refusal) || !refusal.data.joinable) throw refusal;
  const { activeAgents } = await import("../agents/menu.ts");
  const agents = await activeAgents(core, profile);
  const rows = agents.map(({ label }) => inert(`Open agent ${label}`));
  const chosen = await ctx.ui.select(`The profile ${profile} is open in another Pi`, [
    JOIN,
    ...rows,
    "Cancel",
  ]);
  const agent = agents[rows.indexOf(chosen ?? "")];
  if (chosen !== JOIN && !agent) throw refusal;
  return agent?.id;
}
