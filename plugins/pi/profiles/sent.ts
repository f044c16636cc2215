// What each provider has had of a window's conversation.
//
// The session file has it all unfiltered, and the Pi that reads it later may have other filters and
// another provider. So the window notes in its session a digest of each piece that a provider was sent
// unchanged, or wrote. A piece without such a note is given to no model.

import { createHash } from "node:crypto";
import type { Api, AssistantMessage, Message, Model } from "@earendil-works/pi-ai";
import {
  convertToLlm,
  sessionEntryToContextMessages,
  type ExtensionAPI,
  type ExtensionContext,
  type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import { storedUnder } from "../api/messages.ts";
import { carriedBy } from "../api/payload.ts";
import { onProviderRequest } from "../private/provider-requests.ts";
import { agentDir } from "../storage/paths.ts";
import type { WindowRole } from "./role.ts";
import { piecesOf, transcriptText } from "./transcript.ts";

const SENT_ENTRY = "pictl.sent";
const DIGEST_LENGTH = 16;
/** A model with this API stands for whichever one an extension routes a request to. */
const VIRTUAL_API = "pi-virtual";

/** The data of a `SENT_ENTRY`. */
interface Note {
  provider: string;
  model: string;
  recipient: string;
  pieces: string[];
}

export function noteWhatIsSent(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  role: WindowRole,
  stopped: AbortSignal,
): void {
  /** What has been noted for the present window and model. */
  let noted: { window: string; model: Model<Api>; texts: Set<string> } | undefined;
  /** The reply as the provider wrote it. An extension may put secrets back into it before it is saved. */
  let written: string[] = [];

  function note(model: Model<Api>, texts: string[]): void {
    const isSame = noted?.model.provider === model.provider && noted.model.id === model.id;
    const known = isSame && noted?.window === role.window.id ? noted.texts : new Set<string>();
    noted = { window: role.window.id, model, texts: known };
    const fresh = texts.filter((text) => !known.has(text));
    if (fresh.length === 0 || stopped.aborted) return;
    for (const text of fresh) known.add(text);
    const { provider, id } = model;
    const recipient = recipientOf(ctx.modelRegistry.find(provider, id) ?? model);
    pi.appendEntry<Note>(SENT_ENTRY, { provider, model: id, recipient, pieces: fresh.map(digest) });
  }

  const stop = onProviderRequest(pi, ctx, ({ model, payload }) => {
    const pieces = messagesIn(ctx.sessionManager.getBranch()).flatMap(piecesOf);
    note(model, pieces.map(({ text }) => text).filter(carriedBy(payload)));
  });
  stopped.addEventListener("abort", stop);
  pi.on("message_update", ({ assistantMessageEvent: event }) => {
    if (event.type === "text_end") written.push(event.content);
    if (event.type === "toolcall_end") written.push(JSON.stringify(event.toolCall.arguments));
  });
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    if (noted?.model.provider === message.provider) note(noted.model, written);
    written = [];
  });
}

/** The model that a transcript's window last used, if this Pi reaches it in the same way. */
export function lastModelIn(
  ctx: ExtensionContext,
  transcript: SessionEntry[],
): Model<Api> | undefined {
  const last = notesIn(transcript).at(-1);
  const model = last && ctx.modelRegistry.find(last.provider, last.model);
  return model && recipientOf(model) === last.recipient ? model : undefined;
}

/** The transcript as far as the provider of `model` has had it. Returns nothing if it has had none. */
export function transcriptFor(model: Model<Api>, transcript: SessionEntry[]): string | undefined {
  const recipient = recipientOf(model);
  const notes = notesIn(transcript).filter((note) => note.recipient === recipient);
  const sent = new Set(notes.flatMap(({ pieces }) => pieces));
  if (sent.size === 0) return undefined;
  return transcriptText(messagesIn(transcript), (text) => sent.has(digest(text)));
}

/** The model that last took a turn in this conversation. */
export function lastModelOf(ctx: ExtensionContext): Model<Api> | undefined {
  const last = lastReplyOf(ctx);
  return last && ctx.modelRegistry.find(last.provider, last.model);
}

/** Whether a turn would take this conversation to a provider that was chosen only after its last one. */
export function hasChangedProvider(ctx: ExtensionContext): boolean {
  const { model } = ctx;
  const last = lastReplyOf(ctx);
  return model?.api !== VIRTUAL_API && last !== undefined && last.provider !== model?.provider;
}

/** Two Pis may have one name for different addresses. Each agent directory has its own accounts. */
function recipientOf({ provider, baseUrl }: Model<Api>): string {
  return digest(JSON.stringify([provider, baseUrl, agentDir()]));
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, DIGEST_LENGTH);
}

function messagesIn(entries: SessionEntry[]): Message[] {
  return convertToLlm(entries.flatMap(sessionEntryToContextMessages));
}

function lastReplyOf({ sessionManager }: ExtensionContext): AssistantMessage | undefined {
  const replies = messagesIn(sessionManager.getBranch()).filter((one) => one.role === "assistant");
  return replies.findLast(({ api }) => api !== VIRTUAL_API);
}

function notesIn(entries: SessionEntry[]): Note[] {
  return storedUnder(SENT_ENTRY, entries).filter(Boolean) as Note[];
}
