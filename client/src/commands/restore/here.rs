//! Starting an entry in this very terminal.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Context;
use pictl_protocol::agent::AgentKind;
use pictl_protocol::methods::restore::{Restorable, TakeEntry};
use pictl_protocol::record::Launch;
use pictl_protocol::restore::{HANDOVER_VARIABLE, Handover, RestoreEntry};
use pictl_protocol::text::sanitize;
use rustix::termios::{QueueSelector, tcflush};

use super::flags::{Decision, FlagRules, PlannedFlag};
use super::{report, rex, typing};
use crate::actions::shell::PANE_MARKER;
use crate::agents::OtherAgent;
use crate::daemon::{CALL_TIMEOUT, Daemon, NOT_ANSWERING};
use crate::{pi, program, view};

/// Becomes the entry's Pi, and so returns only a failure.
pub fn start(key: &str, may_ask: bool) -> anyhow::Result<()> {
    if key == rex::RECORD_KEY {
        return rex::start_from_record();
    }
    let mut daemon = Daemon::connect()?;
    let mut rules = FlagRules::load()?;
    // The questions come first, because a claim does not last.
    if may_ask {
        let found = typing::read_entry(&mut daemon, key)?;
        rules.ask(&found.entry, &report::title(&found))?;
    }
    let taken = daemon.call_across_restarts(&TakeEntry { key: key.into() }, Some(Instant::now() + CALL_TIMEOUT))?;
    let Restorable { entry, .. } = taken.context(NOT_ANSWERING)?;
    let flags = rules.plan(&entry);
    for line in report::describe_flags(&flags) {
        view::note(&format!("pictl: restoring {}", sanitize(&line)));
    }

    let kept = flags.iter().filter(|flag| flag.decision == Decision::Keep).flat_map(|flag| &flag.arguments);
    let mut command = match entry.other_agent() {
        Some(kind) => other_agent_command(kind, &entry, kept)?,
        None => pi_command(&entry, kept)?,
    };
    command.env(HANDOVER_VARIABLE, serde_json::to_string(&handover(&entry, &flags))?).env_remove(PANE_MARKER);
    // If the line was typed twice, the second must not become a prompt.
    let _ = tcflush(std::io::stdin(), QueueSelector::IFlush);
    Err(program::replace_with(&mut command))
}

fn pi_command<'a>(entry: &RestoreEntry, flags: impl Iterator<Item = &'a String>) -> anyhow::Result<Command> {
    let invocation = launcher(entry);
    let mut command = pi::command_in(&invocation[0], &entry.cwd)?;
    command.args(&invocation[1..]).args(flags).args(["--session", &entry.session_file]);
    if pi::agent_dir()? != Path::new(&entry.agent_dir) {
        command.env("PI_CODING_AGENT_DIR", &entry.agent_dir);
    }
    command.envs(entry.session_dir.iter().map(|folder| ("PI_CODING_AGENT_SESSION_DIR", folder)));
    Ok(command)
}

fn other_agent_command<'a>(
    kind: &AgentKind,
    entry: &RestoreEntry,
    flags: impl Iterator<Item = &'a String>,
) -> anyhow::Result<Command> {
    let agent = OtherAgent::of(kind).with_context(|| format!("this pictl cannot start {kind}; upgrade it"))?;
    let session =
        entry.session_id.as_ref().context("its entry names no session; drop it with: pictl restore --forget")?;
    let mut command = pi::command_in(agent.name(), &entry.cwd)?;
    // Joined to its option, no id can be taken for a flag.
    command.args(flags).arg(format!("{}={session}", agent.resume_option()));
    command.envs(entry.session_dir.iter().map(|folder| (agent.sessions_variable(), folder)));
    Ok(command)
}

/// What starts Pi. An installed one goes through `pi`, which leads to the current release and may set it up.
fn launcher(entry: &RestoreEntry) -> Vec<String> {
    let still_exists = !entry.command.is_empty() && entry.command.iter().all(|part| Path::new(part).is_file());
    let is_own_build = still_exists && !entry.command.last().is_some_and(|program| is_installed(Path::new(program)));
    // Pi's own installer puts its launcher here, which the shell in a new pane may not have on its PATH.
    let managed = Path::new(&entry.agent_dir).join("bin/pi");
    if is_own_build {
        entry.command.clone()
    } else if which::which("pi").is_ok() {
        vec!["pi".into()]
    } else if managed.is_file() {
        vec![managed.to_string_lossy().into_owned()]
    } else if still_exists {
        entry.command.clone()
    } else {
        vec!["pi".into()]
    }
}

/// False of a checkout's script, and of a program that was given another name.
fn is_installed(program: &Path) -> bool {
    program.ends_with("pi") || program.iter().any(|part| part == "pi-coding-agent")
}

fn handover(entry: &RestoreEntry, flags: &[PlannedFlag]) -> Handover {
    let not_given = flags.iter().filter(|flag| flag.decision != Decision::Keep);
    let (left_out, dropped): (Vec<_>, Vec<_>) = not_given.partition(|flag| flag.decision == Decision::Undecided);
    Handover {
        from: entry.instance.clone(),
        tmux: entry.tmux.clone(),
        left_out: left_out.iter().map(|flag| flag.arguments.clone()).collect(),
        dropped: dropped.iter().map(|flag| flag.name.clone()).collect(),
        launch: entry.launch.clone().map(in_this_pane),
    }
}

/// A Pi may come back in a pane of the user's, which must stay open when that Pi is closed.
fn in_this_pane(launch: Launch) -> Launch {
    let is_made_by_pictl = std::env::var_os(PANE_MARKER).is_some();
    Launch { made_pane: launch.made_pane && is_made_by_pictl, ..launch }
}
