//! A connection on which this daemon is the client of another machine's.
//!
//! Nothing that comes over it is ever answered. So the other machine can ask nothing of this one,
//! and two daemons cannot answer each other's errors for ever.

use std::rc::Rc;

use futures_util::StreamExt;
use pictl_protocol::rpc::{MAX_LINE_BYTES, Message};
use serde_json::Value;
use tokio::net::UnixStream;
use tokio::task::spawn_local;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};
use tokio_util::io::InspectReader;

use super::{Connection, Router};

/// How every line of every release's daemon begins.
const MESSAGE_START: &str = r#"{"jsonrpc":"#;

/// Gives notifications to `router`. Text that is no message, such as a shell's greeting, goes to `on_text`.
pub fn follow_daemon(stream: UnixStream, router: Router, on_text: impl Fn(&str) + 'static) -> Rc<Connection> {
    let router = Rc::new(router);
    let (reader, writer) = stream.into_split();
    let connection = Connection::new(writer, None);
    let receiver = connection.clone();
    let watcher = connection.clone();
    // Whole lines are no sign of life, since a shell's start-up may leave something that prints them.
    let reader = InspectReader::new(reader, move |bytes: &[u8]| {
        if !bytes.contains(&b'\n') {
            watcher.line_grew.notify_waiters();
        }
    });
    let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_LINE_BYTES);
    let mut lines = FramedRead::new(reader, codec);
    spawn_local(async move {
        while let Some(Ok(line)) = lines.next().await {
            let line = String::from_utf8_lossy(&line);
            match find_message(&line) {
                Some(message) => receive(message, &receiver, &router).await,
                None => on_text(&line),
            }
            // A host that prints without end must not keep the thread from the others.
            tokio::task::yield_now().await;
        }
        receiver.mark_closed();
    });
    connection
}

/// Text that lacks a line feed ends up in front of the next message.
fn find_message(line: &str) -> Option<Message<'_>> {
    let parse = |json| serde_json::from_str::<Message>(json).ok().filter(|message| message.jsonrpc.is_some());
    parse(line).or_else(|| parse(&line[line.find(MESSAGE_START)?..]))
}

async fn receive(message: Message<'_>, connection: &Rc<Connection>, router: &Rc<Router>) {
    match message {
        Message { id: None, method: Some(method), params, .. } => {
            router.dispatch(&method, params, None, connection.clone()).await;
        }
        Message { id: Some(Value::Number(id)), result: Some(result), error: None, .. } => {
            connection.answered(&id, Ok(result.to_owned()));
        }
        Message { id: Some(Value::Number(id)), error: Some(error), .. } => connection.answered(&id, Err(error)),
        _ => {}
    }
}
