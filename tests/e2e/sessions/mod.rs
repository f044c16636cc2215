//! Saved sessions.

mod claims;
mod clean;
mod in_pi;
mod listing;
mod of_opencode;
mod of_others;
mod resuming;
mod saved_tab;
mod words;

use std::path::Path;

use crate::support::*;

fn wait_on(pi: &Pi, session: &Path) {
    pi.wait_record("the session", |record| record["session_file"] == json!(session) && record["status"] == "waiting");
}

fn holding(sandbox: &Sandbox, session: &Path) -> fake::FakeBuilder {
    sandbox.fake().with(json!({"session_file": session}))
}

/// The values of `key` in what `pictl sessions --json ARGS` lists, which must pass over nothing.
#[track_caller]
fn listed(sandbox: &Sandbox, key: &str, args: &[&str]) -> Vec<String> {
    let output = sandbox.pictl([&["sessions", "--json"], args].concat());
    assert_eq!(output.stderr, "");
    output.json().as_array().unwrap().iter().map(|session| session[key].as_str().unwrap_or("-").into()).collect()
}

/// An agent that only prints its folder's name and its arguments.
fn echoing_agent(sandbox: &Sandbox, name: &str, version: &str) {
    let body = format!("if [ \"$1\" = --version ]; then echo {version}; else echo \"{name} in ${{PWD##*/}}: $*\"; fi");
    sandbox.script(format!("bin/{name}"), &body);
}
