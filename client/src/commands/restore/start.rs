//! Turns an entry into a start that gives its agent no more than it had.

use anyhow::Context;
use pictl_agents::{Agent, reach};
use pictl_os::login;
use pictl_protocol::methods::restore::Restorable;
use pictl_protocol::record::Launch;
use pictl_protocol::restore::{HANDOVER_VARIABLE, Handover, Reach, RestoreEntry};
use pictl_protocol::text::{shell_line, shell_word};

use super::flags::{Decision, PlannedFlag};
use crate::launch::variables::Variables;
use crate::launch::{Purpose, Sandbox, Start};

/// `is_own_pane` says that pictl made the pane. One of the user's must stay open when the agent is closed.
pub fn start_of(found: &Restorable, flags: &[PlannedFlag], is_own_pane: bool) -> anyhow::Result<Start> {
    let entry = &found.entry;
    let cannot_start = || format!("this pictl cannot start {}; upgrade it", entry.kind());
    let agent = Agent::named(entry.kind().as_str()).with_context(cannot_start)?;
    let resumption = agent.driver().resumption(entry)?;
    let kept = flags.iter().filter(|flag| flag.decision == Decision::Keep).flat_map(|flag| flag.arguments.clone());
    let arguments = kept.chain(resumption.arguments).collect();
    let mut start = Start::new(agent, &entry.cwd, Purpose::Restore(found.key.clone()), arguments);
    start.checks.invocation = resumption.invocation;
    start.checks.release = resumption.release;
    start.keep_within(entry.reach.as_ref().map_or(&[], |reach| &reach.limits));
    start.checks.session.clone_from(&entry.session_id);
    start.checks.sandbox = entry.reach.as_ref().and_then(|reach| sandbox_of(reach, &start));
    start.variables = variables_of(entry, agent, start.variables);
    start.variables.last.extend(resumption.variables);
    let handover = serde_json::to_string(&handover(entry, agent, flags, is_own_pane))?;
    start.variables.last.insert(HANDOVER_VARIABLE.into(), Some(handover));
    Ok(start)
}

/// Of the caller's variables and the shell's, the agent gets those whose names it had.
fn variables_of(entry: &RestoreEntry, agent: Agent, callers: Variables) -> Variables {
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
        variables.last.extend(reach::switch(choice, value).map(|name| (name.into(), Some(value.clone()))));
    }
    variables.last.insert(agent.about().sessions_variable.into(), entry.session_dir.clone());
    variables
}

fn sandbox_of(Reach { wrappers, limits, .. }: &Reach, start: &Start) -> Option<Sandbox> {
    let name = start.checks.command_name();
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

fn handover(entry: &RestoreEntry, agent: Agent, flags: &[PlannedFlag], is_own_pane: bool) -> Handover {
    let may_go_without = |flag: &&PlannedFlag| match flag.decision {
        Decision::Keep | Decision::Undecided => false,
        Decision::DroppedByAnswer | Decision::DroppedBySetting => true,
        Decision::Secret | Decision::NotSafe => {
            entry.reach.is_none() || agent.about().flags.is_some_and(|known| known.only_loosens(&flag.name))
        }
    };
    let left_out = flags.iter().filter(|flag| flag.decision == Decision::Undecided);
    Handover {
        name: entry.name.clone().filter(|_| entry.is_named),
        from: entry.instance.clone(),
        tmux: entry.tmux.clone(),
        left_out: left_out.map(|flag| flag.arguments.clone()).collect(),
        dropped: flags.iter().filter(may_go_without).map(|flag| flag.name.clone()).collect(),
        reach: entry.reach.clone(),
        unfinished: entry.unfinished,
        launch: entry.launch.clone().map(|launch| Launch { made_pane: launch.made_pane && is_own_pane, ..launch }),
    }
}
