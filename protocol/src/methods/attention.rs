//! Unread marks, and the way to whoever needs you.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Done;
use super::instances::{Caller, Jumped, Scope};
use crate::ids::{InstanceId, Pid};
use crate::instance::{Attention, Instance, Location};
use crate::status::Status;
use crate::time::Timestamp;

messages! {
    method "instances.mark": Mark => Arc<Instance>;
    method "instances.viewed": IsViewed => bool;
    method "instances.next": Next => Jumped;
    method "instances.back": Back => Returned;
    method "instances.count": Count => Counts;
    method "tmux.paint": Paint => Done;
    file "attention": MarksFile;
    file "notification": Alert;
}

/// Sets or clears an instance's unread mark.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    /// As for `instances.get`.
    pub target: String,
    /// Set while you view the pane, the mark stays until you have left and come back.
    pub unread: bool,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

/// Asks whether a person is looking at an instance's pane.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct IsViewed {
    /// As for `instances.get`.
    pub target: String,
}

/// Jumps to the oldest dialog, else unread error, else unread result; from one of those, to the one after it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Next {
    /// Decides which client moves.
    #[serde(flatten)]
    pub caller: Caller,
}

/// Undoes the client's latest jump.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Back {
    /// Decides which client moves.
    #[serde(flatten)]
    pub caller: Caller,
}

/// Where going back landed, which need not be at a Pi.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Returned {
    /// The pane.
    pub tmux: Location,
    /// The client that moved.
    pub client: String,
}

/// Counts the live Pis.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Count {
    /// Which rows count.
    #[serde(flatten)]
    pub scope: Scope,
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
}

/// Has the daemon keep `@pictl_mark` and `@pictl_status` up to date on the servers where `@pictl` is `on`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Paint {}

/// `state/attention.json`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MarksFile {
    /// The format's version: 1.
    pub v: u32,
    /// The live Pis that have ended a run or been marked.
    pub instances: BTreeMap<InstanceId, StoredMark>,
}

/// What is remembered of one Pi.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StoredMark {
    /// The entry goes when this process has.
    pub pid: Pid,
    /// The `n` of the last run whose end was noticed.
    pub run: Option<u64>,
    /// Since when it is unread, if it is.
    pub unread_since: Option<Timestamp>,
}

/// What `notify.command` reads on its stdin: one event, or a burst of them.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Alert {
    /// The format's version: 1.
    pub v: u32,
    /// A few words.
    pub title: String,
    /// One line.
    pub body: String,
    /// Most urgent first.
    pub events: Vec<AlertEvent>,
}

/// One Pi that needs you.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AlertEvent {
    /// Why.
    pub kind: Attention,
    /// Its row.
    pub instance: Arc<Instance>,
}

/// One of the things that a status line shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Badge {
    /// One character.
    pub sign: char,
    /// As tmux names it.
    pub colour: &'static str,
    /// For one, and for several.
    pub words: [&'static str; 2],
}

impl Badge {
    const DIALOG: Self = Self { sign: '?', colour: "yellow", words: ["dialog", "dialogs"] };
    const ERROR: Self = Self { sign: '✗', colour: "red", words: ["error", "errors"] };
    const RESULT: Self = Self { sign: '●', colour: "green", words: ["unread", "unread"] };
    const RUNNING: Self = Self { sign: '▸', colour: "cyan", words: ["running", "running"] };

    /// The badge of a row, if it needs you or is at work.
    pub fn of(row: &Instance) -> Option<Self> {
        match row.attention {
            Some(Attention::Dialog) => Some(Self::DIALOG),
            Some(Attention::Error) => Some(Self::ERROR),
            Some(Attention::Result) => Some(Self::RESULT),
            None => (row.status == Status::Running || row.children.running > 0).then_some(Self::RUNNING),
        }
    }

    /// The sign and `after`, with tmux's styles. It has its own background, to be read on any status line.
    pub fn for_tmux(self, after: &str) -> String {
        format!("#[fg=black,bg={}] {}{after} #[default]", self.colour, self.sign)
    }
}

impl Counts {
    /// Counts `rows`.
    pub fn of(rows: &[Arc<Instance>]) -> Self {
        let count = |wanted: &dyn Fn(&Instance) -> bool| rows.iter().filter(|row| wanted(row)).count() as u32;
        let needing = |attention| count(&|row| row.attention == Some(attention));
        let being = |status| count(&|row| row.status == status);
        Self {
            total: count(&|_| true),
            dialogs: needing(Attention::Dialog),
            errors: needing(Attention::Error),
            results: needing(Attention::Result),
            unread: count(&|row| row.unread),
            waiting: being(Status::Waiting),
            running: being(Status::Running),
            finished: being(Status::Finished),
            error: being(Status::Error),
            stopped: being(Status::Stopped),
            unknown: being(Status::Unknown),
        }
    }

    /// Such as `1 dialog, 3 running`; empty when all is quiet.
    pub fn plain(self) -> String {
        let words = self.badges().map(|(badge, count)| format!("{count} {}", badge.words[usize::from(count > 1)]));
        words.collect::<Vec<_>>().join(", ")
    }

    /// The same in signs and colours, for a tmux status line.
    pub fn for_tmux(self) -> String {
        self.badges().map(|(badge, count)| badge.for_tmux(&count.to_string())).collect()
    }

    fn badges(self) -> impl Iterator<Item = (Badge, u32)> {
        let Self { dialogs, errors, results, running, .. } = self;
        let all =
            [(Badge::DIALOG, dialogs), (Badge::ERROR, errors), (Badge::RESULT, results), (Badge::RUNNING, running)];
        all.into_iter().filter(|(_, count)| *count > 0)
    }
}
