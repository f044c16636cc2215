// The examples that the client and the Neovim plugin are tested with too.

import assert from "node:assert/strict";
import { test } from "node:test";
import examples from "../../tests/fixtures/examples.json" with { type: "json" };
import { revealHidden } from "../runtime/text/hidden.ts";
import { tmuxPaneFromEnvironment } from "./multiplexer/tmux-pane.ts";
import { age, size, titleOf } from "./sessions/rows.ts";
import { sanitize } from "./text.ts";

test("text is sanitized as in the examples", () => {
  for (const { text, shown } of examples.sanitize) assert.equal(sanitize(text), shown);
});

test("every character that cannot be seen is spelt out", () => {
  const command = "ls\r\x1b[2K\u202e\u200b\u00a0\u{e0041}\u3164\tend\n日本 é";
  assert.equal(
    revealHidden(command),
    "ls<U+000D><U+001B>[2K<U+202E><U+200B><U+00A0><U+E0041><U+3164>⇥end\n日本 é",
  );
});

test("ages, sizes and titles are as in the examples", () => {
  for (const { ms, shown } of examples.ages) assert.equal(age(0, ms), shown);
  for (const { bytes, shown } of examples.sizes) assert.equal(size(bytes), shown);
  for (const { session, title } of examples.session_titles) assert.equal(titleOf(session), title);
});

test("the environment is read as in the examples", () => {
  for (const { value, parsed } of examples.tmux_variable) {
    const claim = tmuxPaneFromEnvironment({ TMUX: value, TMUX_PANE: "%1" });
    assert.deepEqual(claim, parsed ? { ...parsed, pane: "%1" } : undefined);
  }
});
