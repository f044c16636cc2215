//! One module for each command: its `Args`, whose doc comment is its help, and its `run`.

pub mod daemon;
pub mod doctor;
pub mod jump;
pub mod ls;
pub mod schema;
pub mod setup;
pub mod socket;
pub mod watch;
