//! `pictl land --fix`.

use super::*;

const RESOLVE: &str =
    "git rebase main; git checkout --theirs src/old; git add src/old; GIT_EDITOR=true git rebase --continue";

fn prompts_to_fix(shop: &Shop) -> Vec<String> {
    let mut prompts: Vec<_> = shop.model().turns().iter().map(|turn| turn.prompt()).collect();
    prompts.retain(|prompt| prompt.contains("cannot land yet"));
    prompts
}

#[test]
fn uncommitted_work_and_then_a_conflict_go_to_the_agent() {
    let shop = Shop::new();
    shop.start("fix", &edit(1, "fix"));
    shop.sh("app", &commit_edit(1, "main"));
    shop.model().on("not committed: src/old", [Reply::bash("git commit -qam fix"), Reply::text("Committed.")]);
    shop.model()
        .on("conflicts with main in src/old. Run `git rebase main`", [Reply::bash(RESOLVE), Reply::text("Resolved.")]);

    let output = shop.pictl(["land", "fix", "--fix"]).success();
    assert!(output.stderr.contains("  Resolved."), "{output:?}");
    assert_eq!(shop.log("main"), ["main", "fix"]);
    shop.wait_rows(0);
}

#[test]
fn git_decides_whether_it_is_mended_and_the_agent_is_asked_twice_at_most() {
    let shop = Shop::new();
    shop.configure(r#"check = 'printf "\033[31mexpected 4\033[0m\n"; false'"#);
    shop.start("fix", &commit("a"));
    assert_fails(&shop.pictl(["land", "fix", "--fix"]), 1, "has tried twice");
    let prompts = prompts_to_fix(&shop);
    assert!(prompts.len() == 2 && prompts[1].contains("\n    expected 4\n"), "{prompts:?}");
    assert!(shop.log("main").is_empty());

    shop.pictl(["close", "fix"]).success();
    assert_fails(&shop.pictl(["land", "fix", "--fix"]), 1, "run `pictl resume fix` first");
}

#[test]
fn a_question_of_the_agent_is_shown_and_waited_for() {
    let shop = Shop::new();
    shop.pictl(["new", "-w", "fix", "--", "-e", fixture("gate.ts").to_str().unwrap()]).success();
    shop.sh("fix", "echo new > notes");
    shop.model().on("not committed", [Reply::bash("git add notes; git commit -qm notes")]);

    let mut land = shop.start_pictl(["land", "fix", "--fix"]);
    wait_until("the question", || land.stderr(), |said| said.contains("Run this command?"));
    shop.answer("fix", &shop.wait_question("fix", "Run this command?"), &["yes"]).success();
    land.finish().success();
    assert_eq!(shop.log("main"), ["notes"]);
}
