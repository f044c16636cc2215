//! The only code that runs git, for the client, the daemon and every plugin. Everything here blocks.
//!
//! | to                                          | begin at                  |
//! |---------------------------------------------|---------------------------|
//! | say what a folder is a checkout of          | [`Checkout`]              |
//! | count or show an agent's work               | [`work::Work`]            |
//! | make a worktree ready                       | [`worktree::Worktree`]    |
//! | remove one without losing anything          | [`removal::Removal`]      |
//! | say where each task's work stands           | [`tasks::survey`]         |
//! | take a task to its base                     | [`landing::Landing`]      |
//!
//! Each takes a [`Git`], which decides how git is run, and ends it when nobody waits for it any more.

mod checkout;
mod files;
mod history;
mod hook_file;
pub mod landing;
mod listings;
mod operation;
pub mod pager;
mod programs;
pub mod removal;
pub mod repository;
mod run;
pub mod tasks;
pub mod work;
pub mod worktree;

pub use checkout::Checkout;
pub use files::some_of;
pub use history::branches_left;
pub use run::{Caller, Git, MayRun, Trust, Variables};

/// The git of Ubuntu 22.04, which the tests run too.
pub const OLDEST_VERSION: (u32, u32) = (2, 34);
