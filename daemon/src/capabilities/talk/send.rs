//! Giving an agent a prompt, following it, and stopping the agent's work.

use std::rc::Rc;

use pictl_protocol::methods::check_text;
use pictl_protocol::methods::instances::{
    Begin, Begun, Delivery, GetReceipt, Interrupt, Interrupted, Receipt, SendMessage, TakeBack, TakenBack,
    looks_like_command,
};
use pictl_protocol::methods::link::{LinkBegin, LinkCommand, LinkInterrupt, LinkReceipt, LinkSend, LinkTakeBack};
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind};

use super::Talk;
use super::cycles::Awaited;
use crate::capabilities::link::exited_error;
use crate::live_list::TextMatch;
use crate::server::Call;

pub async fn send(talk: &Rc<Talk>, call: &Call, request: SendMessage) -> Result<Receipt, Error> {
    let SendMessage { target, text, command, steer, wait, timeout_ms } = request;
    check_text("message", &text)?;
    if command {
        talk.services.people.refuse_agents(call).await?;
        check_command(&text)?;
    }
    let looks_like_command = !command && looks_like_command(&text);
    let row = talk.services.live_list.resolve(&target, TextMatch::WholeName).await?;
    let id = &row.id;
    let mut receipt = if command {
        talk.links.call_once(id, |expires_at| LinkCommand { text: text.trim().into(), steer, expires_at }).await?
    } else {
        talk.links.call_once(id, |expires_at| LinkSend { text, steer, expires_at }).await?
    };
    let until_final = async {
        while wait && !receipt.stage.delivery.is_final() {
            let next_stage = LinkReceipt { message: receipt.message.clone(), seen: Some(receipt.stage) };
            receipt = talk.links.call_repeatable(id, &next_stage).await?;
        }
        Ok(())
    };
    let awaited = Awaited::answer_of(id);
    let waited = call.with_timeout(timeout_ms, talk.cycles.refuse_endless(call, &awaited, until_final)).await;
    // An agent on another machine does not know what it is called here.
    receipt.id = id.clone();
    receipt.looks_like_command = looks_like_command;
    let error = match waited {
        Some(Ok(())) => return Ok(with_current_count(talk, receipt).await),
        Some(Err(error)) => error,
        None => Error::new(ErrorKind::Timeout, format!("no answer in time; that {} keeps the message", row.agent)),
    };
    Err(error.with_details(ErrorDetails { receipt: Some(receipt), ..ErrorDetails::default() }))
}

fn check_command(text: &str) -> Result<(), Error> {
    match text.trim_start().strip_prefix('/') {
        Some(name) if name.starts_with(|first: char| !first.is_whitespace()) => Ok(()),
        _ => Err(Error::new(ErrorKind::InvalidParams, "a command begins with a slash and its name, as in /review")),
    }
}

/// Passes on the first prompt from `pictl new`. The agent holds it, so a restart of the daemon loses nothing.
pub async fn begin(talk: &Rc<Talk>, call: &Call, Begin { id, launch, prompt }: Begin) -> Result<Begun, Error> {
    prompt.iter().try_for_each(|prompt| check_text("prompt", prompt))?;
    let answer = call.connection.while_open(talk.links.call_repeatable(&id, &LinkBegin { launch, prompt })).await;
    answer.unwrap_or_else(|| Err(exited_error()))
}

pub async fn receipt(talk: &Rc<Talk>, call: &Call, request: GetReceipt) -> Result<Receipt, Error> {
    let GetReceipt { target, message, seen } = request;
    let id = &talk.resolve(&target, TextMatch::WholeName).await?.id;
    let awaited = Awaited::answer_of(id);
    let request = LinkReceipt { message, seen };
    let receipt = talk.cycles.refuse_endless(call, &awaited, talk.links.call_repeatable(id, &request)).await?;
    Ok(with_current_count(talk, Receipt { id: id.clone(), ..receipt }).await)
}

/// Whoever has waited for an answer goes on to look at the changes.
async fn with_current_count(talk: &Talk, receipt: Receipt) -> Receipt {
    if receipt.stage.delivery == Delivery::Answered {
        talk.recounts.now(&receipt.id).await;
    }
    receipt
}

pub async fn take_back(talk: &Rc<Talk>, _: &Call, TakeBack { target }: TakeBack) -> Result<TakenBack, Error> {
    let row = talk.services.live_list.resolve(&target, TextMatch::WholeName).await?;
    talk.links.call_once(&row.id, |expires_at| LinkTakeBack { expires_at }).await
}

pub async fn interrupt(talk: &Rc<Talk>, _: &Call, request: Interrupt) -> Result<Interrupted, Error> {
    let row = talk.services.live_list.resolve(&request.target, TextMatch::WholeName).await?;
    talk.links.call_once(&row.id, |expires_at| LinkInterrupt { expires_at }).await
}
