//! Finding a new task, and following what the user does to one with plain git.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use pictl_protocol::ids::TaskId;
use pictl_protocol::task::Ending;
use pictl_protocol::task_file::{StoredTask, TaskFile, VERSION};
use pictl_protocol::time::Timestamp;

use super::{Refs, kept};
use crate::repository::{ListedCheckout, Repository};
use crate::worktree::Note;
use crate::{Checkout, Git, work};

/// A file server has a clock of its own.
const CLOCK_DIFFERENCE: Duration = Duration::from_secs(1);

/// A linked worktree whose branch can be a task.
pub struct Sighting {
    /// Its repository, with no tasks.
    pub repository: TaskFile,
    /// The task that it would be. It has no port yet.
    pub task: StoredTask,
}

/// The git directory of the repository that `folder` is in. `None` outside any.
pub fn locate(git: &Git, folder: &Path) -> anyhow::Result<Option<String>> {
    Ok(Repository::around(git, folder)?.map(|repository| text(&repository.common_dir)))
}

impl Sighting {
    /// `None` for a main checkout, the default branch or a detached `HEAD`.
    pub fn at(git: &Git, folder: &Path) -> anyhow::Result<Option<Self>> {
        let Some(checkout) = Checkout::around(git, folder)?.filter(Checkout::is_linked) else { return Ok(None) };
        let default = git.default_branch(&checkout.top)?;
        let name = checkout.branch_at_work()?.filter(|name| Some(name) != default.as_ref());
        let Some(name) = name else { return Ok(None) };
        let full_name = format!("refs/heads/{name}");
        let Some(tip) = checkout.commit(&full_name)? else { return Ok(None) };

        let moves = checkout.reflog(&[&full_name])?;
        let (created_from, first_commit) = work::creation(&checkout, &moves, Some(&name))?.unzip();
        let note = Note::of(&checkout)?;
        let made_folder = note.as_ref().is_some_and(|note| note.first_commit.is_some());
        // The note is of the branch that the worktree was made with.
        let note = note.filter(|note| !made_folder || moves.is_empty() || note.first_commit.as_deref() == first_commit);
        let made_branch = made_folder && note.is_some();
        let base = match note.and_then(|note| note.base).or(created_from.flatten().map(String::from)) {
            Some(base) if checkout.commit(&base)?.is_some() => base,
            _ => unnamed_base(&checkout, default, first_commit)?.unwrap_or(first_commit.unwrap_or(&tip).into()),
        };
        let repository = TaskFile {
            v: VERSION,
            git_dir: text(&checkout.common_dir),
            main_checkout: text(&Repository::of(&checkout).main_checkout()?.path),
            variables: BTreeMap::new(),
            tasks: Vec::new(),
        };
        let start = checkout.run(&["merge-base", &tip, &base]).answer().ok().flatten().unwrap_or(tip);
        let (id, folder) = (TaskId::random(), text(&checkout.top));
        let task = StoredTask { id, name, folder, base, start, made_branch, made_folder, ..StoredTask::default() };
        Ok(Some(Self { repository, task: StoredTask { has_folder: true, opened_at: Timestamp::now(), ..task } }))
    }
}

/// The default branch, unless the branch began with commits that it lacks. Those are no task's work, and must not land unseen.
fn unnamed_base(checkout: &Checkout, default: Option<String>, first: Option<&str>) -> anyhow::Result<Option<String>> {
    let of_main_checkout = Repository::of(checkout).main_checkout()?.branch;
    for name in default.iter().chain(&of_main_checkout) {
        for copy in checkout.git.branches_named(&checkout.top, &[name])? {
            if first.map_or(Ok(true), |first| checkout.is_ancestor(first, &copy.commit))? {
                return Ok(Some(copy.full_name.splitn(3, '/').last().unwrap_or_default().into()));
            }
        }
    }
    Ok(None)
}

/// Returns the tasks whose worktree has gone since the last time.
pub fn follow(main: &Checkout, refs: &Refs, file: &mut TaskFile) -> anyhow::Result<Vec<TaskId>> {
    let mut worktrees = Repository::of(main).checkouts()?.split_off(1);
    // A folder that does not answer may still be there.
    worktrees.retain(|listed| main.git.exists(&listed.path).unwrap_or(true));
    for listed in worktrees.iter_mut().filter(|listed| listed.branch.is_none()) {
        listed.branch = main.worktree_at(&listed.path).ok().and_then(|found| found.branch_at_work().ok()?);
    }
    follow_renames(main, refs, file, &worktrees)?;

    let mut lost_folder = Vec::new();
    for task in file.tasks.iter_mut().filter(|task| task.ended.is_none()) {
        let with_branch = worktrees.iter().find(|listed| listed.branch.as_ref() == Some(&task.name));
        let is_detached_there = |listed: &&ListedCheckout| listed.branch.is_none() && listed.path == task.folder;
        let found = with_branch.or_else(|| worktrees.iter().find(is_detached_there).filter(|_| task.has_folder));
        lost_folder.extend((task.has_folder && found.is_none()).then(|| task.id.clone()));
        if let Some(found) = found {
            // A worktree that has only been moved is still the one that pictl made.
            let was_moved = task.has_folder && worktrees.iter().all(|listed| listed.path != task.folder);
            task.made_folder &= task.has_folder && found.path == task.folder || was_moved;
            (task.folder, task.kept) = (text(&found.path), None);
        }
        task.has_folder = found.is_some();
        let reason = task.kept.as_ref().map(|kept| kept.reason);
        if reason == Some(Ending::Discarded) {
            // The daemon was killed between the worktree and the branch. If git refuses, the branch only stays.
            let _ = kept::delete_discarded_branch(main, task);
        }
        if refs.local(&task.name).is_none() || reason == Some(Ending::Discarded) {
            task.end(reason.unwrap_or(Ending::Removed), Timestamp::now());
        }
    }
    Ok(lost_folder)
}

fn follow_renames(main: &Checkout, refs: &Refs, file: &mut TaskFile, trees: &[ListedCheckout]) -> anyhow::Result<()> {
    let is_lost = |name: &str| refs.local(name).is_none();
    let has_lost_base = |task: &StoredTask| refs.base(main, &task.base, &task.name).is_err();
    if !file.lasting().any(|task| is_lost(&task.name) || has_lost_base(task)) {
        return Ok(());
    }
    // git moves a branch's reflog with it, and adds a line there.
    let log =
        ["log", "--walk-reflogs", "--branches", "--date=unix", "--grep-reflog=^Branch: renamed ", "--format=%gD %gs"];
    let log = main.run(&log).text()?;
    let new_name = |name: &str, task: &StoredTask| {
        let parse = |line: &str| {
            let (now, rest) = line.split_once("@{")?;
            let (seconds, before) = rest.split_once("} Branch: renamed refs/heads/")?;
            // Another branch may have had the name long ago.
            let is_it =
                before.split(' ').next() == Some(name) && seconds.parse::<u64>().ok()? >= task.opened_at.0 / 1000;
            is_it.then(|| now.trim_start_matches("refs/heads/").to_owned())
        };
        log.lines().find_map(parse).filter(|_| is_lost(name))
    };
    let taken: Vec<_> = file.lasting().map(|task| task.name.clone()).collect();
    let mut renamed = BTreeMap::new();
    for task in file.tasks.iter_mut().filter(|task| task.ended.is_none() && is_lost(&task.name)) {
        let mut now = new_name(&task.name, task);
        // Without reflogs, a worktree that has a new name for the same commits tells.
        let in_worktree = trees.iter().find(|listed| task.has_folder && listed.path == task.folder);
        if let Some(name) =
            in_worktree.and_then(|listed| listed.branch.as_ref()).filter(|name| now.is_none() && !is_lost(name))
            && main.reflog(&[&format!("refs/heads/{name}")])?.is_empty()
            && main.is_ancestor(&task.start, refs.tip(name)?)?
        {
            now = Some(name.clone());
        }
        if let Some(now) = now.filter(|now| !taken.contains(now)) {
            renamed.insert(std::mem::replace(&mut task.name, now.clone()), now);
        }
    }
    // A task that has ended may be resumed. If its base has ended too, what was renamed is a later branch of that name.
    let endings: Vec<_> = file.tasks.iter().filter_map(|task| Some((task.name.clone(), task.ended?.0))).collect();
    let has_base_ended =
        |task: &StoredTask| endings.iter().any(|(name, at)| *name == task.base && *at >= task.opened_at);
    for task in file.tasks.iter_mut().filter(|task| task.ended.is_none() || !has_base_ended(task)) {
        task.base = renamed.get(&task.base).cloned().or(new_name(&task.base, task)).unwrap_or(task.base.clone());
    }
    Ok(())
}

/// Between two looks, the user may have deleted the branch or the worktree, and made their own of the same name.
pub fn check_still_made_by_pictl(main: &Checkout, mut task: StoredTask) -> anyhow::Result<StoredTask> {
    let moves = main.reflog(&[&format!("refs/heads/{}", task.name)])?;
    let creation = moves.last().filter(|first| first.message.starts_with("branch: Created"));
    task.made_branch &= creation.is_none_or(|creation| creation.at <= task.opened_at);
    if task.has_folder && task.made_folder {
        let record = main.worktree_of(&task)?.git_dir.join("commondir");
        task.made_folder =
            Timestamp::from(main.git.disk.metadata(&record)?.modified()?) <= task.opened_at + CLOCK_DIFFERENCE;
    }
    Ok(task)
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}
