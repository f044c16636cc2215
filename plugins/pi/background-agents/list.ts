// A profile's background agents, as the daemon knows them.

import { BACKGROUND_STATES, HANDOFF_OUTCOMES } from "../../../view/in-pi.ts";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import type { Instance, ListedHandoff } from "../../runtime/protocol.d.ts";
import { withoutEnd } from "../../runtime/text/shorten.ts";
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
}

export async function activeAgents(daemon: Daemon, profile: string): Promise<ListedAgent[]> {
  const [found] = await daemon.request("profiles.list", { name: profile }, WAIT_FOR_DAEMON);
  const { instances } = await daemon.request("instances.list", { children: true });
  const agents = found?.windows.filter(({ agent }) => agent) ?? [];
  return agents.map(({ id, task, occupant }) => {
    const row = instances.find((instance) => instance.id === occupant.instance);
    return { ...listed(id, stateInWords(row), task ?? ""), row };
  });
}

export async function finishedAgents(daemon: Daemon, profile: string): Promise<ListedAgent[]> {
  const handoffs = await daemon.request("profiles.handoffs", { profile, limit: MAX_HANDOFFS_READ });
  const ofAgents = handoffs.filter(({ agent }) => agent).slice(0, MAX_FINISHED_AGENTS);
  return ofAgents.map(({ id, outcome, task }) => listed(id, HANDOFF_OUTCOMES[outcome], task));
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

function stateInWords(row: Instance | undefined): string {
  if (!row) return BACKGROUND_STATES.starting;
  return { ...BACKGROUND_STATES, working: row.status }[stateOf(row)];
}

function listed(id: string, state: string, task: string): ListedAgent {
  return { id, label: sanitize(`${id} · ${state} · ${withoutEnd(task, MAX_TASK_LENGTH)}`) };
}
