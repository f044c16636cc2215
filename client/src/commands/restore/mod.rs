//! [`panes`] finds each entry a shell, [`start`] says what that shell is to run, and [`waiting`] follows the agent.

mod continuum;
mod flags;
mod matching;
mod panes;
mod report;
mod rex;
mod shell_hook;
mod start;
mod waiting;

use std::fs::File;

use anyhow::ensure;
use pictl_protocol::home::Home;
use pictl_protocol::methods::daemon::Hello;
use pictl_protocol::methods::restore::{ForgetEntry, ListRestorable, Restorable, RestoreState};
use pictl_protocol::text::sanitize;

use self::flags::{FlagRules, PlannedFlag};
use self::panes::Panes;
use self::report::{Fate, Report};
use crate::caller::folders;
use crate::daemon::{Daemon, versions};
use crate::launch::{self, PANE_MARKER, PaneStart, Stage};
use crate::output;

/// Bring back the agents that a restart or a crash cut off; each reopens its own conversation
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("mode").args(["dry_run", "list", "forget", "here", "which_here"]))]
pub struct Args {
    /// Only these entries, by the keys that --list shows
    keys: Vec<String>,
    /// Also those whose pane was closed on purpose, or was a Rex block
    #[arg(long, short)]
    all: bool,
    /// Show the plan, with every flag, and start nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// List every entry, whatever its state
    #[arg(long, short)]
    list: bool,
    /// Delete these entries; their sessions stay
    #[arg(long, requires = "keys")]
    forget: bool,
    /// Start one entry in this terminal
    #[arg(long, value_name = "KEY", conflicts_with = "keys")]
    here: Option<String>,
    /// Ask nothing: leave out the flags that would be asked about
    #[arg(long)]
    unattended: bool,
    /// For the shell hooks: print the key of the entry that belongs in the shell with this pid
    #[arg(long, hide = true, value_name = "PID")]
    which_here: Option<u32>,
    /// For the shell hooks: with --here, print the script that starts the entry
    #[arg(long, hide = true, requires = "here")]
    script: bool,
    /// Print the entries as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if let Some(shell) = args.which_here {
        if let Some(key) = shell_hook::key_for_shell(shell)? {
            output::say!("{key}")?;
        }
        return Ok(());
    }
    if let Some(key) = &args.here {
        return start_here(key, &args);
    }
    if args.forget {
        return forget(args, &mut Daemon::connect()?);
    }
    if args.list {
        return Ok(report::list(&read_entries(&mut Daemon::connect()?)?, args.json)?);
    }
    restore(&args, &mut connect_to_restore()?)
}

fn start_here(key: &str, args: &Args) -> anyhow::Result<()> {
    let start = if key == rex::RECORD_KEY {
        rex::start_of_record()?
    } else {
        let found = waiting::read_entry(&mut connect_to_restore()?, key)?;
        let mut rules = FlagRules::load()?;
        if !args.unattended {
            rules.ask(&found.entry, &report::title(&found))?;
        }
        let flags = rules.plan(&found.entry);
        for line in report::describe(&found, &flags) {
            output::note(&format!("pictl: restoring {line}"));
        }
        if args.script {
            rex::take_record_of(&found.entry)?;
        }
        start::start_of(&found, &flags, std::env::var_os(PANE_MARKER).is_some())?
    };
    if args.script { launch::print_script(start) } else { launch::start_here(start, None) }
}

/// An older daemon would pass an entry on without what it says of its agent's reach.
fn connect_to_restore() -> anyhow::Result<Daemon> {
    let mut daemon = Daemon::connect()?;
    versions::check_is_current(&daemon.call(&Hello {})?.version)?;
    Ok(daemon)
}

fn forget(args: Args, daemon: &mut Daemon) -> anyhow::Result<()> {
    let mut forgotten = Vec::new();
    for key in args.keys {
        forgotten.push(daemon.call(&ForgetEntry { key })?);
    }
    if args.json {
        return Ok(output::print_json(&forgotten)?);
    }
    for entry in &forgotten {
        output::say!("Forgot {}.", sanitize(&report::title(entry)))?;
    }
    Ok(())
}

fn restore(args: &Args, daemon: &mut Daemon) -> anyhow::Result<()> {
    let _lock = (!args.dry_run).then(wait_for_other_restores).transpose()?;
    let entries = read_entries(daemon)?;
    for key in &args.keys {
        ensure!(entries.iter().any(|entry| entry.key.starts_with(key)), "no entry has the key {key}; see --list");
    }
    let ended = entries.into_iter().filter(|entry| entry.state != RestoreState::Live);
    let (wanted, left): (Vec<_>, Vec<_>) = ended.partition(|entry| args.wants(entry));

    let mut rules = FlagRules::load()?;
    if !args.dry_run && !args.unattended {
        for found in wanted.iter().filter(|found| found.obstacle.is_none() && found.state != RestoreState::Pending) {
            rules.ask(&found.entry, &report::title(found))?;
        }
    }

    let mut panes = Panes::new(&wanted);
    let mut report = Report::new(wanted.len(), args.json);
    for found in &wanted {
        let flags = rules.plan(&found.entry);
        let outcome =
            if args.dry_run { plan_one(found, &mut panes) } else { restore_one(found, &flags, &mut panes, daemon) };
        let outcome = outcome.unwrap_or_else(|error| Fate::Failed(format!("{error:#}")));
        report.add(found.clone(), outcome, flags)?;
    }
    report.finish(if args.keys.is_empty() { left.len() } else { 0 })
}

/// Reads the entries, and names each that cannot be read.
fn read_entries(daemon: &mut Daemon) -> anyhow::Result<Vec<Restorable>> {
    let entries = daemon.call(&ListRestorable {})?;
    output::warn_of_problems(&daemon.problems_in(&Home::from_env()?.restore())?);
    Ok(entries)
}

fn plan_one(found: &Restorable, panes: &mut Panes) -> anyhow::Result<Fate> {
    Ok(outcome_without_starting(found)?.unwrap_or_else(|| Fate::Planned(panes.plan(found))))
}

fn restore_one(
    found: &Restorable,
    flags: &[PlannedFlag],
    panes: &mut Panes,
    daemon: &mut Daemon,
) -> anyhow::Result<Fate> {
    // A shell hook, or a person, may have been quicker.
    let found = &waiting::read_entry(daemon, &found.key)?;
    if let Some(outcome) = outcome_without_starting(found)? {
        return Ok(outcome);
    }
    let target = panes.find_or_create(found, || waiting::is_taken(daemon, found))?;
    if let Some(target) = &target {
        let start = start::start_of(found, flags, target.is_own)?;
        let (mut shell, notes) = PaneStart::new(start, &target.server, &target.pane, &launch::tell_on_stderr)?;
        notes.iter().for_each(|note| launch::tell_on_stderr(note));
        let outcome = shell.run(|stage| Ok(*stage != Stage::NotBegun || !waiting::is_taken(daemon, found)?));
        // The pane's own shell hook may have been quicker.
        if outcome.is_err()
            && !matches!(waiting::read_entry(daemon, &found.key)?.state, RestoreState::Pending | RestoreState::Live)
        {
            outcome?;
        }
    }
    let place = target.map_or("its pane".into(), |target| target.label());
    if !waiting::wait_until_open(daemon, found)? {
        return Ok(Fate::Pending(place));
    }
    Ok(match waiting::reason_for_hold(daemon, found)? {
        Some(reason) => Fate::Held(format!("in {place}: {reason}")),
        None => Fate::Restored(place),
    })
}

/// `None` if the entry is to be started.
fn outcome_without_starting(found: &Restorable) -> anyhow::Result<Option<Fate>> {
    Ok(match (found.state, &found.obstacle) {
        (RestoreState::Live, _) => Some(Fate::Restored("the pane where it is".into())),
        (RestoreState::Pending, _) => Some(Fate::Pending("the pane where it was started".into())),
        (RestoreState::Elsewhere, Some(reason)) => Some(Fate::Skipped(reason.clone())),
        (_, Some(obstacle)) => Some(Fate::Failed(obstacle.clone())),
        (_, None) => {
            folders::check_exists(&found.entry.cwd)?;
            None
        }
    })
}

/// The lock goes with the process, and is on the folder so that there is no file to go stale.
fn wait_for_other_restores() -> anyhow::Result<File> {
    let folder = File::open(Home::from_env()?.state())?;
    if folder.try_lock().is_err() {
        output::note("Waiting for another `pictl restore` to end.");
        folder.lock()?;
    }
    Ok(folder)
}

impl Args {
    fn wants(&self, entry: &Restorable) -> bool {
        match &self.keys[..] {
            [] => self.all || entry.state != RestoreState::Closed && !entry.entry.is_restored_by_its_multiplexer(),
            keys => keys.iter().any(|key| entry.key.starts_with(key)),
        }
    }
}
