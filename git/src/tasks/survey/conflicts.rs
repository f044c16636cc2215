//! What each task has changed, and where that conflicts with its base and with the others.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::ensure;
use pictl_protocol::record::Changes;
use pictl_protocol::task::Conflict;
use pictl_protocol::task_file::StoredTask;

use super::{Branch, Standing, Survey};
use crate::tasks::Uncommitted;

const MAX_NAMED_FILES: usize = 100;
/// More than this is a folder that should have been ignored.
const MAX_UNCOMMITTED_FILES: usize = 10_000;

#[derive(Clone)]
pub struct Difference {
    changes: Changes,
    paths: Arc<BTreeSet<String>>,
}

/// All of one task's work, committed or not.
pub struct Work<'a> {
    /// Its place among the standings.
    at: usize,
    side: Side<'a>,
    difference: Difference,
    with_base: Vec<String>,
}

/// The work as one side of a merge.
struct Side<'a> {
    task: &'a StoredTask,
    branch: &'a Branch,
    files: Uncommitted,
    snapshot: OnceCell<String>,
}

impl<'a> Work<'a> {
    pub fn of(
        survey: &Survey,
        task: &'a StoredTask,
        branch: &'a Branch,
        files: Uncommitted,
        at: usize,
    ) -> anyhow::Result<Self> {
        let (Survey { merger, memory, .. }, Branch { base, commits, .. }) = (survey, branch);
        // In a rebase or a merge the files are half of both sides, and before the set-up has ended they are nobody's.
        let files = if files.operation.is_some() || files.is_preparing { Uncommitted::default() } else { files };
        ensure!(
            files.files.len() <= MAX_UNCOMMITTED_FILES,
            "it has over {MAX_UNCOMMITTED_FILES} uncommitted files; have git ignore some"
        );
        let side = Side { task, branch, files, snapshot: OnceCell::new() };
        let compare = || {
            let (changes, paths) = merger.compare(&commits.start, side.commit(survey)?)?;
            Ok(Difference { changes, paths: Arc::new(paths) })
        };
        let difference = memory.differences.get_or((&commits.start, side.key()), compare)?;
        let merge = || {
            let base = merger.stand_in_for(&base.commit, &commits.left_out)?;
            Ok(merger.merge(&base, side.commit(survey)?)?.into_conflicts())
        };
        let with_base = match side.files.files.is_empty() {
            true => commits.conflicts.clone(),
            false => memory.conflicts.get_or((&base.commit, &commits.left_out, side.key()), merge)?,
        };
        Ok(Self { at, side, difference, with_base })
    }

    pub fn described_in(self, standing: &mut Standing) -> Self {
        standing.changes = Some(self.difference.changes);
        standing.work.conflicts = Some(Vec::from_iter(conflict(&standing.work.base, &self.with_base)));
        self
    }

    /// The other side may have commits of the base that this one lacks. A conflict with those is not with that task.
    fn is_only_with_base(&self, file: &String, other: &Self) -> bool {
        self.with_base.contains(file) && !other.difference.paths.contains(file)
    }
}

impl Side<'_> {
    fn key(&self) -> (&str, u64) {
        (&self.branch.tip, self.files.stamp)
    }

    fn commit(&self, Survey { merger, .. }: &Survey) -> anyhow::Result<&str> {
        if !self.files.files.is_empty() && self.snapshot.get().is_none() {
            let worktree = merger.main.worktree_of(self.task)?;
            let snapshot = merger.snapshot(&worktree, &self.branch.tip, &self.files.files)?;
            return Ok(self.snapshot.get_or_init(|| snapshot));
        }
        Ok(self.snapshot.get().unwrap_or(&self.branch.tip))
    }
}

impl Survey<'_> {
    pub(super) fn add_conflicts_between(&self, works: &[Work], standings: &mut [Standing]) {
        let pairs = overlapping(works);
        let key = |[one, other]: &[&'_ Work; 2]| {
            (one.side.key().0.to_owned(), one.side.key().1, other.side.key().0.to_owned(), other.side.key().1)
        };
        let unmerged: Vec<_> = pairs.iter().filter(|pair| self.memory.conflicts.get(key(pair)).is_none()).collect();
        // One git does them all. If that fails, each is tried alone below.
        let merged = self.merge(&unmerged).unwrap_or_default();
        unmerged.iter().zip(merged).for_each(|(pair, files)| self.memory.conflicts.set(key(pair), files));

        for pair @ [one, other] in &pairs {
            let files = self.memory.conflicts.get_or(key(pair), || Ok(self.merge(&[pair])?.concat()));
            let is_between =
                |file: &&String| !one.is_only_with_base(file, other) && !other.is_only_with_base(file, one);
            let files = files.map(|files| files.iter().filter(is_between).cloned().collect::<Vec<_>>());
            for (own, name) in [(one, &other.side.task.name), (other, &one.side.task.name)] {
                let work = &mut standings[own.at].work;
                match &files {
                    Ok(files) => work.conflicts.iter_mut().for_each(|all| all.extend(conflict(name, files))),
                    Err(error) => {
                        (work.conflicts, work.unknown) =
                            (None, Some(format!("git cannot merge it with {name}: {error:#}")));
                    }
                }
            }
        }
    }

    fn merge(&self, pairs: &[&[&Work; 2]]) -> anyhow::Result<Vec<Vec<String>>> {
        let mut commits = Vec::new();
        for [one, other] in pairs {
            commits.push([one.side.commit(self)?, other.side.commit(self)?]);
        }
        Ok(self.merger.merge_all(&commits)?.into_iter().map(|merged| merged.into_conflicts()).collect())
    }
}

/// The tasks that have one base, and have changed one path. A file also meets a folder of its name.
fn overlapping<'a, 'b>(works: &'a [Work<'b>]) -> Vec<[&'a Work<'b>; 2]> {
    let mut by_path: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (at, work) in works.iter().enumerate() {
        let base = &work.side.branch.base;
        let base = base.local.as_ref().unwrap_or(&base.commit);
        work.difference.paths.iter().for_each(|path| by_path.entry((base, Path::new(path))).or_default().push(at));
    }
    let mut pairs = BTreeSet::new();
    for ((base, path), own) in &by_path {
        for &other in path.ancestors().filter_map(|path| by_path.get(&(base, path))).flatten() {
            pairs.extend(own.iter().filter(|&&one| one != other).map(|&one| [one.min(other), one.max(other)]));
        }
    }
    pairs.into_iter().map(|pair| pair.map(|at| &works[at])).collect()
}

fn conflict(with: &str, files: &[String]) -> Option<Conflict> {
    (!files.is_empty())
        .then(|| Conflict { with: with.into(), files: files.iter().take(MAX_NAMED_FILES).cloned().collect() })
}
