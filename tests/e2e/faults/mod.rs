//! A fault stays where it is: what the daemon does with hung paths, no descriptors and clients that leave.

mod abandoned;
mod home;
mod paths;
mod shortages;
mod suspended;

use crate::support::*;

/// The parameters that name the sessions of the project `app`, with `more`.
fn in_app(sandbox: &Sandbox, mut more: Value) -> Value {
    more["cwd"] = json!(sandbox.folder("app"));
    more["agent_dir"] = json!(sandbox.agent_dir());
    more
}

#[track_caller]
fn message_of(outcome: Result<Value, Value>) -> String {
    outcome.unwrap_err()["message"].as_str().unwrap().into()
}
