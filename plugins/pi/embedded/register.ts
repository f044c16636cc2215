import { resolve } from "node:path";
import type { AgentSession, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { EmbeddedAgent } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";
import { agentSessions, onAgentSessionChange } from "../private/agent-sessions.ts";
import { watchForegroundSubagents } from "./pi-subagents.ts";

/** An agent counts as working for this long after a run, in which its next run or its report begins. */
const GRACE_MS = 500;

/** Reports the agents that other extensions run inside this process. */
export function registerEmbeddedAgents(pi: ExtensionAPI, core: Core): void {
  const { reporter } = core;
  const working = new WeakSet<AgentSession>();
  /** Until it is known, Pi's own session cannot be told from the others. */
  let ownSessionManager: object | undefined;
  const timers = core.keep<{ handOver?: NodeJS.Timeout }>("embedded", () => ({}));

  const embedded = () =>
    agentSessions().filter(({ sessionManager }) => sessionManager !== ownSessionManager);

  function report(): void {
    const agents = embedded().map((session): EmbeddedAgent => {
      const { sessionFile } = session;
      return { running: working.has(session), session_file: sessionFile && resolve(sessionFile) };
    });
    // A record has room for only so many, so those that work come first, and then the newest.
    agents.reverse().sort((a, b) => Number(b.running) - Number(a.running));
    reporter.update({ embedded: agents.length > 0 ? agents : undefined });
  }

  function onChange(): void {
    for (const session of embedded()) {
      if (session.isStreaming) working.add(session);
    }
    report();
    clearTimeout(timers.handOver);
    timers.handOver = setTimeout(endGrace, GRACE_MS).unref();
  }

  function endGrace(): void {
    for (const session of embedded()) {
      if (!session.isStreaming) working.delete(session);
    }
    report();
  }

  // The load before this one would take the new session for an agent.
  clearTimeout(timers.handOver);
  onAgentSessionChange(() => undefined);
  pi.on("session_start", (_event, ctx) => {
    ownSessionManager = ctx.sessionManager;
    onAgentSessionChange(onChange);
    onChange();
  });
  watchForegroundSubagents(pi);
  // A session that is dropped without being closed has no event.
  reporter.onHeartbeat(() => {
    if (ownSessionManager && reporter.record.embedded) report();
  });
}
