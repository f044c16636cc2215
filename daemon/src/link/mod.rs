//! Talking to a live Pi through its extension.
//!
//! The daemon only relays. Queued messages, receipts and the conversation stay in the Pi, so a
//! restart loses none of them, and a viewer that is slow to read is only asked for less often.

mod links;
mod reach;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pictl_protocol::conversation::Question;
use pictl_protocol::filter::StatusPattern;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::instances::{Caller, Scope};
use pictl_protocol::methods::link::{
    AnswerQuestion, Attach, Chat, Detached, Excerpt, GetQuestion, GetReceipt, Interrupt, Interrupted, LinkAnswer,
    LinkFollow, LinkInterrupt, LinkQuestion, LinkRead, LinkReceipt, LinkSend, LinkTakeBack, MAX_TEXT_BYTES, ReadChat,
    Receipt, Relay, SendMessage, TakeBack, TakenBack, WaitUntil,
};
use pictl_protocol::profile::Role;
use pictl_protocol::rpc::{self, Error, ErrorKind};
use pictl_protocol::status::{Reason, describe};
use pictl_protocol::time::Timestamp;

pub use self::links::Links;
use crate::fleet::{Fleet, TextMatch};
use crate::remote::Hosts;
use crate::server::{Call, Connection, Router};

pub fn serve(router: &mut Router, fleet: &Rc<Fleet>, hosts: &Rc<Hosts>) -> Rc<Links> {
    let links = Links::new(fleet, hosts);
    router.on(&links, links::register);
    router.on(&links, async |links, _, relay: Relay| links.relay(&relay).await);
    router.on(&links, send);
    router.on(&links, receipt);
    router.on(&links, take_back);
    router.on(&links, read);
    router.on(&links, wait);
    router.on(&links, interrupt);
    router.on(&links, attach);
    router.on(&links, question);
    router.on(&links, answer);
    links
}

async fn send(links: &Rc<Links>, call: &Call, request: SendMessage) -> Result<Receipt, Error> {
    let SendMessage { target, text, steer, wait, timeout_ms, caller } = request;
    if text.trim().is_empty() {
        return Err(Error::new(ErrorKind::InvalidParams, "the message is empty"));
    }
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::new(ErrorKind::TooLarge, "the message is over 1 MiB; put it in a file and send the path"));
    }
    let id = &links.fleet.resolve(&target, &caller, TextMatch::WholeName).await?.id;
    let mut receipt = links.ask(id, &LinkSend { text, steer, expires_at: Timestamp::default() }).await?;
    let until_final = async {
        while wait && !receipt.stage.delivery.is_final() {
            receipt =
                links.poll(id, &LinkReceipt { message: receipt.message.clone(), seen: Some(receipt.stage) }).await?;
        }
        Ok(())
    };
    let waited = patiently(call, timeout_ms, until_final).await;
    // A Pi on another machine does not know what it is called here.
    receipt.id = id.clone();
    match waited {
        Some(outcome) => outcome.map(|()| receipt),
        None => {
            Err(Error::new(ErrorKind::Timeout, "no answer in time; that Pi keeps the message").with("receipt", receipt))
        }
    }
}

async fn receipt(links: &Rc<Links>, call: &Call, request: GetReceipt) -> Result<Receipt, Error> {
    let GetReceipt { target, message, seen, caller } = request;
    let id = &links.fleet.resolve(&target, &caller, TextMatch::WholeName).await?.id;
    let receipt =
        patiently(call, None, links.poll(id, &LinkReceipt { message, seen })).await.ok_or_else(reach::exited)??;
    Ok(Receipt { id: id.clone(), ..receipt })
}

async fn take_back(links: &Rc<Links>, _: &Call, TakeBack { target, caller }: TakeBack) -> Result<TakenBack, Error> {
    let id = &links.fleet.resolve(&target, &caller, TextMatch::WholeName).await?.id;
    links.ask(id, &LinkTakeBack { expires_at: Timestamp::default() }).await
}

async fn read(links: &Rc<Links>, _: &Call, ReadChat { target, last, caller }: ReadChat) -> Result<Excerpt, Error> {
    let id = &links.fleet.resolve(&target, &caller, TextMatch::Anywhere).await?.id;
    links.ask(id, &LinkRead { last }).await
}

async fn interrupt(links: &Rc<Links>, _: &Call, Interrupt { target, caller }: Interrupt) -> Result<Interrupted, Error> {
    let id = &links.fleet.resolve(&target, &caller, TextMatch::WholeName).await?.id;
    links.ask(id, &LinkInterrupt { expires_at: Timestamp::default() }).await
}

async fn wait(links: &Rc<Links>, call: &Call, request: WaitUntil) -> Result<Arc<Instance>, Error> {
    let WaitUntil { target, until, timeout_ms, caller } = request;
    let until = if until.is_empty() { vec![StatusPattern::Idle] } else { until };
    let mut row = links.fleet.resolve(&target, &caller, TextMatch::Anywhere).await?;
    let (_, changes) = links.fleet.subscribe(Scope::ALL);
    let until_wanted = async {
        while !until.iter().any(|pattern| pattern.matches(&row)) {
            if row.reason == Some(Reason::NoExtension) {
                // Its status would stay unknown for ever.
                links.check(&row).await?;
            }
            changes.next().await;
            row = links.fleet.row(&row.id).ok_or_else(reach::exited)?;
        }
        Ok(())
    };
    match patiently(call, timeout_ms, until_wanted).await {
        Some(outcome) => outcome.map(|()| row),
        None => {
            let message = format!("timed out; that Pi is still {}", describe(row.status, row.reason));
            Err(Error::new(ErrorKind::Timeout, message).with("instance", row))
        }
    }
}

async fn attach(links: &Rc<Links>, call: &Call, request: Attach) -> Result<Arc<Instance>, Error> {
    let row = links.fleet.resolve(&request.target, &request.caller, TextMatch::Anywhere).await?;
    links.check(&row).await?;
    call.then(relay_chat(links.clone(), row.id.clone(), request.after, call.connection.clone()));
    Ok(row)
}

async fn question(links: &Rc<Links>, _: &Call, GetQuestion { target }: GetQuestion) -> Result<Option<Question>, Error> {
    let row = links.fleet.resolve(&target, &Caller::default(), TextMatch::Anywhere).await?;
    match host_of_agent(&row).filter(|_| row.reason == Some(Reason::Dialog)) {
        Some(owner) => links.ask(owner, &LinkQuestion { pid: row.pid }).await,
        None => Ok(None),
    }
}

async fn answer(links: &Rc<Links>, _: &Call, request: AnswerQuestion) -> Result<Done, Error> {
    let AnswerQuestion { target, question, reply } = request;
    let row = links.fleet.resolve(&target, &Caller::default(), TextMatch::WholeName).await?;
    let not_an_agent = || Error::new(ErrorKind::Refused, "only a background agent's dialog can be answered from here");
    links.ask(host_of_agent(&row).ok_or_else(not_an_agent)?, &LinkAnswer { question, reply }).await
}

/// An agent's dialogs go to the Pi that started it, as its RPC host.
fn host_of_agent(row: &Instance) -> Option<&InstanceId> {
    row.parent.as_ref().filter(|_| row.profile.as_ref().is_some_and(|seat| seat.role == Role::Agent))
}

async fn relay_chat(links: Rc<Links>, id: InstanceId, mut after: Option<String>, viewer: Rc<Connection>) {
    let error = loop {
        match links.poll(&id, &LinkFollow { after: after.clone() }).await {
            Ok(None) => {}
            Ok(Some(update)) => {
                after = Some(update.cursor.clone());
                let line = rpc::notification(&Chat { id: id.clone(), update });
                viewer.send(&line).await;
            }
            Err(error) => break error,
        }
    };
    viewer.send(&rpc::notification(&Detached { id, error })).await;
}

/// `None` if the time runs out or the caller leaves first.
async fn patiently<T>(call: &Call, timeout_ms: Option<u64>, work: impl Future<Output = T>) -> Option<T> {
    let limit = timeout_ms.map_or(Duration::MAX, Duration::from_millis);
    tokio::time::timeout(limit, call.connection.while_open(work)).await.ok().flatten()
}
