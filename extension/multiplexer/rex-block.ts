// `rex-resume/<block id>` in the agent directory, in the format that pi-rex published.

import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { agentDir } from "../paths.ts";
import type { RexPlace } from "../protocol.d.ts";
import { replaceFile } from "../restore/entry-file.ts";
import { succeeds } from "../status/record-file.ts";

export interface ResumeRecord {
  write(cwd: string, sessionFile: string): void;
  remove(): void;
}

/** Nothing outside Rex, or where pi-rex writes the record. */
export function rexResumeRecord(place: RexPlace | null | undefined): ResumeRecord | undefined {
  const id = place?.block.replace(/^block:/, "") ?? "";
  if (!/^[A-Za-z0-9][A-Za-z0-9._-]*$/.test(id) || hasPiRex()) return undefined;
  const path = join(agentDir(), "rex-resume", id);
  const remove = () => void succeeds(() => rmSync(path));
  return {
    remove,
    write(cwd, sessionFile) {
      const text = `${cwd}\npi\n--session\n${sessionFile}\n`;
      if (/[\r\n]/.test(cwd + sessionFile)) remove();
      else
        succeeds(
          () =>
            (existsSync(path) && readFileSync(path, "utf8") === text) || replaceFile(path, text),
        );
    },
  };
}

export function hasPiRex(): boolean {
  const sources = JSON.stringify([piSettings().packages, piSettings().extensions, process.argv]);
  return /[/":]pi-rex[/"@]/.test(sources) || existsSync(join(agentDir(), "extensions", "pi-rex"));
}

/** Pi's global settings, of which pi-rex has a section. */
export function piSettings(): {
  packages?: unknown;
  extensions?: unknown;
  rex?: { autoName?: unknown } | null;
} {
  try {
    return (
      (JSON.parse(readFileSync(join(agentDir(), "settings.json"), "utf8")) as object | null) ?? {}
    );
  } catch {
    return {};
  }
}
