//! Everything that can be asked on the socket, with one module for each prefix of the methods' names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::rpc::{Error, ErrorKind, Method, Notification};

/// Gives each type its name on the wire, and lists it for the schema.
///
/// A `method` is a request to the daemon, and a `read` is one that changes nothing. A `callback` is the daemon's
/// request to an extension.
macro_rules! messages {
    ($($sort:ident $name:literal: $params:ty $(=> $output:ty)? $(, reads if $flag:ident)?;)*) => {
        $(messages!(@$sort $name $params $(=> $output)? $(, $flag)?);)*

        pub(super) fn describe(catalogue: &mut impl crate::methods::Catalogue) {
            $(catalogue.$sort::<$params>();)*
        }
    };
    (@notification $name:literal $params:ty) => {
        impl crate::rpc::Notification for $params {
            const NAME: &str = $name;
        }
    };
    (@read $name:literal $params:ty => $output:ty) => {
        impl crate::rpc::Method for $params {
            const NAME: &str = $name;
            type Output = $output;

            fn only_reads(&self) -> bool {
                true
            }
        }
    };
    (@$request:ident $name:literal $params:ty => $output:ty $(, $flag:ident)?) => {
        impl crate::rpc::Method for $params {
            const NAME: &str = $name;
            type Output = $output;

            $(fn only_reads(&self) -> bool {
                self.$flag
            })?
        }
    };
}

pub mod actions;
pub mod daemon;
pub mod dashboard;
pub mod history;
pub mod instances;
pub mod link;
pub mod membership;
pub mod people;
pub mod profiles;
pub mod restore;
pub mod sessions;
pub mod tasks;
pub mod tmux;
pub mod views;

/// A longer prompt, message or handoff is refused.
pub const MAX_TEXT_BYTES: usize = 1024 * 1024;

/// A catalogue is told of the type of each message, as the schema's builder is.
pub(crate) trait Catalogue {
    /// A request that the daemon answers.
    fn method<M: Method<Output: JsonSchema> + JsonSchema>(&mut self);
    /// A request that the daemon answers, and that changes nothing.
    fn read<M: Method<Output: JsonSchema> + JsonSchema>(&mut self) {
        self.method::<M>();
    }
    /// A request that the daemon makes of an extension.
    fn callback<M: Method<Output: JsonSchema> + JsonSchema>(&mut self);
    fn notification<N: Notification + JsonSchema>(&mut self);
}

pub(crate) fn describe(catalogue: &mut impl Catalogue) {
    actions::describe(catalogue);
    daemon::describe(catalogue);
    dashboard::describe(catalogue);
    history::describe(catalogue);
    instances::describe(catalogue);
    link::describe(catalogue);
    membership::describe(catalogue);
    people::describe(catalogue);
    profiles::describe(catalogue);
    restore::describe(catalogue);
    sessions::describe(catalogue);
    tasks::describe(catalogue);
    tmux::describe(catalogue);
    views::describe(catalogue);
}

/// The result of a method that has nothing to report.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Done {}

/// Refuses a prompt or a message that is too long. `noun` is what the refusal calls it.
pub fn check_length(noun: &str, text: &str) -> Result<(), Error> {
    let too_long =
        || Error::new(ErrorKind::TooLarge, format!("the {noun} is over 1 MiB; put it in a file and give the path"));
    if text.len() > MAX_TEXT_BYTES { Err(too_long()) } else { Ok(()) }
}

/// Refuses a prompt or a message that is empty or too long.
pub fn check_text(noun: &str, text: &str) -> Result<(), Error> {
    let empty = || Error::new(ErrorKind::InvalidParams, format!("the {noun} is empty"));
    if text.trim().is_empty() { Err(empty()) } else { check_length(noun, text) }
}
