//! Where the work of each of a repository's tasks stands.

mod bases;
mod conflicts;
mod memory;

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use pictl_os::disk::Disk;
use pictl_protocol::ids::TaskId;
use pictl_protocol::record::Changes;
use pictl_protocol::task::{Ending, TaskState, TaskWork};
use pictl_protocol::task_file::{StoredTask, TaskFile};
use pictl_protocol::time::Timestamp;

use self::conflicts::Work;
pub use self::memory::Memory;
use super::commits::Commits;
use super::merges::Merger;
use super::{BaseBranch, Refs, Uncommitted, follow};
use crate::{Checkout, Git};

const MAX_THREADS: usize = 8;

/// How much is looked at. Every survey follows the branches and worktrees, and moves the bases that have landed.
#[derive(Clone, PartialEq, Eq)]
pub enum Depth {
    /// Only the commits of these tasks, whose standings then say nothing of their files.
    Commits(Vec<TaskId>),
    /// Every task, with the files of these. Those of the others are taken to be as they last were.
    Files(Vec<TaskId>),
    All,
}

#[derive(Clone, Default)]
pub struct Standing {
    pub work: TaskWork,
    pub changes: Option<Changes>,
    /// The branch's commit.
    pub tip: Option<String>,
}

/// One look at a repository.
struct Survey<'a> {
    merger: Merger<'a>,
    refs: Refs,
    memory: &'a Memory,
}

/// A task's branch, as it stands to its base.
struct Branch {
    tip: String,
    base: BaseBranch,
    commits: Commits,
}

/// Brings `file` up to date too. A fault in one task makes only that one `unknown`.
pub fn survey(disk: &Disk, file: &mut TaskFile, memory: &Memory, depth: &Depth) -> anyhow::Result<Vec<Standing>> {
    let git = Git::for_tasks(disk, file);
    let main = Checkout::of_tasks(&git, file);
    let survey = Survey { merger: Merger::new(&main)?, refs: Refs::of(&main, file)?, memory };
    let lost_folder = follow::follow(&main, &survey.refs, file)?;
    survey.move_bases(file)?;

    let mut branches = HashMap::new();
    for task in file.tasks.iter_mut().filter(|task| task.ended.is_none()) {
        let has_lost_folder = lost_folder.contains(&task.id);
        if !has_lost_folder && matches!(depth, Depth::Commits(wanted) if !wanted.contains(&task.id)) {
            continue;
        }
        let branch = survey.branch_of(task);
        match branch.as_ref().map(|branch| branch.commits.state) {
            // The branch of one that is being cleared away has yet to be deleted.
            Ok(TaskState::Landed) if has_lost_folder && task.kept.is_none() => {
                task.end(Ending::Landed, Timestamp::now())
            }
            Ok(TaskState::Empty) if has_lost_folder && task.kept.is_none() => {
                task.end(Ending::Removed, Timestamp::now())
            }
            _ => drop(branches.insert(task.id.clone(), branch)),
        }
    }
    let tasks = file.lasting().filter_map(|task| Some((task, branches.remove(&task.id)?)));
    let standings = if let Depth::Commits(_) = depth {
        tasks.map(|(task, branch)| standing(task, branch.as_ref(), None)).collect()
    } else {
        let is_wanted = |task: &&StoredTask| match depth {
            Depth::Files(wanted) => wanted.contains(&task.id) || memory.files_of(&task.id).is_none(),
            _ => true,
        };
        look_at_files(disk, file, file.lasting().filter(|task| task.has_folder).filter(is_wanted).collect(), memory);
        survey.with_files(tasks.collect(), file)
    };
    // What failed because nobody waits any more must not be taken for the truth.
    git.check_wanted()?;
    Ok(standings)
}

impl Survey<'_> {
    /// Notes a squash in `task`, so that more work on the branch does not conflict with its own earlier work.
    fn branch_of(&self, task: &mut StoredTask) -> anyhow::Result<Branch> {
        let tip = self.refs.tip(&task.name)?.to_owned();
        let base = self.refs.base(self.merger.main, &task.base, &task.name)?;
        let key = (&task.id, &tip, &base, &task.start, &task.squashed, &task.landed);
        let mut commits = self.memory.commits.get_or(key, || Commits::of(&self.merger, task, &tip, &base))?;
        task.squashed = commits.left_out.squashed.clone().or(task.squashed.take());
        // A pull request's merge is known before it has been fetched.
        if task.merged_commit.as_ref() == Some(&tip) {
            (commits.state, commits.conflicts) = (TaskState::Landed, Vec::new());
        }
        Ok(Branch { tip, base, commits })
    }

    fn with_files(&self, tasks: Vec<(&StoredTask, anyhow::Result<Branch>)>, file: &TaskFile) -> Vec<Standing> {
        let (mut standings, mut works) = (Vec::new(), Vec::new());
        for (task, branch) in &tasks {
            let files =
                self.memory.files_of(&task.id).filter(|_| task.has_folder).unwrap_or(Ok(Uncommitted::default()));
            let mut found = standing(task, branch.as_ref(), Some(&files));
            if let Ok(branch) = branch {
                let work_with = |files| Work::of(self, task, branch, files, standings.len());
                if let (Ok(files), None) = (files, &found.work.unknown) {
                    match work_with(files) {
                        Ok(work) => works.push(work.described_in(&mut found)),
                        Err(error) => found.work.unknown = Some(format!("git cannot merge it: {error:#}")),
                    }
                }
                if found.work.unknown.is_some() {
                    // The others can still be told of a conflict with its commits.
                    works.extend(work_with(Uncommitted::default()));
                }
            }
            standings.push(found);
        }
        self.add_conflicts_between(&works, &mut standings);
        self.memory.forget_unused(file);
        standings
    }
}

/// All but the changes and the conflicts. Without `files`, it is as if the task had no worktree.
fn standing(
    task: &StoredTask,
    branch: Result<&Branch, &anyhow::Error>,
    files: Option<&Result<Uncommitted, String>>,
) -> Standing {
    let mut work =
        TaskWork { id: task.id.clone(), name: task.name.clone(), base: task.base.clone(), ..TaskWork::default() };
    let branch = match branch {
        Ok(branch) => branch,
        Err(error) => {
            return Standing { work: TaskWork { unknown: Some(format!("{error:#}")), ..work }, ..Standing::default() };
        }
    };
    (work.state, work.behind) = (branch.commits.state, Some(branch.commits.behind));
    work.base = branch.base.local.clone().unwrap_or(work.base);
    match files.filter(|_| task.has_folder) {
        None => {}
        Some(Err(cause)) => (work.state, work.unknown) = (TaskState::Unknown, Some(cause.clone())),
        Some(Ok(files)) if files.is_preparing => work.state = TaskState::Preparing,
        Some(Ok(Uncommitted { operation: Some(operation), .. })) => {
            (work.state, work.operation) = (TaskState::Uncommitted, Some((*operation).into()));
        }
        Some(Ok(files)) if files.branch.as_ref() != Some(&task.name) => {
            (work.state, work.unknown) = (TaskState::Unknown, Some("its worktree is not on its branch".into()));
        }
        Some(Ok(files)) if !files.files.is_empty() => work.state = TaskState::Uncommitted,
        Some(Ok(_)) => {}
    }
    Standing { work, changes: None, tip: Some(branch.tip.clone()) }
}

fn look_at_files(disk: &Disk, file: &TaskFile, tasks: Vec<&StoredTask>, memory: &Memory) {
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS).min(tasks.len());
    let look = if tasks.len() > threads { Uncommitted::of_one_among_many } else { Uncommitted::of };
    let waiting = Mutex::new(tasks.into_iter());
    let next = || waiting.lock().ok()?.next();
    let work = || {
        let git = Git::for_tasks(disk, file);
        let main = Checkout::of_tasks(&git, file);
        for task in std::iter::from_fn(next) {
            let found = main.worktree_of(task).and_then(|worktree| look(&worktree));
            if disk.is_waiting() {
                memory.set_files(&task.id, found.map_err(|error| format!("{error:#}")));
            }
        }
    };
    thread::scope(|scope| {
        // If the system has no thread to give, the others do its share.
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
}
