//! Running shells: which one a process is, and whether a person types into it.

use std::path::Path;

use pictl_protocol::ids::Pid;

use crate::process::{self, Program};
use crate::terminal;

/// The options of a shell that take the next word.
const WITH_VALUE: [&str; 8] = ["-o", "+o", "-O", "+O", "--rcfile", "--init-file", "-C", "--init-command"];

/// A process that is a shell, or a script that one runs.
#[derive(Clone, Debug)]
pub struct Shell {
    pub pid: Pid,
    /// Such as `zsh`.
    pub name: String,
    /// What the shell was started with. A login shell has `-l` among them.
    pub options: Vec<String>,
    /// The shell has a terminal, and was given neither a command nor a script.
    pub is_interactive: bool,
}

impl Shell {
    pub fn of(pid: Pid) -> Option<Self> {
        let shell = Self::parse(pid, &process::arguments(pid))?;
        Some(Self { is_interactive: shell.is_interactive && terminal::control(pid).is_some(), ..shell })
    }

    fn parse(pid: Pid, arguments: &[String]) -> Option<Self> {
        let (program, rest) = arguments.split_first()?;
        let name = file_name(program.trim_start_matches('-'));
        let login = program.starts_with('-').then(|| "-l".into());
        (Program::named(name.as_bytes()) == Program::Shell).then(|| Self {
            pid,
            name: name.into(),
            options: rest.iter().cloned().chain(login).collect(),
            is_interactive: !runs_command(rest) && script(rest).is_none(),
        })
    }

    /// The shells that this process runs under with no other program between, the nearest first.
    pub fn above_us() -> impl Iterator<Item = Self> {
        let ancestors = process::find(std::process::id()).map(|own| own.ancestors());
        ancestors.unwrap_or_default().into_iter().map_while(Self::of)
    }
}

/// Whether a shell's or an interpreter's arguments have `-c`, alone or as in `-ec`.
pub(crate) fn runs_command(arguments: &[String]) -> bool {
    let mut options = arguments.iter().take_while(|word| word.starts_with(['-', '+']));
    options.any(|option| option == "--command" || !option.starts_with("--") && option.contains('c'))
}

/// The first of a shell's or an interpreter's arguments that is no option.
pub(crate) fn script(arguments: &[String]) -> Option<&str> {
    let is_value = |at: usize| at > 0 && WITH_VALUE.contains(&arguments[at - 1].as_str());
    let mut words = arguments.iter().enumerate();
    words.find(|(at, word)| !word.starts_with(['-', '+']) && !is_value(*at)).map(|(_, word)| word.as_str())
}

pub fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Shell> {
        Shell::parse(1, &line.split(' ').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn a_shell_with_a_command_or_a_script_is_not_interactive() {
        for line in ["-zsh", "/bin/bash --norc -i", "bash --rcfile /x/rc", "fish -C greet", "bash -o vi"] {
            assert!(parse(line).unwrap().is_interactive, "{line}");
        }
        for line in ["sh -c exec", "bash -lc x", "zsh -i +m -c x", "/bin/sh /home/u/boxed pi", "fish --command x"] {
            assert!(!parse(line).unwrap().is_interactive, "{line}");
        }
        assert!(parse("node cli.js").is_none());
        assert_eq!(parse("-bash --norc").unwrap().options, ["--norc", "-l"]);
    }
}
