//! As much of HTTP and of streamed chat completions as Pi uses. One request a connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{Content, Reply, responses_api};

/// What Pi asked the model.
#[derive(Clone, Debug)]
pub struct Request {
    pub body: Value,
    /// Its lines before the body, in lower case.
    pub headers: Vec<String>,
}

impl Request {
    /// The text of each message with that role: `system`, `user`, `assistant` or `tool`.
    pub fn texts(&self, role: &str) -> Vec<String> {
        if self.is_for_responses_api() {
            return responses_api::texts(&self.body, role);
        }
        let messages = self.body["messages"].as_array().into_iter().flatten();
        messages.filter(|message| message["role"] == role).map(|message| text_of(&message["content"])).collect()
    }

    /// The latest user message.
    pub fn prompt(&self) -> String {
        if self.is_for_messages_api() {
            return super::messages_api::prompt(&self.body);
        }
        self.texts("user").pop().unwrap_or_default()
    }

    pub(super) fn is_for_messages_api(&self) -> bool {
        self.headers.first().is_some_and(|line| line.starts_with("post /v1/messages"))
    }

    pub(super) fn is_for_responses_api(&self) -> bool {
        self.headers.first().is_some_and(|line| line.starts_with("post /v1/responses"))
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        let tools = self.body["tools"].as_array().into_iter().flatten();
        tools.filter_map(|tool| tool["function"]["name"].as_str().or(tool["name"].as_str())).collect()
    }

    /// Side calls, such as a compaction's summary, offer no tools. Codex's may, and are told otherwise.
    pub fn is_agent_turn(&self) -> bool {
        let is_compaction = self.headers.iter().any(|line| line.contains(r#""request_kind":"compaction""#));
        !self.tools().is_empty() && !is_compaction && !responses_api::wants_title(&self.body)
    }

    /// The user's prompt, if this is the side call that asks for a label of it.
    pub fn task_to_label(&self) -> Option<String> {
        let prompt = self.prompt();
        if responses_api::wants_title(&self.body) {
            return prompt.split_once("User prompt:\n").map(|(_instruction, task)| task.into());
        }
        let (_instruction, task) = prompt.strip_suffix("</task>")?.split_once("<task>")?;
        (!self.is_agent_turn()).then(|| task.trim().to_owned())
    }
}

pub fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        text => text.as_str().unwrap_or_default().into(),
    }
}

pub fn read_request(stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let mut length = 0;
    let mut headers = Vec::new();
    for header in reader.by_ref().lines() {
        let header = header?.to_ascii_lowercase();
        if header.is_empty() {
            break;
        }
        if let Some(value) = header.strip_prefix("content-length:") {
            length = value.trim().parse().map_err(io::Error::other)?;
        }
        headers.push(header);
    }
    Ok(Request { body: serde_json::from_reader(reader.take(length))?, headers })
}

pub fn write_reply(stream: &mut TcpStream, reply: &Reply) -> io::Result<()> {
    let (delta, finish_reason) = match &reply.content {
        Content::Text(text) => (json!({"content": text}), if reply.is_cut_off { "length" } else { "stop" }),
        Content::Tools(calls) => (json!({"tool_calls": tool_calls(calls)}), "tool_calls"),
        Content::Failure { status, message } => return respond_with_failure(stream, *status, message),
    };
    let content = json!({"choices": [{"index": 0, "delta": delta}]});
    let end = json!({
        "choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": reply.input_tokens, "completion_tokens": reply.output_tokens},
    });
    respond(stream, 200, "text/event-stream", &format!("data: {content}\n\ndata: {end}\n\ndata: [DONE]\n\n"))
}

fn tool_calls(calls: &[(String, Value)]) -> Vec<Value> {
    let call = |(index, (name, arguments)): (usize, &(String, Value))| {
        let id = unique_id("call");
        json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": arguments.to_string()}})
    };
    calls.iter().enumerate().map(call).collect()
}

pub fn unique_id(prefix: &str) -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    format!("{prefix}_{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

pub fn respond_with_failure(stream: &mut TcpStream, status: u16, message: &str) -> io::Result<()> {
    respond(stream, status, "application/json", &json!({"error": {"message": message}}).to_string())
}

/// Each event is named by its `type`.
pub fn respond_with_events(stream: &mut TcpStream, events: &[Value]) -> io::Result<()> {
    let lines = events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()));
    respond(stream, 200, "text/event-stream", &lines.collect::<String>())
}

pub fn respond(stream: &mut TcpStream, status: u16, content_type: &str, body: &str) -> io::Result<()> {
    let headers = format!("Content-Type: {content_type}\r\nContent-Length: {}\r\nConnection: close", body.len());
    stream.write_all(format!("HTTP/1.1 {status} Scripted\r\n{headers}\r\n\r\n{body}").as_bytes())
}
