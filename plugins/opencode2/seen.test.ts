import assert from "node:assert/strict";
import { test } from "node:test";
import type { Api } from "./api.d.ts";
import { see } from "./seen.ts";

function requestsWithAutoAccept(route: ReturnType<Api["ui"]["router"]["current"]>): number {
  const none = { list: () => [] };
  const session = {
    get: () => undefined,
    family: () => ["subagent"],
    status: () => "running",
    permission: { list: (id: string) => (id === "subagent" ? [{ sessionID: id }] : []) },
    message: none,
    form: none,
  };
  const api = {
    location: {},
    data: { session, shell: none },
    ui: { router: { current: () => route } },
  };
  return see(api as unknown as Api, "root", ["root"], true).requests.length;
}

test("auto-accept hides a request only while OpenCode answers it", () => {
  assert.equal(requestsWithAutoAccept({ type: "session", sessionID: "root" }), 0);
  assert.equal(requestsWithAutoAccept({ type: "session", sessionID: "subagent" }), 1);
  assert.equal(requestsWithAutoAccept({ type: "plugin" }), 1);
});
