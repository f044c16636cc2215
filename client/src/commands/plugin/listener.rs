//! Finds the terminal that an agent's shared server knows only by a port.

use pictl_agents::Agent;
use pictl_os::port;
use pictl_os::process::{self, Table};
use serde_json::{Value, json};

/// The keys by which a record names that process, or null. Another program may have been given the port since.
pub fn on_port(agent: Agent, port: u16) -> anyhow::Result<Value> {
    let table = Table::read()?;
    let agents = table.all().filter(|found| Agent::running(found.program) == Some(agent));
    let suspects =
        Vec::from_iter(agents.map(|found| found.pid).filter(|&pid| process::is_ours(pid) && !process::is_fork(pid)));
    let listeners = if suspects.is_empty() { Vec::new() } else { port::listeners_among(&suspects, port)? };
    let [pid] = listeners[..] else { return Ok(Value::Null) };
    let birth = table.get(pid).map(|listener| listener.birth);
    // Only Linux has the second.
    Ok(json!({"pid": pid, "start_ticks": process::boot_id().and(birth)}))
}
