//! Starting an agent in this terminal.
//!
//! The shell that ran this command cannot be handed a script. So this process becomes another like it, which reads
//! the same start-up files.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use pictl_agents::environment::{self, PARENT_VARIABLE};
use pictl_os::shell::Shell;
use pictl_os::{process, subprocess, terminal};
use pictl_protocol::text::shell_line;
use rustix::io::{FdFlags, fcntl_setfd};

use super::channel::{self, Request, Stage};
use super::script::{self, Language};
use super::{PANE_MARKER, Start, tell_on_stderr};
use crate::caller::folders;
use crate::program;

const START_UP_TIMEOUT: Duration = Duration::from_secs(30);

/// Becomes the agent, and so returns only the reason that it could not. With `input`, the agent reads that file.
pub fn start_here(mut start: Start, input: Option<&File>) -> anyhow::Result<()> {
    start.avoid_resuming_others()?.iter().for_each(|note| tell_on_stderr(note));
    let request = Request { input: input.map(path_for_children).transpose()?, ..start.into() };
    let has_terminal = (input.is_some() || io::stdin().is_terminal()) && io::stdout().is_terminal();
    let is_foreground = terminal::control(std::process::id()).is_some_and(|control| control.is_foreground);
    let Some((mut shell, language)) = users_shell().filter(|_| has_terminal && is_foreground) else {
        return through_sh(request);
    };
    if !io::stdin().is_terminal() {
        // A start-up file may ask something.
        shell.stdin(io::stdout().as_fd().try_clone_to_owned()?);
    }
    replace_with(shell, language, request)
}

/// Runs the script where the user's shell cannot: it has another language, or would lack the terminal.
pub(super) fn through_sh(request: Request) -> anyhow::Result<()> {
    let typed_in = Shell::above_us().next().filter(|shell| shell.is_interactive);
    if let Some(Err(error)) = typed_in.map(|shell| check_has_no_alias(&shell, &request.start)) {
        request.watched.map(|file| channel::report(&file, Stage::Refused(error.to_string()))).transpose()?;
        return Err(error);
    }
    replace_with(Command::new("/bin/sh"), Language::Sh, request)
}

/// An interactive shell like the one that the command was typed in, or else the user's usual one.
fn users_shell() -> Option<(Command, Language)> {
    let (program, name, options) = match Shell::above_us().find(|shell| shell.is_interactive) {
        Some(shell) => (program_of(&shell), shell.name, lasting_options(shell.options)),
        None => {
            let program = PathBuf::from(std::env::var_os("SHELL")?);
            let name = program.file_name()?.to_str()?.into();
            // A Mac's terminals start login shells, and its users' aliases are in those files.
            (program, name, Vec::from_iter(cfg!(target_os = "macos").then(|| "-l".into())))
        }
    };
    let language = Language::of(&name)?;
    let mut shell = Command::new(program);
    shell.arg0(name).args(options).arg("-i");
    // Without job control, Ctrl+Z stops the shell with the agent. The script sees to that for the other two.
    shell.args(matches!(language, Language::Zsh | Language::Sh).then_some("+m"));
    Some((shell, language))
}

/// Leaves out the options with which a terminal has bash read a file of its own, which reads the user's only once.
fn lasting_options(mut options: Vec<String>) -> Vec<String> {
    options.retain(|option| option != "--posix");
    let is_for_once = |file: &str| file.to_lowercase().contains("integration") || !Path::new(file).is_file();
    let names_such_a_file = |pair: &[String]| ["--rcfile", "--init-file"].contains(&&*pair[0]) && is_for_once(&pair[1]);
    if let Some(at) = options.windows(2).position(names_such_a_file) {
        options.drain(at..at + 2);
    }
    options
}

fn program_of(shell: &Shell) -> PathBuf {
    process::executable(shell.pid).and_then(|link| link.canonicalize().ok()).unwrap_or(shell.name.clone().into())
}

fn replace_with(mut shell: Command, language: Language, request: Request) -> anyhow::Result<()> {
    folders::check_exists(&request.start.checks.folder)?;
    // The file has no name, so nothing is left of it if a start-up file never returns.
    let file = tempfile::tempfile().context("cannot make a temporary file; check TMPDIR")?;
    channel::write_request(&file, request)?;
    let step = script::step(&["script", "--own-shell", &path_for_children(&file)?.to_string_lossy()])?;
    let of_user = environment::of_user();
    // An agent that runs inside another's command is still that one's child.
    for (name, _) in environment::passed_on().filter(|(name, _)| !of_user.contains_key(name) && name != PARENT_VARIABLE)
    {
        shell.env_remove(name);
    }
    Err(program::replace_with(shell.args(["-c", &language.evaluate(&step)]).env(PANE_MARKER, "1")))
}

fn path_for_children(file: &File) -> io::Result<PathBuf> {
    fcntl_setfd(file, FdFlags::empty())?;
    Ok(format!("/dev/fd/{}", file.as_raw_fd()).into())
}

/// Fails if the agent's name is an alias or a function in `shell`, because sh would go round that.
fn check_has_no_alias(shell: &Shell, start: &Start) -> anyhow::Result<()> {
    let name = start.checks.agent.name();
    let ask = format!("{} {name}", if Language::of(&shell.name).is_some() { "type" } else { "which" });
    let mut command = Command::new(program_of(shell));
    // Only as a login shell does nu read its settings for a command.
    command.args((shell.name == "nu").then_some("-l"));
    command.arg0(&shell.name).args(["-i", "-c", &ask]).env("LC_ALL", "C").env(PANE_MARKER, "1");
    let said = subprocess::run_without_terminal(&mut command, START_UP_TIMEOUT).unwrap_or_default();
    let is_defined = |line: &str| {
        let mut words = line.split(|c: char| c.is_whitespace() || c == ':');
        line.contains(name) && words.any(|word| ["alias", "aliased", "function", "custom"].contains(&word))
    };
    ensure!(
        !said.lines().any(is_defined),
        "`{name}` is an alias or a function in {}, which pictl cannot run from here. In {}, type: {name} {}",
        shell.name,
        start.checks.folder,
        shell_line(&start.arguments),
    );
    Ok(())
}
