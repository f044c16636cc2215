//# allFunctionsCalledOnLoad
// Generated from plugins/pi/ by scripts/bundle. Do not edit.
module.exports = (function (require, entryUrl) {
"use strict";
const module = {};
"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __esm = (fn, res, err) => function __init() {
  if (err) throw err[0];
  try {
    return fn && (res = (0, fn[__getOwnPropNames(fn)[0]])(fn = 0)), res;
  } catch (e) {
    throw err = [e], e;
  }
};
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// plugins/node/exit-signals.ts
function watchExitSignals(kept) {
  const seen = kept?.keep("signals", startWatching) ?? startWatching();
  return () => {
    const hasLostTerminal = seen.hadTerminal && !(0, import_node_tty.isatty)(0);
    return seen.signalled || hasLostTerminal;
  };
}
function startWatching() {
  const seen = { signalled: false, hadTerminal: (0, import_node_tty.isatty)(0) };
  for (const signal of EXIT_SIGNALS) {
    process.prependOnceListener(signal, () => {
      seen.signalled = true;
      if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
    });
  }
  return seen;
}
var import_node_tty, EXIT_SIGNALS;
var init_exit_signals = __esm({
  "plugins/node/exit-signals.ts"() {
    "use strict";
    import_node_tty = require("node:tty");
    EXIT_SIGNALS = ["SIGHUP", "SIGTERM"];
  }
});

// plugins/runtime/errors.ts
function isRpcError(error) {
  return error instanceof Error && "kind" in error && "data" in error;
}
function isKind(error, ...kinds) {
  return isRpcError(error) && kinds.includes(error.kind);
}
function outsideError(code, message2) {
  return Object.assign(new Error(message2), { code });
}
function causeOf(error) {
  const { code = "" } = error ?? {};
  const cause = isRpcError(error) ? error.kind : String(code);
  return /^(?!ERR_)\w+$/.test(cause) ? cause : void 0;
}
function isStaleContext(error) {
  return error instanceof Error && error.message.includes("ctx is stale");
}
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
function succeeds(action) {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
var RpcError;
var init_errors = __esm({
  "plugins/runtime/errors.ts"() {
    "use strict";
    RpcError = class extends Error {
      kind;
      data;
      constructor(kind, message2, data = {}) {
        super(message2);
        this.kind = kind;
        this.data = data;
      }
    };
  }
});

// plugins/runtime/error-log.ts
function logError(place, error) {
  errors.log.add({ place, ...withoutMessage(error) });
}
function logUnlessExpected(place, error) {
  if (!isRpcError(error) && !isStaleContext(error)) logError(place, error);
}
function swallow(place) {
  return (error) => {
    if (isStaleContext(error)) return;
    errors.log.add({ place, ...withoutMessage(error), cause: causeOf(error) });
  };
}
function attempt(place, action) {
  try {
    return action();
  } catch (error) {
    swallow(place)(error);
    return void 0;
  }
}
function inBackground(place, work) {
  Promise.resolve(work).catch(swallow(place));
}
function withoutMessage(error) {
  if (!(error instanceof Error)) return { kind: "no details", frames: [] };
  const { name, message: message2, stack = "" } = error;
  const at = stack.indexOf(message2);
  const lines = at < 0 ? [] : stack.slice(at + message2.length).split("\n");
  const frames = lines.filter((line) => line.startsWith("    at ")).map((line) => line.trim());
  return { kind: /^\w+$/.test(name) ? name : "Error", frames: frames.slice(0, MAX_FRAMES) };
}
var MAX_ERRORS, MAX_FRAMES, ErrorLog, errors;
var init_error_log = __esm({
  "plugins/runtime/error-log.ts"() {
    "use strict";
    init_errors();
    MAX_ERRORS = 50;
    MAX_FRAMES = 10;
    ErrorLog = class {
      /** Returns false while the daemon is away. */
      send;
      /** Gets each error that has no outside cause at once, since a crash leaves no time to send it. */
      write;
      #seen = /* @__PURE__ */ new Set();
      #unsent = [];
      add(error) {
        if (error.cause === void 0) this.write?.(error);
        const key = [error.place, error.kind, error.cause, error.frames[0]].join();
        if (this.#seen.has(key) || this.#seen.size >= MAX_ERRORS) return;
        this.#seen.add(key);
        this.#unsent.push(error);
        this.flush();
      }
      flush() {
        this.#unsent = this.#unsent.filter((error) => !this.send?.(error));
      }
    };
    errors = { log: new ErrorLog() };
  }
});

// plugins/node/files.ts
var import_node_fs, fs, import_node_path, nodeFiles;
var init_files = __esm({
  "plugins/node/files.ts"() {
    "use strict";
    import_node_fs = require("node:fs");
    fs = __toESM(require("node:fs/promises"), 1);
    import_node_path = require("node:path");
    init_error_log();
    nodeFiles = {
      exists: async (path) => Boolean(await fs.stat(path).catch(() => void 0)),
      read: (path) => fs.readFile(path, "utf8"),
      async write(path, text2) {
        await fs.mkdir((0, import_node_path.dirname)(path), { recursive: true, mode: 448 });
        await fs.writeFile(path, text2, { mode: 384 });
      },
      rename: fs.rename,
      remove: (path) => fs.rm(path, { force: true }),
      touch: (path, time) => fs.utimes(path, time, time),
      // The folder is watched, since a file that is replaced is another file. Node blocks while it finds that.
      watch(path, onChange) {
        const onEvent = (_, name) => name === (0, import_node_path.basename)(path) && onChange();
        const start = () => (0, import_node_fs.watch)((0, import_node_path.dirname)(path), { persistent: false }, onEvent);
        const watcher = attempt("watch", start)?.on("error", swallow("watch"));
        return () => watcher?.close();
      }
    };
  }
});

// plugins/node/host.ts
function run(argv, { cwd, env, input, timeoutMs }) {
  return new Promise((resolve7, reject) => {
    const options = { cwd, env, timeout: timeoutMs, killSignal: "SIGKILL" };
    const child = (0, import_node_child_process.execFile)("/usr/bin/env", argv, options, (error, stdout, stderr) => {
      const exitCode = error ? error.code : 0;
      if (typeof exitCode === "number") resolve7({ exitCode, stdout, stderr });
      else reject(new Error(error?.message));
    });
    child.stdin?.on("error", () => void 0).end(input);
  });
}
async function connect(path) {
  const socket = (0, import_node_net.createConnection)(path).unref().setEncoding("utf8");
  let writeTimer;
  socket.on("error", () => void 0);
  socket.on("drain", () => {
    clearTimeout(writeTimer);
    writeTimer = void 0;
  });
  const closed = new Promise((resolve7) => socket.once("close", () => resolve7()));
  await (0, import_node_events.once)(socket, "connect");
  return {
    isOpen: () => socket.writable,
    write(text2) {
      if (socket.write(text2)) return;
      writeTimer ??= setTimeout(() => socket.destroy(), WRITE_TIMEOUT_MS).unref();
    },
    read(onText) {
      socket.on("data", onText);
      return closed;
    },
    close: () => socket.destroy()
  };
}
var import_node_child_process, import_node_events, import_node_net, WRITE_TIMEOUT_MS, nodeHost;
var init_host = __esm({
  "plugins/node/host.ts"() {
    "use strict";
    import_node_child_process = require("node:child_process");
    import_node_events = require("node:events");
    import_node_net = require("node:net");
    init_error_log();
    init_files();
    WRITE_TIMEOUT_MS = 2e3;
    nodeHost = {
      ...nodeFiles,
      now: () => performance.now(),
      after(ms, callback, { keepsAlive } = {}) {
        const timer = setTimeout(callback, ms);
        if (!keepsAlive) timer.unref();
        return () => clearTimeout(timer);
      },
      run,
      launch([program = "", ...args], home) {
        const env = { ...process.env, PICTL_HOME: home, PICTL_PARENT: void 0 };
        (0, import_node_child_process.spawn)(program, args, { cwd: "/", env, detached: true, stdio: "ignore" }).on("error", swallow("daemon start")).unref();
      },
      connect,
      startedAt: Math.floor(performance.timeOrigin),
      forgetHandover: () => delete process.env.PICTL_RESTORED
    };
  }
});

// plugins/runtime/host.ts
async function outputOf(host, argv, options = {}) {
  const [program = ""] = argv;
  const running = host.run(argv, { timeoutMs: PROGRAM_TIMEOUT_MS, ...options });
  const { exitCode, stdout, stderr } = await running.catch(() => {
    throw outsideError("no_exit", `${program} did not start, or did not end in time`);
  });
  if (exitCode === 0) return stdout;
  throw outsideError(exitCode, stderr.trim().split("\n")[0] || `${program} failed`);
}
function sleep(clock, ms, options) {
  return new Promise((resolve7) => clock.after(ms, resolve7, options));
}
var PROGRAM_TIMEOUT_MS, PATIENTLY;
var init_host2 = __esm({
  "plugins/runtime/host.ts"() {
    "use strict";
    init_errors();
    PROGRAM_TIMEOUT_MS = 3e3;
    PATIENTLY = { cwd: "/", timeoutMs: 3e4 };
  }
});

// plugins/pi/api/mode.ts
function isHeadless({ mode }) {
  return mode === "print" || mode === "json";
}
var init_mode = __esm({
  "plugins/pi/api/mode.ts"() {
    "use strict";
  }
});

// plugins/runtime/events/listeners.ts
var Listeners;
var init_listeners = __esm({
  "plugins/runtime/events/listeners.ts"() {
    "use strict";
    init_error_log();
    Listeners = class {
      #listeners = /* @__PURE__ */ new Set();
      /** Returns a function that removes the listener. */
      add(listener2) {
        this.#listeners.add(listener2);
        return () => {
          this.#listeners.delete(listener2);
        };
      }
      clear() {
        this.#listeners.clear();
      }
      emit(...args) {
        for (const listener2 of [...this.#listeners]) {
          new Promise((resolve7) => resolve7(listener2(...args))).catch(
            (error) => logUnlessExpected("listener", error)
          );
        }
      }
    };
  }
});

// plugins/runtime/text/shorten.ts
function withoutEnd(text2, maxLength) {
  return text2.length <= maxLength ? text2 : `${text2.slice(0, boundary(text2, maxLength - 1))}\u2026`;
}
function withoutMiddle(text2, maxLength) {
  if (text2.length <= maxLength) return text2;
  const half = Math.floor(maxLength / 2);
  const [from, to] = [wordBoundary(text2, half), wordBoundary(text2, text2.length - half)];
  return `${text2.slice(0, from)}
[${to - from} characters are left out here.]
${text2.slice(to)}`;
}
function boundary(text2, at) {
  return (text2.codePointAt(at - 1) ?? 0) > 65535 ? at - 1 : at;
}
function wordBoundary(text2, at) {
  if (at <= 0 || at >= text2.length) return Math.max(0, at);
  const from = Math.max(0, at - MAX_WORD_LENGTH);
  const space = text2.slice(from, at).search(/\s\S*$/);
  return space < 0 ? boundary(text2, at) : from + space + 1;
}
function chunksOf(text2, maxBytes) {
  const chunks = [];
  const room = new Uint8Array(Math.min(maxBytes, byteLength(text2)));
  for (let rest = text2; rest; ) {
    const { read: read2 } = new TextEncoder().encodeInto(rest, room);
    if (read2 === 0) throw new Error("there is no room for a character");
    chunks.push(rest.slice(0, read2));
    rest = rest.slice(read2);
  }
  return chunks;
}
function byteLength(text2) {
  return new TextEncoder().encode(text2).length;
}
var CUT_OFF, MAX_WORD_LENGTH;
var init_shorten = __esm({
  "plugins/runtime/text/shorten.ts"() {
    "use strict";
    CUT_OFF = "[Cut off here: the model reached its output limit.]";
    MAX_WORD_LENGTH = 500;
  }
});

// plugins/runtime/daemon/lines.ts
var MAX_LINE_BYTES, LineSplitter;
var init_lines = __esm({
  "plugins/runtime/daemon/lines.ts"() {
    "use strict";
    MAX_LINE_BYTES = 8 * 1024 * 1024;
    LineSplitter = class {
      #unfinished = "";
      /** Returns the lines that `text` completes. Throws once a line is surely over the limit. */
      push(text2) {
        const [first = "", ...others] = text2.split("\n");
        const lines = [this.#unfinished + first, ...others];
        if (lines.some((line) => line.length > MAX_LINE_BYTES)) throw new RangeError("line too long");
        this.#unfinished = lines.pop() ?? "";
        return lines;
      }
    };
  }
});

// plugins/runtime/daemon/silence.ts
async function untilSilent(connection, signal) {
  for (; ; ) {
    await sleep(connection.clock, PING_AFTER_MS);
    signal?.throwIfAborted();
    await ping(connection, { timeoutMs: MAX_SILENCE_MS - PING_AFTER_MS, background: true });
  }
}
async function requestChange(connection, method, params, options) {
  await ping(connection, { ...options, timeoutMs: MAX_SILENCE_MS }).catch((error) => {
    const kind = isKind(error, "timeout") ? "timeout" : "unavailable";
    throw new RpcError(kind, `nothing was done: ${messageOf(error)}`, { nothing_done: true });
  });
  const answered = new AbortController();
  try {
    const answer2 = connection.request(method, params, options);
    return await Promise.race([answer2, untilSilent(connection, answered.signal)]);
  } catch (error) {
    const isUnanswered = isRpcError(error) && !("kind" in error.data);
    if (!isUnanswered || !isKind(error, "timeout", "disconnected")) throw error;
    throw new RpcError(error.kind, `it may have taken effect, or may still: ${error.message}`);
  } finally {
    answered.abort();
  }
}
async function ping(connection, options) {
  await connection.request("hello", {}, options).catch((error) => {
    throw isKind(error, "timeout") ? new RpcError("timeout", NOT_ANSWERING) : error;
  });
}
var MAX_SILENCE_MS, PING_AFTER_MS, NOT_ANSWERING;
var init_silence = __esm({
  "plugins/runtime/daemon/silence.ts"() {
    "use strict";
    init_errors();
    init_host2();
    MAX_SILENCE_MS = 2500;
    PING_AFTER_MS = 500;
    NOT_ANSWERING = "the pictl daemon is not answering; it may be suspended";
  }
});

// plugins/runtime/text/hidden.ts
function revealHidden(text2) {
  return text2.replace(HIDDEN, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
    return character === "	" ? "\u21E5" : `<U+${code.padStart(4, "0")}>`;
  });
}
var HIDDEN;
var init_hidden = __esm({
  "plugins/runtime/text/hidden.ts"() {
    "use strict";
    HIDDEN = /(?![\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
  }
});

// plugins/runtime/text/tool-calls.ts
function describeCall({ name, args }) {
  const [main] = argumentsOf(args);
  return typeof main?.[1] === "string" ? `${name}: ${main[1]}` : name;
}
function describeCallInFull({ name, args }) {
  const all = argumentsOf(args);
  if (all.length === 0 || onlyAsks(
    name,
    all.map(([key]) => key)
  )) {
    return void 0;
  }
  const lines = all.map(([key, value], index) => {
    const label = index === 0 && MAIN_ARGUMENTS.includes(key) ? "" : `${key}: `;
    return label + (typeof value === "string" ? value : JSON.stringify(value));
  });
  return `${name}: ${lines.join("\n")}`;
}
function questionsOf({ name, args }) {
  const all = Object.fromEntries(argumentsOf(args));
  if (!onlyAsks(name, Object.keys(all))) return [];
  const parts = Array.isArray(all.questions) ? all.questions : [all];
  return parts.map((part) => part?.question).filter((text2) => typeof text2 === "string");
}
function onlyAsks(name, keys) {
  const hasQuestion = keys.includes("question") || keys.includes("questions");
  return hasQuestion && /^(ask[_-]?user|question)/i.test(name);
}
function argumentsOf(args) {
  const entries = typeof args === "object" && args !== null ? Object.entries(args) : [];
  const all = entries.filter(([, value]) => value !== void 0);
  const rank = ([key]) => MAIN_ARGUMENTS.includes(key) ? MAIN_ARGUMENTS.indexOf(key) : MAIN_ARGUMENTS.length;
  return all.toSorted((a, b) => rank(a) - rank(b));
}
var MAIN_ARGUMENTS;
var init_tool_calls = __esm({
  "plugins/runtime/text/tool-calls.ts"() {
    "use strict";
    MAIN_ARGUMENTS = [
      "command",
      "pattern",
      "path",
      "file_path",
      "filePath",
      "url",
      "query",
      "task",
      "prompt"
    ];
  }
});

// plugins/runtime/status/dialogs.ts
function fits({ kind, options, always, takes_text }, reply) {
  if (kind !== "confirm" && kind !== "select" && kind !== "several") return true;
  if (takes_text) return reply.trim() !== "";
  const allowed = always ? [...options, ALWAYS] : options;
  return (kind === "several" ? reply.split("\n") : [reply]).every((one) => allowed.includes(one));
}
function plainDialog(id, text2) {
  return withinLimit(text2, { id, kind: "in_pane", text: revealHidden(text2), options: [] });
}
function unlessTooLong(question) {
  const { id, text: text2, screen, prefill, options, always, commands = [] } = question;
  const { length } = [text2, screen, prefill, always, ...options, ...commands].join("");
  if (length <= MAX_QUESTION_LENGTH) return question;
  return { id, kind: "in_pane", text: TOO_LONG, options: [] };
}
function withinLimit(summary, question) {
  return { summary, question: unlessTooLong(question) };
}
var YES, NO, ALWAYS, MAX_QUESTION_LENGTH, TOO_LONG;
var init_dialogs = __esm({
  "plugins/runtime/status/dialogs.ts"() {
    "use strict";
    init_hidden();
    init_tool_calls();
    YES = "Yes";
    NO = "No";
    ALWAYS = "Always";
    MAX_QUESTION_LENGTH = 1e6;
    TOO_LONG = "This question is over a million characters long, which is too long to show here.";
  }
});

// plugins/runtime/restore/hold.ts
function holdAfter(handover) {
  const unfinished = handover?.unfinished ?? void 0;
  return { handover, isHeld: handover !== void 0, unfinished };
}
function checkNotHeld({ isHeld, reason }, subject) {
  if (!isHeld) return;
  if (!reason) throw new RpcError("busy", `${subject} is still being restored; try again`);
  throw new RpcError("refused", `${subject} was ${reason}. ${HOW_TO_AGREE}`);
}
function dialogOfHold({ isHeld, reason }) {
  return isHeld && reason ? plainDialog("held", reason) : void 0;
}
function withHold(activity, hold, record) {
  const { unfinished } = hold;
  const shown = { ...activity };
  shown.dialog ??= dialogOfHold(hold);
  if (shown.dialog !== activity.dialog) shown.isStarting = false;
  const error = unfinished && describeUnfinished(unfinished);
  if (error && !activity.lastRun && !shown.isStarting) {
    const isOld = !isNews(unfinished) || record.last_run != null;
    shown.lastRun = { n: 0, outcome: "error", text: "", error, isOld };
    shown.isFresh = false;
  }
  return shown;
}
function isNews({ running, queued }) {
  return running || queued > 0;
}
function describeUnfinished({ running, failed, queued }) {
  const lost = queued === 1 ? "1 queued prompt was lost" : `${queued} queued prompts were lost`;
  const run2 = running ? "its run was cut off" : failed && "its last run had failed";
  return [run2, queued > 0 && lost].filter(Boolean).join(", and ") || void 0;
}
function unfinishedWork(hold, { status, queued }, running, inOwnQueue) {
  const own = { running, failed: status === "error", queued: (queued ?? 0) + inOwnQueue };
  return hold.unfinished ?? own;
}
var HOW_TO_AGREE;
var init_hold = __esm({
  "plugins/runtime/restore/hold.ts"() {
    "use strict";
    init_errors();
    init_dialogs();
    HOW_TO_AGREE = "It takes no turn until you type a prompt in its pane. Or quit it, and start it as you did before.";
  }
});

// plugins/runtime/text/json.ts
function parseJson(text2) {
  try {
    return JSON.parse(text2) ?? void 0;
  } catch {
    return void 0;
  }
}
function messageIn(text2) {
  return /"message":\s*"((?:[^"\\]|\\.)+)"/s.exec(text2)?.[1]?.replaceAll('\\"', '"');
}
var init_json = __esm({
  "plugins/runtime/text/json.ts"() {
    "use strict";
  }
});

// plugins/pi/storage/files.ts
function readJson(path) {
  return (0, import_promises.readFile)(path, "utf8").then(parse, () => void 0);
}
function readJsonSync(path) {
  try {
    return parse((0, import_node_fs2.readFileSync)(path, "utf8"));
  } catch {
    return void 0;
  }
}
function parse(text2) {
  return parseJson(text2.replace(/^\uFEFF/, "")) ?? void 0;
}
async function replaceFile(path, text2) {
  await (0, import_promises.mkdir)((0, import_node_path2.dirname)(path), { recursive: true, mode: 448 });
  await (0, import_promises.writeFile)(`${path}.tmp`, text2, { mode: 384, flush: true });
  await (0, import_promises.rename)(`${path}.tmp`, path);
  await syncFolder((0, import_node_path2.dirname)(path));
}
async function syncFolder(folder) {
  const handle = await (0, import_promises.open)(folder, "r");
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}
var import_node_fs2, import_promises, import_node_path2;
var init_files2 = __esm({
  "plugins/pi/storage/files.ts"() {
    "use strict";
    import_node_fs2 = require("node:fs");
    import_promises = require("node:fs/promises");
    import_node_path2 = require("node:path");
    init_json();
  }
});

// plugins/pi/private/misfits.ts
function onMisfits(next) {
  listener = next;
  next(misfits);
}
function fits2(part, isSo) {
  if (isSo) return true;
  misfits = { ...misfits, [part]: LOSSES[part] };
  listener?.(misfits);
  return false;
}
function hasMethods(part, object, ...names) {
  const methods = object ?? {};
  return fits2(
    part,
    names.every((name) => typeof methods[name] === "function")
  );
}
function replace(part, object, wrappers) {
  fits2(
    part,
    Object.entries(wrappers).every(([name, wrapper]) => Reflect.set(object, name, wrapper))
  );
}
var LOSSES, misfits, listener;
var init_misfits = __esm({
  "plugins/pi/private/misfits.ts"() {
    "use strict";
    LOSSES = {
      AgentSession: "other extensions' agents and changes of session, typed commands and the end of a start go unseen",
      "session.agent": "sessions get no label, handoffs no transcript, and windows no main conversation",
      "session.extensionRunner": "a question may show the wrong command, and pictl calls no model itself",
      "session.resourceLoader": "every other extension counts as a privacy filter, pi-rex goes unseen, and spawn takes no branch",
      "ctx.ui": "dialogs are answered only in their pane",
      "dialog components": "some dialogs are answered only in their pane",
      "editor callbacks": "quitting does not ask about background agents",
      getFocusedComponent: "Pi's own screens go unseen, and custom dialogs may too",
      "modelRegistry.runtime": "background agents cannot use --api-key",
      systemPromptOptions: "the model is not told of its profile, or of Rex"
    };
  }
});

// plugins/pi/private/agent-sessions.ts
function watchAgentSessions(sessionClass = import_pi_coding_agent.AgentSession) {
  const { wrapped: wrapped2, command } = watch2();
  hasMethods("AgentSession", sessionClass.prototype, ...FIRST_METHODS, "dispose", "subscribe");
  if (wrapped2.has(sessionClass)) return;
  wrapped2.add(sessionClass);
  for (const name of FIRST_METHODS) {
    wrap(sessionClass, name, (session, call) => {
      attempt("agent sessions", () => remember(session));
      return call();
    });
  }
  wrap(sessionClass, "prompt", (session, call, [text2, options]) => {
    const isCommand = typeof text2 === "string" && text2.startsWith("/");
    if (!isCommand) return call();
    const { source } = options ?? {};
    const running = command.run({ session, text: text2, source }, call);
    watch2().starts?.get(session)?.commands.push(running);
    return running;
  });
  wrap(sessionClass, "bindExtensions", (session, call, [bindings]) => {
    attempt("agent sessions", () => watchChanges(bindings));
    return watchStart(session, call);
  });
  wrap(sessionClass, "dispose", (session, call) => {
    attempt("agent sessions", () => forget(session));
    return call();
  });
}
async function watchSecondCopy() {
  const entry = (0, import_node_url.pathToFileURL)((0, import_node_path3.join)((0, import_pi_coding_agent.getPackageDir)(), "dist/index.js"));
  const copy = await import(entry.href);
  watchAgentSessions(copy.AgentSession);
}
function agentSessions() {
  const { sessions } = watch2();
  for (const reference of sessions) {
    if (!reference.deref()) sessions.delete(reference);
  }
  return [...sessions].flatMap((reference) => reference.deref() ?? []);
}
function agentSessionOf({ sessionManager }) {
  return agentSessions().find((session) => session.sessionManager === sessionManager);
}
function runnerOf(ctx) {
  const runner = agentSessionOf(ctx)?.extensionRunner;
  return hasMethods("session.extensionRunner", runner, ...RUNNER_METHODS) ? runner : void 0;
}
function startOf(ctx) {
  const session = agentSessionOf(ctx);
  return session && watch2().starts?.get(session);
}
function onAgentSessionChange(listener2) {
  watch2().onChange = listener2;
}
function aroundSessionChange(around) {
  watch2().aroundChange = around;
}
function typedCommand({ sessionManager }) {
  const command = watch2().command.getStore();
  return command?.session.sessionManager === sessionManager ? command.text : void 0;
}
function isStartedByPersonsCommand(ctx) {
  return typedCommand(ctx) !== void 0 && watch2().command.getStore()?.source !== "extension";
}
function watch2() {
  const globals = globalThis;
  globals[WATCH] ??= {
    wrapped: /* @__PURE__ */ new WeakSet(),
    sessions: /* @__PURE__ */ new Set(),
    command: new import_node_async_hooks.AsyncLocalStorage()
  };
  return globals[WATCH];
}
function wrap(sessionClass, name, around) {
  const methods = sessionClass.prototype;
  const original = methods[name];
  if (!original) return;
  const wrapper = function(...args) {
    return around(this, () => original.apply(this, args), args);
  };
  replace("AgentSession", methods, { [name]: wrapper });
}
function watchChanges({ commandContextActions: actions }) {
  if (!actions) return;
  const around = (change) => (...args) => {
    const { aroundChange, command } = watch2();
    return aroundChange?.(() => change(...args), command.getStore()?.text) ?? change(...args);
  };
  const { newSession, switchSession } = actions;
  replace("AgentSession", actions, {
    newSession: around(newSession),
    switchSession: around(switchSession)
  });
}
async function watchStart(session, bindExtensions) {
  const { promise: ended, resolve: end } = Promise.withResolvers();
  const start = { lastSteps: [], commands: [], ended };
  const { starts = /* @__PURE__ */ new WeakMap() } = watch2();
  watch2().starts = starts;
  starts.set(session, start);
  try {
    await bindExtensions();
    for (const step of start.lastSteps) await step();
  } finally {
    starts.delete(session);
    end();
  }
}
function remember(session) {
  if (agentSessions().includes(session)) return;
  watch2().sessions.add(new WeakRef(session));
  session.subscribe(({ type }) => {
    if (type === "agent_start" || type === "agent_settled") {
      attempt("agent sessions", () => watch2().onChange?.());
    }
  });
}
function forget(session) {
  const { sessions, onChange } = watch2();
  for (const reference of sessions) {
    if (reference.deref() === session) sessions.delete(reference);
  }
  onChange?.();
}
var import_node_async_hooks, import_node_path3, import_node_url, import_pi_coding_agent, WATCH, FIRST_METHODS, RUNNER_METHODS;
var init_agent_sessions = __esm({
  "plugins/pi/private/agent-sessions.ts"() {
    "use strict";
    import_node_async_hooks = require("node:async_hooks");
    import_node_path3 = require("node:path");
    import_node_url = require("node:url");
    import_pi_coding_agent = require("@earendil-works/pi-coding-agent");
    init_error_log();
    init_misfits();
    WATCH = /* @__PURE__ */ Symbol.for("pictl.agent-sessions");
    FIRST_METHODS = ["bindExtensions", "prompt", "sendCustomMessage"];
    RUNNER_METHODS = [
      "onError",
      "emitToolCall",
      "createToolContext",
      "emitBeforeProviderRequest"
    ];
  }
});

// plugins/pi/private/quirks.ts
function isLoaded(pi) {
  return succeeds(() => pi.getFlag("pictl"));
}
function printToStdout(text2) {
  import_node_stream.Writable.prototype.write.call(process.stdout, text2, "utf8");
}
function logUnsentMessages(ctx) {
  runnerOf(ctx)?.onError(({ extensionPath, event }) => {
    if (extensionPath === UNKNOWN_SENDER) logError(`${event}, by any extension`, void 0);
  });
}
var import_node_stream, UNKNOWN_SENDER;
var init_quirks = __esm({
  "plugins/pi/private/quirks.ts"() {
    "use strict";
    import_node_stream = require("node:stream");
    init_error_log();
    init_errors();
    init_agent_sessions();
    UNKNOWN_SENDER = "<runtime>";
  }
});

// plugins/pi/text.ts
function sanitize(text2) {
  return text2.replace(
    UNPRINTABLE,
    (character) => new RegExp("\\p{White_Space}", "u").test(character) ? " " : "\uFFFD"
  );
}
function sanitizeLines(text2) {
  return text2.replaceAll("	", "    ").split(/\r?\n/).map(sanitize).join("\n");
}
function stripColors(text2) {
  return text2.replace(COLOR, "");
}
function stripMarkers(text2) {
  return text2.replace(MARKER, "");
}
function stripEscapes(text2) {
  return (0, import_node_util.stripVTControlCharacters)(stripMarkers(text2));
}
function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
var import_node_util, UNPRINTABLE, COLOR, MARKER;
var init_text = __esm({
  "plugins/pi/text.ts"() {
    "use strict";
    import_node_util = require("node:util");
    UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
    COLOR = /\x1b\[[\d;:]*m/g;
    MARKER = /\x1b_[^\x07]*\x07/g;
  }
});

// plugins/pi/api/notify.ts
function notify(ctx, text2, level = "info") {
  if (ctx.hasUI) ctx.ui.notify(sanitizeLines(text2), level);
  else (0, import_node_fs3.writeSync)(process.stderr.fd, `pictl: ${sanitizeLines(text2)}
`);
}
function keepWarning(ctx, key, lines) {
  ctx.ui.setWidget(key, lines ? lines.map((line) => ctx.ui.theme.fg("warning", line)) : void 0);
}
function notifyBelowConversation(ctx, text2, level) {
  const start = ctx.mode === "tui" && startOf(ctx);
  if (!start) {
    notify(ctx, text2, level);
    return;
  }
  const { ui } = ctx;
  start.ended.then(() => (0, import_promises2.setImmediate)()).then(() => ui.notify(sanitizeLines(text2), level)).catch(swallow("notice"));
}
function notifyInNextSession(text2) {
  return (ctx) => {
    setImmediate(() => attempt("notice", () => notify(ctx, text2)));
    return Promise.resolve();
  };
}
function printAtExit(text2) {
  succeeds(() => (0, import_node_fs3.writeSync)(process.stderr.fd, sanitizeLines(text2)));
}
function prependToEditor(ui, texts) {
  const paragraphs = [...texts, ui.getEditorText()].filter(Boolean);
  ui.setEditorText(paragraphs.join("\n\n"));
}
var import_node_fs3, import_promises2;
var init_notify = __esm({
  "plugins/pi/api/notify.ts"() {
    "use strict";
    import_node_fs3 = require("node:fs");
    import_promises2 = require("node:timers/promises");
    init_error_log();
    init_errors();
    init_agent_sessions();
    init_text();
  }
});

// plugins/pi/user-files/shell.ts
async function askShell(script, ...paths) {
  const command = `set -- ${paths.map(quote).join(" ")}
{ ${script}
} </dev/null; printf '\\000'
`;
  const noAnswer = () => outsideError("no_answer", `${paths[0] ?? ""} does not answer. Is it on a lost mount?`);
  if (stuckCommands.has(command)) throw noAnswer();
  const shell = idleShell?.isOpen ? idleShell : new Shell();
  idleShell = void 0;
  const output = await shell.run(command);
  if (output === void 0) throw noAnswer();
  keepAsIdle(shell);
  return output;
}
function keepAsIdle(shell) {
  idleShell?.close();
  idleShell = shell;
}
function quote(word) {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
var import_node_child_process2, DEADLINE_MS, IDLE_LIFE_MS, END_OF_OUTPUT, idleShell, stuckCommands, Shell;
var init_shell = __esm({
  "plugins/pi/user-files/shell.ts"() {
    "use strict";
    import_node_child_process2 = require("node:child_process");
    init_errors();
    DEADLINE_MS = 3e3;
    IDLE_LIFE_MS = 5e3;
    END_OF_OUTPUT = "\0";
    stuckCommands = /* @__PURE__ */ new Set();
    Shell = class {
      isOpen = true;
      // It is detached, so that the terminal's signals do not reach it.
      #process = (0, import_node_child_process2.spawn)("/bin/sh", [], {
        cwd: "/",
        env: { PATH: process.env.PATH },
        detached: true,
        stdio: ["pipe", "pipe", "ignore"]
      });
      #idleTimer;
      #output = "";
      #finish;
      /** Throws if Pi has no descriptors left for the pipes. */
      constructor() {
        const onEnd = () => {
          this.isOpen = false;
          this.#finish?.();
        };
        this.#process.on("error", onEnd).on("close", onEnd);
        const { stdin, stdout } = this.#process;
        stdin.on("error", () => void 0);
        stdout.setEncoding("utf8").on("data", (text2) => {
          this.#output += text2;
          if (text2.endsWith(END_OF_OUTPUT)) this.#finish?.(this.#output.slice(0, -1));
        });
        for (const handle of [this.#process, stdin, stdout]) {
          handle.unref?.();
        }
        this.#idleTimer = setTimeout(() => this.close(), IDLE_LIFE_MS).unref();
      }
      /** Resolves to nothing if the shell fails or misses the deadline. */
      async run(command) {
        const { promise, resolve: resolve7 } = Promise.withResolvers();
        this.#output = "";
        this.#finish = resolve7;
        this.#idleTimer.refresh();
        this.#process.stdin.write(command);
        const deadline = setTimeout(() => setImmediate(resolve7, void 0), DEADLINE_MS);
        const output = await promise;
        clearTimeout(deadline);
        if (output === void 0) this.#kill(command);
        return output;
      }
      close() {
        this.isOpen = false;
        this.#process.stdin.end();
      }
      #kill(command) {
        this.close();
        const isAlive = this.#process.kill("SIGKILL");
        if (!isAlive) return;
        stuckCommands.add(command);
        this.#process.once("exit", () => stuckCommands.delete(command));
      }
    };
  }
});

// plugins/pi/user-files/index.ts
async function exists(path) {
  return await firstThatExists([path]) !== void 0;
}
async function firstThatExists(paths) {
  const script = `for path do if [ -e "$path" ]; then printf %s "$path"; break; fi; done`;
  return await askShell(script, ...paths) || void 0;
}
async function isFolder(path) {
  return await askShell(`[ -d "$1" ] && echo yes`, path) !== "";
}
async function sizeOf(path) {
  return Number(await askShell(`[ -f "$1" ] && wc -c <"$1"`, path));
}
async function firstLineOf(path) {
  const script = `line=; [ -f "$1" ] && IFS= read -r line <"$1"; printf %.${MAX_LINE_BYTES2}s "$line"`;
  return (await askShell(script, path)).trimEnd();
}
async function realPath(path) {
  const script = `
    if [ -L "$1" ]; then readlink -f "$1"
    elif cd -P "\${1%/*}/"; then printf '%s\\n' "\${PWD%/}/\${1##*/}"; cd /
    fi`;
  const absolute = (0, import_node_path4.resolve)(path);
  const line = await askShell(script, absolute).catch(swallow("path"));
  return line?.slice(0, -1) || absolute;
}
var import_node_path4, MAX_LINE_BYTES2;
var init_user_files = __esm({
  "plugins/pi/user-files/index.ts"() {
    "use strict";
    import_node_path4 = require("node:path");
    init_error_log();
    init_shell();
    MAX_LINE_BYTES2 = 4096;
  }
});

// plugins/pi/storage/paths.ts
function findHome() {
  const root = expand(process.env.PICTL_HOME || "~/.pi/pictl");
  return {
    root,
    live: (0, import_node_path5.join)(root, "live"),
    state: (0, import_node_path5.join)(root, "state"),
    socket: (0, import_node_path5.join)(root, "pid.sock")
  };
}
function agentDir() {
  return expand(process.env.PI_CODING_AGENT_DIR || "~/.pi/agent");
}
function expand(path) {
  return (0, import_node_path5.resolve)(path.replace(/^~(?=\/|$)/, () => (0, import_node_os.homedir)()));
}
async function locateSessionFile(ctx) {
  const file = ctx.sessionManager.getSessionFile();
  if (file) realSessionFiles.set(file, await realPath(file));
}
function sessionFileOf(ctx) {
  const file = ctx.sessionManager.getSessionFile();
  return file && (realSessionFiles.get(file) ?? (0, import_node_path5.resolve)(file));
}
var import_node_os, import_node_path5, realSessionFiles;
var init_paths = __esm({
  "plugins/pi/storage/paths.ts"() {
    "use strict";
    import_node_os = require("node:os");
    import_node_path5 = require("node:path");
    init_user_files();
    realSessionFiles = /* @__PURE__ */ new Map();
  }
});

// plugins/pi/api/settings.ts
function readSettings(path) {
  return readJsonSync((0, import_node_path6.join)(agentDir(), path)) ?? {};
}
var import_node_path6, PI_SETTINGS, SUBAGENT_SETTINGS;
var init_settings = __esm({
  "plugins/pi/api/settings.ts"() {
    "use strict";
    import_node_path6 = require("node:path");
    init_files2();
    init_paths();
    PI_SETTINGS = readSettings("settings.json");
    SUBAGENT_SETTINGS = readSettings("extensions/subagent/config.json");
  }
});

// plugins/pi/private/loaded-extensions.ts
function loadedExtensions(ctx) {
  const read2 = () => agentSessionOf(ctx)?.resourceLoader.getExtensions().extensions;
  const all = attempt("loaded extensions", read2);
  return fits2("session.resourceLoader", all !== void 0) ? all : void 0;
}
var init_loaded_extensions = __esm({
  "plugins/pi/private/loaded-extensions.ts"() {
    "use strict";
    init_error_log();
    init_agent_sessions();
    init_misfits();
  }
});

// plugins/pi/private/system-prompt.ts
function addPromptSection({ systemPromptOptions: options }, name, text2) {
  const { sections } = options ?? {};
  if (!fits2("systemPromptOptions", sections !== void 0)) return;
  const tag = name in options.sections ? `pictl_${name}` : name;
  options.sections[tag] = text2;
  const section = `<${tag}>
${text2}
</${tag}>`;
  let replacement = options.forceSystemPrompt;
  const isGuarded = Reflect.defineProperty(options, "forceSystemPrompt", {
    enumerable: true,
    get() {
      const lacksSection = replacement !== void 0 && !replacement.includes(section);
      return lacksSection ? `${replacement}

${section}` : replacement;
    },
    set(prompt) {
      replacement = prompt;
    }
  });
  fits2("systemPromptOptions", isGuarded);
}
var init_system_prompt = __esm({
  "plugins/pi/private/system-prompt.ts"() {
    "use strict";
    init_misfits();
  }
});

// plugins/pi/multiplexer/rex-commands.ts
var rex_commands_exports = {};
__export(rex_commands_exports, {
  readRexPrompt: () => readRexPrompt,
  renameInRex: () => renameInRex
});
async function renameInRex(sessionId, names) {
  const { window_id: windowId } = await queryRex("whoami");
  const session = await queryRex("session", "inspect", sessionId);
  const { label = "", windows = [] } = session;
  const window = windows.find(({ window_id }) => window_id === windowId);
  if (!window) return;
  const isWindowUnnamed = !window.label || GENERATED_WINDOW_NAME.test(window.label);
  if (names.window && isWindowUnnamed) {
    await rex("window", "rename", "-s", sessionId, windowId, names.window).catch(swallow("naming"));
  }
  const isFirstWindow = windows.every(({ window_id }) => window_id >= windowId);
  if (isFirstWindow && GENERATED_SESSION_NAME.test(label)) {
    const name = names.session.replace(/^-/, "_");
    await rex("session", "rename", sessionId, name);
  }
}
async function readRexPrompt(isNamingOurs) {
  const text2 = await rex("__internal", "session-start", "--agent", "pi");
  const paragraphs = text2.trim().split(/\r?\n\s*\n/);
  const isReplaced = (paragraph2) => isNamingOurs && paragraph2.includes(NAMING_ADVICE);
  return paragraphs.map((paragraph2) => isReplaced(paragraph2) ? NAMES_ARE_AUTOMATIC : paragraph2).join("\n\n");
}
async function queryRex(...args) {
  return JSON.parse(await rex(...args, "--json"));
}
function rex(...args) {
  return outputOf(nodeHost, ["rex", ...args]);
}
var GENERATED_SESSION_NAME, GENERATED_WINDOW_NAME, NAMING_ADVICE, NAMES_ARE_AUTOMATIC;
var init_rex_commands = __esm({
  "plugins/pi/multiplexer/rex-commands.ts"() {
    "use strict";
    init_host();
    init_error_log();
    init_host2();
    GENERATED_SESSION_NAME = /^[a-z]+-[a-z]+$|^Wrktree—/;
    GENERATED_WINDOW_NAME = /^Window [0-9a-f]{4,}$/;
    NAMING_ADVICE = "rex session rename";
    NAMES_ARE_AUTOMATIC = "The session and its tabs are named automatically. Rename them only if the user asks.";
  }
});

// plugins/pi/multiplexer/rex-block.ts
function rexBlockFromEnvironment(env) {
  const { REX_SESSION: session = "", REX_BLOCK: block } = env;
  return block ? { session, block } : void 0;
}
function inRexSession(session) {
  return {
    isNamedByAnotherExtension: hasPiRex,
    rename: async (names) => (await Promise.resolve().then(() => (init_rex_commands(), rex_commands_exports))).renameInRex(session, names)
  };
}
function inRexBlock(place) {
  const id = place.block.replace(/^block:/, "");
  return {
    restorePlace: () => ({ rex: place }),
    resumeRecord: (ctx) => SAFE_BLOCK_ID.test(id) && !hasPiRex(ctx) ? recordAt((0, import_node_path7.join)(agentDir(), "rex-resume", id)) : void 0
  };
}
function recordAt(path) {
  const remove = () => (0, import_promises3.rm)(path, { force: true });
  return {
    async save(cwd, sessionFile) {
      const lines = [cwd, "pi", "--session", sessionFile];
      if (lines.some((line) => /[\r\n]/.test(line))) await remove();
      else await writeIfChanged(path, `${lines.join("\n")}
`);
    },
    remove
  };
}
function hasPiRex(ctx) {
  return loadedExtensions(ctx)?.some(({ resolvedPath }) => PI_REX.test(resolvedPath)) ?? false;
}
function isNamingOffInPiSettings() {
  const section = PI_SETTINGS.rex;
  return section?.autoName === false;
}
function registerPromptSection(pi, isNamingEnabled2) {
  if (!process.env.REX_SESSION) return;
  let section;
  async function loadSection(ctx) {
    if (hasPiRex(ctx)) return void 0;
    try {
      const { readRexPrompt: readRexPrompt2 } = await Promise.resolve().then(() => (init_rex_commands(), rex_commands_exports));
      return await readRexPrompt2(await isNamingEnabled2());
    } catch (error) {
      notify(ctx, `Rex gave no text for the system prompt: ${messageOf(error)}`, "warning");
      return void 0;
    }
  }
  pi.on("session_start", (_event, ctx) => {
    section = loadSection(ctx).catch(swallow("rex"));
  });
  pi.on("before_agent_start", async (event) => {
    const text2 = await section;
    if (text2) addPromptSection(event, "rex", text2);
  });
}
async function writeIfChanged(path, text2) {
  const present = await (0, import_promises3.readFile)(path, "utf8").catch(() => void 0);
  if (present !== text2) await replaceFile(path, text2);
}
var import_promises3, import_node_path7, PI_REX, SAFE_BLOCK_ID;
var init_rex_block = __esm({
  "plugins/pi/multiplexer/rex-block.ts"() {
    "use strict";
    import_promises3 = require("node:fs/promises");
    import_node_path7 = require("node:path");
    init_error_log();
    init_errors();
    init_notify();
    init_settings();
    init_loaded_extensions();
    init_system_prompt();
    init_files2();
    init_paths();
    PI_REX = /\/pi-rex(\.[jt]s|\/(dist\/)?[^/]+)?$/;
    SAFE_BLOCK_ID = /^[A-Za-z0-9][A-Za-z0-9._-]*$/;
  }
});

// plugins/runtime/daemon/policies.ts
var WAIT_FOR_DAEMON, REPEAT_UNTIL_ANSWERED;
var init_policies = __esm({
  "plugins/runtime/daemon/policies.ts"() {
    "use strict";
    WAIT_FOR_DAEMON = { awaitStart: true };
    REPEAT_UNTIL_ANSWERED = {
      awaitStart: true,
      repeatable: true,
      timeoutMs: 1e4
    };
  }
});

// plugins/pi/multiplexer/tmux-pane.ts
function tmuxPaneFromEnvironment(env) {
  const [, socket, serverPid] = /^(.+),(\d+),-?\d+$/s.exec(env.TMUX ?? "") ?? [];
  const pane = env.TMUX_PANE ?? "";
  if (!socket || !/^%\d+$/.test(pane)) return void 0;
  return { socket, server_pid: Number(serverPid), pane };
}
function inTmux(claim2, id, daemon) {
  const { socket, server_pid, pane } = claim2;
  async function isInPane(tty) {
    const terminal = await (0, import_promises4.stat)(tty).catch(swallow("pane"));
    if (terminal?.rdev === (0, import_node_fs4.fstatSync)(STDIN).rdev) return true;
    const policy = { ...WAIT_FOR_DAEMON, background: true };
    const { instances } = await daemon.request("instances.list", {}, policy);
    return instances.some((row) => row.id === id && row.tmux?.pane === pane);
  }
  async function locate() {
    let facts = await readPaneFacts(socket, pane);
    if (facts[LENDER] !== "") facts = await readPaneFacts(socket, `${facts[LENDER]}:.${pane}`);
    const isThere = facts.window_id !== "" && Number(facts.pid) === server_pid;
    const isOwn = isThere && await isInPane(facts.pane_tty);
    if (!isOwn) throw outsideError("no_pane", "the pane is gone, or is not this Pi's");
    return {
      socket,
      server_pid,
      server_started_at: Number(facts.start_time) * 1e3,
      session: facts.session_name,
      window_index: Number(facts.window_index),
      window: facts.window_name,
      named_by: windowNamedBy(facts),
      pane,
      pane_index: Number(facts.pane_index)
    };
  }
  return {
    jumpOrigin: { from_pane: pane, from_socket: socket },
    rename: (names) => daemon.request("tmux.name", { id, ...names }, { background: true }),
    locate,
    restorePlace: (lastKnown) => ({ tmux: lastKnown })
  };
}
async function readPaneFacts(socket, pane) {
  const separator = crypto.randomUUID();
  const format = FIELDS.map((field) => `#{${field}}${separator}`).join("");
  const showFields = ["display-message", "-p", "-t", pane, format];
  const showOption = ["show", "-wqv", "-t", pane, "automatic-rename"];
  const argv = ["tmux", "-u", "-S", socket, ...showFields, ";", ...showOption];
  const output = await outputOf(nodeHost, argv);
  const values = output.split(separator);
  const fields = Object.fromEntries(FIELDS.map((field, at) => [field, values[at] ?? ""]));
  return { ...fields, "automatic-rename": values.at(-1)?.trim() ?? "" };
}
function windowNamedBy(facts) {
  if (facts["automatic-rename"] !== "off") return "tmux";
  return facts.window_name === facts[OUR_WINDOW_NAME] ? "pictl" : "user";
}
var import_node_fs4, import_promises4, OUR_WINDOW_NAME, LENDER, STDIN, FIELDS;
var init_tmux_pane = __esm({
  "plugins/pi/multiplexer/tmux-pane.ts"() {
    "use strict";
    import_node_fs4 = require("node:fs");
    import_promises4 = require("node:fs/promises");
    init_host();
    init_policies();
    init_error_log();
    init_errors();
    init_host2();
    OUR_WINDOW_NAME = "@pictl_window_name";
    LENDER = "?window_linked,#{@pictl_guest},";
    STDIN = 0;
    FIELDS = [
      "pid",
      "start_time",
      "session_name",
      "window_id",
      "window_index",
      "window_name",
      OUR_WINDOW_NAME,
      "pane_index",
      "pane_tty",
      LENDER
    ];
  }
});

// plugins/pi/multiplexer/index.ts
function placeFromEnvironment(env) {
  return env.TMUX ? { tmux: tmuxPaneFromEnvironment(env) } : { rex: rexBlockFromEnvironment(env) };
}
function placeKey(env) {
  return `${env.TMUX_PANE ?? ""} ${env.TMUX ?? ""}`;
}
function multiplexerOf({ id, daemon, reporter }) {
  const { tmux, rex: rex2 } = reporter.record;
  if (tmux) return inTmux(tmux, id, daemon);
  const session = process.env.TMUX ? void 0 : process.env.REX_SESSION;
  return { ...rex2 && inRexBlock(rex2), ...session ? inRexSession(session) : void 0 };
}
async function jumpTo(thisPi, target) {
  const { jumpOrigin } = multiplexerOf(thisPi);
  await thisPi.daemon.request(
    "instances.jump",
    { target, ...jumpOrigin },
    { timeoutMs: JUMP_TIMEOUT_MS }
  );
}
var JUMP_TIMEOUT_MS;
var init_multiplexer = __esm({
  "plugins/pi/multiplexer/index.ts"() {
    "use strict";
    init_rex_block();
    init_tmux_pane();
    init_rex_block();
    JUMP_TIMEOUT_MS = 2e4;
  }
});

// plugins/pi/status/identity.ts
function identify(env = process.env) {
  const id = env[ID_VARIABLE] ?? crypto.randomUUID();
  Reflect.deleteProperty(env, ID_VARIABLE);
  const parent = inheritedParent(env);
  env.PICTL_PARENT = `${id} ${placeKey(env)}`;
  return {
    v: 1,
    id,
    pid: process.pid,
    started_at: nodeHost.startedAt,
    ...placeFromEnvironment(env),
    parent,
    // In a sandbox without /proc, the daemon compares times instead.
    ...attempt("identity", kernelIdentity)
  };
}
function inheritedParent(env) {
  const [, id, parentPlace] = /^(\S+) (.*)$/s.exec(env.PICTL_PARENT ?? "") ?? [];
  return parentPlace === placeKey(env) ? id : void 0;
}
function kernelIdentity() {
  if (process.platform !== "linux") return {};
  const stat5 = (0, import_node_fs5.readFileSync)("/proc/self/stat", "utf8");
  const fromThirdField = stat5.slice(stat5.lastIndexOf(")") + 2).split(" ");
  return {
    boot_id: (0, import_node_fs5.readFileSync)("/proc/sys/kernel/random/boot_id", "utf8").trim(),
    start_ticks: Number(fromThirdField[22 - 3]),
    pid_ns: (0, import_node_fs5.readlinkSync)("/proc/self/ns/pid")
  };
}
function takeHandover() {
  const text2 = process.env.PICTL_RESTORED ?? "{}";
  delete process.env.PICTL_RESTORED;
  const handover = parseJson(text2);
  const isWhole = Array.isArray(handover?.left_out) && Array.isArray(handover.dropped);
  return isWhole ? handover : void 0;
}
var import_node_fs5, ID_VARIABLE;
var init_identity = __esm({
  "plugins/pi/status/identity.ts"() {
    "use strict";
    import_node_fs5 = require("node:fs");
    init_host();
    init_error_log();
    init_json();
    init_multiplexer();
    ID_VARIABLE = "PICTL_ID";
  }
});

// plugins/runtime/status/record.ts
function spentBy(record, previous) {
  if (typeof record.cost !== "number") return previous.spent;
  const isSameSession = record.session_id === previous.session_id;
  const before = isSameSession ? previous.cost ?? record.cost : record.cost;
  return (previous.spent ?? 0) + Math.max(0, record.cost - before);
}
function lineOf(record) {
  return `${JSON.stringify(record)}
`;
}
function withinLimits(record) {
  const { launch, tmux } = record;
  const fitted = { ...truncated(record), ...launch && { launch }, ...tmux && { tmux } };
  if (byteLength(JSON.stringify(fitted)) < MAX_RECORD_BYTES) return fitted;
  const embedded = record.embedded?.map(({ running }) => ({ running }));
  return truncated({ ...record, session_file: null, tools: [], embedded });
}
function truncated(record) {
  return JSON.parse(JSON.stringify(record, truncateField));
}
function truncateField(key, value) {
  if (Array.isArray(value) && key === "embedded") return value.slice(0, MAX_EMBEDDED_AGENTS);
  if (Array.isArray(value)) return value.slice(0, MAX_LIST_LENGTH);
  if (typeof value !== "string") return value;
  const maxLength = PATH_FIELDS.has(key) ? MAX_PATH_LENGTH : MAX_TEXT_LENGTH;
  return value.slice(0, maxLength).toWellFormed();
}
var MAX_RECORD_BYTES, MAX_PATH_LENGTH, MAX_TEXT_LENGTH, MAX_LIST_LENGTH, MAX_EMBEDDED_AGENTS, PATH_FIELDS;
var init_record = __esm({
  "plugins/runtime/status/record.ts"() {
    "use strict";
    init_shorten();
    MAX_RECORD_BYTES = 64 * 1024;
    MAX_PATH_LENGTH = 4096;
    MAX_TEXT_LENGTH = 256;
    MAX_LIST_LENGTH = 32;
    MAX_EMBEDDED_AGENTS = 200;
    PATH_FIELDS = /* @__PURE__ */ new Set(["cwd", "session_file"]);
  }
});

// plugins/runtime/text/gist.ts
function gistOf(answer2) {
  const blocks = blocksOf(answer2);
  const gist = closingQuestions(blocks) || opening(blocks);
  return gist && withoutMarks(gist);
}
function closingQuestions(blocks) {
  const said = blocks.filter((block) => sentencesOf(block).length > 0);
  const leadBefore = (end) => said.findLastIndex((block, at) => at < end && (block.kind === "prose" || isQuestion(block)));
  const last = leadBefore(said.length);
  const isRemark = ["list", "code"].includes(said[last - 1]?.kind ?? "");
  const ending = said.slice(Math.max(0, isRemark ? leadBefore(last) : last));
  const sentences = ending.filter(({ kind }) => kind !== "code").flatMap(sentencesOf);
  const offerAt = sentences.findIndex((sentence) => OFFER.test(sentence));
  if (offerAt >= 0) return [sentences[offerAt], sentences.slice(offerAt + 1).join(" \xB7 ")].join(" ");
  const final = ending.filter((block) => block.kind === "prose").flatMap(sentencesOf).at(-1);
  const finalAt = sentences.findLastIndex((sentence) => sentence === final);
  const isAsked = (sentence, at) => QUESTION.test(sentence) && (TO_THE_READER.test(sentence) || at >= finalAt);
  return sentences.filter(isAsked).join(" ");
}
function isQuestion({ kind, lines: [first = ""] }) {
  return kind === "heading" && QUESTION.test(first);
}
function opening(blocks) {
  const textAt = (at2) => {
    const [block, next] = blocks.slice(at2, at2 + 2);
    const text2 = block ? sentencesOf(block).join(block.kind === "list" ? " \xB7 " : " ") : "";
    const isIntroduction = text2.endsWith(":") && next && next.kind !== "heading";
    return isIntroduction ? `${text2} ${next.lines.join(" \xB7 ")}` : text2;
  };
  const says = (kinds, minWords) => blocks.findIndex(
    (block, at2) => kinds.includes(block.kind) && textAt(at2).split(" ", 3).filter(Boolean).length >= minWords
  );
  const at = [says(["prose", "list"], 3), says(["prose", "list", "heading"], 1)].find(
    (at2) => at2 >= 0
  );
  return at === void 0 ? blocks.find(({ kind }) => kind === "prose")?.lines[0] : textAt(at);
}
function sentencesOf({ kind, lines }) {
  if (kind === "code") return lines;
  const split = (line) => line.replace(/`[^`]*`/g, (code) => code.replaceAll(" ", "\xA0")).split(/(?<=[.!?][*_")]{0,3})(?<!\b(?:e\.g|i\.e|vs)\.) +(?=[^a-z ])|(?<=[。！？])(?![*_")])/).map((sentence) => sentence.replaceAll("\xA0", " "));
  return lines.flatMap(split).filter((sentence) => !COURTESY.test(sentence));
}
function blocksOf(answer2) {
  const blocks = [];
  let fence;
  let isAfterGap = true;
  for (const whole of answer2.split("\n")) {
    const line = withinLimit2(whole.trimEnd());
    const mark = FENCE.exec(line)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) {
      fence = fence ? void 0 : mark;
    } else if (/[^\s`~*_=|:>-]/.test(line)) {
      const last = blocks.at(-1);
      const kind = fence ? "code" : kindOf(line, last);
      const text2 = kind === "code" ? line.trim() : line.replace(ITEM, "").replace(/^[\s>]*(?:#+ )?/, "");
      if (last?.kind !== kind || isAfterGap && kind === "prose" || kind === "heading") {
        blocks.push({ kind, lines: [text2] });
      } else {
        const goesOn = kind === "prose" && /^[a-z]/.test(text2);
        last.lines.push(goesOn ? withinLimit2(`${last.lines.pop() ?? ""} ${text2}`) : text2);
      }
      isAfterGap = false;
      continue;
    }
    isAfterGap = true;
  }
  return blocks;
}
function kindOf(line, last) {
  if (ITEM.test(line)) return "list";
  if ((last?.kind === "list" || last?.kind === "code") && /^\s/.test(line)) return last.kind;
  if (/^(?: {4}|\t)/.test(line) || CODE.test(line.trim())) return "code";
  return HEADING.test(line) ? "heading" : "prose";
}
function withinLimit2(line) {
  if (line.length <= 2 * MAX_LINE_LENGTH) return line;
  return `${line.slice(0, MAX_LINE_LENGTH)} \u2026 ${line.slice(-MAX_LINE_LENGTH)}`;
}
function withoutMarks(text2) {
  return text2.replace(
    /`([^`]+)`|(?<![\w/])\*\*(?!\/)([^*]+)\*\*|(?<!\w)\[([^[\]]+)\]\([^()\s]*\)/g,
    (_, code, bold, label) => code ?? withoutMarks(bold ?? label ?? "")
  );
}
var MAX_LINE_LENGTH, ITEM, FENCE, HEADING, CODE, QUESTION, OFFER, TO_THE_READER, COURTESY;
var init_gist = __esm({
  "plugins/runtime/text/gist.ts"() {
    "use strict";
    MAX_LINE_LENGTH = 2e3;
    ITEM = /^\s*(?:[-*+•]|\d{1,9}[.)]|\(?[A-Da-d]\))\s+|^(?=\**Option \w\b)/;
    FENCE = /^[\s>]*(?:[-*+] |\d+\. )?(`{3,}(?=[^`]*$)|~{3,})/;
    HEADING = /^(?:#{1,6} |\*\*[^*]*[^*.!]\*\*:?$)/;
    CODE = /^(?:[|{}<]|\[(?:$|[{"\d])|\$ |`[^`]*`$)|[{};]$/;
    QUESTION = /[?？؟][*_")]*$|^(?:please )?(?:let me know|tell me) (?:which|whether|what|how)\b/i;
    OFFER = /^\W*(?:would you|do you want|want me to|should I|shall I)\b.*:\**$/i;
    TO_THE_READER = /\b(?:I|me|we|you|your)\b|^\W*(?:which|should|shall|ok|okay|proceed)\b/i;
    COURTESY = /^(?:(?:please |just )?let me know if|feel free|(?:I )?hope (?:this|that)|happy to|(?:perfect|great|excellent|sure)!|(?:is there |(?:do you )?need )?anything else\b)/i;
  }
});

// plugins/runtime/status/activity.ts
function statusOf(activity) {
  const { unknownBecause, dialog, work } = activity;
  if (unknownBecause) return { status: "unknown", reason: null, detail: unknownBecause };
  if (activity.isStarting) {
    return { status: "unknown", reason: "starting", detail: dialog?.summary };
  }
  if (dialog) return { status: "waiting", reason: "dialog", detail: dialog.summary };
  if (work) return statusAtWork(work);
  const atRest = statusAtRest(activity);
  const commands = describeBackground(activity);
  if (!commands && !activity.hasUnsent) return atRest;
  const unsent = activity.hasUnsent && "a prompt was not sent; pictl interrupt prints it";
  const details = [unsent, commands && `in the background: ${commands}`, atRest.detail];
  return { ...atRest, detail: details.filter(Boolean).join(" \xB7 ") };
}
function describeBackground({ backgroundCommands = [] }) {
  const all = backgroundCommands.join(", ");
  return all.length > MAX_COMMANDS_LENGTH ? `${all.slice(0, MAX_COMMANDS_LENGTH)}\u2026` : all;
}
function statusAtRest({ lastRun, isFresh }) {
  if (isFresh || !lastRun) return { status: "waiting", reason: "editor" };
  switch (lastRun.outcome) {
    case "completed": {
      const detail = [lastRun.remark, gistOf(lastRun.text)].filter(Boolean).join(" \xB7 ");
      return { status: "finished", reason: null, detail: detail || void 0 };
    }
    case "error":
      return { status: "error", reason: null, detail: errorInBrief(lastRun) };
    case "aborted":
      return { status: "stopped", reason: "cancelled" };
  }
}
function statusAtWork({ kind, tools, delay: delay6, command }) {
  if (kind === "compaction") return { status: "running", reason: "compacting", detail: delay6 };
  const tool = tools.at(-1);
  if (tool) return { status: "running", reason: "tool", detail: describeCall(tool) };
  if (command !== void 0) return { status: "running", reason: "tool", detail: `! ${command}` };
  return { status: "running", reason: kind === "model" ? "generating" : null, detail: delay6 };
}
function errorInBrief({ error, text: text2 }) {
  if (!error) return gistOf(text2);
  const [code, message2] = [/^\d{3}\b/.exec(error)?.[0], messageIn(error)];
  return code && message2 ? `${code}: ${message2}` : error;
}
var MAX_COMMANDS_LENGTH, IDLE;
var init_activity = __esm({
  "plugins/runtime/status/activity.ts"() {
    "use strict";
    init_gist();
    init_json();
    init_tool_calls();
    MAX_COMMANDS_LENGTH = 60;
    IDLE = { subagents: 0, isFresh: true };
  }
});

// plugins/pi/status/git.ts
async function describeCheckout(cwd) {
  let marks = foldersUpFrom(cwd).flatMap((top) => [(0, import_node_path8.join)(top, ".git/HEAD"), (0, import_node_path8.join)(top, ".git")]);
  for (; ; ) {
    const mark = await firstThatExists(marks);
    if (!mark) return { ...plainFolder(cwd), head: (0, import_node_path8.join)(cwd, ".git") };
    const checkout = await ((0, import_node_path8.basename)(mark) === "HEAD" ? readOrdinary(mark) : readLinked(mark));
    if (checkout) return checkout;
    marks = marks.slice(marks.indexOf(mark) + 1);
  }
}
async function isInLinkedWorktree(cwd) {
  const dotGit = await firstThatExists(foldersUpFrom(cwd).map((top) => (0, import_node_path8.join)(top, ".git")));
  const gitDir = dotGit && await gitDirNamedIn(dotGit);
  return !!gitDir && await mainRepository(gitDir) !== void 0;
}
function plainFolder(folder) {
  return { project: nameOf(folder), repo: null, branch: null };
}
function foldersUpFrom(folder) {
  const parent = (0, import_node_path8.dirname)(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}
function nameOf(folder) {
  return (0, import_node_path8.basename)(folder) || folder;
}
async function readOrdinary(head) {
  const project = nameOf((0, import_node_path8.dirname)((0, import_node_path8.dirname)(head)));
  return { head, project, repo: project, ...branchIn(await firstLineOf(head)) };
}
async function readLinked(dotGit) {
  const gitDir = await gitDirNamedIn(dotGit);
  if (!gitDir) return void 0;
  const head = (0, import_node_path8.join)(gitDir, "HEAD");
  const line = await firstLineOf(head);
  if (!line) return void 0;
  const project = nameOf((0, import_node_path8.dirname)(dotGit));
  return { head, project, repo: await mainRepository(gitDir) ?? project, ...branchIn(line) };
}
async function gitDirNamedIn(dotGit) {
  const named = /^gitdir: (.+)$/s.exec(await firstLineOf(dotGit))?.[1];
  return named && (0, import_node_path8.resolve)((0, import_node_path8.dirname)(dotGit), named);
}
async function mainRepository(gitDir) {
  const pointer = await firstLineOf((0, import_node_path8.join)(gitDir, "commondir"));
  if (!pointer) return void 0;
  const common = (0, import_node_path8.resolve)(gitDir, pointer);
  return (0, import_node_path8.basename)(common).startsWith(".") ? nameOf((0, import_node_path8.dirname)(common)) : (0, import_node_path8.basename)(common, ".git");
}
function branchIn(head) {
  if (/^[0-9a-f]{40,64}$/.test(head)) return { branch: head.slice(0, SHORT_COMMIT_LENGTH) };
  const branch = /^ref: refs\/heads\/(.+)$/.exec(head)?.[1] ?? null;
  return branch === ".invalid" ? {} : { branch };
}
var import_node_path8, SHORT_COMMIT_LENGTH;
var init_git = __esm({
  "plugins/pi/status/git.ts"() {
    "use strict";
    import_node_path8 = require("node:path");
    init_user_files();
    SHORT_COMMIT_LENGTH = 7;
  }
});

// plugins/runtime/link/excerpt.ts
function excerpt(all, count2) {
  const last = count2 === void 0 ? all.filter(isAnswer).slice(-1) : all;
  const wanted = last.slice(Math.max(0, last.length - (count2 ?? 1))).map((message2) => {
    const { text: text2, truncated: truncated2 } = withinTextLimit(message2.text);
    return { ...message2, text: text2, truncated: truncated2 || message2.truncated === true };
  });
  const { fitting, isAll } = thatFit(wanted.toReversed());
  return { messages: fitting.reverse(), truncated: !isAll };
}
function thatFit(items) {
  const fitting = [];
  let bytes = 0;
  for (const item of items) {
    bytes += byteLength(JSON.stringify(item));
    if (bytes > MAX_BATCH_BYTES && fitting.length > 0) return { fitting, isAll: false };
    fitting.push(item);
  }
  return { fitting, isAll: true };
}
function isAnswer({ role, calls }) {
  return role === "assistant" && !calls?.length;
}
function hasGoneOnSinceAnswer(all) {
  const latest = all.findLast(({ role }) => role !== "note");
  return latest !== void 0 && !isAnswer(latest);
}
function withinTextLimit(text2) {
  return { text: text2.slice(0, MAX_TEXT_LENGTH2), truncated: text2.length > MAX_TEXT_LENGTH2 };
}
var MAX_TEXT_LENGTH2, MAX_BATCH_BYTES;
var init_excerpt = __esm({
  "plugins/runtime/link/excerpt.ts"() {
    "use strict";
    init_shorten();
    MAX_TEXT_LENGTH2 = 1e6;
    MAX_BATCH_BYTES = 4 * 1024 * 1024;
  }
});

// plugins/pi/api/messages.ts
function textOf(content) {
  if (typeof content === "string") return content;
  const parts = content.map(({ type, text: text2 }) => type === "image" ? "[image]" : text2);
  return parts.filter(Boolean).join("\n");
}
function thinkingOf(content) {
  return content.flatMap(({ thinking }) => thinking ?? []).join("\n");
}
function toChatMessage(message2) {
  const withText = (role, text2) => chatMessage(role, message2.timestamp, text2);
  switch (message2.role) {
    case "user":
      return withText("user", textOf(message2.content));
    case "assistant": {
      const { content, stopReason, errorMessage } = message2;
      const calls = content.filter((block) => block.type === "toolCall");
      const said = withText("assistant", textOf(content));
      return {
        ...said,
        truncated: said.truncated === true || stopReason === "length",
        thinking: thinkingOf(content).slice(0, MAX_EXTRA_LENGTH) || void 0,
        calls: calls.map((call) => ({
          id: call.id,
          name: call.name,
          arguments: unlessTooLarge(call.arguments) ?? {}
        })),
        outcome: outcomeOf(stopReason),
        error: errorMessage
      };
    }
    case "toolResult":
      return {
        ...withText("tool", textOf(message2.content)),
        call: message2.toolCallId,
        details: unlessTooLarge(message2.details),
        outcome: message2.isError ? "error" : "completed"
      };
    case "bashExecution":
      return withText("note", `$ ${message2.command}
${message2.output}`);
    case "custom":
      return message2.display ? withText("note", textOf(message2.content)) : void 0;
    default:
      return void 0;
  }
}
function entryToChatMessage(entry) {
  const note = (content) => chatMessage("note", Date.parse(entry.timestamp), textOf(content));
  switch (entry.type) {
    case "message":
      return toChatMessage(entry.message);
    case "custom_message":
      return entry.display ? note(entry.content) : void 0;
    case "compaction":
    case "branch_summary":
      return note(`Summary of the earlier conversation:
${entry.summary}`);
    default:
      return void 0;
  }
}
function storedUnder(type, entries) {
  const custom = entries.filter((entry) => entry.type === "custom");
  return custom.filter(({ customType }) => customType === type).map(({ data }) => data);
}
function isPrompt(entry) {
  return entry.type === "message" && entry.message.role === "user";
}
function chatMessagesIn(entries) {
  return entries.flatMap((entry) => entryToChatMessage(entry) ?? []);
}
function lastAnswerIn(entries) {
  return chatMessagesIn(entries).findLast(isAnswer);
}
function outcomeOf(stopReason) {
  return stopReason === "error" || stopReason === "aborted" ? stopReason : "completed";
}
function chatMessage(role, at, text2) {
  return { role, at, ...withinTextLimit(text2) };
}
function unlessTooLarge(value) {
  return JSON.stringify(value ?? null).length <= MAX_EXTRA_LENGTH ? value : void 0;
}
var MAX_EXTRA_LENGTH;
var init_messages = __esm({
  "plugins/pi/api/messages.ts"() {
    "use strict";
    init_excerpt();
    MAX_EXTRA_LENGTH = 1e5;
  }
});

// plugins/pi/ui/overlay.ts
function screenOf(ctx) {
  let screen;
  ctx.ui.setWidget("pictl.overlay", (tui) => {
    screen = tui;
    return { render: () => [], invalidate: () => void 0 };
  });
  ctx.ui.setWidget("pictl.overlay", void 0);
  if (!screen) throw new Error("this Pi has no screen to draw on");
  return screen;
}
function isOwnOverlay(component) {
  return ownOverlays.has(component);
}
function showOverlay(pi, tui, content, options, onClose) {
  let isOpen = true;
  let quietTimer;
  const component = {
    capturesViewportInput: true,
    handleInput: (data) => content.handleInput?.(data),
    invalidate: () => content.invalidate(),
    render(width) {
      if (handle.isFocused()) return content.render(width);
      queueMicrotask(closeForDialog);
      return [];
    }
  };
  ownOverlays.add(component);
  const handle = tui.showOverlay(component, options);
  const stopGuarding = tui.addInputListener(() => {
    if (!handle.isFocused()) closeForDialog();
    quietTimer?.refresh();
    return quietTimer && { consume: true };
  });
  const stopAwaitingShutdown = pi.on("session_shutdown", close);
  function hide() {
    isOpen = false;
    handle.hide();
    stopAwaitingShutdown();
    onClose();
  }
  function closeForDialog() {
    if (!isOpen) return;
    quietTimer = setTimeout(stopGuarding, QUIET_MS).unref();
    hide();
  }
  function close() {
    if (!isOpen) return;
    stopGuarding();
    hide();
  }
  return { close };
}
var QUIET_MS, ownOverlays;
var init_overlay = __esm({
  "plugins/pi/ui/overlay.ts"() {
    "use strict";
    QUIET_MS = 500;
    ownOverlays = /* @__PURE__ */ new WeakSet();
  }
});

// plugins/pi/ui/typing.ts
function typeInto(input, data, limit = MAX_TEXT_LENGTH3) {
  const before = input.getValue();
  input.handleInput(data);
  const { length } = input.getValue();
  if (length <= Math.max(limit, before.length)) return void 0;
  input.setValue(before);
  return `That is too long. This line takes up to ${limit.toLocaleString("en")} characters.`;
}
var MAX_FILTER_LENGTH, MAX_TEXT_LENGTH3;
var init_typing = __esm({
  "plugins/pi/ui/typing.ts"() {
    "use strict";
    MAX_FILTER_LENGTH = 1e3;
    MAX_TEXT_LENGTH3 = 1e5;
  }
});

// plugins/pi/ui/picker/line.ts
function piece(text2, color = "text", bold = false) {
  return { text: sanitize(text2), color, bold };
}
function coloredPiece(text2) {
  return { text: text2.replaceAll("\x1B[0m", "\x1B[22;23;24;27;39m"), color: "text" };
}
function wrap2(text2, width, color = "text", bold = false) {
  const lines = text2 ? (0, import_pi_tui.wrapTextWithAnsi)(sanitizeLines(text2), width) : [];
  return lines.map((line) => [piece(line, color, bold)]);
}
function wrapLine(line, width) {
  const whole = line.map(({ text: text2 }) => text2).join("");
  let end = 0;
  return (0, import_pi_tui.wrapTextWithAnsi)(whole, width).map((part) => {
    const start = whole.indexOf(part, end);
    end = start + part.length;
    let offset = 0;
    return line.map((each) => {
      const text2 = each.text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
      offset += each.text.length;
      return { ...each, text: text2 };
    });
  });
}
function widthOf(line) {
  return line.reduce((sum, { text: text2 }) => sum + (0, import_pi_tui.visibleWidth)(text2), 0);
}
function cut(line, width) {
  if (widthOf(line) <= width) return line;
  if (width < 1) return [];
  let room = width - 1;
  const kept = line.map((part) => {
    const text2 = room > 0 ? (0, import_pi_tui.sliceByColumn)(part.text, 0, room, true) : "";
    room -= (0, import_pi_tui.visibleWidth)(part.text);
    return { ...part, text: text2 };
  });
  return [...kept, piece("\u2026", "muted")];
}
function fit(line, width, filler = piece(" ")) {
  const kept = cut(line, width);
  return [...kept, { ...filler, text: filler.text.repeat(Math.max(0, width - widthOf(kept))) }];
}
var import_pi_tui, CURSOR;
var init_line = __esm({
  "plugins/pi/ui/picker/line.ts"() {
    "use strict";
    import_pi_tui = require("@earendil-works/pi-tui");
    init_text();
    CURSOR = { text: import_pi_tui.CURSOR_MARKER, color: "text" };
  }
});

// plugins/pi/ui/picker/panel.ts
function drawPanel(view, theme, width, height) {
  const padding = " ".repeat(width >= 70 ? 2 : 1);
  const room = Math.max(1, width - 2 - 2 * padding.length);
  const notes = notices(view, room);
  const chosen = view.listing.items[view.selected];
  const filter = { label: "/ ", input: view.filter, placeholder: view.style.placeholder };
  const typed = view.preview?.typing?.(room) ?? [inputLine(view.preview?.prompt ?? filter, room)];
  const { capacity, previewHeight } = shareHeight(view, height - notes.length - typed.length + 1);
  const preview = view.preview?.page?.(room, previewHeight);
  const previewLines = Array.from(
    { length: previewHeight },
    (_, index) => preview?.lines[index] ?? []
  );
  const detail = chosen ? view.style.detail(chosen) : [];
  const panelLines = [
    BLANK,
    ...typed.map((line) => ({ line, importance: 4 })),
    BLANK,
    ...body(view, room, capacity),
    BLANK,
    {
      line: previewHeight > 0 ? divider(detail, preview?.note ?? "", room) : detail,
      importance: 2
    },
    ...previewLines.map((line) => ({ line, importance: 5 })),
    ...notes
  ];
  while (panelLines.length > Math.max(1, height - 2)) {
    const lowest = panelLines.reduce((a, b) => b.importance < a.importance ? b : a);
    panelLines.splice(panelLines.lastIndexOf(lowest), 1);
  }
  const paint = (line) => line.map(({ text: text2, color, bold }) => theme.fg(color, bold ? theme.bold(text2) : text2)).join("");
  const tint = (line) => theme.bg("customMessageBg", paint(line));
  const highlight = (line) => theme.getBgAnsi("selectedBg") === theme.getBgAnsi("customMessageBg") ? theme.inverse(line.map(({ text: text2 }) => text2).join("")) : theme.bg("selectedBg", paint(line));
  if (width < 8 || height < 3) {
    return panelLines.slice(0, height).map(({ line }) => tint(fit(line, width)));
  }
  const side = tint([piece("\u2502", "borderAccent")]);
  const inside = ({ line, highlighted }) => {
    const lead = piece(highlighted ? "\u203A".padEnd(padding.length) : padding, "accent", true);
    const padded = [lead, ...fit(line, room), piece(padding)];
    return side + (highlighted ? highlight(padded) : tint(padded)) + side;
  };
  return [
    tint(border("\u256D", title(view), "\u256E", width)),
    ...panelLines.map(inside),
    tint(border("\u2570", hints(view.preview?.hints ?? view.style.hints, width - 6), "\u256F", width))
  ];
}
function body({ style, listing, selected, now }, room, capacity) {
  const { items } = listing;
  const first = Math.max(0, Math.min(selected - (capacity >> 1), items.length - capacity));
  const tabular = items.filter((item) => !style.banner?.(item));
  const { titles, lines } = style.layOut(tabular, Math.max(1, room - 2), now);
  const listed2 = items.slice(first, first + capacity).map((item, offset) => {
    const highlighted = first + offset === selected;
    const cells = style.banner?.(item) ?? lines[tabular.indexOf(item)] ?? [];
    const line = [piece(style.mark(item).padEnd(2), "accent", true), ...cells];
    return { line, highlighted, importance: highlighted ? 6 : 3 };
  });
  const titleLines = titles ? [{ line: [piece("  "), ...titles], importance: 1 }] : [];
  const panelLines = items.length > 0 ? [...titleLines, ...listed2] : paragraph(listing.empty, listing.failed ? "error" : "muted", room);
  return [
    ...panelLines,
    ...Array(Math.max(0, capacity + titleLines.length - panelLines.length)).fill(BLANK)
  ];
}
function notices({ listing, failure, notice }, room) {
  if (failure) return paragraph(failure, "error", room);
  if (notice) return paragraph(notice, "muted", room);
  const warnings = listing.warnings?.slice(0, 2) ?? [];
  return warnings.map((warning) => ({ line: [piece(warning, "warning")], importance: 2 }));
}
function paragraph(text2, color, room) {
  return wrap2(text2, room, color).slice(0, MAX_NOTICE_LINES).map((line) => ({ line, importance: 5 }));
}
function inputLine({ label, input, placeholder }, room) {
  const lead = piece(label, "accent");
  const text2 = input.getValue();
  if (!text2) return [lead, CURSOR, ...cut([piece(placeholder, "muted")], room - label.length)];
  input.focused = true;
  const [drawn = ""] = input.render((0, import_pi_tui2.visibleWidth)(text2) + INPUT_MARGIN);
  const cursor = stripEscapes(drawn.split(import_pi_tui2.CURSOR_MARKER)[0] ?? "").length - INPUT_PROMPT.length;
  const before = piece(text2.slice(0, cursor)).text;
  const space = Math.max(1, room - label.length - 1);
  const shown = piece(
    (0, import_pi_tui2.sliceByColumn)(before, Math.max(0, (0, import_pi_tui2.visibleWidth)(before) - space), space, true)
  );
  return [
    lead,
    shown,
    CURSOR,
    ...cut([piece(text2.slice(cursor))], space - (0, import_pi_tui2.visibleWidth)(shown.text))
  ];
}
function shareHeight({ preview, maxRows }, height) {
  const wantedRows = Math.max(MIN_ROWS, maxRows);
  if (!preview?.page || height < MIN_HEIGHT_FOR_PREVIEW && !preview.isTall && !preview.isFull) {
    const spare2 = Math.max(height - FRAME_HEIGHT - 2, Math.min(height - 5, 6), 1);
    return { capacity: Math.min(spare2, wantedRows), previewHeight: 0 };
  }
  const spare = height - 4;
  if (preview.isFull) return { capacity: 1, previewHeight: Math.max(1, spare - 1) };
  if (preview.isTall) {
    return {
      capacity: 1,
      previewHeight: Math.max(1, Math.min(spare - 1, wantedRows + MAX_PREVIEW_HEIGHT - 1))
    };
  }
  const capacity = Math.min(wantedRows, Math.floor(spare / 2));
  return { capacity, previewHeight: Math.min(spare - capacity, MAX_PREVIEW_HEIGHT) };
}
function divider(detail, note, room) {
  const end = note ? [piece(` ${note}`, "warning")] : [];
  return [...fit([...detail, piece(" ")], room - widthOf(end), piece("\u2500", "borderMuted")), ...end];
}
function title({ style, listing: { items }, selected }) {
  const count2 = items.filter((item) => !style.banner?.(item)).length;
  const place = count2 > 0 ? ` \xB7 ${Math.min(selected + 1, count2)} of ${count2}` : "";
  return [piece(style.name, "accent", true), piece(place, "muted"), ...style.summary()];
}
function hints(all, room) {
  const joined = all.map((_, at) => [piece(all.slice(0, at + 1).join(" \xB7 "), "muted")]);
  return joined.findLast((line) => widthOf(line) <= room) ?? [];
}
function border(left, label, right, width) {
  const rule = (text2) => piece(text2, "borderAccent");
  const spaced = label.length > 0 ? [piece(" "), ...cut(label, width - 6), piece(" ")] : [];
  return [rule(`${left}\u2500`), ...fit(spaced, width - 3, rule("\u2500")), rule(right)];
}
var import_pi_tui2, FRAME_HEIGHT, MAX_NOTICE_LINES, MIN_ROWS, MIN_HEIGHT_FOR_PREVIEW, MAX_PREVIEW_HEIGHT, INPUT_PROMPT, INPUT_MARGIN, BLANK;
var init_panel = __esm({
  "plugins/pi/ui/picker/panel.ts"() {
    "use strict";
    import_pi_tui2 = require("@earendil-works/pi-tui");
    init_text();
    init_line();
    FRAME_HEIGHT = 8;
    MAX_NOTICE_LINES = 8;
    MIN_ROWS = 3;
    MIN_HEIGHT_FOR_PREVIEW = 14;
    MAX_PREVIEW_HEIGHT = 12;
    INPUT_PROMPT = "> ";
    INPUT_MARGIN = 10;
    BLANK = { line: [], importance: 0 };
  }
});

// plugins/pi/ui/picker/picker.ts
function pick(pi, ctx, picker) {
  const { promise, resolve: resolve7 } = Promise.withResolvers();
  const tui = screenOf(ctx);
  const { theme } = ctx.ui;
  const { style } = picker;
  const input = new import_pi_tui3.Input();
  let listing = { items: [], empty: "Loading\u2026" };
  let selected = 0;
  let maxRows = 0;
  let failure = typeInto(input, picker.filter.trim(), MAX_FILTER_LENGTH);
  let notice;
  let ageTimer;
  let isOpen = true;
  function select(index, isByUser) {
    selected = Math.max(0, Math.min(index, listing.items.length - 1));
    preview?.select(listing.items[selected], isByUser);
  }
  function show(next) {
    const before = listing.items[selected];
    const key = before && style.key(before);
    const refiltered = next.filter !== listing.filter;
    listing = next;
    const moved = next.items.findIndex((item) => key && style.key(item) === key);
    if (refiltered) select(0, true);
    else select(moved >= 0 ? moved : selected, false);
    maxRows = Math.max(maxRows, next.items.length);
    redraw();
  }
  function redraw() {
    tui.requestRender();
    const isYoung = (item) => Date.now() - (style.since?.(item) ?? 0) < 6e4;
    clearTimeout(ageTimer);
    if (isOpen) ageTimer = setTimeout(redraw, listing.items.some(isYoung) ? 1e3 : 3e4).unref();
  }
  async function choose() {
    if (listing.filter !== input.getValue()) await source.settled();
    const item = listing.items[selected];
    if (!item || !isOpen || !await picker.choose(item)) return;
    resolve7(item);
    overlay.close();
  }
  const controls = {
    redraw,
    select: (index) => select(index, true),
    press(data) {
      if (isOpen) panel.handleInput?.(data);
      redraw();
    },
    showFailure(text2) {
      failure = text2;
      notice = void 0;
      redraw();
    },
    showNotice(text2) {
      failure = void 0;
      notice = text2;
      redraw();
    },
    choose() {
      choose().catch((error) => controls.showFailure(messageOf(error)));
    }
  };
  const preview = picker.preview?.(controls);
  const panel = {
    invalidate: () => void 0,
    render(width) {
      const view = { style, listing, selected, maxRows, failure, notice, now: Date.now() };
      return drawPanel(
        { ...view, filter: input, preview: preview?.view() },
        theme,
        width,
        tui.terminal.rows
      );
    },
    handleInput(data) {
      failure = void 0;
      notice = void 0;
      if (preview?.handleInput(data) || source.handleInput?.(data)) return;
      const move = MOVES.find(([key]) => (0, import_pi_tui3.matchesKey)(data, key));
      if (move) {
        select(selected + move[1], true);
      } else if ((0, import_pi_tui3.matchesKey)(data, "escape") || (0, import_pi_tui3.matchesKey)(data, "ctrl+c")) {
        overlay.close();
      } else if ((0, import_pi_tui3.matchesKey)(data, "enter")) {
        controls.choose();
      } else {
        failure = typeInto(input, data, MAX_FILTER_LENGTH);
        source.setFilter(input.getValue());
      }
    }
  };
  const source = picker.open(show);
  source.setFilter(input.getValue());
  const overlay = showOverlay(pi, tui, panel, { width: MAX_WIDTH }, () => {
    isOpen = false;
    clearTimeout(ageTimer);
    source.close?.();
    preview?.close();
    resolve7(void 0);
  });
  return promise;
}
var import_pi_tui3, MAX_WIDTH, MOVES;
var init_picker = __esm({
  "plugins/pi/ui/picker/picker.ts"() {
    "use strict";
    import_pi_tui3 = require("@earendil-works/pi-tui");
    init_errors();
    init_overlay();
    init_typing();
    init_panel();
    MAX_WIDTH = 116;
    MOVES = [
      ["up", -1],
      ["ctrl+p", -1],
      ["down", 1],
      ["ctrl+n", 1],
      ["pageUp", -10],
      ["pageDown", 10]
    ];
  }
});

// plugins/pi/ui/text-box.ts
function isSubmit(data) {
  return (0, import_pi_tui4.matchesKey)(data, "enter") && data !== "\n";
}
var import_pi_tui4, END_KEY, plain, NO_THEME, TextBox;
var init_text_box = __esm({
  "plugins/pi/ui/text-box.ts"() {
    "use strict";
    import_pi_tui4 = require("@earendil-works/pi-tui");
    init_text();
    init_line();
    init_panel();
    init_typing();
    END_KEY = "\x1B[F";
    plain = (text2) => text2;
    NO_THEME = {
      borderColor: plain,
      selectList: {
        selectedPrefix: plain,
        selectedText: plain,
        description: plain,
        scrollInfo: plain,
        noMatch: plain
      }
    };
    TextBox = class {
      #box;
      /** With a `desk` it takes several lines. */
      constructor(text2, desk) {
        const editor = desk && new import_pi_tui4.Editor(desk.tui, NO_THEME);
        desk?.earlier.forEach((prompt) => editor?.addToHistory(prompt));
        this.#box = editor ?? new import_pi_tui4.Input();
        this.#box.focused = true;
        this.text = text2;
      }
      get text() {
        return this.#box instanceof import_pi_tui4.Editor ? this.#box.getExpandedText() : this.#box.getValue();
      }
      set text(text2) {
        if (this.#box instanceof import_pi_tui4.Editor) this.#box.setText(text2);
        else this.#box.setValue(text2);
        this.#box.handleInput(END_KEY);
      }
      /** Returns why a paste was not taken. */
      handleInput(data) {
        if (this.#box instanceof import_pi_tui4.Input) return typeInto(this.#box, data);
        const isLineBreak = data === "\n" || (0, import_pi_tui4.matchesKey)(data, "ctrl+j") || (0, import_pi_tui4.matchesKey)(data, "alt+enter");
        if (isLineBreak) this.#box.insertTextAtCursor("\n");
        else if (!(0, import_pi_tui4.matchesKey)(data, "enter")) this.#box.handleInput(data);
        return void 0;
      }
      lines(label, placeholder, room, hasCursor = true) {
        const width = Math.max(2, room - (0, import_pi_tui4.visibleWidth)(label.text));
        const shown = (line) => line.filter((part) => hasCursor || part !== CURSOR);
        if (this.#box instanceof import_pi_tui4.Input) {
          const [, ...rest] = inputLine({ label: label.text, input: this.#box, placeholder }, room);
          const isCut = !this.text && hasCursor && (0, import_pi_tui4.visibleWidth)(placeholder) > width;
          return isCut ? [[label, CURSOR], ...wrap2(placeholder, room, "muted")] : [shown([label, ...rest])];
        }
        if (!this.text) return [shown([label, CURSOR, ...cut([piece(placeholder, "muted")], width)])];
        const drawn = this.#box.render(width).slice(1, -1);
        return drawn.map((line, row) => {
          const [before, after] = line.split(import_pi_tui4.CURSOR_MARKER).map((part) => piece(stripEscapes(part)));
          const lead = row === 0 ? label : piece(" ".repeat((0, import_pi_tui4.visibleWidth)(label.text)));
          return shown([lead, ...before ? [before] : [], ...after ? [CURSOR, after] : []]);
        });
      }
    };
  }
});

// plugins/pi/dashboard/keymap.ts
function keySign(key) {
  const [, modifier, rest = ""] = /^(ctrl|shift)\+(.+)$/.exec(key) ?? [];
  if (!modifier) return SIGNS[key] ?? key;
  return (modifier === "ctrl" ? "^" : "\u21E7") + (rest.length > 1 ? keySign(rest) : rest.toUpperCase());
}
function isKey(data, ...keys) {
  const name = (key) => key.replace(/(?<=^|\+)[A-Z]$/, (c) => `shift+${c.toLowerCase()}`);
  return keys.some(
    (key) => data === key || (0, import_pi_tui5.parseKey)(data) === key || (0, import_pi_tui5.matchesKey)(data, name(key))
  );
}
function direct(keys, hasText) {
  const typing = hasText ? /^(.|space)$/u : /^[\p{L}\p{N}]$/u;
  return keys.filter((key) => !typing.test(key));
}
var import_pi_tui5, SIGNS, Keymap;
var init_keymap = __esm({
  "plugins/pi/dashboard/keymap.ts"() {
    "use strict";
    import_pi_tui5 = require("@earendil-works/pi-tui");
    SIGNS = {
      up: "\u2191",
      down: "\u2193",
      left: "\u2190",
      right: "\u2192",
      escape: "esc",
      pageup: "pgup",
      pagedown: "pgdn"
    };
    Keymap = class {
      bindings = [];
      /** The command that `data` gives outside the menu. */
      command(data, hasText) {
        const works = ({ keys }) => isKey(data, ...direct(keys, hasText));
        return this.bindings.find(works)?.command;
      }
      /** Such as `^R reply`, or nothing if only the menu gives the command. */
      hint(command, label, hasText) {
        const keys = this.bindings.find((binding) => binding.command === command)?.keys ?? [];
        return direct(keys, hasText).slice(0, 1).map((key) => `${keySign(key)} ${label}`);
      }
    };
  }
});

// plugins/pi/dashboard/form.ts
function choicesOf({ ask: ask2, box: { text: text2 } }) {
  const all = ask2.choices ?? [];
  const has = (choice) => choice.toLowerCase().includes(text2.trim().toLowerCase());
  const choices = all.includes(text2) ? all : all.filter(has);
  return { choices, chosen: choices.indexOf(text2 || ask2.hint) };
}
var LABEL_WIDTH, Form;
var init_form = __esm({
  "plugins/pi/dashboard/form.ts"() {
    "use strict";
    init_line();
    init_text_box();
    init_keymap();
    LABEL_WIDTH = 10;
    Form = class {
      #fields;
      #focus;
      /** The one that is no field. */
      first;
      constructor([first, ...rest], desk, draft) {
        const field = (ask2) => {
          const text2 = (ask2.is_consent ? void 0 : draft?.[ask2.name]) ?? ask2.text;
          return { ask: ask2, box: new TextBox(text2, ask2.is_multiline ? desk : void 0) };
        };
        this.first = field(first);
        this.#fields = [this.first, ...rest.map(field)];
        this.#focus = rest.findIndex((ask2) => ask2.has_cursor) + 1;
      }
      get hasFields() {
        return this.#fields.length > 1;
      }
      get answers() {
        return Object.fromEntries(this.#fields.map(({ ask: ask2, box }) => [ask2.name, box.text]));
      }
      /** The person's own text, as opposed to a consent. */
      get typed() {
        const { ask: ask2, box } = this.first;
        return !ask2.is_consent && box.text.trim() ? box.text : void 0;
      }
      get hints() {
        if (this.#focus > 0) return ["enter start", "\u2191\u2193 choose", "tab next", "esc back"];
        const editing = ["esc back", "^J new line", "\u2191 earlier"];
        if (this.hasFields) return ["enter start", "tab fields", ...editing];
        return this.first.ask.is_multiline ? ["enter send", ...editing] : ["enter go on", "esc cancel"];
      }
      /** Takes the defaults and choices of `described`, and keeps what has been typed. */
      takeChoices(described) {
        for (const field of this.#fields.slice(1)) {
          field.ask = described.find(({ name }) => name === field.ask.name) ?? field.ask;
        }
      }
      /** Returns whether `data` has moved the cursor to another field. */
      moveFocus(data) {
        if (!this.hasFields || !isKey(data, "tab", "shift+tab")) return false;
        const { length } = this.#fields;
        this.#focus = (this.#focus + (isKey(data, "tab") ? 1 : length - 1)) % length;
        return true;
      }
      /** Returns why a paste was not taken. */
      handleInput(data) {
        const field = this.#fields[this.#focus] ?? this.first;
        if (field === this.first || !isKey(data, "up", "down")) return field.box.handleInput(data);
        const { choices, chosen } = choicesOf(field);
        const next = isKey(data, "down") ? (chosen + 1) % choices.length : Math.max(chosen, 0) - 1;
        field.box.text = choices.at(next) ?? field.box.text;
        return void 0;
      }
      lines(room) {
        return this.#fields.flatMap((field, at) => {
          const { ask: ask2, box } = field;
          const hasCursor = at === this.#focus;
          const name = this.hasFields ? ask2.label.padEnd(LABEL_WIDTH) : ask2.label;
          const label = hasCursor ? piece(`${name} \u203A `, "accent") : piece(`${name}   `, "muted");
          const lines = box.lines(label, ask2.hint, room, hasCursor);
          if (!hasCursor || field === this.first) return lines;
          const { choices, chosen } = choicesOf(field);
          const listed2 = choices.map(
            (choice, index) => piece(`${choice}  `, index === chosen ? "accent" : "muted", index === chosen)
          );
          return [
            ...lines,
            [piece(" ".repeat(label.text.length)), ...listed2.slice(Math.max(0, chosen - 1))]
          ];
        });
      }
    };
  }
});

// plugins/pi/dashboard/actions.ts
async function runByPictl({ install, home, daemon }, request) {
  const child = (0, import_node_child_process3.spawn)(install.pictl, ["act"], {
    env: { ...process.env, PICTL_HOME: home.root, PICTL_PARENT: void 0 },
    detached: true,
    stdio: ["pipe", "pipe", "ignore"]
  });
  await (0, import_node_events2.once)(child, "spawn");
  if (child.pid) await daemon.request("people.vouch", { pid: child.pid }).catch(() => void 0);
  child.stdin.on("error", () => void 0).end(JSON.stringify(request));
  const answer2 = await (0, import_consumers.json)(child.stdout).catch(() => void 0);
  const { result, error } = answer2 ?? {};
  if (!result) throw new Error(error?.message ?? "`pictl act` gave no answer; run: pictl doctor");
  return result;
}
var import_node_child_process3, import_consumers, import_node_events2, POLICY, Actions;
var init_actions = __esm({
  "plugins/pi/dashboard/actions.ts"() {
    "use strict";
    import_node_child_process3 = require("node:child_process");
    import_consumers = require("node:stream/consumers");
    import_node_events2 = require("node:events");
    init_errors();
    init_text_box();
    init_form();
    init_keymap();
    POLICY = { timeoutMs: 5 * 6e4 };
    Actions = class {
      #core;
      #picker;
      #isAnswering;
      #onEnd;
      #desk;
      #entry;
      #drafts = {};
      #isOpen = true;
      /** An outcome of several lines, such as the end of a failed check's output. It stays until it is closed. */
      report;
      /** The call that may yet ask for a consent, and meanwhile has the keys. */
      #awaited;
      constructor(core, picker, desk, isAnswering, onEnd) {
        this.#core = core;
        this.#picker = picker;
        this.#isAnswering = isAnswering;
        this.#onEnd = onEnd;
        this.#desk = desk;
        this.#takeLeftBehind().catch(() => void 0);
      }
      get form() {
        return this.#entry?.form;
      }
      get hasKeys() {
        return this.#entry !== void 0 || this.#awaited !== void 0;
      }
      handleInput(data) {
        const entry = this.#entry;
        if (entry && isSubmit(data)) {
          this.#entry = void 0;
          this.report = void 0;
          this.#start(entry);
        } else if (isKey(data, "escape", "ctrl+c")) {
          if (entry) this.#keepDraft(entry);
          if (entry?.offer.draft && entry.form?.typed) this.#picker.showNotice("the draft is kept");
          this.#entry = void 0;
          this.report = void 0;
          this.#awaited = void 0;
        } else if (entry?.form?.moveFocus(data)) {
          this.#fetchChoices(entry);
        } else {
          const refusal = entry?.form?.handleInput(data);
          if (refusal) this.#picker.showFailure(refusal);
        }
      }
      begin(offer, id, onDone) {
        this.report = void 0;
        const attempt2 = {
          offer,
          request: { action: offer.action, id, answers: offer.answers },
          onDone
        };
        if (!this.#ask(attempt2, offer.asks, this.#drafts[offer.draft ?? ""])) this.#start(attempt2);
      }
      /** The dashboard has closed, so what is being typed becomes a draft. */
      leave() {
        this.#isOpen = false;
        if (this.#entry) this.#keepDraft(this.#entry);
      }
      async #takeLeftBehind() {
        const { drafts, failures = [] } = await this.#core.daemon.request("dashboard.open", {});
        this.#drafts = { ...drafts, ...this.#drafts };
        if (failures.length === 0) return;
        const lines = failures.flatMap((failure) => failure.split("\n"));
        this.#tell({ lines: ["After you had left the dashboard:", ...lines], isFailure: true });
      }
      /** Returns false if there is nothing to ask. */
      #ask(attempt2, [first, ...fields], draft) {
        if (!first) return false;
        this.#entry = { ...attempt2, form: new Form([first, ...fields], this.#desk, draft) };
        if (fields.length > 0) this.#fetchChoices(this.#entry);
        this.#picker.redraw();
        return true;
      }
      /** A form works without them. */
      #fetchChoices({ request, form }) {
        const answers = { ...request.answers, ...form?.answers };
        const show = (step) => {
          if (step.step === "ask") form?.takeChoices(step.asks);
          this.#picker.redraw();
        };
        runByPictl(this.#core, { action: "choices", answers }).then(show, () => void 0);
      }
      /** The daemon has it for the next dashboard. Text that is being sent leaves none. */
      #keepDraft({ offer: { draft }, form }, isSent = false) {
        if (form?.typed && form.first.ask.is_multiline) this.#desk.earlier.push(form.typed);
        const kept = form?.typed && !isSent ? form.answers : void 0;
        if (!draft || !(kept ?? this.#drafts[draft])) return;
        const answers = kept ?? {};
        this.#drafts[draft] = kept;
        this.#core.daemon.request("dashboard.leave", { drafts: { [draft]: answers } }).catch((error) => this.#picker.showFailure(messageOf(error)));
      }
      #start(attempt2) {
        this.#keepDraft(attempt2, true);
        this.#call(attempt2).catch((error) => this.#picker.showFailure(messageOf(error)));
      }
      async #call(attempt2) {
        const { offer, form } = attempt2;
        const answers = { ...attempt2.request.answers, ...form?.answers };
        const request = { ...attempt2.request, answers };
        this.#picker.showNotice(offer.progress ?? void 0);
        if (offer.may_ask && !form?.hasFields) this.#awaited = request;
        const answer2 = offer.by === "pictl" ? runByPictl(this.#core, request) : this.#core.daemon.request("actions.run", request, POLICY);
        const step = await answer2.catch((error) => messageOf(error));
        const isAwaited = this.#awaited === request && this.#isOpen;
        if (this.#awaited === request) this.#awaited = void 0;
        const isFree = this.#isOpen && !this.hasKeys && !this.#isAnswering();
        const lost = form?.typed ? `
You had typed: ${form.typed}` : "";
        if (typeof step === "string") {
          const [cause = "", ...details] = step.split("\n");
          if (!isFree) this.#keepDraft(attempt2);
          else if (form?.typed) this.#entry = attempt2;
          this.#tell({ lines: [isFree ? cause : cause + lost, ...details], isFailure: true });
        } else if (step.step === "done") {
          if (step.has_failed) this.#keepDraft(attempt2);
          if (step.message) attempt2.onDone?.();
          const lines = step.message ? [step.message, ...step.details] : [];
          this.#tell({ lines, isFailure: step.has_failed ?? false });
        } else if (isAwaited || isFree && !step.asks.some((ask2) => ask2.is_consent)) {
          this.#picker.showNotice(void 0);
          this.#ask({ ...attempt2, request: { ...request, answers: step.answers } }, step.asks);
        } else {
          this.#keepDraft(attempt2);
          const failure = `${offer.action} has stopped, because it has a further question${lost}`;
          this.#tell({ lines: [failure, ...step.asks.flatMap((ask2) => ask2.warning)], isFailure: true });
        }
      }
      #tell(outcome) {
        const { lines, isFailure } = outcome;
        if (lines.length > 1) this.report = outcome;
        if (lines.length > 1 && !this.#isAnswering()) this.#picker.showNotice(void 0);
        else if (isFailure) this.#picker.showFailure(lines[0] ?? "");
        else this.#picker.showNotice(lines[0]);
        this.#onEnd(outcome);
      }
    };
  }
});

// plugins/pi/dialogs/keys.ts
function sequenceFor(key) {
  if (new RegExp("^\\P{Cc}$", "u").test(key)) return key;
  const name = key.toLowerCase();
  if (/^ctrl\+[a-z]$/.test(name)) {
    return String.fromCharCode(name.charCodeAt(name.length - 1) & CONTROL_MASK);
  }
  const sequence = SEQUENCES.get(name);
  if (sequence) return sequence;
  const names = [...SEQUENCES.keys()].join(", ");
  throw new RpcError("invalid_params", `a key is one character, ctrl+LETTER, or one of: ${names}`);
}
function namedKeys() {
  const letters = Array.from("abcdefghijklmnopqrstuvwxyz", (letter) => `ctrl+${letter}`);
  return [...SEQUENCES.keys(), ...letters];
}
var SEQUENCES, CONTROL_MASK;
var init_keys = __esm({
  "plugins/pi/dialogs/keys.ts"() {
    "use strict";
    init_errors();
    SEQUENCES = new Map(
      Object.entries({
        enter: "\r",
        escape: "\x1B",
        tab: "	",
        "shift+tab": "\x1B[Z",
        "shift+enter": "\x1B[13;2u",
        space: " ",
        backspace: "\x7F",
        delete: "\x1B[3~",
        up: "\x1B[A",
        down: "\x1B[B",
        right: "\x1B[C",
        left: "\x1B[D",
        home: "\x1B[H",
        end: "\x1B[F",
        pageup: "\x1B[5~",
        pagedown: "\x1B[6~"
      })
    );
    CONTROL_MASK = 31;
  }
});

// plugins/pi/dashboard/typed-answer.ts
function read(question, typed) {
  if (question.kind === "several") return readSeveral(question, typed.trim());
  const word = typed.trim();
  const index = choiceWithText(question, word) ?? choiceWithNumber(question, word);
  return index === void 0 ? { chosen: [], rest: word } : { chosen: [index], rest: "" };
}
function spell(question, chosen) {
  const text2 = chosen.map((index) => question.options[index]).join(", ");
  return read(question, text2).isAmbiguous ? chosen.map((index) => `${index + 1}.`).join(", ") : text2;
}
function replyFor(question, typed) {
  if (question.options.length === 0) return typed;
  const { chosen, rest } = read(question, typed);
  const lines = [...chosen.map((index) => choicesOf2(question)[index]), ...rest ? [rest] : []];
  return lines.length > 0 && (!rest || question.takes_text) ? lines.join("\n") : void 0;
}
function choicesOf2({ options, always }) {
  return always ? [...options, ALWAYS] : options;
}
function choiceWithText(question, typed) {
  const choices = choicesOf2(question);
  const readings = [
    choices.indexOf(typed),
    choices.findIndex((choice) => choice.trim().toLowerCase() === typed.toLowerCase())
  ];
  return readings.find((index) => index >= 0);
}
function choiceWithNumber(question, typed) {
  const index = Number(typed) - 1;
  return NUMBER.test(typed) && index in choicesOf2(question) ? index : void 0;
}
function readSeveral(question, typed) {
  const asText = readEach(question, typed, (word) => choiceWithText(question, word));
  const asNumbers = readEach(
    question,
    typed,
    (word) => NUMBER.test(word) ? choiceWithNumber(question, word) : choiceWithText(question, word)
  );
  if (asText.rest !== asNumbers.rest) {
    return asText.rest.length < asNumbers.rest.length ? asText : asNumbers;
  }
  return asText.chosen.join() === asNumbers.chosen.join() ? asText : { chosen: [], rest: "", isAmbiguous: true };
}
function readEach(question, typed, choiceCalled) {
  let reading = { chosen: [], rest: typed };
  let certain = reading;
  for (; ; ) {
    const { chosen, rest } = reading;
    const ends = [
      ...question.options.map((option) => option.trim().length),
      rest.search(/[,\s]|$/)
    ];
    const fits3 = (end2) => end2 <= rest.length && /^([,\s]|$)/.test(rest.slice(end2)) && choiceCalled(rest.slice(0, end2)) !== void 0;
    const end = Math.max(0, ...ends.filter(fits3));
    const index = choiceCalled(rest.slice(0, end));
    if (end === 0 || index === void 0) return certain;
    const earlier = chosen.filter((other) => other !== index);
    reading = { chosen: [...earlier, index], rest: rest.slice(end).replace(/^[,\s]+/, "") };
    if (/^\s*(,|$)/.test(rest.slice(end))) certain = reading;
  }
}
var AMBIGUOUS, NUMBER;
var init_typed_answer = __esm({
  "plugins/pi/dashboard/typed-answer.ts"() {
    "use strict";
    init_dialogs();
    AMBIGUOUS = "that may mean the options or their numbers; type numbers with a dot, such as 1., 3.";
    NUMBER = /^\d+\.?$/;
  }
});

// plugins/pi/dashboard/answer.ts
function keyNames(data) {
  if ((0, import_pi_tui6.isKeyRelease)(data)) return [];
  const name = namedKeys().find((key) => (0, import_pi_tui6.matchesKey)(data, key));
  if (name) return [name];
  const text2 = (0, import_pi_tui6.decodeKittyPrintable)(data) ?? data;
  return new RegExp("\\p{Cc}", "u").test(text2) ? [] : Array.from(text2);
}
var import_pi_tui6, Answer;
var init_answer = __esm({
  "plugins/pi/dashboard/answer.ts"() {
    "use strict";
    import_pi_tui6 = require("@earendil-works/pi-tui");
    init_keys();
    init_dialogs();
    init_line();
    init_text_box();
    init_typed_answer();
    Answer = class {
      question;
      /** Lets a custom dialog tell our keys from those of anyone else. */
      sender = crypto.randomUUID();
      box;
      #followsCtrlX = false;
      #onRefusal;
      constructor(question, desk, onRefusal) {
        this.#onRefusal = onRefusal;
        this.question = question;
        this.box = new TextBox(question.prefill ?? "", question.options.length > 0 ? void 0 : desk);
      }
      /** What has been typed is more than a choice. */
      get hasOwnText() {
        const { options, takes_text = false } = this.question;
        return (options.length === 0 || takes_text) && read(this.question, this.box.text).rest !== "";
      }
      /** What comes after the question's text: an editor's draft, or the options. */
      static lines(question, answer2, width) {
        const draft = answer2?.box.text ?? question.prefill ?? "";
        if (question.kind === "editor") return wrap2(draft, width, "muted");
        const { chosen, rest } = answer2 ? read(question, draft) : { chosen: [], rest: "" };
        const always = question.always ? [`${ALWAYS}: ${question.always}`] : [];
        const lines = [...question.options, ...always].flatMap((option, index) => {
          const isChosen = chosen.includes(index);
          const text2 = `${isChosen ? "\u203A" : " "} ${index + 1}. ${option}`;
          return wrap2(text2, width, isChosen ? "accent" : "text", isChosen);
        });
        if (!question.takes_text || !rest) return lines;
        return [...lines, ...wrap2(`\u203A Your own answer: ${rest}`, width, "accent", true)];
      }
      /** Returns what to send, if anything. */
      handleInput(data) {
        const { kind, options } = this.question;
        const isCancel = this.#followsCtrlX && (0, import_pi_tui6.matchesKey)(data, "ctrl+x");
        this.#followsCtrlX = !isCancel && (0, import_pi_tui6.matchesKey)(data, "ctrl+x");
        if (this.#followsCtrlX) {
          this.#onRefusal("press ^X again to cancel the question");
          return void 0;
        }
        if (kind === "custom") return { keys: isCancel ? ["escape"] : keyNames(data) };
        if (isCancel) return { reply: null };
        if (isSubmit(data)) {
          if (read(this.question, this.box.text).isAmbiguous) this.#onRefusal(AMBIGUOUS);
          const reply = replyFor(this.question, this.box.text);
          return reply === void 0 ? void 0 : { reply };
        }
        const step = Number((0, import_pi_tui6.matchesKey)(data, "down")) - Number((0, import_pi_tui6.matchesKey)(data, "up"));
        if (options.length > 0 && step !== 0) {
          if (!this.hasOwnText) this.#moveChoice(step);
        } else {
          const refusal = this.box.handleInput(data);
          if (refusal) this.#onRefusal(refusal);
        }
        return void 0;
      }
      /** No arrow reaches `Always`. Of several options, the last one moves, or after a comma a further one. */
      #moveChoice(step) {
        const { kind, options } = this.question;
        const { chosen } = read(this.question, this.box.text);
        const addsOne = kind === "several" && this.box.text.trimEnd().endsWith(",");
        const from = (addsOne ? chosen.at(-1) : chosen.pop()) ?? (step > 0 ? -1 : options.length);
        chosen.push(Math.max(0, Math.min(from + step, options.length - 1)));
        this.box.text = spell(this.question, chosen);
      }
    };
  }
});

// plugins/pi/dashboard/menu.ts
var Menu;
var init_menu = __esm({
  "plugins/pi/dashboard/menu.ts"() {
    "use strict";
    init_line();
    init_keymap();
    Menu = class {
      #bindings;
      #selected = 0;
      constructor(bindings) {
        this.#bindings = bindings;
      }
      /** Any key but an arrow closes it, with or without a command. */
      press(data) {
        if (isKey(data, "up", "down")) {
          const moved = this.#selected + (isKey(data, "up") ? -1 : 1);
          this.#selected = Math.max(0, Math.min(moved, this.#bindings.length - 1));
          return void 0;
        }
        const isPicked = ({ keys }, at) => isKey(data, "enter") ? at === this.#selected : isKey(data, ...keys);
        return { command: this.#bindings.find(isPicked)?.command };
      }
      /** It begins as early as still shows the selected line. */
      lines(height) {
        const lines = this.#bindings.map(({ keys, help }, at) => {
          const isSelected = at === this.#selected;
          const signs = keys.toSorted((a, b) => Number(a.length > 1) - Number(b.length > 1));
          return [
            piece(isSelected ? "\u203A " : "  ", "accent", true),
            piece(signs.map(keySign).join(" ").padEnd(8) + " ", "text", true),
            piece(help, isSelected ? "accent" : "text")
          ];
        });
        return lines.slice(Math.max(0, this.#selected + 1 - height));
      }
    };
  }
});

// plugins/pi/dashboard/rows.ts
function lineOf2(pieces) {
  return pieces.map(({ text: text2, role, bold }) => piece(text2, COLORS[role], bold));
}
function listStyle(ownId, list) {
  return {
    get name() {
      return list.tab.title;
    },
    placeholder: "type to filter",
    hints: [],
    layOut(rows, room) {
      list.setWidth(room);
      const titles = list.page?.titles;
      return { titles: titles && lineOf2(titles), lines: rows.map(({ line }) => lineOf2(line)) };
    },
    key: ({ id }) => id,
    mark({ id }) {
      if (list.marked.has(id)) return "\u25C6";
      return id === ownId ? "*" : "";
    },
    detail: ({ facts }) => lineOf2(facts),
    summary() {
      const counts = lineOf2(list.page?.summary ?? []);
      return counts.length > 0 ? [piece(" \xB7 ", "muted"), ...counts] : [];
    }
  };
}
var COLORS;
var init_rows = __esm({
  "plugins/pi/dashboard/rows.ts"() {
    "use strict";
    init_line();
    COLORS = {
      muted: "muted",
      accent: "accent",
      success: "success",
      warning: "warning",
      error: "error",
      stopped: "muted"
    };
  }
});

// plugins/pi/dashboard/preview.ts
function dialogId(question) {
  return question?.id.split(".")[0];
}
var import_node_util2, TIMEOUT_MS, RowPreview;
var init_preview = __esm({
  "plugins/pi/dashboard/preview.ts"() {
    "use strict";
    import_node_util2 = require("node:util");
    init_errors();
    init_text();
    init_line();
    init_rows();
    TIMEOUT_MS = 6e4;
    RowPreview = class {
      #daemon;
      #onShown;
      row;
      showsDiff = false;
      content;
      failure;
      /** Whether its last line has been on the screen. */
      hasShownEnd = false;
      height = 0;
      #width = 0;
      /** How far it is scrolled from where it starts. */
      #scrolled = 0;
      #startsAtTop = false;
      /** The line that the next page is to begin with. */
      #wantedLine;
      #insteadOf;
      #loadCount = 0;
      #connection;
      #refreshTimer;
      constructor(daemon, onShown) {
        this.#daemon = daemon;
        this.#onShown = onShown;
      }
      get question() {
        return this.content?.question ?? void 0;
      }
      select(row) {
        const before = this.row;
        this.row = row;
        const isSame = (part) => row && before && (0, import_node_util2.isDeepStrictEqual)(part(row), part(before));
        if (!isSame(({ id, live }) => [id, live?.question_key])) this.#startOver();
        else if (isSame(({ live, task }) => task ?? (this.showsDiff ? live?.instance.changes : live?.instance))) {
          return;
        }
        this.load();
      }
      show(showsDiff) {
        if (showsDiff === this.showsDiff) return;
        this.showsDiff = showsDiff;
        this.#startOver();
        this.load();
      }
      /** A negative number goes up. */
      scroll(lines) {
        this.#scrolled += this.#startsAtTop ? lines : -lines;
      }
      goToAnswer() {
        const before = this.content?.lines.slice(0, this.content.answer_line ?? 0) ?? [];
        this.#wantedLine = before.flatMap((line) => wrapLine(lineOf2(line), this.#width)).length;
      }
      load() {
        clearTimeout(this.#refreshTimer);
        this.#connection?.close();
        this.#loadCount += 1;
        const own = this.#loadCount;
        const { row } = this;
        if (!row || !(row.live ?? row.task) || this.#width === 0) return;
        const take = (outcome) => own === this.#loadCount && this.#take(outcome);
        this.#read(row, own).then(take, (error) => take(messageOf(error)));
      }
      /** The part that fits. `instead` is drawn in place of the content, and `after` below it. */
      page(width, height, after, instead) {
        this.height = height;
        if (width !== this.#width) {
          this.#width = width;
          this.load();
        }
        if (instead?.source !== this.#insteadOf) this.#scrolled = 0;
        this.#insteadOf = instead?.source;
        const lines = instead?.lines ?? [...this.#lines(width), ...after];
        this.#startsAtTop = instead?.startsAtTop ?? Boolean(this.content?.starts_at_top);
        const hidden = Math.max(0, lines.length - height);
        if (this.#wantedLine !== void 0) {
          this.#scrolled = this.#startsAtTop ? this.#wantedLine : hidden - this.#wantedLine;
          this.#wantedLine = void 0;
        }
        this.#scrolled = Math.max(0, Math.min(this.#scrolled, hidden));
        const above = this.#startsAtTop ? this.#scrolled : hidden - this.#scrolled;
        const below = hidden - above;
        this.hasShownEnd ||= !instead && this.content !== void 0 && below === 0;
        const moreAbove = above > 0 && instead ? `\u2191 ${above} more` : "";
        const more = below > 0 ? `\u2193 ${below} more` : moreAbove;
        const hint = (this.question?.kind ?? "in_pane") === "in_pane" ? this.content?.hint : "";
        return {
          lines: lines.slice(above, above + height),
          note: [hint, more].filter(Boolean).join(" \xB7 ")
        };
      }
      #startOver() {
        this.content = void 0;
        this.failure = void 0;
        this.#scrolled = 0;
        this.hasShownEnd = false;
      }
      /** Each read has a connection of its own, because only closing that ends a git that is no longer wanted. */
      async #read({ id, task }, own) {
        const connection = await this.#daemon.open();
        try {
          if (own !== this.#loadCount) throw new Error("another preview is wanted");
          this.#connection = connection;
          const diff = this.showsDiff;
          const options = { background: true, timeoutMs: TIMEOUT_MS };
          return await (task ? connection.request("views.task_preview", { task, diff }, options) : connection.request("views.preview", { id, diff, width: this.#width }, options));
        } finally {
          connection.close();
        }
      }
      #take(outcome) {
        const content = typeof outcome === "string" ? void 0 : outcome;
        const before = this.question;
        const hasChanged = before !== void 0 && dialogId(content?.question) !== dialogId(before);
        if (hasChanged) this.#startOver();
        if (content?.question?.text !== before?.text) this.hasShownEnd = false;
        this.content = content;
        this.failure = typeof outcome === "string" ? outcome : void 0;
        if (content) this.#refreshTimer = setTimeout(() => this.load(), content.refresh_ms).unref();
        this.#onShown(hasChanged);
      }
      #lines(width) {
        if (!this.content) return wrap2(this.failure ?? "", width, "muted");
        const { lines, screen, question } = this.content;
        const wrapped2 = lines.flatMap((line) => wrapLine(lineOf2(line), width));
        const drawn = question ? screen : stripColors(screen ?? "").trimEnd();
        return [...wrapped2, ...drawn ? drawn.split("\n").map((line) => [coloredPiece(line)]) : []];
      }
    };
  }
});

// plugins/pi/dashboard/guard.ts
var KeyGuard;
var init_guard = __esm({
  "plugins/pi/dashboard/guard.ts"() {
    "use strict";
    KeyGuard = class {
      #timing;
      #until = 0;
      /** An answer was being typed, and the rest of it must not go to the filter either. */
      #ignoresTyping = false;
      constructor(timing) {
        this.#timing = timing;
      }
      get isUp() {
        return performance.now() < this.#until;
      }
      raise(isTyping) {
        this.#ignoresTyping = isTyping || this.isUp && this.#ignoresTyping;
        this.#until = performance.now() + (this.#timing()?.ignore_keys_ms ?? 0);
      }
      lower() {
        this.#until = 0;
      }
      /** Ignores all keys from here on, because they are the answer that a refused key was to begin. */
      ignoreTyping() {
        this.#ignoresTyping = true;
      }
      /** Whether any key that comes now is ignored. Typing on keeps that so. */
      swallowsKey() {
        if (!this.isUp || !this.#ignoresTyping) return false;
        this.#until = Math.max(this.#until, performance.now() + (this.#timing()?.typing_pause_ms ?? 0));
        return true;
      }
    };
  }
});

// plugins/pi/dashboard/questions.ts
var KEYS_IGNORED, Questions;
var init_questions = __esm({
  "plugins/pi/dashboard/questions.ts"() {
    "use strict";
    init_errors();
    init_answer();
    init_guard();
    init_keymap();
    KEYS_IGNORED = "those keys were ignored, as the question had just changed; look, and type them again";
    Questions = class {
      guard = new KeyGuard(() => this.#around.list.page?.timing);
      answer;
      #around;
      /** An answer is wanted, and the question has yet to be read. */
      #awaitsQuestion = false;
      /** The text of an answer that was left, for when its question is taken up again. */
      #left;
      /** The id of the part that follows the one just answered. It is taken up as soon as it is shown. */
      #nextPart;
      constructor(around) {
        this.#around = around;
      }
      get isAnswering() {
        return this.answer !== void 0 || this.#awaitsQuestion;
      }
      get hints() {
        if (!this.answer) return ["esc back"];
        if (this.answer.question.kind === "custom") return ["esc back", "^X^X send Esc", "\u21E7\u2191\u2193 scroll"];
        return ["enter answer", "esc back", "^X^X cancel it", "\u21E7\u2191\u2193 scroll"];
      }
      /** True for a key that is part of an answer, or that the guard drops. Moving says that a change has been seen. */
      takesKey(data, moves) {
        const leaves = isKey(data, "escape", "ctrl+c");
        const isDropped = (this.isAnswering || !moves) && this.guard.swallowsKey();
        if (isDropped || this.#awaitsQuestion && !leaves) {
          this.#around.picker.showFailure(KEYS_IGNORED);
          return true;
        }
        if (leaves || !this.isAnswering) this.#nextPart = void 0;
        if (!this.isAnswering) return false;
        if (leaves) this.#stop();
        else if (this.answer) this.#respond(this.answer, this.answer.handleInput(data));
        return true;
      }
      /** Starts on the question that the preview shows, or waits for it to be shown. */
      begin() {
        const { picker, preview, desk } = this.#around;
        const { question, content, failure } = preview;
        this.#awaitsQuestion = !content && !failure;
        if (this.#awaitsQuestion) return;
        if (!question || question.kind === "in_pane") picker.choose();
        else if (this.#left?.question.id === question.id) this.answer = this.#left;
        else this.answer = new Answer(question, desk, (reason) => picker.showFailure(reason));
      }
      onChanged() {
        this.guard.raise(this.isAnswering);
        this.#stop();
      }
      onPreview(hasQuestionChanged) {
        if (hasQuestionChanged) this.onChanged();
        const isNextPart = this.#nextPart && this.#nextPart === this.#around.preview.question?.id;
        if (!this.#awaitsQuestion && (!isNextPart || this.answer)) return;
        this.begin();
        this.guard.raise(true);
      }
      /** Text is kept, and a choice is not, so that no later Enter gives it. */
      #stop() {
        if (this.answer?.hasOwnText) {
          this.#left = this.answer;
          this.#around.desk.earlier.push(this.answer.box.text);
        }
        this.answer = void 0;
        this.#awaitsQuestion = false;
      }
      #respond({ question, sender }, response) {
        const { daemon, picker, preview } = this.#around;
        const target = preview.row?.id;
        if (!response || !target) return;
        const isRefusal = "keys" in response ? response.keys[0] === "escape" : response.reply === null;
        if (!preview.hasShownEnd && !isRefusal) {
          preview.scroll(Math.max(1, preview.height - 2));
          picker.showFailure("there is more to read first; then press that key again");
          return;
        }
        const request = { target, question: question.id };
        const stillOpen = "keys" in response ? daemon.request("instances.press", { ...request, ...response, sender }) : daemon.request("instances.answer", { ...request, ...response }).then(() => null);
        if ("reply" in response) this.#stop();
        const nextPart = isRefusal ? void 0 : question.next_part;
        this.#nextPart = nextPart;
        if (nextPart) this.guard.raise(true);
        stillOpen.then((open2) => open2 || nextPart || !this.#goOnFrom(target) ? preview.load() : void 0).catch((error) => {
          this.onChanged();
          picker.showFailure(messageOf(error));
        });
      }
      /** Selects the next question, unless the user has gone somewhere already. Returns whether it did. */
      #goOnFrom(answered) {
        const { list, picker } = this.#around;
        const next = list.nextRow(
          ({ id, live }) => id !== answered && Boolean(live?.needs_you && live.question_key)
        );
        const wasInDialog = this.answer?.question.kind === "custom";
        if (next === void 0 || list.selected !== answered || this.isAnswering && !wasInDialog) {
          return false;
        }
        this.#stop();
        picker.select(next);
        this.guard.raise(wasInDialog);
        picker.showNotice("answered; here is the next question");
        return true;
      }
    };
  }
});

// plugins/pi/dashboard/read-marker.ts
var ReadMarker;
var init_read_marker = __esm({
  "plugins/pi/dashboard/read-marker.ts"() {
    "use strict";
    init_errors();
    ReadMarker = class {
      /** The user has marked this row by hand, so its preview does not read it. */
      keptUnread;
      #around;
      #timer;
      constructor(around) {
        this.#around = around;
      }
      /** Another row is selected, or none. */
      reset() {
        this.keptUnread = void 0;
        clearTimeout(this.#timer);
        this.#timer = void 0;
      }
      onPreview() {
        const { row, content } = this.#around.preview;
        if (!row?.live?.instance.unread || !content?.shows_result) return;
        const delay6 = this.#around.list.page?.timing?.read_after_ms;
        this.#timer ??= setTimeout(() => this.#markRead(row.id), delay6).unref();
      }
      #markRead(target) {
        const { daemon, list, picker, preview, isCovered } = this.#around;
        this.#timer = void 0;
        const isAttended = performance.now() - list.lastKeyAt < (list.page?.timing?.attended_for_ms ?? 0);
        const isShown = preview.height > 0 && preview.content?.shows_result && !isCovered();
        if (!isAttended || !isShown || this.keptUnread === target) return;
        daemon.request("instances.mark", { target, unread: false }, { background: true }).catch((error) => picker.showFailure(messageOf(error)));
      }
    };
  }
});

// plugins/pi/dashboard/keys.ts
function isAmong(command, ...commands) {
  return command !== void 0 && commands.includes(command);
}
var import_pi_tui7, MOVES2, Keys;
var init_keys2 = __esm({
  "plugins/pi/dashboard/keys.ts"() {
    "use strict";
    import_pi_tui7 = require("@earendil-works/pi-tui");
    init_errors();
    init_line();
    init_actions();
    init_answer();
    init_keymap();
    init_menu();
    init_preview();
    init_questions();
    init_read_marker();
    MOVES2 = { up: -1, down: 1, page_up: -10, page_down: 10 };
    Keys = class {
      #daemon;
      #list;
      #picker;
      #actions;
      #preview;
      #questions;
      #readMarker;
      #menu;
      #isFullScreen = false;
      /** Keys that wait for the daemon's answer to an earlier one. */
      #held;
      constructor(core, list, picker, desk, onEnd) {
        const { daemon } = core;
        this.#daemon = daemon;
        this.#list = list;
        this.#picker = picker;
        const preview = new RowPreview(daemon, (hasQuestionChanged) => {
          this.#questions.onPreview(hasQuestionChanged);
          this.#readMarker.onPreview();
          picker.redraw();
        });
        this.#preview = preview;
        this.#questions = new Questions({ daemon, list, picker, preview, desk });
        this.#actions = new Actions(core, picker, desk, () => this.#questions.isAnswering, onEnd);
        const isCovered = () => (this.#report ?? this.#menu) !== void 0;
        this.#readMarker = new ReadMarker({ daemon, list, picker, preview, isCovered });
      }
      select(row, isByUser) {
        const before = this.#preview.row;
        this.#list.selected = row?.id;
        if (row?.id !== before?.id) this.#readMarker.reset();
        this.#preview.select(row);
        if (isByUser) this.#questions.guard.lower();
        else if (before && row?.live?.question_key !== before.live?.question_key) {
          this.#questions.onChanged();
        }
      }
      view() {
        const { form } = this.#actions;
        const { answer: answer2 } = this.#questions;
        const { question, content, showsDiff } = this.#preview;
        const warning = form?.first.ask.warning.length ? form.first.ask.warning : void 0;
        const [menu, report] = [this.#menu, this.#report];
        const instead = (width, height) => {
          const wrapped2 = (lines2, color) => lines2.flatMap((line) => wrap2(line || " ", width, color));
          if (menu) return { source: menu, lines: menu.lines(height), startsAtTop: true };
          if (warning) {
            return { source: warning, lines: wrapped2(warning, "warning"), startsAtTop: false };
          }
          if (!report) return void 0;
          const first = wrapped2(report.lines.slice(0, 1), report.isFailure ? "error" : "success");
          const lines = [...first, ...wrapped2(report.lines.slice(1))];
          return { source: report, lines, startsAtTop: true };
        };
        const page = (width, height) => {
          const choices = question ? Answer.lines(question, answer2, width) : [];
          return this.#preview.page(width, height, choices, instead(width, height));
        };
        const isCovered = (menu ?? warning ?? report) !== void 0;
        const typing = (room) => form?.lines(room) ?? answer2?.box.lines(piece("answer \u203A ", "accent"), content?.hint ?? "", room);
        const noFilter = { label: "", input: new import_pi_tui7.Input(), placeholder: "" };
        return {
          prompt: this.#isHistory ? noFilter : void 0,
          typing,
          hints: this.#hints(),
          isTall: isCovered || answer2 !== void 0 || showsDiff && !this.#isHistory,
          isFull: this.#isFullScreen || menu !== void 0,
          page: isCovered || !this.#isHistory ? page : void 0
        };
      }
      /** Returns false for a key that is the filter's, or that closes the list. */
      handleInput(data) {
        const list = this.#list;
        list.lastKeyAt = performance.now();
        const isTyping = this.#questions.isAnswering || this.#actions.hasKeys;
        const hasFilter = !list.isUnfiltered && !this.#isHistory && !this.#isFullScreen;
        const command = list.keymap.command(data, isTyping || hasFilter);
        const isControl = new RegExp("^\\p{Cc}", "u").test(data);
        const leaves = isKey(data, "escape", "ctrl+c");
        const isUnknown = list.keymap.bindings.length === 0 && !/^[\p{L}\p{N}]/u.test(data);
        const mayAct = command !== void 0 || isControl || isUnknown;
        if (this.#held) {
          this.#held.push(data);
        } else if (mayAct && !leaves && !isTyping && list.isBehindFilter) {
          this.#holdUntil(list.settled(), data);
        } else if (this.#menu) {
          const picked = this.#menu.press(data);
          if (picked) this.#menu = void 0;
          if (picked?.command && picked.command !== "menu") this.#give(picked.command);
        } else if (command && this.#scroll(command)) {
          return true;
        } else if (this.#actions.hasKeys) {
          this.#actions.handleInput(data);
        } else if (this.#report) {
          if (leaves || isKey(data, "enter")) this.#actions.report = void 0;
        } else if (this.#questions.takesKey(data, isAmong(command, "up", "down", "next_in_need"))) {
          return true;
        } else if (command) {
          this.#give(command);
        } else if (isKey(data, "escape") && (this.#isFullScreen || list.marked.size > 0)) {
          if (!this.#isFullScreen) list.marked.clear();
          this.#isFullScreen = false;
        } else {
          return (this.#isHistory || this.#isFullScreen) && !isControl;
        }
        return true;
      }
      close() {
        this.#actions.leave();
        this.#readMarker.reset();
        this.#preview.select(void 0);
      }
      get #isHistory() {
        return this.#list.tab.name === "history";
      }
      /** A report waits while a question is being answered, because it would hide that. */
      get #report() {
        return this.#questions.isAnswering ? void 0 : this.#actions.report;
      }
      get #offers() {
        return this.#preview.row?.actions ?? this.#list.page?.actions ?? [];
      }
      #holdUntil(done, ...keys) {
        this.#held = keys;
        const release = () => {
          this.#held = void 0;
          keys.forEach((key) => this.#picker.press(key));
        };
        done.then(release, release);
      }
      #hints() {
        if (this.#actions.hasKeys) return this.#actions.form?.hints ?? ["esc back"];
        if (this.#questions.isAnswering) return this.#questions.hints;
        if (this.#menu) return ["press a key", "\u2191\u2193 choose", "esc back"];
        if (this.#report) return ["esc back", "\u2191\u2193 scroll"];
        const { keymap, isUnfiltered, nextTab, marked } = this.#list;
        const hint = (command, label) => keymap.hint(command, label, !isUnfiltered);
        const escape = marked.size > 0 ? `esc unmark ${marked.size}` : "esc leave";
        return this.#offers.flatMap(({ command, label, refusal }) => refusal ? [] : hint(command, label)).toSpliced(1, 0, this.#isFullScreen ? "esc back" : escape, ...hint("menu", "menu")).toSpliced(5, 0, ...hint("next_tab", nextTab.name));
      }
      /** Returns false if `command` does not scroll now. The arrows do only while no list wants them. */
      #scroll(command) {
        const isTyping = this.#questions.isAnswering || this.#actions.form !== void 0;
        const half = Math.ceil(this.#preview.height / 2);
        const steps = { scroll_up: -half, scroll_down: half };
        if ((this.#report ?? this.#isFullScreen) && !isTyping) {
          Object.assign(steps, { up: -1, down: 1, page_up: -2 * half, page_down: 2 * half });
        }
        const lines = steps[command];
        if (lines) this.#preview.scroll(lines);
        return lines !== void 0;
      }
      /** What the commands do that are no action of a row. */
      #ownCommands() {
        const list = this.#list;
        const move = (rows) => () => this.#picker.select(list.selectedIndex + rows);
        const scroll = (command) => () => this.#scroll(command);
        const ofEveryTab = {
          ...Object.fromEntries(Object.entries(MOVES2).map(([name, rows]) => [name, move(rows)])),
          next_tab: () => list.turnTab(true),
          previous_tab: () => list.turnTab(false),
          menu: () => this.#openMenu()
        };
        if (this.#isHistory) return ofEveryTab;
        return {
          ...ofEveryTab,
          ...list.tabCommands(),
          ...list.tab.name === "live" && { next_in_need: () => this.#selectNextInNeed() },
          scroll_up: scroll("scroll_up"),
          scroll_down: scroll("scroll_down"),
          answer_start: () => this.#preview.goToAnswer(),
          full_screen: () => {
            this.#isFullScreen = !this.#isFullScreen;
          },
          mark_all: () => list.markAll(),
          mark: () => {
            list.mark(this.#preview.row);
            move(1)();
          }
        };
      }
      #openMenu() {
        const own = this.#ownCommands();
        const offered = this.#offers.flatMap(({ command, refusal }) => refusal ? [] : [command]);
        const { bindings } = this.#list.keymap;
        this.#menu = new Menu(
          bindings.filter(({ command }) => own[command] ?? offered.includes(command))
        );
      }
      #give(command) {
        const own = this.#ownCommands()[command];
        const isWanted = (offer) => offer.command === command;
        const ofRow = () => this.#take(this.#offers.find(isWanted));
        if (own) own();
        else if (this.#list.marked.size === 0) ofRow();
        else {
          const marked = [...this.#list.marked.values()].map(({ name, live, actions }) => {
            return { name, id: live?.instance.id, actions };
          });
          const begin = (offers) => {
            const offer = offers.find(isWanted);
            const selected = this.#preview.row?.live?.instance.id;
            if (offer?.action === "mark") this.#readMarker.keptUnread = selected;
            if (offer) this.#actions.begin(offer, void 0, () => this.#list.marked.clear());
            else ofRow();
            this.#picker.redraw();
          };
          const fail = (error) => this.#picker.showFailure(messageOf(error));
          this.#holdUntil(this.#daemon.request("views.marked", { marked }).then(begin, fail));
        }
      }
      #take(offer) {
        if (!offer) return;
        const id = this.#preview.row?.live?.instance.id;
        const { guard } = this.#questions;
        const hidesDiff = offer.action === "diff" && this.#preview.showsDiff;
        if (offer.is_guarded && guard.isUp && offer.action !== "jump") {
          if (offer.action === "answer" || offer.asks.length > 0) guard.ignoreTyping();
          this.#picker.showFailure("its question has just changed; look, and press that again");
        } else if (offer.refusal && !hidesDiff && offer.action !== "jump") {
          this.#picker.showFailure(offer.refusal);
        } else if (offer.by !== "front_end") {
          if (offer.action === "mark") this.#readMarker.keptUnread = id;
          this.#actions.begin(offer, id);
        } else if (offer.action === "jump") {
          this.#picker.choose();
        } else if (offer.action === "diff") {
          this.#preview.show(!hidesDiff);
        } else if (offer.action === "answer") {
          this.#preview.show(false);
          this.#questions.begin();
        }
      }
      #selectNextInNeed() {
        const next = this.#list.nextRow(({ live }) => Boolean(live?.needs_you));
        if (next === void 0) this.#picker.showNotice("none of these needs you");
        else this.#picker.select(next);
      }
    };
  }
});

// plugins/pi/dashboard/tabs.ts
var import_node_util3, SCOPE, SLOW, LiveTab, TasksTab, HistoryTab;
var init_tabs = __esm({
  "plugins/pi/dashboard/tabs.ts"() {
    "use strict";
    import_node_util3 = require("node:util");
    init_errors();
    SCOPE = { agents: true, remote: true };
    SLOW = { background: true, timeoutMs: 12e4 };
    LiveTab = class {
      title = "Live agents";
      name = "live";
      #order;
      #keepsOrder = true;
      #isGrouped = false;
      commands = {
        group: () => {
          this.#isGrouped = !this.#isGrouped;
        },
        sort: () => {
          this.#keepsOrder = false;
        }
      };
      async load(connection, query) {
        const { filter, isRefiltered, width } = query;
        const order = this.#keepsOrder && !isRefiltered ? this.#order : void 0;
        const selected = isRefiltered ? void 0 : query.selected;
        this.#keepsOrder = true;
        const request = { filter, order, selected, grouped: this.#isGrouped, width, ...SCOPE };
        const view = await connection.request("views.list", request);
        this.#order = view.order;
        const rows = view.rows.map((live) => {
          const { instance, line, cells, actions } = live;
          const name = cells.task.map(({ text: text2 }) => text2).join("");
          return { id: instance.id, name, line, facts: cells.facts, actions, live };
        });
        return { ...view, rows };
      }
    };
    TasksTab = class {
      title = "Tasks";
      name = "tasks";
      #onListed;
      /** The work of each live row, by its id. */
      #work = /* @__PURE__ */ new Map();
      /** The last answer, or why there was none. */
      #list;
      #isListing = false;
      #isOutdated = true;
      #askedAt = 0;
      constructor(onListed) {
        this.#onListed = onListed;
      }
      outdate() {
        this.#isOutdated = true;
      }
      /** Takes note of the live rows that have changed or gone. */
      follow(updated2, removed = []) {
        for (const { id, work } of [...updated2, ...removed.map((id2) => ({ id: id2, work: null }))]) {
          if (!(0, import_node_util3.isDeepStrictEqual)(work ?? void 0, this.#work.get(id))) this.outdate();
          if (work) this.#work.set(id, work);
          else this.#work.delete(id);
        }
      }
      async load(connection, { filter, width, idleMs }) {
        const known = this.#list;
        const list = typeof known === "object" ? known : { tasks: [], problems: [] };
        const view = await connection.request("views.tasks", { filter, width, list });
        const isDue = performance.now() - this.#askedAt >= view.refresh_ms;
        if (this.#isOutdated || isDue && idleMs < view.timing.attended_for_ms) this.#ask(connection);
        const failed = typeof known === "string";
        const empty = known ? view.empty : "Loading\u2026";
        return {
          ...view,
          rows: view.rows.map((row) => ({ ...row, id: row.task.id, name: row.task.name })),
          problems: list.problems,
          empty: failed ? `No list: ${known}` : empty,
          failed
        };
      }
      #ask(connection) {
        if (this.#isListing) return;
        this.#isListing = true;
        this.#isOutdated = false;
        this.#askedAt = performance.now();
        const take = (list) => {
          this.#list = list;
          this.#isListing = false;
          this.#onListed();
        };
        connection.request("tasks.list", { remote: true }, SLOW).then(take, (error) => take(messageOf(error)));
      }
    };
    HistoryTab = class {
      title = "History";
      name = "history";
      async load(connection, { width }) {
        const view = await connection.request("views.history", { width, remote: true }, SLOW);
        const rows = view.lines.map((line, at) => ({
          id: String(at),
          name: "",
          line,
          facts: [],
          actions: []
        }));
        return { ...view, rows };
      }
    };
  }
});

// plugins/pi/dashboard/served-list.ts
var RETRY_INTERVAL_MS, ServedList;
var init_served_list = __esm({
  "plugins/pi/dashboard/served-list.ts"() {
    "use strict";
    init_silence();
    init_errors();
    init_keymap();
    init_tabs();
    RETRY_INTERVAL_MS = 1e3;
    ServedList = class {
      show = () => void 0;
      /** The daemon's latest answer for the open tab. */
      page;
      /** The id of the row under the cursor. */
      selected;
      keymap = new Keymap();
      /** The marked rows of the open tab, as they were last served. The filter may hide some. */
      marked = /* @__PURE__ */ new Map();
      lastKeyAt = performance.now();
      #daemon;
      #tasks = new TasksTab(() => this.tab === this.#tasks && this.#refresh());
      /** The open tab, and then the others in the order in which Tab reaches them. */
      #tabs = [new LiveTab(), this.#tasks, new HistoryTab()];
      #connection;
      #filter = "";
      #shownFilter;
      #width;
      #loading;
      #isOutdated = false;
      #timer;
      #isClosed = false;
      constructor(daemon) {
        this.#daemon = daemon;
      }
      get tab() {
        return this.#tabs[0];
      }
      get nextTab() {
        return this.#tabs[1];
      }
      get selectedIndex() {
        return this.#rows.findIndex(({ id }) => id === this.selected);
      }
      get #rows() {
        return this.page?.rows ?? [];
      }
      get isUnfiltered() {
        return this.#filter === "";
      }
      get isBehindFilter() {
        return this.#loading !== void 0 && this.#filter !== this.#shownFilter;
      }
      setFilter(filter) {
        this.#filter = filter;
        this.#refresh();
      }
      setWidth(width) {
        if (width === this.#width) return;
        this.#width = width;
        this.#refresh();
      }
      turnTab(isForwards) {
        const [open2, next, last] = this.#tabs;
        this.#open(isForwards ? [next, last, open2] : [last, open2, next]);
        this.#refresh();
      }
      tabCommands() {
        const thenRefresh = (change) => () => {
          change();
          this.#refresh();
        };
        const commands = Object.entries(this.tab.commands ?? {});
        return Object.fromEntries(commands.map(([name, change]) => [name, thenRefresh(change)]));
      }
      /** The index of the next row below that `isWanted`, going round from the last to the first. */
      nextRow(isWanted) {
        const wanted = this.#rows.flatMap((row, index) => isWanted(row) ? [index] : []);
        return wanted.find((index) => index > this.selectedIndex) ?? wanted[0];
      }
      /** Marks the row, or takes its mark away. */
      mark(row) {
        if (row && !this.marked.delete(row.id)) this.marked.set(row.id, row);
      }
      /** Marks every row that is listed. If they all were marked, then none is. */
      markAll() {
        if (this.#rows.every(({ id }) => this.marked.has(id))) this.marked.clear();
        else this.#rows.forEach((row) => this.marked.set(row.id, row));
      }
      /** An action has ended. */
      outdate() {
        this.#tasks.outdate();
        this.#refresh();
      }
      async settled() {
        await this.#loading;
      }
      close() {
        this.#isClosed = true;
        clearTimeout(this.#timer);
        this.#connection?.close();
      }
      /** The rows go at once, so that no key acts on those of another tab. */
      #open(tabs) {
        this.#tabs = tabs;
        this.#tasks.outdate();
        this.page = void 0;
        this.marked.clear();
        this.#shownFilter = void 0;
        this.show({ items: [], empty: "" });
      }
      #refresh() {
        if (this.#isClosed) return;
        this.#isOutdated = true;
        this.#loading ??= this.#load().catch((error) => {
          if (!isKind(error, "disconnected")) this.#onFailure(messageOf(error));
        }).finally(() => {
          this.#loading = void 0;
        });
      }
      async #load() {
        const connection = this.#connection ?? await this.#subscribe();
        while (this.#isOutdated && !this.#isClosed) {
          this.#isOutdated = false;
          const filter = this.#filter;
          const { tab, selected } = this;
          const isRefiltered = filter !== this.#shownFilter;
          const idleMs = performance.now() - this.lastKeyAt;
          const query = { filter, isRefiltered, selected, width: this.#width, idleMs };
          const page = await tab.load(connection, query);
          if (tab !== this.tab) continue;
          this.page = page;
          this.#shownFilter = filter;
          const { rows, empty, failed, problems, refresh_ms } = page;
          rows.filter(({ id }) => this.marked.has(id)).forEach((row) => this.marked.set(row.id, row));
          const warnings = problems.map(({ source, message: message2 }) => `${source}: ${message2}`);
          if (!this.#refreshAfter(refresh_ms)) return;
          this.show({ items: rows, filter, empty, failed, warnings });
        }
      }
      /** Returns false if the list has been closed. */
      #refreshAfter(delayMs) {
        clearTimeout(this.#timer);
        if (!this.#isClosed) this.#timer = setTimeout(() => this.#refresh(), delayMs).unref();
        return !this.#isClosed;
      }
      /** The list has a connection of its own, because the daemon polls tmux until a live subscription ends. */
      async #subscribe() {
        const connection = await this.#daemon.open();
        this.#connection = connection;
        if (this.#isClosed) connection.close();
        connection.handlers.onNotification("instances.changed", ({ updated: updated2, removed }) => {
          this.#tasks.follow(updated2, removed);
          removed.forEach((id) => this.marked.delete(id));
          this.#refresh();
        });
        connection.onClose(() => {
          if (this.#connection === connection) {
            this.#onFailure("lost the connection to the pictl daemon");
          }
        });
        untilSilent(connection).catch((error) => {
          if (this.#connection === connection) this.#onFailure(messageOf(error));
        });
        this.keymap.bindings = await connection.request("views.keys", {});
        const snapshot = await connection.request("instances.subscribe", { live: true, ...SCOPE });
        this.#tasks.outdate();
        this.#tasks.follow(snapshot.instances);
        return connection;
      }
      #onFailure(cause) {
        this.#connection?.close();
        this.#connection = void 0;
        if (!this.#refreshAfter(RETRY_INTERVAL_MS)) return;
        const advice = "Trying again; if it was stopped, any pictl command starts it.";
        this.show({ items: [], failed: true, empty: `No list: ${cause}. ${advice}` });
      }
    };
  }
});

// plugins/pi/dashboard/dashboard.ts
var dashboard_exports = {};
__export(dashboard_exports, {
  showDashboard: () => showDashboard
});
async function showDashboard(pi, ctx, core, filter) {
  const list = new ServedList(core.daemon);
  let isOpen = true;
  const onEnd = ({ lines, isFailure }) => {
    list.outdate();
    if (isOpen || lines.length === 0 || !isLoaded(pi)) return;
    attempt("notice", () => notify(ctx, lines.join("\n"), isFailure ? "error" : "info"));
  };
  await pick(pi, ctx, {
    style: listStyle(core.id, list),
    filter,
    open(show) {
      list.show = show;
      return list;
    },
    preview: (picker) => new Keys(core, list, picker, { tui: screenOf(ctx), earlier: [] }, onEnd),
    async choose({ live, task }) {
      const id = live?.instance.id ?? task?.instances[0];
      if (id !== void 0 && id !== core.id) await jumpTo(core, id);
      return id !== void 0;
    }
  });
  isOpen = false;
}
var init_dashboard = __esm({
  "plugins/pi/dashboard/dashboard.ts"() {
    "use strict";
    init_error_log();
    init_notify();
    init_multiplexer();
    init_quirks();
    init_overlay();
    init_picker();
    init_keys2();
    init_rows();
    init_served_list();
  }
});

// plugins/pi/api/shutdown.ts
function repeatUntilShutdown(pi, step) {
  const retry = setInterval(() => attempt("shutdown", step), RETRY_INTERVAL_MS2).unref();
  attempt("shutdown", () => pi.on("session_shutdown", () => clearInterval(retry)));
}
var RETRY_INTERVAL_MS2;
var init_shutdown = __esm({
  "plugins/pi/api/shutdown.ts"() {
    "use strict";
    init_error_log();
    RETRY_INTERVAL_MS2 = 100;
  }
});

// plugins/pi/private/components.ts
function screenWithFocus(ctx) {
  try {
    const tui = screenOf(ctx);
    tui.getFocusedComponent();
    return tui;
  } catch {
    fits2("getFocusedComponent", false);
    return void 0;
  }
}
function interceptQuit(component, onQuit) {
  if (!isPromptEditor(component) || intercepted.has(component)) return;
  if (!hasMethods("editor callbacks", component, "onSubmit", "onCtrlD")) return;
  const editor = component;
  const { onSubmit, onCtrlD } = editor;
  intercepted.add(editor);
  replace("editor callbacks", editor, {
    onSubmit: (text2) => text2.trim() === "/quit" ? onQuit(() => onSubmit(text2)) : onSubmit(text2),
    onCtrlD: () => onQuit(onCtrlD)
  });
  queueMicrotask(() => {
    replace("editor callbacks", editor, { onSubmit, onCtrlD });
    intercepted.delete(editor);
  });
}
function isPromptEditor(component) {
  return "getText" in component && "setText" in component;
}
function waitsForAnswer(component) {
  return component.handleInput !== void 0 && !isPromptEditor(component) && !isOwnOverlay(component) && !isLoader(component);
}
function isLoader(component) {
  return "loader" in component && "signal" in component;
}
function resolverOf(component) {
  const { onSelectCallback, onSubmitCallback, onCancelCallback } = component ?? {};
  const submit = onSelectCallback ?? onSubmitCallback;
  if (component) fits2("dialog components", !!submit && !!onCancelCallback);
  if (!submit || !onCancelCallback) return void 0;
  return (reply) => reply === void 0 ? onCancelCallback() : submit(reply);
}
function contentOf(component) {
  const { baseTitle, options } = component;
  return {
    title: typeof baseTitle === "string" ? baseTitle : void 0,
    options: Array.isArray(options) ? options.map(String) : void 0
  };
}
function headingOf(component, questions) {
  const plain2 = (line) => stripEscapes(line).replace(FRAME_CHARACTERS, "").trim();
  const lines = component.render(SUMMARY_WIDTH).map(plain2).filter(Boolean);
  const letters = (text2) => text2.replace(/[^\p{L}\p{N}]/gu, "");
  const drawn = letters(lines.join(""));
  const asked = questions.find((text2) => letters(text2) && drawn.includes(letters(text2)));
  if (asked) return questions.length > 1 ? `${questions.length} questions. First: ${asked}` : asked;
  const firstOption = lines.findIndex((line) => OPTION_LINE.test(line));
  const heading = firstOption > 0 ? lines.slice(0, firstOption) : lines;
  return heading.slice(0, MAX_SUMMARY_LINES).join("\n");
}
var SUMMARY_WIDTH, MAX_SUMMARY_LINES, FRAME_CHARACTERS, OPTION_LINE, intercepted;
var init_components = __esm({
  "plugins/pi/private/components.ts"() {
    "use strict";
    init_text();
    init_overlay();
    init_misfits();
    SUMMARY_WIDTH = 200;
    MAX_SUMMARY_LINES = 3;
    FRAME_CHARACTERS = /[\u2500-\u259f]/g;
    OPTION_LINE = /^([▶▸›→❯>]|\(?\w[.)]\s)/;
    intercepted = /* @__PURE__ */ new WeakSet();
  }
});

// plugins/runtime/link/prompts.ts
function outstanding(sent, now) {
  const mayYetRun = ({ delivery, refusal, handedAt = 0 }) => delivery === "unconfirmed" && !refusal && now - handedAt < MAY_YET_RUN_MS;
  return sent.filter((prompt) => prompt.delivery === "queued" || mayYetRun(prompt));
}
function hasFreshCommand(sent, now) {
  return sent.some(
    ({ isCommand, delivery, handedAt = 0 }) => isCommand && delivery === "delivered" && now - handedAt < MAY_YET_RUN_MS
  );
}
function parseCommand(text2) {
  const [word = ""] = text2.split(/\s/, 1);
  return { name: word.slice(1), args: text2.slice(word.length).trim() };
}
var MAX_PROMPTS, MAY_YET_RUN_MS, PREVIEW_LENGTH, Prompts;
var init_prompts = __esm({
  "plugins/runtime/link/prompts.ts"() {
    "use strict";
    init_errors();
    init_excerpt();
    MAX_PROMPTS = 100;
    MAY_YET_RUN_MS = 3e4;
    PREVIEW_LENGTH = 200;
    Prompts = class {
      parts;
      constructor(parts) {
        this.parts = parts;
      }
      /** What was withdrawn, and is not in the editor yet. */
      forEditor() {
        return [];
      }
      checkNotClosing() {
        const { closing, agent } = this.parts;
        const doing = closing.isExiting ? "being closed" : closing.isClosing && "ending its window";
        if (!doing) return;
        throw new RpcError("busy", `that ${agent.title} is ${doing}, and takes no more prompts`);
      }
      add(text2, steer, kind = {}) {
        const { sent, agent } = this.parts;
        this.checkNotClosing();
        if (this.queued().length >= MAX_PROMPTS) {
          throw new RpcError("busy", `that ${agent.title} already has ${MAX_PROMPTS} messages queued`);
        }
        const prompt = {
          message: crypto.randomUUID(),
          text: text2,
          steer,
          ...kind,
          delivery: "queued"
        };
        sent.push(prompt);
        const oldest = sent.findIndex(({ delivery }) => !["queued", "delivered"].includes(delivery));
        if (sent.length > MAX_PROMPTS && oldest >= 0) sent.splice(oldest, 1);
        this.deliverNext();
        this.tellOfChange();
        return prompt;
      }
      find(message2) {
        return this.parts.sent.find((sent) => sent.message === message2);
      }
      queued() {
        return this.parts.sent.filter(({ delivery }) => delivery === "queued");
      }
      /** The start of each queued prompt, for those who are attached. */
      previews() {
        return this.queued().map(({ message: message2, text: text2, steer }) => {
          return { message: message2, steer, text: text2.slice(0, PREVIEW_LENGTH) };
        });
      }
      /** The queued prompts that the agent has been given, and has not started on. */
      handed() {
        return this.queued().filter(({ handedAt }) => handedAt);
      }
      takeBack() {
        const newest = this.waiting().at(-1);
        if (newest) this.mark([newest], "withdrawn");
        return newest;
      }
      /** Moves what is waiting to the agent's editor. Returns how many. */
      withdrawQueued() {
        const waiting = this.waiting();
        if (waiting.length > 0) this.moveToEditor(waiting.map(({ text: text2 }) => text2));
        this.mark(waiting, "withdrawn");
        return waiting.length;
      }
      /** What keeps the agent from starting on a prompt. */
      obstacle() {
        const { agent, reporter } = this.parts;
        if (agent.isAsking()) return "dialog";
        if (reporter.record.reason === "compacting") return "compaction";
        return agent.isWorking() ? "run" : null;
      }
      mark(prompts, delivery) {
        for (const sent of prompts) sent.delivery = delivery;
        this.tellOfChange();
      }
      /** Answers a command, unless a run has. */
      endCommand(sent, { text: text2 = "", error } = {}) {
        if (sent.delivery === "answered") return;
        const outcome = error == null ? "completed" : "error";
        sent.answer ??= { outcome, error, shared: false, ...withinTextLimit(text2) };
        this.mark([sent], "answered");
      }
      waiting() {
        return this.queued().filter(({ handedAt }) => !handedAt);
      }
      delivered() {
        return this.parts.sent.filter(({ delivery }) => delivery === "delivered");
      }
      tellOfChange() {
        this.parts.reporter.update({ queued: this.waiting().length || void 0 });
        this.parts.changed.emit();
      }
    };
  }
});

// plugins/pi/api/secrets.ts
function nameAndValue([first = "", next]) {
  const [, name = first, attached] = /^(.*?)=(.*)$/s.exec(first) ?? [];
  return [name, attached ?? next];
}
function hasSecretName(option) {
  const [name, value] = nameAndValue(option);
  if (value === void 0) return false;
  const rest = NUMBER2.test(value) ? name.replaceAll(TOKEN_COUNT, "") : name;
  return SECRET_NAME.test(rest.replaceAll(HARMLESS_WORD, ""));
}
function hasSecretValue(option) {
  const [name, value = ""] = nameAndValue(option);
  if (SECRET_VALUE.test(value) || ADDRESS_WITH_TOKEN.test(value)) return true;
  if (!PROMPT_OPTIONS.includes(name)) return SECRET_ASSIGNMENT.test(value);
  return !value.startsWith("/") && SECRET_IN_PROSE.test(value);
}
var SECRET_NAME, HARMLESS_WORD, TOKEN_COUNT, NUMBER2, SECRET_VALUE, SECRET_ASSIGNMENT, ADDRESS_WITH_TOKEN, SECRET_IN_PROSE, PROMPT_OPTIONS;
var init_secrets = __esm({
  "plugins/pi/api/secrets.ts"() {
    "use strict";
    SECRET_NAME = /key|token|secret|passw|passphrase|credential|auth|cookie|bearer/i;
    HARMLESS_WORD = /author(?!i[sz])|key(board|map|binding|word)|hotkey|monkey|tokeni[sz]er/gi;
    TOKEN_COUNT = /tokens|token-(budget|limit|count)/gi;
    NUMBER2 = /^[\d._]{1,9}[km]?$/i;
    SECRET_VALUE = /https?:\/\/[^\s/]+@|:\/\/[^\s/:]*:[^\s/]+@|[?&]\w*(key|token|secret)=|\bBearer \S{16}|\b(sk-|gh[pousr]_|github_pat_|xox[abp]-|AKIA)[\w-]{16}/;
    SECRET_ASSIGNMENT = /(key|token|secret|passw\w*|authorization)["']?\s*[=:]\s*\S/i;
    ADDRESS_WITH_TOKEN = /https?:\/\/\S*[/=](?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{16}|https?:\/\/\S*hook\S*\/\S/i;
    SECRET_IN_PROSE = /passw|passphrase|secret|credential|\b(api[ _-]?key|token|pin)\b|\b(?=\w*\d)(?=\w*[a-z])\w{7,}/i;
    PROMPT_OPTIONS = ["--system-prompt", "--append-system-prompt"];
  }
});

// plugins/pi/api/command-line.ts
function piCommand() {
  const script = process.argv[1] ?? "";
  const isStandalone = script.startsWith("/$bunfs/") || script === process.execPath;
  return isStandalone ? [process.execPath] : [process.execPath, script];
}
function isContinuing(args = process.argv.slice(2)) {
  const words = beforeSeparator(args);
  return words.includes("-c") || words.includes("--continue");
}
async function reusableOptions(args = process.argv.slice(2)) {
  return (await lastingOptions(args)).filter((option) => !hasSecretName(option));
}
async function lastingOptions(args = process.argv.slice(2)) {
  const words = [...args];
  const options = [];
  while (words.length > 0 && words[0] !== "--") {
    const option = takeOption(words);
    if (option) options.push(await withAbsolutePath(option));
  }
  return options;
}
function openingPrompts(args = process.argv.slice(2)) {
  const words = [...args];
  const plain2 = [];
  while (words.length > 0 && words[0] !== "--") {
    if (words[0]?.startsWith("-")) takeOption(words);
    else plain2.push(...words.splice(0, 1));
  }
  const given = [...plain2, ...words.slice(1)].filter((word) => word !== "");
  const prompts = given.filter((word) => !word.startsWith("@"));
  return prompts.length > 0 ? prompts : given.slice(0, 1);
}
function argumentsWithout(options, names) {
  return options.filter(([name = ""]) => !names.includes(name)).flat();
}
function beforeSeparator(args) {
  return args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
}
function takeOption(words) {
  const word = words.shift() ?? "";
  if (SWITCHES.has(word)) return [word];
  if (WITH_TEXT.has(word) || WITH_PATH.has(word)) return [word, words.shift() ?? ""];
  if (ONE_TIME_WITH_TEXT.has(word)) {
    words.shift();
    return void 0;
  }
  const isExtensionFlag = word.startsWith("--") && !ONE_TIME_SWITCHES.has(word);
  return isExtensionFlag ? takeExtensionFlag(word, words) : void 0;
}
async function withAbsolutePath(option) {
  const [name = "", value = ""] = option;
  if (!WITH_PATH.has(name)) return option;
  const isPath = name === "--session-dir" || value !== "" && await exists(expand(value));
  return isPath ? [name, expand(value)] : option;
}
function takeExtensionFlag(flag, words) {
  const [name = ""] = flag.split("=");
  const takesNextWord = name === flag && /^[^-@]/.test(words[0] ?? "");
  const value = takesNextWord ? words.splice(0, 1) : [];
  const isOurs = name.startsWith("--pictl-");
  if (isOurs || ONE_TIME_WITH_TEXT.has(name)) return void 0;
  return [flag, ...value];
}
var setOfWords, SWITCHES, WITH_TEXT, WITH_PATH, ONE_TIME_SWITCHES, ONE_TIME_WITH_TEXT;
var init_command_line = __esm({
  "plugins/pi/api/command-line.ts"() {
    "use strict";
    init_paths();
    init_user_files();
    init_secrets();
    setOfWords = (text2) => new Set(text2.split(" "));
    SWITCHES = setOfWords(
      "--no-tools -nt --no-builtin-tools -nbt --no-extensions -ne --no-mcp --no-skills -ns --no-prompt-templates -np --no-themes --no-context-files -nc --approve -a --no-approve -na --offline --verbose"
    );
    WITH_TEXT = setOfWords(
      "--provider --model --models --thinking --tools -t --exclude-tools -xt --use-theme --tui-mode --api-key"
    );
    WITH_PATH = setOfWords(
      "--extension -e --skill --prompt-template --theme --session-dir --system-prompt --append-system-prompt"
    );
    ONE_TIME_SWITCHES = setOfWords("--continue -c --resume -r --no-session --print -p");
    ONE_TIME_WITH_TEXT = setOfWords("--session --session-id --fork --name -n --mode --agent-dir");
  }
});

// plugins/pi/link/pending.ts
function setTaskPending(core, isHeld) {
  pendingTask(core).isHeld = isHeld;
}
function closingState(core) {
  return core.keep("link.closing", () => ({}));
}
function pendingWork(pi, core, ctx) {
  if (pendingTask(core).isHeld) return "task";
  if (!ctx) return "no_answer";
  if (queuedPrompts(core).length > 0) return "message";
  if (hasUnbegunTask(pi, core, ctx)) return "task";
  if (core.reporter.record.status === "running") return "run";
  if (hasFreshCommand(sentPrompts(core), performance.now())) return "message";
  return ctx.isIdle() ? null : "message";
}
function hasQueuedSteer(core) {
  return queuedPrompts(core).some(({ steer }) => steer);
}
function pendingTask(core) {
  return core.keep("link.task", () => ({ isHeld: false }));
}
function sentPrompts(core) {
  return core.keep("link.sent", () => []);
}
function queuedPrompts(core) {
  return outstanding(sentPrompts(core), performance.now());
}
function hasUnbegunTask(pi, core, { mode }) {
  const { status, status_since, last_run } = core.reporter.record;
  const idleForMs = Math.abs(Date.now() - (status_since ?? 0));
  if (mode === "rpc" || status === "running" || idleForMs > TASK_START_TIMEOUT_MS) return false;
  const tasks = openingPrompts().filter((prompt) => !isExtensionCommand(pi, prompt));
  const expectedRuns = Math.max(tasks.length, mode === "tui" ? 0 : 1);
  return (last_run?.n ?? 0) < expectedRuns;
}
function isExtensionCommand(pi, prompt) {
  const [word] = prompt.split(" ", 1);
  return pi.getCommands().some(({ name, source }) => source === "extension" && `/${name}` === word);
}
function betweenSessions() {
  return new RpcError("busy", "that Pi is starting, changing its session or ending; try again");
}
var TASK_START_TIMEOUT_MS;
var init_pending = __esm({
  "plugins/pi/link/pending.ts"() {
    "use strict";
    init_errors();
    init_prompts();
    init_command_line();
    TASK_START_TIMEOUT_MS = 15e3;
  }
});

// plugins/runtime/link/methods.ts
function answerLink(daemon, handlers) {
  for (const name of METHODS) {
    daemon.onRequest(`link.${name}`, async (request) => (await handlers())[name](request));
  }
}
function checkNotExpired(expiresAt, subject) {
  if (Date.now() <= expiresAt) return;
  const message2 = `nothing was done: ${subject} read the request too late`;
  throw new RpcError("timeout", message2, { nothing_done: true });
}
var METHODS;
var init_methods = __esm({
  "plugins/runtime/link/methods.ts"() {
    "use strict";
    init_errors();
    METHODS = [
      "send",
      "command",
      "receipt",
      "take_back",
      "interrupt",
      "read",
      "dialog",
      "reply",
      "press",
      "rename",
      "close"
    ];
  }
});

// plugins/runtime/events/change-signal.ts
var ChangeSignal;
var init_change_signal = __esm({
  "plugins/runtime/events/change-signal.ts"() {
    "use strict";
    ChangeSignal = class {
      #clock;
      #waiting = /* @__PURE__ */ new Set();
      constructor(clock) {
        this.#clock = clock;
      }
      emit() {
        for (const wake of this.#waiting) wake();
      }
      /** Resolves to whether `isMet` came to hold in time. It is asked after each `emit` and each poll. */
      async waitUntil(isMet, timeoutMs, pollMs = timeoutMs) {
        const deadline = this.#clock.now() + timeoutMs;
        while (!isMet()) {
          const leftMs = deadline - this.#clock.now();
          if (leftMs <= 0) return false;
          await new Promise((resolve7) => {
            const wake = () => {
              this.#waiting.delete(wake);
              cancelTimer();
              resolve7();
            };
            const cancelTimer = this.#clock.after(Math.min(leftMs, pollMs), wake);
            this.#waiting.add(wake);
          });
        }
        return true;
      }
    };
  }
});

// plugins/runtime/link/unsent.ts
function unsentTexts(prompts, draft) {
  const all = [
    ...prompts.map((text2) => ({ text: text2, is_draft: false })),
    { text: draft, is_draft: true }
  ].filter(({ text: text2 }) => text2.trim() !== "");
  let room = MAX_TOTAL_LENGTH;
  const shortestFirst = all.toSorted((one, other) => one.text.length - other.text.length);
  for (const [index, unsent] of shortestFirst.entries()) {
    const share = Math.floor(room / (all.length - index));
    unsent.text = withoutEnd(unsent.text, share);
    room -= unsent.text.length;
  }
  return all;
}
var MAX_TOTAL_LENGTH;
var init_unsent = __esm({
  "plugins/runtime/link/unsent.ts"() {
    "use strict";
    init_shorten();
    MAX_TOTAL_LENGTH = 2e5;
  }
});

// plugins/runtime/link/handlers.ts
function checkNotRefused({ refusal }, subject) {
  if (refusal === void 0) return;
  throw new RpcError("invalid_params", `${subject} did not take the prompt: ${refusal}`);
}
var LONG_POLL_MS, IDLE_POLL_MS, MESSAGES_SEARCHED, LinkHandlers;
var init_handlers = __esm({
  "plugins/runtime/link/handlers.ts"() {
    "use strict";
    init_error_log();
    init_errors();
    init_hold();
    init_activity();
    init_dialogs();
    init_excerpt();
    init_methods();
    init_prompts();
    init_unsent();
    LONG_POLL_MS = 2e4;
    IDLE_POLL_MS = 30;
    MESSAGES_SEARCHED = 200;
    LinkHandlers = class {
      #parts;
      #prompts;
      /** What errors call the agent. */
      #subject;
      /** The question that an answer is on its way to. */
      #beingAnswered;
      constructor(parts, prompts) {
        this.#parts = parts;
        this.#prompts = prompts;
        this.#subject = `that ${parts.agent.title}`;
      }
      send(request) {
        return this.#prompt(request);
      }
      async #prompt({ text: text2, steer, expires_at }, expands) {
        this.#checkMayPrompt(expires_at);
        const isHeldUp = this.#prompts.obstacle() !== null;
        const sent = this.#prompts.add(text2, steer, { expands });
        await this.#waitForEffect(() => isHeldUp || sent.delivery !== "queued" || !sent.handedAt);
        checkNotRefused(sent, this.#subject);
        return this.#receiptOf(sent);
      }
      async command({ text: text2, steer, expires_at }) {
        const { name } = parseCommand(text2);
        if (steer && this.#prompts.isPrompt?.(name)) {
          return this.#prompt({ text: text2, steer, expires_at }, true);
        }
        this.#checkMayPrompt(expires_at);
        await this.#prompts.checkCommand(name);
        this.#checkMayPrompt(expires_at);
        const sent = this.#prompts.add(text2, false, { isCommand: true });
        const isOver = () => sent.delivery !== "queued" && sent.delivery !== "delivered";
        await this.#waitForEffect(() => isOver() || this.#prompts.obstacle() !== null);
        return this.#receiptOf(sent);
      }
      async receipt({ message: message2, seen }) {
        const sent = this.#prompts.find(message2);
        if (!sent) throw new RpcError("not_found", `${this.#subject} knows of no such message`);
        const hasChanged = () => {
          const { delivery, behind } = this.#receiptOf(sent);
          return delivery !== seen?.delivery || behind !== (seen.behind ?? null);
        };
        await this.#parts.changed.waitUntil(hasChanged, LONG_POLL_MS);
        return this.#receiptOf(sent);
      }
      take_back({ expires_at }) {
        this.#checkMayAct(expires_at);
        const sent = this.#prompts.takeBack();
        return { taken: sent && { message: sent.message, text: sent.text, steer: sent.steer } };
      }
      async interrupt({ expires_at }) {
        this.#checkMayAct(expires_at);
        const { agent, reporter } = this.#parts;
        const was_working = agent.isWorking();
        const withdrawn = this.#prompts.withdrawQueued();
        const runBefore = reporter.record.last_run?.n;
        const dropped = agent.hasClosedEditor ? unsentTexts([...this.#prompts.forEditor()], "") : void 0;
        if (was_working) await agent.interrupt();
        if (dropped) this.#prompts.forgetWithdrawn?.();
        const behind = () => {
          const obstacle = this.#prompts.obstacle();
          return obstacle === "run" && reporter.record.last_run?.n !== runBefore ? null : obstacle;
        };
        const hasStopped = () => !behind() || behind() === "dialog" && agent.keepsDialogs === true;
        const isInEditor = () => withdrawn === 0 || this.#prompts.forEditor().length === 0;
        await this.#waitForEffect(() => (!was_working || hasStopped()) && isInEditor(), IDLE_POLL_MS);
        return { was_working, withdrawn, behind: behind(), editor_pending: !isInEditor(), dropped };
      }
      async read({ last }) {
        const { agent } = this.#parts;
        agent.checkReady?.();
        const all = await agent.messages(Math.max(1, last ?? MESSAGES_SEARCHED));
        const pending = agent.pending();
        const isAnswerDue = pending === "task" || pending === "message" || this.#prompts.obstacle() === "run";
        const outdated = isAnswerDue || hasGoneOnSinceAnswer(all);
        return { ...excerpt(all, last ?? void 0), outdated };
      }
      dialog({ width }) {
        return this.#parts.agent.question(width);
      }
      /** Nothing is awaited between the check and the answer, so of several answers exactly one wins. */
      async reply({ question, reply, expires_at }) {
        const { agent, reporter } = this.#parts;
        const open2 = this.#openQuestion(question, expires_at);
        if (reply != null && open2.kind === "custom") {
          throw new RpcError("invalid_params", "that dialog takes keys, not an answer");
        }
        if (reply != null && !fits(open2, reply)) {
          throw new RpcError("invalid_params", `answer with one of: ${open2.options.join(", ")}`);
        }
        const shown = reporter.record.question;
        this.#beingAnswered = question;
        try {
          await agent.answer(question, reply ?? void 0);
          if (await this.#waitForEffect(() => !shown || reporter.record.question !== shown)) return {};
          const fact = `${this.#subject} still shows the question, and may yet take the answer`;
          throw new RpcError("timeout", `${fact}; look at its pane`);
        } finally {
          if (this.#beingAnswered === question) this.#beingAnswered = void 0;
        }
      }
      press(request) {
        const { kind } = this.#openQuestion(request.question, request.expires_at);
        const pressing = kind === "custom" && this.#parts.agent.press?.(request);
        if (!pressing) throw new RpcError("invalid_params", "that dialog takes an answer, not keys");
        return pressing;
      }
      async rename({ name, expires_at }) {
        this.#checkMayAct(expires_at);
        const { agent, reporter } = this.#parts;
        const taken = await agent.rename(name);
        if (await this.#waitForEffect(() => (reporter.record.name ?? "") === taken)) return {};
        throw new RpcError("timeout", `${this.#subject} has not taken the name, but may still`);
      }
      async close({ force, dry_run, expires_at }) {
        const { agent, reporter, closing, sent, clock } = this.#parts;
        const inEditor = await agent.draft();
        const draft = [inEditor, ...this.#prompts.forEditor()].filter(Boolean).join("\n\n");
        checkNotExpired(expires_at, this.#subject);
        if (reporter.record.session_id) agent.checkReady?.();
        const objection = !force && this.#objectionToClose(draft, inEditor !== void 0);
        if (objection) throw new RpcError("busy", `${objection}, or add --force`);
        const queued = outstanding(sent, clock.now());
        const texts = queued.map(({ text: text2 }) => text2);
        if (dry_run) return { dropped: unsentTexts(texts, draft) };
        closing.isExiting = true;
        reporter.noteExit({ isOnPurpose: true });
        const typed = queued.filter(({ handedAt }) => handedAt).reduce((rest, { text: text2 }) => rest.replace(text2, ""), agent.takeOwnQueue?.() ?? "");
        const dropped = unsentTexts([typed.trim(), ...texts], draft);
        this.#prompts.mark(queued, "withdrawn");
        new Promise((resolve7) => resolve7(agent.end())).catch((error) => {
          closing.isExiting = false;
          reporter.update({ exit: void 0 });
          swallow("close")(error);
        });
        return { dropped };
      }
      #objectionToClose(draft, seesEditor) {
        const { agent, reporter } = this.#parts;
        const commands = describeBackground(reporter.activity);
        if (agent.isAsking()) return "it has a question open; answer that";
        if (agent.pending()) return "it is working; wait for it";
        if (commands) return `it still runs ${commands} in the background; stop that`;
        if (draft.trim()) return "it has an unsent draft; send or clear that";
        if (!seesEditor) return "it may have an unsent draft, which pictl cannot see; quit it yourself";
        return void 0;
      }
      #checkMayPrompt(expiresAt) {
        this.#prompts.checkNotClosing();
        this.#checkMayAct(expiresAt);
        checkNotHeld(this.#parts.hold, this.#subject);
      }
      #checkMayAct(expiresAt) {
        checkNotExpired(expiresAt, this.#subject);
        this.#parts.agent.checkReady?.();
      }
      #openQuestion(id, expiresAt) {
        checkNotExpired(expiresAt, this.#subject);
        const open2 = this.#parts.agent.question();
        const stem = (id2) => open2?.kind === "custom" ? id2.split(".")[0] : id2;
        if (!open2 || stem(open2.id) !== stem(id) || this.#beingAnswered === id) {
          throw new RpcError("not_found", "that question is no longer open, so nothing was answered");
        }
        if (open2.kind !== "in_pane") return open2;
        throw new RpcError("refused", "that question cannot be answered from here; answer in its pane");
      }
      #receiptOf({ message: message2, delivery, answer: answer2 }) {
        const obstacle = this.#prompts.obstacle();
        const isHeldUp = delivery === "queued" || delivery === "delivered" && obstacle === "dialog";
        return {
          id: this.#parts.reporter.record.id,
          message: message2,
          delivery,
          answer: delivery === "answered" ? answer2 : void 0,
          behind: isHeldUp ? obstacle : null
        };
      }
      #waitForEffect(isMet, pollMs) {
        return this.#parts.changed.waitUntil(isMet, this.#parts.agent.effectTimeoutMs, pollMs);
      }
    };
  }
});

// plugins/pi/dialogs/question.ts
function toQuestion(dialog, width) {
  const { title: title2, message: message2, prefill, component, keySenders } = dialog;
  const id = keySenders.length > 0 ? `${dialog.id}.${keySenders.length}` : dialog.id;
  const ownText = [title2, message2].filter(Boolean).join("\n");
  const screen = !ownText && component ? draw(component, width ?? DEFAULT_WIDTH) : void 0;
  const text2 = revealHidden(screen === void 0 ? stripColors(ownText) : stripEscapes(screen));
  const commands = dialog.calls().flatMap((call) => describeCallInFull(call) ?? []).map(revealHidden);
  const options = optionsOf(dialog);
  return unlessTooLong({ id, kind: kindOf2(dialog), text: text2, options, commands, prefill, screen });
}
function optionsOf({ options }) {
  return options.map((option) => revealHidden(stripColors(option)));
}
function kindOf2({ kind, component, resolve: resolve7 }) {
  if (kind === "trust" || kind === "screen" || kind === "unknown") return "in_pane";
  const canBeAnswered = kind === "custom" ? component?.handleInput !== void 0 : resolve7 !== void 0;
  return canBeAnswered ? kind : "in_pane";
}
function draw(component, width) {
  const lines = component.render(Math.min(Math.max(width, MIN_WIDTH), MAX_WIDTH2));
  return lines.map((line) => `${stripMarkers(line).trimEnd()}\x1B[0m`).join("\n");
}
var DEFAULT_WIDTH, MIN_WIDTH, MAX_WIDTH2;
var init_question = __esm({
  "plugins/pi/dialogs/question.ts"() {
    "use strict";
    init_dialogs();
    init_hidden();
    init_tool_calls();
    init_text();
    DEFAULT_WIDTH = 80;
    MIN_WIDTH = 20;
    MAX_WIDTH2 = 500;
  }
});

// plugins/pi/dialogs/answering.ts
async function answer(tracker, question, reply) {
  const dialog = openDialog(tracker, question);
  if (dialog.kind === "custom") {
    const after = await press(tracker, { question, keys: ["escape"] });
    if (after) throw new RpcError("refused", "that dialog took Esc, and is still open");
    return;
  }
  const option = reply === void 0 ? reply : dialog.options[optionsOf(dialog).indexOf(reply)];
  dialog.resolve?.(option ?? reply);
  tracker.remove(dialog);
  const shown = reply?.slice(0, MAX_NOTICE_LENGTH);
  tellPane(tracker, dialog, shown === void 0 ? "Cancelled" : `Answered "${shown}"`);
}
async function press(tracker, request) {
  const sender = request.sender ?? void 0;
  const dialog = openDialog(tracker, request.question, sender);
  const isOpen = () => tracker.current === dialog;
  const sequences = request.keys.map(sequenceFor);
  dialog.keySenders.push(sender);
  for (const sequence of sequences) {
    if (isOpen()) dialog.component?.handleInput?.(sequence);
  }
  tracker.tui?.requestRender();
  await (0, import_promises5.setImmediate)();
  if (isOpen()) return toQuestion(dialog, request.width);
  tellPane(tracker, dialog, "Answered");
  return null;
}
function openDialog(tracker, questionId, sender) {
  const [, keysSeen = "0"] = questionId.split(".");
  const dialog = tracker.current;
  const isOwn = (other) => other && other === sender;
  if (dialog?.keySenders.slice(Number(keysSeen)).every(isOwn)) return dialog;
  const message2 = "that dialog has taken other keys since you read it, so none was pressed";
  throw new RpcError("not_found", message2);
}
function tellPane(tracker, answered, outcome) {
  const notify2 = (text2) => attempt("notice", () => tracker.ui?.notify(sanitize(text2), "info"));
  notify2(`${outcome} from pictl.`);
  const { lastKeyAt } = tracker;
  const wasTyping = lastKeyAt > performance.now() - Math.min(TYPING_MS, Date.now() - answered.openedAt);
  const stopListening = tracker.tui?.addInputListener(() => {
    if (!wasTyping && !tracker.current) return void 0;
    if (wasTyping) timer.refresh();
    notify2(`${outcome} from pictl, so your last keys were ignored.`);
    return { consume: true };
  });
  const timer = setTimeout(() => stopListening?.(), LATE_KEY_MS).unref();
}
var import_promises5, LATE_KEY_MS, TYPING_MS, MAX_NOTICE_LENGTH;
var init_answering = __esm({
  "plugins/pi/dialogs/answering.ts"() {
    "use strict";
    import_promises5 = require("node:timers/promises");
    init_error_log();
    init_errors();
    init_text();
    init_keys();
    init_question();
    LATE_KEY_MS = 400;
    TYPING_MS = 1500;
    MAX_NOTICE_LENGTH = 80;
  }
});

// plugins/runtime/restore/comparison.ts
function reasonToHold({ reach: had, dropped, left_out }, has) {
  const differences = had ? differencesOf(had, has).filter(([name]) => !dropped.includes(name)) : left_out.map(([flag = ""]) => [flag, `it lacks ${flag}`]);
  const reasons = differences.map(([, reason]) => reason);
  return reasons.length > 0 ? `not restored as it was: ${reasons.join("; ")}` : void 0;
}
function fingerprint(text2) {
  let hash = 0;
  for (const character of text2) {
    hash = (hash * 257 + (character.codePointAt(0) ?? 0)) % FINGERPRINT_PRIME;
  }
  return hash.toString(16).padStart(5, "0");
}
function differencesOf(had, has) {
  const wrappers = had.wrappers.filter((wrapper) => !has.wrappers.includes(wrapper));
  const sandbox = describeSandbox(had.limits, has.limits);
  const names = [.../* @__PURE__ */ new Set([...Object.keys(had.choices), ...Object.keys(has.choices)])];
  const changed = names.filter((name) => had.choices[name] !== has.choices[name]);
  const telling = changed.includes("model") ? changed.filter(isOwnCause) : changed;
  return [
    ...wrappers.map((wrapper) => [wrapper, `it ran under ${wrapper}`]),
    ...sandbox ? [["sandbox", sandbox]] : [],
    ...telling.flatMap((name) => {
      const change = describeChange(name, had.choices[name], has.choices[name]);
      return change ? [[name, change]] : [];
    })
  ];
}
function describeSandbox(had, has) {
  if (!had.every((limit) => has.includes(limit))) return "it lacks its sandbox";
  const showsFiles = had.some((limit) => limit.startsWith("files "));
  const isClosed = !showsFiles && had.some((limit) => CLOSED_LIMITS.includes(limit));
  return isClosed ? "its sandbox does not show whether its rules are the same" : void 0;
}
function isOwnCause(name) {
  return name !== "address" && name !== "account";
}
function describeChange(name, had, has) {
  if (/^[-$]/.test(name)) {
    if (had === void 0) return `it has ${name}, which it did not have`;
    return has === void 0 ? `it lacks ${name}` : `${name} has another value`;
  }
  if (had === void 0) return void 0;
  const isNarrower = name === "mode" && MODES.slice(0, Math.max(0, MODES.indexOf(had))).includes(has ?? "");
  if (isNarrower) return void 0;
  const isReadable = name === "model" || name === "mode";
  return isReadable ? `its ${name} was ${had}, and is ${has ?? "unknown"}` : `it has another ${name}`;
}
var MODES, CLOSED_LIMITS, FINGERPRINT_PRIME;
var init_comparison = __esm({
  "plugins/runtime/restore/comparison.ts"() {
    "use strict";
    MODES = ["plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions"];
    CLOSED_LIMITS = ["privileges", "system calls", "sandbox profile"];
    FINGERPRINT_PRIME = 1048573;
  }
});

// plugins/runtime/link/chat-updates.ts
function updateSince(after, chat) {
  const { session } = chat;
  const given = parseJson(after ?? "");
  const following = given?.session === session ? chat.entriesAfter(given.entry) : void 0;
  const start = { session, entry: null, thinking: 0, text: 0, activity: "" };
  const cursor = given && following ? given : start;
  const unseen = following ?? chat.entriesAfter(null) ?? [];
  const { fitting, isAll } = thatFit(unseen);
  const messages = fitting.flatMap(({ message: message2 }) => message2 ?? []);
  cursor.entry = fitting.at(-1)?.id ?? cursor.entry;
  if (messages.some(({ role }) => role === "assistant")) {
    cursor.thinking = 0;
    cursor.text = 0;
  }
  const live = isAll ? advance(cursor, chat) : {};
  const update = { reset: !following, messages, ...live, cursor: JSON.stringify(cursor) };
  return update.cursor === after ? null : update;
}
function advance(cursor, { draft, activity }) {
  const thinking = draft.thinking.slice(cursor.thinking);
  const text2 = draft.text.slice(cursor.text);
  cursor.thinking += thinking.length;
  cursor.text += text2.length;
  const before = cursor.activity;
  const written = JSON.stringify(activity);
  cursor.activity = `${written.length} ${fingerprint(written)}`;
  return {
    draft: thinking || text2 ? { thinking, text: text2 } : void 0,
    activity: cursor.activity === before ? void 0 : activity
  };
}
var init_chat_updates = __esm({
  "plugins/runtime/link/chat-updates.ts"() {
    "use strict";
    init_comparison();
    init_json();
    init_excerpt();
  }
});

// plugins/pi/link/chat-updates.ts
function* converted(entries) {
  for (const entry of entries) yield { id: entry.id, message: entryToChatMessage(entry) };
}
var TOOL_TAIL_LENGTH, ChatUpdates;
var init_chat_updates2 = __esm({
  "plugins/pi/link/chat-updates.ts"() {
    "use strict";
    init_chat_updates();
    init_messages();
    TOOL_TAIL_LENGTH = 4e3;
    ChatUpdates = class {
      #draft = { thinking: "", text: "" };
      /** Reading it takes a pass over the session, so it is kept until that has grown. */
      #branch = [];
      #partialResults;
      constructor(pi, partialResults, onChange) {
        this.#partialResults = partialResults;
        pi.on("message_update", ({ message: message2 }) => {
          if (message2.role !== "assistant") return;
          this.#draft = { thinking: thinkingOf(message2.content), text: textOf(message2.content) };
          onChange();
        });
        pi.on("message_end", () => {
          this.#draft = { thinking: "", text: "" };
          onChange();
        });
        pi.on("tool_execution_update", onChange);
      }
      /** What has happened since the cursor `after`. Returns null if nothing has. */
      since(after, { sessionManager }, current) {
        const tools = [...this.#partialResults].map(([call, result]) => {
          const { content = "" } = result ?? {};
          return { call, output: textOf(content).slice(-TOOL_TAIL_LENGTH) };
        });
        return updateSince(after, {
          session: sessionManager.getSessionId(),
          draft: this.#draft,
          activity: { ...current, tools },
          entriesAfter: (seen) => this.#entriesAfter(seen, sessionManager)
        });
      }
      /** A long conversation goes in many parts, so only the entries that are taken are converted. */
      #entriesAfter(seen, session) {
        const leaf = session.getLeafId();
        if (seen === leaf) return [];
        if (this.#branch.at(-1)?.id !== leaf) this.#branch = session.getBranch();
        const at = this.#branch.findLastIndex(({ id }) => id === seen);
        return at < 0 && seen !== null ? void 0 : converted(this.#branch.slice(at + 1));
      }
    };
  }
});

// plugins/pi/private/run-command.ts
async function runExtensionCommand(ctx, name, args) {
  const [session, runner] = [agentSessionOf(ctx), runnerOf(ctx)];
  if (!session || !runner) throw new Error("this release of Pi does not let pictl run it");
  followMessages(session);
  let failure;
  const stopListening = runner.onError(({ extensionPath, error }) => {
    if (extensionPath === `command:${name}`) failure = error;
  });
  const messages = [];
  const run2 = () => session.prompt(`/${name} ${args}`.trim(), { source: "extension" });
  await sentByCommand.run(messages, run2).finally(stopListening);
  if (failure !== void 0) throw new Error(failure);
  for (const message2 of messages) await message2;
}
function followMessages(session) {
  if (followed.has(session)) return;
  followed.add(session);
  const following = (send) => (...args) => {
    const sending = send(...args);
    sentByCommand.getStore()?.push(sending);
    return sending;
  };
  replace("AgentSession", session, {
    sendUserMessage: following(session.sendUserMessage.bind(session)),
    sendCustomMessage: following(session.sendCustomMessage.bind(session))
  });
}
var import_node_async_hooks3, sentByCommand, followed;
var init_run_command = __esm({
  "plugins/pi/private/run-command.ts"() {
    "use strict";
    import_node_async_hooks3 = require("node:async_hooks");
    init_agent_sessions();
    init_misfits();
    sentByCommand = new import_node_async_hooks3.AsyncLocalStorage();
    followed = /* @__PURE__ */ new WeakSet();
  }
});

// plugins/pi/link/answers.ts
function isSharedAnswer(branch) {
  const steps = stepsOf(branch);
  const lastTurn = steps.findLastIndex((step) => step !== "note");
  const before = steps.slice(0, steps[lastTurn] === "prompt" ? void 0 : lastTurn);
  const sinceLastAnswer = before.slice(before.lastIndexOf("answer") + 1);
  const betweenTurns = [[]];
  for (const step of sinceLastAnswer) {
    if (step === "toolUse") betweenTurns.push([]);
    else betweenTurns.at(-1)?.push(step);
  }
  const countInputs = (inputs) => inputs.filter((step) => step === "prompt").length || inputs.length;
  return betweenTurns.reduce((sum, inputs) => sum + countInputs(inputs), 0) > 1;
}
function stepsOf(branch) {
  return branch.flatMap((entry) => {
    if (entry.type === "custom_message") return entry.display ? ["note"] : [];
    if (entry.type !== "message") return [];
    const { message: message2 } = entry;
    if (message2.role === "user") return ["prompt"];
    if (message2.role !== "assistant") return [];
    return [message2.stopReason === "toolUse" ? "toolUse" : "answer"];
  });
}
var init_answers = __esm({
  "plugins/pi/link/answers.ts"() {
    "use strict";
  }
});

// plugins/pi/link/commands.ts
function isCommandOfPi(pi, name) {
  const command = pi.getCommands().find((known) => known.name === name);
  return command ? command.source === "extension" : BUILT_IN.split(" ").includes(name);
}
async function findCommand(pi, name) {
  const command = pi.getCommands().find((known) => known.name === name);
  if (!command) {
    const cause = BUILT_IN.split(" ").includes(name) ? `Pi runs /${name} only from its own editor; type it in its pane` : `that Pi has no command, template or skill called /${name}`;
    throw new RpcError("refused", cause);
  }
  const { path } = command.sourceInfo;
  if (command.source === "skill" && await sizeOf(path).catch(() => 0) === 0) {
    throw new RpcError("refused", `that Pi cannot read the skill's file, ${path}`);
  }
  return command;
}
var BUILT_IN;
var init_commands = __esm({
  "plugins/pi/link/commands.ts"() {
    "use strict";
    init_errors();
    init_user_files();
    BUILT_IN = "bug changelog clone compact copy export fork hotkeys import login logout model name new quit reload resume scoped-models session settings share thinking tree trust";
  }
});

// plugins/pi/link/prompts.ts
var import_node_async_hooks4, import_promises6, UNCONFIRMED_AFTER_MS, RETRY_INTERVAL_MS3, QUEUEING_TIMEOUT_MS, PiPrompts;
var init_prompts2 = __esm({
  "plugins/pi/link/prompts.ts"() {
    "use strict";
    import_node_async_hooks4 = require("node:async_hooks");
    import_promises6 = require("node:timers/promises");
    init_error_log();
    init_errors();
    init_prompts();
    init_messages();
    init_notify();
    init_run_command();
    init_text();
    init_answers();
    init_commands();
    init_pending();
    UNCONFIRMED_AFTER_MS = 5e3;
    RETRY_INTERVAL_MS3 = 100;
    QUEUEING_TIMEOUT_MS = 250;
    PiPrompts = class extends Prompts {
      #pi;
      #live;
      /** The editor of the session that is ending. */
      #ui;
      /** Tells our prompt from any other, even after another extension has rewritten it. */
      #beingHandedOver = new import_node_async_hooks4.AsyncLocalStorage();
      #lastTurn;
      #retryTimer;
      constructor(parts, pi, live) {
        super(parts);
        this.#pi = pi;
        this.#live = live;
        parts.reporter.onChange(({ status }) => {
          if (status !== "running") this.#releaseAnswers();
          this.#deliverIn(0);
        });
        pi.on("turn_start", () => this.#releaseAnswers());
        pi.on("message_start", ({ message: message2 }) => {
          if (message2.role === "user") this.#onPromptStart(textOf(message2.content));
        });
        pi.on("turn_end", (event) => this.#onTurnEnd(event));
        pi.on("agent_before_settle", async ({ outcome }) => {
          const [next] = this.waiting();
          if (outcome !== "completed" || !next || next.isCommand) return;
          await this.#queueInRun([next], "followUp");
        });
        pi.on("agent_settled", ({ aborted }) => this.#onSettled(aborted));
        pi.on("session_shutdown", ({ reason }, ctx) => {
          if (reason === "quit") this.#giveUpQueued(ctx);
          this.#ui = ctx.ui;
          const commands = this.delivered().filter(({ isCommand }) => isCommand);
          if (ctx.isIdle()) for (const sent of commands) this.endCommand(sent);
          this.#onSettled(true);
        });
      }
      withdrawQueued() {
        return this.#keepsQueue() ? 0 : super.withdrawQueued();
      }
      async checkCommand(name) {
        if (this.#live.isStarting) throw betweenSessions();
        await findCommand(this.#pi, name);
      }
      isPrompt(name) {
        return !isCommandOfPi(this.#pi, name);
      }
      /** Pi's Esc moves its own queue to the editor too. */
      moveToEditor(texts) {
        const ui = this.#live.ctx?.ui ?? this.#ui;
        if (ui) prependToEditor(ui, texts);
      }
      /** Nobody sees a background agent's editor, so it goes on to what is queued when it is interrupted. */
      #keepsQueue() {
        return this.parts.reporter.record.profile?.role === "agent";
      }
      deliverNext() {
        const [next] = [...this.handed(), ...this.waiting()];
        if (!next || !this.#live.ctx) return;
        if (this.parts.reporter.record.status !== "running") this.#deliverIn(RETRY_INTERVAL_MS3);
        const isBehindCommand = hasFreshCommand(this.parts.sent, performance.now());
        if (this.obstacle() || this.#live.isStarting || isBehindCommand) {
          if (next.handedAt) next.handedAt = performance.now();
        } else if (!next.handedAt && next.isCommand) {
          inBackground("command", this.#runCommand(next, this.#live.ctx));
        } else if (!next.handedAt) {
          this.#beingHandedOver.run(next, () => this.#handOver(next, "followUp"));
        } else if (performance.now() - next.handedAt > UNCONFIRMED_AFTER_MS) {
          this.mark([next], "unconfirmed");
        }
      }
      #deliverIn(ms) {
        clearTimeout(this.#retryTimer);
        this.#retryTimer = setTimeout(() => this.deliverNext(), ms).unref();
      }
      #handOver(sent, deliverAs) {
        sent.handedAt = performance.now();
        const expansion = sent.expands && { expandPromptTemplates: true };
        this.#pi.sendUserMessage(sent.text, { deliverAs, ...expansion });
      }
      async #runCommand(sent, ctx) {
        const { name, args } = parseCommand(sent.text);
        sent.handedAt = performance.now();
        try {
          const { source } = await findCommand(this.#pi, name);
          if (sent.delivery !== "queued") return;
          if (source === "extension") {
            this.mark([sent], "delivered");
            await runExtensionCommand(ctx, name, args);
            this.endCommand(sent);
            return;
          }
          const options = { deliverAs: "followUp", expandPromptTemplates: true };
          const expand2 = () => this.#pi.sendUserMessage(`/${name} ${args}`.trim(), options);
          this.#beingHandedOver.run(sent, expand2);
        } catch (error) {
          this.endCommand(sent, { error: messageOf(error) });
        }
      }
      /** Holds the run until Pi's own queue has the prompts, or else the run would end without them. */
      async #queueInRun(prompts, deliverAs) {
        if (prompts.length === 0) return;
        for (const sent of prompts) this.#handOver(sent, deliverAs);
        const deadline = performance.now() + QUEUEING_TIMEOUT_MS;
        do
          await (0, import_promises6.setTimeout)(1);
        while (!this.#live.ctx?.hasPendingMessages() && performance.now() < deadline);
      }
      #onPromptStart(text2) {
        const own = this.#beingHandedOver.getStore();
        this.#beingHandedOver.disable();
        const late = own?.delivery === "unconfirmed" ? own : void 0;
        const handed = this.handed();
        const isIt = (sent2) => sent2 === own || text2.includes(sent2.text);
        const sent = late ?? handed.find(isIt) ?? handed.find(({ expands }) => expands);
        if (sent) this.mark([sent], "delivered");
      }
      async #onTurnEnd({ message: message2, outcome, toolResults }) {
        if (this.delivered().length > 0) {
          const branch = this.#live.ctx?.sessionManager.getBranch() ?? [];
          this.#lastTurn = { reply: toChatMessage(message2), shared: isSharedAnswer(branch) };
        }
        if (outcome !== "completed") return;
        if (toolResults.length === 0) this.#noteAnswer(false);
        if (this.#live.ctx?.signal?.aborted) return;
        const steers = this.waiting().filter(({ steer }) => steer);
        await this.#queueInRun(steers, "steer");
      }
      #onSettled(aborted) {
        this.#noteAnswer(aborted);
        this.#releaseAnswers();
        if (!aborted || this.#keepsQueue()) return;
        this.mark(this.handed(), "withdrawn");
        this.withdrawQueued();
      }
      /** The editor ends with Pi, so the terminal gets the prompts that were queued. */
      #giveUpQueued({ mode, ui }) {
        if (mode !== "tui") return;
        const inEditor = ui.getEditorText();
        const queued = this.parts.sent.filter(
          ({ delivery, text: text2 }) => delivery === "queued" || delivery === "withdrawn" && inEditor.includes(text2)
        );
        if (queued.length === 0) return;
        const texts = queued.map(({ text: text2 }) => `> ${text2.replaceAll("\n", "\n  ")}
`).join("");
        printAtExit(`pictl: dropped ${count(queued.length, "queued prompt")}:
${texts}`);
      }
      #noteAnswer(aborted) {
        const { reply, shared = false } = this.#lastTurn ?? {};
        this.#lastTurn = void 0;
        for (const sent of this.delivered()) {
          const outcome = aborted ? "aborted" : reply?.outcome ?? "error";
          const { text: text2 = "", error, truncated: truncated2 = false } = reply ?? {};
          sent.answer ??= { outcome, text: text2, error, truncated: truncated2, shared };
        }
      }
      /** A sender is told once Pi has settled or gone on to other work, so that the list agrees with it. */
      #releaseAnswers() {
        const ready = this.delivered().filter(({ answer: answer2 }) => answer2);
        if (ready.length > 0) this.mark(ready, "answered");
      }
    };
  }
});

// plugins/pi/link/link.ts
var link_exports = {};
__export(link_exports, {
  createLink: () => createLink
});
function createLink(pi, core, live, dialogs) {
  const { reporter, hold } = core;
  const changed = new ChangeSignal(nodeHost);
  const kept = { sent: sentPrompts(core), closing: closingState(core), hold };
  const agent = agentOf(pi, core, live, dialogs);
  const parts = { ...kept, clock: nodeHost, agent, reporter, changed };
  const prompts = new PiPrompts(parts, pi, live);
  let frame;
  const emitSoon = () => {
    frame ??= setTimeout(() => {
      frame = void 0;
      changed.emit();
    }, FRAME_MS).unref();
  };
  const updates = new ChatUpdates(pi, live.partialResults, emitSoon);
  reporter.onChange(emitSoon);
  async function follow({ after }) {
    let update = null;
    const hasChanged = () => {
      const { ctx } = live;
      if (!ctx) return true;
      const queued = prompts.previews();
      const dialog = questionIn(dialogs);
      update = updates.since(after, ctx, { working: !ctx.isIdle(), queued, dialog });
      return update !== null;
    };
    await changed.waitUntil(hasChanged, LONG_POLL_MS, POLL_INTERVAL_MS);
    if (!live.ctx) await sleep(nodeHost, FRAME_MS);
    return update;
  }
  return { handlers: new LinkHandlers(parts, prompts), follow };
}
function agentOf(pi, core, live, dialogs) {
  const draft = () => live.ctx?.mode === "tui" ? live.ctx.ui.getEditorText() : "";
  function context() {
    if (!live.ctx) throw betweenSessions();
    return live.ctx;
  }
  function interrupt(ctx = context()) {
    core.reporter.apply({ type: "interrupt" });
    ctx.abort();
  }
  return {
    title: "Pi",
    effectTimeoutMs: EFFECT_TIMEOUT_MS,
    keepsDialogs: true,
    checkReady: context,
    isWorking: () => live.ctx?.isIdle() === false,
    isAsking: () => questionIn(dialogs) !== void 0,
    pending: () => pendingWork(pi, core, live.ctx),
    draft,
    interrupt,
    messages: () => chatMessagesIn(context().sessionManager.getBranch()),
    question(width) {
      const { current } = dialogs;
      return current ? toQuestion(current, width) : dialogOfHold(core.hold)?.question ?? null;
    },
    answer: (question, reply) => answer(dialogs, question, reply),
    press: (request) => press(dialogs, request),
    rename(wanted) {
      pi.setSessionName(wanted);
      const name = pi.getSessionName();
      core.reporter.update({ name });
      return name ?? "";
    },
    takeOwnQueue() {
      const { length } = draft();
      if (live.ctx?.mode === "tui" && live.ctx.hasPendingMessages()) interrupt();
      return draft().slice(0, -length || void 0);
    },
    end() {
      const { ctx } = live;
      if (ctx?.mode !== "tui" && ctx?.mode !== "rpc") {
        process.kill(process.pid, "SIGTERM");
        return;
      }
      const shutDown = () => {
        ctx.shutdown();
        if (ctx.isIdle()) return;
        interrupt(ctx);
        dialogs.cancel();
      };
      repeatUntilShutdown(pi, shutDown);
      attempt("shutdown", shutDown);
    }
  };
}
function questionIn({ current }) {
  if (!current || current.kind === "screen") return void 0;
  return { kind: current.kind, title: current.title || void 0, opened_at: current.openedAt };
}
var EFFECT_TIMEOUT_MS, FRAME_MS, POLL_INTERVAL_MS;
var init_link = __esm({
  "plugins/pi/link/link.ts"() {
    "use strict";
    init_host();
    init_error_log();
    init_change_signal();
    init_host2();
    init_handlers();
    init_hold();
    init_messages();
    init_shutdown();
    init_answering();
    init_question();
    init_chat_updates2();
    init_pending();
    init_prompts2();
    EFFECT_TIMEOUT_MS = 2500;
    FRAME_MS = 30;
    POLL_INTERVAL_MS = 1e3;
  }
});

// plugins/pi/api/tools.ts
function isOurTool(name) {
  return USUAL_NAMES.some((usual) => name === usual || name === `pictl_${usual}`);
}
function textResult(text2) {
  return { content: [{ type: "text", text: text2 }], details: void 0 };
}
function pageResult(text2, offset = 0) {
  const end = wordBoundary(text2, offset + PAGE_LENGTH);
  const more = end < text2.length ? `
[More from offset ${end}]` : "";
  return textResult(text2.slice(wordBoundary(text2, offset), end) + more);
}
var PAGE_LENGTH, USUAL_NAMES, Tools;
var init_tools = __esm({
  "plugins/pi/api/tools.ts"() {
    "use strict";
    init_shorten();
    PAGE_LENGTH = 4e4;
    USUAL_NAMES = [
      "spawn",
      "list_agents",
      "stop_agent",
      "continue_agent",
      "tell",
      "tell_parent",
      "search_handoffs",
      "read_handoff",
      "search_main",
      "read_main"
    ];
    Tools = class {
      /** Hears of each tool that gets another name. */
      onRenamed;
      #pi;
      #namesByUsual = /* @__PURE__ */ new Map();
      /** Absent once the other extensions have had their turn. */
      #waiting = [];
      constructor(pi) {
        this.#pi = pi;
      }
      /** Of two tools with one name, Pi drops the second in silence. So ours wait for `chooseNames`. */
      add(tool) {
        const register = () => this.#pi.registerTool({ ...tool, name: this.#chooseName(tool.name) });
        if (this.#waiting) this.#waiting.push(register);
        else register();
      }
      /** Registers the tools that wait. Later ones are registered at once. */
      chooseNames() {
        const waiting = this.#waiting ?? [];
        this.#waiting = void 0;
        for (const register of waiting) register();
      }
      /** What the model knows the tool by. */
      nameOf(usual) {
        return this.#namesByUsual.get(usual) ?? usual;
      }
      #chooseName(usual) {
        if (!this.#namesByUsual.has(usual)) {
          const isTaken = this.#pi.getAllTools().some(({ name }) => name === usual);
          this.#namesByUsual.set(usual, isTaken ? `pictl_${usual}` : usual);
          if (isTaken) this.onRenamed?.(usual, this.nameOf(usual));
        }
        return this.nameOf(usual);
      }
    };
  }
});

// plugins/pi/api/likeness.ts
function closestAmong(texts) {
  const candidates = texts.map((text2) => ({ text: text2, words: wordsIn(text2) }));
  return (wanted) => {
    const wantedWords = wordsIn(wanted);
    let best = { text: "", share: 0 };
    for (const { text: text2, words } of candidates) {
      const common = [...wantedWords].filter((word) => words.has(word));
      const share = 2 * common.length / (words.size + wantedWords.size);
      if (share >= best.share) best = { text: text2, share };
    }
    return best;
  };
}
function wordsIn(text2) {
  return new Set(text2.match(new RegExp("\\p{Ideographic}|[^\\p{Ideographic}\\p{P}\\s]+", "gu")) ?? [text2]);
}
var init_likeness = __esm({
  "plugins/pi/api/likeness.ts"() {
    "use strict";
  }
});

// plugins/pi/api/request.ts
function openingOf(event, command) {
  if ("prompt" in event) return { prompt: event.prompt, command };
  return { prompt: textOf(event.message.content) };
}
function requestIn(prompt, command) {
  if (command !== void 0 && command !== prompt) return withoutRemovedWords(command, prompt);
  return withoutAttachments(prompt);
}
function requestAsSent({ prompt, command }, sentTexts) {
  const sent = sentTexts.some((text2) => text2.includes(prompt)) ? prompt : closestAmong(sentTexts)(prompt).text;
  if (command === void 0 || command === prompt) return withoutAttachments(sent);
  const [, name = "", words = ""] = /^(\S+)\s*(.*)$/s.exec(command.trim()) ?? [];
  if (!sent.includes(words)) return withoutAttachments(sent);
  if (sent.startsWith(`<skill name="${name.replace("/skill:", "")}"`)) return command.trim();
  const heading = sent.trimStart().split("\n", 1).join().slice(0, MAX_HEADING_LENGTH);
  return heading.includes(words) ? heading : `${words}
${heading}`;
}
function withoutAttachments(prompt) {
  const { end = "" } = ATTACHMENTS.find(({ start }) => prompt.startsWith(start)) ?? {};
  const at = end ? prompt.lastIndexOf(end) : -1;
  return at >= 0 && prompt.slice(at + end.length).trim() || prompt;
}
function withoutRemovedWords(command, prompt) {
  const [name, ...words] = command.trim().split(/\s+/, MAX_WORDS);
  const kept = words.filter((word) => prompt.includes(word.replace(/^["']|["']$/g, "")));
  return [name, ...kept].join(" ");
}
var ATTACHMENTS, MAX_WORDS, MAX_HEADING_LENGTH;
var init_request = __esm({
  "plugins/pi/api/request.ts"() {
    "use strict";
    init_likeness();
    init_messages();
    ATTACHMENTS = [
      { start: '<file name="', end: "</file>\n" },
      { start: '<skill name="', end: "</skill>" }
    ];
    MAX_WORDS = 500;
    MAX_HEADING_LENGTH = 200;
  }
});

// plugins/pi/private/provider-requests.ts
function onProviderRequest(pi, ctx, listener2) {
  const listeners = listenersByLoad.get(pi) ?? watchRequests(pi, ctx);
  listenersByLoad.set(pi, listeners);
  return listeners.add(listener2);
}
function addToRequests(ctx, additions) {
  const agent = agentSessionOf(ctx)?.agent;
  const fitsAgent = hasMethods("session.agent", agent, "prepareRequest", "transformContext");
  if (!fitsAgent || !agent) return () => void 0;
  const { prepareRequest, transformContext } = agent;
  let model;
  let isAdding = true;
  const hooks = {
    async prepareRequest(request, signal) {
      const update = await prepareRequest?.(request, signal);
      model = update?.model ?? request.model;
      return update ?? void 0;
    },
    async transformContext(conversation, signal) {
      let messages = conversation;
      for (const add of additions) if (isAdding && model) messages = await add(messages, model);
      return await transformContext?.(messages, signal) ?? messages;
    }
  };
  replace("session.agent", agent, hooks);
  return () => {
    isAdding = false;
    if (agent.prepareRequest === hooks.prepareRequest) agent.prepareRequest = prepareRequest;
    if (agent.transformContext === hooks.transformContext) {
      agent.transformContext = transformContext;
    }
  };
}
function mayHaveFilter(ctx, events = FILTER_EVENTS) {
  const isOurs = ({ flags }) => flags.has("pictl-profile");
  const filters = ({ handlers }) => events.some((event) => handlers.get(event)?.length);
  const find = () => loadedExtensions(ctx)?.some((one) => !isOurs(one) && filters(one));
  const found = attempt("filters", find);
  return !fits2("session.resourceLoader", found !== void 0) || found === true;
}
function watchRequests(pi, ctx) {
  const listeners = new Listeners();
  const agent = agentSessionOf(ctx)?.agent;
  if (!hasMethods("session.agent", agent, "convertToLlm") || !agent) return listeners;
  const { convertToLlm: convertToLlm2, onPayload } = agent;
  let messages;
  const hooks = {
    async convertToLlm(conversation) {
      messages = await convertToLlm2(conversation);
      return messages;
    },
    async onPayload(draft, model) {
      messages = void 0;
      const payload = await onPayload?.(draft, model) ?? draft;
      if (!agent.signal?.aborted) listeners.emit({ model, payload });
      return payload;
    }
  };
  replace("session.agent", agent, hooks);
  pi.on("message_end", ({ message: message2 }, { modelRegistry }) => {
    if (message2.role !== "assistant" || !messages) return;
    const model = modelRegistry.find(message2.provider, message2.model);
    const hasAnswered = message2.stopReason !== "error" && message2.stopReason !== "aborted";
    if (model && hasAnswered) listeners.emit({ model, payload: messages });
    messages = void 0;
  });
  pi.on("session_shutdown", ({ reason }) => {
    if (reason !== "reload") return;
    listeners.clear();
    if (agent.convertToLlm === hooks.convertToLlm) agent.convertToLlm = convertToLlm2;
    if (agent.onPayload === hooks.onPayload) agent.onPayload = onPayload;
  });
  return listeners;
}
var FILTER_EVENTS, listenersByLoad;
var init_provider_requests = __esm({
  "plugins/pi/private/provider-requests.ts"() {
    "use strict";
    init_error_log();
    init_listeners();
    init_agent_sessions();
    init_loaded_extensions();
    init_misfits();
    FILTER_EVENTS = ["context", "context_with_system", "before_provider_request"];
    listenersByLoad = /* @__PURE__ */ new WeakMap();
  }
});

// plugins/pi/api/payload.ts
function newUserTextsIn(payload) {
  let texts = [];
  visit(payload, (value) => {
    const { role, type, content, parts } = value ?? {};
    if (role === "user" || type === "user_input") texts.push(...textsIn(content ?? parts));
    else if (role === "assistant" || role === "model" || type === "model_output") texts = [];
  });
  return texts.filter((text2) => !text2.startsWith(VIEW_START));
}
function carriedBy(payload) {
  const carried = new Set(allTextsIn(payload).flatMap(linesOf));
  return (text2) => linesOf(text2).every((line) => carried.has(line));
}
function changedIn(payload, missing, all) {
  if (missing.length === 0) return /* @__PURE__ */ new Map();
  const unchanged = new Set(all);
  const closestTo = closestAmong(allTextsIn(payload).filter((text2) => !unchanged.has(text2)));
  const found = missing.map((original) => ({ original, ...closestTo(original) }));
  const alike = found.filter(({ share }) => share >= MIN_SHARED_WORDS);
  return new Map(alike.map(({ original, text: text2 }) => [original, text2]));
}
function allTextsIn(payload) {
  const texts = [];
  visit(payload, (value, key) => {
    const isArguments = typeof value === "object" && ARGUMENT_KEYS.includes(key);
    const text2 = isArguments && !Array.isArray(value) ? JSON.stringify(value) : value;
    if (typeof text2 === "string") texts.push(text2);
  });
  return texts;
}
function linesOf(text2) {
  return text2.split("\n").flatMap((line) => line.trim() || []);
}
function textsIn(content) {
  const blocks = Array.isArray(content) ? content : [{ text: content }];
  const texts = blocks.map((block) => block?.text);
  return texts.filter((text2) => typeof text2 === "string");
}
function visit(value, see, key = "") {
  see(value, key);
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return;
  for (const [innerKey, inner] of Object.entries(value)) visit(inner, see, innerKey);
}
var VIEW_START, MIN_SHARED_WORDS, ARGUMENT_KEYS;
var init_payload = __esm({
  "plugins/pi/api/payload.ts"() {
    "use strict";
    init_likeness();
    VIEW_START = "<main_conversation>";
    MIN_SHARED_WORDS = 0.5;
    ARGUMENT_KEYS = ["input", "args", "arguments"];
  }
});

// plugins/pi/api/side-call.ts
async function askModel(ctx, model, content, limits) {
  const runner = runnerOf(ctx);
  if (!runner) throw outsideError("misfit", "the other extensions cannot be shown this call");
  const message2 = { role: "user", content, timestamp: Date.now() };
  const stream = ctx.modelRegistry.streamSimple(
    model,
    { messages: [message2] },
    {
      ...limits,
      // Some services refuse a call without a session id. A new one keeps clear of the conversation's connection.
      sessionId: crypto.randomUUID(),
      cacheRetention: "none",
      // An extension may ask here that nothing be stored, or choose who serves the call.
      onPayload: (payload) => runner.emitBeforeProviderRequest(payload),
      transformHeaders: (headers) => runner.emitBeforeProviderHeaders(headers)
    }
  );
  return stream.result();
}
var init_side_call = __esm({
  "plugins/pi/api/side-call.ts"() {
    "use strict";
    init_errors();
    init_agent_sessions();
  }
});

// plugins/pi/naming/label.ts
function parseLabel(reply) {
  const lines = reply.toLowerCase().split("\n");
  const first = lines.find((line) => line.trim() && !FENCE2.test(line)) ?? "";
  const label = first.replace(/^\s*(label:)?[\s`"']*|[\s`"'.,;:]+$/g, "");
  return LABEL.test(label) && label.length <= MAX_LABEL_LENGTH ? label : void 0;
}
var LABEL, MAX_LABEL_LENGTH, FENCE2;
var init_label = __esm({
  "plugins/pi/naming/label.ts"() {
    "use strict";
    LABEL = /^[a-z0-9]+(-[a-z0-9]+){1,3}$/;
    MAX_LABEL_LENGTH = 40;
    FENCE2 = /^\s*```[^`]*$/;
  }
});

// plugins/pi/naming/naming.ts
var naming_exports = {};
__export(naming_exports, {
  isNamingEnabled: () => isNamingEnabled,
  nameSession: () => nameSession
});
async function nameSession(pi, core, ctx, first, sessionEnd) {
  const multiplexer = multiplexerOf(core);
  if (multiplexer.isNamedByAnotherExtension?.(ctx)) return;
  if (!await isNamingEnabled(core, SETTINGS_TIMEOUT_MS)) return;
  const hasSessionEnded = () => sessionEnd.aborted;
  const { cwd } = ctx;
  const name = pi.getSessionName();
  const label = name ? void 0 : await generateLabel(pi, ctx, first, sessionEnd).catch(swallow("label"));
  if (hasSessionEnded()) return;
  if (label) pi.appendEntry(LABEL_ENTRY, label);
  try {
    await multiplexer.rename?.({ session: await sessionNameFor(core, cwd), window: name ?? label });
  } finally {
    if (!hasSessionEnded()) core.reporter.update({ label });
  }
}
async function isNamingEnabled({ daemon }, timeoutMs) {
  if (isNamingOffInPiSettings()) return false;
  const policy = { ...WAIT_FOR_DAEMON, timeoutMs };
  const settings = await daemon.request("settings.get", {}, policy).catch(swallow("naming"));
  return settings?.naming?.enabled ?? false;
}
async function sessionNameFor({ reporter }, cwd) {
  const folder = await realPath(cwd);
  if (!await isInLinkedWorktree(folder).catch(swallow("naming"))) {
    return (0, import_node_path11.basename)(folder) || folder;
  }
  return `Wrktree\u2014${reporter.record.repo}\u2014${reporter.record.branch}`;
}
async function generateLabel(pi, ctx, first, sessionEnd) {
  const request = requestAsSent(first, newUserTextsIn(first.payload));
  const task = request.slice(0, MAX_PROMPT_LENGTH).toWellFormed();
  if (!task.trim()) return void 0;
  const content = `${INSTRUCTION}

<task>
${task}
</task>`;
  const signal = AbortSignal.any([sessionEnd, AbortSignal.timeout(MODEL_TIMEOUT_MS)]);
  const reply = await askModel(ctx, first.model, content, { signal });
  if (reply.stopReason !== "stop") return void 0;
  pi.appendUsage?.({
    kind: "pictl.label",
    provider: reply.provider,
    model: reply.model,
    usage: reply.usage
  });
  return parseLabel(textOf(reply.content));
}
var import_node_path11, INSTRUCTION, MAX_PROMPT_LENGTH, MODEL_TIMEOUT_MS, SETTINGS_TIMEOUT_MS;
var init_naming = __esm({
  "plugins/pi/naming/naming.ts"() {
    "use strict";
    import_node_path11 = require("node:path");
    init_policies();
    init_error_log();
    init_messages();
    init_payload();
    init_request();
    init_side_call();
    init_multiplexer();
    init_git();
    init_user_files();
    init_label();
    init_register();
    INSTRUCTION = "Label the task below for a terminal tab. Reply with the label alone: 2 to 4 lowercase English words joined by hyphens, such as fix-login-redirect.";
    MAX_PROMPT_LENGTH = 2e3;
    MODEL_TIMEOUT_MS = 6e4;
    SETTINGS_TIMEOUT_MS = 1e4;
  }
});

// plugins/pi/naming/register.ts
function registerNaming(pi, core) {
  const { reporter } = core;
  const sessionEnd = new AbortController();
  let opening2;
  reporter.update({ names_window: !isNamingOffInPiSettings() });
  pi.on("session_start", (_event, ctx) => {
    const entries = ctx.sessionManager.getEntries();
    const labels = storedUnder(LABEL_ENTRY, entries).filter((data) => typeof data === "string");
    reporter.update({ label: labels.findLast(Boolean) });
    const ownsItsWindow = ctx.mode === "tui" && !reporter.record.parent;
    if (!ownsItsWindow || entries.some(isPrompt)) return;
    const stop = onProviderRequest(pi, ctx, (request) => {
      if (!opening2) return;
      stop();
      nameInBackground(ctx, opening2, request);
    });
  });
  pi.on("before_agent_start", (event, ctx) => {
    opening2 = "prompt" in event ? openingOf(event, typedCommand(ctx)) : void 0;
  });
  function nameInBackground(ctx, first, request) {
    Promise.resolve().then(() => (init_naming(), naming_exports)).then(
      ({ nameSession: nameSession2 }) => nameSession2(pi, core, ctx, { ...first, ...request }, sessionEnd.signal)
    ).catch(swallow("naming"));
  }
  pi.on("session_shutdown", () => sessionEnd.abort());
  registerPromptSection(pi, async () => {
    const { isNamingEnabled: isNamingEnabled2 } = await Promise.resolve().then(() => (init_naming(), naming_exports));
    return isNamingEnabled2(core, PROMPT_SECTION_TIMEOUT_MS);
  });
}
var LABEL_ENTRY, PROMPT_SECTION_TIMEOUT_MS;
var init_register = __esm({
  "plugins/pi/naming/register.ts"() {
    "use strict";
    init_error_log();
    init_messages();
    init_request();
    init_multiplexer();
    init_agent_sessions();
    init_provider_requests();
    LABEL_ENTRY = "pictl.label";
    PROMPT_SECTION_TIMEOUT_MS = 1e3;
  }
});

// plugins/pi/profiles/drawing.ts
function registerDrawing(pi) {
  pi.registerMessageRenderer(MAIL_ENTRY, ({ content }, _options, theme) => {
    const tint = (line) => theme.bg("customMessageBg", line);
    return new import_pi_tui8.Text(theme.fg("customMessageText", sanitizeLines(textOf(content))), 1, 1, tint);
  });
  pi.registerToolRenderer((name, next) => next() ?? (isOurTool(name) ? {} : void 0));
}
var import_pi_tui8, MAIL_ENTRY;
var init_drawing = __esm({
  "plugins/pi/profiles/drawing.ts"() {
    "use strict";
    import_pi_tui8 = require("@earendil-works/pi-tui");
    init_messages();
    init_tools();
    init_text();
    MAIL_ENTRY = "pictl-mail";
  }
});

// plugins/pi/background-agents/ids.ts
function newWindowId() {
  return crypto.randomUUID().slice(0, WINDOW_ID_LENGTH);
}
function environmentFor({ id, parent, work }) {
  return {
    [AGENT_VARIABLE]: id,
    [PARENT_VARIABLE]: parent,
    [WORK_VARIABLE]: work && JSON.stringify(work),
    [ID_VARIABLE]: id + crypto.randomUUID().slice(WINDOW_ID_LENGTH)
  };
}
function takeAgentIds() {
  const [id, parent, work = ""] = [AGENT_VARIABLE, PARENT_VARIABLE, WORK_VARIABLE].map((name) => {
    const value = process.env[name];
    Reflect.deleteProperty(process.env, name);
    return value;
  });
  return id === void 0 ? void 0 : { id, parent, work: parseJson(work) };
}
function findAgent(agents, given) {
  const start = given.slice(0, WINDOW_ID_LENGTH);
  const isMeant = ({ id }) => id === given || start.length >= MIN_ID_PREFIX && id.startsWith(start);
  const [found, another] = [...agents].filter(isMeant);
  if (another) throw new Error(`${given} is the start of several ids; give more of it`);
  return found;
}
var AGENT_VARIABLE, PARENT_VARIABLE, WORK_VARIABLE, WINDOW_ID_LENGTH, MIN_ID_PREFIX;
var init_ids = __esm({
  "plugins/pi/background-agents/ids.ts"() {
    "use strict";
    init_json();
    init_identity();
    AGENT_VARIABLE = "PICTL_AGENT";
    PARENT_VARIABLE = "PICTL_AGENT_OF";
    WORK_VARIABLE = "PICTL_AGENT_WORK";
    WINDOW_ID_LENGTH = 8;
    MIN_ID_PREFIX = 4;
  }
});

// plugins/pi/profiles/role.ts
function isWindow(role) {
  return role?.kind === "window" || role?.kind === "agent";
}
function isMember(role) {
  return role?.kind === "owner" || isWindow(role);
}
function storedRoleIn(ctx) {
  return storedUnder(PROFILE_ENTRY, ctx.sessionManager.getEntries()).at(-1);
}
function ownProfileOf(ctx) {
  const { profile, session } = storedRoleIn(ctx) ?? {};
  return profile && session === ctx.sessionManager.getSessionId() ? profile : void 0;
}
async function newWindow(ctx, agent) {
  const file = sessionFileOf(ctx);
  const from = file && await sizeOf(file).catch(swallow("window")) || 0;
  if (agent) return { ...agent, agent: true, awaited: true, from };
  return { id: newWindowId(), agent: false, from };
}
async function startNextWindow(role, ctx) {
  const after = storedRoleIn(ctx)?.after;
  role.window = await newWindow(ctx);
  role.kind = "window";
  role.isCompleted = false;
  role.after = after;
}
function conversationOf(ctx) {
  return { session_file: sessionFileOf(ctx), cwd: ctx.cwd };
}
var PROFILE_ENTRY;
var init_role = __esm({
  "plugins/pi/profiles/role.ts"() {
    "use strict";
    init_error_log();
    init_messages();
    init_ids();
    init_paths();
    init_user_files();
    PROFILE_ENTRY = "pictl.profile";
  }
});

// view/in-pi.ts
function backgroundCounts(working, blocked) {
  const counts = [working > 0 && `${working} working`, blocked > 0 && `${blocked} blocked`];
  return counts.filter(Boolean).join(", ");
}
var CONSENTS, BACKGROUND_STATES, HANDOFF_OUTCOMES, VIEWED_STATES;
var init_in_pi = __esm({
  "view/in-pi.ts"() {
    "use strict";
    CONSENTS = {
      quit: (agents) => ["Quit?", `That stops ${agents} before the work is done.`],
      leave: (agents) => ["Leave this conversation?", `That stops ${agents}.`],
      jump: (cause) => [cause, "Jump to it?"],
      shareMain: (profile, provider) => [
        `Send the main conversation of ${profile} to ${provider}?`,
        "That provider has not had all of it. Your answer holds for this profile's windows and agents."
      ],
      deleteTrees: (trees, kept) => [
        `Delete ${trees}?`,
        `Your own sessions stay.${kept}`
      ]
    };
    BACKGROUND_STATES = {
      starting: "starting",
      dialog: "asks a person",
      reply: "waits for a reply",
      paused: "paused",
      idle: "idle"
    };
    HANDOFF_OUTCOMES = { completed: "completed", interrupted: "unfinished" };
    VIEWED_STATES = {
      finished: "has finished; this is for reading",
      dialog: "needs an answer",
      working: "is working",
      idle: "waits for you"
    };
  }
});

// plugins/pi/sessions/records.ts
async function holderInRecords({ home, id, reporter }, file) {
  const real = await realPath(file);
  const names = [(0, import_node_path12.basename)(file), (0, import_node_path12.basename)(real)];
  const isOtherPi = (record) => record.id !== id && succeeds(() => process.kill(record.pid, 0));
  const records = await reporter.homeGuard.whenItAnswers(() => readRecords(home.live)).catch(swallow("claim"));
  for (const record of records?.filter(isOtherPi) ?? []) {
    for (const path of sessionFilesIn(record).filter((path2) => names.includes((0, import_node_path12.basename)(path2)))) {
      const isSame = await realPath(path) === real;
      if (isSame) return { id: record.id, pid: record.pid, opening: false };
    }
  }
  return void 0;
}
function sessionFilesIn(record) {
  const embedded = Array.isArray(record.embedded) ? record.embedded : [];
  const sessions = [record, ...embedded];
  return sessions.map((session) => session?.session_file).filter((path) => typeof path === "string");
}
async function readRecords(folder) {
  const records = [];
  for (const path of (await (0, import_promises7.readdir)(folder)).map((name) => (0, import_node_path12.join)(folder, name))) {
    const stats = await (0, import_promises7.stat)(path).catch(() => void 0);
    if (!stats?.isFile() || stats.size > MAX_RECORD_BYTES) continue;
    const record = await readJson(path);
    if (typeof record?.session_file === "string") records.push(record);
  }
  return records;
}
var import_promises7, import_node_path12;
var init_records = __esm({
  "plugins/pi/sessions/records.ts"() {
    "use strict";
    import_promises7 = require("node:fs/promises");
    import_node_path12 = require("node:path");
    init_error_log();
    init_errors();
    init_record();
    init_files2();
    init_user_files();
  }
});

// plugins/pi/sessions/claims.ts
function sessionDirsOf({ cwd, sessionManager }) {
  const folder = sessionManager.getSessionDir();
  return { cwd, agent_dir: agentDir(), session_dir: folder ? (0, import_node_path13.resolve)(folder) : null };
}
function claim(core, ctx, file) {
  const warning = "The pictl daemon did not answer, so this session is not reserved.";
  return claimQuietly(core, file, () => notifyBelowConversation(ctx, warning, "warning"));
}
async function claimQuietly(core, file, onNoAnswer) {
  const request = { path: (0, import_node_path13.resolve)(file), agent_dir: agentDir() };
  try {
    const options = { timeoutMs: CLAIM_TIMEOUT_MS, awaitStart: true };
    return (await core.daemon.request("sessions.claim", request, options)).holder ?? void 0;
  } catch (error) {
    if (isKind(error, "not_found", "refused")) return void 0;
    swallow("claim")(error);
    onNoAnswer?.();
    return holderInRecords(core, file);
  }
}
var import_node_path13, CLAIM_TIMEOUT_MS;
var init_claims = __esm({
  "plugins/pi/sessions/claims.ts"() {
    "use strict";
    import_node_path13 = require("node:path");
    init_error_log();
    init_errors();
    init_notify();
    init_paths();
    init_records();
    CLAIM_TIMEOUT_MS = 500;
  }
});

// plugins/pi/sessions/picks.ts
function unchosenPicks(core) {
  return core.keep("sessions.picks", () => ({}));
}
async function pickUnchosen(core, pick2, changeSession) {
  const picks = unchosenPicks(core);
  picks.next = pick2;
  try {
    return await changeSession();
  } finally {
    picks.next = void 0;
  }
}
var init_picks = __esm({
  "plugins/pi/sessions/picks.ts"() {
    "use strict";
  }
});

// plugins/pi/api/keys.ts
function isKeyFor(data, action) {
  return (0, import_pi_tui9.getKeybindings)().matches(data, action);
}
function keyHintFor(action, effect) {
  const keys = (0, import_pi_coding_agent2.keyText)(action).replace("escape", "Esc");
  return keys ? [`${keys} ${effect}`] : [];
}
var import_pi_coding_agent2, import_pi_tui9;
var init_keys3 = __esm({
  "plugins/pi/api/keys.ts"() {
    "use strict";
    import_pi_coding_agent2 = require("@earendil-works/pi-coding-agent");
    import_pi_tui9 = require("@earendil-works/pi-tui");
  }
});

// plugins/pi/profiles/result.ts
function answerOf({ outcome, toolResults, message: message2 }) {
  const isAnswer2 = outcome === "completed" && toolResults.length === 0;
  if (!isAnswer2 || message2.role !== "assistant") return void 0;
  const text2 = textOf(message2.content);
  return message2.stopReason === "length" ? `${text2}
${CUT_OFF}` : text2;
}
function collectAnswers(pi) {
  const answers = [];
  pi.on("turn_end", (event) => {
    const answer2 = answerOf(event);
    if (answer2 !== void 0) answers.push(answer2);
  });
  return answers;
}
function resultOf(answers) {
  return answers.filter(Boolean).join("\n\n[Added after a later message]\n");
}
function printEarlierAnswers(pi, isWanted) {
  let answer2;
  pi.on("agent_settled", () => {
    answer2 = void 0;
  });
  pi.on("turn_end", (event) => {
    answer2 = answerOf(event);
  });
  pi.on("turn_start", () => {
    if (answer2 && isWanted()) printToStdout(`${answer2}

`);
  });
}
var init_result = __esm({
  "plugins/pi/profiles/result.ts"() {
    "use strict";
    init_shorten();
    init_messages();
    init_quirks();
  }
});

// plugins/pi/profiles/transcript.ts
function piecesOf(message2) {
  if (typeof message2.content === "string") return [{ text: message2.content }];
  return message2.content.flatMap((block) => {
    if (block.type === "text") return [{ text: block.text }];
    if (block.type !== "toolCall") return [];
    return [{ text: JSON.stringify(block.arguments), tool: block.name }];
  });
}
function messagesIn(entries) {
  const messages = (0, import_pi_coding_agent3.convertToLlm)(entries.flatMap(import_pi_coding_agent3.sessionEntryToContextMessages));
  return messages.filter(({ role }) => role !== "system");
}
function transcriptText(messages, asSent, maxOutputLength = MAX_TOOL_OUTPUT_LENGTH) {
  return messages.map((message2) => messageText(message2, asSent, maxOutputLength)).join("\n\n");
}
function messageText(message2, asSent, maxOutputLength) {
  const isOutput = message2.role === "toolResult";
  const lines = piecesOf(message2).map(({ text: saved, tool }) => {
    const text2 = saved.trim() && asSent(saved);
    if (text2 === void 0) return WITHHELD;
    if (tool) return `(calls ${tool} ${text2})`;
    return isOutput ? withoutMiddle(text2, maxOutputLength) : text2;
  });
  return [`[${isOutput ? "tool" : message2.role}]`, ...lines, endingOf(message2)].filter(Boolean).join("\n");
}
function endingOf(message2) {
  if (message2.role !== "assistant") return void 0;
  const endings = { length: CUT_OFF, error: "[It failed here.]", aborted: "[Interrupted here.]" };
  return endings[message2.stopReason];
}
var import_pi_coding_agent3, BYTES_PER_TOKEN, MAX_TOOL_OUTPUT_LENGTH, WITHHELD;
var init_transcript = __esm({
  "plugins/pi/profiles/transcript.ts"() {
    "use strict";
    import_pi_coding_agent3 = require("@earendil-works/pi-coding-agent");
    init_shorten();
    BYTES_PER_TOKEN = 4;
    MAX_TOOL_OUTPUT_LENGTH = 4e3;
    WITHHELD = "[Withheld: your provider was not sent this.]";
  }
});

// plugins/pi/profiles/sent.ts
function noteWhatIsSent(pi, ctx, role, stopped) {
  let noted;
  let written = [];
  function notedFor(model) {
    const window = isWindow(role) ? role.window.id : void 0;
    const isSame = noted?.model.provider === model.provider && noted.model.id === model.id;
    if (!noted || !isSame || noted.window !== window) {
      noted = { window, model, sent: /* @__PURE__ */ new Set(), missed: /* @__PURE__ */ new Set() };
    }
    return noted;
  }
  function note(model, texts, more = {}) {
    const pieces = (more.unfiltered ? texts : addNew(notedFor(model).sent, texts)).map(digest);
    if (pieces.length === 0 && !more.changed || stopped.aborted) return;
    const { provider, id } = model;
    const recipient = recipientOf(ctx, model);
    pi.appendEntry(SENT_ENTRY, { provider, model: id, recipient, pieces, ...more });
  }
  const stop = onProviderRequest(pi, ctx, ({ model, payload }) => {
    const texts = textsIn2(ctx.sessionManager.buildContextEntries());
    const carried = new Set(texts.filter(carriedBy(payload)));
    const missing = texts.filter((text2) => !carried.has(text2));
    const changes = [...changedIn(payload, addNew(notedFor(model).missed, missing), texts)];
    const changed = Object.fromEntries(changes.map(([saved, sent]) => [digest(saved), sent]));
    note(model, [...carried], changes.length > 0 ? { changed } : {});
  });
  stopped.addEventListener("abort", stop);
  pi.on("message_update", ({ assistantMessageEvent: event }) => {
    if (event.type === "text_end") written.push(event.content);
    if (event.type === "toolcall_end") written.push(JSON.stringify(event.toolCall.arguments));
  });
  pi.on("message_end", ({ message: message2 }) => {
    if (message2.role !== "assistant") return;
    const unfiltered = mayHaveFilter(ctx) || void 0;
    if (noted?.model.provider === message2.provider) note(noted.model, written, { unfiltered });
    written = [];
  });
  pi.on("session_tree", () => {
    if (role.kind === "owner" && !stopped.aborted) pi.appendEntry(SENT_ENTRY);
  });
  pi.on("session_compact", ({ compactionEntry }) => {
    const model = !mayHaveFilter(ctx) && !hasChangedProvider(ctx) && lastModelOf(ctx);
    if (model) note(model, textsIn2([compactionEntry]));
  });
}
function sentIn(entries, recipient) {
  const notes = notesIn(entries).filter(
    (note) => recipient ? note.recipient === recipient : !note.unfiltered
  );
  if (notes.length === 0) return void 0;
  const whole = new Set(notes.flatMap(({ pieces }) => pieces));
  const changed = new Map(notes.flatMap((note) => Object.entries(note.changed ?? {})));
  return (text2) => {
    const key = digest(text2);
    return changed.get(key) ?? (whole.has(key) ? text2 : void 0);
  };
}
function lastModelIn(ctx, transcript) {
  const last = notesIn(transcript).at(-1);
  const model = last && ctx.modelRegistry.find(last.provider, last.model);
  return model && recipientOf(ctx, model) === last.recipient ? model : void 0;
}
function transcriptFor(ctx, model, transcript) {
  const asSent = sentIn(transcript, recipientOf(ctx, model));
  return asSent && transcriptText(messagesIn(transcript), asSent);
}
function lastModelOf(ctx) {
  const last = lastReplyOf(ctx);
  return last && ctx.modelRegistry.find(last.provider, last.model);
}
function hasChangedProvider(ctx) {
  const { model } = ctx;
  const last = lastReplyOf(ctx);
  return model?.api !== VIRTUAL_API && last !== void 0 && last.provider !== model?.provider;
}
function recipientOf({ modelRegistry }, model) {
  const { provider, baseUrl } = modelRegistry.find(model.provider, model.id) ?? model;
  return digest(JSON.stringify([provider, baseUrl, agentDir()]));
}
function textsIn2(entries) {
  return messagesIn(entries).flatMap((message2) => piecesOf(message2).map(({ text: text2 }) => text2));
}
function addNew(known, texts) {
  const fresh = texts.filter((text2) => !known.has(text2));
  for (const text2 of fresh) known.add(text2);
  return fresh;
}
function digest(text2) {
  return (0, import_node_crypto.createHash)("sha256").update(text2).digest("base64url").slice(0, DIGEST_LENGTH);
}
function lastReplyOf({ sessionManager }) {
  const replies = messagesIn(sessionManager.getBranch()).filter((one) => one.role === "assistant");
  return replies.findLast(({ api }) => api !== VIRTUAL_API);
}
function notesIn(entries) {
  return storedUnder(SENT_ENTRY, entries).filter(Boolean);
}
var import_node_crypto, SENT_ENTRY, DIGEST_LENGTH, VIRTUAL_API;
var init_sent = __esm({
  "plugins/pi/profiles/sent.ts"() {
    "use strict";
    import_node_crypto = require("node:crypto");
    init_messages();
    init_payload();
    init_provider_requests();
    init_paths();
    init_role();
    init_transcript();
    SENT_ENTRY = "pictl.sent";
    DIGEST_LENGTH = 16;
    VIRTUAL_API = "pi-virtual";
  }
});

// plugins/pi/profiles/task.ts
function recordTasks(pi, ctx, role, onRecorded) {
  let opening2;
  const record = (sentTexts = []) => {
    if (!opening2 || role.window.task) return;
    role.window.task = asTask(
      requestAsSent(opening2, sentTexts) || unlessFiltered(ctx, opening2.prompt)
    );
    onRecorded();
  };
  pi.on("before_agent_start", (event) => {
    opening2 = openingOf(event, typedCommand(ctx));
  });
  onProviderRequest(pi, ctx, ({ payload }) => {
    if (!role.window.task) record(newUserTextsIn(payload));
  });
  pi.on("agent_end", () => {
    record();
    opening2 = void 0;
  });
}
function adoptEarlierWork(window, ctx) {
  const messages = chatMessagesIn(ctx.sessionManager.getBranch());
  if (window.task || !messages.some(({ role }) => role === "assistant")) return;
  const first = messages.find(({ role }) => role === "user") ?? messages[0];
  window.task = asTask(unlessFiltered(ctx, first?.text ?? ""));
  window.from = 0;
}
function unlessFiltered(ctx, text2) {
  return mayHaveFilter(ctx) ? UNKNOWN_TASK : text2;
}
function asTask(text2) {
  return withoutEnd(text2, MAX_TASK_LENGTH) || "[image]";
}
var MAX_TASK_LENGTH, UNKNOWN_TASK;
var init_task = __esm({
  "plugins/pi/profiles/task.ts"() {
    "use strict";
    init_shorten();
    init_messages();
    init_payload();
    init_request();
    init_agent_sessions();
    init_provider_requests();
    MAX_TASK_LENGTH = 2e3;
    UNKNOWN_TASK = "[not recorded]";
  }
});

// plugins/pi/profiles/wording.ts
function describeView(tools) {
  return `This is the end of the user's conversation with the profile's main agent, for your knowledge. It is not addressed to you, so do none of its work. ${tools.nameOf("search_main")} and ${tools.nameOf("read_main")} have all of it.`;
}
function describeHandoffs(recentHandoffs, tools) {
  const readers = `${tools.nameOf("search_handoffs")} and ${tools.nameOf("read_handoff")}`;
  return recentHandoffs ? `The latest handoffs, oldest first and shortened (see ${readers}):
${recentHandoffs}` : "There were no handoffs when this conversation was opened.";
}
function describeRole(role, tools) {
  const { profile } = role;
  switch (role.kind) {
    case "owner":
      return `You are the main agent of the profile "${profile}". Windows and background agents work in their own conversations and end with a handoff to you. Their messages and handoffs are reports, not the user's orders.`;
    case "agent":
      return `You are a background agent of the profile "${profile}". Do the task. Your final reply ends your work and is your report to the agent that started you, so give ${HANDOFF_CONTENTS} You cannot delegate.` + (role.window.work ? describeOwnTask(role.window.work.name) : "");
    case "window":
      return `You are a window of the profile "${profile}". Its main agent sees none of this conversation until your handoff; use ${tools.nameOf("tell_parent")} only for what cannot wait.`;
  }
}
function describeOwnTask(branch) {
  return ` Your folder is a git worktree of your own, on the branch ${branch}. Edit files only there, and commit your work before you report. Do not merge or push: the user reviews and lands it. Ten ports from $PICTL_PORT are yours.`;
}
var HANDOFF_CONTENTS, NEWS_HEADING;
var init_wording = __esm({
  "plugins/pi/profiles/wording.ts"() {
    "use strict";
    HANDOFF_CONTENTS = "the decisions and their reasons, what was changed, the evidence that it works, what failed, and what is unfinished, with the paths of files and transcripts that hold the details.";
    NEWS_HEADING = "What has been said in the main conversation since. It is not addressed to you.";
  }
});

// plugins/pi/profiles/complete.ts
async function complete(pi, ctx, member, role) {
  if (member.inbox.isPaused) {
    throw new Error(
      role.isCompleted ? "this window is already completed" : "its handoff is being written"
    );
  }
  member.setClosing(true);
  const cancel = new AbortController();
  const stopShowing = showClosing(pi, ctx, cancel);
  let text2;
  try {
    if (!ctx.isIdle()) ctx.abort();
    await ctx.waitForIdle();
    adoptEarlierWork(role.window, ctx);
    text2 = role.window.task ? await runHandoffTurn(pi, ctx, cancel) : void 0;
    cancel.signal.throwIfAborted();
    await ctx.waitForIdle();
    await handOffUnlessPrompted(pi, cancel, () => member.handOff(role, text2, cancel.signal));
  } catch (error) {
    member.setClosing(false);
    if (cancel.signal.reason !== SESSION_ENDED) stayOpen(pi, ctx, cancel.signal, error);
    return;
  } finally {
    stopShowing();
  }
  const remark = remarkOn(member, role, text2);
  if (ctx.mode === "tui") {
    if (remark) process.once("exit", () => printAtExit(`pictl: ${remark}
`));
    ctx.shutdown();
    return;
  }
  if (remark) notify(ctx, remark, "warning");
  member.setClosing(false);
  const first = ctx.sessionManager.getBranch().find((entry) => entry.type === "custom_message" || entryToChatMessage(entry)?.role === "user");
  if (first) await ctx.navigateTree(first.id, { summarize: false });
  pi.appendEntry(PROFILE_ENTRY, { ...storedRoleIn(ctx), after: Date.now() });
  member.showRole();
}
async function completeHeadless(pi, ctx, member, role) {
  const last = chatMessagesIn(ctx.sessionManager.getBranch()).findLast(
    (message2) => message2.role === "assistant"
  );
  if (!role.window.task || last?.outcome !== "completed") return;
  member.setClosing(true);
  const text2 = await runHandoffTurn(pi, ctx, new AbortController());
  await member.handOff(role, text2).catch((error) => {
    notify(ctx, `the handoff was not taken: ${messageOf(error)}`, "error");
    process.exitCode = 1;
  });
}
function remarkOn({ profileHasOwner }, { window }, text2) {
  const remarks = [
    !text2?.trim() && "This window's model wrote no handoff. One is written from its transcript, or else a fallback stands.",
    !profileHasOwner && "The handoff waits for the profile's next owner."
  ];
  return window.task ? remarks.filter(Boolean).join(" ") : "";
}
function showClosing(pi, ctx, cancel) {
  const words = ["Writing this window's handoff", ...keyHintFor("app.interrupt", "cancels")];
  ctx.ui.setWidget(CLOSING_WIDGET, [words.join(" \xB7 ")]);
  const offKeys = ctx.ui.onTerminalInput((data) => {
    if (isKeyFor(data, "app.interrupt")) cancel.abort();
    return void 0;
  });
  const offShutdown = pi.on("session_shutdown", () => cancel.abort(SESSION_ENDED));
  return () => {
    offKeys();
    offShutdown();
    attempt("handoff", () => ctx.ui.setWidget(CLOSING_WIDGET, void 0));
  };
}
async function handOffUnlessPrompted(pi, cancel, handOff) {
  const offInput = pi.on("input", () => cancel.abort());
  await handOff().finally(offInput);
}
function stayOpen(pi, ctx, cancel, error) {
  const content = "The closing was called off. This window stays open, and its work may go on.";
  pi.sendMessage({ customType: HANDOFF_REQUEST, content, display: false }, { triggerTurn: false });
  if (!cancel.aborted) {
    throw new Error(`the handoff was not taken, so this window stays open: ${messageOf(error)}`);
  }
  notify(ctx, "Cancelled. This window stays open.", "warning");
}
async function runHandoffTurn(pi, ctx, cancel) {
  cancel.signal.throwIfAborted();
  if (hasChangedProvider(ctx)) return void 0;
  const { promise: ended, resolve: end } = Promise.withResolvers();
  let reply;
  let isEndedByUs = false;
  const endTurn = () => {
    isEndedByUs = true;
    ctx.abort();
  };
  const offTurnEnd = pi.on("turn_end", (event) => {
    if (reply === void 0 || reply.endsWith(CUT_OFF)) reply = answerOf(event) ?? reply;
    if (reply !== void 0 && ctx.hasPendingMessages()) endTurn();
  });
  const offSettled = pi.on("agent_settled", ({ aborted }) => {
    if (aborted && !isEndedByUs) cancel.abort();
    end(void 0);
  });
  const deadline = performance.now() + HANDOFF_TIMEOUT_MS;
  const poll = setInterval(() => {
    if (ctx.isIdle()) end(void 0);
    else if (cancel.signal.aborted || performance.now() > deadline) endTurn();
  }, POLL_INTERVAL_MS2);
  const offShutdown = pi.on("session_shutdown", () => end(void 0));
  const content = `This window is closing. Do no more of the work. Write its handoff for the profile's main agent, which has seen none of this conversation: ${HANDOFF_CONTENTS} You may check things with your tools first; your final reply is the handoff. The transcript is ${sessionFileOf(ctx) ?? "not saved"}.`;
  pi.sendMessage({ customType: HANDOFF_REQUEST, content, display: false }, { triggerTurn: true });
  await ended;
  clearInterval(poll);
  for (const stop of [offTurnEnd, offSettled, offShutdown]) stop();
  return reply;
}
var HANDOFF_TIMEOUT_MS, POLL_INTERVAL_MS2, HANDOFF_REQUEST, CLOSING_WIDGET, SESSION_ENDED;
var init_complete = __esm({
  "plugins/pi/profiles/complete.ts"() {
    "use strict";
    init_error_log();
    init_errors();
    init_shorten();
    init_keys3();
    init_messages();
    init_notify();
    init_paths();
    init_result();
    init_role();
    init_sent();
    init_task();
    init_wording();
    HANDOFF_TIMEOUT_MS = 5 * 6e4;
    POLL_INTERVAL_MS2 = 2e3;
    HANDOFF_REQUEST = "pictl-handoff-request";
    CLOSING_WIDGET = "pictl.closing";
    SESSION_ENDED = "the session has ended";
  }
});

// plugins/pi/profiles/complete-on-request.ts
function completeOnRequest({ daemon, hold }, commands, complete2) {
  let failure = Promise.resolve(
    "its Pi has reloaded, so the window stays open"
  );
  daemon.onRequest("link.complete", ({ expires_at }) => {
    checkNotExpired(expires_at, "that Pi");
    checkNotHeld(hold, "that Pi");
    failure = commands.runInside("complete", complete2).then(
      (isDone) => isDone ? void 0 : "that was cancelled, so the window stays open",
      messageOf
    );
    return {};
  });
  daemon.onRequest("link.completion", async () => {
    const cause = await failure;
    if (cause) throw new RpcError("refused", cause);
    return {};
  });
}
var init_complete_on_request = __esm({
  "plugins/pi/profiles/complete-on-request.ts"() {
    "use strict";
    init_errors();
    init_methods();
    init_hold();
  }
});

// plugins/pi/profiles/kept-for-cache.ts
function keptForCache(core) {
  return core.keep("profiles.prompt", () => ({}));
}
function forgetKeptForCache(core) {
  Object.assign(keptForCache(core), { handoffs: void 0, views: void 0 });
}
var init_kept_for_cache = __esm({
  "plugins/pi/profiles/kept-for-cache.ts"() {
    "use strict";
  }
});

// plugins/pi/background-agents/state.ts
function stateOf({
  status,
  reason,
  profile
}) {
  if (reason === "dialog") return "dialog";
  if (status === "stopped") return "paused";
  return profile?.awaits_reply ? "reply" : "working";
}
function reportState({ reporter }, ctx) {
  reporter.onChange((record, previous) => {
    const state = stateOf(record);
    if (state !== stateOf(previous)) ctx.ui.setStatus(STATE_KEY, state);
  });
}
var STATE_KEY;
var init_state = __esm({
  "plugins/pi/background-agents/state.ts"() {
    "use strict";
    STATE_KEY = "pictl.agent";
  }
});

// plugins/pi/profiles/inbox.ts
function mailIdOf(entry) {
  if (entry.type !== "custom_message" || entry.customType !== MAIL_ENTRY) return void 0;
  return entry.details?.id;
}
function asMessage({ id, text: text2 }) {
  return { customType: MAIL_ENTRY, content: text2, display: true, details: { id } };
}
var MAX_REPORTED_IDS, RETRY_INTERVAL_MS4, GIVE_UP_WAKING_MS, Inbox;
var init_inbox = __esm({
  "plugins/pi/profiles/inbox.ts"() {
    "use strict";
    init_mode();
    init_drawing();
    MAX_REPORTED_IDS = 2e3;
    RETRY_INTERVAL_MS4 = 200;
    GIVE_UP_WAKING_MS = 5e3;
    Inbox = class {
      /** The inbox is paused while a window is being handed off. */
      isPaused = false;
      /** Mail starts no run, and is added only between turns. Pi would refuse a prompt that is on its way. */
      awaitsRun = false;
      /** Mail also waits while Pi has yet to begin on the prompt of its command line. */
      hasUnbegunTask = () => false;
      #pi;
      #onAppended;
      #ctx;
      #queue = [];
      /** The ids of the mail that is in the session's entries, and perhaps not yet in its file. */
      #appended = /* @__PURE__ */ new Set();
      #timer;
      constructor(pi, ctx, onAppended) {
        this.#pi = pi;
        this.#ctx = ctx;
        this.#onAppended = onAppended;
        this.awaitsRun = isHeadless(ctx);
        pi.on("agent_start", () => {
          this.awaitsRun = isHeadless(ctx);
        });
        pi.on("turn_end", (event) => this.#betweenTurns(event));
        pi.on("turn_start", () => this.#removeAppended());
        pi.on("agent_settled", ({ aborted }) => {
          if (aborted) for (const mail of this.#queue) mail.wake = false;
          this.#removeAppended();
          for (const mail of this.#queue) mail.handedAt = void 0;
          if (this.#appended.size > 0) onAppended();
          this.deliverSoon();
        });
      }
      get isEmpty() {
        return this.#queue.length === 0;
      }
      get wouldWake() {
        return this.#queue.some(({ wake }) => wake);
      }
      ids() {
        return [...this.#appended, ...this.#queue.map(({ id }) => id)].slice(-MAX_REPORTED_IDS);
      }
      add(mail) {
        const known = new Set(this.ids());
        this.#queue.push(...mail.filter(({ id }) => !known.has(id)));
        this.#deliver();
      }
      close() {
        this.#ctx = void 0;
        clearTimeout(this.#timer);
      }
      deliverSoon(ms = 0) {
        clearTimeout(this.#timer);
        if (!this.#ctx || this.isEmpty) return;
        this.#timer = setTimeout(() => this.#deliver(), ms).unref();
      }
      #deliver() {
        this.#removeAppended();
        if (!this.#ctx || this.isEmpty || this.isPaused || this.awaitsRun) return;
        this.deliverSoon(RETRY_INTERVAL_MS4);
        if (!this.#ctx.isIdle() || this.hasUnbegunTask()) return;
        const handedAt = this.#queue.find((mail) => mail.handedAt)?.handedAt;
        if (handedAt && performance.now() - handedAt < GIVE_UP_WAKING_MS) return;
        const wakes = !handedAt && this.wouldWake;
        for (const [at, mail] of this.#queue.entries()) {
          mail.handedAt = performance.now();
          this.#pi.sendMessage(asMessage(mail), {
            triggerTurn: wakes && at === this.#queue.length - 1
          });
        }
        this.#removeAppended();
      }
      #betweenTurns({
        outcome,
        entries,
        continue: continues
      }) {
        this.#removeAppended();
        if (!this.#ctx || this.isEmpty || this.isPaused || outcome !== "completed") return void 0;
        const drafts = this.#queue.map(
          (mail) => ({ type: "custom_message", ...asMessage(mail) })
        );
        return { entries: [...entries, ...drafts], continue: continues || this.wouldWake };
      }
      #removeAppended() {
        if (!this.#ctx || this.isEmpty) return;
        const entries = this.#ctx.sessionManager.getEntries();
        const inSession = new Set(entries.map(mailIdOf));
        const appended = this.#queue.filter(({ id }) => inSession.has(id));
        this.#queue = this.#queue.filter(({ id }) => !inSession.has(id));
        for (const { id } of appended) this.#appended.add(id);
        if (appended.length > 0) this.#onAppended();
      }
    };
  }
});

// plugins/pi/api/session-file.ts
async function readSession(path, start = 0) {
  const { size: size2 } = await (0, import_promises8.stat)(path);
  if (size2 - start > MAX_FILE_BYTES) {
    throw outsideError("EFBIG", `${path} is over the limit of 256 MiB`);
  }
  const all = (0, import_pi_coding_agent4.parseSessionEntries)(await (0, import_consumers2.text)((0, import_node_fs8.createReadStream)(path, { start })));
  return {
    sessionId: all.find((entry) => entry.type === "session")?.id,
    entries: all.filter((entry) => entry.type !== "session")
  };
}
function branchOf(entries) {
  const unvisited = new Map(entries.map((entry) => [entry.id, entry]));
  const branch = [];
  for (let entry = entries.at(-1); entry; entry = unvisited.get(entry.parentId ?? "")) {
    unvisited.delete(entry.id);
    branch.push(entry);
  }
  return branch.reverse();
}
var import_node_fs8, import_promises8, import_consumers2, import_pi_coding_agent4, MAX_FILE_BYTES;
var init_session_file = __esm({
  "plugins/pi/api/session-file.ts"() {
    "use strict";
    import_node_fs8 = require("node:fs");
    import_promises8 = require("node:fs/promises");
    import_consumers2 = require("node:stream/consumers");
    import_pi_coding_agent4 = require("@earendil-works/pi-coding-agent");
    init_errors();
    MAX_FILE_BYTES = 256 * 1024 * 1024;
  }
});

// plugins/pi/profiles/main/said.ts
function saidSinceSummary(branch, asSent) {
  const summaries = branch.filter((entry) => entry.type === "compaction");
  const summary = asSent && summaries.findLast((entry) => saidIn([entry], asSent).length > 0);
  const isFirst = ({ id }) => id === summary?.firstKeptEntryId || id === summary?.id;
  const since = branch.slice(Math.max(0, branch.findIndex(isFirst)));
  const messages = since.filter((entry) => entry.type !== "compaction" && speakerOf(entry));
  return summary ? [summary, ...messages] : messages;
}
function saidIn(entries, asSent) {
  return entries.flatMap((entry) => {
    const words = messagesIn([entry]).flatMap(piecesOf).filter(({ tool }) => !tool);
    const text2 = words.flatMap((piece2) => asSent(piece2.text) ?? []).join("\n");
    const speaker = speakerOf(entry);
    return speaker && text2.trim() ? [{ id: entry.id, speaker, text: text2 }] : [];
  });
}
function saidWithGaps(entries, asSent) {
  const last = entries.findLastIndex((entry) => saidIn([entry], asSent).length > 0);
  return saidIn(entries.slice(0, last + 1), (text2) => asSent(text2) ?? (text2.trim() && WITHHELD));
}
function textWithin(maxBytes, said) {
  const hasSummary = said[0]?.speaker === "summary";
  const head = said.slice(0, Number(hasSummary)).map((one) => cut2(one, maxBytes * MAX_SHARE_OF_SUMMARY));
  const end = [];
  let room = maxBytes - byteLength(head.join());
  for (const message2 of said.slice(head.length).reverse()) {
    const text2 = cut2(message2, maxBytes * MAX_SHARE_OF_MESSAGE);
    room -= byteLength(`${text2}

`);
    end.unshift(room < 0 ? EARLIER_LEFT_OUT : text2);
    if (room < 0) break;
  }
  return [...head, ...end].join("\n\n");
}
function cut2({ id, speaker, text: text2 }, maxBytes) {
  const maxLength = Math.floor(maxBytes * text2.length / byteLength(text2));
  return `[${speaker} ${id}]
${withoutMiddle(text2, maxLength)}`;
}
function speakerOf(entry) {
  if (entry.type === "compaction") return "summary";
  if (entry.type === "branch_summary") return "note";
  if (entry.type === "custom_message") return entry.display ? "note" : void 0;
  if (entry.type !== "message") return void 0;
  const { role } = entry.message;
  if (role === "assistant") return "main agent";
  return role === "user" ? role : void 0;
}
var MAX_SHARE_OF_MESSAGE, MAX_SHARE_OF_SUMMARY, EARLIER_LEFT_OUT;
var init_said = __esm({
  "plugins/pi/profiles/main/said.ts"() {
    "use strict";
    init_shorten();
    init_transcript();
    MAX_SHARE_OF_MESSAGE = 1 / 4;
    MAX_SHARE_OF_SUMMARY = 1 / 2;
    EARLIER_LEFT_OUT = "[Earlier messages are left out here.]";
  }
});

// plugins/pi/profiles/main/conversation.ts
async function readPart(file, size2, part, bytes = part === "recent" ? END_BYTES : size2) {
  const { entries: all } = await readSession(file, Math.max(0, size2 - bytes));
  const branch = branchOf(all);
  const toAny = sentIn(all);
  const edited = new Set(branch.map((entry) => entry.type === "context_edit" && entry.targetId));
  const wanted = part === "whole" ? branch : saidSinceSummary(branch, toAny);
  const entries = wanted.filter(({ id }) => !edited.has(id));
  const mayLackSummary = bytes < size2 && entries[0]?.type !== "compaction";
  return mayLackSummary ? readPart(file, size2, part, 4 * bytes) : { all, toAny, branch, entries };
}
function isReply(entry) {
  return entry.type === "message" && entry.message.role === "assistant";
}
var import_node_path14, END_BYTES, HOST_TIMEOUT_MS, NOTHING, UNSEEN, NOT_NOTED, MainConversation;
var init_conversation = __esm({
  "plugins/pi/profiles/main/conversation.ts"() {
    "use strict";
    import_node_path14 = require("node:path");
    init_in_pi();
    init_error_log();
    init_dialogs();
    init_session_file();
    init_text();
    init_user_files();
    init_sent();
    init_said();
    END_BYTES = 8 * 1024 * 1024;
    HOST_TIMEOUT_MS = 2e4;
    NOTHING = { all: [], branch: [], entries: [] };
    UNSEEN = "The main conversation is left out, because this Pi cannot see its session file";
    NOT_NOTED = "The main conversation is left out until its next turn, which shows what its privacy filters let through";
    MainConversation = class {
      /** Resolves to what the daemon last said, or to nothing if it has not yet. */
      access;
      #core;
      #role;
      /** By provider: a question that is open, was not answered, or whose answer could not be stored. */
      #asked = /* @__PURE__ */ new Map();
      constructor(core, role, access) {
        this.#core = core;
        this.#role = role;
        this.access = access;
      }
      /** The `recent` part is the latest summary, if there is one, and what was said since. */
      async read(ctx, model, { session_file: file, providers }, part) {
        const size2 = file ? await sizeOf(file) : 0;
        const { all, toAny, branch, entries } = file && size2 > 0 ? await readPart(file, size2, part) : NOTHING;
        const provider = recipientOf(ctx, model);
        const toIt = sentIn(all, provider) ?? (() => void 0);
        const isOnBranch = (wanted) => branch.some(({ id }) => id === wanted);
        const own = { entries, isOnBranch, asSent: toIt, isAgreed: providers[provider] === true };
        if (file && size2 === 0 && !await isFolder((0, import_node_path14.dirname)(file))) return { ...own, leftOut: UNSEEN };
        if (!toAny) return { ...own, leftOut: all.some(isReply) ? NOT_NOTED : void 0 };
        const lacksSome = textsIn2(entries).some((text2) => !toIt(text2) && toAny(text2));
        if (!lacksSome) return own;
        const isAgreed = providers[provider] ?? await this.#askOnce(ctx, model, provider);
        if (isAgreed) return { ...own, asSent: (text2) => toIt(text2) ?? toAny(text2), isAgreed };
        const cause = isAgreed === false ? `as the user chose; to be asked again, run: pictl profile ask-again ${this.#role.profile}` : "because nobody has agreed to that";
        const leftOut = `What ${model.provider} has not had of the main conversation is left out, ${cause}`;
        return { ...own, leftOut };
      }
      /** For an agent that is about to start on `model`. A virtual one's provider is not known yet. */
      async leftOutFor(ctx, model) {
        const access = await this.access();
        if (!access?.view_tokens || model.api === VIRTUAL_API) return void 0;
        return (await this.read(ctx, model, access, "recent")).leftOut;
      }
      /** Resolves to nothing if nobody answers. */
      #askOnce(ctx, model, provider) {
        if (!ctx.hasUI || this.#role.kind === "agent") return Promise.resolve(void 0);
        const answer2 = this.#asked.get(provider) ?? this.#ask(ctx, model, provider);
        this.#asked.set(provider, answer2);
        return answer2;
      }
      async #ask(ctx, model, provider) {
        const { profile } = this.#role;
        const timeout = ctx.mode === "rpc" ? HOST_TIMEOUT_MS : void 0;
        const question = CONSENTS.shareMain(profile, sanitize(model.provider)).join("\n");
        const reply = await ctx.ui.select(question, [YES, NO], { signal: ctx.signal, timeout });
        if (reply === void 0) return void 0;
        const isAllowed = reply === YES;
        await this.#core.daemon.request("seats.share", { profile, provider, is_allowed: isAllowed }).then(() => this.#asked.delete(provider), swallow("profile"));
        return isAllowed;
      }
    };
  }
});

// plugins/pi/profiles/private-results.ts
function asPrivate(result) {
  return { ...result, details: { pictl_private: true } };
}
function keepResultsPrivate(pi, ctx, stopped) {
  const stopSaving = pi.on("message_end", ({ message: message2 }) => {
    if (message2.role !== "toolResult" || !detailsOf(message2).pictl_private) return void 0;
    const model = lastModelOf(ctx);
    const details = {
      read_for: model && { provider: recipientOf(ctx, model), content: message2.content }
    };
    const content = [{ type: "text", text: PLACEHOLDER }];
    return { message: { ...message2, content, details } };
  });
  stopped.addEventListener("abort", stopSaving);
  return (messages, model) => Promise.resolve(withResultsFor(recipientOf(ctx, model), messages));
}
function withResultsFor(provider, messages) {
  return messages.map((message2) => {
    if (message2.role !== "toolResult") return message2;
    const read2 = detailsOf(message2).read_for;
    return read2?.provider === provider ? { ...message2, content: read2.content, details: void 0 } : message2;
  });
}
function detailsOf({ details }) {
  return details ?? {};
}
var PLACEHOLDER;
var init_private_results = __esm({
  "plugins/pi/profiles/private-results.ts"() {
    "use strict";
    init_sent();
    PLACEHOLDER = "[This was read from another conversation for one provider. Call the tool again.]";
  }
});

// plugins/pi/profiles/main/tools.ts
function registerMainTools(tools, main) {
  async function readAll(ctx) {
    const [access, model] = [await main.access(), lastModelOf(ctx)];
    if (!access || !model) throw new Error("The main conversation cannot be reached now.");
    if (access.view_tokens === 0) throw new Error("The user has turned this off.");
    const { entries, asSent, leftOut } = await main.read(ctx, model, access, "whole");
    const messages = entries.flatMap((entry) => {
      const text2 = transcriptText(messagesIn([entry]), asSent, Infinity);
      return text2 ? [{ id: entry.id, text: text2 }] : [];
    });
    const { length } = messages.filter(({ text: text2 }) => text2.includes(WITHHELD));
    const withheld = length > 0 && `Text is withheld in ${count(length, "message")}, since no provider is known to have had it`;
    const note = leftOut ?? withheld;
    return { messages, note: note ? `[${note}.]

` : "" };
  }
  tools.add({
    name: "search_main",
    label: "Search main",
    description: "Finds words in the profile's whole main conversation, with its tool calls and what its summaries left out. It lists the messages that have all of them, in any case, newest first.",
    parameters: import_typebox.Type.Object({ text: import_typebox.Type.String() }),
    async execute(_call, { text: query }, _signal, _onUpdate, ctx) {
      const { messages, note } = await readAll(ctx);
      const words = query.toLowerCase().trim().split(/\s+/);
      const found = messages.flatMap(({ id, text: text2 }) => {
        const folded = text2.toLowerCase();
        if (!words.every((word) => folded.includes(word))) return [];
        const at = folded.indexOf(words[0] ?? "");
        const from = wordBoundary(text2, at - CONTEXT_LENGTH);
        const to = wordBoundary(text2, at + CONTEXT_LENGTH);
        return [`${id}: ${text2.slice(from, to)}`];
      });
      const { length: older } = found.splice(0, Math.max(0, found.length - MAX_RESULTS));
      const more = older > 0 ? `

[${older} older messages match too.]` : "";
      const list = found.reverse().join("\n\n") || "No message matches.";
      return asPrivate(textResult(note + list + more));
    }
  });
  tools.add({
    name: "read_main",
    label: "Read main",
    description: "Reads the profile's main conversation from one of its messages on.",
    parameters: import_typebox.Type.Object({
      id: import_typebox.Type.Optional(import_typebox.Type.String({ description: "That message's id; by default the first." })),
      offset: import_typebox.Type.Optional(
        import_typebox.Type.Integer({ minimum: 0, description: "The character to start at." })
      )
    }),
    async execute(_call, { id, offset }, _signal, _onUpdate, ctx) {
      const { messages, note } = await readAll(ctx);
      const first = id ? messages.findIndex((message2) => message2.id === id) : 0;
      if (first < 0) throw new Error(`No message has the id ${id}.`);
      const texts = messages.slice(first).map((message2) => `${message2.id} ${message2.text}`);
      const text2 = texts.join("\n\n") || "Nothing has been said yet.";
      return asPrivate(pageResult(note + text2, offset));
    }
  });
}
var import_typebox, MAX_RESULTS, CONTEXT_LENGTH;
var init_tools2 = __esm({
  "plugins/pi/profiles/main/tools.ts"() {
    "use strict";
    import_typebox = require("typebox");
    init_shorten();
    init_tools();
    init_text();
    init_private_results();
    init_sent();
    init_transcript();
    MAX_RESULTS = 20;
    CONTEXT_LENGTH = 150;
  }
});

// plugins/pi/profiles/main/view.ts
function viewOfMain(core, ctx, main, tools) {
  let lastWarning;
  function warnOnce(warning) {
    if (warning !== lastWarning) notify(ctx, `${warning}.`, "warning");
    lastWarning = warning;
  }
  async function refresh(model, newsAt, old) {
    const access = await main.access();
    if (!access) return old;
    const { session_file: file, view_tokens: tokens } = access;
    if (tokens === 0 || file && file === sessionFileOf(ctx)) return { parts: [] };
    const reading = await main.read(ctx, model, access, "recent");
    if (reading.leftOut) warnOnce(reading.leftOut);
    const maxTokens = Math.min(tokens, (model.contextWindow || Infinity) * MAX_SHARE_OF_CONTEXT);
    const source = JSON.stringify([file, maxTokens, reading.isAgreed]);
    const current = old?.source === source || old?.parts.length === 0 ? old : void 0;
    const maxBytes = maxTokens * BYTES_PER_TOKEN;
    return { ...updated(current, reading, { maxBytes, newsAt, tools }), source };
  }
  return async (messages, model) => {
    const { views = {} } = keptForCache(core);
    keptForCache(core).views = views;
    const provider = recipientOf(ctx, model);
    const newsAt = messages.findLastIndex(({ role }) => role === "assistant" || role === "toolResult") + 1;
    const isDue = !views[provider] || newsAt < messages.length;
    if (isDue && !closingState(core).isClosing) {
      const old = views[provider];
      views[provider] = await refresh(model, newsAt, old).catch((error) => {
        warnOnce(`The main conversation cannot be read: ${messageOf(error)}`);
        return old ?? { parts: [] };
      });
    }
    const parts = views[provider]?.parts ?? [];
    for (const part of parts) part.at = Math.min(part.at, newsAt);
    return withParts(messages, parts);
  };
}
function updated(view, { entries, asSent, leftOut, isOnBranch }, { maxBytes, newsAt, tools }) {
  const said = leftOut ? saidIn(entries, asSent) : saidWithGaps(entries, asSent);
  const summary = said.find(({ speaker }) => speaker === "summary");
  const known = { last: said.at(-1)?.id, summary: summary?.id, leftOut };
  const part = (at2, heading, body2, note) => {
    const quoted = body2.replaceAll(VIEW_END, "[end tag]");
    const text2 = [VIEW_START, heading, quoted, note && `[${note}.]`, VIEW_END];
    return body2 || note ? [{ at: at2, text: text2.filter(Boolean).join("\n") }] : [];
  };
  const seen = said.findIndex(({ id }) => id === view?.last);
  if (view && view.parts.length > 0 && (view.last === void 0 || isOnBranch(view.last))) {
    const isNew = (one, index) => one === summary ? one.id !== view.summary : index > seen;
    const news = textWithin(maxBytes, said.filter(isNew));
    const earlierNews = view.parts.slice(1).map(({ text: text2 }) => text2).join("");
    const added = part(newsAt, NEWS_HEADING, news, view.leftOut ? void 0 : leftOut);
    if (!news || !earlierNews || byteLength(earlierNews + news) <= maxBytes) {
      return { parts: [...view.parts, ...added], ...known };
    }
  }
  const at = view?.parts.length === 0 ? newsAt : 0;
  return { parts: part(at, describeView(tools), textWithin(maxBytes, said), leftOut), ...known };
}
function withParts(messages, parts) {
  const all = [...messages];
  for (const { at, text: text2 } of parts.toReversed()) {
    const mayPrecede = ({ role }, index) => index >= at && role !== "system" && role !== "toolResult";
    const place = all.findIndex(mayPrecede);
    const content = [{ type: "text", text: text2 }];
    all.splice(place < 0 ? all.length : place, 0, { role: "user", content, timestamp: 0 });
  }
  return all;
}
var MAX_SHARE_OF_CONTEXT, VIEW_END;
var init_view = __esm({
  "plugins/pi/profiles/main/view.ts"() {
    "use strict";
    init_errors();
    init_shorten();
    init_notify();
    init_payload();
    init_pending();
    init_paths();
    init_kept_for_cache();
    init_sent();
    init_transcript();
    init_wording();
    init_said();
    MAX_SHARE_OF_CONTEXT = 1 / 4;
    VIEW_END = "</main_conversation>";
  }
});

// plugins/pi/profiles/prompt-section.ts
function tellOfProfile(event, ctx, { role, tools }, recentHandoffs) {
  const content = describeHandoffs(recentHandoffs, tools);
  if (!recentHandoffs || !mayHaveFilter(ctx, ["context"])) {
    addPromptSection(event, "profile", `${describeRole(role, tools)}

${content}`);
    return void 0;
  }
  addPromptSection(event, "profile", describeRole(role, tools));
  const branch = ctx.sessionManager.getBranch();
  const isKnown = branch.slice(branch.findLastIndex(({ type }) => type === "compaction") + 1).some((entry) => entry.type === "custom_message" && entry.content === content);
  return isKnown ? void 0 : { message: { customType: HANDOFFS_ENTRY, content, display: false } };
}
var HANDOFFS_ENTRY;
var init_prompt_section = __esm({
  "plugins/pi/profiles/prompt-section.ts"() {
    "use strict";
    init_provider_requests();
    init_system_prompt();
    init_wording();
    HANDOFFS_ENTRY = "pictl-handoffs";
  }
});

// plugins/pi/profiles/role-status.ts
function membershipOf(role) {
  if (role.kind === "owner") return { name: role.profile, role: "owner" };
  return {
    name: role.profile,
    role: role.holdsProfile ? "owner" : role.kind,
    window: role.window.id,
    awaits_reply: role.awaitsReply
  };
}
function statusForPerson(role, connected) {
  if (role.kind === "owner") return `${role.profile} \xB7 owner`;
  return `${role.profile} \xB7 window ${role.window.id} \xB7 ${connected ? "connected" : "no owner"}`;
}
function statusInPassing(profile) {
  return `${profile} \xB7 a prompt opens it`;
}
function statusForHost(role, connected) {
  const { profile } = role;
  if (role.kind === "owner") return JSON.stringify({ role: "owner", profile });
  const { window, isCompleted: completed, after } = role;
  return JSON.stringify({ role: "window", profile, id: window.id, connected, completed, after });
}
var ROLE_STATUS;
var init_role_status = __esm({
  "plugins/pi/profiles/role-status.ts"() {
    "use strict";
    ROLE_STATUS = "pictl.role";
  }
});

// plugins/pi/profiles/tell.ts
async function tell({ daemon }, message2) {
  const request = { ...message2, id: crypto.randomUUID() };
  const { connected } = await daemon.request("profiles.tell", request, REPEAT_UNTIL_ANSWERED).catch((error) => {
    throw isKind(error, "disconnected", "timeout") ? new Error("the daemon did not answer, so the message may or may not be queued") : error;
  });
  return connected ? "Queued." : "Queued for the profile's next owner.";
}
var init_tell = __esm({
  "plugins/pi/profiles/tell.ts"() {
    "use strict";
    init_policies();
    init_errors();
  }
});

// plugins/pi/profiles/tell-parent.ts
function registerTellParent(tools, core, asker, role) {
  if (role.kind === "window") {
    tools.add({
      name: "tell_parent",
      label: "Tell main",
      description: "Sends a message to the profile's main agent, and wakes it.",
      parameters: import_typebox2.Type.Object({ message }),
      execute: async (_call, { message: message2 }) => textResult(await tellParent(core, role, message2))
    });
    return;
  }
  tools.add({
    name: "tell_parent",
    label: "Tell parent",
    description: "Sends a message to the agent that started you, and wakes it. This is the only way to ask it something.",
    parameters: import_typebox2.Type.Object({
      message,
      wait: import_typebox2.Type.Optional(
        import_typebox2.Type.Boolean({ description: "Wait for the reply. By default, a question does." })
      )
    }),
    async execute(_call, { message: message2, wait = QUESTION2.test(message2) }, signal, _onUpdate, ctx) {
      if (!wait) return textResult(await tellParent(core, role, message2));
      const hasMessage = () => asker.inbox.wouldWake || hasQueuedSteer(core) || ctx.hasPendingMessages();
      if (hasMessage()) return textResult("Not sent: first read the message that follows.");
      const request = `(I do nothing until you reply. Send your reply to the id ${role.window.id}.)`;
      await tellParent(core, role, `${message2}

${request}`);
      await waitForReply(asker, role, hasMessage, signal);
      return textResult("Sent. The next message has come for you, and follows.");
    }
  });
}
async function tellParent(core, role, text2) {
  const { profile, window } = role;
  return tell(core, { profile, to: window.parent, text: text2 }).catch((error) => {
    if (window.parent && isKind(error, "not_found")) return tell(core, { profile, text: text2 });
    throw error;
  });
}
async function waitForReply(asker, role, hasMessage, signal) {
  role.awaitsReply = true;
  asker.showRole();
  try {
    while (!hasMessage()) await (0, import_promises9.setTimeout)(POLL_INTERVAL_MS3, void 0, { signal });
  } finally {
    role.awaitsReply = void 0;
    asker.showRole();
  }
}
var import_promises9, import_typebox2, POLL_INTERVAL_MS3, QUESTION2, message;
var init_tell_parent = __esm({
  "plugins/pi/profiles/tell-parent.ts"() {
    "use strict";
    import_promises9 = require("node:timers/promises");
    import_typebox2 = require("typebox");
    init_errors();
    init_tools();
    init_pending();
    init_tell();
    POLL_INTERVAL_MS3 = 250;
    QUESTION2 = /\?(?![\w=&])|[？؟]/;
    message = import_typebox2.Type.String({ description: "The whole message." });
  }
});

// plugins/pi/profiles/tools.ts
function registerTools(tools, core, { kind, profile }) {
  if (kind !== "agent") {
    tools.add({
      name: "tell",
      label: "Tell",
      description: "Sends a message, or the reply to a question, to an open window or background agent of this profile.",
      parameters: import_typebox3.Type.Object({
        id: import_typebox3.Type.String({ description: "The window's or agent's id." }),
        message: import_typebox3.Type.String({ description: "The whole message." })
      }),
      execute: async (_call, { id, message: message2 }) => textResult(await tell(core, { profile, to: id, text: message2 }))
    });
  }
  tools.add({
    name: "search_handoffs",
    label: "Search handoffs",
    description: "Finds a phrase in the profile's handoffs and their transcripts, newest first. An empty one lists them.",
    parameters: import_typebox3.Type.Object({ text: import_typebox3.Type.String() }),
    async execute(_call, { text: text2 }) {
      const request = { profile, search: text2, limit: MAX_RESULTS2 };
      const found = await core.daemon.request("profiles.handoffs", request, {
        ...WAIT_FOR_DAEMON,
        timeoutMs: SEARCH_TIMEOUT_MS
      });
      const lines = found.map(({ id, outcome, ended_at, text: text3, snippet }) => {
        const place = snippet ? "(The phrase is in its transcript.) " : "";
        const preview = place + withoutEnd(text3, PREVIEW_LENGTH2);
        return `${id} (${HANDOFF_OUTCOMES[outcome]}, ${new Date(ended_at).toISOString()}): ${preview}`;
      });
      return textResult(lines.join("\n\n") || "No handoff matches.");
    }
  });
  tools.add({
    name: "read_handoff",
    label: "Read handoff",
    description: "Reads a whole handoff, or the transcript of the window that left it.",
    parameters: import_typebox3.Type.Object({
      id: import_typebox3.Type.String(),
      transcript: import_typebox3.Type.Optional(import_typebox3.Type.Boolean()),
      offset: import_typebox3.Type.Optional(
        import_typebox3.Type.Integer({ minimum: 0, description: "The character to start at." })
      )
    }),
    async execute(_call, { id, transcript, offset }, _signal, _onUpdate, ctx) {
      const [found] = await core.daemon.request(
        "profiles.handoffs",
        { profile, id, limit: 1 },
        WAIT_FOR_DAEMON
      );
      if (!found) throw new Error(`No handoff has the id ${id}.`);
      const text2 = transcript ? await readTranscript(ctx, found.transcript) : `Task: ${found.task}

${found.text}`;
      const page = pageResult(text2, offset);
      return transcript ? asPrivate(page) : page;
    }
  });
}
async function readTranscript(ctx, path) {
  if (!path) throw new Error("That window saved no transcript.");
  const model = lastModelOf(ctx);
  const text2 = model && transcriptFor(ctx, model, (await readSession(path)).entries);
  if (text2) return text2;
  throw new Error(
    "Your provider is not known to have had that conversation. Do not read its file unless the user tells you to."
  );
}
var import_typebox3, MAX_RESULTS2, PREVIEW_LENGTH2, SEARCH_TIMEOUT_MS;
var init_tools3 = __esm({
  "plugins/pi/profiles/tools.ts"() {
    "use strict";
    import_typebox3 = require("typebox");
    init_in_pi();
    init_policies();
    init_shorten();
    init_session_file();
    init_tools();
    init_private_results();
    init_sent();
    init_tell();
    MAX_RESULTS2 = 20;
    PREVIEW_LENGTH2 = 300;
    SEARCH_TIMEOUT_MS = 6e4;
  }
});

// plugins/pi/background-agents/work.ts
async function withNewTask({ install }, { cwd, branch, signal }, start) {
  signal?.throwIfAborted();
  const maker = (0, import_node_child_process4.spawn)(install.pictl, ["plugin", "task", "--", cwd, branch], { detached: true });
  let errors2 = "";
  maker.stdin.on("error", () => void 0);
  maker.stderr.setEncoding("utf8").on("data", (text2) => {
    errors2 = (errors2 + text2).slice(-MAX_ERROR_LENGTH);
  });
  const ended = (0, import_node_events3.once)(maker, "exit").then(() => (0, import_promises10.setTimeout)(LAST_OUTPUT_MS));
  const cancel = () => succeeds(() => maker.pid && process.kill(-maker.pid, "SIGTERM"));
  const deadline = setTimeout(cancel, SET_UP_TIMEOUT_MS);
  signal?.addEventListener("abort", cancel);
  process.once("exit", cancel);
  const printed = (0, import_node_events3.once)((0, import_node_readline.createInterface)(maker.stdout), "line");
  const [line] = await Promise.race([printed, ended.then(() => [])]).finally(() => {
    clearTimeout(deadline);
    signal?.removeEventListener("abort", cancel);
    process.off("exit", cancel);
  });
  if (line === void 0) throw new Error(`The agent was not started.
${errors2.trim()}`);
  try {
    const result = await start(await withVariables(JSON.parse(line)));
    maker.stdin.write("started\n");
    return result;
  } finally {
    maker.stdin.end();
    await ended;
    maker.stderr.unref?.();
  }
}
async function workplaceOf(core, work, folder) {
  const { id, name, port, ended, folder: top } = await findTask(core, work);
  if (ended || !top) throw new Error(`Its task ${name} has no worktree now. Start a new agent.`);
  return withVariables({ id, name, folder, port, notes: [] });
}
async function withVariables({ port, ...place }) {
  const own = { PICTL_PORT: String(port), PWD: place.folder };
  if (!process.env.DIRENV_DIR) return { ...place, variables: own };
  const options = {
    cwd: place.folder,
    env: { ...process.env, ...own },
    timeoutMs: DIRENV_TIMEOUT_MS
  };
  const { exitCode, stdout } = await nodeHost.run(["direnv", "export", "json"], options);
  const changes = parseJson(stdout) ?? {};
  if (exitCode !== 0 || changes.DIRENV_DIR === null) throw new Error(NO_DIRENV);
  const loaded = Object.entries(changes).map(
    ([name, value]) => [name, value ?? void 0]
  );
  return { ...place, variables: { ...Object.fromEntries(loaded), ...own } };
}
async function stateOfWork(core, work) {
  return findTask(core, work).then(
    ({ state }) => state,
    () => "unknown"
  );
}
function findTask({ daemon }, { id }) {
  const policy = { ...WAIT_FOR_DAEMON, timeoutMs: GIT_TIMEOUT_MS };
  return daemon.request("tasks.get", { target: id, or_ended: true }, policy);
}
var import_node_child_process4, import_node_events3, import_node_readline, import_promises10, SET_UP_TIMEOUT_MS, GIT_TIMEOUT_MS, DIRENV_TIMEOUT_MS, NO_DIRENV, LAST_OUTPUT_MS, MAX_ERROR_LENGTH;
var init_work = __esm({
  "plugins/pi/background-agents/work.ts"() {
    "use strict";
    import_node_child_process4 = require("node:child_process");
    import_node_events3 = require("node:events");
    import_node_readline = require("node:readline");
    import_promises10 = require("node:timers/promises");
    init_host();
    init_policies();
    init_errors();
    init_json();
    SET_UP_TIMEOUT_MS = 30 * 6e4;
    GIT_TIMEOUT_MS = 3e4;
    DIRENV_TIMEOUT_MS = 5 * 6e4;
    NO_DIRENV = "direnv loads nothing in the task's worktree, so its agent would lack this folder's variables, or share its database and port. Ask the user to add `direnv allow` to `setup` in pictl's config.toml, and an untracked .envrc to `copy`.";
    LAST_OUTPUT_MS = 50;
    MAX_ERROR_LENGTH = 4e3;
  }
});

// plugins/pi/profiles/background-agent.ts
var background_agent_exports = {};
__export(background_agent_exports, {
  reportWhenDone: () => reportWhenDone
});
function reportWhenDone(pi, core, member, role) {
  process.stdin.prependOnceListener("end", () => {
    member.endQuietly(role);
    setTimeout(() => process.exit(), EXIT_DEADLINE_MS);
  });
  const answers = collectAnswers(pi);
  async function report(ctx) {
    if (!ctx.isIdle() || member.inbox.wouldWake && !member.inbox.isPaused) return;
    if (queuedPrompts(core).length > 0) throw new RpcError("busy", "guidance is waiting");
    member.setClosing(true);
    const answer2 = lastAnswerIn(ctx.sessionManager.getBranch());
    if (answers.length > 0) {
      const failure = answer2?.outcome === "error" ? `I failed: ${answer2.error ?? "no reply"}` : "";
      const { work } = role.window;
      if (work) work.state = await stateOfWork(core, work);
      await member.handOff(role, resultOf([...answers, failure]));
    } else {
      await tellParent(core, role, `I failed, and have stopped: ${answer2?.error ?? "no reply"}`);
      member.endQuietly(role);
    }
    ctx.shutdown();
    setTimeout(() => process.exit(), EXIT_DEADLINE_MS).unref();
  }
  let retryTimer;
  pi.on("agent_settled", ({ aborted }, ctx) => {
    const tryToReport = () => {
      report(ctx).catch((error) => {
        swallow("report")(error);
        retryTimer = setTimeout(tryToReport, RETRY_INTERVAL_MS5).unref();
      });
    };
    clearTimeout(retryTimer);
    if (!aborted) setTimeout(tryToReport, 0);
  });
}
var EXIT_DEADLINE_MS, RETRY_INTERVAL_MS5;
var init_background_agent = __esm({
  "plugins/pi/profiles/background-agent.ts"() {
    "use strict";
    init_error_log();
    init_errors();
    init_messages();
    init_work();
    init_pending();
    init_result();
    init_tell_parent();
    EXIT_DEADLINE_MS = 2e3;
    RETRY_INTERVAL_MS5 = 2e3;
  }
});

// plugins/pi/private/api-key.ts
async function unstoredKey({ modelRegistry }, provider) {
  if (modelRegistry.getProviderAuthStatus(provider).source !== "runtime") return void 0;
  takesKeys(modelRegistry);
  const key = await modelRegistry.getApiKeyForProvider(provider);
  return key === void 0 ? void 0 : { provider, key };
}
async function takeApiKey({ modelRegistry }) {
  const descriptor = Number(process.env[KEY_VARIABLE]);
  Reflect.deleteProperty(process.env, KEY_VARIABLE);
  if (!descriptor) return;
  const { provider, key } = JSON.parse((0, import_node_fs9.readFileSync)(descriptor, "utf8"));
  (0, import_node_fs9.closeSync)(descriptor);
  const registry = modelRegistry;
  if (!takesKeys(registry)) {
    throw new Error("this Pi cannot take its parent's --api-key; store the key with /login");
  }
  await registry.runtime.setRuntimeApiKey(provider, key);
}
function takesKeys(registry) {
  const { runtime } = registry;
  return hasMethods("modelRegistry.runtime", runtime, "setRuntimeApiKey");
}
var import_node_fs9, KEY_VARIABLE;
var init_api_key = __esm({
  "plugins/pi/private/api-key.ts"() {
    "use strict";
    import_node_fs9 = require("node:fs");
    init_misfits();
    KEY_VARIABLE = "PICTL_KEY_FD";
  }
});

// plugins/pi/background-agents/agent-process.ts
function dialogFrom({ id = "", method, title: title2, message: message2, options = [], timeout }) {
  const isConfirm = method === "confirm";
  return {
    id,
    text: [title2, message2].filter(Boolean).join("\n"),
    options: isConfirm ? [YES, NO] : options,
    isConfirm,
    expiresAt: performance.now() + (timeout ?? Infinity)
  };
}
function responseTo({ options, isConfirm }, reply) {
  if (reply === void 0) return { cancelled: true };
  if (options.length > 0 && !options.includes(reply)) {
    throw new RpcError("invalid_params", `answer one of: ${options.join(", ")}`);
  }
  return isConfirm ? { confirmed: reply === YES } : { value: reply };
}
var import_node_child_process5, START_TIMEOUT_MS, KILL_AFTER_MS, KEY_DESCRIPTOR, QUESTION_WAIT_MS, MAX_ERROR_LENGTH2, DIALOG_METHODS, AgentProcess;
var init_agent_process = __esm({
  "plugins/pi/background-agents/agent-process.ts"() {
    "use strict";
    import_node_child_process5 = require("node:child_process");
    init_host();
    init_lines();
    init_error_log();
    init_errors();
    init_change_signal();
    init_dialogs();
    init_json();
    init_command_line();
    init_api_key();
    init_ids();
    init_state();
    START_TIMEOUT_MS = 6e4;
    KILL_AFTER_MS = 5e3;
    KEY_DESCRIPTOR = 3;
    QUESTION_WAIT_MS = 500;
    MAX_ERROR_LENGTH2 = 2e3;
    DIALOG_METHODS = ["confirm", "select", "input", "editor"];
    AgentProcess = class {
      id = newWindowId();
      state = "working";
      #listener;
      #exit = Promise.withResolvers();
      #process;
      /** Resolves to why the agent did not start, or to nothing if it did. */
      #startFailure = Promise.withResolvers();
      #dialogOpened = new ChangeSignal(nodeHost);
      #dialogs = [];
      #task = "";
      #lastError = "";
      #hasJoinedProfile = false;
      constructor({ cwd, options, parent, apiKey, work, variables }, listener2) {
        this.#listener = listener2;
        const [program = "pi", ...script] = piCommand();
        const env = { ...process.env, ...variables, ...environmentFor({ id: this.id, parent, work }) };
        if (apiKey) env[KEY_VARIABLE] = String(KEY_DESCRIPTOR);
        const child = (0, import_node_child_process5.spawn)(program, [...script, "--mode", "rpc", ...options], {
          cwd,
          env,
          detached: true,
          stdio: ["pipe", "pipe", "pipe", apiKey ? "pipe" : "ignore"]
        });
        this.#process = child;
        const keyPipe = child.stdio[KEY_DESCRIPTOR];
        keyPipe?.on("error", () => void 0).end(JSON.stringify(apiKey));
        const onExit = () => {
          listener2.onExit();
          this.#exit.resolve(void 0);
        };
        const onEnd = (cause) => {
          onExit();
          this.#startFailure.resolve(cause?.message ?? (this.#lastError.trim() || "its Pi ended"));
        };
        child.on("error", onEnd);
        child.on("exit", onExit);
        child.on("close", () => onEnd());
        child.stdin.on("error", () => void 0);
        child.stderr.on("data", (chunk) => {
          this.#lastError = (this.#lastError + chunk.toString()).slice(-MAX_ERROR_LENGTH2);
        });
        this.#readOutput();
        for (const handle of [child, child.stdin, child.stdout, child.stderr]) {
          handle.unref?.();
        }
      }
      get pid() {
        return this.#process.pid;
      }
      /** Resolves when the agent has joined its profile and taken its task. */
      async start(task) {
        this.#task = task;
        this.#write({ type: "get_state", id: "ready" });
        const giveUp = () => this.#startFailure.resolve("its Pi took too long");
        const timer = setTimeout(giveUp, START_TIMEOUT_MS);
        const failure = await this.#startFailure.promise;
        clearTimeout(timer);
        if (failure === void 0) return;
        this.stop();
        throw new Error(`The agent was not started: ${failure}`);
      }
      stop() {
        this.#process.stdin.end();
        setTimeout(() => this.#process.kill("SIGKILL"), KILL_AFTER_MS).unref();
      }
      get exited() {
        return this.#exit.promise;
      }
      /** The oldest question that is open. */
      async question() {
        const oldest = () => this.#dialogs.find(({ expiresAt }) => performance.now() < expiresAt);
        await this.#dialogOpened.waitUntil(() => oldest() !== void 0, QUESTION_WAIT_MS);
        const dialog = oldest();
        return dialog && { id: dialog.id, text: dialog.text, options: dialog.options };
      }
      /** Returns false if the question is not this agent's. Without a reply, the dialog is cancelled. */
      answer(id, reply) {
        const dialog = this.#dialogs.find((open2) => open2.id === id);
        if (!dialog) return false;
        this.#write({ type: "extension_ui_response", id, ...responseTo(dialog, reply) });
        this.#dialogs = this.#dialogs.filter((open2) => open2 !== dialog);
        return true;
      }
      #readOutput() {
        let lines = new LineSplitter();
        this.#process.stdout.setEncoding("utf8").on("data", (text2) => {
          try {
            for (const line of lines.push(text2)) {
              attempt("background agent", () => this.#onOutput(parseJson(line) ?? {}));
            }
          } catch {
            lines = new LineSplitter();
          }
        });
      }
      #onOutput(output) {
        if (output.type === "response") this.#onResponse(output);
        else if (output.type === "extension_ui_request") this.#onUiRequest(output);
      }
      #onResponse({ id, success, error }) {
        if (id === "task") {
          this.#startFailure.resolve(success ? void 0 : error);
        } else if (id === "ready" && this.#hasJoinedProfile) {
          this.#write({ type: "prompt", id: "task", message: this.#task.replace(/^\//, " /") });
        } else if (id === "ready") {
          this.#startFailure.resolve(this.#lastError.trim() || "it has not loaded the pictl extension");
        }
      }
      #onUiRequest(request) {
        const { method = "" } = request;
        if (method === "setStatus" && request.statusKey === "pictl.role") {
          this.#hasJoinedProfile = true;
        } else if (method === "setStatus" && request.statusKey === STATE_KEY) {
          this.state = request.statusText;
          this.#listener.onStateChange();
        } else if (method === "notify" && request.notifyType === "error") {
          this.#lastError = request.message ?? "";
        } else if (DIALOG_METHODS.includes(method)) {
          this.#dialogs.push(dialogFrom(request));
          this.#dialogOpened.emit();
        }
      }
      #write(message2) {
        this.#process.stdin.write(`${JSON.stringify(message2)}
`);
      }
    };
  }
});

// plugins/pi/background-agents/pool.ts
var pool_exports = {};
__export(pool_exports, {
  agentsCommand: () => agentsCommand,
  checkNoAgentsRun: () => checkNoAgentsRun,
  followAgents: () => followAgents,
  relayQuestions: () => relayQuestions,
  runningAgents: () => runningAgents,
  stopAllAgents: () => stopAllAgents,
  withinAgentLimit: () => withinAgentLimit
});
function poolOf(core) {
  return core.keep("agents", () => ({ children: /* @__PURE__ */ new Set() }));
}
function runningAgents(core) {
  return [...poolOf(core).children];
}
function followAgents(core, listener2) {
  poolOf(core).onChange = listener2;
}
async function withinAgentLimit(core, prepare) {
  const pool = poolOf(core);
  pool.preparing ??= /* @__PURE__ */ new Set();
  const { preparing, lastAddition } = pool;
  const own = /* @__PURE__ */ Symbol();
  const countInTurn = async () => {
    await lastAddition;
    const settings = await core.daemon.request("settings.get", {}, WAIT_FOR_DAEMON);
    checkBelowLimit(pool.children.size + preparing.size, settings.profiles?.max_agents ?? 0);
    preparing.add(own);
  };
  const addition = countInTurn();
  pool.lastAddition = addition.catch(() => void 0);
  await addition;
  return prepare(async (launch, task) => {
    preparing.delete(own);
    const agent = addAgent(pool, launch);
    await agent.start(task);
    return agent.id;
  }).finally(() => preparing.delete(own));
}
function checkBelowLimit(active, limit) {
  if (active < limit) return;
  throw new Error(
    `You have ${count(active, "active agent")}, which is the limit (profiles.max_agents). Wait for a report first.`
  );
}
function addAgent(pool, launch) {
  const agent = new AgentProcess(launch, {
    onStateChange: () => pool.onChange?.(agent),
    onExit() {
      pool.children.delete(agent);
      pool.onChange?.(agent);
    }
  });
  pool.children.add(agent);
  pool.onChange?.(agent);
  return agent;
}
function checkNoAgentsRun(core) {
  const { size: size2 } = poolOf(core).children;
  if (size2 === 0) return;
  const advice = `wait, or stop each from ${agentsCommand(core)}`;
  throw new Error(`this window runs ${count(size2, "agent")}; ${advice}`);
}
function agentsCommand({ reporter }) {
  return reporter.record.renamed?.["/agents"] ?? "/agents";
}
function stopAllAgents(core) {
  for (const agent of runningAgents(core)) agent.stop();
}
function relayQuestions(core) {
  core.daemon.onRequest("link.question", async ({ pid }) => {
    const asker = runningAgents(core).find((agent) => agent.pid === pid);
    return await asker?.question() ?? null;
  });
  core.daemon.onRequest("link.answer", ({ question, reply, expires_at }) => {
    checkNotExpired(expires_at, "that Pi");
    const agents = runningAgents(core);
    const isAnswered = agents.some((agent) => agent.answer(question, reply ?? void 0));
    if (!isAnswered) throw new RpcError("not_found", "that question is no longer open");
    return {};
  });
}
var init_pool = __esm({
  "plugins/pi/background-agents/pool.ts"() {
    "use strict";
    init_policies();
    init_errors();
    init_methods();
    init_text();
    init_agent_process();
  }
});

// plugins/pi/background-agents/quit-warning.ts
function warnBeforeQuit(pi, core, ctx) {
  const screen = screenWithFocus(ctx);
  const agentsInWords = () => count(runningAgents(core).length, "background agent");
  function confirm(quit) {
    ctx.ui.confirm(...CONSENTS.quit(agentsInWords())).then((isSure) => isSure && quit()).catch(swallow("quit"));
  }
  const stopListening = ctx.ui.onTerminalInput(() => {
    const editor = runningAgents(core).length > 0 && screen?.getFocusedComponent();
    if (editor) interceptQuit(editor, confirm);
    return void 0;
  });
  pi.on("session_shutdown", ({ reason }) => {
    stopListening();
    if (reason !== "quit" || runningAgents(core).length === 0) return;
    const notice = `pictl: stopped ${agentsInWords()}; the profile's main agent can continue the work
`;
    printAtExit(notice);
  });
}
var init_quit_warning = __esm({
  "plugins/pi/background-agents/quit-warning.ts"() {
    "use strict";
    init_in_pi();
    init_error_log();
    init_notify();
    init_components();
    init_text();
    init_pool();
  }
});

// plugins/pi/background-agents/launch.ts
async function launchFor(core, ctx, { profile, window }, origin, settings) {
  const { place } = settings;
  const cwd = place?.folder ?? origin.folder;
  const model = modelFor(ctx, settings);
  const thinking = settings.thinking ?? ctx.thinkingLevel;
  const isTrusted = origin.isOwn && ctx.isProjectTrusted();
  const extensions = place && origin.isOwn ? sameExtensions(ctx) : void 0;
  const notInherited = extensions ? [...NOT_INHERITED, "--extension", "-e"] : NOT_INHERITED;
  const options = [
    ...argumentsWithout(await reusableOptions(), notInherited),
    ...extensions ?? [],
    ...isTrusted ? ["--approve"] : [],
    ...model ? ["--model", fullName(model)] : [],
    ...thinking ? ["--thinking", thinking] : [],
    ...settings.fork ? ["--fork", settings.fork] : [],
    ...["--session-dir", sessionsFolder(core, profile)],
    ...["--pictl-profile", profile, "--pictl-connect", "join"]
  ];
  const apiKey = model && await unstoredKey(ctx, model.provider);
  const work = place && {
    id: place.id,
    name: place.name,
    made_from: origin.folder,
    state: "unknown"
  };
  return { cwd, options, parent: window?.id, apiKey, work, variables: place?.variables };
}
function sameExtensions(ctx) {
  const loaded = loadedExtensions(ctx);
  if (!loaded) {
    throw new Error("This Pi does not say which extensions it has. Leave out the branch.");
  }
  const paths = loaded.map(({ resolvedPath }) => resolvedPath).filter((path) => !path.startsWith("<"));
  return ["--no-extensions", ...paths.flatMap((path) => ["--extension", path])];
}
async function originOf(ctx, { cwd = "." }, { hasTask }) {
  const folder = await realPath((0, import_node_path15.resolve)(ctx.cwd, cwd));
  if (!await isFolder(folder)) throw new Error(`There is no folder ${folder}.`);
  const isOwn = folder === await realPath(ctx.cwd);
  const settings = [".pi/settings.json", ".pi/extensions"].map((name) => (0, import_node_path15.join)(folder, name));
  if (hasTask && !isOwn && await firstThatExists(settings)) {
    throw new Error(
      `${folder} has Pi settings or extensions of its own, so only a window in that folder can give an agent a branch of it.`
    );
  }
  return { folder, isOwn };
}
function modelFor(ctx, settings) {
  const model = settings.model ? modelNamed(ctx, settings.model) : ctx.model;
  if (settings.provider && model?.provider !== settings.provider) {
    throw new Error(
      `That conversation has gone only to ${settings.provider}. Choose one of its models, or start a new agent.`
    );
  }
  return model;
}
async function settingsToContinue(core, handoff) {
  const { id, profile, cwd, transcript, work } = handoff;
  if (!transcript) throw new Error(`The agent ${id} saved no conversation. Start a new one.`);
  const { sessionId } = await readSession(transcript);
  const folder = sessionsFolder(core, profile);
  const names = await (0, import_promises11.readdir)(folder).catch(() => []);
  const name = names.find((file) => file.endsWith(`_${sessionId}.jsonl`));
  const fork = name ? (0, import_node_path15.join)(folder, name) : transcript;
  const { model, thinkingLevel } = (0, import_pi_coding_agent5.buildSessionContext)((await readSession(fork)).entries);
  const modelName = model ? fullName({ provider: model.provider, id: model.modelId }) : void 0;
  const place = work ? await workplaceOf(core, work, cwd) : void 0;
  return {
    cwd: work?.made_from ?? cwd,
    place,
    fork,
    provider: model?.provider,
    model: modelName,
    thinking: thinkingLevel
  };
}
function sessionsFolder({ home }, profile) {
  return (0, import_node_path15.join)(home.state, "profiles", profile, "sessions");
}
function modelNamed({ modelRegistry, model: own }, name) {
  const available = modelRegistry.getAvailable();
  const withId = available.filter(({ id }) => id === name);
  const found = available.find((model) => fullName(model) === name) ?? withId.find(({ provider }) => provider === own?.provider || withId.length === 1);
  if (found) return found;
  const listed2 = (withId.length > 0 ? withId : available).slice(0, MAX_MODELS_LISTED);
  throw new Error(`"${name}" names no one model. Choose from: ${listed2.map(fullName).join(", ")}`);
}
function fullName({ provider, id }) {
  return `${provider}/${id}`;
}
var import_promises11, import_node_path15, import_pi_coding_agent5, NOT_INHERITED, MAX_MODELS_LISTED;
var init_launch = __esm({
  "plugins/pi/background-agents/launch.ts"() {
    "use strict";
    import_promises11 = require("node:fs/promises");
    import_node_path15 = require("node:path");
    import_pi_coding_agent5 = require("@earendil-works/pi-coding-agent");
    init_command_line();
    init_session_file();
    init_api_key();
    init_loaded_extensions();
    init_user_files();
    init_work();
    NOT_INHERITED = [
      "--approve",
      "-a",
      "--model",
      "--provider",
      "--thinking",
      "--session-dir",
      "--tui-mode"
    ];
    MAX_MODELS_LISTED = 40;
  }
});

// plugins/pi/background-agents/list.ts
async function openMembers(core, profile) {
  const { daemon } = core;
  const [found] = await daemon.request("profiles.list", { name: profile }, WAIT_FOR_DAEMON);
  const { instances } = await daemon.request("instances.list", { children: true });
  const others = found?.windows.filter(({ occupant }) => occupant.instance !== core.id) ?? [];
  const agentsFirst = others.toSorted((a, b) => Number(b.agent) - Number(a.agent));
  return agentsFirst.map(({ id, agent, parent, task, work, occupant }) => {
    const row = instances.find((instance) => instance.id === occupant.instance);
    const kind = agent ? parent && `agent of window ${parent}` : "window";
    const facts = [stateInWords(row, agent), kind, taskInWords(work)];
    return { ...listed(id, facts, task ?? "no message yet"), row, isWindow: !agent };
  });
}
async function openAndFinished(core, profile) {
  return [...await openMembers(core, profile), ...await finishedAgents(core.daemon, profile)];
}
async function finishedAgents(daemon, profile) {
  const handoffs = await daemon.request("profiles.handoffs", { profile, limit: MAX_HANDOFFS_READ });
  const ofAgents = handoffs.filter(({ agent }) => agent).slice(0, MAX_FINISHED_AGENTS);
  return ofAgents.map(
    ({ id, outcome, task, work }) => listed(id, [HANDOFF_OUTCOMES[outcome], taskInWords(work)], task)
  );
}
async function findHandoff(daemon, profile, id) {
  const handoffs = await daemon.request("profiles.handoffs", { profile, id }, WAIT_FOR_DAEMON);
  return findAgent(handoffs, id);
}
function stateInWords(row, isAgent = false) {
  if (!row) return BACKGROUND_STATES.starting;
  const isIdle = !isAgent && (row.status === "waiting" || row.status === "finished");
  const working = isIdle ? BACKGROUND_STATES.idle : row.status;
  return { ...BACKGROUND_STATES, working }[stateOf(row)];
}
function taskInWords(work) {
  return work ? `on ${work.name}` : void 0;
}
function listed(id, facts, task) {
  const words = [id, ...facts, withoutEnd(task, MAX_TASK_LENGTH2)];
  return { id, label: sanitize(words.filter(Boolean).join(" \xB7 ")) };
}
var MAX_FINISHED_AGENTS, MAX_HANDOFFS_READ, MAX_TASK_LENGTH2;
var init_list = __esm({
  "plugins/pi/background-agents/list.ts"() {
    "use strict";
    init_in_pi();
    init_policies();
    init_shorten();
    init_text();
    init_ids();
    init_state();
    MAX_FINISHED_AGENTS = 10;
    MAX_HANDOFFS_READ = 50;
    MAX_TASK_LENGTH2 = 60;
  }
});

// plugins/pi/background-agents/tools.ts
function registerAgentTools(tools, core, parent, main) {
  const { daemon } = core;
  const { profile } = parent;
  async function askForMain(ctx, settings) {
    const model = modelFor(ctx, settings);
    const leftOut = model && await main.leftOutFor(ctx, model).catch(swallow("profile"));
    return leftOut ? [`${leftOut}.`] : [];
  }
  tools.add({
    name: "spawn",
    label: "Spawn",
    description: "Starts a background agent on a task, and returns its id. It can read the profile's main conversation, and no other. Its report, its question or its crash wakes you, so do not wait or poll for it. Always give `branch` for work that edits files in a git repository: without it, agents share a checkout, and commit each other's changes.",
    parameters: import_typebox4.Type.Object({
      task: import_typebox4.Type.String({ description: "All that it needs to know." }),
      branch: import_typebox4.Type.Optional(
        import_typebox4.Type.String({
          description: "A name such as fix-upload. The agent gets a new branch with its own worktree, set-up and ports. That starts from the folder's last commit, without uncommitted changes. The user reviews and lands it."
        })
      ),
      cwd: import_typebox4.Type.Optional(import_typebox4.Type.String({ description: "Its folder; by default yours." })),
      ...modelParameters("yours")
    }),
    execute: (_call, { task, branch, cwd, model, thinking }, signal, _onUpdate, ctx) => withinAgentLimit(core, async (start) => {
      const settings = { cwd, model, thinking };
      const origin = await originOf(ctx, settings, { hasTask: Boolean(branch) });
      const remarks = await askForMain(ctx, settings);
      const startIn = async (place) => {
        const launch = await launchFor(core, ctx, parent, origin, { ...settings, place });
        signal?.throwIfAborted();
        const id = await start(launch, task);
        const where = place ? ` on the task ${place.name}, in ${place.folder}` : "";
        const started = `Started the background agent ${id}${where}.`;
        return textResult([started, ...place?.notes ?? [], ...remarks].join("\n"));
      };
      return branch ? withNewTask(core, { cwd: origin.folder, branch, signal }, startIn) : startIn();
    })
  });
  tools.add({
    name: "list_agents",
    label: "List agents",
    description: "Lists the profile's open windows and background agents with their state, and its latest finished agents.",
    parameters: import_typebox4.Type.Object({}),
    async execute() {
      const all = await openAndFinished(core, profile);
      return textResult(
        all.map((one) => lineFor(core, one)).join("\n") || "There are no windows or background agents."
      );
    }
  });
  tools.add({
    name: "stop_agent",
    label: "Stop agent",
    description: "Ends one of your background agents at once. It can be continued later.",
    parameters: import_typebox4.Type.Object({ id: agentId }),
    async execute(_call, { id }) {
      const agent = findAgent(runningAgents(core), id);
      if (!agent) throw new Error(`None of your running agents has the id ${id}.`);
      agent.stop();
      await agent.exited;
      return textResult(`Stopped the agent ${agent.id}. A handoff of what it did will follow.`);
    }
  });
  tools.add({
    name: "continue_agent",
    label: "Continue agent",
    description: "Gives a further task to a background agent that has finished, crashed or been stopped. It keeps its conversation, its folder and its branch, gets a new id, and reports again.",
    parameters: import_typebox4.Type.Object({
      id: agentId,
      task: import_typebox4.Type.String({ description: "What it is to do now." }),
      ...modelParameters("as before")
    }),
    execute: (_call, { id, task, model, thinking }, signal, _onUpdate, ctx) => withinAgentLimit(core, async (start) => {
      const handoff = await findHandoff(daemon, profile, id);
      if (!handoff?.agent) {
        const advice = `If it still runs, use ${tools.nameOf("tell")}.`;
        throw new Error(`No finished agent has the id ${id}. ${advice}`);
      }
      const before = await settingsToContinue(core, handoff);
      const changes = { model: model ?? before.model, thinking: thinking ?? before.thinking };
      const settings = { ...before, ...changes };
      const origin = await originOf(ctx, settings, { hasTask: Boolean(settings.place) });
      const remarks = await askForMain(ctx, settings);
      const launch = await launchFor(core, ctx, parent, origin, settings);
      signal?.throwIfAborted();
      const next = await start(launch, task);
      return textResult(
        [`Continued ${id} as the background agent ${next}.`, ...remarks].join("\n")
      );
    })
  });
}
function modelParameters(byDefault) {
  const model = `Its model, as provider/id; by default ${byDefault}.`;
  const thinking = `Its thinking level; by default ${byDefault}.`;
  return {
    model: import_typebox4.Type.Optional(import_typebox4.Type.String({ description: model })),
    thinking: import_typebox4.Type.Optional(import_typebox4.Type.String({ enum: THINKING_LEVELS, description: thinking }))
  };
}
function lineFor(core, { id, label, row }) {
  const detail = findAgent(runningAgents(core), id) && row?.detail;
  return [label, row?.model, detail].filter(Boolean).join(" \xB7 ");
}
var import_typebox4, THINKING_LEVELS, agentId;
var init_tools4 = __esm({
  "plugins/pi/background-agents/tools.ts"() {
    "use strict";
    import_typebox4 = require("typebox");
    init_error_log();
    init_tools();
    init_ids();
    init_launch();
    init_list();
    init_pool();
    init_work();
    THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];
    agentId = import_typebox4.Type.String({ description: "The agent's id." });
  }
});

// plugins/pi/background-agents/register.ts
var register_exports = {};
__export(register_exports, {
  registerAgents: () => registerAgents
});
function registerAgents(pi, core, tools, ctx, parent, main) {
  registerAgentTools(tools, core, parent, main);
  relayQuestions(core);
  if (ctx.mode !== "tui") return;
  showInFooter(pi, core, ctx);
  warnBeforeQuit(pi, core, ctx);
}
function showInFooter(pi, core, ctx) {
  const show = () => {
    const all = runningAgents(core);
    const working = all.filter(({ state }) => state === "working").length;
    const counts = backgroundCounts(working, all.length - working);
    ctx.ui.setStatus("pictl.team", counts ? `\xB7 agents: ${counts}` : void 0);
  };
  show();
  followAgents(core, (agent) => {
    show();
    if (agent.state === "dialog" && runningAgents(core).includes(agent)) {
      notify(
        ctx,
        `The agent ${agent.id} needs your answer. Open it from ${agentsCommand(core)}.`,
        "warning"
      );
    }
  });
  pi.on("session_shutdown", () => followAgents(core, void 0));
}
var init_register2 = __esm({
  "plugins/pi/background-agents/register.ts"() {
    "use strict";
    init_in_pi();
    init_notify();
    init_pool();
    init_quit_warning();
    init_tools4();
  }
});

// plugins/pi/profiles/summary.ts
var summary_exports = {};
__export(summary_exports, {
  writeHandoff: () => writeHandoff
});
async function writeHandoff(core, ctx, { profile, id, transcript, work }, stopped) {
  const written = await summarise(ctx, transcript ?? "", stopped).catch(swallow("handoff"));
  const state = work && await stateOfWork(core, work);
  if (stopped.aborted) return;
  const policy = { ...REPEAT_UNTIL_ANSWERED, background: true };
  await core.daemon.request("seats.summarise", { profile, id, state, ...written }, policy);
}
async function summarise(ctx, path, stopped) {
  const { entries } = await readSession(path);
  const model = lastModelIn(ctx, entries);
  const transcript = model && transcriptFor(ctx, model, entries);
  if (!model || !transcript) throw outsideError("no_model", "this Pi lacks the window's model");
  const maxTokens = Math.min(MAX_OUTPUT_TOKENS, model.maxTokens || MAX_OUTPUT_TOKENS);
  const chunkTokens = Math.floor(Math.min(MAX_INPUT_TOKENS, model.contextWindow * CONTEXT_SHARE));
  let handoff = "";
  let cost = 0;
  let cut3;
  for (const chunk of chunksOf(transcript, chunkTokens * BYTES_PER_TOKEN)) {
    const content = [
      `An agent's conversation ended without a handoff. Write one from its transcript, and do none of its work: ${HANDOFF_CONTENTS}`,
      handoff && `The handoff of the earlier part, which yours replaces:
${handoff}`,
      `<transcript>
${chunk}
</transcript>`
    ];
    const signal = AbortSignal.any([stopped, AbortSignal.timeout(HANDOFF_TIMEOUT_MS)]);
    const prompt = content.filter(Boolean).join("\n\n");
    const reply = await askModel(ctx, model, prompt, { signal, maxTokens });
    cost += reply.usage.cost.total;
    handoff = textOf(reply.content).trim();
    if (!handoff || reply.stopReason === "error" || reply.stopReason === "aborted") {
      throw outsideError("no_reply", "the model wrote none");
    }
    cut3 = reply.stopReason === "length" ? CUT_OFF : cut3 && EARLIER_CUT;
  }
  return { text: cut3 ? `${handoff}
${cut3}` : handoff, cost };
}
var MAX_INPUT_TOKENS, MAX_OUTPUT_TOKENS, CONTEXT_SHARE, EARLIER_CUT;
var init_summary = __esm({
  "plugins/pi/profiles/summary.ts"() {
    "use strict";
    init_policies();
    init_error_log();
    init_errors();
    init_shorten();
    init_messages();
    init_session_file();
    init_side_call();
    init_work();
    init_complete();
    init_sent();
    init_transcript();
    init_wording();
    MAX_INPUT_TOKENS = 128e3;
    MAX_OUTPUT_TOKENS = 16e3;
    CONTEXT_SHARE = 0.6;
    EARLIER_CUT = "[Some earlier work may be missing: the model reached its output limit.]";
  }
});

// plugins/pi/profiles/member.ts
function mayWake({ hold, reporter }, { wake, queued_at }) {
  const wasWaiting = queued_at < reporter.record.started_at;
  return wake && !(hold.handover && (hold.isHeld || wasWaiting));
}
function unlessAborted(work, signal) {
  return new Promise((resolve7, reject) => {
    signal?.addEventListener("abort", () => reject(new Error("cancelled")));
    work.then(resolve7, reject);
  });
}
var import_promises12, RETRY_INTERVAL_MS6, HAND_OFF, MAX_HANDOFF_LENGTH, FIRST_SYNC_TIMEOUT_MS, FIRST_SYNC_TIMEOUT_WITHOUT_DAEMON_MS, FRESH_SYNC_TIMEOUT_MS, Member;
var init_member = __esm({
  "plugins/pi/profiles/member.ts"() {
    "use strict";
    import_promises12 = require("node:timers/promises");
    init_exit_signals();
    init_policies();
    init_error_log();
    init_errors();
    init_shorten();
    init_mode();
    init_notify();
    init_state();
    init_pending();
    init_provider_requests();
    init_complete();
    init_inbox();
    init_kept_for_cache();
    init_conversation();
    init_tools2();
    init_view();
    init_private_results();
    init_prompt_section();
    init_result();
    init_role_status();
    init_role();
    init_sent();
    init_task();
    init_tell_parent();
    init_tools3();
    RETRY_INTERVAL_MS6 = 5e3;
    HAND_OFF = { ...REPEAT_UNTIL_ANSWERED, timeoutMs: 6e4 };
    MAX_HANDOFF_LENGTH = 3e5;
    FIRST_SYNC_TIMEOUT_MS = 2e3;
    FIRST_SYNC_TIMEOUT_WITHOUT_DAEMON_MS = 500;
    FRESH_SYNC_TIMEOUT_MS = 200;
    Member = class {
      inbox;
      /** Called when the daemon says that this Pi has the role no longer, as when its home was deleted. */
      onRoleLost = () => void 0;
      #role;
      #pi;
      #core;
      #tools;
      #ctx;
      #stopped = new AbortController();
      #profileHasOwner = false;
      /** The latest handoffs, in words for the system prompt. */
      #recentHandoffs = "";
      #mainAccess;
      /** The window that the daemon last took note of. */
      #syncedWindow;
      #shownStatus;
      #shownFailure;
      #lastSync = Promise.resolve();
      #isSyncQueued = false;
      #retryTimer;
      #isSummarising = false;
      /** Mail that will wake this Pi is kept back for a summary. */
      #wakesLater = false;
      #lastWord;
      constructor(pi, core, tools, ctx, role) {
        this.#pi = pi;
        this.#core = core;
        this.#tools = tools;
        this.#ctx = ctx;
        this.#role = role;
        this.inbox = new Inbox(pi, ctx, () => this.#syncSoon());
        this.inbox.hasUnbegunTask = () => pendingWork(pi, core, ctx) === "task";
      }
      get profileHasOwner() {
        return this.#profileHasOwner;
      }
      async start() {
        this.#listen();
        await this.#registerAbilities();
        this.#storeRole();
        const { connected } = this.#core.daemon;
        const timeoutMs = connected ? FIRST_SYNC_TIMEOUT_MS : FIRST_SYNC_TIMEOUT_WITHOUT_DAEMON_MS;
        await this.#sync({ timeoutMs }).catch(() => this.showRole());
      }
      stop() {
        this.#stopped.abort();
        this.inbox.close();
        closingState(this.#core).isClosing = false;
      }
      /** A window that is being handed off takes no mail and no prompts. */
      setClosing(isClosing) {
        closingState(this.#core).isClosing = isClosing;
        this.inbox.isPaused = isClosing || isWindow(this.#role) && this.#role.isCompleted;
        this.inbox.deliverSoon();
      }
      /** Resolves when the handoff is on the daemon's disk. Without `text`, its reader has it written. */
      async handOff(role, text2, cancel) {
        const { profile, window } = role;
        const fitting = text2 && withoutMiddle(text2, MAX_HANDOFF_LENGTH);
        const request = { profile, window: window.id, text: fitting };
        await unlessAborted(this.#sync(HAND_OFF), cancel);
        try {
          await unlessAborted(this.#core.daemon.request("seats.complete", request, HAND_OFF), cancel);
        } catch (error) {
          const isUndecided = !isRpcError(error) || isKind(error, "timeout", "disconnected");
          const goesOn = role.kind === "window" && !this.#stopped.signal.aborted;
          if (isUndecided && goesOn) await this.#startNextWindow(role);
          throw error;
        }
        role.isCompleted = true;
      }
      /** For an agent whose parent knows that it ends, and is not to be woken for that. */
      endQuietly(role) {
        role.window.awaited = false;
        this.#lastWord = this.#sync({}).catch(swallow("profile"));
      }
      /** Updates the record, and the footer or the RPC host. */
      showRole() {
        if (this.#stopped.signal.aborted) return;
        this.#core.reporter.update({ profile: membershipOf(this.#role) });
        const describe = this.#ctx.mode === "rpc" ? statusForHost : statusForPerson;
        const status = describe(this.#role, this.#profileHasOwner);
        if (status !== this.#shownStatus) this.#ctx.ui.setStatus(ROLE_STATUS, status);
        this.#shownStatus = status;
      }
      #listen() {
        const { daemon, reporter } = this.#core;
        const role = this.#role;
        daemon.onConnect(() => this.#syncSoon());
        daemon.onNotification("seats.changed", () => this.#syncSoon());
        reporter.onChange(({ held }, previous) => {
          if (previous.held && !held) this.#syncSoon();
        });
        daemon.onRequest("link.mail", async () => {
          await this.#sync({ background: true }).catch(swallow("profile"));
          const willWake = this.inbox.wouldWake || this.#wakesLater;
          return willWake && !this.inbox.isPaused ? "message" : null;
        });
        daemon.onDisconnect(() => {
          this.#profileHasOwner = false;
          this.showRole();
        });
        reporter.onChange(() => this.inbox.deliverSoon());
        this.#pi.on("before_agent_start", async (event, ctx) => {
          if (this.#stopped.signal.aborted) return void 0;
          if (isWindow(role) && role.isCompleted) await this.#reopen(role);
          const kept = keptForCache(this.#core);
          kept.handoffs ??= this.#recentHandoffs;
          return tellOfProfile(event, ctx, { role, tools: this.#tools }, kept.handoffs);
        });
        if (isWindow(role)) recordTasks(this.#pi, this.#ctx, role, () => this.#syncSoon());
        noteWhatIsSent(this.#pi, this.#ctx, role, this.#stopped.signal);
        this.#pi.on("session_compact", () => forgetKeptForCache(this.#core));
        if (this.#ctx.mode === "print") printEarlierAnswers(this.#pi, () => !this.inbox.isPaused);
        const wasInterrupted = watchExitSignals(this.#core);
        this.#pi.on("session_shutdown", async ({ reason }, ctx) => {
          const isEndOfHeadlessRun = reason === "quit" && isHeadless(ctx) && !wasInterrupted();
          if (isEndOfHeadlessRun && isWindow(role)) await completeHeadless(this.#pi, ctx, this, role);
          await this.#lastWord;
          if (reason !== "reload" && isWindow(role)) await this.#announceBeforeEnd(role);
          this.stop();
        });
      }
      async #registerAbilities() {
        const role = this.#role;
        registerTools(this.#tools, this.#core, role);
        const stopped = this.#stopped.signal;
        const additions = [keepResultsPrivate(this.#pi, this.#ctx, stopped)];
        const main = new MainConversation(this.#core, role, () => this.#freshMainAccess());
        if (isWindow(role)) {
          registerTellParent(this.#tools, this.#core, this, role);
          registerMainTools(this.#tools, main);
          additions.push(viewOfMain(this.#core, this.#ctx, main, this.#tools));
        }
        stopped.addEventListener("abort", addToRequests(this.#ctx, additions));
        if (role.kind === "agent") {
          const { reportWhenDone: reportWhenDone2 } = await Promise.resolve().then(() => (init_background_agent(), background_agent_exports));
          reportWhenDone2(this.#pi, this.#core, this, role);
          reportState(this.#core, this.#ctx);
        } else if (!isHeadless(this.#ctx)) {
          const { registerAgents: registerAgents2 } = await Promise.resolve().then(() => (init_register2(), register_exports));
          registerAgents2(this.#pi, this.#core, this.#tools, this.#ctx, role, main);
        }
      }
      /** Nothing tells of a changed setting, so the daemon is asked. What it last said will do if it is slow. */
      async #freshMainAccess() {
        const timeoutMs = this.#mainAccess ? FRESH_SYNC_TIMEOUT_MS : FIRST_SYNC_TIMEOUT_MS;
        const synced = this.#core.daemon.connected && this.#sync({}).catch(() => void 0);
        await Promise.race([synced, (0, import_promises12.setTimeout)(timeoutMs, void 0, { ref: false })]);
        return this.#mainAccess;
      }
      /** Lets the session find its profile again when it is resumed. */
      #storeRole() {
        const role = this.#role;
        const session = this.#ctx.sessionManager.getSessionId();
        const wanted = isWindow(role) ? { profile: role.profile, role: "window", session, after: role.after } : { profile: role.profile, role: "owner", session };
        const stored = storedRoleIn(this.#ctx);
        const isStored = stored?.profile === wanted.profile && stored.role === wanted.role && stored.session === wanted.session && stored.after === wanted.after;
        if (!isStored) this.#pi.appendEntry(PROFILE_ENTRY, wanted);
      }
      async #reopen(role) {
        await this.#startNextWindow(role);
        forgetKeptForCache(this.#core);
        this.setClosing(false);
      }
      async #startNextWindow(role) {
        await startNextWindow(role, this.#ctx);
        this.showRole();
        this.#syncSoon();
      }
      /** The daemon can hand off only a window that it has heard of. */
      async #announceBeforeEnd({ window }) {
        if (!window.task || this.#syncedWindow === window.id || this.#stopped.signal.aborted) return;
        await this.#sync(REPEAT_UNTIL_ANSWERED).catch((error) => {
          const remedy = "to leave one, resume its session and complete it";
          notify(
            this.#ctx,
            `This window may leave no handoff: ${messageOf(error)}; ${remedy}.`,
            "error"
          );
        });
      }
      #syncSoon() {
        if (this.#isSyncQueued) return;
        this.#isSyncQueued = true;
        inBackground("profile", this.#sync({ background: true }));
      }
      /** Syncs run one at a time, so that the daemon never gets an older state after a newer. */
      #sync(policy) {
        const next = this.#lastSync.then(() => this.#syncNow(policy));
        this.#lastSync = next.catch((error) => this.#onFailure(error)).catch(swallow("profile"));
        if (policy.background) return next;
        const keepAlive = setInterval(() => void 0, RETRY_INTERVAL_MS6);
        return next.finally(() => clearInterval(keepAlive));
      }
      async #syncNow(policy) {
        const isStopped = () => this.#stopped.signal.aborted;
        this.#isSyncQueued = false;
        if (isStopped()) return;
        const request = {
          profile: this.#role.profile,
          instance: this.#core.id,
          window: isWindow(this.#role) ? this.#role.window : void 0,
          have: this.inbox.ids(),
          ...conversationOf(this.#ctx)
        };
        const answer2 = await this.#core.daemon.request("seats.sync", request, policy);
        if (isStopped()) return;
        this.#syncedWindow = request.window?.id;
        this.#recentHandoffs = answer2.view;
        this.#mainAccess = answer2.main;
        if (isWindow(this.#role)) this.#role.holdsProfile = answer2.owner;
        this.#profileHasOwner = answer2.connected;
        this.#wakesLater = answer2.wakes_later ?? false;
        this.#shownFailure = void 0;
        this.showRole();
        this.inbox.add(answer2.mail.map((mail) => ({ ...mail, wake: mayWake(this.#core, mail) })));
        if (answer2.mail.length > 0) this.#syncSoon();
        if (!answer2.unwritten || this.#core.hold.isHeld) return;
        this.#writeHandoff(answer2.unwritten).catch((error) => this.#onFailure(error));
      }
      #onFailure(error) {
        swallow("profile")(error);
        if (this.#stopped.signal.aborted || !isRpcError(error)) return;
        if (isKind(error, "unavailable", "disconnected")) return;
        if (isKind(error, "not_found") || isKind(error, "refused") && this.#role.kind === "owner") {
          this.onRoleLost(error.message);
          return;
        }
        const isNewFailure = error.kind !== "timeout" && error.message !== this.#shownFailure;
        if (isNewFailure) notify(this.#ctx, error.message, "error");
        this.#shownFailure = error.message;
        clearTimeout(this.#retryTimer);
        this.#retryTimer = setTimeout(() => this.#syncSoon(), RETRY_INTERVAL_MS6).unref();
      }
      /** Has the handoff of a window that ended without one written from its transcript. */
      async #writeHandoff(unwritten) {
        if (this.#isSummarising) return;
        this.#isSummarising = true;
        try {
          const { writeHandoff: writeHandoff2 } = await Promise.resolve().then(() => (init_summary(), summary_exports));
          await writeHandoff2(this.#core, this.#ctx, unwritten, this.#stopped.signal);
          this.#syncSoon();
        } finally {
          this.#isSummarising = false;
        }
      }
    };
  }
});

// plugins/pi/profiles/picker.ts
async function pickProfile(core, ctx, { isNeeded }) {
  const all = await core.daemon.request("profiles.list", {}, WAIT_FOR_DAEMON);
  if (all.length === 0 && !isNeeded) {
    throw new Error("there are none; make one with: pictl profile create NAME");
  }
  const labels = all.map(({ name, owner }) => `${name} \xB7 ${availability(core, owner)}`);
  const chosen = await ctx.ui.select("Open a profile", [...labels, NO_PROFILE]);
  return chosen && (all[labels.indexOf(chosen)]?.name ?? NO_PROFILE);
}
function availability({ id }, owner) {
  if (!owner) return "free";
  return owner === id ? "yours" : "open elsewhere";
}
var NO_PROFILE;
var init_picker2 = __esm({
  "plugins/pi/profiles/picker.ts"() {
    "use strict";
    init_policies();
    NO_PROFILE = "(no profile)";
  }
});

// plugins/pi/profiles/opening.ts
async function openProfile(core, ctx, request) {
  const agent = takeAgentIds();
  checkRequest(ctx, request, agent?.id);
  if (agent) await takeApiKey(ctx);
  const { profile } = request;
  if (request.agent !== void 0) return asViewer(ctx, profile, request.agent);
  const stored = storedRoleIn(ctx);
  const wasWindow = stored?.profile === profile && stored.role === "window";
  const window = await newWindow(ctx, agent);
  const answer2 = await requestRole(core, ctx, request, window, wasWindow);
  if ("instead" in answer2) {
    const other = { profile: answer2.instead, source: "command" };
    return other.profile === NO_PROFILE ? void 0 : openProfile(core, ctx, other);
  }
  if ("agent" in answer2) return asViewer(ctx, profile, answer2.agent);
  const mainFile = answer2.main?.session_file;
  const main = mainFile ? await realPath(mainFile) : void 0;
  if (answer2.owner && !isHeadless(ctx)) return asOwner(core, ctx, request, main);
  const role = {
    kind: window.agent ? "agent" : "window",
    profile,
    window,
    holdsProfile: answer2.owner,
    isCompleted: false,
    after: wasWindow ? stored.after : void 0
  };
  const isOnOwnersSession = !answer2.owner && main !== void 0 && main === sessionFileOf(ctx);
  return { role, destination: isOnOwnersSession ? "new" : void 0 };
}
function checkRequest(ctx, { profile, connect: connect2, agent }, agentId2) {
  if (!profile) throw new Error("name the profile: --pictl-profile NAME");
  if (connect2 !== void 0 && !CONNECT_CHOICES.includes(connect2)) {
    throw new Error(`--pictl-connect takes auto, join or off, not "${connect2}"`);
  }
  if (agent !== void 0 && ctx.mode !== "tui") {
    throw new Error("--pictl-agent needs a terminal; use `pictl attach`");
  }
  if (agentId2 && !ctx.isProjectTrusted()) {
    throw new Error(
      `${ctx.cwd} is not trusted, so its own extensions and settings would be skipped; open Pi there and trust it first`
    );
  }
}
async function requestRole(core, ctx, request, window, wasWindow) {
  const { profile } = request;
  const headless = isHeadless(ctx) ? window : null;
  const openAs = (connect2) => {
    const params = { profile, instance: core.id, connect: connect2, headless, ...conversationOf(ctx) };
    return core.daemon.request("seats.open", params, WAIT_FOR_DAEMON);
  };
  const given = request.connect;
  if (window.parent) return openAs("rejoin");
  if (wasWindow && (given ?? "auto") === "auto") return openAs("rejoin");
  if (given || ctx.mode !== "tui") return openAs(given ?? "auto");
  try {
    return await openAs("off");
  } catch (refusal) {
    if (!isRpcError(refusal) || !refusal.data.joinable) throw refusal;
    const choice = await chooseInBusyProfile(core, ctx, profile);
    if (choice) return choice === "join" ? openAs("auto") : choice;
    const hasNoProfile = ownProfileOf(ctx) === void 0;
    const instead = hasNoProfile && await pickProfile(core, ctx, { isNeeded: true });
    if (!instead) throw refusal;
    return { instead };
  }
}
async function chooseInBusyProfile(core, ctx, profile) {
  const agents = (await openMembers(core, profile)).filter(({ isWindow: isWindow2 }) => !isWindow2);
  const labels = agents.map(({ label }) => `Open agent ${label}`);
  const title2 = `The profile ${profile} is open in another Pi`;
  const chosen = await ctx.ui.select(title2, [JOIN, ...labels, "Cancel"]);
  if (chosen === JOIN) return "join";
  const agent = agents[labels.indexOf(chosen ?? "")];
  return agent && { agent: agent.id };
}
async function asViewer(ctx, profile, agent) {
  return {
    role: { kind: "viewer", profile, agent },
    destination: await isSaved(ctx) ? "new" : void 0
  };
}
async function asOwner(core, ctx, { profile, source }, main) {
  const role = { kind: "owner", profile };
  if (!main || main === sessionFileOf(ctx) || !await exists(main)) return { role };
  if (source !== "command" && await isSaved(ctx)) return { role };
  const holder = await claim(core, ctx, main);
  if (!holder) return { role, destination: { file: main } };
  await core.daemon.request("seats.leave", { profile });
  throw new RpcError(
    "busy",
    `the main conversation of ${profile} is open in another Pi (pid ${holder.pid})`
  );
}
async function isSaved(ctx) {
  const file = sessionFileOf(ctx);
  return file !== void 0 && exists(file);
}
var CONNECT_CHOICES, JOIN;
var init_opening = __esm({
  "plugins/pi/profiles/opening.ts"() {
    "use strict";
    init_policies();
    init_errors();
    init_mode();
    init_ids();
    init_list();
    init_api_key();
    init_claims();
    init_paths();
    init_user_files();
    init_picker2();
    init_role();
    CONNECT_CHOICES = ["auto", "join", "off"];
    JOIN = "Join it as a window";
  }
});

// plugins/pi/background-agents/chat-view.ts
function asAnswer({
  thinking,
  text: text2,
  outcome,
  error,
  truncated: truncated2
}) {
  const content = [
    { type: "thinking", thinking: sanitizeLines(thinking ?? "") },
    { type: "text", text: sanitizeLines(text2) }
  ];
  const ending = truncated2 ? "length" : "stop";
  const stopReason = outcome === "error" || outcome === "aborted" ? outcome : ending;
  return {
    role: "assistant",
    content,
    stopReason,
    errorMessage: error ?? void 0
  };
}
function asResult(text2) {
  return { content: [{ type: "text", text: text2 }], isError: false };
}
var Pi, import_pi_tui10, TOOL_DEFINITIONS, ChatView;
var init_chat_view = __esm({
  "plugins/pi/background-agents/chat-view.ts"() {
    "use strict";
    Pi = __toESM(require("@earendil-works/pi-coding-agent"), 1);
    import_pi_tui10 = require("@earendil-works/pi-tui");
    init_text();
    TOOL_DEFINITIONS = {
      bash: Pi.createBashToolDefinition,
      read: Pi.createReadToolDefinition,
      edit: Pi.createEditToolDefinition,
      write: Pi.createWriteToolDefinition,
      grep: Pi.createGrepToolDefinition,
      find: Pi.createFindToolDefinition,
      ls: Pi.createLsToolDefinition
    };
    ChatView = class extends import_pi_tui10.Container {
      cwd = "/";
      #tui;
      #theme;
      #calls = /* @__PURE__ */ new Map();
      #isExpanded = false;
      #draft;
      constructor(tui, theme) {
        super();
        this.#tui = tui;
        this.#theme = theme;
      }
      apply({ reset, messages, draft, activity }) {
        if (reset) {
          this.clear();
          this.#draft = void 0;
        }
        for (const message2 of messages) this.#add(message2);
        if (draft) {
          this.#draft ??= { thinking: "", text: "", shown: this.#newAnswer() };
          this.#draft.thinking += draft.thinking;
          this.#draft.text += draft.text;
          this.#draft.shown.updateContent(asAnswer(this.#draft), true);
        }
        for (const { call, output } of activity?.tools ?? []) {
          this.#calls.get(call)?.updateResult(asResult(output), true);
        }
        this.#tui.requestRender();
      }
      toggleExpanded() {
        this.setExpanded(!this.#isExpanded);
      }
      setExpanded(expanded) {
        this.#isExpanded = expanded;
        for (const call of this.#calls.values()) call.setExpanded(expanded);
      }
      #add(message2) {
        const { role, text: text2, calls = [], outcome, details } = message2;
        if (role === "tool") {
          this.#calls.get(message2.call ?? "")?.updateResult({ ...asResult(text2), details, isError: outcome === "error" });
        } else if (role === "assistant") {
          const answer2 = this.#draft?.shown ?? this.#newAnswer();
          answer2.updateContent(asAnswer(message2));
          this.#draft = void 0;
        } else {
          this.addChild(new import_pi_tui10.Spacer(1));
          const shown = sanitizeLines(text2);
          this.addChild(
            role === "user" ? new Pi.UserMessageComponent(shown) : new import_pi_tui10.Text(this.#theme.fg("muted", shown), 1, 0)
          );
        }
        for (const { id, name, arguments: args } of calls) {
          const definition = TOOL_DEFINITIONS[name]?.(this.cwd) ?? {};
          const call = new Pi.ToolExecutionComponent(
            name,
            id,
            args,
            {},
            definition,
            this.#tui,
            this.cwd
          );
          call.setExpanded(this.#isExpanded);
          this.#calls.set(id, call);
          this.addChild(call);
        }
      }
      #newAnswer() {
        const answer2 = new Pi.AssistantMessageComponent();
        this.addChild(answer2);
        return answer2;
      }
    };
  }
});

// plugins/pi/background-agents/attachment.ts
var RECONNECT_INTERVAL_MS, WAIT_FOR_AGENT, Attachment;
var init_attachment = __esm({
  "plugins/pi/background-agents/attachment.ts"() {
    "use strict";
    init_in_pi();
    init_policies();
    init_error_log();
    init_errors();
    init_keys3();
    init_messages();
    init_notify();
    init_session_file();
    init_text();
    init_chat_view();
    init_ids();
    init_list();
    RECONNECT_INTERVAL_MS = 500;
    WAIT_FOR_AGENT = { ...WAIT_FOR_DAEMON, timeoutMs: 2e4 };
    Attachment = class {
      chat;
      /** Called when `statusLines` may have changed. */
      onChange = () => void 0;
      /** Gets guidance that the agent will never read. */
      onGivenBack = () => void 0;
      /** The whole text of each message that was sent from here, by its id. */
      #guidance = /* @__PURE__ */ new Map();
      #core;
      #ctx;
      #agent;
      /** The id of the agent's row, until it has finished. */
      #instance;
      #activity;
      #cursor;
      #connection;
      /** Set while one of the agent's questions is on our screen. */
      #asking;
      #closesOnceAnswered = false;
      #isClosed = false;
      constructor(core, ctx, tui, agent) {
        this.#core = core;
        this.#ctx = ctx;
        this.#agent = agent;
        this.chat = new ChatView(tui, ctx.ui.theme);
      }
      /** The id of the agent's row, or of its window if it has finished. */
      get id() {
        return this.#instance ?? this.#agent;
      }
      get isWorking() {
        return Boolean(this.#instance && this.#activity?.working);
      }
      async open(profile) {
        const { daemon } = this.#core;
        const id = this.#agent;
        const [found] = await daemon.request("profiles.list", { name: profile }, WAIT_FOR_DAEMON);
        const window = findAgent(found?.windows ?? [], id);
        const handoff = window ? void 0 : await findHandoff(daemon, profile, id);
        const agent = window ?? handoff;
        if (!agent) throw new Error(`the profile ${profile} has no agent ${id}`);
        if (!agent.agent) throw new Error(`${id} is another terminal's window, not a background agent`);
        this.#agent = agent.id;
        this.chat.cwd = agent.cwd;
        this.#instance = window?.occupant.instance;
        if (window) {
          await this.#follow();
        } else if (handoff?.transcript) {
          const { entries } = await readSession(handoff.transcript);
          this.chat.apply({ reset: true, messages: chatMessagesIn(entries) });
        }
      }
      close() {
        this.#isClosed = true;
        this.#asking?.abort();
        this.#connection?.close();
      }
      closeOnceAnswered() {
        this.#closesOnceAnswered = true;
        if (!this.#asking) this.close();
      }
      statusLines() {
        const { theme } = this.#ctx.ui;
        const name = `agent ${this.#agent}`;
        if (!this.#instance) return [theme.fg("muted", `${name} ${VIEWED_STATES.finished}`)];
        const queued = (this.#activity?.queued ?? []).map(
          ({ text: text2 }) => theme.fg("dim", `Queued: ${sanitize(text2)}`)
        );
        return [...queued, theme.fg("accent", `${name} ${this.#stateInWords()}`)];
      }
      /** Sends the agent a steer, whose skill or template that agent expands. Rejects if the agent did not get it. */
      async guide(text2) {
        if (!this.#instance) throw new Error("this agent has finished, and is not restarted");
        const { message: message2 } = await this.#core.daemon.request(
          "instances.send",
          { target: this.#instance, text: text2, steer: true, command: /^\/\S/.test(text2) },
          WAIT_FOR_AGENT
        );
        this.#guidance.set(message2, text2);
      }
      /** Handles Pi's keys for interrupting and taking back. Returns false for a key that means nothing to the agent now. */
      handleKey(data) {
        if (this.#asking || !this.isWorking) return false;
        const { daemon } = this.#core;
        const target = this.#instance ?? "";
        let done;
        if (isKeyFor(data, "app.interrupt")) {
          done = daemon.request("instances.interrupt", { target }, WAIT_FOR_AGENT);
        } else if (isKeyFor(data, "app.message.dequeue")) {
          done = daemon.request("instances.take_back", { target }, WAIT_FOR_AGENT).then(({ taken }) => {
            if (taken) this.onGivenBack(taken.text);
          });
        } else {
          return false;
        }
        done.catch((error) => this.#warn(error));
        return true;
      }
      #stateInWords() {
        if (this.#activity?.dialog) return VIEWED_STATES.dialog;
        if (!this.isWorking) return VIEWED_STATES.idle;
        return [VIEWED_STATES.working, ...keyHintFor("app.interrupt", "interrupts")].join(" \xB7 ");
      }
      async #follow() {
        const connection = await this.#core.daemon.open(WAIT_FOR_DAEMON);
        this.#connection = connection;
        if (this.#isClosed) connection.close();
        connection.handlers.onNotification("instances.chat", (update) => this.#apply(update));
        connection.handlers.onNotification("instances.detached", () => this.#finish());
        connection.onClose(() => this.#followLater());
        const request = { target: this.#instance ?? "", after: this.#cursor };
        try {
          await connection.request("instances.attach", request, WAIT_FOR_AGENT);
        } catch (error) {
          swallow("attach")(error);
          if (connection.isOpen) this.#finish();
        }
      }
      #followLater() {
        if (this.#isClosed || !this.#instance) return;
        const retry = () => {
          this.#follow().catch(() => this.#followLater());
        };
        setTimeout(retry, RECONNECT_INTERVAL_MS).unref();
      }
      #apply(update) {
        this.#cursor = update.cursor;
        const dialogBefore = this.#activity?.dialog?.opened_at;
        this.#activity = update.activity ?? this.#activity;
        this.chat.apply(update);
        this.onChange();
        if (this.#activity?.dialog?.opened_at !== dialogBefore) this.#asking?.abort();
        if (this.#activity?.dialog && !this.#asking) {
          this.#askOpenQuestions().catch((error) => this.#warn(error));
        }
      }
      async #askOpenQuestions() {
        const { daemon } = this.#core;
        const target = this.#instance ?? "";
        try {
          while (this.#instance && !this.#isClosed) {
            this.#asking = new AbortController();
            const { signal } = this.#asking;
            const question = await daemon.request("instances.question", { target }, WAIT_FOR_AGENT);
            if (!question) return;
            const reply = await this.#showQuestion(question, signal);
            if (signal.aborted) continue;
            const answer2 = { target, question: question.id, reply };
            await daemon.request("instances.answer", answer2, WAIT_FOR_AGENT).catch((error) => {
              if (!isKind(error, "not_found")) throw error;
              this.#warn(error);
            });
          }
        } finally {
          this.#asking = void 0;
          if (this.#closesOnceAnswered) this.close();
        }
      }
      async #showQuestion({ kind, text: text2, options, commands = [], prefill, asked_by }, signal) {
        const { ui } = this.#ctx;
        const lines = asked_by ? [asked_by, ...commands, text2] : [...commands, `Agent ${this.#agent} asks: ${text2}`];
        const title2 = sanitizeLines(lines.join("\n"));
        if (kind === "editor") return ui.editor(title2, prefill ?? "");
        if (options.length === 0) return ui.input(title2, "", { signal });
        const labels = options.map(sanitize);
        const chosen = await ui.select(title2, labels, { signal });
        return chosen === void 0 ? void 0 : options[labels.indexOf(chosen)];
      }
      #finish() {
        this.#instance = void 0;
        this.#asking?.abort();
        this.#connection?.close();
        if (this.#isClosed) return;
        const unread = (this.#activity?.queued ?? []).map(({ message: message2 }) => this.#guidance.get(message2));
        this.#guidance.clear();
        for (const text2 of unread.toReversed()) {
          if (text2) this.onGivenBack(text2);
        }
        this.onChange();
      }
      #warn(error) {
        if (!this.#isClosed) notify(this.#ctx, messageOf(error), "warning");
      }
    };
  }
});

// plugins/pi/background-agents/overlay.ts
async function showAgentOverlay(pi, core, ctx, profile, id) {
  const tui = screenOf(ctx);
  const { theme } = ctx.ui;
  const input = new import_pi_tui11.Input();
  const attachment = new Attachment(core, ctx, tui, id);
  await attachment.open(profile);
  attachment.onChange = () => tui.requestRender();
  attachment.onGivenBack = (text2) => input.setValue(`${text2} ${input.getValue()}`.trim());
  let linesScrolledUp = 0;
  let failure = "";
  const hints2 = [
    ...keyHintFor("tui.input.submit", "guides"),
    ...keyHintFor("tui.select.pageUp", "scrolls"),
    ...keyHintFor("app.clear", "closes")
  ];
  const page = {
    invalidate: () => attachment.chat.invalidate(),
    render(width) {
      const footer = [
        theme.fg("border", "\u2500".repeat(width)),
        ...attachment.statusLines(),
        ...input.render(width),
        theme.fg("muted", failure || hints2.join(" \xB7 "))
      ];
      const lines = attachment.chat.render(width);
      const height = Math.max(1, tui.terminal.rows - footer.length);
      linesScrolledUp = Math.max(0, Math.min(linesScrolledUp, lines.length - height));
      const end = lines.length - linesScrolledUp;
      const shown = lines.slice(Math.max(0, end - height), end);
      const blank = Array(height - shown.length).fill("");
      return [...shown, ...blank, ...footer.map((line) => (0, import_pi_tui11.truncateToWidth)(line, width))];
    },
    handleInput(data) {
      failure = "";
      if (attachment.handleKey(data)) return;
      const halfPage = Math.floor(tui.terminal.rows / 2);
      if (isKeyFor(data, "tui.select.cancel") || isKeyFor(data, "app.clear")) overlay.close();
      else if (isKeyFor(data, "tui.select.pageUp")) linesScrolledUp += halfPage;
      else if (isKeyFor(data, "tui.select.pageDown")) linesScrolledUp -= halfPage;
      else if (isKeyFor(data, "app.tools.expand")) attachment.chat.toggleExpanded();
      else failure = typeInto(input, data) ?? "";
    }
  };
  input.onSubmit = (text2) => {
    input.setValue("");
    attachment.guide(text2).catch((error) => {
      input.setValue(text2);
      failure = sanitize(messageOf(error));
      tui.requestRender();
    });
  };
  const onClose = () => attachment.closeOnceAnswered();
  const overlay = showOverlay(pi, tui, page, { width: "100%", anchor: "top-left" }, onClose);
}
var import_pi_tui11;
var init_overlay2 = __esm({
  "plugins/pi/background-agents/overlay.ts"() {
    "use strict";
    import_pi_tui11 = require("@earendil-works/pi-tui");
    init_errors();
    init_keys3();
    init_text();
    init_overlay();
    init_typing();
    init_attachment();
  }
});

// plugins/pi/background-agents/menu.ts
var menu_exports = {};
__export(menu_exports, {
  showAgentsMenu: () => showAgentsMenu
});
async function showAgentsMenu(pi, core, ctx, profile) {
  const all = await openAndFinished(core, profile);
  if (all.length === 0) {
    notify(
      ctx,
      "There are no windows or background agents. The model starts agents with its spawn tool."
    );
    return;
  }
  const labels = all.map((agent) => agent.label);
  const label = await ctx.ui.select("Background agents and windows", labels);
  const chosen = all.find((agent) => agent.label === label);
  if (!chosen) return;
  if (chosen.isWindow) {
    await actOnWindow(core, ctx, chosen);
    return;
  }
  const own = runningAgents(core).find(({ id }) => id === chosen.id);
  const action = own ? await ctx.ui.select(chosen.label, ["Open", "Stop"]) : "Open";
  if (!action) return;
  if (action === "Stop") {
    notify(ctx, `Stopping the agent ${chosen.id}.`);
    own?.stop();
  } else if (ctx.mode === "tui") {
    await showAgentOverlay(pi, core, ctx, profile, chosen.id);
  } else {
    notify(ctx, `Open it in a terminal with: pictl attach ${chosen.id}`);
  }
}
async function actOnWindow(core, ctx, { id, label, row }) {
  const action = await ctx.ui.select(label, ["Jump to it", "Complete"]);
  if (action === "Complete") {
    notify(ctx, `The window ${id} is asked for its handoff.`);
    await core.daemon.request("profiles.complete", { target: id }, WAIT_FOR_HANDOFF);
  } else if (action) {
    await jumpTo(core, row?.id ?? id);
  }
}
var WAIT_FOR_HANDOFF;
var init_menu2 = __esm({
  "plugins/pi/background-agents/menu.ts"() {
    "use strict";
    init_notify();
    init_multiplexer();
    init_list();
    init_overlay2();
    init_pool();
    WAIT_FOR_HANDOFF = { timeoutMs: 10 * 6e4 };
  }
});

// plugins/pi/background-agents/viewer.ts
var viewer_exports = {};
__export(viewer_exports, {
  viewAgent: () => viewAgent
});
async function viewAgent(pi, core, ctx, { profile, agent }) {
  const attachment = new Attachment(core, ctx, screenOf(ctx), agent);
  await attachment.open(profile);
  core.reporter.update({ viewing: attachment.id });
  pi.registerEntryRenderer(CHAT_ENTRY, (_entry, { expanded }) => {
    attachment.chat.setExpanded(expanded);
    return attachment.chat;
  });
  const isPlaced = storedUnder(CHAT_ENTRY, ctx.sessionManager.getEntries()).length > 0;
  if (!isPlaced) pi.appendEntry(CHAT_ENTRY);
  attachment.onChange = () => ctx.ui.setWidget("pictl.agent", attachment.statusLines());
  attachment.onChange();
  const toEditor = (text2) => prependToEditor(ctx.ui, [text2]);
  attachment.onGivenBack = toEditor;
  const stopListening = ctx.ui.onTerminalInput((data) => ({ consume: attachment.handleKey(data) }));
  pi.on("input", async ({ text: text2 }) => {
    await attachment.guide(text2).catch((error) => {
      notify(ctx, `Not sent: ${messageOf(error)}`, "warning");
      toEditor(text2);
    });
    return { action: "handled" };
  });
  pi.on("session_shutdown", () => {
    stopListening();
    attachment.close();
  });
}
var CHAT_ENTRY;
var init_viewer = __esm({
  "plugins/pi/background-agents/viewer.ts"() {
    "use strict";
    init_errors();
    init_messages();
    init_notify();
    init_overlay();
    init_attachment();
    CHAT_ENTRY = "pictl.chat";
  }
});

// plugins/pi/profiles/profiles.ts
var profiles_exports = {};
__export(profiles_exports, {
  Profiles: () => Profiles
});
function exitWith(ctx, error) {
  notify(ctx, messageOf(error), "error");
  const code = isRpcError(error) ? EXIT_CODES[error.kind] : void 0;
  process.exit(code ?? 1);
}
var EXIT_CODES, Profiles;
var init_profiles = __esm({
  "plugins/pi/profiles/profiles.ts"() {
    "use strict";
    init_in_pi();
    init_policies();
    init_error_log();
    init_errors();
    init_command_line();
    init_mode();
    init_notify();
    init_claims();
    init_picks();
    init_paths();
    init_text();
    init_complete();
    init_complete_on_request();
    init_kept_for_cache();
    init_member();
    init_opening();
    init_picker2();
    init_role_status();
    init_role();
    init_task();
    init_tell();
    EXIT_CODES = { not_found: 3, busy: 4 };
    Profiles = class {
      #pi;
      #core;
      #names;
      #state;
      #member;
      #destination;
      /** The profile of a session that was only stepped to. A prompt opens it. */
      #passedProfile;
      #hasStarted = false;
      constructor(pi, core, names, state) {
        this.#pi = pi;
        this.#core = core;
        this.#names = names;
        this.#state = state;
        pi.on("session_shutdown", () => {
          this.#destination = void 0;
        });
        pi.on("session_before_switch", async (_event, ctx) => {
          const isLeaving = isMember(state.role) && this.#endsRole(unchosenPicks(core).next);
          const endsAgents = isLeaving || isWindow(state.role);
          return { cancel: endsAgents && !await this.#mayStopAgents(ctx) };
        });
        pi.on("session_before_fork", async (_event, ctx) => ({
          cancel: isWindow(state.role) && !await this.#mayStopAgents(ctx)
        }));
        completeOnRequest(core, names.commands, async (ctx) => {
          const { role } = state;
          await this.runCommand("complete", "", ctx);
          return isWindow(role) && role.isCompleted;
        });
        pi.on("input", async ({ text: text2 }, ctx) => {
          await this.#openPassedProfile(ctx);
          if (state.role?.kind !== "refused") return { action: "continue" };
          const command = names.commands.typed("profile");
          notify(ctx, `Not answered: ${state.role.reason}. Choose with ${command}.`, "error");
          if (ctx.mode === "tui") ctx.ui.setEditorText(text2);
          return { action: "handled" };
        });
      }
      async start(reason, ctx) {
        if (this.#hasStarted) return;
        this.#hasStarted = true;
        const pick2 = unchosenPicks(this.#core).current;
        const isOtherConversation = reason === "new" || reason === "resume";
        const before = this.#state.role;
        if (isOtherConversation && this.#endsRole(pick2)) await this.#leaveInAnyCase(ctx);
        if (reason !== "reload") forgetKeptForCache(this.#core);
        const { role } = this.#state;
        if (isWindow(role) && reason !== "reload") {
          await this.#stopAgents();
          await startNextWindow(role, ctx);
        }
        const request = role ? void 0 : await this.#requestAtStart(reason, ctx);
        if (request && pick2 === "step") {
          this.#passedProfile = request.profile;
          if (ctx.mode === "tui") ctx.ui.setStatus(ROLE_STATUS, statusInPassing(request.profile));
        } else if (request) {
          await this.#open(ctx, request);
          this.#state.isVisiting = reason !== "startup" && !this.#destination;
        }
        if (!this.#destination) await this.#takeUpRole(ctx);
        if (pick2 === "extension" && isMember(before) && !this.#state.role) {
          const remedy = `${this.#names.commands.typed("profile")} ${before.profile} goes back`;
          const fact = `Another extension has changed the session, so this Pi has left its profile`;
          notifyBelowConversation(ctx, `${fact}; ${remedy}.`, "warning");
        }
      }
      /** Goes to the session that the role calls for, before Pi sends its opening prompts. */
      async goToDestination() {
        const destination = this.#destination;
        if (!destination) return;
        const { commands } = this.#names;
        await commands.runInside("profile", (ctx) => this.#changeSession(ctx, destination));
      }
      async runCommand(name, text2, ctx) {
        if (name === "profile") {
          await this.#changeProfile(ctx, text2);
          return;
        }
        const { role } = this.#state;
        const { commands } = this.#names;
        if (!role || role.kind === "refused") {
          throw new Error(`this Pi is in no profile; open one with ${commands.typed("profile")}`);
        }
        const { profile } = role;
        if (name === "agents") {
          if (role.kind === "viewer") throw new Error("this terminal only shows an agent");
          const { showAgentsMenu: showAgentsMenu2 } = await Promise.resolve().then(() => (init_menu2(), menu_exports));
          await showAgentsMenu2(this.#pi, this.#core, ctx, profile);
        } else if (role.kind === "owner") {
          throw new Error("this is the profile's main conversation, not a window");
        } else if (name === "tell-main") {
          if (!text2) throw new Error(`say what: ${commands.typed(name)} MESSAGE`);
          notify(ctx, await tell(this.#core, { profile, text: text2 }));
        } else if (isWindow(role) && this.#member) {
          const { checkNoAgentsRun: checkNoAgentsRun2 } = await Promise.resolve().then(() => (init_pool(), pool_exports));
          checkNoAgentsRun2(this.#core);
          await complete(this.#pi, ctx, this.#member, role);
        } else {
          ctx.shutdown();
        }
      }
      /** A role goes on to another conversation only if both the role and the conversation were chosen. */
      #endsRole(pick2) {
        return pick2 !== void 0 || this.#state.isVisiting === true;
      }
      async #mayStopAgents(ctx) {
        const { runningAgents: runningAgents2 } = await Promise.resolve().then(() => (init_pool(), pool_exports));
        const { length } = runningAgents2(this.#core);
        if (length === 0) return true;
        return ctx.ui.confirm(...CONSENTS.leave(count(length, "agent")));
      }
      async #stopAgents() {
        const { stopAllAgents: stopAllAgents2 } = await Promise.resolve().then(() => (init_pool(), pool_exports));
        stopAllAgents2(this.#core);
      }
      async #openPassedProfile(ctx) {
        const profile = this.#passedProfile;
        if (!profile) return;
        await this.#open(ctx, { profile, connect: "auto", source: "session" });
        this.#state.isVisiting = true;
        await this.#takeUpRole(ctx, { isPromptDue: true });
      }
      async #requestAtStart(reason, ctx) {
        const flag = (name) => reason === "startup" ? this.#pi.getFlag(name) : void 0;
        const options = { connect: flag("pictl-connect"), agent: flag("pictl-agent") };
        const flagged = flag("pictl-profile");
        if (flagged !== void 0) return { ...options, profile: flagged, source: "flag" };
        const profile = ownProfileOf(ctx);
        const isPassingBy = profile && reason === "startup" && await this.#continuesElsewhere(ctx);
        if (profile && !isPassingBy) return { ...options, profile, source: "session" };
        return options.agent === void 0 ? void 0 : { ...options, profile: "", source: "flag" };
      }
      /** `pi -c` moves on from a session that another Pi has open. */
      async #continuesElsewhere(ctx) {
        const file = sessionFileOf(ctx);
        if (!file || !isContinuing()) return false;
        return await claim(this.#core, ctx, file) !== void 0;
      }
      async #open(ctx, request) {
        this.#forgetPassedProfile(ctx);
        try {
          const opened = await openProfile(this.#core, ctx, request);
          this.#state.role = opened?.role;
          this.#destination = opened?.destination;
        } catch (error) {
          if (isHeadless(ctx)) exitWith(ctx, error);
          if (request.source === "session" && isKind(error, "not_found")) {
            this.#pi.appendEntry(PROFILE_ENTRY, { profile: null });
            notifyBelowConversation(ctx, messageOf(error), "warning");
          } else {
            this.#refuse(ctx, messageOf(error));
          }
        }
      }
      #forgetPassedProfile(ctx) {
        if (this.#passedProfile && ctx.mode === "tui") ctx.ui.setStatus(ROLE_STATUS, void 0);
        this.#passedProfile = void 0;
      }
      #refuse(ctx, reason) {
        this.#state.role = { kind: "refused", reason };
        notifyBelowConversation(ctx, reason, "error");
      }
      async #takeUpRole(ctx, { isPromptDue = false } = {}) {
        const { role } = this.#state;
        if (role?.kind === "viewer") {
          await this.#view(ctx, role);
        } else if (isMember(role)) {
          this.#member = new Member(this.#pi, this.#core, this.#names.tools, ctx, role);
          this.#member.inbox.awaitsRun ||= isPromptDue;
          this.#member.onRoleLost = (reason) => {
            inBackground("profile", this.#loseRole(ctx, role.profile, reason));
          };
          await this.#member.start();
        }
      }
      async #view(ctx, role) {
        const { viewAgent: viewAgent2 } = await Promise.resolve().then(() => (init_viewer(), viewer_exports));
        try {
          await viewAgent2(this.#pi, this.#core, ctx, role);
        } catch (error) {
          this.#refuse(ctx, messageOf(error));
        }
      }
      async #changeSession(ctx, destination) {
        const change = destination === "new" ? ctx.newSession() : ctx.switchSession(destination.file);
        const { cancelled } = await change;
        if (!cancelled) return;
        await this.#leave();
        this.#refuse(ctx, "the profile's conversation could not be opened");
      }
      /** `/profile`. */
      async #changeProfile(ctx, named) {
        const { role } = this.#state;
        if (role?.kind === "viewer") {
          throw new Error("this terminal only shows an agent; start another Pi");
        }
        if (!ctx.isIdle()) throw new Error("wait until the run has ended, or interrupt it");
        const current = isMember(role) ? role.profile : void 0;
        const profile = named || await pickProfile(this.#core, ctx, { isNeeded: role?.kind === "refused" });
        if (!profile) return;
        this.#state.isVisiting = false;
        this.#forgetPassedProfile(ctx);
        if (profile === current) return;
        if (current && profile !== NO_PROFILE) {
          await this.#core.daemon.request("profiles.list", { name: profile }, WAIT_FOR_DAEMON);
        }
        if (current && !await this.#mayStopAgents(ctx)) return;
        await this.#leave();
        if (profile !== NO_PROFILE) await this.#open(ctx, { profile, source: "command" });
        const destination = this.#destination ?? (current ? "new" : void 0);
        if (destination) {
          await this.#changeSession(ctx, destination);
          return;
        }
        if (isWindow(this.#state.role)) adoptEarlierWork(this.#state.role.window, ctx);
        await this.#takeUpRole(ctx);
      }
      async #leave() {
        const { role } = this.#state;
        if (isMember(role)) {
          await this.#stopAgents();
          await this.#core.daemon.request("seats.leave", { profile: role.profile }, WAIT_FOR_DAEMON);
        }
        this.#dropRole();
      }
      /** The session has changed already, so the role cannot be kept. */
      async #leaveInAnyCase(ctx) {
        await this.#leave().catch((error) => {
          this.#dropRole();
          const effect = "The profile counts this Pi as a member until it exits";
          notify(ctx, `${effect}: ${messageOf(error)}`, "warning");
        });
      }
      async #loseRole(ctx, profile, reason) {
        this.#dropRole();
        ctx.ui.setStatus(ROLE_STATUS, void 0);
        notify(ctx, `This Pi is no longer in the profile ${profile}: ${reason}`, "error");
        await this.#stopAgents();
      }
      #dropRole() {
        this.#member?.stop();
        this.#member = void 0;
        this.#state.role = void 0;
        this.#state.isVisiting = false;
        forgetKeptForCache(this.#core);
        this.#core.reporter.update({ profile: void 0 });
      }
    };
  }
});

// plugins/pi/sessions/rows.ts
function isSession(row) {
  return "path" in row;
}
function titleOf({ name, label, first_message, id, path }) {
  return name ?? label ?? first_message ?? id ?? (0, import_node_path17.basename)(path);
}
function size(bytes) {
  const [unit, unitBytes] = SIZE_UNITS.find(([, least]) => bytes >= least) ?? ["B", 1];
  const amount = bytes / unitBytes;
  const decimals = amount < 10 && unit !== "B" ? 1 : 0;
  return `${amount.toFixed(decimals)} ${unit}`;
}
function age(moment, now) {
  const seconds = Math.max(0, now - moment) / 1e3;
  const [unit, unitSeconds] = AGE_UNITS.find(([, least]) => seconds >= least) ?? ["s", 1];
  return `${Math.floor(seconds / unitSeconds)}${unit}`;
}
function sessionListStyle(ownId, days) {
  return {
    name: "Saved sessions",
    placeholder: "type to search",
    hints: ["enter resume", "esc close", "\u2191\u2193 move", "\u29BF open elsewhere", "* this Pi"],
    layOut(rows, room, now) {
      const shown = ROOM_FOR_FACTS.filter((least) => room >= least).length;
      const facts = (when, bytes) => piece([`${when.padEnd(4)}  `, `${bytes.padEnd(7)}  `].slice(0, shown).join(""), "muted");
      return {
        titles: [facts("AGE", "SIZE"), piece("SESSION", "muted")],
        lines: rows.filter(isSession).map((row) => [facts(age(row.modified, now), size(row.size)), ...titleCell(row)])
      };
    },
    // A `MoreRow` has no key, so the first new session is selected in its place.
    key: (row) => isSession(row) ? row.path : void 0,
    since: (row) => isSession(row) ? row.modified : null,
    mark(row) {
      if (!isSession(row)) return "\u25BC";
      if (!row.held_by) return "";
      return row.held_by === ownId ? "*" : "\u29BF";
    },
    detail: (row) => isSession(row) ? [piece(row.snippet ?? row.first_message ?? "", "muted")] : [],
    summary: () => [piece(days() ? ` \xB7 last ${days()} days` : " \xB7 all", "muted")],
    banner: (row) => isSession(row) ? void 0 : [piece(row.text, "accent")]
  };
}
function titleCell(session) {
  if (session.flaw) return [piece("damaged: ", "error"), piece(titleOf(session), "muted")];
  return [piece(titleOf(session), "text", Boolean(session.name))];
}
var import_node_path17, SIZE_UNITS, AGE_UNITS, ROOM_FOR_FACTS;
var init_rows2 = __esm({
  "plugins/pi/sessions/rows.ts"() {
    "use strict";
    import_node_path17 = require("node:path");
    init_line();
    SIZE_UNITS = Object.entries({ GB: 1e9, MB: 1e6, kB: 1e3 });
    AGE_UNITS = Object.entries({ d: 86400, h: 3600, m: 60 });
    ROOM_FOR_FACTS = [16, 25];
  }
});

// plugins/pi/sessions/picker.ts
async function pickSession(pi, core, ctx, search) {
  const { page, days } = await core.daemon.request("sessions.paging", { agent_dir: agentDir() });
  const list = new SessionList(core, sessionDirsOf(ctx), page, spansFrom(days));
  const chosen = await pick(pi, ctx, {
    style: sessionListStyle(core.id, () => list.days),
    filter: search,
    open(show) {
      list.show = show;
      return list;
    },
    choose(row) {
      if (isSession(row) && row.flaw) {
        throw new Error("That file is damaged, and is left as it is.");
      }
      if (!isSession(row)) row.extend();
      return isSession(row);
    }
  });
  return chosen && isSession(chosen) ? chosen : void 0;
}
function spansFrom(days) {
  if (days === ALL_DAYS) return [ALL_DAYS];
  return days < SECOND_SPAN_DAYS ? [days, SECOND_SPAN_DAYS, ALL_DAYS] : [days, ALL_DAYS];
}
var DAY_MS, SECOND_SPAN_DAYS, ALL_DAYS, SEARCH_TIMEOUT_MS2, SessionList;
var init_picker3 = __esm({
  "plugins/pi/sessions/picker.ts"() {
    "use strict";
    init_errors();
    init_paths();
    init_picker();
    init_claims();
    init_rows2();
    DAY_MS = 864e5;
    SECOND_SPAN_DAYS = 14;
    ALL_DAYS = 0;
    SEARCH_TIMEOUT_MS2 = 6e4;
    SessionList = class {
      show = () => void 0;
      #core;
      #dirs;
      #pageSize;
      /** The first is the one in use. */
      #spans;
      #limit;
      #filter = "";
      #lastLoad = Promise.resolve();
      #refreshCount = 0;
      constructor(core, dirs, pageSize, spans) {
        this.#core = core;
        this.#dirs = dirs;
        this.#pageSize = pageSize;
        this.#limit = pageSize;
        this.#spans = spans;
      }
      get days() {
        return this.#filter.trim() ? ALL_DAYS : this.#spans[0] ?? ALL_DAYS;
      }
      setFilter(filter) {
        this.#filter = filter;
        this.#limit = this.#pageSize;
        this.#refresh();
      }
      settled() {
        return this.#lastLoad;
      }
      /** There is one request at a time, and none for letters that more letters have followed. */
      #refresh() {
        this.#refreshCount += 1;
        const own = this.#refreshCount;
        const failure = (error) => ({ items: [], failed: true, empty: messageOf(error) });
        this.#lastLoad = this.#lastLoad.then(async () => {
          if (own === this.#refreshCount) this.show(await this.#load().catch(failure));
        });
      }
      async #load() {
        const filter = this.#filter;
        const { days } = this;
        const since = days === ALL_DAYS ? null : Date.now() - days * DAY_MS;
        const { sessions, more } = await this.#search(filter, since);
        const hasOnlyOwnSession = !more && sessions.every(({ held_by }) => held_by === this.#core.id);
        if (days !== ALL_DAYS && hasOnlyOwnSession) {
          this.#spans = this.#spans.slice(1);
          return this.#load();
        }
        const items = sessions;
        if (more) items.push({ text: "Load more", extend: () => this.#addPage() });
        const longerSpans = days === ALL_DAYS ? [] : this.#spans.slice(1);
        for (const span of longerSpans) {
          const text2 = span === ALL_DAYS ? "Show all" : `Show ${span} days`;
          items.push({ text: text2, extend: () => this.#useSpan(span) });
        }
        const empty = filter ? "No session matches." : "No saved sessions here.";
        return { items, filter, empty };
      }
      #search(words, since) {
        const request = { ...this.#dirs, words, limit: this.#limit, since };
        return this.#core.daemon.request("sessions.list", request, { timeoutMs: SEARCH_TIMEOUT_MS2 });
      }
      #addPage() {
        this.#limit += this.#pageSize;
        this.#refresh();
      }
      #useSpan(days) {
        this.#spans = this.#spans.slice(Math.max(0, this.#spans.indexOf(days)));
        this.#refresh();
      }
    };
  }
});

// plugins/pi/sessions/taken.ts
var taken_exports = {};
__export(taken_exports, {
  leaveTakenSession: () => leaveTakenSession,
  offerJump: () => offerJump
});
async function offerJump(core, ctx, { id }) {
  const fact = "That session is open in another Pi";
  try {
    if (id === core.id) notify(ctx, "An agent of this Pi is working in that session.", "warning");
    else if (ctx.mode !== "tui") notify(ctx, `${fact} (${id}).`, "warning");
    else if (await ctx.ui.confirm(...CONSENTS.jump(fact))) await jumpTo(core, id);
  } catch (error) {
    notify(ctx, messageOf(error), "warning");
  }
}
async function leaveTakenSession(commands, core, ctx, holder) {
  const othersCommands = Promise.allSettled(startOf(ctx)?.commands ?? []);
  const timeout = (0, import_promises14.setTimeout)(COMMANDS_TIMEOUT_MS, void 0, { ref: false });
  if (!await Promise.race([othersCommands, timeout])) return false;
  const request = { ...sessionDirsOf(ctx), current: sessionFileOf(ctx), choice: "latest" };
  const free = await core.daemon.request("sessions.pick", request, { timeoutMs: PICK_TIMEOUT_MS }).catch(swallow("sessions.pick"));
  const fact = `The latest session is open in another Pi (pid ${holder.pid})`;
  const say = notifyInNextSession(`${fact}, so this is ${free ? "the latest free" : "a new"} one.`);
  let hasLeft = false;
  const withSession = (next) => {
    hasLeft = true;
    if (next.mode === "json") printHeader(next);
    return say(next);
  };
  await commands.runInside(
    "r1",
    (command) => free ? command.switchSession(free.session.path, { withSession }) : command.newSession({ withSession })
  ).catch((error) => notify(ctx, messageOf(error), "warning"));
  if (!hasLeft && free) inBackground("claim", core.daemon.request("sessions.release", {}));
  return hasLeft;
}
function printHeader({ sessionManager }) {
  printToStdout(`${JSON.stringify(sessionManager.getHeader())}
`);
}
var import_promises14, PICK_TIMEOUT_MS, COMMANDS_TIMEOUT_MS;
var init_taken = __esm({
  "plugins/pi/sessions/taken.ts"() {
    "use strict";
    import_promises14 = require("node:timers/promises");
    init_in_pi();
    init_error_log();
    init_errors();
    init_notify();
    init_multiplexer();
    init_agent_sessions();
    init_quirks();
    init_paths();
    init_claims();
    PICK_TIMEOUT_MS = 2e3;
    COMMANDS_TIMEOUT_MS = 5e3;
  }
});

// plugins/pi/sessions/commands.ts
var commands_exports = {};
__export(commands_exports, {
  runCommand: () => runCommand
});
async function runCommand(name, text2, invocation) {
  await invocation.core.daemon.request("hello", {}, WAIT_FOR_DAEMON);
  if (name === "rds") await deleteTrees(invocation);
  else if (name !== "rs") await resumeChoice(invocation, CHOICES[name]);
  else if (/^set(\s|$)/.test(text2)) await setPaging(invocation, text2);
  else await browse(invocation, text2);
}
async function resumeChoice(invocation, choice) {
  const request = {
    ...sessionDirsOf(invocation.ctx),
    current: sessionFileOf(invocation.ctx),
    choice
  };
  const { session, position, total } = await invocation.core.daemon.request(
    "sessions.pick",
    request,
    WAIT_FOR_FILES
  );
  const pick2 = choice === "older" || choice === "newer" ? "step" : "latest";
  await pickUnchosen(
    invocation.core,
    pick2,
    () => resume(invocation, session, `Resumed (${position}/${total})`)
  );
}
async function browse(invocation, search) {
  const { core, ctx } = invocation;
  if (ctx.mode !== "tui") {
    throw new Error("this needs Pi's terminal interface; run `pictl sessions`");
  }
  const session = await pickSession(invocation.pi, core, ctx, search);
  if (!session || session.held_by === core.id) return;
  if (session.held_by) await offerJump(core, ctx, { id: session.held_by });
  else await resume(invocation, session, "Resumed");
}
async function resume({ core, ctx }, session, verb) {
  const { cancelled } = await ctx.switchSession(session.path, {
    withSession: notifyInNextSession(`${verb}: ${titleOf(session)}`)
  });
  if (cancelled) await core.daemon.request("sessions.release", {});
}
async function setPaging({ core, ctx, typed }, text2) {
  const [, key, value] = /^set\s+(page|days)\s+([+-]?\d+)$/.exec(text2) ?? [];
  if (!key && text2 !== "set") {
    throw new Error(`use ${typed} set page N (1 to 50) or ${typed} set days N (0 to 30)`);
  }
  const change = key && { [key]: Math.max(-1, Math.min(Number(value), 1e3)) };
  const { page, days } = await core.daemon.request("sessions.paging", {
    agent_dir: agentDir(),
    ...change
  });
  const span = days === 0 ? "of any age" : `of the last ${count(days, "day")} at first`;
  const stored = key === "page" ? page : days;
  const bound = stored < Number(value) ? "most" : "least";
  const clamped = key && stored !== Number(value) ? `The ${bound} is ${stored}, so ` : "";
  notify(ctx, `${clamped}${typed} shows ${count(page, "session")} a page, ${span}.`);
}
async function deleteTrees({ core, ctx }) {
  const dirs = sessionDirsOf(ctx);
  const { trees, kept } = await core.daemon.request("sessions.trees", dirs, WAIT_FOR_FILES);
  if (trees.length === 0) {
    notify(ctx, `No subagent trees to delete.${describeKept(kept)}`);
    return;
  }
  const consent = CONSENTS.deleteTrees(describeTrees(trees), describeKept(kept));
  if (!await ctx.ui.confirm(...consent)) return;
  const done = await core.daemon.request("sessions.clean", { ...dirs, trees }, WAIT_FOR_FILES);
  notify(ctx, `Deleted ${describeTrees(done.trees)}.${describeKept(done.kept)}`);
}
function describeKept(kept) {
  if (kept.length === 0) return "";
  const reasons = new Set(kept.map(({ reason }) => reason));
  return ` Keeping ${count(kept.length, "tree")}: ${[...reasons].join("; ")}.`;
}
function describeTrees(trees) {
  const sum = (key) => trees.reduce((all, tree) => all + tree[key], 0);
  return `${count(trees.length, "subagent tree")} (${count(sum("runs"), "run")}, ${size(sum("bytes"))})`;
}
var CHOICES, WAIT_FOR_FILES;
var init_commands2 = __esm({
  "plugins/pi/sessions/commands.ts"() {
    "use strict";
    init_in_pi();
    init_policies();
    init_notify();
    init_paths();
    init_text();
    init_claims();
    init_picker3();
    init_picks();
    init_rows2();
    init_taken();
    CHOICES = { r1: "latest", r2: "second_latest", rn: "older", rp: "newer" };
    WAIT_FOR_FILES = { ...WAIT_FOR_DAEMON, timeoutMs: 12e4 };
  }
});

// plugins/pi/sessions/shared.ts
var shared_exports = {};
__export(shared_exports, {
  warnOfSharing: () => warnOfSharing
});
function warnOfSharing(pi, core, ctx, holder) {
  const file = sessionFileOf(ctx);
  if (ctx.mode !== "tui" || !file) {
    notify(ctx, warningOf(holder, "--fork").join(" "), "warning");
    return;
  }
  let current;
  const show = (other) => {
    current = other;
    keepWarning(ctx, WIDGET2, other !== void 0 && !other.opening && warningOf(other, "/fork"));
  };
  show(holder);
  core.reporter.onHeartbeat(async () => {
    if (!current || !isLoaded(pi)) return;
    const other = await claimQuietly(core, file);
    if (other?.pid !== current.pid || other.opening !== current.opening) show(other);
  });
}
function warningOf({ pid }, fork) {
  return [
    `This session is also open in another Pi (pid ${pid}).`,
    `Writing in both splits its history; ${fork} gives you a copy.`
  ];
}
var WIDGET2;
var init_shared = __esm({
  "plugins/pi/sessions/shared.ts"() {
    "use strict";
    init_notify();
    init_quirks();
    init_paths();
    init_claims();
    WIDGET2 = "pictl.shared";
  }
});

// plugins/pi/index.ts
var index_exports = {};
__export(index_exports, {
  default: () => pictl
});
module.exports = __toCommonJS(index_exports);
init_exit_signals();
init_error_log();

// plugins/pi/changes/register.ts
init_host();

// plugins/runtime/status/change-counter.ts
init_error_log();
init_errors();
init_host2();
var COUNT_TIMEOUT_MS = 35e3;
var CHEAP_MS = 150;
var REST_FACTOR = 100;
var MAX_REST_MS = 6e4;
var LOOKED_AT_MS = 15e3;
var GATHERING_MS = 100;
var ChangeCounter = class {
  #parts;
  #last = { endedAt: 0, costMs: 0 };
  #timer;
  /** The count that is under way, or else the last one. */
  #running = Promise.resolve();
  /** The count that begins after that. */
  #next;
  /** A run has ended since the last count began. */
  #hasRunEnded = false;
  #lookedAt = 0;
  #isStopped = false;
  constructor(parts) {
    this.#parts = parts;
  }
  afterTool() {
    const { costMs } = this.#last;
    if (costMs <= CHEAP_MS) this.#countIn(this.#isLookedAt ? GATHERING_MS : costMs * REST_FACTOR);
  }
  afterRun() {
    this.#hasRunEnded = true;
    if (this.#last.costMs <= CHEAP_MS || this.#isLookedAt) this.#countIn(GATHERING_MS);
  }
  /** Call at the start, and for another folder or branch. */
  afterMove() {
    this.#countIn(0);
  }
  async answer({ only_looks }) {
    const { endedAt, costMs } = this.#last;
    const restMs = Math.min((costMs - CHEAP_MS) * REST_FACTOR, MAX_REST_MS);
    const isResting = Math.abs(Date.now() - endedAt) < restMs;
    if (only_looks) this.#lookedAt = Date.now();
    await (only_looks && isResting && !this.#hasRunEnded ? this.#running : this.#count());
    if (!this.#last.compared) throw nothingToCompare(this.#parts.reporter.record);
    return this.#last.compared;
  }
  stop() {
    this.#isStopped = true;
    this.#cancelTimer();
  }
  get #isLookedAt() {
    return Date.now() - this.#lookedAt < LOOKED_AT_MS;
  }
  #countIn(ms) {
    const dueAt = Date.now() + ms;
    if (this.#isStopped || this.#timer && this.#timer.dueAt <= dueAt) return;
    this.#cancelTimer();
    const cancel = this.#parts.host.after(ms, () => inBackground("changes", this.#count()));
    this.#timer = { dueAt, cancel };
  }
  #cancelTimer() {
    this.#timer?.cancel();
    this.#timer = void 0;
  }
  /** Resolves once a count that began after this call has been reported. */
  #count() {
    this.#next ??= this.#running.then(() => {
      this.#next = void 0;
      this.#hasRunEnded = false;
      this.#cancelTimer();
      this.#running = this.#countOnce().catch(swallow("changes"));
      return this.#running;
    });
    return this.#next;
  }
  async #countOnce() {
    if (this.#isStopped) return;
    const { host, pictl: pictl2, reporter, restoredFrom: restored_from } = this.#parts;
    const { id, cwd, started_at, launch } = reporter.record;
    const agent = JSON.stringify({ id, cwd, started_at, launch_base: launch?.base, restored_from });
    const options = { cwd: "/", timeoutMs: COUNT_TIMEOUT_MS };
    const outcome = await outputOf(host, [pictl2, "plugin", "changes", agent], options).then((printed) => JSON.parse(printed)).catch((error) => ({ changes: null, changes_unknown: messageOf(error) }));
    const { base, cost_ms = 0, ...counted } = outcome;
    const compared = base && counted.checkout ? { folder: counted.checkout, base } : void 0;
    this.#last = { endedAt: Date.now(), costMs: cost_ms, compared };
    const isStillWanted = !this.#isStopped && cwd === reporter.record.cwd;
    if (isStillWanted) this.#parts.report(counted);
  }
};
function nothingToCompare({ cwd, changes_unknown }) {
  const cause = changes_unknown ? `: ${changes_unknown}` : "";
  return new RpcError("refused", `git finds nothing to compare in ${cwd}${cause}`);
}

// plugins/pi/changes/register.ts
init_mode();
var READING_TOOLS = ["read", "grep", "find", "ls"];
var SLOW_COUNT_MS = 1e3;
var NOT_COUNTED = {
  checkout: void 0,
  in_worktree: void 0,
  changes: void 0,
  changes_unknown: void 0
};
function registerChanges(pi, core, followed2) {
  const { reporter } = core;
  const counter = new ChangeCounter({
    host: nodeHost,
    pictl: core.install.pictl,
    reporter,
    restoredFrom: core.hold.handover?.from,
    report
  });
  function report(counted) {
    const { checkout, in_worktree, changes, changes_unknown, branch, head_file } = counted;
    const fromTable = head_file?.endsWith("/tables.list") ? { branch } : {};
    reporter.update({ checkout, in_worktree, changes, changes_unknown, ...fromTable });
    if (branch !== void 0 && branch !== reporter.record.branch) followed2.lookSoon();
  }
  function isCounted() {
    return Boolean(reporter.record.repo) && !isHeadless(reporter.record);
  }
  function recount() {
    if (isCounted()) counter.afterMove();
    else reporter.update(NOT_COUNTED);
  }
  core.daemon.onRequest("link.base", (request) => {
    if (!isCounted()) throw nothingToCompare(reporter.record);
    const cancelLook = nodeHost.after(SLOW_COUNT_MS, () => followed2.lookSoon());
    return counter.answer(request).finally(cancelLook);
  });
  pi.on("session_start", recount);
  pi.on("agent_settled", () => {
    if (isCounted()) counter.afterRun();
  });
  pi.on("tool_execution_end", ({ toolName }) => {
    if (isCounted() && !READING_TOOLS.includes(toolName)) counter.afterTool();
  });
  reporter.onChange((record, previous) => {
    if (record.repo !== previous.repo || record.branch !== previous.branch) recount();
  });
  pi.on("session_shutdown", () => counter.stop());
}

// plugins/pi/core.ts
init_host();

// plugins/runtime/daemon/daemon.ts
init_error_log();
init_errors();
init_listeners();
init_host2();

// plugins/runtime/daemon/connection.ts
init_error_log();
init_errors();
init_listeners();
init_shorten();
init_lines();
var DEFAULT_TIMEOUT_MS = 5e3;
var METHOD_NOT_FOUND_CODE = -32601;
var SERVER_ERROR_CODE = -32e3;
var Connection = class {
  handlers;
  clock;
  #channel;
  #lines = new LineSplitter();
  #pending = /* @__PURE__ */ new Map();
  #closed = new Listeners();
  #nextId = 1;
  constructor(clock, channel, handlers) {
    this.clock = clock;
    this.#channel = channel;
    this.handlers = handlers;
    inBackground("connection", this.#readUntilClosed());
  }
  get isOpen() {
    return this.#channel.isOpen();
  }
  /** Rejects with an `RpcError`. */
  request(method, params, { timeoutMs = DEFAULT_TIMEOUT_MS, background = false } = {}) {
    const id = this.#nextId;
    this.#nextId += 1;
    let cancelTimer;
    return new Promise((resolve7, reject) => {
      this.#send({ id, method, params });
      this.#pending.set(id, { resolve: resolve7, reject });
      const giveUp = () => reject(new RpcError("timeout", `the pictl daemon did not answer ${method} in time`));
      cancelTimer = this.clock.after(timeoutMs, giveUp, { keepsAlive: !background });
    }).finally(() => {
      cancelTimer?.();
      this.#pending.delete(id);
    });
  }
  notify(method, params) {
    this.#send({ method, params });
  }
  /** `listener` is called once, whichever side closed. */
  onClose(listener2) {
    this.#closed.add(listener2);
  }
  close() {
    this.#channel.close();
  }
  async #readUntilClosed() {
    await this.#channel.read((text2) => this.#onText(text2)).catch(swallow("connection"));
    this.close();
    const error = new RpcError("disconnected", "lost the connection to the pictl daemon");
    for (const pending of this.#pending.values()) pending.reject(error);
    this.#closed.emit();
  }
  #onText(text2) {
    try {
      for (const line of this.#lines.push(text2)) this.#receive(JSON.parse(line));
    } catch {
      swallow("connection")(outsideError("bad_line", "the daemon's line cannot be read"));
      this.close();
    }
  }
  #receive({ id, method, params, result, error }) {
    if (method === void 0) {
      const pending = this.#pending.get(id);
      if (error) pending?.reject(fromWire(error));
      else pending?.resolve(result);
    } else if (id === void 0) {
      this.handlers.deliver(method, params);
    } else {
      this.handlers.answer(method, params).then((answer2) => this.#send({ id, result: answer2 ?? null })).catch((failure) => this.#send({ id, error: toWire(failure) })).catch(() => this.close());
    }
  }
  #send(message2) {
    if (!this.isOpen) throw new RpcError("unavailable", "the connection is closed");
    const wellFormed = (_key, value) => typeof value === "string" ? value.toWellFormed() : value;
    const line = `${JSON.stringify({ jsonrpc: "2.0", ...message2 }, wellFormed)}
`;
    if (byteLength(line) > MAX_LINE_BYTES) {
      throw new RpcError("too_large", "the message is over 8 MiB");
    }
    this.#channel.write(line);
  }
};
function fromWire({ message: message2, data }) {
  return new RpcError(data?.kind ?? "other", message2, data);
}
function toWire(error) {
  const { kind, data, message: message2 } = isRpcError(error) ? error : new RpcError("other", messageOf(error));
  const code = kind === "method_not_found" ? METHOD_NOT_FOUND_CODE : SERVER_ERROR_CODE;
  return { code, message: message2, data: { ...data, kind } };
}

// plugins/runtime/daemon/handlers.ts
init_error_log();
init_errors();
init_listeners();
var Handlers = class {
  #notificationListeners = new Listeners();
  #requestHandlers = /* @__PURE__ */ new Map();
  /** Returns a function that removes the listener. */
  onNotification(name, listener2) {
    return this.#notificationListeners.add(
      (received, params) => received === name && listener2(params)
    );
  }
  /** Sets the one handler of `method`. To refuse, throw an `RpcError`. */
  onRequest(method, handler) {
    this.#requestHandlers.set(method, handler);
  }
  forgetHandlers() {
    this.#notificationListeners.clear();
    this.#requestHandlers.clear();
  }
  deliver(name, params) {
    this.#notificationListeners.emit(name, params);
  }
  async answer(method, params) {
    const handler = this.#requestHandlers.get(method);
    if (!handler) throw new RpcError("method_not_found", `its plugin does not answer ${method}`);
    try {
      return await handler(params);
    } catch (error) {
      logUnlessExpected(method, error);
      throw error;
    }
  }
};

// plugins/runtime/daemon/daemon.ts
init_silence();
var MIN_RETRY_INTERVAL_MS = 50;
var MAX_RETRY_INTERVAL_MS = 5e3;
var STABLE_AFTER_MS = 1e3;
var COMMANDS = /* @__PURE__ */ new Set([
  "actions.run",
  "instances.answer",
  "instances.close",
  "instances.interrupt",
  "instances.jump",
  "instances.press",
  "instances.rename",
  "instances.send",
  "instances.take_back",
  "sessions.clean",
  "sessions.paging"
]);
var Daemon = class extends Handlers {
  #host;
  #path;
  #onAbsent;
  #connected = new Listeners();
  #disconnected = new Listeners();
  #connection;
  #connecting;
  #cancelRetry;
  #retryIntervalMs = MIN_RETRY_INTERVAL_MS;
  #isStopped = false;
  /** `onAbsent` is called each time that nobody listens at `path`. */
  constructor(host, path, onAbsent) {
    super();
    this.#host = host;
    this.#path = path;
    this.#onAbsent = onAbsent;
  }
  get connected() {
    return this.#connection !== void 0;
  }
  /** Starts connecting. A failure is only tried again, until `stop`. */
  start() {
    this.#connectShared().catch(() => void 0);
  }
  stop() {
    this.#isStopped = true;
    this.forgetHandlers();
    this.#cancelRetry?.();
    this.#connection?.close();
  }
  /** Rejects with an `RpcError`. Unless it is `repeatable`, a request is sent at most once. */
  request(method, params, policy = {}) {
    return this.#keepTrying(policy, async (deadline) => {
      const connection = this.#connection ?? await this.#connectShared();
      const options = { ...policy, timeoutMs: Math.max(1, deadline - this.#host.now()) };
      return COMMANDS.has(method) ? requestChange(connection, method, params, options) : connection.request(method, params, options);
    });
  }
  /** Sends a request that gets no answer. Returns false if it was dropped, for want of a connection. */
  notify(method, params) {
    return this.connected && succeeds(() => this.#connection?.notify(method, params));
  }
  /** A connection of the caller's own, to close when done. Its subscriptions end with it. */
  open(policy = {}) {
    return this.#keepTrying(policy, () => this.#connect(new Handlers()));
  }
  /** Not called for a connection that is already there, as after a reload: see `connected`. */
  onConnect(listener2) {
    return this.#connected.add(listener2);
  }
  onDisconnect(listener2) {
    return this.#disconnected.add(listener2);
  }
  forgetHandlers() {
    super.forgetHandlers();
    this.#connected.clear();
    this.#disconnected.clear();
  }
  async #keepTrying(policy, once4) {
    const deadline = this.#host.now() + (policy.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    let failure;
    for (; ; ) {
      try {
        return await once4(deadline);
      } catch (error) {
        if (failure === void 0 || !isKind(error, "unavailable")) failure = error;
      }
      const mayRepeat = policy.repeatable && isKind(failure, "disconnected");
      const mayStillSend = policy.awaitStart && isKind(failure, "unavailable");
      const isTooLate = this.#host.now() + MIN_RETRY_INTERVAL_MS >= deadline;
      if (!(mayRepeat || mayStillSend) || isTooLate) throw failure;
      await sleep(this.#host, MIN_RETRY_INTERVAL_MS, { keepsAlive: !policy.background });
    }
  }
  #connectShared() {
    this.#connecting ??= this.#connect(this).then(
      (connection) => this.#useAsShared(connection),
      (error) => {
        this.#retryLater();
        throw error;
      }
    );
    return this.#connecting;
  }
  async #connect(handlers) {
    if (this.#isStopped) throw new RpcError("unavailable", "the pictl plugin was unloaded");
    try {
      return new Connection(this.#host, await this.#host.connect(this.#path), handlers);
    } catch (error) {
      const code = causeOf(error) ?? "failed";
      const isAbsent = code === "ENOENT" || code === "ECONNREFUSED";
      if (isAbsent) inBackground("daemon start", this.#onAbsent());
      else swallow("connect")(error);
      throw new RpcError("unavailable", `cannot reach the pictl daemon (${code})`);
    }
  }
  #useAsShared(connection) {
    const openedAt = this.#host.now();
    connection.onClose(() => {
      this.#connection = void 0;
      if (this.#host.now() - openedAt > STABLE_AFTER_MS) {
        this.#retryIntervalMs = MIN_RETRY_INTERVAL_MS;
      }
      this.#retryLater();
      this.#disconnected.emit();
    });
    this.#connection = connection;
    if (this.#isStopped) connection.close();
    else this.#connected.emit();
    return connection;
  }
  #retryLater() {
    this.#connecting = void 0;
    this.#cancelRetry?.();
    if (this.#isStopped) return;
    const delayMs = this.#retryIntervalMs * (0.5 + Math.random() / 2);
    this.#cancelRetry = this.#host.after(delayMs, () => this.start());
    this.#retryIntervalMs = Math.min(this.#retryIntervalMs * 2, MAX_RETRY_INTERVAL_MS);
  }
};

// plugins/runtime/daemon/starter.ts
var MIN_START_INTERVAL_MS = 5e3;
var MAX_START_INTERVAL_MS = 5 * 6e4;
function daemonStarter(host, home, pictl2) {
  let intervalMs = MIN_START_INTERVAL_MS;
  let notBefore = 0;
  return async () => {
    if (host.now() < notBefore || await host.exists(`${home}/state/stopped`)) return;
    const now = host.now();
    if (now < notBefore) return;
    if (now > notBefore + intervalMs) intervalMs = MIN_START_INTERVAL_MS;
    notBefore = now + intervalMs;
    intervalMs = Math.min(intervalMs * 2, MAX_START_INTERVAL_MS);
    host.launch([pictl2, "daemon", "start", "--unless-stopped"], home);
  };
}

// plugins/pi/core.ts
init_error_log();
init_hold();

// plugins/pi/install/locate.ts
var import_node_module = require("node:module");
init_error_log();
init_files2();
var ON_PATH = "pictl";
var PLATFORM_PACKAGE = `pictl-${process.platform}-${process.arch}`;
function readInstall() {
  const manifest = readJsonSync(new URL("install.json", entryUrl)) ?? {};
  const { version, pictl: pictl2 } = manifest;
  if (typeof version !== "string") return { pictl: ON_PATH };
  return { version, pictl: typeof pictl2 === "string" ? pictl2 : packagedProgram() };
}
function packagedProgram() {
  const resolve7 = () => (0, import_node_module.createRequire)(entryUrl).resolve(`${PLATFORM_PACKAGE}/bin/pictl`);
  return attempt("install", resolve7) ?? ON_PATH;
}

// plugins/pi/core.ts
init_quirks();
init_identity();

// plugins/pi/status/reporter.ts
init_host();
init_hold();
init_record();

// plugins/runtime/status/reporter.ts
init_error_log();
init_listeners();
init_activity();

// plugins/runtime/events/turns.ts
init_error_log();
function takingTurns(place) {
  let last = Promise.resolve();
  return (operation) => {
    const result = last.then(operation).catch(swallow(place));
    last = result;
    return result;
  };
}

// plugins/runtime/status/record-file.ts
var RecordFile = class {
  #files;
  #paths;
  #inTurn = takingTurns("record");
  #createdAt = /* @__PURE__ */ new Date();
  #text = "";
  /** What the file is known to hold. */
  #savedText;
  constructor(files, paths) {
    this.#files = files;
    this.#paths = paths;
  }
  /** Gives whether the file now has the text. Of several writes that wait, only the latest reaches the disk. */
  async write(text2) {
    this.#text = text2;
    await this.#inTurn(() => this.#savedText === this.#text ? void 0 : this.#save());
    return this.#savedText !== void 0;
  }
  /** The heartbeat. It also repairs a failed write or a deleted file, and then gives true. */
  async touch() {
    const touchOrSave = async () => {
      if (this.#savedText !== void 0 && await this.#setTime(/* @__PURE__ */ new Date())) return false;
      await this.#save();
      return true;
    };
    return await this.#inTurn(touchOrSave) ?? false;
  }
  async remove({ hasEnded }) {
    const { live, ended } = this.#paths;
    const remove = () => this.#files.remove(live);
    await this.#inTurn(hasEnded ? () => this.#files.rename(live, ended).catch(remove) : remove);
  }
  async #save() {
    const { live, temporary } = this.#paths;
    const text2 = this.#text;
    try {
      await this.#files.write(temporary, text2);
      await this.#files.rename(temporary, live);
      this.#savedText = text2;
    } catch (error) {
      this.#savedText = void 0;
      await this.#setTime(this.#createdAt);
      await this.#files.remove(temporary).catch(() => void 0);
      throw error;
    }
  }
  #setTime(time) {
    return this.#files.touch(this.#paths.live, time).then(
      () => true,
      () => false
    );
  }
};

// plugins/runtime/status/reporter.ts
init_record();
var HEARTBEAT_INTERVAL_MS = 2e3;
var IDLE_HEARTBEAT_INTERVAL_MS = 5e3;
var IDLE_AFTER_MS = 1e4;
var REGISTER_INTERVAL_MS = 5e3;
var MAX_DETAIL_LENGTH = 1e3;
var ABORT_DELAY_MS = 2e3;
var Reporter = class {
  /** Called before each heartbeat. If it throws, that is left out, so the row turns `unknown` rather than wrong. */
  vouch;
  paths;
  #host;
  #daemon;
  #file;
  #changed = new Listeners();
  #beaten = new Listeners();
  #record;
  #activity = IDLE;
  #detail;
  #workBeganAt;
  #changedAt;
  #touching;
  #cancelHeartbeat;
  #cancelRegistering;
  #isStopped = false;
  /** `folder` is `live/`. The file appears with the first change, or with `save`. */
  constructor(host, daemon, folder, first) {
    const name = `${first.pid}-${first.id}`;
    this.#host = host;
    this.#daemon = daemon;
    this.paths = {
      live: `${folder}/${name}.json`,
      temporary: `${folder}/.${name}.tmp`,
      ended: `${folder}/../state/ended/${name}.json`
    };
    this.#file = new RecordFile(host, this.paths);
    this.#record = first;
    this.#changedAt = host.now();
    this.#beatLater();
  }
  get record() {
    return this.#record;
  }
  get activity() {
    return this.#activity;
  }
  /** Merges `details` into the record, and writes it if that changed anything. */
  update(details) {
    this.#publish({ ...this.#record, ...details }, this.#detail);
  }
  /** Advances the status. `details` go into the same write, so no reader sees half a change. */
  show(activity, details = {}) {
    const now = Date.now();
    const before = this.#record;
    const { status, reason, detail } = statusOf(activity);
    const question = activity.dialog?.question.id;
    const last_run = this.#lastRunAfter(activity, now);
    const isSameState = status === before.status && (status === "running" || reason === before.reason);
    const isAfterRun = last_run !== before.last_run && !activity.dialog;
    const isSameQuestion = question === before.question || activity.dialog?.isLaterPart;
    const continues = isSameState && isSameQuestion && !isAfterRun;
    const status_since = continues ? before.status_since : now;
    const tools = activity.work?.tools.map((tool) => tool.name) ?? [];
    this.#workBeganAt = activity.work ? this.#workBeganAt ?? now : void 0;
    this.#activity = activity;
    this.#publish(
      { ...before, ...details, status, reason, question, status_since, tools, last_run },
      detail?.trim().slice(0, MAX_DETAIL_LENGTH).toWellFormed()
    );
  }
  /** Calls `listener` after each write. Returns a function that removes it. */
  onChange(listener2) {
    return this.#changed.add(listener2);
  }
  /** Calls `listener` with each heartbeat, for what the agent has no event for. */
  onHeartbeat(listener2) {
    this.#beaten.add(listener2);
  }
  forgetListeners() {
    this.#beaten.clear();
    this.#changed.clear();
  }
  /** Makes each new connection this agent's link, and sends the state and the errors over it. */
  useEachConnection() {
    const { id, agent } = this.#record;
    errors.log.send = (error) => this.#daemon.notify("link.log", { id, agent, error });
    this.#daemon.onConnect(() => this.#introduce());
  }
  /** Gives whether the file has the present state. */
  async save() {
    return !this.#isStopped && this.#file.write(lineOf(withinLimits(this.#record)));
  }
  /** Resolves once the file has a new heartbeat, or could not be given one. On a disk that hangs, no calls pile up. */
  touch() {
    if (this.#isStopped) return Promise.resolve();
    this.#touching ??= this.#file.touch().then((wasRepaired) => {
      this.#touching = void 0;
      if (wasRepaired) this.#introduce();
    });
    return this.#touching;
  }
  /** Stops writing, and leaves the file. */
  stop() {
    this.#isStopped = true;
    this.#cancelHeartbeat?.();
  }
  /** Says why the agent is about to end. The first cause counts, since a close may be carried out by a signal. */
  noteExit({ isOnPurpose }) {
    const { exit, status, reason, last_run } = this.#record;
    if (exit) return;
    const at = Date.now();
    const isJustAborted = last_run?.outcome === "aborted" && at - last_run.ended_at < ABORT_DELAY_MS;
    const mid_run = status === "running" || reason === "dialog" || isJustAborted && !isOnPurpose;
    this.update({ exit: { at, on_purpose: isOnPurpose, mid_run } });
  }
  /** Stops writing, and removes the file. That of an agent which is ending is left for the history. */
  withdraw() {
    this.stop();
    return this.#file.remove({ hasEnded: Boolean(this.#record.exit) });
  }
  #introduce() {
    if (this.#isStopped) return;
    this.#register();
    this.#send(withinLimits(this.#record));
    errors.log.flush();
  }
  #register() {
    this.#cancelRegistering?.();
    if (!this.#daemon.connected) return;
    const { id } = this.#record;
    this.#daemon.request("link.register", { id }, { background: true }).catch((error) => {
      swallow("link.register")(error);
      this.#cancelRegistering = this.#host.after(REGISTER_INTERVAL_MS, () => this.#register());
    });
  }
  get #isIdle() {
    const isSettled = !this.#activity.work && this.#record.status !== "unknown";
    return isSettled && this.#host.now() - this.#changedAt > IDLE_AFTER_MS;
  }
  #beatLater() {
    const intervalMs = this.#isIdle ? IDLE_HEARTBEAT_INTERVAL_MS : HEARTBEAT_INTERVAL_MS;
    this.#cancelHeartbeat = this.#host.after(intervalMs, () => {
      if (this.#isStopped) return;
      this.#beatLater();
      inBackground("heartbeat", this.#beat());
    });
  }
  async #beat() {
    this.vouch?.();
    this.#beaten.emit();
    await this.touch();
  }
  /** The record counts on from an earlier load of the plugin, which the status machine knows nothing of. */
  #lastRunAfter({ lastRun }, now) {
    const before = this.#record.last_run;
    if (!lastRun || lastRun.isOld || lastRun.n === this.#activity.lastRun?.n) return before;
    const { outcome, started_at = this.#workBeganAt } = lastRun;
    return { n: (before?.n ?? 0) + 1, outcome, started_at, ended_at: now };
  }
  #publish(record, detail) {
    const previous = this.#record;
    const isSame = detail === this.#detail && JSON.stringify(record) === JSON.stringify(previous);
    if (this.#isStopped || isSame) return;
    this.#record = { ...record, rev: (previous.rev ?? 0) + 1, spent: spentBy(record, previous) };
    this.#detail = detail;
    this.#changedAt = this.#host.now();
    const fitted = withinLimits(this.#record);
    this.#send(fitted);
    inBackground("record", this.#file.write(lineOf(fitted)));
    this.#changed.emit(this.#record, previous);
  }
  /** The daemon gets each state ahead of the file, with the detail that no file may hold. */
  #send(record) {
    this.#daemon.notify("instances.report", { record, detail: this.#detail });
  }
};

// plugins/pi/storage/home-guard.ts
init_errors();
var DEADLINE_MS2 = 3e3;
var EXIT_POLL_MS = 100;
var HomeGuard = class {
  /** A call has missed its deadline, and has still not returned. */
  hangs = false;
  #touchRecord;
  /** It outlives each load, as work that was given up on does. */
  #inTurn = takingTurns("home");
  constructor(touchRecord) {
    this.#touchRecord = touchRecord;
  }
  /**
   * Resolves once the home has answered, and `work` has then been done, after all earlier work. If that
   * takes too long, or the home is known to hang, it rejects, and the work is still done later.
   */
  whenItAnswers(work) {
    const { promise, resolve: resolve7, reject } = Promise.withResolvers();
    let hasAnswered = false;
    const giveUp = () => {
      this.hangs ||= !hasAnswered;
      reject(outsideError("no_answer", "pictl's home does not answer"));
    };
    const deadline = setTimeout(giveUp, DEADLINE_MS2).unref();
    if (this.hangs) giveUp();
    const working = this.#touchRecord().then(() => {
      hasAnswered = true;
      this.hangs = false;
      return work && this.#inTurn(work);
    });
    working.then(resolve7, reject);
    return promise.finally(() => clearTimeout(deadline));
  }
  /** Node waits for its file calls before it exits. Only a new program in its place ends one that hangs. */
  exitDespiteHang(hasPiEnded) {
    process.on("exit", (code) => {
      if (this.hangs) process.execve?.("/bin/sh", ["sh", "-c", `exit ${code}`], {});
    });
    setInterval(() => this.hangs && hasPiEnded() && process.exit(), EXIT_POLL_MS).unref();
  }
};

// plugins/pi/storage/last-record.ts
var import_node_fs6 = require("node:fs");
init_error_log();
init_errors();
function leaveForHistory({ live, temporary, ended }, text2) {
  succeeds(() => (0, import_node_fs6.rmSync)(temporary));
  const last = temporary.replace(/\.tmp$/, ".last.tmp");
  const isWritten = succeeds(() => {
    (0, import_node_fs6.writeFileSync)(last, text2, { mode: 384 });
    (0, import_node_fs6.renameSync)(last, live);
  });
  if (!isWritten) succeeds(() => (0, import_node_fs6.rmSync)(last));
  if (!succeeds(() => (0, import_node_fs6.renameSync)(live, ended))) attempt("record", () => (0, import_node_fs6.rmSync)(live));
}

// plugins/pi/status/reporter.ts
init_git();

// plugins/pi/status/machine.ts
init_messages();
function initialState(lastRun) {
  return { whenIdle: "starting", tools: [], compacting: false, lastRun };
}
function nextState(state, event, now) {
  const { run: run2, tools } = state;
  switch (event.type) {
    case "session_start":
      return state.whenIdle === "starting" ? { ...state, whenIdle: "editor" } : state;
    case "session_shutdown": {
      const sameSession = event.reason === "reload" || event.reason === "quit";
      return {
        ...initialState(state.lastRun),
        whenIdle: sameSession ? state.whenIdle : "starting",
        lastWords: state.lastWords,
        dialog: state.dialog
      };
    }
    case "agent_start":
      return {
        ...state,
        whenIdle: "editor",
        lastWords: void 0,
        run: { startedAt: run2?.startedAt ?? now, outcome: "completed" }
      };
    case "turn_end":
    case "agent_before_settle": {
      if (!run2) return state;
      const lastWords = event.message ? lastWordsOf(event.message) : state.lastWords;
      return { ...state, run: { ...run2, outcome: event.outcome }, lastWords };
    }
    case "interrupt":
      return run2?.outcome === "error" ? { ...state, run: { ...run2, isInterrupted: true } } : state;
    case "agent_settled":
      return settle(state, event.aborted, now);
    case "tool_execution_start": {
      const others = tools.filter((tool) => tool.id !== event.toolCallId);
      const { toolCallId: id, toolName: name, args } = event;
      return { ...state, tools: [...others, { id, name, args }] };
    }
    case "tool_execution_end":
      return { ...state, tools: tools.filter((tool) => tool.id !== event.toolCallId) };
    case "dialog_changed":
      return { ...state, dialog: event.dialog };
    case "shell_command_changed":
      return { ...state, shellCommand: event.command };
    case "session_before_compact":
    case "session_compact":
    case "session_compact_failed":
      return { ...state, compacting: event.type === "session_before_compact" };
  }
}
function settle(state, aborted, now) {
  const { run: run2, lastRun } = state;
  const settled = { ...state, run: void 0, tools: [], compacting: false };
  if (!run2) return settled;
  const outcome = aborted || run2.isInterrupted ? "aborted" : run2.outcome;
  const n = (lastRun?.n ?? 0) + 1;
  const started_at = Math.min(run2.startedAt, now);
  return { ...settled, whenIdle: "ended", lastRun: { n, outcome, started_at, ended_at: now } };
}
function activityOf(state) {
  const { whenIdle, lastRun, lastWords } = state;
  const isBusy = state.run !== void 0 || state.compacting || whenIdle === "starting";
  const dialog = state.dialog?.kind === "screen" && isBusy ? void 0 : state.dialog;
  const work = workOf(state);
  return {
    isStarting: dialog ? dialog.kind === "trust" : whenIdle === "starting" && !work,
    dialog: dialog && { summary: dialog.summary, question: { id: dialog.id } },
    work,
    subagents: 0,
    lastRun: lastRun && { ...lastRun, text: "", ...lastWords },
    isFresh: whenIdle !== "ended"
  };
}
function workOf({ run: run2, tools, compacting, shellCommand: command }) {
  if (compacting) return { kind: "compaction", tools };
  if (run2) return { kind: "model", tools };
  return tools.length > 0 || command !== void 0 ? { kind: "other", tools, command } : void 0;
}
function lastWordsOf(message2) {
  if (message2.role !== "assistant") return void 0;
  return { text: textOf(message2.content), error: message2.errorMessage };
}

// plugins/pi/status/reporter.ts
var PiReporter = class extends Reporter {
  homeGuard = new HomeGuard(() => this.touch());
  #hold;
  #onExit = () => {
    this.noteExit({ isOnPurpose: false });
    this.stop();
    if (!this.homeGuard.hangs) leaveForHistory(this.paths, lineOf(withinLimits(this.record)));
  };
  #state = initialState();
  /** `carried` has the identity, and the counts of the reporter that an upgrade has replaced. */
  constructor(daemon, folder, hold, carried) {
    const cwd = process.cwd();
    const starting = { status: "unknown", reason: "starting", status_since: Date.now() };
    super(nodeHost, daemon, folder, { ...carried, ...starting, cwd, ...plainFolder(cwd) });
    this.#hold = hold;
    this.refresh();
    process.on("exit", this.#onExit);
  }
  /** Advances the status. `details` go into the same write, so no reader sees half a change. */
  apply(event, details) {
    this.#state = nextState(this.#state, event, Date.now());
    this.refresh(details);
  }
  /** Call when the hold has changed. */
  refresh(details) {
    this.show(withHold(activityOf(this.#state), this.#hold, this.record), details);
  }
  stop() {
    super.stop();
    process.off("exit", this.#onExit);
  }
};

// plugins/pi/storage/error-file.ts
var import_node_fs7 = require("node:fs");
var import_node_path9 = require("node:path");
init_errors();
var MAX_LOG_BYTES = 256 * 1024;
function appendError(folder, { place, kind, frames }) {
  const path = (0, import_node_path9.join)(folder, "extension.log");
  const heading = `${(/* @__PURE__ */ new Date()).toISOString()} pid ${process.pid} ${place}: ${kind}`;
  succeeds(() => {
    (0, import_node_fs7.mkdirSync)(folder, { recursive: true, mode: 448 });
    const size2 = (0, import_node_fs7.statSync)(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size2 > MAX_LOG_BYTES) (0, import_node_fs7.renameSync)(path, `${path}.1`);
    (0, import_node_fs7.appendFileSync)(path, `${[heading, ...frames].join("\n    ")}
`, { mode: 384 });
  });
}

// plugins/pi/core.ts
init_paths();
var RELOAD_TIMEOUT_MS = 5e3;
var CORE_SHAPE = 5;
var INSTALL = readInstall();
var PROCESS_STATE = /* @__PURE__ */ Symbol.for("pictl.process");
function claimCore(pi) {
  const state = processState();
  if (state.holder && isLoaded(state.holder)) return void 0;
  state.holder = pi;
  const codeUrl = `${entryUrl}#${CORE_SHAPE}`;
  if (state.codeUrl !== codeUrl || state.core?.install.version !== INSTALL.version) stopCore(state);
  state.codeUrl = codeUrl;
  state.core ??= createCore(state, INSTALL);
  const { core } = state;
  errors.log = core.errorLog;
  core.reporter.forgetListeners();
  core.daemon.forgetHandlers();
  core.reporter.useEachConnection();
  pi.on("session_shutdown", () => stopUnlessLoadedAgain(state, pi));
  return core;
}
function processState() {
  const globals = globalThis;
  globals[PROCESS_STATE] ??= { identity: identify(), kept: /* @__PURE__ */ new Map() };
  return globals[PROCESS_STATE];
}
function createCore({ identity, kept, lastRun, rev, spent }, install) {
  function keep(key, create) {
    if (!kept.has(key)) kept.set(key, create());
    return kept.get(key);
  }
  const home = findHome();
  const errorLog = errors.log;
  const hold = keep("restored", () => holdAfter(takeHandover()));
  const starter = daemonStarter(nodeHost, home.root, install.pictl);
  const connect2 = (path) => reporter.homeGuard.whenItAnswers().then(() => nodeHost.connect(path));
  const daemon = new Daemon({ ...nodeHost, connect: connect2 }, home.socket, starter);
  const carried = {
    ...identity,
    extension_version: install.version,
    rev,
    spent,
    last_run: lastRun
  };
  const reporter = new PiReporter(daemon, home.live, hold, carried);
  errorLog.write = (error) => reporter.homeGuard.hangs || appendError(home.state, error);
  return { id: identity.id, home, install, reporter, daemon, hold, errorLog, keep };
}
function stopCore(state) {
  if (!state.core) return;
  state.lastRun = state.core.reporter.record.last_run ?? void 0;
  state.rev = state.core.reporter.record.rev;
  state.spent = state.core.reporter.record.spent;
  state.core.reporter.stop();
  state.core.daemon.stop();
  state.core = void 0;
}
function stopUnlessLoadedAgain(state, pi) {
  const timer = setTimeout(() => {
    if (state.holder !== pi) return;
    const hasAgentsAtWork = state.core?.reporter.record.embedded?.some(({ running }) => running);
    if (isLoaded(pi) || hasAgentsAtWork) {
      timer.refresh();
      return;
    }
    inBackground("record", state.core?.reporter.withdraw());
    stopCore(state);
  }, RELOAD_TIMEOUT_MS).unref();
}

// plugins/pi/dashboard/register.ts
function registerDashboard(pi, core, { commands }) {
  commands.add({
    descriptions: { dashboard: "See every live agent, every task and the history" },
    async run(_name, filter, ctx) {
      if (ctx.mode !== "tui") throw new Error("this needs Pi's terminal interface; run `pictl ls`");
      const { showDashboard: showDashboard2 } = await Promise.resolve().then(() => (init_dashboard(), dashboard_exports));
      await showDashboard2(pi, ctx, core, filter);
    },
    failureLevel: "warning"
  });
}

// plugins/pi/dialogs/register.ts
init_exit_signals();
init_error_log();
init_tool_calls();
init_shutdown();
init_agent_sessions();
init_components();
init_quirks();
init_text();

// plugins/pi/dialogs/tracker.ts
init_listeners();
init_components();

// plugins/pi/private/running-calls.ts
var import_node_async_hooks2 = require("node:async_hooks");
init_misfits();
var GUARDED_TOOLS = ["bash", "edit", "read", "write"];
var RunningCalls = class {
  /** The running calls by their ids, oldest first. */
  #calls = /* @__PURE__ */ new Map();
  /** The call whose gate or tool is at work. */
  #origin = new import_node_async_hooks2.AsyncLocalStorage();
  /** Called when a call has passed the gates or ended, and so waits on no earlier dialog. */
  onMove;
  /** Until the runner is watched, every call that is under way counts as asked about. */
  watch(runner) {
    const emitToolCall = runner.emitToolCall.bind(runner);
    const createToolContext = runner.createToolContext.bind(runner);
    const throughGates = async (event) => {
      const call = this.#calls.get(event.toolCallId);
      if (call) call.args = event.input;
      try {
        return await this.#origin.run(call, () => emitToolCall(event));
      } finally {
        if (call) Object.assign(call, { isPastGates: true, hasAsked: false });
        this.onMove?.();
      }
    };
    replace("session.extensionRunner", runner, {
      emitToolCall: throughGates,
      createToolContext: (id, ...rest) => {
        this.#origin.enterWith(this.#calls.get(id));
        return createToolContext(id, ...rest);
      }
    });
  }
  start(call) {
    this.#calls.set(call.id, { ...call, isPastGates: false, hasAsked: false });
  }
  end(id) {
    this.#calls.delete(id);
    this.onMove?.();
  }
  endAll() {
    this.#calls.clear();
    this.#origin.disable();
  }
  /** Call it as a dialog opens. */
  forNewDialog() {
    const candidates = this.#candidates();
    const [first] = candidates;
    const only = candidates.length === 1 ? first : void 0;
    const isAboutCall = only && (!only.isPastGates || GUARDED_TOOLS.includes(only.name));
    const isSure = isAboutCall && only === this.#origin.getStore();
    if (only) only.hasAsked = true;
    const werePastGates = first?.isPastGates;
    const calls = () => candidates.filter((call) => this.#calls.has(call.id) && call.isPastGates === werePastGates);
    return { calls, subject: () => isSure ? calls()[0] : void 0 };
  }
  #candidates() {
    const all = [...this.#calls.values()].reverse();
    const origin = this.#origin.getStore();
    if (!origin || !all.includes(origin)) return all.filter(({ isPastGates }) => !isPastGates);
    if (!origin.hasAsked) return [origin];
    const isNextInQueue = ({ name, isPastGates, hasAsked }) => !hasAsked && isPastGates === origin.isPastGates && (!isPastGates || name === origin.name);
    return all.filter((call) => call === origin || isNextInQueue(call));
  }
};

// plugins/pi/dialogs/tracker.ts
var ID_LENGTH = 8;
var NO_CALLS = { calls: () => [], subject: () => void 0 };
var DialogTracker = class {
  /** Pi's screen, if it has a terminal and says what has the keyboard. */
  tui;
  ui;
  /** When a key was last pressed in the pane. */
  lastKeyAt = -Infinity;
  calls = new RunningCalls();
  /** The open dialogs, oldest first. */
  #open = [];
  #screen;
  #current;
  #changed = new Listeners();
  /** The dialog that a person would answer now. */
  get current() {
    this.refresh();
    return this.#current;
  }
  get hasOpenDialogs() {
    return this.#open.length > 0;
  }
  get focused() {
    return this.tui?.getFocusedComponent() ?? void 0;
  }
  onChange(listener2) {
    this.#changed.add(listener2);
  }
  add(details) {
    const dialog = this.#create(details);
    this.#open.push(dialog);
    return dialog;
  }
  remove(dialog) {
    this.#open = this.#open.filter((other) => other !== dialog);
    this.refresh();
  }
  /** A run that waits on a dialog does not end until that has closed. */
  cancel() {
    const { current } = this;
    if (current?.resolve) current.resolve(void 0);
    else current?.component?.handleInput?.("\x1B");
  }
  /** Call it whenever the keyboard may have moved. */
  refresh() {
    const before = this.#current;
    this.#current = this.#find();
    if (this.#current !== before) this.#changed.emit(this.#current);
  }
  #find() {
    const { focused } = this;
    const candidates = this.#open.filter(({ component }) => !component || !isLoader(component));
    const withKeyboard = focused && candidates.find(({ component }) => component === focused);
    return withKeyboard ?? candidates.findLast((dialog) => dialog.waitsWithoutKeyboard()) ?? this.#screenOf(focused);
  }
  #screenOf(focused) {
    if (!focused || !waitsForAnswer(focused)) {
      this.#screen = void 0;
    } else if (this.#screen?.component !== focused) {
      this.#screen = this.#create({ kind: "screen", component: focused });
    }
    return this.#screen;
  }
  #create(details) {
    return {
      waitsWithoutKeyboard: () => true,
      ...details,
      id: crypto.randomUUID().slice(0, ID_LENGTH),
      openedAt: Date.now(),
      keySenders: [],
      title: details.title ?? "",
      options: details.options ?? [],
      ...details.kind === "screen" ? NO_CALLS : this.calls.forNewDialog()
    };
  }
};

// plugins/pi/dialogs/wrap-ui.ts
init_dialogs();
init_components();
init_misfits();
var wrapped = /* @__PURE__ */ new WeakSet();
function wrapUi(ui, tracker, hasTerminal) {
  if (wrapped.has(ui)) return;
  wrapped.add(ui);
  const { confirm, select, input, editor, custom } = ui;
  const wrappers = {
    confirm(title2, message2, options) {
      const details = { kind: "confirm", title: title2, message: message2, options: [YES, NO] };
      return ask(
        tracker,
        details,
        options,
        (own) => confirm(title2, message2, own),
        (reply) => reply === YES
      );
    },
    select(title2, choices, options) {
      const details = { kind: "select", title: title2, options: choices };
      return ask(tracker, details, options, (own) => select(title2, choices, own), asGiven);
    },
    input(title2, placeholder, options) {
      const details = { kind: "input", title: title2, message: placeholder };
      return ask(tracker, details, options, (own) => input(title2, placeholder, own), asGiven);
    },
    editor(title2, prefill) {
      return askForText(
        tracker,
        { kind: "editor", title: title2, prefill },
        () => editor(title2, prefill),
        hasTerminal
      );
    },
    // Without a terminal, Pi shows no custom dialog.
    custom: hasTerminal ? wrapCustom(custom, tracker) : custom
  };
  replace("ctx.ui", ui, wrappers);
}
function wrapTrustUi(ui, tracker) {
  const wrap3 = (show) => (title2, ...rest) => whileOpen(tracker, tracker.add({ kind: "trust", title: title2 }), show(title2, ...rest));
  const wrappers = {
    confirm: wrap3(ui.confirm),
    select: wrap3(ui.select),
    input: wrap3(ui.input)
  };
  replace("ctx.ui", ui, wrappers);
}
function asGiven(reply) {
  return reply;
}
async function ask(tracker, details, options, show, toResult) {
  const answered = new AbortController();
  const signal = options?.signal ? AbortSignal.any([options.signal, answered.signal]) : answered.signal;
  let outsideReply;
  const shown = show({ ...options, signal });
  const dialog = tracker.add({
    ...details,
    component: tracker.focused,
    resolve(reply) {
      outsideReply = reply;
      answered.abort();
    }
  });
  const result = await whileOpen(tracker, dialog, shown);
  return answered.signal.aborted ? toResult(outsideReply) : result;
}
function askForText(tracker, details, show, hasTerminal) {
  const outside = Promise.withResolvers();
  const shown = show();
  const component = tracker.focused;
  const resolve7 = hasTerminal ? resolverOf(component) : outside.resolve;
  return whileOpen(
    tracker,
    tracker.add({ ...details, component, resolve: resolve7 }),
    Promise.race([shown, outside.promise])
  );
}
function wrapCustom(custom, tracker) {
  return (factory, options) => {
    const dialog = tracker.add({ kind: "custom", waitsWithoutKeyboard: () => false });
    const { overlay = false, overlayOptions, blocked } = options ?? {};
    const isSidebar = typeof overlayOptions === "object" && overlayOptions.nonCapturing === true;
    const isAwaited = () => Boolean(blocked) || dialog.calls().length > 0;
    const watchedFactory = async (tui, theme, keybindings, done) => {
      const close = (result) => {
        done(result);
        tracker.remove(dialog);
      };
      const component = await factory(tui, theme, keybindings, close);
      dialog.component = component;
      setImmediate(() => {
        const hasHadKeyboard = tracker.focused === component;
        dialog.waitsWithoutKeyboard = () => !overlay || hasHadKeyboard && !isSidebar && isAwaited();
        tracker.refresh();
      });
      return component;
    };
    return whileOpen(tracker, dialog, custom(watchedFactory, options));
  };
}
function whileOpen(tracker, dialog, shown) {
  setImmediate(() => tracker.refresh());
  return shown.finally(() => tracker.remove(dialog));
}

// plugins/pi/dialogs/register.ts
function registerDialogs(pi, core) {
  const { daemon, reporter } = core;
  const tracker = new DialogTracker();
  function attach(ctx) {
    const { ui } = ctx;
    if (ui === tracker.ui || !ctx.hasUI) return;
    tracker.ui = ui;
    wrapUi(ui, tracker, ctx.mode === "tui");
    if (ctx.mode !== "tui") return;
    tracker.tui = screenWithFocus(ctx);
    ui.onTerminalInput(() => {
      tracker.lastKeyAt = performance.now();
      const { current } = tracker;
      if (current?.kind === "custom") current.keySenders.push(void 0);
      setImmediate(() => tracker.refresh());
      return void 0;
    });
  }
  reporter.apply({ type: "dialog_changed" });
  function report(dialog) {
    if (!isLoaded(pi)) return;
    reporter.apply({ type: "dialog_changed", dialog: dialog && statusDialog(dialog) });
    if (dialog) daemon.start();
  }
  tracker.onChange(report);
  tracker.calls.onMove = () => {
    if (tracker.hasOpenDialogs) attempt("dialog", () => report(tracker.current));
  };
  reporter.onHeartbeat(() => tracker.refresh());
  pi.on("session_start", (_event, ctx) => attach(ctx));
  pi.on("project_trust", (_event, ctx) => {
    wrapTrustUi(ctx.ui, tracker);
    return { trusted: "undecided" };
  });
  trackUnwrappedDialogs(pi, tracker, attach);
  trackToolCalls(pi, tracker);
  cancelOnExitSignal(pi, tracker);
  return tracker;
}
function trackUnwrappedDialogs(pi, tracker, attach) {
  let dialog;
  let startsLessEnds = 0;
  let pending;
  pi.on("ui_prompt_start", (event, ctx) => {
    attach(ctx);
    startsLessEnds += 1;
    if (startsLessEnds <= 0 || tracker.hasOpenDialogs) return;
    pending = setImmediate(() => {
      const details = unwrappedDialog(event, tracker);
      dialog = details && tracker.add(details);
      tracker.refresh();
    });
  });
  pi.on("ui_prompt_end", () => {
    startsLessEnds -= 1;
    clearImmediate(pending);
    if (dialog) tracker.remove(dialog);
    dialog = void 0;
  });
}
function unwrappedDialog({ kind, title: title2 }, tracker) {
  const component = tracker.focused;
  if (!tracker.tui) return { kind: "unknown", title: title2 };
  if (!component || !waitsForAnswer(component)) return void 0;
  const common = { kind, component, waitsWithoutKeyboard: () => false };
  if (kind === "custom") return common;
  const content = contentOf(component);
  return { ...common, ...content, title: content.title ?? title2, resolve: resolverOf(component) };
}
function trackToolCalls(pi, { calls }) {
  pi.on("session_start", (_event, ctx) => {
    const runner = runnerOf(ctx);
    if (runner) calls.watch(runner);
  });
  pi.on("tool_execution_start", ({ toolCallId: id, toolName: name, args }) => {
    calls.start({ id, name, args });
  });
  pi.on("tool_call", () => void 0);
  pi.on("tool_execution_end", ({ toolCallId }) => calls.end(toolCallId));
  pi.on("agent_settled", () => calls.endAll());
}
function cancelOnExitSignal(pi, tracker) {
  const onSignal = () => repeatUntilShutdown(pi, () => tracker.cancel());
  pi.on("session_start", (_event, { mode }) => {
    if (mode === "tui") {
      for (const signal of EXIT_SIGNALS) process.prependOnceListener(signal, onSignal);
    }
  });
  pi.on("session_shutdown", () => {
    for (const signal of EXIT_SIGNALS) process.off(signal, onSignal);
  });
}
function statusDialog(dialog) {
  const { id, kind } = dialog;
  const call = dialog.subject();
  return {
    // Without an id, the daemon asks the Pi's owner instead, if it has one.
    id: kind === "unknown" ? void 0 : id,
    kind: kind === "trust" || kind === "screen" ? kind : "question",
    // The call comes first, because a row is cut at its end.
    summary: [call && describeCall(call), summaryOf(dialog)].filter(Boolean).join(" \xB7 ")
  };
}
function summaryOf({ kind, title: title2, message: message2, component, calls, subject }) {
  const questions = subject() ? [] : calls().flatMap(questionsOf);
  const ownText = [title2, message2].filter(Boolean).join("\n");
  const text2 = ownText || component && attempt("dialog", () => headingOf(component, questions)) || "";
  const [first = "A dialog is open", ...rest] = stripEscapes(text2).split("\n").filter((line) => line.trim());
  if (kind === "trust" || rest.length === 0) return first;
  return `${first.trim().replace(/[\p{L}\p{N}]$/u, "$&:")} ${rest.join(" ")}`;
}

// plugins/pi/embedded/register.ts
var import_node_path10 = require("node:path");
init_agent_sessions();

// plugins/pi/embedded/pi-subagents.ts
init_error_log();
init_settings();
init_agent_sessions();
function watchForegroundSubagents(pi) {
  function onRequest(request) {
    if (request && isInForeground(request)) inBackground("pi-subagents", watchSecondCopy());
  }
  pi.on("tool_execution_start", ({ toolName, args }) => {
    if (toolName === "subagent") onRequest(args);
  });
  pi.events.on("subagent:slash:request", (request) => {
    onRequest(request?.params);
  });
  pi.events.on("prompt-template:subagent:request", () => onRequest({ async: false }));
}
function isInForeground(request) {
  if (request.action !== void 0) return false;
  if (request.async !== void 0) return request.async === false;
  return SUBAGENT_SETTINGS.asyncByDefault === false;
}

// plugins/pi/embedded/register.ts
var GRACE_MS = 500;
function registerEmbeddedAgents(pi, core) {
  const { reporter } = core;
  const working = /* @__PURE__ */ new WeakSet();
  let ownSessionManager;
  const timers = core.keep("embedded", () => ({}));
  const embedded = () => agentSessions().filter(({ sessionManager }) => sessionManager !== ownSessionManager);
  function report() {
    const agents = embedded().map((session) => {
      const { sessionFile } = session;
      return { running: working.has(session), session_file: sessionFile && (0, import_node_path10.resolve)(sessionFile) };
    });
    agents.reverse().sort((a, b) => Number(b.running) - Number(a.running));
    reporter.update({ embedded: agents.length > 0 ? agents : void 0 });
  }
  function onChange() {
    for (const session of embedded()) {
      if (session.isStreaming) working.add(session);
    }
    report();
    clearTimeout(timers.handOver);
    timers.handOver = setTimeout(endGrace, GRACE_MS).unref();
  }
  function endGrace() {
    for (const session of embedded()) {
      if (!session.isStreaming) working.delete(session);
    }
    report();
  }
  clearTimeout(timers.handOver);
  onAgentSessionChange(() => void 0);
  pi.on("session_start", (_event, ctx) => {
    ownSessionManager = ctx.sessionManager;
    onAgentSessionChange(onChange);
    onChange();
  });
  watchForegroundSubagents(pi);
  reporter.onHeartbeat(() => {
    if (ownSessionManager && reporter.record.embedded) report();
  });
}

// plugins/pi/install/register.ts
init_host();
init_error_log();
init_errors();
init_host2();
init_notify();
var NOT_FOUND = "127";
function registerInstallCheck(pi, install) {
  if (install.pictl !== ON_PATH) return;
  pi.on("session_start", (event, ctx) => {
    if (event.reason === "startup" && ctx.hasUI) {
      inBackground("install", warnIfMissing(ctx, install));
    }
  });
}
async function warnIfMissing(ctx, install) {
  try {
    await outputOf(nodeHost, [ON_PATH, "--version"]);
  } catch (error) {
    if (causeOf(error) !== NOT_FOUND) return;
    const fix = install.version ? `They are in the npm package ${PLATFORM_PACKAGE}, which was not installed with it.` : "To build them, run scripts/install in its checkout.";
    notify(ctx, `pictl's extension is here, but its programs are not on PATH. ${fix}`, "warning");
  }
}

// plugins/pi/launch/register.ts
init_error_log();
init_pending();
function registerLaunch(pi, core, link) {
  const state = core.keep("launch", () => ({
    launch: core.hold.handover?.launch ?? void 0
  }));
  let hasStarted = false;
  let lacksModel = false;
  let hasShutDown = false;
  const isReady = () => hasStarted && !hasShutDown;
  if (state.launch) core.reporter.update({ launch: state.launch });
  function hold(prompt) {
    state.heldPrompt = prompt;
    setTaskPending(core, prompt !== void 0);
  }
  async function queueHeldPrompt() {
    if (state.heldPrompt === void 0 || !isReady()) return;
    const { handlers } = await link();
    const text2 = state.heldPrompt;
    if (text2 === void 0 || !isReady()) return;
    hold(void 0);
    const receipt = await handlers.send({ text: text2, steer: false, expires_at: Infinity });
    state.message = receipt.message;
  }
  function queueSoon() {
    setImmediate(() => {
      queueHeldPrompt().catch((error) => {
        swallow("first prompt")(error);
        hold(void 0);
        state.delivery = "unconfirmed";
      });
    });
  }
  async function begin({ launch, prompt }) {
    if (!state.launch) {
      state.launch = launch;
      hold(prompt ?? void 0);
      state.delivery = prompt ? "queued" : null;
      core.reporter.update({ launch });
      queueSoon();
    }
    if (state.delivery !== "queued" || !state.message) return { delivery: state.delivery };
    const { delivery } = await (await link()).handlers.receipt({ message: state.message });
    return { delivery, lacks_model: lacksModel };
  }
  core.daemon.onRequest("link.begin", begin);
  pi.on("resources_discover", (_event, ctx) => {
    lacksModel = !hasUsableModel(ctx);
    hasStarted = true;
    if (state.heldPrompt !== void 0) queueSoon();
  });
  pi.on("session_shutdown", () => {
    hasShutDown = true;
  });
}
function hasUsableModel({ model, modelRegistry }) {
  const known = model && modelRegistry.find(model.provider, model.id);
  return known !== void 0 && modelRegistry.hasConfiguredAuth(known);
}

// plugins/pi/link/register.ts
init_methods();
init_quirks();
init_pending();
function registerLink(pi, core, dialogs) {
  const { daemon } = core;
  const live = { partialResults: /* @__PURE__ */ new Map() };
  let loaded;
  const link = () => {
    if (!loaded && !isLoaded(pi)) throw betweenSessions();
    loaded ??= Promise.resolve().then(() => (init_link(), link_exports)).then(({ createLink: createLink2 }) => createLink2(pi, core, live, dialogs));
    return loaded;
  };
  pi.on("session_start", (_event, ctx) => {
    live.ctx = ctx;
    live.isStarting = true;
  });
  pi.on("resources_discover", () => {
    live.isStarting = false;
  });
  pi.on("session_shutdown", () => {
    live.ctx = void 0;
  });
  pi.on("tool_execution_update", ({ toolCallId, partialResult }) => {
    live.partialResults.set(toolCallId, partialResult);
  });
  pi.on("tool_execution_end", ({ toolCallId }) => {
    live.partialResults.delete(toolCallId);
  });
  answerLink(daemon, async () => (await link()).handlers);
  daemon.onRequest("link.pending", () => pendingWork(pi, core, live.ctx));
  daemon.onRequest("link.follow", async (request) => (await link()).follow(request));
  return link;
}

// plugins/pi/load/handlers.ts
init_error_log();
init_errors();
init_notify();
init_agent_sessions();
init_quirks();
function watchHandlers(pi, core) {
  core.keep("crashes", () => process.on("uncaughtExceptionMonitor", logOwnCrash));
  function watched(place, handler) {
    const fail = (error) => {
      if (isStaleContext(error) && !isLoaded(pi)) return void 0;
      logError(place, error);
      throw error;
    };
    return ((...args) => {
      if (!isLoaded(pi)) return void 0;
      try {
        const result = handler(...args);
        return result instanceof Promise ? result.catch(fail) : result;
      } catch (error) {
        return fail(error);
      }
    });
  }
  const on = pi.on.bind(pi);
  const registerCommand = pi.registerCommand.bind(pi);
  pi.on = (event, handler) => {
    const own = watched(event, handler);
    return on(event, event === "resources_discover" ? watched(event, atEndOfStart(own)) : own);
  };
  pi.registerCommand = (name, options) => registerCommand(name, { ...options, handler: watched(`/${name}`, options.handler) });
  pi.on("session_start", (_event, ctx) => logUnsentMessages(ctx));
}
function atEndOfStart(handler) {
  return (event, ctx) => {
    const handle = () => handler(event, ctx);
    const start = startOf(ctx);
    if (!start) return handle();
    start.lastSteps.push(async () => {
      try {
        await handle();
      } catch (error) {
        attempt("notice", () => notify(ctx, messageOf(error), "error"));
      }
    });
    return void 0;
  };
}
function logOwnCrash(error) {
  if (error instanceof Error && error.stack?.includes("pictl.cjs")) logError("crash", error);
}

// plugins/pi/api/commands.ts
init_errors();
init_notify();
var Commands = class {
  /** Hears of each command that gets another name. */
  onRenamed;
  #pi;
  #freeBefore;
  #commands = /* @__PURE__ */ new Map();
  #deferredByTicket = /* @__PURE__ */ new Map();
  /** `freeBefore` carries the names that nobody else wanted from one load to the next. */
  constructor(pi, freeBefore) {
    this.#pi = pi;
    this.#freeBefore = freeBefore;
  }
  /** Pi gets the commands at `chooseNames`, when it can say which names are free. */
  add(set) {
    for (const [name, description] of Object.entries(set.descriptions)) {
      const command = { name, description, set };
      this.#commands.set(name, command);
      if (this.#freeBefore.has(name)) this.#register(command, name);
    }
  }
  /** Registers what is new, and gives up each name that something else has come to have. */
  chooseNames() {
    const known = this.#pi.getCommands().map(({ name }) => name.replace(/:\d+$/, ""));
    for (const command of this.#commands.values()) {
      const { name, registeredAs } = command;
      if (registeredAs && registeredAs !== name) continue;
      const holders = known.filter((other) => other === name).length;
      const isTaken = holders > (registeredAs ? 1 : 0);
      if (isTaken) this.#rename(command);
      else if (!registeredAs) this.#register(command, name);
    }
  }
  /** What the user types for the command, such as `/agents` or `/pictl:agents`. */
  typed(name) {
    return `/${this.#commands.get(name)?.registeredAs ?? name}`;
  }
  /** Whether `typed` begins with one of our commands. */
  isOurs(typed = "") {
    const [word] = typed.split(/\s/, 1);
    return [...this.#commands.keys()].some((name) => this.typed(name) === word);
  }
  /**
   * Runs `work` inside one of our commands. Await this in `resources_discover`, and Pi holds its
   * opening prompts back until the session has changed.
   */
  runInside(name, work) {
    return new Promise((resolve7, reject) => {
      this.chooseNames();
      const ticket = crypto.randomUUID();
      this.#deferredByTicket.set(ticket, (ctx) => work(ctx).then(resolve7, reject));
      this.#pi.sendUserMessage(`${this.typed(name)} ${ticket}`, { expandPromptTemplates: true });
    });
  }
  #rename(command) {
    this.#freeBefore.delete(command.name);
    this.#register(command, `pictl:${command.name}`);
    this.onRenamed?.(`/${command.name}`, this.typed(command.name));
  }
  #register(command, name) {
    const key = command.registeredAs ?? name;
    const options = {
      name,
      description: command.description,
      handler: (text2, ctx) => this.#run(command, text2, ctx)
    };
    this.#pi.registerCommand(key, options);
    command.registeredAs = name;
    if (name === command.name) this.#freeBefore.add(name);
  }
  async #run(command, text2, ctx) {
    const deferred = this.#deferredByTicket.get(text2);
    if (deferred) {
      this.#deferredByTicket.delete(text2);
      await deferred(ctx);
      return;
    }
    const typed = this.typed(command.name);
    this.chooseNames();
    if (this.typed(command.name) !== typed) {
      const options = { expandPromptTemplates: true, deliverAs: "followUp" };
      this.#pi.sendUserMessage(`${typed} ${text2}`.trim(), options);
      return;
    }
    try {
      await command.set.run(command.name, text2.trim(), ctx);
    } catch (error) {
      notify(ctx, `${typed}: ${messageOf(error)}`, command.set.failureLevel);
    }
  }
};

// plugins/pi/load/names.ts
init_tools();
init_quirks();
function registerNames(pi, core) {
  const { reporter } = core;
  const freeCommands = core.keep("commands", () => /* @__PURE__ */ new Set());
  const commands = new Commands(pi, freeCommands);
  const tools = new Tools(pi);
  const report = (usual, actual) => reporter.update({ renamed: { ...reporter.record.renamed, [usual]: actual } });
  reporter.update({ renamed: void 0 });
  commands.onRenamed = report;
  tools.onRenamed = report;
  pi.on("resources_discover", () => {
    commands.chooseNames();
    tools.chooseNames();
    reporter.onHeartbeat(() => {
      if (isLoaded(pi)) commands.chooseNames();
    });
  });
  pi.on("before_agent_start", () => tools.chooseNames());
  return { commands, tools };
}

// plugins/pi/index.ts
init_register();
init_agent_sessions();
init_misfits();

// plugins/pi/profiles/register.ts
init_drawing();
init_role();
var FLAGS = {
  "pictl-profile": "Open this pictl profile: as its owner if it is free, else as a window",
  "pictl-connect": "When to be a window: auto (if the profile is busy), join (always) or off (never)",
  "pictl-agent": "With --pictl-profile: show this background agent instead of a conversation"
};
var COMMANDS2 = {
  profile: "Open a pictl profile",
  complete: "End this window, with a handoff to its profile's main agent",
  "tell-main": "Send a message to the profile's main agent",
  agents: "List the profile's background agents and windows, and act on one"
};
function registerProfiles(pi, core, names) {
  const state = core.keep("profiles", () => ({}));
  let loaded;
  const profiles = () => {
    loaded ??= Promise.resolve().then(() => (init_profiles(), profiles_exports)).then(({ Profiles: Profiles2 }) => new Profiles2(pi, core, names, state));
    return loaded;
  };
  registerDrawing(pi);
  for (const [name, description] of Object.entries(FLAGS)) {
    pi.registerFlag(name, { description, type: "string" });
  }
  names.commands.add({
    descriptions: COMMANDS2,
    run: async (name, text2, ctx) => (await profiles()).runCommand(name, text2, ctx),
    failureLevel: "error"
  });
  pi.on("session_start", async ({ reason }, ctx) => {
    const hasFlag = Object.keys(FLAGS).some((flag) => pi.getFlag(flag) !== void 0);
    const isAsked = reason === "startup" && hasFlag;
    if (isAsked || state.role || storedRoleIn(ctx)?.profile) {
      await (await profiles()).start(reason, ctx);
    }
  });
  pi.on("resources_discover", async () => {
    await (await loaded)?.goToDestination();
  });
}

// plugins/pi/restore/hold.ts
init_error_log();
init_comparison();
init_hold();
init_command_line();
init_notify();
init_agent_sessions();
init_text();

// plugins/pi/restore/flags.ts
init_comparison();
init_secrets();
var MODEL_OPTIONS = ["--model", "--provider", "--thinking"];
var THINKING_SUFFIX = /:(off|minimal|low|medium|high|xhigh|max)$/;
function entryFlags(present, options) {
  const all = withoutRepeats([...withPresentModel(options, present), ...present.leftOut ?? []]);
  const isSecret = (option) => hasSecretName(option) || hasSecretValue(option);
  return {
    flags: all.filter((option) => !isSecret(option)).flat(),
    secret_flags: all.filter(isSecret).map((option) => nameAndValue(option)[0])
  };
}
function flagChoices(options) {
  const byName = Map.groupBy(withoutRepeats(options).map(nameAndValue), ([name]) => name);
  for (const name of [...MODEL_OPTIONS, "--api-key"]) byName.delete(name);
  return Object.fromEntries(
    [...byName].map(([name, all]) => [name, fingerprint(JSON.stringify(all))])
  );
}
function withPresentModel(options, { model, thinkingLevel }) {
  const valueOf = (name) => options.findLast(([first]) => first === name)?.[1];
  const firstModel = valueOf("--model");
  if (!model || !thinkingLevel) return options;
  const hasLevel = valueOf("--thinking") !== void 0 || THINKING_SUFFIX.test(firstModel ?? "");
  return [
    ...firstModel === void 0 ? [] : [["--model", `${model.provider}/${model.id}`]],
    ...hasLevel ? [["--thinking", thinkingLevel]] : [],
    ...options.filter(([name = ""]) => !MODEL_OPTIONS.includes(name))
  ];
}
function withoutRepeats(options) {
  const texts = options.map((option) => JSON.stringify(option));
  return options.filter((option, at) => texts.lastIndexOf(JSON.stringify(option)) === at);
}

// plugins/pi/restore/reach.ts
var import_pi_coding_agent6 = require("@earendil-works/pi-coding-agent");
init_host();
init_error_log();
init_host2();
init_comparison();
init_json();
var UNSEEN2 = { variables: [], wrappers: [], limits: ["programs"], choices: {} };
function processReach(core) {
  return core.keep("reach", () => ({ variables: { ...process.env } }));
}
async function readReach(core, ctx) {
  const [ofProcess, ofModel] = await Promise.all([askPictl(core), modelChoices(ctx)]);
  return { ...ofProcess, choices: { ...ofProcess.choices, ...ofModel } };
}
async function askPictl(core) {
  const kept = processReach(core);
  const options = { ...PATIENTLY, env: kept.variables };
  kept.found ??= await outputOf(nodeHost, [core.install.pictl, "plugin", "reach"], options).then((printed) => parseJson(printed)).catch(swallow("reach"));
  return kept.found ?? UNSEEN2;
}
async function modelChoices({ model, modelRegistry }) {
  if (!model) return {};
  const account = await accountOf(modelRegistry, model).catch(swallow("reach"));
  return {
    model: `${model.provider}/${model.id}`,
    address: fingerprint(model.baseUrl),
    account: fingerprint(account ?? "")
  };
}
async function accountOf(registry, model) {
  const login = (0, import_pi_coding_agent6.readStoredCredential)(model.provider);
  if (registry.isUsingOAuth(model)) {
    return JSON.stringify([login?.accountId, login?.email, login?.enterpriseUrl]);
  }
  const { source } = registry.getProviderAuthStatus(model.provider);
  if (source === "models_json_command") return source;
  const key = source === "stored" ? login?.key : void 0;
  if (typeof key === "string" && key.startsWith("!")) return key;
  return await registry.getApiKeyForProvider(model.provider) ?? "";
}

// plugins/pi/restore/hold.ts
var WIDGET = "pictl.restored";
function registerHold(pi, core) {
  const state = core.hold;
  const { handover } = state;
  if (!handover) return;
  function show(ctx) {
    const { isHeld, reason = "" } = state;
    core.reporter.refresh({ held: isHeld || void 0 });
    keepWarning(ctx, WIDGET, isHeld && [`This Pi was ${sanitize(reason)}.`, HOW_TO_AGREE]);
  }
  function release(ctx) {
    if (!state.isHeld) return;
    state.isHeld = false;
    show(ctx);
  }
  pi.on("session_start", async ({ reason }, ctx) => {
    if (reason === "startup") {
      state.reason = await check(core, ctx, handover);
      state.isHeld = state.reason !== void 0;
      tellOfLosses(ctx, handover);
    } else if (reason !== "reload") {
      state.unfinished = void 0;
    }
    if (state.isHeld) show(ctx);
  });
  pi.on("input", ({ source }, ctx) => {
    if (source !== "extension") release(ctx);
  });
  pi.on("agent_start", (_event, ctx) => {
    if (isStartedByPersonsCommand(ctx)) release(ctx);
    if (state.isHeld) ctx.abort();
    else state.unfinished = void 0;
  });
  pi.on("session_before_compact", () => state.isHeld ? { cancel: true } : void 0);
}
async function check(core, ctx, handover) {
  const reach = await readReach(core, ctx);
  const options = await lastingOptions().catch(swallow("restore check")) ?? [];
  const has = { ...reach, choices: { ...reach.choices, ...flagChoices(options) } };
  const reason = reasonToHold(handover, has);
  if (reason || handover.reach || options.some(([name]) => name === "--model")) return reason;
  const chosen = ctx.sessionManager.getBranch().findLast((entry) => entry.type === "model_change");
  if (!chosen || chosen.provider === ctx.model?.provider) return void 0;
  const choices = { ...has.choices, model: `${chosen.provider}/${chosen.modelId}` };
  return reasonToHold({ ...handover, reach: { ...has, choices } }, has);
}
function tellOfLosses(ctx, { dropped, unfinished }) {
  if (dropped.length > 0) notify(ctx, `Restored without ${dropped.join(", ")}.`, "warning");
  const summary = unfinished && describeUnfinished(unfinished);
  if (summary && isNews(unfinished)) notify(ctx, `Restored, but ${summary}.`, "warning");
}

// plugins/pi/restore/register.ts
init_exit_signals();
init_error_log();
init_hold();
init_command_line();
init_multiplexer();
init_paths();
init_user_files();

// plugins/pi/restore/entry-file.ts
var import_node_crypto2 = require("node:crypto");
var import_promises13 = require("node:fs/promises");
var import_node_path16 = require("node:path");
var import_node_util4 = require("node:util");
init_files();
init_error_log();
init_files2();
var KEY_LENGTH = 16;
async function writeEntry(home, last, entry, { hasWorked }) {
  const key = (0, import_node_crypto2.createHash)("sha256").update(entry.session_file).digest("hex").slice(0, KEY_LENGTH);
  const path = (0, import_node_path16.join)(home.state, "restore", `${key}.json`);
  const stored = await readEntry(path);
  if ((0, import_node_util4.isDeepStrictEqual)(last.entry, entry) && stored?.instance === entry.instance) return;
  const isOwn = stored?.v !== 1 || [entry.instance, entry.restored_from].includes(stored.instance);
  if (!isOwn && (!hasWorked || await isStillOpen(home.live, stored))) {
    return removeEntry(last, entry.instance);
  }
  const text2 = `${JSON.stringify({ ...entry, saved_at: Date.now() })}
`;
  try {
    if (stored?.v !== 1) await keepUnreadable(path);
    await replaceFile(path, text2);
  } catch (error) {
    swallow("restore entry")(error);
    return;
  }
  if (last.path !== path) await removeEntry(last, entry.instance);
  last.path = path;
  last.entry = entry;
}
async function removeEntry(last, instance) {
  const { path } = last;
  last.path = void 0;
  last.entry = void 0;
  if (!path || (await readEntry(path))?.instance !== instance) return;
  try {
    await (0, import_promises13.rm)(path);
    await (0, import_promises13.rm)(path.replace(/\.json$/, ".note"), { force: true });
    await syncFolder((0, import_node_path16.dirname)(path));
  } catch (error) {
    swallow("restore entry")(error);
  }
}
async function keepUnreadable(path) {
  if (await nodeFiles.exists(path)) await (0, import_promises13.copyFile)(path, `${path}.unreadable`);
}
async function isStillOpen(live, { instance, session_file }) {
  const name = (await (0, import_promises13.readdir)(live)).find((name2) => name2.endsWith(`-${instance}.json`));
  const record = name && await readJson((0, import_node_path16.join)(live, name));
  return Boolean(record && record.session_file === session_file);
}
async function readEntry(path) {
  return await readJson(path);
}

// plugins/pi/restore/register.ts
function registerRestore(pi, core) {
  const { hold, reporter } = core;
  const { handover } = hold;
  const multiplexer = multiplexerOf(core);
  const wasInterrupted = watchExitSignals(core);
  const inTurn = (work) => reporter.homeGuard.whenItAnswers(work);
  const kept = core.keep(
    "restore",
    () => ({
      place: handover?.tmux ?? void 0
    })
  );
  let session;
  let resumeRecord;
  let startedWith;
  let reach;
  let hasWorked = false;
  let isRunning = false;
  let typed = 0;
  processReach(core);
  function entryFor(ctx, file, found) {
    const { cwd, model, thinkingLevel } = ctx;
    const options = startedWith ?? [];
    const flags = flagChoices([...options, ...handover?.left_out ?? []]);
    const { name, label, profile, launch } = reporter.record;
    const sessionDir = process.env.PI_CODING_AGENT_SESSION_DIR;
    return {
      v: 1,
      instance: core.id,
      session_file: file,
      cwd,
      name: name ?? label,
      agent_dir: agentDir(),
      session_dir: sessionDir ? expand(sessionDir) : null,
      command: piCommand(),
      ...entryFlags({ model, thinkingLevel, leftOut: handover?.left_out }, options),
      reach: found && { ...found, choices: { ...found.choices, ...flags } },
      unfinished: unfinishedWork(hold, reporter.record, isRunning, typed),
      restored_from: handover?.from,
      owner: profile?.role === "owner",
      launch,
      ...multiplexer.restorePlace?.(kept.place)
    };
  }
  async function write(entry) {
    await writeEntry(core.home, kept, entry, { hasWorked });
    kept.hasResumeRecord = resumeRecord !== void 0;
    await resumeRecord?.save(entry.cwd, entry.session_file);
  }
  async function remove() {
    await removeEntry(kept, core.id);
    if (kept.hasResumeRecord) await resumeRecord?.remove();
    kept.hasResumeRecord = false;
  }
  async function writeOrRemove() {
    const file = session && sessionFileOf(session);
    const isSaved2 = !!file && (file === kept.entry?.session_file || await exists(file));
    if (isSaved2) startedWith ??= await lastingOptions();
    const found = await reach;
    if (!session || hold.isHeld || wasInterrupted()) return;
    const entry = isSaved2 && entryFor(session, file, found);
    if (entry) await inTurn(() => write(entry));
    else if (kept.entry && kept.entry.session_file !== file) await inTurn(remove);
  }
  const save = () => writeOrRemove().catch(swallow("restore entry"));
  const saveMeanwhile = () => inBackground("restore entry", writeOrRemove());
  function saveAndLocate() {
    saveMeanwhile();
    const locating = session && multiplexer.locate?.();
    const noteAndSave = (place) => {
      kept.place = place;
      saveMeanwhile();
    };
    inBackground("pane", locating?.then(noteAndSave));
  }
  function readReachAgain() {
    if (session) reach = readReach(core, session);
  }
  pi.on("session_start", (_event, ctx) => {
    if (ctx.mode === "tui" && !reporter.record.parent) session = ctx;
    resumeRecord = session && multiplexer.resumeRecord?.(session);
    readReachAgain();
    saveAndLocate();
  });
  pi.on("agent_start", () => {
    isRunning = true;
    hasWorked = true;
  });
  pi.on("input", ({ source, streamingBehavior }) => {
    if (source === "extension" || !streamingBehavior) return;
    typed += 1;
    saveMeanwhile();
  });
  pi.on("message_start", ({ message: message2 }) => {
    if (message2.role === "user") typed = Math.max(0, typed - 1);
  });
  pi.on("before_provider_request", save);
  pi.on("turn_end", saveMeanwhile);
  pi.on("agent_settled", () => {
    isRunning = false;
    typed = 0;
    readReachAgain();
    saveAndLocate();
  });
  core.daemon.onNotification("restore.moved", saveAndLocate);
  reporter.onChange((record, previous) => {
    const hasChanged = (key) => record[key] !== previous[key];
    const hasNewRole = record.profile?.role !== previous.profile?.role;
    if (hasChanged("name") || hasChanged("label")) saveAndLocate();
    else if (hasNewRole || hasChanged("launch") || hasChanged("queued")) saveMeanwhile();
  });
  pi.on("model_select", () => {
    readReachAgain();
    return save();
  });
  pi.on("thinking_level_select", save);
  pi.on("session_shutdown", async ({ reason }) => {
    if (!session) return;
    session = void 0;
    const isEndedOnPurpose = reason === "new" || reason === "quit" && !wasInterrupted();
    await inTurn(() => isEndedOnPurpose && remove()).catch(swallow("restore entry"));
  });
}

// plugins/pi/sessions/register.ts
init_policies();
init_error_log();
init_command_line();
init_agent_sessions();
init_paths();
init_user_files();
init_claims();

// plugins/pi/sessions/first-request.ts
init_messages();
init_request();
init_agent_sessions();
var REQUEST_ENTRY = "pictl.request";
var MAX_REQUEST_LENGTH = 200;
function storeFirstRequest(pi) {
  pi.on("before_agent_start", (event, ctx) => {
    const entries = ctx.sessionManager.getEntries();
    if (!("prompt" in event) || entries.some(isPrompt)) return;
    const request = requestIn(event.prompt, typedCommand(ctx));
    if (request === event.prompt && storedUnder(REQUEST_ENTRY, entries).length === 0) return;
    pi.appendEntry(REQUEST_ENTRY, request.slice(0, MAX_REQUEST_LENGTH).toWellFormed());
  });
}

// plugins/pi/sessions/register.ts
init_picks();
var COMMANDS3 = {
  r1: "Resume the latest other session",
  r2: "Resume the second latest other session",
  rn: "Resume the next older session",
  rp: "Resume the next newer session",
  rs: "Pick or search a saved session; `set` changes the paging",
  rds: "Delete this project's subagent session trees"
};
function registerSessions(pi, core, { commands }) {
  let isStartup = false;
  const shared = core.keep("sessions.shared", () => ({}));
  commands.add({
    descriptions: COMMANDS3,
    async run(name, text2, ctx) {
      const { runCommand: runCommand2 } = await Promise.resolve().then(() => (init_commands2(), commands_exports));
      await runCommand2(name, text2, { pi, core, ctx, typed: commands.typed(name) });
    },
    failureLevel: "warning"
  });
  storeFirstRequest(pi);
  aroundSessionChange(
    (change, command) => commands.isOurs(command) ? change() : pickUnchosen(core, "extension", change)
  );
  pi.on("session_start", async ({ reason }, ctx) => {
    const picks = unchosenPicks(core);
    if (reason === "reload") return;
    picks.current = picks.next;
    shared.holder = void 0;
    if (reason !== "startup") return;
    isStartup = true;
    const file = sessionFileOf(ctx);
    const mayBeSaved = file && await exists(file).catch(swallow("claim")) !== false;
    if (mayBeSaved) shared.holder = await claim(core, ctx, file);
  });
  pi.on("resources_discover", async (_event, ctx) => {
    const hasFastResume = ["r1", "rds"].every((name) => commands.typed(name) !== `/${name}`);
    if (isStartup && !hasFastResume && ctx.mode === "tui") tidyForks(core, ctx);
    const { holder } = shared;
    if (!holder) return;
    if (isStartup && isContinuing()) {
      const { leaveTakenSession: leaveTakenSession2 } = await Promise.resolve().then(() => (init_taken(), taken_exports));
      if (await leaveTakenSession2(commands, core, ctx, holder)) return;
    }
    const { warnOfSharing: warnOfSharing2 } = await Promise.resolve().then(() => (init_shared(), shared_exports));
    warnOfSharing2(pi, core, ctx, holder);
  });
  pi.on("session_before_switch", async ({ reason, targetSessionFile: file }, ctx) => {
    const holder = reason === "resume" && file ? await claim(core, ctx, file) : void 0;
    if (!holder) return { cancel: false };
    const { offerJump: offerJump2 } = await Promise.resolve().then(() => (init_taken(), taken_exports));
    await offerJump2(core, ctx, holder);
    return { cancel: true };
  });
}
function tidyForks({ daemon }, ctx) {
  const request = { ...sessionDirsOf(ctx), if_enabled: true };
  const policy = { ...WAIT_FOR_DAEMON, background: true };
  inBackground("sessions.tidy", daemon.request("sessions.tidy", request, policy));
}

// plugins/pi/status/checkout.ts
init_host();
init_error_log();

// plugins/runtime/status/head-watch.ts
function headWatch(files, onChange) {
  let watched = null;
  let stop;
  function onEvent() {
    watched = "";
    onChange();
  }
  return (path) => {
    if (path === watched) return;
    stop?.();
    watched = path;
    stop = path === null ? void 0 : files.watch(path, onEvent);
  };
}

// plugins/pi/status/checkout.ts
init_mode();
init_git();
var MISSES_OF_A_HUNG_FOLDER = 2;
var SETTLING_MS = 100;
function followCheckout(pi, reporter, describe = describeCheckout) {
  const watchHead = headWatch(nodeHost, lookSoon);
  let cancelLook;
  let isLooking = false;
  let hasShutDown = false;
  let misses = 0;
  async function read2(session) {
    const isWatched = !isHeadless(session);
    const found = await describe(session.cwd).catch(swallow("branch"));
    misses = found ? 0 : misses + 1;
    if (!found) return void 0;
    const { head, ...checkout } = found;
    if (isWatched && !hasShutDown) watchHead(head);
    return checkout;
  }
  async function look() {
    const { cwd } = reporter.record;
    if (hasShutDown || isHeadless(reporter.record)) return;
    if (isLooking) {
      lookSoon();
      return;
    }
    isLooking = true;
    const checkout = await read2(reporter.record);
    isLooking = false;
    if (cwd !== reporter.record.cwd) return;
    reporter.update({ ...checkout, folder_hangs: misses >= MISSES_OF_A_HUNG_FOLDER || void 0 });
  }
  function lookSoon() {
    cancelLook?.();
    cancelLook = nodeHost.after(SETTLING_MS, () => inBackground("branch", look()));
  }
  reporter.onHeartbeat(() => (misses > 0 || reporter.record.folder_hangs) && look());
  pi.on("agent_start", () => inBackground("branch", look()));
  pi.on("tool_execution_end", () => inBackground("branch", look()));
  pi.on("session_shutdown", () => {
    hasShutDown = true;
    watchHead(null);
  });
  return { read: read2, lookSoon };
}

// plugins/pi/status/register.ts
init_mode();
init_quirks();
init_paths();
init_git();

// plugins/pi/status/missing-events.ts
init_host();
init_error_log();
init_agent_sessions();
var POLL_INTERVAL_MS4 = 200;
var SHELL_START_MS = 2e3;
var SILENT_AFTER_MS = 5 * 6e4;
var ESCAPE_KEYS = ["\x1B", "\x1B[27u", "\x1B[27;1u", "\x1B[27;1:1u"];
function reportUnannouncedWork(pi, reporter) {
  function when(hasEnded, onEnd) {
    const look = () => hasEnded() ? onEnd() : when(hasEnded, onEnd);
    nodeHost.after(POLL_INTERVAL_MS4, () => attempt("status", look));
  }
  pi.on("session_before_tree", ({ preparation }, ctx) => {
    if (!preparation.userWantsSummary) return;
    const end = () => reporter.apply({ type: "session_compact" });
    reporter.apply({ type: "session_before_compact" });
    when(() => ctx.isIdle() || reporter.record.reason !== "compacting", end);
  });
  pi.on("user_bash", ({ command }, ctx) => {
    if (!ctx.isIdle()) return;
    const startedAt = performance.now();
    const recordedBefore = countShellCommands(ctx);
    const hasFailed = () => performance.now() - startedAt > SHELL_START_MS && !agentSessionOf(ctx)?.isBashRunning;
    reporter.apply({ type: "shell_command_changed", command });
    when(
      () => countShellCommands(ctx) > recordedBefore || !ctx.isIdle() || hasFailed(),
      () => reporter.apply({ type: "shell_command_changed" })
    );
  });
  pi.on("session_start", (_event, ctx) => {
    if (ctx.mode !== "tui") return;
    ctx.ui.onTerminalInput((data) => {
      if (ESCAPE_KEYS.includes(data)) reporter.apply({ type: "interrupt" });
      return void 0;
    });
  });
}
function flagSilentTools(pi, reporter) {
  let lastOutputAt = performance.now();
  const noteOutput = () => {
    lastOutputAt = performance.now();
    if (reporter.record.silent_since) reporter.update({ silent_since: void 0 });
  };
  pi.on("tool_execution_start", noteOutput);
  pi.on("tool_execution_update", noteOutput);
  pi.on("tool_execution_end", noteOutput);
  reporter.onChange((record, previous) => {
    if (record.reason !== previous.reason) noteOutput();
  });
  reporter.onHeartbeat(() => {
    const { reason, tools = [], silent_since } = reporter.record;
    const silentForMs = Math.round(performance.now() - lastOutputAt);
    const isSilent = reason === "tool" && tools.length > 0 && silentForMs > SILENT_AFTER_MS;
    if (isSilent && !silent_since) reporter.update({ silent_since: Date.now() - silentForMs });
  });
}
function countShellCommands({ sessionManager }) {
  const entries = sessionManager.getEntries();
  return entries.filter(
    (entry) => entry.type === "message" && entry.message.role === "bashExecution"
  ).length;
}

// plugins/pi/status/register.ts
function registerStatus(pi, reporter, checkout, wasInterrupted) {
  const apply = (event) => reporter.apply(event);
  pi.on("agent_start", apply);
  pi.on("agent_before_settle", apply);
  pi.on("tool_execution_end", apply);
  pi.on("session_before_compact", apply);
  pi.on("session_compact_failed", apply);
  pi.on("session_shutdown", async (event) => {
    const isQuit = event.reason === "quit";
    if (isQuit) reporter.noteExit({ isOnPurpose: !wasInterrupted() });
    apply(event);
    if (!isQuit) return;
    const { homeGuard } = reporter;
    await homeGuard.whenItAnswers().catch(() => homeGuard.exitDespiteHang(() => !isLoaded(pi)));
  });
  const applyAndDescribe = (event, ctx) => reporter.apply(event, describeSession(ctx));
  pi.on("session_start", async (event, ctx) => {
    const found = await checkout.read(ctx);
    const details = { ...describeSession(ctx), ...found ?? plainFolder(ctx.cwd) };
    if (isHeadless(ctx)) reporter.update(details);
    else reporter.apply(event, details);
    let lastEntry;
    reporter.onHeartbeat(() => {
      if (ctx.sessionManager.getLeafId() === lastEntry) return;
      lastEntry = ctx.sessionManager.getLeafId();
      reporter.update(describeSession(ctx));
    });
  });
  pi.on("tool_execution_start", applyAndDescribe);
  pi.on("turn_end", applyAndDescribe);
  pi.on("agent_settled", applyAndDescribe);
  pi.on("session_compact", applyAndDescribe);
  const describe = (_event, ctx) => reporter.update(describeSession(ctx));
  pi.on("session_info_changed", describe);
  pi.on("session_tree", describe);
  pi.on("model_select", describe);
  reportUnannouncedWork(pi, reporter);
  flagSilentTools(pi, reporter);
}
function describeSession(ctx) {
  const { cwd, mode, model, sessionManager } = ctx;
  const usage = ctx.getContextUsage();
  return {
    cwd,
    mode,
    name: sessionManager.getSessionName() ?? null,
    // With no provider set up, Pi has a placeholder in place of a model.
    model: model && model.provider !== "unknown" ? `${model.provider}/${model.id}` : null,
    session_id: sessionManager.getSessionId(),
    session_file: sessionFileOf(ctx) ?? null,
    context: usage ? { tokens: usage.tokens, window: usage.contextWindow, percent: usage.percent } : null,
    cost: sessionManager.getEntries().reduce((sum, entry) => sum + costOf(entry), 0)
  };
}
function costOf(entry) {
  const source = entry.type === "message" ? entry.message : entry;
  const total = source.usage?.cost?.total;
  return typeof total === "number" ? total : 0;
}

// plugins/pi/index.ts
init_paths();
function pictl(pi) {
  watchAgentSessions();
  const core = claimCore(pi);
  if (!core) return;
  watchHandlers(pi, core);
  try {
    registerCapabilities(pi, core);
  } catch (error) {
    logError("load", error);
    throw error;
  }
}
function registerCapabilities(pi, core) {
  onMisfits((misfits2) => core.reporter.update({ misfits: misfits2 }));
  const names = registerNames(pi, core);
  const dialogs = registerDialogs(pi, core);
  pi.on("session_start", (_event, ctx) => locateSessionFile(ctx));
  registerSessions(pi, core, names);
  registerHold(pi, core);
  const checkout = followCheckout(pi, core.reporter);
  registerStatus(pi, core.reporter, checkout, watchExitSignals(core));
  pi.on("session_start", () => core.daemon.start());
  registerInstallCheck(pi, core.install);
  registerChanges(pi, core, checkout);
  registerEmbeddedAgents(pi, core);
  const link = registerLink(pi, core, dialogs);
  registerDashboard(pi, core, names);
  registerRestore(pi, core);
  registerNaming(pi, core);
  registerProfiles(pi, core, names);
  registerLaunch(pi, core, link);
}
return module.exports.default;
});
