// A profile's background agents, as lines to choose from.

import type { Daemon } from "../daemon/daemon.ts";
import { WAIT_FOR_DAEMON } from "../daemon/policies.ts";
import { sanitize } from "../text.ts";

const MAX_FINISHED_AGENTS = 10;
/** Windows leave handoffs too, so more are read than are shown. */
const MAX_HANDOFFS_READ = 50;
const MAX_TASK_LENGTH = 60;

export interface ListedAgent {
  id: string;
  label: string;
}

export async function activeAgents(daemon: Daemon, profile: string): Promise<ListedAgent[]> {
  const [found] = await daemon.request("profiles.list", { name: profile }, WAIT_FOR_DAEMON);
  const { instances } = await daemon.request("instances.list", { children: true });
  const agents = found?.windows.filter(({ agent }) => agent) ?? [];
  return agents.map(({ id, task, occupant }) => {
    const status = instances.find((row) => row.id === occupant.instance)?.status ?? "starting";
    return listed(id, status === "stopped" ? "paused" : status, task ?? "");
  });
}

export async function finishedAgents(daemon: Daemon, profile: string): Promise<ListedAgent[]> {
  const handoffs = await daemon.request("profiles.handoffs", { profile, limit: MAX_HANDOFFS_READ });
  const ofAgents = handoffs.filter(({ agent }) => agent).slice(0, MAX_FINISHED_AGENTS);
  return ofAgents.map(({ id, outcome, task }) => listed(id, outcome, task));
}

function listed(id: string, state: string, task: string): ListedAgent {
  return { id, label: sanitize(`${id} · ${state} · ${task.slice(0, MAX_TASK_LENGTH)}`) };
}
