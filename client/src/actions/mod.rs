//! What several commands, and the dashboard, do with the user's terminal.

pub mod jump;
pub mod resume;
pub mod status_line;
