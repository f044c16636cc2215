//! The part of a record that is fixed for the life of a process.

use std::fs;

use pictl_agents::{Agent, reach};
use pictl_os::live_records;
use pictl_os::process::{self, Process};
use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::record::{self, PaneClaim};
use pictl_protocol::restore::{HANDOVER_VARIABLE, Handover};
use pictl_protocol::status::{Reason, Status};
use pictl_protocol::time::Timestamp;
use pictl_tmux::environment::Enclosing;
use serde_json::{Value, json};

pub fn identify(home: &Home, agent: &Process, kind: Agent) -> Value {
    let boot_id = process::boot_id();
    let tmux = Enclosing::from_env()
        .and_then(|tmux| Some(PaneClaim { pane: tmux.pane?, socket: tmux.socket, server_pid: Some(tmux.server_pid) }));
    // An agent loads its plugin again after an upgrade, and its row must stay the same row.
    let earlier = live_records::of_process(home, agent.pid);
    let earlier = earlier.as_ref();
    let handover = std::env::var(HANDOVER_VARIABLE).ok().and_then(|text| serde_json::from_str::<Handover>(&text).ok());
    let launch = earlier.and_then(|record| record.launch.as_ref()).or_else(|| handover.as_ref()?.launch.as_ref());
    let record = json!({
        "v": record::VERSION,
        "id": earlier.map_or_else(InstanceId::random, |record| record.id.clone()),
        "rev": earlier.map(|record| record.rev).unwrap_or_default(),
        "last_run": earlier.map(|record| record.last_run),
        "spent": earlier.and_then(|record| record.spent),
        "launch": launch,
        "pid": agent.pid,
        // After `exec claude`, the process has the shell's start time. A plugin that knows the agent's own puts that here.
        "started_at": earlier.map_or_else(Timestamp::now, |record| record.started_at),
        "status": Status::Unknown,
        "reason": Reason::Starting,
        "cwd": process::cwd(agent.pid).unwrap_or_default().to_string_lossy(),
        "tmux": tmux,
        // Only Linux has these.
        "start_ticks": boot_id.is_some().then_some(agent.birth),
        "pid_ns": boot_id.as_ref().and_then(|_| fs::read_link("/proc/self/ns/pid").ok()),
        "boot_id": boot_id,
    });
    json!({"home": home.root().to_string_lossy(), "record": record, "handover": handover, "reach": reach::of(agent, kind)})
}
