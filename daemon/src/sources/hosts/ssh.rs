//! The ssh command lines, and the ssh process that carries a host's connection.

use std::os::fd::OwnedFd;
use std::process::Stdio;

use anyhow::Context;
use pictl_protocol::config::hosts::{BATCH_OPTIONS, Host};
use pictl_protocol::ids::InstanceId;
use tokio::io::{AsyncReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};

const MAX_STDERR_BYTES: u64 = 64 * 1024;

/// Starts `pictl proxy` on the host. The stream leads to its daemon, for as long as the child is kept.
pub fn connect(name: &str, host: &Host) -> anyhow::Result<(Child, UnixStream)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    let theirs = OwnedFd::from(theirs);
    let argv = host.ssh_argv(name, &BATCH_OPTIONS, &["proxy"]);
    let mut ssh = Command::new(&argv[0]);
    ssh.args(&argv[1..]).stdin(theirs.try_clone()?).stdout(theirs).stderr(Stdio::piped()).kill_on_drop(true);
    Ok((ssh.spawn().context("cannot run ssh")?, UnixStream::from_std(ours)?))
}

/// Ends when ssh does, with the last line of its stderr.
pub async fn last_error(ssh: &mut Child) -> Option<String> {
    let mut bytes = Vec::new();
    if let Some(stderr) = ssh.stderr.take() {
        let mut stderr = BufReader::new(stderr).take(MAX_STDERR_BYTES);
        let _ = stderr.read_to_end(&mut bytes).await;
        // The rest is still read, because a full pipe would block ssh.
        let _ = tokio::io::copy(stderr.get_mut(), &mut tokio::io::sink()).await;
    }
    let _ = ssh.wait().await;
    String::from_utf8_lossy(&bytes).trim_end().lines().next_back().map(String::from)
}

/// The command that attaches a terminal to the Pi `id` on the host.
pub fn jump_argv(name: &str, host: &Host, id: &InstanceId) -> Vec<String> {
    host.ssh_argv(name, &["-t"], &["jump", "--", id.as_str()])
}
