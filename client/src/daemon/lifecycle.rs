//! Starting and stopping the daemon.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use pictl_agents::reach::callers_sandbox;
use pictl_os::{login, process, socket};
use pictl_protocol::home::Home;
use pictl_protocol::methods::daemon::{DaemonInfo, Hello};
use pictl_protocol::rpc::{Error, ErrorKind};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use super::{CALL_TIMEOUT, Daemon, MAX_REPEATS};
use crate::clock::Stopwatch;
use crate::install::service::Service;
use crate::program;

/// A start also fails when another daemon takes the lock first, so one failure is no proof of a fault.
const MAX_STARTS: u32 = 3;
/// How long after a manager's "yes" its daemon may take to lock the home.
const SERVICE_TIMEOUT: Duration = Duration::from_secs(3);

/// Starts the daemon, or meets the one that someone else is starting. This ends a `pictl daemon stop`.
pub fn start(home: &Home) -> anyhow::Result<Daemon> {
    await_condition("start", || {
        allow_start(home)?;
        start_unless_stopped(home)
    })
}

/// Stops the daemon, starts another, and returns what that is.
///
/// The plugin of another release may start its own in between, so one of another version is stopped again.
pub fn restart(home: &Home) -> anyhow::Result<DaemonInfo> {
    let mut starts = 0;
    loop {
        stop(home)?;
        let started = start(home)?.call(&Hello {})?;
        starts += 1;
        if started.version == pictl_protocol::VERSION || starts == MAX_STARTS {
            return Ok(started);
        }
    }
}

/// Starts a daemon for whatever reconnects by itself: `pictl daemon stop` holds until the user's next command.
pub fn start_unless_stopped(home: &Home) -> anyhow::Result<Option<Daemon>> {
    let running = Daemon::if_running(home)?;
    if running.is_some() || home.stopped_marker().exists() {
        return Ok(running);
    }
    if let Some(service) = Service::of(home) {
        // If that fails, as in a container that shares the home directory, one is started here. `doctor` says so.
        let _ = start_service(&service, home);
    }
    let mut child: Option<Child> = None;
    let mut failed_starts = 0;
    let started = await_condition("start", || {
        let running = Daemon::if_running(home)?;
        // A stop may come while this waits.
        if running.is_some() || home.stopped_marker().exists() {
            return Ok(Some(running));
        }
        if let Some(ours) = &mut child
            && ours.try_wait()?.is_some()
        {
            failed_starts += 1;
            if failed_starts == MAX_STARTS {
                let stderr = ours.stderr.take().map(io::read_to_string).transpose()?.unwrap_or_default();
                bail!("the daemon did not start: {}", stderr.trim());
            }
            child = None;
        }
        // Whoever has the lock is about to listen, or about to leave.
        if child.is_none() && !is_locked(home) {
            child = Some(spawn(home)?);
        }
        Ok(None)
    });
    if let Some(mut child) = child {
        // A client that stays, such as the dashboard, would otherwise collect zombies.
        std::thread::spawn(move || child.wait());
    }
    started
}

/// Makes the service manager start the daemon, and sees that it does.
pub fn start_service(service: &Service, home: &Home) -> anyhow::Result<()> {
    service.control.start(service.main_file())?;
    let has_begun = || Ok((is_locked(home) || home.stopped_marker().exists()).then_some(()));
    Stopwatch::real()
        .poll(SERVICE_TIMEOUT, has_begun)?
        .with_context(|| format!("no daemon had started after {SERVICE_TIMEOUT:?}"))
}

/// Removes the file with which `pictl daemon stop` keeps extensions from starting the daemon.
pub fn allow_start(home: &Home) -> anyhow::Result<()> {
    let marker = home.stopped_marker();
    if marker.exists()
        && let Err(error) = fs::remove_file(&marker)
        && error.kind() != io::ErrorKind::NotFound
    {
        bail!("cannot remove {} ({error}); remove it, so that the daemon may start", marker.display());
    }
    Ok(())
}

/// Who is listening, if anyone is. Its `pid` is 0 if its process cannot be seen from here.
pub fn running_daemon(home: &Home) -> anyhow::Result<Option<DaemonInfo>> {
    let mut repeats = 0;
    await_condition("listen", || {
        // A daemon that has the lock but no socket is starting, is leaving, or is about to make it again.
        let Some(mut daemon) = Daemon::if_running(home)? else { return Ok((!is_locked(home)).then_some(None)) };
        match daemon.identify() {
            Ok(info) => Ok(Some(Some(DaemonInfo { pid: local_pid(&daemon, &info).unwrap_or_default(), ..info }))),
            // A daemon that was told to end, as by `launchctl bootout`, takes connections until it has gone.
            Err(error) if error.kind() == ErrorKind::Disconnected && repeats < MAX_REPEATS => {
                repeats += 1;
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    })
}

/// The daemon's pid as this process numbers it. The one that it gives may be another process's here.
fn local_pid(daemon: &Daemon, info: &DaemonInfo) -> Option<u32> {
    let peer = socket::peer(&daemon.stream.get_ref().stream).ok()?.pid?;
    if peer == info.pid {
        return Some(peer);
    }
    match Path::new(process::arguments(peer).first()?).file_name()?.to_str()? {
        "pid" => Some(peer),
        // Under socket activation the peer is the service manager, whose numbers the daemon shares.
        "systemd" => Some(info.pid),
        _ => None,
    }
}

/// Stops the daemon until the next [`start`], and returns what it was. Only `hello` is used, so this works on any version.
pub fn stop(home: &Home) -> anyhow::Result<Option<DaemonInfo>> {
    // A daemon that does not answer fails the stop here, before there is anything that Ctrl+C could leave behind.
    running_daemon(home)?;
    let marker = home.stopped_marker();
    let created = File::options().create(true).truncate(true).write(true).mode(0o600).open(&marker);
    created.with_context(|| format!("cannot write {}", marker.display()))?;
    // A daemon that takes the lock from now on sees the marker and leaves. One that has the lock already is found.
    terminate(home).or_else(|error| allow_start(home).and(Err(error)))
}

fn terminate(home: &Home) -> anyhow::Result<Option<DaemonInfo>> {
    let info = running_daemon(home)?;
    let is_out_of_reach = info.as_ref().is_some_and(|info| info.pid == 0);
    ensure!(!is_out_of_reach, "the daemon runs outside this sandbox or container; stop it from there");
    if let Some(service) = Service::of(home) {
        // If the manager fails, or the daemon is not its own, the signal below still stops it.
        service.control.prevent_restart();
    }
    let Some(info) = info else { return Ok(None) };
    let pid = Pid::from_raw(info.pid.try_into()?).context("the daemon gave no pid")?;
    // The manager may have ended it already, and it may go at any moment.
    if is_locked(home)
        && let Err(error) = kill_process(pid, Signal::TERM)
        && error != Errno::SRCH
    {
        bail!("cannot signal the daemon (pid {}): {error}", info.pid);
    }
    // Another command may start the next daemon at once, so the lock alone may never be seen free.
    let has_ended = || !is_locked(home) || test_kill_process(pid).is_err();
    await_condition("stop", || Ok(has_ended().then_some(())))?;
    Ok(Some(info))
}

fn spawn(home: &Home) -> anyhow::Result<Child> {
    ensure!(
        callers_sandbox().is_none(),
        "the daemon is not running, and is not started inside an agent's sandbox; outside it, run: pictl daemon start"
    );
    let pid = program::daemon_path()?;
    let mut command = Command::new(&pid);
    // The daemon serves every pane and every Pi, so it has nothing of the one that started it.
    let is_for_it =
        |name: &OsStr| ["PICTL_LOG", "GIT_CONFIG_"].iter().any(|start| name.as_bytes().starts_with(start.as_bytes()));
    command.env_clear().envs(login::variables()).envs(std::env::vars_os().filter(|(name, _)| is_for_it(name)));
    command.args(["--detached", "--if-needed"]).env("PICTL_HOME", home.root()).current_dir("/");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    command.spawn().with_context(|| format!("cannot run {}", pid.display()))
}

fn is_locked(home: &Home) -> bool {
    File::open(home.root())
        .is_ok_and(|directory| matches!(directory.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
}

fn await_condition<T>(verb: &str, check: impl FnMut() -> anyhow::Result<Option<T>>) -> anyhow::Result<T> {
    // On macOS, a suspended daemon refuses connections once enough are waiting, and so looks like one that starts.
    let message = format!("the daemon did not {verb} within {CALL_TIMEOUT:?}; it may be suspended. Run: pictl doctor");
    Ok(Stopwatch::real().poll(CALL_TIMEOUT, check)?.ok_or_else(|| Error::new(ErrorKind::Timeout, message))?)
}
