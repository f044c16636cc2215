//! What a person is asked before pictl does something that cannot be undone.

use std::hash::{Hash, Hasher};

use fnv::FnvHasher;
use pictl_protocol::methods::instances::UnsentText;
use pictl_protocol::methods::sessions::Tree;
use serde::{Deserialize, Serialize};

use crate::question::Response;
use crate::{receipts, words};

/// A question for a yes or a no.
#[derive(Hash, Serialize, Deserialize)]
pub struct Consent {
    /// What would be lost, to be shown before the question.
    pub lines: Vec<String>,
    pub question: String,
}

impl Consent {
    /// Stands for all that is shown, so that a yes counts for nothing else.
    pub fn digest(&self) -> String {
        let mut shown = FnvHasher::default();
        self.hash(&mut shown);
        shown.finish().to_string()
    }
}

impl From<String> for Consent {
    fn from(question: String) -> Self {
        Self { lines: Vec::new(), question }
    }
}

/// `None` for anything but a yes or a no.
pub fn yes_or_no(typed: &str) -> Option<bool> {
    match typed.trim().to_lowercase().as_str() {
        "y" | "yes" => Some(true),
        "n" | "no" => Some(false),
        _ => None,
    }
}

pub fn is_yes(typed: &str) -> bool {
    yes_or_no(typed) == Some(true)
}

/// `verb` is `close` or `complete`.
pub fn end_while_busy(verb: &str, dropped: &[UnsentText]) -> Consent {
    let question = match dropped {
        [] => format!("It is working, or has a question. Interrupt it, and {verb} it?"),
        texts => format!("It has {}. Drop that, interrupt any work, and {verb} it?", receipts::unsent(texts)),
    };
    Consent { lines: receipts::quoted(dropped), question }
}

pub fn delete_ignored<'a>(paths: impl IntoIterator<Item = &'a String>) -> Consent {
    let heading = "These are ignored by git, and go with their worktree:".to_owned();
    let lines = [heading].into_iter().chain(paths.into_iter().map(|path| format!("  {path}"))).collect();
    Consent { lines, question: "Delete them?".into() }
}

/// Each of `own` is such as `the branch fix`.
pub fn delete_users_own(own: &[String]) -> Consent {
    let question = if own.len() == 1 { "Delete it?" } else { "Delete them?" };
    Consent { lines: vec![format!("pictl did not make {}.", own.join(" or "))], question: question.into() }
}

pub fn run_outside_sandbox(task: &str, commands: &[String]) -> Consent {
    let lines = vec![format!(
        "The agent of {task} was in a sandbox. {} would run its code outside that, as you.",
        commands.join(" and ")
    )];
    Consent { lines, question: "Have you read its diff, and may that run?".into() }
}

pub fn delete_trees(trees: &[Tree]) -> Consent {
    format!("Delete {}?", words::trees(trees)).into()
}

pub fn move_forks(number: usize) -> Consent {
    format!("Move {}?", words::count(number as u64, "legacy fork")).into()
}

pub fn delete_profile(name: &str) -> Consent {
    format!("Delete the profile {name}, with its handoffs and transcripts?").into()
}

pub fn keep_flag(conversation: &str, flag: &str) -> Consent {
    let lines = vec![format!("{conversation} had an extension's flag, which may start work: {flag}")];
    Consent { lines, question: "Give it again, now and at later restores?".into() }
}

pub fn respond(response: &Response) -> Consent {
    Consent::from(match response {
        Response::Reply(reply) => format!("Answer \"{}\"?", reply.replace('\n', "\" and \"")),
        Response::Cancel => "Cancel it?".into(),
        Response::Keys(keys) => format!("Press {}?", keys.join(" ")),
    })
}
