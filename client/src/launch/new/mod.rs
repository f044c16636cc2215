//! Starting an agent in a background tmux window, perhaps in a worktree of its own.
//!
//! [`crate::launch`] has the window's shell start it. The prompt takes another way: through the daemon, over its link.

pub mod background;
pub mod choices;
mod copies;
mod remote;
pub mod sandboxes;
pub mod settings;
mod startup;
pub mod task;
mod window;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, ensure};
use pictl_agents::Agent;
use pictl_git::Git;
use pictl_git::repository::Repository;
use pictl_protocol::home::expand_tilde;
use pictl_protocol::ids::TaskId;
use pictl_protocol::instance::Instance;
use pictl_protocol::record::Launch;
use pictl_protocol::task::Task;
use pictl_protocol::text::is_among;
use serde::{Deserialize, Serialize};

pub use self::remote::start_for_other_machine;
use self::sandboxes::Asking;
use self::startup::{LeftOpen, Startup};
use self::window::Window;
use self::worktree::Claimed;
pub use self::worktree::WorktreeChoice;
use crate::daemon::{Daemon, tasks};
use crate::launch::variables::Variables;
use crate::launch::{PaneStart, Purpose, Setup, Start, Tell};

/// The agent that is wanted. This and [`Started`] pass between machines.
#[derive(Serialize, Deserialize)]
pub struct NewAgent {
    /// A host of the settings, or `None` for this machine.
    #[serde(skip)]
    pub host: Option<String>,
    /// The caller's. None of them pass to another machine.
    #[serde(skip, default = "Variables::none")]
    pub variables: Variables,
    pub agent: Agent,
    pub prompt: Option<String>,
    /// Where the agent starts. With a worktree, any folder of the repository. It may begin with `~`.
    pub folder: PathBuf,
    pub worktree: Option<WorktreeChoice>,
    /// The agent takes nothing of the task in `folder`: it works in the main checkout, or its branch starts from the default one.
    #[serde(default)]
    pub stands_alone: bool,
    pub name: Option<String>,
    /// The task that is resumed, by its id on its own machine. It decides the agent and the folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskId>,
    #[serde(rename = "agent_options")]
    pub options: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Started {
    pub row: Arc<Instance>,
    /// The agent is asking a question, and will run the prompt after the answer.
    pub holds_prompt: bool,
    /// What the user should know, such as of the worktree.
    pub notes: Vec<String>,
}

impl NewAgent {
    /// Resumes a task of any machine.
    pub fn resuming(task: &Task, options: Vec<String>) -> Self {
        let id = task.work.id.without_host(task.host.as_deref());
        Self {
            host: task.host.clone(),
            variables: Variables::of_caller(),
            agent: Agent::Pi,
            prompt: None,
            folder: task.main_checkout.clone().into(),
            worktree: None,
            stands_alone: false,
            name: None,
            task: Some(id.into()),
            options,
        }
    }
}

impl Started {
    fn after_notes(self, earlier: Vec<String>) -> Self {
        Self { notes: [earlier, self.notes].concat(), ..self }
    }
}

/// Where an agent is started.
pub struct Place {
    folder: PathBuf,
    /// Outside tmux, its session is named after this folder.
    project: PathBuf,
    pub setup: Option<Setup>,
    /// What its record is to say.
    launch: Launch,
}

/// Returns once the agent has taken the prompt, or is asking a question. A start that fails is undone.
pub fn start(wanted: &NewAgent, is_cancelled: &AtomicBool, tell: Tell) -> anyhow::Result<Started> {
    let agent = wanted.agent.kind();
    let opens_picker = wanted.options.iter().any(|option| is_among(option, wanted.agent.about().picker_options));
    ensure!(
        !opens_picker,
        "{agent}'s --resume would wait unseen for a choice; give it --session ID, or run: pictl resume"
    );
    if let Some(host) = &wanted.host {
        return remote::start_on(host, wanted, is_cancelled, tell);
    }
    let folder = expand_tilde(&wanted.folder)?.canonicalize().ok().filter(|folder| folder.is_dir());
    let folder = folder.with_context(|| format!("there is no folder {}", wanted.folder.display()))?;
    let mut daemon = Daemon::connect()?;
    let is_wanted = || !is_cancelled.load(Ordering::Relaxed);
    let git = Git::for_person(&is_wanted);
    let asking = Asking::User(&is_wanted);
    if let Some(id) = &wanted.task {
        let (place, notes) = task::make_worktree(&git, &mut daemon, id, asking, tell)?;
        let start = Start {
            variables: wanted.variables.clone(),
            ..task::start_of(&tasks::stored(id)?.1, &place, &wanted.options)?
        };
        return Ok(run_in_window(start, wanted, place, &mut daemon, is_cancelled, tell)?.after_notes(notes));
    }
    let is_suggested = wanted.worktree.as_ref().is_some_and(|choice| choice.is_suggested);
    let has_branches = |repository: Repository| repository.branches().map(|branches| !branches.is_empty());
    let is_possible = !is_suggested || Repository::around(&git, &folder)?.map_or(Ok(false), has_branches)?;
    let Some(choice) = wanted.worktree.as_ref().filter(|_| is_possible) else {
        let folder = wanted.stands_alone.then(|| worktree::in_main_checkout(&git, &folder)).flatten().unwrap_or(folder);
        let place = Place {
            project: folder.clone(),
            folder,
            setup: None,
            launch: Launch { made_pane: true, ..Launch::default() },
        };
        return start_in_window(wanted, place, &mut daemon, is_cancelled, tell);
    };
    // Ctrl+C reaches git too, whose own error would then only mislead.
    let explain = |error| startup::check_not_cancelled(is_cancelled).err().unwrap_or(error);
    let mut worktree =
        Claimed::new(&git, &mut daemon, &folder, choice, wanted.stands_alone, None, tell).map_err(explain)?;
    let place = worktree.open(&git, &mut daemon, asking).map_err(explain);
    match place.and_then(|place| start_in_window(wanted, place, &mut daemon, is_cancelled, tell)) {
        Ok(started) => {
            let notes = worktree.into_notes(&started.row);
            Ok(started.after_notes(notes))
        }
        Err(error) if error.is::<LeftOpen>() => Err(error),
        Err(error) => Err(worktree.undo(error, &mut daemon)),
    }
}

fn start_in_window(
    wanted: &NewAgent,
    place: Place,
    daemon: &mut Daemon,
    is_cancelled: &AtomicBool,
    tell: Tell,
) -> anyhow::Result<Started> {
    let start = Start { setup: place.setup.clone(), ..start_of(wanted, &place.folder)? };
    run_in_window(start, wanted, place, daemon, is_cancelled, tell)
}

fn run_in_window(
    start: Start,
    wanted: &NewAgent,
    Place { project, launch, .. }: Place,
    daemon: &mut Daemon,
    is_cancelled: &AtomicBool,
    tell: Tell,
) -> anyhow::Result<Started> {
    let agent = start.checks.agent.kind();
    let window = Window::open(&start, &project)?;
    let (shell, notes) =
        PaneStart::new(start, &window.server, &window.pane, tell).inspect_err(|_| window.close(None))?;

    let mut startup = Startup { agent, shell, daemon, is_cancelled, was_asking: false, may_be_working: false };
    let rename = wanted.name.as_deref().filter(|_| wanted.agent.about().name_option.is_none());
    let named = wanted.name.as_ref().map_or(Ok(()), |name| window.set_name(name));
    let outcome = named.and_then(|()| startup.run(launch, wanted.prompt.clone(), rename));
    if outcome.is_err() && !startup.may_be_working {
        let pid = startup.shell.pid();
        // A script that is still preparing then starts nothing.
        drop(startup);
        window.close(pid);
    }
    outcome.map(|started| started.after_notes(notes))
}

fn start_of(wanted: &NewAgent, cwd: &Path) -> anyhow::Result<Start> {
    let cwd = cwd.to_str().with_context(|| format!("the path {} is not UTF-8 text; rename it", cwd.display()))?;
    let name = wanted.agent.about().name_option.zip(wanted.name.clone());
    let arguments =
        name.into_iter().flat_map(|(option, name)| [option.into(), name]).chain(wanted.options.clone()).collect();
    let start = Start::new(wanted.agent, cwd, Purpose::New, arguments);
    Ok(Start { variables: wanted.variables.clone(), ..start })
}
