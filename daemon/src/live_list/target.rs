//! Which row a TARGET means.

use std::sync::Arc;

use pictl_protocol::ids::MIN_ID_PREFIX;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Target;
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};
use pictl_protocol::text::sanitize;
use pictl_view::filter::matches_words;

use super::KnownTasks;

/// How a target that is text is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextMatch {
    /// As `pictl ls TEXT` does.
    Anywhere,
    /// With a whole name only: for actions that must not hit a near miss.
    WholeName,
}

/// A whole id wins. Otherwise every reading of `target` is tried, and they must agree on one row.
pub fn resolve(
    rows: &[Arc<Instance>],
    tasks: &[KnownTasks],
    Target { text: target, caller }: &Target,
    text_match: TextMatch,
) -> Result<Arc<Instance>, Error> {
    if let Some(row) = rows.iter().find(|row| row.id.as_str() == target) {
        return Ok(row.clone());
    }
    // Every server has a `%3`. The caller means their own server's, if an agent is in it.
    let preferred_socket =
        caller.from_socket.as_deref().filter(|&socket| rows.iter().any(|row| is_pane(row, target, Some(socket))));
    // A task's whole name is no search, and that of the caller's repository is no other's.
    let own = caller
        .from_folder
        .as_ref()
        .and_then(|folder| KnownTasks::around(tasks, folder))
        .filter(|own| own.has_had(target));
    let is_elsewhere =
        |row: &Instance| own.is_some_and(|own| own.named(target).is_none_or(|work| !row.is_on(&work.id)));
    let is_on_named_task = |row: &Instance| is_on_task_called(row, target);
    let is_task =
        tasks.iter().any(|known| known.named(target).is_some()) || rows.iter().any(|row| is_on_named_task(row));
    // Nor is an agent's whole name, or a short one would match every row that has its letters.
    let is_name = rows.iter().any(|row| row.parent.is_none() && row.name.as_ref() == Some(target));
    let text_match = if is_task || is_name { TextMatch::WholeName } else { text_match };
    let is_meant = |row: &&Arc<Instance>| {
        is_id_prefix(row, target)
            || is_pane(row, target, preferred_socket)
            || is_pid(row, target)
            || is_profile_window(row, target)
            || match is_on_named_task(row) {
                true => !is_elsewhere(row) && (row.parent.is_none() || is_text(row, target, text_match)),
                false => is_text(row, target, text_match),
            }
    };
    let mut candidates: Vec<_> =
        if target.trim().is_empty() { Vec::new() } else { rows.iter().filter(is_meant).cloned().collect() };

    // Of several agents on one task, one may have its name.
    if candidates.iter().all(|row| is_on_named_task(row))
        && candidates.iter().any(|row| row.name.as_ref() == Some(target))
    {
        candidates.retain(|row| row.name.as_ref() == Some(target));
    }
    let quoted = format!("\"{:.80}\"", sanitize(target));
    match &candidates[..] {
        [row] => Ok(row.clone()),
        [] if is_task && own.is_none_or(|own| own.named(target).is_some()) => {
            let message = format!("the task {quoted} has no live agent; `pictl resume` brings its conversation back");
            Err(Error::new(ErrorKind::NotFound, message))
        }
        [] if text_match == TextMatch::WholeName => Err(no_whole_name(rows, target, &quoted)),
        [] => Err(Error::new(ErrorKind::NotFound, format!("no live agent matches {quoted}; take one from `pictl ls`"))),
        several => {
            let error =
                Error::new(ErrorKind::Ambiguous, format!("{quoted} matches {} live agents; use an id", several.len()));
            Err(error.with_details(ErrorDetails { candidates: Some(candidates), ..ErrorDetails::default() }))
        }
    }
}

/// Refuses a near miss, and lists the rows that it may have meant.
fn no_whole_name(rows: &[Arc<Instance>], target: &str, quoted: &str) -> Error {
    let near: Vec<_> = rows.iter().filter(|row| matches_words(row, target)).cloned().collect();
    if near.is_empty() || target.trim().is_empty() {
        let message =
            format!("no live agent matches {quoted}; take an id, a pane, a pid or a whole name from `pictl ls`");
        return Error::new(ErrorKind::NotFound, message);
    }
    let message =
        format!("{quoted} is not the whole name of a live agent; use the id or the whole name of the one you mean");
    let details = ErrorDetails { candidates: Some(near), ..ErrorDetails::default() };
    Error::new(ErrorKind::NotFound, message).with_details(details)
}

/// The host's name at the start of a remote row's id does not count towards the length.
fn is_id_prefix(row: &Instance, target: &str) -> bool {
    let after_host = target.rsplit(':').next().unwrap_or_default();
    after_host.len() >= MIN_ID_PREFIX && row.id.as_str().starts_with(target)
}

fn is_pane(row: &Instance, target: &str, socket: Option<&str>) -> bool {
    let Some(at) = &row.tmux else { return false };
    row.host.is_none() && at.pane.as_str() == target && socket.is_none_or(|socket| at.socket == socket)
}

/// Another machine's task may have the name of that before its own.
fn is_on_task_called(row: &Instance, target: &str) -> bool {
    let after_host = || target.strip_prefix(row.host.as_deref()?)?.strip_prefix(':');
    row.work.as_ref().is_some_and(|work| work.name == after_host().unwrap_or(target) || work.id.as_str() == target)
}

fn is_pid(row: &Instance, target: &str) -> bool {
    row.host.is_none() && target.parse() == Ok(row.pid)
}

fn is_profile_window(row: &Instance, target: &str) -> bool {
    let window = row.profile.as_ref().and_then(|membership| membership.window.as_ref());
    window.is_some_and(|id| id.as_str() == target)
}

fn is_text(row: &Instance, target: &str, text_match: TextMatch) -> bool {
    // A child shares its parent's project and model, and would make every such word ambiguous.
    let takes_words = text_match == TextMatch::Anywhere && row.parent.is_none();
    row.name.as_deref() == Some(target) || takes_words && matches_words(row, target)
}

#[cfg(test)]
mod tests {
    use pictl_protocol::instance::Location;

    use pictl_protocol::methods::instances::Caller;

    use super::*;

    fn typed(text: &str, socket: Option<&str>) -> Target {
        Target { text: text.into(), caller: Caller { from_socket: socket.map(Into::into), ..Caller::default() } }
    }

    fn row(id: &str, pid: u32, name: &str, socket: &str) -> Arc<Instance> {
        let tmux = Location {
            socket: socket.into(),
            server_pid: 1,
            server_started_at: Default::default(),
            session: "work".into(),
            session_id: "$0".into(),
            window: "w".into(),
            window_id: "@0".into(),
            window_index: 0,
            pane: "%3".into(),
            pane_index: Some(0),
            stale: false,
        };
        Arc::new(Instance { name: Some(name.into()), tmux: Some(tmux), ..Instance::unknown(id.into(), pid) })
    }

    fn find(target: &str, socket: Option<&str>, text_match: TextMatch) -> Result<u32, ErrorKind> {
        let rows = [row("abcd", 41, "fix upload", "/a"), row("abcdef", 4242, "issue 41", "/b")];
        resolve(&rows, &[], &typed(target, socket), text_match).map(|row| row.pid).map_err(|error| error.kind())
    }

    #[test]
    fn each_reading_finds_its_row_and_two_rows_are_ambiguous() {
        for (target, socket, expected) in [
            ("abcd", None, Ok(41)),
            ("abcde", None, Ok(4242)),
            ("abc", None, Err(ErrorKind::NotFound)),
            ("4242", None, Ok(4242)),
            ("41", None, Err(ErrorKind::Ambiguous)),
            ("%3", Some("/b"), Ok(4242)),
            ("%3", Some("/c"), Err(ErrorKind::Ambiguous)),
            ("UPLOAD", None, Ok(41)),
            (" ", None, Err(ErrorKind::NotFound)),
        ] {
            assert_eq!(find(target, socket, TextMatch::Anywhere), expected, "{target}");
        }
    }

    #[test]
    fn an_action_takes_only_a_whole_name() {
        assert_eq!(find("upload", None, TextMatch::WholeName), Err(ErrorKind::NotFound));
        assert_eq!(find("fix upload", None, TextMatch::WholeName), Ok(41));
    }

    #[test]
    fn a_whole_name_comes_before_the_words_of_other_rows() {
        let rows = [row("1111", 41, "checkout", "/a"), row("2222", 42, "c", "/a")];
        assert_eq!(resolve(&rows, &[], &typed("c", None), TextMatch::Anywhere).unwrap().pid, 42);
    }

    #[test]
    fn a_near_miss_lists_the_near_rows() {
        let rows = [row("abcd", 41, "checkout-redesign", "/a"), row("efgh", 42, "refunds", "/a")];
        let near =
            |target| resolve(&rows, &[], &typed(target, None), TextMatch::WholeName).unwrap_err().details().candidates;
        assert_eq!(near("Checkout"), Some(rows[..1].to_vec()));
        assert_eq!(near("nothing"), None);
        assert_eq!(near(" "), None);
    }
}
