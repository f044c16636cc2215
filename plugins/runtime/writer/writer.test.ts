// The whole runtime, against a scripted host and a scripted agent.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ScriptedHost } from "../../../tests/fixtures/scripted-host.ts";
import { ErrorLog, errors } from "../error-log.ts";
import type { ChatMessage, SwallowedError } from "../protocol.d.ts";
import { IDLE, type Activity } from "../status/activity.ts";
import { choiceDialog, permissionDialog } from "../status/dialogs.ts";
import type { LiveRecord } from "../status/record.ts";
import type { Controls } from "./adapter.ts";
import { startWriter } from "./writer.ts";

const REACH = { variables: [], wrappers: [], limits: [], choices: {} };
const AT_WORK: Activity = { ...IDLE, work: { kind: "model", tools: [] } };
const ASKING: Activity = { ...AT_WORK, dialog: permissionDialog("q", { name: "bash", args: {} }) };

function ended(text: string, n = 1): Activity {
  return { ...IDLE, isFresh: false, lastRun: { n, outcome: "completed", text } };
}

async function start({
  handover = null as object | null,
  isDaemonUp = true,
  hasClosedEditor = false,
} = {}) {
  errors.log = new ErrorLog();
  const host = new ScriptedHost();
  host.isDaemonUp = isDaemonUp;
  const first = { v: 1, id: "a", pid: 7, status: "unknown", cwd: "/app" };
  host.printed.identify = { home: "/home", record: first, handover, reach: REACH };
  const done: string[] = [];
  const session = { cwd: "/app", session_id: "s", isRestorable: true, choices: { model: "big" } };
  const agent = {
    activity: IDLE,
    draft: "",
    isBroken: false,
    messages: [] as ChatMessage[],
    readings: 0,
  };
  const note = (text: string) => Promise.resolve(done.push(text)).then(() => undefined);
  const controls: Controls = {
    name: "parrot",
    title: "Parrot",
    submit: (text) => note(`submit ${text}`),
    hasClosedEditor,
    appendToDraft: (text) => note(`draft ${text}`).then(() => !hasClosedEditor),
    draft: () => agent.draft,
    interrupt: () => note("interrupt"),
    messages() {
      agent.readings += 1;
      return agent.messages;
    },
    permit: (question, decision) => note(`permit ${question} ${decision}`),
    choose: (question, answers) => note(`choose ${question} ${JSON.stringify(answers)}`),
    commands: () => Promise.resolve([]),
    runCommand: () => Promise.resolve(undefined),
    rename: (name) => name,
    showWarning: () => undefined,
    end: () => note("end"),
  };
  const writer = await startWriter(host, controls, () => {
    if (agent.isBroken) throw new TypeError("the password is hunter2");
    return { activity: agent.activity, session };
  });
  await host.pass();

  async function show(activity: Activity) {
    agent.activity = activity;
    writer.show({ activity, session });
    await host.pass();
  }
  const record = () => JSON.parse(host.files.get("/home/live/7-a.json") ?? "null") as LiveRecord;
  const detail = () => host.sent("instances.report").at(-1)?.detail;
  const answerTo = async (method: string, params?: object) => (await host.ask(method, params))();
  return { host, writer, agent, done, show, record, detail, answerTo };
}

test("a daemon that cannot start is asked for ever more rarely, and not at all once it was stopped", async () => {
  const { host } = await start({ isDaemonUp: false });
  await host.pass(28 * 60_000);
  const gaps = host.launchedAt.slice(1).map((at, index) => at - (host.launchedAt[index] ?? 0));
  const least = [5, 10, 20, 40, 80, 160, 300, 300, 300, 300];
  assert.equal(gaps.length, least.length);
  for (const [at, gap] of gaps.entries()) assert.ok(gap >= (least[at] ?? 0) * 1000, gaps.join());

  host.files.set("/home/state/stopped", "");
  await host.pass(30 * 60_000);
  assert.equal(host.launchedAt.length, least.length + 1);
});

test("an idle agent beats every five seconds, and one at work every two", async () => {
  const { host, show } = await start();
  const beatsInAMinute = async () => {
    await host.pass(20_000);
    host.touchedAt.length = 0;
    await host.pass(60_000);
    return host.touchedAt.length;
  };
  assert.equal(await beatsInAMinute(), 12);
  await show(AT_WORK);
  assert.equal(await beatsInAMinute(), 30);
});

test("a branch that is switched elsewhere is noticed each time, until the writer stops", async () => {
  const { host, writer, show, record } = await start();
  host.printed.changes = { branch: "main", head_file: "/app/.git/HEAD" };
  await show(ended("Done."));
  await host.pass(1000);
  for (const branch of ["fix", "spike"]) {
    host.printed.changes = { branch, head_file: "/app/.git/HEAD" };
    host.watches.get("/app/.git/HEAD")?.();
    await host.pass();
    assert.equal(record().branch, branch);
  }
  await writer.stop();
  assert.equal(host.watches.size, 0);
});

test("each new connection gets the link and the whole state", async () => {
  const { host, show, detail } = await start();
  await show(ended("Done."));
  host.hangUp();
  host.lines.length = 0;
  await host.pass(100);
  assert.deepEqual([host.sent("link.register"), detail()], [[{ id: "a" }], "Done."]);
});

test("the detail passes over a code fence, and is in no file", async () => {
  const { host, show, record, detail } = await start();
  await show(ended("Run this:\n```sh\nmake secret\n```\n"));
  assert.deepEqual(
    [record().status, record().last_run?.n, detail()],
    ["finished", 1, "Run this: make secret"],
  );
  assert.doesNotMatch([...host.files.values()].join(), /secret/);
});

test("prompts wait for the run, go one at a time, and each gets its own answer", async () => {
  const { show, done, record, answerTo } = await start();
  await show(AT_WORK);
  const one = (await answerTo("link.send", { text: "one", steer: false }))?.result;
  await answerTo("link.send", { text: "two", steer: false });
  assert.deepEqual([one?.delivery, one?.behind, record().queued, done], ["queued", "run", 2, []]);

  await show(ended("earlier"));
  assert.deepEqual(done, ["submit one"]);
  await show({ ...ended("earlier"), ...AT_WORK });
  await show(ended("to one", 2));
  const receipt = (await answerTo("link.receipt", { message: one?.message }))?.result;
  const answer = { outcome: "completed", shared: false, text: "to one", truncated: false };
  assert.deepEqual([receipt?.answer, done], [answer, ["submit one", "submit two"]]);
});

test("another session's run is no answer to a prompt, and withdraws none", async () => {
  const { host, show, done, answerTo } = await start();
  const sent = await host.ask("link.send", { text: "one", steer: false });
  const receipt = async () => (await answerTo("link.receipt", sent()?.result))?.result;
  const end = (n: number, session: string) => {
    return { lastRun: { n, session, outcome: "aborted", text: session } } as const;
  };
  await show(AT_WORK);
  await answerTo("link.send", { text: "two", steer: false });
  await show({ ...AT_WORK, ...end(1, "other") });
  assert.deepEqual(done, ["submit one"]);

  await show({ ...IDLE, ...end(2, "s") });
  const answer = { outcome: "aborted", shared: false, text: "s", truncated: false };
  assert.deepEqual([(await receipt())?.answer, done], [answer, ["submit one", "draft two"]]);
});

test("what an editor cannot take is named in the row, until an interruption gives it back", async () => {
  const { host, show, detail, answerTo } = await start({ hasClosedEditor: true });
  await show(AT_WORK);
  await answerTo("link.send", { text: "later", steer: false });
  await show({ ...IDLE, isFresh: false, lastRun: { n: 1, outcome: "aborted", text: "" } });
  await host.pass(2000);
  assert.equal(detail(), "a prompt was not sent; pictl interrupt prints it");

  const { dropped } = (await answerTo("link.interrupt"))?.result ?? {};
  await host.pass(2000);
  assert.deepEqual([dropped, detail()], [[{ text: "later", is_draft: false }], undefined]);
});

test("an interruption moves what is queued to the editor, and is answered once the run has ended", async () => {
  const { host, show, done, answerTo } = await start();
  await show(AT_WORK);
  await answerTo("link.send", { text: "later", steer: false });
  const answer = await host.ask("link.interrupt");
  assert.deepEqual([answer(), done], [undefined, ["draft later", "interrupt"]]);
  await show(IDLE);
  const result = { was_working: true, withdrawn: 1, behind: null, editor_pending: false };
  assert.deepEqual(answer()?.result, result);
});

test("of two answers one wins, and a late or unfitting one does nothing", async () => {
  const { host, show, done, answerTo } = await start();
  await show(ASKING);
  const refusal = async (params: object) =>
    (await answerTo("link.reply", { question: "q", reply: "No", ...params }))?.error?.data.kind;
  assert.equal(await refusal({ reply: "Perhaps" }), "invalid_params");
  assert.equal(await refusal({ reply: "Always" }), "invalid_params");
  assert.equal(await refusal({ expires_at: 0 }), "timeout");
  const first = await host.ask("link.reply", { question: "q", reply: "Yes" });
  assert.equal(await refusal({}), "not_found");
  await show(AT_WORK);
  assert.deepEqual([first()?.result, done], [{}, ["permit q once"]]);
});

test("the agent hears of a question's parts with the last, and in the model's own labels", async () => {
  const { host, show, done, answerTo } = await start();
  const options = ["a, b", "c\nd", "e"].map((label) => ({ label }));
  const parts = [
    { question: "One?", options, takesSeveral: true },
    { question: "Two?", options, takesSeveral: false, takesText: true },
  ];
  const refusal = async (question: string, reply: string) =>
    (await answerTo("link.reply", { question, reply }))?.error?.data.kind;
  await show({ ...AT_WORK, dialog: choiceDialog("old", parts) });
  assert.equal(await refusal("old", "e"), undefined);
  await show({ ...AT_WORK, dialog: choiceDialog("q", parts) });
  assert.equal(await refusal("old:2", "e"), "not_found");
  assert.equal(await refusal("q:2", "e"), "not_found");
  assert.equal(await refusal("q", "e\nmine"), "invalid_params");
  assert.equal(await refusal("q", "c<U+000A>d\na, b"), undefined);
  assert.equal(await refusal("q", "e"), "not_found");
  assert.deepEqual([await refusal("q:2", " "), done], ["invalid_params", []]);
  await host.ask("link.reply", { question: "q:2", reply: "e\nmine" });
  assert.deepEqual(done, [`choose q ${JSON.stringify([["a, b", "c\nd"], ["e\nmine"]])}`]);
});

test("the messages are read only for a viewer, and not again as the model writes on", async () => {
  const { host, agent, show, answerTo } = await start();
  const writing = (text: string) => show({ ...IDLE, work: { kind: "model", tools: [], text } });
  agent.messages = [{ role: "user", at: 0, text: "go" }];
  await writing("He");
  assert.equal(agent.readings, 0);

  let update = (await answerTo("link.follow"))?.result;
  assert.deepEqual([update?.reset, update?.draft], [true, { thinking: "", text: "He" }]);
  async function next(change: Promise<void>) {
    await change;
    const answer = await host.ask("link.follow", { after: update?.cursor });
    await host.pass(200);
    update = answer()?.result;
    return [update?.reset, (update?.messages as unknown[]).length, update?.draft];
  }
  assert.deepEqual(await next(writing("Hell")), [false, 0, { thinking: "", text: "ll" }]);
  const { readings } = agent;
  assert.deepEqual(await next(writing("Hello")), [false, 0, { thinking: "", text: "o" }]);
  assert.equal(agent.readings, readings);
  agent.messages.push({ role: "assistant", at: 0, text: "Hello" });
  assert.deepEqual(await next(show(ended("Hello"))), [false, 1, undefined]);

  await host.pass(10_000);
  assert.equal(agent.readings, readings + 1);
});

test("a close is refused for work or a draft, and a forced one says what is lost", async () => {
  const { agent, show, done, answerTo } = await start();
  agent.draft = "half typed";
  assert.match((await answerTo("link.close"))?.error?.message ?? "", /unsent draft/);
  await show(AT_WORK);
  await answerTo("link.send", { text: "later", steer: false });
  assert.match((await answerTo("link.close"))?.error?.message ?? "", /it is working/);

  assert.deepEqual((await answerTo("link.close", { force: true }))?.result?.dropped, [
    { text: "later", is_draft: false },
    { text: "half typed", is_draft: true },
  ]);
  assert.match((await answerTo("link.send", { text: "x" }))?.error?.message ?? "", /being closed/);
  assert.deepEqual(done, ["end"]);
});

test("an agent that is restored with another model is held, and leaves its entry, until a person's run", async () => {
  const reach = { ...REACH, choices: { model: "small" } };
  const unfinished = { running: true, failed: false, queued: 2 };
  const handover = { reach, dropped: [], left_out: [], unfinished };
  const { host, show, record, detail, answerTo } = await start({ handover });
  assert.deepEqual([record().held, record().reason, host.remembered], [true, "dialog", []]);
  assert.equal(detail(), "not restored as it was: its model was small, and is big");
  assert.equal((await answerTo("link.send", { text: "x" }))?.error?.data.kind, "refused");

  await show(AT_WORK);
  assert.equal(record().held, undefined);
  assert.deepEqual(host.remembered.at(-1)?.unfinished, { running: true, failed: false, queued: 0 });
});

test("an error that is swallowed while the daemon is away reaches it later, once and without its message", async () => {
  const { host, agent } = await start({ isDaemonUp: false });
  agent.isBroken = true;
  await host.pass(10_000);
  host.isDaemonUp = true;
  await host.pass(10_000);
  const logged = host.sent("link.log").map((params) => params?.error as SwallowedError);
  assert.deepEqual(
    logged.map(({ place, kind }) => [place, kind]),
    [["heartbeat", "TypeError"]],
  );
  assert.doesNotMatch(JSON.stringify(host.lines), /hunter2/);
});
