//! The entries that are looked for by their type: a session's name, its label, and delivered mail.

use std::io;

use pictl_protocol::ids::MailId;
use serde::Deserialize;

use super::SessionFile;
use super::entry::LABEL_TYPE;
use crate::sessions::lines::{MAX_NAME_LINE_BYTES, shorten};

const MAX_MAIL_LINE_BYTES: u64 = 8 * 1024 * 1024;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum TypedEntry {
    SessionInfo { name: Option<String> },
    Custom { custom_type: String, data: String },
    CustomMessage { details: MailDetails },
}

#[derive(Deserialize)]
struct MailDetails {
    id: MailId,
}

impl SessionFile {
    /// The last name that was given after `start`. It is empty if the name was cleared.
    pub fn last_name(&self, start: u64) -> io::Result<Option<String>> {
        self.lines().last_line(start, "\"session_info\"", MAX_NAME_LINE_BYTES, |entry| match entry {
            TypedEntry::SessionInfo { name } => Some(shorten(&name.unwrap_or_default())),
            _ => None,
        })
    }

    /// The last label that was generated after `start`.
    pub fn last_label(&self, start: u64) -> io::Result<Option<String>> {
        self.lines().last_line(start, &format!("\"{LABEL_TYPE}\""), MAX_NAME_LINE_BYTES, |entry| match entry {
            TypedEntry::Custom { custom_type, data } if custom_type == LABEL_TYPE => Some(shorten(&data)),
            _ => None,
        })
    }

    /// The ids of the mail that is in the file after `start`, as whole entries.
    pub fn mail_ids(&self, start: u64) -> io::Result<Vec<MailId>> {
        let mut ids = Vec::new();
        self.lines().last_line(start, "\"custom_message\"", MAX_MAIL_LINE_BYTES, |entry| {
            if let TypedEntry::CustomMessage { details } = entry {
                ids.push(details.id);
            }
            None::<()>
        })?;
        Ok(ids)
    }
}
