//! Reading a Pi's conversation, following it, and waiting for a status.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::filter::StatusPattern;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Attach, Chat, Detached, Excerpt, ReadChat, WaitUntil};
use pictl_protocol::methods::link::{LinkFollow, LinkRead};
use pictl_protocol::rpc::{self, Error, ErrorDetails, ErrorKind};
use pictl_protocol::status::{Reason, describe};

use super::Talk;
use crate::capabilities::link::{Links, exited_error};
use crate::live_list::TextMatch;
use crate::server::{Call, Connection};

pub async fn read(talk: &Rc<Talk>, _: &Call, ReadChat { target, last, caller }: ReadChat) -> Result<Excerpt, Error> {
    let row = talk.live_list.resolve(&target, &caller, TextMatch::Anywhere).await?;
    talk.links.call_once(&row.id, |_| LinkRead { last }).await
}

pub async fn wait(talk: &Rc<Talk>, call: &Call, request: WaitUntil) -> Result<Arc<Instance>, Error> {
    let WaitUntil { target, until, timeout_ms, caller } = request;
    let until = if until.is_empty() { vec![StatusPattern::Idle] } else { until };
    let mut row = talk.live_list.resolve(&target, &caller, TextMatch::Anywhere).await?;
    let changes = talk.live_list.subscribe_to(&row.id);
    let until_wanted = async {
        while !until.iter().any(|pattern| pattern.matches(&row)) {
            if row.reason == Some(Reason::NoExtension) {
                // Its status would stay unknown for ever.
                talk.links.check_reachable(&row).await?;
            }
            changes.next().await;
            row = talk.live_list.row(&row.id).ok_or_else(exited_error)?;
        }
        Ok(())
    };
    match call.with_timeout(timeout_ms, until_wanted).await {
        Some(outcome) => outcome.map(|()| row),
        None => {
            let message = format!("timed out; that Pi is still {}", describe(row.status, row.reason));
            let details = ErrorDetails { instance: Some(row), ..ErrorDetails::default() };
            Err(Error::new(ErrorKind::Timeout, message).with_details(details))
        }
    }
}

pub async fn attach(talk: &Rc<Talk>, call: &Call, request: Attach) -> Result<Arc<Instance>, Error> {
    let row = talk.live_list.resolve(&request.target, &request.caller, TextMatch::Anywhere).await?;
    talk.links.check_reachable(&row).await?;
    call.then_stream(relay_chat(talk.links.clone(), row.id.clone(), request.after, call.connection.clone()));
    Ok(row)
}

/// The Pi is asked for more only once the viewer has taken the last update.
async fn relay_chat(links: Rc<Links>, id: InstanceId, mut after: Option<String>, viewer: Rc<Connection>) {
    let error = loop {
        match links.call_repeatable(&id, &LinkFollow { after: after.clone() }).await {
            Ok(None) => {}
            Ok(Some(update)) => {
                after = Some(update.cursor.clone());
                viewer.send(&rpc::notification(&Chat { id: id.clone(), update })).await;
            }
            Err(error) => break error,
        }
    };
    viewer.send(&rpc::notification(&Detached { id, error })).await;
}
