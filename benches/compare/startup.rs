//! What the extension adds to Pi's start: from spawn to the first RPC answer.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use crate::measure::{interleave, ms_since, report};
use crate::support::*;

pub fn run() {
    let ours = Sandbox::bare();
    let empty = Sandbox::bare();
    ours.setup();
    ours.pictl(["daemon", "start"]).success();
    empty.write(empty.agent_dir().join("extensions/empty/index.ts"), "export default function (): void {}");
    for (name, rounds, is_cold, target) in [("cold", 20, true, Some(1.15)), ("cached", 60, false, Some(1.04))] {
        let [with, without] = interleave(rounds, [&mut || start(&ours, is_cold), &mut || start(&empty, is_cold)]);
        report(&format!("Pi start-up, {name}"), "ms", with.median(), ("an empty extension", without.median()), target);
    }
}

fn start(sandbox: &Sandbox, is_cold: bool) -> f64 {
    sandbox.model();
    if is_cold {
        fs::remove_dir_all(sandbox.path("tmp/jiti")).unwrap();
    }
    let began = Instant::now();
    let mut pi =
        sandbox.command("pi").args(["--mode", "rpc"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    pi.stdin.as_mut().unwrap().write_all(b"{\"type\":\"get_state\"}\n").unwrap();
    let mut lines = BufReader::new(pi.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("\"response\"")));
    let took = ms_since(began);
    pi.wait().unwrap();
    took
}
