//! Closing a Pi, with a further question for each thing that would be lost.

use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::Close;
use pictl_protocol::rpc::{Error, ErrorKind};

use super::{Consent, Message};
use crate::dashboard::worker::call;
use crate::output::{self, receipts};

pub fn close(row: Arc<Instance>, request: Close) -> Message {
    let ignored: Vec<String> = match call(&Close { dry_run: true, ..request.clone() }) {
        Ok(plans) => plans.into_iter().flat_map(|plan| plan.ignored).collect(),
        Err(error) if error.kind() == ErrorKind::Busy && !request.force => {
            let request = Close { force: true, ..request };
            return match warning_of_force(&request) {
                Ok(warning) => Message::NeedsConsent(Consent { row, request, warning }),
                Err(error) => Message::Closed(Err(error.message)),
            };
        }
        Err(error) => return Message::Closed(Err(error.message)),
    };
    if ignored.iter().any(|path| !request.delete_ignored.contains(path)) {
        let mut warning: Vec<_> = ignored.iter().map(|path| format!("  {}", output::tilde(path))).collect();
        warning.push(format!("Delete these {} with the worktree? They are ignored by git.", ignored.len()));
        return Message::NeedsConsent(Consent { row, request: Close { delete_ignored: ignored, ..request }, warning });
    }
    Message::Closed(end(&request).map_err(|error| error.message))
}

fn warning_of_force(request: &Close) -> Result<Vec<String>, Error> {
    let plans = call(&Close { dry_run: true, ..request.clone() })?;
    let dropped: Vec<_> = plans.into_iter().flat_map(|plan| plan.dropped).collect();
    let mut warning = receipts::quoted(&dropped);
    warning.push(match &dropped[..] {
        [] => "It is working, or has a question. Interrupt it, and close it?".into(),
        texts => format!("It has {}. Drop that, interrupt any work, and close it?", receipts::unsent(texts)),
    });
    Ok(warning)
}

fn end(request: &Close) -> Result<String, Error> {
    let mut said = String::from(if request.worktree { "closed, and its worktree removed" } else { "closed" });
    for outcome in call(request)? {
        outcome.error.map_or(Ok(()), Err)?;
        if !outcome.dropped.is_empty() {
            said += &format!("; dropped {}", receipts::unsent(&outcome.dropped));
        }
    }
    Ok(said)
}
