// File calls that do not hold up the agent's screen.

import { watch } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname } from "node:path";
import { attempt, swallow } from "../runtime/error-log.ts";
import type { Files } from "../runtime/host.ts";

export const nodeFiles: Files = {
  exists: async (path) => Boolean(await fs.stat(path).catch(() => undefined)),
  read: (path) => fs.readFile(path, "utf8"),
  async write(path, text) {
    await fs.mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await fs.writeFile(path, text, { mode: 0o600 });
  },
  rename: fs.rename,
  remove: (path) => fs.rm(path, { force: true }),
  touch: (path, time) => fs.utimes(path, time, time),
  // The folder is watched, since a file that is replaced is another file. Node blocks while it finds that.
  watch(path, onChange) {
    const onEvent = (_: unknown, name: string | null) => name === basename(path) && onChange();
    const start = () => watch(dirname(path), { persistent: false }, onEvent);
    const watcher = attempt("watch", start)?.on("error", swallow("watch"));
    return () => watcher?.close();
  },
};
