use std::collections::BTreeSet;

use anyhow::ensure;
use pictl_protocol::methods::instances::{Close, Closed};
use pictl_protocol::rpc::ErrorKind;
use pictl_protocol::text::sanitize;

use crate::caller;
use crate::daemon::Daemon;
use crate::output::exit;
use crate::output::{self, say};

/// End live Pis on purpose; their conversations stay saved
#[derive(clap::Args)]
pub struct Args {
    /// Each is an id or its start, a pane such as %3, a pid, or a whole name
    #[arg(required = true)]
    target: Vec<String>,
    /// Also remove each one's git worktree, unless that would lose work; the branch stays
    #[arg(long, short)]
    worktree: bool,
    /// End a Pi that is working, or has a question or an unsent draft, too; unsent text is printed
    #[arg(long, short)]
    force: bool,
    /// Delete a worktree's ignored files without asking
    #[arg(long, short)]
    yes: bool,
    /// Print [{id, name, worktree, ignored, exited, removed, moved, dropped, error}]
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut daemon = Daemon::connect()?;
    let mut request = Close {
        targets: args.target,
        force: args.force,
        worktree: args.worktree,
        delete_all_ignored: args.yes,
        caller: caller::locate(None),
        ..Close::default()
    };
    let mut worktrees = BTreeSet::new();
    if args.worktree {
        let plans = daemon.call_slow(&Close { dry_run: true, ..request.clone() })?;
        request.delete_ignored = agree_on_ignored(&plans, args.yes)?;
        // A name could mean another Pi by the time that the question is answered.
        request.targets = plans.iter().map(|plan| plan.id.to_string()).collect();
        worktrees.extend(plans.into_iter().filter_map(|plan| plan.worktree));
    }
    let outcomes = daemon.call_slow(&request).inspect_err(|error| {
        // The agent may have ended by now, and nothing else would name its worktree.
        for worktree in
            worktrees.iter().filter(|_| matches!(error.kind(), ErrorKind::Disconnected | ErrorKind::Timeout))
        {
            output::note(&format!(
                "pictl: if the worktree {worktree} is still there, it is whole; `git worktree remove` removes it"
            ));
        }
    })?;
    // A closed pipe must not hide a failure.
    let shown = if args.json { output::print_json(&outcomes) } else { show(&outcomes) };

    let mut errors: Vec<_> = outcomes.into_iter().filter_map(|outcome| outcome.error).collect();
    errors.dedup_by(|one, other| one.message == other.message);
    let last = errors.pop();
    for error in errors {
        exit::report(&error.into());
    }
    last.map_or_else(|| Ok(shown?), |error| Err(error.into()))
}

/// Lists the ignored files, and returns them if they may be deleted.
fn agree_on_ignored(plans: &[Closed], is_agreed: bool) -> anyhow::Result<Vec<String>> {
    let ignored: BTreeSet<&String> = plans.iter().flat_map(|plan| &plan.ignored).collect();
    let consent = pictl_view::consent::delete_ignored(ignored.iter().copied());
    ensure!(ignored.is_empty() || output::confirm(&consent, is_agreed)?, "nothing was closed");
    Ok(ignored.into_iter().cloned().collect())
}

fn show(outcomes: &[Closed]) -> std::io::Result<()> {
    for outcome in outcomes {
        let name = sanitize(outcome.name.as_deref().unwrap_or(outcome.id.as_str()));
        if !outcome.dropped.is_empty() {
            output::note(&format!("pictl: dropped {} of {name}:", pictl_view::receipts::unsent(&outcome.dropped)));
            pictl_view::receipts::quoted(&outcome.dropped).iter().for_each(|line| output::note(line));
        }
        if outcome.exited {
            say!("Closed {name}.")?;
        }
    }
    for path in outcomes.iter().flat_map(|outcome| &outcome.moved).collect::<BTreeSet<_>>() {
        say!("Moved a saved conversation to {}.", sanitize(path))?;
    }
    let removed = outcomes.iter().filter(|outcome| outcome.removed).filter_map(|outcome| outcome.worktree.as_ref());
    removed.collect::<BTreeSet<_>>().into_iter().try_for_each(|path| say!("Removed {}.", sanitize(path)))
}
