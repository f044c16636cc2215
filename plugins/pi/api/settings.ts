// Pi's global settings, and the other extensions that it loads.
//
// All of it is read once, as Pi loads us. Pi has then just read the same folder, and just as
// synchronously, so we cannot hang where it has not.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readJson } from "../storage/files.ts";
import { agentDir } from "../storage/paths.ts";

const EXTENSION_ENTRY_FILES = ["index.ts", "index.js", "package.json"];
const EXTENSIONS_FOLDER = join(agentDir(), "extensions");

/** A person edits a settings file, so any key may hold anything. */
type Settings = Record<string, unknown>;

export const PI_SETTINGS = readSettings(join(agentDir(), "settings.json"));
/** The settings of the extension pi-subagents. */
export const SUBAGENT_SETTINGS = readSettings(join(EXTENSIONS_FOLDER, "subagent/config.json"));
const EXTENSIONS_IN_FOLDER = listExtensions();

/** Whether the settings, the command line or the extensions folder has that extension. */
export function hasExtension(name: string, { packages, extensions } = PI_SETTINGS): boolean {
  const sources = [...sourcesIn(packages), ...sourcesIn(extensions), ...process.argv];
  // A source is such as `npm:name@1.2`, `git:github.com/me/name` or a path.
  const isNamed = sources.some((source) => source.split(/[/:@]/).includes(name));
  return isNamed || EXTENSIONS_IN_FOLDER.includes(name);
}

function readSettings(path: string): Settings {
  return (readJson(path) ?? {}) as Settings;
}

function listExtensions(): string[] {
  const hasEntry = (name: string) =>
    EXTENSION_ENTRY_FILES.some((file) => existsSync(join(EXTENSIONS_FOLDER, name, file)));
  try {
    return readdirSync(EXTENSIONS_FOLDER).filter(hasEntry);
  } catch {
    return [];
  }
}

/** Each item of such a setting is a source, or an object that has one. */
function sourcesIn(setting: unknown): string[] {
  if (!Array.isArray(setting)) return [];
  const sources = setting.map((item: { source?: unknown } | null) => item?.source ?? item);
  return sources.filter((source) => typeof source === "string");
}
