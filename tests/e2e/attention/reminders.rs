//! A dialog that stays open.

use super::*;

const REMINDERS: &str = "remind_after_seconds = 6\nmax_reminders = 2\n";

/// `watcher` is told of a dialog on `host`, which may be the same machine. `prefix` starts the name of a Pi there.
fn assert_told_after_leaving_then_twice_more(watcher: &Sandbox, host: &Sandbox, settings: &str, prefix: &str) {
    let told = record_notifications(watcher, settings);
    let pane = host.tmux().window("work");
    let shell = host.tmux().window("work");
    let mut asking = host.fake().in_pane(&pane).start();
    let mut other = watcher.fake().with(json!({"name": "other"})).start();
    let client = host.tmux().attach("work");
    watcher.wait_rows(2);
    let clock = watcher.daemon_clock();

    asking.set_state("waiting/dialog");
    watcher.wait_state(asking.pid, "waiting/dialog");
    clock.advance(seconds(3));
    other.settle("error");
    let failure = "Pi failed: app other".to_owned();
    assert_eq!(wait_until("a later failure", &told, |told| !told.is_empty()), std::slice::from_ref(&failure));

    client.terminal.press(&["C-b", "n"]);
    client.wait_viewing(&shell);
    let beat_and_read = || {
        asking.beat();
        other.beat();
        told()
    };
    clock.advance_until("the dialog", seconds(3), beat_and_read, |told| told.len() >= 2);
    clock.advance_until("a reminder", seconds(8), beat_and_read, |told| told.len() >= 3);
    clock.advance_until("another reminder", seconds(8), beat_and_read, |told| told.len() >= 4);
    clock.advance(seconds(8));
    other.settle("error");

    let first = format!("Pi needs an answer: {prefix}app (work:0)");
    let reminder = format!("Pi still needs an answer: {prefix}app (work:0)");
    let all = wait_until("the last failure", &told, |told| told.len() >= 5);
    assert_eq!(all, [failure.clone(), first, reminder.clone(), reminder, failure]);
}

#[test]
fn a_dialog_is_notified_once_the_user_has_left_and_then_a_bounded_number_of_times() {
    let sandbox = Sandbox::bare();
    assert_told_after_leaving_then_twice_more(&sandbox, &sandbox, REMINDERS, "");
}

#[test]
fn so_is_a_dialog_on_another_machine() {
    let near = Sandbox::bare();
    let far = Sandbox::bare();
    let _sshd = Sshd::start(&near, "box", &far);
    assert_told_after_leaving_then_twice_more(&near, &far, &format!("{REMINDERS}[hosts.box]"), "box:");
}

#[test]
fn after_a_restart_an_open_dialog_is_only_reminded_of_and_a_changed_setting_applies_to_it() {
    let sandbox = Sandbox::bare();
    let told = record_notifications(&sandbox, "");
    let _asking = sandbox.fake().state("waiting/dialog").start();
    sandbox.wait_rows(1);
    let clock = sandbox.daemon_clock();
    clock.advance(seconds(2));
    assert_eq!(told(), [] as [String; 0]);

    let told = record_notifications(&sandbox, "remind_after_seconds = 3");

    let all = clock.advance_until("a reminder", seconds(5), told, |told| !told.is_empty());
    assert_eq!(all[0], "Pi still needs an answer: app");
}
