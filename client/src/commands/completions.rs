use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use clap::Command;
use clap_complete::env::{Bash, EnvCompleter, Fish, Zsh};
use clap_complete::{ArgValueCandidates, CompletionCandidate};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{List, Scope};
use pictl_protocol::methods::profiles::ListProfiles;
use pictl_protocol::text::{sanitize, shell_word};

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

/// Print shell completions; they know the live ids and the profiles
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

/// Gives every argument that is called `target` or `profile` its candidates.
pub fn with_candidates(command: Command) -> Command {
    let command = command.mut_args(|argument| match argument.get_id().as_str() {
        "target" => argument.add(ArgValueCandidates::new(live_ids)),
        "profile" => argument.add(ArgValueCandidates::new(profiles)),
        _ => argument,
    });
    command.mut_subcommands(with_candidates)
}

fn live_ids() -> Vec<CompletionCandidate> {
    let request = List { filter: None, recount: false, scope: Scope::TOP_LEVEL };
    let rows = Daemon::call_if_running(&request, TIMEOUT).ok().flatten().map(|list| list.instances).unwrap_or_default();
    // Any program may write a record, and a shell does not quote what it completes.
    let plain = rows.iter().zip(pictl_view::list::short_ids(&rows)).filter(|(_, id)| shell_word(id) == *id);
    let candidate = |(row, id): (&Arc<Instance>, &str)| {
        let about =
            row.name.as_ref().or(row.project.as_ref()).map(|name| format!("{} ({})", sanitize(name), row.status));
        CompletionCandidate::new(id).help(about.map(Into::into))
    };
    plain.map(candidate).collect()
}

fn profiles() -> Vec<CompletionCandidate> {
    let listed = Daemon::call_if_running(&ListProfiles { name: None }, TIMEOUT).ok().flatten();
    listed.into_iter().flatten().map(|profile| CompletionCandidate::new(profile.name)).collect()
}
