//! Actions against a scripted daemon.

use std::cell::RefCell;
use std::collections::BTreeSet;

use pictl_protocol::methods::actions::{Answers, RunAction, Step};
use pictl_protocol::methods::views::Marked;
use pictl_protocol::rpc::{Error, ErrorKind};
use serde_json::{Value, json};

use super::*;
use crate::{Calls, complete, samples};

/// Has one row, which is busy if it has a queued prompt, and notes each change that it is asked for.
#[derive(Default)]
struct Daemon {
    row: RefCell<Value>,
    queued: RefCell<Vec<&'static str>>,
    ignored: RefCell<Vec<&'static str>>,
    changes: RefCell<Vec<(&'static str, Value)>>,
}

impl Calls for Daemon {
    fn call_by_name(&self, method: &'static str, params: Value, only_reads: bool) -> Pending<'_, Result<Value, Error>> {
        let dropped: Vec<_> =
            self.queued.borrow().iter().map(|text| json!({"text": text, "is_draft": false})).collect();
        let answer = match method {
            "instances.close" if !dropped.is_empty() && params["force"] == false => {
                Err(Error::new(ErrorKind::Busy, "busy"))
            }
            "instances.close" => {
                Ok(json!([{"id": "a", "ignored": self.ignored, "exited": true, "removed": true, "dropped": dropped}]))
            }
            "instances.send" => Ok(json!({"id": "a", "message": "m", "delivery": "delivered"})),
            _ => Ok(json!(self.row())),
        };
        if !only_reads {
            self.changes.borrow_mut().push((method, params));
        }
        Box::pin(std::future::ready(answer))
    }
}

impl Daemon {
    fn with_row(keys: Value) -> Self {
        Self { row: keys.into(), ..Self::default() }
    }

    fn row(&self) -> Instance {
        Instance { id: "a".into(), ..samples::row(&self.row.borrow()) }
    }

    fn offered(&self, action: &str) -> Answers {
        offers(Some(&self.row())).into_iter().find(|offer| offer.action == action).unwrap().asking.answers
    }

    fn run(&self, action: &str, mut answers: Answers, typed: &[(&str, &str)]) -> Result<Step, Error> {
        answers.extend(typed.iter().map(|&(name, text)| (name.into(), text.into())));
        complete(run(self, Performer::Daemon, RunAction { action: action.into(), id: Some("a".into()), answers }))
    }

    /// Returns the answers to go on with, and the one ask's name and warning.
    #[track_caller]
    fn expect_ask(&self, action: &str, answers: Answers, typed: &[(&str, &str)]) -> (Answers, String) {
        let Ok(Step::Ask(Asking { answers, asks })) = self.run(action, answers, typed) else {
            panic!("nothing is asked")
        };
        assert!(self.changes.borrow().is_empty() && asks.len() == 1);
        (answers, format!("{}: {}", asks[0].name, asks[0].warning.join("|")))
    }
}

fn done(message: &str, details: &[&str]) -> Step {
    Step::Done {
        message: Some(message.into()),
        details: details.iter().map(|&line| line.into()).collect(),
        has_failed: false,
    }
}

const DECLINED: Step = Step::Done { message: None, details: Vec::new(), has_failed: false };

#[test]
fn no_row_or_task_has_two_actions_with_one_command_or_name() {
    let (rows, tasks) = (samples::rows(), samples::tasks());
    for offers in rows.iter().map(|row| offers(Some(row))).chain(tasks.iter().map(task_offers)) {
        let commands: Vec<_> = offers.iter().filter_map(|offer| offer.command).collect();
        assert_eq!(BTreeSet::from_iter(&commands).len(), commands.len(), "{commands:?}");
        assert_eq!(BTreeSet::from_iter(offers.iter().map(|offer| &offer.action)).len(), offers.len());
    }
}

#[test]
fn whatever_destroys_work_asks_for_a_yes_first() {
    let destroys = [Command::Close, Command::Discard, Command::Interrupt, Command::Land, Command::ClearLanded];
    let all = [offers(Some(&samples::rows()[0])), task_offers(&samples::tasks()[0])].concat();
    for command in destroys {
        let offers: Vec<_> = all.iter().filter(|offer| offer.command == Some(command)).collect();
        assert!(!offers.is_empty() && offers.iter().all(|offer| offer.asking.asks[0].is_consent), "{command:?}");
    }
    let daemon = Daemon::with_row(json!({}));
    assert_eq!(daemon.run("interrupt", Answers::new(), &[("interrupt", "")]).unwrap(), DECLINED);
    assert!(daemon.changes.take().is_empty());
}

#[test]
fn an_action_for_several_is_asked_once_then_for_each_loss_and_says_what_came_of_each() {
    let daemon = Daemon::with_row(json!({}));
    let marked =
        |name: &str, id: &str| Marked { name: name.into(), id: Some(id.into()), actions: offers(Some(&daemon.row())) };
    let offers = offers_for_several(&[marked("one", "a"), marked("two", "gone"), marked("three", "a")]);
    let Offer { asking, .. } = offers.into_iter().find(|offer| offer.command == Some(Command::Close)).unwrap();
    assert_eq!((&*asking.asks[0].label, &*asking.asks[0].warning[0]), ("close 3", "For one, two, three."));
    *daemon.ignored.borrow_mut() = vec!["/w/.env"];

    let (answers, asked) = daemon.expect_ask("close", asking.answers, &[("close", "w")]);
    assert!(asked.starts_with("delete_ignored: one:|"), "{asked}");
    let (answers, asked) = daemon.expect_ask("close", answers, &[("delete_ignored", "n")]);
    assert!(
        asked.starts_with("delete_ignored: one: left as it is|two failed: that agent has exited|three:|"),
        "{asked}"
    );
    let Ok(Step::Done { message, details, has_failed }) = daemon.run("close", answers, &[("delete_ignored", "y")])
    else {
        panic!("it has not ended")
    };

    assert_eq!((message.as_deref(), has_failed), (Some("1 of 3 done"), true));
    assert_eq!(details[2], "three: closed, and its worktree removed");
    assert_eq!(daemon.changes.take().len(), 1);
}

#[test]
fn a_close_asks_about_each_loss_and_then_does_only_what_was_agreed() {
    let daemon = Daemon::with_row(json!({}));
    *daemon.queued.borrow_mut() = vec!["and \x1b then"];
    *daemon.ignored.borrow_mut() = vec!["/w/.env"];

    let (answers, asked) = daemon.expect_ask("close", Answers::new(), &[]);
    assert_eq!(asked, "close: ");
    let (answers, asked) = daemon.expect_ask("close", answers, &[("close", "W ")]);
    assert_eq!(
        asked,
        "force: > and \u{fffd} then|It has 1 queued prompt. Drop that, interrupt any work, and close it?"
    );
    let (answers, asked) = daemon.expect_ask("close", answers, &[("force", "yes")]);
    assert!(asked.starts_with("delete_ignored: ") && asked.contains("|  /w/.env|"), "{asked}");
    assert_eq!(daemon.run("close", answers.clone(), &[("delete_ignored", "")]).unwrap(), DECLINED);
    assert!(daemon.changes.borrow().is_empty());

    let step = daemon.run("close", answers, &[("delete_ignored", "y")]).unwrap();
    assert_eq!(step, done("closed, and its worktree removed; dropped 1 queued prompt", &["> and \u{fffd} then"]));
    let [(_, close)] = &daemon.changes.take()[..] else { panic!("not one change") };
    let sent = ["force", "worktree", "delete_ignored", "delete_all_ignored"].map(|key| &close[key]);
    assert_eq!(json!(sent), json!([true, true, ["/w/.env"], false]));
}

#[test]
fn a_yes_does_not_cover_what_has_been_added_since_it_was_asked_for() {
    let daemon = Daemon::with_row(json!({}));
    *daemon.ignored.borrow_mut() = vec!["/w/.env"];
    let (answers, _) = daemon.expect_ask("close", Answers::new(), &[("close", "w")]);

    daemon.ignored.borrow_mut().push("/w/notes.db");

    let (answers, asked) = daemon.expect_ask("close", answers, &[("delete_ignored", "y")]);
    assert!(asked.contains("/w/notes.db"), "{asked}");
    assert_eq!(daemon.expect_ask("close", answers, &[]).1, asked, "the old yes is not handed back");
}

#[test]
fn a_prompt_that_a_question_has_overtaken_needs_a_second_enter() {
    let daemon = Daemon::with_row(json!({}));
    let offered = daemon.offered("send");
    *daemon.row.borrow_mut() = json!({"attention": "dialog", "reason": "dialog", "question": "q1"});

    let (answers, asked) = daemon.expect_ask("send", offered, &[("text", "yes")]);

    assert!(asked.starts_with("text: It asks a question now."), "{asked}");
    assert_eq!(daemon.run("send", answers, &[]).unwrap(), done("delivered", &[]));
    assert_eq!(daemon.changes.take()[0].1["text"], "yes");
}

#[test]
fn a_switch_goes_to_the_opposite_of_what_was_shown() {
    let daemon = Daemon::with_row(json!({"muted": false}));
    let offered = daemon.offered("mute");
    *daemon.row.borrow_mut() = json!({"muted": true});

    assert_eq!(daemon.run("mute", offered, &[]).unwrap(), done("muted", &[]));
    assert_eq!(daemon.run("mute", Answers::new(), &[]).unwrap(), done("no longer muted", &[]));
}

#[test]
fn what_cannot_be_run_is_refused_with_the_cause() {
    let daemon = Daemon::with_row(json!({"agent": "my\x1b[2Jagent"}));
    for (action, cause) in [
        ("send", "send does not work on that my\u{fffd}[2Jagent: "),
        ("new", "`pictl act`"),
        ("diff", "front end"),
        ("fly", "does not exist"),
    ] {
        let message = daemon.run(action, Answers::new(), &[]).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
    // The daemon finds a row by its words too.
    let of_another = RunAction { action: "mute".into(), id: Some("gone".into()), answers: Answers::new() };
    assert_eq!(complete(run(&daemon, Performer::Daemon, of_another)).unwrap_err().kind(), ErrorKind::NotFound);
    assert!(daemon.changes.take().is_empty());
}
