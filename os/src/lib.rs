//! What pictl asks of the operating system, on Linux and on macOS. Everything here blocks.

pub mod atomic_file;
pub mod disk;
pub mod enclosure;
mod file_id;
pub mod live_records;
pub mod login;
pub mod memory;
pub mod port;
pub mod process;
pub mod shell;
pub mod signal_note;
pub mod socket;
pub mod ssh;
pub mod subprocess;
pub mod terminal;

pub use file_id::FileId;
pub use pictl_protocol::file::is_shortage;
