// As much of OpenCode's interface for TUI plugins as this one uses. The whole of it is in the npm
// package `@opencode-ai/plugin`.

export interface SessionInfo {
  id: string;
  /** Only a subagent's session has a parent. */
  parentID?: string;
  title: string;
  directory: string;
  cost?: number;
  /** The model of the session's last prompt. */
  model?: { providerID: string; id: string };
}

export type SessionStatus = { type: "idle" | "busy" } | { type: "retry"; message: string };

export interface Failure {
  name: string;
  data?: { message?: string };
}

export interface MessageInfo {
  /** A later message has a greater id. */
  id: string;
  role: "user" | "assistant";
  time: { created: number };
  /** True for the summary that a compaction writes. */
  summary?: unknown;
  /** Why the model stopped. It is `tool-calls` if it is to go on. */
  finish?: string;
  error?: Failure;
  tokens?: { input: number; output: number; cache: { read: number; write: number } };
}

export interface ToolPart {
  type: "tool";
  callID: string;
  tool: string;
  state: {
    status: "pending" | "running" | "completed" | "error";
    input: Record<string, unknown>;
    output?: string;
    error?: string;
  };
}

export type Part = { messageID: string } & (
  | ToolPart
  | { type: "text" | "reasoning"; text: string; synthetic?: boolean }
  | { type: "compaction" | "step-start" | "step-finish" | "file" | "patch" }
);

export interface PermissionRequest {
  id: string;
  sessionID: string;
  /** The tool, or a rule such as `external_directory`. */
  permission: string;
  patterns: string[];
  metadata: object;
  /** The call that waits on the request. */
  tool?: { messageID: string; callID: string };
}

export interface QuestionRequest {
  id: string;
  sessionID: string;
  questions: {
    question: string;
    options: { label: string; description: string }[];
    multiple?: boolean;
  }[];
}

interface EventProperties {
  "session.created": { info: SessionInfo };
  "session.updated": { info: SessionInfo };
  "session.deleted": { info: SessionInfo };
  "session.status": { sessionID: string; status: SessionStatus };
  "session.error": { sessionID?: string; error?: Failure };
  "message.updated": { sessionID: string; info: MessageInfo };
  "message.part.updated": { sessionID: string; part: Part };
  "permission.asked": PermissionRequest;
  "permission.replied": { requestID: string };
  "question.asked": QuestionRequest;
  "question.replied": { requestID: string };
  "question.rejected": { requestID: string };
}

export type BusEvent = {
  [Type in keyof EventProperties]: { type: Type; properties: EventProperties[Type] };
}[keyof EventProperties];

export type Response<Data = unknown> = Promise<{ data?: Data; error?: Failure }>;

export interface PromptSettings {
  /** The mode, such as `build` or `plan`. */
  agent: string;
  model: { providerID: string; modelID: string };
  variant?: string;
}

export interface Editor {
  readonly plainText: string;
  readonly isDestroyed: boolean;
}

export interface Api {
  event: { on(type: BusEvent["type"], listener: (event: BusEvent) => void): unknown };
  lifecycle: { onDispose(listener: () => Promise<void>): unknown };
  renderer: {
    readonly currentFocusedEditor: Editor | null;
    on(event: "focused_editor", listener: () => void): unknown;
  };
  ui: {
    dialog: { readonly open: boolean };
    toast(toast: { variant: "warning"; message: string; duration: number }): void;
  };
  route: {
    readonly current: { name: string; params?: { sessionID?: string } };
    navigate(name: "session", params: { sessionID: string }): void;
  };
  slots: { register(plugin: { slots: { app(): null } }): unknown };
  state: {
    /** OpenCode has read its settings, modes and models. */
    ready: boolean;
    part(messageID: string): Part[];
    path: { directory: string };
    provider: {
      id: string;
      key?: string;
      options?: { baseURL?: string; apiKey?: string };
      models: Record<string, { limit: { context: number }; api?: { url?: string } } | undefined>;
    }[];
    session: {
      get(id: string): SessionInfo | undefined;
      messages(id: string): MessageInfo[];
      status(id: string): SessionStatus | undefined;
      permission(id: string): PermissionRequest[];
      question(id: string): QuestionRequest[];
    };
  };
  client: {
    session: {
      create(request: object): Response<SessionInfo>;
      update(request: { sessionID: string; title: string }): Response;
      abort(request: { sessionID: string }): Response;
      promptAsync(
        request: PromptSettings & { sessionID: string; parts: { type: "text"; text: string }[] },
      ): Response;
      messages(request: {
        sessionID: string;
        limit: number;
      }): Response<{ info: MessageInfo; parts: Part[] }[]>;
    };
    permission: { reply(request: { requestID: string; reply: "once" | "reject" }): Response };
    question: {
      reply(request: { requestID: string; answers: string[][] }): Response;
      reject(request: { requestID: string }): Response;
    };
    tui: { appendPrompt(request: { text: string }): Response };
  };
}
