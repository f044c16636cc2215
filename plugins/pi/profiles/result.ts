// The result of a task is the answer to it. What a later message draws from the model is added to that.

import type { ExtensionAPI, TurnEndEvent } from "@earendil-works/pi-coding-agent";
import { CUT_OFF } from "../../runtime/text/shorten.ts";
import { textOf } from "../api/messages.ts";
import { printToStdout } from "../private/quirks.ts";

/** The model's words, if the turn ended with an answer and not with a tool call or a failure. */
export function answerOf({ outcome, toolResults, message }: TurnEndEvent): string | undefined {
  const isAnswer = outcome === "completed" && toolResults.length === 0;
  if (!isAnswer || message.role !== "assistant") return undefined;
  const text = textOf(message.content);
  return message.stopReason === "length" ? `${text}\n${CUT_OFF}` : text;
}

/** Returns a list that gains each answer from now on. */
export function collectAnswers(pi: ExtensionAPI): string[] {
  const answers: string[] = [];
  pi.on("turn_end", (event) => {
    const answer = answerOf(event);
    if (answer !== undefined) answers.push(answer);
  });
  return answers;
}

export function resultOf(answers: string[]): string {
  return answers.filter(Boolean).join("\n\n[Added after a later message]\n");
}

/** `pi -p` prints only a run's last answer, so this prints each one that the run goes on from. */
export function printEarlierAnswers(pi: ExtensionAPI, isWanted: () => boolean): void {
  let answer: string | undefined;
  pi.on("agent_settled", () => {
    answer = undefined;
  });
  pi.on("turn_end", (event) => {
    answer = answerOf(event);
  });
  pi.on("turn_start", () => {
    if (answer && isWanted()) printToStdout(`${answer}\n\n`);
  });
}
