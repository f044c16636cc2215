//! The live list and the jump.

mod daemon;
mod jump;
mod list;
mod records;
mod requests;
mod tmux;
