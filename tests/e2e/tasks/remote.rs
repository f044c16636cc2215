//! Every verb on another machine's tasks.

use super::*;

#[test]
fn another_machines_tasks_are_listed_read_landed_discarded_and_resumed() {
    let (near, far) = (Sandbox::new(), Shop::new());
    let _sshd = Sshd::start(&near, "box", &far);
    far.configure("check = 'echo checked there; test -e a'");
    far.start("fix", &commit("a"));
    far.start("try", "echo new > notes");
    far.add("asks", &format!("{}; touch .env", commit("b")));
    near.wait_row("the remote row", |row| row["work"]["name"] == "try" && row["work"]["state"] == "uncommitted");
    near.pictl(["close", "box:try"]).success();

    let tasks = near.pictl(["tasks", "--all", "--json"]).json();
    assert_eq!((&tasks[1]["name"], &tasks[1]["host"]), (&json!("try"), &json!("box")));
    assert_eq!(near.pictl(["read", "try"]).success().stdout, "I did try.\n");
    assert!(near.pictl(["diff", "box:try"]).success().stdout.contains("+new"));
    assert_eq!(near.pictl(["path", "try"]).success().stdout.trim_end(), far.place("try").to_str().unwrap());

    assert_fails(&near.pictl(["land", "box:asks"]), 1, "on box: the check");
    let landed = near.pictl(["land", "fix"]).success();
    assert!(landed.stderr.contains("checked there") && landed.stdout.contains("Cleared fix away"), "{landed:?}");
    let terminal = near.terminal();
    terminal.run("pictl land asks");
    terminal.wait_screen("Delete them? [y/N]");
    terminal.run("y");
    terminal.wait_screen("Cleared asks away");
    assert_eq!(far.log("main"), ["a", "b"]);

    near.pictl(["discard", "try"]).success();
    assert!(far.tasks().is_empty());
    terminal.run("pictl resume try");
    terminal.wait_screen("I did try.");
    assert_eq!(far.sh("try", "cat notes"), "new");
    far.sh("try", "rm notes");
    near.pictl(["close", "-w", "try"]).success();
    assert!(!far.place("try").exists());
}
