//! Stored data under faults: damaged files, mistakes in the settings, a full disk and a lack of descriptors.

mod damage;
mod released;
mod settings;
#[cfg(target_os = "linux")]
mod shortages;

use std::fs;
use std::path::PathBuf;

use crate::support::*;

const PROFILE: &str = "profiles/work/profile.json";
const HANDOFF: &str = "profiles/work/handoffs/3f2a9c11.json";
const ENTRY: &str = "restore/0123456789abcdef.json";
const MARKS: &str = "attention.json";

/// A home with one of each stored thing, and no daemon yet.
fn filled_home() -> Sandbox {
    let sandbox = Sandbox::bare();
    let state = sandbox.folder(sandbox.pictl_home().join("state"));
    let stored = [MARKS, "restore", "profiles"].map(|name| fixture("v1").join(name));
    sandbox.run(sandbox.command("cp").arg("-R").args(stored).arg(state)).success();
    sandbox
}

fn stored(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.pictl_home().join("state").join(name)
}

fn read_json(path: &std::path::Path) -> Value {
    fs::read_to_string(path).unwrap().parse().unwrap()
}

/// Awaits just so many problems. It uses only the live list, which itself reads no stored file again.
#[track_caller]
fn wait_problems(sandbox: &Sandbox, count: usize) -> String {
    let problems = wait_until("the problems", || sandbox.problems(), |problems| problems.len() == count);
    Value::from(problems).to_string()
}
