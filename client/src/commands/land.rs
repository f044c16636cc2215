use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::sanitize;
use pictl_view::landing::LandTask;

use crate::daemon::search_path;
use crate::landing;
use crate::output::{self, exit, say};

/// Take tasks to their base: rebase, check, fast-forward, and clear them away
///
/// Several are landed in turn, and one that fails does not stop the rest. The exit code is 4 if an agent is busy,
/// and 1 for a conflict, a failed check or uncommitted work.
#[derive(clap::Args)]
pub struct Args {
    /// Each is a task's whole name, or one of its agents
    #[arg(required_unless_present = "request")]
    target: Vec<String>,
    /// Land it as one commit
    #[arg(long, group = "way")]
    squash: bool,
    /// Land it with a merge commit, and rewrite nothing
    #[arg(long, group = "way")]
    merge: bool,
    /// Push the branch and open a pull request instead; the task stays
    #[arg(long, group = "way")]
    pr: bool,
    /// Give a conflict, a failed check or uncommitted work to its agent, twice at most
    #[arg(long)]
    fix: bool,
    /// Keep its agents, its worktree and its branch
    #[arg(long)]
    keep: bool,
    /// Make this branch its base first
    #[arg(long, value_name = "BRANCH", conflicts_with = "dry_run")]
    base: Option<String>,
    /// Only say what would be done, or why it cannot be
    #[arg(long)]
    dry_run: bool,
    /// Answer every question with a yes
    #[arg(long, short)]
    yes: bool,
    /// Print [{name, base, landed, commit, kept_as, left_out, pull_request, cleared, left, error}]
    #[arg(long)]
    json: bool,
    /// Do what another machine's `pictl land` asks for
    #[arg(long, hide = true, value_parser = |json: &str| serde_json::from_str::<LandTask>(json))]
    request: Option<LandTask>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { target, squash, merge, pr, fix, keep, base, dry_run, yes, json, request } = args;
    if request.is_some() {
        search_path::complete()?;
    }
    let typed =
        |target| LandTask { target, squash, merge, fix, pr, keep, dry_run, base: base.clone(), yes, agreed: None };
    let requests: Vec<_> = target.into_iter().map(typed).chain(request).collect();
    let are_several = requests.len() > 1;
    let (mut outcomes, mut errors) = (Vec::new(), Vec::new());
    for request in &requests {
        let Some(landed) = landing::land(request, !json) else { continue };
        // A closed pipe must not stop the queue.
        landed.lines().iter().filter(|_| !json).for_each(|line| _ = say!("{}", sanitize(line)));
        if let Some(error) = &landed.error {
            let is_named = error.kind() == ErrorKind::NotFound || error.kind() == ErrorKind::Ambiguous;
            let message = if is_named { error.message.clone() } else { format!("{}: {error}", landed.name) };
            errors.push(Error { message, ..error.clone() });
            if are_several {
                exit::report(&errors[errors.len() - 1].clone().into());
            }
        }
        outcomes.push(landed);
    }
    let shown = if json { output::print_json(&outcomes) } else { Ok(()) };
    // A busy agent only needs time, so any other failure decides the exit code.
    let Some(worst) = errors.iter().min_by_key(|error| error.kind() == ErrorKind::Busy) else { return Ok(shown?) };
    if !are_several {
        return Err(worst.clone().into());
    }
    let failed: Vec<_> =
        outcomes.iter().filter(|landed| landed.error.is_some()).map(|landed| landed.name.as_str()).collect();
    Err(Error::new(worst.kind(), format!("not landed: {}", failed.join(", "))).into())
}
