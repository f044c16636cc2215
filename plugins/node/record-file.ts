// Pi's record on disk. Writes are synchronous, which keeps them in order and lets them run in an
// exit hook.

import { mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { attempt } from "../runtime/error-log.ts";
import { succeeds } from "../runtime/errors.ts";
import type { RecordFile } from "../runtime/host.ts";

export function recordFile(path: string, temporary: string): RecordFile {
  const createdAt = new Date();
  let text = "";
  let isSaved = false;

  function replace(): boolean {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(temporary, text, { mode: 0o600 });
    renameSync(temporary, path);
    return true;
  }

  function save(): void {
    isSaved = attempt("record", replace) ?? false;
    if (isSaved) return;
    succeeds(() => rmSync(temporary));
    // The file now has an old status. An old heartbeat, which needs no room, makes that `unknown`.
    succeeds(() => utimesSync(path, createdAt, createdAt));
  }

  return {
    write(next) {
      const isCurrent = isSaved && next === text;
      text = next;
      if (!isCurrent) save();
      return isSaved;
    },
    touch() {
      const isTouched = isSaved && succeeds(() => utimesSync(path, new Date(), new Date()));
      if (!isTouched) save();
      return !isTouched;
    },
    remove(keptAs) {
      const isKept = keptAs !== undefined && succeeds(() => renameSync(path, keptAs));
      if (!isKept) attempt("record", () => rmSync(path));
    },
  };
}
