//! Choosing among the files. Blocks, so it runs off the daemon's thread.

use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pictl_protocol::methods::sessions::{Choice, Damage, ListSessions, Picked, SavedSession, SessionPage};
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use pictl_protocol::text::sanitize;

use super::summary::Summaries;
use crate::capabilities::claims::Holders;
use crate::sources::session_dirs::{Folders, Listed};
use crate::sources::session_file::{Header, Hit, Query, SessionFile, damaged_session_error};
use pictl_os::FileId;

const DEFAULT_LIMIT: usize = 20;
const MAX_SEARCH_THREADS: usize = 4;
/// A longer number is read as the start of an id.
const MAX_RANK_DIGITS: usize = 3;
const MAX_CANDIDATES: usize = 20;

/// Reads the sessions that one request is about.
pub struct Reader {
    pub folders: Folders,
    pub summaries: Arc<Summaries>,
    pub holders: Holders,
}

impl Reader {
    pub fn page(&self, request: &ListSessions) -> Result<SessionPage, Error> {
        let query = Query::from_request(request.search.as_deref())?;
        let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
        let mut files = self.folders.list(request.all)?;
        files.retain(|file| request.since.is_none_or(|since| file.modified() >= since));
        if let Some(query) = query {
            let mut sessions = self.search(&files, &query, request.all, limit);
            let more = sessions.len() > limit;
            sessions.truncate(limit);
            return Ok(SessionPage { sessions, more });
        }
        // Only the files of this page are read, and the header of one more.
        let mut wanted = files.iter().filter_map(|file| Some((file, self.header(file, request.all)?)));
        let sessions = wanted.by_ref().take(limit).map(|(file, header)| self.describe(file, header)).collect();
        Ok(SessionPage { sessions, more: wanted.next().is_some() })
    }

    /// `word` is a path, a rank, or the start of an id.
    pub fn find(&self, word: &str) -> Result<SavedSession, Error> {
        let rank = word.parse::<usize>().ok().filter(|_| word.len() <= MAX_RANK_DIGITS);
        let found = match rank {
            Some(rank) => self.with_rank(rank)?.into_iter().collect(),
            None if word.starts_with('/') => vec![self.at_path(Path::new(word))?],
            None => self.with_id_prefix(word)?,
        };
        let quoted = format!("\"{:.80}\"", sanitize(word));
        match &found[..] {
            [SavedSession { flaw: Some(damage), path, .. }] => Err(damaged_session_error(Path::new(path), *damage)),
            [session] => Ok(session.clone()),
            [] => {
                let message =
                    format!("no saved session matches {quoted}; take a number or an id from `pictl sessions`");
                Err(Error::new(ErrorKind::NotFound, message))
            }
            _ => {
                let message = format!("{quoted} matches several saved sessions; give more of the id");
                let details = ErrorDetails { sessions: Some(found), ..ErrorDetails::default() };
                Err(Error::new(ErrorKind::Ambiguous, message).with_details(details))
            }
        }
    }

    /// Chooses among the sessions that nobody holds, other than `current`.
    pub fn pick(&self, current: Option<&str>, choice: Choice) -> Result<Picked, Error> {
        let mut sessions = self.valid(false)?;
        if matches!(choice, Choice::Older | Choice::Newer) {
            // Resuming a session changes it, so a walk by activity would go back and forth between two.
            sessions.sort_by(|(a, at_a), (b, at_b)| (&at_b.timestamp, &b.path).cmp(&(&at_a.timestamp, &a.path)));
        }
        let current = current.and_then(|path| FileId::at(Path::new(path)));
        let here = sessions.iter().position(|(file, _)| Some(file.id) == current);
        let is_free = |at: &usize| Some(*at) != here && !self.holders.contains_key(&sessions[*at].0.id);
        let total = sessions.len();
        let (chosen, why_none) = match choice {
            Choice::Latest => ((0..total).find(is_free), "this project has no other session that is free"),
            Choice::SecondLatest => ((0..total).filter(is_free).nth(1), "fewer than two other sessions are free"),
            Choice::Older => ((here.unwrap_or(0)..total).find(is_free), "no older session is free"),
            Choice::Newer => ((0..here.unwrap_or(0)).rfind(is_free), "no newer session is free"),
        };
        let at = chosen.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("{why_none} ({total} in all)")))?;
        let (file, header) = sessions.swap_remove(at);
        Ok(Picked { session: self.describe(&file, Ok(header)), position: at + 1, total })
    }

    fn at_path(&self, path: &Path) -> Result<SavedSession, Error> {
        Ok(self.describe(&Listed::at(path)?, SessionFile::header_at(path)))
    }

    /// Ranks count from 1, within this project.
    fn with_rank(&self, rank: usize) -> Result<Option<SavedSession>, Error> {
        let files = self.folders.list(false)?;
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

    /// Files are taken in order, so that once enough have matched the rest can be left.
    fn search(&self, files: &[Listed], query: &Query, all: bool, limit: usize) -> Vec<SavedSession> {
        let next = AtomicUsize::new(0);
        let matched = AtomicUsize::new(0);
        let work = || {
            let mut found = Vec::new();
            let mut buffer = Vec::new();
            while matched.load(Relaxed) <= limit {
                let at = next.fetch_add(1, Relaxed);
                let Some(file) = files.get(at) else { break };
                if let Some(session) = self.search_one(file, query, all, &mut buffer) {
                    matched.fetch_add(1, Relaxed);
                    found.push((at, session));
                }
            }
            found
        };
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_SEARCH_THREADS);
        let mut found = std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
            let mut found = work();
            found.extend(others.into_iter().flat_map(|other| other.join().unwrap_or_default()));
            found
        });
        found.sort_unstable_by_key(|(at, _)| *at);
        found.into_iter().map(|(_, session)| session).collect()
    }

    fn search_one(&self, file: &Listed, query: &Query, all: bool, buffer: &mut Vec<u8>) -> Option<SavedSession> {
        let opened = SessionFile::open(&file.path).ok()?;
        let hit = query.search(&opened, buffer).ok()??;
        let header = self.header(file, all)?.ok()?;
        let session = self.describe(file, Ok(header));
        match hit {
            Hit::Said(snippet) => Some(SavedSession { snippet: Some(snippet), ..session }),
            Hit::Name => session.name.as_ref().is_some_and(|name| query.matches(name)).then_some(session),
        }
    }

    fn valid(&self, all: bool) -> Result<Vec<(Listed, Header)>, Error> {
        let with_header = |file| self.header(&file, all)?.ok().map(|header| (file, header));
        Ok(self.folders.list(all)?.into_iter().filter_map(with_header).collect())
    }

    /// `None` for another project's file: folder names collide, so only the header tells.
    fn header(&self, file: &Listed, all: bool) -> Option<Result<Header, Damage>> {
        let header = SessionFile::header_at(&file.path);
        let cwd = header.as_ref().ok().and_then(|header| header.cwd.as_ref());
        (all || cwd.is_none_or(|cwd| *cwd == self.folders.cwd)).then_some(header)
    }

    fn describe(&self, file: &Listed, header: Result<Header, Damage>) -> SavedSession {
        let held_by = self.holders.get(&file.id).map(|holder| holder.id.clone());
        SavedSession { held_by, ..self.summaries.describe(file, header) }
    }
}
