//! What an agent in a sandbox could have written runs outside only after a yes, in a new worktree as in a landing.

use std::io::{self, IsTerminal};
use std::path::Path;

use pictl_agents::reach::is_sandboxed;
use pictl_git::repository::Repository;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::List;
use pictl_protocol::task_file::{StoredTask, TaskFile};
use pictl_view::consent::{self, Consent};
use rustix::process::getpgrp;

use crate::daemon::Daemon;
use crate::output;

/// Who says whether such code may run.
#[derive(Clone, Copy)]
pub enum Asking<'a> {
    /// The user has agreed already.
    Agreed,
    /// The user, if this command has their terminal, and for as long as the function says that it is wanted.
    User(&'a dyn Fn() -> bool),
    /// A dashboard has the terminal.
    Nobody,
}

/// The agents in a sandbox that could have written a repository's hooks and settings.
pub struct Sandboxed {
    /// What a question calls one of them: its task, or else its folder.
    name: String,
    /// Their tasks, whose own code has never run outside either.
    branches: Vec<String>,
}

/// What is about to run.
pub struct Programs<'a> {
    /// The user's own commands that would run the code of a task from a sandbox.
    pub commands: Vec<&'a String>,
    pub has_hooks: bool,
    pub has_settings: bool,
}

impl Sandboxed {
    /// `None` if there are none. `own` is the task at hand, if it has been one before.
    pub fn in_repository(
        repository: &Repository,
        own: Option<&StoredTask>,
        daemon: &mut Daemon,
    ) -> anyhow::Result<Option<Self>> {
        let mut files = TaskFile::all();
        files.retain(|file| repository.has_git_dir(Path::new(&file.git_dir)));
        let tasks = own
            .filter(|own| own.has_code_from_sandbox())
            .into_iter()
            .chain(files.iter().flat_map(TaskFile::sandboxed_tasks));
        let branches: Vec<_> = tasks.map(|task| task.name.clone()).collect();
        if let Some(name) = branches.first().cloned() {
            return Ok(Some(Self { name, branches }));
        }
        let checkouts = repository.checkouts()?;
        let is_inside = |cwd: &String| checkouts.iter().any(|checkout| Path::new(cwd).starts_with(&checkout.path));
        let is_one = |row: &Instance| is_sandboxed(row.pid) && pictl_os::process::find(row.pid).is_some();
        let rows = daemon.call(&List::default())?.instances;
        let folder = rows.iter().find_map(|row| row.cwd.clone().filter(|cwd| is_inside(cwd) && is_one(row)));
        Ok(folder.map(|name| Self { name, branches }))
    }

    pub fn has_written(&self, branch: &str) -> bool {
        self.branches.iter().any(|its| its == branch)
    }

    /// `None` if nothing would run.
    pub fn consent(&self, programs: &Programs) -> Option<Consent> {
        let names = programs.names();
        (!names.is_empty()).then(|| consent::run_outside_sandbox(&self.name, &names))
    }

    pub fn note_of_left_out(&self, programs: &Programs) -> String {
        let (left_out, name) = (programs.names().join(" and "), &self.name);
        let effect = if programs.has_settings { ", so its files have passed through no filter" } else { "" };
        format!("the worktree was made without {left_out}{effect}; the agent of {name} was in a sandbox")
    }
}

impl Programs<'_> {
    fn names(&self) -> Vec<String> {
        let commands = self.commands.iter().map(|command| format!("`{command}`"));
        let hooks = self.has_hooks.then(|| "git's hooks".into());
        let settings = self.has_settings.then(|| "the programs in the repository's settings".into());
        commands.chain(hooks).chain(settings).collect()
    }
}

impl Asking<'_> {
    pub fn agrees(self, consent: &Consent) -> anyhow::Result<bool> {
        // A job in the background would be stopped by its question.
        let has_terminal = io::stderr().is_terminal() && rustix::termios::tcgetpgrp(io::stdin()) == Ok(getpgrp());
        match self {
            Self::Agreed => Ok(true),
            Self::User(is_wanted) if has_terminal => output::confirm_while(consent, is_wanted),
            Self::User(_) | Self::Nobody => Ok(false),
        }
    }
}
