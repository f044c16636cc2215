use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::ensure;
use pictl_git::work::{Purpose, names};
use pictl_git::{Checkout, Git};
use pictl_protocol::methods::instances::{Diff, GetDiff};
use pictl_protocol::text::{sanitize, sanitize_lines, shell_line};

use crate::daemon::Daemon;
use crate::output;
use crate::subject::Subject;
use crate::terminal::git_pager::GitPager;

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
    /// Show only these files, folders or patterns, as `git diff` takes them
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut daemon = Daemon::connect()?;
    let subject = Subject::find(&mut daemon, &args.target.join(" "))?;
    let local_folder = subject.local_folder();
    subject.check_answers()?;
    let paths = from_top(&args.paths, &subject);
    let request = GetDiff { stat: args.stat, all: args.all, paths, ..GetDiff::default() };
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
        let place = if diff.paths.is_empty() { String::new() } else { format!(" in {}", diff.paths.join(", ")) };
        output::note(&format!("Nothing has changed{place}."));
        diff.notes.iter().for_each(|note| output::note(note));
        return Ok(());
    }
    // On standard error, a pager would hide them.
    let notes: String = diff.notes.iter().map(|note| format!("{}\n", sanitize(note))).collect();
    let text = if pager.wants_colour { diff.text.clone() } else { sanitize_lines(&diff.text) };
    pager.show(&if notes.is_empty() { text } else { format!("{notes}\n{text}") })?;
    check_is_whole(&diff)
}

/// The paths as the checkout's top has them. In a checkout of the same repository, they start where the caller is.
fn from_top(paths: &[OsString], subject: &Subject) -> Vec<String> {
    let git = Git::in_background(&|| true);
    let checkout_at = |folder: &Path| Checkout::around(&git, folder).ok().flatten();
    let theirs = subject.local_folder().filter(|_| !paths.is_empty()).and_then(|folder| checkout_at(folder.as_ref()));
    let here = std::env::current_dir().unwrap_or_default();
    let ours = theirs.as_ref().and_then(|theirs| checkout_at(&here).filter(|ours| ours.is_of_same_repository(theirs)));
    let resolve = |path: &Path| {
        let is_magic = path.as_os_str().as_bytes().starts_with(b":");
        let whole = if ours.is_some() && !is_magic { here.join(path) } else { path.into() };
        let within = theirs.iter().chain(&ours).filter_map(|checkout| whole.strip_prefix(&checkout.top).ok());
        // One worktree may be inside the other.
        let path = within.min_by_key(|rest| rest.as_os_str().len()).unwrap_or(path);
        if path.as_os_str().is_empty() { ".".into() } else { names::written(path.as_os_str().as_bytes()) }
    };
    paths.iter().map(|path| resolve(path.as_ref())).collect()
}

fn check_is_whole(diff: &Diff) -> anyhow::Result<()> {
    let command = shell_line(&["pictl", "diff", diff.id.short().rsplit(':').next().unwrap_or_default()]);
    let place = diff.host.as_ref().map_or(String::new(), |host| format!(" on {host}"));
    ensure!(!diff.truncated, "the diff was cut at 6 MiB; for all of it, run{place}: {command} > FILE");
    Ok(())
}
