//! What a person is shown of their agents, and is asked before pictl acts. It does no I/O.
//!
//! The daemon serves this to every front end: [`list`] has a row's cells and nesting, [`preview`] what is shown of the
//! selected row, and [`actions`] all that can be done with it. `pictl` also prints with it directly.
//!
//! `in-pi.ts`, beside this crate's source, has the few words that Pi must have with no daemon.

pub mod actions;
pub mod badges;
mod calls;
mod cell;
pub mod chat;
pub mod clearing;
pub mod consent;
pub mod diff_files;
pub mod filter;
pub mod handoffs;
pub mod history;
pub mod keys;
pub mod landing;
pub mod list;
pub mod markdown;
pub mod notification;
pub mod preview;
pub mod question;
pub mod receipts;
#[cfg(any(test, feature = "samples"))]
pub mod samples;
pub mod table;
pub mod tasks;
pub mod waits;
pub mod words;

use pictl_protocol::methods::views::Timing;

pub use self::calls::{Calls, Pending, complete};
pub use self::cell::*;

pub const TIMING: Timing =
    Timing { ignore_keys_ms: 700, typing_pause_ms: 300, read_after_ms: 1500, attended_for_ms: 30_000 };
