use std::collections::BTreeSet;

use anyhow::ensure;
use pictl_protocol::methods::instances::{Close, Closed};
use pictl_protocol::methods::tasks::{CloseTask, ClosedTask};
use pictl_protocol::rpc::ErrorKind;
use pictl_protocol::text::sanitize;
use pictl_view::clearing::Plan;

use crate::caller;
use crate::daemon::Daemon;
use crate::daemon::calls::DaemonCalls;
use crate::output::exit;
use crate::output::{self, say};

/// End live agents on purpose; their conversations stay saved
#[derive(clap::Args)]
pub struct Args {
    /// Each is an id or its start, a pane such as %3, a pid, or the whole name of an agent or a task
    #[arg(required = true)]
    target: Vec<String>,
    /// Also remove each one's git worktree, unless that would lose work; the branch stays
    #[arg(long, short)]
    worktree: bool,
    /// End an agent that is working, or has a question or an unsent draft, too; unsent text is printed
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
    let mut tasks = Vec::new();
    if args.worktree {
        tasks = take_tasks(&mut daemon, &mut request)?;
        let plans = daemon.call_slow(&Close { dry_run: true, ..request.clone() })?;
        let ignored =
            plans.iter().flat_map(|plan| &plan.ignored).chain(tasks.iter().flat_map(|task| &task.found.ignored));
        request.delete_ignored = agree_on_ignored(ignored.collect(), args.yes)?;
        // A name could mean another agent by the time that the question is answered.
        request.targets = plans.iter().map(|plan| plan.id.to_string()).collect();
        worktrees.extend(plans.into_iter().filter_map(|plan| plan.worktree));
    }
    let mut outcomes = daemon.call_slow(&request).inspect_err(|error| {
        // The agent may have ended by now, and nothing else would name its worktree.
        for worktree in
            worktrees.iter().filter(|_| matches!(error.kind(), ErrorKind::Disconnected | ErrorKind::Timeout))
        {
            output::note(&format!(
                "pictl: if the worktree {worktree} is still there, it is whole; `git worktree remove` removes it"
            ));
        }
    })?;
    for task in tasks {
        outcomes.extend(as_outcomes(pictl_view::complete(task.carry_out(&DaemonCalls))?));
    }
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

/// Takes out the targets that name a task, and no one agent that can answer.
fn take_tasks(daemon: &mut Daemon, request: &mut Close) -> anyhow::Result<Vec<Plan>> {
    let mut plans: Vec<Plan> = Vec::new();
    for target in std::mem::take(&mut request.targets) {
        let alone =
            Close { targets: vec![target.clone()], worktree: false, force: true, dry_run: true, ..request.clone() };
        let Err(error) = daemon.call_slow(&alone) else {
            request.targets.push(target);
            continue;
        };
        let target = (&daemon.task_instead(&target, error)?.work.id).into();
        let plan = pictl_view::complete(Plan::of(
            &DaemonCalls,
            CloseTask { target, force: request.force, ..CloseTask::default() },
            false,
        ))?;
        if plans.iter().all(|other| other.found.id != plan.found.id) {
            plans.push(plan);
        }
    }
    Ok(plans)
}

/// One for each of its agents, or else for the task itself.
fn as_outcomes(ClosedTask { id, name, mut agents, worktree, ignored, moved, error, .. }: ClosedTask) -> Vec<Closed> {
    if agents.is_empty() {
        agents.push(Closed { id: id.as_str().into(), name: Some(name), ..Closed::default() });
    }
    let shared = Closed { worktree, ignored, moved, removed: error.is_none(), error, ..Closed::default() };
    agents
        .into_iter()
        .map(|Closed { id, name, exited, dropped, .. }| Closed { id, name, exited, dropped, ..shared.clone() })
        .collect()
}

/// Lists the ignored files, and returns them if they may be deleted.
fn agree_on_ignored(ignored: BTreeSet<&String>, is_agreed: bool) -> anyhow::Result<Vec<String>> {
    let consent = pictl_view::consent::delete_ignored(ignored.iter().copied());
    ensure!(ignored.is_empty() || output::confirm(&consent, is_agreed)?, "nothing was closed");
    Ok(ignored.into_iter().cloned().collect())
}

fn show(outcomes: &[Closed]) -> std::io::Result<()> {
    for outcome in outcomes {
        let name = sanitize(outcome.name.as_deref().unwrap_or(outcome.id.short()));
        output::note_dropped(&outcome.dropped, &name);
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
