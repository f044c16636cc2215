//! Identifiers, each a type of its own so that one cannot be passed for another.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The start of an id stands for the id if it is at least this long.
pub const MIN_ID_PREFIX: usize = 4;

/// A process id.
pub type Pid = u32;

macro_rules! identifiers {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        pub struct $name(Arc<str>);

        impl $name {
            /// The identifier as it is written.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.into())
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    )*};
}

identifiers! {
    /// Names one agent for as long as its process lives. Opaque.
    InstanceId,
    /// A tmux pane, such as `%3`. Unique within one run of one server only.
    PaneId,
    /// A tmux window, such as `@2`.
    TmuxWindowId,
    /// A tmux session, such as `$1`.
    TmuxSessionId,
    /// Names one message, to a live agent or to a profile. Opaque.
    MessageId,
    /// Names a window or a background agent of a profile. Opaque.
    ProfileWindowId,
    /// Names a handoff. It is written like the id of the window that left it.
    HandoffId,
    /// Names a message or a handoff in a profile's mail. It is written like the id of either.
    MailId,
    /// Names a task, whatever its branch is renamed to. Opaque.
    TaskId,
}

impl InstanceId {
    /// For a message: a UUID's first group, which is a target too. Any other id may need all of its length.
    pub fn short(&self) -> &str {
        let own = self.0.rsplit(':').next().unwrap_or_default();
        let is_uuid = own.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
        &self.0[..self.0.len() - if is_uuid { own.len() - 8 } else { 0 }]
    }
}

macro_rules! host_prefixes {
    ($($name:ident),*) => {$(
        impl $name {
            /// `HOST:ID`, which is how an id from `host` is listed on this machine.
            pub fn with_host(&self, host: &str) -> Self {
                format!("{host}:{self}").into()
            }

            /// The id without `HOST:`. `host` is `None` for an id of this machine.
            pub fn without_host(&self, host: Option<&str>) -> &str {
                host.and_then(|host| self.0.strip_prefix(host)?.strip_prefix(':')).unwrap_or(&self.0)
            }
        }
    )*};
}

host_prefixes!(InstanceId, TaskId);

impl InstanceId {
    /// An id that no other instance has.
    pub fn random() -> Self {
        uuid::Uuid::new_v4().to_string().into()
    }
}

impl TaskId {
    /// An id that no other task has. No branch can have such a name.
    pub fn random() -> Self {
        format!("task~{:.12}", uuid::Uuid::new_v4().simple().to_string()).into()
    }
}

impl MessageId {
    /// An id that no other message has.
    pub fn random() -> Self {
        uuid::Uuid::new_v4().simple().to_string().into()
    }
}

impl ProfileWindowId {
    /// The id of the handoff that this window leaves.
    pub fn handoff(&self) -> HandoffId {
        HandoffId(self.0.clone())
    }
}

impl From<&MessageId> for MailId {
    fn from(id: &MessageId) -> Self {
        Self(id.0.clone())
    }
}

impl From<&HandoffId> for MailId {
    fn from(id: &HandoffId) -> Self {
        Self(id.0.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_uuid_is_shortened_and_its_host_stays() {
        let uuid = "a17ead3b-c358-4c88-a4b6-d84612b9cc2d";
        let ids = [uuid, &format!("box:{uuid}"), "my-agent-12", ""].map(InstanceId::from);
        assert_eq!(ids.each_ref().map(InstanceId::short), ["a17ead3b", "box:a17ead3b", "my-agent-12", ""]);
    }
}
