// As much of OpenCode's interface for TUI plugins as this one uses. The whole of it is in the npm
// package `@opencode-ai/plugin`, which needs all of OpenTUI. Its data has the types of OpenCode's SDK.

import type * as OpenCode from "@opencode-ai/sdk/v2";

type Followed =
  | `session.${"created" | "updated" | "deleted" | "status" | "error"}`
  | `message.${"updated" | "part.updated"}`
  | `permission.${"asked" | "replied"}`
  | `question.${"asked" | "replied" | "rejected"}`;

export type BusEvent = {
  [Type in Followed]: Omit<Extract<OpenCode.Event, { type: Type }>, "id">;
}[Followed];

export interface Failure {
  name: string;
  data?: { message?: string };
}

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
    part(messageID: string): OpenCode.Part[];
    path: { directory: string };
    provider: {
      id: string;
      key?: string;
      options?: { baseURL?: string; apiKey?: string };
      models: Record<string, { limit: { context: number }; api?: { url?: string } } | undefined>;
    }[];
    session: {
      get(id: string): OpenCode.Session | undefined;
      messages(id: string): OpenCode.Message[];
      status(id: string): OpenCode.SessionStatus | undefined;
      permission(id: string): OpenCode.PermissionRequest[];
      question(id: string): OpenCode.QuestionRequest[];
    };
  };
  client: OpenCode.OpencodeClient;
}
