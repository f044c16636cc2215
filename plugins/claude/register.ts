// The mod that Claude Code loads. All but what `status-file.ts` says comes from the published interface.
//
// Claude Code checks every use of `$` in a mod's source, and does not follow it into another file.
// So all that needs `$` is here.

import { inBackground, swallow } from "../runtime/error-log.ts";
import { outsideError, RpcError } from "../runtime/errors.ts";
import { outputOf, PATIENTLY, type Channel } from "../runtime/host.ts";
import { PICTL } from "../runtime/install.ts";
import { fingerprint } from "../runtime/restore/comparison.ts";
import { chunksOf } from "../runtime/text/shorten.ts";
import type { Controls, WriterHost } from "../runtime/writer/adapter.ts";
import { alwaysOf } from "./always.ts";
import type { Engine, Events, Next, On, PermissionAnswer } from "./api.d.ts";
import { FileHelper } from "./file-helper.ts";
import { Follower } from "./follower.ts";
import { toChatMessages } from "./messages.ts";
import { choosing, mayBeAnswered, permitting } from "./requests.ts";

const MAX_MESSAGES = 4096;
/** Claude Code lets a mod send 4 MiB at once. */
const MAX_SEND_BYTES = 1024 * 1024;
/** Claude Code tells the model of plan mode with a typed prompt, but not with a mod's. */
const PLAN_REMINDER =
  "Plan mode is active. Only read and plan: change no file and run nothing that changes anything, " +
  "until the user has approved your plan through ExitPlanMode.";
const DROPPED_WHILE_HELD = "pictl holds this restored session until you type a prompt in it";

const follower = new Follower();
/** The next prompt that Claude Code takes is from pictl. */
let hasSubmitted = false;
/** An administrator may forbid a user's own permission rules. */
let mayAddRules = false;

/** Each hook passes its event on at once, but for those of a permission request, a restore and the end. */
export function register(on: On): void {
  followSession(on);
  followTurns(on);
  followTools(on);
}

function followSession(on: On): void {
  on("session.start", ($, event, next) => {
    follower.describe({ cwd: event.cwd, mode: event.isInteractive ? "tui" : "print" });
    inBackground("start", start($));
    return next(event);
  });
  on("classic.SessionStart", ($, event, next) => {
    if (event.source !== "compact") {
      follower.apply({ type: "session_change" });
      follower.describe({ name: event.session_title ?? null, label: null });
    }
    inBackground("session", describeSession($));
    return next(event);
  });
  on("prompt.submit", async ($, event, next) => {
    const mayBeHeld = event.origin.kind !== "composer" && (await $.env.get("PICTL_RESTORED"));
    return mayBeHeld && (await follower.isHeld()) ? { drop: DROPPED_WHILE_HELD } : next(event);
  });
  on("classic.UserPromptSubmit", async (_$, event, next) => {
    if (event.session_title) follower.describe({ name: event.session_title });
    const needsReminder = hasSubmitted && event.permission_mode === "plan";
    hasSubmitted = false;
    const result = await next(event);
    if (!needsReminder) return result;
    return { ...result, additionalContext: [...(result.additionalContext ?? []), PLAN_REMINDER] };
  });
  on("command.run", (_$, event, next) => {
    follower.apply({ type: "command" });
    followRename(event);
    return next(event);
  });
  on("session.state", ($, event, next) => {
    follower.apply({ type: "state", status: event.status, waitingFor: event.waitingFor });
    inBackground("session", describeSession($));
    return next(event);
  });
  on("state.set", { plugin: "engine", key: "mode" }, ($, event, next) => {
    inBackground("session", describeSession($));
    return next(event);
  });
  on("session.end", async (_$, event, next) => {
    const goesOn = event.reason === "clear" || event.reason === "resume";
    // `other` is a signal, as when the pane is killed or the machine shuts down.
    if (!goesOn) {
      await follower.stop({ isOnPurpose: event.reason !== "other" }).catch(swallow("stop"));
    }
    return next(event);
  });
}

function followRename({ command, args }: Events["command.run"]): void {
  if (command === "rename" && args.trim()) follower.describe({ name: args.trim() });
}

function followTurns(on: On): void {
  on("turn.start", ($, event, next) => {
    follower.apply({ type: "turn_start", turnId: event.turnId, agentId: event.agentId });
    inBackground("settings", readPolicy($));
    return next(event);
  });
  on("turn.complete", (_$, event, next) => {
    const { reason, answer, agentId } = event;
    follower.apply({ type: "turn_complete", reason, answer, agentId });
    return next(event);
  });
  on("classic.Stop", (_$, event, next) => {
    const commands = event.background_tasks?.flatMap(({ command }) => command ?? []);
    if (commands) follower.apply({ type: "background_list", commands });
    return next(event);
  });
  on("classic.Interrupt", (_$, event, next) => {
    follower.apply({ type: "interrupt" });
    return next(event);
  });
  on("classic.StopFailure", (_$, event, next) => {
    const message = event.last_assistant_message ?? event.error;
    if (!event.agent_id) follower.apply({ type: "failure", message });
    return next(event);
  });
  on("classic.PreCompact", (_$, event, next) => {
    if (!event.agent_id) follower.apply({ type: "compaction_start" });
    return next(event);
  });
  on("classic.PostCompact", (_$, event, next) => {
    if (!event.agent_id) follower.apply({ type: "compaction_end" });
    return next(event);
  });
}

function followTools(on: On): void {
  on("classic.PreToolUse", (_$, event, next) => {
    const { tool, tool_use_id, ...args } = event;
    follower.apply({ type: "tool_start", call: { id: tool_use_id, name: tool, args } });
    return next(event);
  });
  on("classic.PostToolUse", (_$, event, next) => {
    const { command } = event.tool_input;
    if (event.tool_response?.backgroundTaskId && typeof command === "string") {
      follower.apply({ type: "background_start", command });
    }
    follower.apply({ type: "tool_end", ids: [event.tool_use_id] });
    return next(event);
  });
  on("classic.PostToolUseFailure", (_$, event, next) => {
    follower.apply({ type: "tool_end", ids: [event.tool_use_id] });
    return next(event);
  });
  // A call that was refused has no end but this.
  on("classic.PostToolBatch", ($, event, next) => {
    follower.apply({ type: "tool_end", ids: event.tool_calls.map((call) => call.tool_use_id) });
    inBackground("session", describeSession($));
    return next(event);
  });
  on("ui.render", { component: "Ask" }, (_$, event, next) => {
    const { tool, input, tool_use_id } = event.props;
    follower.apply({ type: "drawn", call: { id: tool_use_id, name: tool, args: input } });
    return next(event);
  });
  on("classic.PermissionRequest", async ($, event, next) => {
    const answerOfOthers = next(event);
    return awaitAnswer($, event, answerOfOthers, next.signal);
  });
}

/**
 * Claude Code draws the dialog while this hook runs, and takes whichever answer comes first.
 * For a subagent it waits for the hook before it draws anything, so that hook does not wait.
 */
async function awaitAnswer(
  $: Engine,
  request: Events["classic.PermissionRequest"],
  answerOfOthers: Promise<PermissionAnswer>,
  signal: Next<"classic.PermissionRequest">["signal"],
): Promise<PermissionAnswer> {
  const { tool_name, tool_input, agent_id } = request;
  const id = crypto.randomUUID();
  const always = mayAddRules ? alwaysOf(request) : undefined;
  const isAnswerable = agent_id === undefined && follower.isReachable && mayBeAnswered(tool_name);
  const ourAnswer = follower.ask({ id, name: tool_name, args: tool_input, isAnswerable, always });
  signal.addEventListener("abort", () => follower.apply({ type: "request_released", id }));
  inBackground(
    "permission",
    answerOfOthers.then(({ decision }) => {
      if (decision) follower.apply({ type: "request_decided", id });
    }),
  );
  if (isAnswerable) inBackground("permission", pauseTimeLimit($, ourAnswer));
  return (await ourAnswer) ?? answerOfOthers;
}

/** A hook has ten seconds, which do not run while it waits for a child. `cat` says nothing until it is closed. */
async function pauseTimeLimit($: Engine, until: Promise<unknown>): Promise<void> {
  const { token } = await $.process.open({ argv: ["cat"], cwd: "/" });
  inBackground("permission", $.process.read({ token }));
  await until;
  await $.process.close({ token });
}

async function readPolicy($: Engine): Promise<void> {
  mayAddRules = (await $.settings.read({ key: "allowManagedPermissionRulesOnly" })) !== true;
}

async function start($: Engine): Promise<void> {
  await describeSession($);
  const isInBackground = (await $.env.get("CLAUDE_CODE_SESSION_KIND")) === "bg";
  await follower.follow(hostOf($), controlsOf($), { isInBackground });
}

async function describeSession($: Engine): Promise<void> {
  const [id, cwd, model, { transcriptPath }, { context, cost }, mode, login] = await Promise.all([
    $.session.id(),
    $.session.root(),
    $.session.model(),
    $.session.info(),
    $.session.usage(),
    $.state.get({ plugin: "engine", key: "mode" }),
    $.session.identity(),
  ]);
  const { tokens, window, percent } = context;
  follower.describe({
    session_id: id,
    file: transcriptPath,
    cwd,
    model,
    context: { tokens, window, percent },
    cost: cost?.usd,
    choices: {
      model,
      ...(mode.value && { mode: mode.value }),
      account: fingerprint(JSON.stringify([login.kind, login.accountId])),
    },
  });
}

function controlsOf($: Engine): Controls {
  return {
    name: "claude",
    title: "Claude Code",
    async submit(text, steer) {
      if (text.trimStart().startsWith("/")) {
        const fix = "put a word first, or run a slash command with `pictl send --command`";
        throw new Error(`it takes none from a plugin that begins with a slash; ${fix}`);
      }
      hasSubmitted = true;
      const { drop } = await $.prompt.submit({ text, asUser: true, wait: !steer });
      if (drop !== undefined) throw new Error(drop);
    },
    async commands() {
      return (await $.command.list()).map(({ name }) => name);
    },
    async runCommand(command, args) {
      hasSubmitted = true;
      const { text } = await $.command.run({ command, args });
      followRename({ command, args });
      return text;
    },
    async draft() {
      return (await $.prompt.read()).text;
    },
    async appendToDraft(text) {
      const gap = (await $.prompt.read()).text ? "\n\n" : "";
      const { isFilled } = await $.prompt.fill({ text: gap + text, mode: "append" });
      return isFilled;
    },
    async interrupt() {
      const { turnId } = follower;
      const reason =
        "Claude Code lets a plugin stop only a turn, not a background agent or a command";
      if (turnId === undefined) throw new RpcError("refused", `${reason}; stop it in its pane`);
      await $.turn.abort({ turnId });
    },
    async messages(count) {
      const messages = await $.session.messages({ last: Math.min(count, MAX_MESSAGES) });
      if ("deny" in messages) {
        throw new RpcError("refused", `Claude Code keeps its messages back: ${messages.deny}`);
      }
      return messages.flatMap(toChatMessages);
    },
    permit: (id, decision) => follower.answer(id, (request) => permitting(request, decision)),
    choose: (id, answers) => follower.answer(id, (request) => choosing(request, answers)),
    async rename(name) {
      if (!follower.isIdle) {
        throw new RpcError("busy", "Claude Code can be renamed only while it is idle");
      }
      await $.command.run({ command: "rename", args: name });
      follower.describe({ name });
      return name;
    },
    showWarning: (text) => $.ui.status(text),
    // `/exit` would wait for a run to end, and may ask a question of its own.
    end: (pid) => outputOf(hostOf($), ["sh", "-c", `kill ${pid}`], PATIENTLY),
  };
}

function hostOf($: Engine): WriterHost {
  const helper = new FileHelper(() => openChild($, [PICTL, "plugin", "files"]));
  return {
    exists: (path) => $.fs.exists(path),
    read: (path) => $.fs.read(path),
    write: (path, text) => $.fs.write(path, text),
    rename: (from, to) => $.fs.rename(from, to),
    remove: (path) => $.fs.remove(path),
    touch: (path, time) => helper.touch(path, time),
    watch: (path, onChange) => helper.watch(path, onChange),
    now: () => performance.now(),
    after(ms, callback) {
      const timer = $.clock.after(ms, callback);
      return () => timer.cancel();
    },
    run: (argv, { cwd, input, timeoutMs }) => $.process.run(argv, { cwd, stdin: input, timeoutMs }),
    launch: (argv) => inBackground("daemon start", $.process.run(argv, PATIENTLY)),
    connect: (socket) => connectThroughProxy($, socket),
    forgetHandover: () => $.env.set("PICTL_RESTORED", undefined),
  };
}

/** A mod cannot open a socket, so a child does that for it. */
async function connectThroughProxy($: Engine, socket: string): Promise<Channel> {
  // The proxy would start an absent daemon at every try, where the runtime backs off.
  const isRunning =
    (await $.fs.exists(socket)) &&
    (await $.process.run([PICTL, "daemon", "status"], PATIENTLY)).exitCode === 0;
  if (!isRunning) throw outsideError("ECONNREFUSED", "the daemon is not running");
  return openChild($, [PICTL, "proxy"]);
}

async function openChild($: Engine, argv: string[]): Promise<Channel> {
  const { token } = await $.process.open({ argv, cwd: "/" });
  let isOpen = true;
  function close(): void {
    if (isOpen) inBackground("child", $.process.close({ token }));
    isOpen = false;
  }
  return {
    isOpen: () => isOpen,
    write(line) {
      for (const text of chunksOf(line, MAX_SEND_BYTES)) {
        $.process.send({ token, text }).catch(close);
      }
    },
    async read(onText) {
      while (isOpen) {
        const piece = await $.process.read({ token });
        if ("exit" in piece) isOpen = false;
        else if (piece.stream === "stdout") onText(piece.text);
      }
    },
    close,
  };
}
