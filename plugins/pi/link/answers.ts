// What an answer in a conversation is a reply to. It is pure.

import type { SessionEntry } from "@earendil-works/pi-coding-agent";

/** A `note` is what an extension shows and tells the model, such as a profile's mail. */
type Step = "prompt" | "note" | "toolUse" | "answer";

/** Whether the branch's last assistant message is a reply to more than one message. */
export function isSharedAnswer(branch: SessionEntry[]): boolean {
  const steps = stepsOf(branch);
  const lastTurn = steps.findLastIndex((step) => step !== "note");
  const before = steps.slice(0, steps[lastTurn] === "prompt" ? undefined : lastTurn);
  const sinceLastAnswer = before.slice(before.lastIndexOf("answer") + 1);

  const betweenTurns: Step[][] = [[]];
  for (const step of sinceLastAnswer) {
    if (step === "toolUse") betweenTurns.push([]);
    else betweenTurns.at(-1)?.push(step);
  }
  // Notes that come with a prompt are its context. On their own, they are what the model replies to.
  const countInputs = (inputs: Step[]) =>
    inputs.filter((step) => step === "prompt").length || inputs.length;
  return betweenTurns.reduce((sum, inputs) => sum + countInputs(inputs), 0) > 1;
}

function stepsOf(branch: SessionEntry[]): Step[] {
  return branch.flatMap((entry): Step[] => {
    if (entry.type === "custom_message") return entry.display ? ["note"] : [];
    if (entry.type !== "message") return [];
    const { message } = entry;
    if (message.role === "user") return ["prompt"];
    if (message.role !== "assistant") return [];
    return [message.stopReason === "toolUse" ? "toolUse" : "answer"];
  });
}
