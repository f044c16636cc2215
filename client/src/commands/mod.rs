//! One module for each command: its `Args`, whose doc comment is its help, and its `run`.

pub mod attach;
pub mod back;
pub mod clean;
pub mod daemon;
pub mod dashboard;
pub mod doctor;
pub mod hook;
pub mod interrupt;
pub mod jump;
pub mod ls;
pub mod mark;
pub mod next;
pub mod read;
pub mod restore;
pub mod resume;
pub mod schema;
pub mod send;
pub mod sessions;
pub mod setup;
pub mod socket;
pub mod status;
pub mod tmux;
pub mod wait;
pub mod watch;
