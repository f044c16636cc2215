//! `pictl.json`, in the git directory of a worktree: what git cannot know of it. It goes when the worktree does.

use std::path::Path;

use anyhow::bail;
use pictl_protocol::versioned::{self, LoadError, ParseError};
use serde::{Deserialize, Serialize};

use crate::work::Snapshot;
use crate::{Checkout, files};

const VERSION: u32 = 1;
const NAME: &str = "pictl.json";
const MAX_BYTES: u64 = 64 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
pub(crate) struct Note {
    v: u32,
    /// The next thing to be done.
    pub step: Step,
    /// The branch that its own was started from, or else the commit.
    pub base: Option<String>,
    /// Where that was at the time.
    pub first_commit: Option<String>,
    /// The files that were copied from the main checkout.
    pub copied: Vec<String>,
    /// What the copies, the hook and the set-up command had left uncommitted.
    pub prepared: Snapshot,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Step {
    CheckOut,
    RunHook,
    Copy,
    SetUp,
    Ready,
}

impl Note {
    pub fn new(step: Step) -> Self {
        Self { v: VERSION, step, base: None, first_commit: None, copied: Vec::new(), prepared: Snapshot::default() }
    }

    /// `None` for a checkout that pictl did not make.
    pub fn of(checkout: &Checkout) -> anyhow::Result<Option<Self>> {
        let path = checkout.git_dir.join(NAME);
        if !checkout.git.exists(&path)? {
            return Ok(None);
        }
        match versioned::parse(&checkout.git.read(&path, MAX_BYTES)?, VERSION) {
            Ok(note) => Ok(Some(note)),
            Err(ParseError::Newer(version)) => bail!(LoadError::Newer(path, version)),
            Err(ParseError::Damaged(error)) => bail!(LoadError::Damaged(path, error)),
        }
    }

    pub fn of_ready() -> Self {
        Self::new(Step::Ready)
    }

    pub fn is_ready(&self) -> bool {
        self.step == Step::Ready
    }

    pub fn save(&self, git_dir: &Path) -> anyhow::Result<()> {
        files::save(&git_dir.join(NAME), self)
    }
}
