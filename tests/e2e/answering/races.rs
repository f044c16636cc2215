//! Of several answers at once, exactly one wins.

use std::thread;
use std::time::Duration;

use super::*;

const SEED: u64 = 12;
const ROUNDS: usize = 24;

/// Opens a select dialog for each `/race`, and appends its result to a file.
const RACE: &str = r#"import { appendFileSync } from "node:fs";
export default (pi) => pi.registerCommand("race", { async handler(round, ctx) {
    const result = await ctx.ui.select(`Round ${round}?`, ["pane", "first", "second"]);
    appendFileSync(process.env.RESULTS, `${result}\n`);
} });"#;

#[test]
fn of_two_answers_and_a_key_in_the_pane_one_wins_and_the_others_are_told() {
    let sandbox = Sandbox::new();
    let results = sandbox.write("results", "");
    let pi = sandbox.pi().with_clock().env("RESULTS", &results).args(["-e"]).args([sandbox.write("race.ts", RACE)]);
    let pi = pi.in_pane(&sandbox.tmux().window("work"));
    let id = pi.id();
    let mut random = fastrand::Rng::with_seed(SEED);

    for round in 0..ROUNDS {
        pi.submit(&format!("/race {round}"));
        let question = sandbox.wait_question(&id, &format!("Round {round}?"));
        // The delays only vary the order. A key goes through tmux, so the answers are given longer ones.
        let delays = [8, 30, 30].map(|most| Duration::from_millis(random.u64(0..most)));
        let answer = |reply: &'static str, delay| {
            let mut socket = sandbox.connect();
            let params = json!({"target": id, "question": question["id"], "reply": reply});
            move || {
                thread::sleep(delay);
                socket.try_call("instances.answer", params).map(|_| reply)
            }
        };
        let outcomes = thread::scope(|scope| {
            let answers = [scope.spawn(answer("first", delays[1])), scope.spawn(answer("second", delays[2]))];
            thread::sleep(delays[0]);
            pi.pane.press(&["Enter"]);
            answers.map(|answer| answer.join().unwrap())
        });

        let read = || std::fs::read_to_string(&results).unwrap().lines().map(String::from).collect::<Vec<_>>();
        let all = wait_until("the round's result", read, |all| all.len() > round);
        assert_eq!(all.len(), round + 1);
        let accepted: Vec<_> = outcomes.iter().flatten().collect();
        if all[round] == "pane" {
            assert!(accepted.is_empty(), "round {round}: {outcomes:?}");
        } else {
            assert_eq!(accepted, [&all[round]], "round {round}");
            pi.pane.wait_screen(&format!("Answered \"{}\" from pictl", all[round]));
        }
        for refusal in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
            assert_eq!(refusal["data"]["kind"], "not_found");
        }
        pi.clock().advance(seconds(2));
    }
    assert!(sandbox.model().turns().is_empty());
}

#[test]
fn a_late_key_in_the_pane_does_not_answer_the_next_dialog() {
    let sandbox = Sandbox::new();
    // The key arrives as the second dialog opens.
    let twice = r#"export default (pi) => pi.registerCommand("twice", { async handler(_, ctx) {
        await ctx.ui.confirm("First", "sure?");
        const second = ctx.ui.confirm("Second", "sure?");
        setImmediate(() => process.stdin.emit("data", "\r"));
        ctx.ui.notify(`second: ${await second}`);
    } });"#;
    let pi = sandbox.pi().args(["-e"]).args([sandbox.write("twice.ts", twice)]).in_pane(&sandbox.tmux().window("work"));
    pi.submit("/twice");
    sandbox.answer(&pi.id(), &sandbox.wait_question(&pi.id(), "First"), &["yes"]).success();

    pi.pane.wait_screen("your last keys were ignored");
    sandbox.answer(&pi.id(), &sandbox.wait_question(&pi.id(), "Second"), &["no"]).success();
    pi.pane.wait_screen("second: false");
}
