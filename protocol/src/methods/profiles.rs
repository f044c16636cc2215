//! `profiles.*`: profiles, their mail and their handoffs, as any client sees them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Done;
use super::instances::{Target, UnsentText};
use crate::ids::{InstanceId, MessageId, ProfileWindowId};
use crate::profile::{Conversation, Handoff, OpenWindow};

messages! {
    method "profiles.create": CreateProfile => Profile;
    read "profiles.list": ListProfiles => Vec<Profile>;
    method "profiles.remove": RemoveProfile => Done;
    method "profiles.tell": Tell => Accepted;
    method "profiles.complete": Complete => Completed;
    method "profiles.ask_again": AskAgain => Done;
    read "profiles.handoffs": ListHandoffs => Vec<ListedHandoff>;
}

/// Makes a profile.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CreateProfile {
    /// Up to 64 letters, digits, `-`, `_` and `.`, starting with a letter or digit.
    pub name: String,
}

/// Lists the profiles, by name.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListProfiles {
    /// Only this one; `not_found` if there is none.
    pub name: Option<String>,
}

/// A profile as it stands.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Profile {
    /// The profile's name.
    pub name: String,
    /// The Pi that has the lease.
    pub owner: Option<InstanceId>,
    /// The main conversation.
    pub main: Option<Conversation>,
    /// The profile's windows and background agents.
    pub windows: Vec<OpenWindow>,
    /// How many messages and handoffs have not been delivered.
    pub pending: usize,
}

/// Deletes a profile with its handoffs and transcripts. `busy` while it has an owner, a window or pending mail.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RemoveProfile {
    /// The profile's name.
    pub name: String,
}

/// Sends a message, exactly once. The answer comes when it is on the disk.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Tell {
    /// The profile.
    pub profile: String,
    /// A window's id or its row's, or the start of either; by default the message is for the owner, or for the next one.
    pub to: Option<ProfileWindowId>,
    /// At most 1 MiB.
    pub text: String,
    /// Random, and the sender's choice: a request with the same id is the same message, so it is safe to repeat.
    pub id: Option<MessageId>,
    /// The Pi in whose tool the caller runs. The reader is told that the message is that Pi's, and not a person's.
    pub from: Option<InstanceId>,
}

/// A message that will not be lost.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Accepted {
    /// The message's id.
    pub id: MessageId,
    /// The message's reader is running now.
    pub connected: bool,
}

/// Does what `/complete` does in a window. The answer comes when the handoff is on the disk, which may take minutes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Complete {
    /// The window.
    #[serde(flatten)]
    pub target: Target,
    /// Without this, a window that is working or has unsent text is `busy`.
    #[serde(default)]
    pub force: bool,
}

/// What a completed window has left.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Completed {
    /// Null for a window that had no message.
    pub handoff: Option<ListedHandoff>,
    /// The window's queued prompts and its draft.
    pub dropped: Vec<UnsentText>,
}

/// Forgets the user's answers to whether the main conversation may go to other providers.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AskAgain {
    /// The profile's name.
    pub name: String,
}

/// Lists handoffs, newest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListHandoffs {
    /// The profile whose handoffs are listed; by default all.
    pub profile: Option<String>,
    /// Only those whose id starts with this.
    pub id: Option<String>,
    /// Only those with this text, in any case, in the handoff or in what was said in its transcript.
    pub search: Option<String>,
    /// At most this many.
    pub limit: Option<usize>,
}

/// A handoff, and where it stands.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListedHandoff {
    /// The profile.
    pub profile: String,
    /// The handoff is in an owner's session file.
    pub delivered: bool,
    /// The profile's copy of the window's session.
    pub transcript: Option<String>,
    /// The words around what a search found in the transcript.
    pub snippet: Option<String>,
    /// The handoff.
    #[serde(flatten)]
    pub handoff: Handoff,
}
