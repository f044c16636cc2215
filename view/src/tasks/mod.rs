//! What is said of a task, in a list of tasks and on the row of its agent.

pub mod list;
pub mod preview;

use pictl_protocol::methods::instances::Target;
use pictl_protocol::record::Changes;
use pictl_protocol::task::{Conflict, PullRequest, PullRequestState, Task, TaskState, TaskWork};

use crate::table::{Column, Table};
use crate::words::count;
use crate::{ACCENT, Cell, ERROR, MUTED, PLAIN, SUCCESS, WARNING};

/// The daemon carries these actions out only for a person, and a front end adds what guards it has.
pub const FOR_A_PERSON: [&str; 3] = ["discard", "clear_landed", "slash_command"];
/// A conflict's other files are only counted.
const NAMED_FILES: usize = 2;

/// All that is to be said of the work, such as `committed · 3 behind · conflicts with refunds: api.js`.
pub fn standing(work: &TaskWork) -> Cell {
    let state = if work.state == TaskState::Empty && work.operation.is_none() { Cell::default() } else { state(work) };
    Cell::listed([state, behind(work), conflicts(work)])
}

/// The one part of the [`standing`] that matters most.
pub fn headline(work: &TaskWork) -> Cell {
    let conflicts = conflicts(work);
    if work.operation.is_some() || conflicts.is_empty() { gist(work) } else { conflicts }
}

/// The [`headline`] in a word or two.
pub fn gist(work: &TaskWork) -> Cell {
    match work.state {
        _ if work.operation.is_some() => state(work),
        _ if !open_conflicts(work).is_empty() => Cell::new("conflicts", ERROR),
        _ if work.unknown.is_some() => Cell::new("unknown", WARNING),
        TaskState::Empty | TaskState::Committed if !behind(work).is_empty() => behind(work),
        TaskState::Empty => Cell::default(),
        _ => state(work),
    }
}

/// A row for each task. If it `shows_repo`, the repository and its machine come before the name.
pub fn table(tasks: &[Task], shows_repo: bool) -> Table {
    let columns = vec![
        Column { title: "TASK", min_width: 16, importance: 9 },
        Column::whole("STATE", 8),
        Column::whole("CHANGES", 5),
        Column::whole("BEHIND", 3),
        Column::whole("AGENTS", 4),
        Column::whole("PR", 2),
        Column::whole("COST", 1),
        Column { title: "CONFLICTS", min_width: 13, importance: 7 },
        Column { title: "NOTES", min_width: 12, importance: 6 },
    ];
    let number = |number: u64| Cell::new(&if number > 0 { number.to_string() } else { String::new() }, PLAIN);
    let row = |task: &Task| {
        vec![
            name(task, shows_repo),
            state(&task.work),
            open_changes(task),
            number(commits_behind(&task.work)),
            number(task.instances.len() as u64),
            task.pull_request.as_ref().map(pull_request).unwrap_or_default(),
            cost(task),
            conflict_list(&task.work),
            notes(task),
        ]
    };
    Table { columns, rows: tasks.iter().map(row).collect() }
}

/// Such as `refunds`, or `box:shop refunds`.
pub fn name(task: &Task, shows_repo: bool) -> Cell {
    let host = task.host.as_ref().map(|host| format!("{host}:")).unwrap_or_default();
    let repo = if shows_repo { format!("{} ", task.repo) } else { String::new() };
    Cell::new(&(host + &repo), MUTED).and(&task.work.name, PLAIN)
}

/// Such as `+14 -1`, or `2 files` if no line has changed.
pub fn changes(changes: Changes) -> Cell {
    match changes {
        Changes { files: 0, .. } => Cell::default(),
        Changes { files, added: 0, removed: 0 } => Cell::new(&count(files, "file"), MUTED),
        Changes { added, removed, .. } => Cell::new(&format!("+{added}"), SUCCESS).and(&format!(" -{removed}"), ERROR),
    }
}

/// Whether `word` of a filter begins a word of the [`standing`].
///
/// What it conflicts with counts only in a filter for conflicts, or a task's name would find other tasks.
pub fn is_found_by(work: &TaskWork, word: &str, filter: &str) -> bool {
    let mut said = standing(work).text().to_lowercase();
    if let Some(names) = said.find(" with ").filter(|_| !filter.contains("conflict")) {
        said.truncate(names);
    }
    said.split(' ').any(|found| found.starts_with(word))
}

fn target(task: &Task) -> Target {
    Target { text: task.work.id.to_string(), ..Target::default() }
}

fn open_changes(task: &Task) -> Cell {
    task.changes.filter(|_| task.work.state != TaskState::Landed).map(changes).unwrap_or_default()
}

/// Work that has not been looked at yet has no state to tell.
fn state(work: &TaskWork) -> Cell {
    let style = match work.state {
        _ if let Some(operation) = &work.operation => return Cell::new(&format!("in a {operation}"), WARNING),
        TaskState::Unknown if work.unknown.is_none() => return Cell::default(),
        TaskState::Unknown => WARNING,
        TaskState::Preparing => ACCENT,
        TaskState::Empty | TaskState::Uncommitted => MUTED,
        TaskState::Committed => PLAIN,
        TaskState::Landed => SUCCESS,
    };
    Cell::new(&work.state.to_string(), style)
}

/// Once the work has landed, it no longer matters what the base has besides.
fn commits_behind(work: &TaskWork) -> u64 {
    work.behind.filter(|_| work.state != TaskState::Landed).unwrap_or(0)
}

fn behind(work: &TaskWork) -> Cell {
    match commits_behind(work) {
        0 => Cell::default(),
        commits => Cell::new(&format!("{commits} behind"), MUTED),
    }
}

fn open_conflicts(work: &TaskWork) -> &[Conflict] {
    work.conflicts.as_deref().filter(|_| work.state != TaskState::Landed).unwrap_or_default()
}

/// Such as `conflicts with refunds: api.js`.
pub fn conflicts(work: &TaskWork) -> Cell {
    match conflict_list(work) {
        list if list.is_empty() => list,
        list if open_conflicts(work).is_empty() => Cell::new("conflicts ", WARNING).join(list),
        list => Cell::new("conflicts with ", ERROR).join(list),
    }
}

fn conflict_list(work: &TaskWork) -> Cell {
    match open_conflicts(work) {
        [] if work.unknown.is_some() && work.state != TaskState::Unknown => Cell::new("unknown", WARNING),
        conflicts => Cell::new(&conflicts.iter().map(conflict).collect::<Vec<_>>().join("; "), ERROR),
    }
}

fn conflict(Conflict { with, files }: &Conflict) -> String {
    match files.split_at(files.len().min(NAMED_FILES)) {
        ([], _) => with.clone(),
        (named, []) => format!("{with}: {}", named.join(", ")),
        (named, more) => format!("{with}: {} and {} more", named.join(", "), more.len()),
    }
}

fn pull_request(request: &PullRequest) -> Cell {
    let style = match request.state {
        PullRequestState::Open => ACCENT,
        PullRequestState::Merged => SUCCESS,
        PullRequestState::Closed | PullRequestState::Unknown => WARNING,
    };
    Cell::new(&format!("#{} {}", request.number, request.state), style)
}

fn cost(task: &Task) -> Cell {
    Cell::new(&crate::words::dollars(task.cost).unwrap_or_default(), MUTED)
}

fn notes(task: &Task) -> Cell {
    let cause = Cell::new(task.work.unknown.as_deref().unwrap_or_default(), WARNING);
    Cell::listed([cause, Cell::new(if task.folder.is_none() { "no folder" } else { "" }, MUTED)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples;

    #[test]
    fn each_standing_has_three_lengths_and_a_failure_is_never_clean() {
        let said = |task: &Task| [standing, headline, gist].map(|say| say(&task.work).text()).join(" | ");
        let expected = [
            "committed · 3 behind · conflicts with refunds: api.js | conflicts with refunds: api.js | conflicts",
            "uncommitted · conflicts with main: a.js, b.js and 1 more; upload: api.js \
             | conflicts with main: a.js, b.js and 1 more; upload: api.js | conflicts",
            "committed · 12 behind | 12 behind | 12 behind",
            "in a rebase | in a rebase | in a rebase",
            "landed | landed | landed",
            "unknown | unknown | unknown",
            "committed · conflicts unknown | conflicts unknown | unknown",
            " |  | ",
        ];
        assert_eq!(samples::tasks().iter().map(said).collect::<Vec<_>>(), expected);
        assert!(standing(&TaskWork::default()).is_empty(), "it has only not been looked at");
    }

    #[test]
    fn tables() {
        let lines = |room| table(&samples::tasks(), true).lines(Some(room));
        let text: String = [160, 80, 44].into_iter().flat_map(lines).map(|line| line.text() + "\n").collect();
        insta::assert_snapshot!(text);
    }

    #[test]
    fn a_filter_finds_the_words_of_a_standing_and_other_names_only_with_the_word_for_conflicts() {
        let tasks = samples::tasks();
        let found = |filter: &str| {
            let has_all = |task: &&Task| filter.split(' ').all(|word| is_found_by(&task.work, word, filter));
            tasks.iter().filter(has_all).map(|task| task.work.name.as_str()).collect::<Vec<_>>()
        };
        assert_eq!(found("committed behi"), ["upload", "latest-sdk"]);
        assert_eq!(found("rebase"), ["checkout-redesign"]);
        assert_eq!(found("conflicts with refunds"), ["upload"]);
        assert!(found("refunds").is_empty());
    }
}
