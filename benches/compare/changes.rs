//! How long a Pi's change of status takes to reach a subscriber.

use std::fs::{self, File};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::atm::{self, Atm};
use crate::fake_pis::{FakePis, report_line};
use crate::measure::{Samples, ms_since};
use crate::support::*;

const ROUNDS: usize = 600;
/// Long enough for both daemons to have gone back to sleep.
const PAUSE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Delays {
    pub by_report: Samples,
    pub by_file: Samples,
    pub atm: Samples,
}

pub struct Subscribers {
    pub ours: Socket,
    pub atm: Socket,
}

pub fn measure(sandbox: &Sandbox, pis: &mut FakePis, atm: &mut Atm, subscribers: &mut Subscribers) -> Delays {
    let mut delays = Delays::default();
    for round in 0..ROUNDS {
        let agent = round / 2 % pis.records.len();
        let record = &mut pis.records[agent];
        toggle_status(record);
        delays.by_report.0.push(by_report(record, &mut pis.links[agent], &mut subscribers.ours));
        toggle_status(record);
        delays.by_file.0.push(by_file(sandbox, record, &mut subscribers.ours));
        delays.atm.0.push(by_atm_event(atm, agent, record, round % 2 == 0, &mut subscribers.atm));
    }
    delays
}

/// The same for reports alone, with a subscriber in Python. Returns pictl's times and ATM's.
pub fn measure_in_python(sandbox: &Sandbox, pis: &mut FakePis, atm: &Atm, subscription: &Value) -> [Samples; 2] {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        let agent = round / 2 % pis.records.len();
        let record = &mut pis.records[agent];
        toggle_status(record);
        ours.push(json!({"line": report_line(record), "status": record["status"]}));
        let (event, status) = atm::event_and_status(round % 2 == 0);
        theirs.push(json!({"line": atm.event_line(agent, event), "status": status}));
    }
    let subscribe = json!({"jsonrpc": "2.0", "id": 1, "method": "instances.subscribe", "params": subscription});
    let daemons = json!([
        {"socket": sandbox.socket_path(), "writer": [], "subscriber": [format!("{subscribe}\n")], "changes": ours},
        {"socket": atm.socket(), "writer": [atm::connect_line("writer")], "changes": theirs,
            "subscriber": [atm::connect_line("python"), atm::subscribe_line()]},
    ]);
    let mut python = sandbox.spawn(sandbox.command("python3").args(["-c", include_str!("subscriber.py")]));
    python.write(daemons.to_string());
    serde_json::from_value::<[Vec<f64>; 2]>(python.finish().json()).unwrap().map(Samples)
}

fn toggle_status(record: &mut Value) {
    let (status, reason) = if record["status"] == "running" { ("waiting", "editor") } else { ("running", "tool") };
    record["status"] = json!(status);
    record["reason"] = json!(reason);
    record["rev"] = json!(record["rev"].as_u64().unwrap() + 1);
}

fn by_report(record: &Value, link: &mut Socket, subscriber: &mut Socket) -> f64 {
    let line = report_line(record);
    sleep(PAUSE);
    let start = Instant::now();
    link.send_bytes(line).unwrap();
    await_change(subscriber, record);
    ms_since(start)
}

fn by_file(sandbox: &Sandbox, record: &Value, subscriber: &mut Socket) -> f64 {
    let draft = sandbox.write(sandbox.live_dir().join(".draft"), record.to_string());
    let path = sandbox.record_path(record);
    // Else the rename would first flush the new file and free the old, which is the writer's time.
    let _held = [&draft, &path].map(|file| File::open(file).inspect(|file| file.sync_all().unwrap()).unwrap());
    sleep(PAUSE);
    let start = Instant::now();
    fs::rename(draft, path).unwrap();
    await_change(subscriber, record);
    ms_since(start)
}

fn await_change(subscriber: &mut Socket, record: &Value) {
    let is_it = |row: &Value| row["id"] == record["id"] && row["status"] == record["status"];
    while !is_it(&subscriber.receive().unwrap()["params"]["updated"][0]) {}
}

fn by_atm_event(atm: &mut Atm, agent: usize, record: &Value, is_working: bool, subscriber: &mut Socket) -> f64 {
    let (event, status) = atm::event_and_status(is_working);
    let line = atm.event_line(agent, event);
    sleep(PAUSE);
    let start = Instant::now();
    atm.send(agent, &line);
    let is_it = |session: &Value| session["id"] == record["id"] && session["status"] == status;
    while !is_it(&subscriber.receive().unwrap()["session"]) {}
    ms_since(start)
}
