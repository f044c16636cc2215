// Another Pi's conversation, drawn with Pi's own components.

import type { AssistantMessage } from "@earendil-works/pi-ai";
import * as Pi from "@earendil-works/pi-coding-agent";
import { Container, Spacer, Text, type TUI } from "@earendil-works/pi-tui";
import type { ChatMessage, ChatUpdate, Draft } from "../../runtime/protocol.d.ts";
import { sanitizeLines } from "../text.ts";

/** The tools that draw themselves. Any other gets an empty definition, without which its arguments show as JSON. */
const TOOL_DEFINITIONS: Partial<Record<string, (cwd: string) => unknown>> = {
  bash: Pi.createBashToolDefinition,
  read: Pi.createReadToolDefinition,
  edit: Pi.createEditToolDefinition,
  write: Pi.createWriteToolDefinition,
  grep: Pi.createGrepToolDefinition,
  find: Pi.createFindToolDefinition,
  ls: Pi.createLsToolDefinition,
};

export class ChatView extends Container {
  cwd = "/";
  readonly #tui: TUI;
  readonly #theme: Pi.Theme;
  readonly #calls = new Map<string, Pi.ToolExecutionComponent>();
  #isExpanded = false;
  #draft?: Draft & { shown: Pi.AssistantMessageComponent };

  constructor(tui: TUI, theme: Pi.Theme) {
    super();
    this.#tui = tui;
    this.#theme = theme;
  }

  apply({ reset, messages, draft, activity }: Omit<ChatUpdate, "cursor">): void {
    if (reset) {
      this.clear();
      this.#draft = undefined;
    }
    for (const message of messages) this.#add(message);
    if (draft) {
      this.#draft ??= { thinking: "", text: "", shown: this.#newAnswer() };
      this.#draft.thinking += draft.thinking;
      this.#draft.text += draft.text;
      this.#draft.shown.updateContent(asAnswer(this.#draft), true);
    }
    for (const { call, output } of activity?.tools ?? []) {
      this.#calls.get(call)?.updateResult(asResult(output), true);
    }
    this.#tui.requestRender();
  }

  toggleExpanded(): void {
    this.setExpanded(!this.#isExpanded);
  }

  setExpanded(expanded: boolean): void {
    this.#isExpanded = expanded;
    for (const call of this.#calls.values()) call.setExpanded(expanded);
  }

  #add(message: ChatMessage): void {
    const { role, text, calls = [], outcome, details } = message;
    if (role === "tool") {
      this.#calls
        .get(message.call ?? "")
        ?.updateResult({ ...asResult(text), details, isError: outcome === "error" });
    } else if (role === "assistant") {
      const answer = this.#draft?.shown ?? this.#newAnswer();
      answer.updateContent(asAnswer(message));
      this.#draft = undefined;
    } else {
      this.addChild(new Spacer(1));
      const shown = sanitizeLines(text);
      this.addChild(
        role === "user"
          ? new Pi.UserMessageComponent(shown)
          : new Text(this.#theme.fg("muted", shown), 1, 0),
      );
    }
    for (const { id, name, arguments: args } of calls) {
      const definition = (TOOL_DEFINITIONS[name]?.(this.cwd) ?? {}) as Pi.ToolDefinition;
      const call = new Pi.ToolExecutionComponent(
        name,
        id,
        args,
        {},
        definition,
        this.#tui,
        this.cwd,
      );
      call.setExpanded(this.#isExpanded);
      this.#calls.set(id, call);
      this.addChild(call);
    }
  }

  #newAnswer(): Pi.AssistantMessageComponent {
    const answer = new Pi.AssistantMessageComponent();
    this.addChild(answer);
    return answer;
  }
}

function asAnswer({
  thinking,
  text,
  outcome,
  error,
  truncated,
}: Pick<ChatMessage, "thinking" | "text" | "outcome" | "error" | "truncated">): AssistantMessage {
  const content = [
    { type: "thinking", thinking: sanitizeLines(thinking ?? "") },
    { type: "text", text: sanitizeLines(text) },
  ];
  const ending = truncated ? "length" : "stop";
  const stopReason = outcome === "error" || outcome === "aborted" ? outcome : ending;
  return {
    role: "assistant",
    content,
    stopReason,
    errorMessage: error ?? undefined,
  } as AssistantMessage;
}

function asResult(text: string) {
  return { content: [{ type: "text", text }], isError: false };
}
