//! What stands between a process and the terminal that it was started from: wrappers, and a sandbox.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "darwin.rs")]
mod kernel;

use pictl_protocol::ids::Pid;
use pictl_protocol::text::is_among;

pub use self::kernel::is_in_container;
use crate::process::{self, Process, Program};
use crate::shell::{self, Shell};
use crate::terminal;

/// Programs whose job is to confine another.
const SANDBOXES: &str = "bwrap firejail unshare nsjail minijail0 sandbox-exec landrun nono srt fence safehouse \
    setpriv systemd-run flatpak docker podman sudo doas";
/// Programs that only find or time another, and so do not count as wrappers.
const RUNNERS: &str = "npm npx pnpm pnpx yarn bunx volta mise asdf time caffeinate";
const INTERPRETERS: [&str; 6] = ["node", "bun", "deno", "python", "perl", "ruby"];

#[derive(Debug, Default)]
pub struct Enclosure {
    /// The programs and scripts that it runs under, the outermost first. An agent's own launcher is not among them.
    pub wrappers: Vec<String>,
    /// What the kernel keeps from it and not from its terminal, such as `network`. Empty if it has no sandbox.
    pub limits: Vec<String>,
}

impl Enclosure {
    pub fn of(process: &Process, is_agent: fn(Program) -> bool) -> Self {
        let above: Vec<_> = process.ancestors().into_iter().filter_map(process::find).collect();
        let is_interactive = |other: &&Process| Shell::of(other.pid).is_some_and(|shell| shell.is_interactive);
        // In a container, or after `su`, nothing may be seen above the user's shell.
        let outside = outside_among(&above, is_agent).or(above.last().filter(is_interactive));

        let terminal_of = |pid| terminal::control(pid).map(|control| control.terminal);
        let is_wrapper = |other: &&Process| {
            let has_own_terminal = terminal_of(other.pid).is_some_and(|its| Some(its) != terminal_of(process.pid));
            Some(*other) != outside && !is_interactive(other) && (!has_own_terminal || is_sandbox_process(other))
        };
        let mut wrappers: Vec<_> = above.iter().take_while(is_wrapper).filter_map(|other| name_of(other.pid)).collect();
        wrappers.retain(|name| !is_agent(Program::named(name.as_bytes())) && !is_among(name, RUNNERS));
        wrappers.reverse();
        wrappers.dedup();
        Self { wrappers, limits: kernel::limits(process.pid, outside.map(|outside| outside.pid)) }
    }
}

pub fn is_sandbox(program: &str) -> bool {
    is_among(program, SANDBOXES)
}

/// What provides the terminal, as tmux, sshd and a terminal's window do. None of those has one itself.
///
/// Nor has a program such as `make` in an agent's command, so the search begins above the outermost part of a command.
fn outside_among(above: &[Process], is_agent: fn(Program) -> bool) -> Option<&Process> {
    let is_part_of_a_command = |process: &Process| {
        terminal::control(process.pid).is_some() || is_agent(process.program) || is_sandbox_process(process)
    };
    let below_tmux = above.iter().take_while(|process| process.program != Program::Tmux).enumerate();
    let outermost = below_tmux.filter(|(_, process)| is_part_of_a_command(process)).last();
    above.iter().skip(outermost.map_or(0, |(at, _)| at + 1)).find(|process| Shell::of(process.pid).is_none())
}

fn is_sandbox_process(process: &Process) -> bool {
    name_of(process.pid).is_some_and(|name| is_sandbox(&name))
}

/// What a person calls a process: its script, else its program. A bare `sh -c` has no name.
fn name_of(pid: Pid) -> Option<String> {
    let arguments = process::arguments(pid);
    let (program, rest) = arguments.split_first()?;
    // A program may have put a title of several words in place of its name.
    let program = shell::file_name(program).split(' ').next()?;
    let runs_scripts = Shell::of(pid).is_some() || INTERPRETERS.iter().any(|name| program.starts_with(name));
    match shell::script(rest).filter(|_| runs_scripts) {
        _ if runs_scripts && shell::runs_command(rest) => None,
        Some(script) => Some(shell::file_name(script).into()),
        None => Some(program.into()),
    }
}
