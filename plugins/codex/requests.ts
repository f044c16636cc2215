// What Codex asks a person, as a dialog, and each answer as Codex takes it. It is pure.

import { isDeepStrictEqual } from "node:util";
import {
  choiceDialog,
  onlyInPane,
  permissionDialog,
  plainDialog,
  type Dialog,
} from "../runtime/status/dialogs.ts";
import type { Decision } from "../runtime/writer/adapter.ts";
import type {
  CommandApproval,
  CommandDecision,
  Elicitation,
  FileChange,
  Item,
  Request,
} from "./api.d.ts";
import { callOf, EDIT, scriptOf, SHELL } from "./items.ts";

/** Each server counts its requests from 0, so that number alone would name another question after a restore. */
export function questionId({ id, params }: Request): string {
  return `${(params.turnId ?? params.threadId).slice(-8)}-${id}`;
}

/** `underWay` has the items of its thread that have begun and not ended. */
export function dialogOf(request: Request, underWay: Item[]): Dialog {
  const id = questionId(request);
  const { method, params } = request;
  switch (method) {
    case "item/commandExecution/requestApproval":
      return commandDialog(id, params);
    case "item/fileChange/requestApproval": {
      const item = underWay.find(({ id }) => id === params.itemId);
      if (item?.type !== "fileChange") return plainDialog(id, "Allow an edit?");
      const paths = item.changes.flatMap(({ path, kind }) => [path, kind.move_path ?? []].flat());
      const args = { path: paths.join(" "), reason: params.reason ?? undefined };
      const rule = params.grantRoot ? `and later ones under ${params.grantRoot}` : undefined;
      const change = item.changes.map(describeChange).join("\n");
      const always = "edits to these files, for this session";
      return permissionDialog(id, { name: EDIT, args }, { rule, change, always });
    }
    case "item/tool/requestUserInput": {
      const choices = params.questions.map(({ question, options, isOther }) => {
        return { question, options: options ?? [], takesSeveral: false, takesText: isOther };
      });
      const dialog = choiceDialog(id, choices);
      return params.questions.some(({ isSecret }) => isSecret) ? onlyInPane(dialog) : dialog;
    }
    case "mcpServer/elicitation/request": {
      const { serverName, message, title, _meta } = params;
      const text = `${serverName}: ${message ?? title ?? "a question"}`;
      // The request does not name its call's item, which a late subscriber may have missed.
      const item = underWay.find((it) => it.type === "mcpToolCall" && isAbout(params, it));
      const call = item && callOf(item);
      const isApproval = _meta?.codex_approval_kind === "mcp_tool_call";
      return isApproval && call ? permissionDialog(id, call) : plainDialog(id, text);
    }
    case "item/permissions/requestApproval":
      return plainDialog(id, `Allow more access? ${JSON.stringify(params.permissions)}`);
  }
}

/** A no ends the turn, as it does in the pane. */
export function answerTo({ method, params }: Request, decision: Decision): object {
  const once = decision === "deny" ? "cancel" : "accept";
  if (method === "mcpServer/elicitation/request") return { action: once, content: null };
  if (decision !== "always") return { decision: once };
  const isCommand = method === "item/commandExecution/requestApproval";
  return { decision: isCommand ? lastingDecision(params)?.decision : "acceptForSession" };
}

function isAbout(request: Elicitation, call: Extract<Item, { type: "mcpToolCall" }>): boolean {
  return (
    request.serverName === call.server &&
    (request.message ?? "").includes(`"${call.tool}"`) &&
    isDeepStrictEqual(request._meta?.tool_params ?? {}, call.arguments ?? {})
  );
}

function commandDialog(id: string, params: CommandApproval): Dialog {
  const { kind = "command", command, cwd, reason } = params;
  const given = Object.entries({
    command: command && scriptOf(command),
    network: params.networkApprovalContext,
    permissions: params.additionalPermissions,
    folder: cwd,
    reason,
  });
  const call = { name: SHELL, args: Object.fromEntries(given.filter(([, value]) => value)) };
  const dialog = permissionDialog(id, call, { always: lastingDecision(params)?.scope });
  // Input for a running command, and a command that Codex wants a person to see, have rules of their own.
  return kind === "command" ? dialog : onlyInPane(dialog);
}

/** The first way to allow more than this one command that the pane offers too. */
function lastingDecision({ availableDecisions }: CommandApproval) {
  const all = availableDecisions?.map((decision) => ({ decision, scope: scopeOf(decision) }));
  return all?.find(({ scope }) => scope);
}

function scopeOf(decision: CommandDecision): string | undefined {
  const forGood = "in every session; Codex saves that among its rules";
  if (decision === "acceptForSession") return "this command, for this session";
  if (typeof decision === "string") return undefined;
  if ("acceptWithExecpolicyAmendment" in decision) {
    const words = decision.acceptWithExecpolicyAmendment.execpolicy_amendment;
    return `commands that start with \`${words.join(" ")}\`, ${forGood}`;
  }
  if (!("applyNetworkPolicyAmendment" in decision)) return undefined;
  const { host, action } = decision.applyNetworkPolicyAmendment.network_policy_amendment;
  return action === "allow" ? `connections to ${host}, ${forGood}` : undefined;
}

/** A file that is added or deleted comes as its text, not as a diff. */
function describeChange({ path, kind, diff }: FileChange): string {
  const sign = { add: "+", delete: "-", update: "" }[kind.type];
  const lines = diff.replace(/\n$/, "").split("\n");
  return [`${kind.type} ${path}`, ...lines.map((line) => sign + line)].join("\n");
}
