import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { scratchFolder } from "../../tests/fixtures/scratch.ts";
import { runGit } from "../subprocess.ts";
import { countChanges, findBase, headOf } from "./git-diff.ts";

async function count(cwd: string, startingHead: string, launchBase?: string) {
  return countChanges(runGit, await findBase(runGit, cwd, startingHead, launchBase));
}

function repository(t: TestContext) {
  const top = scratchFolder(t);
  process.env.HOME = top;
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
      cwd: top,
    });
  const write = (name: string, text: string) => writeFileSync(join(top, name), text);
  const commit = (name: string, text: string) => {
    write(name, text);
    git("add", name);
    git("commit", "--quiet", "--message=change");
  };
  git("init", "--quiet", "--initial-branch=main");
  return { top, git, write, commit };
}

test("on the default branch, commits since the start count, and so do edits and untracked files", async (t) => {
  const { top, write, commit } = repository(t);
  commit("a", "1\n2\n");
  commit(".gitignore", "ignored\n");
  const start = await headOf(runGit, top);
  commit("b", "1\n");
  write("a", "1\nchanged\n");
  write("new *\n:file", "1\n\n3");
  write("binary", "\0\n");
  write("ignored", "1\n");
  mkdirSync(join(top, "sub"));
  assert.deepEqual(await count(join(top, "sub"), start), { files: 4, added: 5, removed: 1 });
});

test("on another branch, the base is where it left the default one", async (t) => {
  const { top, git, commit } = repository(t);
  commit("a", "1\n");
  git("branch", "work");
  commit("later on main", "1\n2\n3\n");
  git("switch", "--quiet", "work");
  commit("b", "1\n2\n");
  assert.deepEqual(await count(top, await headOf(runGit, top)), { files: 1, added: 2, removed: 0 });
});

test("the branch that a Pi was started from is the base, for as long as it exists", async (t) => {
  const { top, git, commit } = repository(t);
  commit("a", "1\n");
  git("switch", "--quiet", "--create", "release");
  commit("b", "1\n2\n");
  git("switch", "--quiet", "--create", "work");
  commit("c", "1\n");
  const head = await headOf(runGit, top);
  assert.deepEqual(await count(top, head, "release"), { files: 1, added: 1, removed: 0 });
  git("branch", "-D", "release");
  assert.deepEqual(await count(top, head, "release"), { files: 2, added: 3, removed: 0 });
});

test("without commits, everything is new", async (t) => {
  const { top, write } = repository(t);
  write("empty", "");
  assert.deepEqual(await count(top, await headOf(runGit, top)), { files: 1, added: 0, removed: 0 });
});

test("a touched file is no change, and the index is neither locked nor written", async (t) => {
  const { top, write, commit } = repository(t);
  commit("a", "1\n");
  utimesSync(join(top, "a"), 1, 1);
  const index = () => statSync(join(top, ".git/index")).ino;
  const before = index();
  const none = { files: 0, added: 0, removed: 0 };
  assert.deepEqual(await count(top, await headOf(runGit, top)), none);
  assert.equal(index(), before);
  write(".git/index.lock", "");
  assert.deepEqual(await count(top, await headOf(runGit, top)), none);
});

test("it gives up on a thousand untracked files", async (t) => {
  const { top, write } = repository(t);
  for (let number = 0; number <= 1000; number++) write(`${number}`, "");
  await assert.rejects(count(top, await headOf(runGit, top)), /too many/);
});
