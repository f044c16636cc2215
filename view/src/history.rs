//! The history as a person reads it: a line for each entry, and their total.

use std::time::Duration;

use pictl_agents::about;
use pictl_protocol::history::{HistoryEntry, HistoryEvent, total_cost};
use pictl_protocol::methods::history::HistoryList;
use pictl_protocol::methods::views::HistoryView;
use pictl_protocol::time::Timestamp;

use crate::table::{self, Column, Table};
use crate::words::{dollars, short_duration};
use crate::{ACCENT, BOLD, Cell, ERROR, MUTED, PLAIN, STOPPED, SUCCESS, Style};

/// A screen is given this many lines, because nobody scrolls further.
pub const MAX_LINES: usize = 500;
const MIN_NAME_WIDTH: usize = 12;
/// How long it may take to close a task's agents and remove its worktree.
const CLEARING_TIME: Duration = Duration::from_secs(60);
/// In the order of the summary.
const EVENTS: [(HistoryEvent, Style); 6] = [
    (HistoryEvent::Died, ERROR.bold()),
    (HistoryEvent::Failed, ERROR),
    (HistoryEvent::Finished, SUCCESS),
    (HistoryEvent::Landed, ACCENT),
    (HistoryEvent::Discarded, STOPPED),
    (HistoryEvent::Closed, MUTED),
];

/// All that a front end needs to draw the newest `max_lines` of `list`. With no `room`, nothing is cut.
pub fn view(list: HistoryList, max_lines: usize, room: Option<usize>, now: Timestamp) -> HistoryView {
    let HistoryList { entries, problems, .. } = list;
    let entries = without_implied_closes(entries);
    let (shown, earlier) = entries.split_at(max_lines.min(entries.len()));
    let rest =
        (!earlier.is_empty()).then(|| format!("and {} earlier; pictl history --since lists them", earlier.len()));
    let rest = rest.map(|text| Cell::new(&text, MUTED).cut_to(room.unwrap_or(usize::MAX)));
    let is_young = entries.first().is_some_and(|entry| now.since(entry.at).as_secs() < 60);
    HistoryView {
        lines: lines(shown, room, now).into_iter().chain(rest).map(Into::into).collect(),
        summary: summary(&entries, now).into(),
        empty: "Nothing has finished, failed, died or landed.".into(),
        refresh_ms: if is_young { 1000 } else { 20_000 },
        problems,
    }
}

/// Landing or discarding a task closes its agents, which needs no line of its own unless that has a cost.
fn without_implied_closes(mut entries: Vec<HistoryEntry>) -> Vec<HistoryEntry> {
    let is_end = |entry: &&HistoryEntry| matches!(entry.event, HistoryEvent::Landed | HistoryEvent::Discarded);
    let ends: Vec<_> = entries.iter().filter(is_end).cloned().collect();
    entries.retain(|entry| {
        let is_with = |end: &HistoryEntry| {
            (&end.name, &end.repo, &end.host) == (&entry.name, &entry.repo, &entry.host)
                && end.at.since(entry.at).max(entry.at.since(end.at)) <= CLEARING_TIME
        };
        entry.event != HistoryEvent::Closed || dollars(entry.cost).is_some() || !ends.iter().any(is_with)
    });
    entries
}

fn lines(entries: &[HistoryEntry], room: Option<usize>, now: Timestamp) -> Vec<Cell> {
    let columns = vec![
        Column::whole("", 7),
        Column::whole("", 8),
        Column { title: "", min_width: MIN_NAME_WIDTH, importance: 9 },
        Column::whole("", 4),
        Column::whole("", 6),
        Column::whole("", 2),
    ];
    let table = Table { columns, rows: entries.iter().map(|entry| cells(entry, now)).collect() };
    let widths = table.widths(room);
    table.rows.iter().map(|cells| table::line(cells, &widths)).collect()
}

fn cells(entry: &HistoryEntry, now: Timestamp) -> Vec<Cell> {
    let style = EVENTS.iter().find(|(event, _)| *event == entry.event).map_or(MUTED, |(_, style)| *style);
    let host = entry.host.as_ref().map(|host| format!("{host}:"));
    let repo = entry.repo.clone().filter(|repo| *repo != entry.name || host.is_some());
    let notes = [
        entry.agent.as_ref().filter(|agent| !about(agent).is_default).map(|agent| format!("{:.16}", agent.as_str())),
        entry.mid_run.then(|| "mid-run".into()),
        dollars(entry.task_cost).map(|cost| format!("{cost} in all")),
    ];
    vec![
        Cell::new(&format!("{:>3}", short_duration(now.since(entry.at))), MUTED),
        Cell::new(&entry.event.to_string(), style),
        Cell::new(&entry.name, PLAIN),
        Cell::new(&[host, repo].into_iter().flatten().collect::<String>(), MUTED),
        Cell::new(&dollars(entry.cost).unwrap_or_default(), PLAIN),
        Cell::new(&notes.into_iter().flatten().collect::<Vec<_>>().join(" · "), MUTED),
    ]
}

/// Such as `$4.20 in 9h  1 died  12 finished`. The total comes first, because a narrow screen cuts off the end.
fn summary(entries: &[HistoryEntry], now: Timestamp) -> Cell {
    let total = dollars(total_cost(entries)).zip(entries.last()).map(|(total, oldest)| {
        Cell::new(&total, BOLD).and(&format!(" in {}", short_duration(now.since(oldest.at))), MUTED)
    });
    let counts = EVENTS.into_iter().filter_map(|(event, style)| {
        let count = entries.iter().filter(|entry| entry.event == event).count();
        (count > 0).then(|| Cell::new(&format!("{count} {event}"), style))
    });
    total.into_iter().chain(counts).reduce(|line, part| line.and("  ", PLAIN).join(part)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Timestamp = Timestamp(10 * 3_600_000);

    fn shown(max_lines: usize, room: Option<usize>) -> (Vec<String>, String) {
        let entry = |hour: u64, event, name: &str| HistoryEntry {
            at: Timestamp(hour * 3_600_000),
            event,
            name: name.into(),
            repo: Some("shop".into()),
            ..HistoryEntry::default()
        };
        let remote = HistoryEntry { host: Some("box".into()), ..entry(8, HistoryEvent::Died, "refunds\x1b") };
        let entries = vec![
            HistoryEntry { task_cost: Some(1.5), ..entry(9, HistoryEvent::Landed, "fix-upload") },
            // The landing closed it, so it gets no line.
            entry(9, HistoryEvent::Closed, "fix-upload"),
            HistoryEntry { cost: Some(0.25), mid_run: true, agent: Some("claude".into()), ..remote },
            HistoryEntry { cost: Some(1.5), ..entry(1, HistoryEvent::Finished, "fix-upload") },
        ];
        let view = view(HistoryList { entries, ..HistoryList::default() }, max_lines, room, NOW);
        (view.lines.iter().map(|line| Cell::from(line).text()).collect(), Cell::from(&view.summary).text())
    }

    #[test]
    fn a_landed_task_shows_its_cost_and_adds_nothing_to_the_total() {
        let (lines, summary) = shown(MAX_LINES, None);
        let expected = [
            " 1h  landed    fix-upload  shop             $1.50 in all",
            " 2h  died      refunds\u{fffd}    box:shop  $0.25  claude · mid-run",
            " 9h  finished  fix-upload  shop      $1.50",
        ];
        assert_eq!(lines, expected);
        assert_eq!(summary, "$1.75 in 9h  1 died  1 finished  1 landed");
    }

    #[test]
    fn a_host_is_followed_by_its_repository_even_if_that_is_the_name() {
        let (host, repo) = (Some("box".into()), Some("shop".into()));
        let entry = HistoryEntry { name: "shop".into(), host, repo, ..HistoryEntry::default() };
        assert_eq!(cells(&entry, NOW)[3].text(), "box:shop");
    }

    #[test]
    fn the_total_counts_the_entries_that_have_no_line() {
        let (lines, summary) = shown(1, None);
        assert!(lines.len() == 2 && lines[1].starts_with("and 2 earlier"), "{lines:?}");
        assert!(summary.starts_with("$1.75 in 9h"));
    }

    #[test]
    fn no_line_is_wider_than_any_terminal() {
        for room in 1..70 {
            assert!(shown(2, Some(room)).0.iter().all(|line| line.chars().count() <= room), "{room}");
        }
    }
}
