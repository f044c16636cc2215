//! ATM 0.2.7, fed as its own Pi extension feeds it.

use std::path::PathBuf;
use std::process::Command;

use crate::support::sandbox::REPOSITORY;
use crate::support::*;

pub struct Atm {
    sandbox: Sandbox,
    pub daemon: Process,
    agents: Vec<(Socket, Value)>,
}

impl Atm {
    /// Before any agent exists, for it scans the process table as it starts.
    pub fn start(sandbox: &Sandbox) -> Self {
        let daemon = sandbox.spawn(command(sandbox, "atmd").arg("start"));
        eventually("ATM", || Socket::connect(&sandbox.path("atm.sock")));
        Self { sandbox: sandbox.clone(), daemon, agents: Vec::new() }
    }

    pub fn add(&mut self, record: &Value) {
        let data = json!({"payload": {}, "session_id": record["id"], "pid": record["pid"], "tmux_pane": record["tmux"]["pane"]});
        self.agents.push((self.connect(record["id"].as_str().unwrap()), data));
        let agent = self.agents.len() - 1;
        let line = self.event_line(agent, "session_start");
        self.send(agent, &line);
    }

    pub fn event_line(&self, agent: usize, event: &str) -> String {
        let mut data = self.agents[agent].1.clone();
        data["event"] = event.into();
        line("pi_event", json!({"data": data}))
    }

    pub fn send(&mut self, agent: usize, line: &str) {
        self.agents[agent].0.send_bytes(line).unwrap();
    }

    pub fn subscribe(&self) -> Socket {
        let mut socket = self.connect("subscriber");
        socket.send_bytes(subscribe_line()).unwrap();
        while socket.receive().unwrap()["type"] != "session_list" {}
        socket
    }

    pub fn list(&self) -> Command {
        let mut list = command(&self.sandbox, "atm");
        list.args(["list", "-f", "json"]);
        list
    }

    pub fn socket(&self) -> PathBuf {
        self.sandbox.path("atm.sock")
    }

    fn connect(&self, name: &str) -> Socket {
        let mut socket = Socket::connect(&self.socket()).unwrap();
        socket.send_bytes(connect_line(name)).unwrap();
        assert_eq!(socket.receive().unwrap()["type"], "connected");
        socket
    }
}

pub fn connect_line(name: &str) -> String {
    line("connect", json!({"client_id": name}))
}

pub fn subscribe_line() -> String {
    line("subscribe", json!({}))
}

/// Pi's event, and the status that ATM makes of it.
pub fn event_and_status(is_working: bool) -> (&'static str, &'static str) {
    if is_working { ("agent_start", "working") } else { ("agent_end", "idle") }
}

fn command(sandbox: &Sandbox, program: &str) -> Command {
    let mut command = sandbox.command(PathBuf::from(REPOSITORY).join(".tools/atm/bin").join(program));
    command.env("ATM_SOCKET", sandbox.path("atm.sock"));
    command
}

fn line(kind: &str, mut body: Value) -> String {
    body["type"] = kind.into();
    body["protocol_version"] = json!({"major": 1, "minor": 0});
    format!("{body}\n")
}
