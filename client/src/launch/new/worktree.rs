//! The worktree of a start: the user's settings for it, waiting for it, and undoing it if its agent does not start.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use pictl_agents::about;
use pictl_git::repository::{Repository, name_of, outermost_checkout};
use pictl_git::tasks::kept;
use pictl_git::worktree::{Wanted, Worktree};
use pictl_git::{Checkout, Git, MayRun};
use pictl_protocol::config::{DEFAULT_FOLDER, RepoSettings};
use pictl_protocol::home::expand_tilde;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::List;
use pictl_protocol::methods::tasks::OpenTask;
use pictl_protocol::record::Launch;
use pictl_protocol::status::Reason;
use pictl_protocol::task_file::StoredTask;
use serde::{Deserialize, Serialize};

use super::sandboxes::{Asking, Programs, Sandboxed};
use super::{Place, settings};
use crate::clock::Stopwatch;
use crate::daemon::Daemon;
use crate::launch::{Setup, Tell};

/// Longer than all that another start waits for.
const OTHER_START_TIMEOUT: Duration = Duration::from_secs(80 * 60);

#[derive(Serialize, Deserialize)]
pub struct WorktreeChoice {
    pub branch: String,
    /// The user did not name it. So it has to be a new branch, and outside a repository there is none.
    #[serde(default)]
    pub is_suggested: bool,
    /// Where a new branch starts, and what its changes are counted against. By default, `HEAD`.
    pub base: Option<String>,
}

pub struct Claimed {
    worktree: Worktree,
    main_checkout: PathBuf,
    settings: RepoSettings,
    /// Where the user was in their own checkout.
    subfolder: PathBuf,
    branch: String,
    sandboxed: Option<Sandboxed>,
    /// With `sandboxed`, nothing until the user has been asked.
    may_run: MayRun,
}

impl Claimed {
    /// `folder` is any folder of the repository, or of one of its worktrees.
    pub fn new(
        git: &Git,
        daemon: &mut Daemon,
        folder: &Path,
        choice: &WorktreeChoice,
        from_default: bool,
        resumed: Option<&StoredTask>,
        tell: Tell,
    ) -> anyhow::Result<Self> {
        let repository = Repository::containing(git, folder);
        let repository = repository
            .with_context(|| format!("-w needs a git repository, and none was found at {}", folder.display()))?;
        let (main_checkout, subfolder) = (repository.main_checkout()?.path, repository.subfolder()?);
        let (settings, notes) = settings::for_repository(&main_checkout)?;
        let parent = settings.folder.as_deref().unwrap_or(DEFAULT_FOLDER).replace("{repo}", &name_of(&main_checkout));
        // Beside a submodule, a worktree would lie among the files of the repository around it.
        let parent = outermost_checkout(git, &main_checkout).join(expand_tilde(parent)?);

        let sandboxed = Sandboxed::in_repository(&repository, resumed, daemon)?;
        let may_run = if sandboxed.is_some() { MayRun::Nothing } else { MayRun::FiltersAndHooks };
        let git = git.limited_to(may_run);
        let repository = repository.with(&git);

        let former_folder = resumed.map(|task| Path::new(&task.folder));
        let wanted = Wanted {
            branch: &choice.branch,
            must_be_new: choice.is_suggested,
            base: choice.base.as_deref(),
            from_default,
            former_folder,
        };
        let mut waiting: Option<Stopwatch> = None;
        let mut worktree = loop {
            if let Some(worktree) = Worktree::claim(&repository, &wanted, &parent)? {
                break worktree;
            }
            let waiting = waiting.get_or_insert_with(|| {
                tell(&format!("waiting for another start, which is preparing the worktree of {}", choice.branch));
                Stopwatch::start()
            });
            ensure!(
                waiting.elapsed() < OTHER_START_TIMEOUT,
                "another start is still preparing that worktree; try later"
            );
            waiting.pause();
        };
        worktree.notes.extend(notes);
        Ok(Self { worktree, main_checkout, settings, subfolder, branch: choice.branch.clone(), sandboxed, may_run })
    }

    /// Has these files of the user's folder copied too, besides those of the settings.
    pub fn copy_too(&mut self, files: &[PathBuf]) {
        self.settings.copy.extend(files.iter().map(|file| self.subfolder.join(file).to_string_lossy().into_owned()));
    }

    /// Makes a task of it, and does all but the set-up command, which is run in the agent's own window.
    pub fn open(&mut self, git: &Git, daemon: &mut Daemon, asking: Asking) -> anyhow::Result<Place> {
        if !self.worktree.is_ready() {
            self.decide_what_runs(git, asking)?;
        }
        let request = OpenTask {
            base: self.worktree.base.clone(),
            made_branch: self.worktree.has_new_branch(),
            ..self.opening()
        };
        if let Err(error) = daemon.call_slow(&request) {
            self.worktree.notes.push(format!("it is no task, and has no ports: {error}"));
        }
        self.prepare(&git.limited_to(self.may_run), daemon)
    }

    /// The task lasts again only once all of it is back, so that a resume that was cut short can be repeated.
    pub fn bring_back(
        &mut self,
        git: &Git,
        daemon: &mut Daemon,
        task: &StoredTask,
        made_branch: bool,
        asking: Asking,
    ) -> anyhow::Result<Place> {
        if !self.worktree.is_ready() || task.kept.is_some() {
            self.decide_what_runs(git, asking)?;
        }
        let git = &git.limited_to(self.may_run);
        let mut place = self.prepare(git, daemon)?;
        let checkout = Checkout::containing(git, &self.worktree.top)?;
        // Run later, the set-up command could overwrite the files that come back.
        if kept::has_files(&checkout, task)? {
            place.setup.take().map_or(Ok(()), |setup| setup.run_with_port(Some(task.port)))?;
        }
        self.worktree.notes.extend(kept::restore_files(&checkout, task)?);
        let opening = self.opening();
        let made_folder = opening.made_folder || task.was_discarded() && task.made_folder;
        daemon.call_slow(&OpenTask { resumed: Some(task.id.clone()), made_branch, made_folder, ..opening })?;
        Ok(place)
    }

    /// Asks about what an agent in a sandbox could have written. Without a yes, that is left out.
    fn decide_what_runs(&mut self, git: &Git, asking: Asking) -> anyhow::Result<()> {
        let Self { worktree, settings, sandboxed: Some(sandboxed), .. } = self else { return Ok(()) };
        let git = git.limited_to(MayRun::Nothing);
        let has_settings = Checkout::containing(&git, &worktree.top)?.has_programs_in_settings()?;
        let has_its_code = worktree.base.iter().chain([&self.branch]).any(|branch| sandboxed.has_written(branch));
        // git is run before and after the set-up command, and often by it.
        let setup = settings.setup.as_ref().filter(|_| has_its_code || has_settings);
        let programs = Programs { commands: Vec::from_iter(setup), has_hooks: worktree.has_hooks(&git)?, has_settings };
        // Hooks stay off unless they were asked about, since a live agent may add one meanwhile.
        self.may_run = if has_settings { MayRun::Nothing } else { MayRun::Filters };
        let Some(consent) = sandboxed.consent(&programs) else { return Ok(()) };
        if asking.agrees(&consent)? {
            self.may_run = MayRun::FiltersAndHooks;
            return Ok(());
        }
        worktree.notes.push(sandboxed.note_of_left_out(&programs));
        settings.setup.take_if(|_| has_its_code || has_settings);
        Ok(())
    }

    fn opening(&self) -> OpenTask {
        let (folder, variables) = (self.worktree.top.to_string_lossy().into(), pictl_git::Variables::default().into());
        OpenTask { folder, made_folder: self.worktree.is_new, variables, ..OpenTask::default() }
    }

    pub fn notes(&self) -> Vec<String> {
        self.worktree.notes.clone()
    }

    fn prepare(&mut self, git: &Git, daemon: &mut Daemon) -> anyhow::Result<Place> {
        let Self { worktree, main_checkout, settings, subfolder, .. } = self;
        let needs_setup = worktree.prepare(git, &settings.copy, settings.setup.is_some())?;
        // The branch may have a link there, which leads anywhere.
        let folder = worktree
            .top
            .join(&subfolder)
            .canonicalize()
            .ok()
            .filter(|found| found.is_dir() && found.starts_with(&worktree.top));
        if folder.is_none() {
            worktree
                .notes
                .push(format!("the worktree has no folder {}, so the agent starts at its top", subfolder.display()));
        }
        if !worktree.is_new {
            worktree.notes.extend(
                agent_in(&worktree.top, daemon)?.map(|other| format!("{other} already works in that worktree")),
            );
        }
        let setup = |command| Setup { command, worktree: worktree.top.clone(), main_checkout: main_checkout.clone() };
        Ok(Place {
            folder: folder.unwrap_or_else(|| worktree.top.clone()),
            project: main_checkout.clone(),
            setup: settings.setup.clone().filter(|_| needs_setup).map(setup),
            launch: Launch { base: worktree.base.clone(), made_pane: true, copied: worktree.copied().into() },
        })
    }

    /// What would surprise the user about the agent of `row`.
    pub fn into_notes(self, row: &Instance) -> Vec<String> {
        let asks_for_trust = about(&row.agent).is_default && row.is_asking() && row.reason == Some(Reason::Starting);
        let parent = self.worktree.top.parent().unwrap_or(&self.worktree.top).display();
        let of_trust = format!(
            "Pi asks for trust in each new worktree. To stop that, have it trust the parent folder, {parent}, or add: -- --approve"
        );
        self.worktree.notes.into_iter().chain(asks_for_trust.then_some(of_trust)).collect()
    }

    /// Removes the worktree if this start made it. Returns `error`, with what is left.
    pub fn undo(self, error: anyhow::Error, daemon: &mut Daemon) -> anyhow::Error {
        let Self { worktree, may_run, .. } = self;
        let mut undo = || {
            // Someone may have started one there by hand.
            ensure!(agent_in(&worktree.top, daemon)?.is_none(), "an agent is using it");
            // It goes on after Ctrl+C.
            worktree.undo(&Git::for_person(&|| true).limited_to(may_run))
        };
        match if worktree.is_new { undo() } else { Ok(()) } {
            Ok(()) => error,
            Err(cause) => error.context(format!("the worktree {} stays ({cause})", worktree.top.display())),
        }
    }
}

/// The folder of the main checkout that stands for `folder`, if that is in a linked worktree. A bare repository has none.
pub fn in_main_checkout(git: &Git, folder: &Path) -> Option<PathBuf> {
    let repository = Repository::containing(git, folder).ok()?;
    let main = Checkout::containing(git, &repository.main_checkout().ok()?.path).ok()?.top;
    Some(main.join(repository.subfolder().ok()?).canonicalize().unwrap_or(main))
}

/// Such as `Pi 3f2a1c`.
fn agent_in(top: &Path, daemon: &mut Daemon) -> anyhow::Result<Option<String>> {
    let rows = daemon.call(&List::default())?.instances;
    let inside = rows.iter().filter(|row| row.cwd.as_ref().is_some_and(|cwd| Path::new(cwd).starts_with(top)));
    let mut live = inside.filter(|row| pictl_os::process::find(row.pid).is_some());
    Ok(live.next().map(|row| format!("{} {:.6}", row.agent, row.id.as_str())))
}
