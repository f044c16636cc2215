use super::*;

#[test]
fn a_pi_of_another_machine_is_compared_renamed_and_closed_with_its_worktree() {
    let (near, far) = (Sandbox::new(), with_repository());
    let _sshd = Sshd::start(&near, "box", &far);
    let tree = add_worktree(&far);
    let (local, pi) = (near.pi().rpc(), pi_in(&far, &tree));
    let id = format!("box:{}", pi.id());
    near.wait_row("the remote row", |row| row["id"] == id && state(row) == "waiting/editor");
    sh(&far, &tree, "echo far away > notes; touch .env");

    assert_eq!(near.pictl(["diff", &id]).success().stdout, far.pictl(["diff", &pi.id()]).success().stdout);
    let shell = near.tmux().window("shell");
    shell.run(&format!("GIT_PAGER='sed s/^/near:/' pictl diff {id}"));
    shell.wait_screen("near:+far away");
    // As JSON, this is larger than a line between two daemons may be.
    far.write("home/tree/zz-large", format!("{}\n", "\"".repeat(999)).repeat(5000));
    assert_fails(&near.pictl(["diff", &id]), 1, &format!("run on box: pictl diff {:.8} > FILE", pi.id()));

    assert_eq!(near.pictl(["rename", &id, "over", "there", "--json"]).json()["id"], id);
    assert_eq!(pi.pane.format("#{window_name}"), "over there");
    near.wait_row("the name", |row| row["name"] == "over there");

    assert_fails(&near.pictl(["close", "-wfy", "over there"]), 1, "on box: the worktree");
    sh(&far, &tree, "rm zz-large; git add .; git commit -qm work");
    assert_fails(&near.pictl(["close", "-w", &id]), 1, "tree/.env");
    let local_pid = local.pid().to_string();
    assert_fails(&near.pictl(["close", "-wy", &id, &local_pid]), 1, "git finds no worktree");
    assert!(is_alive(pi.pid));
    assert_eq!(near.pictl(["close", "-wy", "--json", &id]).json()[0]["id"], id);
    assert!(!is_alive(pi.pid) && !tree.exists());

    let second = format!("box:{}", pi_in(&far, &far.folder("app")).id());
    near.wait_row("the second row", |row| row["id"] == second && state(row) == "waiting/editor");
    near.pictl(["close", &second, &local_pid]).success();
    near.wait_rows(0);
}

#[test]
fn a_machine_whose_long_answer_is_still_arriving_is_not_called_silent() {
    let (near, far) = (Sandbox::new(), with_repository());
    let slow_link = "for await (const chunk of process.stdin) for (let at = 0; at < chunk.length; at += 4096) {
        process.stdout.write(chunk.subarray(at, at + 4096));
        await new Promise((resolve) => setTimeout(resolve, 50));
    }";
    let (pictl, slow_link) = (program("pictl"), far.write("slow-link.mjs", slow_link));
    let tree = add_worktree(&far);
    let pi = pi_in(&far, &tree);
    far.script("bin/pictl", &format!(r#"{} "$@" | node {}"#, pictl.display(), slow_link.display()));
    let _sshd = Sshd::start(&near, "box", &far);
    let id = format!("box:{}", pi.id());
    near.wait_row("the remote row", |row| row["id"] == id);
    // This takes five seconds.
    far.write("home/tree/large", format!("{}\n", "x".repeat(999)).repeat(400));

    let diff = near.pictl(["diff", &id]).success().stdout;

    assert_eq!(diff.lines().filter(|line| line.starts_with("+x")).count(), 400);
}
