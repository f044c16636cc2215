//! Running another program, with a deadline and a limit on what it may print.

mod kill;

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

pub use self::kill::Grace;
use self::kill::kill;

pub const MAX_OUTPUT_BYTES: usize = 16 * 1024 * 1024;
const MAX_PAUSE: Duration = Duration::from_millis(50);

/// Why a program gave no output to use.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("no answer within {0:?}")]
    Timeout(Duration),
    #[error("it was cancelled")]
    Cancelled,
    #[error("{}", stderr.lines().next().map_or(status.to_string(), String::from))]
    Exit { status: ExitStatus, stderr: String },
}

/// One of a program's outputs, and what has been read of it.
struct Output {
    /// `None` once it has ended, or has passed the limit.
    pipe: Option<File>,
    bytes: Vec<u8>,
    max_bytes: usize,
}

/// When [`follow`] gives a program up.
pub struct Limits<'a> {
    pub timeout: Duration,
    /// No more of its stdout is read.
    pub max_bytes: usize,
    /// Says whether the result is still wanted, and is asked several times a second.
    pub is_wanted: &'a dyn Fn() -> bool,
    pub grace: Grace,
}

/// Returns the program's stdout, if it succeeds within `timeout`.
///
/// The time covers the pipes too, which a child of the program can hold open. When it runs out,
/// the program and its children are killed.
pub fn run(command: &mut Command, input: &[u8], timeout: Duration) -> Result<String, Failure> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    finish(feed(start(command, stdin)?, input)?, timeout)
}

/// Like [`run`], in a session of its own. An interactive shell would otherwise wait for the terminal.
pub fn run_without_terminal(command: &mut Command, timeout: Duration) -> Result<String, Failure> {
    finish(
        without_terminal(command).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?,
        timeout,
    )
}

/// Gives the program a session of its own, in which it can open no terminal and gets none of its signals.
#[allow(unsafe_code, reason = "the standard library's `setsid` is not stable")]
pub fn without_terminal(command: &mut Command) -> &mut Command {
    // SAFETY: `setsid` allocates nothing and takes no lock.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }
}

/// Makes the new process write a line of `prefix` and its pid to `pipe`, before the program runs.
///
/// Its parent could be killed before it had passed that pid on.
#[allow(unsafe_code, reason = "only `pre_exec` runs code before the program")]
pub fn announce_pid(command: &mut Command, prefix: String, pipe: OwnedFd) {
    let mut pipe = File::from(pipe);
    let announce = move || {
        let mut line = io::Cursor::new([0; 64]);
        writeln!(line, "{prefix}{}", process::id())?;
        pipe.write_all(&line.get_ref()[..line.position() as usize])
    };
    // SAFETY: The line is built on the stack, so this allocates nothing and takes no lock.
    unsafe { command.pre_exec(announce) };
}

/// The processor time of all the programs that this process has run to their end, and of those that they have.
pub fn time_used() -> Duration {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN);
    let micros = usage.map_or(0, |usage| (usage.user_time() + usage.system_time()).num_microseconds());
    Duration::from_micros(micros.unsigned_abs())
}

/// The first half of [`run`], for a caller that keeps the program's input open.
pub fn start(command: &mut Command, stdin: Stdio) -> io::Result<Child> {
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn()
}

/// The second half of [`run`], for a program from [`start`].
pub fn finish(child: Child, timeout: Duration) -> Result<String, Failure> {
    let limits = Limits { timeout, max_bytes: MAX_OUTPUT_BYTES, is_wanted: &|| true, grace: Grace::default() };
    let ended = read_and_reap(child, &limits, true)?;
    if !ended.status.success() {
        return Err(Failure::Exit { status: ended.status, stderr: String::from_utf8_lossy(&ended.stderr).into() });
    }
    Ok(String::from_utf8_lossy(&ended.stdout).into())
}

/// Gives a running program its input, and returns all that it printed, whatever its status.
///
/// A child that it leaves behind, such as ssh's shared connection, is not waited for.
pub fn follow(child: Child, input: &[u8], limits: &Limits) -> Result<process::Output, Failure> {
    read_and_reap(feed(child, input)?, limits, false)
}

fn feed(mut child: Child, input: &[u8]) -> io::Result<Child> {
    if let Some(mut stdin) = child.stdin.take() {
        let input = input.to_vec();
        // A program need not read its input, so the write may fail.
        if let Err(error) = thread::Builder::new().spawn(move || stdin.write_all(&input)) {
            kill(child, Grace::default());
            return Err(error);
        }
    }
    Ok(child)
}

fn read_and_reap(mut child: Child, limits: &Limits, awaits_pipes: bool) -> Result<process::Output, Failure> {
    let deadline = Instant::now() + limits.timeout;
    let next_pause = || {
        let time_left = deadline.checked_duration_since(Instant::now()).ok_or(Failure::Timeout(limits.timeout))?;
        if (limits.is_wanted)() { Ok(time_left.min(MAX_PAUSE)) } else { Err(Failure::Cancelled) }
    };
    let stdout = Output::new(child.stdout.take(), limits.max_bytes);
    let mut outputs = [stdout, Output::new(child.stderr.take(), MAX_OUTPUT_BYTES)];
    let mut read_and_wait = || {
        // The program is reaped last, so that its group's id is still ours to signal.
        while outputs.iter().any(|output| output.pipe.is_some()) {
            if !read_ready(&mut outputs, next_pause()?)? && !awaits_pipes && child.try_wait()?.is_some() {
                while read_ready(&mut outputs, Duration::ZERO)? {}
                break;
            }
        }
        wait(&mut child, next_pause)
    };
    let status = read_and_wait().inspect_err(|_| kill(child, limits.grace))?;
    let [stdout, stderr] = outputs.map(|output| output.bytes);
    Ok(process::Output { status, stdout, stderr })
}

impl Failure {
    pub fn is_not_installed(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == io::ErrorKind::NotFound)
    }
}

impl Output {
    fn new(pipe: Option<impl Into<OwnedFd>>, max_bytes: usize) -> Self {
        Self { pipe: pipe.map(|pipe| File::from(pipe.into())), bytes: Vec::new(), max_bytes }
    }

    /// Only for a pipe that `poll` has found ready, so that it does not block.
    fn read_some(&mut self) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let mut buffer = [0; 16 * 1024];
        let length = pipe.read(&mut buffer)?;
        self.bytes.extend(&buffer[..length]);
        if length == 0 || self.bytes.len() >= self.max_bytes {
            self.pipe = None;
        }
        Ok(())
    }
}

/// Returns whether any of them had something to say within `pause`.
fn read_ready(outputs: &mut [Output], pause: Duration) -> io::Result<bool> {
    let pipes = outputs.iter().filter_map(|output| output.pipe.as_ref());
    let mut watched: Vec<_> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    match poll(&mut watched, Timespec::try_from(pause).ok().as_ref()) {
        Ok(_) | Err(rustix::io::Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let ready: Vec<bool> = watched.iter().map(|pipe| !pipe.revents().is_empty()).collect();
    let open = outputs.iter_mut().filter(|output| output.pipe.is_some());
    open.zip(&ready).filter(|(_, is_ready)| **is_ready).try_for_each(|(output, _)| output.read_some())?;
    Ok(ready.contains(&true))
}

/// A program's pipes close a few microseconds before it can be reaped, so the first pause is short.
fn wait(child: &mut Child, next_pause: impl Fn() -> Result<Duration, Failure>) -> Result<ExitStatus, Failure> {
    let mut pause = Duration::from_micros(20);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        pause = pause.min(next_pause()?);
        thread::sleep(pause);
        pause *= 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sh(script: &str, input: &[u8], timeout: Duration) -> Result<String, Failure> {
        run(Command::new("sh").args(["-c", script]), input, timeout)
    }

    #[test]
    fn input_and_both_outputs_may_be_larger_than_a_pipe() {
        let input = "x".repeat(300_000);
        let output = sh("head -c 300000 /dev/zero >&2; cat", input.as_bytes(), Duration::from_secs(60));
        assert_eq!(output.unwrap(), input);
    }

    #[test]
    fn a_failure_is_the_first_line_of_stderr_or_the_status() {
        let failure = |script| sh(script, b"", Duration::from_secs(60)).unwrap_err().to_string();
        assert_eq!(failure("echo one >&2; echo two >&2; exit 3"), "one");
        assert_eq!(failure("exit 3"), "exit status: 3");
    }

    #[test]
    fn the_deadline_covers_the_exit_and_a_child_that_keeps_a_pipe() {
        for script in ["exec sleep 600", "sleep 600 & exit", "exec sleep 600 >&- 2>&-"] {
            assert!(matches!(sh(script, b"", Duration::from_millis(50)), Err(Failure::Timeout(_))), "{script}");
        }
    }
}
