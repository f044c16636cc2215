//! [`panes`] finds each entry a shell, [`typing`] has that shell run `pictl restore --here`, and
//! [`here`] becomes the Pi. So Pi's arguments pass through no shell, and Pi is an ordinary job of one.

mod here;
mod panes;
mod report;
mod rex;
mod shell_hook;
mod typing;

use std::fs::File;

use anyhow::ensure;
use pictl_protocol::home::Home;
use pictl_protocol::methods::restore::{ForgetEntry, ListRestorable, Restorable, RestoreState};
use pictl_protocol::text::sanitize;

use self::panes::Panes;
use self::report::{Outcome, Report};
use crate::daemon::Daemon;
use crate::{pi, view};

/// Bring back the Pis that a restart or a crash interrupted, each on its own conversation
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("mode").args(["dry_run", "list", "forget", "here", "which_here"]))]
pub struct Args {
    /// Only these entries, by the keys that --list shows
    keys: Vec<String>,
    /// Also those whose pane was closed on purpose, or was a Rex block
    #[arg(long, short)]
    all: bool,
    /// Show the plan, and start nothing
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
    /// For the shell hooks: print the key of the entry that belongs in the shell with this pid
    #[arg(long, hide = true, value_name = "PID")]
    which_here: Option<u32>,
    /// Print the entries as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if let Some(shell) = args.which_here {
        if let Some(key) = shell_hook::key_for_shell(shell)? {
            view::say!("{key}")?;
        }
        return Ok(());
    }
    if let Some(key) = &args.here {
        return here::start(key);
    }
    let mut daemon = Daemon::connect()?;
    if args.forget {
        return forget(args, &mut daemon);
    }
    if args.list {
        return Ok(report::list(&daemon.call(&ListRestorable {})?, args.json)?);
    }
    restore(&args, &mut daemon)
}

fn forget(args: Args, daemon: &mut Daemon) -> anyhow::Result<()> {
    let mut forgotten = Vec::new();
    for key in args.keys {
        forgotten.push(daemon.call(&ForgetEntry { key })?);
    }
    if args.json {
        return Ok(view::print_json(&forgotten)?);
    }
    for entry in &forgotten {
        view::say!("Forgot {}.", sanitize(&report::title(entry)))?;
    }
    Ok(())
}

fn restore(args: &Args, daemon: &mut Daemon) -> anyhow::Result<()> {
    let _lock = (!args.dry_run).then(wait_for_other_restores).transpose()?;
    let entries = daemon.call(&ListRestorable {})?;
    for key in &args.keys {
        ensure!(entries.iter().any(|entry| entry.key.starts_with(key)), "no entry has the key {key}; see --list");
    }
    let ended = entries.into_iter().filter(|entry| entry.state != RestoreState::Live);
    let (wanted, left): (Vec<_>, Vec<_>) = ended.partition(|entry| args.wants(entry));

    let mut panes = Panes::default();
    let mut report = Report::new(wanted.len(), args.json);
    for entry in wanted {
        let outcome = restore_one(&entry, &mut panes, daemon, args.dry_run)
            .unwrap_or_else(|error| Outcome::Failed(format!("{error:#}")));
        report.add(entry, outcome)?;
    }
    report.finish(if args.keys.is_empty() { left.len() } else { 0 })
}

fn restore_one(entry: &Restorable, panes: &mut Panes, daemon: &mut Daemon, dry_run: bool) -> anyhow::Result<Outcome> {
    // A shell hook, or a person, may have been quicker.
    let entry = &typing::reread(daemon, entry)?;
    match (entry.state, &entry.obstacle) {
        (RestoreState::Live, _) => return Ok(Outcome::Restored("where it is".into())),
        (RestoreState::Pending, _) => return Ok(Outcome::Pending("where it was started".into())),
        (_, Some(obstacle)) => return Ok(Outcome::Failed(obstacle.clone())),
        _ => pi::check_folder(&entry.entry.cwd)?,
    }
    if dry_run {
        return Ok(Outcome::Planned(panes.plan(&entry.entry)));
    }
    let target = panes.find_or_create(&entry.entry)?;
    typing::start(daemon, entry, &target)?;
    let has_opened = typing::wait_until_open(daemon, entry)?;
    Ok(if has_opened { Outcome::Restored(target.label()) } else { Outcome::Pending(target.label()) })
}

/// The lock goes with the process, and is on the folder so that there is no file to go stale.
fn wait_for_other_restores() -> anyhow::Result<File> {
    let folder = File::open(Home::from_env()?.state())?;
    if folder.try_lock().is_err() {
        view::note("Waiting for another `pictl restore` to end.");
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
