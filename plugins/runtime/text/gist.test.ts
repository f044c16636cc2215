import assert from "node:assert/strict";
import { test } from "node:test";
import { gistOf } from "./gist.ts";

const RUN = "```sh\nnode --test\n```";
const OPTIONS = "1. big.js\n2. decimal.js";

function check(table: [answer: string, expected: string | undefined][]): void {
  for (const [answer, expected] of table) assert.equal(gistOf(answer), expected, answer);
}

test("an answer that ends with a question gives that question", () => {
  check([
    ["I fixed the upload. All tests pass. Shall I commit?", "Shall I commit?"],
    [
      `Floats lose cents.\n\nWhich library should I use?\n${OPTIONS}`,
      "Which library should I use?",
    ],
    [`Floats lose cents.\n\n**Which one?**\n\n${OPTIONS}\n\nI'd pick the first.`, "Which one?"],
    [`Add a library?\n\n${OPTIONS}\n\nLet me know if you have another in mind!`, "Add a library?"],
    [
      `Two would do:\n\n${OPTIONS}\n\nLet me know which you prefer.`,
      "Let me know which you prefer.",
    ],
    [`It is ready.\n\nMay I run this?\n\n${RUN}`, "May I run this?"],
    [
      "I need to know:\n\n1. **Which port?**\n2. Keep the old API?",
      "Which port? Keep the old API?",
    ],
    ["It passes.\n\nWould you like me to:\n1. Push\n2. Wait", "Would you like me to: Push · Wait"],
    ["Which one?\n\n**Option A** is small.\n\n**Option B** is exact.", "Which one?"],
    ["It is committed. Should I push? That starts a deploy.", "Should I push?"],
    [
      "Done. Use a library, e.g. Big.js, or something else?",
      "Use a library, e.g. Big.js, or something else?",
    ],
    [
      "Done. Should I keep `a ? B : c`\nin [cart.js](src/cart.js)?",
      "Should I keep a ? B : c in cart.js?",
    ],
    ["Die Tests laufen.\r\n\r\nSoll ich committen?\r\n", "Soll ich committen?"],
    ["テストは通りました。コミットしますか？", "コミットしますか？"],
    [`${"It works. ".repeat(100_000)}Ship it?`, "Ship it?"],
  ]);
});

test("any other answer gives its first words that say something", () => {
  check([
    [`I added the tax, with a test.\n\nRun it with:\n\n${RUN}`, "I added the tax, with a test."],
    [
      "The upload now retries.\n\nLet me know if you would like anything else!",
      "The upload now retries.",
    ],
    ["The upload now retries. Is there anything else I can do?", "The upload now retries."],
    [
      "Perfect! All done.\n\n## Summary\n\nThe `cart` now **rounds** prices.",
      "The cart now rounds prices.",
    ],
    ["I changed:\n\n- `__init__.py`\n- **/*.ts", "I changed: __init__.py · **/*.ts"],
    ["Why did it fail? The cache was stale.", "Why did it fail? The cache was stale."],
    [
      "I found the cause.\n\nShould I fix it?\n\nNo need.\n\nIt is fixed upstream.",
      "I found the cause.",
    ],
    ["I fixed the test.\n\n## What was wrong?\n\nThe clock was off.", "I fixed the test."],
    ["This now matches both.\n\n```\ncolou?r?\n```", "This now matches both."],
    ["| a | b |\n|---|---|\n| 1 | 2 |\n\nThe second is faster.", "The second is faster."],
    ["I did not touch anything else.\n\nThe tests pass.", "I did not touch anything else."],
    ["Done.", "Done."],
    ["Let me know if you need more.", "Let me know if you need more."],
  ]);
});

test("code is never given bare", () => {
  check([
    [`Run the tests with:\n\n${RUN}`, "Run the tests with: node --test"],
    [`${RUN}\n\nThat runs every test.`, "That runs every test."],
    [`Done.\n\n${RUN}`, "Done."],
    [RUN, undefined],
    ["````md\n```\nIs this code?\n```\n````", undefined],
    ["```js\nconst cut = off(", undefined],
    ["`node --test`", undefined],
    ["    node --test", undefined],
    ['{\n  "ok": true\n}', undefined],
    ["", undefined],
  ]);
});
