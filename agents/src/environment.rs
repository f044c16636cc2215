//! Sorts a process's variables: those of its terminal, those that an agent sets for its commands, and the user's.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;

use pictl_protocol::text::is_among;

use crate::{About, Agent};

/// The variables that describe a terminal or a shell. An agent has those of the one that it runs in.
const OF_A_PANE: &str = "TMUX TMUX_PANE TERM TERM_PROGRAM TERM_PROGRAM_VERSION TERM_SESSION_ID TERMINFO COLORTERM \
    COLUMNS LINES TTY GPG_TTY SSH_TTY STY WINDOWID NVIM SHELL SHLVL PWD OLDPWD _ PPID UID EUID SHELLOPTS BASHOPTS \
    PROMPT_COMMAND PS1 IFS PICTL_NEW_PANE REX_* ZELLIJ* KITTY_* WEZTERM_* ITERM_* GHOSTTY_* ALACRITTY_*";
/// The variable that names the agent whose command this is.
pub const PARENT_VARIABLE: &str = "PICTL_PARENT";
/// Variables that several agents, or pictl's plugins, set for commands. No person's terminal has these marks.
const COMMON_MARKS: &str = "PICTL_PARENT AI_AGENT";
const COMMON_COMMAND_VARIABLES: &str = "PICTL_ID PICTL_RESTORED AGENT npm_config_user_agent";

/// This process's variables, less those of its terminal and those that an agent has set for its commands.
pub fn of_user() -> BTreeMap<String, OsString> {
    let is_weak_mark = |name: &str| is_of_an_agent(name, |about| about.weak_marks);
    let is_under_agent = are_an_agents() || has_any(is_weak_mark);
    let is_the_agents = |name: &str, value: &OsString| {
        let is_listed = is_among(name, COMMON_COMMAND_VARIABLES) || is_of_an_agent(name, |it| it.command_variables);
        is_mark(name) || is_weak_mark(name) || is_listed || name == "GIT_EDITOR" && value == "true"
    };
    passed_on().filter(|(name, value)| !is_under_agent || !is_the_agents(name, value)).collect()
}

/// This process's variables, less those of its terminal.
pub fn passed_on() -> impl Iterator<Item = (String, OsString)> {
    let named = env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
    named.filter(|(name, _)| is_passed_on(name))
}

/// Whether this process has an agent's variables.
pub fn are_an_agents() -> bool {
    has_any(is_mark)
}

/// False of a pane's own variables, and of a name that a shell cannot set.
pub fn is_passed_on(name: &str) -> bool {
    let is_name =
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name && !is_among(name, OF_A_PANE)
}

fn has_any(is_wanted: impl Fn(&str) -> bool) -> bool {
    passed_on().any(|(name, value)| !value.is_empty() && is_wanted(&name))
}

fn is_mark(name: &str) -> bool {
    is_among(name, COMMON_MARKS) || is_of_an_agent(name, |about| about.marks)
}

fn is_of_an_agent(name: &str, list: fn(&About) -> &str) -> bool {
    Agent::ALL.iter().any(|agent| is_among(name, list(agent.about())))
}
