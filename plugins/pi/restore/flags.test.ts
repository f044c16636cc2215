import assert from "node:assert/strict";
import { test } from "node:test";
import { lastingOptions } from "../api/command-line.ts";
import { entryFlags } from "./flags.ts";

const present = { model: { provider: "p", id: "now" }, thinkingLevel: "low" };
const stored = async (line: string) => entryFlags(present, await lastingOptions(line.split(" ")));
const flags = async (line: string) => (await stored(line)).flags.join(" ");

test("an option that chose the model or the thinking level has the value that holds now", async () => {
  assert.equal(await flags("--provider q --model first -nt"), "--model p/now -nt");
  assert.equal(await flags("--model q/first:high"), "--model p/now --thinking low");
  assert.equal(await flags("--thinking high"), "--thinking low");
  assert.equal(await flags("-nt"), "-nt");
});

test("a secret is known by its name or its value, and only its name is stored", async () => {
  const line =
    "--api-key a --gh-token=b --db postgres://u:c@host -e https://d@host/x --with sk-0123456789abcdef01 " +
    "-e ssh://git@host/x";
  assert.deepEqual(await stored(line), {
    flags: ["-e", "ssh://git@host/x"],
    secret_flags: ["--api-key", "--gh-token", "--db", "-e", "--with"],
  });
});

test("a flag that was left out stays, and none is stored twice", async () => {
  const options = await lastingOptions("--plan -nt --plan".split(" "));
  const entry = entryFlags({ leftOut: [["--run", "x"]] }, options);
  assert.deepEqual(entry.flags, ["-nt", "--plan", "--run", "x"]);
});
