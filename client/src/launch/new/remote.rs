//! Starting an agent on another machine, by running `pictl new --stdio` there.
//!
//! The request is one line of JSON on standard input, so that no shell or argument list sees any of it.
//! The input then stays open, and closing it cancels the start.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use pictl_os::ssh;
use pictl_os::subprocess::{self, Failure};
use pictl_protocol::config::Config;
use pictl_protocol::home::{Home, expand_tilde};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{List, Scope};
use pictl_protocol::rpc::{Error, ErrorKind};
use serde::{Deserialize, Serialize};

use super::{NewAgent, Started};
use crate::clock::Stopwatch;
use crate::daemon::{Daemon, search_path};
use crate::launch::Tell;
use crate::{output, remote_answer};

/// Longer than all that the other side waits for.
const SSH_TIMEOUT: Duration = Duration::from_secs(90 * 60);
/// The daemon tries a host that was down again within a minute.
const ROW_TIMEOUT: Duration = Duration::from_secs(70);
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(50);
const MAX_REQUEST_BYTES: u64 = 16 * 1024 * 1024;

/// Returns once this machine lists the row too, so that its id can be used at once.
pub fn start_on(host: &str, wanted: &NewAgent, is_cancelled: &AtomicBool, tell: Tell) -> anyhow::Result<Started> {
    let hosts = Config::read(&Home::from_env()?.config())?.hosts;
    let settings =
        hosts.get(host).with_context(|| format!("there is no host {host}; add [hosts.{host}] to config.toml"))?;
    let mut daemon = Daemon::connect()?;

    let request = serde_json::to_string(wanted)? + "\n";
    let command = ssh::batch_command(host, settings, &["new", "--stdio"]);
    let tell = |note: &str| tell(&format!("on {host}: {note}"));
    let mut answer = None;
    let ended = command.and_then(|command| run_ssh(command, &request, is_cancelled, &tell, &mut answer));
    let mut started = match (ended, answer) {
        (Ok(()), Some(Line::Started(started))) => started,
        (Ok(()), _) => bail!("cannot read what {host} answered; see: pictl ls"),
        (Err(Failure::Exit { status, stderr }), answer) => return Err(explain(host, status, &stderr, answer)),
        (Err(failure), _) => bail!("cannot run ssh to {host}: {failure}"),
    };

    let row = Arc::make_mut(&mut started.row);
    row.id = row.id.with_host(host);
    row.host = Some(host.into());
    if !wait_until_listed(&mut daemon, row, is_cancelled) {
        started
            .notes
            .push(format!("{} has started on {host}, but is not listed here yet; run: pictl doctor", row.agent));
    }
    Ok(started)
}

/// The other end of [`start_on`].
pub fn start_for_other_machine(is_cancelled: Arc<AtomicBool>) -> anyhow::Result<Started> {
    let tell_of = |error: &anyhow::Error| drop(output::print_json(&Line::Failed { start_error: format!("{error:#}") }));
    start_as_requested(is_cancelled).inspect_err(tell_of)
}

fn start_as_requested(is_cancelled: Arc<AtomicBool>) -> anyhow::Result<Started> {
    search_path::complete()?;
    let mut request = String::new();
    io::stdin().lock().take(MAX_REQUEST_BYTES).read_line(&mut request)?;
    let wanted =
        serde_json::from_str(&request).context("cannot read the request; install the same pictl on both machines")?;
    std::env::set_current_dir(expand_tilde("~")?).context("cannot enter the home folder")?;
    let has_input_ended = is_cancelled.clone();
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        has_input_ended.store(true, Ordering::Relaxed);
    });
    super::start(&wanted, &is_cancelled, &|note| drop(output::print_json(&Line::Note { note: note.into() })))
}

fn run_ssh(
    mut command: Command,
    request: &str,
    is_cancelled: &AtomicBool,
    tell: Tell,
    answer: &mut Option<Line>,
) -> Result<(), Failure> {
    let mut ssh = subprocess::start(&mut command, Stdio::piped())?;
    let (mut input, output) = (ssh.stdin.take(), ssh.stdout.take());
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        let all = output.into_iter().flat_map(|output| BufReader::new(output.take(MAX_REQUEST_BYTES)).split(b'\n'));
        all.map_while(Result::ok)
            .filter_map(|line| remote_answer::find::<Line>(&line, "{"))
            .try_for_each(|line| sender.send(line))
    });
    let running = thread::spawn(|| subprocess::finish(ssh, SSH_TIMEOUT));
    // If this fails, ssh has ended, and says why.
    let _ = input.as_mut().map(|input| input.write_all(request.as_bytes()));
    *answer = loop {
        match lines.recv_timeout(CANCEL_CHECK_INTERVAL) {
            Ok(Line::Note { note }) => tell(&note),
            Ok(last) => break Some(last),
            Err(RecvTimeoutError::Disconnected) => break None,
            Err(RecvTimeoutError::Timeout) => drop(input.take_if(|_| is_cancelled.load(Ordering::Relaxed))),
        }
    };
    running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(drop)
}

/// What the other machine prints: notes while the start waits, and then its answer.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Note { note: String },
    Started(Started),
    Failed { start_error: String },
}

fn explain(host: &str, status: ExitStatus, stderr: &str, answer: Option<Line>) -> anyhow::Error {
    let last_words = ssh::last_words(stderr).unwrap_or_else(|| status.to_string());
    let words = if let Some(Line::Failed { start_error }) = &answer { start_error } else { &last_words };
    match status.code() {
        Some(124) => Error::new(ErrorKind::Timeout, format!("on {host}: {words}")).into(),
        Some(127) => anyhow!("on {host}: {last_words}; install pictl there, or set hosts.{host}.pictl in config.toml"),
        Some(255) => anyhow!("the connection to {host} failed: {last_words}"),
        _ => anyhow!("on {host}: {words}"),
    }
}

fn wait_until_listed(daemon: &mut Daemon, row: &Instance, is_cancelled: &AtomicBool) -> bool {
    let with_remote = List { filter: None, recount: false, scope: Scope { remote: true, ..Scope::default() } };
    let look = || {
        ensure!(!is_cancelled.load(Ordering::Relaxed));
        let rows = daemon.call(&with_remote)?.instances;
        Ok(rows.into_iter().find(|listed| listed.id == row.id && listed.launch.is_some()))
    };
    matches!(Stopwatch::start().poll(ROW_TIMEOUT, look), Ok(Some(_)))
}
