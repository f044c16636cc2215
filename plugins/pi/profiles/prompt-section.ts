// Tells the model of its profile, and of the latest handoffs.

import type {
  BeforeAgentStartEvent,
  BeforeAgentStartEventResult,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import type { Tools } from "../api/tools.ts";
import { mayHaveFilter } from "../private/provider-requests.ts";
import { addPromptSection } from "../private/system-prompt.ts";
import type { MemberRole } from "./role.ts";
import { describeHandoffs, describeRole } from "./wording.ts";

const HANDOFFS_ENTRY = "pictl-handoffs";

/** A filter on `context` is not shown the system prompt. Beside one, the handoffs are a hidden message instead. */
export function tellOfProfile(
  event: BeforeAgentStartEvent,
  ctx: ExtensionContext,
  { role, tools }: { role: MemberRole; tools: Tools },
  recentHandoffs: string,
): BeforeAgentStartEventResult | undefined {
  const content = describeHandoffs(recentHandoffs, tools);
  if (!recentHandoffs || !mayHaveFilter(ctx, ["context"])) {
    addPromptSection(event, "profile", `${describeRole(role, tools)}\n\n${content}`);
    return undefined;
  }
  addPromptSection(event, "profile", describeRole(role, tools));
  const branch = ctx.sessionManager.getBranch();
  const isKnown = branch
    .slice(branch.findLastIndex(({ type }) => type === "compaction") + 1)
    .some((entry) => entry.type === "custom_message" && entry.content === content);
  return isKnown ? undefined : { message: { customType: HANDOFFS_ENTRY, content, display: false } };
}
