// What the user asked for, apart from what Pi added to make a prompt of it. It is pure.

import type { BeforeAgentStartEvent } from "@earendil-works/pi-coding-agent";
import { closestAmong } from "./likeness.ts";
import { textOf } from "./messages.ts";

/** What Pi puts before a request: the files of `pi @file`, or a skill. */
const ATTACHMENTS = [
  { start: '<file name="', end: "</file>\n" },
  { start: '<skill name="', end: "</skill>" },
];
const MAX_WORDS = 500;
const MAX_HEADING_LENGTH = 200;

/** What a run began with, before any filter but those on input. */
export interface Opening {
  prompt: string;
  /** The skill, template or command that was typed, if one was. */
  command?: string;
}

/** Mail, or another extension's message, starts a run as a prompt does. */
export function openingOf(event: BeforeAgentStartEvent, command: string | undefined): Opening {
  if ("prompt" in event) return { prompt: event.prompt, command };
  return { prompt: textOf(event.message.content) };
}

/** The request in a prompt, for the user's own eyes. A model gets `requestAsSent`. */
export function requestIn(prompt: string, command?: string): string {
  if (command !== undefined && command !== prompt) return withoutRemovedWords(command, prompt);
  return withoutAttachments(prompt);
}

/** The request in no words but those of `sentTexts`, which are the user's messages as the provider got them. */
export function requestAsSent({ prompt, command }: Opening, sentTexts: string[]): string {
  // Other extensions may have put messages of their own beside the prompt.
  const sent = sentTexts.some((text) => text.includes(prompt))
    ? prompt
    : closestAmong(sentTexts)(prompt).text;
  if (command === undefined || command === prompt) return withoutAttachments(sent);

  const [, name = "", words = ""] = /^(\S+)\s*(.*)$/s.exec(command.trim()) ?? [];
  if (!sent.includes(words)) return withoutAttachments(sent);
  if (sent.startsWith(`<skill name="${name.replace("/skill:", "")}"`)) return command.trim();
  // A template's name is never sent, but its first line says as much.
  const heading = sent.trimStart().split("\n", 1).join().slice(0, MAX_HEADING_LENGTH);
  return heading.includes(words) ? heading : `${words}\n${heading}`;
}

function withoutAttachments(prompt: string): string {
  const { end = "" } = ATTACHMENTS.find(({ start }) => prompt.startsWith(start)) ?? {};
  const at = end ? prompt.lastIndexOf(end) : -1;
  return (at >= 0 && prompt.slice(at + end.length).trim()) || prompt;
}

/** A filter on input may have kept a secret from the session, and then we must too. */
function withoutRemovedWords(command: string, prompt: string): string {
  const [name, ...words] = command.trim().split(/\s+/, MAX_WORDS);
  const kept = words.filter((word) => prompt.includes(word.replace(/^["']|["']$/g, "")));
  return [name, ...kept].join(" ");
}
