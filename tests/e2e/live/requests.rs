//! The socket's rules.

use crate::support::*;

#[test]
fn a_bad_request_gets_an_error_and_the_connection_goes_on() {
    let sandbox = Sandbox::bare();
    let mut socket = sandbox.connect();
    for (line, code, kind) in [
        ("not json", -32700, "parse_error"),
        ("[1]", -32600, "invalid_request"),
        (r#"["2.0",1,"hello",null,null,null]"#, -32600, "invalid_request"),
        (r#"[{"jsonrpc":"2.0","id":1,"method":"hello"}]"#, -32600, "invalid_request"),
        (r#"{"id":1,"method":"hello"}"#, -32600, "invalid_request"),
        (r#"{"jsonrpc":"2.0","id":1,"method":"nope"}"#, -32601, "method_not_found"),
        (r#"{"jsonrpc":"2.0","id":1,"method":"instances.jump","params":{"target":7}}"#, -32602, "invalid_params"),
        (r#"{"jsonrpc":"2.0","id":1,"method":"instances.jump","params":{"target":"\ud83d"}}"#, -32000, "not_found"),
    ] {
        socket.send_bytes(format!("{line}\n")).unwrap();
        let error = socket.receive().unwrap()["error"].take();
        assert_eq!(error["code"], code, "{line}");
        assert_eq!(error["data"]["kind"], kind, "{line}");
    }
    assert_eq!(socket.call("hello", json!({"unknown": 1}))["protocol"], 1);
}

#[test]
fn a_change_with_a_misspelt_key_is_refused_and_a_bad_value_is_not_quoted_whole() {
    let sandbox = Sandbox::bare();
    let mut socket = sandbox.connect();
    for (method, params, key) in [
        ("instances.answer", json!({"target": "a", "question": "q", "replay": "Yes"}), "replay"),
        ("instances.close", json!({"targets": ["a"], "dryrun": true}), "dryrun"),
        ("instances.interrupt", json!({"target": "%1", "socket": "/a"}), "socket"),
        ("sessions.tidy", json!({"cwd": "/", "onyl": []}), "onyl"),
        ("sessions.clean", json!({"cwd": "/", "trees": [], "sessions_dir": "/a"}), "sessions_dir"),
        ("profiles.tell", json!({"profile": "a", "text": "b", "too": "c"}), "too"),
    ] {
        let error = socket.try_call(method, params).unwrap_err();
        assert_eq!(error["data"]["kind"], "invalid_params", "{error}");
        assert!(error["message"].as_str().unwrap().contains(&format!("knows no key \"{key}\"")), "{error}");
    }
    let without_reply = json!({"target": "a", "question": "q", "from_pane": "%1", "later": null});
    assert_eq!(socket.try_call("instances.answer", without_reply).unwrap_err()["data"]["kind"], "not_found");

    let error = socket.try_call("instances.read", json!({"target": "a", "last": "é".repeat(1_500_000)})).unwrap_err();
    let message = error["message"].as_str().unwrap();
    assert!(message.len() < 300 && message.contains("expected u32"), "{message:.400}");
}

#[test]
fn an_answer_is_never_answered() {
    let sandbox = Sandbox::bare();
    let mut socket = sandbox.connect();
    for id in [json!(7), json!("seven"), json!(null), json!([])] {
        socket.send(&json!({"jsonrpc": "2.0", "id": id, "result": null}));
        for error in [json!({"code": 1, "message": "no"}), json!({"code": 1, "message": "no", "data": 2}), json!("no")]
        {
            socket.send(&json!({"jsonrpc": "2.0", "id": id, "error": error}));
        }
    }
    socket.half_close();
    assert_eq!(socket.receive(), None);
}

#[test]
fn a_linked_programs_error_needs_no_data() {
    let sandbox = Sandbox::bare();
    let fake = sandbox.fake().with(json!({"pid": std::process::id(), "extension_version": "1"})).start();
    let mut link = sandbox.connect();
    link.call("link.register", json!({"id": fake.id}));
    let mut socket = sandbox.connect();

    for (code, kind) in [(-32601, "no_extension"), (-32602, "invalid_params"), (5, "other")] {
        let asked = socket.request("instances.interrupt", json!({"target": fake.id}));
        let id = link.receive().unwrap()["id"].take();
        link.send(&json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": "no"}}));
        assert_eq!(socket.response(asked).unwrap_err()["data"]["kind"], kind);
    }
}

#[test]
fn a_final_line_break_does_not_count_towards_a_messages_limit() {
    let sandbox = Sandbox::bare();
    for (ending, is_too_long) in [("", false), ("\n", false), ("\r\n", false), ("x", true), ("\r\nx", true)] {
        let mut send = sandbox.start_pictl(["send", "nobody", "-"]);
        send.write("x".repeat(1024 * 1024) + ending);
        let output = send.finish();
        assert_eq!(output.stderr.contains("over 1 MiB"), is_too_long, "{output:?}");
        assert_eq!(output.code == 3, !is_too_long, "{output:?}");
    }
}

#[test]
fn an_overlong_line_closes_only_its_own_connection() {
    let sandbox = Sandbox::bare();
    let mut overlong = sandbox.connect();
    let mut other = sandbox.connect();
    other.subscribe();

    overlong.send_bytes(vec![b'x'; 8 * 1024 * 1024 + 1]).unwrap();

    assert_eq!(overlong.receive().unwrap()["error"]["data"]["kind"], "too_large");
    assert_eq!(overlong.receive(), None);
    let _fake = sandbox.fake().state("error").start();
    other.updates_until(|row| state(row) == "error");
}

#[test]
fn pipelined_requests_are_answered_after_a_half_close_and_a_slow_one_holds_up_none() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().state("running/tool").start();
    let mut socket = sandbox.connect();
    let slow = socket.request("instances.wait", json!({"target": fake.id}));
    let quick = [socket.request("hello", json!({})), socket.request("instances.list", json!({}))];
    socket.half_close();

    for id in quick {
        assert!(socket.response(id).is_ok());
    }
    fake.set_state("finished");
    assert_eq!(socket.response(slow).unwrap()["status"], "finished");
    assert_eq!(socket.receive(), None);
}

#[test]
fn a_slow_reader_gets_merged_changes_and_the_last_state() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().start();
    let mut slow = sandbox.connect();
    let mut quick = sandbox.connect();
    slow.subscribe();
    quick.subscribe();

    for n in 0..200 {
        let name = format!("{n} {}", "x".repeat(20_000));
        fake.update(json!({"name": name}));
        quick.updates_until(|row| row["name"] == name);
    }

    let heard = slow.updates_until(|row| row["name"] == fake.record["name"]).len();
    assert!(heard < 100, "{heard}");
}
