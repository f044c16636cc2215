//! How a failure is shown, and its exit code.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::sessions::SavedSession;
use pictl_protocol::rpc::{self, ErrorKind};
use pictl_protocol::text::inert_lines;

use crate::view;

pub fn report(error: &anyhow::Error) -> ExitCode {
    // Whoever was reading, such as `head`, has had enough.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let refusal = error.downcast_ref::<rpc::Error>();
    let mut stderr = anstream::stderr();
    let _ = writeln!(stderr, "pictl: {}", inert_lines(&format!("{error:#}")));
    if let Some(candidates) = refusal.and_then(|refusal| refusal.detail::<Vec<Arc<Instance>>>("candidates")) {
        let _ = view::instances::table(&candidates).write(&mut stderr, view::terminal_width(io::stderr()));
    }
    if let Some(sessions) = refusal.and_then(|refusal| refusal.detail::<Vec<SavedSession>>("sessions")) {
        for session in sessions {
            let (id, title) = (session.id.as_deref().unwrap_or_default(), view::sessions::title(&session));
            let _ = writeln!(stderr, "  {}  {title}", inert_lines(id));
        }
    }
    ExitCode::from(match refusal.map(rpc::Error::kind) {
        Some(ErrorKind::NotFound | ErrorKind::Ambiguous) => 3,
        Some(ErrorKind::Busy) => 4,
        Some(ErrorKind::Timeout) => 124,
        _ => 1,
    })
}
