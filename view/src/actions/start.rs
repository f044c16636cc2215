//! Starting another agent, beside a row or in the caller's folder.

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::actions::{Offer, Performer};
use pictl_protocol::rpc::Method;
use serde::{Deserialize, Serialize};

use super::Action;
use super::run::{Report, Run, ask, done};
use crate::words::tilde;

pub const NEW: Action = Action {
    by: Performer::Pictl,
    needs_row: false,
    is_guarded: false,
    progress: Some("starting…"),
    adapt: beside,
    run: Some(|run| Box::pin(start(run))),
    ..Action::new("new", "ctrl+a", "start another Pi beside it, or in a worktree")
};

/// What `pictl new` does. `pictl act` answers this request itself, and the daemon never sees it.
#[derive(Default, Serialize, Deserialize)]
pub struct StartAgent {
    /// The task to resume. With it, nothing else counts.
    pub task: Option<String>,
    pub prompt: Option<String>,
    pub branch: Option<String>,
    pub base: Option<String>,
    pub folder: Option<String>,
    pub host: Option<String>,
    pub name: Option<String>,
    pub agent: Option<String>,
    /// The folder only names the repository, and nothing is taken of the task that is in it.
    pub stands_alone: bool,
}

#[derive(Serialize, Deserialize)]
pub struct StartedAgent {
    pub notes: Vec<String>,
}

impl Method for StartAgent {
    const NAME: &str = "new";
    type Output = StartedAgent;
}

/// The place is part of the offer, so the start does not depend on the row staying.
fn beside(offer: &mut Offer, row: &Instance) {
    let known = [("host", &row.host), ("beside", &row.cwd)];
    offer.asking.answers.extend(known.into_iter().filter_map(|(name, value)| Some((name.into(), value.clone()?))));
    // The selected agent's own worktree is not where it starts.
    let folder = row.repo.clone().or_else(|| row.cwd.as_deref().map(tilde)).unwrap_or_else(|| "this folder".into());
    let host = row.host.as_ref().map(|host| format!("{host}:")).unwrap_or_default();
    let which = if row.repo.is_some() { "off the default branch" } else { "of its own" };
    offer.asking.asks = vec![
        ask("new Pi", "prompt", &format!("a first prompt for a Pi in {host}{folder}")),
        ask("branch", "branch", &format!("for a worktree {which}; leave it empty for none")),
    ];
}

async fn start(run: &mut Run<'_>) -> Report {
    let answer = |name| run.answer(name).map(|answer| answer.trim().to_owned());
    let beside = run.answer("beside").map(String::from);
    let request = StartAgent {
        task: None,
        prompt: answer("prompt"),
        branch: answer("branch"),
        base: answer("base"),
        host: answer("host"),
        name: answer("name"),
        agent: answer("agent"),
        stands_alone: beside.is_some(),
        folder: beside.or_else(|| answer("folder")),
    };
    let StartedAgent { notes } = run.daemon.call(request).await?;
    done([vec!["started".into()], notes].concat().join("; "))
}
