//! How a wait ended, or what it is held up by.

use pictl_protocol::filter::StatusPattern;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::instances::{Pending, WaitOutcome, Waited};
use pictl_protocol::status::describe;
use serde_json::{Value, json};

/// The row, with the keys that say how the wait for it ended.
pub fn as_json(entry: &Waited) -> Value {
    let mut row = entry.instance.as_ref().map_or_else(|| json!({"id": entry.id}), |row| json!(row));
    row["outcome"] = json!(entry.outcome);
    row["waiting_on"] = json!(entry.waiting_on);
    row
}

/// The word for a wait that has ended.
pub fn state(entry: &Waited) -> String {
    match &entry.instance {
        // The question may be an agent's, while the row's own status is settled.
        Some(row) if entry.outcome == WaitOutcome::Reached && row.children.dialog > 0 && is_settled(row) => {
            "waiting/dialog".into()
        }
        Some(row) if entry.outcome == WaitOutcome::Reached => describe(row.status, row.reason),
        _ => "exited".into(),
    }
}

/// Why a wait has not ended.
pub fn cause(entry: &Waited) -> String {
    match (entry.waiting_on, &entry.instance) {
        (Some(Pending::NoAnswer), _) | (_, None) => "it, or the daemon, is not answering; run: pictl doctor".into(),
        (_, Some(row)) if row.attention == Some(Attention::Dialog) => question(row),
        (Some(Pending::Task), _) => "it has not begun its task".into(),
        (Some(Pending::Message), _) => "it has a queued message".into(),
        (Some(Pending::Agents), _) => "its agents are at work; see: pictl ls --children".into(),
        (_, Some(row)) => format!("it is {}", describe(row.status, row.reason)),
    }
}

/// The dialog that a row is blocked on, and the way to answer it.
pub fn question(row: &Instance) -> String {
    let asker = row.asker.as_ref().map_or("it".into(), |child| format!("its agent {}", child.short()));
    let text = row.detail.as_ref().map(|detail| format!(" that asks \"{detail}\"")).unwrap_or_default();
    format!("{asker} is blocked on a dialog{text}; see: pictl answer {}", row.id.short())
}

fn is_settled(row: &Instance) -> bool {
    StatusPattern::Idle.matches(row)
}
