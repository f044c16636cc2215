//! What has to hold for any session file, `config.toml` and filter. `scripts/fuzz` looks for input where it does not.

use std::path::Path;
use std::sync::LazyLock;

use pictl_protocol::config::Config;
use pictl_protocol::filter::Filter;
use pictl_protocol::instance::Instance;
use pictl_protocol::json;
use pictl_view::filter::{passes, rank};
use serde::Deserialize;
use serde_json::Value;

use crate::settings::edit;
use crate::sources::session_file::{Entry, Hit, Query, Role, SessionFile};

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
    assert_eq!(session.last_messages().unwrap().pop().unwrap().text, "Valid words");
    assert!(matches!(QUERY.search(&session, &mut Vec::new()).unwrap(), Some(Hit::Said(_))));

    let mut lines = content.split_inclusive(|&byte| byte == b'\n');
    let compare = |entry: Entry, said: String| {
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

/// Nothing after a line that turns naming off turns it on, and an edit changes its own setting and no other.
pub fn config(input: &[u8]) {
    let path = Path::new("config.toml");
    let text = String::from_utf8_lossy(input);
    let turned_off = format!("naming.enabled = false\n{text}");
    for earlier in [None, Some(&Config::default())] {
        assert!(!Config::parse_cautiously(path, &turned_off, earlier).0.naming.enabled, "{earlier:?}");
    }

    let edited = edit::with_number(path, &text, "sessions", "page", 17);
    match Config::parse(path, &text) {
        Ok(mut expected) => {
            expected.sessions.page = Some(17);
            assert_eq!(Config::parse(path, &edited.unwrap()).unwrap(), expected);
        }
        Err(_) => assert!(edited.is_err()),
    }
}

/// Any filter can be tried on a row, and lets it pass only if it has a rank.
pub fn filter(input: &[u8]) {
    let request = json::parse::<Value>(input).unwrap_or_default();
    let Ok(filter) = Filter::deserialize(&request["params"]["filter"]) else { return };
    let row = Instance { name: Some("Fix the Übersetzung 日本".into()), ..Instance::unknown("8ab62e89".into(), 7) };
    let is_ranked = filter.text.as_ref().is_none_or(|text| rank(&row, text).is_some());
    assert!(is_ranked || !passes(&row, &filter));
}

#[test]
fn the_samples_pass() {
    pictl_fuzz::replay("session", session);
    pictl_fuzz::replay("config", config);
    pictl_fuzz::replay("request", filter);
}
