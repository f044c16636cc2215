//! The other agents that have been set up. Of any other, nothing is run or read.

use std::process::Command;
use std::time::Duration;

use pictl_protocol::VERSION;
use pictl_protocol::home::Home;
use pictl_protocol::methods::instances::Snapshot;
use pictl_protocol::status::Reason;
use semver::Version;

use super::Finding;
use super::Level::{Failure, Ok as Fine, Warning};
use crate::agents::OtherAgent;
use crate::agents::plugin::Plugin;
use crate::extension::Condition;
use crate::program;

const VERSION_TIMEOUT: Duration = Duration::from_secs(30);

pub fn installed() -> Vec<Finding> {
    // The check of permissions names a home that cannot be used.
    let Ok(home) = Home::from_env() else { return Vec::new() };
    match Plugin::all_set_up(&home) {
        Ok(plugins) => plugins.iter().flat_map(|found| [release(found.agent), plugin(found)]).collect(),
        Err(error) => vec![Finding::new("agents", Failure, format!("{error:#}"))],
    }
}

/// Those that run without the plugin, or with another version of it.
pub fn running(snapshot: &Snapshot) -> impl Iterator<Item = Finding> {
    OtherAgent::ALL.into_iter().filter_map(|agent| {
        let behind = snapshot.instances.iter().filter(|row| row.agent == agent.kind()).filter(|row| {
            row.reason == Some(Reason::NoExtension)
                || row.extension_version.as_ref().is_some_and(|theirs| theirs != VERSION)
        });
        let ids: Vec<_> = behind.map(|row| format!("{:.6}", row.id)).collect();
        let message = format!("{} runs without the plugin, or with another version of it", agent.kind());
        let fix = format!("{}, then restart: {}", set_up(agent), ids.join(", "));
        (!ids.is_empty()).then(|| Finding::new(agent.name(), Warning, message).fixed_by(fix))
    })
}

fn release(agent: OtherAgent) -> Finding {
    let name = agent.name();
    let Ok(path) = which::which(name) else {
        let fix = format!("install {}, or run: {} --remove", agent.kind(), set_up(agent));
        return Finding::new(name, Failure, format!("{name} is not on PATH")).fixed_by(fix);
    };
    let printed = match program::output(Command::new(&path).arg("--version"), VERSION_TIMEOUT) {
        Ok(printed) => printed,
        Err(error) => return Finding::new(name, Failure, format!("{error:#}")),
    };
    let Some(version) = printed.split_whitespace().find_map(|word| Version::parse(word).ok()) else {
        return Finding::new(name, Warning, format!("{} does not say which release it is", path.display()));
    };
    let found = format!("{version} at {}", path.display());
    let oldest = agent.oldest_version();
    if version >= oldest {
        return Finding::new(name, Fine, found);
    }
    Finding::new(name, Failure, format!("{found} is too old; the plugin needs {oldest} or later"))
        .fixed_by(agent.how_to_upgrade())
}

fn plugin(plugin: &Plugin) -> Finding {
    let name = plugin.agent.name();
    let finding = |level, state| Finding::new(name, level, format!("{state} {}", plugin.folder.display()));
    let set_up = set_up(plugin.agent);
    match plugin.condition() {
        Ok(Condition::Current) => finding(Fine, "the plugin is installed in"),
        Ok(Condition::Absent) => finding(Failure, "the plugin is missing from").fixed_by(set_up),
        Ok(Condition::Outdated) => {
            finding(Failure, "the plugin is outdated, changed or not listed, in").fixed_by(set_up)
        }
        Ok(Condition::Foreign) => {
            finding(Warning, "something else is in").fixed_by(format!("move it away, then run: {set_up}"))
        }
        Err(error) => Finding::new(name, Failure, format!("{error:#}")),
    }
}

fn set_up(agent: OtherAgent) -> String {
    format!("pictl setup --agent {}", agent.name())
}
