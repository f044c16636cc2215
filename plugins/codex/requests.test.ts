import assert from "node:assert/strict";
import { test } from "node:test";
import type { Item, Request } from "./api.d.ts";
import { answerTo, dialogOf } from "./requests.ts";

function approval(params: object): Request {
  const method = "item/commandExecution/requestApproval";
  return { id: 0, method, params: { threadId: "a", turnId: "t", ...params } };
}

test("a command is shown without its shell only where that hides nothing", () => {
  const shown = (command: string) => dialogOf(approval({ command }), []).question.commands?.[0];
  assert.equal(shown("/bin/bash -lc 'npm test'"), "shell: npm test");
  assert.equal(shown(`/usr/bin/zsh -c "echo 'a'"`), "shell: echo 'a'");
  for (const whole of [
    "./bin/sh -c 'ls'",
    "/bin/sh -c 'ls' && sh -c 'rm x'",
    `/bin/sh -c 'a'"'"'b'`,
  ]) {
    assert.equal(shown(whole), `shell: ${whole}`);
  }
});

test("always is offered only as the pane offers it, and never for a rule that denies", () => {
  const rule = (action: string) => ({
    applyNetworkPolicyAmendment: { network_policy_amendment: { host: "example.org", action } },
  });
  const offering = (...more: object[]) =>
    approval({ command: "x", availableDecisions: ["accept", ...more, "cancel"] });
  assert.equal(dialogOf(offering(), []).question.always, undefined);
  assert.equal(dialogOf(offering(rule("deny")), []).question.always, undefined);
  const request = offering(rule("deny"), rule("allow"));
  assert.match(
    dialogOf(request, []).question.always ?? "",
    /^connections to example.org, in every/,
  );
  assert.deepEqual(answerTo(request, "always"), { decision: rule("allow") });
});

test("a secret, and input for a running command, are answered only in the pane", () => {
  const questions = [{ id: "a", question: "Key?", isOther: true, isSecret: true, options: null }];
  const params = { threadId: "a", turnId: "t", questions };
  const secret: Request = { id: 0, method: "item/tool/requestUserInput", params };
  for (const request of [secret, approval({ kind: "writeStdin", command: "y" })]) {
    assert.equal(dialogOf(request, []).question.kind, "in_pane");
  }
});

test("an MCP approval is taken for a call's only if it has that call's tool and arguments", () => {
  const _meta = { codex_approval_kind: "mcp_tool_call", tool_params: { table: "users" } };
  const message = 'Allow the db MCP server to run tool "wipe"?';
  const params = { threadId: "a", turnId: "t", serverName: "db", message, _meta };
  const request: Request = { id: 0, method: "mcpServer/elicitation/request", params };
  const call = (tool: string, table: string): Item => {
    return { id: tool + table, type: "mcpToolCall", server: "db", tool, arguments: { table } };
  };
  const others = [call("list", "users"), call("wipe", "logs")];
  for (const other of others) assert.equal(dialogOf(request, [other]).question.kind, "in_pane");
  const { commands } = dialogOf(request, [...others, call("wipe", "users")]).question;
  assert.deepEqual(commands, ["db.wipe: table: users"]);
});
