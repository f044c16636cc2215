//! Sending the comments as one prompt. Each is removed only when that has been seen in the conversation.

use std::sync::Arc;

use anyhow::ensure;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::methods::instances::{Delivery, GetReceipt, SendMessage};
use pictl_protocol::rpc::ErrorKind;
use pictl_view::receipts;
use pictl_view::words::count;

use super::comment::{self, Comment, Queued};
use super::file::File;
use super::load;
use super::store::Store;
use crate::screen::worker;
use crate::subject::Subject;

pub struct Sending {
    pub agent: InstanceId,
    pub name: String,
    pub subject: Subject,
    pub files: Vec<Arc<File>>,
}

/// Returns what to tell the user.
pub fn send(store: &Store, Sending { agent, name, subject, files }: Sending) -> anyhow::Result<String> {
    let _lock = store.lock_sending()?;
    let mut comments = store.comments()?;
    comments.retain(|comment| comment.queued.is_none());
    ensure!(!comments.is_empty(), "there is no unsent comment");

    // The screen may lack a comment's lines, or be a moment behind.
    let has_comment = |file: &File| comments.iter().flat_map(|comment| &comment.path).any(|path| file.is_called(path));
    let commented = files.iter().filter(|file| has_comment(file)).map(|file| &file.info);
    let whole = load::more_of(&subject, commented, true, |_| true);
    let files = whole.map_or(files, |whole| whole.into_values().map(File::new).map(Arc::new).collect());

    let text = comment::prompt(&comments, &files);
    let receipt = worker::call(&SendMessage { target: (&agent).into(), text, ..SendMessage::default() })?;
    receipts::check_delivery(&receipt)?;
    let outcome =
        format!("Sent {} to {name}: {}.", count(comments.len() as u64, "comment"), receipts::delivery(&receipt));
    let queued = Queued { agent, message: receipt.message };
    // One that another review has edited meanwhile is another comment.
    let stored = store.change_comments(|stored| match receipt.stage.delivery {
        Delivery::Queued => {
            stored.iter_mut().filter(|one| comments.contains(one)).for_each(|one| one.queued = Some(queued.clone()));
        }
        _ => stored.retain(|one| !comments.contains(one)),
    });
    Ok(stored.map_or_else(|error| format!("{outcome} They are still listed as unsent: {error:#}"), |_| outcome.clone()))
}

/// Asks what has become of the comments that were queued. Returns a warning if some are unsent again.
pub fn settle(store: &Store) -> anyhow::Result<Option<String>> {
    let mut messages: Vec<_> = store.comments()?.into_iter().filter_map(|comment| comment.queued).collect();
    messages.dedup();
    let mut warning = None;
    for queued in messages {
        let request = GetReceipt { target: (&queued.agent).into(), message: queued.message.clone(), seen: None };
        let cause = match worker::call(&request) {
            Ok(receipt) if receipt.stage.delivery == Delivery::Queued => continue,
            Ok(receipt) => receipts::check_delivery(&receipt).err().map(|error| error.message),
            Err(error) if error.kind() == ErrorKind::NotFound => Some("their agent cannot say if it got them".into()),
            Err(_) => continue,
        };
        let is_in_it = |comment: &Comment| comment.queued.as_ref() == Some(&queued);
        store.change_comments(|stored| match cause {
            None => stored.retain(|comment| !is_in_it(comment)),
            Some(_) => stored.iter_mut().filter(|comment| is_in_it(comment)).for_each(|comment| comment.queued = None),
        })?;
        warning = cause.map(|cause| format!("Queued comments are unsent again: {cause}.")).or(warning);
    }
    Ok(warning)
}
