//! Writing among the user's own files, as set-up does.

pub mod folder;
pub mod users_file;
