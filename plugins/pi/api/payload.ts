// Reads the body of a request to a provider. Each provider has its own format, so only what they all
// share is relied on. It is pure.

import { closestAmong } from "./likeness.ts";

/** How a window's view of the main conversation begins. It is sent with the user's role, but is no prompt. */
export const VIEW_START = "<main_conversation>";
/** The share of words that a changed text must have in common with its original. */
const MIN_SHARED_WORDS = 0.5;
/** The keys under which a tool call's arguments are an object, and not its JSON text. */
const ARGUMENT_KEYS = ["input", "args", "arguments"];

/** The texts of the user's messages that the model has yet to answer. */
export function newUserTextsIn(payload: unknown): string[] {
  let texts: string[] = [];
  visit(payload, (value) => {
    const { role, type, content, parts } = (value ?? {}) as Record<string, unknown>;
    if (role === "user" || type === "user_input") texts.push(...textsIn(content ?? parts));
    else if (role === "assistant" || role === "model" || type === "model_output") texts = [];
  });
  return texts.filter((text) => !text.startsWith(VIEW_START));
}

/** Returns a test for whether the payload has every line of a text. A call's arguments count as their JSON. */
export function carriedBy(payload: unknown): (text: string) => boolean {
  const carried = new Set(allTextsIn(payload).flatMap(linesOf));
  return (text) => linesOf(text).every((line) => carried.has(line));
}

/** For each of `missing` that a filter has changed, what the payload has in its place. `all` are the conversation's texts. */
export function changedIn(payload: unknown, missing: string[], all: string[]): Map<string, string> {
  if (missing.length === 0) return new Map();
  const unchanged = new Set(all);
  const closestTo = closestAmong(allTextsIn(payload).filter((text) => !unchanged.has(text)));
  const found = missing.map((original) => ({ original, ...closestTo(original) }));
  const alike = found.filter(({ share }) => share >= MIN_SHARED_WORDS);
  return new Map(alike.map(({ original, text }) => [original, text]));
}

function allTextsIn(payload: unknown): string[] {
  const texts: string[] = [];
  visit(payload, (value, key) => {
    const isArguments = typeof value === "object" && ARGUMENT_KEYS.includes(key);
    const text = isArguments && !Array.isArray(value) ? JSON.stringify(value) : value;
    if (typeof text === "string") texts.push(text);
  });
  return texts;
}

function linesOf(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}

function textsIn(content: unknown): string[] {
  const blocks: unknown[] = Array.isArray(content) ? content : [{ text: content }];
  const texts = blocks.map((block) => (block as { text?: unknown } | null)?.text);
  return texts.filter((text) => typeof text === "string");
}

function visit(value: unknown, see: (value: unknown, key: string) => void, key = ""): void {
  see(value, key);
  // Some providers take an image as bytes.
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return;
  for (const [innerKey, inner] of Object.entries(value)) visit(inner, see, innerKey);
}
