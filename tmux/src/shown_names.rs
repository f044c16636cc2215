//! Giving a session or a window the name that tmux once showed for it.
//!
//! tmux escapes a name as it stores it, and shows it so. Given back as it was shown, `a\\b` would become `a\\\\b`.

use pictl_protocol::restore::NamedBy;

use crate::{Error, PaneDetails, Server, quote};

impl Server {
    /// Like [`new_session`](Self::new_session), for a name as tmux showed it.
    pub fn recreate_session(&self, shown: &str, cwd: &str, variables: &[(String, &str)]) -> Result<PaneDetails, Error> {
        let pane = self.new_session(&unescape(shown), cwd, variables)?;
        if pane.session == shown {
            return Ok(pane);
        }
        let name = quote::literal(&unescape_twice_escaped_dollars(shown));
        self.run(&[&["rename-session", "-t", pane.session_id.as_str(), "--", &name]])?;
        self.pane(&pane.id)
    }

    /// Like [`set_window_name`](Self::set_window_name), for a name as tmux showed it.
    pub fn restore_window_name(&self, pane: &PaneDetails, shown: &str, named_by: NamedBy) -> Result<(), Error> {
        self.set_window_name(&pane.id, &unescape(shown), named_by)?;
        if shown.contains('$') && self.pane(&pane.id)?.window != shown {
            self.set_window_name(&pane.id, &unescape_twice_escaped_dollars(shown), named_by)?;
        }
        Ok(())
    }
}

/// tmux 3.4 escapes a `$` once more as it prints it.
fn unescape_twice_escaped_dollars(shown: &str) -> String {
    unescape(&shown.replace(r"\\$", r"\$"))
}

/// Undoes `vis(3)` with its C-style and octal escapes.
fn unescape(shown: &str) -> String {
    let mut name = Vec::new();
    let mut rest = shown.as_bytes();
    while !rest.is_empty() {
        let (byte, length) = match *rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'), 4)
            }
            [b'\\', letter, ..] => escaped_byte(letter).map_or((b'\\', 1), |byte| (byte, 2)),
            _ => (rest[0], 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8_lossy(&name).replace('\0', "")
}

fn escaped_byte(letter: u8) -> Option<u8> {
    let at = br"\$abtnvfr".iter().position(|&known| known == letter)?;
    Some(b"\\$\x07\x08\t\n\x0b\x0c\r"[at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shown_name_gives_the_name_that_was_typed() {
        assert_eq!(unescape(r"a\\b \$x é\t\033z \q \"), "a\\b $x é\t\x1bz \\q \\");
        assert_eq!(unescape_twice_escaped_dollars(r"a\\b \\$x"), r"a\b $x");
    }
}
