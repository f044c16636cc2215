//! What a status line shows: one badge for each Pi, and how many Pis have each.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::instance::{Attention, Instance};
use crate::status::Status;

/// The sign that a Pi gets in a status line. A Pi has one at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Badge {
    /// It waits for an answer.
    Dialog,
    /// Its run failed, and that is unread.
    Error,
    /// Its run ended, and that is unread.
    Result,
    /// It is at work, or a child of it is.
    Running,
}

/// How many Pis need you, and how many have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    /// All.
    pub total: u32,
    /// Those with the attention `dialog`.
    pub dialogs: u32,
    /// Those with the attention `error`.
    pub errors: u32,
    /// Those with the attention `result`.
    pub results: u32,
    /// Those that need nobody, and are running or have a child that is.
    pub working: u32,
    /// Those that are unread.
    pub unread: u32,
    /// Those with the status `waiting`.
    pub waiting: u32,
    /// Those with the status `running`.
    pub running: u32,
    /// Those with the status `finished`.
    pub finished: u32,
    /// Those with the status `error`.
    pub error: u32,
    /// Those with the status `stopped`.
    pub stopped: u32,
    /// Those with the status `unknown`.
    pub unknown: u32,
    /// The Pis of this machine that `pictl restore` would bring back.
    pub interrupted: u32,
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

    /// Its one character.
    pub fn sign(self) -> char {
        match self {
            Self::Dialog => '?',
            Self::Error => '✗',
            Self::Result => '●',
            Self::Running => '▸',
        }
    }

    pub(crate) fn word(self, count: u32) -> &'static str {
        match (self, count) {
            (Self::Dialog, 1) => "dialog",
            (Self::Dialog, _) => "dialogs",
            (Self::Error, 1) => "error",
            (Self::Error, _) => "errors",
            (Self::Result, _) => "unread",
            (Self::Running, _) => "running",
        }
    }
}

impl Counts {
    /// Counts `rows`.
    pub fn of(rows: &[Arc<Instance>]) -> Self {
        let count = |wanted: &dyn Fn(&Instance) -> bool| rows.iter().filter(|row| wanted(row)).count() as u32;
        let with_badge = |badge| count(&|row| Badge::of(row) == Some(badge));
        let with_status = |status| count(&|row| row.status == status);
        Self {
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

    /// Each badge that some Pi has, most urgent first, with the number of Pis that have it.
    pub fn badges(self) -> impl Iterator<Item = (Badge, u32)> {
        let all = [
            (Badge::Dialog, self.dialogs),
            (Badge::Error, self.errors),
            (Badge::Result, self.results),
            (Badge::Running, self.working),
        ];
        all.into_iter().filter(|(_, count)| *count > 0)
    }

    /// Such as `7 interrupted: pictl restore`, if any Pi was.
    pub fn restore_reminder(self) -> Option<String> {
        (self.interrupted > 0).then(|| format!("{} interrupted: pictl restore", self.interrupted))
    }

    /// The badges in words, such as `1 dialog, 3 running`. Empty when all is quiet.
    pub fn plain(self) -> String {
        let badges = self.badges().map(|(badge, count)| format!("{count} {}", badge.word(count)));
        let words: Vec<_> = badges.chain(self.restore_reminder()).collect();
        words.join(", ")
    }
}
