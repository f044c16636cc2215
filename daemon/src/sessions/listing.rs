//! Choosing among the files. Blocks, so it runs off the daemon's thread.

use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pictl_protocol::methods::sessions::{Choice, Flaw, ListSessions, Picked, SavedSession, SessionPage};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::inert;

use super::claims::Holders;
use super::shelf::{Folders, Listed};
use super::summary::Summaries;
use crate::sources::session_file::{Header, Hit, Query, SessionFile};
use crate::startup::FileId;

const DEFAULT_LIMIT: usize = 20;
const MOST_SEARCHERS: usize = 4;
const MOST_RANK_DIGITS: usize = 3;
const MOST_CANDIDATES: usize = 20;

pub struct Reader<'a> {
    pub folders: Folders,
    pub summaries: &'a Summaries,
    pub holders: Holders,
}

impl Reader<'_> {
    pub fn page(&self, request: &ListSessions, query: Option<&Query>) -> Result<SessionPage, Error> {
        let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
        let mut files = self.folders.list(request.all)?;
        files.retain(|file| request.since.is_none_or(|since| file.modified() >= since));
        let (mut sessions, more) = match query {
            Some(query) => (self.search(&files, query, request.all, limit), false),
            None => {
                let mut wanted = files.iter().filter_map(|file| Some((file, self.header(file, request.all)?)));
                let page = wanted.by_ref().take(limit).map(|(file, header)| self.describe(file, header)).collect();
                (page, wanted.next().is_some())
            }
        };
        let more = more || sessions.len() > limit;
        sessions.truncate(limit);
        Ok(SessionPage { sessions, more })
    }

    pub fn find(&self, word: &str) -> Result<SavedSession, Error> {
        let quoted = format!("\"{:.80}\"", inert(word));
        let found = if word.starts_with('/') {
            let file = Listed::at(Path::new(word))?;
            vec![self.describe(&file, SessionFile::header_at(&file.path))]
        } else if let Some(rank) = word.parse::<usize>().ok().filter(|_| word.len() <= MOST_RANK_DIGITS) {
            let files = self.folders.list(false)?;
            let mut own = files.iter().filter_map(|file| Some((file, self.header(file, false)?)));
            Vec::from_iter(own.nth(rank.wrapping_sub(1)).map(|(file, header)| self.describe(file, header)))
        } else {
            let mut named = self.sound(true)?;
            named.retain(|(_, header)| !word.is_empty() && header.id.starts_with(word));
            if named.iter().any(|(_, header)| header.id == word) {
                named.retain(|(_, header)| header.id == word);
            }
            named.into_iter().take(MOST_CANDIDATES).map(|(file, header)| self.describe(&file, Ok(header))).collect()
        };
        match &found[..] {
            [SavedSession { flaw: Some(flaw), path, .. }] => Err(refuse_flawed(Path::new(path), *flaw)),
            [session] => Ok(session.clone()),
            [] => {
                let message =
                    format!("no saved session matches {quoted}; take a number or an id from `pictl sessions`");
                Err(Error::new(ErrorKind::NotFound, message))
            }
            _ => {
                let message = format!("{quoted} matches several saved sessions; give more of the id");
                Err(Error::new(ErrorKind::Ambiguous, message).with("sessions", found))
            }
        }
    }

    pub fn pick(&self, current: Option<&str>, choice: Choice) -> Result<Picked, Error> {
        let mut sessions = self.sound(false)?;
        if matches!(choice, Choice::Older | Choice::Newer) {
            // Resuming a session changes it, so a walk by activity would go back and forth between two.
            sessions.sort_by(|(a, at_a), (b, at_b)| (&at_b.timestamp, &b.path).cmp(&(&at_a.timestamp, &a.path)));
        }
        let current = current.and_then(|path| FileId::at(Path::new(path)));
        let here = sessions.iter().position(|(file, _)| Some(file.file) == current);
        let is_free = |at: &usize| Some(*at) != here && !self.holders.contains_key(&sessions[*at].0.file);
        let total = sessions.len();
        let (chosen, otherwise) = match choice {
            Choice::Latest => ((0..total).find(is_free), "this project has no other session that is free"),
            Choice::SecondLatest => ((0..total).filter(is_free).nth(1), "fewer than two other sessions are free"),
            Choice::Older => ((here.unwrap_or(0)..total).find(is_free), "no older session is free"),
            Choice::Newer => ((0..here.unwrap_or(0)).rfind(is_free), "no newer session is free"),
        };
        let at = chosen.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("{otherwise} ({total} in all)")))?;
        let (file, header) = sessions.swap_remove(at);
        Ok(Picked { session: self.describe(&file, Ok(header)), position: at + 1, total })
    }

    /// Files are taken in order, so that once enough have matched the rest can be left.
    fn search(&self, files: &[Listed], query: &Query, all: bool, limit: usize) -> Vec<SavedSession> {
        let (next, matched) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || {
            let (mut found, mut buffer) = (Vec::new(), Vec::new());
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
        let searchers = std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_SEARCHERS);
        let mut found = std::thread::scope(|scope| {
            let others: Vec<_> = (1..searchers).map(|_| scope.spawn(work)).collect();
            let mut found = work();
            found.extend(others.into_iter().flat_map(|other| other.join().unwrap_or_default()));
            found
        });
        found.sort_unstable_by_key(|(at, _)| *at);
        found.into_iter().map(|(_, session)| session).collect()
    }

    fn search_one(&self, file: &Listed, query: &Query, all: bool, buffer: &mut Vec<u8>) -> Option<SavedSession> {
        let hit = query.search(&SessionFile::open(&file.path).ok()?, buffer).ok()??;
        let session = self.describe(file, Ok(self.header(file, all)?.ok()?));
        match hit {
            Hit::Said(snippet) => Some(SavedSession { snippet: Some(snippet), ..session }),
            Hit::Name => session.name.as_ref().is_some_and(|name| query.matches(name)).then_some(session),
        }
    }

    fn sound(&self, all: bool) -> Result<Vec<(Listed, Header)>, Error> {
        let with_header = |file| self.header(&file, all)?.ok().map(|header| (file, header));
        Ok(self.folders.list(all)?.into_iter().filter_map(with_header).collect())
    }

    /// `None` for another project's file: folder names collide, so only the header tells.
    fn header(&self, file: &Listed, all: bool) -> Option<Result<Header, Flaw>> {
        let header = SessionFile::header_at(&file.path);
        let cwd = header.as_ref().ok().and_then(|header| header.cwd.as_ref());
        (all || cwd.is_none_or(|cwd| *cwd == self.folders.cwd)).then_some(header)
    }

    fn describe(&self, file: &Listed, header: Result<Header, Flaw>) -> SavedSession {
        let held_by = self.holders.get(&file.file).map(|holder| holder.id.clone());
        SavedSession { held_by, ..self.summaries.describe(file, header) }
    }
}

pub fn refuse_flawed(path: &Path, flaw: Flaw) -> Error {
    let message = format!("{} cannot be resumed: {flaw}. It is left as it is", path.display());
    Error::new(ErrorKind::Refused, inert(&message))
}
