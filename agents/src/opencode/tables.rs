//! How each release of OpenCode lays out a conversation. Other tables have secrets, and none of those is read.
//!
//! A row that lacks what its kind always has is of a format that we do not know.

use std::io;

use crate::sessions::lines::{Format, Json, Role, SessionLine};
use crate::sessions::unrecognised;

pub struct Tables {
    pub release: u64,
    pub sessions: &'static str,
    /// The table whose `data` has what was said.
    pub texts: &'static str,
    /// The table whose `data` tells who spoke, if `texts` does not.
    pub speakers: Option<&'static str>,
    /// Selects a session's rows of `texts` in order, each with its row of `speakers`.
    pub rows: &'static str,
}

pub static RELEASES: [Tables; 2] = [
    Tables {
        release: 1,
        sessions: "session",
        texts: "part",
        speakers: Some("message"),
        rows: "SELECT part.rowid, message.rowid FROM message JOIN part ON part.message_id = message.id \
            WHERE message.session_id = ?1 ORDER BY message.time_created, message.id, part.id LIMIT 1000000",
    },
    Tables {
        release: 2,
        sessions: "session_v2",
        texts: "session_message",
        speakers: None,
        rows: "SELECT rowid, NULL FROM session_message \
            WHERE session_id = ?1 AND type IN ('user', 'assistant') ORDER BY seq LIMIT 1000000",
    },
];

/// Selects when release 2 finished copying the sessions of release 1. The table's other rows may have secrets.
pub const TAKEOVER_TIME: &str =
    "SELECT time_updated FROM kv WHERE key = 'migration.v1-v2' AND value LIKE '%completed%'";
/// Each session that was copied gets a row here, and loses it when release 2 deletes its copy.
pub const HAS_EVENTS: &str = "SELECT 1 FROM event_sequence WHERE aggregate_id = ?1";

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
    format.map(Some).ok_or_else(unrecognised)
}

fn read_part(json: &mut Json, role: Role) -> io::Result<SessionLine> {
    let mut has_text = false;
    while let Some(keys) = json.next_value()? {
        match &*keys {
            b".type" if &*json.word()? != b"text" => return Ok(SessionLine::default()),
            b".synthetic" | b".ignored" => return Ok(SessionLine::default()),
            b".text" => {
                has_text = true;
                json.say()?;
            }
            _ => {}
        }
    }
    if has_text { Ok(SessionLine { role, ..SessionLine::default() }) } else { Err(unrecognised()) }
}

fn read_message(json: &mut Json) -> io::Result<SessionLine> {
    let (mut role, mut lacks_text, mut is_text) = (None, false, false);
    while let Some(keys) = json.next_value()? {
        match &*keys {
            b".text" => {
                role = Some(Role::User);
                json.say()?;
            }
            b".agent" => role = role.or(Some(Role::Assistant)),
            b".content[].type" => {
                role = role.or(Some(Role::Assistant));
                lacks_text |= is_text;
                is_text = &*json.word()? == b"text";
            }
            b".content[].text" if std::mem::take(&mut is_text) => json.say()?,
            keys if keys.ends_with(b"[].text") && !keys.starts_with(b".content[]") => {
                lacks_text |= role == Some(Role::Assistant);
            }
            _ => {}
        }
    }
    let role = role.filter(|_| !lacks_text && !is_text).ok_or_else(unrecognised)?;
    Ok(SessionLine { role, ..SessionLine::default() })
}
