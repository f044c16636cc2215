//! Which terminal a process is on, and what is being done with a terminal.

use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use pictl_protocol::ids::Pid;
use rustix::fs::{Mode, OFlags};
use rustix::termios::{InputModes, LocalModes, Termios, tcgetattr};

/// A terminal, by its device number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terminal(u64);

/// The terminal that controls a process: the one whose Ctrl+C and hang-up reach it.
#[derive(Clone, Copy, Debug)]
pub struct Control {
    pub terminal: Terminal,
    /// The process is part of the job that has the keyboard.
    pub is_foreground: bool,
}

impl Terminal {
    pub fn at(path: &Path) -> Option<Self> {
        let device = fs::metadata(path).ok().filter(|file| file.file_type().is_char_device())?;
        Some(Self(device.rdev()))
    }

    /// The terminal that a process reads, else the one that controls it. Sandboxes often keep only the first.
    pub fn of(pid: Pid) -> Option<Self> {
        input(pid).or_else(|| Some(control(pid)?.terminal))
    }
}

/// Whether some program takes the terminal's keys one by one, as one that draws a screen does.
pub fn is_raw(path: &Path) -> bool {
    settings(path).is_some_and(|settings| !settings.local_modes.contains(LocalModes::ICANON))
}

/// Whether a line editor reads the terminal. Only those tell Enter from a line feed; `read -n 1` does not.
pub fn has_line_editor(path: &Path) -> bool {
    settings(path).is_some_and(|Termios { local_modes, input_modes, .. }| {
        let tells_enter = !input_modes.contains(InputModes::ICRNL) || input_modes.contains(InputModes::INLCR);
        tells_enter && !local_modes.intersects(LocalModes::ICANON | LocalModes::ECHO)
    })
}

fn settings(path: &Path) -> Option<Termios> {
    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    rustix::fs::open(path, flags, Mode::empty()).and_then(tcgetattr).ok()
}

#[cfg(target_os = "linux")]
fn input(pid: Pid) -> Option<Terminal> {
    let link = format!("/proc/{pid}/fd/0");
    // Any other file is not looked at, because it may be on a mount that hangs.
    fs::read_link(&link).ok().filter(|target| target.starts_with("/dev/pts"))?;
    Terminal::at(Path::new(&link))
}

#[cfg(target_os = "linux")]
pub fn control(pid: Pid) -> Option<Control> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name, which is in brackets, may hold anything.
    let after_name = str::from_utf8(&stat[memchr::memrchr(b')', &stat)? + 1..]).ok()?;
    let fields: Vec<&str> = after_name.split_ascii_whitespace().collect();
    let [_state, _parent, group, _session, device, foreground_group, ..] = fields[..] else { return None };
    let device = device.parse::<i32>().ok().filter(|&device| device != 0)?;
    Some(Control { terminal: Terminal(device.cast_unsigned().into()), is_foreground: group == foreground_group })
}

/// macOS has no sandbox that takes a controlling terminal away.
#[cfg(target_os = "macos")]
fn input(_: Pid) -> Option<Terminal> {
    None
}

#[cfg(target_os = "macos")]
pub fn control(pid: Pid) -> Option<Control> {
    const NO_DEVICE: u32 = u32::MAX;

    let info = crate::process::portable::single::bsd_info(pid).ok()?;
    let control = Control { terminal: Terminal(info.e_tdev.into()), is_foreground: info.pbi_pgid == info.e_tpgid };
    (info.e_tdev != NO_DEVICE).then_some(control)
}
