//! Pis whose tools wait for Pis.

use super::*;

const REFUSAL: &str = "this wait would never end";

/// Has the Pi run `command` as a tool, once the test calls [`release_tool`].
fn run_as_tool(sandbox: &Sandbox, pi: &Pi, command: &str) {
    let prompt = format!("the task of {}.", pi.pid);
    sandbox.model().on(&prompt, [Reply::bash(&format!("until [ -e go ]; do sleep 0.05; done; {command}"))]);
    pi.submit(&prompt);
    pi.wait_state("running/tool");
}

fn tool_results(sandbox: &Sandbox) -> Vec<String> {
    let mut results: Vec<_> = sandbox.model().turns().iter().flat_map(|turn| turn.texts("tool")).collect();
    results.sort();
    results.dedup();
    results
}

fn assert_one_is_refused(command: impl Fn(&str) -> String, other_result: &str) {
    let sandbox = Sandbox::new();
    let (one, one_id) = start(&sandbox);
    let (other, other_id) = start(&sandbox);
    run_as_tool(&sandbox, &one, &command(&other_id));
    run_as_tool(&sandbox, &other, &command(&one_id));

    release_tool(&sandbox);

    sandbox.pictl(["wait", "--all", &one_id, &other_id]).success();
    let (refused, served): (Vec<_>, Vec<_>) =
        tool_results(&sandbox).into_iter().partition(|text| text.contains(REFUSAL));
    assert_eq!(refused.len(), 1, "{refused:?}");
    assert_eq!(served, [other_result]);
}

#[test]
fn of_two_pis_that_await_each_others_answer_one_is_refused() {
    assert_one_is_refused(|id| format!("pictl send {id} --wait how goes it"), "echo: how goes it\n");
}

#[test]
fn of_two_pis_that_wait_for_each_other_one_is_refused() {
    assert_one_is_refused(|id| format!("pictl wait {id}"), "finished\n");
}

#[test]
fn a_pi_may_wait_for_another_but_not_for_itself_alone() {
    let sandbox = Sandbox::new();
    let (pi, id) = start(&sandbox);
    let mut other = sandbox.fake().state("running/tool").start();
    let other_id = other.wait_state("running/tool")["id"].as_str().unwrap().to_owned();
    let any = format!("pictl wait --any {id} {other_id}");
    run_as_tool(&sandbox, &pi, &format!("pictl wait {id}; {any} --timeout 2; touch waited; {any}"));

    release_tool(&sandbox);
    wait_until("the time-out", || sandbox.path("home/app/waited").exists(), |exists| *exists);
    other.settle("completed");

    pi.wait_state("finished");
    let result = tool_results(&sandbox).concat();
    assert_eq!(result.matches(REFUSAL).count(), 1, "{result}");
    assert!(result.ends_with(&format!("{other_id} finished\n")), "{result}");
}
