//! The other agents have a history as Pi has.

use super::*;

fn check_history(kind: Kind) {
    let sandbox = Sandbox::bare();
    let told = record_notifications(&sandbox, "");
    sandbox.set_up_agent(kind);
    let first = sandbox.start_agent(kind, &sandbox.tmux().window("work"), &[]);
    first.wait_ready();
    first.pictl("send", &["--wait", "hello"]).success();
    let row = first.wait_row("its cost", |row| kind == Kind::Codex || row["cost"].as_f64() > Some(0.0));
    first.pictl("close", &[]).success();

    let resume = [kind.pick("--resume", "--session", "resume"), row["session_id"].as_str().unwrap()];
    let second = sandbox.start_agent(kind, &sandbox.tmux().window("work"), &resume);
    second.wait_row("its session", |row| row["session_id"].is_string() && state(row) == "waiting/editor");
    let work = sandbox.model().hold("slow");
    second.pictl("send", &["slow"]).success();
    work.wait_reached();
    second.wait_state("running/generating");
    second.pane.kill();

    let told = wait_until("the death", &told, |told| !told.is_empty());
    assert!(told[0].starts_with(&format!("{} died: app", kind.title())), "{told:?}");
    let history = history(&sandbox);
    assert_eq!(history.iter().map(|entry| &entry["event"]).collect::<Vec<_>>(), ["finished", "closed", "died"]);
    assert!(history.iter().all(|entry| entry["agent"] == kind.name()));
    if kind == Kind::Codex {
        return assert!(history.iter().all(|entry| entry["cost"].is_null()), "Codex tells no cost: {history:?}");
    }
    let costs = costs(&sandbox);
    assert!((costs[0] - row["cost"].as_f64().unwrap()).abs() < 1e-6 && costs[2] == 0.0, "{costs:?} of {row}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn claude_codes_run_close_and_death_are_recorded() {
    offline(|| check_history(Kind::Claude));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencodes_run_close_and_death_are_recorded() {
    offline(|| check_history(Kind::OpenCode));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_has_its_run_close_and_death_recorded() {
    offline(|| check_history(Kind::OpenCode2));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn codexs_run_close_and_death_are_recorded() {
    offline(|| check_history(Kind::Codex));
}
