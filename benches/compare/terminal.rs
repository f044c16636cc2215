//! A full screen of pictl's, on a terminal that is only read.

use std::fs::File;
use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::measure::ms_since;
use crate::support::{Process, Sandbox};

pub const FRAME: (&str, f64) = ("a frame at 60 Hz", 1000.0 / 60.0);

const KEPT_BYTES: usize = 4096;

pub struct Terminal {
    pub process: Process,
    pub opened: Instant,
    keyboard: File,
    draws: Receiver<Vec<u8>>,
}

impl Terminal {
    pub fn open(sandbox: &Sandbox, arguments: &str) -> Self {
        let keyboard = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
        rustix::io::fcntl_setfd(&keyboard, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        tcsetwinsize(&keyboard, Winsize { ws_row: 50, ws_col: 160, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let tty = ptsname(&keyboard, Vec::new()).unwrap().into_string().unwrap();
        // Reading fails while nobody has the other end open.
        let mut other_end = Some(rustix::fs::open(&tty, OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap());
        let mut screen = keyboard.try_clone().unwrap();
        let (drawn, draws) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 65536];
            while screen.read(&mut buffer).is_ok_and(|length| drawn.send(buffer[..length].to_vec()).is_ok()) {
                drop(other_end.take());
            }
        });
        let (opened, script) = (Instant::now(), format!("exec pictl {arguments} <\"$0\" >\"$0\""));
        let process = sandbox.spawn(sandbox.command("setsid").args(["sh", "-c", &script, &tty]));
        Self { process, opened, keyboard, draws }
    }

    /// Returns the time to the first redraw.
    pub fn press(&self, key: &[u8]) -> f64 {
        self.time_input(key, "")
    }

    /// Returns the time until `text` is drawn.
    pub fn time_input(&self, input: &[u8], text: &str) -> f64 {
        sleep(Duration::from_millis(100));
        self.draws.try_iter().for_each(drop);
        let start = Instant::now();
        (&self.keyboard).write_all(input).unwrap();
        self.await_drawn(text);
        ms_since(start)
    }

    pub fn await_drawn(&self, text: &str) {
        let mut drawn = String::new();
        while drawn.is_empty() || !drawn.contains(text) {
            // Only the end can be the start of `text`.
            drawn.drain(..drawn.floor_char_boundary(drawn.len().saturating_sub(KEPT_BYTES)));
            let more = self.draws.recv_timeout(Duration::from_secs(30));
            drawn += &String::from_utf8_lossy(&more.unwrap_or_else(|_| panic!("{text} is not in {drawn:?}")));
        }
    }
}
