//! How tmux itself reads a configuration file.

use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use pictl_os::subprocess::{self, Failure};

/// tmux names a mistake on its standard output, after the commands before it.
const MISTAKE_TO_STDERR: &str =
    r#"said=$(tmux "$@") || { printf %s "$said" | tail -n 1 >&2; exit 1; }; printf %s "$said""#;

/// The commands that tmux would run for `text`, one to a line. None of them is run.
///
/// A server of its own reads it, and ends at once. For a mistake, the failure is tmux's message.
pub fn commands_in(text: &[u8], timeout: Duration) -> Result<Vec<String>, Failure> {
    let socket = env::temp_dir().join(format!("pictl-{:.8}", uuid::Uuid::new_v4().simple().to_string()));
    let mut tmux = Command::new("/bin/sh");
    tmux.env_remove("TMUX").args(["-c", MISTAKE_TO_STDERR, "sh"]).arg("-S").arg(&socket).args([
        "-f",
        "/dev/null",
        "start-server",
        ";",
    ]);
    let listing = subprocess::run(tmux.args(["source-file", "-nv", "-"]), text, timeout);
    let _ = fs::remove_file(socket);
    // Each line begins with its place, such as `-:12: `.
    Ok(listing?.lines().filter_map(|line| Some(line.split_once(": ")?.1.to_owned())).collect())
}
