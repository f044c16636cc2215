//! Which session files there are. None of them is opened here.

use std::collections::HashSet;
use std::fs::{DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use pictl_os::FileId;
use pictl_protocol::methods::sessions::SessionDirs;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use pictl_protocol::time::Timestamp;

use crate::blocking::Disk;

/// A [`SessionDirs`] with its defaults filled in.
#[derive(Clone)]
pub struct Folders {
    pub cwd: String,
    pub agent_dir: PathBuf,
    /// Where this project's sessions are. Others' may be there too.
    pub project: PathBuf,
    /// The projects that are listed with this one.
    other_cwds: Vec<String>,
}

/// A session file, as `stat` describes it.
pub struct Listed {
    pub path: PathBuf,
    pub id: FileId,
    pub size: u64,
    pub modified: std::time::SystemTime,
}

impl Folders {
    pub fn of(dirs: &SessionDirs) -> Result<Self, Error> {
        let agent_dir = agent_dir(dirs.agent_dir.as_deref())?;
        let cwd = project_path(&dirs.cwd)?;
        let project = match &dirs.session_dir {
            Some(folder) => absolute(folder)?,
            None => default_folder(&agent_dir, &cwd),
        };
        Ok(Self { cwd, agent_dir, project, other_cwds: Vec::new() })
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

    /// The session files of this project's folder, or of all; last changed first.
    pub fn list(&self, disk: &Disk, all: bool) -> Result<Vec<Listed>, Error> {
        let mut files = Vec::new();
        // Two projects may share a folder, and a folder may have two names.
        let mut seen = HashSet::new();
        for folder in std::iter::once(self.project.clone()).chain(self.other_folders(disk, all)?) {
            // Among several, a folder that hangs is passed over. It is named among the problems.
            let is_wanted = match disk.metadata(&folder) {
                Ok(found) if found.is_dir() => seen.insert(FileId::of(&found)),
                _ => !all && folder == self.project,
            };
            if is_wanted {
                files.extend(session_files(disk, &folder)?);
            }
        }
        files.sort_unstable_by(|a, b| (b.modified, &b.path).cmp(&(a.modified, &a.path)));
        Ok(files)
    }

    fn other_folders(&self, disk: &Disk, all: bool) -> Result<Vec<PathBuf>, Error> {
        if all {
            return Ok(entries(disk, &self.agent_dir.join("sessions"))?.iter().map(DirEntry::path).collect());
        }
        // A folder that the user has chosen holds the sessions of every project.
        if self.project != default_folder(&self.agent_dir, &self.cwd) {
            return Ok(Vec::new());
        }
        Ok(self.other_cwds.iter().map(|cwd| default_folder(&self.agent_dir, cwd)).collect())
    }
}

impl Listed {
    pub fn at(disk: &Disk, path: &Path) -> Result<Self, Error> {
        let missing = || Error::new(ErrorKind::NotFound, sanitize(&format!("there is no file {}", path.display())));
        let found = disk.find(path).map_err(|error| unreadable_error(path, &error))?.ok_or_else(missing)?;
        let message = format!("{} is not a regular file", path.display());
        Self::of(path.into(), &found).ok_or_else(|| Error::new(ErrorKind::NotFound, sanitize(&message)))
    }

    pub fn modified(&self) -> Timestamp {
        self.modified.into()
    }

    fn of(path: PathBuf, found: &Metadata) -> Option<Self> {
        let modified = found.modified().ok().filter(|_| found.is_file())?;
        Some(Self { path, id: FileId::of(found), size: found.len(), modified })
    }
}

/// The agent directory that a caller named, else Pi's default.
pub fn agent_dir(named: Option<&str>) -> Result<PathBuf, Error> {
    named.map_or_else(|| Ok(std::env::home_dir().unwrap_or_default().join(".pi/agent")), absolute)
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
fn default_folder(agent_dir: &Path, cwd: &str) -> PathBuf {
    agent_dir.join(format!("sessions/--{}--", cwd.trim_start_matches('/').replace(['/', '\\', ':'], "-")))
}

/// A folder that does not exist has none.
pub fn entries(disk: &Disk, folder: &Path) -> Result<Vec<DirEntry>, Error> {
    disk.entries(folder).map_err(|error| unreadable_error(folder, &error))
}

pub fn unreadable_error(path: &Path, error: &io::Error) -> Error {
    let message = match error.kind() {
        // It names the path that hangs.
        io::ErrorKind::TimedOut => error.to_string(),
        _ => format!("cannot read {}: {error}", path.display()),
    };
    Error::new(ErrorKind::Storage, sanitize(&message))
}

fn session_files(disk: &Disk, folder: &Path) -> Result<Vec<Listed>, Error> {
    let listed = |entry: DirEntry| {
        let path = Some(entry.path()).filter(|path| path.extension().is_some_and(|ending| ending == "jsonl"))?;
        let found = disk.entry_metadata(&entry).ok()?;
        if !found.is_file() {
            disk.note_irregular(&path);
        }
        Listed::of(path, &found)
    };
    Ok(entries(disk, folder)?.into_iter().filter_map(listed).collect())
}
