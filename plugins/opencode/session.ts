// The session that OpenCode shows, as a record and the protocol have it.

import type {
  AssistantMessage,
  Message as MessageInfo,
  Part,
  Session as SessionInfo,
  ToolPart,
} from "@opencode-ai/sdk/v2";
import { swallow } from "../runtime/error-log.ts";
import type { ChatMessage } from "../runtime/protocol.d.ts";
import { fingerprint } from "../runtime/restore/comparison.ts";
import type { Session } from "../runtime/writer/adapter.ts";
import type { Api, Failure, PromptSettings } from "./api.d.ts";
import type { Selection } from "./selection.ts";

/** What a session is called until the model has named it. */
const PLACEHOLDER_TITLE = /^New session - \d{4}-/;

/**
 * While a subagent's session is on the screen, this is the one that started it. While a plugin's
 * own screen is, such as a diff, it is still the session `before`.
 */
export function shownSession(
  { route, state }: Api,
  before: string | undefined,
): SessionInfo | undefined {
  const { name, params } = route.current;
  if (name === "home") return undefined;
  let session = state.session.get((name === "session" ? params?.sessionID : before) ?? "");
  while (session?.parentID) session = state.session.get(session.parentID);
  return session;
}

export function describeSession(
  api: Api,
  session: SessionInfo | undefined,
  selection: Selection,
): Session {
  const model = session?.model;
  return {
    cwd: session?.directory ?? (api.state.path.directory || process.cwd()),
    mode: "tui",
    // After `opencode attach`, the session is another server's, and goes on there.
    isRestorable: process.argv[2] !== "attach",
    session_id: session?.id ?? null,
    title: session && !PLACEHOLDER_TITLE.test(session.title) ? session.title : null,
    model: model ? `${model.providerID}/${model.id}` : null,
    context: session ? contextOf(api, session) : null,
    cost: session?.cost ?? null,
    choices: session && choicesOf(api, session, selection),
  };
}

/** OpenCode selects the mode and the model of a session's last prompt once it has read the messages. */
function choicesOf({ state }: Api, { id }: SessionInfo, selection: Selection): Session["choices"] {
  let selected: PromptSettings | undefined;
  if (!state.ready || state.session.messages(id).length === 0) return undefined;
  try {
    selected = selection();
  } catch (error) {
    swallow("selection")(error);
    // No prompt is sent to a release whose selection cannot be read.
    return {};
  }
  if (!selected) return undefined;
  const { providerID, modelID } = selected.model;
  const provider = state.provider.find((candidate) => candidate.id === providerID);
  return {
    mode: selected.agent,
    model: `${providerID}/${modelID}`,
    address: fingerprint(provider?.options?.baseURL ?? provider?.models[modelID]?.api?.url ?? ""),
    account: fingerprint(provider?.options?.apiKey ?? provider?.key ?? ""),
  };
}

export function toChatMessages(info: MessageInfo, parts: Part[]): ChatMessage[] {
  const at = info.time.created;
  const text = textOf(parts, "text");
  if (info.role === "user") return text ? [{ role: "user", at, text }] : [];
  if (info.summary === true) return [{ role: "note", at, text }];
  if (isUnderWay(info, parts)) return [];
  const tools = callsIn(parts);
  const reply: ChatMessage = {
    role: "assistant",
    at,
    text,
    thinking: textOf(parts, "reasoning") || undefined,
    calls: tools.map(({ callID, tool, state }) => ({
      id: callID,
      name: tool,
      arguments: state.input,
    })),
    ...outcomeOf(info.error),
  };
  return [reply, ...tools.flatMap((tool) => resultOf(tool, at))];
}

/** The text of the message that the model is writing. OpenCode's own state has it, so no event is followed for it. */
export function textUnderWay({ state }: Api, session: SessionInfo | undefined): string | undefined {
  const info =
    session && state.session.messages(session.id).findLast(({ role }) => role === "assistant");
  if (info?.role !== "assistant" || info.summary === true) return undefined;
  const parts = state.part(info.id);
  return isUnderWay(info, parts) ? textOf(parts, "text") : undefined;
}

function isUnderWay({ finish, error }: AssistantMessage, parts: Part[]): boolean {
  return finish === undefined && !error && callsIn(parts).length === 0;
}

/** A call that is pending has no arguments yet. */
function callsIn(parts: Part[]): ToolPart[] {
  return parts
    .filter((part) => part.type === "tool")
    .filter(({ state }) => state.status !== "pending");
}

function outcomeOf(error: Failure | undefined): Pick<ChatMessage, "outcome" | "error"> {
  if (!error) return { outcome: "completed" };
  if (error.name === "MessageAbortedError") return { outcome: "aborted" };
  return { outcome: "error", error: error.data?.message ?? error.name };
}

function resultOf({ callID, state }: ToolPart, at: number): ChatMessage[] {
  if (state.status !== "completed" && state.status !== "error") return [];
  const text = state.status === "error" ? state.error : state.output;
  return [{ role: "tool", at, text, call: callID, outcome: state.status }];
}

/** A synthetic part is one that OpenCode has added for the model. */
function textOf(parts: Part[], type: "text" | "reasoning"): string {
  return parts
    .flatMap((part) =>
      part.type === type && !("synthetic" in part && part.synthetic) ? [part.text] : [],
    )
    .join("\n");
}

function contextOf({ state }: Api, { id, model }: SessionInfo): Session["context"] {
  const provider = state.provider.find((candidate) => candidate.id === model?.providerID);
  const window = provider?.models[model?.id ?? ""]?.limit.context || null;
  const replies = state.session.messages(id).filter((message) => message.role === "assistant");
  const latest = replies.findLast(({ tokens }) => tokens.output);
  // The use is not known just after a compaction.
  if (!latest || latest.summary === true) return { tokens: null, window, percent: null };
  const { input, output, cache } = latest.tokens;
  const tokens = input + output + cache.read + cache.write;
  return { tokens, window, percent: window && (100 * tokens) / window };
}
