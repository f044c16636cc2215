//! Everything that can be asked on the socket, one module for each capability.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::Catalogue;

/// Names a module's messages, and lists them for the schema.
///
/// A `method` is asked of the daemon, and a `callback` by it, of an extension.
macro_rules! messages {
    ($($sort:ident $name:literal: $params:ty $(=> $output:ty)?;)*) => {
        $(messages!(@$sort $name $params $(=> $output)?);)*

        pub(super) fn describe(catalogue: &mut crate::schema::Catalogue) {
            $(messages!(@describe catalogue $sort $name $params);)*
        }
    };
    (@describe $catalogue:ident file $name:literal $content:ty) => {
        $catalogue.file::<$content>($name)
    };
    (@describe $catalogue:ident $sort:ident $name:literal $params:ty) => {
        $catalogue.$sort::<$params>()
    };
    (@file $name:literal $content:ty) => {};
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

pub mod attention;
pub mod clean;
pub mod daemon;
pub mod instances;
pub mod link;
pub mod preview;
pub mod profiles;
pub mod restore;
pub mod seats;
pub mod sessions;

pub(crate) fn describe(catalogue: &mut Catalogue) {
    attention::describe(catalogue);
    daemon::describe(catalogue);
    instances::describe(catalogue);
    link::describe(catalogue);
    clean::describe(catalogue);
    preview::describe(catalogue);
    profiles::describe(catalogue);
    restore::describe(catalogue);
    seats::describe(catalogue);
    sessions::describe(catalogue);
}

/// The result of a method that has nothing to report.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Done {}
