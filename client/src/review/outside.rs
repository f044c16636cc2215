//! A shell in the reviewed folder, and the user's editor at a line. On another machine, its own pictl runs them.

use std::io;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use pictl_git::work::names;
use pictl_os::shell::file_name;
use pictl_os::ssh;
use pictl_protocol::config::Config;
use pictl_protocol::home::{Home, variable};
use pictl_protocol::task::PORT_VARIABLE;
use pictl_protocol::text::is_among;
use serde::{Deserialize, Serialize};

use crate::daemon::tasks;
use crate::terminal::users_editor;

/// Every other editor takes `+LINE FILE`.
const WITH_GOTO: &str = "code code-insiders codium cursor windsurf";
const WITH_COLON: &str = "subl sublime_text zed zeditor hx helix";

#[derive(Clone, Serialize, Deserialize)]
pub struct Visit {
    pub folder: String,
    /// A path and a line. Without one, it is a shell.
    pub file: Option<(String, usize)>,
}

impl Visit {
    pub fn command_on(&self, host: Option<&str>) -> anyhow::Result<Command> {
        let Some(host) = host else { return self.command() };
        let settings = Config::read(&Home::from_env()?.config())?.hosts.remove(host).unwrap_or_default();
        let argv = ssh::terminal_argv(host, &settings, &["review", "--visit", &serde_json::to_string(self)?])?;
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).stderr(io::stdout());
        Ok(command)
    }

    fn command(&self) -> anyhow::Result<Command> {
        let mut command = match &self.file {
            Some((path, line)) => editor(&Path::new(&self.folder).join(names::path(path)), *line)?,
            None => Command::new(variable("SHELL").unwrap_or("sh".into())),
        };
        command.current_dir(&self.folder).env("PWD", &self.folder).stderr(io::stdout());
        command.envs(tasks::port_for(&self.folder).map(|port| (PORT_VARIABLE, port.to_string())));
        Ok(command)
    }
}

/// The path is a whole one, so that no name can be taken for an option.
fn editor(file: &Path, line: usize) -> anyhow::Result<Command> {
    ensure!(file.is_absolute(), "{} is not a whole path", file.display());
    file.symlink_metadata().with_context(|| format!("cannot open {}", file.display()))?;
    let typed = users_editor::command_line();
    let is_one_of =
        |names| typed.split_whitespace().any(|word| is_among(file_name(word.trim_matches(['"', '\''])), names));
    let mut with_line = file.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    let mut command = users_editor::command();
    match () {
        () if is_one_of(WITH_GOTO) => command.arg("--goto").arg(with_line),
        () if is_one_of(WITH_COLON) => command.arg(with_line),
        () => command.arg(format!("+{line}")).arg(file),
    };
    Ok(command)
}
