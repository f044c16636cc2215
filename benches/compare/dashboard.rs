//! The terminal dashboard's keys, and what it costs for a change and while idle.

use std::thread::sleep;
use std::time::Duration;

use crate::fake_pis::{FakePis, report_line};
use crate::measure::{cpu_ms, interleave, report};
use crate::support::{Sandbox, json};
use crate::terminal::{FRAME, Terminal};

const IDLE: Duration = Duration::from_secs(20);
/// Nothing else on the screen has this character.
const END_OF_PASTE: &str = "`";

pub fn run(sandbox: &Sandbox) {
    let dashboard = Terminal::open(sandbox, "");
    sleep(Duration::from_secs(1));
    let [redraws] = interleave(60, [&mut || dashboard.press(b"\x1b[B")]);
    report("dashboard, key to redraw, p95, 200", "ms", redraws.quantile(0.95), FRAME, Some(1.0));

    let before = cpu_ms(dashboard.process.pid());
    sleep(IDLE);
    let used = cpu_ms(dashboard.process.pid()) - before;
    report("dashboard, idle CPU, 200", "ms", used, ("time passed", IDLE.as_secs_f64() * 1000.0), None);

    let [large, small] = interleave(15, [&mut || paste(&dashboard, 1024 * 1024), &mut || paste(&dashboard, 100_000)]);
    report("a paste of 1 MiB", "ms", large.median(), ("of 100 kB", small.median()), Some(12.0));
}

/// The dashboard's processor time for a change of its second row, which is drawn.
pub fn one_change(sandbox: &Sandbox, pis: &mut FakePis) -> f64 {
    let dashboard = Terminal::open(sandbox, "");
    sleep(Duration::from_secs(1));
    let id = sandbox.rows()[1]["id"].take();
    let at = pis.records.iter().position(|record| record["id"] == id).unwrap();
    let mut change = || {
        let record = &mut pis.records[at];
        let rev = record["rev"].as_u64().unwrap() + 1;
        let (before, sign) = (cpu_ms(dashboard.process.pid()), ["{", "}"][rev as usize % 2]);
        (record["rev"], record["name"]) = (json!(rev), json!(format!("task {sign}")));
        pis.links[at].send_bytes(report_line(record)).unwrap();
        dashboard.await_drawn(sign);
        sleep(Duration::from_millis(50));
        cpu_ms(dashboard.process.pid()) - before
    };
    let [changes] = interleave(101, [&mut change]);
    changes.median()
}

/// Pastes lines into the first prompt of a new Pi. Returns the time until their end is on the screen.
fn paste(dashboard: &Terminal, bytes: usize) -> f64 {
    let text = b"lorem ipsum dolor.\r".iter().cycle().take(bytes - 1).chain(END_OF_PASTE.as_bytes());
    let paste: Vec<u8> = b"\x1b[200~".iter().chain(text).chain(b"\x1b[201~").copied().collect();
    dashboard.press(b"+");
    let took = dashboard.time_input(&paste, END_OF_PASTE);
    // Undone, it leaves no draft for the next paste to add to.
    dashboard.press(b"\x1a");
    dashboard.press(b"\x1b");
    took
}
