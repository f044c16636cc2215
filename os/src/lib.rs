//! What pictl asks of the operating system, on Linux and on macOS. Everything here blocks.

mod file_id;
pub mod git;
pub mod process;
pub mod signal_note;
pub mod socket;
pub mod ssh;
pub mod subprocess;
pub mod terminal;

pub use file_id::FileId;
pub use pictl_protocol::file::is_shortage;
