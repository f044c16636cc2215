//! `config.toml`, read again whenever it has changed.

use std::cell::Cell;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::rc::Rc;

use pictl_protocol::config::Config;
use pictl_protocol::home::Home;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::text::inert;
use tokio::sync::watch;

use crate::fleet::Fleet;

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
