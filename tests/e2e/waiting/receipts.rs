//! What became of a message, and whose answer it is.

use super::*;

#[test]
fn a_receipt_is_fetched_later_and_gives_the_answer_to_its_own_prompt() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("first");
    let (_pi, id) = start(&sandbox);
    sandbox.pictl(["send", &id, "first"]).success();
    answer.wait_reached();
    let late = sandbox.pictl(["send", &id, "second", "--wait", "--timeout", "1", "--json"]);
    let hint = late.stderr.clone();
    let receipt = late.timed_out();
    let message = receipt["message"].as_str().unwrap();
    assert_eq!([&receipt["delivery"], &receipt["behind"]], ["queued", "run"]);
    assert!(hint.contains(&format!("run: pictl receipt {id:.8} {message} --wait")), "{hint}");
    assert_eq!(sandbox.pictl(["receipt", &id[..8], message]).success().stdout, "queued behind the present work\n");
    let mut waiting = sandbox.start_pictl(["receipt", &id, message, "--wait"]);

    answer.release();
    sandbox.pictl(["send", &id, "third", "--wait"]).success();

    assert_eq!(waiting.finish().success().stdout, "echo: second\n");
    assert_eq!(sandbox.pictl(["receipt", &id, message]).success().stdout, "answered\n");
    assert_eq!(sandbox.pictl(["receipt", &id, message, "--json"]).json()["answer"]["text"], "echo: second");
    assert_eq!(sandbox.pictl(["receipt", &id, "no-such-message"]).code, 3);
}

#[test]
fn a_withdrawn_message_is_reported_once() {
    let sandbox = Sandbox::new();
    let answer = sandbox.model().hold("first");
    let (_pi, id) = start(&sandbox);
    sandbox.pictl(["send", &id, "first"]).success();
    answer.wait_reached();
    let receipt = sandbox.pictl(["send", &id, "second", "--json"]).json();
    sandbox.pictl(["interrupt", &id]).success();

    let output = sandbox.pictl(["receipt", &id, receipt["message"].as_str().unwrap()]);

    assert_eq!((output.code, output.stdout.as_str()), (1, ""));
    assert_eq!(output.stderr, "pictl: the message was withdrawn before it was delivered\n");
}

#[test]
fn an_answer_that_mail_has_joined_is_called_shared() {
    let sandbox = Sandbox::new();
    sandbox.model().on("mine", [held_tool()]);
    let (owner, id) = start_owner(&sandbox);
    let mut send = sandbox.start_send([&id, "mine", "--wait", "--json"]);
    owner.wait_state("running/tool");

    sandbox.pictl(["tell", "work", "unrelated mail"]).success();
    // A read has the Pi fetch its mail.
    owner.round_trip();
    release_tool(&sandbox);

    let output = send.finish();
    assert!(output.stderr.contains("answers another message too"), "{output:?}");
    assert_eq!(output.json()["answer"]["shared"], true);
    assert_eq!(sandbox.pictl(["send", &id, "alone", "--wait", "--json"]).json()["answer"]["shared"], false);
}

#[test]
fn a_failed_send_says_whether_it_may_still_arrive() {
    let sandbox = Sandbox::new();
    let block = r#"import { existsSync, writeFileSync } from "node:fs";
        export default (pi) => { pi.registerCommand("block", { handler() {
            writeFileSync("blocked", "");
            while (!existsSync("go")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
        } }); };"#;
    let pi = sandbox.pi().args(["-e"]).args([sandbox.write("block.ts", block)]).in_pane(&sandbox.tmux().window("work"));
    let unknown = sandbox.pictl(["send", "no-such-pi", "hello"]);
    assert!(unknown.stderr.ends_with("The message was not sent.\n"), "{unknown:?}");
    pi.round_trip();
    pi.submit("/block");
    wait_until("Pi to block", || sandbox.path("home/app/blocked").exists(), |exists| *exists);

    let late = sandbox.pictl(["send", &pi.id(), "hello", "--wait", "--timeout", "0.5", "--json"]);

    assert!(late.stderr.contains("may have arrived, or may still"), "{late:?}");
    assert_eq!(late.timed_out()["may_arrive"], true);
}
