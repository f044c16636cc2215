//! Unread marks, `next` and `back`, counts, the tmux plugin and notifications.

mod marks;
mod mute;
mod next;
mod notifications;
mod reminders;
mod terminals;

use std::fs;

use crate::support::fake::now_ms;
use crate::support::process::quote;
use crate::support::*;

/// Has each notification appended to a file, and returns a reader of their titles and bodies.
pub fn record_notifications(sandbox: &Sandbox, more: &str) -> impl Fn() -> Vec<String> + use<> {
    let log = sandbox.write("notifications", "");
    let settings = format!("[notify]\ncommand = ['sh', '-c', 'cat >>\"$0\"', {}]\n{more}", json!(log));
    sandbox.write(sandbox.pictl_home().join("config.toml"), settings);
    let words = |alert: Value| format!("{}: {}", alert["title"].as_str().unwrap(), alert["body"].as_str().unwrap());
    move || fs::read_to_string(&log).unwrap().lines().filter_map(|line| line.parse().ok()).map(words).collect()
}
