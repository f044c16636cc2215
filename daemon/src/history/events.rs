//! What a record says has happened. Pure.

use pictl_protocol::history::{HistoryEntry, HistoryEvent, HistoryLine, VERSION};
use pictl_protocol::instance::Instance;
use pictl_protocol::record::Record;
use pictl_protocol::status::{Outcome, Reason, Status};
use pictl_protocol::text::shortened;
use pictl_protocol::time::Timestamp;
use pictl_view::list::cells;

const MAX_NAME_CHARS: usize = 200;

/// The agent's last run. Whoever interrupted a run knows of it, so that has no line.
pub fn last_run(record: &Record, row: &Instance) -> Option<HistoryLine> {
    let run = record.last_run?;
    let event = match run.outcome {
        Outcome::Completed => HistoryEvent::Finished,
        Outcome::Error => HistoryEvent::Failed,
        Outcome::Aborted | Outcome::Other => return None,
    };
    Some(HistoryLine { is_late_cost: is_at_result(row), ..line(record, row, event, run.ended_at)? })
}

/// Whether what the agent spends now belongs to its last run. Claude Code and OpenCode report a cost after the run's end.
pub fn is_at_result(row: &Instance) -> bool {
    matches!(row.status, Status::Finished | Status::Error)
}

/// A writer reports each status before it writes it, and may have died between the two.
pub fn with_last_report(record: &Record, last_row: Option<&Instance>) -> Record {
    match last_row.filter(|row| !row.is_unresponsive() && row.status_since > record.status_since) {
        Some(row) => Record { status: row.status, reason: row.reason, ..record.clone() },
        None => record.clone(),
    }
}

/// The end of an agent whose process has gone. `gone_at` stands in for a time that the record lacks.
pub fn end(record: &Record, row: &Instance, gone_at: Timestamp, is_closed: bool) -> Option<HistoryLine> {
    if record.on_shared_server && record.exit.is_none() {
        return None;
    }
    let is_busy = record.status == Status::Running || record.reason == Some(Reason::Dialog);
    let mid_run = record.exit.map_or(is_busy, |exit| exit.mid_run);
    // Any other writer may leave its record behind at an ordinary exit.
    let tells_of_exits = record.exit.is_some() || record.extension_version.is_some();
    let has_begun = record.reason != Some(Reason::Starting) || record.session_id.is_some();
    if !mid_run && (record.mode.ends_by_itself() || !tells_of_exits || !has_begun) {
        return None;
    }
    let is_on_purpose = is_closed || record.exit.is_some_and(|exit| exit.on_purpose);
    let event = if is_on_purpose { HistoryEvent::Closed } else { HistoryEvent::Died };
    let at = record.exit.map_or(gone_at, |exit| exit.at);
    // A file's time is coarse, and an agent that is told to close may still end its run.
    let mut line = line(record, row, event, record.last_run.map_or(at, |run| run.ended_at.max(at)))?;
    line.entry.mid_run = mid_run;
    Some(line)
}

fn line(record: &Record, row: &Instance, event: HistoryEvent, at: Timestamp) -> Option<HistoryLine> {
    // A tool's subagent is part of its parent's run, and of that run's cost.
    let is_subagent = (row.parent.is_some() || record.parent.is_some()) && !row.is_background_agent();
    if is_subagent || row.viewing.is_some() {
        return None;
    }
    let entry = HistoryEntry {
        at,
        event,
        name: shortened(&name(record, row), MAX_NAME_CHARS).to_string(),
        repo: row.repo.as_ref().or(row.project.as_ref()).map(|repo| shortened(repo, MAX_NAME_CHARS).to_string()),
        agent: Some(row.agent.clone()),
        instance: Some(record.id.clone()),
        ..HistoryEntry::default()
    };
    // An earlier plugin's `cost` has all that a resumed session ever cost, so it cannot stand in.
    let spent = record.spent.or(record.cost.filter(|_| record.extension_version.is_none()));
    Some(HistoryLine { v: VERSION, entry, run: record.last_run.map(|run| run.n), spent, is_late_cost: false })
}

/// A row is given its task a moment after it appears, and never if no daemon saw it. A task's name is its branch.
fn name(record: &Record, row: &Instance) -> String {
    let task = row.work.as_ref().map(|work| work.name.clone());
    task.or_else(|| record.branch.clone().filter(|_| record.in_worktree)).unwrap_or_else(|| cells::stored_name(row))
}

#[cfg(test)]
mod tests {
    use pictl_protocol::task::TaskWork;
    use serde_json::{Value, json};

    use super::*;
    use crate::live_list::row_of_record;

    fn record_with(mut changes: Value) -> Record {
        let mut record = json!({"v": 1, "id": "a", "pid": 1, "started_at": 1, "status": "finished", "cwd": "/app"});
        record["extension_version"] = "1".into();
        record.as_object_mut().unwrap().append(changes.as_object_mut().unwrap());
        serde_json::from_value(record).unwrap()
    }

    #[test]
    fn an_end_is_recorded_only_as_far_as_it_is_known() {
        let exit = |on_purpose, mid_run| json!({"at": 5, "on_purpose": on_purpose, "mid_run": mid_run});
        let cases = [
            (json!({}), Some((HistoryEvent::Died, false))),
            (json!({"status": "running"}), Some((HistoryEvent::Died, true))),
            (json!({"status": "waiting", "reason": "dialog"}), Some((HistoryEvent::Died, true))),
            (json!({"status": "stopped", "exit": exit(false, true)}), Some((HistoryEvent::Died, true))),
            (json!({"status": "running", "exit": exit(true, true)}), Some((HistoryEvent::Closed, true))),
            (json!({"extension_version": null, "status": "running"}), Some((HistoryEvent::Died, true))),
            (json!({"extension_version": null}), None),
            (json!({"mode": "print", "exit": exit(false, false)}), None),
            (json!({"status": "unknown", "reason": "starting", "exit": exit(false, false)}), None),
            (json!({"status": "running", "parent": "b"}), None),
            (json!({"status": "running", "on_shared_server": true}), None),
        ];
        for (changes, expected) in cases {
            let record = record_with(changes.clone());
            let line = end(&record, &row_of_record(&record), Timestamp(9), false);
            assert_eq!(line.map(|line| (line.entry.event, line.entry.mid_run)), expected, "{changes}");
        }
    }

    #[test]
    fn the_name_is_the_tasks_or_the_lists_and_never_conversation_text() {
        let record = record_with(json!({"branch": "fix", "label": "add refunds"}));
        let row = Instance { task: Some("secret".into()), detail: Some("secret".into()), ..row_of_record(&record) };
        assert_eq!(name(&record, &row), "fix add refunds");
        let work = Some(Box::new(TaskWork { name: "renamed".into(), ..TaskWork::default() }));
        assert_eq!(name(&record, &Instance { work, ..row }), "renamed");
    }
}
