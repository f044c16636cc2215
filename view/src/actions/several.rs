//! One action for several rows or tasks. It is asked for once, and runs for each in turn with that one's own consents.

use pictl_protocol::methods::actions::{Answers, Ask, Asking, Offer, Performer, RunAction, Step};
use pictl_protocol::methods::views::Marked;
use pictl_protocol::rpc::{Error, ErrorKind};
use serde::{Deserialize, Serialize};

use super::Command;
use super::run::run_one;
use crate::Calls;

/// The answer that holds the [`Member`]s from one call to the next.
pub const MEMBERS: &str = "several";

/// Each command that works on several, with its word.
const COMMANDS: [(Command, &str); 8] = [
    (Command::Reply, "prompt"),
    (Command::Land, "land"),
    (Command::Close, "close"),
    (Command::Continue, "continue"),
    (Command::Discard, "discard"),
    (Command::Interrupt, "interrupt"),
    (Command::Unread, "mark"),
    (Command::Mute, "mute"),
];

#[derive(Serialize, Deserialize)]
struct Member {
    name: String,
    request: RunAction,
    /// The last step asked a question of this one alone.
    has_asked: bool,
    outcome: Option<Result<Vec<String>, String>>,
}

/// What can be done with all of `marked` at once.
pub fn offers_for_several(marked: &[Marked]) -> Vec<Offer> {
    COMMANDS.into_iter().filter_map(|(command, word)| offer_for(marked, command, word)).collect()
}

fn offer_for(marked: &[Marked], command: Command, word: &str) -> Option<Offer> {
    // A row that asks has its key for the answer, and still takes a prompt.
    let is_wanted = |offer: &&Offer| {
        if command == Command::Reply {
            ["send", "prompt"].contains(&&*offer.action)
        } else {
            offer.command == Some(command)
        }
    };
    let offers: Vec<_> = marked.iter().map(|one| one.actions.iter().find(is_wanted)).collect();
    let first = offers.iter().flatten().min_by_key(|offer| offer.refusal.is_some())?;
    let mut members: Vec<Member> = Vec::new();
    for (Marked { name, id, .. }, offer) in marked.iter().zip(&offers) {
        let mut answers = offer.map(|offer| offer.asking.answers.clone()).unwrap_or_default();
        // A switch goes the same way for all.
        answers.extend(first.asking.answers.get_key_value("on").map(|(name, on)| (name.clone(), on.clone())));
        // Two agents may be on one task.
        if answers.contains_key("task") && members.iter().any(|member| member.request.answers == answers) {
            continue;
        }
        let refusal = offer.map_or(Some("it is on no task".into()), |offer| offer.refusal.clone());
        let request = RunAction { action: first.action.clone(), id: id.clone(), answers };
        members.push(Member { name: name.clone(), request, has_asked: false, outcome: refusal.map(Err) });
    }
    let word = if first.asking.answers.contains_key("on") { &first.label } else { word };
    let names: Vec<_> = members.iter().filter(|member| member.outcome.is_none()).map(|member| &*member.name).collect();
    let label = format!("{word} {}", names.len());
    let for_all =
        |ask: &Ask| Ask { label: label.clone(), warning: vec![format!("For {}.", names.join(", "))], ..ask.clone() };
    Some(Offer {
        command: Some(command),
        // It then goes on if the dashboard is closed.
        by: Performer::Pictl,
        progress: Some(format!("{label}…")),
        may_ask: true,
        is_guarded: false,
        draft: first.draft.as_ref().map(|_| MEMBERS.into()),
        asking: Asking { asks: first.asking.asks.iter().map(for_all).collect(), answers: stored(&members) },
        label,
        ..(*first).clone()
    })
}

/// `typed` is for the member that has asked, or else for all.
pub async fn run(daemon: &dyn Calls, performer: Performer, members: &str, typed: Answers) -> Result<Step, Error> {
    let unreadable =
        |error| Error::new(ErrorKind::InvalidParams, format!("the answer `{MEMBERS}` was changed: {error}"));
    let mut members: Vec<Member> = serde_json::from_str(members).map_err(unreadable)?;
    let is_for_all = members.iter().all(|member| !member.has_asked);
    for member in &mut members {
        if std::mem::take(&mut member.has_asked) || is_for_all {
            member.request.answers.extend(typed.clone());
        }
    }
    while let Some(member) = members.iter_mut().find(|member| member.outcome.is_none()) {
        member.outcome = Some(match run_one(daemon, performer, member.request.clone()).await {
            Ok(Step::Done { message, details, .. }) => Ok(message.into_iter().chain(details).collect()),
            Err(error) => Err(error.message),
            Ok(Step::Ask(Asking { answers, mut asks })) => {
                (member.request.answers, member.has_asked) = (answers, true);
                let heading = format!("{}:", member.name);
                if let Some(ask) = asks.first_mut() {
                    ask.warning.splice(..0, members.iter().flat_map(lines).chain([heading]));
                }
                return Ok(Step::Ask(Asking { answers: stored(&members), asks }));
            }
        });
    }
    let outcomes = || members.iter().filter_map(|member| member.outcome.as_ref());
    let done = outcomes().filter(|outcome| outcome.as_ref().is_ok_and(|lines| !lines.is_empty())).count();
    let has_failed = outcomes().any(Result::is_err);
    if done == 0 && !has_failed {
        return Ok(Step::Done { message: None, details: Vec::new(), has_failed });
    }
    let details = members.iter().flat_map(lines).collect();
    Ok(Step::Done { message: Some(format!("{done} of {} done", members.len())), details, has_failed })
}

fn stored(members: &[Member]) -> Answers {
    [(MEMBERS.into(), serde_json::json!(members).to_string())].into()
}

/// What has come of one, if anything has yet.
fn lines(Member { name, outcome, .. }: &Member) -> Vec<String> {
    let text = match outcome {
        None => return Vec::new(),
        Some(Ok(lines)) if lines.is_empty() => format!("{name}: left as it is"),
        Some(Ok(lines)) => format!("{name}: {}", lines.join("\n  ")),
        Some(Err(cause)) => format!("{name} failed: {}", cause.replace('\n', "\n  ")),
    };
    text.lines().map(|line| pictl_protocol::text::sanitize(line).into()).collect()
}
