//! Feeds damaged sessions to the reader. `PROPTEST_CASES` makes it longer.

use pictl_fuzz::{damaged, seeded};
use proptest::prelude::*;

use super::SessionFile;
use crate::sessions::Query;

const SESSION: &str = include_str!("../../../../tests/fixtures/v1/profiles/work/transcripts/3f2a9c11.jsonl");

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_to_a_session_never_hides_a_valid_line_after_it(bytes in damaged(SESSION)) {
        let valid = "\n{\"type\":\"message\",\"message\":{\"role\":\"user\",\"content\":\"valid\"},\"n\":7}\n";
        let session = SessionFile::with_content([&bytes, valid.as_bytes()].concat());

        let _ = session.header();
        prop_assert!(session.first_message(0).unwrap().is_some());
        prop_assert_eq!(&session.lines().last_messages(100).unwrap().pop().unwrap().text, "valid");
        for text in ["zebra", "VALID"] {
            let hit = session.search(&Query::new(text).unwrap(), &mut Vec::new()).unwrap();
            prop_assert!(hit.is_some() || text == "zebra");
        }
        let number = |line: serde_json::Value| line["n"].as_u64();
        prop_assert_eq!(session.lines().last_line(0, "\"message\"", 4096, number).unwrap(), Some(7));
    }
}
