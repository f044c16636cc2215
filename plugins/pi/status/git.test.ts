import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { test, type TestContext } from "node:test";
import { scratchFolder } from "../../../tests/fixtures/scratch.ts";
import { describeCheckout } from "./git.ts";

function repository(t: TestContext) {
  const root = scratchFolder(t);
  const top = join(root, "app");
  mkdirSync(join(top, "src"), { recursive: true });
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
      cwd: top,
      env: { PATH: process.env.PATH, HOME: root },
      encoding: "utf8",
    });
  git("init", "--quiet", "--initial-branch=fix/upload");
  git("commit", "--quiet", "--allow-empty", "--message=first");
  return { root, top, git };
}

test("a subfolder reports the top folder and its branch", async (t) => {
  const { top } = repository(t);
  assert.deepEqual(await describeCheckout(join(top, "src")), {
    head: join(top, ".git/HEAD"),
    project: "app",
    repo: "app",
    branch: "fix/upload",
  });
});

test("a detached head reports seven characters of the commit", async (t) => {
  const { top, git } = repository(t);
  git("checkout", "--quiet", "--detach");
  assert.equal((await describeCheckout(top)).branch, git("rev-parse", "HEAD").slice(0, 7));
});

test("a linked worktree reports its own folder and branch, and its main repository", async (t) => {
  const { root, git } = repository(t);
  git("worktree", "add", "--quiet", "-b", "spike", "../app-spike");
  assert.deepEqual(await describeCheckout(join(root, "app-spike")), {
    head: join(root, "app/.git/worktrees/app-spike/HEAD"),
    project: "app-spike",
    repo: "app",
    branch: "spike",
  });
});

test("a worktree of a bare repository is named for that", async (t) => {
  const { root, git } = repository(t);
  git("clone", "--quiet", "--bare", ".", "../shop.git");
  git("-C", "../shop.git", "worktree", "add", "--quiet", "-b", "spike", "../spike");
  assert.equal((await describeCheckout(join(root, "spike"))).repo, "shop");
});

test("a plain folder reports its name and no branch", async (t) => {
  const folder = scratchFolder(t);
  assert.deepEqual(await describeCheckout(folder), {
    head: join(folder, ".git"),
    project: basename(folder),
    repo: null,
    branch: null,
  });
});

test("a named pipe in place of HEAD does not block", async (t) => {
  const { top } = repository(t);
  rmSync(join(top, ".git/HEAD"));
  execFileSync("mkfifo", [join(top, ".git/HEAD")]);
  const { repo, branch } = await describeCheckout(top);
  assert.deepEqual([repo, branch], ["app", null]);
});

test("a .git that is no repository is passed over", async (t) => {
  const { top } = repository(t);
  mkdirSync(join(top, "src/.git"));
  assert.equal((await describeCheckout(join(top, "src"))).branch, "fix/upload");
});
