// As much of Claude Code's interface for mods as this one uses. Claude Code writes the whole of it
// to `.claude-plugin/types/` beside a mod that it loads with `--plugin-dir`.

export interface SessionState {
  status: "idle" | "busy" | "waiting";
  /** What Claude Code waits for, such as `permission prompt`, or `dialog open` for a menu or notice of Claude Code's own. */
  waitingFor?: string;
}

export interface Message {
  role: "user" | "assistant";
  text: string;
  toolUses: { tool_use_id: string; tool: string; input: Record<string, unknown> }[];
  toolResults?: { tool_use_id: string; text: string; isError: boolean }[];
}

/** Which of the optional keys it has depends on its `type`. */
export interface PermissionUpdate {
  type: string;
  destination: string;
  behavior?: string;
  rules?: { toolName: string; ruleContent?: string }[];
  directories?: string[];
  mode?: string;
}

export interface PermissionAnswer {
  decision?:
    | { behavior: "allow"; updatedInput?: object; updatedPermissions?: PermissionUpdate[] }
    | { behavior: "deny"; message: string; interrupt: true };
}

/** `agentId` and `agent_id` name a subagent. They are absent in the main conversation. */
export interface Events {
  "session.start": { cwd: string; isInteractive: boolean };
  "session.state": SessionState;
  "state.set": object;
  "session.end": { reason: string };
  "turn.start": { turnId: string; agentId?: string };
  "turn.complete": { reason: string; answer: string; agentId?: string };
  /** The origin of a prompt that was typed in the pane is `composer`. */
  "prompt.submit": { origin: { kind: string } };
  "command.run": { command: string; args: string };
  /** For the component `Ask`, which is the permission dialog that is being drawn. */
  "ui.render": { props: { tool: string; input: unknown; tool_use_id: string } };
  "classic.SessionStart": { source: string; session_title?: string };
  "classic.UserPromptSubmit": { session_title?: string; permission_mode?: string };
  /** The tool's arguments stand beside these. */
  "classic.PreToolUse": { tool: string; tool_use_id: string; agentId?: string };
  "classic.PostToolUse": {
    tool_use_id: string;
    tool_input: { command?: unknown };
    tool_response?: { backgroundTaskId?: unknown } | null;
  };
  "classic.PostToolUseFailure": { tool_use_id: string };
  "classic.PostToolBatch": { tool_calls: { tool_use_id: string }[] };
  "classic.PermissionRequest": {
    tool_name: string;
    tool_input: object;
    agent_id?: string;
    cwd?: string;
    permission_mode?: string;
    permission_suggestions?: PermissionUpdate[];
  };
  /** Only a shell's task has a command. */
  "classic.Stop": { background_tasks?: { command?: string }[] };
  "classic.Interrupt": object;
  "classic.StopFailure": { error: string; last_assistant_message?: string; agent_id?: string };
  "classic.PreCompact": { agent_id?: string };
  "classic.PostCompact": { agent_id?: string };
}

interface Results {
  "classic.PermissionRequest": PermissionAnswer;
  "classic.UserPromptSubmit": { additionalContext?: string[] };
}

type Result<Name> = Name extends keyof Results ? Results[Name] : unknown;

/** Runs the other mods' hooks, and then Claude Code's own. */
export interface Next<Name extends keyof Events> {
  (event: Events[Name]): Promise<Result<Name>>;
  /** Aborts when Claude Code no longer waits for this hook. */
  signal: AbortSignal;
}

type Hook<Name extends keyof Events> = (
  $: Engine,
  event: Events[Name],
  next: Next<Name>,
) => Promise<Result<Name>>;

/** Names the permission mode. */
interface ModeKey {
  plugin: "engine";
  key: "mode";
}

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): void;
  (name: "ui.render", matcher: { component: "Ask" }, hook: Hook<"ui.render">): void;
  (name: "state.set", matcher: ModeKey, hook: Hook<"state.set">): void;
}

/** The mod's only way to the world. Claude Code calls it `$`. */
export interface Engine {
  session: {
    id(): Promise<string>;
    root(): Promise<string>;
    model(): Promise<string>;
    /** The login has neither key where privacy settings keep it back. */
    identity(): Promise<{ kind?: string; accountId?: string }>;
    info(): Promise<{ transcriptPath: string; state?: SessionState }>;
    usage(): Promise<{
      context: { tokens?: number; window: number; percent?: number };
      cost?: { usd: number };
    }>;
    messages(range: { last: number }): Promise<Message[] | { deny: string }>;
  };
  prompt: {
    submit(prompt: { text: string; asUser: true; wait: boolean }): Promise<{ drop?: string }>;
    fill(draft: { text: string; mode: "append" }): Promise<{ isFilled: boolean }>;
    read(): Promise<{ text: string }>;
  };
  state: { get(key: ModeKey): Promise<{ value?: string }> };
  settings: { read(setting: { key: string }): Promise<unknown> };
  ui: { status(text: string | undefined): void };
  turn: { abort(turn: { turnId: string }): Promise<void> };
  command: {
    list(): Promise<{ name: string }[]>;
    /** Only some commands give their output as `text`. The mod's own hooks do not hear this call. */
    run(command: { command: string; args: string }): Promise<{ text?: string }>;
  };
  clock: { after(ms: number, callback: () => void): { cancel(): void } };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: undefined): Promise<unknown>;
  };
  fs: {
    exists(path: string): Promise<boolean>;
    read(path: string): Promise<string>;
    write(path: string, text: string): Promise<void>;
    rename(from: string, to: string): Promise<void>;
    remove(path: string): Promise<void>;
  };
  process: {
    run(
      argv: string[],
      options: { cwd?: string; stdin?: string; timeoutMs?: number },
    ): Promise<{ exitCode: number; stdout: string; stderr: string }>;
    open(child: { argv: string[]; cwd: string }): Promise<{ token: string }>;
    send(input: { token: string; text: string }): Promise<void>;
    read(child: { token: string }): Promise<{ stream: string; text: string } | { exit: unknown }>;
    close(child: { token: string }): Promise<void>;
  };
}
