//! Saved sessions.

mod claims;
mod clean;
mod in_pi;
mod listing;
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
