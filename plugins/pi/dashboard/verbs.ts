// Which of the dashboard's keys work on a row.

import { matchesKey, type KeyId } from "@earendil-works/pi-tui";
import type { Instance } from "../../runtime/protocol.d.ts";

type Verb = NonNullable<Instance["can"]>[number];

/** The keys that only some agents have a use for, each with the start of its hint. */
const KEYS: { key: KeyId; hint: string; verb: Verb }[] = [
  { key: "ctrl+d", hint: "^D", verb: "diff" },
  { key: "ctrl+q", hint: "^Q", verb: "close" },
  { key: "ctrl+e", hint: "^E", verb: "rename" },
];
const ANSWER_HINT = "^R";

/** The word for its agent, unless that is Pi. */
export function otherAgent({ agent = "pi" }: Instance): string | undefined {
  return agent === "pi" ? undefined : agent;
}

export function offeredHints(hints: string[], row: Instance | undefined): string[] {
  const lacking = KEYS.filter(({ verb }) => !offers(row, verb)).map(({ hint }) => hint);
  if (!offers(row, "answer")) lacking.push(ANSWER_HINT);
  return hints.filter((hint) => !lacking.some((start) => hint.startsWith(start)));
}

/** Why the key `data` does nothing on `row`, if that is so. */
export function refusalOf(data: string, row: Instance | undefined): string | undefined {
  const verb = KEYS.find(({ key }) => matchesKey(data, key))?.verb;
  if (!row || !verb || offers(row, verb)) return undefined;
  return `${verb} does not work on that ${otherAgent(row) ?? ""}; do it in its pane`;
}

/** A Pi is offered everything: what it lacks, `/reload` brings, and the daemon's refusal says so. */
function offers(row: Instance | undefined, verb: Verb): boolean {
  return !row || otherAgent(row) === undefined || (row.can?.includes(verb) ?? false);
}
