//! `instances.*`: the live list, and all that can be done with one of its rows.

mod begin;
mod finish;
mod jump;
mod list;
mod marks;
mod preview;
mod questions;
mod read;
mod report;
mod send;
mod wait;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::begin::*;
pub use self::finish::*;
pub use self::jump::*;
pub use self::list::*;
pub use self::marks::*;
pub use self::preview::*;
pub use self::questions::*;
pub use self::read::*;
pub use self::report::*;
pub use self::send::*;
pub use self::wait::*;
use super::Done;
use crate::counts::Counts;
use crate::ids::{InstanceId, PaneId, TaskId, TmuxSessionId};
use crate::instance::Instance;
use crate::question::Question;

messages! {
    read "instances.list": List => Snapshot;
    read "instances.subscribe": Subscribe => Snapshot;
    read "instances.unsubscribe": Unsubscribe => Done;
    notification "instances.changed": Changed;
    read "instances.get": Get => Arc<Instance>;
    read "instances.count": Count => Counts;

    method "instances.jump": Jump => Jumped;
    method "instances.next": Next => Jumped;
    method "instances.back": Back => Returned;

    method "instances.mark": Mark => Arc<Instance>;
    method "instances.mute": Mute => Arc<Instance>;
    read "instances.viewed": IsViewed => bool;

    read "instances.preview": Preview => PaneScreen;

    method "instances.begin": Begin => Begun;
    method "instances.send": SendMessage => Receipt;
    read "instances.receipt": GetReceipt => Receipt;
    method "instances.take_back": TakeBack => TakenBack;
    method "instances.interrupt": Interrupt => Interrupted;

    read "instances.read": ReadChat => Excerpt;
    read "instances.wait": WaitUntil => Arc<Instance>;
    read "instances.wait_many": WaitMany => Vec<Waited>;
    read "instances.attach": Attach => Arc<Instance>;
    read "instances.detach": Detach => Done;
    notification "instances.chat": Chat;
    notification "instances.detached": Detached;

    read "instances.question": GetQuestion => Option<Question>;
    method "instances.answer": AnswerQuestion => Done;
    method "instances.press": PressKeys => Option<Question>;

    read "instances.diff": GetDiff => Diff;
    method "instances.rename": Rename => Arc<Instance>;
    method "instances.close": Close => Vec<Closed>, reads if dry_run;

    method "instances.report": ReportState => Done;
}

/// Names the one agent that a request is about.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Target {
    /// An id, four or more of its first characters, a pane id, a pid, or text. To send, answer, interrupt or rename,
    /// text must be a whole name.
    #[serde(rename = "target")]
    pub text: String,
    /// Decides which server a pane id is on.
    #[serde(flatten)]
    pub caller: Caller,
}

impl From<&InstanceId> for Target {
    fn from(id: &InstanceId) -> Self {
        Self { text: id.to_string(), caller: Caller::default() }
    }
}

impl From<&TaskId> for Target {
    fn from(id: &TaskId) -> Self {
        Self { text: id.to_string(), caller: Caller::default() }
    }
}

/// Where a request comes from. All of it is optional.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Caller {
    /// The tmux client to move, by `#{client_name}`.
    pub client: Option<String>,
    /// `$TMUX_PANE`.
    pub from_pane: Option<PaneId>,
    /// The first part of `$TMUX`.
    pub from_socket: Option<String>,
    /// `$` and the last part of `$TMUX`; used when there is no pane, as in a popup.
    pub from_session: Option<TmuxSessionId>,
    /// The caller's folder, in whose repository a task's name is tried first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_folder: Option<String>,
}
