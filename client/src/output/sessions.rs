//! How a saved session is shown in a table.

use pictl_agents::about;
use pictl_protocol::methods::sessions::SavedSession;
use pictl_protocol::time::Timestamp;
use pictl_view::table::{Column, Table};
use pictl_view::words::{short_duration, size, tilde};
use pictl_view::{ACCENT, BOLD, Cell, ERROR, MUTED, PLAIN, STOPPED};

/// The start of a session's id is its time, so fewer characters seldom tell two apart.
const SHORT_ID: usize = 13;
const MAX_BRANCH_WIDTH: usize = 28;

/// Which of the optional columns a table has.
#[derive(Clone, Copy)]
pub struct Columns {
    /// Numbers the rows as `pictl resume` counts them.
    pub rank: bool,
    pub id: bool,
    pub folder: bool,
}

pub fn table(sessions: &[SavedSession], shown: Columns, now: Timestamp) -> Table {
    let columns = vec![
        Column::whole("#", 9),
        Column::whole("ID", if shown.rank { 1 } else { 8 }),
        Column::whole("AGE", 6),
        Column::whole("SIZE", 2),
        Column::whole("AGENT", 7),
        Column { title: "FOLDER", min_width: 12, importance: 5 },
        Column { title: "SESSION", min_width: 20, importance: 10 },
        Column { title: "FOUND", min_width: 24, importance: 7 },
    ];
    let cell_if = |is_shown: bool, cell: Cell| if is_shown { cell } else { Cell::default() };
    let has_other_agents = sessions.iter().any(|session| !about(&session.agent).is_default);
    let cells = |(rank, session): (usize, &SavedSession)| {
        vec![
            cell_if(shown.rank, Cell::new(&rank.to_string(), MUTED)),
            cell_if(shown.id, Cell::new(&format!("{:.SHORT_ID$}", session.id.as_deref().unwrap_or_default()), MUTED)),
            Cell::new(&short_duration(now.since(session.modified)), MUTED),
            cell_if(session.size > 0 || session.damage.is_some(), Cell::new(&size(session.size), MUTED)),
            cell_if(has_other_agents, Cell::new(session.agent.as_str(), MUTED)),
            cell_if(shown.folder, Cell::new(&session.cwd.as_deref().map(tilde).unwrap_or_default(), PLAIN)),
            title(session),
            Cell::new(session.snippet.as_deref().unwrap_or_default(), MUTED),
        ]
    };
    Table { columns, rows: (1..).zip(sessions).map(cells).collect() }
}

/// Numbers the rows, with one rank or none for each.
pub fn set_ranks(table: &mut Table, ranks: impl Iterator<Item = Option<usize>>) {
    for (row, rank) in table.rows.iter_mut().zip(ranks) {
        row[0] = rank.map(|rank| Cell::new(&rank.to_string(), MUTED)).unwrap_or_default();
    }
}

/// Adds a column before the sessions' titles, with one branch for each row.
pub fn add_branches<'a>(table: &mut Table, branches: impl Iterator<Item = Option<&'a str>>) {
    let at = table.columns.iter().position(|column| column.title == "SESSION").unwrap_or_default();
    table.columns.insert(at, Column { title: "BRANCH", min_width: 10, importance: 8 });
    for (row, branch) in table.rows.iter_mut().zip(branches) {
        row.insert(at, Cell::new(branch.unwrap_or_default(), STOPPED).cut_to(MAX_BRANCH_WIDTH));
    }
}

/// One of the sessions that a word could mean. They may share a name, so the folder and the age are there too.
pub fn candidate(session: &SavedSession, now: Timestamp) -> Cell {
    let folder = session.cwd.as_deref().map(tilde).unwrap_or_default();
    let age = short_duration(now.since(session.modified));
    let id = Cell::new(session.id.as_deref().unwrap_or_default(), PLAIN).and("  ", PLAIN);
    let agent = if about(&session.agent).is_default { String::new() } else { format!("  {}", session.agent.as_str()) };
    id.join(title(session)).and(&format!("{agent}  {folder}  {age} ago"), MUTED)
}

pub fn title(session: &SavedSession) -> Cell {
    let held = Cell::new(if session.held_by.is_some() { "⦿ " } else { "" }, ACCENT);
    match session.damage {
        Some(damage) => held.and(&format!("damaged ({damage}): "), ERROR).and(session.title(), MUTED),
        None => held.and(session.title(), if session.name.is_some() { BOLD } else { PLAIN }).cut_to(80),
    }
}
