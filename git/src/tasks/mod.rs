//! What git says of a repository's tasks. Only [`kept`] changes the repository.
//!
//! 1. [`follow`] brings what is stored in line with the branches and worktrees that there are now.
//! 2. [`commits`] says how a branch stands to its base, and [`uncommitted`] what its worktree adds to that.
//! 3. [`merges`] merges such work with the base and with other tasks, in a temporary repository.
//! 4. [`survey`] does all of that for a whole repository, and remembers each answer by the ids that it came from.

mod commits;
mod follow;
pub mod kept;
mod left_out;
mod merges;
pub mod pull_requests;
mod refs;
mod survey;
mod uncommitted;

use std::path::Path;

use pictl_protocol::task_file::TaskFile;

pub use self::follow::{Sighting, check_still_made_by_pictl, locate};
pub(crate) use self::left_out::LeftOut;
pub(crate) use self::refs::{BaseBranch, Refs};
pub use self::survey::{Depth, Memory, Standing, survey};
pub(crate) use self::uncommitted::{Uncommitted, UncommittedFile};
use crate::{Checkout, Git};

impl<'a> Checkout<'a> {
    /// The main checkout of the repository that has these tasks. git is not asked.
    pub fn of_tasks(git: &'a Git<'a>, file: &TaskFile) -> Self {
        Self::known(git, Path::new(&file.main_checkout), Path::new(&file.git_dir), Path::new(&file.git_dir))
    }
}
