//! How a live Pi is shown in a table.

use std::sync::Arc;

use anstyle::Style;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::instances::Caller;
use pictl_protocol::profile::Membership;
use pictl_protocol::record::Mode;
use pictl_protocol::status::Status;
use pictl_protocol::time::Timestamp;

use super::table::{Cell, Column, Table};
use super::{BOLD, CYAN, DIM, GREEN, MAGENTA, PLAIN, RED, YELLOW, short_duration};
use crate::caller;

/// Long enough that an id is seldom also a pid or a word.
const SHORT_ID: usize = 6;

pub const STATUS_COLUMN: usize = 1;

pub fn table(rows: &[Arc<Instance>]) -> Table {
    table_for(rows, &caller::locate(None), Timestamp::now())
}

/// The table as `caller` sees it at `now`.
pub fn table_for(rows: &[Arc<Instance>], caller: &Caller, now: Timestamp) -> Table {
    let columns = vec![
        Column::whole("  ID", 8),
        Column { title: "STATUS", min_width: 16, importance: 9 },
        Column::whole("FOR", 4),
        Column { title: "PROJECT", min_width: 12, importance: 7 },
        Column { title: "NAME", min_width: 14, importance: 6 },
        Column { title: "PROFILE", min_width: 12, importance: 3 },
        Column { title: "WHERE", min_width: 10, importance: 5 },
        Column { title: "MODEL", min_width: 12, importance: 1 },
    ];
    let cells = |(row, id): (&Arc<Instance>, &str)| {
        vec![
            marked_id(row, id, caller),
            status(row),
            Cell::new(&row.status_since.map(|since| short_duration(now.since(since))).unwrap_or_default(), DIM),
            project(row),
            Cell::new(row.name.as_deref().unwrap_or_default(), if row.unread { BOLD } else { PLAIN }),
            Cell::new(&row.profile.as_ref().map(Membership::label).unwrap_or_default(), PLAIN),
            place(row),
            Cell::new(row.model.as_deref().unwrap_or_default(), DIM),
        ]
    };
    Table { columns, rows: rows.iter().zip(short_ids(rows)).map(cells).collect() }
}

/// For each row, a start of its id that no other row's has.
pub fn short_ids(rows: &[Arc<Instance>]) -> Vec<&str> {
    let mut sorted: Vec<&str> = rows.iter().map(|row| row.id.as_str()).collect();
    sorted.sort_unstable();
    let shorten = |row: &Instance| {
        let id = row.id.as_str();
        let at = sorted.partition_point(|other| *other < id);
        let shared = |other: &&str| id.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        // In sorted order, the ids that share most with this one are next to it.
        let neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().filter_map(|at| sorted.get(at?));
        let host = row.host.as_ref().map_or(0, |host| host.len() + 1);
        id.ceil_char_boundary(neighbours.map(|other| shared(other) + 1).fold(host + SHORT_ID, usize::max))
    };
    rows.iter().map(|row| &row.id.as_str()[..shorten(row)]).collect()
}

pub fn status(row: &Instance) -> Cell {
    let style = status_style(row);
    let mut cell = Cell::new(&row.status.to_string(), style);
    if let Some(reason) = row.reason {
        cell = cell.and(&format!("/{reason}"), if row.attention.is_some() { style } else { DIM });
    }
    if row.unread {
        cell = cell.and(" ●", style);
    }
    if row.shares_session {
        cell = cell.and(" shared session", RED.bold());
    }
    if row.children.dialog > 0 {
        cell = cell.and(&format!(" +{} waiting", row.children.dialog), YELLOW.bold());
    }
    if row.children.running > 0 {
        cell = cell.and(&format!(" +{} running", row.children.running), CYAN);
    }
    cell
}

pub fn status_style(row: &Instance) -> Style {
    let style = match row.status {
        Status::Waiting if row.attention == Some(Attention::Dialog) => YELLOW,
        Status::Waiting => PLAIN,
        Status::Running => CYAN,
        Status::Finished => GREEN,
        Status::Error => RED,
        Status::Stopped => MAGENTA,
        Status::Unknown => DIM,
    };
    if row.attention.is_some() { style.bold() } else { style }
}

pub fn project(row: &Instance) -> Cell {
    let project = Cell::new(row.project.as_deref().or(row.cwd.as_deref()).unwrap_or_default(), PLAIN);
    match &row.branch {
        Some(branch) => project.and(&format!(" ({branch})"), DIM),
        None => project,
    }
}

pub fn place(row: &Instance) -> Cell {
    let is_stale = row.tmux.as_ref().is_some_and(|at| at.stale);
    let is_headless = matches!(row.mode, Some(Mode::Rpc | Mode::Print | Mode::Json));
    match (&row.parent, row.place_label()) {
        (Some(parent), _) => Cell::new(&format!("child of {parent:.SHORT_ID$}"), DIM),
        (None, _) if is_headless && row.tmux.is_none() => Cell::new("headless", DIM),
        (None, Some(label)) if is_stale => Cell::new(&format!("{label}?"), DIM),
        (None, Some(label)) => Cell::new(&label, PLAIN),
        (None, None) => Cell::new("no pane", DIM),
    }
}

fn marked_id(row: &Instance, id: &str, caller: &Caller) -> Cell {
    Cell::new(if caller::is_own(caller, row) { "* " } else { "  " }, BOLD).and(id, DIM)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_shown_at_the_length_that_tells_it_apart() {
        let rows =
            ["abcdef01", "0123456789", "abcdef0233", "ab", "ééééé"].map(|id| Arc::new(Instance::unknown(id.into(), 1)));
        assert_eq!(short_ids(&rows), ["abcdef01", "012345", "abcdef02", "ab", "ééé"]);
    }
}
