//! `pictl new --host`, through a real sshd.

use super::prompts::AWKWARD;
use super::*;

#[test]
fn a_pi_starts_in_a_worktree_of_another_machine_and_its_id_works_at_once() {
    let near = Sandbox::bare();
    let far = sandbox();
    let _sshd = Sshd::start(&near, "box", &far);
    worktrees::repository(&far, "it's");
    let prompt = format!("{}{AWKWARD}", "x ".repeat(500_000));
    far.model().on("zeppelin", [Reply::text("done")]);

    let arguments =
        ["new", "--host", "box", "-C", "~/it's", "-w", "fix/a", "--name", "$(b)", "--", "--model", "mock/m2"];
    let mut process = near.spawn(near.command("pictl").args(arguments));
    process.write(&prompt);
    let output = process.finish().success();

    let row = &near.rows()[0];
    let id = row["id"].as_str().unwrap();
    assert_eq!(output.stdout.trim_end(), id);
    let place = format!("window 0 of the tmux session {} on box", row["tmux"]["session"].as_str().unwrap());
    assert_eq!(output.stderr, format!("pictl: Pi is in {place}; go there with: pictl jump {id:.12}\n"));
    assert_eq!((&row["host"], &row["name"], &row["model"]), (&json!("box"), &json!("$(b)"), &json!("mock/m2")));
    assert_eq!(row["cwd"], json!(far.path("home/it's-worktrees/fix-a")));
    assert_eq!(wait_finished(&near, row)["detail"], "done");
    assert!(prompts_run(&far) == [prompt]);

    far.write("home/app/.pi/extensions/x.ts", "export default function () {}");
    let asking = near.pictl(["new", "--host", "box", "-C", "app", "--json", "work"]).success();
    assert!(asking.stderr.contains("Trust project folder?") && asking.stderr.contains("jump box:"), "{asking:?}");
    assert_eq!(asking.json()["host"], "box");
}

#[test]
fn a_failure_on_another_machine_names_it_and_ctrl_c_reaches_it() {
    let near = Sandbox::bare();
    let far = sandbox();
    let sshd = Sshd::start(&near, "box", &far);
    assert_refused(&near, &["--host", "other"], "add [hosts.other] to config.toml");
    assert_refused(&near, &["--host", "box", "-C", "nowhere"], "pictl: on box: there is no folder nowhere");
    assert_refused(&near, &["--host", "box", "work", "--", "--zeppelin"], "Unknown option: --zeppelin");
    assert_nothing_left(&far);

    let stuck = failures::StuckPi::install(&far);
    for ending in [Signal::INT, Signal::KILL] {
        let mut process = near.spawn(near.command("pictl").args(["new", "--host", "box", "work"]));
        let pid = stuck.wait_started();
        signal(process.pid(), ending);
        assert_eq!(process.finish().stderr.contains("cancelled"), ending == Signal::INT);
        wait_gone(pid);
        wait_until("the request to go", || requests_left(&far), |&count| count == 0);
        assert_nothing_left(&far);
    }

    let use_program = |path: &str| near.write(CONFIG, format!("hosts.box.pictl = '{path}'"));
    use_program("/nowhere/pictl");
    assert_refused(&near, &["--host", "box"], "set hosts.box.pictl");
    drop(sshd);
    assert_refused(&near, &["--host", "box"], "Connection refused");
}
