//! Running git so that no setting changes its answer, and nothing of it outlasts its caller.

mod command;
mod error;
mod guard;
mod log;
mod trust;
mod variables;

use std::cell::OnceCell;
use std::io;
use std::path::Path;
use std::process::Command;

use pictl_os::disk::Disk;
use pictl_protocol::task_file::TaskFile;

pub(crate) use self::command::{Run, fields, path_of};
pub(crate) use self::error::{Cause, GitError};
use self::guard::Guard;
pub use self::guard::start_lasting_script;
pub use self::log::Show;
pub use self::trust::{MayRun, Trust};
pub use self::variables::Variables;

/// Settings that overrule the user's own, each of which could hide a change, run a program or alter what is printed.
const FIXED_SETTINGS: [&str; 12] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=",
    "core.untrackedCache=false",
    "core.trustctime=true",
    "core.checkStat=default",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.protectNTFS=false",
    "core.warnAmbiguousRefs=false",
    "color.ui=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
];
/// No lock is taken, which would fail the user's own commit. An older git ignores `GIT_NO_LAZY_FETCH`,
/// so no protocol is allowed either.
const FIXED_VARIABLES: [(&str, &str); 5] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("LANGUAGE", "en"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", "none"),
];

/// Whoever waits for git. A function that says whether they still do is enough.
pub trait Caller {
    fn is_waiting(&self) -> bool;

    /// The way to the user's paths.
    fn disk(&self) -> Disk {
        Disk::unwatched()
    }
}

impl Caller for Disk {
    fn is_waiting(&self) -> bool {
        self.is_waiting()
    }

    fn disk(&self) -> Disk {
        self.clone()
    }
}

impl<F: Fn() -> bool> Caller for F {
    fn is_waiting(&self) -> bool {
        self()
    }
}

/// How git is run for one piece of work.
pub struct Git<'a> {
    caller: &'a dyn Caller,
    /// Every call on a path of the user's goes through this.
    pub(crate) disk: Disk,
    variables: Variables,
    pub(crate) is_for_person: bool,
    pub(crate) runs_filters: bool,
    /// Only a command that is run as typed has any hooks.
    pub(crate) runs_hooks: bool,
    guard: OnceCell<Guard>,
}

impl<'a> Git<'a> {
    /// A git that never fetches, asks for a login or runs a hook.
    pub fn in_background(caller: &'a dyn Caller) -> Self {
        Self {
            caller,
            disk: caller.disk(),
            variables: Variables::default(),
            is_for_person: false,
            runs_filters: true,
            runs_hooks: true,
            guard: OnceCell::new(),
        }
    }

    /// A git for a command that a person has typed. It fetches what it lacks, and may ask for a login on their terminal.
    pub fn for_person(caller: &'a dyn Caller) -> Self {
        Self { is_for_person: true, ..Self::in_background(caller) }
    }

    /// A git in the background, for the repository that has these tasks.
    pub fn for_tasks(caller: &'a dyn Caller, file: &TaskFile) -> Self {
        Self::in_background(caller).trusting(Trust::of_tasks(file))
    }

    pub fn trusting(self, Trust { variables, runs_filters }: Trust) -> Self {
        Self { variables: variables.unwrap_or_default(), runs_filters, ..self }
    }

    /// A git like this one, for a repository whose programs an agent in a sandbox could have written.
    pub fn limited_to(&self, may_run: MayRun) -> Self {
        let (runs_filters, runs_hooks) = (may_run != MayRun::Nothing, may_run == MayRun::FiltersAndHooks);
        Self { runs_filters, runs_hooks, ..self.for_caller(self.caller) }
    }

    /// A git like this one, which goes on after Ctrl+C.
    pub fn to_the_end(&self) -> Self {
        self.for_caller(&|| true)
    }

    fn for_caller(&self, caller: &'a dyn Caller) -> Self {
        Self { caller, disk: caller.disk(), variables: self.variables.clone(), guard: OnceCell::new(), ..*self }
    }

    /// Gives git the settings that git has for another process.
    pub fn with_variables(self, variables: Variables) -> Self {
        Self { variables, ..self }
    }

    /// Such as `2.39.5 (Apple Git-154)`.
    pub fn version(&self) -> anyhow::Result<String> {
        Ok(self.run(Path::new("/"), &["version"]).text()?.trim_start_matches("git version ").into())
    }

    pub(crate) fn is_at_least(&self, wanted: (u32, u32)) -> bool {
        let version = self.version().unwrap_or_default();
        let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
        numbers.next().zip(numbers.next()).is_none_or(|found| found >= wanted)
    }

    /// Another program, which has the variables that git would have.
    pub(crate) fn run_other(&self, folder: &Path, program: &str, arguments: &[&str]) -> Run<'_> {
        let mut command = Command::new(program);
        self.variables.give_with_others(&mut command);
        command.current_dir(folder).args(arguments);
        Run::new(self, folder, command)
    }

    /// A git with the fixed settings. Hooks that are defined in settings still run; see `Checkout::run_without_hooks`.
    pub(crate) fn run(&self, folder: &Path, arguments: &[&str]) -> Run<'_> {
        let mut command = Command::new("git");
        self.variables.give_alone(&mut command);
        command.envs(FIXED_VARIABLES).args(FIXED_SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        // With `-C`, a folder that hangs holds up only git.
        command.arg("-C").arg(folder).args(arguments);
        Run::new(self, folder, command)
    }

    /// A program as the person would run it in `folder`, with all their variables.
    pub(crate) fn run_as_typed(&self, folder: &Path, program: &str, arguments: &[&str]) -> Run<'_> {
        debug_assert!(self.is_for_person);
        self.run_other(folder, program, arguments).for_person()
    }

    pub(crate) fn check_wanted(&self) -> io::Result<()> {
        if self.caller.is_waiting() { Ok(()) } else { Err(io::Error::other("it was cancelled")) }
    }

    /// Where temporary files may go. Whatever is there is deleted, even if this process is killed.
    pub(crate) fn temporary_path(&self) -> io::Result<&Path> {
        Ok(&self.guard()?.temporary_path)
    }

    fn guard(&self) -> io::Result<&Guard> {
        if let Some(guard) = self.guard.get() {
            return Ok(guard);
        }
        let guard = Guard::start()?;
        Ok(self.guard.get_or_init(|| guard))
    }
}
