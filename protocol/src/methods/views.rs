//! `views.*`: the live list as a person is to see it, so that a front end only draws.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actions::Offer;
use super::history::ListHistory;
use super::instances::Scope;
use super::tasks::TaskList;
use crate::config::keys::ListCommand;
use crate::ids::InstanceId;
use crate::instance::Instance;
use crate::problem::Problem;
use crate::question::Question;
use crate::styled::Piece;
use crate::task::Task;

messages! {
    read "views.list": ListViews => ListView;
    read "views.history": GetHistoryView => HistoryView;
    read "views.counts": GetCountsView => Vec<Piece>;
    read "views.keys": ListKeys => Vec<Binding<ListCommand>>;
    read "views.marked": GetMarkedOffers => Vec<Offer>;
    read "views.preview": GetPreviewView => PreviewView;
    read "views.tasks": ListTaskViews => TaskListView;
    read "views.task_preview": GetTaskPreviewView => PreviewView;
}

/// Lists the rows with their cells and actions. Ask again after each `instances.changed`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListViews {
    /// Which rows are shown, and in what order.
    #[serde(flatten)]
    pub arrangement: Arrangement,
    /// The columns that a row's `line` may take. Without it, nothing is cut.
    pub width: Option<u16>,
    /// Which rows are wanted.
    #[serde(flatten)]
    pub scope: Scope,
}

/// What a person has done to a list.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Arrangement {
    /// Keeps the rows that have all these words, with the best match first.
    pub filter: String,
    /// The last answer's `order`, so that no row moves under the cursor. Without it, the most urgent come first.
    pub order: Vec<InstanceId>,
    /// The row under the cursor, which stays even if it no longer matches.
    pub selected: Option<InstanceId>,
    /// Sorts the rows by repository, unless they are filtered.
    pub grouped: bool,
}

/// A list, ready to draw.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListView {
    /// The rows in the order to draw them, each child below its parent.
    pub rows: Vec<RowView>,
    /// What to pass as `order` next time.
    pub order: Vec<InstanceId>,
    /// What to say if there are no rows.
    pub empty: String,
    /// The counts in words, such as `? 1 asking  ▸ 3 working`.
    pub summary: Vec<Piece>,
    /// The actions that work with no row selected.
    pub actions: Vec<Offer>,
    /// When to ask again even though nothing has changed, because an age will have.
    pub refresh_ms: u64,
    /// The delays that every front end keeps to.
    pub timing: Timing,
    /// What may make the list incomplete.
    pub problems: Vec<Problem>,
}

/// Gives a dashboard's commands with their keys, as the settings have them, in the order of its menu.
///
/// Outside the menu, a letter or a digit is the filter's, and so is any other character once the filter has text.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListKeys {}

/// Gives the actions that work on several rows, or several tasks, at once. They need no `id`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetMarkedOffers {
    /// The rows or tasks, in the order to act on them.
    pub marked: Vec<Marked>,
}

/// A row or a task that a person has marked.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Marked {
    /// What to call it in a question or a report.
    pub name: String,
    /// A row's whole id.
    pub id: Option<InstanceId>,
    /// Its own actions, as they were served.
    pub actions: Vec<Offer>,
}

/// A command with the keys that give it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Binding<C> {
    /// The command's name in the settings.
    pub command: C,
    /// The keys, such as `ctrl+q` or `q`. A hint shows the first.
    pub keys: Vec<String>,
    /// What the command does, for the menu.
    pub help: String,
}

/// One row, ready to draw.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RowView {
    /// The row as `instances.list` gives it.
    pub instance: Arc<Instance>,
    /// How many rows it is under.
    pub depth: usize,
    /// The row's parts, for a front end with a layout of its own.
    pub cells: Cells,
    /// The whole row, with its columns aligned to those of the others.
    pub line: Vec<Piece>,
    /// What can be done with the row, most used first.
    pub actions: Vec<Offer>,
    /// Names the question that it asks. When this changes, ignore keys as `timing` says.
    pub question_key: Option<String>,
    /// Whether the key for the next row in need stops here.
    pub needs_you: bool,
}

/// What is said of one row.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Cells {
    /// One character for the agent's state.
    pub mark: Vec<Piece>,
    /// The agent's repository, branch and name.
    pub task: Vec<Piece>,
    /// Why the agent needs you, or what it is doing.
    pub detail: Vec<Piece>,
    /// The lines that it has added and removed.
    pub changes: Vec<Piece>,
    /// Where the work of its task stands.
    pub work: Vec<Piece>,
    /// What its session has cost, if the setting `list.cost` is on.
    #[serde(default)]
    pub cost: Vec<Piece>,
    /// The agent's place, context, cost, model and folder.
    pub facts: Vec<Piece>,
}

/// Delays in milliseconds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Timing {
    /// Keys are ignored for this long after the question under them has changed.
    pub ignore_keys_ms: u64,
    /// Someone who types on has not seen the change, so keys are ignored until they pause for this long.
    pub typing_pause_ms: u64,
    /// A result is read once its preview has been on the screen for this long.
    pub read_after_ms: u64,
    /// Nobody may be looking at a list that has had no key for this long.
    pub attended_for_ms: u64,
}

/// Gives the history as lines. Ask again after each `instances.changed`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GetHistoryView {
    /// Which entries are wanted.
    #[serde(flatten)]
    pub entries: ListHistory,
    /// The columns that a line may take. Without it, nothing is cut.
    pub width: Option<u16>,
}

/// The history, ready to draw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HistoryView {
    /// The newest 500 entries, newest first, and then a line that counts the rest.
    pub lines: Vec<Vec<Piece>>,
    /// The total cost and the counts of all the entries, such as `$4.20 in 9h  1 died  12 finished`.
    pub summary: Vec<Piece>,
    /// What to say if there are no lines.
    pub empty: String,
    /// When to ask again even though nothing has changed, because an age will have.
    pub refresh_ms: u64,
    /// What may make the history incomplete.
    pub problems: Vec<Problem>,
}

/// Gives the counts for a status line, such as `?1 ▸3`, of the rows as they stand. It asks nothing of tmux.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetCountsView {
    /// Which rows count.
    #[serde(flatten)]
    pub scope: Scope,
}

/// Gives what is shown of a selected row: its question, the end of its conversation, or else its pane.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetPreviewView {
    /// The row's whole id.
    pub id: InstanceId,
    /// Give the row's diff instead.
    #[serde(default)]
    pub diff: bool,
    /// The columns that a custom dialog may draw in.
    pub width: Option<u16>,
}

/// A preview, ready to wrap and draw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PreviewView {
    /// The lines that come first.
    pub lines: Vec<Vec<Piece>>,
    /// A pane or a custom dialog, which comes next: text, line feeds and colour sequences.
    pub screen: Option<String>,
    /// The question that is shown. Its options come last.
    pub question: Option<Question>,
    /// How the question is answered, in a few words.
    pub hint: String,
    /// Whether to show its first lines at first, rather than its last.
    pub starts_at_top: bool,
    /// The index in `lines` at which the last answer begins, if they are a conversation that has one.
    #[serde(default)]
    pub answer_line: Option<usize>,
    /// Whether looking at it reads the row's result.
    pub shows_result: bool,
    /// When to ask again even though the row has not changed.
    pub refresh_ms: u64,
}

/// Lists the tasks of every repository and machine, with their lines and actions.
///
/// That runs git in every worktree. So ask only while someone looks: at first, after an action, when a row's `work`
/// has changed, and after `refresh_ms`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListTaskViews {
    /// Keeps the tasks that have all these words.
    pub filter: String,
    /// The columns that a line may take. Without it, nothing is cut.
    pub width: Option<u16>,
    /// The last answer's `list`, to filter it or lay it out again without git.
    pub list: Option<TaskList>,
}

/// The tasks, ready to draw.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TaskListView {
    /// The line above the rows.
    pub titles: Vec<Piece>,
    /// The rows in the order to draw them.
    pub rows: Vec<TaskRowView>,
    /// What to say if there are no rows.
    pub empty: String,
    /// When to ask again, unless there has been no key for the timing's `attended_for_ms`.
    pub refresh_ms: u64,
    /// The delays that every front end keeps to.
    pub timing: Timing,
    /// All the tasks, and what may make them incomplete.
    pub list: TaskList,
}

/// One task, ready to draw.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TaskRowView {
    /// The task as `tasks.list` gives it.
    pub task: Task,
    /// The whole row, with its columns aligned to the titles.
    pub line: Vec<Piece>,
    /// The same in words, for a list without titles or a screen without room.
    pub facts: Vec<Piece>,
    /// What can be done with the task, most used first. None of it needs an `id`.
    pub actions: Vec<Offer>,
}

/// Gives what is shown of a selected task: the end of its conversation, its conflicts, its base and its folder.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GetTaskPreviewView {
    /// The task as it was listed, so that its preview agrees with its row.
    pub task: Task,
    /// Give the task's diff instead.
    #[serde(default)]
    pub diff: bool,
}
