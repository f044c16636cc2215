import assert from "node:assert/strict";
import { test } from "node:test";
import { controlsOf } from "./controls.ts";
import { Threads } from "./threads.ts";

// The server is a stand-in, since the real one cannot be held between a turn's end and its saving.
test("a turn whose end is not saved yet is interrupted only if that was heard", async () => {
  const items = [{ type: "agentMessage", id: "a", text: "done" }];
  const listed = { id: "last", status: "interrupted", error: null, items, startedAt: 1 };
  const server = { request: () => Promise.resolve({ data: [listed], nextCursor: null }) } as never;
  const threads = new Threads({ after: () => () => undefined }, server, () => undefined);
  threads.show({ thread: { id: "shown", status: { type: "idle" } } });
  const outcomesAfter = async (method: string, status: string, threadId = "shown") => {
    threads.hear({ method, params: { threadId, turn: { ...listed, status } } });
    const messages = await controlsOf(server, threads, {}).messages(10);
    return messages.map(({ outcome }) => outcome).join(" ");
  };

  assert.equal(await outcomesAfter("turn/completed", "completed", "other"), "completed aborted");
  assert.equal(await outcomesAfter("turn/started", "inProgress"), "completed");
  assert.equal(await outcomesAfter("turn/completed", "completed"), "completed");
  assert.equal(await outcomesAfter("turn/completed", "failed"), "completed error");
  assert.equal(await outcomesAfter("turn/completed", "interrupted"), "completed aborted");
});
