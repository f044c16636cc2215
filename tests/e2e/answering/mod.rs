//! Seeing a Pi's dialog, and answering it from outside its pane.

mod command;
mod neighbours;
mod races;
mod screens;
mod what_counts;

use crate::support::*;

/// Awaits the turn in which the model is given a tool's result that has `words`.
#[track_caller]
fn wait_tool_result(sandbox: &Sandbox, words: &str) {
    sandbox.model().wait_request(words, |request| request.texts("tool").iter().any(|text| text.contains(words)));
}
