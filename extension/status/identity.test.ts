import assert from "node:assert/strict";
import { test } from "node:test";
import { identify } from "./identity.ts";

const PANE = { TMUX: "/tmp/a,b c/default,100,0", TMUX_PANE: "%3" };

test("the pane is read even when the socket's path holds a comma", () => {
  const expected = { socket: "/tmp/a,b c/default", server_pid: 100, pane: "%3" };
  assert.deepEqual(identify({ ...PANE }).tmux, expected);
  assert.equal(identify({ TMUX: "nonsense", TMUX_PANE: "%3" }).tmux, undefined);
  assert.equal(identify({ TMUX: PANE.TMUX }).tmux, undefined);
});

test("a Pi that inherits another's environment is its child, in tmux or not", () => {
  for (const env of [{ ...PANE }, {}]) {
    const [parent, child, grandchild] = [identify(env), identify(env), identify(env)];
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
