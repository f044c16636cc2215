//! Closing a Pi, with a further question for each thing that would be lost.

use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Close;
use pictl_protocol::rpc::{Error, ErrorKind};

use super::{Consent, Message};
use crate::dashboard::worker::call;
use crate::view;

pub fn close(row: Arc<Instance>, request: Close) -> Message {
    let ignored: Vec<String> = match call(&Close { dry_run: true, ..request.clone() }) {
        Ok(plans) => plans.into_iter().flat_map(|plan| plan.ignored).collect(),
        Err(error) if error.kind() == ErrorKind::Busy && !request.force => {
            let warning = vec!["It is working, or has a question. Interrupt it, and close it?".into()];
            return Message::NeedsConsent(Consent { row, request: Close { force: true, ..request }, warning });
        }
        Err(error) => return Message::Closed(Err(error.message)),
    };
    if ignored.iter().any(|path| !request.delete_ignored.contains(path)) {
        let mut warning: Vec<_> = ignored.iter().map(|path| format!("  {}", view::tilde(path))).collect();
        warning.push(format!("Delete these {} with the worktree? They are ignored by git.", ignored.len()));
        return Message::NeedsConsent(Consent { row, request: Close { delete_ignored: ignored, ..request }, warning });
    }
    Message::Closed(end(&request).map_err(|error| error.message))
}

fn end(request: &Close) -> Result<String, Error> {
    match call(request)?.into_iter().find_map(|outcome| outcome.error) {
        Some(error) => Err(error),
        None if request.worktree => Ok("closed, and its worktree removed".into()),
        None => Ok("closed".into()),
    }
}
