// What each provider has had of a conversation in a profile.
//
// The session file has it all unfiltered, and the Pi that reads it later may have other filters and
// another provider. So each member notes in its session a digest of each piece that a provider was sent
// unchanged, or wrote, and what a filter made of any other. A piece without a note is given to no model.

import { createHash } from "node:crypto";
import type { Api, AssistantMessage, Model } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { storedUnder } from "../api/messages.ts";
import { carriedBy, changedIn } from "../api/payload.ts";
import { mayHaveFilter, onProviderRequest } from "../private/provider-requests.ts";
import { agentDir } from "../storage/paths.ts";
import { isWindow, type MemberRole } from "./role.ts";
import { messagesIn, piecesOf, transcriptText, type AsSent } from "./transcript.ts";

const SENT_ENTRY = "pictl.sent";
const DIGEST_LENGTH = 16;
/** A model with this API stands for whichever one an extension routes a request to. */
export const VIRTUAL_API = "pi-virtual";

/** The data of a `SENT_ENTRY`. */
interface Note {
  provider: string;
  model: string;
  recipient: string;
  pieces: string[];
  /** The text that the provider got in place of a piece, by that piece's digest. */
  changed?: Record<string, string>;
  /** The provider wrote the pieces, and a filter has yet to see them. So they go to no other provider. */
  unfiltered?: boolean;
}

/** What has been noted for one window, or for the main conversation, and one model. */
interface Noted {
  window?: string;
  model: Model<Api>;
  sent: Set<string>;
  /** The texts that a request lacked. Each is looked for in a changed form once. */
  missed: Set<string>;
}

export function noteWhatIsSent(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  role: MemberRole,
  stopped: AbortSignal,
): void {
  let noted: Noted | undefined;
  /** The reply as the provider wrote it. An extension may put secrets back into it before it is saved. */
  let written: string[] = [];

  function notedFor(model: Model<Api>): Noted {
    const window = isWindow(role) ? role.window.id : undefined;
    const isSame = noted?.model.provider === model.provider && noted.model.id === model.id;
    if (!noted || !isSame || noted.window !== window) {
      noted = { window, model, sent: new Set(), missed: new Set() };
    }
    return noted;
  }

  function note(
    model: Model<Api>,
    texts: string[],
    more: Pick<Note, "changed" | "unfiltered"> = {},
  ): void {
    const pieces = (more.unfiltered ? texts : addNew(notedFor(model).sent, texts)).map(digest);
    if ((pieces.length === 0 && !more.changed) || stopped.aborted) return;
    const { provider, id } = model;
    const recipient = recipientOf(ctx, model);
    pi.appendEntry<Note>(SENT_ENTRY, { provider, model: id, recipient, pieces, ...more });
  }

  const stop = onProviderRequest(pi, ctx, ({ model, payload }) => {
    const texts = textsIn(ctx.sessionManager.buildContextEntries());
    const carried = new Set(texts.filter(carriedBy(payload)));
    const missing = texts.filter((text) => !carried.has(text));
    const changes = [...changedIn(payload, addNew(notedFor(model).missed, missing), texts)];
    const changed = Object.fromEntries(changes.map(([saved, sent]) => [digest(saved), sent]));
    note(model, [...carried], changes.length > 0 ? { changed } : {});
  });
  stopped.addEventListener("abort", stop);
  pi.on("message_update", ({ assistantMessageEvent: event }) => {
    if (event.type === "text_end") written.push(event.content);
    if (event.type === "toolcall_end") written.push(JSON.stringify(event.toolCall.arguments));
  });
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    const unfiltered = mayHaveFilter(ctx) || undefined;
    if (noted?.model.provider === message.provider) note(noted.model, written, { unfiltered });
    written = [];
  });
  pi.on("session_tree", () => {
    // A file shows which branch is in use only by its last entry.
    if (role.kind === "owner" && !stopped.aborted) pi.appendEntry(SENT_ENTRY);
  });
  pi.on("session_compact", ({ compactionEntry }) => {
    // Pi has a summary written from the unfiltered conversation. If a filter is loaded, the summary is noted only once it has been sent.
    const model = !mayHaveFilter(ctx) && !hasChangedProvider(ctx) && lastModelOf(ctx);
    if (model) note(model, textsIn([compactionEntry]));
  });
}

/** What `recipient` has had of the entries' pieces, or with none, what any provider has. A changed form always wins. */
export function sentIn(entries: SessionEntry[], recipient?: string): AsSent | undefined {
  const notes = notesIn(entries).filter((note) =>
    recipient ? note.recipient === recipient : !note.unfiltered,
  );
  if (notes.length === 0) return undefined;
  const whole = new Set(notes.flatMap(({ pieces }) => pieces));
  const changed = new Map(notes.flatMap((note) => Object.entries(note.changed ?? {})));
  return (text) => {
    const key = digest(text);
    return changed.get(key) ?? (whole.has(key) ? text : undefined);
  };
}

/** The model that a transcript's window last used, if this Pi reaches it in the same way. */
export function lastModelIn(
  ctx: ExtensionContext,
  transcript: SessionEntry[],
): Model<Api> | undefined {
  const last = notesIn(transcript).at(-1);
  const model = last && ctx.modelRegistry.find(last.provider, last.model);
  return model && recipientOf(ctx, model) === last.recipient ? model : undefined;
}

/** The transcript as far as the provider of `model` has had it. Returns nothing if it has had none. */
export function transcriptFor(
  ctx: ExtensionContext,
  model: Model<Api>,
  transcript: SessionEntry[],
): string | undefined {
  const asSent = sentIn(transcript, recipientOf(ctx, model));
  return asSent && transcriptText(messagesIn(transcript), asSent);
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
export function recipientOf({ modelRegistry }: ExtensionContext, model: Model<Api>): string {
  const { provider, baseUrl } = modelRegistry.find(model.provider, model.id) ?? model;
  return digest(JSON.stringify([provider, baseUrl, agentDir()]));
}

export function textsIn(entries: SessionEntry[]): string[] {
  return messagesIn(entries).flatMap((message) => piecesOf(message).map(({ text }) => text));
}

/** Returns those of `texts` that were not known. */
function addNew(known: Set<string>, texts: string[]): string[] {
  const fresh = texts.filter((text) => !known.has(text));
  for (const text of fresh) known.add(text);
  return fresh;
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, DIGEST_LENGTH);
}

function lastReplyOf({ sessionManager }: ExtensionContext): AssistantMessage | undefined {
  const replies = messagesIn(sessionManager.getBranch()).filter((one) => one.role === "assistant");
  return replies.findLast(({ api }) => api !== VIRTUAL_API);
}

function notesIn(entries: SessionEntry[]): Note[] {
  return storedUnder(SENT_ENTRY, entries).filter(Boolean) as Note[];
}
