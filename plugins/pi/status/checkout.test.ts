import assert from "node:assert/strict";
import { test } from "node:test";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Details } from "../../runtime/status/reporter.ts";
import { followCheckout } from "./checkout.ts";
import { plainFolder } from "./git.ts";
import type { PiReporter } from "./reporter.ts";

test("a folder is said to hang from its second missed answer until its next answer", async () => {
  const record: Details = { cwd: "/mnt/app", branch: "main" };
  let heartbeat = () => Promise.resolve();
  let answers = false;
  const reporter = {
    record,
    update: (details: Details) => Object.assign(record, details),
    onHeartbeat: (listener: () => Promise<void>) => {
      heartbeat = listener;
    },
  };
  const pi = { on: () => undefined } as unknown as ExtensionAPI;
  let looks = 0;
  const checkout = followCheckout(pi, reporter as unknown as PiReporter, (cwd) => {
    looks += 1;
    const found = { ...plainFolder(cwd), head: `${cwd}/.git` };
    return answers ? Promise.resolve(found) : Promise.reject(new Error("no answer"));
  });

  await checkout.read({ cwd: "/mnt/app", mode: "tui" });
  const seen = [[record.folder_hangs, record.branch]];
  for (answers of [false, true, false]) {
    await heartbeat();
    seen.push([record.folder_hangs, record.branch]);
  }

  assert.deepEqual(seen, [
    [undefined, "main"],
    [true, "main"],
    [undefined, null],
    [undefined, null],
  ]);
  assert.equal(looks, 3, "a heartbeat looks only at a folder that has not answered");
});

test("a folder that hung before a reload or in another session is looked at again", async () => {
  const record: Details = { cwd: "/mnt/app", folder_hangs: true };
  const heartbeats: (() => Promise<void>)[] = [];
  const reporter = {
    record,
    update: (details: Details) => Object.assign(record, details),
    onHeartbeat: (listener: () => Promise<void>) => heartbeats.push(listener),
  };
  const pi = { on: () => undefined } as unknown as ExtensionAPI;
  const checkout = followCheckout(pi, reporter as unknown as PiReporter, (cwd) =>
    Promise.resolve({ ...plainFolder(cwd), head: `${cwd}/.git` }),
  );

  await checkout.read({ cwd: "/mnt/app", mode: "tui" });
  await heartbeats[0]?.();
  assert.equal(record.folder_hangs, undefined);
});
