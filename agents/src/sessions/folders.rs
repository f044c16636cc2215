//! The projects and folders that a request for sessions is about.

use std::path::{Path, PathBuf};

use pictl_protocol::agent::AgentKind;
use pictl_protocol::home::expand_tilde;
use pictl_protocol::methods::sessions::SessionDirs;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;

use super::SessionStore;
use crate::Agent;
use crate::pi::USUAL_AGENT_DIR;

/// A [`SessionDirs`] with its defaults filled in.
#[derive(Clone)]
pub struct Folders {
    pub cwd: String,
    pub agent_dir: PathBuf,
    /// Where this project's sessions are. Others' may be there too.
    pub project: PathBuf,
    /// The projects that are listed with this one.
    pub(crate) other_cwds: Vec<String>,
    /// Where the other agents keep theirs.
    places: Vec<(Agent, PathBuf)>,
    only: Option<Agent>,
}

impl Folders {
    pub fn of(dirs: &SessionDirs) -> Result<Self, Error> {
        let agent_dir = agent_dir(dirs.agent_dir.as_deref())?;
        let cwd = project_path(&dirs.cwd)?;
        let project = match &dirs.session_dir {
            Some(folder) => absolute(folder)?,
            None => default_folder(&agent_dir, &cwd),
        };
        let known = dirs.places.iter().flatten().filter_map(|(name, place)| Some((Agent::named(name)?, place)));
        let places = known.map(|(agent, place)| Ok((agent, absolute(place)?))).collect::<Result<_, Error>>()?;
        Ok(Self { cwd, agent_dir, project, other_cwds: Vec::new(), places, only: None })
    }

    /// Leaves out the sessions of the other agents.
    pub fn only(self, agent: Option<&AgentKind>) -> Result<Self, Error> {
        Ok(Self { only: agent.map(known_agent).transpose()?, ..self })
    }

    pub(crate) fn agents(&self) -> impl Iterator<Item = Agent> {
        Agent::ALL.iter().copied().filter(|agent| self.only.is_none_or(|only| only == *agent))
    }

    pub(crate) fn place_of(&self, agent: Agent) -> Option<&Path> {
        self.places.iter().find(|(other, _)| *other == agent).map(|(_, place)| place.as_path())
    }

    /// Counts the sessions of more projects as this one's. Their own folders are not opened.
    pub fn include(&mut self, other_cwds: &[String]) -> Result<(), Error> {
        self.other_cwds = other_cwds.iter().map(|cwd| project_path(cwd)).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Whether a session that was started in `cwd` is this project's.
    pub fn has_project(&self, cwd: &str) -> bool {
        self.cwd == cwd || self.other_cwds.iter().any(|other| other == cwd)
    }
}

/// The agent directory that a caller named, else Pi's default.
pub fn agent_dir(named: Option<&str>) -> Result<PathBuf, Error> {
    named.map_or_else(|| Ok(expand_tilde(USUAL_AGENT_DIR).unwrap_or_default()), absolute)
}

pub fn known_agent(kind: &AgentKind) -> Result<Agent, Error> {
    let unknown = || Error::new(ErrorKind::Refused, format!("pictl cannot read what {kind} has saved"));
    Agent::named(kind.as_str()).ok_or_else(unknown)
}

pub fn store_of(kind: &AgentKind) -> Result<&'static dyn SessionStore, Error> {
    Ok(known_agent(kind)?.sessions())
}

pub fn absolute(path: &str) -> Result<PathBuf, Error> {
    let relative =
        || Error::new(ErrorKind::InvalidParams, format!("\"{:.200}\" is not an absolute path", sanitize(path)));
    path.starts_with('/').then(|| path.into()).ok_or_else(relative)
}

/// A project's path as Pi writes it, with no doubled or trailing slash.
fn project_path(cwd: &str) -> Result<String, Error> {
    Ok(absolute(cwd)?.components().collect::<PathBuf>().to_string_lossy().into_owned())
}

/// Where Pi keeps a project's sessions unless it is told otherwise.
pub(crate) fn default_folder(agent_dir: &Path, cwd: &str) -> PathBuf {
    agent_dir.join(format!("sessions/--{}--", cwd.trim_start_matches('/').replace(['/', '\\', ':'], "-")))
}
