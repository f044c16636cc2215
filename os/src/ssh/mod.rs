//! Every ssh command line that pictl runs.
//!
//! How a host is reached and trusted is left to the user's configuration. What that says about
//! their own logins is overruled, so that it cannot break our connection, nor ours harm theirs.

mod configuration;
mod jump_host;
mod options;
mod words;

use std::process::Command;

use pictl_protocol::config::Host;
use pictl_protocol::text::shell_line;

use self::configuration::Configuration;
use self::options::Options;
pub use self::words::last_words;
use crate::subprocess::Failure;

/// Where pictl and tmux are often installed, though the PATH that sshd gives a command lacks them.
pub const USUAL_FOLDERS: [&str; 8] = [
    "~/.cargo/bin",
    "~/.local/bin",
    "~/bin",
    "~/.nix-profile/bin",
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/opt/local/bin",
    "/home/linuxbrew/.linuxbrew/bin",
];

/// `SendEnv` could pass these on, and pictl there would take itself to be in a pane.
const PANE_VARIABLES: [&str; 2] = ["TMUX", "TMUX_PANE"];

/// Who is at this end of a connection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Caller {
    Program,
    Person,
}

/// Runs pictl on the host that the settings call `name`, with no terminal and no questions.
pub fn batch_command(name: &str, host: &Host, pictl_arguments: &[&str]) -> Result<Command, Failure> {
    let mut ssh = Command::new("ssh");
    ssh.arg("-T").args(arguments(name, host, Caller::Program, pictl_arguments)?);
    // An ssh that the user's own proxy script runs is not in batch mode, and must open no dialog.
    ssh.env("SSH_ASKPASS_REQUIRE", "never");
    for variable in PANE_VARIABLES {
        ssh.env_remove(variable);
    }
    Ok(ssh)
}

/// The command line that runs pictl there in a person's terminal, where ssh may ask them questions.
pub fn terminal_argv(name: &str, host: &Host, pictl_arguments: &[&str]) -> Result<Vec<String>, Failure> {
    let unset = PANE_VARIABLES.into_iter().flat_map(|variable| ["-u", variable]);
    let start = ["env"].into_iter().chain(unset).chain(["ssh", "-t"]).map(String::from);
    Ok(start.chain(arguments(name, host, Caller::Person, pictl_arguments)?).collect())
}

fn arguments(name: &str, host: &Host, caller: Caller, pictl_arguments: &[&str]) -> Result<Vec<String>, Failure> {
    let address = host.address.as_deref().unwrap_or(name);
    let configuration = Configuration::read(&[], address)?;
    let options = Options { caller, shares_connection: host.share_connection };
    let mut arguments = options.overruling(&configuration);
    arguments.extend(jump_host::proxy_options(address, &configuration, options)?);
    arguments.extend(["--".into(), address.into(), remote_command(host, pictl_arguments)]);
    Ok(arguments)
}

/// What the user's shell on the host is given. Only sh sees the PATH, which other shells spell in other ways.
fn remote_command(host: &Host, pictl_arguments: &[&str]) -> String {
    let search_and_run = || {
        let folders = USUAL_FOLDERS.join(":");
        shell_line(&["sh", "-c", &format!(r#"PATH=$PATH:{folders}; exec pictl "$@""#), "sh"])
    };
    let pictl = host.pictl.clone().unwrap_or_else(search_and_run);
    format!("{pictl} {}", shell_line(pictl_arguments))
}
