// The tools with which a window's model searches and reads the whole main conversation.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { wordBoundary } from "../../../runtime/text/shorten.ts";
import { pageResult, textResult, type Tools } from "../../api/tools.ts";
import { count } from "../../text.ts";
import { asPrivate } from "../private-results.ts";
import { lastModelOf } from "../sent.ts";
import { messagesIn, transcriptText, WITHHELD } from "../transcript.ts";
import type { MainConversation } from "./conversation.ts";

const MAX_RESULTS = 20;
const CONTEXT_LENGTH = 150;

export function registerMainTools(tools: Tools, main: MainConversation): void {
  /** Each message is rendered from what may be sent, so a search tells nothing of the rest. */
  async function readAll(ctx: ExtensionContext) {
    const [access, model] = [await main.access(), lastModelOf(ctx)];
    if (!access || !model) throw new Error("The main conversation cannot be reached now.");
    if (access.view_tokens === 0) throw new Error("The user has turned this off.");
    const { entries, asSent, leftOut } = await main.read(ctx, model, access, "whole");
    const messages = entries.flatMap((entry) => {
      const text = transcriptText(messagesIn([entry]), asSent, Infinity);
      return text ? [{ id: entry.id, text }] : [];
    });
    const { length } = messages.filter(({ text }) => text.includes(WITHHELD));
    const withheld =
      length > 0 &&
      `Text is withheld in ${count(length, "message")}, since no provider is known to have had it`;
    const note = leftOut ?? withheld;
    return { messages, note: note ? `[${note}.]\n\n` : "" };
  }

  tools.add({
    name: "search_main",
    label: "Search main",
    description:
      "Finds words in the profile's whole main conversation, with its tool calls and what its summaries " +
      "left out. It lists the messages that have all of them, in any case, newest first.",
    parameters: Type.Object({ text: Type.String() }),
    async execute(_call, { text: query }, _signal, _onUpdate, ctx) {
      const { messages, note } = await readAll(ctx);
      const words = query.toLowerCase().trim().split(/\s+/);
      const found = messages.flatMap(({ id, text }) => {
        const folded = text.toLowerCase();
        if (!words.every((word) => folded.includes(word))) return [];
        const at = folded.indexOf(words[0] ?? "");
        const from = wordBoundary(text, at - CONTEXT_LENGTH);
        const to = wordBoundary(text, at + CONTEXT_LENGTH);
        return [`${id}: ${text.slice(from, to)}`];
      });
      const { length: older } = found.splice(0, Math.max(0, found.length - MAX_RESULTS));
      const more = older > 0 ? `\n\n[${older} older messages match too.]` : "";
      const list = found.reverse().join("\n\n") || "No message matches.";
      return asPrivate(textResult(note + list + more));
    },
  });

  tools.add({
    name: "read_main",
    label: "Read main",
    description: "Reads the profile's main conversation from one of its messages on.",
    parameters: Type.Object({
      id: Type.Optional(Type.String({ description: "That message's id; by default the first." })),
      offset: Type.Optional(
        Type.Integer({ minimum: 0, description: "The character to start at." }),
      ),
    }),
    async execute(_call, { id, offset }, _signal, _onUpdate, ctx) {
      const { messages, note } = await readAll(ctx);
      const first = id ? messages.findIndex((message) => message.id === id) : 0;
      if (first < 0) throw new Error(`No message has the id ${id}.`);
      const texts = messages.slice(first).map((message) => `${message.id} ${message.text}`);
      const text = texts.join("\n\n") || "Nothing has been said yet.";
      return asPrivate(pageResult(note + text, offset));
    },
  });
}
