import assert from "node:assert/strict";
import { test } from "node:test";
import { hasSecretValue } from "./secrets.ts";

test("a value that assigns a key or a password is a secret, unless it is a prompt", () => {
  const values = ["https://h/mcp?exaApiKey=a", "db?password=x", "X-Api-Key: a", "SERVICE_TOKEN=a"];
  for (const value of values) assert.ok(hasSecretValue(["--with", value]), value);
  assert.ok(!hasSecretValue(["--with", "keys/list.txt"]));
  assert.ok(!hasSecretValue(["--append-system-prompt", "The key: be brief."]));
});
