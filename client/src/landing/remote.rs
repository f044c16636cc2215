//! Landing another machine's task, by running `pictl land` there.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, bail};
use pictl_git::work::sanitize_between_colours;
use pictl_os::signal_note::SignalNote;
use pictl_os::ssh;
use pictl_protocol::config::Config;
use pictl_protocol::home::Home;
use pictl_protocol::ids::TaskId;
use pictl_protocol::rpc::{Error, ErrorKind, UNKNOWN_EFFECT};
use pictl_view::landing::{LandTask, Landed};

use crate::{output, remote_answer, terminal};

/// On a terminal, the other side has that too, for its questions and a signing key's passphrase.
pub fn land_on(host: &str, id: &TaskId, request: &LandTask, may_use_terminal: bool) -> anyhow::Result<Option<Landed>> {
    let settings = Config::read(&Home::from_env()?.config())?.hosts.remove(host).unwrap_or_default();
    let request = serde_json::to_string(&LandTask { target: id.without_host(Some(host)).into(), ..request.clone() })?;
    let arguments = ["land", "--request", &request];
    if may_use_terminal && terminal::is_interactive() {
        let argv = ssh::terminal_argv(host, &settings, &arguments)?;
        return match Command::new(&argv[0]).args(&argv[1..]).status().context("cannot run ssh")?.code() {
            Some(0) => Ok(None),
            Some(4) => bail!(Error::new(ErrorKind::Busy, format!("it has not landed on {host}"))),
            Some(1 | 3) => bail!("it has not landed on {host}"),
            _ => bail!("{UNKNOWN_EFFECT}: the connection to {host} ended early"),
        };
    }

    let _note = SignalNote::new(&format!("pictl: cancelled, but on {host} {UNKNOWN_EFFECT}"));
    let mut ssh = ssh::batch_command(host, &settings, &[&arguments[..], &["--json"]].concat())?;
    let mut ssh =
        ssh.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().context("cannot run ssh")?;
    let said = ssh.stderr.take().context("ssh has no output")?;
    let shown = std::thread::spawn(|| {
        let lines = BufReader::new(said)
            .split(b'\n')
            .map_while(Result::ok)
            .map(|line| String::from_utf8_lossy(&line).into_owned());
        // The error itself comes with the outcome.
        lines
            .inspect(|line| {
                if !line.starts_with("pictl: ") {
                    output::note_styled(&sanitize_between_colours(line))
                }
            })
            .last()
    });
    let printed = ssh.wait_with_output()?.stdout;
    let last_words = shown.join().ok().flatten().unwrap_or_default();
    let answer = remote_answer::find(&printed, "[{");
    let [mut landed]: [Landed; 1] =
        answer.with_context(|| format!("{UNKNOWN_EFFECT}: {host} gave no answer: {last_words}"))?;
    landed.error.iter_mut().for_each(|error| error.message = format!("on {host}: {}", error.message));
    Ok(Some(landed))
}
