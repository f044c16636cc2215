// The items of Codex's turns, as tool calls and as a conversation. It is pure.

import type { ChatMessage } from "../runtime/protocol.d.ts";
import { messageIn } from "../runtime/text/json.ts";
import type { ToolCall } from "../runtime/text/tool-calls.ts";
import type { Item, Turn, TurnError } from "./api.d.ts";

export const SHELL = "shell";
export const EDIT = "edit";
/** A script in one kind of quotes, which it does not use itself, after the login shell that runs it. */
const IN_LOGIN_SHELL =
  /^(?:\/usr)?\/bin\/(?:ba|z|fi)?sh -l?c (?:'([^']*)'|"([^"\\]*)"|([\w./-]+))$/;
const OUTCOMES = { completed: "completed", failed: "error", interrupted: "aborted" } as const;

/** Nothing for an item that is no tool call. */
export function callOf(item: Item): ToolCall | undefined {
  const call = (name: string, args: unknown) => ({ id: item.id, name, args });
  switch (item.type) {
    case "commandExecution":
      return call(SHELL, { command: scriptOf(item.command) });
    case "fileChange":
      return call(EDIT, { path: item.changes.map(({ path }) => path).join(" ") });
    case "mcpToolCall":
      return call(`${item.server}.${item.tool}`, item.arguments);
    case "dynamicToolCall":
      return call(item.tool, item.arguments);
    case "collabAgentToolCall":
      return call(item.tool, { prompt: item.prompt ?? undefined });
    case "webSearch":
      return call("search", { query: item.query });
    default:
      return undefined;
  }
}

/** What the model wrote, where that is plain to see. Otherwise it is the whole command line. */
export function scriptOf(command: string): string {
  const [, inSingle, inDouble, bare] = IN_LOGIN_SHELL.exec(command) ?? [];
  return inSingle ?? inDouble ?? bare ?? command;
}

export function isUsersCommand(item: Item): boolean {
  return item.type === "commandExecution" && item.source === "userShell";
}

/** Nothing while the turn lasts. */
export function outcomeOf({ status }: Turn): "completed" | "error" | "aborted" | undefined {
  return status === "inProgress" ? undefined : OUTCOMES[status];
}

/** A provider's refusal comes as its whole JSON. */
export function errorText({ message }: TurnError): string {
  return (message.startsWith("{") ? messageIn(message) : undefined) ?? message;
}

export function messagesOf(turn: Turn): ChatMessage[] {
  const messages: ChatMessage[] = [];
  let at = (turn.startedAt ?? 0) * 1000;
  for (const item of turn.items) {
    at = item.startedAtMs ?? at;
    const call = callOf(item);
    if (item.type === "userMessage") {
      const text = item.content.map((part) => part.text ?? `[${part.type}]`).join("\n");
      messages.push({ role: "user", at, text });
    } else if (item.type === "agentMessage" || item.type === "plan") {
      messages.push({ role: "assistant", at, text: item.text, outcome: "completed" });
    } else if (item.type === "commandExecution" && isUsersCommand(item)) {
      const text = `! ${scriptOf(item.command)}\n${item.aggregatedOutput ?? ""}`;
      messages.push({ role: "note", at, text });
    } else if (call) {
      // What the model says before a call is a step on the way, and no answer.
      const said = messages.at(-1)?.role === "assistant" ? messages.pop() : undefined;
      const calls = [...(said?.calls ?? []), { ...call, args: undefined, arguments: argsOf(call) }];
      messages.push({ role: "assistant", at, text: "", ...said, calls }, ...resultOf(item, at));
    }
  }
  const outcome = outcomeOf(turn);
  // For a moment, Codex lists a turn that is about to begin as interrupted.
  const isEmpty = outcome === "aborted" && messages.length === 0;
  if (!outcome || outcome === "completed" || isEmpty) return messages;
  const error = turn.error && errorText(turn.error);
  return [...messages, { role: "assistant", at, text: "", outcome, error }];
}

function argsOf({ args }: ToolCall): Record<string, unknown> {
  return typeof args === "object" ? { ...args } : { args };
}

function resultOf(item: Item, at: number): ChatMessage[] {
  if (item.status === "inProgress") return [];
  const text = (item.type === "commandExecution" && item.aggregatedOutput) || "";
  const outcome = (item.status ?? "completed") === "completed" ? "completed" : "error";
  return [{ role: "tool", at, text, call: item.id, outcome }];
}
