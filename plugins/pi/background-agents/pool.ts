// The background agents that this Pi runs: each is a `pi --mode rpc` child, and a window of the profile.

import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import { RpcError } from "../../runtime/errors.ts";
import { checkNotExpired } from "../../runtime/link/methods.ts";
import type { Core } from "../core.ts";
import { count } from "../text.ts";
import { AgentProcess, type AgentStart } from "./agent-process.ts";

/** The pool outlives this Pi's reloads and changes of session. */
interface Pool {
  children: Set<AgentProcess>;
  /** The present session's listener. */
  onChange?: (agent: AgentProcess) => void;
  /** Resolves once the last agent that was asked for has been counted or refused. */
  lastAddition?: Promise<unknown>;
  /** The agents that count against the limit, and have no process yet. */
  preparing?: Set<symbol>;
}

function poolOf(core: Core): Pool {
  return core.keep<Pool>("agents", () => ({ children: new Set() }));
}

export function runningAgents(core: Core): AgentProcess[] {
  return [...poolOf(core).children];
}

/** `listener` hears when an agent starts, changes its state or exits. It replaces the last one. */
export function followAgents(core: Core, listener: Pool["onChange"]): void {
  poolOf(core).onChange = listener;
}

/** Starts an agent's Pi. Resolves to its id, once it has taken its task. */
export type StartAgent = (launch: AgentStart, task: string) => Promise<string>;

/** Counts one more agent against the limit while `prepare` runs, which may start it. */
export async function withinAgentLimit<T>(
  core: Core,
  prepare: (start: StartAgent) => Promise<T>,
): Promise<T> {
  const pool = poolOf(core);
  pool.preparing ??= new Set();
  const { preparing, lastAddition } = pool;
  const own = Symbol();
  // Pi runs a turn's tool calls at once. The limit must refuse the last agents, not the slowest.
  const countInTurn = async () => {
    await lastAddition;
    const settings = await core.daemon.request("settings.get", {}, WAIT_FOR_DAEMON);
    checkBelowLimit(pool.children.size + preparing.size, settings.profiles?.max_agents ?? 0);
    preparing.add(own);
  };
  const addition = countInTurn();
  pool.lastAddition = addition.catch(() => undefined);
  await addition;
  return prepare(async (launch, task) => {
    preparing.delete(own);
    const agent = addAgent(pool, launch);
    await agent.start(task);
    return agent.id;
  }).finally(() => preparing.delete(own));
}

function checkBelowLimit(active: number, limit: number): void {
  if (active < limit) return;
  throw new Error(
    `You have ${count(active, "active agent")}, which is the limit (profiles.max_agents). Wait for a report first.`,
  );
}

function addAgent(pool: Pool, launch: AgentStart): AgentProcess {
  const agent: AgentProcess = new AgentProcess(launch, {
    onStateChange: () => pool.onChange?.(agent),
    onExit() {
      pool.children.delete(agent);
      pool.onChange?.(agent);
    },
  });
  pool.children.add(agent);
  pool.onChange?.(agent);
  return agent;
}

/** A window's handoff would lack the reports of its agents. */
export function checkNoAgentsRun(core: Core): void {
  const { size } = poolOf(core).children;
  if (size === 0) return;
  const advice = `wait, or stop each from ${agentsCommand(core)}`;
  throw new Error(`this window runs ${count(size, "agent")}; ${advice}`);
}

/** Another extension may have the usual name. */
export function agentsCommand({ reporter }: Core): string {
  return reporter.record.renamed?.["/agents"] ?? "/agents";
}

export function stopAllAgents(core: Core): void {
  for (const agent of runningAgents(core)) agent.stop();
}

/** Relays the questions of agents whose own extension cannot. */
export function relayQuestions(core: Core): void {
  core.daemon.onRequest("link.question", async ({ pid }) => {
    const asker = runningAgents(core).find((agent) => agent.pid === pid);
    return (await asker?.question()) ?? null;
  });
  core.daemon.onRequest("link.answer", ({ question, reply, expires_at }) => {
    checkNotExpired(expires_at, "that Pi");
    const agents = runningAgents(core);
    const isAnswered = agents.some((agent) => agent.answer(question, reply ?? undefined));
    if (!isAnswered) throw new RpcError("not_found", "that question is no longer open");
    return {};
  });
}
