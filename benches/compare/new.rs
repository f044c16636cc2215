//! `pictl new`, beside starting Pi in a tmux window by hand. Both end when the row says that Pi is ready.

use std::time::Instant;

use crate::measure::{interleave, ms_since, report};
use crate::support::*;

pub fn run() {
    let sandbox = Sandbox::new();
    sandbox.model();
    let tmux = sandbox.tmux();
    tmux.window("work");
    let start = |program: &str, args: &[&str]| {
        let mut changes = sandbox.connect();
        changes.subscribe();
        let began = Instant::now();
        let output = sandbox.command(program).args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let rows = changes.updates_until(is_ready);
        let took = ms_since(began);

        let id = rows.iter().find(|row| is_ready(row)).unwrap()["id"].as_str().unwrap();
        sandbox.pictl(["close", id]).success();
        sandbox.wait_rows(0);
        took
    };
    let mut ours = || start("pictl", &["new"]);
    let mut by_hand = || start("tmux", &["new-window", "-d", "-t", "work", "pi"]);
    let [ours, by_hand] = interleave(21, [&mut ours, &mut by_hand]);
    report("`pictl new` to a ready Pi", "ms", ours.median(), ("`tmux new-window pi`", by_hand.median()), Some(1.2));
}

fn is_ready(row: &Value) -> bool {
    state(row) == "waiting/editor" && row["session_id"].is_string()
}
