// What an adapter gives the writer.

import type { AgentHost, Awaitable } from "../host.ts";
import type { Agent } from "../link/agent.ts";
import type { Reach } from "../protocol.d.ts";
import type { Activity } from "../status/activity.ts";
import type { LiveRecord } from "../status/record.ts";

export interface WriterHost extends AgentHost {
  /** When the agent started, if it knows. Its plugin may have been loaded much later. */
  readonly startedAt?: number;
  /** Removes `PICTL_RESTORED`, so that nothing that the agent starts takes it for its own. */
  forgetHandover(): unknown;
}

type AsInLink = "title" | "hasClosedEditor" | "draft" | "interrupt" | "messages" | "rename";

/** `always` comes only for a permission that has offered it. */
export type Decision = "once" | "always" | "deny";

/** What an agent does when a person asks it to. To refuse, throw an `RpcError`. */
export interface Controls extends Pick<Agent, AsInLink> {
  /** The record's `agent`. */
  readonly name: string;
  /** Resolves once the agent has taken the prompt. With `steer`, it joins the run that is under way. */
  submit(text: string, steer: boolean): Promise<void>;
  /** `question` is the id of the permission's dialog, which is open. */
  permit(question: string, decision: Decision): Awaitable<void>;
  /** For each part, the labels as the model gave them and then any typed text. Nothing dismisses the question. */
  choose(question: string, answers: string[][] | undefined): Awaitable<void>;
  /** The names of the slash commands that a plugin may run. */
  commands(): Promise<string[]>;
  /** Resolves to the command's output, if it has any. A run that it starts may begin before that, or just after. */
  runCommand(name: string, args: string): Promise<string | undefined>;
  /** Resolves to whether the editor has taken the text. */
  appendToDraft(text: string): Promise<boolean>;
  /** Keeps a line on its screen, or takes that away. */
  showWarning(text: string | undefined): void;
  /** Has the process `pid`, which is the agent's own, begin its shutdown. Without this, it cannot be closed. */
  end?(pid: number): unknown;
}

/** The conversation that an agent has open. A person has given its `name`, and the agent has made its `label`. */
export interface Session extends Pick<
  LiveRecord,
  | "cwd"
  | "mode"
  | "session_id"
  | "name"
  | "label"
  | "model"
  | "context"
  | "cost"
  | "has_own_sandbox"
> {
  /** In place of both, for an agent that does not say which of the two it has. */
  title?: string | null;
  /** Where the agent saves the session, if that is a file of its own. */
  file?: string;
  /** The session belongs to this terminal, so `pictl restore` is to bring it back. */
  isRestorable?: boolean;
  /** The session's mode, its model and the like, as a restore entry has them. Absent until they are known. */
  choices?: Reach["choices"];
}

/** An agent's whole state. */
export interface AgentState {
  activity: Activity;
  session: Session;
  /** The process that the row is for, if the writer speaks for others. */
  process?: Pick<LiveRecord, "pid" | "start_ticks">;
}
