//! What an agent has changed: all of it, and only that.
//!
//! 1. [`base`] finds the commit that the work starts at, and the later ones that are someone else's.
//! 2. [`scan`] lists the paths that may differ from it, and [`pulled`] takes those others' changes out.
//! 3. [`beginning`] knows the files that had been changed already, which are left out too.
//! 4. [`scratch`] makes two trees of what remains, in a temporary repository that has no settings.
//!
//! A row's count, a diff and a patch are then three ways to print the same pair of trees.

mod base;
mod beginning;
mod files;
mod generated;
pub mod names;
mod pulled;
mod scan;
mod scratch;
mod text;

use std::path::PathBuf;

use anyhow::ensure;
use pictl_protocol::methods::instances::GetDiff;
use pictl_protocol::record::Changes;

pub(crate) use self::base::creation;
use self::base::{Base, Source};
pub use self::beginning::Beginning;
pub(crate) use self::beginning::Snapshot;
use self::scan::Scan;
pub(crate) use self::scratch::Scratch;
use self::scratch::Unread;
pub use self::text::{sanitize_between_colours, show, show_task};
use crate::run::Run;
use crate::worktree::Note;
use crate::{Checkout, some_of};

/// More than this is a folder that should have been ignored, and would be read again for each count.
const MAX_COUNTED_NEW_FILES: usize = 10_000;
/// No text file has more lines.
const ALL_CONTEXT: &str = "--unified=100000000";

/// What the work is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Count,
    Read,
    /// As `Read`, for this process's own screen, so it need not fit in an answer.
    Review,
    /// The diff has huge files whole, and a submodule's commits as `git apply` takes them.
    Apply,
}

pub struct Request<'a> {
    pub purpose: Purpose,
    /// The whole branch is wanted, with nothing left out.
    pub all: bool,
    /// The base in the agent's record, for a worktree that does not know its own.
    pub launch_base: Option<&'a str>,
    /// Only so many of the changed files are read: the first in [`names::order`].
    pub max_files: Option<usize>,
}

/// The work as it was at one moment.
pub struct Work<'a> {
    checkout: &'a Checkout<'a>,
    scratch: Scratch<'a>,
    /// The trees of the changed files, before and after. `None` if there are none.
    trees: Option<[String; 2]>,
    /// The commit that it starts at, or the empty tree.
    pub base: String,
    /// The files that had been changed before the agent began, and have not been since.
    pub left_out: Vec<PathBuf>,
    /// The files that had been changed before the agent began, and have been changed again.
    mixed: Vec<PathBuf>,
    unread: Unread,
    /// It has only some of the changed files.
    is_partial: bool,
    is_in_rebase: bool,
    pulled_commits: usize,
}

impl<'a> Work<'a> {
    /// The first look at a main checkout adds to `beginning`.
    pub fn of(checkout: &'a Checkout<'a>, beginning: &mut Beginning, request: &Request) -> anyhow::Result<Self> {
        let note = Note::of(checkout)?;
        let source = Source {
            name: note.as_ref().and_then(|note| note.base.as_deref()).or(request.launch_base),
            first_commit: note.as_ref().and_then(|note| note.first_commit.as_deref()),
        };
        let of_branch = if checkout.is_linked() { Base::of_worktree(checkout, source)? } else { None };
        let has_own_branch = of_branch.is_some();
        let base = match of_branch {
            Some(base) if request.all => base.with_others(),
            Some(base) => base,
            None if request.all => Base::of_whole_branch(checkout, beginning.origin_in(checkout)?)?,
            None => Base::since(checkout, beginning.origin_in(checkout)?)?,
        };
        let scratch = Scratch::new(checkout);
        let mut scan = Scan::of(checkout, &base, &scratch, request.purpose)?;

        let (mut left_out, mut mixed) = (Vec::new(), Vec::new());
        if !request.all && has_own_branch {
            // A copy that has been added to a commit is about to be landed, so it has to be seen.
            let prepared = note.map(|note| note.prepared).unwrap_or_default();
            left_out = prepared.take_unchanged(&mut scan, |change| change.staged == change.before)?;
        } else if !request.all {
            let earlier = beginning.earlier_changes(checkout, &scan, &scratch)?;
            left_out = earlier.take_unchanged(&mut scan, |_| true)?;
            mixed = earlier.changed_since(&scan, &left_out)?;
        }
        let new_files = scan.changes.values().filter(|change| change.is_untracked()).count();
        ensure!(
            request.purpose != Purpose::Count || new_files <= MAX_COUNTED_NEW_FILES,
            "it has over {MAX_COUNTED_NEW_FILES} untracked files; have git ignore some"
        );
        let is_partial = request.max_files.is_some_and(|most| scan.keep_first(most));
        let unread = scratch.store_files(&mut scan, request.purpose, |_| true)?;
        let trees = scratch.write_trees(&scan)?;
        let is_in_rebase = checkout.rebase_folder()?.is_some();
        let pulled_commits = if has_own_branch { 0 } else { base.pulled_commits };
        Ok(Self {
            checkout,
            scratch,
            trees,
            base: base.id,
            left_out,
            mixed,
            unread,
            is_partial,
            is_in_rebase,
            pulled_commits,
        })
    }

    /// The commits of a branch that has no worktree.
    fn between(checkout: &'a Checkout<'a>, start: &str, tip: &str) -> anyhow::Result<Self> {
        let scratch = Scratch::new(checkout);
        scratch.borrow_objects_of(checkout)?;
        let (trees, base, unread) = (Some([start.into(), tip.into()]), start.into(), Unread::default());
        let (left_out, mixed) = (Vec::new(), Vec::new());
        Ok(Self {
            checkout,
            scratch,
            trees,
            base,
            left_out,
            mixed,
            unread,
            is_partial: false,
            is_in_rebase: false,
            pulled_commits: 0,
        })
    }

    pub fn count(&self) -> anyhow::Result<Changes> {
        let mut changes = Changes { files: 0, added: 0, removed: 0 };
        let Some(diff) = self.diff(&[], &["--numstat"], &GetDiff::default())? else { return Ok(changes) };
        for line in diff.text()?.lines() {
            let mut numbers = line.split('\t');
            changes.add_file(numbers.next(), numbers.next());
        }
        Ok(changes)
    }

    /// git writes to standard output itself, so that a patch of any size and encoding can be applied.
    pub fn print(&self, request: &GetDiff) -> anyhow::Result<()> {
        self.diff(&[], &[if request.stat { "--stat" } else { "--binary" }], request)?.map_or(Ok(()), Run::print)
    }

    /// What a reviewer has to know of the diff.
    pub fn notes(&self, is_shared: bool) -> Vec<String> {
        let about = |paths: &[PathBuf], what: &str| (!paths.is_empty()).then(|| format!("{what}: {}", some_of(paths)));
        let pulled = match self.pulled_commits {
            0 => None,
            1 => Some("1 commit".into()),
            count => Some(format!("{count} commits")),
        };
        let notes = [
            self.is_in_rebase
                .then(|| "A rebase is under way, and the commits that it has yet to replay are missing".into()),
            is_shared.then(|| "This checkout is shared with another agent, whose changes are shown too".into()),
            pulled.map(|commits| format!("Left out, as only pulled or merged in (--all has it): {commits}")),
            about(&self.left_out, "Left out, as changed before it began and not since (--all has them)"),
            about(&self.mixed, "These had uncommitted changes before it began, which it may have kept or undone"),
            about(&self.unread.huge, "These are over 32 MiB, and only a piped patch has their content"),
            about(&self.unread.forbidden, "You may not read these, so their content is missing"),
        ];
        notes.into_iter().flatten().collect()
    }

    /// `None` if nothing differs.
    fn diff(&self, settings: &[String], options: &[&str], request: &GetDiff) -> anyhow::Result<Option<Run<'a>>> {
        let Some(trees) = &self.trees else { return Ok(None) };
        let diff = self.scratch.run(&[])?.args(settings).args(["diff-tree", "-r", "--find-renames"]);
        let context = (request.whole_files && !request.stat).then_some(ALL_CONTEXT);
        let paths = request.paths.iter().map(|path| names::pathspec(path));
        Ok(Some(diff.args(context).args(options).args(trees).args(["--"]).args(paths)))
    }
}

/// The files of a checkout that are not as its last commit has them.
pub(crate) fn uncommitted(checkout: &Checkout) -> anyhow::Result<Snapshot> {
    let scratch = Scratch::new(checkout);
    let scan = Scan::of(checkout, &Base::at(checkout, checkout.commit("HEAD")?)?, &scratch, Purpose::Count)?;
    Snapshot::take(&scan, &scratch, None)
}
