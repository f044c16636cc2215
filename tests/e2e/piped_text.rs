//! What becomes of standard input, beside a prompt or in place of one.

use crate::support::*;

fn bash(sandbox: &Sandbox, script: &str) -> Output {
    sandbox.run(sandbox.command("bash").args(["-c", script]))
}

#[test]
fn input_is_joined_to_the_prompt_unless_it_is_a_loops_or_stays_silent() {
    let sandbox = Sandbox::new();
    sandbox.model();
    sandbox.tmux().window("work");
    sandbox.write("home/app/list", "one\ntwo\n");
    sandbox.write("home/app/marked", "\u{feff}the diff\r\n");

    let started = bash(&sandbox, "pictl new --name a review < marked").success();
    assert!(started.stderr.contains("joined standard input (10 B) to the prompt"), "{started:?}");
    sandbox.pictl(["wait", "a"]).success();
    assert_eq!(sandbox.model().last_turn().texts("user"), ["the diff\n\nreview"]);

    let piped = bash(&sandbox, "cat marked | pictl send a --wait again").success();
    assert_eq!(piped.stdout, "echo: the diff\n\nagain\n");
    assert_eq!(bash(&sandbox, r#"pictl send a --wait "$(cat marked)""#).success().stdout, "echo: the diff\n");
    let looped = bash(&sandbox, "while read word; do pictl send a --wait $word; done < list").success();
    assert_eq!((looped.stdout.as_str(), looped.stderr.as_str()), ("echo: one\necho: two\n", ""));
    assert_eq!(bash(&sandbox, "{ read word; pictl send a --wait; } < list").code, 2);
    assert_eq!(bash(&sandbox, "{ read word; pictl send a --wait -; } < list").success().stdout, "echo: two\n");

    let mut silent = sandbox.start_pictl(["send", "a", "--wait", "alone"]);
    let mut asked_for = sandbox.start_pictl(["send", "a", "--wait", "asked", "-"]);
    let mut slow = sandbox.start_pictl(["send", "a", "--wait", "slow"]);
    slow.write("early, ");
    wait_until("the silent pipe to be given up", || silent.has_exited(), |exited| *exited);
    let given_up = silent.finish().success();
    assert_eq!(given_up.stdout, "echo: alone\n");
    assert!(given_up.stderr.contains("a - beside the prompt waits for it"), "{given_up:?}");
    for (sender, answer) in [(&mut asked_for, "echo: late\n\nasked\n"), (&mut slow, "echo: early, late\n\nslow\n")] {
        wait_until("a note", || sender.stderr(), |notes| notes.contains("waiting for the end of standard input"));
        sender.write("late");
        assert_eq!(sender.finish().success().stdout, answer);
    }

    sandbox.pictl(["profile", "create", "work"]).success();
    let asked = bash(&sandbox, "echo notes | pictl ask work sum").success();
    assert!(asked.stderr.contains("joined standard input"), "{asked:?}");
    let seen: Vec<_> = sandbox.model().turns().iter().flat_map(|turn| turn.texts("user")).collect();
    assert!(seen.iter().any(|text| text.contains("notes\n\nsum")), "{seen:?}");
}

#[test]
fn new_leaves_a_loops_file_alone_and_refuses_the_names_that_rename_refuses() {
    let sandbox = Sandbox::bare();
    sandbox.write("home/app/list", format!("{}\nbell\x07\n \n", "x".repeat(201)));

    let output = bash(&sandbox, r#"while read name; do pictl new --name "$name"; echo $?; done < list"#);

    assert_eq!(output.stdout, "2\n2\n2\n");
    assert!(output.stderr.contains("200 characters at most") && output.stderr.contains("no control"), "{output:?}");
}
