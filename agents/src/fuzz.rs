//! What has to hold for any session file. `scripts/fuzz` looks for files where it does not.

use std::sync::LazyLock;

use pictl_protocol::json;
use serde_json::Value;

use crate::pi::session_file::{Role, SessionFile, SessionLine};
use crate::sessions::{Hit, Query};

const VALID_LINES: &str = r#"
{"type":"session_info","name":"kept"}
{"type":"custom_message","details":{"id":"kept"}}
{"type":"message","message":{"role":"user","content":"Valid words"}}
"#;

/// Nothing in a session hides the valid lines after it, and a prompt reads as a JSON library reads it.
pub fn session(input: &[u8]) {
    static QUERY: LazyLock<Query> = LazyLock::new(|| Query::from_request(Some("valid WORDS")).unwrap().unwrap());
    let content = [input, VALID_LINES.as_bytes()].concat();
    let session = SessionFile::with_content(&content);

    let _ = session.header();
    session.last_label(0).unwrap();
    assert!(session.first_message(0).unwrap().is_some());
    assert_eq!(session.last_name(0).unwrap().as_deref(), Some("kept"));
    assert!(session.mail_ids(0).unwrap().contains(&"kept".into()));
    assert_eq!(session.last_messages(100).unwrap().pop().unwrap().text, "Valid words");
    assert!(matches!(session.search(&QUERY, &mut Vec::new()).unwrap(), Some(Hit::Said(_))));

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
