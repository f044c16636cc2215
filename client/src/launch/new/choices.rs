//! What the form for a start offers, and what its repository means.

use std::path::{Path, PathBuf};

use anyhow::bail;
use pictl_agents::Agent;
use pictl_git::Git;
use pictl_git::repository::{Repository, name_of};
use pictl_protocol::config::Config;
use pictl_protocol::home::{Home, expand_tilde};
use pictl_protocol::methods::instances::{List, Scope};
use pictl_protocol::task_file::TaskFile;
use pictl_view::actions::{GetStartChoices, StartChoices, StartPlace};
use pictl_view::words::tilde;

use crate::caller::folders;
use crate::daemon::Daemon;

pub fn for_form(GetStartChoices { place, agent }: GetStartChoices) -> anyhow::Result<StartChoices> {
    let home = Home::from_env()?;
    let is_set_up = |agent: &&Agent| agent.about().is_default || home.agent_marker(agent.name()).exists();
    let agents = Agent::ALL.iter().filter(is_set_up).map(|agent| agent.name().into()).collect();
    let agent = agent.map_or(Some(Agent::Pi), |name| Agent::named(&name));
    let rows = rows()?.into_iter().filter(|row| agent.is_some_and(|agent| agent.kind() == row.agent));
    let in_use = rows.filter_map(|row| row.model.clone()).collect();
    let models = without_repeats(agent.map(|agent| agent.driver().models(in_use)).unwrap_or_default());

    let usual = locate(&StartPlace { repository: None, ..place.clone() })?;
    let repositories = without_repeats([written(usual.0.as_deref(), &usual.1)].into_iter().chain(known()?));
    let branches = match locate(&place) {
        Ok((None, folder)) => branches_in(&expand_tilde(folder)?),
        _ => Some(Vec::new()),
    };
    Ok(StartChoices { repositories, branches, agents, models })
}

/// The host, if it is not this machine, and the folder there.
pub fn locate(place: &StartPlace) -> anyhow::Result<(Option<String>, PathBuf)> {
    let Some(typed) = &place.repository else {
        let own = || if place.host.is_some() { Ok("~".into()) } else { folders::current() };
        return Ok((
            place.host.clone(),
            place.folder.as_ref().or(place.beside.as_ref()).map_or_else(own, |folder| Ok(folder.into()))?,
        ));
    };
    let mut named = if typed.contains('/') { Vec::new() } else { without_repeats(known()?) };
    named.retain(|known| name_of(Path::new(known)) == *typed);
    let path = match &named[..] {
        [] => typed,
        [only] => only,
        several => bail!("several repositories are called {typed}; choose one of {}", several.join(", ")),
    };
    let hosts = Config::read(&Home::from_env()?.config())?.hosts;
    Ok(match path.split_once(':').filter(|(host, _)| hosts.contains_key(*host)) {
        Some((host, folder)) => (Some(host.into()), folder.into()),
        None => (None, path.into()),
    })
}

/// The repositories of the caller, the live agents, the tasks and the settings.
fn known() -> anyhow::Result<Vec<String>> {
    let rows = rows()?;
    let of_rows = rows.iter().filter_map(|row| Some((row.host.as_deref(), PathBuf::from(row.cwd.as_ref()?))));
    let mut places: Vec<_> = folders::current().ok().map(|own| (None, own)).into_iter().chain(of_rows).collect();
    places.sort();
    places.dedup();
    let live = places.iter().map(|(host, folder)| written(*host, folder));
    let with_tasks = TaskFile::all().into_iter().map(|file| tilde(&file.main_checkout));
    let set = Config::read(&Home::from_env()?.config())?.worktrees.repos.into_keys().map(|path| tilde(&path));
    Ok(live.chain(with_tasks).chain(set).collect())
}

/// A place as a person would type it. A worktree stands for its main checkout.
fn written(host: Option<&str>, folder: &Path) -> String {
    if let Some(host) = host {
        return format!("{host}:{}", folder.display());
    }
    let is_in_time = folders::deadline();
    let main = super::worktree::in_main_checkout(&Git::in_background(&is_in_time), folder);
    tilde(&main.as_deref().unwrap_or(folder).to_string_lossy())
}

/// A folder that git cannot read is the start's to explain.
fn branches_in(folder: &Path) -> Option<Vec<String>> {
    let is_in_time = folders::deadline();
    let git = Git::in_background(&is_in_time);
    let branches = Repository::around(&git, folder).and_then(|found| found.map(|found| found.branches()).transpose());
    branches.unwrap_or(Some(Vec::new()))
}

fn rows() -> anyhow::Result<Vec<std::sync::Arc<pictl_protocol::instance::Instance>>> {
    let with_remote = List { scope: Scope { remote: true, ..Scope::default() }, ..List::default() };
    Ok(Daemon::connect()?.call(&with_remote)?.instances)
}

fn without_repeats(all: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    all.into_iter().filter(|one| seen.insert(one.clone())).collect()
}
