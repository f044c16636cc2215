import assert from "node:assert/strict";
import { test } from "node:test";
import { reusableOptions } from "./command-line.ts";

const kept = (line: string) => reusableOptions(line.split(" ")).flat().join(" ");

test("options that restrict or extend Pi are kept with their values", () => {
  const line = "--model a/b -t read,grep -ne --approve -e npm:x --plan --depth 3 --level=2";
  assert.equal(kept(line), line);
});

test("prompts, session choices and secrets are not", () => {
  assert.equal(kept("-c hello --session s --fork f -n name @file -nt world -- --model x"), "-nt");
  assert.equal(kept("--api-key k --api-key=k --github-token t --pictl-profile work -nt"), "-nt");
});

test("a path is made absolute, and other text is left alone", () => {
  const cwd = process.cwd();
  assert.equal(
    kept("-e . --session-dir new --system-prompt terse"),
    `-e ${cwd} --session-dir ${cwd}/new --system-prompt terse`,
  );
});
