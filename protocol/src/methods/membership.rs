//! `seats.*`: what a member of a profile asks of the daemon.
//!
//! A member is a Pi that has opened a profile, as its owner, as a window or as a background agent.
//! The daemon knows a member by the process at the other end of the socket.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Done;
use super::profiles::ListedHandoff;
use crate::ids::{HandoffId, InstanceId, MailId, ProfileWindowId};
use crate::profile::{Conversation, Window};
use crate::task::TaskState;

messages! {
    method "seats.open": OpenProfile => OpenedProfile;
    method "seats.sync": SyncProfile => SyncedProfile;
    method "seats.complete": CompleteWindow => Done;
    method "seats.summarise": SummariseHandoff => Done;
    method "seats.share": ShareMain => Done;
    method "seats.leave": LeaveProfile => Done;
    notification "seats.changed": ProfileChanged;
}

/// Makes the caller a profile's owner, or allows it to be a window. `busy` has `data.joinable`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct OpenProfile {
    /// The profile.
    pub profile: String,
    /// The caller's row.
    pub instance: InstanceId,
    /// What the member is to be.
    pub connect: Connect,
    /// For `-p` and `--mode json`: the window that it is even with the lease.
    pub headless: Option<Window>,
    /// The member's session.
    #[serde(flatten)]
    pub conversation: Conversation,
}

/// When to be a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Connect {
    /// When the profile has an owner.
    Auto,
    /// Always, and it must have one.
    Join,
    /// Never.
    Off,
    /// Always, with or without one: the session was a window's before.
    Rejoin,
}

/// What the caller has become.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct OpenedProfile {
    /// The member has the lease.
    pub owner: bool,
    /// The main conversation.
    pub main: Option<Conversation>,
}

/// Says how the caller stands, and fetches its mail. Safe to repeat, and the only way to change a window or the main conversation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SyncProfile {
    /// The profile.
    pub profile: String,
    /// The caller's row.
    pub instance: InstanceId,
    /// The window that it is. Any other of its windows is handed off as interrupted.
    pub window: Option<Window>,
    /// The member's session; an owner's becomes the main conversation.
    #[serde(flatten)]
    pub conversation: Conversation,
    /// The mail that it has already.
    pub have: Vec<MailId>,
}

/// What there is for the caller.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SyncedProfile {
    /// The profile has an owner that takes mail.
    pub connected: bool,
    /// To be added to the session, in this order, each as a `custom_message` with `details.id`.
    pub mail: Vec<Mail>,
    /// The next of the caller's handoffs to summarise.
    pub unwritten: Option<ListedHandoff>,
    /// Mail that will wake the caller is held back for a summary.
    #[serde(default)]
    pub wakes_later: bool,
    /// The latest handoffs, for the system prompt.
    pub view: String,
    /// The caller has the lease.
    pub owner: bool,
    /// How the caller may read the main conversation.
    pub main: MainAccess,
}

/// Where the main conversation is, and who may be sent how much of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct MainAccess {
    /// Null if there is none, or it is not saved.
    pub session_file: Option<String>,
    /// The setting `profiles.view_tokens`.
    pub view_tokens: u32,
    /// As in `profile.json`.
    pub providers: BTreeMap<String, bool>,
}

/// Stores the user's answer to whether the main conversation may go to a provider.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ShareMain {
    /// The profile.
    pub profile: String,
    /// A digest of the provider's name, address and agent directory.
    pub provider: String,
    /// The answer.
    pub is_allowed: bool,
}

/// A message or a handoff, as the text to add to the session.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Mail {
    /// The mail's id.
    pub id: MailId,
    /// What the mail says.
    pub text: String,
    /// The mail starts a turn.
    pub wake: bool,
    /// When it was queued.
    pub queued_at: crate::time::Timestamp,
}

/// Ends the caller's window as completed. Safe to repeat.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CompleteWindow {
    /// The profile.
    pub profile: String,
    /// The window.
    pub window: ProfileWindowId,
    /// The handoff; null if the window could not write one.
    pub text: Option<String>,
}

/// Gives an unwritten handoff its text, and lets it be delivered.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SummariseHandoff {
    /// The profile.
    pub profile: String,
    /// The handoff.
    pub id: HandoffId,
    /// Null if that failed, and the fallback is to stand.
    pub text: Option<String>,
    /// What writing it has cost, in US dollars.
    pub cost: Option<f64>,
    /// The state of the task that the agent had as its own.
    pub state: Option<TaskState>,
}

/// Gives up the caller's lease, and hands off its window as interrupted.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LeaveProfile {
    /// The profile.
    pub profile: String,
}

/// Tells a Pi, over its link, to sync.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProfileChanged {}
