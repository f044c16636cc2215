// How this Pi was started, so that another can be started like it.

import { expand } from "../storage/paths.ts";
import { exists } from "../user-files/index.ts";
import { hasSecretName } from "./secrets.ts";

/** An option's name, and then its value if it has one. */
export type Option = string[];

const setOfWords = (text: string) => new Set(text.split(" "));

const SWITCHES = setOfWords(
  "--no-tools -nt --no-builtin-tools -nbt --no-extensions -ne --no-mcp --no-skills -ns --no-prompt-templates -np " +
    "--no-themes --no-context-files -nc --approve -a --no-approve -na --offline --verbose",
);
const WITH_TEXT = setOfWords(
  "--provider --model --models --thinking --tools -t --exclude-tools -xt --use-theme --tui-mode --api-key",
);
/** Options whose value may be a path, which has to mean the same from another folder. */
const WITH_PATH = setOfWords(
  "--extension -e --skill --prompt-template --theme --session-dir --system-prompt --append-system-prompt",
);
/** Switches that choose a session or a mode, and so apply to one start only. */
const ONE_TIME_SWITCHES = setOfWords("--continue -c --resume -r --no-session --print -p");
const ONE_TIME_WITH_TEXT = setOfWords("--session --session-id --fork --name -n --mode --agent-dir");

/** The runtime and its script, or the standalone binary. */
export function piCommand(): string[] {
  const script = process.argv[1] ?? "";
  const isStandalone = script.startsWith("/$bunfs/") || script === process.execPath;
  return isStandalone ? [process.execPath] : [process.execPath, script];
}

/** Whether Pi was started with `-c`. */
export function isContinuing(args = process.argv.slice(2)): boolean {
  const words = beforeSeparator(args);
  return words.includes("-c") || words.includes("--continue");
}

/** The options that restrict or extend Pi. Prompts, files for them and secrets are left out. */
export async function reusableOptions(args = process.argv.slice(2)): Promise<Option[]> {
  return (await lastingOptions(args)).filter((option) => !hasSecretName(option));
}

/** The options that restrict or extend Pi, with their secrets, which must never be stored or passed on. */
export async function lastingOptions(args = process.argv.slice(2)): Promise<Option[]> {
  const words = [...args];
  const options: Option[] = [];
  while (words.length > 0 && words[0] !== "--") {
    const option = takeOption(words);
    if (option) options.push(await withAbsolutePath(option));
  }
  return options;
}

/** The prompts that Pi runs as it starts. Files are part of the first, or else they are one. */
export function openingPrompts(args = process.argv.slice(2)): string[] {
  const words = [...args];
  const plain: string[] = [];
  while (words.length > 0 && words[0] !== "--") {
    if (words[0]?.startsWith("-")) takeOption(words);
    else plain.push(...words.splice(0, 1));
  }
  const given = [...plain, ...words.slice(1)].filter((word) => word !== "");
  const prompts = given.filter((word) => !word.startsWith("@"));
  return prompts.length > 0 ? prompts : given.slice(0, 1);
}

/** The options as arguments again, but for those with one of the names. */
export function argumentsWithout(options: Option[], names: string[]): string[] {
  return options.filter(([name = ""]) => !names.includes(name)).flat();
}

/** After `--`, every word is a prompt. */
function beforeSeparator(args: string[]): string[] {
  return args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
}

/** Removes the first word from `words`, with its value. Returns them if they are reusable. */
function takeOption(words: string[]): Option | undefined {
  const word = words.shift() ?? "";
  if (SWITCHES.has(word)) return [word];
  if (WITH_TEXT.has(word) || WITH_PATH.has(word)) return [word, words.shift() ?? ""];
  if (ONE_TIME_WITH_TEXT.has(word)) {
    words.shift();
    return undefined;
  }
  const isExtensionFlag = word.startsWith("--") && !ONE_TIME_SWITCHES.has(word);
  return isExtensionFlag ? takeExtensionFlag(word, words) : undefined;
}

async function withAbsolutePath(option: Option): Promise<Option> {
  const [name = "", value = ""] = option;
  if (!WITH_PATH.has(name)) return option;
  // A session folder need not exist yet.
  const isPath = name === "--session-dir" || (value !== "" && (await exists(expand(value))));
  return isPath ? [name, expand(value)] : option;
}

function takeExtensionFlag(flag: string, words: string[]): Option | undefined {
  const [name = ""] = flag.split("=");
  // Pi gives such a flag the next word, unless that is an option or a file.
  const takesNextWord = name === flag && /^[^-@]/.test(words[0] ?? "");
  const value = takesNextWord ? words.splice(0, 1) : [];
  const isOurs = name.startsWith("--pictl-");
  if (isOurs || ONE_TIME_WITH_TEXT.has(name)) return undefined;
  return [flag, ...value];
}
