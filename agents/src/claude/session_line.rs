//! What one line of Claude Code's says. Much that it calls the user's is its own.

use std::io;

use pictl_protocol::text::is_among;

use crate::sessions::lines::{Format, Json, Role, SessionLine};

pub const FORMAT: Format = Format { read_line, marks: &[r#""type":"user","message":{"role":"user","content":"#] };

/// The tags around commands, their output, and what is added for the model.
const WRAPPERS: &str = "command-* local-command-* bash-* ide_* system-reminder task-notification teammate-message \
    user-prompt-submit-hook user-memory-input";

fn read_line(json: &mut Json) -> io::Result<SessionLine> {
    let mut line = SessionLine::default();
    let (mut is_models, mut is_added) = (false, false);
    while let Some(keys) = json.next_value()? {
        match &*keys {
            b".type" => match &*json.word()? {
                b"user" => line.role = Role::User,
                b"assistant" => line.role = Role::Assistant,
                b"custom-title" => line.role = Role::Name,
                b"ai-title" => line.role = Role::Label,
                b"attachment" | b"last-prompt" => {}
                _ => json.hurry(),
            },
            b".lastPrompt" if !json.word()?.starts_with(b"/") => line.role = Role::Echo,
            b".uuid" => line.id = Some(json.word()?),
            b".parentUuid" => line.parent = Some(json.word()?),
            // A prompt that is sent during a turn is only in an attachment.
            b".attachment.type" => match &*json.word()? {
                b"queued_command" => line.role = Role::User,
                _ => json.hurry(),
            },
            b".message.role" => is_models = &*json.word()? == b"assistant",
            b".message.content[].type" => match &*json.word()? {
                b"image" => line.has_image = true,
                b"tool_result" => json.hurry(),
                _ => {}
            },
            b".message.content" | b".message.content[].text" if is_models => json.say()?,
            b".message.content" | b".message.content[].text" | b".attachment.prompt" | b".attachment.prompt[].text" => {
                json.say_unwrapped(unwrap)?
            }
            b".origin.kind" | b".attachment.origin.kind" => is_added |= !matches!(&*json.word()?, b"human" | b"plugin"),
            b".attachment.commandMode" => is_added |= &*json.word()? != b"prompt",
            b".message.model" => is_added |= &*json.word()? == b"<synthetic>",
            b".isMeta" | b".attachment.isMeta" | b".isCompactSummary" | b".isSidechain" => is_added = true,
            _ => {}
        }
    }
    Ok(if is_added { SessionLine { role: Role::Other, ..line } } else { line })
}

/// What the person typed of a text that is not all theirs. A command counts only if it is a prompt.
fn unwrap(text: &str) -> Option<String> {
    if text.starts_with("[Request interrupted by user") {
        return Some(String::new());
    }
    let tag = text.trim_start().strip_prefix('<')?.split(['>', ' ']).next().filter(|tag| is_among(tag, WRAPPERS))?;
    let inside = |name: &str| text.split_once(&format!("<{name}>"))?.1.split(&format!("</{name}>")).next();
    Some(match (tag, inside("command-name")) {
        ("command-message", Some(name)) => format!("{name} {}", inside("command-args").unwrap_or_default()),
        _ => String::new(),
    })
}
