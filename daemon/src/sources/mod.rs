//! The observers. Each parses one foreign format, and none decides what a row says.

pub mod fast_resume;
pub mod process;
pub mod registry;
pub mod session_file;
pub mod subprocess;
pub mod tmux;
pub mod watcher;
