// Pi's global settings, and the other extensions that it loads.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { readJson } from "../files.ts";
import { agentDir } from "../paths.ts";

const EXTENSION_ENTRY_FILES = ["index.ts", "index.js", "package.json"];

/** A person edits this file, so any key may hold anything. */
export function piSettings(): Record<string, unknown> {
  return (readJson(join(agentDir(), "settings.json")) ?? {}) as Record<string, unknown>;
}

/** Whether the settings, the command line or the extensions folder has that extension. */
export function hasExtension(name: string): boolean {
  const { packages, extensions } = piSettings();
  const sources = [...sourcesIn(packages), ...sourcesIn(extensions), ...process.argv];
  // A source is such as `npm:name@1.2`, `git:github.com/me/name` or a path.
  if (sources.some((source) => source.split(/[/:@]/).includes(name))) return true;
  const folder = join(agentDir(), "extensions", name);
  return EXTENSION_ENTRY_FILES.some((file) => existsSync(join(folder, file)));
}

/** Each item of such a setting is a source, or an object that has one. */
function sourcesIn(setting: unknown): string[] {
  if (!Array.isArray(setting)) return [];
  const sources = setting.map((item: { source?: unknown } | null) => item?.source ?? item);
  return sources.filter((source) => typeof source === "string");
}
