// What a writer needs of its surroundings, wherever Node's modules are at hand.

import * as fs from "node:fs/promises";
import { dirname } from "node:path";
import type { WriterHost } from "../runtime/writer/adapter.ts";
import { recordFile, type Files } from "../runtime/writer/record-file.ts";
import { nodeHost } from "./host.ts";

const files = {
  read: (path: string) => fs.readFile(path, "utf8"),
  async write(path, text) {
    await fs.mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await fs.writeFile(path, text, { mode: 0o600 });
  },
  rename: fs.rename,
  remove: (path) => fs.rm(path, { force: true }),
  exists: async (path) => Boolean(await fs.stat(path).catch(() => undefined)),
  touch: (path) => fs.utimes(path, new Date(), new Date()),
} satisfies Files & Partial<WriterHost>;

export const nodeWriterHost: WriterHost = {
  ...nodeHost,
  ...files,
  recordFile: (path, temporary) => recordFile(files, path, temporary),
  forgetHandover: () => delete process.env.PICTL_RESTORED,
};
