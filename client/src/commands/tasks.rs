use pictl_protocol::methods::tasks::{ListTasks, TaskList};

use crate::caller::folders;
use crate::daemon::Daemon;
use crate::output;

/// List this repository's tasks, with where the work of each stands
///
/// A task is a branch with a worktree of its own. It is listed until it is cleared away, with or without an agent.
#[derive(clap::Args)]
pub struct Args {
    /// List those of every repository and machine, as is done outside a repository
    #[arg(long, short)]
    all: bool,
    /// Print [{name, repo, folder, base, state, changes, behind, conflicts, instances, cost, …}]
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = (!args.all).then(folders::current_as_text).transpose()?;
    let TaskList { tasks, problems } = Daemon::connect()?.call_slow(&ListTasks { folder, remote: true })?;
    output::warn_of_problems(&problems);
    if args.json {
        return Ok(output::print_json(&tasks)?);
    }
    let Some(first) = tasks.first() else {
        output::note("There are no tasks. `pictl new -w NAME` starts one.");
        return Ok(());
    };
    let has_several = tasks.iter().any(|task| (&task.host, &task.main_checkout) != (&None, &first.main_checkout));
    Ok(output::print_table(&pictl_view::tasks::table(&tasks, args.all || has_several))?)
}
