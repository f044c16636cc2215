//! What `pid`, `pictl`, the Pi extension and editor plugins agree on.
//!
//! - [`home`] says where the files are, and [`record`] what a live Pi writes there.
//! - [`rpc`] is the envelope on the socket, and [`methods`] is everything one can ask.
//! - [`instance`] is a row of the list; [`roster`] folds a subscription back into one.
//!
//! Changes only add: readers ignore fields they do not know, and read an unknown
//! reason or kind as `Other`.

#![warn(missing_docs)]

pub mod config;
pub mod conversation;
pub mod filter;
pub mod home;
pub mod ids;
pub mod instance;
pub mod json;
pub mod methods;
pub mod problem;
pub mod profile;
pub mod record;
pub mod roster;
pub mod rpc;
pub mod schema;
pub mod status;
pub mod text;
pub mod time;

/// The socket protocol's version, as `hello` reports it.
pub const PROTOCOL: u32 = 1;

/// The release that this program belongs to.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
