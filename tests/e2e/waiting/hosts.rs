//! Waiting for another machine's Pis.

use super::*;

fn remote_id(near: &Sandbox, id: &str) -> String {
    let id = format!("box:{id}");
    near.wait_row("the remote row", |row| row["id"] == id);
    id
}

#[test]
fn a_remote_owner_is_waited_for_with_its_question_its_agents_and_its_exit() {
    let near = Sandbox::bare();
    let far = Sandbox::new();
    let _sshd = Sshd::start(&near, "box", &far);
    far.model().on("delegate", [Reply::tool("confirm", json!({})), Reply::tool("spawn", json!({"task": "count"}))]);
    far.model().on("count", [held_tool()]);
    let (owner, id) = start_owner(&far);
    let id = remote_id(&near, &id);
    let local = near.fake().state("finished").start();
    let local_id = local.wait_state("finished")["id"].as_str().unwrap().to_owned();

    near.pictl(["send", &id, "delegate"]).success();
    let mut all = near.start_pictl(["wait", "--all", &id, &local_id]);
    assert!(wait_held_by(&near, &id, "dialog")["detail"].as_str().unwrap().contains("Allow the probe?"));
    owner.pane.press(&["Enter"]);
    wait_held_by(&near, &id, "agents");
    release_tool(&far);

    assert_eq!(all.finish().success().stdout, format!("{id} finished\n{local_id} finished\n"));
    assert!(near.pictl(["read", &id]).success().stdout.starts_with("echo: [Handoff"));
    let mut exit = near.start_pictl(["wait", &id, "--until", "exited"]);
    owner.quit();
    assert_eq!(exit.finish().success().stdout, "exited\n");
}

#[test]
fn waits_for_a_remote_pi_outlive_a_restart_of_either_daemon() {
    let near = Sandbox::bare();
    let far = Sandbox::new();
    let _sshd = Sshd::start(&near, "box", &far);
    let answer = far.model().hold("slow");
    let (pi, id) = start(&far);
    let id = remote_id(&near, &id);
    pi.run("first");
    let receipt = near.pictl(["send", &id, "slow", "--json"]).json();
    let mut reply = near.start_pictl(["receipt", &id, receipt["message"].as_str().unwrap(), "--wait"]);
    let mut wait = near.start_pictl(["wait", &id, "--until", "idle,exited"]);
    wait_held_by(&near, &id, "run");

    near.kill_daemon();
    assert_eq!(near.pictl(["read", &id, "--json"]).json()[0]["outdated"], true);
    far.kill_daemon();
    answer.release();

    assert_eq!(reply.finish().success().stdout, "released\n");
    assert_eq!(wait.finish().success().stdout, "finished\n");
}
