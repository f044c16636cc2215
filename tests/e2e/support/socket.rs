//! A client of the daemon's socket that shares no code with the real ones.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;

use serde_json::{Value, json};

use super::process::parse_json;
use super::wait::DEADLINE;

/// One connection. Get it from `Sandbox::connect`.
pub struct Socket {
    stream: BufReader<UnixStream>,
    /// Messages that arrived while another was awaited.
    passed_over: VecDeque<Value>,
    last_id: u64,
}

impl Socket {
    pub fn connect(path: &Path) -> io::Result<Self> {
        let stream = UnixStream::connect(path)?;
        stream.set_read_timeout(Some(DEADLINE))?;
        stream.set_write_timeout(Some(DEADLINE))?;
        Ok(Self { stream: BufReader::new(stream), passed_over: VecDeque::new(), last_id: 0 })
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap_or_else(|error| panic!("{method} failed: {error:#}"))
    }

    /// The `result` or the `error` of a request.
    #[track_caller]
    pub fn try_call(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.request(method, params);
        self.response(id)
    }

    /// Sends a request without awaiting it, and returns its id.
    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    #[track_caller]
    pub fn response(&mut self, id: u64) -> Result<Value, Value> {
        let mut response = self.take(|message| message["id"] == id && message.get("method").is_none());
        if response.get("error").is_some() { Err(response["error"].take()) } else { Ok(response["result"].take()) }
    }

    /// `instances.subscribe`; returns the snapshot.
    pub fn subscribe(&mut self) -> Value {
        self.call("instances.subscribe", json!({}))
    }

    /// The `params` of the next notification of that name.
    #[track_caller]
    pub fn notification(&mut self, method: &str) -> Value {
        self.take(|message| message["method"] == method)["params"].take()
    }

    /// Every updated row in turn, to the end of the first change with one that passes `last`.
    #[track_caller]
    pub fn updates_until(&mut self, last: impl Fn(&Value) -> bool) -> Vec<Value> {
        let mut rows = Vec::new();
        while !rows.iter().any(&last) {
            rows.extend_from_slice(self.notification("instances.changed")["updated"].as_array().unwrap());
        }
        rows
    }

    /// The `params` of each `instances.changed` that the daemon has sent by now, and that has not been taken.
    #[track_caller]
    pub fn changes_so_far(&mut self) -> Vec<Value> {
        // Whatever was sent before the answer to this is passed over, and so kept.
        self.call("hello", json!({}));
        let (changes, others): (VecDeque<_>, _) =
            self.passed_over.drain(..).partition(|message| message["method"] == "instances.changed");
        self.passed_over = others;
        changes.into_iter().map(|mut change| change["params"].take()).collect()
    }

    /// Every updated row of [`Socket::changes_so_far`], in turn.
    #[track_caller]
    pub fn updates_so_far(&mut self) -> Vec<Value> {
        self.changes_so_far().iter().flat_map(|change| change["updated"].as_array().unwrap().clone()).collect()
    }

    pub fn send(&mut self, message: &Value) {
        self.send_bytes(format!("{message}\n")).unwrap();
    }

    /// Adds no newline. Fails if the daemon has closed the connection.
    pub fn send_bytes(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.stream.get_mut().write_all(bytes.as_ref())
    }

    pub fn half_close(&self) {
        self.stream.get_ref().shutdown(Shutdown::Write).unwrap();
    }

    /// The next message of any kind, or none once the daemon has closed the connection.
    #[track_caller]
    pub fn receive(&mut self) -> Option<Value> {
        self.passed_over.pop_front().or_else(|| self.read())
    }

    #[track_caller]
    fn take(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.passed_over.iter().position(&wanted) {
                return self.passed_over.remove(index).unwrap();
            }
            let message = self.read().expect("the daemon closed the connection");
            self.passed_over.push_back(message);
        }
    }

    #[track_caller]
    fn read(&mut self) -> Option<Value> {
        let mut line = String::new();
        match self.stream.read_line(&mut line) {
            Ok(0) => None,
            Ok(_) => Some(parse_json(&line)),
            Err(error) if error.kind() == ErrorKind::ConnectionReset => None,
            Err(error) => panic!("no message from the daemon ({error}); passed over: {:?}", self.passed_over),
        }
    }
}
