//! Exactly once, whoever is killed at whichever step.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;

/// How far a window's message and handoff have come when the victim is killed.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    /// Sent to a daemon that has not read them.
    Sent,
    /// On the daemon's disk, and not offered to the owner.
    Accepted,
    /// In the queue of an owner that is at work.
    Offered,
    /// In the owner's session, unknown to the daemon.
    Landed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Victim {
    Daemon,
    Window,
    Owner,
}

#[test]
fn every_accepted_message_and_handoff_lands_exactly_once() {
    let sandbox = with_profile();
    summarise_with(&sandbox, Reply::text("summary"));
    let steps = [Step::Sent, Step::Accepted, Step::Offered, Step::Landed];
    let all: Vec<_> = steps
        .iter()
        .flat_map(|&step| [Victim::Daemon, Victim::Window, Victim::Owner].map(|victim| (step, victim)))
        .collect();
    let cases = Just(all).prop_shuffle().new_tree(&mut TestRunner::deterministic()).unwrap().current();
    let mut owner = in_work(&sandbox).rpc();
    let mut window = in_work(&sandbox).rpc();
    run(&mut owner, "main");
    let main = session_of(&sandbox, owner.pid());

    for (n, &(step, victim)) in cases.iter().enumerate() {
        eprintln!("case {n}: {victim:?} at {step:?}");
        run(&mut window, &format!("task {n}."));
        wait_all_delivered(&sandbox);
        sandbox.pictl(["wait", &owner.pid().to_string()]).success();
        let busy = sandbox.model().hold(&format!("busy {n}."));
        if matches!(step, Step::Offered | Step::Landed) {
            prompt(&mut owner, &format!("busy {n}."));
            busy.wait_reached();
        }

        let mut paused = (step == Step::Sent).then(|| sandbox.pause_daemon());
        if step == Step::Accepted {
            signal(owner.pid(), Signal::STOP);
        }
        let send = |window: &mut RpcPi, text: &str| match step {
            Step::Sent => window.send(&json!({"type": "prompt", "message": text})),
            _ => prompt(window, text),
        };
        send(&mut window, &format!("/tell-main message {n}."));
        send(&mut window, "/complete");
        if step == Step::Sent {
            let closings =
                || sandbox.model().requests().iter().filter(|request| request.prompt().starts_with(CLOSING)).count();
            wait_until("the closing turn", closings, |count| *count > n);
        } else if step != Step::Accepted {
            let offered = |letter: &Value| letter["offered_in"] != json!([]);
            wait_until("the offer", || ledger(&sandbox), |now| now["mail"].as_array().unwrap().iter().all(offered));
        }
        if step == Step::Landed {
            // The answer to that offer may still be on its way.
            sandbox.pictl(["profile", "ls"]).success();
            paused = Some(sandbox.pause_daemon());
            busy.release();
            wait_mail(&main, &format!("message {n}."));
        }

        match victim {
            Victim::Daemon => {
                signal(paused.as_ref().map_or_else(|| sandbox.daemon_pid(), daemon::Paused::pid), Signal::KILL)
            }
            Victim::Window => signal(window.pid(), Signal::KILL),
            Victim::Owner => signal(owner.pid(), Signal::KILL),
        }
        drop(paused);
        busy.release();
        signal(owner.pid(), Signal::CONT);
        wait_until("a daemon", || sandbox.pictl(["daemon", "start"]).code, |code| *code == 0);
        match victim {
            Victim::Daemon => {}
            Victim::Window => window = in_work(&sandbox).rpc(),
            Victim::Owner => {
                wait_gone(owner.pid());
                owner = in_work(&sandbox).rpc();
            }
        }
        wait_mail(&main, &format!("Task: task {n}."));
        if victim != Victim::Window {
            wait_role(&window, "the window's end", |role| role["completed"] == true);
        }
    }

    wait_all_delivered(&sandbox);
    let mail = mail_in(&main);
    for (n, case) in cases.iter().enumerate() {
        for text in [format!("]\nmessage {n}."), format!("]\nTask: task {n}."), format!("]\ntask {n}.")] {
            assert_eq!(mail.iter().filter(|one| one.contains(&text)).count(), 1, "{text:?} in {case:?}: {mail:#?}");
        }
    }
}

fn ledger(sandbox: &Sandbox) -> Value {
    fs::read_to_string(sandbox.pictl_home().join("state/profiles/work/profile.json")).unwrap().parse().unwrap()
}
