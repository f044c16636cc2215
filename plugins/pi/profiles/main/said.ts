// What was said in the main conversation, without tool calls, as text of a limited size. It is pure.

import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { byteLength, withoutMiddle } from "../../../runtime/text/shorten.ts";
import { messagesIn, piecesOf, WITHHELD, type AsSent } from "../transcript.ts";

/** One long message must leave room for others. */
const MAX_SHARE_OF_MESSAGE = 1 / 4;
const MAX_SHARE_OF_SUMMARY = 1 / 2;
const EARLIER_LEFT_OUT = "[Earlier messages are left out here.]";

export interface Said {
  /** The entry's id. */
  id: string;
  speaker: "summary" | "user" | "main agent" | "note";
  text: string;
}

/** The latest summary that a provider has had, if any, and then the messages that it does not cover. */
export function saidSinceSummary(branch: SessionEntry[], asSent?: AsSent): SessionEntry[] {
  const summaries = branch.filter((entry) => entry.type === "compaction");
  const summary = asSent && summaries.findLast((entry) => saidIn([entry], asSent).length > 0);
  const isFirst = ({ id }: SessionEntry) => id === summary?.firstKeptEntryId || id === summary?.id;
  const since = branch.slice(Math.max(0, branch.findIndex(isFirst)));
  const messages = since.filter((entry) => entry.type !== "compaction" && speakerOf(entry));
  return summary ? [summary, ...messages] : messages;
}

/** Leaves out each entry of which nothing may be sent. */
export function saidIn(entries: SessionEntry[], asSent: AsSent): Said[] {
  return entries.flatMap((entry) => {
    const words = messagesIn([entry])
      .flatMap(piecesOf)
      .filter(({ tool }) => !tool);
    const text = words.flatMap((piece) => asSent(piece.text) ?? []).join("\n");
    const speaker = speakerOf(entry);
    return speaker && text.trim() ? [{ id: entry.id, speaker, text }] : [];
  });
}

/** As `saidIn`, with a sign for each entry that was withheld. Those at the end get none, since they may yet be sent. */
export function saidWithGaps(entries: SessionEntry[], asSent: AsSent): Said[] {
  const last = entries.findLastIndex((entry) => saidIn([entry], asSent).length > 0);
  return saidIn(entries.slice(0, last + 1), (text) => asSent(text) ?? (text.trim() && WITHHELD));
}

/** The summary, if `said` begins with one, and as many of the last messages as fit. */
export function textWithin(maxBytes: number, said: Said[]): string {
  const hasSummary = said[0]?.speaker === "summary";
  const head = said
    .slice(0, Number(hasSummary))
    .map((one) => cut(one, maxBytes * MAX_SHARE_OF_SUMMARY));
  const end: string[] = [];
  let room = maxBytes - byteLength(head.join());
  for (const message of said.slice(head.length).reverse()) {
    const text = cut(message, maxBytes * MAX_SHARE_OF_MESSAGE);
    room -= byteLength(`${text}\n\n`);
    end.unshift(room < 0 ? EARLIER_LEFT_OUT : text);
    if (room < 0) break;
  }
  return [...head, ...end].join("\n\n");
}

function cut({ id, speaker, text }: Said, maxBytes: number): string {
  const maxLength = Math.floor((maxBytes * text.length) / byteLength(text));
  return `[${speaker} ${id}]\n${withoutMiddle(text, maxLength)}`;
}

function speakerOf(entry: SessionEntry): Said["speaker"] | undefined {
  if (entry.type === "compaction") return "summary";
  if (entry.type === "branch_summary") return "note";
  if (entry.type === "custom_message") return entry.display ? "note" : undefined;
  if (entry.type !== "message") return undefined;
  const { role } = entry.message;
  if (role === "assistant") return "main agent";
  return role === "user" ? role : undefined;
}
