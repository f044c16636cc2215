//! JSON as JavaScript writes it.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

/// Parses JSON, reading half a surrogate pair as U+FFFD.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(&replace_lone_surrogates(json))
}

/// Replaces each unpaired `\uD800`–`\uDFFF` escape by `\ufffd`.
///
/// JavaScript makes them whenever it cuts a string inside an emoji; Rust's strings cannot hold them.
pub fn replace_lone_surrogates(json: &[u8]) -> Cow<'_, [u8]> {
    let mut repaired = Cow::Borrowed(json);
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        at += match escaped_unit(json, at) {
            Some(0xD800..=0xDBFF) if matches!(escaped_unit(json, at + 6), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                repaired.to_mut()[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ => 2,
        };
    }
    repaired
}

fn escaped_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unpaired_surrogates_are_replaced() {
        for (json, text) in [
            (r#""a\ud83d""#, "a\u{fffd}"),
            (r#""\uDE00b""#, "\u{fffd}b"),
            (r#""\ud83d\ud83d\ude00""#, "\u{fffd}😀"),
            (r#""\\ud83d""#, r"\ud83d"),
            (r#""\u00e9\n""#, "é\n"),
        ] {
            assert_eq!(parse::<String>(json.as_bytes()).unwrap(), text);
        }
    }

    #[test]
    fn a_cut_escape_is_an_error() {
        for json in [r#""\"#, r#""\ud8"#, r#""\ud83d\u"#] {
            assert!(parse::<String>(json.as_bytes()).is_err());
        }
    }
}
