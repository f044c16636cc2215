//! One profile's folder. Everything here blocks.

#![expect(clippy::disallowed_methods, reason = "these paths are in the home")]

use std::cmp::Reverse;
use std::fs;
use std::path::PathBuf;

use pictl_agents::pi::session_file::SessionFile;
use pictl_protocol::home::Home;
use pictl_protocol::ids::HandoffId;
use pictl_protocol::methods::profiles::ListedHandoff;
use pictl_protocol::profile::{Handoff, ProfileState, VERSION, Window};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use pictl_protocol::versioned;
use unicode_normalization::UnicodeNormalization;

use crate::store::{self, Loaded, Stamp, StoreError};

const MAX_NAME_CHARS: usize = 64;
/// A file's name has 255 bytes at most, with its ending. Only the rarest letters take four bytes each.
const MAX_NAME_BYTES: usize = 240;

/// `state/profiles/<name>/`, whether or not it exists.
#[derive(Clone)]
pub struct ProfileDir {
    pub name: String,
    folder: PathBuf,
}

/// Names and ids become file names, so they must be plain.
pub fn check_name(name: &str) -> Result<(), Error> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    let rule = if !is_plain || !name.starts_with(char::is_alphanumeric) || name.chars().count() > MAX_NAME_CHARS {
        "use up to 64 letters, digits, -, _ and ., starting with a letter or digit"
    } else if name.len() > MAX_NAME_BYTES {
        "it is over 240 bytes, so shorten it"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::InvalidParams, format!("\"{:.80}\" cannot be a name; {rule}", sanitize(name))))
}

impl ProfileDir {
    pub fn of(home: &Home, name: &str) -> Result<Self, Error> {
        check_name(name)?;
        Ok(Self { name: name.into(), folder: home.profiles().join(name) })
    }

    /// In the order of their names. Some may turn out to hold no profile.
    pub fn all(home: &Home) -> Result<Vec<Self>, StoreError> {
        let folders = versioned::list(&home.profiles())?.into_iter().filter(|path| !path.is_file());
        Ok(folders.filter_map(|folder| Self::of(home, folder.file_name()?.to_str()?).ok()).collect())
    }

    /// A key that all names of one folder share, as `Work` and `work` do on macOS.
    pub fn lock_key(&self) -> String {
        self.name.to_uppercase().nfd().collect()
    }

    /// The stamp of the state's file.
    pub fn stamp(&self) -> Option<Stamp> {
        self.state_path().metadata().ok().as_ref().map(Stamp::of)
    }

    /// `None` if there is no such profile.
    pub fn stored(&self) -> Result<Option<ProfileState>, StoreError> {
        store::load(&self.state_path(), VERSION)
    }

    pub fn load(&self) -> Result<ProfileState, Error> {
        self.stored()?.ok_or_else(|| self.not_found())
    }

    pub fn not_found(&self) -> Error {
        let name = &self.name;
        Error::new(
            ErrorKind::NotFound,
            format!("there is no profile {name}; make it with: pictl profile create {name}"),
        )
    }

    pub fn save(&self, state: &ProfileState) -> Result<(), StoreError> {
        store::save(&self.state_path(), state)
    }

    /// The background agents' sessions stay in the folder, as does whatever a person has put there.
    pub fn remove(&self) -> Result<(), StoreError> {
        for folder in ["handoffs", "transcripts"].map(|name| self.folder.join(name)) {
            if folder.exists() {
                fs::remove_dir_all(&folder).map_err(|error| StoreError::Write(folder, error))?;
            }
        }
        // The state goes last, so that a removal that fails can be repeated.
        fs::remove_file(self.state_path()).map_err(|error| StoreError::Write(self.state_path(), error))?;
        // These fail unless the folder is empty.
        let _ = fs::remove_dir(self.folder.join("sessions"));
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }

    pub fn handoff(&self, id: &HandoffId) -> Result<Option<Handoff>, StoreError> {
        store::load(&self.handoff_path(id), VERSION)
    }

    /// A handoff that cannot be read counts as none, unless that will pass.
    pub fn readable_handoff(&self, id: &HandoffId) -> Result<Option<Handoff>, StoreError> {
        match self.handoff(id) {
            Err(error) if !error.is_shortage() => Ok(None),
            read => read,
        }
    }

    pub fn save_handoff(&self, handoff: &Handoff) -> Result<(), StoreError> {
        store::save(&self.handoff_path(&handoff.id), handoff)
    }

    pub fn handoff_files(&self) -> Result<Vec<PathBuf>, StoreError> {
        Ok(versioned::json_files(&self.folder.join("handoffs"))?)
    }

    /// What `keep` takes of the `count` that were last written, newest first. It is also given each one's file name.
    ///
    /// If their folder cannot be read, that has the empty key.
    pub fn handoffs<T>(
        &self,
        count: usize,
        keep: impl Fn(HandoffId, Handoff) -> Option<T>,
    ) -> Result<Loaded<T>, StoreError> {
        let mut paths = match self.handoff_files() {
            Ok(paths) => paths,
            Err(error) if error.is_shortage() => return Err(error),
            Err(error) => return Ok(Loaded { items: Vec::new(), unreadable: [(String::new(), error)].into() }),
        };
        let modified = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok();
        paths.sort_by_cached_key(|path| Reverse((modified(path), path.clone())));
        store::load_each(paths.into_iter().take(count), |path| {
            Ok(store::load(path, VERSION)?.and_then(|handoff| keep(store::key_of(path).into(), handoff)))
        })
    }

    /// A handoff as clients see it.
    pub fn listed(&self, handoff: Handoff, state: &ProfileState) -> ListedHandoff {
        let id = &handoff.id;
        let is_in_mail = state.mail.iter().any(|mail| mail.id() == id.into());
        // The daemon was killed between writing the handoff and writing the state.
        let is_about_to_be = state.windows.iter().any(|open| open.window.id.handoff() == *id);
        ListedHandoff {
            profile: self.name.clone(),
            delivered: !is_in_mail && !is_about_to_be,
            transcript: self.transcript(id),
            snippet: None,
            handoff,
        }
    }

    pub fn transcript(&self, id: &HandoffId) -> Option<String> {
        Some(self.transcript_path(id)).filter(|path| path.exists()).map(|path| path.to_string_lossy().into_owned())
    }

    /// Copies the window's part of its session, which its user or its host may delete.
    pub fn keep_transcript(&self, session: &SessionFile, window: &Window) -> Result<(), StoreError> {
        let path = self.transcript_path(&window.id.handoff());
        let part = session.header_and_rest(window.from).map_err(|error| StoreError::Write(path.clone(), error))?;
        store::replace(&path, part)
    }

    fn state_path(&self) -> PathBuf {
        self.folder.join("profile.json")
    }

    fn handoff_path(&self, id: &HandoffId) -> PathBuf {
        self.folder.join(format!("handoffs/{id}.json"))
    }

    fn transcript_path(&self, id: &HandoffId) -> PathBuf {
        self.folder.join(format!("transcripts/{id}.jsonl"))
    }
}
