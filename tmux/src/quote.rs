//! Keeps people's text from being read as a tmux command, format or style.

use std::borrow::Cow;

use pictl_protocol::text::sanitize;

/// An argument that tmux passes on whole. Unquoted, a final `;` would end the command.
pub fn argument(text: &str) -> Cow<'_, str> {
    match text.strip_suffix(';') {
        Some(start) => Cow::Owned(format!("{start}\\;")),
        None => Cow::Borrowed(text),
    }
}

/// Text for a command that expands formats, such as a rename. Unquoted, `#(…)` would run a program.
pub fn literal(text: &str) -> String {
    // tmux leaves any run of `#` before a `[` as it is, for a style. An empty format ends the run.
    text.replace('#', "##").replace("#[", "##{l:}[")
}

/// One word of a command that tmux parses, as in `tmux.conf`. Unquoted, a space would split it and `$` expand.
pub fn word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Text that `display-message` shows as it is: no format, style or date is expanded.
pub fn message(text: &str) -> String {
    sanitize(text).replace('#', "##").replace('%', "%%")
}
