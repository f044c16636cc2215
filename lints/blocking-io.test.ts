import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { ESLint } from "eslint";

const eslint = new ESLint({
  cwd: join(import.meta.dirname, ".."),
  // The other rules need types, which are slow to load.
  ruleFilter: ({ ruleId }) => ruleId.startsWith("no-restricted-"),
  overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
});

async function isRefused(file: string, code: string): Promise<boolean> {
  const [result] = await eslint.lintText(code, { filePath: `plugins/pi/${file}` });
  assert.equal(result?.fatalErrorCount, 0);
  return result.errorCount > 0;
}

test("each way to touch a path is refused", async () => {
  for (const code of [
    `import { existsSync } from "node:fs";`,
    `import { stat } from "node:fs/promises";`,
    `import { spawn } from "child_process";`,
    `import { readJson } from "../files.ts";`,
    `await import("node:fs");`,
    `process.getBuiltinModule("fs").statSync(".");`,
  ]) {
    assert.equal(await isRefused("status/git.ts", code), true, code);
  }
  assert.equal(await isRefused("status/git.ts", `import "../user-files/index.ts";`), false);
});

test("an exception goes no further than its list", async () => {
  const blocking = `import { statSync } from "node:fs";`;
  assert.equal(await isRefused("storage/error-file.ts", blocking), false);
  assert.equal(await isRefused("background-agents/launch.ts", blocking), true);
  assert.equal(await isRefused("background-agents/launch.ts", `import "node:fs/promises";`), false);
});
