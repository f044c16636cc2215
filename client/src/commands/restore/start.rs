//! Turns an entry into a start that gives its agent no more than it had.

use std::path::Path;

use anyhow::Context;
use pictl_os::login;
use pictl_protocol::methods::restore::Restorable;
use pictl_protocol::record::Launch;
use pictl_protocol::restore::{HANDOVER_VARIABLE, Handover, Reach, RestoreEntry};
use pictl_protocol::text::{shell_line, shell_word};

use super::flags::{Decision, PlannedFlag};
use crate::agents::{self, OtherAgent};
use crate::launch::variables::Variables;
use crate::launch::{Program, Purpose, Sandbox, Start};

/// `is_own_pane` says that pictl made the pane. One of the user's must stay open when the agent is closed.
pub fn start_of(found: &Restorable, flags: &[PlannedFlag], is_own_pane: bool) -> anyhow::Result<Start> {
    let entry = &found.entry;
    let cannot_start = |kind| format!("this pictl cannot start {kind}; upgrade it");
    let agent = entry.other_agent().map(|kind| OtherAgent::of(kind).with_context(|| cannot_start(kind))).transpose()?;
    let kept = flags.iter().filter(|flag| flag.decision == Decision::Keep).flat_map(|flag| flag.arguments.clone());
    let arguments = kept.chain(session_arguments(entry, agent)?).collect();

    let mut start = Start::new(agent, &entry.cwd, Purpose::Restore(found.key.clone()), arguments);
    start.checks.program = if agent.is_none() { pi_program(entry) } else { Program::ByName };
    start.checks.sandbox = entry.reach.as_ref().and_then(|reach| sandbox_of(reach, &start));
    start.variables = variables_of(entry, agent, start.variables);
    let handover = serde_json::to_string(&handover(entry, agent, flags, is_own_pane))?;
    start.variables.last.insert(HANDOVER_VARIABLE.into(), Some(handover));
    Ok(start)
}

fn session_arguments(entry: &RestoreEntry, agent: Option<OtherAgent>) -> anyhow::Result<Vec<String>> {
    let Some(agent) = agent else { return Ok(vec!["--session".into(), entry.session_file.clone()]) };
    let session =
        entry.session_id.as_ref().context("its entry names no session; drop it with: pictl restore --forget")?;
    // Joined to its option, no id can be taken for a flag.
    Ok(vec![format!("{}={session}", agent.resume_option())])
}

/// Of the caller's variables and the shell's, the agent gets those whose names it had.
fn variables_of(entry: &RestoreEntry, agent: Option<OtherAgent>, callers: Variables) -> Variables {
    let mut variables = match &entry.reach {
        Some(reach) => {
            let mut only = reach.variables.clone();
            // A wrapper may need a login's variables, and keep them from the agent.
            if !reach.wrappers.is_empty() || !reach.limits.is_empty() {
                only.extend(login::variables().filter_map(|(name, _)| name.into_string().ok()));
            }
            Variables { are_complete: false, only: Some(only), ..callers }
        }
        None => Variables::none(),
    };
    for (choice, value) in entry.reach.iter().flat_map(|reach| &reach.choices) {
        variables.last.extend(agents::reach::switch(choice, value).map(|name| (name.into(), Some(value.clone()))));
    }
    let sessions = agent.map_or("PI_CODING_AGENT_SESSION_DIR", OtherAgent::sessions_variable);
    variables.last.insert(sessions.into(), entry.session_dir.clone());
    if agent.is_none() {
        let is_usual = std::env::home_dir().is_some_and(|home| home.join(".pi/agent") == Path::new(&entry.agent_dir));
        variables.last.insert("PI_CODING_AGENT_DIR".into(), Some(entry.agent_dir.clone()).filter(|_| !is_usual));
    }
    variables
}

fn sandbox_of(Reach { wrappers, limits, .. }: &Reach, start: &Start) -> Option<Sandbox> {
    let name = start.checks.name();
    let (around, to_type) = match wrappers.first() {
        Some(wrapper) => (format!("under `{wrapper}`"), format!("{} … {name}", shell_word(wrapper))),
        None => (format!("that limited its {}", limits.first()?.split(' ').next()?), format!("… {name}")),
    };
    let refusal = format!(
        "it ran in a sandbox {around}, and your shell's `{name}` leads into none, so it was not started. \
        Start it as you did before: cd {} && {to_type} {}",
        shell_word(&start.checks.folder),
        shell_line(&start.arguments),
    );
    (!limits.is_empty()).then(|| Sandbox { wrappers: wrappers.clone(), limits: limits.clone(), refusal })
}

/// An installed Pi goes through `pi`, which leads to the current release and may set it up.
fn pi_program(entry: &RestoreEntry) -> Program {
    let still_exists = !entry.command.is_empty() && entry.command.iter().all(|part| Path::new(part).is_file());
    let is_own_build = still_exists && !entry.command.last().is_some_and(|program| is_installed(Path::new(program)));
    // Pi's own installer puts its launcher here, which the shell in a new pane may not have on its PATH.
    let managed = Path::new(&entry.agent_dir).join("bin/pi");
    if is_own_build {
        Program::Exactly(entry.command.clone())
    } else if managed.is_file() {
        Program::ByNameOr(vec![managed.to_string_lossy().into_owned()])
    } else if still_exists {
        Program::ByNameOr(entry.command.clone())
    } else {
        Program::ByName
    }
}

/// False of a checkout's script, and of a program that was given another name.
fn is_installed(program: &Path) -> bool {
    program.ends_with("pi") || program.iter().any(|part| part == "pi-coding-agent")
}

fn handover(entry: &RestoreEntry, agent: Option<OtherAgent>, flags: &[PlannedFlag], is_own_pane: bool) -> Handover {
    let may_go_without = |flag: &&PlannedFlag| match flag.decision {
        Decision::Keep | Decision::Undecided => false,
        Decision::DroppedByAnswer | Decision::DroppedBySetting => true,
        Decision::Secret | Decision::NotSafe => {
            entry.reach.is_none() || agent.is_some_and(|agent| agents::flags::only_loosens(agent, &flag.name))
        }
    };
    let left_out = flags.iter().filter(|flag| flag.decision == Decision::Undecided);
    Handover {
        from: entry.instance.clone(),
        tmux: entry.tmux.clone(),
        left_out: left_out.map(|flag| flag.arguments.clone()).collect(),
        dropped: flags.iter().filter(may_go_without).map(|flag| flag.name.clone()).collect(),
        reach: entry.reach.clone(),
        unfinished: entry.unfinished,
        launch: entry.launch.clone().map(|launch| Launch { made_pane: launch.made_pane && is_own_pane, ..launch }),
    }
}
