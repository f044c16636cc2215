//! What has to hold for any session file. `scripts/fuzz` looks for files where it does not.

use std::path::Path;
use std::sync::LazyLock;

use pictl_protocol::json;
use serde_json::Value;

use crate::pi::session_file::{Role, SessionFile, SessionLine};
use crate::sessions::lines::{FileReader, Lines};
use crate::sessions::{Hit, Query, Summary};
use crate::{claude, codex, opencode};

const VALID_LINES: &str = r#"
{"type":"session_info","name":"kept"}
{"type":"custom_message","details":{"id":"kept"}}
{"type":"message","message":{"role":"user","content":"Valid words"}}
"#;
const CLAUDES_PROMPT: &str = r#"{"type":"user","message":{"role":"user","content":"Valid words"}}"#;
const CODEXS_PROMPT: &str = r#"{"type":"event_msg","payload":{"type":"user_message","message":"Valid words"}}"#;

static QUERY: LazyLock<Query> = LazyLock::new(|| Query::from_request(Some("valid WORDS")).unwrap().unwrap());

/// Nothing in a session hides the valid lines after it, and a prompt reads as a JSON library reads it.
pub fn session(input: &[u8]) {
    of_pi(input);
    of_another(input, claude::sessions::READER, CLAUDES_PROMPT);
    of_another(input, codex::sessions::READER, CODEXS_PROMPT);
    of_opencode(input);
}

fn of_another(input: &[u8], reader: FileReader, prompt: &str) {
    let content = [input, b"\n", prompt.as_bytes()].concat();
    let lines = Lines { source: &&content[..], format: reader.format };

    let _ = (reader.header)(lines, Path::new("id.jsonl"));
    (reader.names)(lines, 0, &mut Summary::default()).unwrap();
    let _ = lines.first_message();
    assert_ends_with_valid_words(lines);
}

/// Each row is read by itself, and may be one that is not recognised.
fn of_opencode(input: &[u8]) {
    for row in input.split(|&byte| byte == b'\n') {
        let lines = Lines { source: &row, format: opencode::tables::MESSAGE_OF_2 };
        let of_parts = lines.find_in_opening(opencode::tables::format_of_parts).ok().flatten();
        for lines in [lines].into_iter().chain(of_parts.map(|format| Lines { format, ..lines })) {
            let _ = (lines.last_messages(100), lines.search(&QUERY, &mut Vec::new()));
        }
    }
}

fn assert_ends_with_valid_words(lines: Lines) {
    assert_eq!(lines.last_messages(100).unwrap().pop().unwrap().text, "Valid words");
    assert!(matches!(lines.search(&QUERY, &mut Vec::new()).unwrap(), Some(Hit::Said(_))));
}

fn of_pi(input: &[u8]) {
    let content = [input, VALID_LINES.as_bytes()].concat();
    let session = SessionFile::with_content(&content);

    let _ = session.header();
    session.last_label(0).unwrap();
    assert!(session.first_message(0).unwrap().is_some());
    assert_eq!(session.last_name(0).unwrap().as_deref(), Some("kept"));
    assert!(session.mail_ids(0).unwrap().contains(&"kept".into()));
    assert_ends_with_valid_words(session.lines());

    let mut lines = content.split_inclusive(|&byte| byte == b'\n');
    let compare = |entry: SessionLine, said: String| {
        if let Some(prompt) = plain_prompt(lines.next().unwrap()) {
            assert_eq!((entry.role, entry.whole, said), (Role::User, true, prompt));
        }
        None::<()>
    };
    session.find_entry(0, usize::MAX, compare).unwrap();
    assert_eq!(lines.next(), None);
}

/// The text of a line that has a prompt as Pi writes it, and no other key.
fn plain_prompt(line: &[u8]) -> Option<String> {
    let text = line.strip_prefix(br#"{"type":"message","message":{"role":"user","content":"#)?.strip_suffix(b"}}\n")?;
    json::parse::<Value>(text).ok()?.as_str().map(String::from)
}

#[test]
fn the_samples_pass() {
    pictl_fuzz::replay("session", session);
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(pictl_fuzz::seeded())]

    #[test]
    fn damage_to_another_agents_session_never_hides_a_valid_line_after_it(
        claudes in pictl_fuzz::damaged(include_str!("../../tests/fuzz/samples/session/claude.jsonl")),
        codexs in pictl_fuzz::damaged(include_str!("../../tests/fuzz/samples/session/codex.jsonl")),
        opencodes in pictl_fuzz::damaged(include_str!("../../tests/fuzz/samples/session/opencode.jsonl")),
    ) {
        of_another(&claudes, claude::sessions::READER, CLAUDES_PROMPT);
        of_another(&codexs, codex::sessions::READER, CODEXS_PROMPT);
        of_opencode(&opencodes);
    }
}
