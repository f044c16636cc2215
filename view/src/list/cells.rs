//! What is said of one live agent.

use pictl_agents::about;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::restore::RestoreState;
use pictl_protocol::record::Mode;
use pictl_protocol::status::{Reason, Status};
use pictl_protocol::task::{TaskState, TaskWork};
use pictl_protocol::time::Timestamp;

use super::layout::SHORT_ID;
use crate::badges::Badge;
use crate::words::{count, dollars, short_duration, tilde};
use crate::{ACCENT, BOLD, Cell, ERROR, MUTED, PLAIN, STOPPED, SUCCESS, Style, WARNING, tasks};

/// A branch with one of these names says nothing about the task.
const DEFAULT_BRANCHES: [&str; 3] = ["main", "master", "trunk"];
/// A repository's name is shortened to this before anything is cut from the task.
const MIN_REPO_WIDTH: usize = 6;
const MAX_NAME_WIDTH: usize = 60;

/// One character for the agent's state.
pub fn mark(row: &Instance) -> Cell {
    let (sign, style) = match Badge::of(row) {
        Some(Badge::Running) if row.awaits_reply() => ("·", WARNING),
        Some(badge @ (Badge::Dialog | Badge::Error)) => (badge.sign(), badge.style().bold()),
        Some(badge) => (badge.sign(), badge.style()),
        None => match row.status {
            Status::Error => (Badge::Error.sign(), MUTED),
            Status::Finished => ("✓", MUTED),
            Status::Stopped => ("■", STOPPED),
            Status::Unknown => ("~", MUTED),
            Status::Waiting | Status::Running => ("·", MUTED),
        },
    };
    Cell::new(sign, style)
}

pub fn mark_and_age(row: &Instance, now: Timestamp) -> Cell {
    let age = row.status_since.map(|since| short_duration(now.since(since))).unwrap_or_default();
    mark(row).and(&format!(" {age:>3}"), MUTED)
}

/// The agent's repository, or else its folder, after the name of its machine if that is another.
pub fn repository(row: &Instance) -> String {
    let name = row.repo.clone().or_else(|| row.project.clone()).or_else(|| row.cwd.as_deref().map(tilde));
    let host = row.host.as_ref().map(|host| format!("{host}:"));
    [host, name].into_iter().flatten().collect()
}

/// What a prompt calls it.
pub fn name(row: &Instance) -> String {
    purpose(row).or_else(|| short_name(row).map(Into::into)).unwrap_or_else(|| repository(row))
}

/// Such as `shop feat/upload` or `mono/packages/billing add refunds`. Only what is a path has its slashes.
pub fn task(row: &Instance, shows_repo: bool, max_width: usize) -> Cell {
    let words = purpose(row).unwrap_or_else(|| own_words(row));
    let style = if row.attention.is_some() { BOLD } else { PLAIN };
    if words.is_empty() {
        let instead = match shows_repo {
            true => None,
            false => row.subfolder.clone().or_else(|| row.branch.clone()),
        };
        return instead
            .map_or_else(|| folder(row, true, style, max_width), |text| Cell::new(&text, style).cut_to(max_width));
    }
    let words = Cell::new(&words, style);
    let folder = folder(row, shows_repo, MUTED, max_width.saturating_sub(words.width() + 1).max(MIN_REPO_WIDTH));
    if folder.is_empty() { words } else { folder.and(" ", MUTED).join(words) }.cut_to(max_width)
}

/// The repository and the subfolder. The last part tells rows apart best, so it is the last to be cut.
fn folder(row: &Instance, shows_repo: bool, style: Style, max_width: usize) -> Cell {
    let repo = if shows_repo { repository(row) } else { String::new() };
    let Some(subfolder) = &row.subfolder else { return Cell::new(&repo, style).cut_to(max_width) };
    let start = if repo.is_empty() { repo } else { repo + "/" };
    let last = subfolder.rsplit('/').next().unwrap_or_default();
    let mut forms =
        [format!("{start}{subfolder}"), format!("{start}…/{last}")].into_iter().map(|form| Cell::new(&form, style));
    forms.find(|form| form.width() <= max_width).unwrap_or_else(|| Cell::new(last, style).cut_to(max_width))
}

/// What the list calls it, but never by a background agent's task, which is text from a conversation.
pub fn public_name(row: &Instance) -> String {
    let parts = [folder(row, true, PLAIN, MAX_NAME_WIDTH), Cell::new(&own_words(row), PLAIN).cut_to(MAX_NAME_WIDTH)];
    parts.iter().filter(|part| !part.is_empty()).map(Cell::text).collect::<Vec<_>>().join(" ")
}

/// Its task's name, or else its session's. Its tmux window is called so too.
pub fn short_name(row: &Instance) -> Option<&str> {
    row.work.as_ref().map(|work| work.name.as_str()).or(row.name.as_deref())
}

/// What the list calls it, without its repository. It is never a background agent's task, so it may be stored.
pub fn stored_name(row: &Instance) -> String {
    match own_words(row) {
        words if !words.is_empty() => words,
        _ if row.is_background_agent() => "background agent".into(),
        _ => row.repo.clone().or_else(|| row.project.clone()).unwrap_or_else(|| repository(row)),
    }
}

/// A background agent is known by its task, and a viewer by its agent.
fn purpose(row: &Instance) -> Option<String> {
    match &row.viewing {
        Some(agent) => Some(format!("viewing {:.SHORT_ID$}", agent.as_str().rsplit(':').next().unwrap_or_default())),
        None => row.task.clone(),
    }
}

/// Its branch and its session's name. A name that repeats the branch is said once.
fn own_words(row: &Instance) -> String {
    let task = row.work.as_ref().map(|work| work.name.as_str());
    let branch = task.or(row.branch.as_deref().filter(|branch| !DEFAULT_BRANCHES.contains(branch)));
    // A task has its name already, so a label is needed only to tell several agents on it apart.
    let name = row.name.as_deref().filter(|_| task.is_none() || !row.has_label || row.shares_checkout);
    match (branch, name) {
        (Some(branch), Some(name)) if has_words_of(branch, name) => branch.into(),
        (Some(branch), Some(name)) if task.is_none() && has_words_of(name, branch) => name.into(),
        _ => [branch, name].into_iter().flatten().collect::<Vec<_>>().join(" "),
    }
}

fn has_words_of(text: &str, part: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    spaced(text).contains(&spaced(part))
}

/// Why the agent needs you or what it is doing, after anything unusual about it.
pub fn detail(row: &Instance, now: Timestamp) -> Cell {
    let silence = row.silent_since.map(|since| format!("silent {}", short_duration(now.since(since))));
    let children = |number: u32, verb: &str| (number > 0).then(|| format!("{} {verb}", count(number.into(), "agent")));
    let flags = [
        ((!about(&row.agent).is_default).then(|| format!("{:.16}", row.agent.as_str())), MUTED),
        (row.shares_session.then(|| "shared session".into()), ERROR.bold()),
        (row.muted.then(|| "muted".into()), MUTED),
        (silence, WARNING),
        (children(row.children.dialog, "asking"), WARNING),
        (children(row.children.awaiting_reply, "awaiting a reply"), WARNING),
        (children(row.children.running, "working"), ACCENT),
    ];
    let mut cell = Cell::default();
    for (flag, style) in flags {
        if let Some(flag) = flag {
            cell = cell.and(&flag, style).and(" · ", MUTED);
        }
    }
    if row.awaits_reply() {
        return cell.and("waits for its parent's reply", WARNING);
    }
    if row.reason == Some(Reason::NoExtension) {
        return cell.and(why_no_status(row, now), MUTED);
    }
    if let Some(child) = &row.asker {
        cell = cell.and(&format!("{}: ", child.short()), MUTED);
    }
    cell.and(row.detail.as_deref().unwrap_or(state_in_words(row)), detail_style(row))
}

fn why_no_status(row: &Instance, now: Timestamp) -> &'static str {
    match about(&row.agent) {
        agent if !agent.has_extension && !agent.has_plugin => "reports no status",
        _ if row.may_be_loading(now) => "starting",
        // Pi asks some things, as about a missing folder, before it loads any extension.
        agent if agent.has_extension => "no status; see its pane, or type /reload in it",
        agent if agent.watched_server.is_some() => "its conversation is not known; pictl doctor says why",
        _ => "no plugin loaded; pictl doctor says why",
    }
}

fn detail_style(row: &Instance) -> Style {
    match row.attention {
        Some(Attention::Dialog) => WARNING,
        Some(Attention::Error) => ERROR,
        Some(_) => PLAIN,
        None if row.status == Status::Running && row.detail.is_some() => PLAIN,
        None => MUTED,
    }
}

fn state_in_words(row: &Instance) -> &'static str {
    match (row.status, row.reason) {
        _ if row.attention == Some(Attention::Dialog) => "asks a question",
        // A restored agent has had no run, but keeps its mark.
        (Status::Waiting, _) if row.unread => "its last result is unread",
        (Status::Waiting, _) => "idle",
        (Status::Running, Some(Reason::Compacting)) => "compacting",
        (Status::Running, Some(Reason::Generating)) => "thinking",
        (Status::Running, _) => "working",
        (Status::Finished, _) => "done",
        (Status::Error, _) => "failed",
        (Status::Stopped, Some(Reason::Suspended)) => "suspended",
        (Status::Stopped, _) => "interrupted",
        (Status::Unknown, Some(Reason::Stale)) => "not responding",
        (Status::Unknown, Some(Reason::Starting)) => "starting",
        (Status::Unknown, _) => "unknown",
    }
}

/// The state of an agent that `pictl restore` could bring back.
pub fn restore_state(state: RestoreState) -> Cell {
    match state {
        RestoreState::Interrupted => Cell::new("cut off", WARNING),
        RestoreState::Closed => Cell::new("closed", MUTED),
        RestoreState::Pending => Cell::new("pending", ACCENT),
        RestoreState::Elsewhere => Cell::new("elsewhere", MUTED),
        RestoreState::Live => Cell::new("live", SUCCESS),
    }
}

/// Such as `+14 -1`, or `+14 -1 shared` if another agent's changes are among them.
pub fn changes(row: &Instance) -> Cell {
    let count = match row.changes.filter(|changes| changes.files > 0) {
        // The count is from where the agent began, and says nothing once the base has the work.
        _ if row.work.as_ref().is_some_and(|work| work.state == TaskState::Landed) => return Cell::default(),
        None if row.changes_unknown.is_some() => Cell::new("unknown", WARNING),
        None => return Cell::default(),
        Some(changes) => tasks::changes(changes),
    };
    if row.shares_checkout { count.and(" shared", MUTED) } else { count }
}

/// Where the work of its task stands, as `say` puts it.
pub fn work(row: &Instance, say: fn(&TaskWork) -> Cell) -> Cell {
    row.work.as_deref().map(say).unwrap_or_default()
}

/// A window's name is left out, because it is usually the task's.
pub fn place(row: &Instance) -> Cell {
    let is_headless = matches!(row.mode, Some(Mode::Rpc | Mode::Print | Mode::Json));
    let text = match (&row.parent, &row.tmux) {
        (Some(parent), _) => format!("child of {parent:.SHORT_ID$}"),
        (None, Some(at)) => format!("{}:{}{}", at.session, at.window_index, if at.stale { "?" } else { "" }),
        (None, None) if is_headless => "headless".into(),
        (None, None) => row.place_label().unwrap_or_else(|| "no pane".into()),
    };
    Cell::new(&text, MUTED)
}

/// Such as `%3`. It is no target on another machine.
pub fn pane(row: &Instance) -> Cell {
    Cell::new(row.tmux.as_ref().filter(|_| row.host.is_none()).map_or("", |at| at.pane.as_str()), MUTED)
}

/// What the list has no room for.
pub fn facts(row: &Instance) -> Cell {
    let context = row.context.and_then(|context| context.percent).map(|percent| format!("{percent:.0}% context"));
    let cost = dollars(row.cost);
    let facts = [context, cost, row.model.clone(), row.cwd.as_deref().map(tilde)];
    let first = Cell::listed([place(row), pane(row), work(row, tasks::conflicts)]);
    facts.into_iter().flatten().fold(first, |cell, fact| cell.and(" · ", MUTED).and(&fact, MUTED))
}

/// A row that says only which agent has gone.
pub fn as_gone(row: &Instance) -> Instance {
    let Instance { repo, project, subfolder, branch, host, tmux, mode, .. } = row.clone();
    let name = row.name.clone().filter(|_| row.work.is_none() || !row.has_label);
    let blank = Instance::unknown(row.id.clone(), row.pid);
    Instance { repo, project, subfolder, branch, name, host, tmux, mode, detail: Some("gone".into()), ..blank }
}
