//! Tasks with a real Pi on them, which is alive, suspended or gone.

use super::*;
use crate::finishing::pi_in;

fn pid_of(row: &Value) -> u32 {
    row["pid"].as_u64().unwrap() as u32
}

#[test]
fn a_row_says_where_its_work_stands_when_a_run_has_ended() {
    let shop = Shop::new();
    let one = shop.start("one", &edit(1, "one"));
    assert_eq!((&one["work"]["state"], &one["work"]["conflicts"]), (&json!("uncommitted"), &json!([])));

    // Nobody waits for this one, or looks.
    let mut socket = shop.connect();
    socket.subscribe();
    shop.model().on("second", [Reply::bash(&commit_edit(1, "two"))]);
    shop.pictl(["new", "-w", "two", "second"]).success();
    socket.updates_until(|row| {
        row["id"] == one["id"] && row["work"]["conflicts"] == json!([{"with": "two", "files": ["src/old"]}])
    });

    shop.pictl(["wait", "two"]).success();
    shop.sh("app", &commit_edit(1, "main"));
    shop.sh("two", "git rebase -q main >/dev/null 2>&1 || true");
    wait_until(
        "the rebase",
        || shop.pictl(["ls", "two"]).success().stdout,
        |line| line.contains("app two") && line.contains("in a rebase"),
    );
    let cost = shop.wait_row("its label", |row| row["id"] == one["id"] && row["name"].is_string())["cost"].take();
    // Its label is shown nowhere.
    let pane = shop.tmux().pane(one["tmux"]["pane"].as_str().unwrap());
    wait_until("its window's name", || pane.format("#{window_name}"), |name| name == "one");
    assert!(shop.pictl(["ls", &pane.id]).success().stdout.contains("  app one  "));
    let task = wait_until("its cost", || shop.task("one"), |task| task["cost"].as_f64() >= cost.as_f64().or(Some(1.0)));
    assert_eq!((&task["instances"], &task["behind"]), (&json!([one["id"]]), &json!(1)));
    let stored = shop.sh("app", "cat ~/.pi/pictl/state/tasks/*");
    assert!(!stored.contains("work on") && !stored.contains("I did"), "{stored}");
}

#[test]
fn its_name_works_with_its_agent_alive_suspended_or_gone() {
    let shop = Shop::new();
    for (name, fate) in [("alive", None), ("suspended", Some(Signal::STOP)), ("killed", Some(Signal::KILL))] {
        for (suffix, command) in [("closed", "close -w"), ("landed", "land"), ("discarded", "discard")] {
            let name = &format!("{name}/{suffix}");
            let pid = pid_of(&shop.start(name, &commit(&name.replace('/', "-"))));
            fate.into_iter().for_each(|fate| signal(pid, fate));
            match fate {
                Some(Signal::STOP) => drop(shop.wait_state(pid, "stopped/suspended")),
                Some(_) => drop(shop.wait_rows(0)),
                None => {}
            }
            assert_eq!(shop.pictl(["read", name]).success().stdout, format!("I did {name}.\n"));
            assert!(shop.pictl(["diff", name, "--stat"]).success().stdout.contains("1 file changed"));
            let folder = PathBuf::from(shop.pictl(["path", name]).success().stdout.trim_end());
            let said = shop.sh("app", &format!("pictl {command} {name}"));
            assert!(!folder.exists() && !is_alive(pid), "{name}: {said}");
        }
    }
    assert_eq!(shop.states(), ["alive/closed committed", "suspended/closed committed", "killed/closed committed"]);
    assert_eq!(shop.log("main"), ["alive-landed", "suspended-landed", "killed-landed"]);
    assert!(shop.restore_entries().is_empty());
    let history = shop.pictl(["history", "--json"]).json();
    let events_of = |name: &str| {
        let own = history.as_array().unwrap().iter().filter(|entry| entry["name"] == name);
        own.map(|entry| entry["event"].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(events_of("alive/landed"), ["closed", "landed", "finished"]);
    assert_eq!(events_of("suspended/discarded"), ["discarded", "closed", "finished"]);
    assert_eq!(events_of("killed/closed"), ["died", "finished"]);
    assert_fails(&shop.pictl(["send", "alive/closed", "hello"]), 3, "has no live agent; `pictl resume`");
    assert_eq!(shop.pictl(["sessions"]).success().stdout.matches(model::LABEL).count(), 9);
}

#[test]
fn resume_makes_the_worktree_again_and_each_task_keeps_its_own_ports() {
    let shop = Shop::new();
    shop.configure("setup = 'mkdir -p build; echo $PICTL_PORT > build/port'");
    let ports = ["one", "two"].map(|name| {
        shop.start(name, "echo $PICTL_PORT > port; git add port; git commit -qm port");
        let port = shop.task(name)["port"].as_u64().unwrap();
        assert_eq!(shop.sh(name, "cat port build/port"), format!("{port}\n{port}"));
        port
    });
    assert!(ports[0].abs_diff(ports[1]) >= 10);
    let session = shop.pictl(["wait", "--json", "one"]).json()["session_id"].take();
    shop.pictl(["close", "-wy", "one", "two"]).success();

    let pane = shop.tmux().window("again");
    pane.run("pictl resume one");
    let row = shop.wait_row("the conversation", |row| row["work"]["name"] == "one" && state(row) == "waiting/editor");
    pane.wait_screen("I did one.");
    assert_eq!(row["session_id"], session);
    shop.model().on("again", [Reply::bash("echo $PICTL_PORT > again")]);
    shop.pictl(["send", "one", "--wait", "again"]).success();
    assert_eq!(shop.sh("one", "cat again build/port"), format!("{0}\n{0}", ports[0]));

    // The same goes for its conversation by any other name.
    let saved = shop.pictl(["sessions", "--all", "--json", "work on two"]).json();
    shop.tmux().window("again").run(&format!("pictl resume {}", saved[0]["id"].as_str().unwrap()));
    shop.wait_row("the other", |row| row["work"]["name"] == "two" && row["session_id"] == saved[0]["id"]);
}

#[test]
fn any_agent_in_a_linked_worktree_makes_a_task_but_not_of_the_default_branch_or_a_detached_head() {
    let shop = Shop::new();
    shop.sh(
        "app",
        "git worktree add -qb own ../trees/app; git switch -qc mine; git worktree add -q ../main main; git worktree add -q --detach ../loose",
    );
    let pis = ["trees/app", "main", "loose", "app"].map(|folder| pi_in(&shop, &shop.folder(folder)));
    assert_eq!(pis[0].wait_row("its task", |row| row["work"]["state"] == "empty")["work"]["base"], "main");
    pis[0].quit();
    assert_eq!(shop.states(), ["own empty"]);
    assert!(shop.rows().iter().all(|row| row["work"].is_null()));
}

#[test]
fn a_name_is_tried_in_the_callers_repository_first() {
    let shop = Shop::new();
    let other = shop.folder("other");
    sh(&shop, &other, "git init -qb main; git commit -q --allow-empty -m first; pictl new -w fix");
    let own = shop.start("fix", &commit("a"));
    assert_eq!(shop.pictl(["send", "fix", "--json", "--wait", "hello"]).json()["id"], own["id"]);
    assert_fails(&shop.run(shop.command("pictl").args(["path", "fix"]).current_dir("/")), 3, "several tasks");
    assert_eq!(shop.pictl(["tasks", "--all", "--json"]).json().as_array().unwrap().len(), 2);

    shop.pictl(["land", "fix"]).success();
    for command in [&["send", "fix", "hello"][..], &["close", "-w", "fix"], &["discard", "fix"]] {
        assert_eq!(shop.pictl(command).code, 3, "{command:?}");
    }
    assert_eq!(shop.rows().len(), 1);
}

#[test]
fn a_busy_agent_is_not_landed_and_no_agent_lands_or_discards() {
    let shop = Shop::new();
    shop.start("fix", &commit("a"));
    let run = shop.model().hold("think");
    shop.pictl(["send", "fix", "think"]).success();
    run.wait_reached();
    assert_fails(&shop.pictl(["land", "fix"]), 4, "is working");
    assert_fails(&shop.pictl(["discard", "fix"]), 4, "--yes");
    run.release();

    shop.add("other", &commit("b"));
    let by_agent = |prompt: &str| {
        shop.model()
            .on(prompt, [Reply::bash("pictl land -y other > ~/said 2>&1; pictl discard -y other >> ~/said 2>&1")]);
        shop.pictl(["send", "fix", "--wait", prompt]).success();
        shop.sh("app", "cat ~/said")
    };
    assert_eq!(by_agent("try it").matches("answer.allow_agents").count(), 2);
    assert_eq!(shop.states(), ["fix committed", "other committed"]);
    shop.write("home/.pi/pictl/config.toml", "[answer]\nallow_agents = true\n");
    assert!(by_agent("once more").contains("Landed other"));
}
