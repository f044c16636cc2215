//! As much of Anthropic's streamed messages as Claude Code uses.

use std::io;
use std::net::TcpStream;

use serde_json::{Value, json};

use super::wire::{respond, respond_with_events, unique_id};
use super::{Content, Reply};

/// The latest text that is the user's. Tool results and Claude Code's reminders come in the user's name too.
pub fn prompt(body: &Value) -> String {
    let from_user = body["messages"].as_array().into_iter().flatten().filter(|message| message["role"] == "user");
    let mut texts = from_user.flat_map(|message| match &message["content"] {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        text => Vec::from_iter(text.as_str()),
    });
    texts.rfind(|text| !text.starts_with("<system-reminder>")).unwrap_or_default().into()
}

pub fn write_reply(stream: &mut TcpStream, reply: &Reply) -> io::Result<()> {
    let (blocks, stop_reason) = match &reply.content {
        Content::Text(text) => {
            (vec![(json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}))], "end_turn")
        }
        Content::Tools(calls) => (calls.iter().map(tool_use).collect(), "tool_use"),
        Content::Failure { status, message } => {
            let error = json!({"type": "error", "error": {"type": "api_error", "message": message}});
            return respond(stream, *status, "application/json", &error.to_string());
        }
    };
    let usage = json!({"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens});
    let message = json!({"id": unique_id("msg"), "type": "message", "role": "assistant", "model": "m1", "content": [], "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, (start, delta)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    respond_with_events(stream, &events)
}

/// A block's start, and its content.
fn tool_use((name, arguments): &(String, Value)) -> (Value, Value) {
    let start = json!({"type": "tool_use", "id": unique_id("toolu"), "name": name, "input": {}});
    (start, json!({"type": "input_json_delta", "partial_json": arguments.to_string()}))
}
