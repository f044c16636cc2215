//! JSON-RPC on the user-only socket.

mod connection;
mod listener;
mod only_keys;
mod other_daemon;
mod params;
mod router;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub use connection::Connection;
use futures_util::{FutureExt, StreamExt};
pub use listener::Listener;
pub use only_keys::OnlyKeys;
pub use other_daemon::follow_daemon;
use pictl_os::socket;
use pictl_protocol::json::replace_lone_surrogates;
use pictl_protocol::rpc::{self, Error, ErrorKind, MAX_LINE_BYTES, Message};
use router::Task;
pub use router::{Call, Router};
use serde::de::IgnoredAny;
use serde_json::Value;
use tokio::net::UnixStream;
use tokio::net::unix::OwnedReadHalf;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::spawn_local;
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};

/// A connection is not read while this many of its requests are unanswered.
const MAX_IN_FLIGHT: usize = 256;
/// A report then takes one read.
const USUAL_LINE_BYTES: usize = 2048;

/// Serves one client, unless it is another user.
pub fn serve(stream: UnixStream, router: &Rc<Router>) {
    match socket::peer(&stream) {
        Ok(peer) if peer.is_our_user => {
            let (reader, writer) = stream.into_split();
            spawn_local(serve_connection(reader, Connection::new(writer, peer.pid), router.clone()));
        }
        peer => tracing::warn!(pid = peer.ok().and_then(|peer| peer.pid), "refused a client that is not this user"),
    }
}

async fn serve_connection(reader: OwnedReadHalf, connection: Rc<Connection>, router: Rc<Router>) {
    let in_flight = Arc::new(Semaphore::new(MAX_IN_FLIGHT));
    let mut lines =
        FramedRead::with_capacity(reader, LinesCodec::new_with_max_length(MAX_LINE_BYTES), USUAL_LINE_BYTES);
    let unreadable = loop {
        let Some(permit) = next_permit(&in_flight, lines.get_ref(), &connection).await else { break None };
        match lines.next().await {
            Some(Ok(line)) if line.trim().is_empty() => {}
            Some(Ok(line)) => receive(&line, &connection, &router, permit),
            Some(Err(error)) => break unreadable_line(&error),
            None => break None,
        }
        // A client that pipelines without end must not keep the thread from the others.
        tokio::task::yield_now().await;
    };
    let mut reader = lines.into_inner();

    if let Some(error) = unreadable {
        let send_error = async {
            connection.send(&rpc::failure(&Value::Null, &error)).await;
            connection.shut_down().await;
            // A client that is still writing would die of the closed socket before it read why.
            tokio::io::copy(&mut reader, &mut tokio::io::sink()).await
        };
        let _ = tokio::time::timeout(Duration::from_secs(2), send_error).await;
    } else {
        // After a half-close the client is still owed its answers and its subscriptions.
        tokio::select! {
            _ = in_flight.acquire_many(MAX_IN_FLIGHT as u32) => connection.shut_down().await,
            () = fully_closed(&reader) => {}
        }
    }
    connection.mark_closed();
}

/// If the client goes meanwhile, its reads end and give their permits back. What it has sent is then still read.
async fn next_permit(
    in_flight: &Arc<Semaphore>,
    reader: &OwnedReadHalf,
    connection: &Connection,
) -> Option<OwnedSemaphorePermit> {
    loop {
        tokio::select! {
            biased;
            permit = in_flight.clone().acquire_owned() => return permit.ok(),
            () = fully_closed(reader), if !connection.is_closed() => connection.mark_closed(),
        }
    }
}

fn unreadable_line(error: &LinesCodecError) -> Option<Error> {
    match error {
        LinesCodecError::MaxLineLengthExceeded => {
            Some(Error::new(ErrorKind::TooLarge, "a request is over the limit of 8 MiB; send less at once"))
        }
        LinesCodecError::Io(error) if error.kind() == std::io::ErrorKind::InvalidData => {
            Some(Error::new(ErrorKind::ParseError, "a request is not UTF-8"))
        }
        LinesCodecError::Io(_) => None,
    }
}

/// Ends when the client has closed both ways, which only an empty write tells from a half-close.
async fn fully_closed(reader: &OwnedReadHalf) {
    while rustix::io::write(reader.as_ref(), &[]) != Err(rustix::io::Errno::PIPE) {
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}

/// Handles one line: a request, a notification, or the answer to a request of ours.
fn receive(line: &str, connection: &Rc<Connection>, router: &Rc<Router>, permit: OwnedSemaphorePermit) {
    let json = replace_lone_surrogates(line.as_bytes());
    let message = match parse(&json) {
        Ok(message) => message,
        Err(error) => return begin(refuse(connection, Value::Null, error), permit),
    };
    match message {
        Message { jsonrpc: Some(version), id, method: Some(method), params, .. } if version == "2.0" => {
            begin(router.dispatch(&method, params, id, connection.clone()), permit);
        }
        Message { id: Some(Value::Number(id)), method: None, result: Some(result), error: None, .. } => {
            connection.answered(&id, Ok(result.to_owned()));
        }
        Message { id: Some(Value::Number(id)), method: None, error: Some(error), .. } => {
            connection.answered(&id, Err(error));
        }
        // An answer is never answered. The other side might answer that in turn, for ever.
        Message { method: None, error: Some(_), .. } | Message { method: None, result: Some(_), .. } => {}
        other => {
            let id = other.id.filter(|id| id.is_number() || id.is_string());
            begin(refuse(connection, id.unwrap_or_default(), not_a_request()), permit);
        }
    }
}

fn parse(json: &[u8]) -> Result<Message<'_>, Error> {
    match serde_json::from_slice(json) {
        // serde would take an array's elements for the members, in their order.
        Ok(_) if !json.trim_ascii_start().starts_with(b"{") => Err(not_a_request()),
        Ok(Message { id: Some(Value::Bool(_) | Value::Array(_) | Value::Object(_)), method: Some(_), .. }) => {
            Err(not_a_request())
        }
        Ok(message) => Ok(message),
        Err(_) => match serde_json::from_slice::<IgnoredAny>(json) {
            Ok(_) => Err(not_a_request()),
            Err(error) => Err(Error::new(ErrorKind::ParseError, format!("a request is not JSON: {error}"))),
        },
    }
}

/// Runs `task` up to its first wait at once, and the rest of it beside other tasks.
///
/// So a connection's requests begin in the order sent, and queue for any lock in that order,
/// whichever task the scheduler would have run first.
fn begin(mut task: Task, permit: OwnedSemaphorePermit) {
    if tokio::task::unconstrained(&mut task).now_or_never().is_none() {
        spawn_local(async move {
            task.await;
            drop(permit);
        });
    }
}

fn refuse(connection: &Rc<Connection>, id: Value, error: Error) -> Task {
    let connection = connection.clone();
    async move { connection.send(&rpc::failure(&id, &error)).await }.boxed_local()
}

fn not_a_request() -> Error {
    let example = r#"{"jsonrpc":"2.0","id":1,"method":"hello"}"#;
    Error::new(ErrorKind::InvalidRequest, format!("not a request; send one object a line, such as {example}"))
}
