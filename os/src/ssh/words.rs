//! What to show of all that a failing ssh has printed.

use pictl_protocol::text::sanitize;

/// The cause is seldom the very last line, which is often only "Connection closed".
const MAX_LINES: usize = 4;
const MAX_BYTES: usize = 400;

/// The end of `output`, as one line. `None` if it has no words.
pub fn last_words(output: &str) -> Option<String> {
    let lines = output.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric));
    let mut sentences = Vec::new();
    for line in lines.rev() {
        let sentence = sanitize(line.trim_end_matches('.'));
        // Each jump host after the one that failed repeats the same lines.
        if !sentences.contains(&sentence) {
            sentences.insert(0, sentence);
        }
        if sentences.len() == MAX_LINES {
            break;
        }
    }
    let words = sentences.join("; ");
    let start = words.ceil_char_boundary(words.len().saturating_sub(MAX_BYTES));
    (!words.is_empty()).then(|| words[start..].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_is_kept_as_one_printable_line() {
        assert_eq!(last_words("a\nb\n@@@@\nc.\r\n\nd\x07\ne.\n").unwrap(), "b; c; d\u{fffd}; e");
        assert!(last_words(&format!("{}\nrefused", "é".repeat(9000))).unwrap().ends_with("é; refused"));
        assert_eq!(last_words(&format!("denied\n{}", "lost\nclosed\n".repeat(3))).unwrap(), "denied; lost; closed");
        assert_eq!(last_words(" \n"), None);
    }
}
