//! Finding and running other programs.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};

const MAX_OUTPUT_BYTES: u64 = 16 * 1024 * 1024;

/// This program by the path it was called by: a link to it outlives an upgrade, and its target may not.
pub fn own_path() -> io::Result<PathBuf> {
    let real = std::env::current_exe()?.canonicalize()?;
    let called = std::env::args_os().next().and_then(|name| which::which(name).ok());
    Ok(called.filter(|path| path.canonicalize().is_ok_and(|target| target == real)).unwrap_or(real))
}

/// The `pid` that was installed with this `pictl`.
pub fn daemon_path() -> anyhow::Result<PathBuf> {
    let beside = [own_path()?, std::env::current_exe()?.canonicalize()?].map(|pictl| pictl.with_file_name("pid"));
    let found = beside.iter().find(|pid| pid.is_file()).cloned().or_else(|| which::which("pid").ok());
    found.with_context(|| format!("cannot find pid, at {} or on PATH; install it beside pictl", beside[0].display()))
}

/// A program's stdout, if it succeeds in time; otherwise the error has its stderr.
pub fn output(command: &mut Command, deadline: Duration) -> anyhow::Result<String> {
    let name = command.get_program().display().to_string();
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
    let pid = rustix::process::Pid::from_child(&child);
    let (sender, finished) = mpsc::channel();
    std::thread::spawn(move || {
        let stderr = child.stderr.take();
        let stderr = std::thread::spawn(|| read(stderr));
        sender.send((read(child.stdout.take()), stderr.join().unwrap_or_default(), child.wait()))
    });
    let Ok((stdout, stderr, status)) = finished.recv_timeout(deadline) else {
        let _ = rustix::process::kill_process(pid, rustix::process::Signal::KILL);
        bail!("{name} gave no answer within {deadline:?}");
    };
    match status? {
        status if status.success() => Ok(stdout),
        status if stderr.trim().is_empty() => bail!("{name} failed with {status}"),
        _ => bail!("{name}: {}", stderr.trim()),
    }
}

/// Becomes `command`, and so returns only the reason that it could not.
pub fn replace_with(command: &mut Command) -> anyhow::Error {
    let error = command.exec();
    anyhow!("cannot run {}: {error}; is it installed, and on PATH?", command.get_program().display())
}

pub fn replace_with_argv(argv: &[String]) -> anyhow::Error {
    match argv {
        [program, arguments @ ..] => replace_with(Command::new(program).args(arguments)),
        [] => anyhow!("there is no command to run"),
    }
}

fn read(pipe: Option<impl Read>) -> String {
    let mut bytes = Vec::new();
    let _ = pipe.map(|pipe| pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
