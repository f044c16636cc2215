// A background agent's ids, and how it learns them.

import { ID_VARIABLE } from "../status/identity.ts";

const AGENT_VARIABLE = "PICTL_AGENT";
const PARENT_VARIABLE = "PICTL_AGENT_OF";
const WINDOW_ID_LENGTH = 8;
const MIN_ID_PREFIX = 4;

export interface AgentIds {
  id: string;
  /** The window that started it. Absent if the owner did. */
  parent?: string;
}

/** An agent is a window of its profile, so the two have the same kind of id. */
export function newWindowId(): string {
  return crypto.randomUUID().slice(0, WINDOW_ID_LENGTH);
}

/** The agent's row gets an id that begins with its window's. So what tables show stands for both. */
export function environmentFor({ id, parent }: AgentIds): NodeJS.ProcessEnv {
  return {
    [AGENT_VARIABLE]: id,
    [PARENT_VARIABLE]: parent,
    [ID_VARIABLE]: id + crypto.randomUUID().slice(WINDOW_ID_LENGTH),
  };
}

/** Returns this Pi's ids if it is an agent. They are unset, so that no Pi started from here has them too. */
export function takeAgentIds(): AgentIds | undefined {
  const { [AGENT_VARIABLE]: id, [PARENT_VARIABLE]: parent } = process.env;
  Reflect.deleteProperty(process.env, AGENT_VARIABLE);
  Reflect.deleteProperty(process.env, PARENT_VARIABLE);
  return id === undefined ? undefined : { id, parent };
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
