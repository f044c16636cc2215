//! Codex's saved sessions: `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`, with their names in an index.

mod rollouts;

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use pictl_os::disk::Disk;
use pictl_protocol::json;
use pictl_protocol::rpc::Error;
use serde::Deserialize;

use self::rollouts::Earlier;
use crate::Agent;
use crate::sessions::lines::{FileReader, Format, Json, Lines, OneFile, Role, SessionLine, shorten};
use crate::sessions::{Folders, Header, Problems, SavedFile, SessionStore, unrecognised};

const FORMAT: Format = Format { read_line, marks: &[r#""item":{"type":"UserMessage""#, r#""type":"user_message""#] };
pub const READER: FileReader = FileReader { files: OneFile, format: FORMAT, header, names: |_, _, _| Ok(()) };
/// The index only grows, so its end has the names that count.
const MAX_INDEX_BYTES: u64 = 16 * 1024 * 1024;
const ID_CHARS: usize = 36;
/// The year, the month and the day.
const FOLDER_DEPTH: usize = 3;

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
        let named = |file: SavedFile| SavedFile {
            name: names.get(&file.session_id).cloned().filter(|name| !name.is_empty()),
            ..file
        };
        Ok(conversations(disk, &place.join("sessions"), problems).map(named).collect())
    }

    fn at(&self, disk: &Disk, path: &Path, _: &str) -> Result<SavedFile, Error> {
        let is_edited = path.file_name().and_then(|name| ids_of(name.to_str()?)).is_some_and(|(id, own)| id != own);
        let top = path.ancestors().nth(FOLDER_DEPTH + 1).filter(|_| is_edited);
        let whole = top.and_then(|top| conversations(disk, top, &Problems::default()).find(|file| file.path == path));
        whole.map_or_else(|| SavedFile::named(disk, Agent::Codex, READER, path), Ok)
    }
}

fn conversations(disk: &Disk, top: &Path, problems: &Problems) -> impl Iterator<Item = SavedFile> + use<> {
    let mut by_id: HashMap<String, Vec<_>> = HashMap::new();
    let mut unread = vec![(top.to_owned(), 0)];
    while let Some((folder, depth)) = unread.pop() {
        for entry in problems.entries(disk, &folder) {
            let file_name = entry.file_name().to_string_lossy().into_owned();
            if let Some((id, own)) = ids_of(&file_name) {
                let file = SavedFile::listed(disk, Agent::Codex, READER, &entry);
                by_id.entry(id.into()).or_default().extend(file.map(|file| (own.to_owned(), file)));
            } else if depth < FOLDER_DEPTH && file_name.parse::<u16>().is_ok() {
                unread.push((entry.path(), depth + 1));
            }
        }
    }
    by_id.into_iter().filter_map(|(id, files)| conversation(id, files))
}

/// It has the path and the time of its newest file. Ids are in the order of their making, unlike the local time in a name.
fn conversation(session_id: String, mut files: Vec<(String, SavedFile)>) -> Option<SavedFile> {
    // Of a file and its compressed copy, the first counts.
    files.sort_by(|(a, of_a), (b, of_b)| (a, &of_b.path).cmp(&(b, &of_a.path)));
    let (_, mut newest) = files.pop()?;
    if !files.is_empty() {
        newest.size += files.iter().map(|(_, file)| file.size).sum::<u64>();
        newest.reader = Arc::new(READER.of(Earlier(files.into_iter().map(|(own, file)| (own, file.path)).collect())));
    }
    Some(SavedFile { session_id, ..newest })
}

/// The conversation's id and the file's own, which a later file has after a `_`. Any ending counts, so that it is named.
fn ids_of(file_name: &str) -> Option<(&str, &str)> {
    let mut parts = file_name.strip_prefix("rollout-")?.split('.').next()?.split('_');
    let id = parts.next().and_then(|first| first.get(first.len().saturating_sub(ID_CHARS)..))?;
    Some((id, parts.next().unwrap_or(id)))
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
