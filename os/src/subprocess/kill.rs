//! Ending a program that has been given up, with all that it has started.

use std::process::Child;
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{self, Signal};
use nix::unistd::Pid;

use crate::process::Table;

const PAUSE: Duration = Duration::from_millis(5);

/// How long a program has to end by itself, and then to clean up. By default it is killed at once.
#[derive(Clone, Copy, Default)]
pub struct Grace {
    pub before_sigterm: Duration,
    pub before_sigkill: Duration,
}

pub fn kill(mut child: Child, grace: Grace) {
    let mut targets = targets(&child);
    for (time, signal) in [(grace.before_sigterm, Signal::SIGTERM), (grace.before_sigkill, Signal::SIGKILL)] {
        let deadline = Instant::now() + time;
        while !targets.is_empty() && Instant::now() < deadline {
            thread::sleep(PAUSE);
            // Until it is reaped, it counts as a member of its group.
            let _ = child.try_wait();
            targets.retain(|&target| signal::kill(target, None).is_ok());
        }
        targets.retain(|&target| signal::kill(target, signal).is_ok());
    }
    // A program that waits for a disk may be slow to die. If the system has no thread to give, a zombie stays until we exit.
    let _ = thread::Builder::new().spawn(move || child.wait());
}

/// The program's group. One that may use the terminal is in our own group, so its processes are listed instead.
fn targets(child: &Child) -> Vec<Pid> {
    let group = Pid::from_raw(-child.id().cast_signed());
    if signal::kill(group, None).is_ok() {
        return vec![group];
    }
    let family = Table::read().map(|table| table.self_and_descendants(child.id())).unwrap_or_default();
    family.into_iter().map(|pid| Pid::from_raw(pid.cast_signed())).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    /// What the script prints after its first line, at which it is given up.
    fn last_words(script: &str, leads_group: bool, grace: Grace) -> Vec<String> {
        let mut sh = Command::new("sh");
        if leads_group {
            sh.process_group(0);
        }
        let mut child = sh.args(["-c", script]).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        lines.next();
        kill(child, grace);
        lines.collect()
    }

    #[test]
    fn a_program_may_end_by_itself_or_clean_up_and_is_otherwise_killed() {
        for leads_group in [true, false] {
            let patient = Grace { before_sigterm: LONG, ..Grace::default() };
            assert_eq!(last_words("echo; sleep 0.2; echo ended", leads_group, patient), ["ended"]);
            let tidy = "trap 'sleep 0.2; echo cleaned; exit' TERM; echo; while :; do sleep 0.05; done";
            assert_eq!(last_words(tidy, leads_group, Grace { before_sigkill: LONG, ..Grace::default() }), ["cleaned"]);
            let stubborn = "trap '' TERM; (echo; exec sleep 20); echo survived";
            assert!(last_words(stubborn, leads_group, Grace { before_sigkill: PAUSE, ..Grace::default() }).is_empty());
        }
    }
}
