//! What all the ways to start an agent share: the user's shell, and the caller's variables.

mod aliases;
mod questions;
mod variables;

use std::collections::BTreeMap;
use std::fs;

use crate::restore::{SHELLS, use_shell};
use crate::support::*;

/// What a stand-in for Pi was started with.
#[derive(Debug)]
struct Started {
    arguments: String,
    variables: BTreeMap<String, Vec<u8>>,
}

/// Puts a stand-in for Pi on PATH, which notes what it was started with and ends. A `pictl new` then fails.
fn note_starts(sandbox: &Sandbox) {
    sandbox
        .script("bin/pi", r#"env -0 >"$HOME/variables"; echo "$*" >"$HOME/draft"; mv "$HOME/draft" "$HOME/started""#);
}

#[track_caller]
fn take_start(sandbox: &Sandbox) -> Started {
    let arguments = eventually("a start", || fs::read_to_string(sandbox.path("home/started")));
    fs::remove_file(sandbox.path("home/started")).unwrap();
    let variable = |text: &[u8]| {
        let equals = text.iter().position(|&byte| byte == b'=')?;
        Some((String::from_utf8_lossy(&text[..equals]).into(), text[equals + 1..].into()))
    };
    let variables = fs::read(sandbox.path("home/variables")).unwrap();
    Started {
        arguments: arguments.trim().into(),
        variables: variables.split(|&byte| byte == 0).filter_map(variable).collect(),
    }
}

impl Started {
    /// `-` for one that is unset.
    fn values<const N: usize>(&self, names: [&str; N]) -> [String; N] {
        names.map(|name| self.variables.get(name).map_or("-".into(), |value| String::from_utf8_lossy(value).into()))
    }
}

/// A pane with the shell of [`use_shell`], at its prompt.
fn pane_with(sandbox: &Sandbox, shell: &str, rc: &str) -> Pane {
    let prompt = if shell == "fish" { "function fish_prompt; echo 'ready> '; end" } else { "PS1='ready> '" };
    use_shell(sandbox, shell, &format!("{rc}\n{prompt}\n"));
    let tmux = sandbox.tmux();
    let pane = tmux.pane(&tmux.run(["new-session", "-dP", "-F", "#{pane_id}", "-s", "work"]));
    pane.wait_screen("ready>");
    pane
}
