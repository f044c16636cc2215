use std::path::Path;

use anyhow::ensure;
use pictl_protocol::methods::instances::Jump;
use pictl_protocol::methods::sessions::{FindSession, MAX_RANK_DIGITS};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::{Ending, Task};

use crate::caller::folders;
use crate::daemon::Daemon;
use crate::daemon::jump::JumpOptions;
use crate::dashboard::{self, Tab};
use crate::input::arguments::SessionDirOption;
use crate::launch::new::{self, NewAgent};
use crate::launch::resume::{resume, resume_task};
use crate::launch::tell_on_stderr;
use crate::terminal;

/// Reopen a task's conversation or a saved session, in its own folder; if an agent has it open, go there
#[derive(clap::Args)]
pub struct Args {
    /// A task's whole name; or a session's name, its number from `pictl sessions`, an id or its start, or a file; without it, a picker opens
    session: Vec<String>,
    #[command(flatten)]
    dirs: SessionDirOption,
    /// More options for the agent
    #[arg(last = true, value_name = "AGENT OPTIONS")]
    options: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let dirs = args.dirs.session_dirs()?;
    let mut agent_options = Vec::new();
    // Pi finds the variable and its own setting by itself, but has to be told of our flag.
    if args.dirs.session_dir.is_some()
        && let Some(folder) = &dirs.session_dir
    {
        agent_options.extend(["--session-dir".into(), folder.clone()]);
    }
    agent_options.extend(args.options);

    if args.session.is_empty() {
        ensure!(terminal::is_interactive(), "the picker needs a terminal; name a session from `pictl sessions`");
        return dashboard::run(Tab::Saved, None, dirs, &agent_options);
    }
    let mut session = args.session.join(" ");
    if is_path(&session) {
        session = std::path::absolute(Path::new(&session))?.to_string_lossy().into_owned();
    } else if session.len() <= MAX_RANK_DIGITS && session.parse::<usize>().is_ok() {
        // A rank counts within this folder.
        folders::current()?;
    }
    let mut daemon = Daemon::connect()?;
    let task = if is_path(&session) { None } else { daemon.any_task(&session).ok() };
    let task = task.filter(|task| session.ends_with(&task.work.name) || task.work.id.as_str() == session);
    // A task that is not over comes before a session of its name, unless it is another repository's.
    let is_first = |task: &Task| {
        let is_here = folders::worktrees(&dirs.cwd).first().is_some_and(|main| main.path == task.main_checkout);
        is_here && task.host.is_none() && task.ended.is_none_or(|how| how == Ending::Discarded)
    };
    if let Some(task) = task.as_ref().filter(|task| is_first(task)) {
        return resume_any_task(task, agent_options);
    }
    match (daemon.call_slow(&FindSession { dirs, session, agent: None }), task) {
        (Ok(found), _) => resume(&found, &agent_options),
        (Err(_), Some(task)) => resume_any_task(&task, agent_options),
        (Err(error), None) => Err(error.into()),
    }
}

/// Goes to its agent if it has one. Another machine's is started in that machine's tmux.
fn resume_any_task(task: &Task, agent_options: Vec<String>) -> anyhow::Result<()> {
    let id = match (task.instances.first(), &task.host) {
        (Some(id), _) => id.clone(),
        (None, None) => return resume_task(&task.work.id, &agent_options),
        (None, Some(_)) => {
            let wanted = NewAgent::resuming(task, agent_options);
            let started = new::start(&wanted, &*super::new::cancel_on_signals()?, &tell_on_stderr)?;
            started.notes.iter().for_each(|note| tell_on_stderr(note));
            started.row.id.clone()
        }
    };
    let jumped = JumpOptions::default().jump(|caller| Jump { target: id.to_string(), caller });
    Ok(jumped
        .map_err(|error| Error::new(ErrorKind::Busy, format!("the agent {} is on it, and {error}", id.short())))?)
}

/// A name may have a slash too, as `fix/upload` does.
fn is_path(word: &str) -> bool {
    let starts_as_path = ["/", "./", "../"].iter().any(|start| word.starts_with(start));
    starts_as_path || word.ends_with(".jsonl") || word.contains('/') && Path::new(word).is_file()
}
