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

/// Presses `key` until the screen has `text`. Keys are ignored for a moment after a question has changed.
#[track_caller]
fn press_until(pane: &Pane, key: &str, text: &str) -> String {
    let press = || {
        let screen = pane.screen();
        if !screen.contains(text) {
            pane.press(&[key]);
        }
        // Only a pause ends that moment, for keys that go on coming are taken for typing in flight.
        wait_at_most_ms(400, || pane.screen().contains(text));
        pane.screen()
    };
    wait_until(text, press, |screen| screen.contains(text))
}

fn wait_at_most_ms(limit: u128, is_met: impl Fn() -> bool) {
    let start = std::time::Instant::now();
    wait_until("a pause or the condition", || is_met() || start.elapsed().as_millis() > limit, |done| *done);
}
