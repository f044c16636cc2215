//! How far the history has followed each agent, so that no event and no dollar is counted twice. Pure.

use std::collections::HashMap;

use pictl_protocol::history::{HistoryEntry, HistoryEvent, HistoryLine};
use pictl_protocol::ids::InstanceId;

/// Costs are rounded to a millionth of a dollar, which hides the noise of a subtraction.
const PARTS_OF_A_DOLLAR: f64 = 1e6;

#[derive(Clone, Default)]
pub struct Ledger(HashMap<InstanceId, Account>);

/// What an agent's last line says.
#[derive(Clone, Copy)]
struct Account {
    run: Option<u64>,
    spent: Option<f64>,
    has_ended: bool,
}

impl Ledger {
    /// Takes in a line that the file has.
    pub fn note(&mut self, line: &HistoryLine) {
        if let Some(id) = &line.entry.instance {
            let account = Account { run: line.run, spent: line.spent, has_ended: is_end(line) };
            self.0.insert(id.clone(), account);
        }
    }

    /// Gives the line its cost and takes it in, unless it has nothing new. It stays a late cost only if its run is known.
    pub fn admit(&mut self, line: &HistoryLine) -> Option<HistoryLine> {
        let account = line.entry.instance.as_ref().and_then(|id| self.0.get(id));
        let is_new = account.is_none_or(|account| !account.has_ended && (is_end(line) || line.run > account.run));
        let costs_more =
            |account: &Account| !account.has_ended && line.run == account.run && line.spent > account.spent;
        let is_late_cost = line.is_late_cost && account.is_some_and(costs_more);
        if !is_new && !is_late_cost {
            return None;
        }
        let before = account.and_then(|account| account.spent);
        let spent = line.spent.into_iter().chain(before).reduce(f64::max);
        let cost = line.spent.and(spent).map(|spent| rounded(spent - before.unwrap_or_default()));
        let line = HistoryLine { entry: HistoryEntry { cost, ..line.entry.clone() }, spent, is_late_cost, ..*line };
        self.note(&line);
        Some(line)
    }

    /// Whether the line is the last of an agent that may go on, so that its next line counts from this one.
    pub fn depends_on(&self, line: &HistoryLine) -> bool {
        let account = line.entry.instance.as_ref().and_then(|id| self.0.get(id));
        account.is_some_and(|account| !account.has_ended && account.run == line.run)
    }
}

/// The entries of `lines`, with each late cost added to its run's.
pub fn entries(lines: impl Iterator<Item = HistoryLine>) -> Vec<HistoryEntry> {
    let mut entries: Vec<HistoryEntry> = Vec::new();
    for HistoryLine { entry, is_late_cost, .. } in lines {
        let is_its_run = |run: &&mut HistoryEntry| run.at == entry.at && run.instance == entry.instance;
        match is_late_cost.then(|| entries.iter_mut().rfind(is_its_run)).flatten() {
            Some(run) => run.cost = entry.cost.map(|late| rounded(late + run.cost.unwrap_or_default())),
            None => entries.push(entry),
        }
    }
    entries
}

fn rounded(cost: f64) -> f64 {
    (cost * PARTS_OF_A_DOLLAR).round() / PARTS_OF_A_DOLLAR
}

fn is_end(line: &HistoryLine) -> bool {
    matches!(line.entry.event, HistoryEvent::Died | HistoryEvent::Closed)
}

#[cfg(test)]
pub mod tests {
    use pictl_protocol::time::Timestamp;

    use super::*;

    pub fn line(id: &str, event: HistoryEvent, run: u64, spent: f64) -> HistoryLine {
        let entry = HistoryEntry { at: Timestamp(run), event, instance: Some(id.into()), ..HistoryEntry::default() };
        HistoryLine { v: 1, entry, run: Some(run), spent: Some(spent), is_late_cost: false }
    }

    #[test]
    fn each_event_and_each_dollar_is_admitted_once() {
        use HistoryEvent::{Closed, Died, Finished};
        let mut ledger = Ledger::default();
        let steps = [
            (line("a", Finished, 1, 0.1), Some(0.1)),
            (line("a", Finished, 1, 0.2), None),
            (line("b", Finished, 1, 5.0), Some(5.0)),
            (line("a", Finished, 3, 0.3), Some(0.2)),
            (line("a", Finished, 2, 0.2), None),
            (line("a", Closed, 3, 0.25), Some(0.0)),
            (line("a", Finished, 3, 0.3), None),
            (line("a", Died, 3, 0.3), None),
        ];
        for (line, cost) in steps {
            assert_eq!(ledger.admit(&line).map(|line| line.entry.cost.unwrap()), cost, "{line:?}");
        }
    }

    #[test]
    fn a_cost_that_comes_after_its_run_is_that_runs() {
        let late = |id, run, spent| HistoryLine { is_late_cost: true, ..line(id, HistoryEvent::Finished, run, spent) };
        let lines = [late("a", 1, 0.0), late("b", 1, 5.0), late("a", 1, 0.1), late("a", 1, 0.1), late("a", 2, 0.3)];
        let mut ledger = Ledger::default();
        let entries = entries(lines.iter().filter_map(|line| ledger.admit(line)));
        assert_eq!(entries.iter().filter_map(|entry| entry.cost).collect::<Vec<_>>(), [0.1, 5.0, 0.2]);
    }
}
