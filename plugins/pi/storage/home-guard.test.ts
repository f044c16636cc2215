import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { HomeGuard } from "./home-guard.ts";

test("work that was given up on still ends before later work begins", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const touch: PromiseWithResolvers<void> = Promise.withResolvers();
  const guard = new HomeGuard(() => touch.promise);
  const done: string[] = [];

  const earlier = guard.whenItAnswers(() => setImmediate().then(() => done.push("earlier")));
  t.mock.timers.tick(3000);
  await assert.rejects(earlier, { code: "no_answer" });
  const later = guard.whenItAnswers(() => done.push("later"));
  await assert.rejects(later, { code: "no_answer" });
  assert.deepEqual([guard.hangs, done], [true, []]);

  touch.resolve();
  await setImmediate();
  await setImmediate();
  assert.deepEqual([guard.hangs, done], [false, ["earlier", "later"]]);
});
