//! Starting a Pi in a background tmux window, perhaps in a worktree of its own.
//!
//! [`crate::launch`] has the window's shell start it. The prompt takes another way: through the daemon, over its link.

mod copies;
mod remote;
pub mod settings;
mod startup;
mod window;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, ensure};
use pictl_git::Git;
use pictl_protocol::agent::AgentKind;
use pictl_protocol::home::expand_tilde;
use pictl_protocol::instance::Instance;
use pictl_protocol::record::Launch;
use serde::{Deserialize, Serialize};

pub use self::remote::start_for_other_machine;
use self::startup::Startup;
use self::window::Window;
use self::worktree::Claimed;
pub use self::worktree::WorktreeChoice;
use crate::agents::OtherAgent;
use crate::daemon::Daemon;
use crate::launch::variables::Variables;
use crate::launch::{PaneStart, Purpose, Setup, Start, Tell};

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
    /// It takes nothing of the task in `folder`: it works in the main checkout, or its branch starts from the default one.
    #[serde(default)]
    pub stands_alone: bool,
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

/// Where an agent is started.
struct Place {
    folder: PathBuf,
    /// Outside tmux, its session is named after this folder.
    project: PathBuf,
    setup: Option<Setup>,
    /// What its record is to say.
    launch: Launch,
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
    let folder = expand_tilde(&wanted.folder)?.canonicalize().ok().filter(|folder| folder.is_dir());
    let folder = folder.with_context(|| format!("there is no folder {}", wanted.folder.display()))?;
    let mut daemon = Daemon::connect()?;
    let is_wanted = || !is_cancelled.load(Ordering::Relaxed);
    let git = Git::for_person(&is_wanted);
    let Some(choice) = &wanted.worktree else {
        let folder = wanted.stands_alone.then(|| worktree::in_main_checkout(&git, &folder)).flatten().unwrap_or(folder);
        let place = Place {
            project: folder.clone(),
            folder,
            setup: None,
            launch: Launch { made_pane: true, ..Launch::default() },
        };
        return start_in_window(wanted, place, &mut daemon, is_cancelled, tell).map_err(|failure| failure.error);
    };
    // Ctrl+C reaches git too, whose own error would then only mislead.
    let explain = |error| startup::check_not_cancelled(is_cancelled).err().unwrap_or(error);
    let mut worktree = Claimed::new(&git, &folder, choice, wanted.stands_alone, tell).map_err(explain)?;
    let place = worktree.prepare(&git, &mut daemon).map_err(|error| Failure::from(explain(error)));
    match place.and_then(|place| start_in_window(wanted, place, &mut daemon, is_cancelled, tell)) {
        Ok(started) => Ok(Started { notes: worktree.into_notes(&started.row), ..started }),
        Err(Failure { error, is_pi_kept: true }) => Err(error),
        Err(Failure { error, is_pi_kept: false }) => Err(worktree.undo(error, &mut daemon)),
    }
}

fn start_in_window(
    wanted: &NewPi,
    place: Place,
    daemon: &mut Daemon,
    is_cancelled: &AtomicBool,
    tell: Tell,
) -> Result<Started, Failure> {
    let Place { folder, project, setup, launch } = place;
    let start = Start { setup, ..start_of(wanted, &folder)? };
    let window = Window::open(&start, &project)?;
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

fn start_of(wanted: &NewPi, cwd: &Path) -> anyhow::Result<Start> {
    let cwd = cwd.to_str().with_context(|| format!("the path {} is not UTF-8 text; rename it", cwd.display()))?;
    let name = wanted.name.iter().filter(|_| wanted.has_name_option());
    let name_option = name.flat_map(|name| ["--name".into(), name.clone()]);
    let arguments = name_option.chain(wanted.pi_options.iter().cloned()).collect();
    let start = Start::new(wanted.agent, cwd, Purpose::New, arguments);
    Ok(Start { variables: wanted.variables.clone(), ..start })
}
