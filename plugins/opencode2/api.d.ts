// As much of OpenCode 2's interface for terminal plugins as this one uses. The whole of it is in the
// npm packages `@opencode/plugin` and `@opencode/client`.

export interface Location {
  directory: string;
}

export interface ModelRef {
  providerID: string;
  id: string;
  variant?: string;
}

interface Failure {
  type: string;
  message: string;
}

export interface SessionInfo {
  id: string;
  title?: string;
  /** The mode, such as `build` or `plan`. */
  agent?: string;
  model?: ModelRef;
  permissions?: unknown[];
  /** Present after `/undo`, until the next prompt. */
  revert?: unknown;
  location: Location;
}

export interface ToolPart {
  type: "tool";
  id: string;
  name: string;
  state: {
    status: "streaming" | "running" | "completed" | "error";
    input: Record<string, unknown>;
    content?: { text?: string }[];
    error?: Failure;
  };
}

export interface Reply {
  type: "assistant";
  content: (ToolPart | { type: "text" | "reasoning"; text: string })[];
  tokens?: { input: number; output: number; cache: { read: number; write: number } };
  error?: Failure;
  retry?: { error: Failure };
}

export type Message = { time: { created: number; completed?: number } } & (
  | Reply
  | { type: "user"; text: string }
  | { type: "compaction"; status: "running" | "completed" | "failed"; summary?: string }
  | { type: "shell"; shellID: string; command: string }
  | { type: "idle" | "synthetic" | "system" }
);

export interface Permission {
  id: string;
  sessionID: string;
  action: string;
  resources: string[];
  /** The patterns that "always" would allow. */
  save?: string[];
  metadata?: { files?: { patch?: string }[]; diff?: string };
  source?: { id: string };
}

export interface Form {
  id: string;
  sessionID: string;
  title: string;
  metadata?: { kind?: string };
  fields: {
    key: string;
    type: string;
    title?: string;
    description?: string;
    options?: { value: string; label: string; description?: string }[];
    custom?: boolean;
  }[];
}

/** Many more come, which only call for another look. */
export type ServerEvent =
  | { type: "session.created"; data: { sessionID: string; parentID?: string } }
  | { type: "session.execution.failed"; data: { sessionID: string; error: Failure } }
  | { type: "session.inbox.enqueued"; data: { sessionID: string; item: { type: string } } }
  | {
      type:
        | `session.execution.${"started" | "succeeded" | "interrupted"}`
        | `session.${"step" | "compaction"}.started`;
      data: { sessionID: string };
    };

export interface Editor {
  readonly plainText: string;
  readonly isDestroyed: boolean;
  readonly traits: { role?: string };
  readonly editBuffer: { on(event: "content-changed", listener: () => void): unknown };
  gotoBufferEnd(): unknown;
  insertText(text: string): void;
}

/** Resolves once the server has taken the request. */
type Call<Input> = (input: { sessionID: string } & Input) => Promise<unknown>;

interface Client {
  session: {
    interrupt: Call<object>;
    environment: Call<{ variables: Record<string, string> }>;
    switchAgent: Call<{ agent: string }>;
    switchModel: Call<{ model: ModelRef }>;
    prompt: Call<{ text: string; delivery: "steer" }>;
    command: Call<{ name: string; text: string; delivery: "steer" }>;
    update: Call<{ title: string }>;
    form: { reply: Call<{ formID: string; answer: Record<string, string | string[]> }> };
    revert: { commit: Call<object> };
    create(input: { location: Location; agent: string; model: ModelRef }): Promise<SessionInfo>;
  };
  message: {
    list(input: {
      sessionID: string;
      limit: number;
      order?: "desc";
      cursor?: string;
    }): Promise<{ data: Message[]; cursor: { next?: string | null } }>;
  };
  permission: { reply: Call<{ requestID: string; decision: "once" | "always" | "reject" }> };
  shell: { remove(input: { id: string; location: Location }): Promise<unknown> };
}

interface Catalogue<Item> {
  list(location: Location): Item[] | undefined;
}

interface Connected {
  settings?: { baseURL?: string; apiKey?: string };
}

/** The terminal's own copy of its server's state, which its screen is drawn from. */
interface Data {
  listen(listener: (event: { details: ServerEvent }) => void): () => void;
  session: {
    get(id: string): SessionInfo | undefined;
    sync(id: string): Promise<void>;
    root(id: string): string;
    family(id: string): string[];
    cost(id: string): number;
    status(id: string): "idle" | "running";
    message: { list(id: string): Message[] };
    permission: Client["permission"] & { list(id: string): Permission[] | undefined };
    form: {
      list(id: string, location?: Location): Form[] | undefined;
      cancel: Call<{ formID: string }>;
    };
  };
  shell: Catalogue<{ id: string; command: string; metadata: { sessionID?: string } }>;
  location: {
    default(): Location;
    agent: Catalogue<{ id: string; permissions: unknown[] }>;
    command: Catalogue<{ name: string }>;
    model: Catalogue<ModelRef & Connected & { limit: { context: number } }>;
    provider: Catalogue<{ id: string } & Connected>;
  };
}

export interface Api {
  readonly location: Location | undefined;
  client: Client;
  data: Data;
  renderer: {
    readonly isDestroyed: boolean;
    readonly currentFocusedEditor: Editor | null;
    on(event: "focused_editor", listener: () => void): unknown;
  };
  ui: {
    toast: { show(toast: { variant: "warning"; message: string; duration: number }): void };
    router: {
      current(): { type: "home" | "plugin" } | { type: "session"; sessionID: string };
      navigate(route: { type: "session"; sessionID: string }): void;
    };
    slot(claim: { append: "app"; render(): null }): unknown;
  };
}
