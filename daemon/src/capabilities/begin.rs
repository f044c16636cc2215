//! Passes the first prompt from `pictl new` to its Pi. The Pi holds it, so a restart of the daemon loses nothing.

use std::rc::Rc;

use pictl_protocol::methods::MAX_TEXT_BYTES;
use pictl_protocol::methods::instances::{Begin, Begun};
use pictl_protocol::methods::link::LinkBegin;
use pictl_protocol::rpc::{Error, ErrorKind};

use super::link::{Links, exited_error};
use crate::server::{Call, Router};

pub fn serve(router: &mut Router, links: &Rc<Links>) {
    router.on(links, begin);
}

async fn begin(links: &Rc<Links>, call: &Call, Begin { id, launch, prompt }: Begin) -> Result<Begun, Error> {
    if prompt.as_ref().is_some_and(|prompt| prompt.trim().is_empty()) {
        return Err(Error::new(ErrorKind::InvalidParams, "the prompt is empty"));
    }
    if prompt.as_ref().is_some_and(|prompt| prompt.len() > MAX_TEXT_BYTES) {
        return Err(Error::new(ErrorKind::TooLarge, "the prompt is over 1 MiB; put it in a file and give the path"));
    }
    let answer = call.connection.while_open(links.call_repeatable(&id, &LinkBegin { launch, prompt })).await;
    answer.unwrap_or_else(|| Err(exited_error()))
}
