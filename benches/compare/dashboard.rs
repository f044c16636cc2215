//! The terminal dashboard, on a terminal that is only read.

use std::fs::File;
use std::io::{Read, Write};
use std::sync::mpsc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::measure::{cpu_ms, interleave, ms_since, report};
use crate::support::Sandbox;

const FRAME_MS: f64 = 1000.0 / 60.0;
const IDLE: Duration = Duration::from_secs(20);

pub fn run(sandbox: &Sandbox) {
    let mut terminal = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
    tcsetwinsize(&terminal, Winsize { ws_row: 50, ws_col: 160, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let tty = ptsname(&terminal, Vec::new()).unwrap().into_string().unwrap();
    let dashboard = sandbox.spawn(sandbox.command("setsid").args(["sh", "-c", "exec pictl <\"$0\" >\"$0\"", &tty]));
    let mut screen = terminal.try_clone().unwrap();
    let (drawn, draws) = mpsc::channel();
    sleep(Duration::from_secs(1));
    std::thread::spawn(move || while screen.read(&mut [0; 65536]).is_ok() && drawn.send(Instant::now()).is_ok() {});

    let mut press_down = || {
        sleep(Duration::from_millis(100));
        draws.try_iter().for_each(drop);
        let start = Instant::now();
        terminal.write_all(b"\x1b[B").unwrap();
        draws.recv().unwrap();
        ms_since(start)
    };
    let [redraws] = interleave(60, [&mut press_down]);
    report(
        "dashboard, key to redraw, p95, 200",
        "ms",
        redraws.quantile(0.95),
        ("a frame at 60 Hz", FRAME_MS),
        Some(1.0),
    );
    let before = cpu_ms(dashboard.pid());
    sleep(IDLE);
    report(
        "dashboard, idle CPU, 200",
        "ms",
        cpu_ms(dashboard.pid()) - before,
        ("time passed", IDLE.as_secs_f64() * 1000.0),
        None,
    );
}
