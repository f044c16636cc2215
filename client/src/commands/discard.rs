use std::io::{self, IsTerminal};

use anyhow::ensure;
use pictl_protocol::methods::tasks::{Clearing, CloseTask, ListTasks};
use pictl_protocol::text::sanitize;
use pictl_view::clearing::{self, Plan};
use pictl_view::complete;

use crate::caller::{self, folders};
use crate::daemon::Daemon;
use crate::daemon::calls::DaemonCalls;
use crate::output::{self, exit, say};
use crate::person;

/// Throw tasks away, with their agents, worktrees and uncommitted work
///
/// For 30 days, `pictl resume NAME` brings one back. Ignored files cannot be had back, so it asks about those.
#[derive(clap::Args)]
pub struct Args {
    /// Each is a task's whole name, or one of its agents
    #[arg(required_unless_present = "landed", conflicts_with = "landed")]
    target: Vec<String>,
    /// Clear away every task of this repository whose work has landed
    #[arg(long)]
    landed: bool,
    /// With --landed, those of every repository and machine
    #[arg(long, short, requires = "landed")]
    all: bool,
    /// Answer every question with a yes
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    person::require(&mut Daemon::connect()?)?;
    if args.landed {
        return clear_landed(&args);
    }
    // With nobody to ask, an agent that is working is a refusal with its own exit code.
    let asks_to_force = args.yes || io::stdin().is_terminal();
    let discard = |target: &String| {
        let request = CloseTask { target: caller::target(target), how: Clearing::Discard, ..CloseTask::default() };
        let plan = complete(Plan::of(&DaemonCalls, request, asks_to_force)).map_err(|mut error| {
            error.message = error.message.replace("--force", "--yes");
            error
        })?;
        for (_, consent) in &plan.consents {
            ensure!(output::confirm(consent, args.yes)?, "{} was not discarded", plan.found.name);
        }
        carry_out(plan, Clearing::Discard)
    };
    exit::with_each_failure(args.target.iter().map(discard))
}

fn clear_landed(args: &Args) -> anyhow::Result<()> {
    let folder = (!args.all).then(folders::current_as_text).transpose()?;
    let plans = complete(Plan::for_landed(&DaemonCalls, ListTasks { folder, remote: args.all }))?;
    if plans.is_empty() {
        output::note("No task has landed.");
    }
    if let Some(consent) = clearing::consent_for_all(&plans) {
        ensure!(output::confirm(&consent, args.yes)?, "nothing was cleared away");
    }
    for (name, plan) in plans {
        if let Err(error) = plan.map_err(Into::into).and_then(|plan| carry_out(plan, Clearing::Landed)) {
            let _ = say!("{}", sanitize(&format!("The task {name} is left: {error:#}.")));
        }
    }
    Ok(())
}

fn carry_out(plan: Plan, how: Clearing) -> anyhow::Result<()> {
    let lines = clearing::report(&complete(plan.carry_out(&DaemonCalls))?, how)?;
    // A closed pipe must not stop the rest.
    lines.iter().for_each(|line| _ = say!("{}", sanitize(line)));
    Ok(())
}
