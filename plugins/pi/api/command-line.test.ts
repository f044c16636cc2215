import assert from "node:assert/strict";
import { test } from "node:test";
import { openingPrompts, reusableOptions } from "./command-line.ts";

const kept = async (line: string) => (await reusableOptions(line.split(" "))).flat().join(" ");

test("options that restrict or extend Pi are kept with their values", async () => {
  const line = "--model a/b -t read,grep -ne --approve -e npm:x --plan --depth 3 --level=2";
  assert.equal(await kept(line), line);
});

test("prompts, session choices and secrets are not", async () => {
  assert.equal(
    await kept("-c hello --session s --fork f -n name @file -nt world -- --model x"),
    "-nt",
  );
  assert.equal(
    await kept("--api-key k --api-key=k --github-token t --pictl-profile work -nt"),
    "-nt",
  );
});

test("a name that only looks like a secret's is kept", async () => {
  const line = "--max-tokens 4000 --author me --keymap=vim --token-budget=50k --no-auth";
  assert.equal(await kept(line), line);
  assert.equal(
    await kept("--tokens abc --token 123 --oauth x --authorization=y --apikey z --db-passwd p"),
    "",
  );
});

test("a path is made absolute, and other text is left alone", async () => {
  const cwd = process.cwd();
  assert.equal(
    await kept("-e . --session-dir new --system-prompt terse"),
    `-e ${cwd} --session-dir ${cwd}/new --system-prompt terse`,
  );
});

test("the opening prompts are the words that no option takes", () => {
  const prompts = (line: string) => openingPrompts(line.split(" "));
  assert.deepEqual(prompts("--model a/b -c --name x -n y --pictl-profile work -e x.ts"), []);
  assert.deepEqual(prompts("-p one @notes.md --approve two -- --three"), ["one", "two", "--three"]);
  assert.deepEqual(prompts("@a.md @b.md"), ["@a.md"]);
});
