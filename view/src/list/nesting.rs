//! Puts a child under its parent, and a viewer under the agent that it shows.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;

use crate::{Cell, MUTED};

/// Moves each row to below the one that it belongs under, if that is listed. Otherwise the order stays.
pub fn nest(rows: &mut Vec<Arc<Instance>>) {
    if rows.iter().all(|row| above(row).is_none()) {
        return;
    }
    let places: HashMap<&InstanceId, usize> = rows.iter().enumerate().map(|(place, row)| (&row.id, place)).collect();
    let path_from_top = |place: usize| {
        // Any program may write a record, so rows can name each other.
        let mut seen = HashSet::new();
        let upwards = std::iter::successors(Some(place), |&place| places.get(above(&rows[place])?).copied());
        let mut path: Vec<_> = upwards.take_while(|&place| seen.insert(place)).collect();
        path.reverse();
        path
    };
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_by_cached_key(|&place| path_from_top(place));
    *rows = order.into_iter().map(|place| rows[place].clone()).collect();
}

/// How many rows each is under.
pub fn depths(rows: &[Arc<Instance>]) -> Vec<usize> {
    let mut path: Vec<&InstanceId> = Vec::new();
    let mut depths = Vec::new();
    for row in rows {
        let depth = path.iter().position(|&id| Some(id) == above(row)).map_or(0, |at| at + 1);
        path.truncate(depth);
        path.push(&row.id);
        depths.push(depth);
    }
    depths
}

/// What comes before the task of a row at this depth.
pub fn indent(depth: usize) -> Cell {
    match depth {
        0 => Cell::default(),
        _ => Cell::new(&format!("{}└ ", "  ".repeat(depth - 1)), MUTED),
    }
}

fn above(row: &Instance) -> Option<&InstanceId> {
    row.viewing.as_ref().or(row.parent.as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(id: &str, parent: Option<&str>, viewing: Option<&str>) -> Arc<Instance> {
        let (parent, viewing) = (parent.map(Into::into), viewing.map(Into::into));
        Arc::new(Instance { parent, viewing, ..Instance::unknown(id.into(), 1) })
    }

    #[test]
    fn a_row_follows_the_one_that_it_belongs_under_and_none_is_lost() {
        let mut rows = vec![
            row("viewer", None, Some("agent")),
            row("other", None, None),
            row("agent", Some("owner"), None),
            row("orphan", Some("unlisted"), None),
            row("owner", None, None),
            row("second", Some("owner"), None),
            row("itself", None, Some("itself")),
        ];
        nest(&mut rows);
        let shown: Vec<_> = rows.iter().map(|row| row.id.as_str()).zip(depths(&rows)).collect();
        let expected =
            [("other", 0), ("orphan", 0), ("owner", 0), ("agent", 1), ("viewer", 2), ("second", 1), ("itself", 0)];
        assert_eq!(shown, expected);
    }
}
