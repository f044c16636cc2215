// Makes a conversation that only grows out of an agent's latest messages, which have no ids, and of
// which one may gain further tool calls. It is pure.

import type { Entry } from "../link/chat-updates.ts";
import { withinTextLimit } from "../link/excerpt.ts";
import type { ChatMessage } from "../protocol.d.ts";

const MAX_ENTRIES = 1000;

export class Transcript {
  /** Changes when the viewers have to start over. */
  name = crypto.randomUUID();
  draft = "";
  #entries: (Entry & { message: ChatMessage })[] = [];
  #count = 0;
  /** A key for each text, call and result of the messages that were last given. */
  #keys: string[] = [];
  #session?: string | null;

  entriesAfter(id: string | null): Entry[] | undefined {
    const at = this.#entries.findIndex((entry) => entry.id === id);
    return at < 0 && id !== null ? undefined : this.#entries.slice(at + 1);
  }

  /** `latest` may have lost messages at its start. If it has lost its end, as by an undo, all starts over. */
  follow(session: string | null | undefined, latest: ChatMessage[]): void {
    const known = this.#keys;
    const keys: string[] = [];
    let passed = 0;
    const isNew = (key: string) => {
      keys.push(key);
      const at = known.indexOf(key, passed);
      passed = Math.max(passed, at + 1);
      return at < 0;
    };
    const added = latest.flatMap((message) => newPartOf(message, isNew) ?? []);
    if (known.length > 0 && (passed < known.length || session !== this.#session)) {
      this.name = crypto.randomUUID();
      [this.#entries, this.#keys, this.draft] = [[], [], ""];
      this.follow(session, latest);
      return;
    }
    [this.#keys, this.#session] = [keys, session];
    const entries = added.map((message) => ({ id: String(++this.#count), message }));
    this.#entries = [...this.#entries, ...entries].slice(-MAX_ENTRIES);
    if (added.some(({ role }) => role === "assistant")) this.draft = "";
  }

  /** A viewer cannot take back what it has shown, so a draft only grows until it has become a message. */
  write(text: string): void {
    const last = this.#entries.findLast(({ message }) => message.role !== "tool")?.message;
    const isFinished = last?.role === "assistant" && last.text.startsWith(text.trimEnd());
    if (!isFinished && text.startsWith(this.draft)) this.draft = withinTextLimit(text).text;
  }
}

function newPartOf(message: ChatMessage, isNew: (key: string) => boolean): ChatMessage | undefined {
  const { role, at, text, call, calls = [] } = message;
  // An agent may shorten an old result.
  const key = call ? `result ${call}` : `${role} ${at} ${text}`;
  const hasNewText = (text !== "" || calls.length === 0) && isNew(key);
  const newCalls = calls.filter(({ id }) => isNew(`call ${id}`));
  if (!hasNewText && newCalls.length === 0) return undefined;
  const shown = withinTextLimit(hasNewText ? text : "");
  return { ...message, ...shown, truncated: shown.truncated || message.truncated, calls: newCalls };
}
