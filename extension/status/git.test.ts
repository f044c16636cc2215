import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { test, type TestContext } from "node:test";
import { scratchFolder } from "../../tests/fixtures/scratch.ts";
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

test("a subfolder reports the top folder and its branch", (t) => {
  const { top } = repository(t);
  assert.deepEqual(describeCheckout(join(top, "src")), {
    project: "app",
    repo: "app",
    branch: "fix/upload",
  });
});

test("a detached head reports seven characters of the commit", (t) => {
  const { top, git } = repository(t);
  git("checkout", "--quiet", "--detach");
  assert.equal(describeCheckout(top).branch, git("rev-parse", "HEAD").slice(0, 7));
});

test("a linked worktree reports its own folder and branch, and its main repository", (t) => {
  const { root, git } = repository(t);
  git("worktree", "add", "--quiet", "-b", "spike", "../app-spike");
  assert.deepEqual(describeCheckout(join(root, "app-spike")), {
    project: "app-spike",
    repo: "app",
    branch: "spike",
  });
});

test("a worktree of a bare repository is named for that", (t) => {
  const { root, git } = repository(t);
  git("clone", "--quiet", "--bare", ".", "../shop.git");
  git("-C", "../shop.git", "worktree", "add", "--quiet", "-b", "spike", "../spike");
  assert.equal(describeCheckout(join(root, "spike")).repo, "shop");
});

test("a plain folder reports its name and no branch", (t) => {
  const folder = scratchFolder(t);
  assert.deepEqual(describeCheckout(folder), {
    project: basename(folder),
    repo: null,
    branch: null,
  });
});

test("a named pipe in place of HEAD does not block", (t) => {
  const { top } = repository(t);
  rmSync(join(top, ".git/HEAD"));
  execFileSync("mkfifo", [join(top, ".git/HEAD")]);
  assert.deepEqual(describeCheckout(top), { project: "app", repo: "app", branch: null });
});
