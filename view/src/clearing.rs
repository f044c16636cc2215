//! Clearing a task away, with a question for each thing that would be lost.

use pictl_protocol::methods::tasks::{Clearing, CloseTask, ClosedTask, ListTasks};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::{KEPT_DAYS, TaskState};
use pictl_protocol::text::shell_word;

use crate::consent::{self, Consent};
use crate::{Calls, receipts};

/// A clearing that has passed the checks.
pub struct Plan {
    request: CloseTask,
    pub found: ClosedTask,
    /// Each needs a yes, and has a name for that.
    pub consents: Vec<(&'static str, Consent)>,
}

impl Plan {
    /// With `asks_to_force`, an agent that is busy is one more question, and no refusal.
    pub async fn of(daemon: &dyn Calls, request: CloseTask, asks_to_force: bool) -> Result<Self, Error> {
        let (mut request, mut consents) = (CloseTask { dry_run: true, ..request }, Vec::new());
        let found = match daemon.call(request.clone()).await {
            Err(error) if asks_to_force && error.kind() == ErrorKind::Busy => {
                request.force = true;
                let found = daemon.call(request.clone()).await?;
                let dropped: Vec<_> = found.agents.iter().flat_map(|agent| agent.dropped.clone()).collect();
                consents.push(("force", consent::end_while_busy("close", &dropped)));
                found
            }
            found => found?,
        };
        consents
            .extend((!found.users_own.is_empty()).then(|| ("delete_own", consent::delete_users_own(&found.users_own))));
        consents
            .extend((!found.ignored.is_empty()).then(|| ("delete_ignored", consent::delete_ignored(&found.ignored))));
        // A name could mean another task by the time that the questions are answered.
        request.target = (&found.id).into();
        (request.delete_ignored, request.delete_users_own) = (found.ignored.clone(), !found.users_own.is_empty());
        Ok(Self { request, found, consents })
    }

    /// Each task that has landed, with its plan. One that has anything of the user's own is never cleared with others.
    pub async fn for_landed(daemon: &dyn Calls, list: ListTasks) -> Result<Vec<(String, Result<Self, Error>)>, Error> {
        let mut plans = Vec::new();
        for task in daemon.call(list).await?.tasks.into_iter().filter(|task| task.work.state == TaskState::Landed) {
            let request = CloseTask { target: (&task.work.id).into(), how: Clearing::Landed, ..CloseTask::default() };
            let plan = Self::of(daemon, request, false).await.and_then(|plan| match &plan.found.users_own[..] {
                [] => Ok(plan),
                own => {
                    let message = format!(
                        "pictl did not make {}; `pictl land {}` asks",
                        own.join(" or "),
                        shell_word(&task.work.name)
                    );
                    Err(Error::new(ErrorKind::Refused, message))
                }
            });
            plans.push((task.work.name, plan));
        }
        Ok(plans)
    }

    /// Call it once all of the consents have been given.
    pub async fn carry_out(self, daemon: &dyn Calls) -> Result<ClosedTask, Error> {
        daemon.call(CloseTask { dry_run: false, ..self.request }).await
    }
}

/// One question for the ignored files of all the plans.
pub fn consent_for_all(plans: &[(String, Result<Plan, Error>)]) -> Option<Consent> {
    let ignored: Vec<_> = plans.iter().flat_map(|(_, plan)| plan).flat_map(|plan| &plan.found.ignored).collect();
    (!ignored.is_empty()).then(|| consent::delete_ignored(ignored))
}

/// What has been done, and then any further lines.
pub fn report(closed: &ClosedTask, how: Clearing) -> Result<Vec<String>, Error> {
    closed.error.clone().map_or(Ok(()), Err)?;
    let name = &closed.name;
    let mut lines = vec![match how {
        Clearing::Worktree => format!("Removed the worktree of {name}."),
        Clearing::Landed => format!("Cleared {name} away."),
        Clearing::Discard => {
            format!("Discarded {name}. For {KEPT_DAYS} days, `pictl resume {}` brings it back.", shell_word(name))
        }
    }];
    lines.extend(
        closed.earlier.as_ref().map(|id| format!("For the one that was discarded before it, run: pictl resume {id}")),
    );
    lines.extend(closed.moved.iter().map(|path| format!("Moved a saved conversation to {path}.")));
    for dropped in closed.agents.iter().map(|agent| &agent.dropped).filter(|dropped| !dropped.is_empty()) {
        lines.push(format!("Dropped {}:", receipts::unsent(dropped)));
        lines.extend(receipts::quoted(dropped));
    }
    Ok(lines)
}
