// What a person means by what they type for a question. The client reads it alike, in
// `protocol/src/question.rs`, and both are tested with the same cases. It is pure.

import type { Question } from "../../runtime/protocol.d.ts";
import { ALWAYS } from "../../runtime/status/dialogs.ts";

export interface Reading {
  /** Indexes of the options, and of `Always` after them, in the order in which they were typed. */
  chosen: number[];
  /** What names none of them. */
  rest: string;
}

export function read(question: Question, typed: string): Reading {
  if (question.kind === "several") return readSeveral(question, typed.trim());
  const index = choiceCalled(question, typed.trim());
  return index < 0 ? { chosen: [], rest: typed.trim() } : { chosen: [index], rest: "" };
}

/** Returns nothing if `typed` is no answer to the question. */
export function replyFor(question: Question, typed: string): string | undefined {
  if (question.options.length === 0) return typed;
  const { chosen, rest } = read(question, typed);
  const lines = [...chosen.map((index) => choicesOf(question)[index]), ...(rest ? [rest] : [])];
  return lines.length > 0 && (!rest || question.takes_text) ? lines.join("\n") : undefined;
}

function choicesOf({ options, always }: Question): string[] {
  return always ? [...options, ALWAYS] : options;
}

/** Only a whole choice or its number counts. Returns -1 for anything else. */
function choiceCalled(question: Question, typed: string): number {
  const choices = choicesOf(question);
  const readings = [
    choices.indexOf(typed),
    choices.findIndex((choice) => choice.trim().toLowerCase() === typed.toLowerCase()),
    /^\d+$/.test(typed) && Number(typed) <= choices.length ? Number(typed) - 1 : -1,
  ];
  return readings.find((index) => index >= 0) ?? -1;
}

function readSeveral(question: Question, typed: string): Reading {
  let reading: Reading = { chosen: [], rest: typed };
  let certain = reading;
  for (;;) {
    const { chosen, rest } = reading;
    const ends = [
      ...question.options.map((option) => option.trim().length),
      rest.search(/[,\s]|$/),
    ];
    const fits = (end: number) =>
      end <= rest.length &&
      /^([,\s]|$)/.test(rest.slice(end)) &&
      choiceCalled(question, rest.slice(0, end)) >= 0;
    const end = Math.max(0, ...ends.filter(fits));
    if (end === 0) return certain;
    const index = choiceCalled(question, rest.slice(0, end));
    const earlier = chosen.filter((other) => other !== index);
    reading = { chosen: [...earlier, index], rest: rest.slice(end).replace(/^[,\s]+/, "") };
    if (/^\s*(,|$)/.test(rest.slice(end))) certain = reading;
  }
}
