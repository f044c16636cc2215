//! The task of a profile's background agent. Its parent's Pi starts that agent, so it has no window and no shell.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use pictl_agents::pi::{PROJECT_FOLDER, PROJECT_SETTINGS};
use pictl_git::{Git, MayRun, worktree};
use pictl_protocol::ids::TaskId;
use pictl_protocol::text::is_among;
use serde::Serialize;

use super::copies::files_matching;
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

fn prepare(git: &Git, daemon: &mut Daemon, claimed: &mut Claimed, from: &Path) -> anyhow::Result<Prepared> {
    // A model has asked for this agent, whose permission gates must not lose their settings.
    let settings = settings_in(from);
    claimed.copy_too(&settings);
    let place = claimed.open(git, daemon, Asking::Nobody)?;
    for file in &settings {
        ensure!(
            fs::read(from.join(file)).ok() == fs::read(place.folder.join(file)).ok(),
            "the new worktree would have another {} than this folder; ask the user to commit that",
            file.display()
        );
    }
    if !settings.is_empty() {
        worktree::ignore_untracked(&git.limited_to(MayRun::Nothing), &place.folder.join(PROJECT_FOLDER))?;
    }
    place.setup.as_ref().map(|setup| setup.run()).transpose()?;
    let notes = claimed.notes();
    let task = tasks::around(&place.folder.to_string_lossy()).with_context(|| notes.join("; "))?;
    Ok(Prepared { id: task.id, name: task.name, folder: place.folder, port: task.port, notes })
}

/// The project's settings for Pi and its extensions, relative to `folder`.
fn settings_in(folder: &Path) -> Vec<PathBuf> {
    let files =
        PROJECT_SETTINGS.iter().flat_map(|pattern| files_matching(&format!("{PROJECT_FOLDER}/{pattern}"), folder));
    // The agent loads each extension's code from its parent's folder.
    let is_code = |path: &PathBuf| {
        path.iter().any(|part| part == "node_modules")
            || path.extension().is_some_and(|ending| is_among(&ending.to_string_lossy(), "ts js mjs cjs"))
    };
    files.filter(|path| !is_code(path)).collect()
}
