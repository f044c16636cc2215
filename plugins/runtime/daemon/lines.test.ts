import assert from "node:assert/strict";
import { test } from "node:test";
import { LineSplitter, MAX_LINE_BYTES } from "./lines.ts";

test("only LF ends a line, wherever the chunks are cut", () => {
  const lines = ["a\u2028b\u2029c\rd 🦀", "", "日本語"];
  const bytes = Buffer.from(`${lines.join("\n")}\nunfinished`);
  for (let size = 1; size <= bytes.length; size++) {
    const splitter = new LineSplitter();
    const decoder = new TextDecoder();
    const seen = [];
    for (let at = 0; at < bytes.length; at += size) {
      seen.push(...splitter.push(decoder.decode(bytes.subarray(at, at + size), { stream: true })));
    }
    assert.deepEqual(seen, lines, `chunks of ${size}`);
  }
});

test("a line is refused as soon as it passes the limit", () => {
  const splitter = new LineSplitter();
  assert.deepEqual(splitter.push("x".repeat(MAX_LINE_BYTES)), []);
  assert.throws(() => splitter.push("x"), RangeError);
});
