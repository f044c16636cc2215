import assert from "node:assert/strict";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { test, type TestContext } from "node:test";
import { scratchFolder } from "../../../tests/fixtures/scratch.ts";
import type { Daemon } from "../../runtime/daemon/daemon.ts";
import type { ReportState } from "../../runtime/protocol.d.ts";
import { MAX_RECORD_BYTES, type LiveRecord } from "../../runtime/status/record.ts";
import { identify } from "./identity.ts";
import { PiReporter } from "./reporter.ts";

/** A daemon that only takes reports. */
function taking(onReport: (state: ReportState) => unknown): Daemon {
  return { notify: (_method: string, state: ReportState) => onReport(state) } as unknown as Daemon;
}

async function report(t: TestContext) {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"], now: 1_000_000 });
  const live = join(scratchFolder(t), "live");
  const identity = identify({});
  const sent: ReportState[] = [];
  const reporter = new PiReporter(
    taking((state) => sent.push(state)),
    live,
    { isHeld: false },
    identity,
  );
  sent.length = 0;
  t.after(() => reporter.withdraw());
  const path = join(live, `${identity.pid}-${identity.id}.json`);
  const read = () => JSON.parse(readFileSync(path, "utf8")) as LiveRecord;
  /** A touch that is under way is joined, so this makes no second one. */
  const beat = () => {
    t.mock.timers.tick(2000);
    return reporter.touch();
  };
  await reporter.save();
  return { reporter, live, path, read, sent, beat };
}

test("the record is private, and gone for good when withdrawn", async (t) => {
  const { reporter, live, path, read, beat } = await report(t);
  assert.deepEqual([read().status, read().reason], ["unknown", "starting"]);
  assert.deepEqual([statSync(live).mode & 0o777, statSync(path).mode & 0o777], [0o700, 0o600]);

  await reporter.withdraw();
  reporter.update({ name: "late" });
  await beat();
  assert.deepEqual(readdirSync(live), []);
});

test("a heartbeat touches the file without replacing it", async (t) => {
  const { path, beat } = await report(t);
  const { ino } = statSync(path);
  utimesSync(path, 0, 0);
  await beat();
  assert.deepEqual([statSync(path).mtimeMs, statSync(path).ino], [1_002_000, ino]);
});

test("a heartbeat makes up for a deleted folder and for a failed write", async (t) => {
  const { reporter, live, read, beat } = await report(t);
  rmSync(live, { recursive: true });
  await beat();
  assert.equal(read().reason, "starting");

  rmSync(live, { recursive: true });
  writeFileSync(live, "a file where the folder should be");
  reporter.apply({ type: "session_start" });
  assert.equal(await reporter.save(), false);
  rmSync(live);
  await beat();
  assert.equal(read().reason, "editor");
});

test("a file that cannot be replaced loses its heartbeat until it can", async (t) => {
  const { reporter, live, path, read, beat } = await report(t);
  t.mock.timers.tick(60_000);
  const temporary = join(live, `.${basename(path, ".json")}.tmp`);
  mkdirSync(temporary);
  reporter.apply({ type: "agent_start" });
  await reporter.save();
  assert.deepEqual([read().status, statSync(path).mtimeMs], ["unknown", 1_000_000]);

  rmSync(temporary, { recursive: true });
  await beat();
  await beat();
  assert.deepEqual([read().status, statSync(path).mtimeMs], ["running", 1_064_000]);
});

test("each change is sent before its file is written", async (t) => {
  const live = scratchFolder(t);
  const revInFile = () => {
    const text = readFileSync(join(live, ...readdirSync(live)), "utf8");
    return (JSON.parse(text) as LiveRecord).rev;
  };
  const revs: unknown[] = [];
  const daemon = taking(({ record }) => {
    if (record.rev !== 1) revs.push({ sent: record.rev, inFile: revInFile() });
  });
  const reporter = new PiReporter(daemon, live, { isHeld: false }, identify({}));
  t.after(() => reporter.withdraw());

  await reporter.save();
  reporter.apply({ type: "agent_start" });
  await reporter.save();
  reporter.update({ name: "a" });
  assert.deepEqual(revs, [
    { sent: 2, inFile: 1 },
    { sent: 3, inFile: 2 },
  ]);
});

test("a run keeps its age through tools, and a dialog starts a new one", async (t) => {
  const { reporter, read } = await report(t);
  reporter.apply({ type: "agent_start" });
  t.mock.timers.tick(500);
  reporter.apply({ type: "tool_execution_start", toolCallId: "1", toolName: "bash" });
  await reporter.save();
  assert.deepEqual([read().status_since, read().tools], [1_000_000, ["bash"]]);
  reporter.apply({
    type: "dialog_changed",
    dialog: { id: "q", kind: "question", summary: "Sure?" },
  });
  assert.equal(reporter.record.status_since, 1_000_500);
});

test("the detail is sent with the record's rev, and is never written", async (t) => {
  const { reporter, live, path, read, sent, beat } = await report(t);
  const args = { timeout: 5, command: "make secret" };
  reporter.apply({ type: "tool_execution_start", toolCallId: "1", toolName: "bash", args });
  await reporter.save();
  assert.deepEqual(sent, [{ record: read(), detail: "bash: make secret" }]);
  assert.equal(read().rev, 2);
  assert.doesNotMatch(readFileSync(path, "utf8"), /secret/);

  rmSync(live, { recursive: true });
  await beat();
  assert.deepEqual(sent[1], sent[0]);
});

test("listeners are told of changes only, and one that fails harms nobody", async (t) => {
  const { reporter } = await report(t);
  const names: unknown[] = [];
  reporter.onChange(() => assert.fail("contained"));
  reporter.onChange(() => Promise.reject(new Error("contained")));
  reporter.onChange((record) => names.push(record.name));
  reporter.update({ label: undefined });
  for (const name of ["a", "a", "b"]) reporter.update({ name });
  assert.deepEqual(names, ["a", "b"]);
});

test("no text makes the record too large or ill-formed", async (t) => {
  const { reporter, path, read } = await report(t);
  const huge = "\u0001".repeat(100_000);
  reporter.update({ cwd: huge, session_file: huge, model: huge, name: `\ud83d${huge}` });
  const toolName = huge.slice(0, 2_000);
  for (let call = 0; call < 100; call++) {
    reporter.apply({ type: "tool_execution_start", toolCallId: `${call}`, toolName });
  }
  await reporter.save();
  assert.ok(statSync(path).size <= MAX_RECORD_BYTES);
  assert.deepEqual([read().reason, read().name?.[0]], ["tool", "\ufffd"]);
});
