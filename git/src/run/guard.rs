//! A small `sh` that cleans up if this process dies, by whatever signal. It learns of that when its input ends.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use pictl_os::subprocess::without_terminal;
use pictl_protocol::ids::{InstanceId, Pid};

/// Each line names what is running now, as `kill` takes it.
const SCRIPT: &str = r#"while read -r line; do running=$line; done
[ -z "$running" ] || kill -s KILL -- "$running"
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }"#;

pub struct Guard {
    shell: Child,
    temporary_path: PathBuf,
}

/// The guard forgets the process when this is dropped.
pub struct Watched<'a>(&'a Guard);

impl Guard {
    pub fn start() -> io::Result<Self> {
        let temporary_path =
            std::path::absolute(std::env::temp_dir().join(format!("pictl-git-{}", InstanceId::random())))?;
        Ok(Self { shell: start_lasting_script(SCRIPT, &[temporary_path.as_os_str()])?, temporary_path })
    }

    pub fn temporary_path(&self) -> &Path {
        &self.temporary_path
    }

    pub fn watch(&self, pid: Pid, leads_group: bool) -> Watched<'_> {
        self.tell(&format!("{}{pid}\n", if leads_group { "-" } else { "" }));
        Watched(self)
    }

    /// If someone has killed the guard, git works on without one.
    fn tell(&self, line: &str) {
        let _ = self.shell.stdin.as_ref().map(|mut input| input.write_all(line.as_bytes()));
    }
}

impl Drop for Watched<'_> {
    fn drop(&mut self) {
        self.0.tell("\n");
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
