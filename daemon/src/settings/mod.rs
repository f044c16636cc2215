//! `config.toml`, read again whenever it has changed.
//!
//! The file may be a link into a mount that hangs. So it counts as a user's path, and is reached through a `Disk`.

pub mod edit;

use std::cell::Cell;
use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::config::{self, Config, ConfigError};
use pictl_protocol::home::Home;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use tokio::sync::{Mutex, watch};
use tokio::task::spawn_local;

use crate::blocking::{change_paths, read_paths};
use crate::problems::Problems;
use crate::store::Stamp;

/// A write syncs the file and its folder, which a busy disk makes slow.
const WRITE_TIME_LIMIT: Duration = Duration::from_secs(20);

/// What the home has under the file's name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Found {
    Nothing,
    File(Stamp),
    /// Such as a link. Only reading it tells whether it has changed.
    Other,
}

pub struct Settings {
    path: PathBuf,
    problems: Rc<Problems>,
    in_force: watch::Sender<Rc<Config>>,
    /// Held while the file is read or written.
    lock: Mutex<()>,
    last_read: Cell<Found>,
    /// The file has been free of mistakes at some time since the daemon started.
    was_valid: Cell<bool>,
}

impl Settings {
    pub async fn load(home: &Home, problems: &Rc<Problems>) -> Rc<Self> {
        let settings = Rc::new(Self {
            path: home.config(),
            problems: problems.clone(),
            in_force: watch::Sender::new(Rc::new(Config::all_off())),
            lock: Mutex::new(()),
            last_read: Cell::new(Found::Other),
            was_valid: Cell::new(false),
        });
        settings.fresh().await;
        settings
    }

    /// The settings as they were last read. The daemon's tick keeps them up to date.
    pub fn current(&self) -> Rc<Config> {
        self.in_force.borrow().clone()
    }

    /// The settings as the file has them now, unless it hangs.
    pub async fn fresh(&self) -> Rc<Config> {
        if self.may_have_changed(self.look()) {
            self.read().await;
        }
        self.current()
    }

    pub fn refresh_in_background(self: &Rc<Self>) {
        let settings = self.clone();
        spawn_local(async move { settings.fresh().await });
    }

    pub fn subscribe(&self) -> watch::Receiver<Rc<Config>> {
        self.in_force.subscribe()
    }

    /// Changes one number in the file, and keeps the rest of it, comments too.
    pub async fn write(&self, table: &'static str, key: &'static str, value: i64) -> Result<(), Error> {
        // If the file hangs, this finds out sooner than the write would.
        self.fresh().await;
        let _lock = self.lock.lock().await;
        let path = self.path.clone();
        change_paths(move |disk| {
            let write = || Ok(edit::write_number(&path, table, key, value));
            let written = disk.call_within(WRITE_TIME_LIMIT, &path, write);
            written.map_err(|hang| Error::new(ErrorKind::Storage, sanitize(&hang.to_string())))?
        })
        .await
    }

    fn may_have_changed(&self, found: Found) -> bool {
        found == Found::Other || found != self.last_read.get()
    }

    /// Looking follows no link, and so never leaves the home.
    #[expect(clippy::disallowed_methods, reason = "this path is in the home")]
    fn look(&self) -> Found {
        match self.path.symlink_metadata() {
            Ok(found) if found.is_file() => Found::File(Stamp::of(&found)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Found::Nothing,
            _ => Found::Other,
        }
    }

    #[expect(clippy::disallowed_methods, reason = "the call goes through the disk")]
    async fn read(&self) {
        let _lock = self.lock.lock().await;
        let found = self.look();
        // Another read may have ended while this one waited for the lock.
        if !self.may_have_changed(found) {
            return;
        }
        let path = self.path.clone();
        let earlier = self.was_valid.get().then(|| Config::clone(&self.current()));
        let read = read_paths(move |disk| {
            let Ok(text) = disk.call(&path, || Ok(config::read_text(&path))) else { return Ok(None) };
            Ok(Some(match text {
                Ok(text) => Config::parse_cautiously(&path, &text, earlier.as_ref()),
                Err(error) => (earlier.clone().unwrap_or_else(Config::all_off), Some(error)),
            }))
        });
        // A path that hangs is named among the problems already, and the next tick tries again.
        let Ok(Some((config, error))) = read.await else { return };

        self.was_valid.set(self.was_valid.get() || error.is_none());
        // A lack of descriptors ends with no change to the file.
        self.last_read.set(if matches!(error, Some(ConfigError::Unreadable(..))) { Found::Other } else { found });
        self.problems.set("config", error.map(|error| self.problem(&error)));
        if config != *self.current() {
            self.in_force.send_replace(Rc::new(config));
        }
    }

    fn problem(&self, error: &ConfigError) -> Problem {
        let meanwhile =
            if self.was_valid.get() { "the last good settings stay" } else { "whatever it may turn off is off" };
        Problem::new(Source::Config, ProblemKind::Broken, format!("{error}. Until that is fixed, {meanwhile}"))
    }
}
