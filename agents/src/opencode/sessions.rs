//! OpenCode's saved sessions, which are all in one database. Release 2 copies those of release 1 at its first start.

use std::collections::HashMap;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use pictl_os::disk::Disk;
use pictl_protocol::home::variable;
use pictl_protocol::rpc::{Error, ErrorKind};
use rusqlite::{Connection, Row};

use super::conversation::Conversation;
use super::database::{Database, failure};
use super::tables::{HAS_EVENTS, RELEASES, TAKEOVER_TIME, Tables};
use crate::Agent;
use crate::driver::folder_named_by;
use crate::sessions::lines::shorten;
use crate::sessions::{Folders, Header, Problems, SavedFile, SessionStore, unreadable_error, unrecognised};

/// What a session is called until the model has named it.
const PLACEHOLDER: &str = "New session - 2";
const TABLES_OF_SESSIONS: &str = "SELECT name FROM sqlite_master WHERE type = 'table' AND (name = 'session' OR name GLOB 'session_v[0-9]') ORDER BY name";

pub struct Sessions;

struct Listed {
    tables: &'static Tables,
    header: Header,
    title: Option<String>,
    updated: i64,
}

impl SessionStore for Sessions {
    fn list(&self, disk: &Disk, folders: &Folders, _: bool, problems: &Problems) -> Result<Vec<SavedFile>, Error> {
        let Some(path) = folders.place_of(Agent::OpenCode) else { return Ok(Vec::new()) };
        Ok(list(disk, path, None, problems).map_err(|error| problems.note(path, error)).unwrap_or_default())
    }

    fn at(&self, disk: &Disk, path: &Path, id: &str) -> Result<SavedFile, Error> {
        let found = list(disk, path, Some(id), &Problems::default()).map_err(|error| unreadable_error(path, &error))?;
        found.into_iter().next().ok_or_else(|| Error::new(ErrorKind::NotFound, "OpenCode no longer has that session"))
    }
}

/// A build that is not the maker's own names the file after its channel.
pub fn database_path() -> anyhow::Result<PathBuf> {
    let folder = folder_named_by("XDG_DATA_HOME", "~/.local/share")?.join("opencode");
    let usual = folder.join("opencode.db");
    let pattern = format!("{}/opencode-*.db", glob::Pattern::escape(&folder.to_string_lossy()));
    let of_channel = || glob::glob(&pattern).ok().filter(|_| !usual.exists())?.flatten().next();
    Ok(variable("OPENCODE_DB").map(|named| folder.join(named)).or_else(of_channel).unwrap_or(usual))
}

fn list(disk: &Disk, path: &Path, id: Option<&str>, problems: &Problems) -> io::Result<Vec<SavedFile>> {
    let Some(found) = disk.find(path)? else { return Ok(Vec::new()) };
    if !found.is_file() {
        return Err(io::Error::other("not a regular file"));
    } else if found.len() == 0 {
        return Ok(Vec::new());
    }
    let database = Arc::new(Database::open(disk, path)?);
    let names = database.read(disk, |connection| tables_of_sessions(connection).map_err(failure))?;
    if names.is_empty() {
        return Err(unrecognised());
    }
    let mut latest = HashMap::new();
    for name in names {
        let tables = RELEASES.iter().find(|tables| tables.sessions == name).ok_or_else(unrecognised);
        match tables.and_then(|tables| database.read(disk, |connection| sessions_in(connection, tables, id))) {
            Ok(sessions) => sessions.into_iter().for_each(|session| keep_latest(&mut latest, session)),
            Err(error) => problems.note(path, error),
        }
    }
    database.read(disk, |connection| {
        note_takeover(connection, latest.values_mut().filter(|session| session.header.release == Some(1)));
        Ok(())
    })?;
    Ok(latest.into_values().filter_map(|session| saved_file(session, &database, path, &found)).collect())
}

fn tables_of_sessions(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    connection.prepare(TABLES_OF_SESSIONS)?.query_map([], |row| row.get(0))?.collect()
}

fn sessions_in(connection: &Connection, tables: &'static Tables, id: Option<&str>) -> io::Result<Vec<Listed>> {
    let Tables { release, sessions, texts, speakers, rows } = tables;
    let select = format!(
        "SELECT substr(id, 1, 200), substr(directory, 1, 4096), substr(title, 1, 1000), CAST(time_updated AS INTEGER), \
        parent_id IS NOT NULL OR time_archived IS NOT NULL FROM {sessions} WHERE ?1 IS NULL OR id = ?1 \
        ORDER BY rowid DESC LIMIT 200000"
    );
    let prepare = |query: &str| connection.prepare(query).map_err(|_| unrecognised());
    prepare(rows)?;
    for table in [texts].into_iter().chain(speakers) {
        prepare(&format!("SELECT data FROM {table}"))?;
    }
    let listed = |row: &Row| {
        let text = |at| row.get_ref(at).ok()?.as_bytes().ok().map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        let (id, release) = (text(0).unwrap_or_default(), Some(*release));
        let header = Header { id, cwd: text(1), is_unlisted: row.get(4)?, release, ..Header::default() };
        Ok(Listed { tables, header, title: text(2), updated: row.get(3).unwrap_or_default() })
    };
    prepare(&select)?.query_map([id], listed).and_then(Iterator::collect).map_err(failure)
}

/// Of two copies, the one that went on is the session. If neither did, either release can open it.
fn keep_latest(latest: &mut HashMap<String, Listed>, session: Listed) {
    match latest.get_mut(&session.header.id) {
        Some(other) if other.updated > session.updated => {}
        Some(other) if other.updated == session.updated => {
            other.header.release = None;
            other.header.is_unlisted |= session.header.is_unlisted;
        }
        _ => drop(latest.insert(session.header.id.clone(), session)),
    }
}

/// Release 2 deletes only its own copy of a session. What release 1 has not changed since is then left out too.
fn note_takeover<'a>(connection: &Connection, of_1_alone: impl Iterator<Item = &'a mut Listed>) {
    let time = connection.query_row(TAKEOVER_TIME, [], |row| row.get::<_, i64>(0)).ok();
    let mut events = connection.prepare(HAS_EVENTS).ok();
    for Listed { header, updated, .. } in of_1_alone {
        let mut has_no_events = || events.as_mut().is_some_and(|events| events.exists([&header.id]) == Ok(false));
        header.is_unlisted |= time.is_some_and(|time| *updated < time) && has_no_events();
        header.awaits_takeover = time.is_none();
    }
}

fn saved_file(session: Listed, database: &Arc<Database>, path: &Path, found: &Metadata) -> Option<SavedFile> {
    let Listed { tables, header, title, updated } = session;
    let name = title.map(|title| shorten(&title)).filter(|title| !title.is_empty() && !title.starts_with(PLACEHOLDER));
    let modified = UNIX_EPOCH + Duration::from_millis(updated.try_into().unwrap_or_default());
    let session_id = header.id.clone();
    let conversation = Conversation { database: database.clone(), tables, header };
    Some(SavedFile {
        session_id,
        name,
        size: 0,
        modified,
        ..SavedFile::of(Agent::OpenCode, conversation, path.into(), found)?
    })
}
