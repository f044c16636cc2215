// The whole runtime, for an adapter that can say its agent's state at any time. The adapter shows the
// writer each new state, and the writer keeps the record, the link and the restore entry.

import { Daemon } from "../daemon/daemon.ts";
import { daemonStarter } from "../daemon/starter.ts";
import { inBackground } from "../error-log.ts";
import { ChangeSignal } from "../events/change-signal.ts";
import { outputOf, PATIENTLY } from "../host.ts";
import { PICTL, VERSION } from "../install.ts";
import type { Agent } from "../link/agent.ts";
import { checkNotRefused, LinkHandlers } from "../link/handlers.ts";
import { answerLink } from "../link/methods.ts";
import { hasFreshCommand, type SentPrompt } from "../link/prompts.ts";
import type { Handover, Reach, Verb } from "../protocol.d.ts";
import type { Hold } from "../restore/hold.ts";
import { IDLE, type Activity } from "../status/activity.ts";
import type { LiveRecord } from "../status/record.ts";
import { Reporter } from "../status/reporter.ts";
import type { AgentState, Controls, WriterHost } from "./adapter.ts";
import { Answers } from "./answers.ts";
import { followCheckout } from "./checkout.ts";
import { SubmittedPrompts } from "./prompts.ts";
import { keepEntry } from "./restore-entry.ts";
import { checkRestore } from "./restored.ts";
import { Titles } from "./titles.ts";
import { Viewers } from "./viewers.ts";

const VERBS: Verb[] = ["send", "interrupt", "read", "answer", "attach", "diff", "rename", "close"];
const EFFECT_TIMEOUT_MS = 6000;

/** What `pictl plugin identify` prints of the process that runs it. */
export interface Identity {
  home: string;
  /** A new record, or the one that an earlier load of the plugin wrote for this process. */
  record: LiveRecord;
  handover: Handover | null;
  reach: Reach;
}

export interface Writer {
  /** The record's id. */
  readonly id: string;
  readonly hold: Readonly<Hold>;
  /** A prompt was withdrawn, and only this writer has its text. */
  hasUnsent(): boolean;
  /** Call whenever the agent's state may have changed. */
  show(state: AgentState): void;
  /** Removes the record, and the restore entry too if the agent is quit on purpose. With no `how`, it has not ended. */
  stop(how?: { isOnPurpose: boolean }): Promise<void>;
}

/** `look` gives the agent's state. It is called with each heartbeat too, for what has no event. */
export async function startWriter(
  host: WriterHost,
  controls: Controls,
  look: () => AgentState,
): Promise<Writer> {
  return writeAs(await identify(host, controls.name), host, controls, look);
}

export async function identify(host: WriterHost, agent: string): Promise<Identity> {
  const printed = await outputOf(host, [PICTL, "plugin", "identify", agent], PATIENTLY);
  const identity = JSON.parse(printed) as Identity;
  if (host.startedAt) identity.record.started_at = host.startedAt;
  return identity;
}

/** For a process that has several writers, each with an identity of its own. */
export function writeAs(
  { home, record, handover, reach }: Identity,
  host: WriterHost,
  controls: Controls,
  look: () => AgentState,
): Writer {
  const verbs = VERBS.filter((verb) => verb !== "close" || "end" in controls);
  const first = { ...record, agent: controls.name, extension_version: VERSION, queued: undefined };
  /** At first this differs from any real session, so the first one is described in full. */
  let shown: AgentState = { activity: IDLE, session: { cwd: "" } };
  let firstPrompt: SentPrompt | undefined;
  let isStopped = false;

  const answers = new Answers(controls);
  const titles = new Titles(handover?.name);
  const agent: Agent = {
    ...controls,
    effectTimeoutMs: EFFECT_TIMEOUT_MS,
    isWorking: () => shown.activity.work !== undefined,
    isAsking: () => shown.activity.dialog !== undefined,
    question: () => shown.activity.dialog?.question ?? null,
    answer: (_question, reply) => answers.take(reply, () => show(look())),
    rename(name) {
      titles.given = name;
      return controls.rename(name);
    },
    pending() {
      if (prompts.queued().length > 0) return "message";
      if (agent.isWorking()) return "run";
      return hasFreshCommand(parts.sent, host.now()) ? "message" : null;
    },
    async end() {
      await entry.end({ isOnPurpose: true });
      await controls.end?.(record.pid);
    },
  };
  const daemon = new Daemon(host, `${home}/pid.sock`, daemonStarter(host, home, PICTL));
  const reporter = new Reporter(host, daemon, `${home}/live`, first);
  const restored = checkRestore(host, controls, reach, handover ?? undefined);
  const { hold } = restored;
  const changed = new ChangeSignal(host);
  const parts = { clock: host, agent, reporter, changed, hold, sent: [], closing: {} };
  const prompts = new SubmittedPrompts(parts, controls);
  const handlers = new LinkHandlers(parts, prompts);
  const viewers = new Viewers(parts, prompts, look);
  const checkout = followCheckout(host, reporter, handover?.from);
  const { counter } = checkout;
  const entry = keepEntry(host, reporter, prompts, restored);
  const hasUnsent = () => prompts.forEditor().length > 0;

  function show(state: AgentState): void {
    if (isStopped) return;
    const before = shown;
    shown = restored.apply({ ...state, activity: answers.follow(state.activity) }, reporter.record);
    const { activity, session } = shown;
    const { cwd, mode, session_id, model, context, cost, has_own_sandbox } = session;
    const { name, label } = titles.namesOf(session);
    const described = { cwd, mode, session_id, name, label, model, context, cost, has_own_sandbox };
    const withUnsent = { ...activity, hasUnsent: controls.hasClosedEditor && hasUnsent() };
    reporter.show(withUnsent, {
      ...described,
      ...state.process,
      can: activity.unknownBecause ? [] : verbs,
      names_window: !activity.unknownBecause && !activity.isStarting,
      held: hold.isHeld || undefined,
      embedded: Array.from({ length: activity.subagents }, () => ({ running: true })),
    });
    entry.follow({ ...session, name, label });

    if (activity.lastRun && activity.lastRun.n !== before.activity.lastRun?.n) {
      prompts.onRunEnd(activity.lastRun);
      counter.afterRun();
    }
    if (cwd !== before.session.cwd) counter.afterMove();
    if (toolCount(activity) < toolCount(before.activity)) counter.afterTool();
    // What was sent to one conversation must not run in another.
    const sessionBefore = before.session.session_id;
    if (sessionBefore && session_id !== sessionBefore) prompts.withdrawQueued();
    prompts.deliverNext();
    viewers.onShown(shown);
    changed.emit();
  }

  async function stop(how?: { isOnPurpose: boolean }): Promise<void> {
    isStopped = true;
    checkout.stop();
    if (how) reporter.noteExit(how);
    // The entry goes first, or the daemon would count the session as interrupted.
    await entry.end(how ?? { isOnPurpose: false });
    await reporter.withdraw();
    daemon.stop();
  }

  answerLink(daemon, () => handlers);
  daemon.onRequest("link.pending", () => agent.pending());
  daemon.onRequest("link.follow", (request) => viewers.follow(request));
  daemon.onRequest("link.base", (request) => counter.answer(request));
  daemon.onRequest("link.begin", ({ launch, prompt }) => {
    if (!reporter.record.launch) {
      reporter.update({ launch });
      if (prompt) firstPrompt = prompts.add(prompt, false);
    }
    if (firstPrompt) checkNotRefused(firstPrompt, `that ${agent.title}`);
    return { delivery: firstPrompt?.delivery ?? null };
  });
  daemon.onNotification("restore.moved", () => entry.save());
  reporter.vouch = () => show(look());
  reporter.useEachConnection();
  show(look());
  // The daemon takes a link only for a record that it can find.
  const connecting = reporter.save().then(() => daemon.start());
  inBackground("link", connecting);
  return { id: record.id, hold, hasUnsent, show, stop };
}

function toolCount({ work }: Activity): number {
  return work?.tools.length ?? 0;
}
