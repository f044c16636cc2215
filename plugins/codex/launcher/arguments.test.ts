import assert from "node:assert/strict";
import { test } from "node:test";
import { narrowerThan, shareOut } from "./arguments.ts";

function shared(line: string) {
  const { terminal, server, onResume } = shareOut(line.split(" "), "/app");
  return [terminal.join(" "), server.join(" "), onResume];
}

test("the server gets the overrides too, and the terminal always a folder", () => {
  assert.deepEqual(shared("-c a=1 -s read-only --enable=x -ma -C sub -- -c"), [
    "--cd=/app/sub -c a=1 -s read-only --enable=x -ma -- -c",
    "-c a=1 --enable=x",
    {},
  ]);
});

test("the permissions of a conversation that is resumed go with its request", () => {
  const narrow = { sandbox: "read-only", approvalPolicy: "on-request" };
  for (const flags of ["-s read-only -a on-request", "--yolo -sread-only -a=on-request"]) {
    assert.deepEqual(shared(`${flags} --search resume 1`), [
      "--cd=/app --search resume 1",
      "",
      narrow,
    ]);
  }
  const [terminal, , onResume] = shared('-c sandbox_mode="read-only" resume 1');
  assert.deepEqual([terminal, onResume], ["--cd=/app resume 1", { sandbox: "read-only" }]);
  assert.deepEqual(shared("-m resume -s read-only")[2], {});
});

test("a later conversation gets a flag's permission only where that allows less", () => {
  const given = { sandbox: "workspace-write", approvalPolicy: "never" };
  const asking = (sandbox?: string) =>
    narrowerThan({ sandbox, approvalPolicy: "untrusted" }, given);
  assert.deepEqual(asking("danger-full-access"), { sandbox: "workspace-write" });
  assert.deepEqual([asking("read-only"), asking()], [{}, {}]);
});
