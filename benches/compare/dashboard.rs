//! The terminal dashboard, on a terminal that is only read.

use std::fs::File;
use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::measure::{cpu_ms, interleave, ms_since, report};
use crate::support::{Process, Sandbox};

const FRAME_MS: f64 = 1000.0 / 60.0;
const IDLE: Duration = Duration::from_secs(20);
/// Nothing else on the screen has this character.
const END_OF_PASTE: u8 = b'`';

struct Dashboard {
    process: Process,
    keyboard: File,
    draws: Receiver<Vec<u8>>,
}

pub fn run(sandbox: &Sandbox) {
    let dashboard = Dashboard::open(sandbox);
    let [redraws] = interleave(60, [&mut || dashboard.press(b"\x1b[B")]);
    let frame = ("a frame at 60 Hz", FRAME_MS);
    report("dashboard, key to redraw, p95, 200", "ms", redraws.quantile(0.95), frame, Some(1.0));

    let before = cpu_ms(dashboard.process.pid());
    sleep(IDLE);
    let used = cpu_ms(dashboard.process.pid()) - before;
    report("dashboard, idle CPU, 200", "ms", used, ("time passed", IDLE.as_secs_f64() * 1000.0), None);

    let [large, small] = interleave(15, [&mut || dashboard.paste(1024 * 1024), &mut || dashboard.paste(100_000)]);
    report("a paste of 1 MiB", "ms", large.median(), ("of 100 kB", small.median()), Some(12.0));
}

impl Dashboard {
    fn open(sandbox: &Sandbox) -> Self {
        let keyboard = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        tcsetwinsize(&keyboard, Winsize { ws_row: 50, ws_col: 160, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let tty = ptsname(&keyboard, Vec::new()).unwrap().into_string().unwrap();
        let process = sandbox.spawn(sandbox.command("setsid").args(["sh", "-c", "exec pictl <\"$0\" >\"$0\"", &tty]));
        let mut screen = keyboard.try_clone().unwrap();
        let (drawn, draws) = mpsc::channel();
        sleep(Duration::from_secs(1));
        std::thread::spawn(move || {
            let mut buffer = [0; 65536];
            while screen.read(&mut buffer).is_ok_and(|length| drawn.send(buffer[..length].to_vec()).is_ok()) {}
        });
        Self { process, keyboard, draws }
    }

    /// Returns the time to the first redraw.
    fn press(&self, key: &[u8]) -> f64 {
        self.time_input(key, |_| true)
    }

    /// Pastes lines into the first prompt of a new Pi. Returns the time until their end is on the screen.
    fn paste(&self, bytes: usize) -> f64 {
        let text = b"lorem ipsum dolor.\r".iter().cycle().take(bytes - 1).chain([&END_OF_PASTE]);
        let paste: Vec<u8> = b"\x1b[200~".iter().chain(text).chain(b"\x1b[201~").copied().collect();
        self.press(b"+");
        let took = self.time_input(&paste, |drawn| drawn.contains(&END_OF_PASTE));
        // Undone, it leaves no draft for the next paste to add to.
        self.press(b"\x1a");
        self.press(b"\x1b");
        took
    }

    fn time_input(&self, input: &[u8], is_its_draw: impl Fn(&[u8]) -> bool) -> f64 {
        sleep(Duration::from_millis(100));
        self.draws.try_iter().for_each(drop);
        let start = Instant::now();
        (&self.keyboard).write_all(input).unwrap();
        while !is_its_draw(&self.draws.recv_timeout(Duration::from_secs(30)).unwrap()) {}
        ms_since(start)
    }
}
