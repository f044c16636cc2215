//! How each release of OpenCode lays out a conversation. Other tables have secrets, and are never read.

use std::io;

use crate::sessions::lines::{Format, Json, Role, SessionLine};

pub struct Tables {
    pub release: u64,
    pub sessions: &'static str,
    /// The table whose `data` has what was said.
    pub texts: &'static str,
    /// Selects a session's rows of `texts` in order, each with its row of `message` if only that tells who spoke.
    pub rows: &'static str,
}

pub static RELEASES: [Tables; 2] = [
    Tables {
        release: 1,
        sessions: "session",
        texts: "part",
        rows: "SELECT part.rowid, message.rowid FROM message JOIN part ON part.message_id = message.id \
            WHERE message.session_id = ?1 ORDER BY message.time_created, message.id, part.id LIMIT 1000000",
    },
    Tables {
        release: 2,
        sessions: "session_v2",
        texts: "session_message",
        rows: "SELECT rowid, NULL FROM session_message \
            WHERE session_id = ?1 AND type IN ('user', 'assistant') ORDER BY seq LIMIT 1000000",
    },
];

pub const MESSAGE_OF_2: Format = Format { read_line: read_message, marks: &[] };
const USERS_PART: Format = Format { read_line: |json| read_part(json, Role::User), marks: &[] };
const MODELS_PART: Format = Format { read_line: |json| read_part(json, Role::Assistant), marks: &[] };

/// How the parts of this message of release 1 are read. `None` for a summary, which only repeats what was said.
pub fn format_of_parts(message: &mut Json) -> io::Result<Option<Format>> {
    let mut format = None;
    while let Some(keys) = message.next_value()? {
        match &*keys {
            b".role" if &*message.word()? == b"user" => return Ok(Some(USERS_PART)),
            b".role" => format = Some(MODELS_PART),
            b".summary" => return Ok(None),
            _ => {}
        }
    }
    Ok(format)
}

fn read_part(json: &mut Json, role: Role) -> io::Result<SessionLine> {
    while let Some(keys) = json.next_value()? {
        match &*keys {
            b".type" if &*json.word()? != b"text" => return Ok(SessionLine::default()),
            b".synthetic" | b".ignored" => return Ok(SessionLine::default()),
            b".text" => json.say()?,
            _ => {}
        }
    }
    Ok(SessionLine { role, ..SessionLine::default() })
}

fn read_message(json: &mut Json) -> io::Result<SessionLine> {
    let mut line = SessionLine { role: Role::Assistant, ..SessionLine::default() };
    let mut is_text = false;
    while let Some(keys) = json.next_value()? {
        match &*keys {
            b".text" => {
                line.role = Role::User;
                json.say()?;
            }
            b".content[].type" => is_text = &*json.word()? == b"text",
            b".content[].text" if is_text => json.say()?,
            _ => {}
        }
    }
    Ok(line)
}
