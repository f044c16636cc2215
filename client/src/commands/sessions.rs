use anyhow::ensure;
use pictl_agents::Agent;
use pictl_protocol::methods::sessions::{ListSessions, SavedSession};
use pictl_protocol::task_file::TaskFile;
use pictl_protocol::text::shell_line;
use pictl_protocol::time::Timestamp;
use pictl_view::table::Table;

use crate::caller::folders;
use crate::daemon::{Daemon, tasks};
use crate::input::arguments::{SessionDirOption, agent_parser};
use crate::output;
use crate::output::sessions::Columns;

const SHOWN_BY_DEFAULT: usize = 20;

/// List or search saved sessions, last changed first; ⦿ marks one that an agent has open
#[derive(clap::Args)]
pub struct Args {
    /// Find the sessions of all projects that have all these words, in any order; quote a phrase
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// List those of every project, not only of this folder and its worktrees
    #[arg(long, short)]
    all: bool,
    /// Find this one phrase, in any case, in names and in what was said, across all projects
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    search: Option<String>,
    /// List only those of this agent
    #[arg(long, value_name = "NAME", value_parser = agent_parser(|_| true))]
    agent: Option<Agent>,
    /// List at most this many [default: 20 in a table, all as JSON]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print the sessions as a JSON array, without those of this folder's other worktrees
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
        folders::current()?;
    }
    let limit = Some(args.limit.unwrap_or(if args.json { usize::MAX } else { SHOWN_BY_DEFAULT }));
    let dirs = args.dirs.session_dirs()?;
    if let Some(agent) = args.agent.filter(|agent| !agent.about().is_default) {
        let (kind, name) = (agent.kind(), agent.name());
        ensure!(args.dirs.session_dir.is_none(), "--session-dir is only for Pi's sessions; leave it out");
        let is_set_up = dirs.places.as_ref().is_some_and(|places| places.contains_key(name));
        ensure!(is_set_up, "{kind} is not set up, so its sessions are not read; run: pictl setup --agent {name}");
    }
    // Programs rely on the JSON being this folder's alone.
    let other_cwds = (!all && !args.json).then(|| folders::related_folders(&dirs.cwd, &folders::worktrees(&dirs.cwd)));
    let (search, agent) = (args.search, args.agent.map(Agent::kind));
    let request = ListSessions { dirs, all, search, words, limit, other_cwds, agent, ..ListSessions::default() };
    // `pictl resume` counts the sessions of every agent.
    let has_ranks = !all && request.agent.is_none();
    let has_worktrees = request.other_cwds.as_ref().is_some_and(|folders| !folders.is_empty());
    let mut daemon = Daemon::connect()?;
    let mut page = daemon.call_slow(&request)?;
    if !args.json {
        label_with_tasks(&mut page.sessions);
    }
    match &page.sessions[..] {
        sessions if args.json => output::print_json(sessions)?,
        [] if page.more => {}
        [] if searched => output::say!("No saved session matches.")?,
        [] if all => output::say!("There are no saved sessions.")?,
        [] => output::say!("This folder has no saved sessions. Run `pictl sessions --all` for every project's.")?,
        sessions if has_ranks && has_worktrees => {
            let own = daemon.call_slow(&ListSessions { other_cwds: None, ..request.clone() })?;
            output::print_table(&repository_table(sessions, &own.sessions))?
        }
        sessions => {
            let columns = Columns { rank: has_ranks, id: true, folder: all || has_worktrees };
            output::print_table(&output::sessions::table(sessions, columns, Timestamp::now()))?
        }
    }
    page.problems.iter().for_each(|problem| output::note(&format!("pictl: {problem}")));
    let found_nothing = page.sessions.is_empty() && !page.more;
    if found_nothing && let Some(phrase) = &request.search {
        suggest_words(phrase);
    }
    if page.more && args.limit.is_none() {
        output::note("There are more; see them with --limit.");
    }
    Ok(())
}

/// An agent on a task goes by the task's name. Its label follows, because a task may have several sessions.
fn label_with_tasks(sessions: &mut [SavedSession]) {
    let files = TaskFile::all();
    for session in sessions {
        if let Some(task) = session.cwd.as_ref().and_then(|cwd| tasks::around_in(&files, cwd)) {
            session.label = Some(format!("{} · {}", task.name, session.title()));
        }
    }
}

/// Only this folder's `own` sessions get a number, because `pictl resume` counts no others.
fn repository_table(sessions: &[SavedSession], own: &[SavedSession]) -> Table {
    let rank = |session: &SavedSession| own.iter().position(|other| other.is(session)).map(|index| index + 1);
    let mut table =
        output::sessions::table(sessions, Columns { rank: false, id: true, folder: true }, Timestamp::now());
    output::sessions::set_ranks(&mut table, sessions.iter().map(rank));
    table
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
        output::note(&format!("--search looks for one phrase. For these words in any order, run: {command}"));
    }
}
