//! Running git so that no setting changes its answer, and nothing of it outlasts its caller.

mod error;
mod guard;
mod variables;

use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use anyhow::Context;
use pictl_os::disk::Disk;
use pictl_os::subprocess::{self, Limits};
use rustix::process::{Signal, getpgrp};

pub(crate) use self::error::{Cause, GitError};
use self::guard::Guard;
pub use self::guard::start_lasting_script;
pub use self::variables::Variables;

/// A checkout may be large, and its files may have to be fetched.
const TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// Enough for the names of ten million files.
const MAX_OUTPUT_BYTES: usize = 2 * 1024 * 1024 * 1024;
/// Of what a program says, only the end is shown.
const MAX_LOG_BYTES: u64 = 16 * 1024;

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
    guard: OnceCell<Guard>,
}

/// One command, which is yet to be run.
pub(crate) struct Run<'a> {
    git: &'a Git<'a>,
    folder: PathBuf,
    command: Command,
    input: Vec<u8>,
    max_bytes: usize,
    has_terminal: bool,
    /// A hook may leave a program running, which would die when it next wrote to a closed pipe.
    logs_to_file: bool,
}

impl<'a> Git<'a> {
    /// A git that never fetches, asks for a login or runs a hook.
    pub fn in_background(caller: &'a dyn Caller) -> Self {
        Self {
            caller,
            disk: caller.disk(),
            variables: Variables::default(),
            is_for_person: false,
            guard: OnceCell::new(),
        }
    }

    /// A git for a command that a person has typed. It fetches what it lacks, and may ask for a login on their terminal.
    pub fn for_person(caller: &'a dyn Caller) -> Self {
        Self { is_for_person: true, ..Self::in_background(caller) }
    }

    /// Gives git the settings that git has for another process.
    pub fn with_variables(self, variables: Variables) -> Self {
        Self { variables, ..self }
    }

    /// Such as `2.39.5 (Apple Git-154)`.
    pub fn version(&self) -> anyhow::Result<String> {
        Ok(self.run(Path::new("/"), &["version"]).text()?.trim_start_matches("git version ").into())
    }

    /// A command that changes nothing of the user's.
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
        let mut command = Command::new(program);
        self.variables.give_with_others(&mut command);
        command.current_dir(folder).args(arguments);
        // From behind a dashboard, a question would be drawn over that, and never get its answer.
        let has_terminal = io::stderr().is_terminal() && rustix::termios::tcgetpgrp(io::stderr()) == Ok(getpgrp());
        if !has_terminal {
            command.env("GIT_TERMINAL_PROMPT", "0");
        }
        Run { has_terminal, logs_to_file: true, ..Run::new(self, folder, command) }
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

impl<'a> Run<'a> {
    fn new(git: &'a Git<'a>, folder: &Path, command: Command) -> Self {
        Self {
            git,
            folder: folder.into(),
            command,
            input: Vec::new(),
            max_bytes: MAX_OUTPUT_BYTES,
            has_terminal: false,
            logs_to_file: false,
        }
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// Gives it a line for each item.
    pub fn lines_in(self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.input(lines.into_iter().map(|line| format!("{}\n", line.as_ref())).collect::<String>())
    }

    pub fn bytes(self) -> anyhow::Result<Vec<u8>> {
        checked(self.output(Stdio::piped())?)
    }

    /// Without the last line break.
    pub fn text(self) -> anyhow::Result<String> {
        Ok(text_of(&self.bytes()?))
    }

    /// `None` for the exit code 1, by which git says that there is no such thing.
    pub fn answer(self) -> anyhow::Result<Option<String>> {
        let output = self.output(Stdio::piped())?;
        if output.status.code() == Some(1) { Ok(None) } else { Ok(Some(text_of(&checked(output)?))) }
    }

    /// Runs a command whose output is one path.
    pub fn path(self) -> anyhow::Result<PathBuf> {
        let printed = self.bytes()?;
        Ok(path_of(printed.strip_suffix(b"\n").unwrap_or(&printed)))
    }

    /// All that it prints, or else at least the first `max_bytes`.
    pub fn head(self, max_bytes: usize) -> anyhow::Result<Vec<u8>> {
        let output = Self { max_bytes, ..self }.output(Stdio::piped())?;
        if output.stdout.len() >= max_bytes { Ok(output.stdout) } else { checked(output) }
    }

    /// Makes the command write to this process's own output, whose reader may leave early.
    pub fn print(self) -> anyhow::Result<()> {
        let output = self.output(Stdio::inherit())?;
        if output.status.signal() == Some(Signal::PIPE.as_raw()) { Ok(()) } else { checked(output).map(drop) }
    }

    fn output(self, stdout: Stdio) -> anyhow::Result<Output> {
        let Self { git, folder, mut command, input, max_bytes, has_terminal, logs_to_file } = self;
        git.disk.check_answers(&folder)?;
        let guard = git.guard().context("cannot run sh")?;
        command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
        let log =
            logs_to_file.then(tempfile::tempfile).transpose().context("cannot make a temporary file; check TMPDIR")?;
        command.stdout(stdout).stderr(log.as_ref().map_or(Ok(Stdio::piped()), |log| log.try_clone().map(Stdio::from))?);
        if !has_terminal {
            subprocess::without_terminal(&mut command);
        }
        let _watched = guard.watch(&mut command, !has_terminal)?;
        let child = command.spawn().context("cannot run git; install it, or put it on PATH")?;
        let limits = Limits { timeout: TIMEOUT, max_bytes, is_wanted: &|| git.caller.is_waiting() };
        let mut output = subprocess::follow(child, &input, &limits)?;
        if let Some(log) = log {
            let length = log.metadata()?.len();
            output.stderr.resize(length.min(MAX_LOG_BYTES) as usize, 0);
            log.read_exact_at(&mut output.stderr, length.saturating_sub(MAX_LOG_BYTES))?;
        }
        Ok(output)
    }
}

/// The fields of output that has a NUL after each.
pub(crate) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|&byte| byte == 0).map(|field| field.strip_suffix(b"\0").unwrap_or(field))
}

pub(crate) fn path_of(bytes: &[u8]) -> PathBuf {
    OsString::from(OsStr::from_bytes(bytes)).into()
}

fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(bytes)).into()
}

fn checked(output: Output) -> anyhow::Result<Vec<u8>> {
    if output.status.success() { Ok(output.stdout) } else { Err(GitError::of(&output).into()) }
}
