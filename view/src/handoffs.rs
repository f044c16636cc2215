//! What is said of a handoff beside its text, to a person and to a model alike.

use pictl_protocol::methods::profiles::Completed;
use pictl_protocol::profile::Handoff;

use crate::words::dollars;

/// A line for the agent's own task and one for the cost, as far as it has those.
pub fn facts(Handoff { work, cost, .. }: &Handoff) -> Vec<(&'static str, String)> {
    let work = work.as_ref().map(|work| ("Work", format!("the task {}, {}", work.name, work.state)));
    work.into_iter().chain(dollars(*cost).map(|cost| ("Cost", cost))).collect()
}

/// What came of completing a window. A handoff stays on the `host` of its profile.
pub fn completion(Completed { handoff, .. }: &Completed, host: Option<&str>) -> String {
    let there = host.map(|host| format!(" on {host}")).unwrap_or_default();
    match handoff {
        Some(listed) => format!("completed; read its handoff{there} with: pictl handoffs --show {}", listed.handoff.id),
        None => "completed; it had no message, so it leaves no handoff".into(),
    }
}
