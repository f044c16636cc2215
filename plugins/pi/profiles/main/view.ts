// A window's view of the main conversation.
//
// It is added to each request and never saved, so no fork, compaction or change of model takes it to
// another provider. Each part stays where it was first sent, so that the provider's cache holds.

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../runtime/errors.ts";
import { byteLength } from "../../../runtime/text/shorten.ts";
import { notify } from "../../api/notify.ts";
import { VIEW_START } from "../../api/payload.ts";
import type { Tools } from "../../api/tools.ts";
import type { Core } from "../../core.ts";
import { closingState } from "../../link/pending.ts";
import type { Addition } from "../../private/provider-requests.ts";
import { sessionFileOf } from "../../storage/paths.ts";
import { keptForCache, type View } from "../kept-for-cache.ts";
import { recipientOf } from "../sent.ts";
import { BYTES_PER_TOKEN } from "../transcript.ts";
import { describeView, NEWS_HEADING } from "../wording.ts";
import type { MainConversation, Reading } from "./conversation.ts";
import { saidIn, saidWithGaps, textWithin, type Said } from "./said.ts";

/** A small model keeps most of its context for its own work. */
const MAX_SHARE_OF_CONTEXT = 1 / 4;
/** What is quoted must not end the view, or it would pass for the user's own words. */
const VIEW_END = "</main_conversation>";

export function viewOfMain(
  core: Core,
  ctx: ExtensionContext,
  main: MainConversation,
  tools: Tools,
): Addition {
  let lastWarning: string | undefined;
  function warnOnce(warning: string): void {
    if (warning !== lastWarning) notify(ctx, `${warning}.`, "warning");
    lastWarning = warning;
  }

  /** Resolves to nothing while it is not known whether there is a main conversation. */
  async function refresh(model: Model<Api>, newsAt: number, old?: View): Promise<View | undefined> {
    const access = await main.access();
    if (!access) return old;
    const { session_file: file, view_tokens: tokens } = access;
    if (tokens === 0 || (file && file === sessionFileOf(ctx))) return { parts: [] };
    const reading = await main.read(ctx, model, access, "recent");
    if (reading.leftOut) warnOnce(reading.leftOut);
    const maxTokens = Math.min(tokens, (model.contextWindow || Infinity) * MAX_SHARE_OF_CONTEXT);
    const source = JSON.stringify([file, maxTokens, reading.isAgreed]);
    const current = old?.source === source || old?.parts.length === 0 ? old : undefined;
    const maxBytes = maxTokens * BYTES_PER_TOKEN;
    return { ...updated(current, reading, { maxBytes, newsAt, tools }), source };
  }

  return async (messages, model) => {
    const { views = {} } = keptForCache(core);
    keptForCache(core).views = views;
    const provider = recipientOf(ctx, model);
    const newsAt =
      messages.findLastIndex(({ role }) => role === "assistant" || role === "toolResult") + 1;
    // News comes with a prompt or with mail, and never in the middle of the model's work.
    const isDue = !views[provider] || newsAt < messages.length;
    if (isDue && !closingState(core).isClosing) {
      const old = views[provider];
      views[provider] = await refresh(model, newsAt, old).catch((error: unknown) => {
        warnOnce(`The main conversation cannot be read: ${messageOf(error)}`);
        return old ?? { parts: [] };
      });
    }
    const parts = views[provider]?.parts ?? [];
    // The user may have gone back to an earlier point of the conversation.
    for (const part of parts) part.at = Math.min(part.at, newsAt);
    return withParts(messages, parts);
  };
}

/** Adds the news to `view`. It starts anew if the conversation has gone another way, or earlier news fills the room. */
function updated(
  view: View | undefined,
  { entries, asSent, leftOut, isOnBranch }: Reading,
  { maxBytes, newsAt, tools }: { maxBytes: number; newsAt: number; tools: Tools },
): View {
  const said = leftOut ? saidIn(entries, asSent) : saidWithGaps(entries, asSent);
  const summary = said.find(({ speaker }) => speaker === "summary");
  const known = { last: said.at(-1)?.id, summary: summary?.id, leftOut };
  const part = (at: number, heading: string, body: string, note?: string) => {
    const quoted = body.replaceAll(VIEW_END, "[end tag]");
    const text = [VIEW_START, heading, quoted, note && `[${note}.]`, VIEW_END];
    return body || note ? [{ at, text: text.filter(Boolean).join("\n") }] : [];
  };
  const seen = said.findIndex(({ id }) => id === view?.last);
  if (view && view.parts.length > 0 && (view.last === undefined || isOnBranch(view.last))) {
    const isNew = (one: Said, index: number) =>
      one === summary ? one.id !== view.summary : index > seen;
    const news = textWithin(maxBytes, said.filter(isNew));
    const earlierNews = view.parts
      .slice(1)
      .map(({ text }) => text)
      .join("");
    const added = part(newsAt, NEWS_HEADING, news, view.leftOut ? undefined : leftOut);
    if (!news || !earlierNews || byteLength(earlierNews + news) <= maxBytes) {
      return { parts: [...view.parts, ...added], ...known };
    }
  }
  // A view that comes late leaves the start of the request as it was.
  const at = view?.parts.length === 0 ? newsAt : 0;
  return { parts: part(at, describeView(tools), textWithin(maxBytes, said), leftOut), ...known };
}

function withParts(messages: AgentMessage[], parts: View["parts"]): AgentMessage[] {
  const all = [...messages];
  for (const { at, text } of parts.toReversed()) {
    // Nothing may come before the system prompt, or between a call and its result.
    const mayPrecede = ({ role }: AgentMessage, index: number) =>
      index >= at && role !== "system" && role !== "toolResult";
    const place = all.findIndex(mayPrecede);
    const content = [{ type: "text" as const, text }];
    all.splice(place < 0 ? all.length : place, 0, { role: "user", content, timestamp: 0 });
  }
  return all;
}
