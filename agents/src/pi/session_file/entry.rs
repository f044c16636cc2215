//! What one line of Pi's says.

use std::io;

use crate::sessions::lines::{Format, Json, Role, SessionLine};

/// The type of the `custom` entry in which the extension keeps a generated label.
pub const LABEL_TYPE: &str = "pictl.label";
/// The type of the one in which it keeps what was typed, where Pi expanded the first prompt.
const REQUEST_TYPE: &str = "pictl.request";

pub const FORMAT: Format = Format { read_line, marks: &[] };

/// If `content` stands before `role`, a message that turns out to be a tool's is passed on too.
fn read_line(json: &mut Json) -> io::Result<SessionLine> {
    let mut entry = SessionLine::default();
    while let Some(keys) = json.next_value()? {
        match &*keys {
            b".type" if &*json.word()? == b"session_info" => entry.role = Role::Name,
            b".customType" => entry.role = custom_role(&json.word()?),
            b".data" if entry.role == Role::Request => json.say()?,
            b".id" => entry.id = Some(json.word()?),
            b".parentId" => entry.parent = Some(json.word()?),
            b".message.role" => match &*json.word()? {
                b"user" => entry.role = Role::User,
                b"assistant" => entry.role = Role::Assistant,
                other => {
                    entry.is_users_command = other == b"bashExecution";
                    break;
                }
            },
            b".message.stopReason" => entry.is_cut_off = &*json.word()? == b"length",
            b".message.content[].type" => entry.has_image |= &*json.word()? == b"image",
            b".message.content" | b".message.content[].text" => json.say()?,
            _ => {}
        }
    }
    Ok(entry)
}

fn custom_role(custom_type: &[u8]) -> Role {
    match str::from_utf8(custom_type) {
        Ok(LABEL_TYPE) => Role::Label,
        Ok(REQUEST_TYPE) => Role::Request,
        _ => Role::Other,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::sessions::lines::{Pace, Reader};
    use pictl_fuzz::seeded;

    fn read_all(bytes: &[u8]) -> Vec<(SessionLine, String)> {
        let mut buffer = [0; 7];
        let mut input = Reader::new(&bytes, 0, &mut buffer);
        let next = || {
            let mut said = String::new();
            FORMAT.read(&mut input, Pace::Whole, &mut |piece| said += piece).unwrap().map(|entry| (entry, said))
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
