// A question, a conversation or a diff as lines. It is pure.

import { describeCall } from "../../runtime/tool-calls.ts";
import type { ChatMessage, Diff, Question } from "../../runtime/protocol.d.ts";
import { coloredPiece, piece, wrap, type Line, type Piece } from "../ui/picker/line.ts";

const MAX_TOOL_LINES = 5;

/** The commands come first. `chosen` is the index of the option that Enter would give. */
export function questionLines(
  question: Question,
  chosen: number,
  width: number,
  typed = question.prefill,
): Line[] {
  const { text, options, commands = [], screen } = question;
  const [title = "", ...message] = text.split("\n");
  const body = screen
    ? screen.split("\n").map((line) => [coloredPiece(line)])
    : [...wrap(title, width, "warning", true), ...message.flatMap((line) => wrap(line, width))];
  const editorLines = question.kind === "editor" ? wrap(typed ?? "", width, "muted") : [];
  const optionLines = options.flatMap((option, index) => {
    const isChosen = index === chosen;
    return wrap(
      `${isChosen ? "›" : " "} ${index + 1}. ${option}`,
      width,
      isChosen ? "accent" : "text",
      isChosen,
    );
  });
  return [
    ...commands.flatMap((command) => wrap(command, width, "accent")),
    ...body,
    ...editorLines,
    ...optionLines,
  ];
}

export function chatLines(messages: ChatMessage[], width: number): Line[] {
  if (messages.length === 0) return [[piece("Nothing has been said yet.", "muted")]];
  return messages.flatMap(({ role, text, calls = [], error, truncated }) => {
    if (role === "user") return wrap(`> ${text}`, width, "text", true);
    if (role !== "assistant") return wrap(text, width, "muted").slice(0, MAX_TOOL_LINES);
    const callLines = calls.map((call) => [
      piece(`• ${describeCall({ name: call.name, args: call.arguments })}`, "accent"),
    ]);
    const failure = error ?? (truncated ? "[was cut off]" : "");
    return [...wrap(text, width), ...callLines, ...wrap(failure, width, "error")];
  });
}

/** The diff is without git's colours, so that it can have the theme's. */
export function diffLines({ text, truncated, notes = [] }: Diff, width: number): Line[] {
  const heading = notes.flatMap((note) => wrap(note, width, "warning"));
  if (!text && !truncated) return [...heading, [piece("It has changed nothing.", "muted")]];
  const lines = text.replaceAll("\t", "    ").trimEnd().split("\n");
  return [
    ...heading,
    ...lines.flatMap((line) => wrap(line || " ", width, diffColor(line), line.startsWith("diff "))),
    ...wrap(truncated ? "The diff is cut here. `pictl diff` has it all." : "", width, "warning"),
  ];
}

function diffColor(line: string): Piece["color"] {
  if (line.startsWith("+")) return "toolDiffAdded";
  if (line.startsWith("-")) return "toolDiffRemoved";
  return line.startsWith("@@") ? "accent" : "toolDiffContext";
}
