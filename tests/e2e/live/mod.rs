//! The live list and the jump.

mod daemon;
mod jump;
mod list;
mod other_users;
mod records;
mod requests;
mod tmux;
