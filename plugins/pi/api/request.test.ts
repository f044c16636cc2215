import assert from "node:assert/strict";
import { test } from "node:test";
import { requestAsSent, requestIn } from "./request.ts";

test("a plain prompt is its own request, also when it begins with a slash", () => {
  assert.equal(requestIn("fix\nit"), "fix\nit");
  assert.equal(requestIn("/etc is\nfull", "/etc is\nfull"), "/etc is\nfull");
});

test("a command stands for what it expanded to, less the words that a filter removed", () => {
  assert.equal(requestIn("Review the cart well.", '/review "the cart"'), '/review "the cart"');
  assert.equal(requestIn("Log in with [hidden].", "/login with hunter2"), "/login with");
});

test("attached files are left out, unless there is nothing else", () => {
  const files = '<file name="/a">\none\n</file>\n<file name="/b.png"></file>\n';
  assert.equal(requestIn(`${files}compare them`), "compare them");
  assert.equal(requestIn(files), files);
});

test("a request is given as the provider got it, and not with another extension's message", () => {
  const opening = { prompt: "log in with hunter2" };
  const reminder = "[Plan mode] Stay in this folder, and begin with a plan.";
  assert.equal(requestAsSent(opening, [`${reminder} ${opening.prompt}`]), opening.prompt);
  assert.equal(requestAsSent(opening, [reminder, "log in with ***", reminder]), "log in with ***");
  assert.equal(requestAsSent(opening, []), "");
});

test("a command's words count only if they were sent together, and its name only if it was sent", () => {
  const skill = '<skill name="deploy" location="/s">\nUse the correct host.\n</skill>\n\n';
  const opening = { command: "/skill:deploy correct horse", prompt: `${skill}correct horse` };
  assert.equal(requestAsSent(opening, [opening.prompt]), opening.command);
  assert.equal(requestAsSent(opening, [`${skill}[hidden]`]), "[hidden]");

  const asSent = (command: string, prompt: string) => requestAsSent({ command, prompt }, [prompt]);
  assert.equal(asSent("/acme the login", "Audit.\nAll of the login"), "the login\nAudit.");
  assert.equal(asSent("/acme", "Audit.\nAll of it"), "Audit.");
});
