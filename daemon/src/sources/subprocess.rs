//! Running another program, with a deadline and a limit on what it may print.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

const MAX_OUTPUT_BYTES: u64 = 16 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Spawn(#[from] io::Error),
    #[error("no answer within {0:?}")]
    Timeout(Duration),
    /// With the first line of its stderr, else its exit status.
    #[error("{0}")]
    Exit(String),
}

/// The program's stdout. The deadline covers the pipes too, which a child of it can hold open.
pub async fn run(command: &mut Command, input: &[u8], deadline: Duration) -> Result<String, Failure> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).kill_on_drop(true);
    let mut child = command.spawn()?;
    let group = child.id().and_then(super::process::raw_pid);
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let conversation = async {
        let feed = async {
            if let Some(mut stdin) = stdin {
                // A program need not read its input.
                let _ = stdin.write_all(input).await;
            }
        };
        let ((), stdout, stderr) = tokio::join!(feed, read(stdout), read(stderr));
        // Reaped last, so that on a timeout the group's id is still ours to signal.
        io::Result::Ok((stdout?, stderr?, child.wait().await?))
    };
    let Ok(outcome) = tokio::time::timeout(deadline, conversation).await else {
        if let Some(group) = group {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        tokio::task::spawn_local(async move { child.wait().await });
        return Err(Failure::Timeout(deadline));
    };
    match outcome? {
        (stdout, _, status) if status.success() => Ok(stdout),
        (_, stderr, status) => Err(Failure::Exit(stderr.lines().next().map_or(status.to_string(), String::from))),
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<String> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).await?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
