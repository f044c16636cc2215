// Compares a restored agent with the one whose place it takes. It is pure.

import type { Handover, Reach } from "../protocol.d.ts";

/** Claude Code's permission modes, the narrowest first. */
const MODES = ["plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions"];
/** All that shows of a sandbox such as Landlock's, seccomp's or a Mac's, whose rules the kernel keeps to itself. */
const CLOSED_LIMITS = ["privileges", "system calls", "sandbox profile"];
const FINGERPRINT_PRIME = 0xffffd;

type Difference = [name: string, how: string];

/** Why the agent has to wait for a person, if it has to. */
export function reasonToHold(
  { reach: had, dropped, left_out }: Handover,
  has: Reach,
): string | undefined {
  const differences = had
    ? differencesOf(had, has).filter(([name]) => !dropped.includes(name))
    : left_out.map(([flag = ""]): Difference => [flag, `it lacks ${flag}`]);
  const reasons = differences.map(([, reason]) => reason);
  return reasons.length > 0 ? `not restored as it was: ${reasons.join("; ")}` : undefined;
}

/** Five hexadecimal digits: enough to show a change, and far too few to give a secret away. */
export function fingerprint(text: string): string {
  let hash = 0;
  for (const character of text) {
    hash = (hash * 257 + (character.codePointAt(0) ?? 0)) % FINGERPRINT_PRIME;
  }
  return hash.toString(16).padStart(5, "0");
}

function differencesOf(had: Reach, has: Reach): Difference[] {
  const wrappers = had.wrappers.filter((wrapper) => !has.wrappers.includes(wrapper));
  const sandbox = describeSandbox(had.limits, has.limits);
  const names = [...new Set([...Object.keys(had.choices), ...Object.keys(has.choices)])];
  const changed = names.filter((name) => had.choices[name] !== has.choices[name]);
  // Another model has another address and account as a matter of course.
  const telling = changed.includes("model") ? changed.filter(isOwnCause) : changed;
  return [
    ...wrappers.map((wrapper): Difference => [wrapper, `it ran under ${wrapper}`]),
    ...(sandbox ? [["sandbox", sandbox] satisfies Difference] : []),
    ...telling.flatMap((name): Difference[] => {
      const change = describeChange(name, had.choices[name], has.choices[name]);
      return change ? [[name, change]] : [];
    }),
  ];
}

function describeSandbox(had: string[], has: string[]): string | undefined {
  if (!had.every((limit) => has.includes(limit))) return "it lacks its sandbox";
  const showsFiles = had.some((limit) => limit.startsWith("files "));
  const isClosed = !showsFiles && had.some((limit) => CLOSED_LIMITS.includes(limit));
  return isClosed ? "its sandbox does not show whether its rules are the same" : undefined;
}

function isOwnCause(name: string): boolean {
  return name !== "address" && name !== "account";
}

function describeChange(name: string, had?: string, has?: string): string | undefined {
  if (/^[-$]/.test(name)) {
    if (had === undefined) return `it has ${name}, which it did not have`;
    return has === undefined ? `it lacks ${name}` : `${name} has another value`;
  }
  if (had === undefined) return undefined;
  const isNarrower =
    name === "mode" && MODES.slice(0, Math.max(0, MODES.indexOf(had))).includes(has ?? "");
  if (isNarrower) return undefined;
  const isReadable = name === "model" || name === "mode";
  return isReadable
    ? `its ${name} was ${had}, and is ${has ?? "unknown"}`
    : `it has another ${name}`;
}
