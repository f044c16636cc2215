//! Where the daemon's knowledge comes from. Each module reads one thing, and none decides what a row says.

pub mod ended_records;
pub mod fast_resume;
pub mod hosts;
pub mod marks_file;
pub mod process_exit;
pub mod registry;
pub mod shared_writers;
pub mod tmux_servers;
pub mod viewers;
pub mod watcher;
