//! Codex's saved sessions: `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`, with their names in an index.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use pictl_os::disk::Disk;
use pictl_protocol::json;
use pictl_protocol::rpc::Error;
use serde::Deserialize;

use crate::Agent;
use crate::sessions::lines::{FileReader, Format, Json, Lines, Role, SessionLine, shorten};
use crate::sessions::{Folders, Header, Problems, SavedFile, SessionStore, unrecognised};

const FORMAT: Format = Format { read_line, marks: &[r#""item":{"type":"UserMessage""#, r#""type":"user_message""#] };
pub const READER: FileReader = FileReader { format: FORMAT, header, names: |_, _, _| Ok(()) };
/// The index only grows, so its end has the names that count.
const MAX_INDEX_BYTES: u64 = 16 * 1024 * 1024;
const ID_CHARS: usize = 36;

pub struct Sessions;

#[derive(Deserialize)]
struct Naming {
    id: String,
    thread_name: String,
}

impl SessionStore for Sessions {
    fn list(&self, disk: &Disk, folders: &Folders, _: bool, problems: &Problems) -> Result<Vec<SavedFile>, Error> {
        let Some(place) = folders.place_of(Agent::Codex) else { return Ok(Vec::new()) };
        let index = place.join("session_index.jsonl");
        let names = names(disk, &index).map_err(|error| problems.note(&index, error)).unwrap_or_default();
        let mut files = Vec::new();
        let mut unread = vec![(place.join("sessions"), 0)];
        while let Some((folder, depth)) = unread.pop() {
            for entry in problems.entries(disk, &folder) {
                let file_name = entry.file_name().to_string_lossy().into_owned();
                if let Some(id) = id_of(&file_name) {
                    let name = names.get(id).cloned().filter(|name| !name.is_empty());
                    let file = SavedFile::listed(disk, Agent::Codex, READER, &entry);
                    files.extend(file.map(|file| SavedFile { session_id: id.into(), name, ..file }));
                } else if depth < 3 && file_name.parse::<u16>().is_ok() {
                    unread.push((entry.path(), depth + 1));
                }
            }
        }
        Ok(files)
    }

    fn at(&self, disk: &Disk, path: &Path, _: &str) -> Result<SavedFile, Error> {
        SavedFile::named(disk, Agent::Codex, READER, path)
    }
}

/// A file with another ending counts too, so that it is named.
fn id_of(file_name: &str) -> Option<&str> {
    let stem = file_name.strip_prefix("rollout-")?.split('.').next()?;
    stem.get(stem.len().saturating_sub(ID_CHARS)..)
}

fn names(disk: &Disk, index: &Path) -> io::Result<HashMap<String, String>> {
    let mut names = HashMap::new();
    if let Some(found) = disk.find(index)? {
        let mut file = &disk.open(index)?;
        file.seek(SeekFrom::Start(found.len().saturating_sub(MAX_INDEX_BYTES)))?;
        for line in BufReader::new(file.take(MAX_INDEX_BYTES)).split(b'\n') {
            names.extend(json::parse(&line?).map(|Naming { id, thread_name }| (id, shorten(&thread_name))));
        }
    }
    Ok(names)
}

fn header(lines: Lines, _: &Path) -> io::Result<Header> {
    let first_line = lines.find_in_opening(|json| {
        let mut header = Header::default();
        while let Some(keys) = json.next_value()? {
            match &*keys {
                b".type" if &*json.word()? != b"session_meta" => break,
                b".payload.id" => header.id = json.short_string()?.unwrap_or_default(),
                b".payload.cwd" => header.cwd = json.short_string()?,
                b".payload.parent_thread_id" | b".payload.source.internal" => header.is_unlisted = true,
                keys if keys.starts_with(b".payload.source.subagent") => header.is_unlisted = true,
                // The system prompt is most of the line.
                b".payload.base_instructions.text" if header.cwd.is_some() => break,
                _ => {}
            }
        }
        Ok(Some(header))
    })?;
    first_line.filter(|header| header.cwd.is_some() && !header.id.is_empty()).ok_or_else(unrecognised)
}

/// Only events count. A `response_item` repeats one, or is context that Codex has added in the user's name.
fn read_line(json: &mut Json) -> io::Result<SessionLine> {
    let mut line = SessionLine::default();
    let mut is_repeat = false;
    while let Some(keys) = json.next_value()? {
        match &*keys {
            b".type" => match &*json.word()? {
                b"event_msg" => {}
                b"response_item" => is_repeat = true,
                _ => break,
            },
            // An older session has no items, but a kind of event for each speaker.
            b".payload.type" | b".payload.item.type" => match &*json.word()? {
                b"item_completed" => {}
                b"message" if is_repeat => {}
                b"UserMessage" | b"user_message" => line.role = Role::User,
                b"AgentMessage" | b"agent_message" | b"Plan" if !is_repeat => line.role = Role::Assistant,
                _ => break,
            },
            b".payload.role" if is_repeat => {
                line.role = if &*json.word()? == b"assistant" { Role::Echo } else { Role::Other };
                break;
            }
            b".payload.item.content[].type" => line.has_image |= json.word()?.ends_with(b"image"),
            b".payload.item.content[].text" | b".payload.item.text" | b".payload.message" => json.say()?,
            _ => {}
        }
    }
    Ok(line)
}
