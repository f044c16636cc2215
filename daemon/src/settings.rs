//! `config.toml`, read again whenever it has changed.

use std::cell::Cell;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::rc::Rc;

use pictl_protocol::config::Config;
use pictl_protocol::home::Home;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use tokio::sync::watch;

use crate::problems::Problems;
use crate::store;

/// Differs after any change to the file.
#[derive(Clone, Copy, PartialEq, Eq)]
struct FileStamp {
    inode: u64,
    size: u64,
    changed_at: (i64, i64),
}

pub struct Settings {
    path: PathBuf,
    problems: Rc<Problems>,
    /// The file as it was last read; `None` without one.
    stamp: Cell<Option<FileStamp>>,
    last_good: watch::Sender<Rc<Config>>,
}

impl Settings {
    pub fn load(home: &Home, problems: &Rc<Problems>) -> Rc<Self> {
        let settings = Self {
            path: home.config(),
            problems: problems.clone(),
            stamp: Cell::new(None),
            last_good: watch::Sender::default(),
        };
        settings.reload();
        Rc::new(settings)
    }

    /// While the file has a mistake, the last settings that had none.
    pub fn current(&self) -> Rc<Config> {
        self.reload();
        self.last_good.borrow().clone()
    }

    pub fn subscribe(&self) -> watch::Receiver<Rc<Config>> {
        self.last_good.subscribe()
    }

    /// Changes one number in the file, and keeps the rest of it, comments too.
    pub fn write(&self, table: &str, key: &str, value: i64) -> Result<(), Error> {
        let refuse = |error: &dyn std::fmt::Display| Error::new(ErrorKind::Storage, sanitize(&error.to_string()));
        Config::read(&self.path).map_err(|error| refuse(&error))?;
        let text = match std::fs::read_to_string(&self.path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| refuse(&error))?,
        };
        let mut file: toml_edit::DocumentMut = text.parse().map_err(|error| refuse(&error))?;
        file.entry(table).or_insert(toml_edit::table())[key] = toml_edit::value(value);
        // The file may be a link into a repository of dotfiles, and the link has to stay.
        let target = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        Ok(store::replace(&target, file.to_string().as_bytes())?)
    }

    /// Reads the file, if it has changed.
    pub fn reload(&self) {
        let stamp = self.path.metadata().ok().map(|file| FileStamp {
            inode: file.ino(),
            size: file.len(),
            changed_at: (file.ctime(), file.ctime_nsec()),
        });
        if stamp == self.stamp.get() {
            return;
        }
        self.stamp.set(stamp);
        match Config::read(&self.path) {
            Ok(config) => {
                self.last_good.send_replace(Rc::new(config));
                self.problems.set("config", None);
            }
            Err(error) => self.problems.set("config", Some(Problem::new(Source::Config, ProblemKind::Broken, error))),
        }
    }
}
