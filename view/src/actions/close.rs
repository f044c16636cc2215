//! Closing an agent, with a further question for each thing that would be lost.

use pictl_protocol::agent::Verb;
use pictl_protocol::methods::instances::{Close, Closed, UnsentText};
use pictl_protocol::rpc::ErrorKind;

use super::run::{Report, Run, Stop, ask_first};
use super::{Action, Command};
use crate::{consent, receipts};

pub const CLOSE: Action = Action {
    label: "close it",
    verb: Some(Verb::Close),
    progress: Some("closing…"),
    may_ask: true,
    is_guarded: false,
    adapt: |offer, row| ask_first(offer, row, "y closes it; w removes its worktree too"),
    run: Some(|run| Box::pin(close(run))),
    ..Action::new("close", Command::Close)
};

async fn close(run: &mut Run<'_>) -> Report {
    let choice = run.answer("close").unwrap_or_default().trim();
    let worktree = choice.eq_ignore_ascii_case("w");
    if !worktree && !consent::is_yes(choice) {
        return Err(Stop::Declined);
    }
    let mut request = Close { targets: vec![run.row.id.to_string()], worktree, dry_run: true, ..Close::default() };
    let plans = plan(run, &mut request, "close").await?;
    request.delete_ignored = plans.into_iter().flat_map(|plan| plan.ignored).collect();
    if !request.delete_ignored.is_empty() {
        run.confirm("delete_ignored", consent::delete_ignored(&request.delete_ignored))?;
    }

    let mut lines = vec![String::from(if worktree { "closed, and its worktree removed" } else { "closed" })];
    for outcome in run.daemon.call(Close { dry_run: false, ..request }).await? {
        outcome.error.map_or(Ok(()), Err)?;
        add_dropped(&mut lines, &outcome.dropped);
    }
    Ok(lines)
}

/// Makes the dry run `request`. If the agent is busy, the person is asked, and a yes sets its `force`.
pub(super) async fn plan(run: &mut Run<'_>, request: &mut Close, verb: &str) -> Result<Vec<Closed>, Stop> {
    let mut plans = run.daemon.call(request.clone()).await;
    if plans.as_ref().is_err_and(|error| error.kind() == ErrorKind::Busy) {
        request.force = true;
        plans = run.daemon.call(request.clone()).await;
    }
    let plans = plans?;
    if request.force {
        let dropped: Vec<_> = plans.iter().flat_map(|plan| plan.dropped.clone()).collect();
        run.confirm("force", consent::end_while_busy(verb, &dropped))?;
    }
    Ok(plans)
}

/// Adds the text that has ended with an agent to a report.
pub(super) fn add_dropped(lines: &mut Vec<String>, dropped: &[UnsentText]) {
    if !dropped.is_empty() {
        lines[0] += &format!("; dropped {}", receipts::unsent(dropped));
        lines.extend(receipts::quoted(dropped));
    }
}
