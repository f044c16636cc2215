//! What `doctor` looks at.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use pictl_agents::{Agent, about, pi};
use pictl_git::Git;
use pictl_protocol::VERSION;
use pictl_protocol::home::Home;
use pictl_protocol::methods::daemon::Hello;
use pictl_protocol::methods::instances::{List, Snapshot};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::shell_word;
use pictl_tmux::environment::Version;

use super::Finding;
use super::Level::{Failure, Ok as Fine, Warning};
use crate::commands::daemon::describe;
use crate::daemon::{Daemon, versions};
use crate::install::plugin::Installation;
use crate::install::service::{Manager, Service};
use crate::launch::new;

const VERSION_TIMEOUT: Duration = Duration::from_secs(20);

/// A program that pictl works with.
struct Requirement {
    name: &'static str,
    oldest: (u32, u32),
    read_version: fn(&Path) -> anyhow::Result<Version>,
}

const TMUX: Requirement = Requirement {
    name: "tmux",
    oldest: pictl_tmux::environment::OLDEST_VERSION,
    read_version: |path| Ok(Version::of(path, VERSION_TIMEOUT)?),
};
const GIT: Requirement = Requirement { name: "git", oldest: pictl_git::OLDEST_VERSION, read_version: git_version };

pub fn all() -> Vec<Finding> {
    let pi = Installation::locate(Agent::Pi);
    let mut findings = Vec::from_iter(pi.iter().map(super::agents::release));
    findings.extend([installed(&TMUX), installed(&GIT)]);
    findings.extend(
        pi.and_then(|pi| super::extension::check(&pi)).unwrap_or_else(|error| vec![failed("extension", &error)]),
    );
    findings.extend(neighbours());
    findings.extend(super::agents::installed());
    match permissions() {
        Ok(finding) => findings.push(finding),
        Err(error) => return findings.into_iter().chain([failed("permissions", &error)]).collect(),
    }
    findings.extend(daemon().unwrap_or_else(|error| vec![failed("daemon", &error)]));
    findings.extend(new::settings::mistakes().iter().map(|mistake| Finding::new("worktrees", Warning, mistake)));
    findings.extend(service());
    findings.extend(mac_notifications());
    findings.extend(super::tmux_plugin::check());
    findings
}

fn failed(check: &'static str, error: &anyhow::Error) -> Finding {
    Finding::new(check, Failure, format!("{error:#}"))
}

fn installed(&Requirement { name, oldest, read_version }: &Requirement) -> Finding {
    let how_to_install = format!("install {name} with your package manager");
    let Ok(path) = which::which(name) else {
        return Finding::new(name, Failure, format!("{name} is not on PATH")).fixed_by(how_to_install);
    };
    let version = match read_version(&path) {
        Ok(version) => version,
        Err(error) => return failed(name, &error).fixed_by(how_to_install),
    };
    let found = format!("{} at {}", version.text, path.display());
    if version.numbers.is_none_or(|numbers| numbers >= oldest) {
        return Finding::new(name, Fine, found);
    }
    let (major, minor) = oldest;
    Finding::new(name, Failure, format!("{found}; pictl needs {major}.{minor} or later")).fixed_by(how_to_install)
}

fn git_version(_: &Path) -> anyhow::Result<Version> {
    let began = Instant::now();
    let text = Git::in_background(&|| began.elapsed() < VERSION_TIMEOUT).version()?;
    let mut parts = text.split('.').map(|part| part.parse().ok());
    Ok(Version { numbers: parts.next().flatten().zip(parts.next().flatten()), text })
}

/// Extensions that do some of our work, and that we leave it to.
fn neighbours() -> Vec<Finding> {
    let Ok(agent_dir) = pi::agent_dir() else { return Vec::new() };
    let known = [
        (&["pi-fast-resume", "pi-resume"][..], "/r1, /r2, /rn, /rp, /rs and /rds"),
        (&["pi-rex"], "the prompt section, the names and the resume records in Rex"),
    ];
    let finding = |(names, work): (&[&str], &str)| {
        let message = format!("{} is installed, so it does {work}", names[0]);
        names
            .iter()
            .any(|name| pi::settings::has_extension(&agent_dir, name))
            .then(|| Finding::new("neighbours", Fine, message))
    };
    known.into_iter().filter_map(finding).collect()
}

fn service() -> Option<Finding> {
    let home = Home::from_env().ok()?;
    let service = Service::of(&home)?;
    let manager = Manager::native().name();
    Some(if service.control.runs_the_daemon() {
        Finding::new("service", Fine, format!("{manager} runs the daemon"))
    } else {
        let (log, _) = service.control.log(&home);
        Finding::new("service", Warning, format!("it is installed, but {manager} is not running the daemon; see {log}"))
            .fixed_by("pictl service install")
    })
}

/// macOS shows none, and asks nothing, until Script Editor has posted one itself. Whether it has cannot be seen.
fn mac_notifications() -> Option<Finding> {
    let advice = "if none appear, open Script Editor, run `display notification \"hello\"` once, and allow them";
    (Manager::native() == Manager::Launchd)
        .then(|| Finding::new("notices", Fine, format!("desktop notifications come from Script Editor; {advice}")))
}

fn permissions() -> anyhow::Result<Finding> {
    let home = Home::from_env()?;
    home.prepare()?;
    let root = home.root().to_string_lossy();
    Ok(if home.root().metadata()?.permissions().mode() & 0o077 == 0 {
        Finding::new("permissions", Fine, format!("only you can enter {root}"))
    } else {
        Finding::new("permissions", Warning, format!("other users can look into {root}"))
            .fixed_by(format!("chmod 700 {}", shell_word(&root)))
    })
}

fn daemon() -> anyhow::Result<Vec<Finding>> {
    let not_answering = || {
        let finding = Finding::new("daemon", Failure, "it runs but does not answer; it may be suspended");
        vec![finding.fixed_by("find `pid` in `ps`, and continue it with kill -CONT or end it with kill -KILL")]
    };
    let is_timeout =
        |error: &anyhow::Error| error.downcast_ref().is_some_and(|error: &Error| error.kind() == ErrorKind::Timeout);
    let (info, mut daemon) = match Daemon::connect().and_then(|mut daemon| Ok((daemon.call(&Hello {})?, daemon))) {
        Err(error) if is_timeout(&error) => return Ok(not_answering()),
        answered => answered?,
    };
    let running = format!("running ({})", describe(&info));
    let mut findings = vec![if info.version == VERSION {
        Finding::new("daemon", Fine, running)
    } else {
        Finding::new("daemon", Failure, versions::about_daemon(&info.version))
    }];
    let snapshot = daemon.call(&List::default())?;
    findings.push(live_agents(&snapshot));
    findings.extend(super::agents::running(&snapshot));
    findings.extend(renamed(&snapshot));
    findings.extend(misfits(&snapshot));
    findings.extend(snapshot.problems.iter().map(|problem| Finding::new("sources", Warning, &problem.message)));
    Ok(findings)
}

/// Only a running Pi can tell whether its private parts are as the extension expects.
fn misfits(snapshot: &Snapshot) -> impl Iterator<Item = Finding> {
    let parts: BTreeSet<_> = snapshot.instances.iter().flat_map(|row| &row.misfits).collect();
    parts.into_iter().map(|(part, loss)| {
        Finding::new("Pi's parts", Warning, format!("{part} no longer fits pictl's extension, so {loss}"))
            .fixed_by("upgrade pictl, or go back to the Pi that you had")
    })
}

/// Only a running Pi knows which names its other extensions and its prompt templates have.
fn renamed(snapshot: &Snapshot) -> impl Iterator<Item = Finding> {
    let names: BTreeSet<_> = snapshot.instances.iter().flat_map(|row| &row.renamed).collect();
    names.into_iter().map(|(usual, actual)| {
        let taken = if usual.starts_with('/') {
            format!("another extension or a prompt template has {usual}")
        } else {
            format!("another extension has the tool {usual}")
        };
        Finding::new("names", Fine, format!("{taken}, so pictl's is {actual}"))
    })
}

fn live_agents(snapshot: &Snapshot) -> Finding {
    let pis = snapshot.instances.iter().filter(|row| about(&row.agent).has_extension);
    let all = pis.clone().count();
    let behind = pis.filter(|row| super::agents::is_behind(row));
    match behind.map(|row| format!("{:.6}", row.id)).collect::<Vec<_>>() {
        ids if ids.is_empty() => Finding::new("live Pis", Fine, format!("{all} found")),
        ids => Finding::new(
            "live Pis",
            Warning,
            format!("{} of {all} have no extension, or another version of it", ids.len()),
        )
        .fixed_by(format!("type /reload in: {}", ids.join(", "))),
    }
}
