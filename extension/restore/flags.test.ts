import assert from "node:assert/strict";
import { test } from "node:test";
import { lastingOptions } from "../pi/command-line.ts";
import { entryFlags } from "./flags.ts";

const present = { model: { provider: "p", id: "now" }, thinkingLevel: "low" };
const stored = (line: string) => entryFlags(present, lastingOptions(line.split(" ")));
const flags = (line: string) => stored(line).flags.join(" ");

test("an option that chose the model or the thinking level has the value that holds now", () => {
  assert.equal(flags("--provider q --model first -nt"), "--model p/now -nt");
  assert.equal(flags("--model q/first:high"), "--model p/now --thinking low");
  assert.equal(flags("--thinking high"), "--thinking low");
  assert.equal(flags("-nt"), "-nt");
});

test("a secret is known by its name or its value, and only its name is stored", () => {
  const line =
    "--api-key a --gh-token=b --db postgres://u:c@host -e https://d@host/x --with sk-0123456789abcdef01 " +
    "-e ssh://git@host/x";
  assert.deepEqual(stored(line), {
    flags: ["-e", "ssh://git@host/x"],
    secret_flags: ["--api-key", "--gh-token", "--db", "-e", "--with"],
  });
});

test("a flag that was left out stays, and none is stored twice", () => {
  const options = lastingOptions("--plan -nt --plan".split(" "));
  const entry = entryFlags({ leftOut: [["--run", "x"]] }, options);
  assert.deepEqual(entry.flags, ["-nt", "--plan", "--run", "x"]);
});
