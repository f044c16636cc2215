//! Which row a TARGET means.

use std::sync::Arc;

use pictl_protocol::filter::mentions;
use pictl_protocol::instance::Instance;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::inert;

const MIN_ID_PREFIX: usize = 4;

/// How a target that is text is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextMatch {
    /// As `pictl ls TEXT` does.
    Anywhere,
    /// With a whole name only: for actions that must not hit a near miss.
    WholeName,
}

/// A whole id wins; otherwise every reading is tried, and they must agree on one row.
pub fn resolve(
    rows: &[Arc<Instance>],
    target: &str,
    caller_socket: Option<&str>,
    text_match: TextMatch,
) -> Result<Arc<Instance>, Error> {
    if let Some(row) = rows.iter().find(|row| row.id.as_str() == target) {
        return Ok(row.clone());
    }
    let local = |row: &Instance| row.host.is_none();
    let pane_socket =
        |row: &Instance| Some(row.tmux.as_ref().filter(|at| local(row) && at.pane.as_str() == target)?.socket.clone());
    let on_callers_server =
        caller_socket.is_some() && rows.iter().any(|row| pane_socket(row).as_deref() == caller_socket);
    let means = |row: &Instance| {
        let by_prefix = target.rsplit(':').next().is_some_and(|id| id.len() >= MIN_ID_PREFIX)
            && row.id.as_str().starts_with(target);
        let by_pane =
            pane_socket(row).is_some_and(|socket| !on_callers_server || Some(socket.as_str()) == caller_socket);
        let by_pid = local(row) && target.parse() == Ok(row.pid);
        let by_name = row.name.as_deref() == Some(target);
        let by_window =
            row.profile.as_ref().and_then(|seat| seat.window.as_ref()).is_some_and(|id| id.as_str() == target);
        // A child shares its parent's project and model, and would make every such word ambiguous.
        let by_words = text_match == TextMatch::Anywhere && row.parent.is_none() && mentions(row, target);
        !target.trim().is_empty() && (by_prefix || by_pane || by_pid || by_name || by_window || by_words)
    };

    let quoted = format!("\"{:.80}\"", inert(target));
    match &rows.iter().filter(|row| means(row)).collect::<Vec<_>>()[..] {
        [row] => Ok(Arc::clone(row)),
        [] => {
            let hint = if text_match == TextMatch::WholeName { "an id, a pane, a pid or a whole name" } else { "one" };
            Err(Error::new(ErrorKind::NotFound, format!("no live Pi matches {quoted}; take {hint} from `pictl ls`")))
        }
        candidates => {
            let message = format!("{quoted} matches {} live Pis; use an id", candidates.len());
            Err(Error::new(ErrorKind::Ambiguous, message).with("candidates", candidates))
        }
    }
}

#[cfg(test)]
mod tests {
    use pictl_protocol::instance::Location;

    use super::*;

    fn row(id: &str, pid: u32, name: &str, socket: &str) -> Arc<Instance> {
        let tmux = Location {
            socket: socket.into(),
            server_pid: 1,
            session: "work".into(),
            session_id: "$0".into(),
            window: "w".into(),
            window_id: "@0".into(),
            window_index: 0,
            pane: "%3".into(),
            stale: false,
        };
        Arc::new(Instance { name: Some(name.into()), tmux: Some(tmux), ..Instance::unknown(id.into(), pid) })
    }

    fn find(target: &str, socket: Option<&str>, text_match: TextMatch) -> Result<u32, ErrorKind> {
        let rows = [row("abcd", 41, "fix upload", "/a"), row("abcdef", 4242, "issue 41", "/b")];
        resolve(&rows, target, socket, text_match).map(|row| row.pid).map_err(|error| error.kind())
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
}
