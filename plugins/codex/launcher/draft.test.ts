import assert from "node:assert/strict";
import { test } from "node:test";
import { draftOn } from "./draft.ts";

const RULE = "\x1b[38;5;244m────────";
const PROMPT = "\x1b[1m\x1b[39m›\x1b[0m\x1b[39m\x1b[49m ";

function screen(lines: string[], left = ""): string {
  return ["› an earlier prompt", ...lines, "  m1 default"].map((line) => left + line).join("\n");
}

test("a draft is what is typed between the editor's rules, also beside the list of conversations", () => {
  const editor = [RULE, `${PROMPT}my draft`, "  line two", RULE];
  assert.equal(draftOn(screen(editor)), "my draft\nline two");
  assert.equal(draftOn(screen(editor, "\x1b[2m  Made title  │\x1b[0m ")), "my draft\nline two");
});

test("the hint, the transcript and a dialog's choice are no draft", () => {
  assert.equal(
    draftOn(screen([RULE, `${PROMPT}\x1b[2mAsk Codex to do anything\x1b[0m`, RULE])),
    "",
  );
  assert.equal(draftOn(screen(["  $ touch a", "› 1. Yes, proceed (y)"])), "");
});
