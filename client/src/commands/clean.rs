use std::path::Path;

use pictl_protocol::methods::sessions::{CleanTrees, Kept, ListTrees, SessionDirs, TidyForks, Trees};
use pictl_protocol::text::sanitize;
use pictl_view::words::count;
use pictl_view::{MUTED, consent, words};

use crate::caller::folders;
use crate::daemon::Daemon;
use crate::input::arguments::SessionDirOption;
use crate::output::{self, say};

/// Delete the sessions that subagents left in this project; any that you wrote in or named stay
#[derive(clap::Args)]
pub struct Args {
    /// Instead, move the forks that old pi-subagents left among the sessions to PARENT/forks/
    #[arg(long)]
    legacy_forks: bool,
    /// Only show what would be done
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Print {trees, kept}, or {moved, kept}; needs --dry-run or --yes
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    dirs: SessionDirOption,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    anyhow::ensure!(!args.json || args.yes || args.dry_run, "--json cannot ask; add --dry-run or --yes");
    let mut daemon = Daemon::connect()?;
    folders::current()?;
    let dirs = args.dirs.session_dirs()?;
    if args.legacy_forks { move_forks(&args, &mut daemon, dirs) } else { delete_trees(&args, &mut daemon, dirs) }
}

fn delete_trees(args: &Args, daemon: &mut Daemon, dirs: SessionDirs) -> anyhow::Result<()> {
    let plan = daemon.call_slow(&ListTrees { dirs: dirs.clone() })?;
    let mut delete = || daemon.call_slow(&CleanTrees { dirs: dirs.clone(), trees: plan.trees.clone() });
    if args.json {
        let mut done = if args.dry_run { Trees { trees: plan.trees.clone(), kept: Vec::new() } } else { delete()? };
        done.kept.extend(plan.kept);
        return Ok(output::print_json(&done)?);
    }
    for tree in &plan.trees {
        say!("{}  {MUTED}{}, {}{MUTED:#}", name(&tree.path), count(tree.runs, "run"), words::size(tree.bytes))?;
    }
    show_kept(&plan.kept)?;
    if plan.trees.is_empty() {
        say!("There are no subagent trees to delete in this project.")?;
    } else if args.dry_run {
        say!("Would delete {}.", words::trees(&plan.trees))?;
    } else if output::confirm(&consent::delete_trees(&plan.trees), args.yes)? {
        let done = delete()?;
        show_kept(&done.kept)?;
        say!("Deleted {}.", words::trees(&done.trees))?;
    }
    Ok(())
}

fn move_forks(args: &Args, daemon: &mut Daemon, dirs: SessionDirs) -> anyhow::Result<()> {
    let request = TidyForks { dirs, dry_run: true, only: None, if_enabled: false };
    if args.json {
        return Ok(output::print_json(&daemon.call_slow(&TidyForks { dry_run: args.dry_run, ..request })?)?);
    }
    let plan = daemon.call_slow(&request)?;
    plan.moved.iter().try_for_each(|path| say!("{}", name(path)))?;
    show_kept(&plan.kept)?;
    let forks = count(plan.moved.len() as u64, "legacy fork");
    if plan.moved.is_empty() {
        say!("There are no legacy forks to move in this project.")?;
    } else if args.dry_run {
        say!("Would move {forks}.")?;
    } else if output::confirm(&consent::move_forks(plan.moved.len()), args.yes)? {
        let done = daemon.call_slow(&TidyForks { dry_run: false, only: Some(plan.moved), ..request })?;
        show_kept(&done.kept)?;
        say!("Moved {}.", count(done.moved.len() as u64, "legacy fork"))?;
    }
    Ok(())
}

fn show_kept(kept: &[Kept]) -> std::io::Result<()> {
    kept.iter().try_for_each(|kept| say!("{MUTED}{}  kept: {}{MUTED:#}", name(&kept.path), sanitize(&kept.reason)))
}

fn name(path: &str) -> String {
    sanitize(&Path::new(path).file_name().unwrap_or_default().to_string_lossy()).into_owned()
}
