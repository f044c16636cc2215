//! The one directory in which the daemon, its clients and every agent meet.

use std::fs::DirBuilder;
use std::hash::Hasher;
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use fnv::FnvHasher;

use crate::ids::InstanceId;
use crate::text::shell_word;

/// The longest socket path that the kernel takes, in bytes.
const MAX_SOCKET_PATH: usize = if cfg!(target_os = "linux") { 107 } else { 103 };

/// `$PICTL_HOME`, else `~/.pi/pictl`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home(PathBuf);

/// Why a home cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum HomeError {
    #[error("cannot tell where your home directory is; set HOME")]
    Unset,
    #[error("PICTL_HOME is the relative path {0}, which differs from folder to folder; make it absolute")]
    Relative(PathBuf),
    #[error(
        "the socket path {0} is {len} bytes long and the limit is {MAX_SOCKET_PATH}; set PICTL_HOME to a shorter path",
        len = .0.as_os_str().len()
    )]
    TooLong(PathBuf),
    #[error("{0} belongs to another user; set PICTL_HOME to a directory of your own")]
    NotOurs(PathBuf),
    #[error("other users can write to {0}; run: chmod 700 {word}", word = shell_word(&.0.to_string_lossy()))]
    Writable(PathBuf),
    #[error("cannot create {0}: {1}; set PICTL_HOME to a directory that you can write to")]
    Create(PathBuf, io::Error),
}

impl Home {
    /// The home that the environment names. Nothing is created.
    pub fn from_env() -> Result<Self, HomeError> {
        Self::at(expand_tilde(variable("PICTL_HOME").unwrap_or("~/.pi/pictl".into()))?)
    }

    /// The home at `root`. Nothing is created.
    pub fn at(root: PathBuf) -> Result<Self, HomeError> {
        let home = Self(root);
        if home.0.is_relative() {
            return Err(HomeError::Relative(home.0));
        }
        if home.socket().as_os_str().len() > MAX_SOCKET_PATH {
            return Err(HomeError::TooLong(home.socket()));
        }
        Ok(home)
    }

    /// Creates what is missing, and refuses directories that someone else controls.
    pub fn prepare(&self) -> Result<(), HomeError> {
        [self.0.clone(), self.live(), self.state()].into_iter().try_for_each(private_directory)
    }

    /// The home itself.
    pub fn root(&self) -> &Path {
        &self.0
    }

    /// Where the daemon listens.
    pub fn socket(&self) -> PathBuf {
        self.0.join("pid.sock")
    }

    /// The registry: one record for each live agent.
    pub fn live(&self) -> PathBuf {
        self.0.join("live")
    }

    /// What outlives a process.
    pub fn state(&self) -> PathBuf {
        self.0.join("state")
    }

    /// The restore entries.
    pub fn restore(&self) -> PathBuf {
        self.state().join("restore")
    }

    /// For each agent that works in a repository, how things stood when it began.
    pub fn beginnings(&self) -> PathBuf {
        self.state().join("beginnings")
    }

    /// The file of one agent in that folder. Another program may give its record any id, so no slash is kept.
    pub fn beginning(&self, id: &InstanceId) -> PathBuf {
        self.beginnings().join(format!("{:.200}.json", id.as_str().replace('/', "_")))
    }

    /// A file for each other agent that has been set up.
    pub fn agents(&self) -> PathBuf {
        self.state().join("agents")
    }

    /// The file that tells the daemon that an agent has been set up.
    pub fn agent_marker(&self, name: &str) -> PathBuf {
        self.agents().join(name)
    }

    /// The file that the [writer](crate::set_up::SharedWriter) of an agent's shared server keeps locked.
    pub fn writer_lock(&self, name: &str) -> PathBuf {
        self.state().join(format!("{name}-writer.lock"))
    }

    /// A folder for each profile.
    pub fn profiles(&self) -> PathBuf {
        self.state().join("profiles")
    }

    /// A file for each repository that has had tasks.
    pub fn tasks(&self) -> PathBuf {
        self.state().join("tasks")
    }

    /// The unsent comments of reviews, and what has been seen in them.
    pub fn reviews(&self) -> PathBuf {
        self.state().join("reviews")
    }

    /// What has happened to agents and tasks.
    pub fn history(&self) -> PathBuf {
        self.state().join("history.jsonl")
    }

    /// The last record of each agent that has ended, until the history has it.
    pub fn ended(&self) -> PathBuf {
        self.state().join("ended")
    }

    /// The file of the repository that has this git directory.
    pub fn task_file(&self, git_dir: &str) -> PathBuf {
        let mut hash = FnvHasher::default();
        hash.write(git_dir.as_bytes());
        self.tasks().join(format!("{:016x}.json", hash.finish()))
    }

    /// The optional settings file.
    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    /// The log of a daemon that was started on demand.
    pub fn log(&self) -> PathBuf {
        self.state().join("pid.log")
    }

    /// While this file exists, extensions do not start the daemon.
    pub fn stopped_marker(&self) -> PathBuf {
        self.state().join("stopped")
    }
}

/// The path with the user's home directory in place of a `~` that it begins with.
pub fn expand_tilde(path: impl AsRef<Path>) -> Result<PathBuf, HomeError> {
    let Ok(rest) = path.as_ref().strip_prefix("~") else { return Ok(path.as_ref().into()) };
    Ok(std::env::home_dir().ok_or(HomeError::Unset)?.join(rest))
}

/// The path that a variable holds. An empty variable counts as unset.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn private_directory(path: PathBuf) -> Result<(), HomeError> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(&path);
    match created.and_then(|()| path.metadata()) {
        Err(error) => Err(HomeError::Create(path, error)),
        Ok(found) if found.uid() != rustix::process::geteuid().as_raw() => Err(HomeError::NotOurs(path)),
        Ok(found) if found.mode() & 0o022 != 0 => Err(HomeError::Writable(path)),
        Ok(_) => Ok(()),
    }
}
