import assert from "node:assert/strict";
import { test } from "node:test";
import { findCrossings, findCycle } from "./import-cycles.ts";

const cycleIn = (folder: string, files: Record<string, string>) =>
  findCycle(folder, new Map(Object.entries(files)));

test("a cycle is found through each way of writing a Rust path", () => {
  const files = {
    "d/src/a/mod.rs": "use crate::{other, b::Thing};",
    "d/src/b.rs": "fn f() { super::c::run() }",
    "d/src/c/inner.rs": "use super::super::a::{X, Y};",
  };
  assert.deepEqual(cycleIn("d/src", files), [
    "d/src/a/mod.rs imports b",
    "d/src/b.rs imports c",
    "d/src/c/inner.rs imports a",
  ]);
});

test("a cycle is found through a type and a late import in TypeScript", () => {
  const files = {
    "e/a/one.ts": 'import type { B } from "../b.ts";',
    "e/b.ts": 'await import("./a/two.ts");',
  };
  assert.deepEqual(cycleIn("e", files), ["e/a/one.ts imports b", "e/b.ts imports a"]);
});

test("a feature's own files, a shared import and a comment make no cycle", () => {
  const files = {
    "d/src/a/mod.rs": "use crate::c::X; use crate::b::Y;",
    "d/src/a/inner.rs": "use super::Z;",
    "d/src/b.rs": "use crate::c::X;",
    "d/src/c.rs": "// See crate::a.",
  };
  assert.deepEqual(cycleIn("d/src", files), []);
});

test("only the cli imports commands, and they import the dashboard only to open it", () => {
  const files = {
    "client/src/cli/mod.rs": "use crate::commands::{self, completions};",
    "client/src/commands/resume.rs": "use crate::dashboard::{self, Tab};",
    "client/src/commands/sidebar.rs": "use crate::{dashboard, terminal};",
    "client/src/commands/sessions.rs": "use crate::dashboard::saved::git;",
    "client/src/dashboard/mod.rs": "use crate::dashboard::saved::Saved; use crate::commands::ls;",
    "client/src/launch/mod.rs": "use super::dashboard::Tab;",
  };
  assert.deepEqual(findCrossings(new Map(Object.entries(files))), [
    "client/src/commands/sessions.rs imports dashboard::saved",
    "client/src/dashboard/mod.rs imports commands::ls",
    "client/src/launch/mod.rs imports dashboard::Tab",
  ]);
});
