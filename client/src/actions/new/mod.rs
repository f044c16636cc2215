//! Starting a Pi in a background tmux window, perhaps in a worktree of its own.
//!
//! [`crate::launch`] has the window's shell start it. The prompt takes another way: through the daemon, over its link.

mod copies;
mod remote;
mod repository;
pub mod settings;
mod startup;
mod window;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, ensure};
use pictl_protocol::agent::AgentKind;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::List;
use pictl_protocol::record::Launch;
use serde::{Deserialize, Serialize};

pub use self::remote::start_for_other_machine;
use self::startup::Startup;
use self::window::Window;
use self::worktree::Worktree;
pub use self::worktree::WorktreeChoice;
use crate::agents::OtherAgent;
use crate::daemon::Daemon;
use crate::launch::variables::Variables;
use crate::launch::{PaneStart, Purpose, Start, Tell};

/// The Pi that is wanted. This and [`Started`] pass between machines, so their keys may only be added to.
#[derive(Serialize, Deserialize)]
pub struct NewPi {
    /// A host of the settings, or `None` for this machine.
    #[serde(skip)]
    pub host: Option<String>,
    /// The caller's. None of them pass to another machine.
    #[serde(skip, default = "Variables::none")]
    pub variables: Variables,
    /// `None` for Pi.
    pub agent: Option<OtherAgent>,
    pub prompt: Option<String>,
    /// Where it starts. With a worktree, any folder of the repository. It may begin with `~`.
    pub folder: PathBuf,
    pub worktree: Option<WorktreeChoice>,
    pub name: Option<String>,
    pub pi_options: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Started {
    pub row: Arc<Instance>,
    /// Pi is asking a question, and will run the prompt after the answer.
    pub holds_prompt: bool,
    /// What the user should know, such as of the worktree.
    pub notes: Vec<String>,
}

impl NewPi {
    fn has_name_option(&self) -> bool {
        self.agent != Some(OtherAgent::OpenCode)
    }

    fn kind(&self) -> AgentKind {
        self.agent.map(OtherAgent::kind).unwrap_or_default()
    }
}

struct Failure {
    error: anyhow::Error,
    /// The Pi may be at work, so its window was left open.
    is_pi_kept: bool,
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self { error, is_pi_kept: false }
    }
}

/// Returns once Pi has taken the prompt, or is asking a question. A start that fails is undone.
pub fn start(wanted: &NewPi, is_cancelled: &AtomicBool, tell: Tell) -> anyhow::Result<Started> {
    // Pi shows that picker before it loads any extension, so nothing would be heard from it.
    let has_resume = wanted.pi_options.iter().any(|option| option == "--resume" || option == "-r");
    let opens_picker = has_resume && wanted.agent.is_none();
    ensure!(!opens_picker, "Pi's --resume would wait unseen for a choice; give it --session ID, or run: pictl resume");
    if let Some(host) = &wanted.host {
        return remote::start_on(host, wanted, is_cancelled, tell);
    }
    let folder = expand_home(&wanted.folder).canonicalize().ok().filter(|folder| folder.is_dir());
    let folder = folder.with_context(|| format!("there is no folder {}", wanted.folder.display()))?;
    let mut daemon = Daemon::connect()?;
    let mut worktree = wanted.worktree.as_ref().map(|choice| Worktree::find_or_make(&folder, choice)).transpose()?;

    let outcome = start_in_window(wanted, &folder, worktree.as_mut(), &mut daemon, is_cancelled, tell);
    match (outcome, worktree) {
        (Ok(started), Some(worktree)) => Ok(Started { notes: worktree.notes, ..started }),
        (Err(Failure { error, is_pi_kept: false }), Some(worktree)) if worktree.is_new => {
            match remove_unless_used(&worktree, &mut daemon) {
                Ok(()) => Err(error),
                Err(cause) => Err(error.context(format!("the worktree {} stays ({cause:#})", worktree.path.display()))),
            }
        }
        (outcome, _) => outcome.map_err(|failure| failure.error),
    }
}

fn start_in_window(
    wanted: &NewPi,
    folder: &Path,
    mut worktree: Option<&mut Worktree>,
    daemon: &mut Daemon,
    is_cancelled: &AtomicBool,
    tell: Tell,
) -> Result<Started, Failure> {
    let launch = launch_in(worktree.as_deref())?;
    worktree.as_deref_mut().map_or(Ok(()), Worktree::note_first_status)?;
    let start = start_of(wanted, folder, worktree.as_deref())?;
    let window = Window::open(&start, worktree.as_deref().map_or(folder, Worktree::main_checkout))?;
    let shell = PaneStart::new(start, &window.server, &window.pane, tell).inspect_err(|_| window.close(None))?;

    let mut startup = Startup::new(wanted.kind(), &window, shell, daemon, is_cancelled);
    let run = || {
        wanted.name.as_ref().map_or(Ok(()), |name| window.set_name(name))?;
        startup.run(launch, wanted.prompt.clone(), wanted.name.as_deref().filter(|_| !wanted.has_name_option()))
    };
    let outcome = run();
    let is_pi_kept = startup.may_be_working;
    if outcome.is_err() && !is_pi_kept {
        startup.close_window();
    }
    outcome.map_err(|error| Failure { error, is_pi_kept })
}

/// Copies the user's files into a new worktree, and returns what Pi's record is to say.
fn launch_in(worktree: Option<&Worktree>) -> anyhow::Result<Launch> {
    Ok(Launch {
        base: worktree.and_then(|worktree| worktree.base.clone()),
        made_pane: true,
        copied: worktree.map(Worktree::copy_files).transpose()?.unwrap_or_default(),
    })
}

fn start_of(wanted: &NewPi, folder: &Path, worktree: Option<&Worktree>) -> anyhow::Result<Start> {
    let cwd = worktree.map_or(folder, |worktree| &worktree.path);
    let cwd = cwd.to_str().with_context(|| format!("the path {} is not UTF-8 text; rename it", cwd.display()))?;
    let name = wanted.name.iter().filter(|_| wanted.has_name_option());
    let name_option = name.flat_map(|name| ["--name".into(), name.clone()]);
    let arguments = name_option.chain(wanted.pi_options.iter().cloned()).collect();
    let start = Start::new(wanted.agent, cwd, Purpose::New, arguments);
    Ok(Start { variables: wanted.variables.clone(), setup: worktree.and_then(Worktree::setup), ..start })
}

fn remove_unless_used(worktree: &Worktree, daemon: &mut Daemon) -> anyhow::Result<()> {
    // Another `pictl new` may have found the worktree since it was made.
    let rows = daemon.call(&List::default())?.instances;
    let is_inside =
        |row: &&Arc<Instance>| row.cwd.as_ref().is_some_and(|cwd| Path::new(cwd).starts_with(&worktree.path));
    let is_used = rows.iter().filter(is_inside).any(|row| pictl_os::process::find(row.pid).is_some());
    ensure!(!is_used, "a Pi is using it");
    worktree.remove()
}

fn expand_home(path: impl AsRef<Path>) -> PathBuf {
    match (path.as_ref().strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.as_ref().into(),
    }
}
