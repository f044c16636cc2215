//! Every command that pictl gives tmux, and every answer that it reads, for daemon and client.
//!
//! A [`Server`] is the way to one socket. Each module adds the methods for one subject, and only
//! `server.rs` starts a process. Callers pass plain text, which is quoted here.
//!
//! Every method blocks, for the server's timeout at most, and runs one short-lived tmux. A
//! control-mode client would be cheaper, but the user's hooks, attach counts and `switch-client`
//! would see it.

mod capture;
mod clients;
pub mod environment;
mod error;
mod format;
mod host_pane;
mod listing;
mod names;
mod panes;
pub mod quote;
mod server;
pub mod status_line;

pub use capture::{Screen, keep_only_colours};
pub use error::{Cause, Error};
pub use host_pane::{HostPane, HostPaneState};
pub use listing::{Client, Listing, Pane};
pub use panes::PaneDetails;
pub use server::Server;
