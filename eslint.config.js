import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";
import blockingIo from "./lints/blocking-io.js";

const generated = ["plugins/runtime/protocol.d.ts", "plugins/**/*.cjs"];
const frozen = "tests/fixtures/0.2.0";

export default defineConfig(globalIgnores([".tools", "target", frozen, ...generated]), blockingIo, {
  files: ["**/*.ts"],
  extends: [js.configs.recommended, typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    // An unhandled rejection crashes Pi, so not even `void` excuses a floating promise.
    "@typescript-eslint/no-floating-promises": [
      "error",
      {
        ignoreVoid: false,
        allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }],
      },
    ],
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    // One idea a statement.
    curly: ["error", "multi-line"],
    "no-multi-assign": "error",
    "no-nested-ternary": "error",
    "no-return-assign": ["error", "always"],
    "no-sequences": "error",
    "no-void": "error",
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
  },
});
