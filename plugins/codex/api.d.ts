// As much of the protocol of Codex's app-server as pictl uses. `codex app-server generate-ts` prints the whole of it.

export type RequestId = string | number;

/** Any line of JSON-RPC, in either direction. */
export interface Message {
  id?: RequestId;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code?: number; message: string };
}

export interface Thread {
  id: string;
  parentThreadId: string | null;
  forkedFromId?: string | null;
  threadSource?: string | null;
  /** Codex saves no such thread. It is one in which a title is made, or with `--remote` a side conversation. */
  ephemeral: boolean;
  path: string | null;
  name: string | null;
  status: ThreadStatus;
}

/** A thread as it is read or announced, which takes no subscription. */
export interface LoadedThread extends Thread, Pick<Settings, "cwd" | "model" | "modelProvider"> {
  /** Its first prompt, if it has had one. */
  preview: string;
}

export interface ThreadStatus {
  type: "notLoaded" | "idle" | "systemError" | "active";
  activeFlags?: ("waitingOnApproval" | "waitingOnUserInput")[];
}

export interface Settings {
  cwd: string;
  model: string;
  modelProvider: string;
  approvalPolicy: unknown;
  approvalsReviewer: string;
  sandboxPolicy: { type: string } | null;
  collaborationMode?: { mode: string } | null;
}

/** The answer to `thread/start`, `thread/resume` and `thread/fork`. */
export interface Opened extends Omit<Settings, "sandboxPolicy"> {
  thread: Thread;
  sandbox: Settings["sandboxPolicy"];
}

export interface Turn {
  id: string;
  status: "inProgress" | "completed" | "interrupted" | "failed";
  error: TurnError | null;
  items: Item[];
  /** In seconds. */
  startedAt: number | null;
}

export interface TurnError {
  message: string;
}

export interface FileChange {
  path: string;
  kind: { type: "add" | "delete" | "update"; move_path?: string | null };
  diff: string;
}

/** Items of other types come too. */
export type Item = {
  id: string;
  status?: string;
  startedAtMs?: number | null;
  completedAtMs?: number | null;
} & (
  | { type: "userMessage"; content: { type: string; text?: string }[] }
  | { type: "agentMessage" | "plan"; text: string }
  | { type: "reasoning" | "contextCompaction" }
  | { type: "commandExecution"; command: string; source: string; aggregatedOutput: string | null }
  | { type: "fileChange"; changes: FileChange[] }
  | { type: "mcpToolCall"; server: string; tool: string; arguments: unknown }
  | { type: "dynamicToolCall"; tool: string; arguments: unknown }
  | { type: "collabAgentToolCall"; tool: string; prompt: string | null }
  | { type: "webSearch"; query: string }
);

export type CommandDecision =
  | "accept"
  | "acceptForSession"
  | "decline"
  | "cancel"
  | { acceptWithExecpolicyAmendment: { execpolicy_amendment: string[] } }
  | { applyNetworkPolicyAmendment: { network_policy_amendment: { host: string; action: string } } };

export interface CommandApproval {
  kind?: string;
  command?: string | null;
  cwd?: string | null;
  reason?: string | null;
  networkApprovalContext?: unknown;
  additionalPermissions?: unknown;
  availableDecisions?: CommandDecision[] | null;
}

export interface UserQuestion {
  id: string;
  question: string;
  /** The person may type an answer of their own. */
  isOther: boolean;
  isSecret: boolean;
  options: { label: string; description: string }[] | null;
}

export interface Elicitation {
  serverName: string;
  message?: string;
  title?: string;
  _meta: { codex_approval_kind?: string; tool_params?: unknown } | null;
}

type About<Method, Params = unknown> = { method: Method; params: { threadId: string } & Params };
type Asking<Method, Params> = { id: RequestId } & About<
  Method,
  Params & { turnId: string | null; itemId?: string }
>;

/** What the server asks a person, through whichever client answers first. */
export type Request =
  | Asking<"item/commandExecution/requestApproval", CommandApproval>
  | Asking<"item/fileChange/requestApproval", { reason?: string | null; grantRoot?: string | null }>
  | Asking<"item/permissions/requestApproval", { permissions: unknown }>
  | Asking<"item/tool/requestUserInput", { questions: UserQuestion[] }>
  | Asking<"mcpServer/elicitation/request", Elicitation>;

export interface TokenUsage {
  last: { totalTokens: number };
  modelContextWindow: number | null;
}

interface GoalChange {
  /** Absent once it is cleared. */
  goal?: { status: string };
  turnId?: string | null;
}

/** Events of other methods come too. */
export type Event =
  | Request
  | About<"serverRequest/resolved", { requestId: RequestId }>
  | About<"thread/status/changed", { status: ThreadStatus }>
  | About<"thread/name/updated", { threadName?: string | null }>
  | About<"thread/settings/updated", { threadSettings: Settings }>
  | About<"thread/tokenUsage/updated", { tokenUsage: TokenUsage }>
  | About<"thread/goal/updated" | "thread/goal/cleared", GoalChange>
  | About<"thread/closed">
  | About<"turn/started" | "turn/completed", { turn: Turn }>
  | About<"item/started" | "item/completed", { item: Item }>
  | About<"item/agentMessage/delta", { delta: string }>
  | About<"error", { error: TurnError; willRetry: boolean }>;
