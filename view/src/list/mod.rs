//! The list of live agents: which rows it has, in what order, and what is said of each.

pub mod cells;
mod layout;
mod nesting;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::views::{Arrangement, Cells, ListView, RowView};
use pictl_protocol::problem::Problem;
use pictl_protocol::time::Timestamp;

pub use self::layout::{ListLine, ListStyle, short_ids};
pub use self::nesting::nest;
use crate::filter::rank;
use crate::{TIMING, actions, badges, question, tasks};

/// All that a front end needs to draw `rows`, which come most urgent first.
pub fn view(
    rows: Vec<Arc<Instance>>,
    mut arrangement: Arrangement,
    room: Option<usize>,
    shows_cost: bool,
    now: Timestamp,
    problems: Vec<Problem>,
) -> ListView {
    let summary = badges::signs_and_words(badges::count_top_level(&rows)).into();
    let empty = why_empty(!rows.is_empty()).into();
    let rows = arrange(rows, &mut arrangement);
    let depths = nesting::depths(&rows);
    let style = ListStyle { own: Vec::new(), now, shows_ids: false, shows_cost, is_grouped: false, room };
    let lines = style.one_line_each(&rows, &depths);
    let row_view = |((row, depth), line): ((Arc<Instance>, usize), crate::Cell)| RowView {
        depth,
        cells: Cells {
            mark: cells::mark(&row).into(),
            task: cells::task(&row, depth == 0, usize::MAX).into(),
            detail: cells::detail(&row, now).into(),
            changes: cells::changes(&row).into(),
            work: cells::work(&row, tasks::standing).into(),
            cost: style.cost(&row).into(),
            facts: cells::facts(&row).into(),
        },
        line: line.into(),
        actions: actions::offers(Some(&row)),
        question_key: question::key(&row),
        needs_you: needs_you(&row),
        instance: row,
    };
    ListView {
        refresh_ms: refresh_ms(&rows, now),
        rows: rows.into_iter().zip(depths).zip(lines).map(row_view).collect(),
        order: arrangement.order,
        empty,
        summary,
        actions: actions::offers(None),
        timing: TIMING,
        problems,
    }
}

/// Filters and orders `rows`, which come most urgent first. New ones get the last places in the arrangement's order.
pub fn arrange(mut rows: Vec<Arc<Instance>>, arrangement: &mut Arrangement) -> Vec<Arc<Instance>> {
    let Arrangement { filter, order, selected, grouped } = arrangement;
    let places: HashMap<_, _> = order.iter().zip(0..).collect();
    rows.sort_by_cached_key(|row| places.get(&row.id).copied().unwrap_or(usize::MAX));
    *order = rows.iter().map(|row| row.id.clone()).collect();
    // A filter lists its best matches first, which groups would undo.
    if !filter.is_empty() {
        rows.retain(|row| rank(row, filter).is_some() || Some(&row.id) == selected.as_ref());
        rows.sort_by_cached_key(|row| rank(row, filter).unwrap_or(0));
    } else if *grouped {
        group_by_repository(&mut rows);
    }
    nest(&mut rows);
    rows
}

/// Puts the repositories in order of their names. Within each, the order stays.
pub fn group_by_repository(rows: &mut [Arc<Instance>]) {
    rows.sort_by_cached_key(|row| {
        let name = cells::repository(row);
        (name.to_lowercase(), name)
    });
}

/// How long the ages of `rows` stay as they are, near enough.
pub fn refresh_ms<'a>(rows: impl IntoIterator<Item = &'a Arc<Instance>>, now: Timestamp) -> u64 {
    let is_young = |row: &Arc<Instance>| row.status_since.is_some_and(|since| now.since(since).as_secs() < 60);
    if rows.into_iter().any(is_young) { 1000 } else { 20_000 }
}

pub fn needs_you(row: &Instance) -> bool {
    row.attention.is_some() && !row.muted
}

pub fn why_empty(hides_rows: bool) -> &'static str {
    if hides_rows { "No live agent matches." } else { "No agent is running." }
}
