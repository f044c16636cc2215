//! What has happened while the user was away: the history, deaths, and costs.

mod costs;
mod deaths;
mod events;
mod other_agents;
mod stored;

use crate::attention::record_notifications;
use crate::support::*;

/// What one reply of the scripted model costs.
const REPLY: f64 = 0.012;
/// The request for a label would add to the costs.
const NO_LABELS: &str = "[naming]\nenabled = false\n";

/// Oldest first.
fn history(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.pictl(["history", "--json"]).json().as_array().unwrap().iter().rev().cloned().collect()
}

/// Such as `died mid-run: one`, oldest first.
fn events(sandbox: &Sandbox) -> Vec<String> {
    let words = |entry: &Value| {
        let when = if entry["mid_run"] == true { " mid-run" } else { "" };
        format!("{}{when}: {}", entry["event"].as_str().unwrap(), entry["name"].as_str().unwrap())
    };
    history(sandbox).iter().map(words).collect()
}

#[track_caller]
fn wait_events(sandbox: &Sandbox, wanted: &[&str]) {
    assert_eq!(wait_until("the history", || events(sandbox), |events| events.len() >= wanted.len()), wanted);
}

fn costs(sandbox: &Sandbox) -> Vec<f64> {
    history(sandbox).iter().map(|entry| entry["cost"].as_f64().unwrap()).collect()
}

fn named_pi(sandbox: &Sandbox, name: &str) -> Pi {
    sandbox.pi().args(["--name", name]).in_pane(&sandbox.tmux().window("work"))
}

/// A Pi whose run goes on until it is ended.
fn busy_pi(sandbox: &Sandbox, name: &str) -> Pi {
    let pi = named_pi(sandbox, name);
    let prompt = format!("work, {name}");
    sandbox.model().on(&prompt, [Reply::bash("sleep 600")]);
    pi.submit(&prompt);
    pi.wait_state("running/tool");
    pi
}
