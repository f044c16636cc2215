//! Reading and answering a background agent's dialog.

use std::rc::Rc;

use pictl_protocol::conversation::Question;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::instances::{AnswerQuestion, Caller, GetQuestion};
use pictl_protocol::methods::link::{LinkAnswer, LinkQuestion};
use pictl_protocol::profile::Role;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::status::Reason;

use super::Talk;
use crate::live_list::TextMatch;
use crate::server::Call;

pub async fn question(talk: &Rc<Talk>, _: &Call, request: GetQuestion) -> Result<Option<Question>, Error> {
    let row = talk.live_list.resolve(&request.target, &Caller::default(), TextMatch::Anywhere).await?;
    match owner_of_agent(&row) {
        Some(owner) if row.reason == Some(Reason::Dialog) => {
            talk.links.call_once(owner, |_| LinkQuestion { pid: row.pid }).await
        }
        _ => Ok(None),
    }
}

pub async fn answer(talk: &Rc<Talk>, _: &Call, request: AnswerQuestion) -> Result<Done, Error> {
    let AnswerQuestion { target, question, reply } = request;
    let row = talk.live_list.resolve(&target, &Caller::default(), TextMatch::WholeName).await?;
    let Some(owner) = owner_of_agent(&row) else {
        return Err(Error::new(ErrorKind::Refused, "only a background agent's dialog can be answered from here"));
    };
    talk.links.call_once(owner, |_| LinkAnswer { question, reply }).await
}

/// An agent's dialogs go to the Pi that started it, which is its RPC host.
fn owner_of_agent(row: &Instance) -> Option<&InstanceId> {
    let is_agent = row.profile.as_ref().is_some_and(|membership| membership.role == Role::Agent);
    row.parent.as_ref().filter(|_| is_agent)
}
