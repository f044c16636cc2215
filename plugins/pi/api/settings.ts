// The global settings of Pi, and of another extension.
//
// All of it is read once, as Pi loads us. Pi has then just read the same folder, and just as
// synchronously, so we cannot hang where it has not.

import { join } from "node:path";
import { readJsonSync } from "../storage/files.ts";
import { agentDir } from "../storage/paths.ts";

/** A person edits a settings file, so any key may hold anything. */
type Settings = Record<string, unknown>;

export const PI_SETTINGS = readSettings("settings.json");
/** The settings of the extension pi-subagents. */
export const SUBAGENT_SETTINGS = readSettings("extensions/subagent/config.json");

function readSettings(path: string): Settings {
  return (readJsonSync(join(agentDir(), path)) ?? {}) as Settings;
}
