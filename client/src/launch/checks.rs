//! The last checks before an agent starts. They run in its shell, with the variables that it will have.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use pictl_agents::{Agent, pi, reach};
use pictl_os::shell::file_name;
use pictl_os::{FileId, enclosure};
use pictl_protocol::home::expand_tilde;
use pictl_protocol::methods::restore::TakeEntry;
use pictl_protocol::methods::sessions::ClaimSession;
use pictl_protocol::rpc::{Error, ErrorKind};

use super::{Checks, Purpose, Sandbox};
use crate::daemon::{CALL_TIMEOUT, Daemon, NOT_ANSWERING};
use crate::install::plugin::Installation;

/// A larger file is a program, and no wrapper.
const MAX_SCRIPT_MIB: u64 = 1;
/// How many scripts in a row are read, each named by the one before.
const MAX_SCRIPT_DEPTH: u32 = 2;

/// What starts the agent.
pub enum Command<'a> {
    /// A program and its arguments, which this process is to become.
    Program(&'a [String]),
    /// The text of an alias or a function, which this process's parent is to run.
    Defined(&'a str),
}

impl Checks {
    pub(super) fn make(&self, command: &Command) -> anyhow::Result<()> {
        // The user's `cd` may be a function that goes elsewhere.
        let has_arrived = FileId::at(Path::new(".")) == FileId::at(Path::new(&self.folder));
        ensure!(has_arrived, "your shell's `cd` did not go to {}", self.folder);
        if let Some(sandbox) = &self.sandbox {
            ensure!(sandbox.is_around_us() || sandbox.is_entered_by(command), "{}", sandbox.refusal);
        }
        super::saved::check(self, command)?;
        let for_parent = matches!(command, Command::Defined(_));
        match (&self.purpose, command) {
            (Purpose::New, Command::Program(argv)) => check_plugin(self.agent, argv),
            // An alias may choose another folder of settings, or add the extension itself.
            (Purpose::New | Purpose::Plain, _) => Ok(()),
            (Purpose::Resume(path), _) => claim(path, for_parent),
            (Purpose::Restore(key), _) => {
                let take = TakeEntry { key: key.clone(), for_parent };
                let taken = Daemon::connect()?.call_across_restarts(&take, Some(Instant::now() + CALL_TIMEOUT))?;
                taken.map(drop).context(NOT_ANSWERING)
            }
        }
    }
}

impl Sandbox {
    fn is_around_us(&self) -> bool {
        let own = pictl_os::process::find(std::process::id()).map(|own| reach::enclosure_of(&own).limits);
        own.is_some_and(|own| self.limits.iter().all(|limit| own.contains(limit)))
    }

    /// Only the agent can then see that it is the same sandbox.
    fn is_entered_by(&self, command: &Command) -> bool {
        match command {
            Command::Program(argv) => leads_into(&argv[0], &self.wrappers, MAX_SCRIPT_DEPTH),
            Command::Defined(text) => words(text).any(|word| leads_into(word, &self.wrappers, MAX_SCRIPT_DEPTH)),
        }
    }
}

pub fn enters_a_sandbox(program: &str) -> bool {
    leads_into(program, &[], MAX_SCRIPT_DEPTH)
}

/// Whether `program` is one of the wrappers, a sandbox's program, or a script that names such a program.
fn leads_into(program: &str, wrappers: &[String], depth: u32) -> bool {
    let name = file_name(program);
    let names_one = |script: String| words(&script).any(|word| leads_into(word, wrappers, depth - 1));
    enclosure::is_sandbox(name)
        || wrappers.iter().any(|wrapper| wrapper == name)
        || depth > 0 && script_named(program).is_some_and(names_one)
}

/// The words of a shell's text that may name a program, less its comments.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    code.flat_map(|line| line.split(|c: char| c.is_whitespace() || "'\"=;|&()".contains(c)))
}

fn script_named(word: &str) -> Option<String> {
    let path = which::which(expand_tilde(word.replacen("$HOME/", "~/", 1)).ok()?).ok()?;
    let content = pictl_protocol::file::read(&path, MAX_SCRIPT_MIB).ok()??;
    // Other interpreters have other comments, and the agent's own script may speak of sandboxes.
    String::from_utf8(content).ok().filter(|text| text.lines().next().is_some_and(is_shell_line))
}

fn is_shell_line(first_line: &str) -> bool {
    first_line.starts_with("#!") && first_line.split_whitespace().any(|word| word.ends_with("sh"))
}

fn claim(path: &str, for_parent: bool) -> anyhow::Result<()> {
    let agent_dir = Some(pi::agent_dir()?.to_string_lossy().into_owned());
    match Daemon::connect()?.call(&ClaimSession { path: path.into(), agent_dir, for_parent })?.holder {
        Some(holder) => bail!(Error::new(ErrorKind::Busy, format!("another Pi (pid {}) has that session", holder.pid))),
        None => Ok(()),
    }
}

fn check_plugin(agent: Agent, argv: &[String]) -> anyhow::Result<()> {
    let installation = Installation::locate(agent)?;
    ensure!(agent.driver().will_load(argv, installation.copy())?, installation.absence());
    Ok(())
}
