//! What a pane shows.

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};
use pictl_protocol::ids::{PaneId, Pid};
use pictl_protocol::text::sanitize_lines;

use crate::{Cause, Error, Server};

/// A pane's visible lines.
pub struct Screen {
    /// A server that was started later gives the same pane id to something else, so callers compare this.
    pub server_pid: Pid,
    /// Text, line feeds and colours; see [`keep_only_colours`].
    pub text: String,
}

impl Server {
    pub fn capture(&self, pane: &PaneId, with_colours: bool) -> Result<Screen, Error> {
        // `-N` keeps the spaces that end a line, which carry its background.
        let flags = if with_colours { "-peN" } else { "-p" };
        let output =
            self.run(&[&["display-message", "-p", "#{pid}"], &["capture-pane", flags, "-t", pane.as_str()]])?;
        let parse = || {
            let (server_pid, text) = output.split_once('\n')?;
            Some(Screen { server_pid: server_pid.parse().ok()?, text: keep_only_colours(text) })
        };
        parse().ok_or_else(|| self.error(Cause::Unreadable))
    }

    /// What a pane shows above its cursor, and to the left of it.
    pub fn text_before_cursor(&self, pane: &PaneId) -> Result<String, Error> {
        let cursor = ["display-message", "-p", "-t", pane.as_str(), "#{cursor_x} #{cursor_y}"];
        let output = self.run(&[&cursor, &["capture-pane", "-p", "-t", pane.as_str()]])?;
        let parse = || {
            let mut lines = output.lines();
            let (column, row) = lines.next()?.split_once(' ')?;
            let mut shown: Vec<_> = lines.by_ref().take(row.parse().ok()?).map(String::from).collect();
            shown.push(lines.next()?.chars().take(column.parse().ok()?).collect());
            Some(sanitize_lines(&shown.join("\n")))
        };
        parse().ok_or_else(|| self.error(Cause::Unreadable))
    }

    /// A pane's text with a hundred lines of its history, without colours, and with wrapped lines joined.
    pub fn capture_with_history(&self, pane: &PaneId) -> Result<String, Error> {
        Ok(sanitize_lines(&self.run(&[&["capture-pane", "-pJ", "-S", "-100", "-t", pane.as_str()]])?))
    }
}

/// Drops every control but colours, line feeds and tabs. tmux also writes hyperlinks and changes of character set.
pub fn keep_only_colours(captured: &str) -> String {
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    let mut filter = ColourFilter::default();
    for byte in captured.bytes() {
        parser.advance(&mut filter, byte);
    }
    filter.flush_text();
    filter.kept
}

#[derive(Default)]
struct ColourFilter {
    kept: String,
    /// The text since the last colour, which has yet to be sanitized.
    text: String,
}

impl ColourFilter {
    fn flush_text(&mut self) {
        self.kept += &sanitize_lines(&self.text);
        self.text.clear();
    }
}

impl Perform for ColourFilter {
    fn print(&mut self, c: char) {
        self.text.push(c);
    }

    fn execute(&mut self, control: u8) {
        if matches!(control, b'\n' | b'\t') {
            self.text.push(control.into());
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], is_too_long: bool, action: u8) {
        if action != b'm' || !intermediates.is_empty() || is_too_long {
            return;
        }
        let with_colons = |param: &[u16]| param.iter().map(u16::to_string).collect::<Vec<_>>().join(":");
        let params: Vec<String> = params.iter().map(with_colons).collect();
        self.flush_text();
        self.kept += &format!("\x1b[{}m", params.join(";"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_stay_and_every_other_control_goes() {
        let captured = "a\x1b[1;38:5:9mb\n\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\\x0eq\x0f\x1b[2J\u{202e}\x1b[m\x1b";
        assert_eq!(keep_only_colours(captured), "a\x1b[1;38:5:9mb\nlinkq\u{fffd}\x1b[0m");
    }
}
