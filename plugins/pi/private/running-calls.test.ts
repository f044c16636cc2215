import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { RunningCalls, type Runner, type WaitingCalls } from "./running-calls.ts";

/** `gate` stands for all that extensions do at `tool_call`. */
function setUp(gate: (id: string) => unknown = () => undefined) {
  const calls = new RunningCalls();
  const runner = {
    emitToolCall: async ({ toolCallId }: { toolCallId: string }) => await gate(toolCallId),
    createToolContext: () => ({}),
  } as unknown as Runner;
  calls.watch(runner);
  return {
    calls,
    open: () => {
      const waiting = calls.forNewDialog();
      return () => waiting.calls().map(({ id }) => id);
    },
    passGates: (id: string, name = "bash") => {
      calls.start({ id, name, args: {} });
      return runner.emitToolCall({
        type: "tool_call",
        toolCallId: id,
        toolName: "bash",
        input: {},
      });
    },
    execute: async (id: string, tool: () => Promise<void>) => {
      await nextTurn();
      runner.createToolContext(id, undefined);
      await tool();
    },
  };
}

test("a dialog that no call opened shows none that is approved, but one that is at a gate", async () => {
  const gate = Promise.withResolvers();
  const { open, passGates } = setUp((id) => id === "second" && gate.promise);
  await passGates("first");
  assert.deepEqual(open()(), []);
  passGates("second").catch(assert.ifError);
  assert.deepEqual(open()(), ["second"]);
});

test("of calls that are at the gates together, a queue's next dialog shows the next", async () => {
  const answered = Promise.withResolvers();
  let next = (): string[] => [];
  const { open, passGates } = setUp(async (id) => {
    if (id === "second") return new Promise(() => undefined);
    await nextTurn();
    assert.deepEqual(open()(), ["first"]);
    await answered.promise;
    next = open();
    return undefined;
  });
  const first = passGates("first");
  passGates("second").catch(assert.ifError);
  answered.resolve(undefined);
  await first;
  assert.deepEqual(next(), ["second"]);
});

test("a tool's second dialog shows every call that it may be about", async () => {
  const { open, passGates, execute } = setUp();
  await passGates("first");
  await passGates("second");
  await execute("first", async () => {
    assert.deepEqual(open()(), ["first"]);
    await nextTurn();
    assert.deepEqual(open()(), ["second", "first"]);
  });
});

test("a dialog's subject is the call whose gate opened it, for as long as that waits", async () => {
  const gate = Promise.withResolvers();
  let subject: WaitingCalls["subject"] = () => undefined;
  const { calls, passGates } = setUp((id) => {
    if (id === "first") return undefined;
    ({ subject } = calls.forNewDialog());
    return gate.promise;
  });
  await passGates("first");
  const second = passGates("second");
  assert.equal(subject()?.id, "second");
  assert.equal(calls.forNewDialog().subject(), undefined, "no call opened this one");
  gate.resolve(undefined);
  await second;
  assert.equal(subject(), undefined);
});

test("of running tools, only one that stands in for Pi's own is its dialog's subject", async () => {
  for (const [name, expected] of [
    ["bash", "bash"],
    ["subagent", undefined],
  ] as const) {
    const { calls, passGates, execute } = setUp();
    await passGates("first", name);
    await passGates("second", name);
    await execute("first", async () => {
      assert.equal(calls.forNewDialog().subject()?.name, expected);
      await nextTurn();
      assert.equal(calls.forNewDialog().subject(), undefined, "it may be the second's");
    });
  }
});
