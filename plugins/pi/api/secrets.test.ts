import assert from "node:assert/strict";
import { test } from "node:test";
import { hasSecretValue } from "./secrets.ts";

test("a value that assigns a key or a password is a secret, unless it is a prompt", () => {
  const values = ["https://h/mcp?exaApiKey=a", "db?password=x", "X-Api-Key: a", "SERVICE_TOKEN=a"];
  for (const value of values) assert.ok(hasSecretValue(["--with", value]), value);
  assert.ok(!hasSecretValue(["--with", "keys/list.txt"]));
  assert.ok(!hasSecretValue(["--append-system-prompt", "The key: be brief."]));
});

test("so is a webhook's address, and prose that names or holds a password", () => {
  for (const address of ["https://hooks.example.com/T0/B0/x", "https://h/in/a1b2c3d4e5f6a7b8c9"]) {
    assert.ok(hasSecretValue(["--notify", address]), address);
  }
  assert.ok(!hasSecretValue(["-e", "https://github.com/someone/pi-permission-system"]));
  for (const prose of ["The password is swordfish", "Log in with hunter2"]) {
    assert.ok(hasSecretValue(["--append-system-prompt", prose]), prose);
  }
  assert.ok(!hasSecretValue(["--system-prompt", "/home/user2024/prompt.md"]));
});
