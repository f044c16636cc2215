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

test("rules and bars in a draft are part of it", () => {
  const editor = [RULE, `${PROMPT}── notes ──`, "  why does `a │ b` fail", "  ┌──┐", RULE];
  for (const left of ["", "  Made title  │ "]) {
    assert.equal(draftOn(screen(editor, left)), "── notes ──\nwhy does `a │ b` fail\n┌──┐");
  }
});

test("beside a side conversation, both editors count, whichever has the focus", () => {
  const drawn = (rows: string[][]) =>
    draftOn(rows.map(([left = "", right = ""]) => `${left.padEnd(20)}│${right}\n`).join(""));
  const status = "  m1 default";
  const rows = (main: string, side: string) => [
    ["› hi", "› hello"],
    ["", "─────"],
    [`› ${main}`, `› ${side}`],
    ["", "─────"],
    [status, status],
    [],
  ];
  assert.equal(drawn(rows("main 日本", "side │ draft")), "main 日本\n\nside │ draft");
  assert.equal(drawn(rows("", "\x1b[2mAsk Codex to do anything")), "");
  assert.equal(drawn(rows("1. Yes, proceed (y)", "")), "");
});
