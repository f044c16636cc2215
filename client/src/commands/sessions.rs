use pictl_protocol::methods::sessions::ListSessions;

use crate::arguments::SessionDirOption;
use crate::daemon::Daemon;
use crate::view;
use crate::view::sessions::Columns;
use pictl_protocol::time::Timestamp;

const SHOWN_BY_DEFAULT: usize = 20;

/// List or search saved sessions, last changed first; ⦿ marks one that a Pi has open
#[derive(clap::Args)]
pub struct Args {
    /// List those of every project, not only of this folder
    #[arg(long, short)]
    all: bool,
    /// Find this text, in any case, in names and in what was said, across all projects
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    search: Option<String>,
    /// List at most this many [default: 20 in a table, all as JSON]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print the sessions as a JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    dirs: SessionDirOption,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let searched = args.search.is_some();
    let all = args.all || searched;
    let limit = args.limit.unwrap_or(if args.json { usize::MAX } else { SHOWN_BY_DEFAULT });
    let request =
        ListSessions { shelf: args.dirs.session_dirs()?, all, search: args.search, since: None, limit: Some(limit) };
    let page = Daemon::connect()?.call_slow(&request)?;
    match &page.sessions[..] {
        sessions if args.json => return Ok(view::print_json(sessions)?),
        [] if page.more => {}
        [] if searched => view::say!("No saved session matches.")?,
        [] if all => view::say!("There are no saved sessions.")?,
        [] => view::say!("This folder has no saved sessions. Run `pictl sessions --all` for every project's.")?,
        sessions => {
            view::sessions::table(sessions, Columns { rank: !all, id: true, folder: all }, Timestamp::now()).print()?
        }
    }
    if page.more && args.limit.is_none() {
        view::note("There are more; see them with --limit.");
    }
    Ok(())
}
