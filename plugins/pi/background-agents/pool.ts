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
  /** Resolves once the last agent that was asked for has been given a place, or refused. */
  lastAddition?: Promise<unknown>;
  /** How many agents have a place, and no process yet. */
  reserved?: number;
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

/** Keeps a place among the parent's agents while `prepare` runs, which starts one at most. */
export async function withFreePlace<T>(
  core: Core,
  prepare: (start: StartAgent) => Promise<T>,
): Promise<T> {
  const pool = poolOf(core);
  // Pi runs a turn's tool calls at once. The limit must refuse the last agents, not the slowest.
  const reserveInTurn = async () => {
    await pool.lastAddition;
    await reserve(core);
  };
  const reservation = reserveInTurn();
  pool.lastAddition = reservation.catch(() => undefined);
  await reservation;
  let isReserved = true;
  const release = () => {
    if (isReserved) pool.reserved = (pool.reserved ?? 1) - 1;
    isReserved = false;
  };
  return prepare(async (launch, task) => {
    release();
    const agent = addAgent(pool, launch);
    await agent.start(task);
    return agent.id;
  }).finally(release);
}

async function reserve(core: Core): Promise<void> {
  const pool = poolOf(core);
  const settings = await core.daemon.request("settings.get", {}, WAIT_FOR_DAEMON);
  const { reserved = 0, children } = pool;
  if (children.size + reserved >= (settings.profiles?.max_agents ?? 0)) {
    const active = count(children.size + reserved, "active agent");
    throw new Error(
      `You have ${active}, which is the limit (profiles.max_agents). Wait for a report first.`,
    );
  }
  pool.reserved = reserved + 1;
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
