use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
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
use pictl_protocol::text::{sanitize, sanitize_lines, shell_line};

use crate::daemon::deadline::run_until;
use crate::daemon::{Daemon, tasks};
use crate::terminal::git_pager::GitPager;
use crate::{caller, output};

const FOLDER_TIMEOUT: Duration = Duration::from_secs(5);

/// Show all that an agent or a task has changed; commits, edits and untracked files all count
#[derive(clap::Args)]
pub struct Args {
    /// A task's whole name, an id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required = true)]
    target: Vec<String>,
    /// Show only a line for each file
    #[arg(long)]
    stat: bool,
    /// Show the whole branch, with what was pulled or had been changed before the agent began
    #[arg(long)]
    all: bool,
    /// Print {id, host, folder, base, text, truncated, left_out, notes}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut daemon = Daemon::connect()?;
    let subject = Subject::find(&mut daemon, &args.target.join(" "))?;
    let local_folder = subject.local_folder();
    local_folder.map_or(Ok(()), check_answers)?;
    let request = GetDiff { stat: args.stat, all: args.all, ..GetDiff::default() };
    let mut diff = |request: &GetDiff, purpose| subject.diff(&mut daemon, request.clone(), purpose);

    if args.json {
        return Ok(output::print_json(&diff(&request, Purpose::Read)?)?);
    }
    if !io::stdout().is_terminal() {
        let diff = diff(&request, Purpose::Apply)?;
        io::stdout().write_all(diff.text.as_bytes())?;
        diff.notes.iter().for_each(|note| output::note(note));
        return check_is_whole(&diff);
    }
    // An agent in a sandbox could have named a pager in the repository's settings.
    let trusted_folder = local_folder.filter(|_| !subject.is_sandboxed());
    let pager = GitPager::for_diff_in(Path::new(trusted_folder.unwrap_or("/")));
    let width = output::terminal_width(io::stdout()).and_then(|width| width.try_into().ok());
    let diff = diff(&GetDiff { colour: pager.wants_colour, width, ..request }, Purpose::Read)?;
    if diff.text.is_empty() && !diff.truncated {
        output::note("Nothing has changed.");
        diff.notes.iter().for_each(|note| output::note(note));
        return Ok(());
    }
    // On standard error, a pager would hide them.
    let notes: String = diff.notes.iter().map(|note| format!("{}\n", sanitize(note))).collect();
    let text = if pager.wants_colour { diff.text.clone() } else { sanitize_lines(&diff.text) };
    pager.show(&if notes.is_empty() { text } else { format!("{notes}\n{text}") })?;
    check_is_whole(&diff)
}

/// Whose work is shown.
enum Subject {
    Agent(Arc<Instance>),
    Task(Box<Task>),
}

impl Subject {
    fn find(daemon: &mut Daemon, target: &str) -> Result<Self, Error> {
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

    fn local_folder(&self) -> Option<&str> {
        match self {
            Self::Agent(row) => row.cwd.as_deref().filter(|_| row.host.is_none()),
            Self::Task(task) => task.host.is_none().then(|| task.folder.as_deref().unwrap_or(&task.main_checkout)),
        }
    }

    /// Only for one of this machine.
    fn is_sandboxed(&self) -> bool {
        match self {
            Self::Agent(row) => is_sandboxed(row.pid),
            Self::Task(task) => tasks::stored(&task.work.id).map_or(true, |(file, _)| file.has_sandboxed_task()),
        }
    }

    /// git runs here where it can, so that it may ask for a login, and the service need not open the folder.
    fn diff(&self, daemon: &mut Daemon, request: GetDiff, purpose: Purpose) -> anyhow::Result<Diff> {
        let git = Git::for_person(&|| true);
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
        let _ = daemon.call(&recount);
        Ok(diff)
    }
}

/// On a mount that hangs, git would wait silently.
fn check_answers(folder: &str) -> anyhow::Result<()> {
    let path = PathBuf::from(folder);
    let answer = run_until(Some(Instant::now() + FOLDER_TIMEOUT), move || path.exists());
    answer.map(drop).with_context(|| format!("{folder} does not answer; check its disk or network mount"))
}

fn check_is_whole(diff: &Diff) -> anyhow::Result<()> {
    let command = shell_line(&["pictl", "diff", diff.id.short().rsplit(':').next().unwrap_or_default()]);
    let place = diff.host.as_ref().map_or(String::new(), |host| format!(" on {host}"));
    ensure!(!diff.truncated, "the diff was cut at 6 MiB; for all of it, run{place}: {command} > FILE");
    Ok(())
}
