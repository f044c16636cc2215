import assert from "node:assert/strict";
import { test } from "node:test";
import { chunksOf, withoutEnd, withoutMiddle } from "./shorten.ts";

test("text that is shortened says so, and splits no character", () => {
  assert.equal(withoutEnd("abc", 3), "abc");
  assert.equal(withoutEnd("a😀bc", 3), "a…");
  assert.equal(withoutMiddle("abcd", 4), "abcd");
  assert.equal(withoutMiddle("a😀bcd😀e", 4), "a\n[5 characters are left out here.]\n😀e");
});

test("chunks have the whole text, in whole characters", () => {
  assert.deepEqual(chunksOf("aé日😀😀b", 5), ["aé", "日", "😀", "😀b"]);
  assert.throws(() => chunksOf("a", 0));
});

test("a cut splits no word, so that a filter still knows a key", () => {
  const text = "one sk-ABCDEFGHIJ two three four sk-KLMNOPQRST five";
  assert.deepEqual(withoutMiddle(text, 20).split("\n").toSpliced(1, 1), [
    "one ",
    "sk-KLMNOPQRST five",
  ]);
});
