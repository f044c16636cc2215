//! What an RPC host sees.

use super::*;

#[test]
fn the_role_comes_before_the_first_answer_and_then_only_when_it_changes() {
    let sandbox = with_profile();
    let mut owner = sandbox.pi().rpc();
    assert_eq!(roles(&owner), [] as [Value; 0]);
    prompt(&mut owner, "/profile work");
    run(&mut owner, "main");
    assert_eq!(roles(&owner), [json!({"role": "owner", "profile": "work"})]);

    let mut window = in_work(&sandbox).rpc();
    let id = roles(&window)[0]["id"].clone();
    run(&mut window, "hello");
    assert_eq!(
        roles(&window),
        [json!({"role": "window", "profile": "work", "id": id, "connected": true, "completed": false})]
    );

    window.call(json!({"type": "new_session"}));
    assert!(matches!(&roles(&window)[..], [_, second] if second["id"] != id));
    wait_handoff(&sandbox, "the first window's", |handoff| handoff["id"] == id && handoff["outcome"] == "interrupted");

    // The next owner starts in a new session, and moves to the main one first.
    let main = session_of(&sandbox, owner.pid());
    drop(owner);
    let mut next = in_work(&sandbox).rpc();
    assert_eq!(roles(&next).len(), 1);
    assert_eq!(next.call(json!({"type": "get_state"}))["data"]["sessionFile"], main);
}

#[test]
fn after_complete_the_next_prompt_is_a_new_window_without_the_old_context() {
    let sandbox = with_profile();
    sandbox.model().on(CLOSING, [Reply::text("first handoff"), Reply::text("second handoff")]);
    let _owner = in_work(&sandbox).rpc();
    let mut window = in_work(&sandbox).rpc();
    let conversation = |text: &str| prompts_in(&sandbox.model().wait_request(text, |request| request.prompt() == text));
    run(&mut window, "old secret");

    prompt(&mut window, "/complete");
    let done = wait_role(&window, "completion", |role| role["completed"] == true);
    assert_eq!(done.get("after"), None);
    run(&mut window, "fresh start");
    let fresh = roles(&window).pop().unwrap();
    assert!(fresh["id"] != done["id"], "{fresh}");
    assert_eq!(fresh["completed"], false, "{fresh}");
    assert!(fresh["after"].is_u64(), "{fresh}");
    assert_eq!(conversation("fresh start"), ["fresh start"]);

    prompt(&mut window, "/complete");
    let second = wait_handoff(&sandbox, "the second", |handoff| handoff["id"] == fresh["id"]);
    let transcript = fs::read_to_string(second["transcript"].as_str().unwrap()).unwrap();
    assert!(transcript.contains("echo: fresh start"), "{transcript}");
    assert!(!transcript.contains("echo: old secret"), "{transcript}");

    let session = session_of(&sandbox, window.pid());
    drop(window);
    let mut resumed = sandbox.pi().args(["--session", &session]).rpc();
    assert!(roles(&resumed)[0]["after"].as_u64() > fresh["after"].as_u64());
    run(&mut resumed, "resumed");
    assert_eq!(conversation("resumed"), ["resumed"]);
}
