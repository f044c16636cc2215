/**
 * The keys of all that is kept. After an upgrade, the new code finds the values that the old code
 * left. So a value's shape may only grow.
 */
export type KeptKey =
  | "agents"
  | "commands"
  | "crashes"
  | "embedded"
  | "launch"
  | "link.closing"
  | "link.sent"
  | "link.task"
  | "profiles"
  | "profiles.prompt"
  | "reach"
  | "restore"
  | "sessions.picks"
  | "sessions.shared"
  | "restored"
  | "signals";

/** State that lasts as long as the process: through reloads, changes of session and upgrades. */
export interface KeptState {
  /** Returns the value under `key`. The first call for a key creates it. */
  keep<T>(key: KeptKey, create: () => T): T;
}
