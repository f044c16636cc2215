//! `config.toml`, read again whenever it has changed.

use std::cell::Cell;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::rc::Rc;

use pictl_protocol::config::Config;
use pictl_protocol::home::Home;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::inert;
use tokio::sync::watch;

use crate::fleet::Fleet;
use crate::store;

/// Inode, size and change time; `None` without a file.
type Stamp = Option<(u64, u64, i64, i64)>;

pub struct Settings {
    path: PathBuf,
    fleet: Rc<Fleet>,
    read_at: Cell<Stamp>,
    last_good: watch::Sender<Rc<Config>>,
}

impl Settings {
    pub fn new(home: &Home, fleet: &Rc<Fleet>) -> Rc<Self> {
        let (read_at, last_good) = Default::default();
        let settings = Rc::new(Self { path: home.config(), fleet: fleet.clone(), read_at, last_good });
        settings.reload();
        settings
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
        let refuse = |error: &dyn std::fmt::Display| Error::new(ErrorKind::Storage, inert(&error.to_string()));
        Config::read(&self.path).map_err(|error| refuse(&error))?;
        let text = if self.path.exists() { std::fs::read_to_string(&self.path) } else { Ok(String::new()) };
        let mut file: toml_edit::DocumentMut =
            text.map_err(|error| refuse(&error))?.parse().map_err(|error| refuse(&error))?;
        file.entry(table).or_insert(toml_edit::table())[key] = toml_edit::value(value);
        // Through a link, as into a repository of dotfiles.
        let target = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        Ok(store::replace(&target, file.to_string().as_bytes())?)
    }

    pub fn reload(&self) {
        let stamp = self.path.metadata().ok().map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        if self.read_at.replace(stamp) == stamp {
            return;
        }
        let problem = Config::read(&self.path).map(|config| self.last_good.send_replace(Rc::new(config))).err();
        let problem = problem.map(|error| Problem {
            source: Source::Config,
            kind: ProblemKind::Broken,
            message: inert(&error.to_string()).into_owned(),
        });
        self.fleet.report("config", problem);
    }
}
