// How a background agent learns its id.

/** Set by an owner for the background agent that it starts. */
export const AGENT_VARIABLE = "PICTL_AGENT";
const WINDOW_ID_LENGTH = 8;

/** An agent is a window of its profile, so the two have the same kind of id. */
export function newWindowId(): string {
  return crypto.randomUUID().slice(0, WINDOW_ID_LENGTH);
}

/** Returns this Pi's id if it is an agent. It is unset, so that no Pi started from here has it too. */
export function takeAgentId(): string | undefined {
  const id = process.env[AGENT_VARIABLE];
  Reflect.deleteProperty(process.env, AGENT_VARIABLE);
  return id;
}
