use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, bail, ensure};
use pictl_agents::Agent;
use pictl_protocol::instance::{Instance, Location};
use pictl_protocol::methods::MAX_TEXT_BYTES;
use pictl_protocol::methods::instances::{Jump, checked_name};
use pictl_protocol::status::Reason;
use pictl_protocol::text::shell_line;
use pictl_tmux::environment::Enclosing;
use pictl_view::actions::{StartAgent, StartedAgent};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::caller::folders;
use crate::daemon::Daemon;
use crate::daemon::jump::JumpOptions;
use crate::input::arguments::agent_parser;
use crate::install::obstacles;
use crate::launch::new::{self, NewAgent, Started, WorktreeChoice};
use crate::launch::{self, variables::Variables};
use crate::output::exit::UsageError;
use crate::{input, output};

/// Start an agent in a background tmux window, and print its id
#[derive(clap::Args, Default)]
pub struct Args {
    /// Its first prompt; what is piped in is joined to it, and - waits for that
    prompt: Vec<String>,
    /// Start this agent in place of Pi; `pictl setup --agent` must have been run for it
    #[arg(long, value_name = "NAME", value_parser = agent_parser(|_| true))]
    agent: Option<Agent>,
    /// Start in this folder
    #[arg(short = 'C', long = "cwd", value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Work in a git worktree of this branch; either is made if need be
    #[arg(short, long, value_name = "BRANCH")]
    worktree: Option<String>,
    /// Start a new branch from here, and count changes against it; by default, the present branch
    #[arg(long, value_name = "REF", requires = "worktree")]
    base: Option<String>,
    /// Name its session and its window
    #[arg(long, short)]
    name: Option<String>,
    /// Start it on this host of config.toml; DIR is then relative to your home there
    #[arg(long)]
    host: Option<String>,
    /// Go to its pane
    #[arg(long)]
    jump: bool,
    /// Print its row as JSON
    #[arg(long)]
    json: bool,
    /// Start the agent that another machine's `pictl new` describes on standard input
    #[arg(long, hide = true)]
    stdio: bool,
    /// More options for the agent
    #[arg(last = true, value_name = "AGENT OPTIONS")]
    options: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.stdio {
        return Ok(output::print_json(&new::start_for_other_machine(cancel_on_signals()?)?)?);
    }
    // The parser's own advice for a word that begins with a dash is to put it after `--`.
    let is_sentence = |word: &String| word.split('=').next().is_some_and(|name| name.contains(char::is_whitespace));
    ensure!(
        !args.options.first().is_some_and(|first| first.starts_with('-') && is_sentence(first)),
        UsageError("what follows -- is for the agent; give a prompt that begins with a dash on standard input".into())
    );
    let wanted = describe(&args, input::first_prompt(&args.prompt)?)?;
    let started = new::start(&wanted, &*cancel_on_signals()?, &launch::tell_on_stderr)?;
    for note in notes(&started) {
        output::note(&format!("pictl: {note}"));
    }
    if args.json {
        output::print_json(&started.row)?;
    } else {
        output::print_text(started.row.id.as_str())?;
        // In tmux, the status line shows the new window.
        if !args.jump && Enclosing::from_env().is_none() {
            whereabouts(&started.row).inspect(|note| launch::tell_on_stderr(note));
        }
    }
    if args.jump {
        JumpOptions::default().jump(|caller| Jump { target: started.row.id.to_string(), caller })?;
    }
    Ok(())
}

/// Carries out the action `new`, whose only output is its result.
pub fn start_for_action(wanted: StartAgent) -> anyhow::Result<StartedAgent> {
    let StartAgent { task, prompt, place, branch, is_suggested, base, name, agent, model } = wanted;
    ensure!(
        prompt.as_ref().is_none_or(|prompt| prompt.len() <= MAX_TEXT_BYTES),
        "the prompt is over 1 MiB; put it in a file"
    );
    let wanted = if let Some(task) = task {
        let task = Daemon::connect()?.any_task(&task)?;
        ensure!(task.instances.is_empty(), "an agent is on it already");
        NewAgent { prompt, ..NewAgent::resuming(&task, Vec::new()) }
    } else {
        ensure!(base.is_none() || branch.is_some(), "a base is for a worktree; name its branch too");
        ensure!(model.as_ref().is_none_or(|model| !model.starts_with('-')), "a model's name does not begin with -");
        let agent =
            agent.map(|name| Agent::named(&name).with_context(|| format!("pictl cannot start {name}"))).transpose()?;
        let (host, folder) = new::choices::locate(&place)?;
        let options = model.into_iter().flat_map(|model| ["--model".into(), model]).collect();
        let args = Args { agent, folder: Some(folder), name, host, options, ..Args::default() };
        // The form takes nothing of a task that the user happens to be in.
        let stands_alone = place.folder.is_none() && (branch.is_some() || place.repository.is_none());
        let worktree = branch.map(|branch| WorktreeChoice { branch, is_suggested, base });
        NewAgent { worktree, stands_alone, ..describe(&args, prompt)? }
    };
    let started = new::start(&wanted, &*cancel_on_signals()?, &|_| {})?;
    let name =
        started.row.branch.clone().filter(|_| started.row.launch.as_ref().is_some_and(|launch| launch.base.is_some()));
    Ok(StartedAgent {
        name: name.unwrap_or_else(|| pictl_view::list::cells::name(&started.row)),
        notes: notes(&started),
    })
}

fn describe(args: &Args, prompt: Option<String>) -> anyhow::Result<NewAgent> {
    let agent = args.agent.unwrap_or(Agent::Pi);
    if let Some(flag) = obstacles::in_arguments(agent, &args.options).filter(|_| !agent.about().is_default) {
        let cause = format!("with `{flag}` that agent loads no plugin, so pictl could neither list nor prompt it");
        bail!(UsageError(format!("{cause}; start it yourself")));
    }
    let default_folder = || if args.host.is_some() { Ok("~".into()) } else { folders::current() };
    Ok(NewAgent {
        agent,
        prompt,
        folder: args.folder.clone().map_or_else(default_folder, Ok)?,
        host: args.host.clone(),
        variables: Variables::of_caller(),
        worktree: args.worktree.clone().map(|branch| WorktreeChoice {
            branch,
            is_suggested: false,
            base: args.base.clone(),
        }),
        stands_alone: false,
        task: None,
        name: args.name.as_deref().map(checked_name).transpose().map_err(|error| UsageError(error.message))?,
        options: args.options.clone(),
    })
}

/// The first signal lets the start be undone. A second ends this process at once.
pub fn cancel_on_signals() -> io::Result<Arc<AtomicBool>> {
    let is_cancelled = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register_conditional_default(signal, is_cancelled.clone())?;
        signal_hook::flag::register(signal, is_cancelled.clone())?;
    }
    Ok(is_cancelled)
}

fn whereabouts(row: &Instance) -> Option<String> {
    let Location { session, window_index, .. } = row.tmux.as_ref()?;
    let host = row.host.as_ref().map_or(String::new(), |host| format!(" on {host}"));
    let place = format!("window {window_index} of the tmux session {session}{host}");
    Some(format!("{} is in {place}; go there with: {}", row.agent, shell_line(&["pictl", "jump", row.id.short()])))
}

/// What the user should know, and how to answer a question that the agent began with.
fn notes(Started { row, holds_prompt, notes }: &Started) -> Vec<String> {
    if !row.is_asking() {
        return notes.clone();
    }
    let question = row.detail.as_deref().unwrap_or("A dialog is open");
    let afterwards = if *holds_prompt { "; it will then run the prompt" } else { "" };
    let id = pictl_view::list::short_ids(std::slice::from_ref(row))[0];
    let asks_for_trust = row.reason == Some(Reason::Starting);
    let how = if asks_for_trust { "in its pane, after".into() } else { format!("with `pictl answer {id}` or") };
    let asks = format!("{} is waiting on a question: {question}", row.agent);
    [notes.clone(), vec![asks, format!("answer it {how} `pictl jump {id}`{afterwards}")]].concat()
}
