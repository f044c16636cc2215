//! Who needs a person, and what to say of those that cannot be jumped to.

use std::collections::HashSet;
use std::sync::Arc;

use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use pictl_protocol::status::Reason;
use pictl_view::list::short_ids;
use pictl_view::notification;

use crate::live_list::LiveList;

const MAX_NAMED: usize = 3;

pub struct Needs {
    /// The rows to jump to, most urgent first. A child's dialog is at the topmost agent above it.
    pub reachable: Vec<Arc<Instance>>,
    unreachable: Vec<Unreachable>,
    /// How many would need a person, were they not muted.
    muted: usize,
    all_rows: Vec<Arc<Instance>>,
}

struct Unreachable {
    row: Arc<Instance>,
    cause: &'static str,
}

impl Needs {
    pub fn of(live_list: &LiveList) -> Self {
        let all_rows = live_list.rows(|_| true);
        let mut unreachable = Vec::new();
        let mut muted = 0;
        let mut to_visit = HashSet::new();
        for row in all_rows.iter().filter(|row| needs_a_person(row)) {
            if live_list.is_muted(row) {
                muted += 1;
                continue;
            }
            let Some(topmost) = live_list.self_and_ancestors(row).last() else { continue };
            match &topmost.tmux {
                None => unreachable.push(Unreachable { row: row.clone(), cause: "outside tmux" }),
                Some(at) if at.stale => {
                    unreachable.push(Unreachable { row: row.clone(), cause: "in a tmux that does not answer" })
                }
                Some(_) => {
                    to_visit.insert(topmost.id.clone());
                }
            }
        }
        let reachable = all_rows.iter().filter(|row| to_visit.contains(&row.id)).cloned().collect();
        Self { reachable, unreachable, muted, all_rows }
    }

    /// The error for when none is reachable. It says that nobody needs you only if that is known to be so.
    pub fn nowhere_to_go(&self) -> Error {
        if let Some(message) = self.describe_unreachable() {
            let rows = self.unreachable.iter().map(|need| need.row.clone()).collect();
            let details = ErrorDetails { candidates: Some(rows), ..ErrorDetails::default() };
            return Error::new(ErrorKind::NotFound, message).with_details(details);
        }
        let is_stale = |row: &&Arc<Instance>| row.reason == Some(Reason::Stale);
        let message = match (self.muted, self.all_rows.iter().filter(is_stale).count()) {
            (0, 0) => "no agent needs you".into(),
            (1, 0) => "only a muted agent needs you; see `pictl ls`".into(),
            (muted, 0) => format!("only {muted} muted agents need you; see `pictl ls`"),
            (_, 1) => "there is nowhere to go, but an agent is not reporting; see `pictl ls`".into(),
            (_, stale) => format!("there is nowhere to go, but {stale} agents are not reporting; see `pictl ls`"),
        };
        Error::new(ErrorKind::NotFound, message)
    }

    /// One line that says who cannot be jumped to, and what to do instead.
    pub fn describe_unreachable(&self) -> Option<String> {
        let mut parts: Vec<_> = self.unreachable.iter().take(MAX_NAMED).map(|need| self.describe(need)).collect();
        if self.unreachable.len() > MAX_NAMED {
            parts.push(format!("see `pictl ls` for {} more", self.unreachable.len() - MAX_NAMED));
        }
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    fn describe(&self, Unreachable { row, cause }: &Unreachable) -> String {
        let mut ids = self.all_rows.iter().zip(short_ids(&self.all_rows));
        let id = ids.find(|(other, _)| other.id == row.id).map_or(row.id.as_str(), |(_, id)| id);
        notification::out_of_reach(row, id, cause)
    }
}

/// Whether the row needs a person for itself, and not only for a child. A child's result is for its parent.
fn needs_a_person(row: &Instance) -> bool {
    match row.attention {
        None => false,
        Some(Attention::Dialog) => row.is_asking() || row.unread,
        Some(_) => row.parent.is_none(),
    }
}
