//! Reads one line of a session file as a stream. A JSON library would hold a 50 MB string whole.

use std::io::{self, BufRead};

use pictl_protocol::json;

/// What was said is passed on in pieces of about this size.
const PIECE_BYTES: usize = 32 * 1024;
/// The deepest that a wanted value lies: `message.content[].text`.
const DEPTH: usize = 4;
const WORD_BYTES: usize = 16;

/// The type of the `custom` entry in which the extension keeps a generated label.
pub const LABEL_TYPE: &str = "pictl.label";
/// The type of the one in which it keeps what was typed, where Pi expanded the first prompt.
const REQUEST_TYPE: &str = "pictl.request";

/// What is known of a line besides its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SessionLine {
    pub role: Role,
    pub has_image: bool,
    /// The model reached its output limit in this message.
    pub is_cut_off: bool,
    /// The line is a `!command` that the user ran.
    pub is_users_command: bool,
    /// False for a line that was cut off, or is not JSON.
    pub whole: bool,
    pub id: Option<EntryId>,
    /// The entry that it follows. In a session with branches, that need not be the line before it.
    pub parent: Option<EntryId>,
}

/// The start of an id, padded with zeros. Pi's own have eight characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryId([u8; WORD_BYTES]);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
    /// A `session_info` entry.
    Name,
    /// A generated label.
    Label,
    /// What was typed to make the next prompt.
    Request,
    #[default]
    Other,
}

/// The JSON keys that lead to a wanted value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    Type,
    CustomType,
    Data,
    Id,
    ParentId,
    Message,
    Role,
    Content,
    Text,
    StopReason,
    Other,
    /// Inside an array.
    Item,
}

/// Reads to the end of the line, and gives `on_said` the text of a message. `None` at the end of the file.
///
/// If `content` stands before `role`, a message that turns out to be a tool's is given too.
pub fn read(input: &mut impl BufRead, mut on_said: impl FnMut(&str)) -> io::Result<Option<SessionLine>> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut entry = SessionLine::default();
    // The key at each level of nesting, down to where the reader is.
    let mut path = [Key::Other; DEPTH];
    let mut depth = 0_usize;
    let mut expects_key = false;
    let mut has_said = false;
    while let Some(byte) = next_in_line(input)? {
        match byte {
            b'{' | b'[' => {
                expects_key = byte == b'{';
                if let Some(level) = path.get_mut(depth) {
                    *level = if expects_key { Key::Other } else { Key::Item };
                }
                depth += 1;
                entry.whole = false;
            }
            b'}' | b']' => {
                entry.whole = depth == 1;
                depth = depth.saturating_sub(1);
            }
            b',' => expects_key = path.get(depth.wrapping_sub(1)).is_some_and(|level| *level != Key::Item),
            b':' => expects_key = false,
            b'"' => match path.get(..depth).unwrap_or_default() {
                [_, ..] if expects_key => path[depth - 1] = key(&word(input)?),
                [Key::Type] if word(input)? == b"session_info" => entry.role = Role::Name,
                [Key::Type] => {}
                [Key::CustomType] => entry.role = custom_role(&word(input)?),
                [Key::Data] if entry.role == Role::Request => text(input, &mut on_said)?,
                [Key::Id] => entry.id = Some(entry_id(input)?),
                [Key::ParentId] => entry.parent = Some(entry_id(input)?),
                [Key::Message, Key::Role] => match &word(input)?[..] {
                    b"user" => entry.role = Role::User,
                    b"assistant" => entry.role = Role::Assistant,
                    other => {
                        entry.is_users_command = other == b"bashExecution";
                        break;
                    }
                },
                [Key::Message, Key::StopReason] => entry.is_cut_off = word(input)? == b"length",
                [Key::Message, Key::Content, Key::Item, Key::Type] => entry.has_image |= word(input)? == b"image",
                [Key::Message, Key::Content] | [Key::Message, Key::Content, Key::Item, Key::Text] => {
                    if has_said {
                        on_said("\n");
                    }
                    has_said = true;
                    text(input, &mut on_said)?;
                }
                _ => string(input, |_| ())?,
            },
            _ => {}
        }
    }
    input.skip_until(b'\n')?;
    Ok(Some(entry))
}

fn custom_role(custom_type: &[u8]) -> Role {
    match str::from_utf8(custom_type) {
        Ok(LABEL_TYPE) => Role::Label,
        Ok(REQUEST_TYPE) => Role::Request,
        _ => Role::Other,
    }
}

fn key(name: &[u8]) -> Key {
    match name {
        b"type" => Key::Type,
        b"customType" => Key::CustomType,
        b"data" => Key::Data,
        b"id" => Key::Id,
        b"parentId" => Key::ParentId,
        b"message" => Key::Message,
        b"role" => Key::Role,
        b"content" => Key::Content,
        b"text" => Key::Text,
        b"stopReason" => Key::StopReason,
        _ => Key::Other,
    }
}

/// Never takes the line feed.
fn next_in_line(input: &mut impl BufRead) -> io::Result<Option<u8>> {
    let byte = input.fill_buf()?.first().copied().filter(|&byte| byte != b'\n');
    input.consume(byte.is_some().into());
    Ok(byte)
}

/// Reads to the closing quote, and passes on the bytes before it: plain runs, and each escape whole.
fn string(input: &mut impl BufRead, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    loop {
        let buffer = input.fill_buf()?;
        let plain = memchr::memchr3(b'"', b'\\', b'\n', buffer).unwrap_or(buffer.len());
        if plain > 0 {
            take(&buffer[..plain]);
            input.consume(plain);
        } else if next_in_line(input)? == Some(b'\\') {
            // An escape is two bytes long, or six for `\uXXXX`.
            let mut escape = [b'\\'; 6];
            let mut length = 1;
            while length < if escape[1] == b'u' { 6 } else { 2 } {
                let Some(byte) = next_in_line(input)? else { return Ok(()) };
                escape[length] = byte;
                length += 1;
            }
            take(&escape[..length]);
        } else {
            return Ok(());
        }
    }
}

/// The start of a string that is only to be compared.
fn word(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut word = Vec::new();
    string(input, |bytes| word.extend(bytes.iter().take(WORD_BYTES - word.len())))?;
    Ok(word)
}

fn entry_id(input: &mut impl BufRead) -> io::Result<EntryId> {
    let word = word(input)?;
    let mut id = [0; WORD_BYTES];
    id[..word.len()].copy_from_slice(&word);
    Ok(EntryId(id))
}

/// Decodes a string of any length, and passes it on in pieces.
fn text(input: &mut impl BufRead, on_said: &mut impl FnMut(&str)) -> io::Result<()> {
    let mut decode = |raw: &[u8]| {
        let quoted = format!("\"{}\"", String::from_utf8_lossy(raw));
        on_said(&json::parse::<String>(quoted.as_bytes()).unwrap_or_default());
    };
    let mut raw = Vec::new();
    string(input, |mut bytes| {
        // A piece never ends inside a character, or between the halves of a surrogate pair.
        let is_low_half = matches!(bytes, [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..]);
        let boundary = bytes.iter().position(|byte| byte & 0xc0 != 0x80).filter(|_| !is_low_half);
        // Text that is not UTF-8 may have no boundary, and must not be held without limit.
        let boundary = boundary.or((raw.len() > 2 * PIECE_BYTES).then_some(0));
        if raw.len() > PIECE_BYTES
            && let Some(at) = boundary
        {
            raw.extend(&bytes[..at]);
            decode(&raw);
            raw.clear();
            bytes = &bytes[at..];
        }
        raw.extend(bytes);
    })?;
    decode(&raw);
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use pictl_fuzz::seeded;

    fn read_all(bytes: &[u8]) -> Vec<(SessionLine, String)> {
        let mut input = BufReader::with_capacity(7, bytes);
        let next = || {
            let mut said = String::new();
            read(&mut input, |piece| said += piece).unwrap().map(|entry| (entry, said))
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn only_what_was_said_is_passed_on() {
        let content = json!([
            {"type": "thinking", "thinking": "hm"},
            {"type": "text", "text": "a\"b"},
            {"type": "toolCall", "arguments": {"text": "no", "message": {"content": "no"}}},
            {"type": "image", "data": "AAAA"},
            {"text": "c", "type": "text"},
        ]);
        let line = json!({"type": "message", "message": {"role": "assistant", "content": content}});
        let entry = SessionLine { role: Role::Assistant, has_image: true, whole: true, ..SessionLine::default() };
        assert_eq!(read_all(format!("{line:#}").replace('\n', "").as_bytes()), [(entry, "a\"b\nc".into())]);
    }

    #[test]
    fn a_cut_line_does_not_swallow_the_next() {
        let lines = b"{\"message\":{\"role\":\"user\",\"content\":\"cut \\u00\n{\"type\":\"session_info\"}\r\n";
        let read: Vec<_> = read_all(lines).into_iter().map(|(entry, _)| (entry.role, entry.whole)).collect();
        assert_eq!(read, [(Role::User, false), (Role::Name, true)]);
    }

    #[test]
    fn a_long_text_is_not_cut_inside_a_character() {
        for unit in ["日", r"\ud83d\ude00"] {
            let line = format!(r#"{{"message":{{"role":"user","content":"x{}"}}}}"#, unit.repeat(30_000));
            let said = &read_all(line.as_bytes())[0].1;
            assert_eq!((said.chars().count(), said.contains('\u{fffd}')), (30_001, false));
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_text_comes_back(text in any::<String>(), controls in "[\\x00-\\x1f\"\\\\]*") {
            let text = text + &controls;
            let line = json!({"message": {"role": "user", "content": text}}).to_string();
            prop_assert_eq!(&read_all(line.as_bytes())[0].1, &text);
        }

        #[test]
        fn any_bytes_give_one_entry_a_line(lines in prop::collection::vec(r#"(["\\{}\[\]:,u]|"message"|"content"|é)+"#, 1..5)) {
            prop_assert_eq!(read_all(lines.join("\n").as_bytes()).len(), lines.len());
        }
    }
}
