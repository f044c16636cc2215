import assert from "node:assert/strict";
import { on, once } from "node:events";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { scratchFolder } from "../../tests/fixtures/scratch.ts";
import { Daemon } from "../runtime/daemon/daemon.ts";
import { RpcError } from "../runtime/errors.ts";
import { nodeHost } from "./host.ts";

/** The far end of a real socket, played by the test. It listens only once told to. */
function setUp(t: TestContext) {
  const path = join(scratchFolder(t), "pid.sock");
  const server = createServer((socket) => t.after(() => socket.destroy()));
  const arrivals = on(server, "connection");
  const onAbsent = t.mock.fn();
  const host = { ...nodeHost };
  const daemon = new Daemon(host, path, onAbsent);
  t.after(() => {
    daemon.stop();
    server.close();
  });

  async function accept() {
    const arrival = await arrivals.next();
    const [socket] = arrival.value as [Socket];
    const lines = createInterface(socket)[Symbol.asyncIterator]();
    return {
      socket,
      send: (message: object) => socket.write(`${JSON.stringify(message)}\n`),
      async receive() {
        const line = await lines.next();
        return JSON.parse(line.value as string) as Record<string, unknown>;
      },
    };
  }
  return { host, daemon, onAbsent, accept, listen: () => server.listen(path) };
}

test("answers find their requests in any order, and errors keep their kind", async (t) => {
  const { daemon, listen, accept } = setUp(t);
  listen();
  const first = daemon.request("hello", {});
  const second = daemon.request("hello", {});
  const peer = await accept();
  const a = await peer.receive();
  const b = await peer.receive();
  assert.deepEqual(a, { jsonrpc: "2.0", id: a.id, method: "hello", params: {} });

  peer.send({ id: b.id, error: { code: -32000, message: "no", data: { kind: "busy" } } });
  await assert.rejects(second, { kind: "busy", message: "no" });
  peer.send({ id: a.id, result: { pid: 7 } });
  assert.deepEqual(await first, { pid: 7 });
});

test("an error keeps its details, and a kind from a later release is passed on", async (t) => {
  const { daemon, listen, accept } = setUp(t);
  listen();
  const pending = daemon.request("hello", {});
  const peer = await accept();
  const { id } = await peer.receive();

  const data = { kind: "from_a_later_release", joinable: true };
  peer.send({ id, error: { code: -32000, message: "no", data } });
  await assert.rejects(pending, { kind: data.kind, message: "no", data });
});

test("an error needs no data, and an answer that nobody awaits is not answered", async (t) => {
  const { daemon, listen, accept } = setUp(t);
  listen();
  const pending = daemon.request("hello", {});
  const peer = await accept();
  const { id } = await peer.receive();

  peer.send({ id: null, error: { code: -32700, message: "parse error" } });
  peer.send({ id, error: { code: -32601, message: "no" } });
  await assert.rejects(pending, { kind: "other", message: "no", data: {} });
  daemon.notify("hello", {});
  assert.equal((await peer.receive()).method, "hello");
});

test("an absent daemon fails a request at once, unless it is to be awaited", async (t) => {
  const { daemon, onAbsent, listen, accept } = setUp(t);
  const awaited = daemon.request("hello", {}, { awaitStart: true, timeoutMs: 60_000 });
  await assert.rejects(daemon.request("hello", {}), { kind: "unavailable" });
  assert.ok(onAbsent.mock.callCount() > 0);

  listen();
  const peer = await accept();
  peer.send({ id: (await peer.receive()).id, result: "up" });
  assert.equal(await awaited, "up");
});

test("a silent daemon costs a timeout", async (t) => {
  const { daemon, listen } = setUp(t);
  listen();
  await assert.rejects(daemon.request("hello", {}, { timeoutMs: 20 }), { kind: "timeout" });
});

test("garbage drops the connection and what was pending, then it comes back", async (t) => {
  const { daemon, listen, accept } = setUp(t);
  const seen: string[] = [];
  daemon.onConnect(() => seen.push("up"));
  daemon.onDisconnect(() => seen.push("down"));
  listen();
  const pending = daemon.request("hello", {});
  (await accept()).socket.write("not json\n");
  await assert.rejects(pending, { kind: "disconnected" });

  const peer = await accept();
  peer.send({ id: 1, method: "anything" });
  await peer.receive();
  assert.deepEqual(seen, ["up", "down", "up"]);
});

test("a repeatable request outlasts any number of lost connections", async (t) => {
  const { daemon, listen, accept } = setUp(t);
  listen();
  const pending = daemon.request("hello", {}, { repeatable: true, timeoutMs: 60_000 });
  for (let lost = 0; lost < 3; lost++) {
    const dying = await accept();
    await dying.receive();
    dying.socket.destroy();
  }

  const peer = await accept();
  peer.send({ id: (await peer.receive()).id, result: "through" });
  assert.equal(await pending, "through");
});

test("a request that meets a connection as it closes waits for the next", async (t) => {
  const { host, daemon, listen, accept } = setUp(t);
  listen();
  const connect = t.mock.method(host, "connect");
  daemon.start();
  await accept();
  const dying = await connect.mock.calls[0]?.result;
  await nextTurn();
  assert.ok(daemon.connected);

  dying?.close();
  const pending = daemon.request("hello", {}, { awaitStart: true, timeoutMs: 60_000 });

  const answerOnNext = async () => {
    const peer = await accept();
    peer.send({ id: (await peer.receive()).id, result: "through" });
  };
  const [answer] = await Promise.all([pending, answerOnNext()]);
  assert.equal(answer, "through");
});

test("the daemon's requests are answered, refused or declared unknown", async (t) => {
  const { daemon, listen, accept } = setUp(t);
  daemon.onRequest("echo" as never, (params) => params);
  daemon.onRequest("refuse" as never, () => Promise.reject(new RpcError("busy", "later")));
  listen();
  daemon.start();
  const peer = await accept();

  peer.send({ id: "a", method: "echo", params: [1] });
  assert.deepEqual(await peer.receive(), { jsonrpc: "2.0", id: "a", result: [1] });
  peer.send({ id: 2, method: "refuse" });
  assert.deepEqual((await peer.receive()).error, {
    code: -32000,
    message: "later",
    data: { kind: "busy" },
  });
  daemon.forgetHandlers();
  peer.send({ id: 3, method: "echo" });
  assert.equal(((await peer.receive()).error as { code: number }).code, -32601);
});

test("a second connection gets its own notifications and closes alone", async (t) => {
  const { daemon, listen, accept } = setUp(t);
  const onShared = t.mock.fn();
  daemon.onNotification("instances.changed", onShared);
  listen();
  daemon.start();
  await accept();

  const own = await daemon.open();
  const received = new Promise((resolve) =>
    own.handlers.onNotification("instances.changed", resolve),
  );
  const peer = await accept();
  peer.send({ method: "instances.changed", params: { seq: 1 } });
  assert.deepEqual(await received, { seq: 1 });

  own.close();
  await once(peer.socket, "close");
  assert.deepEqual([daemon.connected, onShared.mock.callCount()], [true, 0]);
});

test("a command waits for hello, and says whether it may still act if it gets no answer", async (t) => {
  const { daemon, listen, accept } = setUp(t);
  listen();
  const unsent = daemon.request("instances.interrupt", { target: "a" });
  const peer = await accept();
  assert.equal((await peer.receive()).method, "hello");
  await assert.rejects(unsent, /nothing was done: the pictl daemon is not answering/);

  const cutOff = daemon.request("instances.interrupt", { target: "b" }, { timeoutMs: 60_000 });
  const greeting = await peer.receive();
  assert.equal(greeting.method, "hello", "the first command was never sent");
  peer.send({ id: greeting.id, result: {} });
  assert.deepEqual((await peer.receive()).params, { target: "b" });
  await assert.rejects(cutOff, /or may still: the pictl daemon is not answering/);
});
