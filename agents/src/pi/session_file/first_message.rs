//! What a session is listed by: the user's first request, without what Pi added to it.

use std::io;

use super::{Role, SessionFile};
use crate::sessions::lines::on_one_line;

/// A request comes after the whole text of its skill.
const READ_CHARS: usize = 200_000;

impl SessionFile {
    /// The start of the first thing that the user said after `start`, on one line.
    pub fn first_message(&self, start: u64) -> io::Result<Option<String>> {
        let mut request = None;
        self.find_entry(start, READ_CHARS, |entry, said| match entry.role {
            Role::Request => {
                request = Some(said);
                None
            }
            Role::User => {
                // A damaged note of the request has no text, and must not hide the prompt.
                let noted = request.take().filter(|typed| !typed.trim().is_empty());
                let typed = noted.or_else(|| skill_command(&said)).unwrap_or(said);
                on_one_line(&typed, entry.has_image)
            }
            _ => None,
        })
    }
}

/// The `/skill:NAME request` that Pi made this message from, for a session that has no note of it.
fn skill_command(message: &str) -> Option<String> {
    let (name, rest) = message.strip_prefix("<skill name=\"")?.split_once('"')?;
    let request = rest.split_once("\n</skill>").map_or("", |(_skill, request)| request);
    Some(format!("/skill:{name} {request}"))
}
