import assert from "node:assert/strict";
import { test } from "node:test";
import type { AgentHost } from "../runtime/host.ts";
import { readStatusFile } from "./status-file.ts";

/** Reads a file that has each of `texts` in turn, and then keeps the last. With none, it is missing. */
async function read(...texts: string[]) {
  let reads = 0;
  const host = {
    read() {
      const text = texts[reads++] ?? texts.at(-1);
      return text === undefined ? Promise.reject(new Error("ENOENT")) : Promise.resolve(text);
    },
    after: (_: number, callback: () => void) => callback(),
  };
  const file = await readStatusFile(host as unknown as AgentHost, "1.json");
  return [file?.startedAt, reads];
}

test("a file that is being written is read again, but not for ever, and a missing one once", async () => {
  assert.deepEqual(await read("", '{"startedAt":12', '{"startedAt":1234}'), [1234, 3]);
  assert.deepEqual(await read("another format"), [undefined, 20]);
  assert.deepEqual(await read(), [undefined, 1]);
});
