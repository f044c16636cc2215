//! One run of git, or of a program beside it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use anyhow::Context;
use pictl_os::subprocess::{self, Grace, Limits};
use rustix::process::{Signal, getpgrp};

use super::log::{Log, Show};
use super::{Git, GitError};

/// A checkout may be large, and its files may have to be fetched.
const TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// Enough for the names of ten million files.
const MAX_OUTPUT_BYTES: usize = 2 * 1024 * 1024 * 1024;
/// git removes its locks on SIGTERM, and a hook may have to clean up too.
const GRACE: Duration = Duration::from_millis(500);

/// One command, which is yet to be run.
pub(crate) struct Run<'a> {
    git: &'a Git<'a>,
    folder: PathBuf,
    command: Command,
    input: Vec<u8>,
    has_terminal: bool,
    logs_to_file: bool,
    show: Option<Show<'a>>,
    timeout: Duration,
    grace: Grace,
    /// Neither a cancellation nor the end of this process stops it.
    is_lasting: bool,
    /// A lock that it has as its input.
    lock: Option<File>,
    /// From [`Run::try_args`]. It is returned, and the command is not run.
    error: Option<anyhow::Error>,
}

impl<'a> Run<'a> {
    pub(super) fn new(git: &'a Git<'a>, folder: &Path, command: Command) -> Self {
        Self {
            git,
            folder: folder.into(),
            command,
            input: Vec::new(),
            has_terminal: false,
            logs_to_file: false,
            show: None,
            timeout: TIMEOUT,
            grace: Grace { before_sigterm: Duration::ZERO, before_sigkill: GRACE },
            is_lasting: false,
            lock: None,
            error: None,
        }
    }

    pub(super) fn for_person(self) -> Self {
        // From behind a dashboard, a question would be drawn over that, and never get its answer.
        let has_terminal = io::stderr().is_terminal() && rustix::termios::tcgetpgrp(io::stderr()) == Ok(getpgrp());
        let run = Run { has_terminal, logs_to_file: true, ..self };
        if has_terminal { run } else { run.without_terminal() }
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    /// Adds the arguments, or else makes the command fail with their error before it starts.
    pub fn try_args(self, options: anyhow::Result<Vec<String>>) -> Self {
        match options {
            Ok(options) => self.args(options),
            Err(error) => Self { error: Some(error), ..self },
        }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    pub fn without_terminal(self) -> Self {
        Self { has_terminal: false, ..self }.env("GIT_TERMINAL_PROMPT", "0")
    }

    /// For a command that would leave a lock or half of a change behind if it were killed.
    pub fn lasting(self) -> Self {
        Self { is_lasting: true, ..self.without_terminal() }
    }

    /// For a command that is quick as a rule, and takes many locks. Even SIGTERM leaves the one that git is just taking.
    pub fn given_time_to_end(self) -> Self {
        Self { grace: Grace { before_sigterm: GRACE, ..self.grace }, ..self }
    }

    /// A lasting command that keeps `lock` until it ends.
    pub fn holding(self, lock: File) -> Self {
        Self { lock: Some(lock), ..self.lasting() }
    }

    pub fn within(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Only for a command that is run as typed.
    pub fn shown(self, show: Show<'a>) -> Self {
        Self { show: Some(show), ..self }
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

    /// Makes the command write to this process's own output, whose reader may leave early.
    pub fn print(self) -> anyhow::Result<()> {
        let output = self.output(Stdio::inherit())?;
        if output.status.signal() == Some(Signal::PIPE.as_raw()) { Ok(()) } else { checked(output).map(drop) }
    }

    /// Makes an unsigned commit that no person is the author of. This has to be a git with no arguments yet.
    pub fn commit_tree(self, tree: &str, parents: &[&str]) -> anyhow::Result<String> {
        let identity = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];
        let git = identity.into_iter().fold(self, |git, name| git.env(name, "pictl"));
        git.args(["commit-tree", "-m", "pictl", tree]).args(parents.iter().flat_map(|parent| ["-p", parent])).text()
    }

    fn output(self, stdout: Stdio) -> anyhow::Result<Output> {
        let Self { git, mut command, input, has_terminal, show, timeout, grace, is_lasting, .. } = self;
        self.error.map_or(Ok(()), Err)?;
        git.disk.check_answers(&self.folder)?;
        let guard = git.guard().context("cannot run sh")?;
        command.stdin(self.lock.map_or(if input.is_empty() { Stdio::null() } else { Stdio::piped() }, Stdio::from));
        let log = self.logs_to_file.then(Log::new).transpose().context("cannot make a temporary file; check TMPDIR")?;
        command.stdout(stdout).stderr(log.as_ref().map_or(Ok(Stdio::piped()), Log::for_program)?);
        if !has_terminal {
            subprocess::without_terminal(&mut command);
        }
        let _watched = (!is_lasting).then(|| guard.watch(&mut command, !has_terminal, grace)).transpose()?;
        let child = command.spawn();
        let child = child.with_context(|| {
            format!("cannot run {}; install it, or put it on PATH", command.get_program().display())
        })?;
        let show_new = |has_ended| log.as_ref().zip(show).map_or(Ok(()), |(log, show)| log.show_new(show, has_ended));
        let is_wanted = || {
            let _ = show_new(false);
            is_lasting || git.caller.is_waiting()
        };
        let limits = Limits { timeout, max_bytes: MAX_OUTPUT_BYTES, is_wanted: &is_wanted, grace };
        let mut output = subprocess::follow(child, &input, &limits)?;
        show_new(true)?;
        if let Some(log) = &log {
            output.stderr = log.end()?;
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
