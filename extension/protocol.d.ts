// Generated from `pictl schema` by scripts/types. Do not edit.

/**
 * Milliseconds since the epoch.
 */
export type Timestamp = number;
/**
 * Names one Pi for as long as its process lives. Opaque.
 */
export type InstanceId = string;
/**
 * A number from `/proc`, parsed or as it was read, such as `pid:[4026531836]`.
 */
export type KernelNumber = number | string;
/**
 * The detail of a status.
 */
export type Reason =
  | "editor"
  | "dialog"
  | "generating"
  | "tool"
  | "compacting"
  | "cancelled"
  | "suspended"
  | "stale"
  | "starting"
  | "no_extension"
  | "other";
/**
 * A tmux pane, such as `%3`. Unique within one run of one server only.
 */
export type PaneId = string;
/**
 * A tmux session, such as `$1`.
 */
export type TmuxSessionId = string;
/**
 * Why an instance needs a person, most urgent first.
 */
export type Attention = "dialog" | "error" | "result";
/**
 * How Pi was started.
 */
export type Mode = "tui" | "rpc" | "print" | "json" | "other";
/**
 * `status`, `status/reason`, or `idle` for any settled state.
 */
export type StatusPattern = string;

/**
 * The socket messages and files of pictl, protocol 1.
 */
export interface Protocol {
  callbacks: {};
  error: RpcError;
  files: {
    record: Record;
  };
  methods: {
    hello: {
      params: Hello;
      result: Greeting;
    };
    "instances.get": {
      params: Get;
      result: Instance;
    };
    "instances.jump": {
      params: Jump;
      result: Jumped;
    };
    "instances.list": {
      params: List;
      result: Snapshot;
    };
    "instances.subscribe": {
      params: Subscribe;
      result: Snapshot;
    };
  };
  notifications: {
    "instances.changed": Changed;
  };
}
/**
 * Why a request failed.
 */
export interface RpcError {
  /**
   * A standard JSON-RPC code, or -32000.
   */
  code: number;
  data: ErrorData;
  /**
   * The cause and the fix, for a person.
   */
  message: string;
}
/**
 * What a program should look at.
 */
export interface ErrorData {
  /**
   * Stable across releases.
   */
  kind:
    | "parse_error"
    | "invalid_request"
    | "method_not_found"
    | "invalid_params"
    | "too_large"
    | "not_found"
    | "ambiguous"
    | "busy"
    | "timeout"
    | "no_client"
    | "no_pane"
    | "tmux"
    | "no_extension"
    | "disconnected"
    | "refused"
    | "storage"
    | "other";
  [k: string]: unknown;
}
/**
 * What one Pi says about itself. Metadata only: never a prompt, an answer or a tool's arguments.
 */
export interface Record {
  /**
   * Linux: `/proc/sys/kernel/random/boot_id`.
   */
  boot_id?: string | null;
  /**
   * The git branch, or the commit when detached.
   */
  branch?: string | null;
  /**
   * How full the context is.
   */
  context?: ContextUse | null;
  /**
   * What the session has cost, in US dollars.
   */
  cost?: number | null;
  /**
   * The session's folder.
   */
  cwd: string;
  /**
   * The release that the extension came with.
   */
  extension_version?: string | null;
  /**
   * Names one Pi for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The latest run that ended.
   */
  last_run?: LastRun | null;
  /**
   * How Pi was started.
   */
  mode?: "tui" | "rpc" | "print" | "json" | "other";
  /**
   * `provider/model`.
   */
  model?: string | null;
  /**
   * The session's name.
   */
  name?: string | null;
  /**
   * The Pi that started this one; it still counts when the process has been reparented.
   */
  parent?: InstanceId | null;
  /**
   * The process, as it sees itself.
   */
  pid: number;
  /**
   * Linux: the target of `/proc/self/ns/pid`, or its inode number.
   */
  pid_ns?: KernelNumber | null;
  /**
   * The name of the repository, else of the folder.
   */
  project?: string | null;
  /**
   * The detail of that.
   */
  reason?: Reason | null;
  /**
   * Where the session is, or will be, saved.
   */
  session_file?: string | null;
  /**
   * The session's id.
   */
  session_id?: string | null;
  /**
   * Linux: field 22 of `/proc/self/stat`.
   */
  start_ticks?: KernelNumber | null;
  /**
   * Milliseconds since the epoch.
   */
  started_at: number;
  /**
   * What it is doing.
   */
  status: "waiting" | "running" | "finished" | "error" | "stopped" | "unknown";
  /**
   * When the status last changed.
   */
  status_since?: Timestamp | null;
  /**
   * The pane that the process was started in.
   */
  tmux?: PaneClaim | null;
  /**
   * The names of the tools that are running.
   */
  tools?: string[];
  /**
   * The format's version: 1.
   */
  v: number;
}
/**
 * How full the model's context is. The use is not known just after a compaction.
 */
export interface ContextUse {
  /**
   * The one as a percentage of the other.
   */
  percent?: number | null;
  /**
   * Tokens in use.
   */
  tokens?: number | null;
  /**
   * Tokens that fit.
   */
  window?: number | null;
}
/**
 * The latest run that ended.
 */
export interface LastRun {
  /**
   * When it settled.
   */
  ended_at: number;
  /**
   * Grows with each run of this process.
   */
  n: number;
  /**
   * How it ended.
   */
  outcome: "completed" | "error" | "aborted" | "other";
  /**
   * When it began.
   */
  started_at?: Timestamp | null;
}
/**
 * `$TMUX` and `$TMUX_PANE`. Only a claim: the daemon asks the server.
 */
export interface PaneClaim {
  /**
   * A tmux pane, such as `%3`. Unique within one run of one server only.
   */
  pane: string;
  /**
   * Tells this run of the server from a later one on the same socket.
   */
  server_pid?: number | null;
  /**
   * The server's socket.
   */
  socket: string;
}
/**
 * Asks who is listening. No method requires it first.
 */
export interface Hello {}
/**
 * Who is listening.
 */
export interface Greeting {
  /**
   * The daemon's process.
   */
  pid: number;
  /**
   * The protocol's version.
   */
  protocol: number;
  /**
   * The daemon's release.
   */
  version: string;
}
/**
 * Finds the one instance that a target names.
 */
export interface Get {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * `$TMUX_PANE`.
   */
  from_pane?: PaneId | null;
  /**
   * `$` and the last part of `$TMUX`; used when there is no pane, as in a popup.
   */
  from_session?: TmuxSessionId | null;
  /**
   * The first part of `$TMUX`.
   */
  from_socket?: string | null;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text.
   */
  target: string;
}
/**
 * A live Pi. What is not known is null.
 */
export interface Instance {
  /**
   * Why it needs a person.
   */
  attention?: Attention | null;
  /**
   * The git branch, or the commit when detached.
   */
  branch?: string | null;
  children: Children;
  /**
   * How full the context is.
   */
  context?: ContextUse | null;
  /**
   * What the session has cost, in US dollars.
   */
  cost?: number | null;
  /**
   * The session's folder.
   */
  cwd?: string | null;
  /**
   * The release that its extension came with.
   */
  extension_version?: string | null;
  /**
   * The machine that it runs on; absent for this one.
   */
  host?: string | null;
  /**
   * Names one Pi for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The latest run that ended.
   */
  last_run?: LastRun | null;
  /**
   * How Pi was started.
   */
  mode?: Mode | null;
  /**
   * `provider/model`.
   */
  model?: string | null;
  /**
   * The session's name.
   */
  name?: string | null;
  /**
   * The Pi that started this one.
   */
  parent?: InstanceId | null;
  /**
   * The process, as the daemon's machine numbers it.
   */
  pid: number;
  /**
   * The name of the repository, else of the folder.
   */
  project?: string | null;
  /**
   * The detail of that.
   */
  reason?: Reason | null;
  /**
   * Where the session is, or will be, saved.
   */
  session_file?: string | null;
  /**
   * The session's id.
   */
  session_id?: string | null;
  /**
   * What it is doing.
   */
  status: "waiting" | "running" | "finished" | "error" | "stopped" | "unknown";
  /**
   * When the status last changed.
   */
  status_since?: Timestamp | null;
  /**
   * Its pane. A child has none.
   */
  tmux?: Location | null;
  /**
   * The names of the tools that are running.
   */
  tools?: string[];
  /**
   * A run ended while nobody was viewing the pane.
   */
  unread: boolean;
}
/**
 * What the Pis below this one are doing.
 */
export interface Children {
  /**
   * Blocked on an answer.
   */
  dialog: number;
  /**
   * Running, or alive and unable to say that they are not.
   */
  running: number;
}
/**
 * A tmux pane. Names are for display; only ids are fit to be targets.
 */
export interface Location {
  /**
   * The pane.
   */
  pane: string;
  /**
   * The server's process.
   */
  server_pid: number;
  /**
   * The name of the oldest session that has the window.
   */
  session: string;
  /**
   * That session.
   */
  session_id: string;
  /**
   * The server's socket.
   */
  socket: string;
  /**
   * The server is not answering, and this is where the pane was last seen.
   */
  stale: boolean;
  /**
   * The window's name.
   */
  window: string;
  /**
   * The window.
   */
  window_id: string;
  /**
   * The window's number in the session.
   */
  window_index: number;
}
/**
 * Moves the caller's tmux client to an instance's pane; for a child, to its parent's.
 */
export interface Jump {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * `$TMUX_PANE`.
   */
  from_pane?: PaneId | null;
  /**
   * `$` and the last part of `$TMUX`; used when there is no pane, as in a popup.
   */
  from_session?: TmuxSessionId | null;
  /**
   * The first part of `$TMUX`.
   */
  from_socket?: string | null;
  /**
   * As for `instances.get`.
   */
  target: string;
}
/**
 * Where a jump landed.
 */
export interface Jumped {
  /**
   * The client that moved.
   */
  client: string;
  /**
   * Names one Pi for as long as its process lives. Opaque.
   */
  id: string;
  tmux: Location1;
}
/**
 * A tmux pane. Names are for display; only ids are fit to be targets.
 */
export interface Location1 {
  /**
   * The pane.
   */
  pane: string;
  /**
   * The server's process.
   */
  server_pid: number;
  /**
   * The name of the oldest session that has the window.
   */
  session: string;
  /**
   * That session.
   */
  session_id: string;
  /**
   * The server's socket.
   */
  socket: string;
  /**
   * The server is not answering, and this is where the pane was last seen.
   */
  stale: boolean;
  /**
   * The window's name.
   */
  window: string;
  /**
   * The window.
   */
  window_id: string;
  /**
   * The window's number in the session.
   */
  window_index: number;
}
/**
 * Lists the live Pis. What tmux and the process table say is at most two seconds old.
 */
export interface List {
  /**
   * Pis that another Pi started.
   */
  children?: boolean;
  /**
   * Keeps only the rows that pass.
   */
  filter?: Filter | null;
  /**
   * Pis on other machines.
   */
  remote?: boolean;
}
/**
 * A row passes when it meets every condition given.
 */
export interface Filter {
  /**
   * The status that it must have.
   */
  status?: StatusPattern | null;
  /**
   * Words that must each occur, in any case, in its project, branch, name, status, model or location.
   */
  text?: string | null;
}
/**
 * The list at one moment.
 */
export interface Snapshot {
  /**
   * Most urgent first.
   */
  instances: Instance[];
  /**
   * What may make the list incomplete.
   */
  problems: Problem[];
  /**
   * Larger is later. Comparable within one connection only, and not consecutive.
   */
  seq: number;
}
/**
 * Something that may make the list incomplete or out of date.
 */
export interface Problem {
  /**
   * What sort it is.
   */
  kind:
    | "broken"
    | "too_large"
    | "newer_version"
    | "not_regular"
    | "unlocated"
    | "polling"
    | "timeout"
    | "missing"
    | "failed"
    | "other";
  /**
   * The cause and the fix, for a person.
   */
  message: string;
  /**
   * Where it lies.
   */
  source: "registry" | "processes" | "tmux" | "config" | "state" | "other";
}
/**
 * Lists the live Pis, then sends `instances.changed` until the connection closes.
 */
export interface Subscribe {
  /**
   * Pis that another Pi started.
   */
  children?: boolean;
  /**
   * Someone is looking: also poll for what raises no event, such as a renamed window.
   */
  live?: boolean;
  /**
   * Pis on other machines.
   */
  remote?: boolean;
}
/**
 * All that differs since the last message. A slow reader gets several changes as one.
 */
export interface Changed {
  /**
   * All present problems.
   */
  problems: Problem[];
  /**
   * Rows that are gone.
   */
  removed: InstanceId[];
  /**
   * As in the snapshot.
   */
  seq: number;
  /**
   * New and changed rows, whole.
   */
  updated: Instance[];
}
