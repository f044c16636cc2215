// What a person means by what they type for a question. The client reads it alike, in
// `protocol/src/question.rs`, and both are tested with the same cases. It is pure.

import type { Question } from "../../runtime/protocol.d.ts";
import { ALWAYS } from "../../runtime/status/dialogs.ts";

export const AMBIGUOUS =
  "that may mean the options or their numbers; type numbers with a dot, such as 1., 3.";
/** A number may have the dot with which it is listed. */
const NUMBER = /^\d+\.?$/;

export interface Reading {
  /** Indexes of the options, and of `Always` after them, in the order in which they were typed. */
  chosen: number[];
  /** What names none of them. */
  rest: string;
  /** It reads both as some options and as the numbers of others, so nothing is chosen. */
  isAmbiguous?: boolean;
}

export function read(question: Question, typed: string): Reading {
  if (question.kind === "several") return readSeveral(question, typed.trim());
  const word = typed.trim();
  const index = choiceWithText(question, word) ?? choiceWithNumber(question, word);
  return index === undefined ? { chosen: [], rest: word } : { chosen: [index], rest: "" };
}

/** What to type for these options: their text, or their numbers where that would be ambiguous. */
export function spell(question: Question, chosen: number[]): string {
  const text = chosen.map((index) => question.options[index]).join(", ");
  return read(question, text).isAmbiguous
    ? chosen.map((index) => `${index + 1}.`).join(", ")
    : text;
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

/** Only a whole choice counts. */
function choiceWithText(question: Question, typed: string): number | undefined {
  const choices = choicesOf(question);
  const readings = [
    choices.indexOf(typed),
    choices.findIndex((choice) => choice.trim().toLowerCase() === typed.toLowerCase()),
  ];
  return readings.find((index) => index >= 0);
}

function choiceWithNumber(question: Question, typed: string): number | undefined {
  const index = Number(typed) - 1;
  return NUMBER.test(typed) && index in choicesOf(question) ? index : undefined;
}

/** Options may be numbers themselves. So either all the digits are options, or all are the numbers of options. */
function readSeveral(question: Question, typed: string): Reading {
  const asText = readEach(question, typed, (word) => choiceWithText(question, word));
  const asNumbers = readEach(question, typed, (word) =>
    NUMBER.test(word) ? choiceWithNumber(question, word) : choiceWithText(question, word),
  );
  if (asText.rest !== asNumbers.rest) {
    return asText.rest.length < asNumbers.rest.length ? asText : asNumbers;
  }
  return asText.chosen.join() === asNumbers.chosen.join()
    ? asText
    : { chosen: [], rest: "", isAmbiguous: true };
}

function readEach(
  question: Question,
  typed: string,
  choiceCalled: (word: string) => number | undefined,
): Reading {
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
      choiceCalled(rest.slice(0, end)) !== undefined;
    const end = Math.max(0, ...ends.filter(fits));
    const index = choiceCalled(rest.slice(0, end));
    if (end === 0 || index === undefined) return certain;
    const earlier = chosen.filter((other) => other !== index);
    reading = { chosen: [...earlier, index], rest: rest.slice(end).replace(/^[,\s]+/, "") };
    if (/^\s*(,|$)/.test(rest.slice(end))) certain = reading;
  }
}
