// Notes each of our errors in `state/extension.log`, which a Pi that crashes still has time for.

import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { succeeds } from "../../runtime/errors.ts";
import type { SwallowedError } from "../../runtime/protocol.d.ts";

const MAX_LOG_BYTES = 256 * 1024;

export function appendError(folder: string, { place, kind, frames }: SwallowedError): void {
  const path = join(folder, "extension.log");
  const heading = `${new Date().toISOString()} pid ${process.pid} ${place}: ${kind}`;
  succeeds(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, `${[heading, ...frames].join("\n    ")}\n`, { mode: 0o600 });
  });
}
