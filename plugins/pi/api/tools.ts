// The model's tools. One whose name another extension has is `pictl_NAME`.

import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { TSchema } from "typebox";
import { wordBoundary } from "../../runtime/text/shorten.ts";

const PAGE_LENGTH = 40_000;
const USUAL_NAMES = [
  "spawn",
  "list_agents",
  "stop_agent",
  "continue_agent",
  "tell",
  "tell_parent",
  "search_handoffs",
  "read_handoff",
  "search_main",
  "read_main",
] as const;

type ToolName = (typeof USUAL_NAMES)[number];

export function isOurTool(name: string): boolean {
  return USUAL_NAMES.some((usual) => name === usual || name === `pictl_${usual}`);
}

export class Tools {
  /** Hears of each tool that gets another name. */
  onRenamed?: (usual: string, actual: string) => void;
  readonly #pi: ExtensionAPI;
  readonly #namesByUsual = new Map<string, string>();
  /** Absent once the other extensions have had their turn. */
  #waiting?: (() => void)[] = [];

  constructor(pi: ExtensionAPI) {
    this.#pi = pi;
  }

  /** Of two tools with one name, Pi drops the second in silence. So ours wait for `chooseNames`. */
  add<Parameters extends TSchema>(tool: ToolDefinition<Parameters> & { name: ToolName }): void {
    const register = () => this.#pi.registerTool({ ...tool, name: this.#chooseName(tool.name) });
    if (this.#waiting) this.#waiting.push(register);
    else register();
  }

  /** Registers the tools that wait. Later ones are registered at once. */
  chooseNames(): void {
    const waiting = this.#waiting ?? [];
    this.#waiting = undefined;
    for (const register of waiting) register();
  }

  /** What the model knows the tool by. */
  nameOf(usual: ToolName): string {
    return this.#namesByUsual.get(usual) ?? usual;
  }

  #chooseName(usual: ToolName): string {
    if (!this.#namesByUsual.has(usual)) {
      const isTaken = this.#pi.getAllTools().some(({ name }) => name === usual);
      this.#namesByUsual.set(usual, isTaken ? `pictl_${usual}` : usual);
      if (isTaken) this.onRenamed?.(usual, this.nameOf(usual));
    }
    return this.nameOf(usual);
  }
}

/** A tool's result that is only text. */
export function textResult(text: string) {
  return { content: [{ type: "text" as const, text }], details: undefined };
}

/** A page of a long text, which says where the next one starts. */
export function pageResult(text: string, offset = 0) {
  const end = wordBoundary(text, offset + PAGE_LENGTH);
  const more = end < text.length ? `\n[More from offset ${end}]` : "";
  return textResult(text.slice(wordBoundary(text, offset), end) + more);
}
