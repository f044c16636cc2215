// The last write of the record. An exit hook can wait for nothing, so it is synchronous.

import { renameSync, rmSync, writeFileSync } from "node:fs";
import { attempt } from "../../runtime/error-log.ts";
import { succeeds } from "../../runtime/errors.ts";
import type { RecordPaths } from "../../runtime/status/record-file.ts";

export function leaveForHistory({ live, temporary, ended }: RecordPaths, text: string): void {
  // A write that is under way then has nothing to rename.
  succeeds(() => rmSync(temporary));
  const last = temporary.replace(/\.tmp$/, ".last.tmp");
  const isWritten = succeeds(() => {
    writeFileSync(last, text, { mode: 0o600 });
    renameSync(last, live);
  });
  if (!isWritten) succeeds(() => rmSync(last));
  if (!succeeds(() => renameSync(live, ended))) attempt("record", () => rmSync(live));
}
