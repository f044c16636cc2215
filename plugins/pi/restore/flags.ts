// The flags of a restore entry: those that start Pi as it is now, rather than as it was first started.

import type { Reach, RestoreEntry } from "../../runtime/protocol.d.ts";
import { fingerprint } from "../../runtime/restore/comparison.ts";
import type { Option } from "../api/command-line.ts";
import { hasSecretName, hasSecretValue, nameAndValue } from "../api/secrets.ts";

const MODEL_OPTIONS = ["--model", "--provider", "--thinking"];
/** As in `--model sonnet:high`. */
const THINKING_SUFFIX = /:(off|minimal|low|medium|high|xhigh|max)$/;

interface Present {
  model?: { provider: string; id: string };
  thinkingLevel?: string;
  /** The flags that this Pi's own restore left out, with nobody to ask. */
  leftOut?: Option[];
}

export function entryFlags(
  present: Present,
  options: Option[],
): Pick<RestoreEntry, "flags" | "secret_flags"> {
  const all = withoutRepeats([...withPresentModel(options, present), ...(present.leftOut ?? [])]);
  const isSecret = (option: Option) => hasSecretName(option) || hasSecretValue(option);
  return {
    flags: all.filter((option) => !isSecret(option)).flat(),
    secret_flags: all.filter(isSecret).map((option) => nameAndValue(option)[0]),
  };
}

/** A fingerprint of each flag's values. The model and the key are compared as they are in use, whatever chose them. */
export function flagChoices(options: Option[]): Reach["choices"] {
  const byName = Map.groupBy(withoutRepeats(options).map(nameAndValue), ([name]) => name);
  for (const name of [...MODEL_OPTIONS, "--api-key"]) byName.delete(name);
  return Object.fromEntries(
    [...byName].map(([name, all]) => [name, fingerprint(JSON.stringify(all))]),
  );
}

/**
 * The session file has each change of model and thinking level. But it lacks what an option chose
 * for a session that already existed, so such an option stays, with the value that holds now.
 */
function withPresentModel(options: Option[], { model, thinkingLevel }: Present): Option[] {
  const valueOf = (name: string) => options.findLast(([first]) => first === name)?.[1];
  const firstModel = valueOf("--model");
  if (!model || !thinkingLevel) return options;
  const hasLevel = valueOf("--thinking") !== undefined || THINKING_SUFFIX.test(firstModel ?? "");
  return [
    ...(firstModel === undefined ? [] : [["--model", `${model.provider}/${model.id}`]]),
    ...(hasLevel ? [["--thinking", thinkingLevel]] : []),
    ...options.filter(([name = ""]) => !MODEL_OPTIONS.includes(name)),
  ];
}

/** A launcher that adds options of its own adds them again at each restore. Of two, Pi takes the last. */
function withoutRepeats(options: Option[]): Option[] {
  const texts = options.map((option) => JSON.stringify(option));
  return options.filter((option, at) => texts.lastIndexOf(JSON.stringify(option)) === at);
}
