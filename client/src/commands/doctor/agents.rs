//! The other agents that have been set up. Of any other, nothing is run or read.

use pictl_agents::Agent;
use pictl_os::process;
use pictl_protocol::VERSION;
use pictl_protocol::home::Home;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Snapshot;
use pictl_protocol::status::Reason;
use pictl_protocol::text::is_among;
use pictl_protocol::time::Timestamp;

use super::Finding;
use super::Level::{Failure, Ok as Fine, Warning};
use crate::install::obstacles::{self, Obstacle};
use crate::install::plugin::{Condition, Installation};

pub fn installed() -> Vec<Finding> {
    // The check of permissions names a home that cannot be used.
    let Ok(home) = Home::from_env() else { return Vec::new() };
    match Installation::all_set_up(&home) {
        Ok(plugins) => plugins.iter().flat_map(|found| [release(found), plugin(found)]).collect(),
        Err(error) => vec![Finding::new("agents", Failure, format!("{error:#}"))],
    }
}

/// The agents that run without the plugin, or with another version of it.
pub fn running(snapshot: &Snapshot) -> impl Iterator<Item = Finding> {
    snapshot.instances.iter().filter(|row| is_behind(row)).filter_map(|row| {
        let agent = Agent::named(row.agent.as_str()).filter(|it| it.about().has_plugin && !it.about().has_extension)?;
        let Obstacle { cause, fix } = why_not_shared(agent, row).unwrap_or_else(|| why_behind(agent, row));
        let message = format!("{} {:.6} {cause}", agent.kind(), row.id);
        Some(Finding::new(agent.name(), Warning, message).fixed_by(fix))
    })
}

/// Why the writer for a shared server, which has been set up, does not speak for this terminal.
fn why_not_shared(agent: Agent, row: &Instance) -> Option<Obstacle> {
    let server =
        agent.about().watched_server.filter(|_| row.host.is_none() && row.reason == Some(Reason::NoExtension))?;
    let arguments = process::arguments(row.pid);
    let mut words = arguments.iter().skip(1).filter_map(|word| word.split('=').next());
    if let Some(flag) = words.find(|word| is_among(word, server.avoided_by)) {
        let cause = format!("was started with `{flag}`, and so does not use the shared server");
        return Some(Obstacle { cause, fix: "start it without that, if it is to have a status".into() });
    }
    let cause = "has no conversation open on the shared server, or that server does not say which; \
        a row with no pane may have its status";
    let fix = "answer any question in its pane, or quit it and open the conversation with: pictl resume";
    let is_set_up = Installation::locate(agent).and_then(|copy| copy.condition()).ok() == Some(Condition::Current);
    is_set_up.then(|| Obstacle { cause: cause.into(), fix: fix.into() })
}

pub fn is_behind(row: &Instance) -> bool {
    row.reason == Some(Reason::NoExtension) || row.extension_version.as_ref().is_some_and(|theirs| theirs != VERSION)
}

fn why_behind(agent: Agent, row: &Instance) -> Obstacle {
    let because = |cause: &str, fix: &str| Obstacle { cause: cause.into(), fix: fix.into() };
    if let Some(host) = &row.host {
        return because("lacks this version of the plugin", &format!("run `pictl doctor` on {host}"));
    }
    let arguments = process::arguments(row.pid);
    if let Some(flag) = obstacles::in_arguments(agent, arguments.get(1..).unwrap_or_default()) {
        return because(&format!("was started with `{flag}`, and so loads no plugin"), "start it without that");
    }
    let installation = Installation::locate(agent).ok();
    if let Some(Obstacle { cause, fix }) = installation.as_ref().and_then(obstacles::in_settings) {
        return because(&format!("loads no plugin: {cause}"), &format!("{fix}, then restart it"));
    }
    if installation.and_then(|copy| copy.condition().ok()) != Some(Condition::Current) {
        return because("lacks this version of the plugin", &format!("{}, then restart it", set_up(agent)));
    }
    if row.extension_version.is_some() {
        return because("was started before the plugin was renewed", "restart it");
    }
    if row.may_be_loading(Timestamp::now()) {
        return because("has only just started", "wait, and answer any question in its pane");
    }
    let fix = "mend any failure above, and answer any question in its pane, such as whether to trust the folder; \
        otherwise restart it";
    because("has not loaded the plugin that is installed", fix)
}

pub fn release(installation: &Installation) -> Finding {
    let (agent, name) = (installation.agent, installation.agent.name());
    let release = match obstacles::release(agent) {
        Ok(Some(release)) => release,
        Ok(None) => {
            let or_remove = format!("install {}, or run: {} --remove", agent.kind(), set_up(agent));
            let fix = if agent.about().is_default { installation.plugin.how_to_upgrade } else { &or_remove };
            return Finding::new(name, Failure, format!("{name} is not on PATH")).fixed_by(fix);
        }
        Err(error) => return Finding::new(name, Failure, format!("{error:#}")),
    };
    let path = release.path.display();
    match (obstacles::in_release(installation, &release), &release.version) {
        (Some(Obstacle { cause, fix }), _) => Finding::new(name, Failure, cause).fixed_by(fix),
        (None, Some(version)) => Finding::new(name, Fine, format!("{version} at {path}")),
        (None, None) => Finding::new(name, Warning, format!("{path} does not say which release it is")),
    }
}

fn plugin(plugin: &Installation) -> Finding {
    let name = plugin.agent.name();
    let finding = |level, state| Finding::new(name, level, format!("{state} {}", plugin.folder.display()));
    let set_up = set_up(plugin.agent);
    match plugin.condition() {
        Ok(Condition::Current) => match obstacles::in_settings(plugin) {
            Some(Obstacle { cause, fix }) => Finding::new(name, Failure, cause).fixed_by(fix),
            None => finding(Fine, "the plugin is installed in"),
        },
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

fn set_up(agent: Agent) -> String {
    format!("pictl setup --agent {}", agent.name())
}
