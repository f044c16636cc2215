//! Taking a task's commits to its base, in the user's own environment.
//!
//! New commits are made on a [`workbench`], so a conflict or a kill leaves nothing of the user's half done. Their files
//! and branches change only by single git commands that outlast this process:
//!
//! 1. [`Landing::update`] moves the task's branch and worktree to a commit that has the base in it. The check runs there.
//! 2. [`Landing::finish`] fast-forwards the base. After a squash or a merge, it also moves the task's branch there.

mod base;
mod hooks;
mod push;
mod workbench;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use pictl_protocol::task_file::{LandedWork, StoredTask, TaskFile};
use pictl_protocol::text::shell_word;

use self::base::Base;
pub use self::hooks::Hooks;
use self::workbench::Workbench;
pub use crate::run::Show;
use crate::run::{GitError, Run};
use crate::tasks::{Refs, Uncommitted, kept};
use crate::worktree::{Note, wait_for_lock};
use crate::{Checkout, operation, removal, some_of, work};

const CHECK_TIMEOUT: Duration = Duration::from_secs(4 * 60 * 60);
/// Runs a command only if the branch `$1` is checked out, at `$2`. It has the queue's lock as its input, which no hook is given.
const IF_UNMOVED: &str = r#"[ "$(git rev-parse HEAD --symbolic-full-name HEAD)" = "$2
refs/heads/$1" ] || { echo "it has moved meanwhile" >&2; exit 1; }
shift 2; "$@" </dev/null >&2; exit"#;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Rebase,
    Squash,
    Merge,
}

/// Why a task cannot land, where its agent could mend that.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("it has uncommitted work in {}", some_of(.0))]
    Uncommitted(Vec<PathBuf>),
    #[error("a {0} is under way in it; finish or abort that")]
    Unfinished(&'static str),
    #[error("it conflicts with {base} in {}", some_of(files))]
    Conflict {
        base: String,
        files: Vec<PathBuf>,
        /// The branch's commits up to this one are not to land.
        left_out: Option<String>,
    },
    #[error("the check `{command}` failed")]
    Check { command: String, output: String },
}

/// One landing at a time in a repository. It is let go when this is dropped, and the last step has ended.
pub struct Turn(File);

impl Turn {
    pub fn take(main: &Checkout, on_wait: impl FnOnce()) -> anyhow::Result<Self> {
        // The git directory itself is the lock for adding a worktree.
        wait_for_lock(main.git, &main.common_dir.join("objects"), on_wait).map(Self)
    }
}

/// A task whose work is all committed, and a base that can take it.
pub struct Landing<'a> {
    worktree: &'a Checkout<'a>,
    turn: &'a Turn,
    task: &'a StoredTask,
    show: Show<'a>,
    base: Base<'a>,
    /// The branch's commit when the landing began.
    original: String,
    /// And now.
    tip: String,
    /// The ref that has `original`, once that has been rewritten.
    pub kept_as: Option<String>,
}

impl<'a> Landing<'a> {
    /// Makes the checks, and changes nothing. `show` is given what hooks and the check say.
    pub fn begin(
        worktree: &'a Checkout<'a>,
        turn: &'a Turn,
        file: &TaskFile,
        task: &'a StoredTask,
        show: Show<'a>,
    ) -> anyhow::Result<Self> {
        check_committed(worktree, &task.name)?;
        let refs = Refs::of(worktree, file)?;
        let tip = refs.tip(&task.name)?.to_owned();
        let base = Base::of(worktree, &refs, task, &tip)?;
        Ok(Self { worktree, turn, task, show, base, original: tip.clone(), tip, kept_as: None })
    }

    pub fn base(&self) -> &str {
        &self.base.name
    }

    /// Fails if the base could not be moved in this way.
    pub fn check_base(&self, method: Method) -> anyhow::Result<()> {
        ensure!(
            method != Method::Merge || !self.base.has_others_commits,
            "a merge would bring in commits that are not its own, and that {} lacks; land it without --merge",
            self.base.name
        );
        self.base.checkout().map(drop)
    }

    /// The subjects of the commits that it took from a base, and that its base does not have as they are. They do not land.
    pub fn others_commits(&self) -> anyhow::Result<Vec<String>> {
        let Some(last) = self.base.left_out.as_ref().filter(|_| self.base.has_others_commits) else {
            return Ok(Vec::new());
        };
        let list = self.worktree.run(&["log", "--cherry-pick", "--right-only", "--format=%s"]);
        Ok(list.args([format!("{}...{last}", self.base.onto)]).text()?.lines().map(String::from).collect())
    }

    pub fn is_behind(&self) -> bool {
        !self.base.is_in_task
    }

    /// Gives the branch the base's commits, by a rebase or else by a merge that [`finish`](Self::finish) replaces.
    pub fn update(&mut self, method: Method) -> anyhow::Result<()> {
        if self.is_behind() {
            let (bench, hooks) = (Workbench::with_few_files(self.worktree, &self.tip)?, Hooks::of(self.worktree)?);
            let (commit, rewritten) = match method {
                Method::Rebase => {
                    hooks.run("pre-rebase", &[&self.base.name], None, self.show)?;
                    (bench.rebase(&self.base, &self.tip)?, Some(bench.rewritten()))
                }
                _ => (
                    bench.merge(&self.base, &format!("Merge branch '{}' into {}", self.base.name, self.task.name))?,
                    None,
                ),
            };
            self.move_branch(&commit, rewritten.is_some())?;
            if let Some(pairs) = rewritten {
                // As for git, its failure changes nothing.
                let _ = hooks.run("post-rewrite", &["rebase"], Some(&pairs), self.show);
            }
        }
        // The diff of a task that has moved to another base starts there from now on.
        match Note::of(self.worktree)? {
            Some(mut note) if note.base.as_ref() != Some(&self.task.base) => {
                note.base = Some(self.task.base.clone());
                note.save(&self.worktree.git_dir)
            }
            _ => Ok(()),
        }
    }

    /// Runs the user's check in the worktree. All that it starts ends if this process does.
    pub fn check(&self, command: &str, variables: &[(&str, String)]) -> anyhow::Result<()> {
        let Checkout { git, top, .. } = self.worktree;
        let sh = git.run_as_typed(top, "sh", &["-c", r#"exec sh -c "$0" >&2"#, command]).without_terminal();
        let sh = variables.iter().fold(sh, |sh, (name, value)| sh.env(name, value));
        let outcome = sh.within(CHECK_TIMEOUT).shown(self.show).bytes();
        let unchanged = self.check_unchanged();
        if let Err(error) = outcome {
            let output =
                error.downcast::<GitError>().with_context(|| format!("the check `{command}` did not end"))?.said;
            bail!(Obstacle::Check { command: command.into(), output });
        }
        unchanged.context("the check passed, but not on what would land")
    }

    /// Returns `None`, and does nothing, if the base has moved since the landing began.
    pub fn finish(&mut self, method: Method) -> anyhow::Result<Option<LandedWork>> {
        if self.base.has_moved()? {
            return Ok(None);
        }
        let commit = match method {
            Method::Rebase => self.tip.clone(),
            _ => self.commit_whole(method)?,
        };
        // The branch goes first, or else more work on it after a kill would conflict with the squash. Its files stay the same.
        if method == Method::Squash {
            self.keep_original()?;
            self.update_ref(&self.task.name, &commit, &self.tip).context("git cannot move its branch")?;
        }
        let moved = self.move_base(&commit);
        if method == Method::Squash && !matches!(moved, Ok(true)) {
            let _ = self.update_ref(&self.task.name, &self.tip, &commit);
        }
        if !moved? {
            return Ok(None);
        }
        if method == Method::Merge {
            let _ = self.update_ref(&self.task.name, &commit, &self.tip);
        }
        Ok(Some(LandedWork { commit: self.original.clone(), within: commit }))
    }

    /// Returns false if someone else has moved the base, or left it, in the last moment.
    fn move_base(&self, commit: &str) -> anyhow::Result<bool> {
        let (Base { name, commit: before, .. }, checkout) = (&self.base, self.base.checkout()?);
        let moved = match &checkout {
            Some(Checkout { top, .. }) => {
                let no_options = format!("--config-env=branch.{name}.mergeoptions=PICTL_NOTHING");
                let flags = ["--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", commit];
                let merge = self.if_unmoved(top, name, before)?.env("PICTL_NOTHING", "").args([&no_options, "merge"]);
                merge
                    .args(flags)
                    .bytes()
                    .with_context(|| format!("nothing has landed, for git cannot move {name} in {}", top.display()))
            }
            None => self.update_ref(name, commit, before),
        };
        let now = self.worktree.commit(&format!("refs/heads/{name}"))?.with_context(|| format!("{name} has gone"))?;
        if self.worktree.is_ancestor(commit, &now)? {
            return Ok(true);
        }
        let was_left =
            checkout.map_or(Ok(false), |checkout| checkout.branch().map(|its| its.as_ref() != Some(name)))?;
        if now != *before || was_left { Ok(false) } else { moved.map(|_| false) }
    }

    /// One commit on the base that has the worktree's files, made with the user's hooks.
    fn commit_whole(&self, method: Method) -> anyhow::Result<String> {
        let Self { worktree, base, task, show, .. } = self;
        let bench = Workbench::with_files_of(worktree, &base.onto)?;
        let commit = if method == Method::Merge {
            Hooks::of(worktree)?.run("pre-merge-commit", &[], None, show)?;
            bench.commit_merge(&self.original, &format!("Merge branch '{}'", task.name), show)?
        } else {
            bench.commit_squash(&base.not_in_task(), &self.original, show)?
        };
        ensure!(
            worktree.tree(&commit)? == worktree.tree(&self.tip)?,
            "a hook has changed files in its worktree; commit those, and land it again"
        );
        Ok(commit)
    }

    fn move_branch(&mut self, commit: &str, rewrites: bool) -> anyhow::Result<()> {
        if rewrites {
            self.keep_original()?;
        }
        let (name, top) = (&self.task.name, &self.worktree.top);
        let checkout =
            ["checkout", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", "-B", name, commit, "--"];
        let moved = self.if_unmoved(top, name, &self.tip)?.args(checkout).bytes();
        // It fails too if only the hook that runs afterwards has.
        if moved.is_err() && self.worktree.commit("HEAD")?.as_deref() != Some(commit) {
            moved.with_context(|| format!("git cannot bring {} up to date", top.display()))?;
        }
        self.tip = commit.into();
        Ok(())
    }

    fn keep_original(&mut self) -> anyhow::Result<()> {
        self.kept_as = Some(kept::keep_branch(self.worktree, &kept::new_key(), &self.task.name, &self.original)?);
        Ok(())
    }

    fn check_unchanged(&self) -> anyhow::Result<()> {
        ensure!(self.worktree.commit("HEAD")?.as_ref() == Some(&self.tip), "its branch has moved meanwhile");
        let worktree = self.worktree;
        let found = on_branch(worktree, &self.task.name)?;
        let (changed, made): (Vec<_>, Vec<_>) = found.files.into_iter().partition(|file| file.is_tracked);
        ensure!(changed.is_empty(), Obstacle::Uncommitted(changed.into_iter().map(|file| file.path).collect()));
        // A report that it has left is nobody's work, and must not stop the next try.
        if !made.is_empty() {
            let mut note = Note::of(worktree)?.unwrap_or_else(Note::of_ready);
            note.prepared = work::uncommitted(worktree)?;
            note.save(&worktree.git_dir)?;
        }
        let outdated = &found.outdated_submodules;
        ensure!(outdated.is_empty(), "it has an old {}; have the check run `git submodule update`", some_of(outdated));
        let hidden = removal::hidden_changes(worktree)?;
        ensure!(
            hidden.is_empty(),
            "git was told not to look at its changes in {}; commit or undo those",
            some_of(&hidden)
        );
        Ok(())
    }

    /// A git that is yet to be given its arguments.
    fn if_unmoved(&self, top: &Path, branch: &str, commit: &str) -> anyhow::Result<Run<'a>> {
        let sh = self.worktree.git.run_as_typed(top, "sh", &["-c", IF_UNMOVED, "sh", branch, commit, "git"]);
        Ok(sh.env("GIT_REFLOG_ACTION", "pictl land").holding(self.turn.0.try_clone()?).shown(self.show))
    }

    fn update_ref(&self, branch: &str, new: &str, old: &str) -> anyhow::Result<Vec<u8>> {
        let (reason, name) = (format!("pictl land: {}", self.task.name), format!("refs/heads/{branch}"));
        let script = ["-c", r#"git update-ref "$@" </dev/null; exit"#, "sh", "-m", &reason, &name, new, old];
        self.worktree.git.run_as_typed(&self.worktree.top, "sh", &script).holding(self.turn.0.try_clone()?).bytes()
    }
}

/// Fails unless the worktree is on `branch`, and has no work that is not committed there.
pub fn check_committed(worktree: &Checkout, branch: &str) -> anyhow::Result<()> {
    let paths: Vec<_> = on_branch(worktree, branch)?.files.into_iter().map(|file| file.path).collect();
    ensure!(paths.is_empty(), Obstacle::Uncommitted(paths));
    Ok(())
}

/// Whether git has filled the worktree, and its set-up has ended.
pub fn is_ready(worktree: &Checkout) -> anyhow::Result<bool> {
    let is_filled = worktree.git.exists(&worktree.git_dir.join("index"))?;
    Ok(is_filled && Note::of(worktree)?.is_none_or(|note| note.is_ready()))
}

/// Whether the branch of a task that has ended is still there, and has had commits since.
pub fn has_new_commits(main: &Checkout, task: &StoredTask) -> anyhow::Result<bool> {
    let Some(tip) = main.commit(&format!("refs/heads/{}", task.name))? else { return Ok(false) };
    let is_known = task.squashed.iter().map(|landed| &landed.commit).chain(&task.merged_commit).any(|id| *id == tip);
    Ok(!is_known && !main.is_ancestor(&tip, &task.base)?)
}

fn on_branch(worktree: &Checkout, branch: &str) -> anyhow::Result<Uncommitted> {
    operation::check_unlocked(worktree.git, &worktree.git_dir)?;
    let (found, word) = (Uncommitted::of(worktree)?, shell_word(branch));
    if let Some(operation) = found.operation {
        bail!(Obstacle::Unfinished(operation));
    }
    ensure!(!found.is_preparing, "its worktree is not ready; `pictl resume {word}` finishes the set-up");
    ensure!(
        found.branch.as_deref() == Some(branch),
        "its worktree is not on its branch; run `git switch {word}` there"
    );
    Ok(found)
}
