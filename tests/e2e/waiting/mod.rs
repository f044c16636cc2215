//! Waits, time-outs and receipts, as a script uses them.

mod cycles;
mod hidden_work;
mod hosts;
mod many;
mod receipts;
mod restarts;
mod streams;
mod timeouts;

use crate::support::*;

/// A Pi in a pane, with its id.
fn start(sandbox: &Sandbox) -> (Pi, String) {
    let pi = sandbox.pi().with_probe().in_pane(&sandbox.tmux().window("work"));
    let id = pi.id();
    (pi, id)
}

/// The owner of the profile `work`, with its id.
fn start_owner(sandbox: &Sandbox) -> (Pi, String) {
    sandbox.pictl(["profile", "create", "work"]).success();
    let pi = sandbox.pi().with_probe().args(["--pictl-profile", "work"]).in_pane(&sandbox.tmux().window("work"));
    pi.wait_row("its role", |row| row["profile"]["role"] == "owner");
    let id = pi.id();
    (pi, id)
}

/// Awaits a time-out of `pictl wait` with that `waiting_on`, and returns the row that it printed.
#[track_caller]
fn wait_held_by(sandbox: &Sandbox, id: &str, cause: &str) -> Value {
    let time_out = || sandbox.pictl(["wait", id, "--timeout", "0.3", "--json"]).timed_out();
    wait_until(&format!("a wait that is held by {cause}"), time_out, |row| row["waiting_on"] == cause)
}

/// A tool call that runs until the test calls [`release_tool`].
fn held_tool() -> Reply {
    Reply::bash("until [ -e go ]; do sleep 0.05; done")
}

fn release_tool(sandbox: &Sandbox) {
    sandbox.write("home/app/go", "");
}
