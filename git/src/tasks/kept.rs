//! What is kept of rewritten and discarded work, for 30 days.
//!
//! Commits are under `refs/pictl/KEY/`, where the key is the time. Uncommitted files are copied, byte for byte and with
//! their modes, to `pictl-kept/KEY/` in the git directory, where no filter changes them and no push takes them along.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use pictl_os::atomic_file::{self, Owner};
use pictl_protocol::task::{KEPT_DAYS, is_still_kept};
use pictl_protocol::task_file::StoredTask;
use pictl_protocol::time::Timestamp;

use super::Uncommitted;
use crate::checkout::OWN_REFS;
use crate::run::{fields, path_of};
use crate::{Checkout, some_of};

const FOLDER: &str = "pictl-kept";
const MAX_LIST_BYTES: u64 = 256 * 1024 * 1024;

pub fn new_key() -> String {
    Timestamp::now().0.to_string()
}

/// Returns the ref.
pub(crate) fn keep_branch(checkout: &Checkout, key: &str, name: &str, commit: &str) -> anyhow::Result<String> {
    let kept = branch_ref(key, name);
    checkout.run_without_hooks(&["update-ref", &kept, commit]).lasting().bytes().map(|_| kept)
}

/// Keeps the index, every commit that only this worktree or its branch's reflog knows, and these files.
pub(crate) fn keep_worktree(worktree: &Checkout, key: &str, name: &str, paths: &[PathBuf]) -> anyhow::Result<()> {
    let Checkout { git, top, git_dir, .. } = worktree;
    let folder = folder_of(worktree, key);
    git.disk.call(&folder, || crate::files::create_folder_like(&folder.join("files"), 0o700))?;
    let mut deleted = Vec::new();
    for path in paths {
        match git.disk.find_entry(&top.join(path))?.filter(|found| !found.is_dir()) {
            Some(_) => git.copy_file_or_link(path, top, &folder.join("files"))?,
            None => deleted.extend([path.as_os_str().as_bytes(), b"\0"].concat()),
        }
    }
    git.disk.call(&folder, || atomic_file::write(&folder.join("deleted"), &deleted[..], Owner::Command))?;

    // `write-tree` would change the index, and fails on one with conflicts.
    let index = folder.join("index");
    let write_tree =
        |()| worktree.run_without_hooks(&["write-tree", "--missing-ok"]).env("GIT_INDEX_FILE", &index).text();
    let tree =
        git.copy_file(Path::new("index"), git_dir, &folder).and_then(write_tree).or_else(|_| worktree.tree("HEAD"))?;
    let _ = git.disk.call(&index, || fs::remove_file(&index));

    let moves = worktree.reflog(&["HEAD", &format!("refs/heads/{name}")])?;
    let own_refs = OWN_REFS.map(|prefix| format!("--glob={prefix}*"));
    let list =
        worktree.run(&["rev-list", "--children", "--stdin", "HEAD"]).args(own_refs).args(["--not", "--remotes", "--"]);
    let listing = list.lines_in(moves.iter().map(|step| &step.commit)).text()?;
    // A commit with no child is alone on its line.
    let parents: Vec<_> = listing.lines().filter(|line| !line.contains(' ')).collect();
    let commit = worktree.run(&[]).commit_tree(&tree, &parents)?;
    worktree.run_without_hooks(&["update-ref", &index_ref(key), &commit]).lasting().bytes().map(drop)
}

/// Makes the branch of a task that has been cleared away again, unless it is there. Returns whether it is a new one.
pub fn restore_branch(main: &Checkout, task: &StoredTask) -> anyhow::Result<bool> {
    let name = &task.name;
    let kept = task.kept.as_ref().map_or(Ok(None), |kept| main.commit(&branch_ref(&kept.key, name)))?;
    if let Some(tip) = main.commit(&format!("refs/heads/{name}"))? {
        let is_same = kept.map_or(Ok(true), |kept| main.is_ancestor(&kept, &tip))?;
        ensure!(is_same, "another branch is called {name} now; rename that with `git branch -m`, and try again");
        // A resume that was cut short has made it already.
        let moves = main.reflog(&[&format!("refs/heads/{name}")])?;
        let is_unused = moves.len() == 1 && crate::work::creation(main, &moves, Some(name))?.is_some();
        return Ok(task.ended.is_some() && is_unused);
    }
    ensure!(kept.is_some() || !task.was_discarded(), "{name} was discarded over {KEPT_DAYS} days ago, and is not kept");
    // One that has landed goes on from its base.
    let start = kept.filter(|_| task.was_discarded()).unwrap_or(task.base.clone());
    let branch = ["-c", "core.logAllRefUpdates=true", "branch", "--no-track", "--", name, &start];
    main.run_without_hooks(&branch).lasting().bytes()?;
    Ok(true)
}

/// Whether [`restore_files`] has anything to do.
pub fn has_files(main: &Checkout, task: &StoredTask) -> anyhow::Result<bool> {
    task.kept.as_ref().map_or(Ok(false), |kept| main.has_commit(&index_ref(&kept.key)))
}

/// Puts the uncommitted work of a discarded task back. It is safe to repeat, and replaces nothing that has been changed since.
///
/// Returns what could not be put back.
pub fn restore_files(worktree: &Checkout, task: &StoredTask) -> anyhow::Result<Option<String>> {
    let Some(key) = task.kept.as_ref().map(|kept| &kept.key) else { return Ok(None) };
    let Some(index) = worktree.commit(&index_ref(key))? else { return Ok(None) };
    let (git, top, folder) = (worktree.git, &worktree.top, folder_of(worktree, key));
    let files = folder.join("files");
    let left = |what: &str| Ok(Some(format!("{what}; the discarded files are in {}", files.display())));
    if worktree.commit("HEAD")? != worktree.commit(&branch_ref(key, &task.name))? {
        return left("its branch has moved on, so its uncommitted work was not put back");
    }
    let changed: Vec<_> = Uncommitted::of(worktree)?.files.into_iter().map(|file| file.path).collect();
    let staged = worktree.run(&["diff-index", "--cached", "--quiet", "HEAD", "--"]).answer()?.is_none();
    if !staged {
        // The set-up may have changed a file too, and the kept version replaces that.
        let how = if changed.is_empty() { &["--reset"][..] } else { &["-m", "HEAD"] };
        worktree.run_to_check_out().args(["read-tree", "-u"]).args(how).args([&index]).lasting().bytes()?;
    }
    let unstaged = worktree.run(&["ls-files", "-z", "--modified", "--others", "--exclude-standard"]).bytes()?;
    let is_someones = |path: &Path| {
        changed.iter().any(|other| other == path) && fields(&unstaged).any(|other| path_of(other) == path)
    };

    for path in fields(&git.read(&folder.join("deleted"), MAX_LIST_BYTES)?).map(path_of) {
        if !is_someones(&path) && fs::remove_file(top.join(&path)).is_ok() {
            // Only an empty folder goes.
            path.ancestors()
                .skip(1)
                .take_while(|up| *up != Path::new(""))
                .for_each(|up| drop(fs::remove_dir(top.join(up))));
        }
    }
    let mut in_the_way = Vec::new();
    git.walk(&files, |entry| {
        let path = entry.path().strip_prefix(&files)?;
        let target = top.join(path);
        if entry.file_type().is_dir() {
            return Ok(true);
        }
        if !is_someones(path) || !git.exists(&target)? {
            let _ = fs::remove_file(&target);
            git.copy_file_or_link(path, &files, top).with_context(|| format!("cannot put {} back", path.display()))?;
        } else if fs::read_link(entry.path()).ok() != fs::read_link(&target).ok()
            || fs::read(entry.path()).ok() != fs::read(&target).ok()
        {
            in_the_way.push(path.to_owned());
        }
        Ok(true)
    })?;
    if !in_the_way.is_empty() {
        return left(&format!("these have been changed since: {}", some_of(&in_the_way)));
    }
    Ok(None)
}

/// Deletes what has been kept for long enough.
fn expire(main: &Checkout) -> anyhow::Result<()> {
    let is_old = |key: &str| key.parse().is_ok_and(|at| !is_still_kept(Timestamp(at)));
    let refs = main.run(&["for-each-ref", "--format=%(refname)", "refs/pictl"]).text()?;
    let old: Vec<_> = refs.lines().filter(|name| name.split('/').nth(2).is_some_and(is_old)).collect();
    if !old.is_empty() {
        main.run_without_hooks(&["update-ref", "--stdin"])
            .lines_in(old.iter().map(|name| format!("delete {name}")))
            .lasting()
            .bytes()?;
    }
    let entries = main.git.disk.entries(&main.common_dir.join(FOLDER))?;
    let mut old = entries.iter().filter(|entry| is_old(&entry.file_name().to_string_lossy()));
    Ok(old.try_for_each(|entry| main.git.disk.remove_folder(&entry.path()))?)
}

/// Keeps the task's branch as it is now.
pub fn keep_tip(main: &Checkout, task: &StoredTask, key: &str) -> anyhow::Result<()> {
    keep_branch(main, key, &task.name, &format!("refs/heads/{}", task.name)).map(drop)
}

/// Its commit is kept, unless that is the very one that `pictl land` gave the base. With `landed`, it must still be at that.
pub fn delete_branch(main: &Checkout, task: &StoredTask, key: &str, landed: Option<&str>) -> anyhow::Result<()> {
    let name = &task.name;
    crate::worktree::forget_missing(main, name)?;
    let tip = main.commit(&format!("refs/heads/{name}"))?;
    ensure!(landed.is_none() || landed == tip.as_deref(), "it has had a commit meanwhile");
    if task.landed.as_ref().is_none_or(|work| Some(work.within.as_str()) != landed) {
        keep_tip(main, task, key)?;
    }
    main.run_without_hooks(&["branch", "-D", "--", name]).lasting().bytes()?;
    // The next time tries again.
    let _ = expire(main);
    Ok(())
}

/// Does nothing unless the branch is just as it was kept.
pub(super) fn delete_discarded_branch(main: &Checkout, task: &StoredTask) -> anyhow::Result<()> {
    let Some(kept) = &task.kept else { return Ok(()) };
    let tip = main.commit(&branch_ref(&kept.key, &task.name))?;
    tip.map_or(Ok(()), |tip| delete_branch(main, task, &kept.key, Some(&tip)))
}

fn branch_ref(key: &str, name: &str) -> String {
    format!("refs/pictl/{key}/heads/{name}")
}

fn index_ref(key: &str) -> String {
    format!("refs/pictl/{key}/index")
}

fn folder_of(checkout: &Checkout, key: &str) -> PathBuf {
    checkout.common_dir.join(FOLDER).join(key)
}
