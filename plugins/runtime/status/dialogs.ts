// The dialogs that block an agent, as a row and `pictl answer` show them. It is pure.

import type { Question } from "../protocol.d.ts";
import { revealHidden } from "../text/hidden.ts";
import { describeCall, describeCallInFull, type ToolCall } from "../text/tool-calls.ts";

export const YES = "Yes";
export const NO = "No";
/** The reply to a question that has `always`. It is no option, so nothing that picks among those can give it. */
export const ALWAYS = "Always";
/** A longer question would not fit in a line on the socket. Nobody may approve a part of one. */
const MAX_QUESTION_LENGTH = 1_000_000;
const TOO_LONG = "This question is over a million characters long, which is too long to show here.";

export interface Dialog {
  /** The row's detail. */
  summary: string;
  question: Question;
  /** The parts of a question of the model's, of which `question` is one. */
  choices?: Choice[];
  /** The row's wait goes on, so that nobody is notified of what they are answering. */
  isLaterPart?: boolean;
}

/** One part of a question that the model puts to the user. */
export interface Choice {
  question: string;
  options: { label: string; description?: string }[];
  takesSeveral: boolean;
  /** The person may type an answer of their own. */
  takesText?: boolean;
}

interface PermissionDetails {
  /** What the agent asks for, if that is not simply the tool. */
  rule?: string;
  change?: string;
  /** What the agent's own "always" would allow, and for how long. */
  always?: string;
}

/** Asks whether a tool may run. */
export function permissionDialog(
  id: string,
  call: Omit<ToolCall, "id">,
  { rule, change, always }: PermissionDetails = {},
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
    ...(always && { always: inOneLine(always) }),
    commands: [revealHidden(command)],
  });
}

/** Asks for the first part that has no answer among `answers`. Each part has its own id, and shows the others too. */
export function choiceDialog(id: string, choices: Choice[], answers: string[][] = []): Dialog {
  const at = answers.length;
  const choice = choices[at];
  if (!choice) return plainDialog(id, "A question is open.");
  const title =
    choices.length > 1 ? `${at + 1} of ${choices.length}: ${choice.question}` : choice.question;
  const others = choices.flatMap(({ question, options }, index) => {
    const labels = options.map(({ label }) => label).join(" / ");
    const rest = answers[index] ? `→ ${answers[index].join(" + ")}` : labels && `(${labels})`;
    return index === at ? [] : `  Part ${index + 1}: ${question} ${rest}`.trimEnd();
  });
  const described = choice.options.flatMap(({ label, description }) =>
    description ? `${label}: ${description}` : [],
  );
  const options = optionsOf(choice);
  const kind = choice.takesSeveral ? "several" : "select";
  const idOf = (part: number) => (part === 0 ? id : `${id}:${part + 1}`);
  const question: Question = {
    id: idOf(at),
    kind: options.length === 0 ? "input" : kind,
    text: revealHidden([title, ...others, ...described].join("\n")),
    options,
    ...(choice.takesText && options.length > 0 && { takes_text: true }),
    ...(at + 1 < choices.length && { next_part: idOf(at + 1) }),
  };
  return { ...withinLimit(title, question), choices, isLaterPart: at > 0 };
}

/** Whether `reply` answers `question`. */
export function fits({ kind, options, always, takes_text }: Question, reply: string): boolean {
  if (kind !== "confirm" && kind !== "select" && kind !== "several") return true;
  if (takes_text) return reply.trim() !== "";
  const allowed = always ? [...options, ALWAYS] : options;
  return (kind === "several" ? reply.split("\n") : [reply]).every((one) => allowed.includes(one));
}

/** The labels that the model gave the options that `reply` has, and then the person's own words. */
export function answerIn(reply: string, choice: Choice): string[] {
  const shown = optionsOf(choice);
  const given = choice.takesSeveral ? reply.split("\n") : [reply];
  const labels = choice.options.filter((_, at) => given.some((one) => shown.indexOf(one) === at));
  const own = given.filter((one) => !shown.includes(one)).join("\n");
  return [...labels.map(({ label }) => label), ...(own.trim() ? [own] : [])];
}

/** A dialog of which no more than `text` is known. */
export function plainDialog(id: string, text: string): Dialog {
  return withinLimit(text, { id, kind: "in_pane", text: revealHidden(text), options: [] });
}

export function onlyInPane({ summary, question }: Dialog): Dialog {
  const { id, text, commands } = question;
  return { summary, question: { id, kind: "in_pane", text, options: [], commands } };
}

function optionsOf({ options }: Choice): string[] {
  return options.map(({ label }) => inOneLine(label));
}

/** A line break would part one option into two, or pass for another line of the question. */
function inOneLine(text: string): string {
  return revealHidden(text).replaceAll("\n", "<U+000A>");
}

export function unlessTooLong(question: Question): Question {
  const { id, text, screen, prefill, options, always, commands = [] } = question;
  const { length } = [text, screen, prefill, always, ...options, ...commands].join("");
  if (length <= MAX_QUESTION_LENGTH) return question;
  return { id, kind: "in_pane", text: TOO_LONG, options: [] };
}

function withinLimit(summary: string, question: Question): Dialog {
  return { summary, question: unlessTooLong(question) };
}
