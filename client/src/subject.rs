//! The agent or the task that a diff or a review is of.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use pictl_agents::reach::is_sandboxed;
use pictl_git::work::{self, Purpose};
use pictl_git::{Git, Trust};
use pictl_protocol::agent::Verb;
use pictl_protocol::home::Home;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Diff, Get, GetDiff};
use pictl_protocol::methods::tasks::GetTaskDiff;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::Task;

use crate::caller;
use crate::daemon::deadline::run_until;
use crate::daemon::{Daemon, tasks};

const FOLDER_TIMEOUT: Duration = Duration::from_secs(5);

/// Whose work is shown.
#[derive(Clone)]
pub enum Subject {
    Agent(Arc<Instance>),
    Task(Box<Task>),
}

impl Subject {
    pub fn find(daemon: &mut Daemon, target: &str) -> Result<Self, Error> {
        let row = daemon.call(&Get { target: caller::target(target), recount: false }).and_then(|row| {
            let refusal = pictl_view::actions::refusal(&row, Verb::Diff);
            refusal.map_or(Ok(row), |refusal| Err(Error::new(ErrorKind::Refused, refusal)))
        });
        row.map(Self::Agent).or_else(|error| {
            let task = daemon.task_instead(target, error)?;
            // The daemon's own error says what has become of one that has ended.
            Ok(Self::Task(if task.ended.is_some() { daemon.task(task.work.id.as_str())? } else { task }.into()))
        })
    }

    pub fn local_folder(&self) -> Option<&str> {
        match self {
            Self::Agent(row) => row.cwd.as_deref().filter(|_| row.host.is_none()),
            Self::Task(task) => task.host.is_none().then(|| task.folder.as_deref().unwrap_or(&task.main_checkout)),
        }
    }

    /// Whether it is a task whose worktree has been removed.
    pub fn lacks_folder(&self) -> bool {
        matches!(self, Self::Task(task) if task.folder.is_none())
    }

    /// Only for one of this machine.
    pub fn is_sandboxed(&self) -> bool {
        match self {
            Self::Agent(row) => is_sandboxed(row.pid),
            Self::Task(task) => tasks::stored(&task.work.id).map_or(true, |(file, _)| file.has_sandboxed_task()),
        }
    }

    /// On a mount that hangs, git would wait silently.
    pub fn check_answers(&self) -> anyhow::Result<()> {
        let Some(folder) = self.local_folder() else { return Ok(()) };
        let path = PathBuf::from(folder);
        let answer = run_until(Some(Instant::now() + FOLDER_TIMEOUT), move || path.exists());
        answer.map(drop).with_context(|| format!("{folder} does not answer; check its disk or network mount"))
    }

    pub fn diff(&self, daemon: &mut Daemon, request: GetDiff, purpose: Purpose) -> anyhow::Result<Diff> {
        let paths = request.paths.clone();
        let diff = self.compare(daemon, request, purpose)?;
        let host = diff.host.as_deref().unwrap_or_default();
        ensure!(diff.paths == paths, "the pictl on {host} is too old to take paths; upgrade it");
        Ok(diff)
    }

    /// git runs here where it can, so that it may ask for a login, and the service need not open the folder.
    fn compare(&self, daemon: &mut Daemon, request: GetDiff, purpose: Purpose) -> anyhow::Result<Diff> {
        // Behind a full screen, nobody would see git's question.
        let git = if purpose == Purpose::Review { Git::in_background(&|| true) } else { Git::for_person(&|| true) };
        let row = match self {
            Self::Agent(row) if row.host.is_none() => row,
            Self::Agent(row) => return Ok(daemon.call_slow(&GetDiff { target: (&row.id).into(), ..request })?),
            Self::Task(task) if task.host.is_some() => {
                return Ok(daemon.call_slow(&GetTaskDiff(GetDiff { target: (&task.work.id).into(), ..request }))?);
            }
            Self::Task(task) => {
                let (file, task) = tasks::stored(&task.work.id)?;
                return work::show_task(&git.trusting(Trust::of_tasks(&file)), &file, &task, &request, purpose);
            }
        };
        let recount = Get { target: (&row.id).into(), recount: true };
        // The agent's first count stores where it began.
        if !row.has_counted() {
            daemon.call_slow(&recount)?;
        }
        let home = Home::from_env()?;
        let git = git.trusting(Trust::of_agent(&home, &row.id, is_sandboxed(row.pid))?);
        let diff = work::show(&git, &home, row, &request, purpose)?;
        // The row catches up only now, so that a cancelled diff leaves no git. It fails if the agent has just ended.
        if purpose != Purpose::Review {
            let _ = daemon.call(&recount);
        }
        Ok(diff)
    }
}
