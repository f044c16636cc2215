//! The task of a profile's background agent. Its parent's Pi starts that agent, so it has no window and no shell.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use pictl_agents::pi::PROJECT_GATES;
use pictl_git::Git;
use pictl_protocol::ids::TaskId;
use serde::Serialize;

use super::sandboxes::Asking;
use super::worktree::{Claimed, WorktreeChoice};
use crate::daemon::{Daemon, tasks};

/// What the parent needs to start its agent in the task.
#[derive(Serialize)]
pub struct Prepared {
    id: TaskId,
    name: String,
    folder: PathBuf,
    port: u16,
    notes: Vec<String>,
}

/// Makes a new task from `folder`, with its set-up done, and gives it to `start`. If either fails, it is undone.
pub fn with_new_task(
    git: &Git,
    folder: &Path,
    branch: String,
    start: impl FnOnce(&Prepared) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut daemon = Daemon::connect()?;
    let choice = WorktreeChoice { branch, is_suggested: true, base: None };
    let mut claimed = Claimed::new(git, &mut daemon, folder, &choice, false, None, &|_| {})?;
    let outcome = prepare(git, &mut daemon, &mut claimed, folder).and_then(|prepared| start(&prepared));
    outcome.map_err(|error| claimed.undo(error, &mut daemon))
}

fn prepare(git: &Git, daemon: &mut Daemon, claimed: &mut Claimed, parents: &Path) -> anyhow::Result<Prepared> {
    // A model has asked for this agent, which must not lose a permission gate that git does not track.
    let gates = gate_files(parents);
    claimed.copy_too(&gates);
    let place = claimed.open(git, daemon, Asking::Nobody)?;
    place.setup.as_ref().map(|setup| setup.run()).transpose()?;
    for file in &gates {
        ensure!(
            fs::read(parents.join(file)).ok() == fs::read(place.folder.join(file)).ok(),
            "the new worktree would have another {} than this folder; ask the user to commit that",
            file.display()
        );
    }
    let notes = claimed.notes();
    let task = tasks::around(&place.folder.to_string_lossy()).with_context(|| notes.join("; "))?;
    Ok(Prepared { id: task.id, name: task.name, folder: place.folder, port: task.port, notes })
}

/// The files of Pi's own in `folder` that may restrict an agent, relative to that.
fn gate_files(folder: &Path) -> Vec<PathBuf> {
    let root = glob::Pattern::escape(&folder.to_string_lossy());
    let found = PROJECT_GATES.iter().filter_map(|pattern| glob::glob(&format!("{root}/{pattern}")).ok()).flatten();
    let files = found.flatten().filter(|path| path.is_file());
    let relative = files.filter_map(|path| Some(path.strip_prefix(folder).ok()?.to_owned()));
    // Packages are for the set-up command to install.
    relative.filter(|path| path.iter().all(|part| part != "node_modules")).collect()
}
