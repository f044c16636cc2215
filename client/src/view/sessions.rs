//! How a saved session is shown in a table.

use pictl_protocol::methods::sessions::SavedSession;
use pictl_protocol::time::Timestamp;

use super::table::{Cell, Column, Table};
use super::{BOLD, CYAN, DIM, PLAIN, RED, brief, size, tilde};

/// The start of a session's id is its time, so fewer characters seldom tell two apart.
const SHORT_ID: usize = 13;

/// `ranked` numbers the rows as `pictl resume` counts them.
pub fn table(sessions: &[SavedSession], ranked: bool, with_folder: bool) -> Table {
    let columns = vec![
        Column::whole("#", 9),
        Column::whole("ID", if ranked { 1 } else { 8 }),
        Column::whole("AGE", 6),
        Column::whole("SIZE", 2),
        Column { title: "FOLDER", least: 12, importance: 5 },
        Column { title: "SESSION", least: 20, importance: 10 },
        Column { title: "FOUND", least: 24, importance: 7 },
    ];
    let now = Timestamp::now();
    let cells = |(rank, session): (usize, &SavedSession)| {
        vec![
            if ranked { Cell::new(&rank.to_string(), DIM) } else { Cell::default() },
            Cell::new(&format!("{:.SHORT_ID$}", session.id.as_deref().unwrap_or_default()), DIM),
            Cell::new(&brief(now.since(session.modified)), DIM),
            Cell::new(&size(session.size), DIM),
            Cell::new(&session.cwd.as_deref().filter(|_| with_folder).map(tilde).unwrap_or_default(), PLAIN),
            title(session),
            Cell::new(session.snippet.as_deref().unwrap_or_default(), DIM),
        ]
    };
    Table { columns, rows: (1..).zip(sessions).map(cells).collect() }
}

pub fn title(session: &SavedSession) -> Cell {
    let held = Cell::new(if session.held_by.is_some() { "⦿ " } else { "" }, CYAN);
    match session.flaw {
        Some(flaw) => held.and(&format!("damaged ({flaw}): "), RED).and(session.title(), DIM),
        None => held.and(session.title(), if session.name.is_some() { BOLD } else { PLAIN }).cut_to(80),
    }
}
