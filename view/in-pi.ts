// The consents and state words that Pi has to show with no daemon to ask. Its bundle is built with them.

/** The title and the message of one of Pi's confirmations. */
type Consent = [title: string, message: string];

/** Each parameter is in words already, such as `2 agents`. */
export const CONSENTS = {
  quit: (agents: string): Consent => ["Quit?", `That stops ${agents} before the work is done.`],
  leave: (agents: string): Consent => ["Leave this conversation?", `That stops ${agents}.`],
  jump: (cause: string): Consent => [cause, "Jump to it?"],
  shareMain: (profile: string, provider: string): Consent => [
    `Send the main conversation of ${profile} to ${provider}?`,
    "That provider has not had all of it. Your answer holds for this profile's windows and agents.",
  ],
  deleteTrees: (trees: string, kept: string): Consent => [
    `Delete ${trees}?`,
    `Your own sessions stay.${kept}`,
  ],
};

/** A background agent's or a window's state, for its parent's model and `/agents`. One that works has its status instead. */
export const BACKGROUND_STATES = {
  starting: "starting",
  dialog: "asks a person",
  reply: "waits for a reply",
  paused: "paused",
  idle: "idle",
};

/** How a window ended. "Interrupted" is said only of a run that a person stopped. */
export const HANDOFF_OUTCOMES = { completed: "completed", interrupted: "unfinished" };

/** What follows a background agent's name while a person views it. */
export const VIEWED_STATES = {
  finished: "has finished; this is for reading",
  dialog: "needs an answer",
  working: "is working",
  idle: "waits for you",
};

/** Such as `2 working, 1 blocked`. */
export function backgroundCounts(working: number, blocked: number): string {
  const counts = [working > 0 && `${working} working`, blocked > 0 && `${blocked} blocked`];
  return counts.filter(Boolean).join(", ");
}
