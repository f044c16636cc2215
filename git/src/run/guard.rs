//! A small `sh` that cleans up if this process dies, by whatever signal. It learns of that when its input ends.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};

use pictl_os::subprocess::{Grace, announce_pid, without_terminal};
use pictl_protocol::ids::InstanceId;

/// Each line has the two times of a [`Grace`], in tenths of a second, and what is running now, as `kill` takes it.
const SCRIPT: &str = r#"while read -r one two three; do before_term=$one before_kill=$two running=$three; done
outlasts() { left=$1; while [ $((left -= 1)) -ge 0 ]; do sleep 0.1; kill -s 0 -- "$running" || return; done; }
[ -n "$running" ] && outlasts "$before_term" && kill -s TERM -- "$running" &&
    outlasts "$before_kill" && kill -s KILL -- "$running"
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }"#;

pub struct Guard {
    shell: Child,
    pub temporary_path: PathBuf,
}

/// The guard forgets the process when this is dropped.
pub struct Watched<'a>(&'a Guard);

impl Guard {
    pub fn start() -> io::Result<Self> {
        let temporary_path =
            std::path::absolute(std::env::temp_dir().join(format!("pictl-git-{}", InstanceId::random())))?;
        Ok(Self { shell: start_lasting_script(SCRIPT, &[temporary_path.as_os_str()])?, temporary_path })
    }

    /// Watches the process that `command` is about to start, from before its program runs.
    pub fn watch(&self, command: &mut Command, leads_group: bool, grace: Grace) -> io::Result<Watched<'_>> {
        // If someone has killed the guard, git works on without one.
        if let Some(input) = self.clear() {
            let [term, kill] = [grace.before_sigterm, grace.before_sigkill].map(|time| time.as_millis() / 100);
            let prefix = format!("{term} {kill} {}", if leads_group { "-" } else { "" });
            announce_pid(command, prefix, input.as_fd().try_clone_to_owned()?);
        }
        Ok(Watched(self))
    }

    /// Tells the guard that nothing is running. Returns its input, if it still reads that.
    fn clear(&self) -> Option<&ChildStdin> {
        let mut input = self.shell.stdin.as_ref()?;
        input.write_all(b"\n").ok().map(|()| input)
    }
}

impl Drop for Watched<'_> {
    fn drop(&mut self) {
        self.0.clear();
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = self.shell.kill();
        let _ = self.shell.wait();
    }
}

/// Starts a script with a pipe for its input. It outlasts Ctrl+C, a closed terminal, and the stop of a service.
pub fn start_lasting_script(script: &str, arguments: &[&OsStr]) -> io::Result<Child> {
    let mut sh = Command::new("/bin/sh");
    sh.arg("-c").arg(format!("trap '' HUP INT TERM\n{script}")).arg("sh").args(arguments).current_dir("/");
    without_terminal(&mut sh).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_program_is_killed_even_if_its_caller_dies_as_soon_as_it_has_started() {
        for leads_group in [true, false] {
            let mut guard = Guard::start().unwrap();
            let mut sleep = Command::new("sleep");
            if leads_group {
                without_terminal(&mut sleep);
            }
            std::mem::forget(guard.watch(sleep.arg("30"), leads_group, Grace::default()).unwrap());
            let mut child = sleep.spawn().unwrap();

            drop((sleep, guard.shell.stdin.take()));

            assert_eq!(child.wait().unwrap().signal(), Some(15));
        }
    }

    #[test]
    fn a_program_that_ends_within_its_grace_gets_no_signal() {
        let mut guard = Guard::start().unwrap();
        let (mut sleep, grace) =
            (Command::new("sleep"), Grace { before_sigterm: Duration::from_secs(60), ..Grace::default() });
        std::mem::forget(guard.watch(sleep.arg("0.3"), false, grace).unwrap());
        let mut child = sleep.spawn().unwrap();

        drop((sleep, guard.shell.stdin.take()));

        assert!(child.wait().unwrap().success());
        assert!(guard.shell.wait().unwrap().success());
    }

    #[test]
    fn a_program_still_runs_after_the_guard_was_killed() {
        let mut guard = Guard::start().unwrap();
        // Waiting for it would close its input too.
        let input = guard.shell.stdin.take();
        guard.shell.kill().unwrap();
        guard.shell.wait().unwrap();
        guard.shell.stdin = input;

        let mut program = Command::new("true");
        let _watched = guard.watch(&mut program, false, Grace::default()).unwrap();

        assert!(program.status().unwrap().success());
    }
}
