//! Making a worktree ready, in steps that are noted as they end, so that another start can finish what one began.

mod branch;
mod hooks;
mod note;
mod privacy;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use pictl_protocol::task::numbered;
use pictl_protocol::text::shell_word;
use pictl_protocol::time::Timestamp;

use self::branch::Plan;
pub use self::branch::Wanted;
use self::hooks::Hooks;
pub(crate) use self::note::Note;
use self::note::Step;
use crate::removal::{self, Removal};
use crate::repository::{ListedCheckout, Repository, try_lock};
use crate::work::{self, Snapshot};
use crate::{Checkout, Git};

/// A checkout that takes longer is a large one.
const QUICK_CHECKOUT: Duration = Duration::from_millis(500);
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(20);
/// git has this file in every worktree's own directory. It is locked while the set-up command runs.
const SETUP_LOCK: &str = "gitdir";

/// The worktree of a branch. No other start uses one that is being prepared, until this is dropped.
pub struct Worktree {
    pub top: PathBuf,
    /// What this start was told to compare with, or began the branch at.
    pub base: Option<String>,
    /// What would surprise the user.
    pub notes: Vec<String>,
    /// The worktree was made by this start, which alone may undo it.
    pub is_new: bool,
    main_checkout: PathBuf,
    hooks: Hooks,
    git_dir: PathBuf,
    note: Note,
    /// The branch that was made for it, and where that was then.
    new_branch: Option<(String, String)>,
    _lock: Option<File>,
}

impl Worktree {
    /// Finds or makes it, as yet without files. `None` while another start is at work on it.
    ///
    /// A new one goes into `folder`.
    pub fn claim(repository: &Repository, wanted: &Wanted, folder: &Path) -> anyhow::Result<Option<Self>> {
        let (git, base) = (repository.git, branch::check(repository, wanted)?);
        let _lock = lock_repository(git, &repository.common_dir)?;
        let name = &*branch::name(repository, wanted)?;
        let wanted = &Wanted { branch: name, ..*wanted };
        let checkouts = repository.checkouts()?;
        let (main_checkout, hooks) = (checkouts[0].path.clone(), Hooks::of(repository, &checkouts)?);
        let being_rebased =
            |listed: &ListedCheckout| Checkout::at(git, &listed.path).and_then(|found| found.branch_at_work()).ok()?;
        let has_branch =
            |listed: &ListedCheckout| listed.branch.clone().or_else(|| being_rebased(listed)).as_deref() == Some(name);
        let Some(position) = checkouts.iter().position(has_branch) else {
            let plan = Plan::of(repository, wanted, base)?;
            let former = wanted.former_folder.filter(|path| is_free(path, &checkouts) || is_empty_folder(path));
            let path = former.map_or_else(|| free_path(folder, &checkouts, name), |path| Ok(path.into()))?;
            return Self::add(repository, plan, &path, main_checkout, hooks).map(Some);
        };
        let top = &checkouts[position].path;
        if position == 0 {
            ensure!(repository.commit(name)?.is_some(), "there is no commit on {name} yet; commit something first");
            bail!(
                "{name} is checked out in the main checkout, {}; name another branch, or leave out -w",
                top.display()
            );
        }
        ensure!(top.is_dir(), "the worktree of {name}, {}, is missing; run: git worktree prune", top.display());
        let checkout = Checkout::at(git, top)?;
        let (Some(lock), Some(_)) = (try_lock(&checkout.git_dir)?, try_lock(&checkout.git_dir.join(SETUP_LOCK))?)
        else {
            return Ok(None);
        };
        let mut note = Note::of(&checkout)?.map_or_else(|| note_of_users_own(&checkout), Ok)?;
        if base.is_some() {
            note.base.clone_from(&base);
            note.save(&checkout.git_dir)?;
        }
        let is_ready = note.is_ready();
        let notes = Vec::from_iter(
            (!is_ready).then(|| format!("the worktree of {name} was not ready, so its set-up was finished")),
        );
        let (top, git_dir, _lock) = (checkout.top, checkout.git_dir, (!is_ready).then_some(lock));
        Ok(Some(Self { top, base, notes, is_new: false, main_checkout, hooks, git_dir, note, new_branch: None, _lock }))
    }

    /// Does all that is left but the set-up command. Returns whether that is to be run, through [`set_up`].
    pub fn prepare(&mut self, git: &Git, copies: &[String], has_setup: bool) -> anyhow::Result<bool> {
        let checkout = Checkout::at(git, &self.top)?;
        let is_resumed = !self.is_new && matches!(self.note.step, Step::RunHook | Step::Copy);
        let before = if is_resumed { work::uncommitted(&checkout)? } else { Snapshot::default() };
        let mut has_run_hook = false;
        loop {
            self.note.step = match self.note.step {
                Step::CheckOut => self.check_out(&checkout, has_setup).map(|()| Step::RunHook)?,
                Step::RunHook => {
                    self.notes.extend(self.hooks.note_of_skipped([&self.main_checkout, &self.top]));
                    has_run_hook = self.hooks.run_post_checkout(&checkout)?;
                    Step::Copy
                }
                Step::Copy => {
                    self.copy(git, copies)?;
                    if has_run_hook || !self.note.copied.is_empty() {
                        self.note.prepared.add_changes(&before, work::uncommitted(&checkout)?);
                    }
                    Step::SetUp
                }
                Step::SetUp if has_setup => return Ok(true),
                Step::SetUp => Step::Ready,
                Step::Ready => return Ok(false),
            };
            self.note.save(&self.git_dir)?;
        }
    }

    pub fn is_ready(&self) -> bool {
        self.note.is_ready()
    }

    /// Whether preparing it would run a hook.
    pub fn has_hooks(&self, git: &Git) -> anyhow::Result<bool> {
        self.hooks.has_any(&Checkout::at(git, &self.top)?)
    }

    pub fn has_new_branch(&self) -> bool {
        self.new_branch.is_some()
    }

    pub fn copied(&self) -> &[String] {
        &self.note.copied
    }

    /// Removes a new one, and its new branch, unless there is work in it.
    pub fn undo(&self, git: &Git) -> anyhow::Result<()> {
        let checkout = Checkout::at(git, &self.top)?;
        let _lock = lock_repository(git, &checkout.common_dir)?;
        if let Some((_, first_commit)) = &self.new_branch {
            ensure!(checkout.commit("HEAD")?.as_ref() == Some(first_commit), "it has been worked in");
        }
        if self.note.step == Step::CheckOut {
            removal::delete_unchecked(&checkout)?;
        } else {
            Removal::check(&checkout, &[], &[]).context("it has been worked in")?.carry_out()?;
        }
        // It fails unless the folder is empty.
        let _ = self.top.parent().map(fs::remove_dir);
        branch::delete_new(git, &checkout.common_dir, self.new_branch.as_ref())
    }

    fn add(
        repository: &Repository,
        plan: Plan,
        path: &Path,
        main_checkout: PathBuf,
        hooks: Hooks,
    ) -> anyhow::Result<Self> {
        // Stopped halfway, git could leave what no later start can find.
        let git = repository.git.to_the_end();
        privacy::create_private(&git, path, &main_checkout)
            .with_context(|| format!("cannot make {}", path.display()))?;
        // With reflogs, its commits can be told from those that it has taken. git adds to a log once it exists.
        let add = ["-c", "core.logAllRefUpdates=true", "worktree", "add", "--quiet", "--no-checkout"];
        let from = Checkout::known(&git, &repository.folder, &repository.common_dir, &repository.common_dir);
        let add = from.run_to_check_out().args(hooks.options(&git)).args(add).args(&plan.options);
        if let Err(error) = add.args([path]).args([&plan.start]).bytes() {
            let _ = fs::remove_dir(path);
            // git makes the branch first, and keeps it if the rest fails.
            let _ = branch::delete_new(&git, &repository.common_dir, plan.new_branch.as_ref());
            return Err(error.context("git cannot make the worktree"));
        }
        let Checkout { top, git_dir, .. } = Checkout::at(&git, path)?;
        let Plan { base, new_branch, notes, .. } = plan;
        let first_commit = new_branch.clone().map(|(_, commit)| commit).filter(|_| base.is_some());
        let mut note = Note::new(Step::CheckOut);
        (note.base, note.first_commit) = (base.clone(), first_commit);
        note.save(&git_dir)?;
        let _lock = try_lock(&git_dir)?;
        Ok(Self { top, base, notes, is_new: true, main_checkout, hooks, git_dir, note, new_branch, _lock })
    }

    fn check_out(&mut self, checkout: &Checkout, has_setup: bool) -> anyhow::Result<()> {
        let began = Instant::now();
        // git writes its index last. Once that is there, a file that differs is someone's work.
        if !self.git_dir.join("index").exists() {
            let _ = fs::remove_file(self.git_dir.join("index.lock"));
            // git-crypt looks for its key in each worktree's own directory.
            if checkout.common_dir.join("git-crypt").exists() {
                let _ = std::os::unix::fs::symlink("../../git-crypt", self.git_dir.join("git-crypt"));
            }
            let reset = ["reset", "--hard", "--quiet", "--no-recurse-submodules"];
            let outcome = checkout.run_to_check_out().args(self.hooks.options(checkout.git)).args(reset).bytes();
            checkout.git.check_wanted()?;
            outcome.map_err(|error| self.explain_failed_checkout(checkout, &error))?;
        }
        privacy::match_permissions(checkout.git, &self.top, &self.main_checkout)?;
        if began.elapsed() > QUICK_CHECKOUT {
            // Until git has looked in a later second, it reads each file of the last one again for every count.
            sleep(Duration::from_millis(1020 - Timestamp::now().0 % 1000));
            let status = checkout.run_without_hooks(&["status", "--short", "--untracked-files=no"]);
            status.env("GIT_OPTIONAL_LOCKS", "1").bytes()?;
        }
        if self.top.join(".gitmodules").exists() && !has_setup {
            self.notes.push("the worktree's submodules are empty; `git submodule update --init` fills them".into());
        }
        Ok(())
    }

    fn explain_failed_checkout(&self, checkout: &Checkout, error: &anyhow::Error) -> anyhow::Error {
        let branch = checkout.branch().ok().flatten().unwrap_or_default();
        let (top, branch) = (self.top.to_string_lossy(), shell_word(&branch));
        let target = if self.new_branch.is_some() { format!("-b {branch}") } else { branch.into() };
        anyhow::anyhow!(
            "git cannot check out the files: {error:#}. If it needs a login, run this in a terminal. If a filter needs more, \
            run `git worktree add --no-checkout {} {target}`, give it that and run `git reset --hard` there; pictl then uses it",
            shell_word(&top)
        )
    }

    /// A file that the branch has already is passed over.
    fn copy(&mut self, git: &Git, paths: &[String]) -> anyhow::Result<()> {
        for path in paths {
            let source = self.main_checkout.join(path);
            if source.exists() && !git.exists(&self.top.join(path))? {
                self.note.copied.push(path.clone());
                self.note.save(&self.git_dir)?;
                git.copy_file(Path::new(path), &self.main_checkout, &self.top)
                    .with_context(|| format!("cannot copy {}", source.display()))?;
            }
        }
        Ok(())
    }
}

/// Runs the set-up command of the worktree at `top`, and notes that it is ready if that succeeds.
///
/// The command may outlast the start that asked for it, so it has a lock of its own.
pub fn set_up(git: &Git, top: &Path, command: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<()> {
    let checkout = Checkout::at(git, top)?;
    let lock = File::open(checkout.git_dir.join(SETUP_LOCK))?;
    // It fails on a file system without locks.
    let _ = lock.lock();
    let before = work::uncommitted(&checkout)?;
    let outcome = command();
    let mut note = Note::of(&checkout)?.unwrap_or_else(|| Note::new(Step::SetUp));
    note.prepared.add_changes(&before, work::uncommitted(&checkout)?);
    note.step = if outcome.is_ok() { Step::Ready } else { Step::SetUp };
    outcome.and(note.save(&checkout.git_dir))
}

/// Keeps the untracked files in a new worktree's `folder` out of its commits.
pub fn ignore_untracked(git: &Git, folder: &Path) -> anyhow::Result<()> {
    let untracked = git.run(folder, &["ls-files", "-z", "--others", "--exclude-standard"]).text()?;
    if untracked.is_empty() {
        return Ok(());
    }
    let patterns: String = untracked.split_terminator('\0').chain([".gitignore"]).map(as_pattern).collect();
    let written = File::create_new(folder.join(".gitignore")).and_then(|mut file| file.write_all(patterns.as_bytes()));
    written.with_context(|| format!("{} would be committed; have git ignore that", untracked.replace('\0', " ").trim()))
}

/// A line of `.gitignore` for that path. `?` stands for each character that would mean more there.
fn as_pattern(path: &str) -> String {
    format!("/{}\n", path.replace(['\\', '[', '*', ' ', '\n'], "?"))
}

/// A worktree that was made by hand is used as it is, unless git never filled it.
fn note_of_users_own(checkout: &Checkout) -> anyhow::Result<Note> {
    if checkout.git_dir.join("index").exists() {
        return Ok(Note::new(Step::Ready));
    }
    let top = checkout.top.to_string_lossy();
    ensure!(
        fs::read_dir(&checkout.top)?.count() == 1,
        "git has not finished checking out {top}; if it has stopped, move out any file of yours, and run: \
        git worktree remove --force --force {}",
        shell_word(&top)
    );
    Ok(Note::new(Step::CheckOut))
}

/// git fails on a worktree that another is in the middle of adding or removing.
fn lock_repository(git: &Git, common_dir: &Path) -> anyhow::Result<File> {
    wait_for_lock(git, common_dir, || {})
}

pub(crate) fn wait_for_lock(git: &Git, path: &Path, on_wait: impl FnOnce()) -> anyhow::Result<File> {
    let mut on_wait = Some(on_wait);
    loop {
        if let Some(lock) = try_lock(path)? {
            return Ok(lock);
        }
        git.check_wanted()?;
        on_wait.take().into_iter().for_each(|tell| tell());
        sleep(LOCK_POLL_INTERVAL);
    }
}

/// Has git forget a worktree of `branch` whose folder was deleted. Without the folder above it too, a disk may only be away.
pub fn forget_missing(main: &Checkout, branch: &str) -> anyhow::Result<()> {
    for ListedCheckout { path, branch: its } in Repository::of(main).checkouts()? {
        if its.as_deref() == Some(branch)
            && !main.git.exists(&path)?
            && main.git.exists(path.parent().unwrap_or(&path))?
        {
            main.run(&["worktree", "remove", "--"]).args([path]).lasting().bytes()?;
        }
    }
    Ok(())
}

/// A folder that is named after the branch, with a number after it if that is taken.
fn free_path(folder: &Path, checkouts: &[ListedCheckout], branch: &str) -> anyhow::Result<PathBuf> {
    let stem = branch.replace('/', "-");
    let free = numbered(&stem).take(999).map(|name| folder.join(name)).find(|path| is_free(path, checkouts));
    free.with_context(|| format!("{} has no free name for {branch}; remove some worktrees", folder.display()))
}

fn is_free(path: &Path, checkouts: &[ListedCheckout]) -> bool {
    // git remembers a worktree whose folder was deleted, and refuses its place.
    let is_remembered = checkouts[1..].iter().any(|other| other.path.file_name() == path.file_name());
    path.symlink_metadata().is_err() && !is_remembered
}

/// A start that was killed may have left one.
fn is_empty_folder(path: &Path) -> bool {
    path.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}
