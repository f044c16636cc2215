//! Lists the paths that may differ from the base, in a checkout and in the repositories inside it.
//!
//! Each file is looked at once, which in a large checkout is nearly all of the cost.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::base::Base;
use super::scratch::Scratch;
use super::{Purpose, names, pulled};
use crate::Checkout;
use crate::listings::{After, IndexLine, RawChange, TreeEntry, list_index, parse_raw};

const RAW_DIFF: [&str; 4] = ["diff-index", "-z", "--no-renames", "--ignore-submodules=dirty"];

pub struct Scan<'a> {
    /// The checkout comes first, and each repository inside it after the one around it. Each has its path in the first.
    pub checkouts: Vec<(PathBuf, Checkout<'a>)>,
    /// By their paths in the first checkout.
    pub changes: BTreeMap<PathBuf, Change>,
}

#[derive(Clone)]
pub struct Change {
    /// An index into [`Scan::checkouts`].
    pub checkout: usize,
    pub before: Option<TreeEntry>,
    /// What git's index has.
    pub staged: Option<TreeEntry>,
    pub after: After,
}

impl Change {
    pub fn is_untracked(&self) -> bool {
        self.before.is_none() && self.staged.is_none() && self.after == After::OnDisk
    }

    pub fn differs(&self) -> bool {
        !matches!(&self.after, After::Stored(after) if *after == self.before)
    }
}

impl<'a> Scan<'a> {
    pub fn of(checkout: &Checkout<'a>, base: &Base, scratch: &Scratch, purpose: Purpose) -> anyhow::Result<Self> {
        let mut scan = Self { checkouts: Vec::new(), changes: BTreeMap::new() };
        scan.add(PathBuf::new(), checkout.clone(), base, scratch, purpose)?;
        scan.changes.retain(|_, change| change.differs());
        Ok(scan)
    }

    /// Returns whether there were more.
    pub fn keep_first(&mut self, most: usize) -> bool {
        let mut changes: Vec<_> = std::mem::take(&mut self.changes).into_iter().collect();
        let has_more = changes.len() > most;
        changes.sort_by(|(a, _), (b, _)| names::order(a).cmp(&names::order(b)));
        self.changes = changes.into_iter().take(most).collect();
        has_more
    }

    pub fn top(&self) -> &Checkout<'a> {
        &self.checkouts[0].1
    }

    fn add(
        &mut self,
        prefix: PathBuf,
        checkout: Checkout<'a>,
        base: &Base,
        scratch: &Scratch,
        purpose: Purpose,
    ) -> anyhow::Result<()> {
        scratch.borrow_objects_of(&checkout)?;
        let list = || changes_in(&checkout, self.checkouts.len(), base, scratch);
        let index_before = index_stamp(&checkout)?;
        let listed = list()?;
        // A file that is staged between git's two listings is in neither.
        let (changes, repositories) = if index_stamp(&checkout)? == index_before { listed } else { list()? };
        self.changes.extend(changes.into_iter().map(|(path, change)| (prefix.join(path), change)));
        self.checkouts.push((prefix.clone(), checkout.clone()));
        for path in repositories {
            self.add_inner(&prefix, &checkout, &path, scratch, purpose)
                .with_context(|| format!("in {}", path.display()))?;
        }
        Ok(())
    }

    /// A repository with work of its own is shown as its files, and any other as the commit that it is at.
    fn add_inner(
        &mut self,
        prefix: &Path,
        outer: &Checkout<'a>,
        path: &Path,
        scratch: &Scratch,
        purpose: Purpose,
    ) -> anyhow::Result<()> {
        let inner = Checkout::at(outer.git, &outer.top.join(path))?;
        let link = self.changes.remove(&prefix.join(path));
        // Another worktree is some other agent's, or the user's.
        let Some(mut link) = link.filter(|link| link.staged.is_some() || !inner.is_linked()) else { return Ok(()) };
        let head = inner.commit("HEAD")?;
        let old = link.before.as_ref().filter(|old| old.is_submodule()).map(|old| old.id.clone());
        link.after = After::Stored(head.as_ref().and_then(|head| TreeEntry::new(TreeEntry::SUBMODULE, head)));
        let (mut start, mut has_own_commits) = (head.clone(), false);
        if old != head {
            start = Base::as_fetched(&inner)?;
            // A submodule's commits are in a patch as the one that it is at.
            has_own_commits = start != head && !(purpose == Purpose::Apply && link.staged.is_some());
            let may_be_outdated = start.as_ref().filter(|_| link.staged == link.before && start != old);
            if !may_be_outdated.map_or(Ok(false), |commit| outer.has_left_behind(path, commit))? {
                start = old.map_or(Ok(None), |old| inner.commit(&old))?.or(start);
            } else if start == head {
                link.after = After::Stored(link.before.clone());
            }
        }
        let mut uncommitted = Self::of(&inner, &Base::at(&inner, head)?, scratch, purpose)?;
        scratch.store_files(&mut uncommitted, Purpose::Count, |change| !change.is_untracked())?;
        if has_own_commits || !uncommitted.changes.is_empty() {
            self.add(prefix.join(path), inner.clone(), &Base::at(&inner, start)?, scratch, purpose)?;
            // A file that it has replaced still goes.
            link.before = link.before.filter(|old| !old.is_submodule());
            link.after = After::Stored(None);
        }
        self.changes.insert(prefix.join(path), link);
        Ok(())
    }
}

/// Returns the changes, and the paths at which there are other repositories. Each of those has a change, which may be none.
fn changes_in(
    checkout: &Checkout,
    number: usize,
    base: &Base,
    scratch: &Scratch,
) -> anyhow::Result<(BTreeMap<PathBuf, Change>, Vec<PathBuf>)> {
    let raw = match checkout.run(&RAW_DIFF).args([&base.id, "--"]).bytes() {
        // A clone may have been made without the folders of its older commits too.
        Err(_) if checkout.promisor()?.is_some() && scratch.fetch(checkout, &[tree_of(checkout, &base.id)?])? => {
            checkout.run(&RAW_DIFF).args([&base.id, "--"]).bytes()
        }
        raw => raw,
    };
    let change = |before, after| Change { checkout: number, before, staged: None, after };
    let to_entry = |RawChange { path, before, after }| (path, change(before, after));
    let mut changes: BTreeMap<_, _> = parse_raw(&raw?).into_iter().map(to_entry).collect();
    let pulled = pulled::Changes::of(checkout, base)?;

    let index =
        checkout.run_on_files(&["ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard"])?.bytes()?;
    let (mut repositories, mut missing_folder) = (Vec::new(), None);
    for listed in list_index(&index) {
        let is_repository = listed.is_submodule() || listed.path.as_os_str().as_bytes().ends_with(b"/");
        let is_on_disk =
            listed.tag == b'?' || listed.is_marked() && is_present(checkout, &listed, &mut missing_folder)?;
        if !is_repository && !is_on_disk && !changes.contains_key(listed.path) && !pulled.has(listed.path) {
            continue;
        }
        let path: PathBuf = listed.path.components().collect();
        let staged = listed.entry();
        let change =
            changes.entry(path.clone()).or_insert_with(|| change(staged.clone(), After::Stored(staged.clone())));
        change.staged = staged;
        if is_repository && checkout.git.exists(&checkout.top.join(&path).join(".git"))? {
            repositories.push(path);
        } else if is_on_disk && !is_repository {
            change.after = After::OnDisk;
        }
    }
    repositories.dedup();
    for path in pulled.paths() {
        let change = changes.entry(path.into()).or_insert_with(|| change(None, After::Stored(None)));
        change.before = pulled.apply(checkout, scratch, path, change.before.take())?;
    }
    Ok((changes, repositories))
}

/// Changes whenever git writes the index.
fn index_stamp(checkout: &Checkout) -> anyhow::Result<Option<(u64, i64, i64)>> {
    let found = checkout.git.disk.find_entry(&checkout.git_dir.join("index"))?;
    Ok(found.map(|index| (index.ino(), index.ctime(), index.ctime_nsec())))
}

/// `rev-parse` would need the tree itself.
fn tree_of(checkout: &Checkout, commit: &str) -> anyhow::Result<String> {
    checkout.run(&["rev-list", "-1", "--no-commit-header", "--format=%T", commit, "--"]).text()
}

/// Whether a marked file has to be read. One that a sparse checkout lacks has not been deleted.
fn is_present<'a>(
    checkout: &Checkout,
    listed: &IndexLine<'a>,
    missing_folder: &mut Option<&'a Path>,
) -> anyhow::Result<bool> {
    if !listed.tag.eq_ignore_ascii_case(&b'S') {
        return Ok(true);
    }
    if missing_folder.is_some_and(|folder| listed.path.starts_with(folder)) {
        return Ok(false);
    }
    // Such a checkout may lack a million files, which are not looked for one by one.
    for folder in listed.path.ancestors().take_while(|folder| *folder != Path::new("")) {
        if checkout.git.exists(&checkout.top.join(folder))? {
            return Ok(folder == listed.path);
        }
        *missing_folder = Some(folder);
    }
    Ok(false)
}
