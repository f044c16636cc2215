//! Why git failed. It exits with 128 whatever the cause, so its words are read, and only here.

use std::os::unix::process::ExitStatusExt;
use std::process::Output;

use rustix::process::Signal;

const MAX_LINES: usize = 6;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct GitError {
    cause: Option<Cause>,
    /// The last lines that git said, without its hints.
    message: String,
    /// The end of all that it said.
    pub said: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    NoRepository,
    /// A file was deleted or cut short in the moment that git read it.
    FileVanished,
}

impl GitError {
    pub fn of(Output { status, stderr, .. }: &Output) -> Self {
        let said = String::from_utf8_lossy(stderr);
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
        let has_vanished =
            says(&["No such file", "short read", "Not a directory"]) || status.signal() == Some(Signal::BUS.as_raw());
        let lacks_repository = says(&["not a git repository", "must be run in a work tree"]);
        let cause = lacks_repository.then_some(Cause::NoRepository).or(has_vanished.then_some(Cause::FileVanished));
        let is_cause = |line: &&str| !["", "Aborting"].contains(line) && !line.starts_with("hint:");
        let lines = said.lines().map(str::trim).filter(is_cause);
        let lines: Vec<_> =
            lines.map(|line| line.trim_start_matches("fatal: ").trim_start_matches("error: ")).collect();
        let last = lines[lines.len().saturating_sub(MAX_LINES)..].join("; ").replace(":; ", ": ").replace(".; ", ". ");
        let message = if last.is_empty() { format!("it ended with {status}") } else { last };
        Self { cause, message, said: said.into() }
    }
}

impl Cause {
    pub fn of(error: &anyhow::Error) -> Option<Self> {
        error.downcast_ref::<GitError>()?.cause
    }
}
