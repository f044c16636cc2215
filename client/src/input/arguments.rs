//! Arguments that several commands take.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use fundu::DurationParser;
use fundu::TimeUnit::{Day, Hour, MilliSecond, Minute, Second};
use pictl_agents::{About, Agent, pi};
use pictl_protocol::methods::sessions::SessionDirs;

use crate::caller;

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
        // The option is Pi's, and no other agent would take it.
        let places = caller::session_places().filter(|_| self.session_dir.is_none());
        Ok(SessionDirs { places, ..pi::session_dirs(self.session_dir.clone())? })
    }
}

/// Seconds, or a number with `ms`, `s`, `m`, `h` or `d`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let parsed = DurationParser::with_time_units(&[MilliSecond, Second, Minute, Hour, Day]).parse(text.trim()).ok();
    let duration = parsed.and_then(|parsed| Duration::try_from(parsed).ok());
    duration
        .filter(|&duration| duration <= MAX_DURATION)
        .ok_or("use a time of up to a year, such as 30, 1.5s or 10m".into())
}

/// Takes the name of an agent that has a plugin, and of which `is_wanted` holds.
pub fn agent_parser(is_wanted: fn(&About) -> bool) -> impl TypedValueParser<Value = Agent> {
    let wanted = Agent::ALL.iter().map(|agent| agent.about()).filter(|about| about.has_plugin && is_wanted(about));
    PossibleValuesParser::new(wanted.map(|about| about.name)).try_map(|name| Agent::named(&name).ok_or("no such agent"))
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
