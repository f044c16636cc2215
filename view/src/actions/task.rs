//! What can be done with a task. None of this needs a row: each offer's answers name the task.

use pictl_protocol::ids::TaskId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::actions::{Ask, Offer, Performer};
use pictl_protocol::methods::instances::{ReadChat, SendMessage, Target};
use pictl_protocol::methods::tasks::{Clearing, CloseTask, GetTask, ReadTask};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::{KEPT_DAYS, Task};

use super::run::{Report, Run, Stop, ask, done};
use super::start::RETRY;
use super::talk::{GO_ON, deliver, draft_name};
use super::{Action, Command, REVIEW, StartAgent, StartedAgent, blank_row};
use crate::clearing::{self, Plan};
use crate::consent::is_yes;
use crate::landing::LandTask;
use crate::words::count;

pub const LAND: Action = Action {
    by: Performer::Pictl,
    progress: Some("landing…"),
    adapt: |offer, row| {
        about_task(offer, row, "y lands it; s squashes, m merges, f has it fixed, k keeps it, p opens a pull request");
    },
    run: Some(|run| Box::pin(land(run))),
    ..of_task("land", Command::Land)
};

pub const DISCARD: Action = Action {
    progress: Some("discarding…"),
    adapt: |offer, row| about_task(offer, row, &format!("y throws it away; it can be resumed for {KEPT_DAYS} days")),
    run: Some(|run| Box::pin(clear(run, Clearing::Discard))),
    ..of_task("discard", Command::Discard)
};

const PROMPT: Action = Action {
    by: Performer::Pictl,
    progress: Some("sending…"),
    may_ask: false,
    run: Some(|run| Box::pin(prompt(run))),
    ..of_task("prompt", Command::Reply)
};

/// In the order of a dashboard's hints.
pub const OF_A_TASK: &[Action] = &[
    Action::of_front_end("jump", Command::Open),
    Action {
        by: Performer::Pictl,
        progress: Some("resuming…"),
        may_ask: false,
        run: Some(|run| Box::pin(resume(run))),
        ..of_task("resume", Command::Open)
    },
    REVIEW,
    LAND,
    Action {
        label: "prompt",
        adapt: |offer, row| {
            let Some(work) = &row.work else { return };
            offer.draft = Some(draft_name(work.id.as_str()));
            offer.asking.asks.push(Ask { is_multiline: true, ..ask(&format!("to {}", work.name), "text", "a prompt") });
        },
        ..PROMPT
    },
    Action {
        name: "continue_task",
        label: "continue",
        command: Some(Command::Continue),
        adapt: |offer, _| drop(offer.asking.answers.insert("text".into(), GO_ON.into())),
        ..PROMPT
    },
    RETRY,
    super::start::NEW,
    DISCARD,
    Action {
        label: "remove worktree",
        progress: Some("closing…"),
        adapt: |offer, row| about_task(offer, row, "y closes its agents and removes its worktree; the branch stays"),
        run: Some(|run| Box::pin(clear(run, Clearing::Worktree))),
        ..of_task("remove", Command::Close)
    },
    Action {
        label: "clear landed",
        progress: Some("clearing…"),
        adapt: |offer, _| consent(offer, "clear landed", "y clears away every task that has landed"),
        run: Some(|run| Box::pin(clear_landed(run))),
        ..of_task("clear_landed", Command::ClearLanded)
    },
    Action { may_ask: false, run: Some(|run| Box::pin(path(run))), ..of_task("path", Command::Path) },
    Action { command: None, may_ask: false, run: Some(|run| Box::pin(read(run))), ..of_task("read", Command::Open) },
];

const fn of_task(name: &'static str, command: Command) -> Action {
    Action {
        needs_row: false,
        is_for: |row| row.work.is_some(),
        may_ask: true,
        is_guarded: false,
        ..Action::new(name, command)
    }
}

/// The actions of a task, most used first. No two have the same command.
pub fn task_offers(task: &Task) -> Vec<Offer> {
    let (cwd, repo, host) = (Some(task.main_checkout.clone()), Some(task.repo.clone()), task.host.clone());
    let row = Instance { work: Some(task.work.clone().into()), cwd, repo, host, ..blank_row() };
    let offer = |action: &Action| {
        let mut offer = action.offer(&row);
        offer.asking.answers.insert("task".into(), task.work.id.to_string());
        offer.is_guarded = false;
        offer.refusal = match action.name {
            "remove" | "path" if task.folder.is_none() => Some("it has no worktree; resume it first".into()),
            _ => None,
        };
        offer
    };
    let unwanted = if task.instances.is_empty() { "jump" } else { "resume" };
    OF_A_TASK.iter().filter(|action| action.name != unwanted).map(offer).collect()
}

fn about_task(offer: &mut Offer, row: &Instance, hint: &str) {
    let label = [&offer.action].into_iter().chain(row.work.as_ref().map(|work| &work.name)).cloned();
    consent(offer, &label.collect::<Vec<_>>().join(" "), hint);
    offer.asking.answers.extend(row.work.as_ref().map(|work| ("task".into(), work.id.to_string())));
}

fn consent(offer: &mut Offer, label: &str, hint: &str) {
    offer.asking.asks.push(Ask { is_consent: true, ..ask(label, &offer.action, hint) });
}

fn task_of(run: &Run) -> Result<Target, Error> {
    let id =
        run.answer("task").ok_or_else(|| Error::new(ErrorKind::InvalidParams, "the action needs the answer `task`"))?;
    Ok((&TaskId::from(id)).into())
}

async fn land(run: &mut Run<'_>) -> Report {
    let choice = run.answer("land").unwrap_or_default().trim().to_lowercase();
    let choice = if is_yes(&choice) { "y".into() } else { choice };
    // Any other word must not land it by one of its letters.
    if choice.is_empty() || choice.len() > 3 || !choice.chars().all(|letter| "ysmfkp".contains(letter)) {
        return Err(Stop::Declined);
    }
    let [squash, merge, fix, keep, pr] = ['s', 'm', 'f', 'k', 'p'].map(|letter| choice.contains(letter));
    // A question is known by its digest, because a landing finds it only when it has come that far.
    let answers = run.answers_named("agree.");
    let has_declined = answers.iter().any(|(_, typed)| !is_yes(typed));
    let agreed = Some(answers.into_iter().filter(|(_, typed)| is_yes(typed)).map(|(digest, _)| digest).collect());
    let request = LandTask { target: task_of(run)?.text, squash, merge, fix, keep, pr, agreed, ..LandTask::default() };
    if has_declined {
        return run.answer("so_far").map_or(Err(Stop::Declined), |so_far| done(format!("{so_far} The task is kept.")));
    }
    let landed = run.daemon.call(request).await?;
    let mut lines = landed.lines();
    if let Some(earlier) = run.answer("so_far").filter(|_| landed.landed) {
        lines[0] = earlier.into();
    }
    if let Some(mut question) = landed.question {
        let name = format!("agree.{}", question.digest());
        if landed.landed {
            run.has_changed("so_far", lines.join(" "));
            question.lines.splice(..0, lines.clone());
        }
        run.confirm(&name, question)?;
    }
    landed.error.map_or(Ok(lines), |error| Err(error.into()))
}

async fn clear(run: &mut Run<'_>, how: Clearing) -> Report {
    run.check_chosen()?;
    let mut plan = Plan::of(run.daemon, CloseTask { target: task_of(run)?, how, ..CloseTask::default() }, true).await?;
    plan.consents.drain(..).try_for_each(|(name, consent)| run.confirm(name, consent))?;
    Ok(clearing::report(&plan.carry_out(run.daemon).await?, how)?)
}

async fn clear_landed(run: &mut Run<'_>) -> Report {
    run.check_chosen()?;
    let plans = Plan::for_landed(run.daemon, crate::tasks::list::ALL).await?;
    clearing::consent_for_all(&plans).map_or(Ok(()), |consent| run.confirm("delete_ignored", consent))?;
    let (mut cleared, mut left) = (0, Vec::new());
    for (name, plan) in plans {
        match async { clearing::report(&plan?.carry_out(run.daemon).await?, Clearing::Landed) }.await {
            Ok(_) => cleared += 1,
            Err(error) => left.push(format!("{name} is left: {error}")),
        }
    }
    Ok([vec![format!("Cleared {} away.", count(cleared, "task"))], left].concat())
}

/// A task that has no agent is resumed for it.
async fn prompt(run: &mut Run<'_>) -> Report {
    let text = run.answer("text").ok_or(Stop::Declined)?.to_owned();
    let task = run.daemon.call(GetTask { target: task_of(run)?, or_ended: false, quick: true }).await?;
    if task.instances.is_empty() {
        return resume(run).await;
    }
    deliver(run, SendMessage { target: task_of(run)?, text, ..SendMessage::default() }).await
}

async fn resume(run: &mut Run<'_>) -> Report {
    let request = StartAgent {
        task: Some(task_of(run)?.text),
        prompt: run.answer("text").map(String::from),
        ..StartAgent::default()
    };
    let StartedAgent { notes, .. } = run.daemon.call(request).await?;
    done([vec!["resumed".into()], notes].concat().join("; "))
}

async fn path(run: &mut Run<'_>) -> Report {
    let task = run.daemon.call(GetTask { target: task_of(run)?, or_ended: false, quick: true }).await?;
    done(task.folder.ok_or_else(|| Error::new(ErrorKind::Refused, "it has no worktree; resume it first"))?)
}

async fn read(run: &mut Run<'_>) -> Report {
    let excerpt = run.daemon.call(ReadTask::from(ReadChat { target: task_of(run)?, last: None })).await?;
    let lines: Vec<_> = excerpt.messages.iter().flat_map(|message| message.text.lines().map(String::from)).collect();
    if lines.is_empty() { done("It has not answered anything yet.") } else { Ok(lines) }
}
