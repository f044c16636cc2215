//! How a failure is shown, and its exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use pictl_protocol::rpc::{self, ErrorDetails, ErrorKind};
use pictl_protocol::text::sanitize_lines;
use pictl_protocol::time::Timestamp;

use crate::output;
use crate::output::instances;

/// A wrong use of a command that its arguments alone do not show.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

pub fn report(error: &anyhow::Error) -> ExitCode {
    // Whoever was reading, such as `head`, has had enough.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let mut stderr = anstream::stderr();
    // There is nowhere left to report a failure to write.
    let _ = writeln!(stderr, "pictl: {}", sanitize_lines(&format!("{error:#}")));
    let rpc_error = error.downcast_ref::<rpc::Error>();
    if let Some(rpc_error) = rpc_error {
        let _ = write_candidates(&mut stderr, rpc_error.details());
    }
    if error.is::<UsageError>() {
        return ExitCode::from(2);
    }
    ExitCode::from(match rpc_error.map(rpc::Error::kind) {
        Some(ErrorKind::NotFound | ErrorKind::Ambiguous) => 3,
        Some(ErrorKind::Busy) => 4,
        Some(ErrorKind::Timeout) => 124,
        _ => 1,
    })
}

/// Takes every outcome, and reports each failure but the last, which it returns.
pub fn with_each_failure(outcomes: impl Iterator<Item = anyhow::Result<()>>) -> anyhow::Result<()> {
    let report_earlier = |earlier: anyhow::Error, later| {
        report(&earlier);
        later
    };
    outcomes.filter_map(Result::err).reduce(report_earlier).map_or(Ok(()), Err)
}

/// Lists what an ambiguous word could have meant.
fn write_candidates(output: &mut impl Write, details: ErrorDetails) -> io::Result<()> {
    if let Some(rows) = details.candidates {
        instances::write(output, &rows, &instances::style(&rows, output::terminal_width(io::stderr())))?;
    }
    for session in details.sessions.unwrap_or_default() {
        writeln!(output, "  {}", output::sessions::candidate(&session, Timestamp::now()))?;
    }
    Ok(())
}
