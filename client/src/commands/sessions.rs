use anyhow::ensure;
use pictl_protocol::methods::sessions::ListSessions;
use pictl_protocol::text::shell_line;
use pictl_protocol::time::Timestamp;

use crate::arguments::SessionDirOption;
use crate::daemon::Daemon;
use crate::view::sessions::Columns;
use crate::{pi, view};

const SHOWN_BY_DEFAULT: usize = 20;

/// List or search saved sessions, last changed first; ⦿ marks one that a Pi has open
#[derive(clap::Args)]
pub struct Args {
    /// Find the sessions of all projects that have all these words, in any order; quote a phrase
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// List those of every project, not only of this folder
    #[arg(long, short)]
    all: bool,
    /// Find this one phrase, in any case, in names and in what was said, across all projects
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
    let words = (!args.words.is_empty()).then(|| with_phrases_quoted(&args.words));
    let searched = args.search.is_some() || words.is_some();
    let all = args.all || searched;
    if !all {
        pi::current_folder()?;
    }
    let limit = Some(args.limit.unwrap_or(if args.json { usize::MAX } else { SHOWN_BY_DEFAULT }));
    let request =
        ListSessions { all, search: args.search, words, limit, ..ListSessions::of(args.dirs.session_dirs()?) };
    let page = Daemon::connect()?.call_slow(&request)?;
    ensure!(
        request.words.is_none() || page.words.is_some(),
        "the daemon is too old to search for words; run `pictl setup`, or use --search for one phrase"
    );
    match &page.sessions[..] {
        sessions if args.json => view::print_json(sessions)?,
        [] if page.more => {}
        [] if searched => view::say!("No saved session matches.")?,
        [] if all => view::say!("There are no saved sessions.")?,
        [] => view::say!("This folder has no saved sessions. Run `pictl sessions --all` for every project's.")?,
        sessions => {
            view::sessions::table(sessions, Columns { rank: !all, id: true, folder: all }, Timestamp::now()).print()?
        }
    }
    let found_nothing = page.sessions.is_empty() && !page.more;
    if found_nothing && let Some(phrase) = &request.search {
        suggest_words(phrase);
    }
    if page.more && args.limit.is_none() {
        view::note("There are more; see them with --limit.");
    }
    Ok(())
}

/// The shell has taken the quotes off a phrase. An argument that has quotes of its own is left as it is.
fn with_phrases_quoted(arguments: &[String]) -> String {
    let quote = |argument: &String| {
        let is_phrase = argument.contains(char::is_whitespace) && !argument.contains('"');
        if is_phrase { format!("\"{argument}\"") } else { argument.clone() }
    };
    arguments.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// A single word is found no better in the other form.
fn suggest_words(phrase: &str) {
    let words: Vec<&str> = phrase.split_whitespace().collect();
    if words.len() > 1 {
        let end_of_options = if words.iter().any(|word| word.starts_with('-')) { "-- " } else { "" };
        let command = format!("pictl sessions {end_of_options}{}", shell_line(&words));
        view::note(&format!("--search looks for one phrase. For these words in any order, run: {command}"));
    }
}
