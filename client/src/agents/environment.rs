//! Sorts a process's variables: those of its terminal, those that an agent sets for its commands, and the user's.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;

use pictl_protocol::word_list::is_among;

/// These describe a terminal or a shell. The agent has those of the one that it runs in.
const OF_A_PANE: &str = "TMUX TMUX_PANE TERM TERM_PROGRAM TERM_PROGRAM_VERSION TERM_SESSION_ID TERMINFO COLORTERM \
    COLUMNS LINES TTY GPG_TTY SSH_TTY STY WINDOWID NVIM SHELL SHLVL PWD OLDPWD _ PPID UID EUID SHELLOPTS BASHOPTS \
    PROMPT_COMMAND PS1 IFS PICTL_NEW_PANE";
const OF_A_TERMINAL_PREFIXES: [&str; 7] = ["REX_", "ZELLIJ", "KITTY_", "WEZTERM_", "ITERM_", "GHOSTTY_", "ALACRITTY_"];
/// It names the Pi whose command this is.
pub const PARENT_VARIABLE: &str = "PICTL_PARENT";
/// Each agent sets one of these for its commands, with or without a plugin, and no person's terminal has any.
const AGENT_MARKS: [&str; 5] = [PARENT_VARIABLE, "AI_AGENT", "CLAUDE_PID", "OPENCODE_PID", "CODEX_THREAD_ID"];
/// Agents set these too, but an editor may also set them in a person's terminal.
const WEAKER_MARKS: [&str; 3] = ["PI_CODING_AGENT", "CLAUDECODE", "OPENCODE"];
/// The rest of what the agents set for their commands.
const OF_AN_AGENT: &str = "PICTL_ID PICTL_RESTORED PI_SESSION_ID PI_SESSION_FILE PI_PROVIDER PI_MODEL \
    PI_REASONING_LEVEL AGENT npm_config_user_agent CLAUDE_EFFORT CLAUDE_PROJECT_DIR \
    CLAUDE_ENV_FILE CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH COREPACK_ENABLE_AUTO_PIN \
    NoDefaultCurrentDirectoryInExePath";
const OF_AN_AGENT_PREFIXES: [&str; 7] = [
    "CLAUDE_CODE_SESSION_",
    "CLAUDE_CODE_MESSAGING_",
    "CLAUDE_CODE_CHILD_",
    "CLAUDE_CODE_LAUNCHED_",
    "CLAUDE_CODE_STARTER_",
    "CLAUDE_CODE_PERSONS_",
    "CLAUDE_PLUGIN_",
];

/// This process's variables, less those of its terminal and those that an agent has set for its commands.
pub fn of_user() -> BTreeMap<String, OsString> {
    let is_under_agent = are_an_agents() || WEAKER_MARKS.into_iter().any(is_set);
    let is_the_agents = |name: &str, value: &OsString| {
        let is_listed = AGENT_MARKS.contains(&name)
            || WEAKER_MARKS.contains(&name)
            || is_named_in(name, OF_AN_AGENT, &OF_AN_AGENT_PREFIXES);
        is_under_agent && (is_listed || name == "GIT_EDITOR" && value == "true")
    };
    passed_on().filter(|(name, value)| !is_the_agents(name, value)).collect()
}

/// This process's variables, less those of its terminal.
pub fn passed_on() -> impl Iterator<Item = (String, OsString)> {
    let named = env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
    named.filter(|(name, _)| is_passed_on(name))
}

/// Whether this process has an agent's variables.
pub fn are_an_agents() -> bool {
    AGENT_MARKS.into_iter().any(is_set)
}

fn is_set(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| !value.is_empty())
}

/// False of a pane's own variables, and of a name that a shell cannot set.
pub fn is_passed_on(name: &str) -> bool {
    let is_name =
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name && !is_named_in(name, OF_A_PANE, &OF_A_TERMINAL_PREFIXES)
}

fn is_named_in(name: &str, names: &str, prefixes: &[&str]) -> bool {
    is_among(name, names) || prefixes.iter().any(|prefix| name.starts_with(prefix))
}
