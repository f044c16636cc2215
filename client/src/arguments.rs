//! Arguments that several commands take.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use fundu::DurationParser;
use fundu::TimeUnit::{Hour, MilliSecond, Minute, Second};
use pictl_protocol::methods::MAX_TEXT_BYTES;
use pictl_protocol::methods::sessions::SessionDirs;

use crate::{pi, view};

const MAX_DURATION: Duration = Duration::from_secs(365 * 86_400);

// For every command that looks at saved sessions. A doc comment here would become the command's help.
#[derive(clap::Args, Default)]
pub struct SessionDirOption {
    /// Look where `pi --session-dir DIR` would
    #[arg(long, value_name = "DIR")]
    pub session_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl SessionDirOption {
    pub fn session_dirs(&self) -> anyhow::Result<SessionDirs> {
        pi::session_dirs(self.session_dir.clone())
    }
}

/// The words joined, or all of standard input for none or `-`.
pub fn words_or_stdin(words: &[String]) -> anyhow::Result<String> {
    if !words.is_empty() && words != ["-"] {
        return Ok(words.join(" "));
    }
    if io::stdin().is_terminal() {
        view::note("Type the message, then Ctrl+D on a line of its own.");
    }
    let mut bytes = Vec::new();
    // The line break at the end is dropped, so it does not count.
    let max_bytes = MAX_TEXT_BYTES + "\r\n".len();
    io::stdin().take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    let beyond_limit = bytes.get(MAX_TEXT_BYTES..).unwrap_or_default();
    ensure!(
        matches!(beyond_limit, b"" | b"\n" | b"\r\n"),
        "the message is over 1 MiB; put it in a file and send the path"
    );
    let text = String::from_utf8(bytes).context("standard input is not UTF-8 text; convert it, or send its path")?;
    Ok(text.trim_end_matches(['\r', '\n']).into())
}

/// Seconds, or a number with `ms`, `s`, `m` or `h`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let parsed = DurationParser::with_time_units(&[MilliSecond, Second, Minute, Hour]).parse(text.trim()).ok();
    let duration = parsed.and_then(|parsed| Duration::try_from(parsed).ok());
    duration
        .filter(|&duration| duration <= MAX_DURATION)
        .ok_or("use a time of up to a year, such as 30, 1.5s or 10m".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_seconds_or_has_a_unit() {
        let millis = |text| parse_duration(text).ok().map(|duration| duration.as_millis());
        assert_eq!(["90", "1.5s", "250ms", "2m", ".5h"].map(millis), [90_000, 1500, 250, 120_000, 1_800_000].map(Some));
        assert_eq!(["", "-1", "nan", "1e30", "soon"].map(millis), [None; 5]);
    }
}
