// Generated from the protocol crate by scripts/types. Do not edit.

/**
 * Where a message is.
 */
export type Delivery = "queued" | "delivered" | "answered" | "withdrawn" | "unconfirmed";
/**
 * What something has to wait for.
 */
export type Obstacle = "dialog" | "compaction" | "run";
/**
 * Milliseconds since the epoch.
 */
export type Timestamp = number;
/**
 * How a run ended.
 */
export type Outcome = "completed" | "error" | "aborted" | "other";
/**
 * What keeps an agent from being done.
 */
export type Pending = "dialog" | "task" | "message" | "agents" | "no_answer" | "run";
/**
 * Names one agent for as long as its process lives. Opaque.
 */
export type InstanceId = string;
/**
 * Why an instance needs a person, most urgent first.
 */
export type Attention = "dialog" | "error" | "result" | "other";
/**
 * Something that can be done with a row. Each is the name of a `pictl` command.
 */
export type Verb =
  | "jump"
  | "wait"
  | "send"
  | "interrupt"
  | "read"
  | "answer"
  | "attach"
  | "diff"
  | "rename"
  | "close"
  | "other";
/**
 * How Pi was started.
 */
export type Mode = "tui" | "rpc" | "print" | "json" | "other";
/**
 * Names a window or a background agent of a profile. Opaque.
 */
export type ProfileWindowId = string;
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
export type Damage = "empty" | "no_header" | "broken_header" | "unrecognised" | "unreadable";
export type Damage1 = string;
/**
 * A command's keys, such as `ctrl+r`, `alt+d`, `shift+up`, `f2`, `enter` or `r`.
 */
export type Keys = string | string[];
/**
 * A way to have a terminal alert its user.
 */
export type TerminalSignal = "bell" | "osc9" | "osc99" | "osc777";
/**
 * A coding agent: `pi`, `claude`, `opencode`, `codex`, or any other word.
 */
export type AgentKind = string;
/**
 * Names a message or a handoff in a profile's mail. It is written like the id of either.
 */
export type MailId = string;
/**
 * A number from `/proc`, parsed or as it was read, such as `pid:[4026531836]`.
 */
export type KernelNumber = number | string;
/**
 * How far an action has come.
 */
export type Step =
  | {
      /**
       * Further lines, such as text that was dropped.
       */
      details: string[];
      /**
       * It was for several, and has failed for some of them; absent if not.
       */
      has_failed?: boolean;
      /**
       * What the action came to. Null if the person declined, and nothing was done.
       */
      message?: string | null;
      step: "done";
    }
  | {
      /**
       * What is known already. Send it back with the new answers.
       */
      answers: {
        [k: string]: string;
      };
      /**
       * What to ask for. Any after the first is a field of its form.
       */
      asks: Ask[];
      step: "ask";
    };
/**
 * A tmux pane, such as `%3`. Unique within one run of one server only.
 */
export type PaneId = string;
/**
 * A tmux session, such as `$1`.
 */
export type TmuxSessionId = string;
/**
 * Why a file's lines are not shown at first.
 */
export type Fold = "generated" | "binary" | "huge" | "no_room";
/**
 * `status`, `status/reason`, or `idle` for any settled state.
 */
export type StatusPattern = string;
/**
 * Names one message, to a live agent or to a profile. Opaque.
 */
export type MessageId = string;
/**
 * How far a task's work has come.
 */
export type TaskState = "preparing" | "empty" | "uncommitted" | "committed" | "landed" | "unknown";
/**
 * Names a task, whatever its branch is renamed to. Opaque.
 */
export type TaskId = string;
/**
 * How a task was cleared away.
 */
export type Ending = "landed" | "discarded" | "removed";
export type ListCommand =
  | "open"
  | "reply"
  | "slash_command"
  | "new"
  | "retry"
  | "review"
  | "land"
  | "discard"
  | "close"
  | "complete"
  | "interrupt"
  | "continue"
  | "rename"
  | "unread"
  | "mute"
  | "path"
  | "clear_landed"
  | "mark"
  | "mark_all"
  | "next_in_need"
  | "up"
  | "down"
  | "scroll_up"
  | "scroll_down"
  | "page_up"
  | "page_down"
  | "answer_start"
  | "full_screen"
  | "group"
  | "sort"
  | "next_tab"
  | "previous_tab"
  | "menu";
export type ListCommand1 = string;

/**
 * The socket messages and files of pictl, protocol 1.
 */
export interface Protocol {
  callbacks: {
    "link.answer": {
      params: LinkAnswer;
      result: Done;
    };
    "link.base": {
      params: LinkBase;
      result: DiffBase;
    };
    "link.begin": {
      params: LinkBegin;
      result: Begun;
    };
    "link.close": {
      params: LinkClose;
      result: Closing;
    };
    "link.command": {
      params: LinkCommand;
      result: Receipt;
    };
    "link.complete": {
      params: LinkComplete;
      result: Done;
    };
    "link.completion": {
      params: LinkCompletion;
      result: Done;
    };
    "link.dialog": {
      params: LinkDialog;
      result: Question | null;
    };
    "link.follow": {
      params: LinkFollow;
      result: ChatUpdate | null;
    };
    "link.interrupt": {
      params: LinkInterrupt;
      result: Interrupted;
    };
    "link.mail": {
      params: LinkMail;
      result: Pending | null;
    };
    "link.pending": {
      params: LinkPending;
      result: Pending | null;
    };
    "link.press": {
      params: LinkPress;
      result: Question | null;
    };
    "link.question": {
      params: LinkQuestion;
      result: Question | null;
    };
    "link.read": {
      params: LinkRead;
      result: Excerpt;
    };
    "link.receipt": {
      params: LinkReceipt;
      result: Receipt;
    };
    "link.rename": {
      params: LinkRename;
      result: Done;
    };
    "link.reply": {
      params: LinkReply;
      result: Done;
    };
    "link.send": {
      params: LinkSend;
      result: Receipt;
    };
    "link.take_back": {
      params: LinkTakeBack;
      result: TakenBack;
    };
  };
  error: RpcError;
  files: {
    attention: MarksFile;
    config: Config;
    handoff: Handoff;
    history: HistoryLine;
    notification: Notification;
    profile: ProfileState;
    record: Record;
    restore_entry: RestoreEntry;
    restore_flags: FlagAnswers;
    restore_handover: Handover;
    restore_note: RestoreNote;
    served: ServedFrom;
    tasks: TaskFile;
  };
  methods: {
    "actions.run": {
      params: RunAction;
      result: Step;
    };
    "dashboard.leave": {
      params: LeaveBehind;
      result: Done;
    };
    "dashboard.open": {
      params: OpenDashboard;
      result: LeftBehind;
    };
    hello: {
      params: Hello;
      result: DaemonInfo;
    };
    "history.list": {
      params: ListHistory;
      result: HistoryList;
    };
    "instances.answer": {
      params: AnswerQuestion;
      result: Done;
    };
    "instances.attach": {
      params: Attach;
      result: Instance;
    };
    "instances.back": {
      params: Back;
      result: Returned;
    };
    "instances.begin": {
      params: Begin;
      result: Begun;
    };
    "instances.close": {
      params: Close;
      result: Closed[];
    };
    "instances.count": {
      params: Count;
      result: Counts;
    };
    "instances.detach": {
      params: Detach;
      result: Done;
    };
    "instances.diff": {
      params: GetDiff;
      result: Diff;
    };
    "instances.get": {
      params: Get;
      result: Instance;
    };
    "instances.interrupt": {
      params: Interrupt;
      result: Interrupted;
    };
    "instances.jump": {
      params: Jump;
      result: Jumped;
    };
    "instances.list": {
      params: List;
      result: Snapshot;
    };
    "instances.mark": {
      params: Mark;
      result: Instance;
    };
    "instances.mute": {
      params: Mute;
      result: Instance;
    };
    "instances.next": {
      params: Next;
      result: Jumped;
    };
    "instances.press": {
      params: PressKeys;
      result: Question | null;
    };
    "instances.preview": {
      params: Preview;
      result: PaneScreen;
    };
    "instances.question": {
      params: GetQuestion;
      result: Question | null;
    };
    "instances.read": {
      params: ReadChat;
      result: Excerpt;
    };
    "instances.receipt": {
      params: GetReceipt;
      result: Receipt;
    };
    "instances.rename": {
      params: Rename;
      result: Instance;
    };
    "instances.report": {
      params: ReportState;
      result: Done;
    };
    "instances.send": {
      params: SendMessage;
      result: Receipt;
    };
    "instances.subscribe": {
      params: Subscribe;
      result: Snapshot;
    };
    "instances.take_back": {
      params: TakeBack;
      result: TakenBack;
    };
    "instances.unsubscribe": {
      params: Unsubscribe;
      result: Done;
    };
    "instances.viewed": {
      params: IsViewed;
      result: boolean;
    };
    "instances.wait": {
      params: WaitUntil;
      result: Instance;
    };
    "instances.wait_many": {
      params: WaitMany;
      result: Waited[];
    };
    "link.log": {
      params: LogError;
      result: Done;
    };
    "link.register": {
      params: RegisterLink;
      result: Done;
    };
    "link.relay": {
      params: Relay;
      result: unknown;
    };
    "people.check": {
      params: CheckPerson;
      result: Person;
    };
    "people.vouch": {
      params: Vouch;
      result: Done;
    };
    "profiles.ask_again": {
      params: AskAgain;
      result: Done;
    };
    "profiles.complete": {
      params: Complete;
      result: Completed;
    };
    "profiles.create": {
      params: CreateProfile;
      result: Profile;
    };
    "profiles.handoffs": {
      params: ListHandoffs;
      result: ListedHandoff[];
    };
    "profiles.list": {
      params: ListProfiles;
      result: Profile[];
    };
    "profiles.remove": {
      params: RemoveProfile;
      result: Done;
    };
    "profiles.tell": {
      params: Tell;
      result: Accepted;
    };
    "restore.forget": {
      params: ForgetEntry;
      result: Restorable;
    };
    "restore.get": {
      params: GetEntry;
      result: Restorable;
    };
    "restore.list": {
      params: ListRestorable;
      result: Restorable[];
    };
    "restore.release": {
      params: ReleaseEntry;
      result: Restorable;
    };
    "restore.take": {
      params: TakeEntry;
      result: Restorable;
    };
    "search_path.get": {
      params: GetSearchPath;
      result: SearchPath;
    };
    "seats.complete": {
      params: CompleteWindow;
      result: Done;
    };
    "seats.leave": {
      params: LeaveProfile;
      result: Done;
    };
    "seats.open": {
      params: OpenProfile;
      result: OpenedProfile;
    };
    "seats.share": {
      params: ShareMain;
      result: Done;
    };
    "seats.summarise": {
      params: SummariseHandoff;
      result: Done;
    };
    "seats.sync": {
      params: SyncProfile;
      result: SyncedProfile;
    };
    "sessions.claim": {
      params: ClaimSession;
      result: Claim;
    };
    "sessions.claim_id": {
      params: ClaimSessionId;
      result: Done;
    };
    "sessions.clean": {
      params: CleanTrees;
      result: Trees;
    };
    "sessions.find": {
      params: FindSession;
      result: SavedSession;
    };
    "sessions.list": {
      params: ListSessions;
      result: SessionPage;
    };
    "sessions.paging": {
      params: SetPaging;
      result: Paging;
    };
    "sessions.pick": {
      params: PickSession;
      result: Picked;
    };
    "sessions.preview": {
      params: PreviewSession;
      result: SessionPreview;
    };
    "sessions.release": {
      params: ReleaseSession;
      result: Done;
    };
    "sessions.tidy": {
      params: TidyForks;
      result: Tidied;
    };
    "sessions.trees": {
      params: ListTrees;
      result: Trees;
    };
    "settings.get": {
      params: GetSettings;
      result: Config;
    };
    "tasks.close": {
      params: CloseTask;
      result: ClosedTask;
    };
    "tasks.diff": {
      params: GetTaskDiff;
      result: Diff;
    };
    "tasks.get": {
      params: GetTask;
      result: Task;
    };
    "tasks.list": {
      params: ListTasks;
      result: TaskList;
    };
    "tasks.open": {
      params: OpenTask;
      result: Task | null;
    };
    "tasks.read": {
      params: ReadTask;
      result: Excerpt;
    };
    "tasks.record": {
      params: RecordTask;
      result: Done;
    };
    "tmux.name": {
      params: NameInTmux;
      result: Done;
    };
    "tmux.paint": {
      params: UpdateTmuxStatus;
      result: Done;
    };
    "views.counts": {
      params: GetCountsView;
      result: Piece[];
    };
    "views.history": {
      params: GetHistoryView;
      result: HistoryView;
    };
    "views.keys": {
      params: ListKeys;
      result: Binding[];
    };
    "views.list": {
      params: ListViews;
      result: ListView;
    };
    "views.marked": {
      params: GetMarkedOffers;
      result: Offer[];
    };
    "views.preview": {
      params: GetPreviewView;
      result: PreviewView;
    };
    "views.task_preview": {
      params: GetTaskPreviewView;
      result: PreviewView;
    };
    "views.tasks": {
      params: ListTaskViews;
      result: TaskListView;
    };
  };
  notifications: {
    "instances.changed": Changed;
    "instances.chat": Chat;
    "instances.detached": Detached;
    "restore.moved": Moved;
    "seats.changed": ProfileChanged;
  };
}
/**
 * Like `link.reply`, for a question that came from `link.question`.
 */
export interface LinkAnswer {
  /**
   * Milliseconds since the epoch.
   */
  expires_at: number;
  /**
   * As in `instances.answer`.
   */
  question: string;
  /**
   * As in `instances.answer`.
   */
  reply?: string | null;
}
/**
 * The result of a method that has nothing to report.
 */
export interface Done {}
/**
 * Makes the agent count its `changes` again. Once they are reported, it answers with what they were counted against.
 */
export interface LinkBase {
  /**
   * Nobody has waited for its work. So a costly count that is recent will do, unless a run has ended since.
   */
  only_looks?: boolean;
}
/**
 * A checkout, and what it is compared with.
 */
export interface DiffBase {
  /**
   * The id of the commit that the work starts at, or of the empty tree if there was none.
   */
  base: string;
  /**
   * The checkout's top folder.
   */
  folder: string;
}
/**
 * Carries out `instances.begin`.
 */
export interface LinkBegin {
  launch: Launch;
  /**
   * As in `instances.begin`.
   */
  prompt?: string | null;
}
/**
 * What `pictl new` did for an agent.
 */
export interface Launch {
  /**
   * The branch that its work started from, or the commit if no branch was named or checked out.
   */
  base?: string | null;
  /**
   * The files that were copied from the main checkout, relative to the top of its worktree.
   */
  copied?: string[];
  /**
   * The agent's pane was made for it.
   */
  made_pane?: boolean;
}
/**
 * What has become of the first prompt.
 */
export interface Begun {
  /**
   * Null if there was no prompt. While the agent holds it, it is `queued`.
   */
  delivery?: Delivery | null;
  /**
   * The Pi has no model, or no key for it. Otherwise an `unconfirmed` prompt may only be held up by an extension.
   */
  lacks_model?: boolean;
}
/**
 * Makes an agent begin its own shutdown.
 */
export interface LinkClose {
  /**
   * Only refuse, if it would.
   */
  dry_run: boolean;
  /**
   * Milliseconds since the epoch.
   */
  expires_at: number;
  /**
   * As in `instances.close`.
   */
  force: boolean;
}
/**
 * What ends with an instance, unless its close was a dry run.
 */
export interface Closing {
  /**
   * As in the result of `instances.close`.
   */
  dropped?: UnsentText[];
}
/**
 * Text that never reached an instance's conversation.
 */
export interface UnsentText {
  /**
   * The text was in the editor. Otherwise it was a queued prompt.
   */
  is_draft: boolean;
  /**
   * If it has been cut, it ends with `…`.
   */
  text: string;
}
/**
 * Carries out `instances.send` with `command`. It has its own name, so that no plugin can take it for a prompt.
 */
export interface LinkCommand {
  /**
   * Milliseconds since the epoch.
   */
  expires_at: number;
  /**
   * As in `instances.send`.
   */
  steer?: boolean;
  /**
   * A slash, the command's name, and any arguments.
   */
  text: string;
}
/**
 * What has become of a message.
 */
export interface Receipt {
  /**
   * Present once it is `answered`.
   */
  answer?: Answer | null;
  /**
   * What the message, or its answer, is held up by.
   */
  behind?: Obstacle | null;
  /**
   * Where a message is.
   */
  delivery: "queued" | "delivered" | "answered" | "withdrawn" | "unconfirmed";
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * It looks like a slash command, and was sent as text. Only `instances.send` says so.
   */
  looks_like_command?: boolean;
  /**
   * Names it to `instances.receipt`.
   */
  message: string;
}
/**
 * How the work on a message ended.
 */
export interface Answer {
  /**
   * Why the answer failed.
   */
  error?: string | null;
  /**
   * Only `completed` makes the text a whole answer.
   */
  outcome: "completed" | "error" | "aborted" | "other";
  /**
   * Because of a steer or a profile's mail, this also answers another message.
   */
  shared: boolean;
  /**
   * The model's last words, or what a command that started no run has given as its output.
   */
  text: string;
  /**
   * The end of the text is missing: the model reached its output limit, or it was over a million characters.
   */
  truncated: boolean;
}
/**
 * Makes a profile's window begin on its handoff.
 */
export interface LinkComplete {
  /**
   * Milliseconds since the epoch.
   */
  expires_at: number;
}
/**
 * Waits for what `link.complete` began. It fails if the window stays open.
 */
export interface LinkCompletion {}
/**
 * Carries out `instances.question`.
 */
export interface LinkDialog {
  /**
   * As in `instances.question`.
   */
  width?: number | null;
}
/**
 * A dialog, whole. In all its text, a character that cannot be seen is spelt out, as `<U+200B>`.
 */
export interface Question {
  /**
   * What the reply `Always` would allow from now on, and for how long; absent if the agent does not offer that.
   */
  always?: string | null;
  /**
   * A line that names that agent, to show first; absent if it is the target itself. The daemon fills this in.
   */
  asked_by?: string | null;
  /**
   * The tool calls that wait on it, whole and latest first. Show them before you take an answer.
   */
  commands?: string[];
  /**
   * Names it to `instances.answer` and `instances.press`. Each key that a custom dialog takes gives
   * it a new id, which is its first one with a dot and a number.
   */
  id: string;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  instance?: string;
  /**
   * How the question is answered.
   */
  kind?: "confirm" | "select" | "several" | "input" | "editor" | "custom" | "in_pane";
  /**
   * The id that the next part will have; absent for the last. The agent gets all the answers with the last.
   */
  next_part?: string | null;
  /**
   * What may be answered: `Yes` and `No` for a confirmation, none for free text or a custom dialog.
   */
  options: string[];
  /**
   * The text that an editor dialog starts with.
   */
  prefill?: string | null;
  /**
   * What a custom dialog draws: text, line feeds and colour sequences.
   */
  screen?: string | null;
  /**
   * The person's own words may stand in place of an option; absent if not.
   */
  takes_text?: boolean;
  /**
   * The dialog's title, and on further lines its message. For a custom dialog, it is all that it draws.
   */
  text: string;
}
/**
 * Asks for what a viewer has yet to see. Null if 20 seconds pass with nothing new.
 */
export interface LinkFollow {
  /**
   * The `cursor` of the viewer's last update.
   */
  after?: string | null;
}
/**
 * What a viewer has yet to see. Apply the fields in their order.
 */
export interface ChatUpdate {
  /**
   * All that is going on, if it has changed. The first one marks the end of the replay.
   */
  activity?: Activity | null;
  /**
   * Where this leaves the viewer. Opaque.
   */
  cursor: string;
  /**
   * More of the assistant message that is being written.
   */
  draft?: Draft | null;
  /**
   * Messages to append. An assistant message replaces the draft.
   */
  messages: ChatMessage[];
  /**
   * Forget all that came before: this is the start, or another session or branch.
   */
  reset: boolean;
}
/**
 * What is going on in an agent, besides the model's writing.
 */
export interface Activity {
  /**
   * The question that the agent is blocked on.
   */
  dialog?: OpenDialog | null;
  /**
   * What was sent and has not been delivered, oldest first. Pi's own queue is not shown.
   */
  queued: QueuedMessage[];
  /**
   * The output so far of the tools that are running.
   */
  tools: ToolProgress[];
  /**
   * A run or a compaction is under way.
   */
  working: boolean;
}
/**
 * A question that an extension has put to the user.
 */
export interface OpenDialog {
  /**
   * Pi's word for it: `confirm`, `select`, `input`, `editor` or `custom`.
   */
  kind: string;
  /**
   * Tells it from a like one just before it.
   */
  opened_at?: Timestamp | null;
  /**
   * A custom dialog has none.
   */
  title?: string | null;
}
/**
 * A message that is waiting for its turn.
 */
export interface QueuedMessage {
  /**
   * As in its receipt.
   */
  message: string;
  /**
   * The message goes in after the present tool calls, not after the answer.
   */
  steer: boolean;
  /**
   * The message's text; in an activity, only the start.
   */
  text: string;
}
/**
 * A running tool's output.
 */
export interface ToolProgress {
  /**
   * The `id` of the call.
   */
  call: string;
  /**
   * The end of what it has printed.
   */
  output: string;
}
/**
 * Text to append to the assistant message that is being written.
 */
export interface Draft {
  /**
   * To its text.
   */
  text: string;
  /**
   * To its thinking.
   */
  thinking: string;
}
/**
 * One finished message.
 */
export interface ChatMessage {
  /**
   * Milliseconds since the epoch.
   */
  at: number;
  /**
   * The `id` of the call that a tool message answers.
   */
  call?: string | null;
  /**
   * The tools that an assistant message calls.
   */
  calls?: ToolCall[];
  /**
   * What Pi needs to draw a tool message, such as an edit's diff.
   */
  details?: {
    [k: string]: unknown;
  };
  /**
   * Why an assistant message failed.
   */
  error?: string | null;
  /**
   * How an assistant or tool message ended.
   */
  outcome?: Outcome | null;
  /**
   * Who it is from.
   */
  role: "user" | "assistant" | "tool" | "note";
  /**
   * The message's text. An image is `[image]`.
   */
  text: string;
  /**
   * What the model thought first.
   */
  thinking?: string | null;
  /**
   * The end of the text is missing: the model reached its output limit, or it was over a million characters.
   */
  truncated?: boolean;
}
/**
 * The model's request to run a tool.
 */
export interface ToolCall {
  /**
   * The arguments as the model gave them; empty if they are too large.
   */
  arguments: {
    [k: string]: unknown;
  };
  /**
   * Unique within the conversation.
   */
  id: string;
  /**
   * The tool.
   */
  name: string;
}
/**
 * Carries out `instances.interrupt`.
 */
export interface LinkInterrupt {
  /**
   * Milliseconds since the epoch.
   */
  expires_at: number;
}
/**
 * What an interruption did.
 */
export interface Interrupted {
  /**
   * Why the agent is not yet ready for a prompt. Null once it is.
   */
  behind?: Obstacle | null;
  /**
   * Their texts, if the agent's editor takes none. Any that were withdrawn earlier and are kept nowhere come too.
   */
  dropped?: UnsentText[];
  /**
   * The editor has not taken them yet. They go there once it does.
   */
  editor_pending?: boolean;
  /**
   * There was work to stop.
   */
  was_working: boolean;
  /**
   * How many queued messages went to Pi's editor.
   */
  withdrawn: number;
}
/**
 * Makes a member of a profile fetch its mail. Null unless some of it is about to start a run.
 */
export interface LinkMail {}
/**
 * Asks whether an agent has work that its status may not show yet. Null if it has none.
 */
export interface LinkPending {}
/**
 * Carries out `instances.press`.
 */
export interface LinkPress {
  /**
   * Milliseconds since the epoch.
   */
  expires_at: number;
  /**
   * As in `instances.press`.
   */
  keys: string[];
  /**
   * As in `instances.press`.
   */
  question: string;
  /**
   * As in `instances.press`.
   */
  sender?: string | null;
  /**
   * As in `instances.press`.
   */
  width?: number | null;
}
/**
 * Like `link.dialog`, but asks the owner of a background agent that cannot answer for itself.
 */
export interface LinkQuestion {
  /**
   * The agent's process.
   */
  pid: number;
}
/**
 * Carries out `instances.read`.
 */
export interface LinkRead {
  /**
   * As in `instances.read`.
   */
  last?: number | null;
}
/**
 * The end of a conversation.
 */
export interface Excerpt {
  /**
   * Oldest first.
   */
  messages: ChatMessage[];
  /**
   * The last answer is older than the work that is under way or queued.
   */
  outdated?: boolean;
  /**
   * Older messages were asked for, and left out to keep this under 4 MiB.
   */
  truncated: boolean;
}
/**
 * Carries out `instances.receipt`.
 */
export interface LinkReceipt {
  /**
   * Which one.
   */
  message: string;
  /**
   * As in `instances.receipt`.
   */
  seen?: Stage | null;
}
/**
 * How far a message has come.
 */
export interface Stage {
  /**
   * What the message, or its answer, is held up by.
   */
  behind?: Obstacle | null;
  /**
   * Where a message is.
   */
  delivery: "queued" | "delivered" | "answered" | "withdrawn" | "unconfirmed";
}
/**
 * Carries out `instances.rename`, but for the window.
 */
export interface LinkRename {
  /**
   * Milliseconds since the epoch.
   */
  expires_at: number;
  /**
   * The session's new name.
   */
  name: string;
}
/**
 * Carries out `instances.answer`.
 */
export interface LinkReply {
  /**
   * Milliseconds since the epoch.
   */
  expires_at: number;
  /**
   * As in `instances.answer`.
   */
  question: string;
  /**
   * As in `instances.answer`.
   */
  reply?: string | null;
}
/**
 * Carries out `instances.send`.
 */
export interface LinkSend {
  /**
   * Milliseconds since the epoch.
   */
  expires_at: number;
  /**
   * As in `instances.send`.
   */
  steer: boolean;
  /**
   * The prompt.
   */
  text: string;
}
/**
 * Carries out `instances.take_back`.
 */
export interface LinkTakeBack {
  /**
   * Milliseconds since the epoch.
   */
  expires_at: number;
}
/**
 * What was taken back.
 */
export interface TakenBack {
  /**
   * Null if nothing was queued.
   */
  taken?: QueuedMessage | null;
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
   * With `no_client`: the command that attaches a terminal to the pane.
   */
  argv?: string[] | null;
  /**
   * With `ambiguous`: the rows that match. With `not_found`: the near misses, or those that cannot be jumped to.
   */
  candidates?: Instance[] | null;
  /**
   * With `disconnected`: true if the agent has exited.
   */
  exited?: boolean | null;
  /**
   * With `busy`: who has the session.
   */
  holder?: Holder | null;
  /**
   * With `timeout`, from `instances.wait`: the row as it is now.
   */
  instance?: Instance | null;
  /**
   * With `busy`, from `seats.open`: whether the caller could be a window instead.
   */
  joinable?: boolean | null;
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
  /**
   * With `timeout` or `disconnected`: true if it is certain that the request has had no effect, and will have none.
   */
  nothing_done?: boolean | null;
  /**
   * From `instances.send`, if its wait has failed: how far the message has come.
   */
  receipt?: Receipt | null;
  /**
   * With `ambiguous`: the saved sessions that match. With `not_found`: those that nearly do.
   */
  sessions?: SavedSession[] | null;
  /**
   * With `timeout`, from `instances.wait`: what holds that agent up.
   */
  waiting_on?: Pending | null;
}
/**
 * A live agent. What is not known is null.
 */
export interface Instance {
  /**
   * Which agent it is.
   */
  agent?: string;
  /**
   * The child whose question that is; absent if it is the agent's own.
   */
  asker?: InstanceId | null;
  /**
   * Why the agent needs a person.
   */
  attention?: Attention | null;
  /**
   * The git branch, or the commit when detached.
   */
  branch?: string | null;
  /**
   * What works on it.
   */
  can?: Verb[];
  /**
   * What differs from the commit that its work began at.
   */
  changes?: Changes | null;
  /**
   * Why that could not be counted; absent unless the last try failed.
   */
  changes_unknown?: string | null;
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
   * Why the agent needs you, or what it is doing, in one line. It is never stored.
   */
  detail?: string | null;
  /**
   * The agents that other extensions run inside its process.
   */
  embedded?: EmbeddedAgent[];
  /**
   * The release that its extension came with.
   */
  extension_version?: string | null;
  /**
   * `name` is a generated label; absent otherwise.
   */
  has_label?: boolean;
  /**
   * The agent was restored with more reach than it had, and takes no turn until a person agrees. `detail` says why.
   */
  held?: boolean;
  /**
   * The machine that it runs on; absent for this one.
   */
  host?: string | null;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The latest run that ended.
   */
  last_run?: LastRun | null;
  /**
   * How `pictl new` started it; null for any other agent.
   */
  launch?: Launch1 | null;
  /**
   * Each private part of Pi that the extension found changed, with what is lost without it.
   */
  misfits?: {
    [k: string]: string;
  };
  /**
   * How Pi was started.
   */
  mode?: Mode | null;
  /**
   * `provider/model`.
   */
  model?: string | null;
  /**
   * Notifications and `instances.next` pass it by, and its children too.
   */
  muted?: boolean;
  /**
   * The session's name, else the label that was generated for it.
   */
  name?: string | null;
  /**
   * The agent that started this one.
   */
  parent?: InstanceId | null;
  /**
   * The process, as the daemon's machine numbers it.
   */
  pid: number;
  /**
   * The agent's part in a profile; absent if it has none.
   */
  profile?: Membership | null;
  /**
   * The name of the repository, else of the folder.
   */
  project?: string | null;
  /**
   * The `id` of its open question, or of a child's.
   */
  question?: string | null;
  /**
   * The detail of that.
   */
  reason?: Reason | null;
  /**
   * The name that each of pictl's commands and tools has instead, where the usual one was taken.
   */
  renamed?: {
    [k: string]: string;
  };
  /**
   * The name of the main repository, also in a linked worktree.
   */
  repo?: string | null;
  /**
   * The agent's block; absent outside Rex.
   */
  rex?: RexPlace | null;
  /**
   * Where the session is, or will be, saved.
   */
  session_file?: string | null;
  /**
   * The session's id.
   */
  session_id?: string | null;
  /**
   * Another agent works in the same checkout, so `changes` has the work of both.
   */
  shares_checkout?: boolean;
  /**
   * Another Pi has the same session file open, and the two are splitting its history.
   */
  shares_session?: boolean;
  /**
   * When its tools last gave any output, if that was over five minutes ago.
   */
  silent_since?: Timestamp | null;
  /**
   * When the agent began, which after `exec` is later than its process did.
   */
  started_at?: Timestamp | null;
  /**
   * What the agent is doing.
   */
  status: "waiting" | "running" | "finished" | "error" | "stopped" | "unknown";
  /**
   * When the status last changed.
   */
  status_since?: Timestamp | null;
  /**
   * The session's folder within its checkout, such as `packages/billing`; absent at the top.
   */
  subfolder?: string | null;
  /**
   * A background agent's task, in one line; absent for any other Pi. It is in no record and no log.
   */
  task?: string | null;
  /**
   * The agent's pane. A child has none.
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
  /**
   * The background agent that its terminal shows; absent unless it was started with `--pictl-agent`.
   */
  viewing?: InstanceId | null;
  /**
   * Where the work of its task stands; null if it is on none.
   */
  work?: TaskWork | null;
}
/**
 * The size of a diff. Untracked files count, and ignored ones do not.
 */
export interface Changes {
  /**
   * Lines added.
   */
  added: number;
  /**
   * Files that differ.
   */
  files: number;
  /**
   * Lines removed.
   */
  removed: number;
}
/**
 * What the agents below this one are doing.
 */
export interface Children {
  /**
   * Background agents that wait for their parent's reply; absent if there are none.
   */
  awaiting_reply?: number;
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
 * An agent that another extension runs inside a Pi's process. It has no row of its own.
 */
export interface EmbeddedAgent {
  /**
   * The agent is at work. One that is not may be given more.
   */
  running: boolean;
  /**
   * Where its session is saved, if it is.
   */
  session_file?: string | null;
}
/**
 * The latest run that ended.
 */
export interface LastRun {
  /**
   * Milliseconds since the epoch.
   */
  ended_at: number;
  /**
   * Grows with each run of this process.
   */
  n: number;
  /**
   * How the run ended.
   */
  outcome: "completed" | "error" | "aborted" | "other";
  /**
   * When it began.
   */
  started_at?: Timestamp | null;
}
/**
 * What `pictl new` did for an agent.
 */
export interface Launch1 {
  /**
   * The branch that its work started from, or the commit if no branch was named or checked out.
   */
  base?: string | null;
  /**
   * The files that were copied from the main checkout, relative to the top of its worktree.
   */
  copied?: string[];
  /**
   * The agent's pane was made for it.
   */
  made_pane?: boolean;
}
/**
 * A Pi's part in a profile, as its record and its row have it.
 */
export interface Membership {
  /**
   * The member is an agent that has asked its parent a question, and does nothing until the reply comes.
   */
  awaits_reply?: boolean;
  /**
   * The profile.
   */
  name: string;
  /**
   * The member's part.
   */
  role: "owner" | "agent" | "window";
  /**
   * The id of the member's window, which its handoff will have too. A target.
   */
  window?: ProfileWindowId | null;
}
/**
 * `$REX_BLOCK` and its `$REX_SESSION`, outside tmux.
 */
export interface RexPlace {
  /**
   * Such as `block:…`.
   */
  block: string;
  /**
   * Such as `session:…`; empty if Rex has not set it.
   */
  session: string;
}
/**
 * A tmux pane. Names are for display; only ids are fit to be targets.
 */
export interface Location {
  /**
   * A tmux pane, such as `%3`. Unique within one run of one server only.
   */
  pane: string;
  /**
   * The pane's number in the window.
   */
  pane_index?: number | null;
  /**
   * The server's process.
   */
  server_pid: number;
  /**
   * Milliseconds since the epoch.
   */
  server_started_at: number;
  /**
   * The name of the oldest session that has the window.
   */
  session: string;
  /**
   * A tmux session, such as `$1`.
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
 * Where a task's work stands.
 */
export interface TaskWork {
  /**
   * The branch that it lands on, or the commit that it started from if no branch is known.
   */
  base: string;
  /**
   * How many commits the base has that the task lacks.
   */
  behind?: number | null;
  /**
   * What the work would conflict with, uncommitted work included.
   */
  conflicts?: Conflict[] | null;
  /**
   * Names the task as a target, whatever its branch is renamed to.
   */
  id: string;
  /**
   * The task's branch.
   */
  name: string;
  /**
   * What git has left unfinished in its worktree, such as `rebase`; absent if nothing.
   */
  operation?: string | null;
  /**
   * How far the work has come.
   */
  state: "preparing" | "empty" | "uncommitted" | "committed" | "landed" | "unknown";
  /**
   * Why the state or the conflicts are not known; absent if they are.
   */
  unknown?: string | null;
}
/**
 * What a merge would stop at.
 */
export interface Conflict {
  /**
   * The first 100 of the files.
   */
  files: string[];
  /**
   * The base's branch, or another task's name.
   */
  with: string;
}
/**
 * A process that has a session.
 */
export interface Holder {
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The holder has only claimed the session so far.
   */
  opening: boolean;
  /**
   * The process.
   */
  pid: number;
}
/**
 * One session. What cannot be read is null.
 */
export interface SavedSession {
  /**
   * Whose conversation it is.
   */
  agent?: string;
  /**
   * The next major release has yet to take over the sessions of that one, which it does at its first start.
   */
  awaits_takeover?: boolean;
  /**
   * The project in its header.
   */
  cwd?: string | null;
  /**
   * The start of the user's first message.
   */
  first_message?: string | null;
  /**
   * Why the session cannot be resumed.
   */
  flaw?: (Damage & Damage1) | null;
  /**
   * The agent that has it open, as a target: its id, or its pid if it has no row yet.
   */
  held_by?: InstanceId | null;
  /**
   * The id in its header.
   */
  id?: string | null;
  /**
   * The label that was generated for it.
   */
  label?: string | null;
  /**
   * Milliseconds since the epoch.
   */
  modified: number;
  /**
   * The latest name that it was given.
   */
  name?: string | null;
  /**
   * The file. All of OpenCode's sessions are in one.
   */
  path: string;
  /**
   * The only major release of its agent that has it.
   */
  release?: number | null;
  /**
   * In bytes; 0 if it has no file of its own.
   */
  size: number;
  /**
   * The words around what a search found.
   */
  snippet?: string | null;
}
/**
 * The whole file.
 */
export interface MarksFile {
  /**
   * The live agents that have ended a run, or been marked or muted.
   */
  instances: {
    [k: string]: StoredMark;
  };
  /**
   * The format's version: 1.
   */
  v: number;
}
/**
 * What is remembered of one agent.
 */
export interface StoredMark {
  /**
   * Whether the agent is muted.
   */
  muted?: boolean;
  /**
   * The entry goes when this process has.
   */
  pid: number;
  /**
   * The `n` of the last run whose end was noticed.
   */
  run?: number | null;
  /**
   * Since when it is unread, if it is.
   */
  unread_since?: Timestamp | null;
}
/**
 * All settings.
 */
export interface Config {
  answer?: AnswerSettings;
  /**
   * Other machines, by the name that their rows are to have.
   */
  hosts?: {
    [k: string]: Host;
  };
  keys?: KeySettings;
  list?: ListSettings;
  naming?: NamingSettings;
  notify?: NotifySettings;
  profiles?: ProfilesSettings;
  restore?: RestoreSettings;
  sessions?: SessionsSettings;
  tmux?: TmuxSettings;
  /**
   * The format's version: 1, if given.
   */
  v?: number | null;
  worktrees?: WorktreesSettings;
}
/**
 * Who may answer dialogs.
 */
export interface AnswerSettings {
  /**
   * Let a program that an agent has started do so too.
   */
  allow_agents?: boolean;
}
/**
 * Another machine whose agents are listed here. It is reached by ssh, with your own configuration.
 */
export interface Host {
  /**
   * What ssh is given, such as `me@box.example`; by default the host's name.
   */
  address?: string | null;
  /**
   * The command that runs pictl there, for its shell to read; by default `pictl`, on PATH or in a usual folder.
   */
  pictl?: string | null;
  /**
   * Go through your own shared connection (`ControlMaster`) while one is open, as a host that asks for a code needs.
   */
  share_connection?: boolean;
}
/**
 * The keys of the dashboards and the review.
 */
export interface KeySettings {
  /**
   * The keys of the dashboards and the sidebar.
   */
  list?: {
    answer_start?: Keys;
    clear_landed?: Keys;
    close?: Keys;
    complete?: Keys;
    continue?: Keys;
    discard?: Keys;
    down?: Keys;
    full_screen?: Keys;
    group?: Keys;
    interrupt?: Keys;
    land?: Keys;
    mark?: Keys;
    mark_all?: Keys;
    menu?: Keys;
    mute?: Keys;
    new?: Keys;
    next_in_need?: Keys;
    next_tab?: Keys;
    open?: Keys;
    page_down?: Keys;
    page_up?: Keys;
    path?: Keys;
    previous_tab?: Keys;
    rename?: Keys;
    reply?: Keys;
    retry?: Keys;
    review?: Keys;
    scroll_down?: Keys;
    scroll_up?: Keys;
    slash_command?: Keys;
    sort?: Keys;
    unread?: Keys;
    up?: Keys;
  };
  /**
   * The keys of the review.
   */
  review?: {
    comment?: Keys;
    delete_comment?: Keys;
    discard?: Keys;
    down?: Keys;
    edit?: Keys;
    end?: Keys;
    files?: Keys;
    fold?: Keys;
    help?: Keys;
    land?: Keys;
    next_comment?: Keys;
    next_file?: Keys;
    next_hunk?: Keys;
    next_match?: Keys;
    page_down?: Keys;
    page_up?: Keys;
    previous_comment?: Keys;
    previous_file?: Keys;
    previous_hunk?: Keys;
    previous_match?: Keys;
    quit?: Keys;
    refresh?: Keys;
    search?: Keys;
    seen?: Keys;
    select?: Keys;
    send?: Keys;
    shell?: Keys;
    since?: Keys;
    start?: Keys;
    up?: Keys;
    whole_file?: Keys;
  };
}
/**
 * What the live list shows.
 */
export interface ListSettings {
  /**
   * Show what each session has cost, in a column of its own.
   */
  cost?: boolean;
}
/**
 * Whether sessions and windows are named for you.
 */
export interface NamingSettings {
  /**
   * On a session's first prompt, ask the model for a label, and name the window and the multiplexer's session.
   */
  enabled?: boolean;
}
/**
 * When and how you are told that an agent needs you.
 */
export interface NotifySettings {
  /**
   * A program and its arguments, to be run with the notification as JSON on its stdin.
   */
  command?: string[];
  /**
   * Show a desktop notification, where there is `notify-send` or `osascript`.
   */
  desktop?: boolean;
  /**
   * Include the row's `detail`, which is text from the conversation.
   */
  detail?: boolean;
  /**
   * The most reminders of one dialog.
   */
  max_reminders?: number;
  /**
   * A run that succeeds is notified only if it took this many seconds.
   */
  min_run_seconds?: number;
  /**
   * Show it in an older tmux too, which stops drawing for as long as it is there.
   */
  old_tmux?: boolean;
  /**
   * What you are told of; `[]` for nothing.
   */
  on?: Attention[];
  /**
   * A dialog that stays open is notified again after this many seconds; 0 for never.
   */
  remind_after_seconds?: number;
  /**
   * What to send to the terminal of each tmux client. This works over ssh.
   */
  terminal?: TerminalSignal[];
  /**
   * Show a message in the status line of each tmux client, from tmux 3.6.
   */
  tmux?: boolean;
}
/**
 * Limits for profiles.
 */
export interface ProfilesSettings {
  /**
   * How many background agents an owner may have at once.
   */
  max_agents?: number;
  /**
   * About how many tokens of the main conversation each window is given. With 0, windows cannot read it at all.
   */
  view_tokens?: number;
}
/**
 * Which flags a restored agent is given again.
 */
export interface RestoreSettings {
  /**
   * The flags that are never given again, even if `keep_flags` has them.
   */
  drop_flags?: string[];
  /**
   * The flags that are given again with no question, whatever their value.
   */
  keep_flags?: string[];
}
/**
 * How saved sessions are listed and tidied.
 */
export interface SessionsSettings {
  /**
   * How many days `/rs` looks back at first: 0 (no limit) to 30. By default pi-fast-resume's setting, else 7.
   */
  days?: number | null;
  /**
   * How many sessions a page of `/rs` has: 1 to 50. By default pi-fast-resume's setting, else 20.
   */
  page?: number | null;
  /**
   * Move a project's legacy subagent forks out of the way when a Pi starts there.
   */
  tidy_legacy_forks?: boolean;
}
/**
 * The tmux plugin's keys and counts.
 */
export interface TmuxSettings {
  /**
   * Add the counts to the right of the status line.
   */
  counts?: boolean;
  keys?: TmuxKeys;
}
/**
 * The keys that follow the prefix.
 */
export interface TmuxKeys {
  /**
   * Goes back; `G` by default.
   */
  back?: string | null;
  /**
   * Opens the dashboard in a popup; `a` by default.
   */
  dashboard?: string | null;
  /**
   * Goes to the agent that needs you most; `g` by default.
   */
  next?: string | null;
  /**
   * Opens or closes the sidebar; `A` by default.
   */
  sidebar?: string | null;
}
/**
 * Where `pictl new -w` puts worktrees, and how it makes them ready.
 */
export interface WorktreesSettings {
  /**
   * The folder that holds them, relative to the main checkout. `{repo}` stands for the repository's name.
   */
  folder?: string | null;
  /**
   * Settings for one repository, by the path of its main checkout.
   */
  repos?: {
    [k: string]: RepoSettings;
  };
}
/**
 * How a new worktree of one repository is made ready, and how its work is checked.
 */
export interface RepoSettings {
  /**
   * A command for `sh`, which must pass on the tree that will land.
   */
  check?: string | null;
  /**
   * Files to copy from the main checkout, by their relative paths.
   */
  copy?: string[];
  /**
   * Overrides `worktrees.folder`.
   */
  folder?: string | null;
  /**
   * A command for `sh`, which is run in the worktree before the agent starts.
   */
  setup?: string | null;
}
/**
 * `handoffs/<id>.json`: what a window left.
 */
export interface Handoff {
  /**
   * The window was a background agent.
   */
  agent: boolean;
  /**
   * Who wrote it.
   */
  author: "window" | "owner" | "fallback";
  /**
   * What the window's conversation and its handoff have cost, in US dollars; absent if that is not known.
   */
  cost?: number | null;
  /**
   * The window's folder.
   */
  cwd: string;
  /**
   * Milliseconds since the epoch.
   */
  ended_at: number;
  /**
   * The window's id.
   */
  id: string;
  /**
   * How the window ended.
   */
  outcome: "completed" | "interrupted";
  /**
   * The window's first message.
   */
  task: string;
  /**
   * The handoff.
   */
  text: string;
  /**
   * The format's version: 1.
   */
  v: number;
  /**
   * The task that the agent had as its own; absent if it had none.
   */
  work?: AgentWork | null;
}
/**
 * The task, with its branch and worktree, that a background agent was given as its own.
 */
export interface AgentWork {
  /**
   * Names the task as a target.
   */
  id: string;
  /**
   * The folder that it was made from.
   */
  made_from: string;
  /**
   * The task's branch.
   */
  name: string;
  /**
   * How the agent left it; `unknown` until it has ended.
   */
  state: "preparing" | "empty" | "uncommitted" | "committed" | "landed" | "unknown";
}
/**
 * One line of `state/history.jsonl`, which has them in the order written.
 */
export interface HistoryLine {
  /**
   * Which agent it was.
   */
  agent?: AgentKind | null;
  /**
   * Milliseconds since the epoch.
   */
  at: number;
  /**
   * The US dollars that the agent has spent since its previous entry. So the costs of any entries add up.
   */
  cost?: number | null;
  /**
   * What.
   */
  event: "finished" | "failed" | "died" | "closed" | "landed" | "discarded" | "other";
  /**
   * The machine that it happened on; absent for this one.
   */
  host?: string | null;
  /**
   * The id of the agent's row; absent for what happened to a task.
   */
  instance?: InstanceId | null;
  /**
   * The line only adds its cost to the entry of the same run, because the agent reported that cost after the run's end.
   */
  is_late_cost?: boolean;
  /**
   * The agent ended while it was at work or at a question; absent if not.
   */
  mid_run?: boolean;
  /**
   * The task's name, or else what the list called the agent.
   */
  name: string;
  /**
   * The name of the repository, or else of the folder.
   */
  repo?: string | null;
  /**
   * The `n` of the agent's last run, so that the next daemon does not record that run again.
   */
  run?: number | null;
  /**
   * What the agent had spent by then, which the cost of its next entry counts from.
   */
  spent?: number | null;
  /**
   * What a task that landed or was discarded has cost in all. The entries of its runs have counted that already.
   */
  task_cost?: number | null;
  /**
   * The format's version: 1.
   */
  v: number;
}
/**
 * What `notify.command` reads on its stdin: one event, or a burst of them.
 */
export interface Notification {
  /**
   * One line.
   */
  body: string;
  /**
   * Most urgent first.
   */
  events: NotificationEvent[];
  /**
   * A few words.
   */
  title: string;
  /**
   * The format's version: 1.
   */
  v: number;
}
/**
 * One agent that needs you.
 */
export interface NotificationEvent {
  /**
   * The agent has died in the middle of a run, so `instance` is its last row. The `kind` is then `error`.
   */
  died?: boolean;
  instance: Instance1;
  /**
   * Why an instance needs a person, most urgent first.
   */
  kind: "dialog" | "error" | "result" | "other";
  /**
   * The dialog is still open, some time after it was first notified.
   */
  reminder?: boolean;
}
/**
 * A live agent. What is not known is null.
 */
export interface Instance1 {
  /**
   * Which agent it is.
   */
  agent?: string;
  /**
   * The child whose question that is; absent if it is the agent's own.
   */
  asker?: InstanceId | null;
  /**
   * Why the agent needs a person.
   */
  attention?: Attention | null;
  /**
   * The git branch, or the commit when detached.
   */
  branch?: string | null;
  /**
   * What works on it.
   */
  can?: Verb[];
  /**
   * What differs from the commit that its work began at.
   */
  changes?: Changes | null;
  /**
   * Why that could not be counted; absent unless the last try failed.
   */
  changes_unknown?: string | null;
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
   * Why the agent needs you, or what it is doing, in one line. It is never stored.
   */
  detail?: string | null;
  /**
   * The agents that other extensions run inside its process.
   */
  embedded?: EmbeddedAgent[];
  /**
   * The release that its extension came with.
   */
  extension_version?: string | null;
  /**
   * `name` is a generated label; absent otherwise.
   */
  has_label?: boolean;
  /**
   * The agent was restored with more reach than it had, and takes no turn until a person agrees. `detail` says why.
   */
  held?: boolean;
  /**
   * The machine that it runs on; absent for this one.
   */
  host?: string | null;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The latest run that ended.
   */
  last_run?: LastRun | null;
  /**
   * How `pictl new` started it; null for any other agent.
   */
  launch?: Launch1 | null;
  /**
   * Each private part of Pi that the extension found changed, with what is lost without it.
   */
  misfits?: {
    [k: string]: string;
  };
  /**
   * How Pi was started.
   */
  mode?: Mode | null;
  /**
   * `provider/model`.
   */
  model?: string | null;
  /**
   * Notifications and `instances.next` pass it by, and its children too.
   */
  muted?: boolean;
  /**
   * The session's name, else the label that was generated for it.
   */
  name?: string | null;
  /**
   * The agent that started this one.
   */
  parent?: InstanceId | null;
  /**
   * The process, as the daemon's machine numbers it.
   */
  pid: number;
  /**
   * The agent's part in a profile; absent if it has none.
   */
  profile?: Membership | null;
  /**
   * The name of the repository, else of the folder.
   */
  project?: string | null;
  /**
   * The `id` of its open question, or of a child's.
   */
  question?: string | null;
  /**
   * The detail of that.
   */
  reason?: Reason | null;
  /**
   * The name that each of pictl's commands and tools has instead, where the usual one was taken.
   */
  renamed?: {
    [k: string]: string;
  };
  /**
   * The name of the main repository, also in a linked worktree.
   */
  repo?: string | null;
  /**
   * The agent's block; absent outside Rex.
   */
  rex?: RexPlace | null;
  /**
   * Where the session is, or will be, saved.
   */
  session_file?: string | null;
  /**
   * The session's id.
   */
  session_id?: string | null;
  /**
   * Another agent works in the same checkout, so `changes` has the work of both.
   */
  shares_checkout?: boolean;
  /**
   * Another Pi has the same session file open, and the two are splitting its history.
   */
  shares_session?: boolean;
  /**
   * When its tools last gave any output, if that was over five minutes ago.
   */
  silent_since?: Timestamp | null;
  /**
   * When the agent began, which after `exec` is later than its process did.
   */
  started_at?: Timestamp | null;
  /**
   * What the agent is doing.
   */
  status: "waiting" | "running" | "finished" | "error" | "stopped" | "unknown";
  /**
   * When the status last changed.
   */
  status_since?: Timestamp | null;
  /**
   * The session's folder within its checkout, such as `packages/billing`; absent at the top.
   */
  subfolder?: string | null;
  /**
   * A background agent's task, in one line; absent for any other Pi. It is in no record and no log.
   */
  task?: string | null;
  /**
   * The agent's pane. A child has none.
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
  /**
   * The background agent that its terminal shows; absent unless it was started with `--pictl-agent`.
   */
  viewing?: InstanceId | null;
  /**
   * Where the work of its task stands; null if it is on none.
   */
  work?: TaskWork | null;
}
/**
 * `profile.json`: who is in a profile, and what has yet to reach them.
 */
export interface ProfileState {
  /**
   * Milliseconds since the epoch.
   */
  created_at: number;
  /**
   * The ids of the latest delivered mail, so that a message which is sent again is recognised.
   */
  delivered: MailId[];
  /**
   * Accepted and not yet found in its reader's session, oldest first.
   */
  mail: PendingMail[];
  /**
   * The main conversation.
   */
  main?: Conversation | null;
  /**
   * Who has the lease.
   */
  owner?: MemberProcess | null;
  /**
   * Whether the user lets the main conversation go to a provider that has not had it, by a digest of that provider.
   */
  providers?: {
    [k: string]: boolean;
  };
  /**
   * The format's version: 1.
   */
  v: number;
  /**
   * The windows that have not been handed off.
   */
  windows: OpenWindow[];
}
/**
 * Mail that has been accepted, and has not yet been found in its reader's session file.
 */
export interface PendingMail {
  /**
   * The id is in the `details` of the entry that it becomes.
   */
  id: string;
  /**
   * The session files that it may be in. Each is noted before it is offered there.
   */
  offered_in: string[];
  /**
   * When it was queued. Stored mail may lack this.
   */
  queued_at?: Timestamp | null;
  /**
   * What the message says; null for a handoff.
   */
  text?: string | null;
  /**
   * A window; null for the owner.
   */
  to?: ProfileWindowId | null;
  /**
   * The mail is a handoff that waits for the owner to summarise its transcript.
   */
  unwritten?: boolean;
  /**
   * The mail starts a turn.
   */
  wake: boolean;
}
/**
 * A session, saved or yet to be.
 */
export interface Conversation {
  /**
   * The conversation's folder.
   */
  cwd: string;
  /**
   * Null under `--no-session`.
   */
  session_file?: string | null;
}
/**
 * The process of a member, described so that no later process with the same pid matches.
 */
export interface MemberProcess {
  /**
   * The process's start, on a clock that never steps.
   */
  birth: number;
  /**
   * The boot that the clock counts from, where it does.
   */
  boot_id?: string | null;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  instance: string;
  /**
   * The process's id.
   */
  pid: number;
}
/**
 * A window that has not ended.
 */
export interface OpenWindow {
  /**
   * The window is a background agent.
   */
  agent?: boolean;
  /**
   * The window's parent counts on a report, and so is woken however it ends. An agent that is being stopped clears this.
   */
  awaited?: boolean;
  /**
   * The conversation's folder.
   */
  cwd: string;
  /**
   * How long its session file was when it opened. What came before is not its transcript.
   */
  from?: number;
  /**
   * Names a window or a background agent of a profile. Opaque.
   */
  id: string;
  occupant: MemberProcess1;
  /**
   * The window that started this agent, and gets its handoff. Absent if the owner did.
   */
  parent?: ProfileWindowId | null;
  /**
   * Null under `--no-session`.
   */
  session_file?: string | null;
  /**
   * The window's first message.
   */
  task?: string | null;
  /**
   * The task that was made for this agent.
   */
  work?: AgentWork | null;
}
/**
 * The window's process.
 */
export interface MemberProcess1 {
  /**
   * The process's start, on a clock that never steps.
   */
  birth: number;
  /**
   * The boot that the clock counts from, where it does.
   */
  boot_id?: string | null;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  instance: string;
  /**
   * The process's id.
   */
  pid: number;
}
/**
 * What one agent says about itself. Metadata only: never a prompt, an answer or a tool's arguments.
 */
export interface Record {
  /**
   * Which agent it is; Pi if absent.
   */
  agent?: AgentKind | null;
  /**
   * Linux: `/proc/sys/kernel/random/boot_id`.
   */
  boot_id?: string | null;
  /**
   * The git branch, or the commit when detached.
   */
  branch?: string | null;
  /**
   * What an agent other than Pi does when it is asked over its link. With none, it needs no link.
   */
  can?: Verb[];
  /**
   * What differs from the commit that its work began at.
   */
  changes?: Changes | null;
  /**
   * Why that could not be counted, if the last try failed.
   */
  changes_unknown?: string | null;
  /**
   * The top folder of its git checkout.
   */
  checkout?: string | null;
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
   * The agents that other extensions run inside its process.
   */
  embedded?: EmbeddedAgent[];
  /**
   * Why the agent is about to end. A record that is left without this is of one that was killed.
   */
  exit?: Exit | null;
  /**
   * The release that the extension came with.
   */
  extension_version?: string | null;
  /**
   * The agent's folder does not answer, so `branch` and `changes` may be out of date. It is named in `problems`.
   */
  folder_hangs?: boolean;
  /**
   * The agent runs its commands in a sandbox of its own, which its process does not show.
   */
  has_own_sandbox?: boolean;
  /**
   * The agent was restored with more reach than it had, and takes no turn until a person agrees. Its `detail` says why.
   */
  held?: boolean;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * That checkout is a linked worktree.
   */
  in_worktree?: boolean;
  /**
   * The label that was generated for the session; it stands in for a name.
   */
  label?: string | null;
  /**
   * The latest run that ended.
   */
  last_run?: LastRun | null;
  /**
   * How `pictl new` started it; null for any other agent.
   */
  launch?: Launch1 | null;
  /**
   * Each private part of Pi that the extension found changed, with what is lost without it.
   */
  misfits?: {
    [k: string]: string;
  };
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
   * The agent's window is to be named after its session, by `name` or else `label`.
   */
  names_window?: boolean;
  /**
   * The work is done in a server that several terminals share. `pid` is the terminal's, or else the writer's. Its
   * suspension or end does not stop the work, and why it ends is not known.
   */
  on_shared_server?: boolean;
  /**
   * The agent that started this one; it still counts when the process has been reparented.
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
   * The agent's part in a profile.
   */
  profile?: Membership | null;
  /**
   * The name of the repository, else of the folder.
   */
  project?: string | null;
  /**
   * The id of its open question. With the reason `starting`, it asks whether to trust its folder.
   */
  question?: string | null;
  /**
   * How many prompts from outside are waiting for it.
   */
  queued?: number | null;
  /**
   * The detail of that.
   */
  reason?: Reason | null;
  /**
   * The name that each of pictl's commands and tools has instead, where the usual one was taken.
   */
  renamed?: {
    [k: string]: string;
  };
  /**
   * The name of the main repository, also in a linked worktree.
   */
  repo?: string | null;
  /**
   * Counts the writer's changes. Of a file and an `instances.report`, the higher one wins.
   */
  rev?: number;
  /**
   * The Rex block that it was started in.
   */
  rex?: RexPlace | null;
  /**
   * Where the session is, or will be, saved.
   */
  session_file?: string | null;
  /**
   * The session's id.
   */
  session_id?: string | null;
  /**
   * When its tools last gave any output, if that was over five minutes ago.
   */
  silent_since?: Timestamp | null;
  /**
   * The US dollars that this process has spent, over all its sessions. What a session cost before is not among them.
   */
  spent?: number | null;
  /**
   * Linux: field 22 of `/proc/self/stat`.
   */
  start_ticks?: KernelNumber | null;
  /**
   * Milliseconds since the epoch.
   */
  started_at: number;
  /**
   * What the agent is doing.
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
  /**
   * The row of the background agent that its terminal shows.
   */
  viewing?: InstanceId | null;
}
/**
 * What an agent knows of its own end.
 */
export interface Exit {
  /**
   * Milliseconds since the epoch.
   */
  at: number;
  /**
   * It was at work or at a question.
   */
  mid_run: boolean;
  /**
   * It was quit or closed, and not ended by a signal, a lost terminal or a crash.
   */
  on_purpose: boolean;
}
/**
 * `$TMUX` and `$TMUX_PANE`. Only a claim: the daemon checks that the process is in that pane.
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
 * `state/restore/<key>.json`: how to start one conversation again. It holds no prompt and no secret.
 */
export interface RestoreEntry {
  /**
   * Which agent it is; Pi if absent.
   */
  agent?: AgentKind | null;
  /**
   * Pi's agent directory.
   */
  agent_dir: string;
  /**
   * How Pi was invoked: its runtime and its script, or its binary.
   */
  command: string[];
  /**
   * The agent's folder.
   */
  cwd: string;
  /**
   * The options that restrict or extend it, and any that its own restore left out unasked.
   */
  flags: string[];
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  instance: string;
  /**
   * A person gave that name. Pi's own file tells that, so a Pi leaves this out.
   */
  is_named?: boolean;
  /**
   * What `pictl new` did for it.
   */
  launch?: Launch1 | null;
  /**
   * The session's name, or label.
   */
  name?: string | null;
  /**
   * The agent owned a profile, and so comes back before the windows.
   */
  owner?: boolean;
  /**
   * What the agent could reach. Without this, only a Pi's provider is checked.
   */
  reach?: Reach | null;
  /**
   * The agent whose place it took, if it was itself restored.
   */
  restored_from?: InstanceId | null;
  /**
   * The agent's Rex block.
   */
  rex?: RexPlace | null;
  /**
   * Milliseconds since the epoch.
   */
  saved_at: number;
  /**
   * The names of the options that are not in `flags`, because their values may be secrets.
   */
  secret_flags?: string[];
  /**
   * The session directory that the environment named.
   */
  session_dir?: string | null;
  /**
   * The conversation. It is empty for an agent that keeps no file for each.
   */
  session_file: string;
  /**
   * What another agent calls the conversation.
   */
  session_id?: string | null;
  /**
   * The agent's pane.
   */
  tmux?: TmuxPlace | null;
  /**
   * What the agent had not finished.
   */
  unfinished?: Unfinished | null;
  /**
   * The names of another agent's options that are not in `flags`, because they are not known to be safe.
   */
  unsafe_flags?: string[];
  /**
   * The format's version: 1.
   */
  v: number;
}
/**
 * What decides how far an agent can reach, as much as is needed to tell whether a restored one has the same.
 */
export interface Reach {
  /**
   * The agent's `model` and `mode`, and a fingerprint of its `address`, its `account`, each `--flag`, and each `$VARIABLE`
   * that restricts it or chooses its provider. A variable that is only on or off has its value.
   */
  choices: {
    [k: string]: string;
  };
  /**
   * What its sandbox or container keeps from it, such as `network`.
   */
  limits: string[];
  /**
   * The names of its variables.
   */
  variables: string[];
  /**
   * The programs and scripts that it runs under, the outermost first.
   */
  wrappers: string[];
}
/**
 * Where in tmux an agent was.
 */
export interface TmuxPlace {
  /**
   * Who gave it that name.
   */
  named_by: "tmux" | "pictl" | "user";
  /**
   * A tmux pane, such as `%3`. Unique within one run of one server only.
   */
  pane: string;
  /**
   * The pane's number in the window.
   */
  pane_index: number;
  /**
   * The server's process, which tells one run of it from another.
   */
  server_pid: number;
  /**
   * When it started, to the second. A restarted server may have the same pid.
   */
  server_started_at?: Timestamp | null;
  /**
   * The session's name.
   */
  session: string;
  /**
   * The server's socket.
   */
  socket: string;
  /**
   * The window's name.
   */
  window: string;
  /**
   * The window's number.
   */
  window_index: number;
}
/**
 * The work that an agent would leave if it ended now.
 */
export interface Unfinished {
  /**
   * The agent's last run failed.
   */
  failed: boolean;
  /**
   * How many prompts are waiting.
   */
  queued: number;
  /**
   * A run is under way.
   */
  running: boolean;
}
/**
 * `state/restore-flags.json`: what the user has said of extensions' flags.
 */
export interface FlagAnswers {
  /**
   * One for each flag and value that was asked about.
   */
  answers: FlagAnswer[];
  /**
   * The format's version: 1.
   */
  v: number;
}
/**
 * Whether a restored agent is given one flag with one value.
 */
export interface FlagAnswer {
  /**
   * Such as `--depth`.
   */
  flag: string;
  /**
   * The flag is given again.
   */
  keep: boolean;
  /**
   * Such as `3`.
   */
  value: string;
}
/**
 * What `pictl restore` tells the agent that it starts, in `$PICTL_RESTORED`.
 */
export interface Handover {
  /**
   * The names of the flags that it may go without.
   */
  dropped: string[];
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  from: string;
  /**
   * What `pictl new` did for the interrupted agent, as far as it still holds.
   */
  launch?: Launch1 | null;
  /**
   * The flags that nobody could be asked about, each as its arguments. They stay in the entry.
   */
  left_out: string[][];
  /**
   * The name that a person gave its session. Some agents do not tell that from a title of their own.
   */
  name?: string | null;
  /**
   * What the interrupted agent could reach. If the new one differs, it takes no turn until a person agrees.
   */
  reach?: Reach | null;
  /**
   * The agent's pane, which stays in the entry until the new one is known.
   */
  tmux?: TmuxPlace | null;
  /**
   * What the interrupted agent had not finished.
   */
  unfinished?: Unfinished | null;
}
/**
 * `state/restore/<key>.note`: what has happened since an entry's agent ended.
 */
export interface RestoreNote {
  /**
   * The last try at bringing it back.
   */
  attempt?: Attempt | null;
  /**
   * When that server still answered, a minute or more later.
   */
  closed_at?: Timestamp | null;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  instance: string;
  /**
   * When its pane was first missed on a server that still ran.
   */
  pane_gone_at?: Timestamp | null;
  /**
   * The format's version: 1.
   */
  v: number;
}
/**
 * A process that took an entry, to become its agent.
 */
export interface Attempt {
  /**
   * Milliseconds since the epoch.
   */
  at: number;
  /**
   * The process.
   */
  pid: number;
  /**
   * The shell that started it.
   */
  shell: number;
}
/**
 * The whole file.
 */
export interface ServedFrom {
  /**
   * The id of the machine's boot, on Linux.
   */
  boot_id?: string | null;
  /**
   * The machine's name when the daemon started.
   */
  host: string;
  /**
   * The format's version: 1.
   */
  v: number;
}
/**
 * One repository's tasks. Only the daemon writes it.
 */
export interface TaskFile {
  /**
   * The git directory that all of its checkouts share.
   */
  git_dir: string;
  /**
   * The top folder of its main checkout.
   */
  main_checkout: string;
  /**
   * Oldest first. Those that have ended stay, so that their conversations can be found.
   */
  tasks: StoredTask[];
  /**
   * The format's version: 1.
   */
  v: number;
  /**
   * The variables that choose the user's git and its settings. They hold no secret.
   */
  variables: {
    [k: string]: string;
  };
}
/**
 * One task.
 */
export interface StoredTask {
  /**
   * A branch, or else a commit.
   */
  base: string;
  /**
   * When and how it was cleared away.
   *
   * @minItems 2
   * @maxItems 2
   */
  ended?: [unknown, unknown] | null;
  /**
   * Where its worktree is, or last was.
   */
  folder: string;
  /**
   * The worktree was there at the last look.
   */
  has_folder: boolean;
  /**
   * Names a task, whatever its branch is renamed to. Opaque.
   */
  id: string;
  /**
   * What is kept of it in the repository. It is set as the clearing away begins, and lasts until a resume has ended.
   */
  kept?: Kept2 | null;
  /**
   * What `pictl land` last landed.
   */
  landed?: LandedWork | null;
  /**
   * pictl made the branch.
   */
  made_branch: boolean;
  /**
   * pictl made the worktree.
   */
  made_folder: boolean;
  /**
   * The commit that the pull request had when it was merged.
   */
  merged_commit?: string | null;
  /**
   * The branch, as it was last seen.
   */
  name: string;
  /**
   * Milliseconds since the epoch.
   */
  opened_at: number;
  /**
   * The first of its ports.
   */
  port: number;
  /**
   * The pull request that pictl opened.
   */
  pull_request?: PullRequest | null;
  /**
   * The latest last.
   */
  sessions: TaskSession[];
  /**
   * Commits of the branch whose work has landed as other commits.
   */
  squashed?: LandedWork | null;
  /**
   * The last commit that it is known to have taken from a base.
   */
  start: string;
}
/**
 * What is kept of a task that is cleared away.
 */
export interface Kept2 {
  /**
   * Names its ref and its folder of files.
   */
  key: string;
  /**
   * How a task was cleared away.
   */
  reason: "landed" | "discarded" | "removed";
}
/**
 * Work that a base has taken.
 */
export interface LandedWork {
  /**
   * The work's last commit.
   */
  commit: string;
  /**
   * A commit of the base that has the work. Without this one, the base does not.
   */
  within: string;
}
/**
 * A task's pull request.
 */
export interface PullRequest {
  /**
   * The number in its repository.
   */
  number: number;
  /**
   * What `gh` last said of it.
   */
  state: "open" | "merged" | "closed" | "unknown";
  /**
   * Its page.
   */
  url: string;
}
/**
 * A conversation that ran in a task's worktree.
 */
export interface TaskSession {
  /**
   * A coding agent: `pi`, `claude`, `opencode`, `codex`, or any other word.
   */
  agent: string;
  /**
   * In US dollars.
   */
  cost?: number | null;
  /**
   * The agent's folder.
   */
  cwd: string;
  /**
   * Where it is saved, if in a file of its own.
   */
  file?: string | null;
  /**
   * Its agent has run its commands in a sandbox of its own, which it enters again by itself.
   */
  had_own_sandbox?: boolean;
  /**
   * What that agent calls it.
   */
  id: string;
  /**
   * Its last run was under way, or had not ended with an answer.
   */
  is_unfinished: boolean;
  /**
   * What its sandbox kept from it, such as `network`. Empty if it had none.
   */
  limits: string[];
  /**
   * The shells that it was started from, each by its pid and its start. They do not keep the worktree from being removed.
   */
  shells: [unknown, unknown][];
  /**
   * The programs and scripts that it ran under, if it had a sandbox.
   */
  wrappers: string[];
}
/**
 * Runs an action as far as its answers allow.
 */
export interface RunAction {
  /**
   * The offer's `action`.
   */
  action: string;
  /**
   * The `answers` of the offer or of the last step, and what was typed for each of its `asks`.
   */
  answers?: {
    [k: string]: string;
  };
  /**
   * The whole id of the row that it is for.
   */
  id?: InstanceId | null;
}
/**
 * Something for a person to type. It ends with Enter, so that no single stray key agrees to anything.
 */
export interface Ask {
  /**
   * Some of the texts that the field takes.
   */
  choices?: string[];
  /**
   * Whether typing begins in this field; absent if not.
   */
  has_cursor?: boolean;
  /**
   * What to type, shown while the line is empty.
   */
  hint: string;
  /**
   * Whether the line asks for a yes. Any other answer is the person's own text: offer it again if the action fails.
   */
  is_consent: boolean;
  /**
   * Whether it may be passed by; absent if not. Its `hint` is then what holds while it is empty.
   *
   * The action `choices` takes the answers so far, and asks for the same fields with the true defaults and choices.
   */
  is_field?: boolean;
  /**
   * Whether it is a prompt, which may have several lines; absent if not.
   */
  is_multiline?: boolean;
  /**
   * A few words before the line.
   */
  label: string;
  /**
   * The answer's name.
   */
  name: string;
  /**
   * The text that the line begins with.
   */
  text: string;
  /**
   * Lines to show meanwhile, such as what would be lost.
   */
  warning: string[];
}
/**
 * Adds to what the next dashboard is given. A failure is also notified, and is a problem until then.
 */
export interface LeaveBehind {
  /**
   * What was typed for an action and not sent, by the offer's `draft`. One with no answers is forgotten.
   */
  drafts?: {
    [k: string]: {
      [k: string]: string;
    };
  };
  /**
   * Why each action failed that nobody was there to see.
   */
  failures?: string[];
}
/**
 * Gives the drafts, which stay, and the failures, which are given once.
 */
export interface OpenDashboard {}
/**
 * What a person has yet to send, or to see.
 */
export interface LeftBehind {
  /**
   * What was typed for an action and not sent, by the offer's `draft`. One with no answers is forgotten.
   */
  drafts?: {
    [k: string]: {
      [k: string]: string;
    };
  };
  /**
   * Why each action failed that nobody was there to see.
   */
  failures?: string[];
}
/**
 * Asks who is listening. No method requires it first.
 */
export interface Hello {}
/**
 * Who is listening.
 */
export interface DaemonInfo {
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
 * Lists what has finished, failed, died, been closed, landed or been discarded.
 */
export interface ListHistory {
  /**
   * What happened on other machines too.
   */
  remote?: boolean;
  /**
   * Only what happened at most this long ago. Without it, all that is kept.
   */
  since_ms?: number | null;
}
/**
 * The history at one moment.
 */
export interface HistoryList {
  /**
   * The sum of their `cost`, or null if none has one.
   */
  cost?: number | null;
  /**
   * Newest first.
   */
  entries: HistoryEntry[];
  /**
   * What may make the list incomplete.
   */
  problems: Problem[];
}
/**
 * One thing that has happened. What is not known is null.
 */
export interface HistoryEntry {
  /**
   * Which agent it was.
   */
  agent?: AgentKind | null;
  /**
   * Milliseconds since the epoch.
   */
  at: number;
  /**
   * The US dollars that the agent has spent since its previous entry. So the costs of any entries add up.
   */
  cost?: number | null;
  /**
   * What.
   */
  event: "finished" | "failed" | "died" | "closed" | "landed" | "discarded" | "other";
  /**
   * The machine that it happened on; absent for this one.
   */
  host?: string | null;
  /**
   * The id of the agent's row; absent for what happened to a task.
   */
  instance?: InstanceId | null;
  /**
   * The agent ended while it was at work or at a question; absent if not.
   */
  mid_run?: boolean;
  /**
   * The task's name, or else what the list called the agent.
   */
  name: string;
  /**
   * The name of the repository, or else of the folder.
   */
  repo?: string | null;
  /**
   * What a task that landed or was discarded has cost in all. The entries of its runs have counted that already.
   */
  task_cost?: number | null;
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
    | "interrupted"
    | "other";
  /**
   * The cause and the fix, for a person.
   */
  message: string;
  /**
   * The file or folder at fault, if it is in `state/` or is a path that hangs or is no regular file.
   */
  path?: string | null;
  /**
   * Where the problem lies.
   */
  source: "registry" | "processes" | "tmux" | "config" | "state" | "path" | "host" | "other";
}
/**
 * Answers that dialog for a person. If it has gone or another has opened, the error is `not_found`.
 */
export interface AnswerQuestion {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * The question's `id`, so that no later one is answered unseen.
   */
  question: string;
  /**
   * One of its options, or any text if it has none. Null cancels it.
   */
  reply?: string | null;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * Answers with an agent's row, then sends `instances.chat` until `instances.detached` or the connection closes.
 */
export interface Attach {
  /**
   * A `cursor` from an earlier attachment, to go on from there.
   */
  after?: string | null;
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * Undoes the client's latest jump, or its whole round of `instances.next`.
 */
export interface Back {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
}
/**
 * Where going back landed, which need not be at an agent.
 */
export interface Returned {
  /**
   * The client that moved.
   */
  client: string;
  tmux: Location1;
}
/**
 * A tmux pane. Names are for display; only ids are fit to be targets.
 */
export interface Location1 {
  /**
   * A tmux pane, such as `%3`. Unique within one run of one server only.
   */
  pane: string;
  /**
   * The pane's number in the window.
   */
  pane_index?: number | null;
  /**
   * The server's process.
   */
  server_pid: number;
  /**
   * Milliseconds since the epoch.
   */
  server_started_at: number;
  /**
   * The name of the oldest session that has the window.
   */
  session: string;
  /**
   * A tmux session, such as `$1`.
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
 * Tells an agent how it was started, and gives it a prompt, which it holds until it has finished starting.
 *
 * Only the first call to an agent has any effect. So it is safe to repeat, and later calls tell how far the prompt is.
 */
export interface Begin {
  /**
   * The agent's whole id.
   */
  id: string;
  launch: Launch2;
  /**
   * As `text` in `instances.send`.
   */
  prompt?: string | null;
}
/**
 * What its record is to say.
 */
export interface Launch2 {
  /**
   * The branch that its work started from, or the commit if no branch was named or checked out.
   */
  base?: string | null;
  /**
   * The files that were copied from the main checkout, relative to the top of its worktree.
   */
  copied?: string[];
  /**
   * The agent's pane was made for it.
   */
  made_pane?: boolean;
}
/**
 * Ends instances on purpose, and answers once they have exited. If any fails a check, none is ended.
 */
export interface Close {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * Every ignored file may be deleted with its worktree.
   */
  delete_all_ignored?: boolean;
  /**
   * The ignored files that may be deleted with a worktree, as a dry run listed them.
   */
  delete_ignored?: string[];
  /**
   * Only make the checks, and list the ignored files.
   */
  dry_run?: boolean;
  /**
   * End one that is working, or has a question or an unsent draft, too. It lifts no other check.
   */
  force?: boolean;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * Each as for `instances.send`.
   */
  targets: string[];
  /**
   * Also remove the linked worktree of each, unless that would lose work. Branches are kept.
   */
  worktree?: boolean;
}
/**
 * What became of one instance, or after a dry run, what would.
 */
export interface Closed {
  /**
   * What the agent had been given and had not begun, which only `force` drops. Beyond 200,000 characters in all, the longer texts are cut.
   */
  dropped?: UnsentText[];
  /**
   * Why some of what was asked has not been done.
   */
  error?: RpcError | null;
  /**
   * The agent's process has ended.
   */
  exited: boolean;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The ignored files in that worktree, by their whole paths. A folder ends with a slash.
   */
  ignored: string[];
  /**
   * Where the saved conversations that were in that worktree have been moved to.
   */
  moved?: string[];
  /**
   * What the list calls it.
   */
  name?: string | null;
  /**
   * The agent's worktree has been removed.
   */
  removed: boolean;
  /**
   * The top folder of its worktree, if that was to be removed.
   */
  worktree?: string | null;
}
/**
 * Counts the live agents.
 */
export interface Count {
  /**
   * Of the children, only the background agents of profiles.
   */
  agents?: boolean;
  /**
   * Agents that another agent started.
   */
  children?: boolean;
  /**
   * Agents on other machines.
   */
  remote?: boolean;
}
/**
 * How many agents need you, and how many have each status.
 */
export interface Counts {
  /**
   * The rows with the attention `dialog`.
   */
  dialogs: number;
  /**
   * The rows with the status `error`.
   */
  error: number;
  /**
   * The rows with the attention `error`.
   */
  errors: number;
  /**
   * The rows with the status `finished`.
   */
  finished: number;
  /**
   * The agents of this machine that `pictl restore` would bring back.
   */
  interrupted: number;
  /**
   * The rows with the attention `result`.
   */
  results: number;
  /**
   * The rows with the status `running`.
   */
  running: number;
  /**
   * The rows with the status `stopped`.
   */
  stopped: number;
  /**
   * All.
   */
  total: number;
  /**
   * The rows with the status `unknown`.
   */
  unknown: number;
  /**
   * The rows that are unread.
   */
  unread: number;
  /**
   * The rows with the status `waiting`.
   */
  waiting: number;
  /**
   * The rows that need nobody, and are running or have a child that is.
   */
  working: number;
}
/**
 * Ends this connection's attachments, if it has any. No `instances.chat` of theirs follows the answer.
 */
export interface Detach {
  /**
   * Only those to this agent, by the `id` that `instances.attach` answered with.
   */
  id?: InstanceId | null;
}
/**
 * Shows the work that an instance's `changes` counts: committed, uncommitted and untracked.
 */
export interface GetDiff {
  /**
   * The whole branch, with what is otherwise left out as not the instance's work.
   */
  all?: boolean;
  /**
   * Fill `files` instead of `text`. Then `max_bytes` leaves out the hunks of the largest files, and no file.
   */
  by_file?: boolean;
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * Add git's colours, and replace every other control character but line feeds and tabs.
   */
  colour?: boolean;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * Leave out the lines beyond this size. The most, and the default, is 6 MiB.
   */
  max_bytes?: number | null;
  /**
   * For a quick first look, read no more of the checkout's files than this. `truncated` says if there are more.
   */
  max_files?: number | null;
  /**
   * Only these files or folders, from the checkout's top. Each is a pathspec of git's, or a name in double quotes.
   */
  paths?: string[];
  /**
   * Only a line for each file, as `git diff --stat` gives.
   */
  stat?: boolean;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
  /**
   * With `by_file`, give the hunks of generated and huge files too.
   */
  unfold?: boolean;
  /**
   * Give all of each file's unchanged lines, and not only three around each change.
   */
  whole_files?: boolean;
  /**
   * The columns that those lines may take.
   */
  width?: number | null;
}
/**
 * What an instance has changed.
 */
export interface Diff {
  /**
   * The id of the commit that the work starts at, or of the empty tree if there was none.
   */
  base: string;
  /**
   * Each changed file, with those of a folder before its folders; absent without `by_file`.
   */
  files?: DiffFile[] | null;
  /**
   * The checkout's top folder.
   */
  folder: string;
  /**
   * The machine that it runs on; null for this one.
   */
  host?: string | null;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The first 1,000 of the files that had been changed before it began, and have not been since.
   */
  left_out?: string[];
  /**
   * What a reviewer has to know, such as what is left out. Each is a sentence.
   */
  notes?: string[];
  /**
   * The `paths` that it was limited to; absent if there were none.
   */
  paths?: string[];
  /**
   * What git printed; empty if nothing differs. Without `colour`, it has the files' own control characters.
   */
  text: string;
  /**
   * There is more than `max_bytes` or `max_files` allowed.
   */
  truncated: boolean;
}
/**
 * One changed file.
 */
export interface DiffFile {
  /**
   * Lines added.
   */
  added: number;
  /**
   * What it is now; null for a deleted file.
   */
  after?: FileVersion | null;
  /**
   * What the base has; null for a new file.
   */
  before?: FileVersion | null;
  /**
   * Why its lines are not shown at first.
   */
  fold?: Fold | null;
  /**
   * Its patch from the first `@@` on, unless it is folded. A byte that is not UTF-8 is written as `<E9>`.
   */
  hunks?: string | null;
  /**
   * The path that it had, if it has been renamed.
   */
  old_path?: string | null;
  /**
   * From the checkout's top. A name that is not printable UTF-8 is in double quotes, with git's escapes.
   */
  path: string;
  /**
   * Lines removed.
   */
  removed: number;
}
/**
 * A file, link or submodule, as git knows it.
 */
export interface FileVersion {
  /**
   * The id of its content.
   */
  id: string;
  /**
   * Such as `100644`.
   */
  mode: string;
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
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * Someone will look at its diff, so its `changes` are counted again. Only its very first count is waited for.
   */
  recount?: boolean;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * Stops an agent's work, as Esc does, and withdraws what is queued.
 */
export interface Interrupt {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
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
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * At the end of a round of `instances.next`, for a person: who else needs them, and cannot be jumped to.
   */
  note?: string | null;
  tmux: Location2;
}
/**
 * A tmux pane. Names are for display; only ids are fit to be targets.
 */
export interface Location2 {
  /**
   * A tmux pane, such as `%3`. Unique within one run of one server only.
   */
  pane: string;
  /**
   * The pane's number in the window.
   */
  pane_index?: number | null;
  /**
   * The server's process.
   */
  server_pid: number;
  /**
   * Milliseconds since the epoch.
   */
  server_started_at: number;
  /**
   * The name of the oldest session that has the window.
   */
  session: string;
  /**
   * A tmux session, such as `$1`.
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
 * Lists the live agents. What tmux and the process table say is at most two seconds old.
 */
export interface List {
  /**
   * Of the children, only the background agents of profiles.
   */
  agents?: boolean;
  /**
   * Agents that another agent started.
   */
  children?: boolean;
  /**
   * Keeps only the rows that pass.
   */
  filter?: Filter | null;
  /**
   * Someone will look at `changes`, so the agents are given up to a second to count them again.
   */
  recount?: boolean;
  /**
   * Agents on other machines.
   */
  remote?: boolean;
}
/**
 * A row passes when it meets every condition given.
 */
export interface Filter {
  /**
   * List the rows that match `text` best first. Rows that match alike stay in order of urgency.
   */
  best_first?: boolean;
  /**
   * The status that it must have.
   */
  status?: StatusPattern | null;
  /**
   * Words that must each occur, in any case, in its repository, project, branch, name, status, model or location.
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
 * Sets or clears an instance's unread mark.
 */
export interface Mark {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
  /**
   * Set while you view the pane, the mark stays until you have left and come back.
   */
  unread: boolean;
}
/**
 * Makes notifications and `instances.next` pass an instance and its children by, or stop doing so.
 */
export interface Mute {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * A mute lasts until it is undone, or the process exits.
   */
  muted: boolean;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * Jumps to the oldest dialog, else unread error, else unread result. Repeated, it visits each before any again.
 */
export interface Next {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
}
/**
 * Presses keys in a custom dialog, and answers with it as it then is. Null if the keys closed it.
 *
 * The keys go to that dialog alone. Those that are left when it closes are dropped.
 */
export interface PressKeys {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * Each is one character, or a name such as `enter`, `escape`, `up`, `shift+tab` or `ctrl+a`.
   */
  keys: string[];
  /**
   * As for `instances.answer`.
   */
  question: string;
  /**
   * Any unique text. With it, `question` still counts after keys that had the same `sender`, so a
   * person can type ahead. Anyone else's key makes it `not_found`.
   */
  sender?: string | null;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
  /**
   * As for `instances.question`.
   */
  width?: number | null;
}
/**
 * Reads the screen of an instance's pane, for a person to look at. Nothing of it is stored.
 */
export interface Preview {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * Leave out the colours too.
   */
  plain?: boolean;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * A pane's visible lines.
 */
export interface PaneScreen {
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * Text, line feeds and colour sequences (`ESC [ … m`, which last across lines); no other control.
   */
  screen: string;
}
/**
 * Reads the dialog that an agent, or else a child of it, is blocked on. Null if there is none.
 */
export interface GetQuestion {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
  /**
   * Match the target as `instances.answer` does, for a question that is about to be answered.
   */
  whole_name?: boolean;
  /**
   * The columns that a custom dialog may draw in; by default 80.
   */
  width?: number | null;
}
/**
 * Reads the end of a conversation.
 */
export interface ReadChat {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * How many messages to give. Without it, the last answer alone.
   */
  last?: number | null;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * Asks again about one of an agent's last hundred messages. Safe to repeat, also after a daemon restart.
 */
export interface GetReceipt {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * The receipt's `message`.
   */
  message: string;
  /**
   * Wait, for 20 seconds at most, until the stage is another than this.
   */
  seen?: Stage | null;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * Names an instance's session, and its tmux window.
 */
export interface Rename {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * One line of at most 200 characters.
   */
  name: string;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * A writer's whole new state, sent ahead of its file, and again whenever it reconnects.
 *
 * The file is still what makes a row, and what has the heartbeat.
 */
export interface ReportState {
  /**
   * The row's `detail`.
   */
  detail?: string | null;
  record: Record1;
}
/**
 * The record is ignored if the daemon has one with a higher `rev`.
 */
export interface Record1 {
  /**
   * Which agent it is; Pi if absent.
   */
  agent?: AgentKind | null;
  /**
   * Linux: `/proc/sys/kernel/random/boot_id`.
   */
  boot_id?: string | null;
  /**
   * The git branch, or the commit when detached.
   */
  branch?: string | null;
  /**
   * What an agent other than Pi does when it is asked over its link. With none, it needs no link.
   */
  can?: Verb[];
  /**
   * What differs from the commit that its work began at.
   */
  changes?: Changes | null;
  /**
   * Why that could not be counted, if the last try failed.
   */
  changes_unknown?: string | null;
  /**
   * The top folder of its git checkout.
   */
  checkout?: string | null;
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
   * The agents that other extensions run inside its process.
   */
  embedded?: EmbeddedAgent[];
  /**
   * Why the agent is about to end. A record that is left without this is of one that was killed.
   */
  exit?: Exit | null;
  /**
   * The release that the extension came with.
   */
  extension_version?: string | null;
  /**
   * The agent's folder does not answer, so `branch` and `changes` may be out of date. It is named in `problems`.
   */
  folder_hangs?: boolean;
  /**
   * The agent runs its commands in a sandbox of its own, which its process does not show.
   */
  has_own_sandbox?: boolean;
  /**
   * The agent was restored with more reach than it had, and takes no turn until a person agrees. Its `detail` says why.
   */
  held?: boolean;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * That checkout is a linked worktree.
   */
  in_worktree?: boolean;
  /**
   * The label that was generated for the session; it stands in for a name.
   */
  label?: string | null;
  /**
   * The latest run that ended.
   */
  last_run?: LastRun | null;
  /**
   * How `pictl new` started it; null for any other agent.
   */
  launch?: Launch1 | null;
  /**
   * Each private part of Pi that the extension found changed, with what is lost without it.
   */
  misfits?: {
    [k: string]: string;
  };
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
   * The agent's window is to be named after its session, by `name` or else `label`.
   */
  names_window?: boolean;
  /**
   * The work is done in a server that several terminals share. `pid` is the terminal's, or else the writer's. Its
   * suspension or end does not stop the work, and why it ends is not known.
   */
  on_shared_server?: boolean;
  /**
   * The agent that started this one; it still counts when the process has been reparented.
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
   * The agent's part in a profile.
   */
  profile?: Membership | null;
  /**
   * The name of the repository, else of the folder.
   */
  project?: string | null;
  /**
   * The id of its open question. With the reason `starting`, it asks whether to trust its folder.
   */
  question?: string | null;
  /**
   * How many prompts from outside are waiting for it.
   */
  queued?: number | null;
  /**
   * The detail of that.
   */
  reason?: Reason | null;
  /**
   * The name that each of pictl's commands and tools has instead, where the usual one was taken.
   */
  renamed?: {
    [k: string]: string;
  };
  /**
   * The name of the main repository, also in a linked worktree.
   */
  repo?: string | null;
  /**
   * Counts the writer's changes. Of a file and an `instances.report`, the higher one wins.
   */
  rev?: number;
  /**
   * The Rex block that it was started in.
   */
  rex?: RexPlace | null;
  /**
   * Where the session is, or will be, saved.
   */
  session_file?: string | null;
  /**
   * The session's id.
   */
  session_id?: string | null;
  /**
   * When its tools last gave any output, if that was over five minutes ago.
   */
  silent_since?: Timestamp | null;
  /**
   * The US dollars that this process has spent, over all its sessions. What a session cost before is not among them.
   */
  spent?: number | null;
  /**
   * Linux: field 22 of `/proc/self/stat`.
   */
  start_ticks?: KernelNumber | null;
  /**
   * Milliseconds since the epoch.
   */
  started_at: number;
  /**
   * What the agent is doing.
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
  /**
   * The row of the background agent that its terminal shows.
   */
  viewing?: InstanceId | null;
}
/**
 * Gives an agent a prompt, at most once. If the agent is at work, the prompt is queued.
 */
export interface SendMessage {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * Run the text as a slash command, template or skill, once the agent is idle. Only a person may. One that
   * the agent does not take from outside is refused. With `steer`, Pi takes it as if it were typed during a run:
   * a skill or a template joins that run, and so does text that names no command.
   */
  command?: boolean;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * Deliver it after the present tool calls, not after the answer.
   */
  steer?: boolean;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
  /**
   * Taken as it is, unless `command` is set.
   */
  text: string;
  /**
   * Ends that wait with the error `timeout`. The message stays where it is.
   */
  timeout_ms?: number | null;
  /**
   * Answer only when the receipt is final.
   */
  wait?: boolean;
}
/**
 * Lists the live agents, then sends `instances.changed` until `instances.unsubscribe` or the connection closes.
 */
export interface Subscribe {
  /**
   * Of the children, only the background agents of profiles.
   */
  agents?: boolean;
  /**
   * Agents that another agent started.
   */
  children?: boolean;
  /**
   * Each row then has only these keys and `id`, and is quicker to read. A key that no row has is ignored.
   */
  keys?: string[] | null;
  /**
   * Someone is looking: also poll for what raises no event, such as a renamed window.
   */
  live?: boolean;
  /**
   * Agents on other machines.
   */
  remote?: boolean;
}
/**
 * Withdraws the newest message that is still queued.
 */
export interface TakeBack {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * Ends this connection's subscriptions, if it has any. No `instances.changed` follows the answer.
 */
export interface Unsubscribe {}
/**
 * Asks whether a person is looking at an instance's pane.
 */
export interface IsViewed {
  /**
   * As for `instances.get`.
   */
  target: string;
}
/**
 * Answers with an agent's row as soon as it is in a wanted state, which may be at once.
 *
 * A settled agent is still waited for while it has a task that it has not begun, a queued message or working agents.
 */
export interface WaitUntil {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
  /**
   * Ends the wait with the error `timeout`.
   */
  timeout_ms?: number | null;
  /**
   * Any one will do. None means `idle`.
   */
  until?: StatusPattern[];
}
/**
 * Waits as `instances.wait` does, for several agents. Answers with one entry for each id, in their order.
 *
 * It takes ids, not targets, so that it means the same when it is repeated after a daemon restart.
 */
export interface WaitMany {
  /**
   * Answer when the wait for one of them has ended, not for all.
   */
  any?: boolean;
  /**
   * The end of the process will do too.
   */
  exited?: boolean;
  /**
   * Whole ids. One that no live agent has counts as exited.
   */
  ids: InstanceId[];
  /**
   * Answer after this long at the latest. That is no error: the late entries are `waiting`.
   */
  timeout_ms?: number | null;
  /**
   * Any one will do. None means `idle`, unless `exited` is set.
   */
  until?: StatusPattern[];
}
/**
 * How the wait for one agent stands.
 */
export interface Waited {
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The agent's row when that wait ended, or else the last one that was seen.
   */
  instance?: Instance | null;
  /**
   * Whether the wait for it has ended, and how.
   */
  outcome: "reached" | "exited" | "waiting";
  /**
   * What holds it up, if that is known.
   */
  waiting_on?: Pending | null;
}
/**
 * Puts an error that an agent's plugin has swallowed into the daemon's log. Long texts are cut, and errors beyond
 * 60 a minute are dropped.
 */
export interface LogError {
  /**
   * Which agent it is; Pi if absent.
   */
  agent?: AgentKind | null;
  error: SwallowedError;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
}
/**
 * The error.
 */
export interface SwallowedError {
  /**
   * What outside the plugin caused it, such as `ENOSPC` or a program's exit code. Absent for a fault of its own.
   */
  cause?: string | null;
  /**
   * The places in the code, innermost first.
   */
  frames: string[];
  /**
   * The error's class, such as `TypeError`.
   */
  kind: string;
  /**
   * What the plugin was doing, such as the name of an event.
   */
  place: string;
}
/**
 * Makes this connection the way to an instance. Only that instance's own process may, or for an
 * agent other than Pi, a child of it.
 */
export interface RegisterLink {
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
}
/**
 * For another machine's daemon: passes a callback to one of this machine's agents.
 */
export interface Relay {
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The callback's name.
   */
  method: string;
  /**
   * The method's parameters. An `expires_at` among them is replaced, because the two machines' clocks may differ.
   */
  params: {
    [k: string]: unknown;
  };
  /**
   * The request is safe to ask again, and may take as long as it likes.
   */
  repeatable: boolean;
}
/**
 * Is `refused` if an agent has started the caller, unless that agent vouches for it or the settings allow agents.
 */
export interface CheckPerson {}
/**
 * A caller that the daemon does not refuse.
 */
export interface Person {
  /**
   * An agent's own process has said that a person started the caller.
   */
  is_vouched_for: boolean;
}
/**
 * Says that a person has started a child of the caller, which must be an agent's own process.
 *
 * It holds until that child or the daemon ends, and not for what the child starts.
 */
export interface Vouch {
  /**
   * The child.
   */
  pid: number;
}
/**
 * Forgets the user's answers to whether the main conversation may go to other providers.
 */
export interface AskAgain {
  /**
   * The profile's name.
   */
  name: string;
}
/**
 * Does what `/complete` does in a window. The answer comes when the handoff is on the disk, which may take minutes.
 */
export interface Complete {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * Without this, a window that is working or has unsent text is `busy`.
   */
  force?: boolean;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * What a completed window has left.
 */
export interface Completed {
  /**
   * The window's queued prompts and its draft.
   */
  dropped: UnsentText[];
  /**
   * Null for a window that had no message.
   */
  handoff?: ListedHandoff | null;
}
/**
 * A handoff, and where it stands.
 */
export interface ListedHandoff {
  /**
   * The window was a background agent.
   */
  agent: boolean;
  /**
   * Who wrote it.
   */
  author: "window" | "owner" | "fallback";
  /**
   * What the window's conversation and its handoff have cost, in US dollars; absent if that is not known.
   */
  cost?: number | null;
  /**
   * The window's folder.
   */
  cwd: string;
  /**
   * The handoff is in an owner's session file.
   */
  delivered: boolean;
  /**
   * Milliseconds since the epoch.
   */
  ended_at: number;
  /**
   * The window's id.
   */
  id: string;
  /**
   * How the window ended.
   */
  outcome: "completed" | "interrupted";
  /**
   * The profile.
   */
  profile: string;
  /**
   * The words around what a search found in the transcript.
   */
  snippet?: string | null;
  /**
   * The window's first message.
   */
  task: string;
  /**
   * The handoff.
   */
  text: string;
  /**
   * The profile's copy of the window's session.
   */
  transcript?: string | null;
  /**
   * The format's version: 1.
   */
  v: number;
  /**
   * The task that the agent had as its own; absent if it had none.
   */
  work?: AgentWork | null;
}
/**
 * Makes a profile.
 */
export interface CreateProfile {
  /**
   * Up to 64 letters, digits, `-`, `_` and `.`, starting with a letter or digit.
   */
  name: string;
}
/**
 * A profile as it stands.
 */
export interface Profile {
  /**
   * The main conversation.
   */
  main?: Conversation | null;
  /**
   * The profile's name.
   */
  name: string;
  /**
   * The Pi that has the lease.
   */
  owner?: InstanceId | null;
  /**
   * How many messages and handoffs have not been delivered.
   */
  pending: number;
  /**
   * The profile's windows and background agents.
   */
  windows: OpenWindow[];
}
/**
 * Lists handoffs, newest first.
 */
export interface ListHandoffs {
  /**
   * Only those whose id starts with this.
   */
  id?: string | null;
  /**
   * At most this many.
   */
  limit?: number | null;
  /**
   * The profile whose handoffs are listed; by default all.
   */
  profile?: string | null;
  /**
   * Only those with this text, in any case, in the handoff or in what was said in its transcript.
   */
  search?: string | null;
}
/**
 * Lists the profiles, by name.
 */
export interface ListProfiles {
  /**
   * Only this one; `not_found` if there is none.
   */
  name?: string | null;
}
/**
 * Deletes a profile with its handoffs and transcripts. `busy` while it has an owner, a window or pending mail.
 */
export interface RemoveProfile {
  /**
   * The profile's name.
   */
  name: string;
}
/**
 * Sends a message, exactly once. The answer comes when it is on the disk.
 */
export interface Tell {
  /**
   * The Pi in whose tool the caller runs. The reader is told that the message is that Pi's, and not a person's.
   */
  from?: InstanceId | null;
  /**
   * Random, and the sender's choice: a request with the same id is the same message, so it is safe to repeat.
   */
  id?: MessageId | null;
  /**
   * The profile.
   */
  profile: string;
  /**
   * At most 1 MiB.
   */
  text: string;
  /**
   * A window's id or its row's, or the start of either; by default the message is for the owner, or for the next one.
   */
  to?: ProfileWindowId | null;
}
/**
 * A message that will not be lost.
 */
export interface Accepted {
  /**
   * The message's reader is running now.
   */
  connected: boolean;
  /**
   * The message's id.
   */
  id: string;
}
/**
 * Deletes an entry, and nothing else.
 */
export interface ForgetEntry {
  /**
   * The entry's key, or its start.
   */
  key: string;
}
/**
 * An entry, and where it stands.
 */
export interface Restorable {
  /**
   * Which agent it is; Pi if absent.
   */
  agent?: AgentKind | null;
  /**
   * Pi's agent directory.
   */
  agent_dir: string;
  /**
   * The last try at bringing it back.
   */
  attempt?: Attempt | null;
  /**
   * How Pi was invoked: its runtime and its script, or its binary.
   */
  command: string[];
  /**
   * The agent's folder.
   */
  cwd: string;
  /**
   * The options that restrict or extend it, and any that its own restore left out unasked.
   */
  flags: string[];
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  instance: string;
  /**
   * A person gave that name. Pi's own file tells that, so a Pi leaves this out.
   */
  is_named?: boolean;
  /**
   * Names the entry.
   */
  key: string;
  /**
   * What `pictl new` did for it.
   */
  launch?: Launch1 | null;
  /**
   * The session's name, or label.
   */
  name?: string | null;
  /**
   * Why the agent cannot come back as things are.
   */
  obstacle?: string | null;
  /**
   * The agent owned a profile, and so comes back before the windows.
   */
  owner?: boolean;
  /**
   * What the agent could reach. Without this, only a Pi's provider is checked.
   */
  reach?: Reach | null;
  /**
   * The agent whose place it took, if it was itself restored.
   */
  restored_from?: InstanceId | null;
  /**
   * The agent's Rex block.
   */
  rex?: RexPlace | null;
  /**
   * Milliseconds since the epoch.
   */
  saved_at: number;
  /**
   * The names of the options that are not in `flags`, because their values may be secrets.
   */
  secret_flags?: string[];
  /**
   * The session directory that the environment named.
   */
  session_dir?: string | null;
  /**
   * The conversation. It is empty for an agent that keeps no file for each.
   */
  session_file: string;
  /**
   * What another agent calls the conversation.
   */
  session_id?: string | null;
  /**
   * Where the entry stands.
   */
  state: "interrupted" | "closed" | "pending" | "elsewhere" | "live";
  /**
   * The agent's pane.
   */
  tmux?: TmuxPlace | null;
  /**
   * What the agent had not finished.
   */
  unfinished?: Unfinished | null;
  /**
   * The names of another agent's options that are not in `flags`, because they are not known to be safe.
   */
  unsafe_flags?: string[];
  /**
   * The format's version: 1.
   */
  v: number;
}
/**
 * Gives one entry, without reading the others.
 */
export interface GetEntry {
  /**
   * The entry's key, or its start.
   */
  key: string;
}
/**
 * Lists the entries, in the order in which to bring them back.
 */
export interface ListRestorable {}
/**
 * Ends what the caller's parent has taken, for a shell that lives on after the agent that it started.
 */
export interface ReleaseEntry {
  /**
   * The entry's key, or its start.
   */
  key: string;
}
/**
 * Claims an entry's session for the calling process, which is then to become that agent. `busy` if it is live,
 * elsewhere, or pending for another process.
 */
export interface TakeEntry {
  /**
   * As in `sessions.claim`.
   */
  for_parent?: boolean;
  /**
   * The entry's key, or its start.
   */
  key: string;
}
/**
 * Asks where the daemon looks for programs. A command that came over ssh finds tmux there.
 */
export interface GetSearchPath {}
/**
 * Where the daemon looks for programs.
 */
export interface SearchPath {
  /**
   * The host's `PATH`.
   */
  path: string;
}
/**
 * Ends the caller's window as completed. Safe to repeat.
 */
export interface CompleteWindow {
  /**
   * The profile.
   */
  profile: string;
  /**
   * The handoff; null if the window could not write one.
   */
  text?: string | null;
  /**
   * Names a window or a background agent of a profile. Opaque.
   */
  window: string;
}
/**
 * Gives up the caller's lease, and hands off its window as interrupted.
 */
export interface LeaveProfile {
  /**
   * The profile.
   */
  profile: string;
}
/**
 * Makes the caller a profile's owner, or allows it to be a window. `busy` has `data.joinable`.
 */
export interface OpenProfile {
  /**
   * What the member is to be.
   */
  connect: "auto" | "join" | "off" | "rejoin";
  /**
   * The conversation's folder.
   */
  cwd: string;
  /**
   * For `-p` and `--mode json`: the window that it is even with the lease.
   */
  headless?: Window | null;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  instance: string;
  /**
   * The profile.
   */
  profile: string;
  /**
   * Null under `--no-session`.
   */
  session_file?: string | null;
}
/**
 * A window: a Pi that works in its own conversation, and ends with a handoff to the owner.
 */
export interface Window {
  /**
   * The window is a background agent.
   */
  agent?: boolean;
  /**
   * The window's parent counts on a report, and so is woken however it ends. An agent that is being stopped clears this.
   */
  awaited?: boolean;
  /**
   * How long its session file was when it opened. What came before is not its transcript.
   */
  from?: number;
  /**
   * Names a window or a background agent of a profile. Opaque.
   */
  id: string;
  /**
   * The window that started this agent, and gets its handoff. Absent if the owner did.
   */
  parent?: ProfileWindowId | null;
  /**
   * The window's first message.
   */
  task?: string | null;
  /**
   * The task that was made for this agent.
   */
  work?: AgentWork | null;
}
/**
 * What the caller has become.
 */
export interface OpenedProfile {
  /**
   * The main conversation.
   */
  main?: Conversation | null;
  /**
   * The member has the lease.
   */
  owner: boolean;
}
/**
 * Stores the user's answer to whether the main conversation may go to a provider.
 */
export interface ShareMain {
  /**
   * The answer.
   */
  is_allowed: boolean;
  /**
   * The profile.
   */
  profile: string;
  /**
   * A digest of the provider's name, address and agent directory.
   */
  provider: string;
}
/**
 * Gives an unwritten handoff its text, and lets it be delivered.
 */
export interface SummariseHandoff {
  /**
   * What writing it has cost, in US dollars.
   */
  cost?: number | null;
  /**
   * The handoff.
   */
  id: string;
  /**
   * The profile.
   */
  profile: string;
  /**
   * The state of the task that the agent had as its own.
   */
  state?: TaskState | null;
  /**
   * Null if that failed, and the fallback is to stand.
   */
  text?: string | null;
}
/**
 * Says how the caller stands, and fetches its mail. Safe to repeat, and the only way to change a window or the main conversation.
 */
export interface SyncProfile {
  /**
   * The conversation's folder.
   */
  cwd: string;
  /**
   * The mail that it has already.
   */
  have: MailId[];
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  instance: string;
  /**
   * The profile.
   */
  profile: string;
  /**
   * Null under `--no-session`.
   */
  session_file?: string | null;
  /**
   * The window that it is. Any other of its windows is handed off as interrupted.
   */
  window?: Window | null;
}
/**
 * What there is for the caller.
 */
export interface SyncedProfile {
  /**
   * The profile has an owner that takes mail.
   */
  connected: boolean;
  /**
   * To be added to the session, in this order, each as a `custom_message` with `details.id`.
   */
  mail: Mail[];
  main: MainAccess;
  /**
   * The caller has the lease.
   */
  owner: boolean;
  /**
   * The next of the caller's handoffs to summarise.
   */
  unwritten?: ListedHandoff | null;
  /**
   * The latest handoffs, for the system prompt.
   */
  view: string;
  /**
   * Mail that will wake the caller is held back for a summary.
   */
  wakes_later?: boolean;
}
/**
 * A message or a handoff, as the text to add to the session.
 */
export interface Mail {
  /**
   * The mail's id.
   */
  id: string;
  /**
   * Milliseconds since the epoch.
   */
  queued_at: number;
  /**
   * What the mail says.
   */
  text: string;
  /**
   * The mail starts a turn.
   */
  wake: boolean;
}
/**
 * How the caller may read the main conversation.
 */
export interface MainAccess {
  /**
   * As in `profile.json`.
   */
  providers: {
    [k: string]: boolean;
  };
  /**
   * Null if there is none, or it is not saved.
   */
  session_file?: string | null;
  /**
   * The setting `profiles.view_tokens`.
   */
  view_tokens: number;
}
/**
 * Reserves a session for the calling process, until a Pi has it open, the caller dies, or 30 seconds pass.
 */
export interface ClaimSession {
  /**
   * Where pi-fast-resume's records may be; by default `~/.pi/agent`.
   */
  agent_dir?: string | null;
  /**
   * The claim is for the caller's parent: a shell that is about to start the agent.
   */
  for_parent?: boolean;
  /**
   * The file, by any of its names.
   */
  path: string;
}
/**
 * Of several claims at once, exactly one has no holder.
 */
export interface Claim {
  /**
   * Who has the session instead. Null if the claim was granted.
   */
  holder?: Holder | null;
}
/**
 * The same for an agent that knows a session by its id. `busy` if another process has it, or has claimed it.
 */
export interface ClaimSessionId {
  /**
   * Whose conversation it is.
   */
  agent: string;
  /**
   * The claim is for the caller's parent: a shell that is about to start the agent.
   */
  for_parent?: boolean;
  /**
   * What that agent calls it.
   */
  id: string;
}
/**
 * Deletes those of the trees that are still as they were shown, and still free.
 */
export interface CleanTrees {
  /**
   * Pi's agent directory; by default `~/.pi/agent`.
   */
  agent_dir?: string | null;
  /**
   * The project: a folder's real path.
   */
  cwd: string;
  /**
   * The other agents whose sessions are listed and found too. No other method looks at them.
   */
  places?: {
    [k: string]: string;
  } | null;
  /**
   * Where sessions are, if not in the agent directory's folder for this project.
   */
  session_dir?: string | null;
  /**
   * As `sessions.trees` gave them.
   */
  trees: Tree[];
}
/**
 * A folder that is named after a session and holds its subagents' runs.
 */
export interface Tree {
  /**
   * The size of all its files.
   */
  bytes: number;
  /**
   * Milliseconds since the epoch.
   */
  modified: number;
  /**
   * The folder.
   */
  path: string;
  /**
   * How many subagents' sessions it has: each `session.jsonl`, and those in `forks`.
   */
  runs: number;
}
/**
 * What goes, or went, and what stays.
 */
export interface Trees {
  /**
   * Left alone.
   */
  kept: Kept[];
  /**
   * To be deleted, or deleted.
   */
  trees: Tree[];
}
/**
 * Something that is left alone.
 */
export interface Kept {
  /**
   * The folder or file.
   */
  path: string;
  /**
   * The reason, for a person.
   */
  reason: string;
}
/**
 * Finds the one valid session that a word names.
 */
export interface FindSession {
  /**
   * With this, `session` is the whole id of one of that agent's, which need not be listed. Not for Pi.
   */
  agent?: AgentKind | null;
  /**
   * Pi's agent directory; by default `~/.pi/agent`.
   */
  agent_dir?: string | null;
  /**
   * The project: a folder's real path.
   */
  cwd: string;
  /**
   * The other agents whose sessions are listed and found too. No other method looks at them.
   */
  places?: {
    [k: string]: string;
  } | null;
  /**
   * An absolute path; a rank in this project, of up to three digits; or an id, its start or a whole name, in any project.
   */
  session: string;
  /**
   * Where sessions are, if not in the agent directory's folder for this project.
   */
  session_dir?: string | null;
}
/**
 * Lists saved sessions, last changed first.
 */
export interface ListSessions {
  /**
   * Only this agent's.
   */
  agent?: AgentKind | null;
  /**
   * Pi's agent directory; by default `~/.pi/agent`.
   */
  agent_dir?: string | null;
  /**
   * The sessions of every project.
   */
  all?: boolean;
  /**
   * Only those after the page that gave this.
   */
  cursor?: string | null;
  /**
   * The project: a folder's real path.
   */
  cwd: string;
  /**
   * At most this many; by default 20.
   */
  limit?: number | null;
  /**
   * More projects to list with `cwd`, such as its repository's worktrees.
   */
  other_cwds?: string[] | null;
  /**
   * The other agents whose sessions are listed and found too. No other method looks at them.
   */
  places?: {
    [k: string]: string;
  } | null;
  /**
   * Only those with this text, in any case, in their name or in what the user or the model said.
   */
  search?: string | null;
  /**
   * Where sessions are, if not in the agent directory's folder for this project.
   */
  session_dir?: string | null;
  /**
   * Only those that changed at or after this.
   */
  since?: Timestamp | null;
  /**
   * Only those with all of these words, each anywhere in a name or in what was said. Double quotes make a phrase.
   */
  words?: string | null;
}
/**
 * The first sessions of a list.
 */
export interface SessionPage {
  /**
   * With `more`: send it with the same request for the next page. Opaque.
   */
  cursor?: string | null;
  /**
   * A higher limit would give more.
   */
  more: boolean;
  /**
   * What has been passed over, and why.
   */
  problems?: string[];
  /**
   * Last changed first.
   */
  sessions: SavedSession[];
  /**
   * The request's `words`, split into words and phrases.
   */
  words: string[];
}
/**
 * Reads the settings of `/rs`, after writing to `config.toml` those that are given, clamped.
 */
export interface SetPaging {
  /**
   * Where pi-fast-resume's settings may be.
   */
  agent_dir?: string | null;
  /**
   * As in `[sessions]`.
   */
  days?: number | null;
  /**
   * As in `[sessions]`.
   */
  page?: number | null;
}
/**
 * The settings of `/rs`.
 */
export interface Paging {
  /**
   * Days of the first tier; 0 for no limit.
   */
  days: number;
  /**
   * Sessions a page.
   */
  page: number;
}
/**
 * Chooses a session of this project that no Pi has open, and claims it. `not_found` if there is none.
 */
export interface PickSession {
  /**
   * Pi's agent directory; by default `~/.pi/agent`.
   */
  agent_dir?: string | null;
  /**
   * Which one.
   */
  choice: "latest" | "second_latest" | "older" | "newer";
  /**
   * The caller's own session file, which is never chosen. One that is not saved yet counts as the newest.
   */
  current?: string | null;
  /**
   * The project: a folder's real path.
   */
  cwd: string;
  /**
   * The other agents whose sessions are listed and found too. No other method looks at them.
   */
  places?: {
    [k: string]: string;
  } | null;
  /**
   * Where sessions are, if not in the agent directory's folder for this project.
   */
  session_dir?: string | null;
}
/**
 * A session that is now the caller's to open.
 */
export interface Picked {
  /**
   * The session's place among the project's sessions, from 1, in the order of the choice.
   */
  position: number;
  session: SavedSession1;
  /**
   * How many those are.
   */
  total: number;
}
/**
 * One session. What cannot be read is null.
 */
export interface SavedSession1 {
  /**
   * Whose conversation it is.
   */
  agent?: string;
  /**
   * The next major release has yet to take over the sessions of that one, which it does at its first start.
   */
  awaits_takeover?: boolean;
  /**
   * The project in its header.
   */
  cwd?: string | null;
  /**
   * The start of the user's first message.
   */
  first_message?: string | null;
  /**
   * Why the session cannot be resumed.
   */
  flaw?: (Damage & Damage1) | null;
  /**
   * The agent that has it open, as a target: its id, or its pid if it has no row yet.
   */
  held_by?: InstanceId | null;
  /**
   * The id in its header.
   */
  id?: string | null;
  /**
   * The label that was generated for it.
   */
  label?: string | null;
  /**
   * Milliseconds since the epoch.
   */
  modified: number;
  /**
   * The latest name that it was given.
   */
  name?: string | null;
  /**
   * The file. All of OpenCode's sessions are in one.
   */
  path: string;
  /**
   * The only major release of its agent that has it.
   */
  release?: number | null;
  /**
   * In bytes; 0 if it has no file of its own.
   */
  size: number;
  /**
   * The words around what a search found.
   */
  snippet?: string | null;
}
/**
 * Reads the end of a saved conversation, on the branch that its agent would open.
 */
export interface PreviewSession {
  /**
   * By default Pi.
   */
  agent?: AgentKind | null;
  /**
   * Needed if the file has several sessions.
   */
  id?: string | null;
  /**
   * The file.
   */
  path: string;
}
/**
 * The end of a saved conversation.
 */
export interface SessionPreview {
  /**
   * Up to 30, oldest first. Tool calls, their output and thinking are left out.
   */
  messages: SavedMessage[];
}
/**
 * What the user or the model said.
 */
export interface SavedMessage {
  /**
   * Who said it.
   */
  role: "user" | "assistant" | "tool" | "note";
  /**
   * Of a long text, `…` and its last 32 KiB.
   */
  text: string;
}
/**
 * Ends the calling process's claims.
 */
export interface ReleaseSession {}
/**
 * Moves the forks that old releases of pi-subagents left among the sessions to `<parent>/forks/`.
 */
export interface TidyForks {
  /**
   * Pi's agent directory; by default `~/.pi/agent`.
   */
  agent_dir?: string | null;
  /**
   * The project: a folder's real path.
   */
  cwd: string;
  /**
   * Only say what would move.
   */
  dry_run?: boolean;
  /**
   * Do nothing unless `sessions.tidy_legacy_forks` is set.
   */
  if_enabled?: boolean;
  /**
   * Move no others than these.
   */
  only?: string[] | null;
  /**
   * The other agents whose sessions are listed and found too. No other method looks at them.
   */
  places?: {
    [k: string]: string;
  } | null;
  /**
   * Where sessions are, if not in the agent directory's folder for this project.
   */
  session_dir?: string | null;
}
/**
 * What moves, or moved.
 */
export interface Tidied {
  /**
   * Forks that could not be moved.
   */
  kept: Kept[];
  /**
   * The files, by their old paths.
   */
  moved: string[];
}
/**
 * Shows which subagent trees of a project could be deleted. `refused` while a Pi there cannot say what it has open.
 */
export interface ListTrees {
  /**
   * Pi's agent directory; by default `~/.pi/agent`.
   */
  agent_dir?: string | null;
  /**
   * The project: a folder's real path.
   */
  cwd: string;
  /**
   * The other agents whose sessions are listed and found too. No other method looks at them.
   */
  places?: {
    [k: string]: string;
  } | null;
  /**
   * Where sessions are, if not in the agent directory's folder for this project.
   */
  session_dir?: string | null;
}
/**
 * Reads the settings in force, with their defaults.
 */
export interface GetSettings {}
/**
 * Closes a task's agents and removes its worktree, with the checks of `instances.close`.
 */
export interface CloseTask {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The ignored files that may be deleted, as a dry run listed them.
   */
  delete_ignored?: string[];
  /**
   * The branch and the worktree may be deleted even if pictl did not make them.
   */
  delete_users_own?: boolean;
  /**
   * Only make the checks, and say what has to be agreed to.
   */
  dry_run?: boolean;
  /**
   * As in `instances.close`.
   */
  force?: boolean;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * What becomes of the branch and the work.
   */
  how?: "worktree" | "landed" | "discard";
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * What became of a task, or after a dry run, what would.
 */
export interface ClosedTask {
  /**
   * Its agents.
   */
  agents: Closed[];
  /**
   * The last task of its name that was discarded before it, which only this id now names.
   */
  earlier?: TaskId | null;
  /**
   * Why some of what was asked has not been done.
   */
  error?: RpcError | null;
  /**
   * Names a task, whatever its branch is renamed to. Opaque.
   */
  id: string;
  /**
   * The ignored files in that, by their whole paths. A folder ends with a slash.
   */
  ignored: string[];
  /**
   * Where the saved conversations that were in the worktree have been moved to.
   */
  moved: string[];
  /**
   * Its branch.
   */
  name: string;
  /**
   * What is to be deleted, and pictl did not make, such as `the branch fix`.
   */
  users_own: string[];
  /**
   * The top folder of its worktree, if it had one.
   */
  worktree?: string | null;
}
/**
 * As `instances.diff`, for a task. The answer's `id` is the task's.
 */
export interface GetTaskDiff {
  /**
   * The whole branch, with what is otherwise left out as not the instance's work.
   */
  all?: boolean;
  /**
   * Fill `files` instead of `text`. Then `max_bytes` leaves out the hunks of the largest files, and no file.
   */
  by_file?: boolean;
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * Add git's colours, and replace every other control character but line feeds and tabs.
   */
  colour?: boolean;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * Leave out the lines beyond this size. The most, and the default, is 6 MiB.
   */
  max_bytes?: number | null;
  /**
   * For a quick first look, read no more of the checkout's files than this. `truncated` says if there are more.
   */
  max_files?: number | null;
  /**
   * Only these files or folders, from the checkout's top. Each is a pathspec of git's, or a name in double quotes.
   */
  paths?: string[];
  /**
   * Only a line for each file, as `git diff --stat` gives.
   */
  stat?: boolean;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
  /**
   * With `by_file`, give the hunks of generated and huge files too.
   */
  unfold?: boolean;
  /**
   * Give all of each file's unchanged lines, and not only three around each change.
   */
  whole_files?: boolean;
  /**
   * The columns that those lines may take.
   */
  width?: number | null;
}
/**
 * Finds the one task that a target names.
 */
export interface GetTask {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * If no lasting task has the name, the last one that had it will do.
   */
  or_ended?: boolean;
  /**
   * Its files are not looked at, so `state` is that of its commits, and `changes` and `conflicts` are null.
   */
  quick?: boolean;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * A task, as it is listed. What is not known is null.
 */
export interface Task {
  /**
   * The branch that it lands on, or the commit that it started from if no branch is known.
   */
  base: string;
  /**
   * How many commits the base has that the task lacks.
   */
  behind?: number | null;
  /**
   * What it has changed, committed or not.
   */
  changes?: Changes | null;
  /**
   * What the work would conflict with, uncommitted work included.
   */
  conflicts?: Conflict[] | null;
  /**
   * What its conversations have cost, in US dollars.
   */
  cost?: number | null;
  /**
   * How the task was cleared away; absent while it lasts.
   */
  ended?: Ending | null;
  /**
   * The top folder of its worktree; null if that has been removed.
   */
  folder?: string | null;
  /**
   * The machine that it is on; absent for this one.
   */
  host?: string | null;
  /**
   * Names a task, whatever its branch is renamed to. Opaque.
   */
  id: string;
  /**
   * Its live agents.
   */
  instances: InstanceId[];
  /**
   * The top folder of that repository's main checkout.
   */
  main_checkout: string;
  /**
   * The task's branch.
   */
  name: string;
  /**
   * What git has left unfinished in its worktree, such as `rebase`; absent if nothing.
   */
  operation?: string | null;
  /**
   * The first of its ten ports.
   */
  port: number;
  /**
   * The pull request that `pictl land --pr` opened.
   */
  pull_request?: PullRequest | null;
  /**
   * The name of its repository.
   */
  repo: string;
  /**
   * How far the work has come.
   */
  state: "preparing" | "empty" | "uncommitted" | "committed" | "landed" | "unknown";
  /**
   * Why the state or the conflicts are not known; absent if they are.
   */
  unknown?: string | null;
}
/**
 * Lists the tasks as git says that they stand now.
 */
export interface ListTasks {
  /**
   * Only those of the repository that this folder is in. Outside any, or without it, those of all.
   */
  folder?: string | null;
  /**
   * When those of all repositories are listed, other machines' are too.
   */
  remote?: boolean;
}
/**
 * The tasks at one moment.
 */
export interface TaskList {
  /**
   * What may make the list incomplete.
   */
  problems: Problem[];
  /**
   * By repository, and the oldest first.
   */
  tasks: Task[];
}
/**
 * Makes a linked worktree's branch a task, if it can be one, or brings a task that has ended back.
 */
export interface OpenTask {
  /**
   * Replaces the base.
   */
  base?: string | null;
  /**
   * The worktree's top folder.
   */
  folder?: string;
  /**
   * The caller has just made the branch.
   */
  made_branch?: boolean;
  /**
   * The caller has just made the worktree.
   */
  made_folder?: boolean;
  /**
   * The task that the caller has brought back, with all that was kept of it.
   */
  resumed?: TaskId | null;
  /**
   * The caller's variables that choose its git.
   */
  variables?: {
    [k: string]: string;
  };
}
/**
 * As `instances.read`, from the saved file of a task's latest conversation.
 */
export interface ReadTask {
  /**
   * The tmux client to move, by `#{client_name}`.
   */
  client?: string | null;
  /**
   * The caller's folder, in whose repository a task's name is tried first.
   */
  from_folder?: string | null;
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
   * How many messages to give. Without it, the last answer alone.
   */
  last?: number | null;
  /**
   * Where the caller's agents keep their sessions; by default, where they did at their set-up.
   */
  places?: {
    [k: string]: string;
  } | null;
  /**
   * An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
   * text must be a whole name.
   */
  target: string;
}
/**
 * Tells the daemon what `pictl land` has done to a task of this machine.
 */
export interface RecordTask {
  /**
   * The base that it has been given.
   */
  base?: string | null;
  /**
   * Names a task, whatever its branch is renamed to. Opaque.
   */
  id: string;
  /**
   * What has landed.
   */
  landed?: LandedWork | null;
  /**
   * The pull request that has been opened.
   */
  pull_request?: PullRequest | null;
}
/**
 * Names a Pi's window and its tmux session. A name that a person chose is never replaced.
 */
export interface NameInTmux {
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The session's new name. Only a session's oldest window names it, and a name that is taken gets a number.
   */
  session: string;
  /**
   * The window's new name, unless the Pi has a name. A window that has another Pi in it keeps its name.
   */
  window?: string | null;
}
/**
 * Makes the daemon keep `@pictl_mark` and `@pictl_status` up to date on the servers where `@pictl` is `on`.
 */
export interface UpdateTmuxStatus {}
/**
 * Gives the counts for a status line, such as `?1 ▸3`, of the rows as they stand. It asks nothing of tmux.
 */
export interface GetCountsView {
  /**
   * Of the children, only the background agents of profiles.
   */
  agents?: boolean;
  /**
   * Agents that another agent started.
   */
  children?: boolean;
  /**
   * Agents on other machines.
   */
  remote?: boolean;
}
/**
 * A part of a line. It holds no control character.
 */
export interface Piece {
  /**
   * Whether the piece stands out; absent if not.
   */
  bold?: boolean;
  /**
   * What the piece means, which decides its colour.
   */
  role: "muted" | "accent" | "success" | "warning" | "error" | "stopped" | "chosen" | "plain";
  /**
   * What to draw.
   */
  text: string;
}
/**
 * Gives the history as lines. Ask again after each `instances.changed`.
 */
export interface GetHistoryView {
  /**
   * What happened on other machines too.
   */
  remote?: boolean;
  /**
   * Only what happened at most this long ago. Without it, all that is kept.
   */
  since_ms?: number | null;
  /**
   * The columns that a line may take. Without it, nothing is cut.
   */
  width?: number | null;
}
/**
 * The history, ready to draw.
 */
export interface HistoryView {
  /**
   * What to say if there are no lines.
   */
  empty: string;
  /**
   * The newest 500 entries, newest first, and then a line that counts the rest.
   */
  lines: Piece[][];
  /**
   * What may make the history incomplete.
   */
  problems: Problem[];
  /**
   * When to ask again even though nothing has changed, because an age will have.
   */
  refresh_ms: number;
  /**
   * The total cost and the counts of all the entries, such as `$4.20 in 9h  1 died  12 finished`.
   */
  summary: Piece[];
}
/**
 * Gives a dashboard's commands with their keys, as the settings have them, in the order of its menu.
 *
 * Outside the menu, a letter or a digit is the filter's, and so is any other character once the filter has text.
 */
export interface ListKeys {}
/**
 * A command with the keys that give it.
 */
export interface Binding {
  /**
   * The command's name in the settings.
   */
  command: (
    | "open"
    | "reply"
    | "slash_command"
    | "new"
    | "retry"
    | "review"
    | "land"
    | "discard"
    | "close"
    | "complete"
    | "interrupt"
    | "continue"
    | "rename"
    | "unread"
    | "mute"
    | "path"
    | "clear_landed"
    | "mark"
    | "mark_all"
    | "next_in_need"
    | "up"
    | "down"
    | "scroll_up"
    | "scroll_down"
    | "page_up"
    | "page_down"
    | "answer_start"
    | "full_screen"
    | "group"
    | "sort"
    | "next_tab"
    | "previous_tab"
    | "menu"
  ) &
    string;
  /**
   * What the command does, for the menu.
   */
  help: string;
  /**
   * The keys, such as `ctrl+q` or `q`. A hint shows the first.
   */
  keys: string[];
}
/**
 * Lists the rows with their cells and actions. Ask again after each `instances.changed`.
 */
export interface ListViews {
  /**
   * Of the children, only the background agents of profiles.
   */
  agents?: boolean;
  /**
   * Agents that another agent started.
   */
  children?: boolean;
  /**
   * Keeps the rows that have all these words, with the best match first.
   */
  filter?: string;
  /**
   * Sorts the rows by repository, unless they are filtered.
   */
  grouped?: boolean;
  /**
   * The last answer's `order`, so that no row moves under the cursor. Without it, the most urgent come first.
   */
  order?: InstanceId[];
  /**
   * Agents on other machines.
   */
  remote?: boolean;
  /**
   * The row under the cursor, which stays even if it no longer matches.
   */
  selected?: InstanceId | null;
  /**
   * The columns that a row's `line` may take. Without it, nothing is cut.
   */
  width?: number | null;
}
/**
 * A list, ready to draw.
 */
export interface ListView {
  /**
   * The actions that work with no row selected.
   */
  actions: Offer[];
  /**
   * What to say if there are no rows.
   */
  empty: string;
  /**
   * What to pass as `order` next time.
   */
  order: InstanceId[];
  /**
   * What may make the list incomplete.
   */
  problems: Problem[];
  /**
   * When to ask again even though nothing has changed, because an age will have.
   */
  refresh_ms: number;
  /**
   * The rows in the order to draw them, each child below its parent.
   */
  rows: RowView[];
  /**
   * The counts in words, such as `? 1 asking  ▸ 3 working`.
   */
  summary: Piece[];
  timing: Timing;
}
/**
 * An action, as one row offers it.
 */
export interface Offer {
  /**
   * The action's name.
   */
  action: string;
  /**
   * What is known already. Send it back with the new answers.
   */
  answers: {
    [k: string]: string;
  };
  /**
   * What to ask for. Any after the first is a field of its form.
   */
  asks: Ask[];
  /**
   * Who carries it out.
   */
  by: "daemon" | "pictl" | "front_end";
  /**
   * The command that gives it in a dashboard. `views.keys` has each command's keys.
   */
  command?: (ListCommand & ListCommand1) | null;
  /**
   * The name under which its unsent text is kept; absent if none is.
   */
  draft?: string | null;
  /**
   * Whether its key is ignored just after the row's question has changed, since it may have been meant for the old one.
   */
  is_guarded: boolean;
  /**
   * A word or two for it.
   */
  label: string;
  /**
   * Whether a consent may follow. Until the next step comes, take no key but the one for leaving.
   */
  may_ask: boolean;
  /**
   * What to show while it runs, if it takes long.
   */
  progress?: string | null;
  /**
   * Why the action does not work on this row. Leave it out of hints, and say this if its key is pressed.
   */
  refusal?: string | null;
}
/**
 * One row, ready to draw.
 */
export interface RowView {
  /**
   * What can be done with the row, most used first.
   */
  actions: Offer[];
  cells: Cells;
  /**
   * How many rows it is under.
   */
  depth: number;
  instance: Instance2;
  /**
   * The whole row, with its columns aligned to those of the others.
   */
  line: Piece[];
  /**
   * Whether the key for the next row in need stops here.
   */
  needs_you: boolean;
  /**
   * Names the question that it asks. When this changes, ignore keys as `timing` says.
   */
  question_key?: string | null;
}
/**
 * The row's parts, for a front end with a layout of its own.
 */
export interface Cells {
  /**
   * The lines that it has added and removed.
   */
  changes: Piece[];
  /**
   * What its session has cost, if the setting `list.cost` is on.
   */
  cost?: Piece[];
  /**
   * Why the agent needs you, or what it is doing.
   */
  detail: Piece[];
  /**
   * The agent's place, context, cost, model and folder.
   */
  facts: Piece[];
  /**
   * One character for the agent's state.
   */
  mark: Piece[];
  /**
   * The agent's repository, branch and name.
   */
  task: Piece[];
  /**
   * Where the work of its task stands.
   */
  work: Piece[];
}
/**
 * A live agent. What is not known is null.
 */
export interface Instance2 {
  /**
   * Which agent it is.
   */
  agent?: string;
  /**
   * The child whose question that is; absent if it is the agent's own.
   */
  asker?: InstanceId | null;
  /**
   * Why the agent needs a person.
   */
  attention?: Attention | null;
  /**
   * The git branch, or the commit when detached.
   */
  branch?: string | null;
  /**
   * What works on it.
   */
  can?: Verb[];
  /**
   * What differs from the commit that its work began at.
   */
  changes?: Changes | null;
  /**
   * Why that could not be counted; absent unless the last try failed.
   */
  changes_unknown?: string | null;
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
   * Why the agent needs you, or what it is doing, in one line. It is never stored.
   */
  detail?: string | null;
  /**
   * The agents that other extensions run inside its process.
   */
  embedded?: EmbeddedAgent[];
  /**
   * The release that its extension came with.
   */
  extension_version?: string | null;
  /**
   * `name` is a generated label; absent otherwise.
   */
  has_label?: boolean;
  /**
   * The agent was restored with more reach than it had, and takes no turn until a person agrees. `detail` says why.
   */
  held?: boolean;
  /**
   * The machine that it runs on; absent for this one.
   */
  host?: string | null;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The latest run that ended.
   */
  last_run?: LastRun | null;
  /**
   * How `pictl new` started it; null for any other agent.
   */
  launch?: Launch1 | null;
  /**
   * Each private part of Pi that the extension found changed, with what is lost without it.
   */
  misfits?: {
    [k: string]: string;
  };
  /**
   * How Pi was started.
   */
  mode?: Mode | null;
  /**
   * `provider/model`.
   */
  model?: string | null;
  /**
   * Notifications and `instances.next` pass it by, and its children too.
   */
  muted?: boolean;
  /**
   * The session's name, else the label that was generated for it.
   */
  name?: string | null;
  /**
   * The agent that started this one.
   */
  parent?: InstanceId | null;
  /**
   * The process, as the daemon's machine numbers it.
   */
  pid: number;
  /**
   * The agent's part in a profile; absent if it has none.
   */
  profile?: Membership | null;
  /**
   * The name of the repository, else of the folder.
   */
  project?: string | null;
  /**
   * The `id` of its open question, or of a child's.
   */
  question?: string | null;
  /**
   * The detail of that.
   */
  reason?: Reason | null;
  /**
   * The name that each of pictl's commands and tools has instead, where the usual one was taken.
   */
  renamed?: {
    [k: string]: string;
  };
  /**
   * The name of the main repository, also in a linked worktree.
   */
  repo?: string | null;
  /**
   * The agent's block; absent outside Rex.
   */
  rex?: RexPlace | null;
  /**
   * Where the session is, or will be, saved.
   */
  session_file?: string | null;
  /**
   * The session's id.
   */
  session_id?: string | null;
  /**
   * Another agent works in the same checkout, so `changes` has the work of both.
   */
  shares_checkout?: boolean;
  /**
   * Another Pi has the same session file open, and the two are splitting its history.
   */
  shares_session?: boolean;
  /**
   * When its tools last gave any output, if that was over five minutes ago.
   */
  silent_since?: Timestamp | null;
  /**
   * When the agent began, which after `exec` is later than its process did.
   */
  started_at?: Timestamp | null;
  /**
   * What the agent is doing.
   */
  status: "waiting" | "running" | "finished" | "error" | "stopped" | "unknown";
  /**
   * When the status last changed.
   */
  status_since?: Timestamp | null;
  /**
   * The session's folder within its checkout, such as `packages/billing`; absent at the top.
   */
  subfolder?: string | null;
  /**
   * A background agent's task, in one line; absent for any other Pi. It is in no record and no log.
   */
  task?: string | null;
  /**
   * The agent's pane. A child has none.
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
  /**
   * The background agent that its terminal shows; absent unless it was started with `--pictl-agent`.
   */
  viewing?: InstanceId | null;
  /**
   * Where the work of its task stands; null if it is on none.
   */
  work?: TaskWork | null;
}
/**
 * The delays that every front end keeps to.
 */
export interface Timing {
  /**
   * Nobody may be looking at a list that has had no key for this long.
   */
  attended_for_ms: number;
  /**
   * Keys are ignored for this long after the question under them has changed.
   */
  ignore_keys_ms: number;
  /**
   * A result is read once its preview has been on the screen for this long.
   */
  read_after_ms: number;
  /**
   * Someone who types on has not seen the change, so keys are ignored until they pause for this long.
   */
  typing_pause_ms: number;
}
/**
 * Gives the actions that work on several rows, or several tasks, at once. They need no `id`.
 */
export interface GetMarkedOffers {
  /**
   * The rows or tasks, in the order to act on them.
   */
  marked: Marked[];
}
/**
 * A row or a task that a person has marked.
 */
export interface Marked {
  /**
   * Its own actions, as they were served.
   */
  actions: Offer[];
  /**
   * A row's whole id.
   */
  id?: InstanceId | null;
  /**
   * What to call it in a question or a report.
   */
  name: string;
}
/**
 * Gives what is shown of a selected row: its question, the end of its conversation, or else its pane.
 */
export interface GetPreviewView {
  /**
   * Give the row's diff instead.
   */
  diff?: boolean;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * The columns that a custom dialog may draw in.
   */
  width?: number | null;
}
/**
 * A preview, ready to wrap and draw.
 */
export interface PreviewView {
  /**
   * The index in `lines` at which the last answer begins, if they are a conversation that has one.
   */
  answer_line?: number | null;
  /**
   * How the question is answered, in a few words.
   */
  hint: string;
  /**
   * The lines that come first.
   */
  lines: Piece[][];
  /**
   * The question that is shown. Its options come last.
   */
  question?: Question | null;
  /**
   * When to ask again even though the row has not changed.
   */
  refresh_ms: number;
  /**
   * A pane or a custom dialog, which comes next: text, line feeds and colour sequences.
   */
  screen?: string | null;
  /**
   * Whether looking at it reads the row's result.
   */
  shows_result: boolean;
  /**
   * Whether to show its first lines at first, rather than its last.
   */
  starts_at_top: boolean;
}
/**
 * Gives what is shown of a selected task: the end of its conversation, its conflicts, its base and its folder.
 */
export interface GetTaskPreviewView {
  /**
   * Give the task's diff instead.
   */
  diff?: boolean;
  task: Task1;
}
/**
 * The task as it was listed, so that its preview agrees with its row.
 */
export interface Task1 {
  /**
   * The branch that it lands on, or the commit that it started from if no branch is known.
   */
  base: string;
  /**
   * How many commits the base has that the task lacks.
   */
  behind?: number | null;
  /**
   * What it has changed, committed or not.
   */
  changes?: Changes | null;
  /**
   * What the work would conflict with, uncommitted work included.
   */
  conflicts?: Conflict[] | null;
  /**
   * What its conversations have cost, in US dollars.
   */
  cost?: number | null;
  /**
   * How the task was cleared away; absent while it lasts.
   */
  ended?: Ending | null;
  /**
   * The top folder of its worktree; null if that has been removed.
   */
  folder?: string | null;
  /**
   * The machine that it is on; absent for this one.
   */
  host?: string | null;
  /**
   * Names a task, whatever its branch is renamed to. Opaque.
   */
  id: string;
  /**
   * Its live agents.
   */
  instances: InstanceId[];
  /**
   * The top folder of that repository's main checkout.
   */
  main_checkout: string;
  /**
   * The task's branch.
   */
  name: string;
  /**
   * What git has left unfinished in its worktree, such as `rebase`; absent if nothing.
   */
  operation?: string | null;
  /**
   * The first of its ten ports.
   */
  port: number;
  /**
   * The pull request that `pictl land --pr` opened.
   */
  pull_request?: PullRequest | null;
  /**
   * The name of its repository.
   */
  repo: string;
  /**
   * How far the work has come.
   */
  state: "preparing" | "empty" | "uncommitted" | "committed" | "landed" | "unknown";
  /**
   * Why the state or the conflicts are not known; absent if they are.
   */
  unknown?: string | null;
}
/**
 * Lists the tasks of every repository and machine, with their lines and actions.
 *
 * That runs git in every worktree. So ask only while someone looks: at first, after an action, when a row's `work`
 * has changed, and after `refresh_ms`.
 */
export interface ListTaskViews {
  /**
   * Keeps the tasks that have all these words.
   */
  filter?: string;
  /**
   * The last answer's `list`, to filter it or lay it out again without git.
   */
  list?: TaskList | null;
  /**
   * The columns that a line may take. Without it, nothing is cut.
   */
  width?: number | null;
}
/**
 * The tasks, ready to draw.
 */
export interface TaskListView {
  /**
   * What to say if there are no rows.
   */
  empty: string;
  list: TaskList1;
  /**
   * When to ask again, unless there has been no key for the timing's `attended_for_ms`.
   */
  refresh_ms: number;
  /**
   * The rows in the order to draw them.
   */
  rows: TaskRowView[];
  timing: Timing1;
  /**
   * The line above the rows.
   */
  titles: Piece[];
}
/**
 * The tasks at one moment.
 */
export interface TaskList1 {
  /**
   * What may make the list incomplete.
   */
  problems: Problem[];
  /**
   * By repository, and the oldest first.
   */
  tasks: Task[];
}
/**
 * One task, ready to draw.
 */
export interface TaskRowView {
  /**
   * What can be done with the task, most used first. None of it needs an `id`.
   */
  actions: Offer[];
  /**
   * The same in words, for a list without titles or a screen without room.
   */
  facts: Piece[];
  /**
   * The whole row, with its columns aligned to the titles.
   */
  line: Piece[];
  task: Task2;
}
/**
 * A task, as it is listed. What is not known is null.
 */
export interface Task2 {
  /**
   * The branch that it lands on, or the commit that it started from if no branch is known.
   */
  base: string;
  /**
   * How many commits the base has that the task lacks.
   */
  behind?: number | null;
  /**
   * What it has changed, committed or not.
   */
  changes?: Changes | null;
  /**
   * What the work would conflict with, uncommitted work included.
   */
  conflicts?: Conflict[] | null;
  /**
   * What its conversations have cost, in US dollars.
   */
  cost?: number | null;
  /**
   * How the task was cleared away; absent while it lasts.
   */
  ended?: Ending | null;
  /**
   * The top folder of its worktree; null if that has been removed.
   */
  folder?: string | null;
  /**
   * The machine that it is on; absent for this one.
   */
  host?: string | null;
  /**
   * Names a task, whatever its branch is renamed to. Opaque.
   */
  id: string;
  /**
   * Its live agents.
   */
  instances: InstanceId[];
  /**
   * The top folder of that repository's main checkout.
   */
  main_checkout: string;
  /**
   * The task's branch.
   */
  name: string;
  /**
   * What git has left unfinished in its worktree, such as `rebase`; absent if nothing.
   */
  operation?: string | null;
  /**
   * The first of its ten ports.
   */
  port: number;
  /**
   * The pull request that `pictl land --pr` opened.
   */
  pull_request?: PullRequest | null;
  /**
   * The name of its repository.
   */
  repo: string;
  /**
   * How far the work has come.
   */
  state: "preparing" | "empty" | "uncommitted" | "committed" | "landed" | "unknown";
  /**
   * Why the state or the conflicts are not known; absent if they are.
   */
  unknown?: string | null;
}
/**
 * The delays that every front end keeps to.
 */
export interface Timing1 {
  /**
   * Nobody may be looking at a list that has had no key for this long.
   */
  attended_for_ms: number;
  /**
   * Keys are ignored for this long after the question under them has changed.
   */
  ignore_keys_ms: number;
  /**
   * A result is read once its preview has been on the screen for this long.
   */
  read_after_ms: number;
  /**
   * Someone who types on has not seen the change, so keys are ignored until they pause for this long.
   */
  typing_pause_ms: number;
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
   * New and changed rows, each of which replaces the one with its id.
   */
  updated: Instance[];
}
/**
 * More of an attached conversation. A slow reader gets several changes as one.
 */
export interface Chat {
  /**
   * All that is going on, if it has changed. The first one marks the end of the replay.
   */
  activity?: Activity | null;
  /**
   * Where this leaves the viewer. Opaque.
   */
  cursor: string;
  /**
   * More of the assistant message that is being written.
   */
  draft?: Draft | null;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
  /**
   * Messages to append. An assistant message replaces the draft.
   */
  messages: ChatMessage[];
  /**
   * Forget all that came before: this is the start, or another session or branch.
   */
  reset: boolean;
}
/**
 * The last word of an attachment.
 */
export interface Detached {
  error: RpcError1;
  /**
   * Names one agent for as long as its process lives. Opaque.
   */
  id: string;
}
/**
 * Why a request failed.
 */
export interface RpcError1 {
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
 * Tells an agent, over its link, that its window or session has been moved or renamed.
 */
export interface Moved {}
/**
 * Tells a Pi, over its link, to sync.
 */
export interface ProfileChanged {}
