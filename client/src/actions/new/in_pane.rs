//! The half of `pictl new` that runs in the new pane, and the folder through which the two halves talk.
//!
//! Options go by a file, because a shell's editor would act on a control character in a typed one.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use pictl_protocol::home::Home;
use pictl_protocol::ids::Pid;
use rustix::termios::{QueueSelector, tcflush};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};

use crate::actions::shell::PANE_MARKER;
use crate::agents::OtherAgent;
use crate::agents::plugin::Plugin;
use crate::clock::Stopwatch;
use crate::extension::{Condition, Installation};
use crate::{pi, program};

const REQUEST_FILE: &str = "request.json";
const PROGRESS_FILE: &str = "progress.json";
const PERMIT_FILE: &str = "permit";
const PERMIT_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;
const CLEAR_SCREEN_AND_HISTORY: &[u8] = b"\x1b[H\x1b[2J\x1b[3J";

/// What the pane is to run. It never holds the prompt.
#[derive(Serialize, Deserialize)]
pub struct PaneRequest {
    /// `None` for Pi.
    pub agent: Option<OtherAgent>,
    pub cwd: String,
    pub setup: Option<Setup>,
    pub pi_options: Vec<String>,
}

/// The user's command that makes a new worktree ready.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub command: String,
    pub main_checkout: PathBuf,
}

/// How far the pane's half has come.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Progress {
    /// The process that becomes Pi.
    pub pid: Pid,
    pub is_setting_up: bool,
}

/// A private temporary folder, which is deleted when this is dropped.
pub struct RequestFolder(TempDir);

impl RequestFolder {
    pub fn create(request: &PaneRequest) -> anyhow::Result<Self> {
        let private = fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("pictl-new-").permissions(private).tempdir();
        let folder = folder.context("cannot make a temporary folder; check TMPDIR")?;
        write_json(folder.path(), REQUEST_FILE, request)?;
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// `None` until the pane has taken the request.
    pub fn progress(&self) -> Option<Progress> {
        read_json(self.path(), PROGRESS_FILE).ok()
    }

    /// Lets the pane's half become Pi. Nothing may be typed into the pane after this.
    pub fn permit_pi(&self) -> io::Result<()> {
        fs::write(self.path().join(PERMIT_FILE), "")
    }
}

/// Runs the set-up command, if there is one, and becomes Pi. What this prints on failure is shown to the user.
pub fn become_pi(folder: &Path) -> anyhow::Result<()> {
    let request = take_request(folder)
        .with_context(|| format!("cannot use the request in {}; run `pictl new` again", folder.display()))?;
    let report =
        |is_setting_up| write_json(folder, PROGRESS_FILE, &Progress { pid: std::process::id(), is_setting_up });
    report(request.setup.is_some())?;
    io::stdout().write_all(CLEAR_SCREEN_AND_HISTORY)?;
    io::stdout().flush()?;
    request.agent.map_or_else(|| check_extension(&request.pi_options), check_plugin)?;
    if let Some(setup) = &request.setup {
        run_setup(setup, &request.cwd)?;
        report(false)?;
    }
    wait_for_permit(folder)?;
    // A slow shell may have had this command typed twice. The second Enter would answer Pi's question of trust.
    let _ = tcflush(io::stdin(), QueueSelector::IFlush);
    let name = request.agent.map_or("pi", OtherAgent::name);
    Err(program::replace_with(pi::command_in(name, &request.cwd)?.args(&request.pi_options).env_remove(PANE_MARKER)))
}

/// The file is deleted, so that it is used once and an option such as `--api-key` does not stay on disk.
fn take_request(folder: &Path) -> anyhow::Result<PaneRequest> {
    let request = read_json(folder, REQUEST_FILE)?;
    fs::remove_file(folder.join(REQUEST_FILE))?;
    Ok(request)
}

fn wait_for_permit(folder: &Path) -> anyhow::Result<()> {
    let waiting = Stopwatch::start();
    while !folder.join(PERMIT_FILE).exists() {
        let is_awaited = folder.exists() && waiting.elapsed() < PERMIT_TIMEOUT;
        ensure!(is_awaited, "the `pictl new` that opened this pane has ended; run it again");
        waiting.pause();
    }
    Ok(())
}

/// This is checked here, because the pane's shell decides which agent directory Pi has.
fn check_extension(pi_options: &[String]) -> anyhow::Result<()> {
    let has_option = |names: [&str; 2]| pi_options.iter().any(|option| names.contains(&option.as_str()));
    if has_option(["--extension", "-e"]) {
        return Ok(());
    }
    let installation = Installation::locate()?;
    let Some(loaded) = installation.loaded_path() else {
        let is_installed = installation.condition() != Condition::Absent || !installation.packages().is_empty();
        ensure!(!is_installed, "Pi's settings turn off pictl's extension; turn it on in: pi config");
        bail!("the extension is not in {}; run: pictl setup", installation.folder.display());
    };
    let has_none = has_option(["--no-extensions", "-ne"]);
    ensure!(!has_none, "Pi needs pictl's extension; add the option: -e {}", loaded.display());
    Ok(())
}

fn check_plugin(agent: OtherAgent) -> anyhow::Result<()> {
    let plugin = Plugin::locate(agent, &Home::from_env()?)?;
    let (folder, name) = (plugin.folder.display(), agent.name());
    ensure!(plugin.condition()? != Condition::Absent, "the plugin is not in {folder}; run: pictl setup --agent {name}");
    Ok(())
}

/// The other half keeps the deadline, and closes the pane when it has passed.
fn run_setup(setup: &Setup, cwd: &str) -> anyhow::Result<()> {
    let mut command = pi::command_in("sh", cwd)?;
    command.args(["-c", &setup.command]).env("PICTL_MAIN_CHECKOUT", &setup.main_checkout).stdin(Stdio::null());
    let status = command.status().context("cannot run sh for the set-up command")?;
    ensure!(status.success(), "`{}` ended with {status}; it is the `setup` of config.toml", setup.command);
    Ok(())
}

fn read_json<T: DeserializeOwned>(folder: &Path, name: &str) -> anyhow::Result<T> {
    Ok(serde_json::from_reader(BufReader::new(File::open(folder.join(name))?.take(MAX_FILE_BYTES)))?)
}

fn write_json(folder: &Path, name: &str, value: &impl Serialize) -> anyhow::Result<()> {
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(&serde_json::to_vec(value)?)?;
    draft.persist(folder.join(name))?;
    Ok(())
}
