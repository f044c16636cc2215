//! Landing one task, here or on its own machine. [`pictl_git::landing`] has the steps, and this has who is asked what.

mod fixing;
mod remote;

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use pictl_git::landing::{Hooks, Landing, Method, Obstacle, Turn, check_committed, has_new_commits, is_ready};
use pictl_git::repository::Repository;
use pictl_git::work::sanitize_between_colours;
use pictl_git::{Checkout, Git, some_of};
use pictl_protocol::config::RepoSettings;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::instances::{List, Scope};
use pictl_protocol::methods::tasks::{Clearing, CloseTask, GetTask, RecordTask};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::{Reason, Status};
use pictl_protocol::task::{Ending, PORT_VARIABLE, Task, TaskState};
use pictl_protocol::task_file::{StoredTask, TaskFile};
use pictl_protocol::text::shell_word;
use pictl_view::clearing::{self, Plan};
use pictl_view::consent::Consent;
use pictl_view::landing::{LandTask, Landed};

use crate::daemon::calls::{DaemonCalls, as_rpc_error};
use crate::daemon::{Daemon, tasks};
use crate::launch::new::sandboxes::{Asking, Programs, Sandboxed};
use crate::launch::new::{settings, task::make_worktree};
use crate::{output, person};

const MAX_FIXES: u32 = 2;
/// How often a task is put on a base that has moved while it was checked.
const MAX_ROUNDS: u32 = 5;

struct Lander<'a> {
    daemon: Daemon,
    request: &'a LandTask,
    git: &'a Git<'a>,
    outcome: Landed,
    /// The task had no worktree, so all that is in the one that it has now was made for this landing.
    has_made_worktree: bool,
    may_run_its_code: bool,
}

/// `None` if the task's own machine has told the user on their terminal, and all went well there.
pub fn land(request: &LandTask, may_use_terminal: bool) -> Option<Landed> {
    let mut outcome = Landed { name: request.target.clone(), ..Landed::default() };
    let mut land = || {
        ensure!(
            [request.squash, request.merge, request.pr].into_iter().filter(|is| *is).count() < 2,
            "choose one of a squash, a merge and a pull request"
        );
        let mut daemon = Daemon::connect()?;
        if !request.dry_run {
            person::require(&mut daemon)?;
        }
        let task = daemon.any_task(&request.target)?;
        outcome.name.clone_from(&task.work.name);
        if let Some(host) = &task.host {
            return remote::land_on(host, &task.work.id, request, may_use_terminal);
        }
        let git = Git::for_person(&|| true);
        let outcome = Landed { name: task.work.name.clone(), base: Some(task.work.base.clone()), ..Landed::default() };
        let mut lander =
            Lander { daemon, request, git: &git, outcome, has_made_worktree: false, may_run_its_code: false };
        let error = lander.land(task).err().filter(|_| lander.outcome.question.is_none());
        Ok(Some(Landed { error: error.map(as_rpc_error), ..lander.outcome }))
    };
    land().unwrap_or_else(|error| Some(Landed { error: Some(as_rpc_error(error)), ..outcome }))
}

impl Lander<'_> {
    fn land(&mut self, mut task: Task) -> anyhow::Result<()> {
        if task.ended.is_some() {
            return self.finish_ended(&task);
        }
        let mut fixes = 0;
        while let Err(error) = self.try_once(&task) {
            // An operation that was open from the start may be the user's own.
            let is_its_own = |obstacle: &&Obstacle| fixes > 0 || !matches!(obstacle, Obstacle::Unfinished(_));
            let Some(obstacle) = error.downcast_ref::<Obstacle>().filter(is_its_own) else { return Err(error) };
            if !self.request.fix || self.request.dry_run || fixes == MAX_FIXES {
                bail!(fixing::explain(obstacle, fixes, self.request.agreed.is_some()));
            }
            let agents = self.agents_of(&task)?;
            fixing::ask_agent(&mut self.daemon, &agents, &task.work.name, obstacle)
                .with_context(|| obstacle.to_string())?;
            fixes += 1;
            task = self.daemon.task(task.work.id.as_str())?;
        }
        if self.outcome.landed && !self.request.keep && !self.request.dry_run {
            self.outcome.left = self.clear_away(&task).err().map(|error| format!("{error:#}"));
            self.outcome.cleared = self.outcome.left.is_none();
            self.outcome.left.take_if(|_| self.outcome.question.is_some());
        }
        Ok(())
    }

    fn try_once(&mut self, task: &Task) -> anyhow::Result<()> {
        let id = &task.work.id;
        let (file, _) = tasks::stored(id)?;
        // Until the user has agreed, git runs no filter that an agent in a sandbox could have set.
        let careful_git = Git::for_tasks(&|| true, &file);
        let main = Checkout::of_tasks(&careful_git, &file);
        let mut has_waited = false;
        let turn = Turn::take(&main, || {
            has_waited = true;
            progress(&task.work.name, "waiting for another landing in this repository");
        })?;
        let mut task = task.clone();
        if let Some(base) = self.request.base.clone() {
            ensure!(
                main.has_branch(&base)? && base != task.work.name,
                "--base {base} is no other branch of its repository"
            );
            self.daemon.call_slow(&RecordTask { id: id.clone(), base: Some(base), ..RecordTask::default() })?;
        }
        if has_waited || self.request.base.is_some() {
            task = self.daemon.any_task(id.as_str())?;
        }
        self.outcome.base = Some(task.work.base.clone());
        if task.ended.is_some() {
            return self.finish_ended(&task);
        }
        self.check_idle(&task)?;
        let (file, mut stored) = tasks::stored(id)?;
        if task.work.state != TaskState::Committed {
            return self.finish_without_commits(&main, &task, &stored);
        }

        let (settings, notes) = settings::for_repository(&main.top)?;
        // A check that is set for a mistyped path would otherwise be missed in silence.
        notes.iter().filter(|_| settings.check.is_none()).for_each(|note| output::warn(note));
        // A landing that was killed may have made half of one.
        let had_folder = stored.has_folder;
        stored.has_folder = had_folder && is_ready(&main.worktree_of(&stored)?)?;
        if self.request.dry_run || !stored.has_folder {
            self.check_no_foreseen_conflict(&main, &stored)?;
        }
        if !self.request.dry_run {
            self.check_may_run_its_code(&Checkout::of_tasks(self.git, &file), &stored, &settings)?;
            if !stored.has_folder {
                stored = self.give_worktree(&task)?;
                self.has_made_worktree |= !had_folder;
            }
        } else if !stored.has_folder {
            self.outcome.steps = self.steps(&task, true, &settings);
            return Ok(());
        }
        let main = if self.request.dry_run { main } else { Checkout::of_tasks(self.git, &file) };
        self.land_commits(&main, &file, &task, &stored, &turn, &settings)
    }

    fn land_commits(
        &mut self,
        main: &Checkout,
        file: &TaskFile,
        task: &Task,
        stored: &StoredTask,
        turn: &Turn,
        settings: &RepoSettings,
    ) -> anyhow::Result<()> {
        let LandTask { squash, merge, pr, dry_run, .. } = *self.request;
        let method = if squash {
            Method::Squash
        } else if merge {
            Method::Merge
        } else {
            Method::Rebase
        };
        let (name, id) = (&stored.name, stored.id.clone());
        let worktree = main.worktree_of(stored)?;
        let variables = [(PORT_VARIABLE, stored.port.to_string()), ("PICTL_MAIN_CHECKOUT", file.main_checkout.clone())];
        let show = |line: &str| output::note_styled(&format!("  {}", sanitize_between_colours(line)));
        let check = |landing: &Landing| {
            let Some(command) = &settings.check else { return Ok(()) };
            progress(name, &format!("running `{command}`"));
            landing.check(command, &variables)
        };
        for _ in 0..MAX_ROUNDS {
            let mut landing = Landing::begin(&worktree, turn, file, stored, &show)?;
            if !pr {
                landing.check_base(method)?;
                // After the first rebase, the branch no longer has them.
                if self.outcome.left_out.is_empty() {
                    self.outcome.left_out = landing.others_commits()?;
                }
            }
            if dry_run {
                self.outcome.steps = self.steps(task, landing.is_behind(), settings);
                return Ok(());
            }
            if pr {
                check(&landing)?;
                progress(name, "pushing");
                self.outcome.pull_request = Some(landing.push()?);
                let pull_request = self.outcome.pull_request.clone();
                return Ok(self
                    .daemon
                    .call_slow(&RecordTask { id, pull_request, ..RecordTask::default() })
                    .map(drop)?);
            }
            if landing.is_behind() {
                progress(
                    name,
                    &format!("{} {}", if method == Method::Rebase { "rebasing on" } else { "merging" }, landing.base()),
                );
            }
            let landed = landing.update(method).and_then(|()| check(&landing)).and_then(|()| landing.finish(method));
            self.outcome.kept_as = self.outcome.kept_as.take().or(landing.kept_as.clone());
            if let Some(landed) = landed? {
                (self.outcome.landed, self.outcome.commit) = (true, Some(landed.within.clone()));
                self.record(RecordTask { id, landed: Some(landed), ..RecordTask::default() });
                return Ok(());
            }
            progress(name, &format!("{} has moved meanwhile", landing.base()));
        }
        bail!("its base keeps moving, so nothing has landed; try again")
    }

    fn finish_ended(&mut self, task: &Task) -> anyhow::Result<()> {
        if task.ended != Some(Ending::Landed) {
            // The daemon's own error says what has become of it.
            return Ok(self.daemon.task(task.work.id.as_str()).map(drop)?);
        }
        let (file, stored) = tasks::stored(&task.work.id)?;
        ensure!(
            !has_new_commits(&Checkout::of_tasks(self.git, &file), &stored)?,
            "its branch has had commits since it landed; `pictl resume {}` makes it a task again",
            shell_word(&stored.name)
        );
        self.outcome.landed = true;
        Ok(())
    }

    /// The branch has nothing that its base lacks, or git cannot tell.
    fn finish_without_commits(&mut self, main: &Checkout, task: &Task, stored: &StoredTask) -> anyhow::Result<()> {
        if let Some(cause) = &task.work.unknown {
            bail!("{cause}");
        }
        if stored.has_folder {
            check_committed(&main.worktree_of(stored)?, &stored.name)?;
        }
        ensure!(task.work.state == TaskState::Landed, "it has no work to land; `pictl discard` clears it away");
        self.outcome.landed = true;
        self.outcome.steps.extend((self.request.dry_run && !self.request.keep).then(|| "clear it away".into()));
        Ok(())
    }

    /// The landing stands whatever the daemon says, and git tells it later.
    fn record(&mut self, request: RecordTask) {
        if let Err(error) = self.daemon.call_slow(&request) {
            output::warn(&error.message);
        }
    }

    fn agents_of(&mut self, task: &Task) -> Result<Vec<Arc<Instance>>, Error> {
        let rows = self.daemon.call(&List { scope: Scope::LOCAL, ..List::default() })?.instances;
        Ok(rows.into_iter().filter(|row| task.instances.contains(&row.id)).collect())
    }

    fn check_idle(&mut self, task: &Task) -> Result<(), Error> {
        for row in if task.instances.is_empty() { Vec::new() } else { self.agents_of(task)? } {
            let doing = match row.reason {
                _ if row.attention == Some(Attention::Dialog) => "has a question; answer that first",
                _ if row.status == Status::Running || row.children.running > 0 => {
                    "is working; wait for it, or interrupt it"
                }
                Some(Reason::Starting | Reason::Stale) => "has not said that it is idle; look at its pane",
                _ => continue,
            };
            return Err(Error::new(ErrorKind::Busy, format!("its {} {doing}", row.agent)));
        }
        Ok(())
    }

    /// For when the real merge is not to be tried, or not yet.
    fn check_no_foreseen_conflict(&mut self, main: &Checkout, stored: &StoredTask) -> anyhow::Result<()> {
        if stored.has_folder {
            check_committed(&main.worktree_of(stored)?, &stored.name)?;
        }
        let work = self.daemon.call_slow(&GetTask { target: (&stored.id).into(), ..GetTask::default() })?.work;
        let conflicts = work.conflicts.with_context(|| work.unknown.unwrap_or_default())?;
        // In a queue, one of the two would land first.
        for other in conflicts.iter().filter(|conflict| conflict.with != work.base && self.request.dry_run) {
            progress(&work.name, &format!("it conflicts with the task {} in {}", other.with, some_of(&other.files)));
        }
        match conflicts.into_iter().find(|conflict| conflict.with == work.base && !self.request.pr) {
            Some(conflict) => {
                let files = conflict.files.into_iter().map(Into::into).collect();
                bail!(Obstacle::Conflict { base: work.base, files, left_out: None })
            }
            None => Ok(()),
        }
    }

    fn check_may_run_its_code(
        &mut self,
        main: &Checkout,
        stored: &StoredTask,
        settings: &RepoSettings,
    ) -> anyhow::Result<()> {
        let sandboxed = Sandboxed::in_repository(&Repository::of(main), Some(stored), &mut self.daemon)?;
        let Some(sandboxed) = sandboxed.filter(|_| !self.may_run_its_code) else { return Ok(()) };
        let setup = settings.setup.as_ref().filter(|_| !stored.has_folder);
        let is_its_code = sandboxed.has_written(&stored.name);
        // The hooks may come with its own files, and those of a branch with no worktree cannot be seen yet.
        let own = stored.has_folder.then(|| main.worktree_of(stored)).transpose()?;
        let programs = Programs {
            commands: setup.into_iter().chain(&settings.check).filter(|_| is_its_code).collect(),
            has_hooks: own.as_ref().map_or(Ok(true), |own| Hooks::of(own)?.has_any())?,
            has_settings: own.as_ref().map_or(Ok(true), Checkout::has_programs_in_settings)?,
        };
        if let Some(consent) = sandboxed.consent(&programs) {
            ensure!(self.agrees(consent)?, "nothing has landed");
            self.may_run_its_code = true;
        }
        Ok(())
    }

    fn give_worktree(&mut self, task: &Task) -> anyhow::Result<StoredTask> {
        progress(&task.work.name, "making its worktree again");
        let tell = |note: &str| progress(&task.work.name, note);
        let (place, _) = make_worktree(self.git, &mut self.daemon, &task.work.id, Asking::Agreed, &tell)?;
        place.setup.map_or(Ok(()), |setup| setup.run())?;
        Ok(tasks::stored(&task.work.id)?.1)
    }

    fn steps(&self, task: &Task, is_behind: bool, settings: &RepoSettings) -> Vec<String> {
        let (LandTask { squash, merge, pr, keep, .. }, base) = (self.request, &task.work.base);
        let steps = [
            task.folder.is_none().then(|| "make its worktree again".into()),
            (is_behind && !pr).then(|| {
                if *squash || *merge { format!("merge {base} into it") } else { format!("rebase it on {base}") }
            }),
            settings.check.as_ref().map(|command| format!("run `{command}`")),
            squash.then(|| "squash it".into()),
            merge.then(|| "make a merge commit".into()),
            Some(if *pr { "push it, and open a pull request".into() } else { format!("fast-forward {base}") }),
            (!pr && !keep).then(|| "clear it away".into()),
        ];
        steps.into_iter().flatten().collect()
    }

    fn clear_away(&mut self, task: &Task) -> anyhow::Result<()> {
        let request = CloseTask { target: (&task.work.id).into(), how: Clearing::Landed, ..CloseTask::default() };
        let mut plan = match pictl_view::complete(Plan::of(&DaemonCalls, request, false)) {
            // Another landing of it has been here first.
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            plan => plan?,
        };
        for (name, consent) in std::mem::take(&mut plan.consents) {
            let is_ours = self.has_made_worktree && name == "delete_ignored";
            ensure!(is_ours || self.agrees(consent)?, "you chose to keep it");
        }
        let closed = pictl_view::complete(plan.carry_out(&DaemonCalls))?;
        clearing::report(&closed, Clearing::Landed)?.iter().skip(1).for_each(|line| output::note(line));
        Ok(())
    }

    fn agrees(&mut self, consent: Consent) -> anyhow::Result<bool> {
        match &self.request.agreed {
            Some(agreed) if agreed.contains(&consent.digest()) => Ok(true),
            Some(_) => {
                self.outcome.question = Some(consent);
                Ok(false)
            }
            None => output::confirm(&consent, self.request.yes),
        }
    }
}

fn progress(name: &str, step: &str) {
    output::note(&format!("{name}: {step}"));
}
