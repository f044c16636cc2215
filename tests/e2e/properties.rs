//! Seeded random input, through the real tmux, the real shells and the real daemon. `PROPTEST_CASES` makes it longer.

use std::cell::RefCell;

use pictl_protocol::text::shell_line;
use pictl_tmux::quote;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::support::*;

const TRICKY: &str = r##"([#;%{}\[\]()'"$~*?`!&|<> ,=a-c-]|日|#\(touch ran\)|#\{pid\}|#\[bold\]|%Y){1,12}"##;

fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |more| more.parse().unwrap());
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 50, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&strategy, |input| {
        property(input);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn tmux_takes_quoted_text_as_it_is() {
    for &version in tmux_versions() {
        let sandbox = Sandbox::bare();
        let tmux = sandbox.tmux().using(version);
        let pane = tmux.window("work");
        check(80, TRICKY, |text| {
            tmux.run(["set", "-g", "--", "@text", &quote::argument(&text)]);
            assert_eq!(tmux.run(["show", "-gv", "@text"]), text);

            let folder = sandbox.folder(format!("f{text}"));
            let literal = quote::literal(folder.to_str().unwrap());
            let made = tmux.run(["new-window", "-dPF", "#{pane_id}", "-c", &quote::argument(&literal), "cat", "-"]);
            // Until the program has its terminal, tmux gives its name but no folder.
            wait_until("the folder", || tmux.pane(&made).format("#{pane_current_path}"), |path| folder == *path);
            tmux.pane(&made).kill();

            // Styles are left doubled until the message is drawn.
            let shown =
                tmux.run(["display-message", "-p", "-t", &pane.id, "--", &quote::argument(&quote::message(&text))]);
            assert!(shown == text || text.contains("#["), "{shown:?}");
        });
        assert!(!sandbox.path("home/app/ran").exists());
    }
}

#[test]
fn every_shell_reads_a_quoted_line_back() {
    let sandbox = Sandbox::bare();
    check(20, prop::collection::vec(format!("{TRICKY}[\\\\\n\t]?").leak() as &str, 1..8), |words| {
        let line = format!("printf '%s\\001' {}", shell_line(&words));
        for shell in [&["sh"][..], &["bash"], &["zsh", "-f"], &["fish", "-N"]] {
            let printed = sandbox.run(sandbox.command(shell[0]).args(&shell[1..]).args(["-c", &line])).success().stdout;
            assert_eq!(printed, words.join("\x01") + "\x01", "{shell:?}");
        }
    });
}

#[test]
fn every_request_gets_one_answer_whatever_its_parameters() {
    let sandbox = Sandbox::bare();
    let _fake = sandbox.fake().with(json!({"name": "a"})).start();
    let schema = sandbox.pictl(["schema"]).json();
    let keys = |object: &Value| {
        object["properties"].as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect::<Vec<_>>()
    };
    let with_keys = |(name, exchange): (&String, &Value)| {
        let params = exchange["properties"]["params"]["$ref"].as_str().unwrap().rsplit('/').next().unwrap();
        (name.clone(), keys(&schema["$defs"][params]))
    };
    // `wait` may rightly never end.
    let methods = schema["properties"]["methods"]["properties"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(name, _)| *name != "instances.wait");
    let own = sandbox.folder("app");
    let values = json!([null, true, 0, -1, 1e300, u64::MAX, "", "a", "a", "a", "..", "é\n\u{0}", "auto", "older", own, [], ["a"], {}, {"id": "a"}]);
    let values = prop::collection::vec(prop::sample::select(values.as_array().unwrap().clone()), 12);
    let socket = RefCell::new(sandbox.connect());
    let daemon = sandbox.daemon_pid();

    check(
        3000,
        (prop::sample::select(methods.map(with_keys).collect::<Vec<_>>()), values, any::<prop::sample::Index>()),
        |((method, keys), values, cut)| {
            let mut socket = socket.borrow_mut();
            // A missing key is valid more often than an odd value, and so reaches further.
            let params: serde_json::Map<_, _> =
                keys.into_iter().zip(values).filter(|(_, value)| !value.is_null()).collect();
            let line = json!({"jsonrpc": "2.0", "id": "cut", "method": method, "params": params}).to_string();
            let outcome = socket.try_call(&method, params.into());
            assert!(outcome.as_ref().err().is_none_or(|error| error["data"]["kind"].is_string()), "{outcome:?}");

            socket
                .send_bytes(format!("{}\n", &line[..line.floor_char_boundary(1 + cut.index(line.len() - 1))]))
                .unwrap();
            while socket.receive().unwrap()["error"]["code"] != -32700 {}
        },
    );
    assert_eq!(sandbox.daemon_pid(), daemon);
}
