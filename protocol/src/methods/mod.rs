//! Everything that can be asked on the socket, with one module for each prefix of the methods' names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::deprecated::methods::*;
use crate::schema::SchemaBuilder;

/// Gives each type its name on the wire, and lists it for the schema.
///
/// A `method` is a request to the daemon. A `callback` is the daemon's request to an extension.
macro_rules! messages {
    ($($sort:ident $name:literal: $params:ty $(=> $output:ty)?;)*) => {
        $(messages!(@$sort $name $params $(=> $output)?);)*

        pub(super) fn describe(schema: &mut crate::schema::SchemaBuilder) {
            $(schema.$sort::<$params>();)*
        }
    };
    (@notification $name:literal $params:ty) => {
        impl crate::rpc::Notification for $params {
            const NAME: &str = $name;
        }
    };
    (@$request:ident $name:literal $params:ty => $output:ty) => {
        impl crate::rpc::Method for $params {
            const NAME: &str = $name;
            type Output = $output;
        }
    };
}

pub mod daemon;
pub mod instances;
pub mod link;
pub mod membership;
pub mod profiles;
pub mod restore;
pub mod sessions;
pub mod tmux;

/// A longer prompt, message or handoff is refused.
pub const MAX_TEXT_BYTES: usize = 1024 * 1024;

pub(crate) fn describe(schema: &mut SchemaBuilder) {
    daemon::describe(schema);
    instances::describe(schema);
    link::describe(schema);
    membership::describe(schema);
    profiles::describe(schema);
    restore::describe(schema);
    sessions::describe(schema);
    tmux::describe(schema);
}

/// The result of a method that has nothing to report.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Done {}
