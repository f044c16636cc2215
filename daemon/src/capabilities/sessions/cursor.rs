//! A place in the list of sessions. Unlike a count, it holds while sessions are added and removed.

use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use pictl_agents::sessions::SavedFile;
use pictl_protocol::rpc::{Error, ErrorKind};

/// The time, the path and the id of a page's last session, which are what the list is ordered by.
pub struct Cursor {
    nanoseconds: i128,
    /// The id is its last part.
    path: PathBuf,
}

impl Cursor {
    pub fn text_after(file: &SavedFile) -> String {
        format!("{}:{}", nanoseconds(file.modified), file.path.join(&file.session_id).display())
    }

    pub fn parse(text: &str) -> Result<Self, Error> {
        let parse = |(time, path): (&str, &str)| Some(Self { nanoseconds: time.parse().ok()?, path: path.into() });
        let invalid = || Error::new(ErrorKind::InvalidParams, "the cursor is not valid; send the one that a page gave");
        text.split_once(':').and_then(parse).ok_or_else(invalid)
    }

    /// Whether the file belongs to a later page.
    pub fn precedes(&self, file: &SavedFile) -> bool {
        (nanoseconds(file.modified), &file.path.join(&file.session_id)) < (self.nanoseconds, &self.path)
    }
}

fn nanoseconds(time: SystemTime) -> i128 {
    match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos().cast_signed(),
        Err(before) => -before.duration().as_nanos().cast_signed(),
    }
}
