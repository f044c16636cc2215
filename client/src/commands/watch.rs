use std::io;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::live_list::LiveListCopy;
use pictl_protocol::methods::instances::{Changed, Scope, Snapshot, Subscribe};
use pictl_view::list::cells;

use crate::daemon::{self, Update};
use crate::output;

/// Print the list, then each change as it happens
#[derive(clap::Args)]
pub struct Args {
    /// Also follow the agents that another agent started
    #[arg(long)]
    children: bool,
    /// Print one JSON object a line: {seq, instances, problems}, then {seq, updated, removed, problems}
    ///
    /// After a restart of the daemon, another whole list replaces all that came before.
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let request = Subscribe { scope: Scope { children: args.children, ..Scope::TOP_LEVEL }, ..Subscribe::default() };
    let mut live_list = LiveListCopy::default();
    daemon::follow(&request, |update| {
        match update {
            Update::Lost(cause) => output::note(&format!("pictl: {cause}")),
            Update::Snapshot(json) | Update::Changed(json) if args.json => output::print_json(&json)?,
            Update::Snapshot(json) => {
                let snapshot: Snapshot = daemon::parse(&json)?;
                output::instances::print(&snapshot.instances, false, false)?;
                output::warn_of_problems(&snapshot.problems);
                live_list = snapshot.into();
            }
            Update::Changed(json) => {
                let change = daemon::parse(&json)?;
                print_change(&live_list, &change)?;
                live_list.apply(change);
            }
        }
        Ok(())
    })
}

/// A line for each row that came, went or changed its status or detail; a new cost or token count gets none.
fn print_change(before: &LiveListCopy, change: &Changed) -> io::Result<()> {
    let state = |row: &Instance| (row.status, row.reason, row.attention, row.children, row.detail.clone());
    let is_worth_a_line =
        |row: &&Arc<Instance>| before.instances.get(&row.id).is_none_or(|old| state(old) != state(row));
    for row in change.updated.iter().filter(is_worth_a_line) {
        print_row(before, row)?;
    }
    for row in change.removed.iter().filter_map(|id| before.instances.get(id)) {
        print_row(before, &Arc::new(cells::as_gone(row)))?;
    }
    let new_problems = change.problems.iter().filter(|problem| !before.problems.contains(problem));
    output::warn_of_problems(&new_problems.cloned().collect::<Vec<_>>());
    Ok(())
}

/// Lines up with the list of all rows.
fn print_row(others: &LiveListCopy, row: &Arc<Instance>) -> io::Result<()> {
    let rows: Vec<_> = others.instances.values().filter(|other| other.id != row.id).chain([row]).cloned().collect();
    let lines = output::instances::style(&rows, output::terminal_width(io::stdout())).lines(&rows);
    lines.iter().filter(|line| line.row == Some(rows.len() - 1)).try_for_each(|line| output::say!("{}", line.text))
}
