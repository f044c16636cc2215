// OpenCode 2's permissions and forms, as dialogs. It is pure.

import {
  choiceDialog,
  permissionDialog,
  plainDialog,
  type Dialog,
} from "../runtime/status/dialogs.ts";
import { revealHidden } from "../runtime/text/hidden.ts";
import type { ToolCall } from "../runtime/text/tool-calls.ts";
import type { Form, Permission } from "./api.d.ts";

export type Request = Permission | Form;

/** `tools` are the calls that the request's session is making. `tab` names it, if the row names another. */
export function dialogOf(request: Request, tools: ToolCall[], tab?: string): Dialog {
  const where = tab === undefined ? "" : `In the session ${revealHidden(JSON.stringify(tab))}: `;
  if ("fields" in request) return dialogOfForm(request, where);
  const { summary, question } = dialogOfPermission(request, tools);
  const text = where ? `${where.trimEnd()}\n${question.text}` : question.text;
  return { summary: where + summary, question: { ...question, text } };
}

function dialogOfPermission(request: Permission, tools: ToolCall[]): Dialog {
  const { id, action, resources, save = [], metadata, source } = request;
  const call = tools.find((tool) => tool.id === source?.id);
  const asked = resources.join(", ");
  // The call does not say what a file had before.
  const patches = metadata?.files?.map(({ patch }) => patch).join("\n");
  return permissionDialog(id, call ?? { name: action, args: { pattern: asked } }, {
    rule: call && call.name !== action ? `${action} ${asked}` : undefined,
    change: patches ?? metadata?.diff,
    always: save[0] && `${action}: ${save.join(", ")}, in this project from now on`,
  });
}

/** A form's answer, given the labels or the typed text for each of its fields. */
export function answerTo({ fields }: Form, answers: string[][]): Record<string, string | string[]> {
  const entries = fields.map(({ key, type, options }, at) => {
    const valueOf = (given: string) =>
      options?.find(({ label }) => label === given)?.value ?? given;
    const values = answers[at]?.map(valueOf) ?? [];
    return [key, type === "multiselect" ? values : values.join("\n")] as const;
  });
  return Object.fromEntries(entries);
}

/** Any other form than the model's, such as an MCP server's, may have numbers, links and conditions. */
function dialogOfForm({ id, title, metadata, fields }: Form, where: string): Dialog {
  if (metadata?.kind !== "question") return plainDialog(id, where + title);
  const choices = fields.map(({ type, title = "", description, options = [], custom }) => ({
    question: where + (description ?? title),
    options,
    takesSeveral: type === "multiselect",
    takesText: custom,
  }));
  return choiceDialog(id, choices);
}
