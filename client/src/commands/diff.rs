use std::io::{self, IsTerminal, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use anyhow::{Context, ensure};
use pictl_os::git::ScratchIndex;
use pictl_protocol::methods::instances::{Diff, DiffBase, GetDiff};
use pictl_protocol::text::{sanitize_lines, shell_line};
use signal_hook::consts::SIGPIPE;

use crate::daemon::Daemon;
use crate::git_pager::GitPager;
use crate::{caller, view};

/// Show all that a Pi has changed; commits, edits and untracked files all count
#[derive(clap::Args)]
pub struct Args {
    /// An id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required = true)]
    target: Vec<String>,
    /// Show only a line for each file
    #[arg(long)]
    stat: bool,
    /// Print {id, host, folder, base, text, truncated}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut daemon = Daemon::connect()?;
    let request =
        GetDiff { target: args.target.join(" "), stat: args.stat, caller: caller::locate(None), ..GetDiff::default() };
    if args.json {
        return Ok(view::print_json(&daemon.call_slow(&request)?)?);
    }
    let found = daemon.call_slow(&GetDiff { max_bytes: Some(0), ..request.clone() })?;
    let request = GetDiff { target: found.id.to_string(), ..request };
    let local_folder = found.host.is_none().then(|| Path::new(&found.compared.folder));

    if io::stdout().is_terminal() {
        let pager = GitPager::for_diff_in(local_folder.unwrap_or(Path::new("/")));
        let width = view::terminal_width(io::stdout()).and_then(|width| width.try_into().ok());
        let diff = daemon.call_slow(&GetDiff { colour: pager.wants_colour, width, ..request })?;
        if diff.text.is_empty() && !diff.truncated {
            view::note("Nothing has changed.");
            return Ok(());
        }
        pager.show(&if pager.wants_colour { diff.text.clone() } else { sanitize_lines(&diff.text) })?;
        check_is_whole(&diff)
    } else if local_folder.is_some() {
        print_exactly(&found.compared, args.stat)
    } else {
        let diff = daemon.call_slow(&request)?;
        io::stdout().write_all(diff.text.as_bytes())?;
        check_is_whole(&diff)
    }
}

/// git writes to the pipe itself, so that a patch of any size and encoding can be applied.
fn print_exactly(DiffBase { folder, base }: &DiffBase, stat: bool) -> anyhow::Result<()> {
    let index = ScratchIndex::of(Path::new(folder)).with_context(|| format!("git cannot compare {folder}"))?;
    let options: &[&str] = if stat { &["--stat"] } else { &["--binary", "--no-textconv"] };
    let status = index.diff(base, options).status().context("cannot run git")?;
    ensure!(status.success() || status.signal() == Some(SIGPIPE), "git cannot compare {folder}");
    Ok(())
}

fn check_is_whole(diff: &Diff) -> anyhow::Result<()> {
    let command = shell_line(&["pictl", "diff", diff.id.as_str().rsplit(':').next().unwrap_or_default()]);
    let place = diff.host.as_ref().map_or(String::new(), |host| format!(" on {host}"));
    ensure!(!diff.truncated, "the diff was cut at 6 MiB; for all of it, run{place}: {command} > FILE");
    Ok(())
}
