//! What has to hold for any `config.toml` and any filter. `scripts/fuzz` looks for input where it does not.

use std::path::Path;

use pictl_protocol::config::Config;
use pictl_protocol::filter::Filter;
use pictl_protocol::instance::Instance;
use pictl_protocol::json;
use pictl_view::filter::{passes, rank};
use serde::Deserialize;
use serde_json::Value;

use crate::settings::edit;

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
    pictl_fuzz::replay("config", config);
    pictl_fuzz::replay("request", filter);
}
