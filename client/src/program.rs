//! Finding and running other programs.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, anyhow};
use pictl_os::subprocess::{self, Failure};

/// This program by the path it was called by: a link to it outlives an upgrade, and its target may not.
pub fn own_path() -> io::Result<PathBuf> {
    let real = std::env::current_exe()?.canonicalize()?;
    let called = std::env::args_os().next().and_then(|name| which::which(name).ok());
    Ok(called.filter(|path| path.canonicalize().is_ok_and(|target| target == real)).unwrap_or(real))
}

/// The `pid` that was installed with this `pictl`.
pub fn daemon_path() -> anyhow::Result<PathBuf> {
    let beside = [own_path()?, std::env::current_exe()?.canonicalize()?].map(|pictl| pictl.with_file_name("pid"));
    let found = beside.iter().find(|pid| pid.is_file()).cloned().or_else(|| which::which("pid").ok());
    found.with_context(|| format!("cannot find pid, at {} or on PATH; install it beside pictl", beside[0].display()))
}

/// A program's stdout, if it succeeds in time. Otherwise the error names it, and has its stderr.
pub fn output(command: &mut Command, timeout: Duration) -> anyhow::Result<String> {
    let name = command.get_program().display().to_string();
    subprocess::run(command, &[], timeout).map_err(|failure| explain(&name, failure))
}

pub fn explain(name: &str, failure: Failure) -> anyhow::Error {
    match failure {
        Failure::Io(error) => anyhow!("cannot run {name}: {error}"),
        Failure::Timeout(timeout) => anyhow!("{name} gave no answer within {timeout:?}"),
        Failure::Cancelled => anyhow!("{name} was cancelled"),
        Failure::Exit { status, stderr } if stderr.trim().is_empty() => anyhow!("{name} failed with {status}"),
        Failure::Exit { stderr, .. } => anyhow!("{name}: {}", stderr.trim()),
    }
}

/// Becomes `command`, and so returns only the reason that it could not.
pub fn replace_with(command: &mut Command) -> anyhow::Error {
    let error = command.exec();
    anyhow!("cannot run {}: {error}; is it installed, and on PATH?", command.get_program().display())
}

pub fn replace_with_argv(argv: &[String]) -> anyhow::Error {
    match argv {
        [program, arguments @ ..] => replace_with(Command::new(program).args(arguments)),
        [] => anyhow!("there is no command to run"),
    }
}
