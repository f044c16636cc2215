// How this Pi was started, as far as it may be kept.

import { existsSync } from "node:fs";
import { expand } from "../paths.ts";

const words = (text: string) => new Set(text.split(" "));

const SWITCHES = words(
  "--no-tools -nt --no-builtin-tools -nbt --no-extensions -ne --no-mcp --no-skills -ns --no-prompt-templates -np " +
    "--no-themes --no-context-files -nc --approve -a --no-approve -na --offline --verbose",
);
const WITH_TEXT = words(
  "--provider --model --models --thinking --tools -t --exclude-tools -xt --use-theme --tui-mode",
);
/** Their value may be a path, which has to mean the same from another folder. */
const WITH_PATH = words(
  "--extension -e --skill --prompt-template --theme --session-dir --system-prompt --append-system-prompt",
);
/** These choose a session or a mode, and are spent. */
const SPENT_SWITCHES = words("--continue -c --resume -r --no-session --print -p");
const SPENT_WITH_TEXT = words(
  "--session --session-id --fork --name -n --mode --agent-dir --api-key",
);
const SECRET = /key|token|secret|password|credential|auth/i;

/** The runtime and its script, or the standalone binary. */
export function piCommand(): string[] {
  const script = process.argv[1] ?? "";
  return script.startsWith("/$bunfs/") || !existsSync(script)
    ? [process.execPath]
    : [process.execPath, script];
}

/** The options that restrict or extend Pi, each with its value. Prompts and files for them are left out. */
export function lastingOptions(argv: string[]): string[][] {
  const rest = [...argv];
  const kept: string[][] = [];
  for (let word; (word = rest.shift()) !== undefined && word !== "--";) {
    if (SWITCHES.has(word)) {
      kept.push([word]);
    } else if (WITH_TEXT.has(word) || WITH_PATH.has(word) || SPENT_WITH_TEXT.has(word)) {
      const value = rest.shift() ?? "";
      const isPath =
        WITH_PATH.has(word) &&
        (word === "--session-dir" || (value !== "" && existsSync(expand(value))));
      if (!SPENT_WITH_TEXT.has(word)) kept.push([word, isPath ? expand(value) : value]);
    } else if (word.startsWith("--") && !SPENT_SWITCHES.has(word)) {
      // An extension's flag. Pi gives it the next word, unless that is an option or a file.
      const [name = ""] = word.split("=");
      const value = name === word && /^[^-@]/.test(rest[0] ?? "") ? rest.splice(0, 1) : [];
      const isOurs = name.startsWith("--pictl-");
      if (!SECRET.test(name) && !isOurs && !SPENT_WITH_TEXT.has(name)) kept.push([word, ...value]);
    }
  }
  return kept;
}

export function without(options: string[][], ...names: string[]): string[] {
  return options.filter(([name = ""]) => !names.includes(name)).flat();
}
