//! Starting a Pi in a background tmux window, perhaps in a worktree of its own.
//!
//! The window's shell runs `pictl new --request`, which becomes Pi, so Pi has that shell's
//! environment. The prompt takes another way: through the daemon, over that Pi's link.

mod copies;
mod in_pane;
mod repository;
mod startup;
mod window;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, bail, ensure};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Begin, List};
use pictl_protocol::record::Launch;
use pictl_protocol::rpc::ErrorKind;

pub use self::in_pane::become_pi;
use self::in_pane::{PaneRequest, RequestFolder};
use self::startup::{Startup, Work};
use self::window::Window;
use self::worktree::Worktree;
pub use self::worktree::WorktreeChoice;
use crate::daemon::Daemon;

/// The Pi that is wanted.
pub struct NewPi {
    pub prompt: Option<String>,
    /// Where it starts. With a worktree, any folder of the repository.
    pub folder: PathBuf,
    pub worktree: Option<WorktreeChoice>,
    pub name: Option<String>,
    pub pi_options: Vec<String>,
}

pub struct Started {
    pub row: Arc<Instance>,
    /// Pi is asking a question, and will run the prompt after the answer.
    pub holds_prompt: bool,
    /// What the user should know about the worktree.
    pub notes: Vec<String>,
}

/// Returns once Pi has taken the prompt, or is asking a question. A start that fails is undone.
pub fn start(wanted: &NewPi, is_cancelled: &AtomicBool) -> anyhow::Result<Started> {
    let folder = wanted.folder.canonicalize().ok().filter(|folder| folder.is_dir());
    let folder = folder.with_context(|| format!("there is no folder {}", wanted.folder.display()))?;
    let mut daemon = Daemon::connect()?;
    check_daemon(&mut daemon)?;
    let worktree = wanted.worktree.as_ref().map(|choice| Worktree::find_or_make(&folder, choice)).transpose()?;

    let mut work = Work::None;
    let outcome = start_in_window(wanted, &folder, worktree.as_ref(), &mut daemon, is_cancelled, &mut work);
    match (outcome, worktree) {
        (Ok(started), Some(worktree)) => Ok(Started { notes: worktree.notes, ..started }),
        (Err(error), Some(worktree)) if worktree.is_new && work != Work::MayGoOn => {
            match remove_unless_used(&worktree, &mut daemon, work) {
                Ok(()) => Err(error),
                Err(cause) => Err(error.context(format!("the worktree {} stays ({cause:#})", worktree.path.display()))),
            }
        }
        (outcome, _) => outcome,
    }
}

/// This comes first, so that nothing is made for a Pi that could not be given its prompt.
fn check_daemon(daemon: &mut Daemon) -> anyhow::Result<()> {
    let for_nobody = Begin { id: "".into(), launch: Launch::default(), prompt: None };
    match daemon.call(&for_nobody) {
        Err(error) if error.kind() == ErrorKind::MethodNotFound => {
            bail!("the daemon is too old for `pictl new`; run: pictl setup")
        }
        Err(error) if error.kind() == ErrorKind::Timeout => Err(error.into()),
        _ => Ok(()),
    }
}

/// On failure, `work` tells what Pi may have done in its folder.
fn start_in_window(
    wanted: &NewPi,
    folder: &Path,
    worktree: Option<&Worktree>,
    daemon: &mut Daemon,
    is_cancelled: &AtomicBool,
    work: &mut Work,
) -> anyhow::Result<Started> {
    let launch = Launch {
        base: worktree.and_then(|worktree| worktree.base.clone()),
        made_pane: true,
        copied: worktree.map(Worktree::copy_files).transpose()?.unwrap_or_default(),
    };
    let cwd = worktree.map_or(folder, |worktree| &worktree.path);
    let cwd = cwd.to_str().with_context(|| format!("the path {} is not UTF-8 text; rename it", cwd.display()))?;
    let name_option = wanted.name.iter().flat_map(|name| ["--name".into(), name.clone()]);
    let request = RequestFolder::create(&PaneRequest {
        cwd: cwd.into(),
        setup: worktree.and_then(Worktree::setup),
        pi_options: name_option.chain(wanted.pi_options.iter().cloned()).collect(),
    })?;

    let project = worktree.map_or(folder, Worktree::main_checkout);
    let window = Window::open(cwd, project)?;
    let mut startup = Startup::new(&window, &request, daemon, is_cancelled);
    let named = wanted.name.as_ref().map_or(Ok(()), |name| window.set_name(name));
    let outcome = named.and_then(|()| startup.run(launch, wanted.prompt.clone()));
    *work = startup.work;
    if outcome.is_err() && *work != Work::MayGoOn {
        window.close(request.progress().map(|progress| progress.pid));
    }
    outcome
}

fn remove_unless_used(worktree: &Worktree, daemon: &mut Daemon, work: Work) -> anyhow::Result<()> {
    // Another `pictl new` may have found the worktree since it was made.
    let rows = daemon.call(&List::default())?.instances;
    let is_inside =
        |row: &&Arc<Instance>| row.cwd.as_ref().is_some_and(|cwd| Path::new(cwd).starts_with(&worktree.path));
    let is_used = rows.iter().filter(is_inside).any(|row| pictl_os::process::find(row.pid).is_some());
    ensure!(!is_used, "a Pi is using it");
    worktree.remove(work == Work::None)
}
