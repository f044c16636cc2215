import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { writeEntry, type EntryContent, type LastWrite } from "./entry-file.ts";

const ENTRY: EntryContent = {
  v: 1,
  instance: "first",
  session_file: "/session.jsonl",
  cwd: "/",
  agent_dir: "/",
  command: [],
  flags: [],
};

test("an entry that cannot be read is kept beside the one that takes its place", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "pictl-entry-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const last: LastWrite = {};
  await writeEntry(folder, last, ENTRY);
  const path = last.path ?? "";
  await writeEntry(folder, {}, ENTRY);
  assert.equal(existsSync(`${path}.unreadable`), false);

  for (const content of ['{"v":1,', '{"v":2}']) {
    writeFileSync(path, content);
    await writeEntry(folder, {}, { ...ENTRY, instance: "second" });
    assert.match(readFileSync(path, "utf8"), /"instance":"second"/);
    assert.equal(readFileSync(`${path}.unreadable`, "utf8"), content);
  }
});
