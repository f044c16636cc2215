//! `state/history.jsonl`. Lines are appended, and the older half is dropped when the file is full. Each call blocks.

#![expect(clippy::disallowed_methods, reason = "this path is in the home")]

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::Arc;

use pictl_protocol::file;
use pictl_protocol::history::{HistoryEntry, HistoryLine, VERSION};
use pictl_protocol::versioned::{self, LoadError, MAX_MIB, ParseError};

use super::ledger::{self, Ledger};
use crate::store::{self, Stamp, StoreError};

/// About 5,000 lines.
const MAX_BYTES: usize = 1024 * 1024;
/// Of the older lines, this much is kept for the agents that may go on.
const MAX_CARRIED_BYTES: usize = MAX_BYTES / 8;

#[derive(Clone)]
pub struct HistoryFile {
    path: PathBuf,
    /// What the file says, for as long as it has that stamp. It then has only whole and sound lines.
    known: Option<(Stamp, Arc<Ledger>)>,
}

/// What is read of the file.
#[derive(Default)]
struct Content {
    /// Each sound line with its text, which may have keys of a later release.
    lines: Vec<(HistoryLine, Vec<u8>)>,
    ledger: Ledger,
    /// Why some line is not among those.
    fault: Option<StoreError>,
    is_cut_off: bool,
}

impl HistoryFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, known: None }
    }

    /// The entries of the sound lines and of `unsaved`. [`add`](Self::add) names what is wrong with any other line.
    pub fn entries_with(&self, unsaved: &[HistoryLine]) -> Result<Vec<HistoryEntry>, StoreError> {
        let Content { lines, mut ledger, .. } = self.read()?;
        let all = lines.into_iter().map(|(line, _)| line).chain(unsaved.iter().filter_map(|line| ledger.admit(line)));
        Ok(ledger::entries(all))
    }

    /// Adds those of `lines` that it lacks, and returns once they are on the disk.
    pub fn add(&mut self, lines: &[HistoryLine]) -> Result<(), StoreError> {
        let mut ledger = match self.known.take() {
            Some((stamp, ledger)) if self.stamp() == Some(stamp) => ledger,
            _ => Arc::new(self.tidy()?),
        };
        let new: Vec<_> = lines.iter().filter_map(|line| Arc::make_mut(&mut ledger).admit(line)).collect();
        let size = if new.is_empty() {
            0
        } else {
            self.append(&new).map_err(|error| StoreError::Write(self.path.clone(), error))?
        };
        // The lines are saved whatever becomes of this, and the next call tries it again.
        let ledger = if size > MAX_BYTES { self.tidy().ok().map(Arc::new) } else { Some(ledger) };
        self.known = self.stamp().zip(ledger);
        Ok(())
    }

    /// Returns the file's new size.
    fn append(&self, lines: &[HistoryLine]) -> io::Result<usize> {
        let mut text = Vec::new();
        for line in lines {
            serde_json::to_writer(&mut text, line)?;
            text.push(b'\n');
        }
        let mut file = File::options().append(true).create(true).mode(0o600).open(&self.path)?;
        let size = file.metadata()?.len();
        // Whatever was written before a failure would be written again by the next try.
        file.write_all(&text).and_then(|()| file.sync_data()).inspect_err(|_| drop(file.set_len(size)))?;
        Ok(size as usize + text.len())
    }

    /// Reads the file, and writes it again if it is full or ends in half a line. One with a fault is left as it is.
    fn tidy(&self) -> Result<Ledger, StoreError> {
        let Content { mut lines, mut ledger, fault, is_cut_off } = self.read()?;
        fault.map_or(Ok(()), Err)?;
        let is_full = lines.iter().map(|(_, text)| text.len()).sum::<usize>() > MAX_BYTES;
        if is_full {
            let (mut newer, mut carried) = (0, 0);
            lines.reverse();
            lines.retain(|(line, text)| {
                newer += text.len();
                newer <= MAX_BYTES / 2
                    || ledger.depends_on(line) && {
                        carried += text.len();
                        carried <= MAX_CARRIED_BYTES
                    }
            });
            lines.reverse();
            ledger = Ledger::default();
            lines.iter().for_each(|(line, _)| ledger.note(line));
        }
        if is_full || is_cut_off {
            store::replace(&self.path, lines.into_iter().flat_map(|(_, text)| text).collect::<Vec<_>>().as_slice())?;
        }
        Ok(ledger)
    }

    fn read(&self) -> Result<Content, StoreError> {
        let path = || self.path.clone();
        let text = file::read(&self.path, MAX_MIB).map_err(|error| LoadError::Unreadable(path(), error))?;
        let mut content = Content::default();
        for (text, number) in text.unwrap_or_default().split_inclusive(|&byte| byte == b'\n').zip(1..) {
            content.is_cut_off = !text.ends_with(b"\n");
            let fault = match versioned::parse(text, VERSION) {
                Ok(line) => {
                    content.ledger.note(&line);
                    content.lines.push((line, [text.trim_ascii_end(), b"\n"].concat()));
                    continue;
                }
                Err(_) if text.trim_ascii().is_empty() => continue,
                // A kill leaves the start of a line, and a power cut may leave zeros.
                Err(ParseError::Damaged(_)) if content.is_cut_off && matches!(text[0], b'{' | 0) => continue,
                Err(ParseError::Damaged(_)) => {
                    LoadError::Damaged(path(), serde::de::Error::custom(format!("line {number} is no entry")))
                }
                Err(ParseError::Newer(version)) => LoadError::Newer(path(), version),
            };
            content.fault.get_or_insert(fault.into());
        }
        Ok(content)
    }

    fn stamp(&self) -> Option<Stamp> {
        self.path.metadata().ok().as_ref().map(Stamp::of)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use pictl_protocol::history::HistoryEvent::Finished;

    use super::super::ledger::tests::line;
    use super::*;

    fn costs(file: &HistoryFile) -> Vec<f64> {
        file.entries_with(&[]).unwrap().iter().filter_map(|entry| entry.cost).collect()
    }

    #[test]
    fn a_write_that_is_cut_off_anywhere_is_made_whole_by_the_next() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history.jsonl");
        let lines = [line("é", Finished, 1, 1.5), line("é", Finished, 2, 4.0)];
        HistoryFile::new(path.clone()).add(&lines).unwrap();
        let whole = fs::read(&path).unwrap();
        for kept in 0..=whole.len() {
            fs::write(&path, &whole[..kept]).unwrap();
            let mut file = HistoryFile::new(path.clone());
            file.add(&lines).unwrap();
            assert_eq!(costs(&file), [1.5, 2.5], "{kept}");
        }
    }

    #[test]
    fn a_full_file_drops_its_oldest_lines_but_not_the_last_of_a_quiet_agent() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history.jsonl");
        let mut file = HistoryFile::new(path.clone());
        file.add(&[line("quiet", Finished, 1, 7.0)]).unwrap();
        for batch in 0..30 {
            let runs = (1..=1000).map(|run| batch * 1000 + run);
            file.add(&runs.map(|run| line("busy", Finished, run, run as f64)).collect::<Vec<_>>()).unwrap();
            assert!(path.metadata().unwrap().len() <= MAX_BYTES as u64);
        }

        let mut file = HistoryFile::new(path);
        file.add(&[line("quiet", Finished, 1, 7.0), line("quiet", Finished, 2, 9.0)]).unwrap();

        let mut costs = costs(&file);
        assert!((2000..10_000).contains(&costs.len()), "{}", costs.len());
        costs.dedup();
        assert_eq!(costs, [7.0, 1.0, 2.0]);
    }
}
