//! Mail: the messages and handoffs that wait in a profile for their reader.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{HandoffId, MailId, MessageId, ProfileWindowId};
use crate::time::Timestamp;

/// Mail that has been accepted, and has not yet been found in its reader's session file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "StoredMail", into = "StoredMail")]
pub struct PendingMail {
    /// Which kind of mail it is, and what that kind carries.
    pub kind: MailKind,
    /// The mail starts a turn.
    pub wake: bool,
    /// The session files that it may be in. Each is noted before the mail is offered there.
    pub offered_in: Vec<String>,
    /// When it was queued. Stored mail may lack this.
    pub queued_at: Option<Timestamp>,
}

/// The kinds of mail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MailKind {
    /// Text from a person, the owner or a window.
    Message {
        /// The sender's choice.
        id: MessageId,
        /// Who is to read it.
        to: Recipient,
        /// What the message says.
        text: String,
    },
    /// A window's last word. Its text is in `handoffs/<id>.json`.
    Handoff {
        /// Names that file.
        id: HandoffId,
        /// The owner, or the window that started an agent.
        to: Recipient,
        /// The handoff is held back until its reader has summarised the window's transcript.
        needs_summary: bool,
    },
}

/// Who is to read some mail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipient {
    /// The present owner, or the next one.
    Owner,
    /// A window or a background agent.
    Window(ProfileWindowId),
}

/// Pending mail as `profile.json` has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StoredMail {
    /// The id is in the `details` of the entry that it becomes.
    pub id: MailId,
    /// A window; null for the owner.
    pub to: Option<ProfileWindowId>,
    /// What the message says; null for a handoff.
    pub text: Option<String>,
    /// The mail starts a turn.
    pub wake: bool,
    /// The mail is a handoff that waits for the owner to summarise its transcript.
    #[serde(default)]
    pub unwritten: bool,
    /// The session files that it may be in. Each is noted before it is offered there.
    pub offered_in: Vec<String>,
    /// When it was queued. Stored mail may lack this.
    pub queued_at: Option<Timestamp>,
}

impl PendingMail {
    /// Mail that has not been offered anywhere yet.
    pub fn new(kind: MailKind, wake: bool) -> Self {
        Self { kind, wake, offered_in: Vec::new(), queued_at: Some(Timestamp::now()) }
    }

    /// Who is to read it.
    pub fn reader(&self) -> &Recipient {
        match &self.kind {
            MailKind::Message { to, .. } | MailKind::Handoff { to, .. } => to,
        }
    }

    /// The id that it has in its reader's session.
    pub fn id(&self) -> MailId {
        match &self.kind {
            MailKind::Message { id, .. } => id.into(),
            MailKind::Handoff { id, .. } => id.into(),
        }
    }
}

impl From<Option<ProfileWindowId>> for Recipient {
    fn from(window: Option<ProfileWindowId>) -> Self {
        window.map_or(Self::Owner, Self::Window)
    }
}

impl From<StoredMail> for PendingMail {
    fn from(stored: StoredMail) -> Self {
        let id = stored.id.as_str();
        let kind = match stored.text {
            Some(text) => MailKind::Message { id: id.into(), to: stored.to.into(), text },
            None => MailKind::Handoff { id: id.into(), to: stored.to.into(), needs_summary: stored.unwritten },
        };
        Self { kind, wake: stored.wake, offered_in: stored.offered_in, queued_at: stored.queued_at }
    }
}

impl From<PendingMail> for StoredMail {
    fn from(mail: PendingMail) -> Self {
        let common = Self {
            id: mail.id(),
            to: match mail.reader() {
                Recipient::Owner => None,
                Recipient::Window(id) => Some(id.clone()),
            },
            text: None,
            wake: mail.wake,
            unwritten: false,
            offered_in: mail.offered_in,
            queued_at: mail.queued_at,
        };
        match mail.kind {
            MailKind::Message { text, .. } => Self { text: Some(text), ..common },
            MailKind::Handoff { needs_summary, .. } => Self { unwritten: needs_summary, ..common },
        }
    }
}
