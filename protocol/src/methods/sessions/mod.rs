//! `sessions.*`: the conversations that agents have saved.

mod claims;
mod clean;
mod list;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::claims::*;
pub use self::clean::*;
pub use self::list::*;
use super::Done;

messages! {
    read "sessions.list": ListSessions => SessionPage;
    read "sessions.find": FindSession => SavedSession;
    read "sessions.preview": PreviewSession => SessionPreview;
    method "sessions.paging": SetPaging => Paging;

    method "sessions.pick": PickSession => Picked;
    method "sessions.claim": ClaimSession => Claim;
    method "sessions.claim_id": ClaimSessionId => Done;
    method "sessions.release": ReleaseSession => Done;

    read "sessions.trees": ListTrees => Trees;
    method "sessions.clean": CleanTrees => Trees;
    method "sessions.tidy": TidyForks => Tidied, reads if dry_run;
}

/// Where the caller's agents keep sessions. All paths are absolute.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SessionDirs {
    /// The project: a folder's real path.
    pub cwd: String,
    /// Pi's agent directory; by default `~/.pi/agent`.
    pub agent_dir: Option<String>,
    /// Where sessions are, if not in the agent directory's folder for this project.
    pub session_dir: Option<String>,
    /// The other agents whose sessions are listed and found too. No other method looks at them.
    pub places: Option<Places>,
}

/// Where agents keep their sessions, by their names: the folder of Claude Code or of Codex, and OpenCode's database.
pub type Places = BTreeMap<String, String>;
