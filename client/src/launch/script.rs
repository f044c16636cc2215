//! Writes a [`Start`] in the language of the shell that is to run it.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::daemon::tasks;
use anyhow::Context;
use pictl_agents::{Invocation, environment};
use pictl_os::shell::Shell;
use pictl_protocol::task::PORT_VARIABLE;
use pictl_protocol::text::{shell_line, shell_word};

use super::channel::Request;
use super::{Purpose, Start, launcher, tell_on_stderr};
use crate::program;

/// bash's `history` is put out of reach, because a hook that saves it would save this shell's copy.
const BASH_HOOKS: &str = r#"history() { :; }
for __pictl_hook in ${PROMPT_COMMAND[@]+"${PROMPT_COMMAND[@]}"}; do eval "$__pictl_hook"; done"#;
const ZSH_HOOKS: &str =
    r#"for __pictl_hook in precmd ${precmd_functions-}; do (( $+functions[$__pictl_hook] )) && $__pictl_hook; done"#;
/// sh has no hooks, but the caller's shell may have loaded a folder's variables, which must not come along.
const SH_HOOKS: &str = r#"if [ -n "${DIRENV_DIR-}" ]; then
__pictl_loaded=$(direnv exec . /bin/sh -c 'export -p') || exit; UNSET_ALL; eval "$__pictl_loaded"; fi
if [ -n "${__MISE_DIFF-}" ]; then eval "$(mise hook-env --shell bash)"; fi"#;
/// An interactive bash would not stop with its child on Ctrl+Z. This hands all that it has defined to one that does.
const BASH_COPY: &str = r#"exec "$BASH" -c 'eval "$(cat "$0")"' <(shopt -p; echo 'exec 9>&2 2>/dev/null'
declare -p; declare -f; alias -p; echo 'exec 2>&9 9>&-'; printf '%s\n' COMMAND)"#;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Bash,
    Zsh,
    Fish,
    /// Any other shell that follows POSIX.
    Sh,
}

impl Language {
    /// `None` for a shell with a language of its own, such as nu or tcsh.
    pub fn of(shell: &str) -> Option<Self> {
        match shell {
            "bash" => Some(Self::Bash),
            "zsh" => Some(Self::Zsh),
            "fish" => Some(Self::Fish),
            "sh" | "dash" | "ash" | "ksh" | "mksh" | "oksh" | "yash" => Some(Self::Sh),
            _ => None,
        }
    }

    /// The language of the shell that runs this command.
    pub fn of_parent() -> anyhow::Result<Self> {
        let language = Shell::above_us().next().and_then(|shell| Self::of(&shell.name));
        language.context("this has to be run by bash, zsh, fish or sh")
    }

    /// A command that runs what `command` prints.
    pub fn evaluate(self, command: &str) -> String {
        match self {
            Self::Fish => format!("eval ({command} | string collect)"),
            _ => format!(r#"eval "$({command})""#),
        }
    }

    /// `None` unsets the variable.
    pub fn assign(self, name: &str, value: Option<&OsStr>) -> String {
        match (self, value) {
            (Self::Fish, Some(value)) => format!("set --global --export {name} {}", word(value)),
            // A universal variable is every shell's, and can only be covered.
            (Self::Fish, None) => format!("set --erase --global {name}; set --query {name} && set -gx {name} ''"),
            (_, Some(value)) => format!("export {name}={}", word(value)),
            (_, None) => format!("unset {name}"),
        }
    }

    /// What the shell does before each prompt. direnv and mise load a folder's variables then.
    fn hooks(self) -> anyhow::Result<String> {
        Ok(match self {
            Self::Bash => BASH_HOOKS.into(),
            Self::Zsh => ZSH_HOOKS.into(),
            Self::Fish => "emit fish_prompt".into(),
            Self::Sh => SH_HOOKS.replace("UNSET_ALL", &self.evaluate(&step(&["keep-only"])?)),
        })
    }

    /// A command that prints what `name` is defined as, and each function that it names.
    fn print_definition(self, name: &str) -> String {
        match self {
            Self::Fish => format!(r"functions {name} (functions {name} | string match -ra '\w[\w.-]*')"),
            _ => format!(
                "{{ command -v {name}; for __pictl_word in {name} $({{ command -v {name}; typeset -f {name}; }} \
                | command tr -c '[:alnum:]_.-' ' '); do typeset -f -- \"$__pictl_word\" || :; done; }} 2>/dev/null"
            ),
        }
    }

    /// `command`, and the end of the script if it fails.
    fn require(self, command: &str) -> String {
        format!("{command} || {}", if self == Self::Fish { "return" } else { "exit" })
    }
}

/// Prints the script with which the shell that runs this command starts `start`, with nobody waiting for it.
pub fn print_script(mut start: Start) -> anyhow::Result<()> {
    start.avoid_resuming_others()?.iter().for_each(|note| tell_on_stderr(note));
    print(&write(&start.into(), false)?)
}

/// Prints text for a shell. `say!` would drop the escape characters in it.
pub(super) fn print(script: &str) -> anyhow::Result<()> {
    Ok(io::stdout().write_all(script.as_bytes())?)
}

/// The command line of one of `pictl start`'s steps.
pub fn step(arguments: &[&str]) -> anyhow::Result<String> {
    let pictl = program::own_path()?.to_string_lossy().into_owned();
    let words = [&pictl, "start"].into_iter().chain(arguments.iter().copied());
    Ok(shell_line(&words.map(String::from).collect::<Vec<_>>()))
}

/// The script for the shell that runs this command. One that `is_own_shell` was started for nothing else.
pub(super) fn write(request: &Request, is_own_shell: bool) -> anyhow::Result<String> {
    let script = Script { language: Language::of_parent()?, start: &request.start, request, is_own_shell };
    let (prepare, run) = (script.prepare()?.join("\n"), script.run()?);
    let input = request.input.as_ref().map(|file| format!("<{}", word(file.as_os_str()))).unwrap_or_default();
    let in_function = format!("function __pictl_start\n{prepare}\nbegin\n{run}\nend {input}\nend\n__pictl_start");
    Ok(match script.language {
        Language::Fish if is_own_shell => format!("status job-control none\n{in_function}"),
        Language::Fish => format!("{}\n{in_function}", script.undo_in_fish()?),
        _ => format!("{prepare}\nexec {input}\n{run}"),
    })
}

struct Script<'a> {
    language: Language,
    start: &'a Start,
    request: &'a Request,
    is_own_shell: bool,
}

impl Script<'_> {
    /// Stands as the caller's shell does, goes to the agent's folder, and runs the set-up command.
    fn prepare(&self) -> anyhow::Result<Vec<String>> {
        let Self { language, start, .. } = self;
        let (variables, folder) = (&start.variables, &start.checks.folder);
        let hooks = language.hooks()?;
        let mut lines = Vec::from_iter(self.report("preparing")?);
        if let Some(callers) = variables.folder.as_ref().filter(|callers| *callers != Path::new(folder)) {
            lines.extend([format!("cd {}", word(callers.as_os_str())), hooks.clone()]);
        }
        lines.extend(self.take_callers_variables()?);
        // The folder's own variables may be made from it. Outside a task, the caller's must not be passed on.
        let port = language
            .assign(PORT_VARIABLE, tasks::port_for(folder).map(|port| port.to_string()).as_ref().map(OsStr::new));
        lines.extend([port.clone(), language.require(&format!("cd {}", shell_word(folder))), hooks.clone()]);
        if let Some(setup) = &start.setup {
            let [worktree, main_checkout] = [&setup.worktree, &setup.main_checkout].map(|path| path.to_string_lossy());
            lines.extend(self.report("setting-up")?);
            lines.push(language.require(&step(&["setup", "--", &worktree, &main_checkout, &setup.command])?));
            lines.extend(self.report("preparing")?);
            // The command may have allowed the folder's variables, as `direnv allow` does.
            lines.push(hooks);
        }
        lines.extend(variables.only.as_ref().map(|names| self.keep_only(names.iter())).transpose()?);
        lines.push(port);
        lines.extend(variables.last.iter().map(|(name, value)| language.assign(name, value.as_ref().map(OsStr::new))));
        Ok(lines)
    }

    fn take_callers_variables(&self) -> anyhow::Result<Vec<String>> {
        let variables = &self.start.variables;
        let mut lines = Vec::new();
        if variables.are_complete {
            lines.push(self.keep_only(variables.values.keys())?);
        } else if !variables.values.is_empty() {
            let emptied = environment::passed_on().filter(|(name, value)| value.is_empty() && variables.lacks(name));
            lines.extend(emptied.map(|(name, _)| self.language.assign(&name, None)));
        }
        lines.extend(variables.values.iter().map(|(name, value)| self.language.assign(name, Some(value))));
        lines.extend(variables.search_path().map(|path| self.language.assign("PATH", Some(&path))));
        Ok(lines)
    }

    /// Runs the last step, and the agent. That step replaces itself with the agent, unless only the shell can run it.
    fn run(&self) -> anyhow::Result<String> {
        let Self { language, start, request, .. } = self;
        let name = start.checks.command_name();
        let checks = serde_json::to_string(&start.checks)?;
        let watched = request.watched.iter().map(|path| format!("--watched={}", path.display()));
        let options: Vec<_> = [checks].into_iter().chain(watched).collect();
        let last_step = |verb| anyhow::Ok(format!("{} {}", step(&[verb])?, shell_line(&options)));
        let arguments = shell_line(&start.arguments);
        let exec = if *language == Language::Fish && !self.is_own_shell { "" } else { "exec " };
        let directly = format!("{exec}{} -- {arguments}", last_step("become")?);
        if matches!(start.checks.invocation, Invocation::Exactly(_)) {
            return Ok(directly);
        }
        let check = language.require(&last_step("check")?);
        // It is read only now, because the hooks may define aliases too.
        let (stand_in, mark) = match start.checks.agent.about().launcher {
            Some(_) => (language.evaluate(&step(&["stand-in-first", name])?), launcher::MARK),
            None => Default::default(),
        };
        let typed = shell_word(&format!("{name} {mark} {arguments}")).into_owned();
        let by_shell = match language {
            Language::Bash if self.is_own_shell => BASH_COPY.replace("COMMAND", &typed),
            _ => format!("eval {typed}"),
        };
        let checked = format!("{} | {check}\n{stand_in}\n{by_shell}", language.print_definition(name));
        Ok(match language {
            Language::Fish => format!("if functions --query {name}\n{checked}\nelse\n{directly}\nend"),
            _ => format!("case $(command -v {name}) in ''|/*) {directly};; esac\n{checked}"),
        })
    }

    /// fish has no subshell. So the pane's own shell takes the variables, and gives them up when the line has ended.
    fn undo_in_fish(&self) -> anyhow::Result<String> {
        let before: Vec<_> = environment::passed_on().collect();
        let mut lines = vec!["function __pictl_undo --on-event fish_postexec".into()];
        lines.push("functions --erase __pictl_undo __pictl_start".into());
        if let Purpose::Restore(key) = &self.start.checks.purpose {
            lines.push(format!("{} 2>/dev/null", step(&["release", key])?));
        }
        lines.push(self.keep_only(before.iter().map(|(name, _)| name))?);
        for (name, value) in &before {
            let assign = self.language.assign(name, Some(value));
            lines.push(format!(r#"set --query {name} && test "${name}" = {} || {assign}"#, word(value)));
        }
        lines.extend(self.report("ended")?.map(|report| format!("begin; {report}; end 2>/dev/null")));
        Ok(lines.join("\n") + "\nend")
    }

    /// Unsets all other variables. The names are found when this line runs, because the hooks add some.
    fn keep_only<'a>(&self, names: impl Iterator<Item = &'a String>) -> anyhow::Result<String> {
        let arguments: Vec<_> = ["keep-only", "--"].into_iter().chain(names.map(String::as_str)).collect();
        Ok(self.language.evaluate(&step(&arguments)?))
    }

    fn report(&self, stage: &str) -> anyhow::Result<Option<String>> {
        let Some(path) = &self.request.watched else { return Ok(None) };
        Ok(Some(self.language.require(&step(&["report", &path.to_string_lossy(), stage])?)))
    }
}

/// One word in any of the languages, even if it is not UTF-8.
fn word(text: &OsStr) -> String {
    let spell = |byte: &u8| format!(r#""$(printf '\{byte:o}')""#);
    let chunks = text.as_bytes().utf8_chunks();
    let parts = chunks
        .map(|chunk| shell_word(chunk.valid()).into_owned() + &chunk.invalid().iter().map(spell).collect::<String>());
    Some(parts.collect::<String>()).filter(|word| !word.is_empty()).unwrap_or("''".into())
}
