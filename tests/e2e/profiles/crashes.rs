//! Exactly once, whoever is killed at whichever step.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;

/// How far a window's message and handoff have come when a process is killed.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    /// Sent to a daemon that has not read them.
    Sent,
    /// On the daemon's disk, and not offered to the owner.
    Accepted,
    /// In the queue of an owner that is at work.
    Offered,
    /// In the owner's session, unknown to the daemon.
    Delivered,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Killed {
    Daemon,
    Window,
    Owner,
}

#[test]
fn every_accepted_message_and_handoff_is_delivered_exactly_once() {
    let sandbox = with_profile();
    summarise_with(&sandbox, Reply::text("summary"));
    let steps = [Step::Sent, Step::Accepted, Step::Offered, Step::Delivered];
    let all: Vec<_> = steps
        .iter()
        .flat_map(|&step| [Killed::Daemon, Killed::Window, Killed::Owner].map(|killed| (step, killed)))
        .collect();
    let cases = Just(all).prop_shuffle().new_tree(&mut TestRunner::deterministic()).unwrap().current();
    let mut owner = in_work(&sandbox).rpc();
    let mut window = in_work(&sandbox).rpc();
    run(&mut owner, "main");
    let main = session_of(&sandbox, owner.pid());

    for (n, &(step, killed)) in cases.iter().enumerate() {
        eprintln!("case {n}: {killed:?} at {step:?}");
        run(&mut window, &format!("task {n}."));
        wait_all_delivered(&sandbox);
        sandbox.pictl(["wait", &owner.pid().to_string()]).success();
        let busy = sandbox.model().hold(&format!("busy {n}."));
        if matches!(step, Step::Offered | Step::Delivered) {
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
            wait_all_offered(&sandbox);
        }
        if step == Step::Delivered {
            paused = Some(sandbox.pause_daemon());
            busy.release();
            wait_mail(&main, &format!("message {n}."));
        }

        match killed {
            Killed::Daemon => {
                signal(paused.as_ref().map_or_else(|| sandbox.daemon_pid(), daemon::Paused::pid), Signal::KILL)
            }
            Killed::Window => signal(window.pid(), Signal::KILL),
            Killed::Owner => signal(owner.pid(), Signal::KILL),
        }
        drop(paused);
        busy.release();
        signal(owner.pid(), Signal::CONT);
        wait_until("a daemon", || sandbox.pictl(["daemon", "start"]).code, |code| *code == 0);
        match killed {
            Killed::Daemon => {}
            Killed::Window => window = in_work(&sandbox).rpc(),
            Killed::Owner => {
                wait_gone(owner.pid());
                owner = in_work(&sandbox).rpc();
            }
        }
        eventually("the handoff", || {
            let mail = mail_in(&main);
            let has_come = mail.iter().any(|one| one.contains(&format!("Task: task {n}.")));
            has_come.then_some(()).ok_or_else(|| format!("{mail:#?}\nthe window's notices: {:#?}", notices(&window)))
        });
        if killed != Killed::Window {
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

#[test]
fn a_message_whose_acknowledgement_was_lost_is_not_repeated_after_a_reload() {
    let sandbox = with_profile();
    let owner = in_work(&sandbox).in_pane(&sandbox.tmux().window("work"));
    owner.run("main");
    owner.wait_label();
    let main = session_of(&sandbox, owner.pid);

    // Reloaded first, the extension has only the session file to tell it what has arrived.
    for (message, reloads_first) in [("first message", false), ("second message", true)] {
        let work = format!("work {reloads_first}");
        let busy = sandbox.model().hold(&work);
        owner.submit(&work);
        busy.wait_reached();
        sandbox.pictl(["tell", "work", message]).success();
        wait_all_offered(&sandbox);
        owner.round_trip();
        sandbox.forbid_autostart();
        let paused = sandbox.pause_daemon();
        busy.release();
        wait_mail(&main, message);
        signal(paused.pid(), Signal::KILL);
        wait_gone(paused.pid());
        assert!(stored_state(&sandbox)["mail"].to_string().contains(message), "the daemon still has it as pending");
        owner.wait_record("the end of the run", |record| state(record) == "finished");

        if reloads_first {
            owner.reload();
        }
        sandbox.pictl(["daemon", "start"]).success();
        owner.reload();
        wait_all_delivered(&sandbox);
        owner.run("a later prompt");

        assert_eq!(mail_in(&main).iter().filter(|mail| mail.contains(message)).count(), 1);
        let turns = sandbox.model().turns();
        assert_eq!(turns.iter().filter(|turn| turn.prompt().contains(message)).count(), 1);
    }
}
