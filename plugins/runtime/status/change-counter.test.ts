import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { ChangeCounter } from "./change-counter.ts";
import type { LiveRecord } from "./record.ts";

/** A counter that has made its first count. Each costs `costMs`, and `after` says how many more there have been. */
async function counting(t: TestContext, costMs: number) {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"], now: 1_000_000 });
  let counts = -1;
  const counter = new ChangeCounter({
    reporter: { record: { cwd: "/app" } as LiveRecord },
    pictl: "pictl",
    host: {
      run() {
        counts += 1;
        const stdout = JSON.stringify({ checkout: "/app", base: "abc", cost_ms: costMs });
        return Promise.resolve({ exitCode: 0, stdout, stderr: "" });
      },
      after(ms, callback) {
        const timer = setTimeout(callback, ms);
        return () => clearTimeout(timer);
      },
    },
    report: () => undefined,
  });
  async function after(ms: number) {
    t.mock.timers.tick(ms);
    await nextTurn();
    return counts;
  }
  counter.afterMove();
  await after(0);
  return { counter, after };
}

test("a cheap count follows tools and runs, and one serves a run and all who wait for it", async (t) => {
  const { counter, after } = await counting(t, 20);
  counter.afterTool();
  counter.afterTool();
  assert.deepEqual([await after(1999), await after(1)], [0, 1]);

  counter.afterRun();
  await Promise.all([counter.answer({}), counter.answer({ only_looks: true })]);
  assert.equal(await after(60_000), 2);
});

test("a costly count is made only for someone who waits or looks", async (t) => {
  const { counter, after } = await counting(t, 450);
  const look = () => counter.answer({ only_looks: true }).then(() => after(0));
  counter.afterTool();
  counter.afterRun();
  assert.equal(await after(10_000), 0);
  assert.deepEqual([await look(), await look()], [1, 1]);

  counter.afterRun();
  assert.equal(await after(1000), 2);
  await counter.answer({});
  assert.deepEqual([await after(29_000), await look()], [3, 3]);
  assert.deepEqual([await after(1000), await look()], [3, 4]);
});

test("a look counts again a minute after the costliest count", async (t) => {
  const { counter, after } = await counting(t, 30_000);
  await after(60_000);
  await counter.answer({ only_looks: true });
  assert.equal(await after(0), 1);
});
