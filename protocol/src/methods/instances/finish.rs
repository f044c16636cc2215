//! Reviewing an agent's work, naming it, and ending it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Caller, Target};
use crate::ids::InstanceId;
use crate::rpc::{Error, ErrorKind};
use crate::text::sanitize;

const MAX_NAME_CHARS: usize = 200;

/// Shows the work that an instance's `changes` counts: committed, uncommitted and untracked.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetDiff {
    /// The agent.
    #[serde(flatten)]
    pub target: Target,
    /// Only a line for each file, as `git diff --stat` gives.
    #[serde(default)]
    pub stat: bool,
    /// The whole branch, with what is otherwise left out as not the instance's work.
    #[serde(default)]
    pub all: bool,
    /// The columns that those lines may take.
    pub width: Option<u16>,
    /// Add git's colours, and replace every other control character but line feeds and tabs.
    #[serde(default)]
    pub colour: bool,
    /// Leave out the lines beyond this size. The most, and the default, is 6 MiB.
    pub max_bytes: Option<usize>,
    /// Only these files or folders, from the checkout's top. Each is a pathspec of git's, or a name in double quotes.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Fill `files` instead of `text`. Then `max_bytes` leaves out the hunks of the largest files, and no file.
    #[serde(default)]
    pub by_file: bool,
    /// With `by_file`, give the hunks of generated and huge files too.
    #[serde(default)]
    pub unfold: bool,
    /// Give all of each file's unchanged lines, and not only three around each change.
    #[serde(default)]
    pub whole_files: bool,
    /// For a quick first look, read no more of the checkout's files than this. `truncated` says if there are more.
    pub max_files: Option<usize>,
}

/// What an instance has changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    /// The instance that was asked for.
    pub id: InstanceId,
    /// The machine that it runs on; null for this one.
    pub host: Option<String>,
    /// What was compared.
    #[serde(flatten)]
    pub compared: DiffBase,
    /// What git printed; empty if nothing differs. Without `colour`, it has the files' own control characters.
    pub text: String,
    /// There is more than `max_bytes` or `max_files` allowed.
    pub truncated: bool,
    /// The first 1,000 of the files that had been changed before it began, and have not been since.
    #[serde(default)]
    pub left_out: Vec<String>,
    /// What a reviewer has to know, such as what is left out. Each is a sentence.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The `paths` that it was limited to; absent if there were none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Each changed file, with those of a folder before its folders; absent without `by_file`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<DiffFile>>,
}

/// One changed file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DiffFile {
    /// From the checkout's top. A name that is not printable UTF-8 is in double quotes, with git's escapes.
    pub path: String,
    /// The path that it had, if it has been renamed.
    pub old_path: Option<String>,
    /// What the base has; null for a new file.
    pub before: Option<FileVersion>,
    /// What it is now; null for a deleted file.
    pub after: Option<FileVersion>,
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
    /// Why its lines are not shown at first.
    pub fold: Option<Fold>,
    /// Its patch from the first `@@` on, unless it is folded. A byte that is not UTF-8 is written as `<E9>`.
    pub hunks: Option<String>,
}

/// A file, link or submodule, as git knows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileVersion {
    /// Such as `100644`.
    pub mode: String,
    /// The id of its content.
    pub id: String,
}

/// Why a file's lines are not shown at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fold {
    /// A program writes it, as its name or the attribute `linguist-generated` says.
    Generated,
    /// It is not text, or is over 32 MiB.
    Binary,
    /// Over 2,000 lines or 256 KiB of it have changed.
    Huge,
    /// The smaller files have taken all of `max_bytes`.
    #[serde(other)]
    NoRoom,
}

/// A checkout, and what it is compared with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DiffBase {
    /// The checkout's top folder.
    pub folder: String,
    /// The id of the commit that the work starts at, or of the empty tree if there was none.
    pub base: String,
}

/// Names an instance's session, and its tmux window.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rename {
    /// The agent. Text must be its whole name.
    #[serde(flatten)]
    pub target: Target,
    /// One line of at most 200 characters.
    pub name: String,
}

/// The name that an instance gets for `name`, or why it cannot have it.
pub fn checked_name(name: &str) -> Result<String, Error> {
    let name = name.trim();
    if name.chars().count() > MAX_NAME_CHARS {
        return Err(Error::new(ErrorKind::TooLarge, format!("a name may have {MAX_NAME_CHARS} characters at most")));
    }
    if name.is_empty() || sanitize(name) != name {
        return Err(Error::new(ErrorKind::InvalidParams, "a name must be one line of text, with no control character"));
    }
    Ok(name.into())
}

/// Ends instances on purpose, and answers once they have exited. If any fails a check, none is ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Close {
    /// Each as for `instances.send`.
    pub targets: Vec<String>,
    /// End one that is working, or has a question or an unsent draft, too. It lifts no other check.
    #[serde(default)]
    pub force: bool,
    /// Also remove the linked worktree of each, unless that would lose work. Branches are kept.
    #[serde(default)]
    pub worktree: bool,
    /// The ignored files that may be deleted with a worktree, as a dry run listed them.
    #[serde(default)]
    pub delete_ignored: Vec<String>,
    /// Every ignored file may be deleted with its worktree.
    #[serde(default)]
    pub delete_all_ignored: bool,
    /// Only make the checks, and list the ignored files.
    #[serde(default)]
    pub dry_run: bool,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// What became of one instance, or after a dry run, what would.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Closed {
    /// Which one.
    pub id: InstanceId,
    /// What the list calls it.
    pub name: Option<String>,
    /// The top folder of its worktree, if that was to be removed.
    pub worktree: Option<String>,
    /// The ignored files in that worktree, by their whole paths. A folder ends with a slash.
    pub ignored: Vec<String>,
    /// Where the saved conversations that were in that worktree have been moved to.
    #[serde(default)]
    pub moved: Vec<String>,
    /// The agent's process has ended.
    pub exited: bool,
    /// The agent's worktree has been removed.
    pub removed: bool,
    /// Why some of what was asked has not been done.
    pub error: Option<Error>,
    /// What the agent had been given and had not begun, which only `force` drops. Beyond 200,000 characters in all, the longer texts are cut.
    #[serde(default)]
    pub dropped: Vec<UnsentText>,
}

/// Text that never reached an instance's conversation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct UnsentText {
    /// If it has been cut, it ends with `…`.
    pub text: String,
    /// The text was in the editor. Otherwise it was a queued prompt.
    pub is_draft: bool,
}
