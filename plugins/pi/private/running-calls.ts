// Tells which tool call a dialog is about.
//
// Pi puts the calls of one reply to the permission gates one by one, and only then runs them together.
// So a call that is under way may well have been approved already.

import { AsyncLocalStorage } from "node:async_hooks";
import type { ExtensionRunner } from "@earendil-works/pi-coding-agent";
import type { ToolCall } from "../../runtime/text/tool-calls.ts";
import { replace } from "./misfits.ts";

/** An extension may put its own in the place of these, to ask before it runs them. */
const GUARDED_TOOLS = ["bash", "edit", "read", "write"];

/** The calls that still wait on a dialog. */
export interface WaitingCalls {
  /** Latest first. There are several only where it cannot be known which. */
  readonly calls: () => ToolCall[];
  /** The call that the dialog is surely about. */
  readonly subject: () => ToolCall | undefined;
}

interface RunningCall extends ToolCall {
  isPastGates: boolean;
  /** The call has opened a dialog in its present stage: at the gates, or past them. */
  hasAsked: boolean;
}

/** Pi calls the first with all gates, and the second just before an extension's tool runs. */
export type Runner = Pick<ExtensionRunner, "emitToolCall" | "createToolContext">;

export class RunningCalls {
  /** The running calls by their ids, oldest first. */
  readonly #calls = new Map<string, RunningCall>();
  /** The call whose gate or tool is at work. */
  readonly #origin = new AsyncLocalStorage<RunningCall | undefined>();

  /** Called when a call has passed the gates or ended, and so waits on no earlier dialog. */
  onMove?: () => void;

  /** Until the runner is watched, every call that is under way counts as asked about. */
  watch(runner: Runner): void {
    const emitToolCall = runner.emitToolCall.bind(runner);
    const createToolContext = runner.createToolContext.bind(runner);
    const throughGates: Runner["emitToolCall"] = async (event) => {
      const call = this.#calls.get(event.toolCallId);
      // Gates may change this object, and it is what will be run.
      if (call) call.args = event.input;
      try {
        return await this.#origin.run(call, () => emitToolCall(event));
      } finally {
        if (call) Object.assign(call, { isPastGates: true, hasAsked: false });
        this.onMove?.();
      }
    };
    replace("session.extensionRunner", runner, {
      emitToolCall: throughGates,
      createToolContext: (id, ...rest) => {
        this.#origin.enterWith(this.#calls.get(id));
        return createToolContext(id, ...rest);
      },
    });
  }

  start(call: ToolCall): void {
    this.#calls.set(call.id, { ...call, isPastGates: false, hasAsked: false });
  }

  end(id: string): void {
    this.#calls.delete(id);
    this.onMove?.();
  }

  endAll(): void {
    this.#calls.clear();
    // While it is in use, it slows every promise of the process.
    this.#origin.disable();
  }

  /** Call it as a dialog opens. */
  forNewDialog(): WaitingCalls {
    const candidates = this.#candidates();
    const [first] = candidates;
    const only = candidates.length === 1 ? first : undefined;
    // Any other tool that is running puts a question of its own, or passes on a subagent's.
    const isAboutCall = only && (!only.isPastGates || GUARDED_TOOLS.includes(only.name));
    const isSure = isAboutCall && only === this.#origin.getStore();
    if (only) only.hasAsked = true;
    const werePastGates = first?.isPastGates;
    const calls = () =>
      candidates.filter((call) => this.#calls.has(call.id) && call.isPastGates === werePastGates);
    return { calls, subject: () => (isSure ? calls()[0] : undefined) };
  }

  #candidates(): RunningCall[] {
    const all = [...this.#calls.values()].reverse();
    const origin = this.#origin.getStore();
    if (!origin || !all.includes(origin)) return all.filter(({ isPastGates }) => !isPastGates);
    if (!origin.hasAsked) return [origin];
    // An extension that queues its dialogs may open the next call's as it closes this one's.
    const isNextInQueue = ({ name, isPastGates, hasAsked }: RunningCall) =>
      !hasAsked && isPastGates === origin.isPastGates && (!isPastGates || name === origin.name);
    return all.filter((call) => call === origin || isNextInQueue(call));
  }
}
