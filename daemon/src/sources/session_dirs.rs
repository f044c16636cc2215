//! Which session files there are. None of them is opened here.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use pictl_protocol::methods::sessions::SessionDirs;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use pictl_protocol::time::Timestamp;

use pictl_os::FileId;

/// A [`SessionDirs`] with its defaults filled in.
#[derive(Clone)]
pub struct Folders {
    pub cwd: String,
    pub agent_dir: PathBuf,
    /// Where this project's sessions are. Others' may be there too.
    pub project: PathBuf,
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
        absolute(&dirs.cwd)?;
        let project = match &dirs.session_dir {
            Some(folder) => absolute(folder)?,
            None => agent_dir.join(format!("sessions/--{}--", dirs.cwd[1..].replace(['/', '\\', ':'], "-"))),
        };
        Ok(Self { cwd: dirs.cwd.clone(), agent_dir, project })
    }

    /// The session files of this project's folder, or of all; last changed first.
    pub fn list(&self, all: bool) -> Result<Vec<Listed>, Error> {
        let mut files = session_files(&self.project)?;
        if all {
            for folder in entries(&self.agent_dir.join("sessions"))?.iter().map(fs::DirEntry::path) {
                if folder.is_dir() && FileId::at(&folder) != FileId::at(&self.project) {
                    files.extend(session_files(&folder)?);
                }
            }
        }
        files.sort_unstable_by(|a, b| (b.modified, &b.path).cmp(&(a.modified, &a.path)));
        Ok(files)
    }
}

impl Listed {
    pub fn at(path: &Path) -> Result<Self, Error> {
        let missing = || Error::new(ErrorKind::NotFound, sanitize(&format!("there is no file {}", path.display())));
        let found = path.metadata().map_err(|_| missing())?;
        Self::of(path.into(), &found).ok_or_else(missing)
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

/// A folder that does not exist has none.
pub fn entries(folder: &Path) -> Result<Vec<fs::DirEntry>, Error> {
    match fs::read_dir(folder) {
        Ok(entries) => Ok(entries.flatten().collect()),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => {
            Err(Error::new(ErrorKind::Storage, sanitize(&format!("cannot read {}: {error}", folder.display()))))
        }
    }
}

fn session_files(folder: &Path) -> Result<Vec<Listed>, Error> {
    let listed = |entry: fs::DirEntry| {
        let path = Some(entry.path()).filter(|path| path.extension().is_some_and(|ending| ending == "jsonl"))?;
        let found = if entry.file_type().ok()?.is_symlink() { path.metadata() } else { entry.metadata() };
        Listed::of(path, &found.ok()?)
    };
    Ok(entries(folder)?.into_iter().filter_map(listed).collect())
}
