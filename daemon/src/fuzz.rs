//! Feeds damaged input to each parser that was written here. `PROPTEST_CASES` makes it longer.

use std::io::Write;

use pictl_protocol::record::Record;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::seeded;
use crate::sources::session_file::{Query, SessionFile};

const PIECES: [&[u8]; 16] = [
    b"\"",
    b"\\",
    b"\\ud83d",
    b"\\u00",
    b"\n",
    b"\t",
    b"\0",
    b"\xff",
    b"\xe6\x97",
    b"{",
    b"]",
    b"null",
    b"-1",
    b"1e999",
    b"18446744073709551616",
    b"[[[[[[",
];

/// `sample` with a few parts cut, repeated, or replaced by what parsers tend to trip on.
pub fn damaged(sample: impl Into<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let sample = sample.into();
    prop::collection::vec((any::<Index>(), 0..24_usize, 0..PIECES.len() + 4), 0..6).prop_map(move |edits| {
        let mut bytes = sample.clone();
        for (at, length, kind) in edits {
            let start = at.index(bytes.len() + 1);
            let span = start..bytes.len().min(start + length);
            let with =
                PIECES.get(kind).map_or_else(|| bytes[span.clone()].repeat(kind % 2 * 3), |piece| piece.to_vec());
            bytes.splice(span, with);
        }
        bytes
    })
}

const RECORD: &str = include_str!("../../tests/fixtures/v1/record.json");
const SESSION: &str = include_str!("../../tests/fixtures/v1/profiles/work/transcripts/3f2a9c11.jsonl");

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_record_that_is_accepted_can_be_sent(bytes in damaged(RECORD)) {
        if let Ok(record) = Record::parse(&bytes) {
            prop_assert!(serde_json::to_vec(&record).is_ok());
        }
    }

    #[test]
    fn damage_to_a_session_never_hides_a_sound_line_after_it(bytes in damaged(SESSION)) {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let sound = "\n{\"type\":\"message\",\"message\":{\"role\":\"user\",\"content\":\"sound\"},\"n\":7}\n";
        file.write_all(&[&bytes, sound.as_bytes()].concat()).unwrap();
        let session = SessionFile::open(file.path()).unwrap();

        let _ = session.header();
        prop_assert!(session.first_message(0).unwrap().is_some());
        for text in ["zebra", "SOUND"] {
            let hit = Query::new(text).unwrap().search(&session, &mut Vec::new()).unwrap();
            prop_assert!(hit.is_some() || text == "zebra");
        }
        let number = |line: serde_json::Value| line["n"].as_u64();
        prop_assert_eq!(session.last_line(0, "\"message\"", 4096, number).unwrap(), Some(7));
    }
}
