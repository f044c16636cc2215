import assert from "node:assert/strict";
import { realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { scratchFolder } from "../../../tests/fixtures/scratch.ts";
import { ScriptedPi } from "../../../tests/fixtures/scripted-pi.ts";
import { RpcError } from "../../runtime/errors.ts";
import type { Core } from "../core.ts";
import { openProfile, type OpenRequest } from "./opening.ts";

/** The test plays the daemon, whose profile `work` has a saved main conversation. */
function setUp(t: TestContext, { isBusy = false, holder = undefined as object | undefined } = {}) {
  const main = join(realpathSync(scratchFolder(t)), "main.jsonl");
  writeFileSync(main, "");
  const requests: string[] = [];
  function answer(method: string, { connect }: { connect?: string }): unknown {
    requests.push([method, connect].join(" ").trim());
    if (isBusy && connect === "off") throw new RpcError("busy", "taken", { joinable: true });
    if (method === "seats.open") return { owner: !isBusy, main: { session_file: main } };
    return method === "profiles.list" ? [] : { holder, instances: [] };
  }
  const request = (method: string, params: object) =>
    Promise.resolve().then(() => answer(method, params));
  const core = { id: "self", daemon: { request } } as unknown as Core;
  const pi = new ScriptedPi();
  const open = (more: Partial<OpenRequest> = {}) =>
    openProfile(core, pi.ctx, { profile: "work", source: "flag", ...more });
  return { pi, open, main, requests };
}

test("the owner of a free profile goes to its main conversation", async (t) => {
  const { open, main } = setUp(t);
  assert.deepEqual(await open(), {
    role: { kind: "owner", profile: "work" },
    destination: { file: main },
  });
});

test("a profile whose main conversation is open elsewhere is given back", async (t) => {
  const { open, requests } = setUp(t, { holder: { id: "other", pid: 7 } });
  await assert.rejects(open(), { kind: "busy", message: /pid 7/ });
  assert.equal(requests.at(-1), "seats.leave");
});

test("a person is asked before joining a busy profile", async (t) => {
  const { pi, open } = setUp(t, { isBusy: true });
  pi.choice = undefined;
  await assert.rejects(open(), { message: "taken" });
  pi.choice = "(no profile)";
  assert.equal(await open(), undefined);
  pi.choice = "Join it as a window";
  assert.equal((await open())?.role.kind, "window");
});

test("a window leaves the owner's session", async (t) => {
  const { pi, open, main } = setUp(t, { isBusy: true });
  pi.sessionFile = main;
  assert.equal((await open({ connect: "join" }))?.destination, "new");
});

test("a headless run is a window even when it holds the profile", async (t) => {
  const { pi, open } = setUp(t);
  pi.mode = "print";
  assert.partialDeepStrictEqual((await open())?.role, { kind: "window", holdsProfile: true });
});

test("a session that was a window rejoins, and a bad flag asks the daemon nothing", async (t) => {
  const { pi, open, requests } = setUp(t, { isBusy: true });
  await assert.rejects(open({ connect: "maybe" }), /auto, join or off/);
  pi.entries.push({
    type: "custom",
    customType: "pictl.profile",
    data: { profile: "work", role: "window" },
  });
  await open();
  assert.deepEqual(requests, ["seats.open rejoin"]);
});
