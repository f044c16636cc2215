import assert from "node:assert/strict";
import { test } from "node:test";
import { Screens } from "./screens.ts";

const [ONE, TWO] = [{ pid: 1 }, { pid: 2 }];
const NONE = new Set<string>();

/** The first terminal shows `a`, and the second `b`. */
function twoTerminals(): Screens {
  const screens = new Screens();
  screens.load("a", ONE, NONE);
  screens.load("b", TWO, NONE);
  return screens;
}

function pids(screens: Screens, ids = "ab") {
  return ids.split("").map((id) => screens.showing(id)?.pid);
}

test("a terminal shows what it has loaded last", () => {
  const screens = twoTerminals();
  screens.load("c", ONE, NONE);
  assert.deepEqual(pids(screens, "abc"), [undefined, 2, 1]);
  assert.equal(screens.mayBeShown("a"), false);
});

test("a terminal may go back unheard to what it left at work, until that is unloaded", () => {
  const screens = twoTerminals();
  screens.load("c", ONE, new Set("a"));
  screens.load("d", ONE, NONE);
  screens.outlast("d");
  assert.deepEqual(pids(screens, "abcd"), [undefined, 2, undefined, undefined]);
  screens.unload("a");
  screens.unload("c");
  assert.equal(screens.showing("d"), ONE);
});

test("being the only conversation that names a terminal is not enough once another is joined", () => {
  const screens = twoTerminals();
  screens.join("b", NONE);
  assert.deepEqual(pids(screens), [undefined, 2]);
  assert.equal(screens.mayBeShown("a"), true);
  screens.unload("a");
  assert.deepEqual(pids(screens), [undefined, 2]);
});

test("a terminal that still holds its idle conversation was not the one that joined", () => {
  const screens = twoTerminals();
  screens.join("b", NONE);
  screens.outlast("a");
  assert.deepEqual(pids(screens), [1, 2]);
});

test("outlasting proves nothing of one that was at work, or that two terminals have swapped", () => {
  const [atWork, swapped] = [twoTerminals(), twoTerminals()];
  atWork.join("b", new Set("a"));
  swapped.join("a", NONE);
  swapped.join("b", NONE);
  for (const screens of [atWork, swapped]) screens.outlast("a");
  assert.deepEqual(pids(atWork), [undefined, 2]);
  assert.deepEqual(pids(swapped), [undefined, undefined]);
});

test("of what was loaded before, only a terminal with no other saved conversation in reach is certain", () => {
  const screens = new Screens();
  screens.inherit([
    { id: "a", terminal: ONE, isSaved: true },
    { id: "b", terminal: TWO, isSaved: false },
  ]);
  screens.outlast("b");
  assert.deepEqual(pids(screens), [1, undefined]);
});

test("a terminal that has ended shows nothing", () => {
  const screens = twoTerminals();
  screens.forgetEnded((pid) => pid === 2);
  assert.deepEqual([...pids(screens), screens.mayBeShown("a")], [undefined, 2, false]);
});
