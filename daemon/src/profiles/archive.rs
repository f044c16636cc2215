//! One profile's folder. Everything here blocks.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use pictl_protocol::home::Home;
use pictl_protocol::ids::MessageId;
use pictl_protocol::methods::profiles::FiledHandoff;
use pictl_protocol::profile::{Handoff, Ledger, OpenWindow, VERSION};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::inert;
use pictl_protocol::time::Timestamp;

use crate::sources::session_file::SessionFile;
use crate::store::{self, StoreError};

const LONGEST_NAME: usize = 64;

#[derive(Clone)]
pub struct Archive {
    pub name: String,
    folder: PathBuf,
}

pub fn blank_ledger(created_at: Timestamp) -> Ledger {
    let (main, owner, windows, mail, delivered) = Default::default();
    Ledger { v: VERSION, created_at, main, owner, windows, mail, delivered }
}

/// Names and ids become file names.
pub fn check_name(name: &str) -> Result<(), Error> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_plain && name.starts_with(char::is_alphanumeric) && name.len() <= LONGEST_NAME {
        return Ok(());
    }
    let rule = "use up to 64 letters, digits, -, _ and ., starting with a letter or digit";
    Err(Error::new(ErrorKind::InvalidParams, format!("\"{:.80}\" cannot be a name; {rule}", inert(name))))
}

impl Archive {
    pub fn of(home: &Home, name: &str) -> Result<Self, Error> {
        check_name(name)?;
        Ok(Self { name: name.into(), folder: home.profiles().join(name) })
    }

    pub fn all(home: &Home) -> Vec<Self> {
        let folders = fs::read_dir(home.profiles()).into_iter().flatten().flatten();
        let mut all: Vec<_> = folders.filter_map(|folder| Self::of(home, folder.file_name().to_str()?).ok()).collect();
        all.retain(Self::exists);
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    pub fn exists(&self) -> bool {
        self.ledger_path().exists()
    }

    pub fn load(&self) -> Result<Ledger, Error> {
        store::load(&self.ledger_path(), VERSION)?.ok_or_else(|| {
            let name = &self.name;
            Error::new(
                ErrorKind::NotFound,
                format!("there is no profile {name}; make it with: pictl profile create {name}"),
            )
        })
    }

    pub fn save(&self, ledger: &Ledger) -> Result<(), StoreError> {
        store::save(&self.ledger_path(), ledger)
    }

    pub fn remove(&self) -> Result<(), StoreError> {
        fs::remove_dir_all(&self.folder).map_err(|error| StoreError::Write(self.folder.clone(), error))
    }

    pub fn handoff(&self, id: &MessageId) -> Result<Option<Handoff>, StoreError> {
        store::load(&self.handoff_path(id), VERSION)
    }

    pub fn save_handoff(&self, handoff: &Handoff) -> Result<(), StoreError> {
        store::save(&self.handoff_path(&handoff.id), handoff)
    }

    /// The `count` that were last written, newest first.
    pub fn handoffs(&self, count: usize) -> Vec<Result<Handoff, StoreError>> {
        let files = fs::read_dir(self.folder.join("handoffs")).into_iter().flatten().flatten();
        let mut paths: Vec<_> =
            files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|end| end == "json")).collect();
        paths.sort_by_cached_key(|path| Reverse((path.metadata().and_then(|file| file.modified()).ok(), path.clone())));
        paths.iter().take(count).filter_map(|path| store::load(path, VERSION).transpose()).collect()
    }

    pub fn filed(&self, handoff: Handoff, ledger: &Ledger) -> FiledHandoff {
        let id = &handoff.id;
        let is_pending = ledger.mail.iter().any(|letter| letter.id == *id)
            || ledger.windows.iter().any(|open| open.window.id == *id);
        FiledHandoff {
            profile: self.name.clone(),
            delivered: !is_pending,
            transcript: self.transcript(id),
            snippet: None,
            handoff,
        }
    }

    pub fn transcript(&self, id: &MessageId) -> Option<String> {
        Some(self.transcript_path(id)).filter(|path| path.exists()).map(|path| path.to_string_lossy().into_owned())
    }

    /// Copies the window's part of its session, which its user or its host may delete.
    pub fn keep_transcript(
        &self,
        session: &SessionFile,
        OpenWindow { window, .. }: &OpenWindow,
    ) -> Result<(), StoreError> {
        let path = self.transcript_path(&window.id);
        let part = session.header_and_rest(window.from).map_err(|error| StoreError::Write(path.clone(), error))?;
        store::replace(&path, part)
    }

    fn ledger_path(&self) -> PathBuf {
        self.folder.join("profile.json")
    }

    fn handoff_path(&self, id: &MessageId) -> PathBuf {
        self.folder.join(format!("handoffs/{id}.json"))
    }

    fn transcript_path(&self, id: &MessageId) -> PathBuf {
        self.folder.join(format!("transcripts/{id}.jsonl"))
    }
}

/// Whether a message is in a session file, as a whole entry that is on the disk.
pub fn has_landed(file: &str, id: &MessageId) -> bool {
    #[derive(serde::Deserialize)]
    struct Entry {
        r#type: String,
        details: Details,
    }
    #[derive(serde::Deserialize)]
    struct Details {
        id: MessageId,
    }
    let is_it = |entry: Entry| (entry.r#type == "custom_message" && entry.details.id == *id).then_some(());
    let look = || {
        let session = SessionFile::open(Path::new(file))?;
        session.last_line(0, &format!("\"{id}\""), 8 * 1024 * 1024, is_it)?.map(|()| session.sync()).transpose()
    };
    look().is_ok_and(|found| found.is_some())
}
