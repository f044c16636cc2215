//! The names that release 0.1 made public, and that have changed or moved since.
//!
//! Each module here is re-exported by the module that had its names. Nothing in pictl uses them.
//! `tests/released_names.rs` checks that none is missing.

#![allow(missing_docs, deprecated, reason = "each item's note names its replacement")]

use serde_json::{Value, json};

macro_rules! types {
    ($($old:ident = $new:path;)*) => {
        $(#[deprecated = concat!("use ", stringify!($new))]
        pub type $old = $new;)*
    };
}

/// For types that kept their name, and are now in `$module`.
macro_rules! moved {
    ($module:path: $($name:ident),*) => {
        use $module as new_home;
        $(#[deprecated = concat!("it is now in ", stringify!($module))]
        pub type $name = new_home::$name;)*
    };
}

/// The old names in the JSON Schema's `$defs`, each as a reference to the new one.
pub(crate) fn schema_definitions() -> impl Iterator<Item = (String, Value)> {
    let renamed = [
        ("Alert", "Notification"),
        ("AlertEvent", "NotificationEvent"),
        ("Ending", "HandoffOutcome"),
        ("FiledHandoff", "ListedHandoff"),
        ("Flaw", "Damage"),
        ("Greeting", "DaemonInfo"),
        ("LeaveSeat", "LeaveProfile"),
        ("Ledger", "ProfileState"),
        ("Letter", "PendingMail"),
        ("Namer", "NamedBy"),
        ("Notify", "NotifySettings"),
        ("Occupant", "MemberProcess"),
        ("OpenSeat", "OpenProfile"),
        ("Paint", "UpdateTmuxStatus"),
        ("Seated", "OpenedProfile"),
        ("SeatsChanged", "ProfileChanged"),
        ("Summarise", "SummariseHandoff"),
        ("SyncSeat", "SyncProfile"),
        ("Synced", "SyncedProfile"),
        ("WindowId", "TmuxWindowId"),
    ];
    renamed.into_iter().map(|(old, new)| (old.into(), json!({"$ref": format!("#/$defs/{new}"), "deprecated": true})))
}

pub mod root {
    pub mod roster {
        types! { Roster = crate::live_list::LiveListCopy; }
    }
}

pub mod ids {
    types! { WindowId = crate::ids::TmuxWindowId; }
}

pub mod notify {
    types! { Notify = crate::config::notify::NotifySettings; }
}

pub mod profile {
    types! {
        Ending = crate::profile::HandoffOutcome;
        Ledger = crate::profile::ProfileState;
        Letter = crate::mail::StoredMail;
        Occupant = crate::profile::MemberProcess;
    }
}

pub mod daemon {
    types! { Greeting = crate::methods::daemon::DaemonInfo; }
}

pub mod link {
    moved!(crate::methods::instances:
        Answer, AnswerQuestion, Attach, Chat, Delivery, Detached, Excerpt, GetQuestion, GetReceipt, Interrupt,
        Interrupted, Obstacle, ReadChat, Receipt, SendMessage, Stage, TakeBack, TakenBack, WaitUntil);

    #[deprecated = "it is now in crate::methods"]
    pub const MAX_TEXT_BYTES: usize = crate::methods::MAX_TEXT_BYTES;
}

pub mod profiles {
    types! { FiledHandoff = crate::methods::profiles::ListedHandoff; }
}

pub mod restore {
    moved!(crate::restore: Attempt, RestoreEntry, RestoreNote, TmuxPlace);
    types! { Namer = crate::restore::NamedBy; }

    #[deprecated = "it is now in crate::restore"]
    pub const VERSION: u32 = crate::restore::VERSION;
}

pub mod sessions {
    types! {
        Flaw = crate::methods::sessions::Damage;
        Shelf = crate::methods::sessions::SessionDirs;
    }
}

pub mod methods {
    pub mod attention {
        use crate::instance::Instance;

        moved!(crate::methods::instances: Back, Count, IsViewed, Mark, Next, Returned);
        types! {
            Alert = crate::notification::Notification;
            AlertEvent = crate::notification::NotificationEvent;
            Counts = crate::counts::Counts;
            MarksFile = crate::marks::MarksFile;
            Paint = crate::methods::tmux::UpdateTmuxStatus;
            StoredMark = crate::marks::StoredMark;
        }

        #[deprecated = "use crate::counts::Badge"]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Badge {
            pub sign: char,
            pub colour: &'static str,
            pub words: [&'static str; 2],
        }

        impl Badge {
            pub fn of(row: &Instance) -> Option<Self> {
                crate::counts::Badge::of(row).map(Self::from_current)
            }

            pub fn for_tmux(self, after: &str) -> String {
                format!("#[fg=black,bg={}] {}{after} #[default]", self.colour, self.sign)
            }

            fn from_current(badge: crate::counts::Badge) -> Self {
                let colour = match badge {
                    crate::counts::Badge::Dialog => "yellow",
                    crate::counts::Badge::Error => "red",
                    crate::counts::Badge::Result => "green",
                    crate::counts::Badge::Running => "cyan",
                };
                Self { sign: badge.sign(), colour, words: [badge.word(1), badge.word(2)] }
            }
        }

        impl Counts {
            #[deprecated = "use pictl_tmux::status_line::counts"]
            pub fn for_tmux(self) -> String {
                self.badges().map(|(badge, count)| Badge::from_current(badge).for_tmux(&count.to_string())).collect()
            }
        }
    }

    pub mod clean {
        moved!(crate::methods::sessions: CleanTrees, Kept, ListTrees, Tidied, TidyForks, Tree, Trees);
    }

    pub mod preview {
        moved!(crate::methods::instances: PaneScreen, Preview);
    }

    pub mod seats {
        moved!(crate::methods::membership: CompleteWindow, Connect, Mail);
        types! {
            LeaveSeat = crate::methods::membership::LeaveProfile;
            OpenSeat = crate::methods::membership::OpenProfile;
            Seated = crate::methods::membership::OpenedProfile;
            SeatsChanged = crate::methods::membership::ProfileChanged;
            Summarise = crate::methods::membership::SummariseHandoff;
            SyncSeat = crate::methods::membership::SyncProfile;
            Synced = crate::methods::membership::SyncedProfile;
        }
    }
}

pub mod filter {
    use crate::instance::Instance;

    #[deprecated = "use matches_words"]
    pub fn mentions(instance: &Instance, text: &str) -> bool {
        crate::filter::matches_words(instance, text)
    }

    #[deprecated = "use search_text"]
    pub fn searchable(instance: &Instance) -> String {
        crate::filter::search_text(instance)
    }
}

pub mod json {
    #[deprecated = "use replace_lone_surrogates"]
    pub fn mend_surrogates(json: &[u8]) -> std::borrow::Cow<'_, [u8]> {
        crate::json::replace_lone_surrogates(json)
    }
}

pub mod rpc {
    use serde::Serialize;
    use serde::de::DeserializeOwned;

    use crate::rpc::{Error, Message};

    #[deprecated = "parse the line as a Message"]
    pub fn result_in(line: &str, id: u64) -> Option<&str> {
        let message: Message = serde_json::from_str(line).ok()?;
        let result = message.result?;
        (message.id? == id).then(|| result.get())
    }

    impl Error {
        #[deprecated = "use with_details"]
        #[must_use]
        pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
            self.data.details.insert(key.into(), serde_json::json!(value));
            self
        }

        #[deprecated = "use details"]
        pub fn detail<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
            T::deserialize(self.data.details.get(key)?).ok()
        }
    }
}

/// The tmux functions are copies, because the tmux crate depends on this one. Its tests compare them.
pub mod text {
    use std::borrow::Cow;

    use crate::text::{sanitize, sanitize_lines};

    #[deprecated = "use sanitize"]
    pub fn inert(text: &str) -> Cow<'_, str> {
        sanitize(text)
    }

    #[deprecated = "use sanitize_lines"]
    pub fn inert_lines(text: &str) -> String {
        sanitize_lines(text)
    }

    #[deprecated = "use pictl_tmux::quote::argument"]
    pub fn tmux_argument(text: &str) -> Cow<'_, str> {
        text.strip_suffix(';').map_or(Cow::Borrowed(text), |start| Cow::Owned(format!("{start}\\;")))
    }

    #[deprecated = "use pictl_tmux::quote::literal"]
    pub fn tmux_literal(text: &str) -> String {
        text.replace('#', "##").replace("#[", "##{l:}[")
    }

    #[deprecated = "use pictl_tmux::quote::message"]
    pub fn tmux_message(text: &str) -> String {
        sanitize(text).replace('#', "##").replace('%', "%%")
    }
}
