//! Keeps people's text from becoming a command in a terminal or a shell.

use std::borrow::Cow;

/// One line that a terminal only prints: no escape sequence, line break or change of direction.
pub fn sanitize(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let replace = |c: char| match c {
        c if !is_unprintable(c) => c,
        c if c.is_whitespace() => ' ',
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(replace).collect()
}

/// Like [`sanitize`], but keeps line feeds and tabs.
pub fn sanitize_lines(text: &str) -> String {
    let keep_tabs = |line: &str| line.split('\t').map(sanitize).collect::<Vec<_>>().join("\t");
    let lines = text.split('\n').map(|line| keep_tabs(line.trim_end_matches('\r')));
    lines.collect::<Vec<_>>().join("\n")
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One word that sh, bash, zsh and fish all read back as `text`.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:@,+".contains(c);
    if !text.is_empty() && text.chars().all(plain) {
        return Cow::Borrowed(text);
    }
    let mut word = String::from("'");
    for c in text.chars() {
        match c {
            // fish reads both as escapes even between single quotes.
            '\'' | '\\' => word.extend(['\'', '\\', c, '\'']),
            _ => word.push(c),
        }
    }
    Cow::Owned(word + "'")
}

/// A command line that those shells split back into `argv`.
pub fn shell_line<S: AsRef<str>>(argv: &[S]) -> String {
    let words: Vec<_> = argv.iter().map(|arg| shell_word(arg.as_ref())).collect();
    words.join(" ")
}

/// Whether `word` is one of the names in `list`, which has spaces between them. A final `*` stands for any ending.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|name| name.strip_suffix('*').map_or(name == word, |start| word.starts_with(start)))
}

/// The start of `text`, with an ellipsis if there is more.
pub fn shortened(text: &str, max_chars: usize) -> String {
    match text.chars().nth(max_chars) {
        Some(_) => text.chars().take(max_chars - 1).chain(['…']).collect(),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_are_replaced() {
        assert_eq!(sanitize("a\x1b[2J\nb\u{202e}\u{9b}日本"), "a\u{fffd}[2J b\u{fffd}\u{fffd}日本");
        assert_eq!(sanitize_lines("a\tb\r\n\x07c\n"), "a\tb\n\u{fffd}c\n");
    }

    #[test]
    fn sh_reads_a_quoted_line_back() {
        let line = shell_line(&["printf", "[%s]", "", "it's", "$1:@2.%3", "a\\b\n`c`"]);
        let output = std::process::Command::new("sh").args(["-c", &line]).output().unwrap();
        assert_eq!(output.stdout, b"[][it's][$1:@2.%3][a\\b\n`c`]");
    }
}
