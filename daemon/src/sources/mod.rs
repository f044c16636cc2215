//! The observers. Each parses one foreign format, and none decides what a row says.

pub mod process;
pub mod registry;
pub mod subprocess;
pub mod tmux;
pub mod watcher;
