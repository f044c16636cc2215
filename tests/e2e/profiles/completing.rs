//! The owner's list of its windows, and completing one from outside.

use super::*;

fn window_id(pi: &Pi) -> String {
    pi.wait_record("its window", |record| record["profile"]["window"].is_string())["profile"]["window"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn the_shell_completes_a_window_but_loses_none_of_its_work_unasked() {
    let sandbox = with_profile();
    let model = sandbox.model();
    let owner = in_work(&sandbox).rpc();
    let window = in_work(&sandbox).args(["--pictl-connect", "join"]).in_pane(&sandbox.tmux().window("work"));
    let id = window_id(&window);
    let refusal = sandbox.pictl(["complete", &owner.pid().to_string()]);
    assert!(refusal.code == 1 && refusal.stderr.contains("main conversation, not a window"), "{refusal:?}");
    window.run("review the API");
    let work = model.hold("go on");
    window.submit("go on");
    work.wait_reached();
    window.pane.type_text("half a thought");
    window.pane.wait_screen("half a thought");
    assert_eq!(sandbox.pictl(["complete", &id]).code, 4);

    let closing = model.hold(CLOSING);
    let mut cancelled = sandbox.spawn(sandbox.command("pictl").args(["complete", &id, "--force"]));
    closing.wait_reached();
    window.pane.press(&["Escape"]);
    let cancelled = cancelled.finish();
    assert!(cancelled.code == 1 && cancelled.stderr.contains("the window stays open"), "{cancelled:?}");

    drop(owner);
    model.on(CLOSING, [Reply::text("The API is sound.")]);
    let completed = sandbox.pictl(["complete", &id, "--force"]).success();

    let cost = format!("${:.2}", handoffs(&sandbox)[0]["cost"].as_f64().unwrap());
    assert!(completed.stdout.contains(&format!("Cost: {cost}\n\nThe API is sound.")), "{completed:?}");
    assert!(completed.stderr.contains("> half a thought"), "{completed:?}");
    wait_gone(window.pid);
    window.pane.wait_screen("The handoff waits for the profile's next owner.");
    assert!(sandbox.pictl(["handoffs"]).stdout.contains(&cost));
}

#[test]
fn the_owner_lists_its_windows_and_each_dashboard_completes_one() {
    let sandbox = with_profile();
    let tmux = sandbox.tmux();
    let owner = in_work(&sandbox).in_pane(&tmux.window("work"));
    let mut window = in_work(&sandbox).args(["--name", "side"]).rpc();
    let mut begin = |task: &str| {
        run(&mut window, task);
        sandbox.wait_state(window.pid(), "finished");
        wait_role(&window, "a window", |role| role["completed"] == false)["id"].as_str().unwrap().to_owned()
    };
    let wait_completed = |id: &str| {
        wait_handoff(&sandbox, "its handoff", |handoff| handoff["id"] == id && handoff["delivered"] == true);
        owner.wait_state("finished");
    };

    let id = begin("review the API");
    sandbox.model().on("who is there", [Reply::tool("list_agents", json!({}))]);
    owner.run("who is there");
    let label = format!("{id} · idle · window · review the API");
    let listed = sandbox.model().last_turn().texts("tool").concat();
    assert_eq!(listed, label + " · mock/m1", "nothing of its conversation");
    owner.submit("/agents");
    owner.pane.wait_screen("Background agents and windows");
    owner.pane.press(&["Enter"]);
    owner.pane.wait_screen("Jump to it");
    owner.pane.press(&["Down", "Enter"]);
    wait_completed(&id);

    let terminal = sandbox.terminal();
    terminal.run("pictl");
    owner.submit("/dashboard");
    for dashboard in [&terminal, &owner.pane] {
        let id = begin("write the guide");
        dashboard.wait_screen("work/window");
        dashboard.type_text("work/window");
        dashboard.wait_screen_that("the window alone", |screen| !screen.contains("work/owner"));
        dashboard.press(&["Right"]);
        dashboard.wait_screen("complete it, with a handoff");
        dashboard.press_until("h", "y has it write its handoff");
        dashboard.press_until("Y", "› Y");
        dashboard.press(&["Enter"]);
        dashboard.wait_screen(&format!("pictl handoffs --show {id}"));
    }
}
