//! As much of OpenAI's streamed responses as Codex uses.
//!
//! A tool's name is `NAMESPACE.NAME` if it has a namespace. One that takes free text, as `apply_patch` does, is
//! called with a JSON string.

use std::io;
use std::net::TcpStream;

use serde_json::{Value, json};

use super::wire::{respond_with_events, respond_with_failure, text_of, unique_id};
use super::{Content, Reply};

/// How the texts start that Codex itself adds in the user's name.
const INJECTED: [&str; 6] = [
    "<environment_context>",
    "# AGENTS.md instructions",
    "<turn_aborted>",
    "<subagent_notification>",
    "<user_shell_command>",
    "<skill>",
];

/// As [`super::Request::texts`], without what Codex has added in the user's name.
pub fn texts(body: &Value, role: &str) -> Vec<String> {
    let items = body["input"].as_array().into_iter().flatten();
    if role == "tool" {
        return items.filter_map(|item| item.get("output")).map(text_of).collect();
    }
    let role = if role == "system" { "developer" } else { role };
    let texts = items.filter(|item| item["role"] == role).map(|item| text_of(&item["content"]));
    texts.filter(|text| !INJECTED.iter().any(|start| text.starts_with(start))).collect()
}

/// Whether this is the side call for a conversation's title, whose answer must be JSON.
pub fn wants_title(body: &Value) -> bool {
    body["text"]["format"]["schema"]["required"] == json!(["title"])
}

pub fn write_reply(stream: &mut TcpStream, body: &Value, reply: &Reply) -> io::Result<()> {
    let id = unique_id("resp");
    let mut events = vec![json!({"type": "response.created", "response": {"id": id}})];
    match &reply.content {
        Content::Text(title) if wants_title(body) => events.extend(message(&json!({"title": title}).to_string())),
        Content::Text(text) => events.extend(message(text)),
        Content::Tools(calls) => events.extend(calls.iter().map(tool_call)),
        Content::Failure { status, message } => return respond_with_failure(stream, *status, message),
    }
    let (input, output) = (reply.input_tokens, reply.output_tokens);
    let usage = json!({"input_tokens": input, "output_tokens": output, "total_tokens": input + output});
    events.push(json!({"type": "response.completed", "response": {"id": id, "usage": usage}}));
    respond_with_events(stream, &events)
}

fn message(text: &str) -> [Value; 3] {
    let id = unique_id("msg");
    let item = |text| json!({"type": "message", "role": "assistant", "id": id, "content": [{"type": "output_text", "text": text}]});
    [
        json!({"type": "response.output_item.added", "item": item("")}),
        json!({"type": "response.output_text.delta", "item_id": id, "delta": text}),
        json!({"type": "response.output_item.done", "item": item(text)}),
    ]
}

fn tool_call((name, arguments): &(String, Value)) -> Value {
    let mut item = match arguments {
        Value::String(text) => json!({"type": "custom_tool_call", "input": text}),
        _ => json!({"type": "function_call", "arguments": arguments.to_string()}),
    };
    item["call_id"] = unique_id("call").into();
    item["name"] = name.as_str().into();
    if let Some((namespace, name)) = name.split_once('.') {
        (item["namespace"], item["name"]) = (namespace.into(), name.into());
    }
    json!({"type": "response.output_item.done", "item": item})
}
