// A background agent's ids, and how it learns them.

import type { AgentWork } from "../../runtime/protocol.d.ts";
import { parseJson } from "../../runtime/text/json.ts";
import { ID_VARIABLE } from "../status/identity.ts";

const AGENT_VARIABLE = "PICTL_AGENT";
const PARENT_VARIABLE = "PICTL_AGENT_OF";
const WORK_VARIABLE = "PICTL_AGENT_WORK";
const WINDOW_ID_LENGTH = 8;
const MIN_ID_PREFIX = 4;

export interface AgentIds {
  id: string;
  /** The window that started it. Absent if the owner did. */
  parent?: string;
  /** The task that it has as its own. */
  work?: AgentWork;
}

/** An agent is a window of its profile, so the two have the same kind of id. */
export function newWindowId(): string {
  return crypto.randomUUID().slice(0, WINDOW_ID_LENGTH);
}

/** The agent's row gets an id that begins with its window's. So what tables show stands for both. */
export function environmentFor({ id, parent, work }: AgentIds): NodeJS.ProcessEnv {
  return {
    [AGENT_VARIABLE]: id,
    [PARENT_VARIABLE]: parent,
    [WORK_VARIABLE]: work && JSON.stringify(work),
    [ID_VARIABLE]: id + crypto.randomUUID().slice(WINDOW_ID_LENGTH),
  };
}

/** Returns this Pi's ids if it is an agent. They are unset, so that no Pi started from here has them too. */
export function takeAgentIds(): AgentIds | undefined {
  const [id, parent, work = ""] = [AGENT_VARIABLE, PARENT_VARIABLE, WORK_VARIABLE].map((name) => {
    const value = process.env[name];
    Reflect.deleteProperty(process.env, name);
    return value;
  });
  return id === undefined
    ? undefined
    : { id, parent, work: parseJson(work) as AgentWork | undefined };
}

/** The agent that has `given` as its window's id, its row's id, or the start of those. */
export function findAgent<Agent extends { id: string }>(
  agents: Iterable<Agent>,
  given: string,
): Agent | undefined {
  const start = given.slice(0, WINDOW_ID_LENGTH);
  const isMeant = ({ id }: Agent) =>
    id === given || (start.length >= MIN_ID_PREFIX && id.startsWith(start));
  const [found, another] = [...agents].filter(isMeant);
  if (another) throw new Error(`${given} is the start of several ids; give more of it`);
  return found;
}
