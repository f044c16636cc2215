import assert from "node:assert/strict";
import { test } from "node:test";
import { identify } from "./identity.ts";

const PANE = { TMUX: "/tmp/a,b c/default,100,0", TMUX_PANE: "%3" };

test("a Pi that inherits another's environment is its child, in tmux or not", () => {
  for (const env of [{ ...PANE }, {}]) {
    const parent = identify(env);
    const child = identify(env);
    const grandchild = identify(env);
    assert.equal(parent.parent, undefined);
    assert.equal(child.parent, parent.id);
    assert.equal(grandchild.parent, child.id);
  }
});

test("a Pi in another pane or on another server is nobody's child", () => {
  const env = { ...PANE };
  identify(env);
  assert.equal(identify({ ...env, TMUX_PANE: "%4" }).parent, undefined);
  assert.equal(identify({ ...env, TMUX: "/tmp/other,200,0" }).parent, undefined);
});
