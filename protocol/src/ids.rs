//! Identifiers, each a type of its own so that one cannot be passed for another.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A process id.
pub type Pid = u32;

macro_rules! identifier {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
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

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

identifier! {
    /// Names one Pi for as long as its process lives. Opaque.
    InstanceId
}

identifier! {
    /// A tmux pane, such as `%3`. Unique within one run of one server only.
    PaneId
}

identifier! {
    /// A tmux window, such as `@2`.
    WindowId
}

identifier! {
    /// A tmux session, such as `$1`.
    TmuxSessionId
}

identifier! {
    /// Names one message; a window has the id of the handoff that it will leave. Opaque.
    MessageId
}

impl MessageId {
    /// One that no other message has.
    pub fn random() -> Self {
        let half = || RandomState::new().hash_one(std::time::SystemTime::now());
        format!("{:016x}{:016x}", half(), half()).as_str().into()
    }
}
