// The dialogs that block an agent, as a row and `pictl answer` show them. It is pure.

import type { Question } from "../protocol.d.ts";
import { revealHidden } from "../text/hidden.ts";
import { describeCall, describeCallInFull, type ToolCall } from "../text/tool-calls.ts";

export const YES = "Yes";
export const NO = "No";
/** A longer question would not fit in a line on the socket. Nobody may approve a part of one. */
const MAX_QUESTION_LENGTH = 1_000_000;
const TOO_LONG = "This question is over a million characters long, which is too long to show here.";

export interface Dialog {
  /** The row's detail. */
  summary: string;
  question: Question;
}

/** One question that the model puts to the user. */
export interface Choice {
  question: string;
  options: { label: string; description?: string }[];
  takesSeveral: boolean;
}

/** Asks whether a tool may run. `rule` is what the agent asks for, if that is not simply the tool. */
export function permissionDialog(
  id: string,
  call: Omit<ToolCall, "id">,
  { rule, change }: { rule?: string; change?: string } = {},
): Dialog {
  const command =
    describeCallInFull({ id, ...call }) ?? `${call.name}: ${JSON.stringify(call.args)}`;
  const ask = rule ? `Allow ${call.name} (${rule})?` : `Allow ${call.name}?`;
  const brief = describeCall(call);
  // Of a patch, only the rule names the files.
  return withinLimit(rule && brief === call.name ? ask : `Allow ${brief}`, {
    id,
    kind: "confirm",
    text: revealHidden(change ? `${change.trimEnd()}\n${ask}` : ask),
    options: [YES, NO],
    commands: [revealHidden(command)],
  });
}

/** Only a single question with a single answer can be answered from outside. */
export function choiceDialog(id: string, choices: Choice[]): Dialog {
  const [first] = choices;
  const summary = choices.map(({ question }) => question).join(" ");
  const text = revealHidden(choices.flatMap(linesOf).join("\n"));
  const options = first?.options.map(({ label }) => revealHidden(label)) ?? [];
  const isSimple = choices.length === 1 && !first?.takesSeveral && options.length > 0;
  const dialog = withinLimit(summary, { id, kind: "select", text, options });
  return isSimple ? dialog : onlyInPane(dialog);
}

/** The label that the model gave the option that is shown as `reply`. */
export function chosenLabel({ options }: Choice, reply: string): string {
  return options.find(({ label }) => revealHidden(label) === reply)?.label ?? reply;
}

/** A dialog of which no more than `text` is known. */
export function plainDialog(id: string, text: string): Dialog {
  return withinLimit(text, { id, kind: "in_pane", text: revealHidden(text), options: [] });
}

export function onlyInPane({ summary, question }: Dialog): Dialog {
  return { summary, question: { ...question, kind: "in_pane", options: [] } };
}

function linesOf({ question, options }: Choice): string[] {
  const described = options.filter(({ description }) => description);
  return [question, ...described.map(({ label, description = "" }) => `${label}: ${description}`)];
}

export function unlessTooLong(question: Question): Question {
  const { id, text, screen, prefill, options, commands = [] } = question;
  const { length } = [text, screen, prefill, ...options, ...commands].join("");
  if (length <= MAX_QUESTION_LENGTH) return question;
  return { id, kind: "in_pane", text: TOO_LONG, options: [] };
}

function withinLimit(summary: string, question: Question): Dialog {
  return { summary, question: unlessTooLong(question) };
}
