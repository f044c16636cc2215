//! `[notify]`.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use smart_default::SmartDefault;

use crate::instance::Attention;

/// When and how you are told that an agent needs you. Never while you are viewing its pane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub struct NotifySettings {
    /// What you are told of; `[]` for nothing.
    #[serde(deserialize_with = "known_causes")]
    #[default(vec![Attention::Dialog, Attention::Error, Attention::Result])]
    pub on: Vec<Attention>,
    /// A run that succeeds is notified only if it took this many seconds.
    #[default(30)]
    pub min_run_seconds: u64,
    /// A dialog that stays open is notified again after this many seconds; 0 for never.
    #[default(300)]
    pub remind_after_seconds: u64,
    /// The most reminders of one dialog.
    #[default(3)]
    pub max_reminders: u32,
    /// Include the row's `detail`, which is text from the conversation.
    pub detail: bool,
    /// Show a desktop notification, where there is `notify-send` or `osascript`.
    #[default(true)]
    pub desktop: bool,
    /// Show a message in the status line of each tmux client, from tmux 3.6.
    #[default(true)]
    pub tmux: bool,
    /// Show it in an older tmux too, which stops drawing for as long as it is there.
    pub old_tmux: bool,
    /// What to send to the terminal of each tmux client. This works over ssh.
    pub terminal: Vec<TerminalSignal>,
    /// A program and its arguments, to be run with the notification as JSON on its stdin.
    pub command: Vec<String>,
}

/// A way to have a terminal alert its user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TerminalSignal {
    /// The bell, which every terminal has.
    Bell,
    /// iTerm2's notification.
    Osc9,
    /// kitty's notification.
    Osc99,
    /// rxvt's notification.
    Osc777,
}

/// In a row, an unknown cause is from a later release. In the settings it is a typing mistake.
fn known_causes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Attention>, D::Error> {
    let known = |word: &String| match word.as_str() {
        "dialog" => Ok(Attention::Dialog),
        "error" => Ok(Attention::Error),
        "result" => Ok(Attention::Result),
        _ => Err(D::Error::unknown_variant(word, &["dialog", "error", "result"])),
    };
    Vec::<String>::deserialize(deserializer)?.iter().map(known).collect()
}
