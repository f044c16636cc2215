//! Claude Code's saved sessions: `projects/FOLDER/ID.jsonl`. Those of its subagents lie deeper.

use std::fs::DirEntry;
use std::io;
use std::path::Path;

use pictl_os::disk::Disk;
use pictl_protocol::rpc::Error;
use serde::Deserialize;

use super::session_line::FORMAT;
use crate::Agent;
use crate::sessions::lines::{FileReader, Lines, MAX_NAME_LINE_BYTES, OneFile, shorten};
use crate::sessions::{Folders, Header, Problems, SavedFile, SessionStore, Summary, unrecognised};

pub const READER: FileReader = FileReader { files: OneFile, format: FORMAT, header, names };
/// A longer name of a project's folder is cut, and gets a hash.
const MAX_FOLDER_CHARS: usize = 200;

pub struct Sessions;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
enum Title {
    CustomTitle { custom_title: String },
    AiTitle { ai_title: String },
}

impl SessionStore for Sessions {
    fn list(&self, disk: &Disk, folders: &Folders, all: bool, problems: &Problems) -> Result<Vec<SavedFile>, Error> {
        let Some(place) = folders.place_of(Agent::Claude) else { return Ok(Vec::new()) };
        let wanted: Vec<_> = folders.other_cwds.iter().chain([&folders.cwd]).map(|cwd| folder_name(cwd)).collect();
        let is_wanted = |folder: &DirEntry| all || wanted.contains(&folder_name(&folder.file_name().to_string_lossy()));
        let is_folder = |folder: &DirEntry| disk.entry_metadata(folder).map_or(true, |found| found.is_dir());
        let projects = problems.entries(disk, &place.join("projects")).into_iter().filter(is_wanted).filter(is_folder);
        let listed = |entry: DirEntry| {
            let session_id = id_of(&entry.path())?;
            Some(SavedFile { session_id, ..SavedFile::listed(disk, Agent::Claude, READER, &entry)? })
        };
        Ok(projects.flat_map(|folder| problems.entries(disk, &folder.path())).filter_map(listed).collect())
    }

    fn at(&self, disk: &Disk, path: &Path, _: &str) -> Result<SavedFile, Error> {
        SavedFile::named(disk, Agent::Claude, READER, path)
    }
}

/// JavaScript has replaced each half of a surrogate pair.
fn folder_name(cwd: &str) -> String {
    let kept = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    cwd.encode_utf16().map(kept).take(MAX_FOLDER_CHARS).collect()
}

/// A compressed file counts too, so that it is named.
fn id_of(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    [".jsonl", ".jsonl.zst", ".jsonl.gz"].into_iter().find_map(|ending| name.strip_suffix(ending)).map(String::from)
}

/// The first line of the conversation has the folder. Lines about the session may come before it.
fn header(lines: Lines, path: &Path) -> io::Result<Header> {
    let (mut is_known, mut is_subagents) = (lines.source.size()? == 0, false);
    let cwd = lines.find_in_opening(|json| {
        while let Some(keys) = json.next_value()? {
            match &*keys {
                b".sessionId" | b".leafUuid" | b".snapshot.messageId" => is_known = true,
                b".isSidechain" => is_subagents = true,
                b".cwd" => return json.short_string(),
                _ => {}
            }
        }
        Ok(None)
    })?;
    let first_message = lines.first_message()?;
    if cwd.is_none() && (!is_known || first_message.is_some()) {
        return Err(unrecognised());
    }
    let is_unlisted = is_subagents || first_message.is_none();
    Ok(Header { id: id_of(path).unwrap_or_default(), cwd, is_unlisted, ..Header::default() })
}

fn names(lines: Lines, start: u64, summary: &mut Summary) -> io::Result<()> {
    let mut label = None;
    let name = lines.last_line(start, "-title\"", MAX_NAME_LINE_BYTES, |title| match title {
        Title::CustomTitle { custom_title } => Some(shorten(&custom_title)),
        Title::AiTitle { ai_title } => {
            label.get_or_insert_with(|| shorten(&ai_title));
            None
        }
    })?;
    summary.name = name.or(summary.name.take()).filter(|name| !name.is_empty());
    summary.label = label.or(summary.label.take()).filter(|label| !label.is_empty());
    Ok(())
}
