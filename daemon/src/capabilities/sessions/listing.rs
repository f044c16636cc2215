//! Choosing among the files. Blocks, so it runs off the daemon's thread.

use std::io;
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use pictl_agents::sessions::{self, Folders, Header, Problems, SavedFile};
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::sessions::{Choice, Damage, ListSessions, Picked, SavedSession, SessionPage};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::cursor::Cursor;
use super::search::{Search, split_words};
use super::summary::Summaries;
use crate::blocking::Disk;
use crate::capabilities::claims::Holders;

const DEFAULT_LIMIT: usize = 20;
const MAX_SEARCH_THREADS: usize = 4;

/// Sessions with their files, and whether more follow.
type Page<'a> = (Vec<(&'a SavedFile, SavedSession)>, bool);

/// Reads the sessions that one request is about.
pub struct Reader<'a> {
    pub disk: &'a Disk,
    pub folders: &'a Folders,
    pub summaries: &'a Summaries,
    pub holders: &'a Holders,
    /// This machine's. An agent that claims no file has only the id of its session there.
    pub rows: &'a [Arc<Instance>],
    pub problems: Problems,
}

impl Reader<'_> {
    pub fn page(&self, request: &ListSessions) -> Result<SessionPage, Error> {
        let search = Search::of(request)?;
        let cursor = request.cursor.as_deref().map(Cursor::parse).transpose()?;
        let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
        let mut files = self.files(request.all)?;
        files.retain(|file| request.since.is_none_or(|since| since <= file.modified.into()));
        files.retain(|file| cursor.as_ref().is_none_or(|cursor| cursor.precedes(file)));
        let (page, more) = match search {
            Some(search) => self.search(&files, &search, request.all, limit),
            None => self.first(&files, request.all, limit),
        };
        let cursor = page.last().map(|(file, _)| Cursor::text_after(file)).or_else(|| request.cursor.clone());
        Ok(SessionPage {
            sessions: page.into_iter().map(|(_, session)| session).collect(),
            more,
            cursor: cursor.filter(|_| more),
            words: split_words(request.words.as_deref().unwrap_or_default()),
            problems: self.problems.lines(),
        })
    }

    /// Chooses among the sessions that nobody holds, other than `current`.
    pub fn pick(&self, current: Option<&str>, choice: Choice) -> Result<Picked, Error> {
        let mut sessions = self.valid(false)?;
        if matches!(choice, Choice::Older | Choice::Newer) {
            // Resuming a session changes it, so a walk by activity would go back and forth between two.
            sessions.sort_by(|(a, at_a), (b, at_b)| (&at_b.timestamp, &b.path).cmp(&(&at_a.timestamp, &a.path)));
        }
        let current = current.and_then(|path| self.disk.file_id(Path::new(path)));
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

    /// Only the files of this page are read, and the header of one more.
    fn first<'a>(&self, files: &'a [SavedFile], all: bool, limit: usize) -> Page<'a> {
        let mut wanted = files.iter().filter_map(|file| Some((file, self.header(file, all)?)));
        let page = wanted.by_ref().take(limit).map(|(file, header)| (file, self.describe(file, header))).collect();
        (page, wanted.next().is_some())
    }

    /// Files are taken in order, so that once enough have matched the rest can be left.
    fn search<'a>(&self, files: &'a [SavedFile], search: &Search, all: bool, limit: usize) -> Page<'a> {
        let next = AtomicUsize::new(0);
        let matched = AtomicUsize::new(0);
        let work = || {
            let mut found = Vec::new();
            let mut buffer = Vec::new();
            while matched.load(Relaxed) <= limit {
                let at = next.fetch_add(1, Relaxed);
                let Some(file) = files.get(at) else { break };
                if let Some(session) = self.search_one(file, search, all, &mut buffer) {
                    matched.fetch_add(1, Relaxed);
                    found.push((at, session));
                }
            }
            found
        };
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_SEARCH_THREADS);
        let mut found = thread::scope(|scope| {
            // If the system has no thread to give, the others do its share.
            let others: Vec<_> = (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
            let mut found = work();
            found.extend(others.into_iter().flat_map(|other| other.join().unwrap_or_default()));
            found
        });
        found.sort_unstable_by_key(|(at, _)| *at);
        let more = found.len() > limit;
        (found.into_iter().take(limit).map(|(at, session)| (&files[at], session)).collect(), more)
    }

    fn search_one(&self, file: &SavedFile, search: &Search, all: bool, buffer: &mut Vec<u8>) -> Option<SavedSession> {
        // Some agents keep the sessions of all projects together.
        if !all {
            self.header(file, all)?.ok()?;
        }
        let hits = search.hits_in(self.disk, file, buffer).map_err(|error| self.pass_over(file, error)).ok()??;
        let header = self.header(file, all)?.ok()?;
        search.confirm(hits, self.describe(file, Ok(header)))
    }

    pub(super) fn valid(&self, all: bool) -> Result<Vec<(SavedFile, Header)>, Error> {
        let with_header = |file| self.header(&file, all)?.ok().map(|header| (file, header));
        Ok(self.files(all)?.into_iter().filter_map(with_header).collect())
    }

    pub(super) fn files(&self, all: bool) -> Result<Vec<SavedFile>, Error> {
        sessions::list(self.disk, self.folders, all, &self.problems)
    }

    /// `None` for a session that is not listed, or is another project's: folder names collide, so only the header tells.
    pub(super) fn header(&self, file: &SavedFile, all: bool) -> Option<Result<Header, Damage>> {
        let is_wanted = |header: &Header| all || header.cwd.as_ref().is_none_or(|cwd| self.folders.has_project(cwd));
        match file.header(self.disk) {
            Ok(header) => (!header.is_unlisted && is_wanted(&header)).then_some(Ok(header)),
            Err(damage) if file.agent.about().is_default => Some(Err(damage)),
            Err(damage) => {
                self.pass_over(file, io::Error::other(damage));
                None
            }
        }
    }

    /// A damaged file of the default agent is flagged in its project's list instead.
    fn pass_over(&self, file: &SavedFile, error: io::Error) {
        if !file.agent.about().is_default {
            self.problems.note(&file.path, error);
        }
    }

    pub(super) fn describe(&self, file: &SavedFile, header: Result<Header, Damage>) -> SavedSession {
        let session = self.summaries.describe(self.disk, file, header);
        if let Some(damage) = session.damage {
            self.pass_over(file, io::Error::other(damage));
        }
        SavedSession { held_by: self.holder(file, &session), ..session }
    }

    fn holder(&self, file: &SavedFile, session: &SavedSession) -> Option<InstanceId> {
        if file.agent.about().claims_session_files {
            return self.holders.get(&file.id).map(|holder| holder.id.clone());
        }
        let id = session.id.as_ref()?;
        let holders = self.rows.iter().filter(|row| row.agent == session.agent && row.session_id.as_ref() == Some(id));
        holders.max_by_key(|row| row.tmux.is_some()).map(|row| row.id.clone())
    }
}
