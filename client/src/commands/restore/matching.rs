//! Tells which of the panes that something such as tmux-resurrect has recreated stands for which entry's pane.
//!
//! The layout may have been saved minutes before the entries were, with windows renumbered in between.

use std::collections::HashMap;
use std::path::Path;

use pictl_os::FileId;
use pictl_protocol::methods::restore::Restorable;
use pictl_protocol::restore::{NamedBy, RestoreEntry};
use pictl_tmux::PaneDetails;

/// How like an entry's pane another is. Greater is more alike, and an earlier field counts for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    has_window_name: bool,
    has_window_number: bool,
    has_pane_number: bool,
}

/// The pane for each entry that has one, by key. Entries and panes are of one socket.
///
/// Of entries that are equally like a pane, the latest gets it.
pub fn assign<'a>(entries: &[&Restorable], panes: &'a [PaneDetails]) -> HashMap<String, &'a PaneDetails> {
    let mut pairs = Vec::new();
    for found in entries {
        pairs.extend(panes.iter().filter_map(|pane| Some((likeness(pane, &found.entry)?, *found, pane))));
    }
    pairs.sort_by(|a, b| (&b.0, b.1.entry.saved_at).cmp(&(&a.0, a.1.entry.saved_at)));

    let mut assigned: HashMap<String, &PaneDetails> = HashMap::new();
    for (_, found, pane) in pairs {
        if assigned.values().all(|taken| taken.id != pane.id) {
            assigned.entry(found.key.clone()).or_insert(pane);
        }
    }
    assigned
}

/// `None` unless the pane has the entry's session and folder, and its window's name or number.
fn likeness(pane: &PaneDetails, entry: &RestoreEntry) -> Option<Likeness> {
    let old = entry.tmux.as_ref().filter(|old| old.session == pane.session)?;
    let likeness = Likeness {
        has_window_name: old.named_by != NamedBy::Tmux && pane.window == old.window,
        has_window_number: pane.window_index == old.window_index,
        has_pane_number: pane.index == old.pane_index,
    };
    let is_its_window = likeness.has_window_name || likeness.has_window_number;
    (is_its_window && is_same_folder(Path::new(&pane.cwd), Path::new(&entry.cwd))).then_some(likeness)
}

pub fn is_same_folder(one: &Path, other: &Path) -> bool {
    FileId::at(one).is_some_and(|one| Some(one) == FileId::at(other))
}
