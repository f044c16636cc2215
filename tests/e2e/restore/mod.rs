//! Restore entries, `pictl restore` and the shell hooks.

mod entries;
mod flags;
mod interrupted;
mod layouts;
mod placing;
mod reach;
mod rex;
mod shells;

use std::fs;
use std::path::PathBuf;

use crate::support::*;

pub const SHELLS: [&str; 3] = ["bash", "zsh", "fish"];

fn entry_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = fs::read_dir(sandbox.pictl_home().join("state/restore")).into_iter().flatten().flatten();
    files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect()
}

/// The entry that `pi` has written, once it has its place. Needs no daemon.
fn wait_entry(sandbox: &Sandbox, pi: &Pi) -> Value {
    let record = pi.record();
    let is_current = |entry: &Value| entry["session_file"] == record["session_file"] && entry["tmux"].is_object();
    eventually("an entry", || {
        let entries = entry_files(sandbox).into_iter().filter_map(|path| fs::read_to_string(path).ok()?.parse().ok());
        // After a change of session, the old entry goes only once the new one is safely on disk.
        match &entries.filter(|entry: &Value| entry["instance"] == record["id"]).collect::<Vec<_>>()[..] {
            [only] if is_current(only) => Ok(only.clone()),
            others => Err(json!(others)),
        }
    })
}

/// A Pi that has had one prompt, and has written its entry.
fn start_and_prompt(sandbox: &Sandbox, pane: &Pane, args: &[&str]) -> (Pi, Value) {
    let pi = sandbox.pi().args(args).args(["hello"]).in_pane(pane);
    pi.wait_state("finished");
    pi.wait_label();
    let entry = wait_entry(sandbox, &pi);
    (pi, entry)
}

fn row_of(sandbox: &Sandbox, entry: &Value) -> Value {
    sandbox.wait_row("its row", |row| row["session_file"] == entry["session_file"] && row["tmux"].is_object())
}

/// An entry that no Pi had to write, in window `window` of the default server. Its key is `key<window>`.
pub fn write_entry(sandbox: &Sandbox, window: u32, changes: Value) -> Value {
    let mut entry = json!({
        "v": 1, "instance": format!("pi{window}"), "saved_at": 1, "command": [], "flags": [],
        "session_file": sandbox.session("app").user("hello").save(),
        "cwd": sandbox.folder("app"), "agent_dir": sandbox.agent_dir(),
        "tmux": {
            "socket": sandbox.tmux().socket, "server_pid": 4_194_304, "session": "work", "window_index": window,
            "window": "old", "named_by": "user", "pane": format!("%{window}"), "pane_index": 0,
        },
    });
    for (key, value) in changes.as_object().unwrap() {
        match (&mut entry[key], value) {
            (Value::Object(old), Value::Object(new)) => old.extend(new.clone()),
            (old, new) => *old = new.clone(),
        }
    }
    sandbox.write(sandbox.pictl_home().join(format!("state/restore/key{window}.json")), entry.to_string());
    entry
}

/// Ends the server, its Pis and the daemon, as a reboot does.
pub fn shut_down(sandbox: &Sandbox, tmux: &Tmux, pis: &[&Pi]) {
    sandbox.forbid_autostart();
    tmux.kill();
    for pi in pis {
        wait_gone(pi.pid);
    }
    if sandbox.daemon_listens() {
        sandbox.kill_daemon();
    }
}

/// Has each new pane run `shell`, after its start-up file `rc`.
pub fn use_shell(sandbox: &Sandbox, shell: &str, rc: &str) {
    sandbox.write("home/.tmux.conf", format!("set -g default-command 'exec {shell}'\nset -g default-size 120x40\n"));
    let file = match shell {
        "bash" => "home/.bashrc",
        "zsh" => "home/.zshrc",
        _ => "home/.config/fish/config.fish",
    };
    // Or fish would read every manual page in the background.
    sandbox.folder(".local/share/fish/generated_completions");
    sandbox.folder(".cache/fish/generated_completions");
    sandbox.write(file, rc);
}

pub fn assert_is_an_ordinary_job(sandbox: &Sandbox, pane: &Pane, pid: u32) {
    pane.press(&["C-z"]);
    sandbox.wait_state(pid, "stopped/suspended");
    pane.run("echo 'shell' here");
    pane.wait_screen("shell here");
    pane.run("fg");
    sandbox.wait_state(pid, "waiting/editor");
    pane.wait_screen("/100k");
}
