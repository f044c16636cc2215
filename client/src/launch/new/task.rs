//! Bringing a task back: its branch, its worktree, its uncommitted work and its conversation, as far as each has gone.

use std::path::Path;

use anyhow::Context;
use pictl_agents::Agent;
use pictl_git::tasks::kept;
use pictl_git::{Checkout, Git, worktree};
use pictl_protocol::ids::TaskId;
use pictl_protocol::task_file::{StoredTask, TaskSession};
use pictl_protocol::text::shell_line;

use super::Place;
use super::sandboxes::Asking;
use super::worktree::{Claimed, WorktreeChoice};
use crate::daemon::{Daemon, tasks};
use crate::launch::{Purpose, Sandbox, Start, Tell};

/// Makes all but the set-up command, which the place has. Also returns what would surprise the user.
pub fn make_worktree(
    git: &Git,
    daemon: &mut Daemon,
    id: &TaskId,
    asking: Asking,
    tell: Tell,
) -> anyhow::Result<(Place, Vec<String>)> {
    let (file, task) = tasks::stored(id)?;
    let main = Checkout::of_tasks(git, &file);
    let made_branch = kept::restore_branch(&main, &task)?;
    worktree::forget_missing(&main, &task.name)?;
    let base = main.has_commit(&task.base)?.then(|| task.base.clone());
    let choice = WorktreeChoice { branch: task.name.clone(), is_suggested: false, base };
    let mut claimed = Claimed::new(git, daemon, &main.top, &choice, false, Some(&task), tell)?;
    let place = claimed.bring_back(git, daemon, &task, made_branch, asking)?;
    Ok((place, claimed.notes()))
}

/// Opens the task's latest conversation, in the sandbox that it had. With none, it starts a new one.
pub fn start_of(task: &StoredTask, place: &Place, options: &[String]) -> anyhow::Result<Start> {
    let saved = task.saved_session(Path::exists);
    let latest = saved.or(task.sessions.last());
    let agent = latest.map_or(Ok(Agent::Pi), |session| {
        Agent::named(session.agent.as_str())
            .with_context(|| format!("pictl cannot start {}; do that in {}", session.agent, place.folder.display()))
    })?;
    let opening = saved.map(|session| {
        agent
            .driver()
            .opening(session)
            .with_context(|| format!("pictl cannot resume {}; do that in {}", session.agent, place.folder.display()))
    });
    let own_folder =
        saved.map(|session| Path::new(&session.cwd)).filter(|cwd| cwd.starts_with(&place.folder) && cwd.is_dir());
    let claimed = saved.and_then(|session| session.file.clone()).filter(|_| agent.about().claims_session_files);
    let arguments = [opening.transpose()?.unwrap_or_default(), options.into()].concat();
    let folder = own_folder.unwrap_or(&place.folder).to_string_lossy();
    let mut start = Start::new(agent, &folder, claimed.map_or(Purpose::New, Purpose::Resume), arguments);
    if let Some(session) = saved {
        start.checks.expect_session(&session.id);
    }
    if let Some(session) = latest {
        keep_in_sandbox(session, &mut start);
    }
    Ok(Start { setup: place.setup.clone(), ..start })
}

/// Makes `start` enter the sandbox that the conversation had, if any, and do all its work there.
pub fn keep_in_sandbox(session: &TaskSession, start: &mut Start) {
    start.keep_within(&session.limits);
    let (name, folder, arguments) = (start.checks.command_name(), &start.checks.folder, shell_line(&start.arguments));
    start.checks.sandbox = (!session.limits.is_empty()).then(|| Sandbox {
        wrappers: session.wrappers.clone(),
        limits: session.limits.clone(),
        refusal: format!(
            "its agent was in a sandbox, and `{name}` here leads into none. \
            In {folder}, start it in yours with: {name} {arguments}"
        ),
    });
}
