//! `[notify]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::instance::Attention;

/// When and how you are told that a Pi needs you. Never while you are viewing its pane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Notify {
    /// What you are told of; `[]` for nothing.
    pub on: Vec<Attention>,
    /// A run that succeeds is news only if it took this many seconds.
    pub min_run_seconds: u64,
    /// Show a desktop notification, where there is `notify-send` or `osascript`.
    pub desktop: bool,
    /// Show a message in the status line of each tmux client.
    pub tmux: bool,
    /// A program and its arguments, to be run with the notification as JSON on its stdin.
    pub command: Vec<String>,
}

impl Default for Notify {
    fn default() -> Self {
        let on = vec![Attention::Dialog, Attention::Error, Attention::Result];
        Self { on, min_run_seconds: 30, desktop: true, tmux: true, command: Vec::new() }
    }
}
