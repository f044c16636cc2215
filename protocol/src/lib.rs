//! The contract between `pid`, `pictl`, the Pi extension and any other program.
//!
//! # Files
//!
//! Everything is in one directory, the [`home`], which only its user can enter.
//!
//! | file | written by | format |
//! |---|---|---|
//! | `live/<pid>-<id>.json` | each live agent, or any other program | [`record`] |
//! | `config.toml` | the user | [`config`] |
//! | `state/agents/NAME` | `pictl setup --agent` | [`set_up`] |
//! | `state/attention.json` | the daemon | [`marks`] |
//! | `state/ended/` | each agent as it ends, or else the daemon | [`record`] |
//! | `state/history.jsonl` | the daemon | [`history`] |
//! | `state/restore/` | each interactive Pi, and the daemon | [`restore`] |
//! | `state/served.json` | the daemon | [`served`] |
//! | `state/tasks/` | the daemon | [`task_file`] |
//! | `state/profiles/` | the daemon | [`profile`], [`mail`] |
//!
//! A record holds an agent's whole state, and no conversation text. Its writer replaces it by a rename,
//! and touches it every 2 seconds. After 15 seconds without a touch, the agent's status is `unknown`.
//!
//! # Socket
//!
//! `pid.sock` speaks JSON-RPC 2.0, one message a line ([`rpc`]). [`methods`] has every request,
//! and `pictl schema` prints their [`schema`].
//!
//! - There is no handshake, and only the same user may connect.
//! - Requests may be pipelined. They are begun in the order sent, and answered as each ends.
//! - A request is still answered after the client has closed its writing side.
//! - A failure has a stable [`rpc::ErrorKind`], and may have [`rpc::ErrorDetails`].
//! - A subscriber gets the whole list of rows ([`instance`]), then every change with no gap.
//!   [`live_list`] folds the changes back into a list.
//!
//! # What later releases keep
//!
//! - No method, key, value or file is renamed or removed. Any of them may be added.
//! - So a reader ignores a key that it does not know. It reads an unknown status as `unknown`, and
//!   any other unknown word as the variant that is marked `#[serde(other)]`.
//! - Every stored format has a version, `v`. A file from a later release is named as a problem, and
//!   is left as it is ([`versioned`]).
//! - A key that is added is a new field of its Rust struct, so build a request with `..Default::default()` or from JSON.
//!
//! # What is not promised
//!
//! - A subscriber does not see every state. A slow one gets several changes as one.
//! - `seq` has gaps, and means nothing on another connection.
//! - The wording of messages, and of all other output for people, may change.

#![warn(missing_docs)]

/// Shows each of these enums by the word that it is stored as.
macro_rules! display_as_stored {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}

pub mod agent;
pub mod config;
pub mod conversation;
pub mod counts;
mod error;
pub mod file;
pub mod filter;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod history;
pub mod home;
pub mod ids;
pub mod instance;
pub mod json;
pub mod live_list;
pub mod mail;
pub mod marks;
pub mod methods;
mod multiplexer;
pub mod notification;
pub mod problem;
pub mod profile;
pub mod question;
pub mod record;
pub mod restore;
pub mod rpc;
pub mod schema;
pub mod served;
pub mod set_up;
pub mod status;
pub mod styled;
pub mod task;
pub mod task_file;
pub mod text;
pub mod time;
pub mod versioned;

/// The socket protocol's version, as `hello` reports it.
pub const PROTOCOL: u32 = 1;

/// The release that this program belongs to.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
