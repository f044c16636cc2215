use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use pictl_git::Git;
use pictl_git::work::{self, Purpose};
use pictl_protocol::agent::Verb;
use pictl_protocol::home::Home;
use pictl_protocol::methods::instances::{Diff, Get, GetDiff};
use pictl_protocol::text::{sanitize, sanitize_lines, shell_line};

use crate::daemon::Daemon;
use crate::daemon::deadline::run_until;
use crate::terminal::git_pager::GitPager;
use crate::{caller, output};

const FOLDER_TIMEOUT: Duration = Duration::from_secs(5);

/// Show all that a Pi has changed; commits, edits and untracked files all count
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required = true)]
    target: Vec<String>,
    /// Show only a line for each file
    #[arg(long)]
    stat: bool,
    /// Show the whole branch, with what was pulled or had been changed before the Pi began
    #[arg(long)]
    all: bool,
    /// Print {id, host, folder, base, text, truncated, left_out, notes}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut daemon = Daemon::connect()?;
    let row = daemon.call(&Get { target: caller::target(&args.target.join(" ")), recount: false })?;
    if let Some(refusal) = pictl_view::actions::refusal(&row, Verb::Diff) {
        bail!(refusal);
    }
    let local_folder = row.cwd.as_deref().filter(|_| row.host.is_none());
    local_folder.map_or(Ok(()), check_answers)?;
    let request = GetDiff { target: (&row.id).into(), stat: args.stat, all: args.all, ..GetDiff::default() };
    // git runs here where it can, so that it may ask for a login, and the service need not open the folder.
    let mut diff = |request: &GetDiff, purpose| {
        if row.host.is_some() {
            return anyhow::Ok(daemon.call_slow(request)?);
        }
        let recount = Get { target: (&row.id).into(), recount: true };
        // The agent's first count stores where it began.
        if !row.has_counted() {
            daemon.call_slow(&recount)?;
        }
        let diff = work::show(Git::for_person(&|| true), &Home::from_env()?, &row, request, purpose)?;
        // The row catches up only now, so that a cancelled diff leaves no git. It fails if the agent has just ended.
        let _ = daemon.call(&recount);
        Ok(diff)
    };
    if args.json {
        return Ok(output::print_json(&diff(&request, Purpose::Read)?)?);
    }
    if !io::stdout().is_terminal() {
        let diff = diff(&request, Purpose::Apply)?;
        io::stdout().write_all(diff.text.as_bytes())?;
        diff.notes.iter().for_each(|note| output::note(note));
        return check_is_whole(&diff);
    }
    let pager = GitPager::for_diff_in(Path::new(local_folder.unwrap_or("/")));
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

/// On a mount that hangs, git would wait silently.
fn check_answers(folder: &str) -> anyhow::Result<()> {
    let path = PathBuf::from(folder);
    let answer = run_until(Some(Instant::now() + FOLDER_TIMEOUT), move || path.exists());
    answer.map(drop).with_context(|| format!("{folder} does not answer; check its disk or network mount"))
}

fn check_is_whole(diff: &Diff) -> anyhow::Result<()> {
    let command = shell_line(&["pictl", "diff", diff.id.as_str().rsplit(':').next().unwrap_or_default()]);
    let place = diff.host.as_ref().map_or(String::new(), |host| format!(" on {host}"));
    ensure!(!diff.truncated, "the diff was cut at 6 MiB; for all of it, run{place}: {command} > FILE");
    Ok(())
}
