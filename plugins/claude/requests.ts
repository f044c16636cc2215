// Claude Code's permission requests: the dialog that each makes, and what an answer to it means. It is pure.

import {
  choiceDialog,
  onlyInPane,
  permissionDialog,
  plainDialog,
  type Choice,
  type Dialog,
} from "../runtime/status/dialogs.ts";
import type { Decision } from "../runtime/writer/adapter.ts";
import type { Always } from "./always.ts";
import type { PermissionAnswer } from "./api.d.ts";

const QUESTION_TOOL = "AskUserQuestion";
/** This tool's dialog chooses how the plan is carried out, which a yes would not say. */
const PLAN_TOOL = "ExitPlanMode";
/** A refusal ends the run, as it does in the pane. */
const REFUSAL: PermissionAnswer = {
  decision: { behavior: "deny", message: "The user said no.", interrupt: true },
};

/** A tool call that Claude Code is about to ask the user about. A question to the user is one too. */
export interface PermissionRequest {
  id: string;
  name: string;
  args: unknown;
  /** Our hook has not returned, and so can still answer the request. */
  isAnswerable: boolean;
  always?: Always;
}

interface QuestionArguments {
  questions?: (Omit<Choice, "takesSeveral"> & { multiSelect?: boolean })[];
}

/** The dialog on the screen. `fallbackId` names one that is not known to be of a single request. */
export function dialogOf(
  requests: PermissionRequest[],
  waitingFor: string | undefined,
  fallbackId: string,
): Dialog {
  const [first] = requests;
  const isAboutTool = waitingFor === "permission prompt" || waitingFor === "input needed";
  if (!first || !isAboutTool) {
    return plainDialog(fallbackId, `Claude Code needs you: ${waitingFor ?? "dialog open"}`);
  }
  // Claude Code has not said which of them it shows.
  if (requests.length > 1) {
    const all = requests.map((request) => dialogOfOne(request).summary).join("\n");
    return {
      ...plainDialog(fallbackId, all),
      summary: `Asks about one of ${requests.length} calls`,
    };
  }
  return first.isAnswerable ? dialogOfOne(first) : onlyInPane(dialogOfOne(first));
}

/** Whether a yes or a no from outside would do what it does in the pane. */
export function mayBeAnswered(name: string): boolean {
  return name !== PLAN_TOOL;
}

export function permitting({ always }: PermissionRequest, decision: Decision): PermissionAnswer {
  if (decision === "deny") return REFUSAL;
  const lasting = decision === "always" && { updatedPermissions: always?.updates };
  return { decision: { behavior: "allow", ...lasting } };
}

export function choosing(
  request: PermissionRequest,
  chosen: string[][] | undefined,
): PermissionAnswer {
  if (!chosen) return REFUSAL;
  const answers = Object.fromEntries(
    choicesOf(request).map(({ question }, at) => [question, chosen[at]?.join(", ")]),
  );
  return {
    decision: { behavior: "allow", updatedInput: { ...(request.args as object), answers } },
  };
}

function dialogOfOne(request: PermissionRequest): Dialog {
  const choices = choicesOf(request);
  return choices.length > 0
    ? choiceDialog(request.id, choices)
    : permissionDialog(request.id, request, { always: request.always?.scope });
}

function choicesOf({ name, args }: PermissionRequest): Choice[] {
  const { questions = [] } = (name === QUESTION_TOOL ? args : {}) as QuestionArguments;
  return questions.map(({ question, options, multiSelect = false }) => {
    return { question, options, takesSeveral: multiSelect, takesText: true };
  });
}
