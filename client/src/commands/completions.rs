use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};
use std::time::Duration;

use clap::Command;
use clap_complete::env::{Bash, EnvCompleter, Fish, Zsh};
use clap_complete::{ArgValueCandidates, CompletionCandidate};
use pictl_protocol::methods::instances::{List, Scope};
use pictl_protocol::methods::profiles::ListProfiles;
use pictl_protocol::task_file::TaskFile;
use pictl_protocol::text::{sanitize, shell_word};
use pictl_view::list::{cells, short_ids};
use pictl_view::words::tilde;

use crate::daemon::Daemon;
use crate::input::arguments::Shell;

/// Pressing Tab must neither start a daemon nor wait long for one.
const TIMEOUT: Duration = Duration::from_secs(1);
/// Set by the scripts when they call `pictl` for candidates.
pub const VARIABLE: &str = "PICTL_COMPLETE";

/// A Mac's stock zsh has not started its completion system.
const ZSH_BEFORE: &str = "#compdef pictl\n(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }\n";
/// As a file in zsh's `fpath`, the script is first run by a Tab, which has to complete too.
const ZSH_AFTER: &str = "[[ ${funcstack[1]-} != _pictl ]] || _clap_dynamic_completer_pictl\n";

/// Print shell completions; they know the tasks, the live agents and the profiles
///
/// Add to ~/.bashrc:  eval "$(pictl completions bash)"
/// To ~/.zshrc:       eval "$(pictl completions zsh)"
/// To config.fish:    pictl completions fish | source
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// The shell that will read them
    shell: Shell,
}

pub fn run(Args { shell }: Args) -> anyhow::Result<()> {
    let completer: &dyn EnvCompleter = match shell {
        Shell::Bash => &Bash,
        Shell::Zsh => &Zsh,
        Shell::Fish => &Fish,
    };
    let (before, after) = if matches!(shell, Shell::Zsh) { (ZSH_BEFORE, ZSH_AFTER) } else { ("", "") };
    let mut stdout = io::stdout();
    stdout.write_all(before.as_bytes())?;
    completer.write_registration(VARIABLE, "pictl", "pictl", "pictl", &mut stdout)?;
    Ok(stdout.write_all(after.as_bytes())?)
}

/// Gives every argument that is called `target` or `profile` its candidates, and that of `resume`.
pub fn with_candidates(command: Command) -> Command {
    let targets: fn() -> Vec<CompletionCandidate> = match command.get_name() {
        "land" | "discard" | "resume" => || distinct(tasks()),
        "diff" | "review" | "read" | "path" | "close" => || distinct([agents(), tasks()].into_iter().flatten()),
        _ => || distinct(agents()),
    };
    let target = if command.get_name() == "resume" { "session" } else { "target" };
    let command = command.mut_args(|argument| match argument.get_id().as_str() {
        "profile" => argument.add(ArgValueCandidates::new(profiles)),
        id if id == target => argument.add(ArgValueCandidates::new(targets)),
        _ => argument,
    });
    command.mut_subcommands(with_candidates)
}

/// A word to complete, and what the shell says of it.
type Described = (String, String);

/// Each live agent's task, name and id.
fn agents() -> Vec<Described> {
    let request = List { filter: None, recount: false, scope: Scope::TOP_LEVEL };
    let rows = Daemon::call_if_running(&request, TIMEOUT).ok().flatten().map(|list| list.instances).unwrap_or_default();
    let mut words = Vec::new();
    for (row, id) in rows.iter().zip(short_ids(&rows)) {
        let about = format!("{} ({})", cells::public_name(row), row.status);
        let chosen = row.name.as_deref().filter(|_| !row.has_label);
        words.extend(
            [cells::short_name(row), chosen, Some(id)].into_iter().flatten().map(|word| (word.into(), about.clone())),
        );
    }
    words
}

/// They are read from their files, which needs neither the daemon nor git.
fn tasks() -> Vec<Described> {
    let of_file =
        |file: TaskFile| file.lasting().map(|task| (task.name.clone(), tilde(&file.main_checkout))).collect::<Vec<_>>();
    TaskFile::all().into_iter().flat_map(of_file).collect()
}

fn distinct(words: impl IntoIterator<Item = Described>) -> Vec<CompletionCandidate> {
    let mut seen = HashSet::new();
    // Any program may write a record, and a shell does not quote what it completes.
    let is_plain = |word: &str| {
        word.chars().all(|c| c.is_alphanumeric() || matches!(shell_word(&c.to_string()), Cow::Borrowed(_)))
    };
    let usable = words.into_iter().filter(|(word, _)| is_plain(word) && seen.insert(word.clone()));
    usable
        .map(|(word, about)| CompletionCandidate::new(word).help(Some(sanitize(&about).into_owned().into())))
        .collect()
}

fn profiles() -> Vec<CompletionCandidate> {
    let listed = Daemon::call_if_running(&ListProfiles { name: None }, TIMEOUT).ok().flatten();
    listed.into_iter().flatten().map(|profile| CompletionCandidate::new(profile.name)).collect()
}
