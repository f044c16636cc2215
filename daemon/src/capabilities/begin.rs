//! Passes the first prompt from `pictl new` to its Pi. The Pi holds it, so a restart of the daemon loses nothing.

use std::rc::Rc;

use pictl_protocol::methods::check_text;
use pictl_protocol::methods::instances::{Begin, Begun};
use pictl_protocol::methods::link::LinkBegin;
use pictl_protocol::rpc::Error;

use super::link::{Links, exited_error};
use crate::server::{Call, Router};

pub fn serve(router: &mut Router, links: &Rc<Links>) {
    router.on(links, begin);
}

async fn begin(links: &Rc<Links>, call: &Call, Begin { id, launch, prompt }: Begin) -> Result<Begun, Error> {
    prompt.iter().try_for_each(|prompt| check_text("prompt", prompt))?;
    let answer = call.connection.while_open(links.call_repeatable(&id, &LinkBegin { launch, prompt })).await;
    answer.unwrap_or_else(|| Err(exited_error()))
}
