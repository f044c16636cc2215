//! What several commands, and the dashboard, do with the user's terminal.

pub mod jump;
pub mod new;
pub mod receipt;
pub mod resume;
pub mod resume_in_pane;
pub mod status_line;
pub mod tmux_plugin;
pub mod wait;
