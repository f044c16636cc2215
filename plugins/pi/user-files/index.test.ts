import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../../../tests/fixtures/scratch.ts";
import { exists, firstLineOf, isFolder, realPath, sizeOf } from "./index.ts";
import { askShell } from "./shell.ts";

test("a name stays text, whatever it holds", async (t) => {
  const root = realpathSync(scratchFolder(t));
  const touch = `touch ${join(root, "ran").replaceAll("/", "${PWD}")}`;
  for (const name of [`'; ${touch}; '`, `$(${touch})`, "a\nb\n", " -n %s \\ * två"]) {
    const file = join(root, name, name);
    assert.equal(await exists(file), false);
    mkdirSync(join(root, name));
    writeFileSync(file, " one \\ %s\r\ntwo\n");
    assert.deepEqual(
      [await exists(file), await isFolder(file), await isFolder(join(root, name))],
      [true, false, true],
    );
    assert.deepEqual([await firstLineOf(file), await sizeOf(file)], [" one \\ %s", 15]);
    assert.equal(await realPath(file), file);
  }
  assert.equal(existsSync(join(root, "ran")), false);
});

test("links are resolved, also on the way to a file that is not there yet", async (t) => {
  const root = realpathSync(scratchFolder(t));
  mkdirSync(join(root, "real"));
  writeFileSync(join(root, "real/file"), "");
  symlinkSync("real", join(root, "folder"));
  symlinkSync("folder/file", join(root, "link"));
  const real = (path: string) => realPath(join(root, path));
  assert.equal(await real("link"), join(root, "real/file"));
  assert.equal(await real("folder"), join(root, "real"));
  assert.equal(await real("folder/new"), join(root, "real/new"));
  assert.equal(await real("missing/new"), join(root, "missing/new"));
  assert.equal(await realPath("/"), "/");
});

test("one shell answers one script after another, and a dead one is replaced", async () => {
  const shell = await askShell("echo $$");
  assert.equal(await askShell("echo $$"), shell);
  await assert.rejects(askShell("kill -9 $$", "/some/path"), /\/some\/path does not answer/);
  assert.notEqual(await askShell("echo $$"), shell);
});

// A named pipe with no writer stands in for a lost mount: opening it never returns.
test("paths that hang hold up no other path, no thread of Node's, and no exit", (t) => {
  const pipe = join(scratchFolder(t), "pipe");
  execFileSync("mkfifo", [pipe]);
  const program = `
    import { stat } from "node:fs/promises";
    import { mock } from "node:test";
    import { isFolder } from "./index.ts";
    import { askShell } from "./shell.ts";
    mock.timers.enable({ apis: ["setTimeout"] });
    const alive = setInterval(() => {}, 1000);
    const hang = () => askShell('read line <"$1"', process.argv[1]).catch((error) => error.message);
    const hung = Array.from({ length: 5 }, hang);
    console.log(await isFolder("/"), (await stat("/")).isDirectory());
    mock.timers.tick(3000);
    console.log(...new Set(await Promise.all(hung)));
    clearInterval(alive);`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", program, pipe], {
    cwd: import.meta.dirname,
    encoding: "utf8",
    timeout: 60_000,
  });
  assert.equal(output, `true true\n${pipe} does not answer. Is it on a lost mount?\n`);
});
