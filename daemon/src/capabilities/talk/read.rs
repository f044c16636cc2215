//! Reading an agent's conversation, and following it.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::agent::Verb;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::instances::{Attach, Chat, Detach, Detached, Excerpt, Pending, ReadChat};
use pictl_protocol::methods::link::{LinkFollow, LinkRead};
use pictl_protocol::rpc::{self, Error};
use tokio_util::sync::CancellationToken;

use super::Talk;
use super::wait::ask_mail;
use crate::capabilities::link::Links;
use crate::live_list::TextMatch;
use crate::server::{Call, Connection};

const ALL_ATTACHMENTS: &str = "attachments";

/// One viewer of one agent.
struct Attachment {
    links: Rc<Links>,
    id: InstanceId,
    viewer: Rc<Connection>,
    /// Either ends it: one is for all of the viewer's attachments, and one for those to this agent.
    ends: [CancellationToken; 2],
}

pub async fn read(talk: &Rc<Talk>, _: &Call, ReadChat { target, last }: ReadChat) -> Result<Excerpt, Error> {
    let row = talk.resolve(&target, TextMatch::Anywhere).await?;
    talk.links.check_reachable(&row, Verb::Read).await?;
    let has_mail = ask_mail(talk, &row).await == Some(Pending::Message);
    let excerpt = talk.links.call_once(&row.id, |_| LinkRead { last }).await?;
    Ok(Excerpt { outdated: excerpt.outdated || has_mail, ..excerpt })
}

pub async fn attach(talk: &Rc<Talk>, call: &Call, request: Attach) -> Result<Arc<Instance>, Error> {
    let viewer = call.connection.clone();
    // This comes before any await, so that a `detach` that was sent right behind the request ends it.
    let end_of_all = viewer.end_of_streams(ALL_ATTACHMENTS);
    let row = talk.resolve(&request.target, TextMatch::Anywhere).await?;
    talk.links.check_reachable(&row, Verb::Attach).await?;
    let ends = [end_of_all, viewer.end_of_streams(&attachments_to(&row.id))];
    let attachment = Attachment { links: talk.links.clone(), id: row.id.clone(), viewer, ends };
    call.then_stream(attachment.relay_chat(request.after));
    Ok(row)
}

pub async fn detach(_: &Rc<Talk>, call: &Call, Detach { id }: Detach) -> Result<Done, Error> {
    call.connection.end_streams(&id.as_ref().map_or(ALL_ATTACHMENTS.into(), attachments_to));
    Ok(Done {})
}

fn attachments_to(id: &InstanceId) -> String {
    format!("{ALL_ATTACHMENTS}/{id}")
}

impl Attachment {
    /// The agent is asked for more only once the viewer has taken the last update.
    async fn relay_chat(self, mut after: Option<String>) {
        let error = loop {
            let request = LinkFollow { after: after.clone() };
            let answer = tokio::select! {
                biased;
                () = self.ends[0].cancelled() => return,
                () = self.ends[1].cancelled() => return,
                answer = self.links.call_repeatable(&self.id, &request) => answer,
            };
            match answer {
                Ok(None) => {}
                Ok(Some(update)) => {
                    after = Some(update.cursor.clone());
                    self.send(rpc::notification(&Chat { id: self.id.clone(), update })).await;
                }
                Err(error) => break error,
            }
        };
        self.send(rpc::notification(&Detached { id: self.id.clone(), error })).await;
    }

    /// A line that has been begun is finished, even if the viewer detaches meanwhile.
    async fn send(&self, line: impl AsRef<[u8]>) {
        let has_ended = || self.ends.iter().any(CancellationToken::is_cancelled);
        self.viewer.send_latest(|| (!has_ended()).then_some(line)).await;
    }
}
