//! The one session that a path, a rank, an id or a name means. Blocks, so it runs off the daemon's thread.

use std::path::Path;

use pictl_agents::sessions::{self, SavedFile, damaged_session_error};
use pictl_protocol::methods::sessions::{MAX_RANK_DIGITS, SavedSession};
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use pictl_protocol::text::sanitize;

use super::listing::Reader;

const MAX_CANDIDATES: usize = 20;

impl Reader<'_> {
    /// A path, a rank or a whole id comes before a whole name, and that before the start of an id.
    pub fn find(&self, word: &str) -> Result<SavedSession, Error> {
        let rank = word.parse::<usize>().ok().filter(|_| word.len() <= MAX_RANK_DIGITS);
        let is_path = word.starts_with('/');
        let mut found = match rank {
            Some(rank) => self.with_rank(rank)?.into_iter().collect(),
            None if is_path => vec![self.at_path(Path::new(word))?],
            None => self.with_id_prefix(word)?,
        };
        let mut near_misses = Vec::new();
        let is_exact = |one: &SavedSession| rank.is_some() || is_path || one.id.as_deref() == Some(word);
        if !matches!(&found[..], [one] if is_exact(one)) {
            let name = comparable(word);
            let named;
            (named, near_misses) = self.with_name_containing(&name)?.into_iter().partition(|one| name_of(one) == name);
            if !named.is_empty() {
                found = named;
            }
        }
        let quoted = format!("\"{:.80}\"", sanitize(word));
        match &found[..] {
            [SavedSession { damage: Some(damage), path, .. }] => Err(damaged_session_error(Path::new(path), *damage)),
            [session] => Ok(session.clone()),
            [] if near_misses.is_empty() || rank.is_some() => {
                let advice = "take a number, an id or a name from `pictl sessions`";
                let unread = self.problems.lines().first().map(|problem| format!(" ({problem})")).unwrap_or_default();
                Err(Error::new(ErrorKind::NotFound, format!("no saved session matches {quoted}{unread}; {advice}")))
            }
            [] => {
                let message = format!("no saved session is named {quoted}; give a whole name, or an id");
                Err(with_candidates(Error::new(ErrorKind::NotFound, message), near_misses))
            }
            _ => {
                let message = format!("{quoted} matches several saved sessions; give the id of one");
                Err(with_candidates(Error::new(ErrorKind::Ambiguous, message), found))
            }
        }
    }

    fn at_path(&self, path: &Path) -> Result<SavedSession, Error> {
        let as_pis = SavedFile::at(self.disk, path)?;
        let header = as_pis.header(self.disk);
        let mut others = if header.is_ok() { Vec::new() } else { self.files(true)? };
        others.retain(|file| file.id == as_pis.id);
        Ok(match &others[..] {
            [file] => self.describe(file, file.header(self.disk)),
            _ => self.describe(&as_pis, header),
        })
    }

    pub fn with_id(&self, id: &str) -> Result<SavedSession, Error> {
        let file = sessions::with_id(self.disk, self.folders, id)?;
        Ok(self.describe(&file, file.header(self.disk)))
    }

    /// Ranks count from 1, within this project.
    fn with_rank(&self, rank: usize) -> Result<Option<SavedSession>, Error> {
        let files = self.files(false)?;
        let mut own = files.iter().filter_map(|file| Some((file, self.header(file, false)?)));
        let found = rank.checked_sub(1).and_then(|skipped| own.nth(skipped));
        Ok(found.map(|(file, header)| self.describe(file, header)))
    }

    /// A whole id wins over longer ones that start with it.
    fn with_id_prefix(&self, prefix: &str) -> Result<Vec<SavedSession>, Error> {
        let mut found = self.valid(true)?;
        found.retain(|(_, header)| !prefix.is_empty() && header.id.starts_with(prefix));
        if found.iter().any(|(_, header)| header.id == prefix) {
            found.retain(|(_, header)| header.id == prefix);
        }
        Ok(found.into_iter().take(MAX_CANDIDATES).map(|(file, header)| self.describe(&file, Ok(header))).collect())
    }

    /// `part` is [`comparable`].
    fn with_name_containing(&self, part: &str) -> Result<Vec<SavedSession>, Error> {
        let sessions = self.valid(true)?.into_iter().map(|(file, header)| self.describe(&file, Ok(header)));
        Ok(sessions.filter(|session| !part.is_empty() && name_of(session).contains(part)).collect())
    }
}

/// A list shows a generated label in the place of a name, so the label counts as one.
fn name_of(session: &SavedSession) -> String {
    comparable(session.name.as_deref().or(session.label.as_deref()).unwrap_or_default())
}

/// In lower case, with one space between words.
fn comparable(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn with_candidates(error: Error, mut sessions: Vec<SavedSession>) -> Error {
    sessions.truncate(MAX_CANDIDATES);
    error.with_details(ErrorDetails { sessions: Some(sessions), ..ErrorDetails::default() })
}
