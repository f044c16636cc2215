import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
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

function emptyHome(t: TestContext) {
  const folder = mkdtempSync(join(tmpdir(), "pictl-entry-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const write = async (changes: Partial<EntryContent>, hasWorked = false) => {
    const last: LastWrite = {};
    await writeEntry(
      { state: folder, live: folder },
      last,
      { ...ENTRY, ...changes },
      { hasWorked },
    );
    return last.path ?? "";
  };
  return { folder, write };
}

test("an entry that cannot be read is kept beside the one that takes its place", async (t) => {
  const { write } = emptyHome(t);
  const path = await write({});
  await write({});
  assert.equal(existsSync(`${path}.unreadable`), false);

  for (const content of ['{"v":1,', '{"v":2}']) {
    writeFileSync(path, content);
    await write({ instance: "second" });
    assert.match(readFileSync(path, "utf8"), /"instance":"second"/);
    assert.equal(readFileSync(`${path}.unreadable`, "utf8"), content);
  }
});

test("another Pi takes an entry over only by a restore, or by working on after its Pi has gone", async (t) => {
  const { folder, write } = emptyHome(t);
  const path = await write({});
  const owner = () => (JSON.parse(readFileSync(path, "utf8")) as EntryContent).instance;
  const record = join(folder, "7-first.json");

  await write({ instance: "visitor" });
  writeFileSync(record, JSON.stringify({ session_file: ENTRY.session_file }));
  await write({ instance: "sharer" }, true);
  assert.equal(owner(), "first");

  rmSync(record);
  await write({ instance: "heir" }, true);
  assert.equal(owner(), "heir");
  await write({ instance: "restored", restored_from: "heir" });
  assert.equal(owner(), "restored");
});
