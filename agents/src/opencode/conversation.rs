//! What was said in one of OpenCode's sessions. Each row of it is read as a line of JSON.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pictl_os::disk::Disk;
use pictl_protocol::methods::sessions::{Damage, SavedMessage};
use rusqlite::blob::Blob;
use rusqlite::{Connection, ErrorCode};

use super::database::{Database, failure};
use super::tables::{MESSAGE_OF_2, Tables, format_of_parts};
use crate::sessions::lines::{Format, Lines, MAX_MESSAGES};
use crate::sessions::{Header, Hit, Query, SessionReader, Summary, damage_of, unrecognised};

/// No row is begun in a transaction that is older than this.
const TRANSACTION_TIME: Duration = Duration::from_millis(20);

pub struct Conversation {
    pub database: Arc<Database>,
    pub tables: &'static Tables,
    pub header: Header,
}

/// A row with text, and that of its message.
type RowIds = (i64, Option<i64>);

impl SessionReader for Conversation {
    fn header(&self, _: &Disk, _: &Path) -> Result<Header, Damage> {
        Ok(self.header.clone())
    }

    fn summarise(&self, disk: &Disk, _: &Path, summary: &mut Summary) -> io::Result<()> {
        summary.first_message = self.find(disk, self.rows(disk)?.into_iter(), |row| row.first_message())?;
        Ok(())
    }

    fn search(&self, disk: &Disk, _: &Path, query: &Query, buffer: &mut Vec<u8>) -> io::Result<Option<Hit>> {
        self.find(disk, self.rows(disk)?.into_iter(), |row| row.search(query, buffer))
    }

    fn last_messages(&self, disk: &Disk, _: &Path, max_bytes: usize) -> io::Result<Vec<SavedMessage>> {
        let mut messages = Vec::new();
        let read = self.find(disk, self.rows(disk)?.into_iter().rev(), |row| {
            messages.extend(row.last_messages(max_bytes)?.pop());
            Ok((messages.len() == MAX_MESSAGES).then_some(()))
        });
        messages.reverse();
        match read {
            Err(error) if messages.is_empty() || !is_unrecognised(&error) => Err(error),
            _ => Ok(messages),
        }
    }
}

impl Conversation {
    fn rows(&self, disk: &Disk) -> io::Result<Vec<RowIds>> {
        let select = |connection: &Connection| -> rusqlite::Result<_> {
            connection.prepare(self.tables.rows)?.query_map([&self.header.id], |row| row.try_into())?.collect()
        };
        self.database.read(disk, |connection| select(connection).map_err(failure))
    }

    /// Gives `visit` each of the rows, until it finds something. One that is not recognised fails only if nothing is found.
    fn find<T>(
        &self,
        disk: &Disk,
        mut rows: impl ExactSizeIterator<Item = RowIds>,
        mut visit: impl FnMut(Lines) -> io::Result<Option<T>>,
    ) -> io::Result<Option<T>> {
        let (mut found, mut has_unrecognised) = (None, false);
        while found.is_none() && rows.len() > 0 {
            self.database.read(disk, |connection| {
                let began = Instant::now();
                let (mut texts, mut messages) =
                    (Values::of(self.tables.texts), Values::of(self.tables.speakers.unwrap_or_default()));
                for (text, message) in rows.by_ref() {
                    let mut read = || {
                        let format =
                            message.map_or(Ok(Some(MESSAGE_OF_2)), |row| format_of(messages.at(connection, row)?))?;
                        let row = format.zip(texts.at(connection, text)?);
                        row.map_or(Ok(None), |(format, source)| visit(Lines { source, format }))
                    };
                    match read() {
                        Err(error) if is_unrecognised(&error) => has_unrecognised = true,
                        result => found = result?,
                    }
                    if found.is_some() || began.elapsed() > TRANSACTION_TIME {
                        break;
                    }
                }
                Ok(())
            })?;
        }
        if found.is_none() && has_unrecognised { Err(unrecognised()) } else { Ok(found) }
    }
}

fn is_unrecognised(error: &io::Error) -> bool {
    damage_of(error) == Damage::Unrecognised
}

fn format_of(message: Option<&Blob>) -> io::Result<Option<Format>> {
    let Some(source) = message else { return Ok(None) };
    Lines { source, format: MESSAGE_OF_2 }.find_in_opening(format_of_parts)
}

/// The `data` of one row of a table at a time. To move a handle is much quicker than to open one.
struct Values<'a> {
    table: &'static str,
    open: Option<Blob<'a>>,
}

impl<'a> Values<'a> {
    fn of(table: &'static str) -> Self {
        Self { table, open: None }
    }

    /// `None` if the row has been deleted since, or has no text.
    fn at(&mut self, connection: &'a Connection, row: i64) -> io::Result<Option<&Blob<'a>>> {
        let moved = match self.open.take() {
            Some(mut blob) => blob.reopen(row).map(|()| blob),
            None => connection.blob_open("main", self.table, "data", row, true),
        };
        match moved {
            Ok(blob) => Ok(Some(self.open.insert(blob))),
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::Unknown) => Ok(None),
            Err(error) => Err(failure(error)),
        }
    }
}
