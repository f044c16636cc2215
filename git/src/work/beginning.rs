//! `state/beginnings/<id>.json`: how things stood when an agent began. It has no copy of any file.
//!
//! The agent's plugin has it written, and a restored agent takes it over.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::time::Timestamp;
use pictl_protocol::versioned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Purpose;
use super::scan::{Change, Scan};
use super::scratch::Scratch;
use crate::history::Move;
use crate::listings::After;
use crate::{Checkout, Variables, files};

const VERSION: u32 = 1;
/// A larger file counts as changed as soon as it has been touched.
const MAX_DIGESTED_BYTES: u64 = 8 * 1024 * 1024;
/// Untracked files beyond this number, as in a folder of data, also count as changed once touched.
const MAX_DIGESTED_FILES: usize = 1000;
/// An agent that comes to another checkout is seen there within this time.
const ARRIVAL_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Beginning {
    v: u32,
    /// The agent's. Whoever looks at its work gives them to git, and so sees what it sees.
    pub variables: Variables,
    started_at: Timestamp,
    /// By the top folder of each checkout in which it has no branch of its own.
    origins: BTreeMap<String, Origin>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    at: Timestamp,
    /// `None` if there was no commit yet.
    pub commit: Option<String>,
    pub branch: Option<String>,
    /// When `HEAD` had come to that commit. This finds the place in its reflog.
    moved_at: Option<Timestamp>,
    /// `None` until they have been listed.
    changed: Option<Snapshot>,
}

/// Enough of some changed files to tell whether they are still the same, by their paths.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot(BTreeMap<String, Fingerprint>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Fingerprint {
    /// The file's size and times. While these are the same, it need not be read.
    stamp: String,
    digest: String,
}

impl Beginning {
    /// The rest is worked out at the first look, from the reflog and the files' times.
    pub fn at(started_at: Timestamp) -> Self {
        Self { v: VERSION, variables: Variables::default(), started_at, origins: BTreeMap::new() }
    }

    pub fn stored(home: &Home, id: &InstanceId) -> anyhow::Result<Option<Self>> {
        Ok(versioned::load(&home.beginning(id), VERSION)?)
    }

    pub fn save(&self, home: &Home, id: &InstanceId) -> anyhow::Result<()> {
        files::save(&home.beginning(id), self)
    }

    pub(super) fn origin_in(&mut self, checkout: &Checkout) -> anyhow::Result<&mut Origin> {
        let just_now = Timestamp(Timestamp::now().0.saturating_sub(ARRIVAL_DELAY.as_millis() as u64));
        let at = if self.origins.is_empty() { self.started_at } else { just_now };
        let key = checkout.top.to_string_lossy().into_owned();
        let origin = self.origins.remove(&key).map_or_else(|| Origin::find(checkout, at), Ok)?;
        Ok(self.origins.entry(key).or_insert(origin))
    }

    /// The files that had been changed when it began. The first call takes them from `scan`.
    pub(super) fn earlier_changes(
        &mut self,
        checkout: &Checkout,
        scan: &Scan,
        scratch: &Scratch,
    ) -> anyhow::Result<&Snapshot> {
        let origin = self.origin_in(checkout)?;
        let changed = origin.changed.take().map_or_else(|| Snapshot::take(scan, scratch, Some(origin.at)), Ok)?;
        Ok(origin.changed.insert(changed))
    }
}

impl Origin {
    /// The agent may have made commits before anyone could look.
    fn find(checkout: &Checkout, at: Timestamp) -> anyhow::Result<Self> {
        let moves = checkout.recent_moves()?;
        let last = moves.iter().find(|step| step.at <= at);
        let is_new = last.is_none() && moves.last().is_some_and(|first| first.action() == "commit (initial)");
        let commit = match last.or(moves.last()) {
            _ if is_new => None,
            Some(step) if moves[0].at > at => Some(step.commit.clone()),
            _ => checkout.commit("HEAD")?,
        };
        Ok(Self { at, commit, branch: checkout.branch()?, moved_at: last.map(|step| step.at), changed: None })
    }

    /// The origin's commit, unless that has been pruned, or the repository replaced.
    pub fn commit_in(&self, checkout: &Checkout) -> anyhow::Result<Option<String>> {
        self.commit.as_ref().map_or(Ok(None), |commit| checkout.commit(commit))
    }

    /// The moves of `HEAD` that came after the origin.
    pub fn later_moves<'a>(&self, moves: &'a [Move]) -> &'a [Move] {
        let is_origin = |step: &Move| self.commit.as_ref() == Some(&step.commit) && self.moved_at == Some(step.at);
        &moves[..moves.iter().rposition(is_origin).unwrap_or(moves.len())]
    }
}

impl Snapshot {
    /// Takes a snapshot of the changes in `scan`, or only of those that are older than `moment`.
    pub(super) fn take(scan: &Scan, scratch: &Scratch, moment: Option<Timestamp>) -> anyhow::Result<Self> {
        // Only its content tells whether a tracked file has been changed, or just touched.
        let mut tracked = Scan { checkouts: scan.checkouts.clone(), changes: scan.changes.clone() };
        scratch.store_files(&mut tracked, Purpose::Count, |change| !change.is_untracked())?;
        let mut snapshot = Self::default();
        for (number, (path, change)) in tracked.changes.iter().enumerate() {
            // The time is read last, so that it covers an edit that is made meanwhile.
            let max_bytes = if number < MAX_DIGESTED_FILES || !change.is_untracked() { MAX_DIGESTED_BYTES } else { 0 };
            let fingerprint = Fingerprint::of(scan.top(), path, Some(change), None, max_bytes)?;
            if moment.map_or(Ok(true), |moment| changed_at(scan.top(), path).map(|at| at < moment))? {
                snapshot.0.insert(path.to_string_lossy().into(), fingerprint);
            }
        }
        Ok(snapshot)
    }

    /// Becomes `after`, but for the files in which `before` had changes that are not among these: those are someone's work.
    pub fn add_changes(&mut self, before: &Self, mut after: Self) {
        let digest = |snapshot: &Self, path: &str| snapshot.0.get(path).map(|file| file.digest.clone());
        after.0.retain(|path, _| digest(before, path).is_none_or(|found| Some(found) == digest(self, path)));
        *self = after;
    }

    /// Takes the files that are still the same out of `scan`, if `may_go` allows, and returns their paths.
    pub(super) fn take_unchanged(&self, scan: &mut Scan, may_go: impl Fn(&Change) -> bool) -> io::Result<Vec<PathBuf>> {
        let mut unchanged = Vec::new();
        for (path, change) in scan.changes.iter().filter(|(_, change)| may_go(change)) {
            if self.is_same(scan.top(), path, Some(change))? {
                unchanged.push(path.clone());
            }
        }
        unchanged.iter().for_each(|path| drop(scan.changes.remove(path)));
        Ok(unchanged)
    }

    /// The files that are no longer the same, of those that are not known to be.
    pub(super) fn changed_since(&self, scan: &Scan, unchanged: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
        let unchanged: HashSet<_> = unchanged.iter().map(|path| path.to_string_lossy()).collect();
        let mut changed = Vec::new();
        for path in self.0.keys().filter(|path| !unchanged.contains(path.as_str())).map(Path::new) {
            if !self.is_same(scan.top(), path, scan.changes.get(path))? {
                changed.push(path.into());
            }
        }
        Ok(changed)
    }

    /// Whether `path` is among these, and is as it was.
    pub fn has_unchanged(&self, checkout: &Checkout, path: &Path) -> io::Result<bool> {
        self.is_same(checkout, path, None)
    }

    fn is_same(&self, checkout: &Checkout, path: &Path, change: Option<&Change>) -> io::Result<bool> {
        let Some(known) = self.0.get(&*path.to_string_lossy()) else { return Ok(false) };
        Ok(Fingerprint::of(checkout, path, change, Some(known), MAX_DIGESTED_BYTES)?.digest == known.digest)
    }
}

impl Fingerprint {
    fn of(
        checkout: &Checkout,
        path: &Path,
        change: Option<&Change>,
        known: Option<&Self>,
        max_bytes: u64,
    ) -> io::Result<Self> {
        let without_stamp = |digest: &str| Ok(Self { stamp: String::new(), digest: digest.into() });
        if let Some(After::Stored(Some(entry))) = change.map(|change| &change.after)
            && entry.is_submodule()
        {
            return without_stamp(&entry.id);
        }
        let (git, path) = (checkout.git, checkout.top.join(path));
        let Some(found) = git.disk.find_entry(&path)?.filter(|found| !found.is_dir()) else {
            return without_stamp("none");
        };
        let stamp = format!("{} {}.{} {}", found.size(), found.ctime(), found.ctime_nsec(), found.ino());
        if let Some(known) = known.filter(|known| known.stamp == stamp) {
            return Ok(known.clone());
        }
        let mut content = Vec::new();
        let read = match found.size() {
            _ if found.is_symlink() => {
                git.disk.call(&path, || path.read_link()).map(|to| content.extend(to.as_os_str().as_bytes()))
            }
            size if size <= max_bytes => git.disk.read(&path, max_bytes).map(|bytes| content.extend(bytes)),
            _ => Err(io::ErrorKind::FileTooLarge.into()),
        };
        let kind = found.mode() & 0o170_100;
        let digest = read.map_or(stamp.clone(), |()| format!("{kind:o} {:.32x}", Sha256::digest(&content)));
        Ok(Self { stamp, digest })
    }
}

/// A deleted file has the time of the nearest folder that is left.
fn changed_at(checkout: &Checkout, path: &Path) -> io::Result<Timestamp> {
    let nearest = path.ancestors().find_map(|path| checkout.git.disk.find_entry(&checkout.top.join(path)).transpose());
    let found = nearest.ok_or(io::ErrorKind::NotFound)??;
    Ok(Timestamp((found.ctime() * 1000 + found.ctime_nsec() / 1_000_000).try_into().unwrap_or(0)))
}
