//! The list of tasks on a screen: which of them it has, and all that is needed to draw them.

use pictl_protocol::live_list::LiveListCopy;
use pictl_protocol::methods::instances::Changed;
use pictl_protocol::methods::tasks::{ListTasks, TaskList};
use pictl_protocol::methods::views::{ListTaskViews, TaskListView, TaskRowView};
use pictl_protocol::rpc::Error;
use pictl_protocol::task::Task;

use super::{cost, is_found_by, name, notes, open_changes, standing, table};
use crate::actions::task_offers;
use crate::filter::fold;
use crate::{Calls, Cell, MUTED, TIMING, table as columns};

/// The tasks of every repository and every machine.
pub const ALL: ListTasks = ListTasks { folder: None, remote: true };
/// Each listing runs git in every worktree.
pub const REFRESH_MS: u64 = 10_000;

pub async fn read(daemon: &dyn Calls, request: ListTaskViews) -> Result<TaskListView, Error> {
    let list = match request.list {
        Some(list) => list,
        None => daemon.call(ALL).await?,
    };
    Ok(view(list, &request.filter, request.width.map(Into::into)))
}

/// With no `room`, nothing is cut.
pub fn view(list: TaskList, filter: &str, room: Option<usize>) -> TaskListView {
    let shows_repo = list.tasks.windows(2).any(|pair| pair[0].repo != pair[1].repo);
    let filter = fold(filter);
    let mut tasks: Vec<_> = list.tasks.iter().filter(|task| passes(task, &filter)).cloned().collect();
    tasks.sort_by_cached_key(|task| fold(&task.work.name) != filter.trim());
    let table = table(&tasks, shows_repo);
    let widths = table.widths(room);
    let row = |(task, cells): (Task, &Vec<Cell>)| TaskRowView {
        line: columns::line(cells, &widths).into(),
        facts: facts(&task).into(),
        actions: task_offers(&task),
        task,
    };
    let empty = if list.tasks.is_empty() {
        "There are no tasks. `pictl new -w BRANCH` starts one."
    } else {
        "No task matches."
    };
    TaskListView {
        titles: columns::line(&table.titles(), &widths).into(),
        rows: tasks.into_iter().zip(&table.rows).map(row).collect(),
        empty: empty.into(),
        refresh_ms: REFRESH_MS,
        timing: TIMING,
        list,
    }
}

/// Whether a change of the live rows is one of the tasks too: an agent has come or gone, or its work stands otherwise.
pub fn is_outdated(before: &LiveListCopy, change: &Changed) -> bool {
    let work_of = |id| before.instances.get(id).and_then(|row| row.work.as_ref());
    change.updated.iter().any(|row| row.work.as_ref() != work_of(&row.id))
        || change.removed.iter().any(|id| work_of(id).is_some())
}

fn passes(task: &Task, filter: &str) -> bool {
    let name = fold(&name(task, true).text());
    let state = task.work.state.to_string();
    filter.split_whitespace().all(|word| name.contains(word) || word == state || is_found_by(&task.work, word, filter))
}

/// All that the columns have, for where they do not fit.
fn facts(task: &Task) -> Cell {
    let agents = match task.instances.len() {
        0 => "no agent".into(),
        agents => crate::words::count(agents as u64, "agent"),
    };
    let request = task.pull_request.as_ref().map(super::pull_request).unwrap_or_default();
    let agents = Cell::new(&agents, MUTED);
    Cell::listed([name(task, true), open_changes(task), agents, standing(&task.work), request, cost(task), notes(task)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples;

    fn found(filter: &str) -> Vec<String> {
        let mut tasks = samples::tasks();
        tasks[0].work.name = "logo-2".into();
        let rows = view(TaskList { tasks, problems: Vec::new() }, filter, None).rows;
        rows.into_iter().map(|row| row.task.work.name).collect()
    }

    #[test]
    fn a_filter_finds_names_machines_and_standings_and_a_whole_name_first() {
        assert_eq!(found("LOGO"), ["logo", "logo-2"]);
        assert_eq!(found("box:"), ["audit"]);
        assert_eq!(found("shop landed"), ["typo"]);
        assert_eq!(found("empty"), ["idea"]);
        assert_eq!(found("").len(), samples::tasks().len());
    }
}
