//! Child processes and signals.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::{Sandbox, eventually};

/// A child of the test, killed when dropped.
///
/// Its output goes to files: a pipe could fill up, or be held open by a daemon that it starts.
pub struct Process {
    child: Child,
    description: String,
    stdout: PathBuf,
    stderr: PathBuf,
    _sandbox: Sandbox,
}

/// What a finished process left.
#[derive(Debug)]
pub struct Output {
    /// The exit code, or 128 plus the signal that ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// Starts a [`Sandbox::command`], with its input open.
    #[track_caller]
    pub fn spawn(&self, command: &mut Command) -> Process {
        let program = Path::new(command.get_program()).file_name().unwrap().to_string_lossy();
        let stdout = self.unique_path(&format!("{program}.out"));
        let stderr = stdout.with_extension("err");
        let description = format!("{program} {:?}", command.get_args().collect::<Vec<_>>());
        let child = command
            .stdin(Stdio::piped())
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {description}: {error}"));
        Process { child, description, stdout, stderr, _sandbox: self.clone() }
    }

    /// Runs a [`Sandbox::command`] to its end, with no input.
    #[track_caller]
    pub fn run(&self, command: &mut Command) -> Output {
        self.spawn(command).finish()
    }
}

impl Process {
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn write(&mut self, input: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().expect("input is closed").write_all(input.as_ref()).unwrap();
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    pub fn stdout(&self) -> String {
        read_lossy(&self.stdout)
    }

    pub fn stderr(&self) -> String {
        read_lossy(&self.stderr)
    }

    /// The complete lines printed so far, each parsed as JSON.
    pub fn json_lines(&self) -> Vec<Value> {
        let stdout = self.stdout();
        stdout.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(parse_json).collect()
    }

    pub fn has_exited(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Closes the input and awaits the end.
    #[track_caller]
    pub fn finish(&mut self) -> Output {
        self.close_input();
        let status = eventually(&format!("{} to exit", self.description), || {
            self.child.try_wait().unwrap().ok_or_else(|| self.stdout())
        });
        let code = status.code().unwrap_or_else(|| 128 + status.signal().unwrap());
        Output { code, stdout: self.stdout(), stderr: self.stderr() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Output {
    /// Asserts exit code 0.
    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code, 0, "{self:#?}");
        self
    }

    /// Asserts exit code 0, and parses the output as one JSON value.
    #[track_caller]
    pub fn json(self) -> Value {
        parse_json(&self.success().stdout)
    }

    /// Asserts exit code 124, and parses the output as one JSON value.
    #[track_caller]
    pub fn timed_out(self) -> Value {
        assert_eq!(self.code, 124, "{self:#?}");
        parse_json(&self.stdout)
    }
}

/// Signals a process that this test started.
#[track_caller]
pub fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid.try_into().unwrap()).unwrap(), signal).unwrap();
}

/// The first letter of the kernel's state, such as `T` for stopped. None if there is no such process.
pub fn kernel_state(pid: u32) -> Option<char> {
    if cfg!(target_os = "linux") {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        stat.rsplit_once(") ")?.1.chars().next()
    } else {
        let ps = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap();
        String::from_utf8_lossy(&ps.stdout).trim().chars().next()
    }
}

/// A zombie counts as dead, once its last thread has let go of its sockets and locks.
pub fn is_alive(pid: u32) -> bool {
    match kernel_state(pid) {
        None => false,
        Some('Z' | 'X') => fs::read_dir(format!("/proc/{pid}/task")).is_ok_and(|threads| threads.count() > 1),
        Some(_) => true,
    }
}

#[track_caller]
pub fn wait_gone(pid: u32) {
    eventually(&format!("process {pid} to end"), || if is_alive(pid) { Err("it lives") } else { Ok(()) });
}

/// Makes `word` one word to a POSIX shell.
pub fn quote(word: impl AsRef<std::ffi::OsStr>) -> String {
    format!("'{}'", word.as_ref().to_str().unwrap().replace('\'', r"'\''"))
}

pub(super) fn read_lossy(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

#[track_caller]
pub(super) fn parse_json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("not JSON ({error}): {text:?}"))
}

/// The most resident memory that a process has had; off Linux, what it has now.
pub fn peak_memory_kib(pid: u32) -> u64 {
    let figure = match fs::read_to_string(format!("/proc/{pid}/status")) {
        Ok(status) => status.split("VmHWM:").nth(1).unwrap().into(),
        Err(_) => {
            String::from_utf8(Command::new("ps").args(["-o", "rss=", "-p", &pid.to_string()]).output().unwrap().stdout)
                .unwrap()
        }
    };
    figure.split_whitespace().next().unwrap().parse().unwrap()
}
