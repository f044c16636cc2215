//! Has the shell in a tmux pane run a pictl command, which then has the environment that the user's own would.
//!
//! A start-up file may take its time and throw away what was typed. So the line is typed when the
//! shell's editor is reading, and again until it is seen to have run.

use std::time::Duration;

use anyhow::bail;
use pictl_os::process::{self, Process, Program, Table};
use pictl_protocol::ids::Pid;
use pictl_protocol::text::shell_line;
use pictl_tmux::{PaneDetails, Server};
use rustix::fs::{Mode, OFlags};
use rustix::process::getpgid;
use rustix::termios::{LocalModes, tcgetattr};

use crate::clock::Stopwatch;
use crate::program;

/// This variable is set in a pane that is made for a certain Pi, so that a shell hook resumes no other there.
pub const PANE_MARKER: &str = "PICTL_NEW_PANE";

const RETYPE_AFTER: Duration = Duration::from_secs(2);
/// Some shells have no line editor, and some are not known to be shells.
const TYPE_ANYWAY_AFTER: Duration = Duration::from_secs(6);
const SHELL_TIMEOUT: Duration = Duration::from_secs(30);

/// Types `pictl` with `arguments`, and returns once `has_run` says so.
pub fn run_pictl(
    server: &Server,
    pane: &PaneDetails,
    arguments: &[&str],
    mut has_run: impl FnMut() -> anyhow::Result<bool>,
) -> anyhow::Result<()> {
    let line = command_line(arguments)?;
    let waiting = Stopwatch::start();
    let mut since_typed: Option<Stopwatch> = None;
    while !has_run()? {
        if waiting.elapsed() > SHELL_TIMEOUT {
            bail!("the shell in its pane did not start it; type there: {line}");
        }
        let is_due = match &since_typed {
            Some(since_typed) => since_typed.elapsed() > RETYPE_AFTER && is_idle_shell(pane),
            None => waiting.elapsed() > TYPE_ANYWAY_AFTER || (is_editing(pane) || is_dash(pane)) && is_idle_shell(pane),
        };
        if is_due {
            server.type_line(&pane.id, &line)?;
            since_typed = Some(Stopwatch::start());
        }
        waiting.pause();
    }
    Ok(())
}

/// Whether a shell has the pane's keyboard, and is running nothing there.
///
/// A prompt may keep a helper, such as gitstatusd, and a start-up file may start another shell.
pub fn is_idle_shell(pane: &PaneDetails) -> bool {
    let Ok(table) = Table::read() else { return false };
    let foreground = process::foreground_group(pane.pid).unwrap_or(pane.pid);
    let is_shell = |pid| table.get(pid).is_some_and(|process| process.program == Program::Shell);
    if !is_shell(pane.pid) || !is_shell(foreground) {
        return false;
    }
    let children: Vec<_> = table.children(foreground).collect();
    if foreground == pane.pid && children.is_empty() {
        return true;
    }
    // A script is a shell too, and a shell may be waiting for its child. Neither is editing a line.
    let is_at_prompt = is_editing(pane) || foreground == pane.pid && is_dash(pane);
    is_at_prompt && children.iter().all(|child| is_helper(child, foreground, pane))
}

/// A helper is not the user's suspended job, nor an agent, nor something that reads the keyboard.
fn is_helper(child: &Process, foreground: Pid, pane: &PaneDetails) -> bool {
    let group = process::raw_pid(child.pid).and_then(|pid| getpgid(Some(pid)).ok());
    let reads_keyboard = group == process::raw_pid(foreground) && process::has_terminal_input(child.pid, &pane.tty);
    !child.suspended && !child.program.is_agent() && !reads_keyboard
}

/// The leading space keeps it out of the history.
fn command_line(arguments: &[&str]) -> anyhow::Result<String> {
    let mut argv = Vec::new();
    // The pane's shell has the tmux server's environment, not ours.
    if let Ok(home) = std::env::var("PICTL_HOME") {
        argv.extend(["env".into(), format!("PICTL_HOME={home}")]);
    }
    argv.push(program::own_path()?.to_string_lossy().into_owned());
    argv.extend(arguments.iter().map(|argument| argument.to_string()));
    Ok(format!(" {}", shell_line(&argv)))
}

/// dash, which is `sh` on Debian, has no line editor to wait for.
fn is_dash(pane: &PaneDetails) -> bool {
    process::executable(pane.pid)
        .and_then(|link| link.canonicalize().ok())
        .is_some_and(|program| program.ends_with("dash"))
}

/// A line editor takes the terminal out of canonical mode.
fn is_editing(pane: &PaneDetails) -> bool {
    let tty = rustix::fs::open(&pane.tty, OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK, Mode::empty());
    tty.and_then(tcgetattr).is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ICANON))
}
