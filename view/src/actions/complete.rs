//! Completing a profile's window, which then leaves a handoff.

use pictl_protocol::ids::ProfileWindowId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Close;
use pictl_protocol::methods::profiles::Complete;
use pictl_protocol::profile::{Membership, Role};
use pictl_protocol::record::Mode;

use super::close::{add_dropped, plan};
use super::run::{Report, Run, ask_first};
use super::{Action, Command};
use crate::handoffs;

pub const COMPLETE: Action = Action {
    is_for: |row| window_to_complete(row).is_ok(),
    progress: Some("writing its handoff…"),
    may_ask: true,
    adapt: |offer, row| ask_first(offer, row, "y has it write its handoff, and closes it"),
    run: Some(|run| Box::pin(complete(run))),
    ..Action::new("complete", Command::Complete)
};

/// The row's profile and its window, or why it cannot be completed.
pub fn window_to_complete(row: &Instance) -> Result<(&str, &ProfileWindowId), &'static str> {
    let Some(Membership { name, role, window, .. }) = &row.profile else { return Err("that agent is in no profile") };
    let window = window.as_ref().ok_or("that is the profile's main conversation, not a window")?;
    if *role == Role::Agent || row.mode.is_some_and(Mode::ends_by_itself) {
        return Err("that Pi leaves its handoff by itself, once it has answered");
    }
    Ok((name, window))
}

async fn complete(run: &mut Run<'_>) -> Report {
    run.check_chosen()?;
    let mut close = Close { targets: vec![run.row.id.to_string()], dry_run: true, ..Close::default() };
    plan(run, &mut close, "complete").await?;
    let completed = run.daemon.call(Complete { target: run.target(), force: close.force }).await?;
    let mut lines = vec![handoffs::completion(&completed, run.row.host.as_deref())];
    add_dropped(&mut lines, &completed.dropped);
    Ok(lines)
}
