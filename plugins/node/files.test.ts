import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import { scratchFolder } from "../../tests/fixtures/scratch.ts";
import { RecordFile } from "../runtime/status/record-file.ts";
import { nodeFiles } from "./files.ts";

test("a heartbeat tells of a repair for a deleted file, and not for a write that waits", async (t) => {
  const folder = scratchFolder(t);
  const paths = { live: `${folder}/live`, temporary: `${folder}/tmp`, ended: `${folder}/ended` };
  const file = new RecordFile(nodeFiles, paths);
  await file.write("first");

  assert.deepEqual(await Promise.all([file.touch(), file.write("second")]), [false, true]);
  assert.equal(readFileSync(paths.live, "utf8"), "second");

  rmSync(paths.live);
  assert.equal(await file.touch(), true);
  assert.equal(readFileSync(paths.live, "utf8"), "second");
});
