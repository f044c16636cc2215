//! The rules that always hold, in the cases that a person meets at a terminal. [`super::random`] checks them all together.

use super::agents::{spawn, wait_agent};
use super::*;

#[test]
fn stepping_through_sessions_neither_takes_a_role_nor_carries_one() {
    let sandbox = with_profile();
    let unrelated = sandbox.session("app").user("unrelated").hours_old(9).save();
    let mut first_owner = in_work(&sandbox).rpc();
    run(&mut first_owner, "the main conversation");
    let main = session_of(&sandbox, first_owner.pid());
    assert_eq!(sandbox.pi().args(["-c"]).print("moved on").success().stdout, "echo: moved on\n");
    assert_eq!(handoffs(&sandbox), [] as [Value; 0]);
    drop(first_owner);
    backdate(&unrelated, seconds(9 * 3600));
    sandbox.pictl(["tell", "work", "news"]).success();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    pi.run("newest");
    let step = |command: &str, file: Value, position: u8| {
        pi.submit(command);
        pi.wait_record("the step", |record| record["session_file"] == file);
        pi.pane.wait_screen(&format!("Resumed ({position}/3)"));
    };
    let assert_untouched = || {
        let free = wait_until("no owner", || profile(&sandbox), |profile| profile["owner"].is_null());
        assert_eq!(free["main"]["session_file"], main);
    };

    step("/rn", json!(main), 2);
    pi.pane.wait_screen("work · a prompt opens it");
    assert_untouched();
    step("/rn", json!(unrelated), 3);
    assert_untouched();
    assert_eq!(profile(&sandbox)["pending"], 1);

    step("/rp", json!(main), 2);
    pi.submit("I stay");
    pi.pane.wait_screen("echo: I stay");
    pi.pane.wait_screen("work · owner");
    wait_mail(&main, "news");
    sandbox.pictl(["wait", &pi.id()]).success();
    pi.new_session();
    assert_untouched();

    pi.submit("/profile work");
    pi.pane.wait_screen("work · owner");
    pi.submit("/rn");
    pi.wait_record("the step", |record| record["session_file"] != main);
    pi.pane.wait_screen("Resumed (");
    assert_untouched();
    pi.run("a plain prompt");
    assert!(!sandbox.model().last_turn().tools().contains(&"spawn"));
}

#[test]
fn complete_shows_that_it_works_esc_cancels_it_and_no_work_goes_without_a_handoff() {
    let sandbox = with_profile();
    let _owner = in_work(&sandbox).rpc();
    let window = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
    window.run("earlier work");
    window.submit("/profile work");
    window.pane.wait_screen("Join it as a window");
    window.pane.press(&["Enter"]);
    window.pane.wait_screen("· connected");
    let cancel = |times: usize| {
        window.pane.wait_screen("Writing this window's handoff · Esc cancels");
        window.pane.press(&["Escape"]);
        window.pane.wait_screen_that("the notice", |screen| {
            screen.matches("This window stays open").count() == times && !screen.contains("Esc cancels")
        });
    };

    let closing = sandbox.model().hold(CLOSING);
    window.submit("/complete");
    closing.wait_reached();
    assert!(sandbox.pictl(["send", &window.id(), "more"]).stderr.contains("is ending its window"));
    cancel(1);

    sandbox.model().on(CLOSING, [Reply::text("first try"), Reply::text("second try")]);
    let paused = sandbox.pause_daemon();
    window.submit("/complete");
    window.pane.wait_screen("first try");
    cancel(2);
    drop(paused);
    assert_eq!(handoffs(&sandbox), [] as [Value; 0]);

    window.submit("/complete");
    wait_gone(window.pid);
    let left = handoffs(&sandbox);
    assert!(matches!(&left[..], [only] if only["task"] == "earlier work" && only["text"] == "second try"), "{left:?}");
    assert!(fs::read_to_string(left[0]["transcript"].as_str().unwrap()).unwrap().contains("echo: earlier work"));

    let mut told = in_work(&sandbox).rpc();
    let id = roles(&told)[0]["id"].take();
    sandbox.pictl(["tell", "work", "--to", id.as_str().unwrap(), "do the job"]).success();
    sandbox.wait_state(told.pid(), "finished");
    prompt(&mut told, "/complete");
    assert_eq!(handoffs(&sandbox)[0]["task"], "[Message from the user]\ndo the job");
    assert_eq!(handoffs(&sandbox)[0]["author"], "window");
}

#[test]
fn late_mail_adds_to_what_ask_prints() {
    let sandbox = with_profile();
    let answer = sandbox.model().hold("the task");
    sandbox.model().on("late", [Reply::text("noted")]);
    let mut ask = sandbox.start_pictl(["ask", "work", "the task"]);
    answer.wait_reached();
    let window = profile(&sandbox)["windows"][0].take();

    sandbox.pictl(["tell", "work", "--to", window["id"].as_str().unwrap(), "late"]).success();
    wait_until("the offer", || stored_state(&sandbox), |state| state["mail"][1]["offered_in"][0].is_string());
    // The offer is stored before it is sent. These two requests queue behind it.
    profile(&sandbox);
    sandbox.connect().call("instances.read", json!({"target": window["occupant"]["instance"]}));
    answer.release();

    assert_eq!(ask.finish().success().stdout, "released\n\nnoted\n");
}

#[test]
fn guidance_outlasts_esc_and_comes_back_to_its_viewer_if_the_agent_dies() {
    let sandbox = with_profile();
    let model = sandbox.model();
    model.on("delegate", [Reply::tools([spawn("survey")])]);
    model.on("survey", [Reply::bash("sleep 600")]);
    let guided = model.hold("turn left");
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "delegate");
    let (id, pid) = wait_agent(&sandbox, "running/tool");
    let viewer = in_work(&sandbox).args(["--pictl-agent", &id]).launch_in(&sandbox.tmux().window("work"));
    viewer.pane.wait_screen("is working");

    viewer.submit("turn left");
    viewer.pane.wait_screen("Queued: turn left");
    viewer.pane.press(&["Escape"]);
    guided.wait_reached();

    viewer.submit("turn right");
    viewer.pane.wait_screen("Queued: turn right");
    signal(pid, Signal::KILL);
    viewer.pane.wait_frame(&["this is for reading", "\nturn right"], &[]);
}

#[test]
fn an_opening_prompt_goes_before_waiting_mail_and_a_deleted_home_ends_the_role() {
    let sandbox = with_profile();
    sandbox.pictl(["profile", "create", "other"]).success();
    sandbox.pictl(["tell", "work", "waiting"]).success();
    let owner = in_work(&sandbox).args(["opening"]).in_pane(&sandbox.tmux().window("work"));
    owner.pane.wait_screen("echo: opening");
    let main = session_of(&sandbox, owner.pid);
    wait_mail(&main, "waiting");
    sandbox.pictl(["wait", &owner.id()]).success();

    // The job outlives its shell, so that it has no Pi among its ancestors.
    let job =
        "(while kill -0 $$; do sleep 0.05; done; pictl tell work aside; pictl tell other across) >/dev/null 2>&1 &";
    sandbox.model().on("start a job", [Reply::bash(job)]);
    owner.run("start a job");
    assert_eq!(wait_mail(&main, "aside")[1], "[Message from the main agent]\naside");
    let other = sandbox.pictl_home().join("state/profiles/other/profile.json");
    let stored = wait_until("the message", || fs::read_to_string(&other).unwrap(), |text| text.contains("across"));
    assert!(
        stored.contains(&format!("[Message from agent {:.8}, which is not in this profile]", owner.id())),
        "{stored}"
    );
    sandbox.pictl(["wait", &owner.id()]).success();

    fs::rename(sandbox.pictl_home(), sandbox.path("moved-away")).unwrap();

    owner.pane.wait_frame(&["no longer in the profile work"], &["work · owner"]);
    owner.wait_row("no role", |row| row["profile"].is_null());
}
