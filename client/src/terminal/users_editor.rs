//! `$VISUAL`, or else `$EDITOR`.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use pictl_protocol::methods::MAX_TEXT_BYTES;

/// The user's editor, as they would type it. It may have options.
pub fn command_line() -> String {
    let set = |name| std::env::var(name).ok().filter(|editor| !editor.trim().is_empty());
    set("VISUAL").or_else(|| set("EDITOR")).unwrap_or_else(|| "vi".into())
}

/// The editor, for the caller to add arguments to. It needs the terminal.
pub fn command() -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{} \"$@\"", command_line()), "sh"]).stderr(io::stdout());
    command
}

/// Has the user edit `text`, and returns what they saved. It needs the terminal.
pub fn edit(text: &str) -> anyhow::Result<String> {
    let mut file = tempfile::Builder::new().prefix("pictl-prompt-").suffix(".md").tempfile()?;
    file.write_all(text.as_bytes())?;
    let status = command().arg(file.path()).status().context("cannot run sh")?;
    ensure!(status.success(), "{} ended with {status}, so the text is as it was; check $EDITOR", command_line());
    // What cannot be taken back in is still the user's work.
    read(file.path()).with_context(|| {
        file.disable_cleanup(true);
        format!("your text is kept in {}", file.path().display())
    })
}

fn read(path: &Path) -> anyhow::Result<String> {
    let saved = pictl_protocol::file::read(path, (MAX_TEXT_BYTES >> 20) as u64)?.unwrap_or_default();
    let saved = String::from_utf8(saved).context("the editor did not save it as UTF-8")?;
    Ok(saved.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into())
}
