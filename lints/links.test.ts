import assert from "node:assert/strict";
import { test } from "node:test";
import { findBrokenLinks } from "./links.ts";

const brokenIn = (pages: Record<string, string>) =>
  findBrokenLinks(new Map(Object.entries(pages)), (path) => path === "docs/picture.png");

test("links to pages, headings, other files and the web are sound", () => {
  const pages = {
    "README.md":
      "# Top\n[a](docs/a.md#a-pis-configtoml) ![b](docs/picture.png) [c](https://x.example)",
    "docs/a.md": "## A Pi's `config.toml`\n[up](../README.md#top) [here](#a-pis-configtoml)",
  };
  assert.deepEqual(brokenIn(pages), []);
});

test("a missing file and a missing heading are each named", () => {
  assert.deepEqual(brokenIn({ "docs/a.md": "# Top\n[`b`](b.md) [c](#bottom)" }), [
    "docs/a.md links to b.md, which does not exist",
    "docs/a.md links to #bottom, which does not exist",
  ]);
});

test("code has neither links nor headings", () => {
  const page = "`[a](a.md)`\n```sh\n# comment\n[b](b.md)\n```\n[c](#comment)";
  assert.deepEqual(brokenIn({ "x.md": page }), ["x.md links to #comment, which does not exist"]);
});
