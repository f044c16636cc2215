//! The private file through which a command and the shell that starts its agent talk.
//!
//! The request goes by a file, because an argument list is public, and a line editor acts on control characters.
//! The shell's first step empties it, and the later ones write how far they have come.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use pictl_protocol::ids::Pid;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::Start;
use crate::clock::Stopwatch;

const MAX_BYTES: u64 = 64 * 1024 * 1024;
const PREFIX: &str = "pictl-start-";
/// A newer file may be one that its command has yet to lock.
const LOCKED_WITHIN: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
enum Message {
    Request(Box<Request>),
    Progress(Stage),
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub start: Start,
    /// The file that takes the stages. It is absent if nobody waits for them.
    pub watched: Option<PathBuf>,
    /// What the agent reads in place of the terminal.
    pub input: Option<PathBuf>,
}

impl From<Start> for Request {
    fn from(start: Start) -> Self {
        Self { start, watched: None, input: None }
    }
}

/// How far the shell has come. Each pid is that of the process which runs the script, or has become the agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    #[default]
    NotBegun,
    /// The line was typed by hand, and the request is wanted.
    Asking,
    Preparing(Pid),
    SettingUp(Pid),
    Running(Pid),
    Refused(String),
    Ended,
}

/// The command's end of the file. Dropping it, or dying, cancels a start that has not reached its agent.
pub struct Channel(NamedTempFile);

impl Channel {
    pub fn open() -> anyhow::Result<Self> {
        remove_abandoned();
        let file = tempfile::Builder::new().prefix(PREFIX).tempfile();
        let file = file.context("cannot make a temporary file; check TMPDIR")?;
        file.as_file().lock()?;
        Ok(Self(file))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Sending waits until a shell is about to read, so that the variables lie on disk only for a moment.
    pub fn send(&self, start: &Start) -> anyhow::Result<()> {
        write_request(self.0.as_file(), Request { watched: Some(self.path().into()), ..start.clone().into() })
    }

    /// `None` until there is one, and while one is being written.
    pub fn stage(&self) -> Option<Stage> {
        match read(self.0.as_file())? {
            Message::Progress(stage) => Some(stage),
            Message::Request(_) => None,
        }
    }
}

pub fn write_request(file: &File, request: Request) -> anyhow::Result<()> {
    write(file, &Message::Request(Box::new(request)))
}

/// Reads the request, which can be done only once.
pub fn take_request(path: &Path) -> anyhow::Result<Request> {
    let file = File::options().read(true).write(true).open(path).context(CANCELLED)?;
    if file.metadata()?.len() == 0 {
        report(path, Stage::Asking)?;
    }
    let waiting = Stopwatch::start();
    loop {
        match read(&file) {
            Some(Message::Request(request)) => return Ok(file.set_len(0).map(|()| *request)?),
            Some(Message::Progress(stage)) if stage != Stage::Asking => bail!("that start has begun already"),
            _ => drop(open_if_awaited(path)?),
        }
        waiting.pause();
    }
}

/// Fails if the command that waited has gone.
pub fn report(path: &Path, stage: Stage) -> anyhow::Result<()> {
    let file = open_if_awaited(path)?;
    // The reason for a refusal must outlast the end that follows it.
    let is_refused = matches!(read(&file), Some(Message::Progress(Stage::Refused(_))));
    if is_refused { Ok(()) } else { write(&file, &Message::Progress(stage)) }
}

const CANCELLED: &str = "the pictl command that began this start has ended; run it again";

fn open_if_awaited(path: &Path) -> anyhow::Result<File> {
    let file = File::options().read(true).write(true).open(path).context(CANCELLED)?;
    if file.try_lock_shared().is_ok() {
        // The command was killed, and could not remove its file.
        fs::remove_file(path)?;
        bail!(CANCELLED);
    }
    Ok(file)
}

/// The file of a command that was killed stays, if its pane has gone before the shell could report again.
fn remove_abandoned() {
    let is_old_and_ours = |found: fs::Metadata| {
        let is_old = found.modified().is_ok_and(|at| at.elapsed().unwrap_or_default() > LOCKED_WITHIN);
        is_old && found.is_file() && found.uid() == rustix::process::geteuid().as_raw()
    };
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && entry.metadata().is_ok_and(is_old_and_ours) {
            let _ = open_if_awaited(&entry.path());
        }
    }
}

fn read(mut file: &File) -> Option<Message> {
    let mut json = String::new();
    file.rewind().ok()?;
    file.take(MAX_BYTES).read_to_string(&mut json).ok()?;
    serde_json::from_str(&json).ok()
}

fn write(mut file: &File, message: &Message) -> anyhow::Result<()> {
    file.set_len(0)?;
    file.rewind()?;
    Ok(file.write_all(&serde_json::to_vec(message)?)?)
}
