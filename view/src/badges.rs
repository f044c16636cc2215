//! The signs of a status line: one badge for each agent, and how many agents have each.

use std::sync::Arc;

use pictl_protocol::counts::Counts;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::status::Status;

use crate::{ACCENT, Cell, ERROR, MUTED, SUCCESS, Style, WARNING, words};

/// What the marks of a list mean.
pub const LEGEND: &str = "? asks, ✗ failed, ● unread, ▸ working, ✓ done, · idle, ■ stopped, ~ unknown";

/// The sign that an agent gets in a status line. An agent has one at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Badge {
    /// The agent waits for an answer.
    Dialog,
    /// The agent's run failed, and that is unread.
    Error,
    /// The agent's run ended, and that is unread.
    Result,
    /// The agent is at work, or a child of it is.
    Running,
}

impl Badge {
    /// The badge of a row, if it needs you or is at work.
    pub fn of(row: &Instance) -> Option<Self> {
        let is_working = row.status == Status::Running || row.children.running > 0;
        match row.attention {
            Some(Attention::Dialog) => Some(Self::Dialog),
            Some(Attention::Error) => Some(Self::Error),
            Some(Attention::Result | Attention::Other) => Some(Self::Result),
            None => is_working.then_some(Self::Running),
        }
    }

    pub fn sign(self) -> &'static str {
        self.look().0
    }

    pub(crate) fn style(self) -> Style {
        self.look().1
    }

    fn look(self) -> (&'static str, Style, &'static str) {
        match self {
            Self::Dialog => ("?", WARNING, "asking"),
            Self::Error => ("✗", ERROR, "failed"),
            Self::Result => ("●", SUCCESS, "unread"),
            Self::Running => ("▸", ACCENT, "working"),
        }
    }
}

pub fn count(rows: &[Arc<Instance>]) -> Counts {
    let count = |wanted: &dyn Fn(&Instance) -> bool| rows.iter().filter(|row| wanted(row)).count() as u32;
    let with_badge = |badge| count(&|row| Badge::of(row) == Some(badge));
    let with_status = |status| count(&|row| row.status == status);
    Counts {
        total: rows.len() as u32,
        dialogs: with_badge(Badge::Dialog),
        errors: with_badge(Badge::Error),
        results: with_badge(Badge::Result),
        working: with_badge(Badge::Running),
        unread: count(&|row| row.unread),
        waiting: with_status(Status::Waiting),
        running: with_status(Status::Running),
        finished: with_status(Status::Finished),
        error: with_status(Status::Error),
        stopped: with_status(Status::Stopped),
        unknown: with_status(Status::Unknown),
        interrupted: 0,
    }
}

/// Counts the rows of a list, in which a parent speaks for its agents.
pub fn count_top_level<'a>(rows: impl IntoIterator<Item = &'a Arc<Instance>>) -> Counts {
    count(&rows.into_iter().filter(|row| row.parent.is_none()).cloned().collect::<Vec<_>>())
}

/// Each badge that some agent has, most urgent first, with the number of agents that have it.
pub fn present(counts: Counts) -> impl Iterator<Item = (Badge, u32)> {
    let badges = [Badge::Dialog, Badge::Error, Badge::Result, Badge::Running];
    badges.into_iter().zip([counts.dialogs, counts.errors, counts.results, counts.working]).filter(|(_, n)| *n > 0)
}

/// Such as `?1 ▸3`.
pub fn signs(counts: Counts) -> Cell {
    joined(counts, " ", |_, number| number.to_string())
}

/// Such as `? 1 asking  ▸ 3 working`, which also tells what the marks mean.
pub fn signs_and_words(counts: Counts) -> Cell {
    joined(counts, "  ", |badge, number| format!(" {number} {}", badge.look().2))
}

fn joined(counts: Counts, gap: &str, label: impl Fn(Badge, u32) -> String) -> Cell {
    present(counts).fold(Cell::default(), |cell, (badge, number)| {
        let gap = if cell.width() > 0 { gap } else { "" };
        cell.and(gap, MUTED).and(badge.sign(), badge.style()).and(&label(badge, number), MUTED)
    })
}

/// Such as `1 dialog, 3 running`. It is empty when all is quiet.
pub fn sentence(counts: Counts) -> String {
    let in_words = |(badge, number): (Badge, u32)| match badge {
        Badge::Dialog => words::count(number.into(), "dialog"),
        Badge::Error => words::count(number.into(), "error"),
        Badge::Result => format!("{number} unread"),
        Badge::Running => format!("{number} running"),
    };
    present(counts).map(in_words).chain(restore_reminder(counts)).collect::<Vec<_>>().join(", ")
}

/// Such as `7 cut off: pictl restore`, if a crash or a restart has ended any agent.
pub fn restore_reminder(counts: Counts) -> Option<String> {
    (counts.interrupted > 0).then(|| format!("{} cut off: pictl restore", counts.interrupted))
}
