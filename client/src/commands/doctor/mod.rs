mod agents;
mod checks;
mod extension;
mod tmux_plugin;

use anyhow::ensure;
use pictl_protocol::text::sanitize;
use pictl_view::{ERROR, MUTED, SUCCESS, WARNING};
use serde::Serialize;

use crate::output::{self, say};

/// Check agents, tmux, git and pictl, and name each fault's fix
#[derive(clap::Args)]
pub struct Args {
    /// Print the findings as a JSON array of {check, level, message, fix}
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    level: Level,
    message: String,
    /// Absent when there is nothing to do, or the message already says what.
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Level {
    Ok,
    Warning,
    Failure,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let findings = checks::all();
    if args.json {
        output::print_json(&findings)?;
    } else {
        findings.iter().try_for_each(Finding::print)?;
    }
    let failures = findings.iter().filter(|finding| finding.level == Level::Failure).count();
    ensure!(failures == 0, "{failures} of {} checks failed", findings.len());
    Ok(())
}

impl Finding {
    fn new(check: &'static str, level: Level, message: impl ToString) -> Self {
        Self { check, level, message: message.to_string(), fix: None }
    }

    fn fixed_by(self, fix: impl ToString) -> Self {
        Self { fix: Some(fix.to_string()), ..self }
    }

    fn print(&self) -> std::io::Result<()> {
        let (word, style) = match self.level {
            Level::Ok => ("ok", SUCCESS),
            Level::Warning => ("warn", WARNING),
            Level::Failure => ("FAIL", ERROR.bold()),
        };
        say!("{style}{word:4}{style:#}  {:11}  {}", self.check, sanitize(&self.message))?;
        self.fix.as_ref().map_or(Ok(()), |fix| say!("{:19}{MUTED}fix:{MUTED:#} {}", "", sanitize(fix)))
    }
}
