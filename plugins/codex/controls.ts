// What Codex does when a person asks it to. All goes through its server, and no key is typed.

import { RpcError } from "../runtime/errors.ts";
import type { ChatMessage } from "../runtime/protocol.d.ts";
import type { Controls } from "../runtime/writer/adapter.ts";
import type { Request, Turn } from "./api.d.ts";
import { messagesOf } from "./items.ts";
import { answerTo, questionId } from "./requests.ts";
import type { Server } from "./server.ts";
import type { Threads } from "./threads.ts";

const TURNS_IN_A_PAGE = 5;
/** Codex has no turns to list before a thread's first prompt, and says so in one of these ways. */
const NOT_YET_SAVED = /not materialized|no rollout|jsonl is empty/;

/** What the server cannot do, because it is the terminal's. */
export type OfTerminal = Pick<Controls, "draft" | "appendToDraft" | "showWarning" | "end">;

export function controlsOf(server: Server, threads: Threads, terminal: OfTerminal): Controls {
  function shown(): { threadId: string } {
    const threadId = threads.state.shown;
    if (threadId === undefined) throw new RpcError("refused", "it has opened no conversation yet");
    return { threadId };
  }

  function openRequest(question: string): Request {
    const request = threads.state.requests.find((it) => questionId(it) === question);
    if (!request) throw new RpcError("not_found", "that question is no longer open");
    return request;
  }

  async function turnsBefore(
    cursor: string | null,
    limit: number,
    itemsView: string,
    of = shown(),
  ) {
    type Page = { data: Turn[]; nextCursor: string | null };
    return server.request<Page>("thread/turns/list", { ...of, cursor, limit, itemsView });
  }

  async function interruptThread(threadId: string): Promise<void> {
    const latest = async () => (await turnsBefore(null, 1, "notLoaded", { threadId })).data[0]?.id;
    const turnId = threads.state.runs.get(threadId)?.turnId ?? (await latest());
    await server.request("turn/interrupt", { threadId, turnId }).catch((error: unknown) => {
      // The turn may have ended by itself, which is as good.
      if (threads.state.runs.has(threadId)) throw error;
    });
  }

  return {
    ...terminal,
    name: "codex",
    title: "Codex",
    hasClosedEditor: true,
    // This joins a turn that is under way. The terminal keeps the thread's mode and model as it shows them.
    async submit(text) {
      await server.request("turn/start", { ...shown(), input: [{ type: "text", text }] });
    },
    // The other slash commands are the terminal's own.
    commands: () => Promise.resolve(["compact"]),
    async runCommand() {
      await server.request("thread/compact/start", shown());
      return undefined;
    },
    async interrupt() {
      await Promise.all([...threads.state.runs.keys()].map(interruptThread));
    },
    async messages(count) {
      const messages: ChatMessage[] = [];
      let cursor: string | null = null;
      try {
        do {
          const { data, nextCursor } = await turnsBefore(cursor, TURNS_IN_A_PAGE, "full");
          const turns = data.toReversed().map((turn) => threads.withTrueStatus(turn));
          messages.unshift(...turns.flatMap(messagesOf));
          cursor = nextCursor;
        } while (cursor !== null && messages.length < count);
      } catch (error) {
        if (!NOT_YET_SAVED.test(String(error))) throw error;
      }
      return messages;
    },
    permit(question, decision) {
      const request = openRequest(question);
      server.respond(request.id, answerTo(request, decision));
    },
    async choose(question, answers) {
      const { id, method, params } = openRequest(question);
      // Esc in the pane ends the turn too.
      if (!answers || method !== "item/tool/requestUserInput") {
        return interruptThread(params.threadId);
      }
      const byId = params.questions.map((part, at) => [part.id, { answers: answers[at] }] as const);
      server.respond(id, { answers: Object.fromEntries(byId) });
    },
    async rename(name) {
      await server.request("thread/name/set", { ...shown(), name });
      return name.trim();
    },
  };
}
