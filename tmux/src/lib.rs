//! Every command that pictl gives tmux, and every answer that it reads, for daemon and client.
//!
//! A [`Server`] is the way to one socket. Each module adds the methods for one subject, and only
//! `server.rs` starts a process for it. Callers pass plain text, which is quoted here.
//!
//! Every method blocks, and each tmux that it runs has the server's timeout at most. A
//! control-mode client would be cheaper, but the user's hooks, attach counts and `switch-client`
//! would see it.

mod attach;
mod capture;
mod clients;
pub mod config;
mod continuum;
pub mod environment;
mod error;
mod format;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod guest;
mod host_pane;
mod listing;
mod names;
mod panes;
pub mod plugin;
pub mod quote;
mod server;
mod shown_names;
mod sidebar;
pub mod status_line;

pub use attach::Entrance;
pub use capture::{Screen, keep_only_colours};
pub use continuum::Continuum;
pub use error::{Cause, Error};
pub use host_pane::{HostPane, HostPaneState};
pub use listing::{Client, Listing, Pane, ServerRun};
pub use panes::PaneDetails;
pub use server::Server;
