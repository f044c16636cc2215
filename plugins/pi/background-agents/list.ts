// A profile's windows and background agents, as the daemon knows them.

import { BACKGROUND_STATES, HANDOFF_OUTCOMES } from "../../../view/in-pi.ts";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import type { AgentWork, Instance, ListedHandoff } from "../../runtime/protocol.d.ts";
import { withoutEnd } from "../../runtime/text/shorten.ts";
import type { Core } from "../core.ts";
import { sanitize } from "../text.ts";
import { findAgent } from "./ids.ts";
import { stateOf } from "./state.ts";

const MAX_FINISHED_AGENTS = 10;
/** Windows leave handoffs too, so more are read than are shown. */
const MAX_HANDOFFS_READ = 50;
const MAX_TASK_LENGTH = 60;

export interface ListedAgent {
  id: string;
  /** The agent's id, its state and the start of its task. */
  label: string;
  /** The row is absent while the agent starts, and once it has finished. */
  row?: Instance;
  /** It is a window, and no background agent. */
  isWindow?: boolean;
}

/** The profile's background agents and then its windows, but for this Pi. */
export async function openMembers(core: Core, profile: string): Promise<ListedAgent[]> {
  const { daemon } = core;
  const [found] = await daemon.request("profiles.list", { name: profile }, WAIT_FOR_DAEMON);
  const { instances } = await daemon.request("instances.list", { children: true });
  const others = found?.windows.filter(({ occupant }) => occupant.instance !== core.id) ?? [];
  const agentsFirst = others.toSorted((a, b) => Number(b.agent) - Number(a.agent));
  return agentsFirst.map(({ id, agent, parent, task, work, occupant }) => {
    const row = instances.find((instance) => instance.id === occupant.instance);
    const kind = agent ? parent && `agent of window ${parent}` : "window";
    const facts = [stateInWords(row, agent), kind, taskInWords(work)];
    return { ...listed(id, facts, task ?? "no message yet"), row, isWindow: !agent };
  });
}

/** The open members, and then the latest agents that have finished. */
export async function openAndFinished(core: Core, profile: string): Promise<ListedAgent[]> {
  return [...(await openMembers(core, profile)), ...(await finishedAgents(core.daemon, profile))];
}

async function finishedAgents(daemon: Daemon, profile: string): Promise<ListedAgent[]> {
  const handoffs = await daemon.request("profiles.handoffs", { profile, limit: MAX_HANDOFFS_READ });
  const ofAgents = handoffs.filter(({ agent }) => agent).slice(0, MAX_FINISHED_AGENTS);
  return ofAgents.map(({ id, outcome, task, work }) =>
    listed(id, [HANDOFF_OUTCOMES[outcome], taskInWords(work)], task),
  );
}

/** The handoff of the window or agent that `id` means, if that has ended. */
export async function findHandoff(
  daemon: Daemon,
  profile: string,
  id: string,
): Promise<ListedHandoff | undefined> {
  const handoffs = await daemon.request("profiles.handoffs", { profile, id }, WAIT_FOR_DAEMON);
  return findAgent(handoffs, id);
}

function stateInWords(row: Instance | undefined, isAgent = false): string {
  if (!row) return BACKGROUND_STATES.starting;
  // A window whose run has finished is still open.
  const isIdle = !isAgent && (row.status === "waiting" || row.status === "finished");
  const working = isIdle ? BACKGROUND_STATES.idle : row.status;
  return { ...BACKGROUND_STATES, working }[stateOf(row)];
}

function taskInWords(work: AgentWork | null | undefined): string | undefined {
  return work ? `on ${work.name}` : undefined;
}

function listed(id: string, facts: (string | null | undefined)[], task: string): ListedAgent {
  const words = [id, ...facts, withoutEnd(task, MAX_TASK_LENGTH)];
  return { id, label: sanitize(words.filter(Boolean).join(" · ")) };
}
