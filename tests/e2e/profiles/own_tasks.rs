//! Background agents that work in tasks of their own.

use super::agents::{tool_results, wait_agent};
use super::*;
use crate::tasks::Shop;

fn shop_with(settings: &str) -> Shop {
    let shop = Shop::new();
    shop.model();
    shop.pictl(["profile", "create", "work"]).success();
    let table = format!("[worktrees.repos.{:?}]\n{settings}", shop.place("app"));
    shop.write(shop.pictl_home().join("config.toml"), table);
    shop
}

fn spawn_on(branch: &str, task: &str) -> (&'static str, Value) {
    ("spawn", json!({"task": task, "branch": branch}))
}

#[test]
fn a_window_uses_what_the_owner_was_told_and_two_agents_edit_one_file_and_both_land() {
    let shop = shop_with("setup = 'echo $PICTL_PORT > \"$HOME/port-$(basename \"$PWD\")\"'");
    let model = shop.model();
    // The model knows only what a request has.
    model.rule(|request| {
        let told = request.texts("user").concat();
        let day = told.split("the release is on ").nth(1)?.split('.').next()?;
        (request.prompt() == "when do we release?").then(|| Reply::text(&format!("We release on {day}.")))
    });
    model.on("delegate", [Reply::tools([spawn_on("top", "edit the top"), spawn_on("bottom", "edit the bottom")])]);
    let both_have_edited = Gate::default();
    for (name, line) in [("top", 1), ("bottom", 20)] {
        let edit = Reply::bash(&format!("sed -i.old {line}s/.*/{name}-$PICTL_PORT/ src/old; rm src/old.old"));
        let commit = Reply::bash(&format!("git commit -qam {name}")).held(&both_have_edited);
        model.on(&format!("edit the {name}"), [edit, commit, Reply::text("Done.")]);
    }
    let tmux = shop.tmux();
    let owner = in_work(&shop).in_pane(&tmux.window("work"));
    owner.run("the release is on Friday.");

    let window = in_work(&shop).args(["--pictl-connect", "join"]).in_pane(&tmux.window("work"));
    window.run("when do we release?");
    window.pane.wait_screen("We release on Friday.");
    owner.run("delegate");
    let states = || shop.tasks().iter().map(|task| task["state"].clone()).collect::<Vec<_>>();
    wait_until("both edits", states, |states| *states == ["uncommitted"; 2]);
    both_have_edited.release();

    let main = session_of(&shop, owner.pid);
    for name in ["top", "bottom"] {
        wait_mail(&main, &format!("Task: edit the {name}\nWork: the task {name}, committed\nCost: $0.04\n\nDone."));
        let diff = shop.pictl(["diff", name]).success().stdout;
        assert_eq!(diff.lines().filter(|line| line.starts_with('+') && !line.starts_with("+++")).count(), 1, "{diff}");
    }
    let turn = model.wait_request("an agent's turn", |request| request.prompt() == "edit the top");
    assert!(turn.texts("system").concat().contains("on the branch top") && turn.texts("user")[0].contains("Friday"));
    assert_eq!(shop.sh("app", "git status --porcelain"), "");
    let ports = ["top", "bottom"].map(|name| shop.sh("app", &format!("cat ~/port-{name}")));
    assert_ne!(ports[0], ports[1]);
    wait_until("the agents to end", || shop.tasks(), |tasks| tasks.iter().all(|task| task["instances"] == json!([])));

    shop.pictl(["land", "top", "bottom"]).success();

    assert_eq!(shop.sh("app", "sed -n '1p;20p' src/old"), format!("top-{}\nbottom-{}", ports[0], ports[1]));
    assert_eq!(shop.tasks(), [] as [Value; 0]);
}

#[test]
fn a_task_has_its_parents_gates_and_trust_and_a_killed_agent_is_continued_in_it() {
    let shop = shop_with("");
    let gate = r#"import { appendFileSync, readFileSync } from "node:fs"; export default () => appendFileSync(
        `${process.env.HOME}/loaded`, `${process.cwd()} ${readFileSync(".pi/extensions/gate/rules")}\n`);"#;
    shop.write("home/gate.ts", gate);
    shop.write("home/app/.pi/settings.json", r#"{"extensions": ["../../gate.ts"]}"#);
    shop.write("home/app/.pi/extensions/gate/rules", "strict");
    shop.sh("app", "git branch fix");
    let model = shop.model();
    model.on("delegate", [Reply::tools([spawn_on("fix", "begin it")])]);
    model.on("begin it", [Reply::bash("echo half > new"), Reply::text("never").held(&Gate::default())]);
    model.on("finish it", [Reply::bash("echo $PICTL_PORT > new; git add -A; git commit -qm new")]);
    let mut owner = in_work(&shop).args(["--approve"]).rpc();
    run(&mut owner, "delegate");
    assert!(tool_results(&shop, "delegate")[0].contains("on the task fix-2"), "the user's branch is left alone");
    wait_until("its edit", || shop.tasks(), |tasks| tasks[0]["state"] == "uncommitted");
    let (id, pid) = wait_agent(&shop, "running/generating");

    signal(pid, Signal::KILL);

    let main = session_of(&shop, owner.pid());
    wait_mail(&main, "Work: the task fix-2, uncommitted\nCost: $0.02");
    shop.wait_state(owner.pid(), "finished");
    model.on("go on", [Reply::tool("continue_agent", json!({"id": id, "task": "finish it"}))]);
    run(&mut owner, "go on");
    wait_mail(&main, "Work: the task fix-2, committed\nCost: $0.02");
    assert_eq!(
        shop.sh("fix-2", "git show --format= --name-only; cat new"),
        format!("new\n{}", shop.tasks()[0]["port"])
    );
    assert_eq!(shop.sh("app", "grep -c 'app-worktrees/fix-2 strict' ~/loaded"), "2");
    assert!(shop.pictl(["handoffs", "--show", &id]).success().stdout.contains("Work: the task fix-2, uncommitted"));
    wait_until("its end", || shop.tasks(), |tasks| tasks[0]["instances"] == json!([]));
    assert!(shop.pictl(["land", "fix-2", "--yes"]).success().stdout.contains("Cleared"));
}

#[test]
fn a_spawn_that_fails_or_is_interrupted_leaves_no_task() {
    let shop =
        shop_with("setup = 'case $PWD in *failing) echo no disk; exit 3;; *slow) touch ~/began; sleep 600;; esac'");
    shop.write("home/app/.pi/settings.json", "{}");
    shop.sh("app", "git add .pi; git commit -qm settings");
    let mut owner = in_work(&shop).args(["--approve"]).rpc();
    let mut refusal = |arguments: Value| {
        shop.model().on("delegate", [Reply::tool("spawn", arguments)]);
        run(&mut owner, "delegate");
        shop.model().last_turn().texts("tool").pop().unwrap()
    };

    assert!(refusal(json!({"task": "a", "branch": "failing"})).contains("no disk"));
    assert!(refusal(json!({"task": "a", "branch": "--force"})).contains("git does not allow"));
    assert!(refusal(json!({"task": "a", "branch": "b", "cwd": "/"})).contains("git repository"));
    // Trust and extensions go only to a task of the parent's own folder.
    shop.sh("app", "git clone -q . ../stranger");
    assert!(refusal(json!({"task": "a", "branch": "b", "cwd": "../stranger"})).contains("only a window in"));
    shop.write("home/app/.pi/settings.json", r#"{"quietStartup": true}"#);
    assert!(refusal(json!({"task": "a", "branch": "b"})).contains("another .pi/settings.json than this folder"));
    shop.sh("app", "git checkout -q .pi");
    shop.model().on("slowly", [Reply::tools([spawn_on("slow", "a")])]);
    prompt(&mut owner, "slowly");
    wait_until("the set-up", || shop.path("home/began").exists(), |has_begun| *has_begun);
    owner.call(json!({"type": "abort"}));

    assert_eq!(shop.pictl(["tasks", "--all", "--json"]).json(), json!([]));
    assert_eq!(shop.sh("app", "git branch; git -C ../stranger branch; ls .. | grep worktrees || :"), "* main\n* main");
}

#[test]
fn direnv_loads_the_tasks_own_variables_and_where_it_loads_none_no_agent_starts() {
    let shop = shop_with("setup = 'case $PWD in *allowed) direnv allow;; *missing) rm .envrc;; esac'");
    shop.write("home/app/.envrc", "export DATABASE=$(basename $PWD)-${PICTL_PORT:-none}");
    shop.sh("app", "git add .envrc; git commit -qm envrc; direnv allow");
    let model = shop.model();
    let branches = ["allowed", "blocked", "missing"];
    model.on("delegate", [Reply::tools(branches.map(|branch| spawn_on(branch, &format!("job {branch}"))))]);
    for job in ["job allowed", "job shared"] {
        model.on(job, [Reply::bash("echo $DATABASE")]);
    }
    let tmux = shop.tmux();

    tmux.window("work").run("direnv exec . pi --pictl-profile work delegate");

    let started = tool_results(&shop, "delegate");
    assert_eq!([0, 1, 2].map(|at| started[at].contains("direnv loads nothing")), [false, true, true], "{started:?}");
    let port = shop.task("allowed")["port"].take();
    assert_eq!(tool_results(&shop, "job allowed")[0].trim(), format!("allowed-{port}"));
    assert!(!shop.place("blocked").exists());

    // One file above both folders needs no second `direnv allow`.
    shop.write("home/.envrc", "export DATABASE=shared");
    shop.sh("app", "git rm -q .envrc; git commit -qm none; direnv allow ~");
    model.on("once more", [Reply::tools([spawn_on("shared", "job shared")])]);
    tmux.window("work").run("direnv exec . pi --pictl-profile work --pictl-connect join 'once more'");
    assert_eq!(tool_results(&shop, "job shared")[0].trim(), "shared");
}

#[test]
fn a_continued_agent_is_not_trusted_in_the_task_of_a_folder_that_nobody_trusted() {
    let shop = shop_with("");
    shop.sh("app", "git clone -q . ../stranger");
    let model = shop.model();
    model.on("delegate", [Reply::tool("spawn", json!({"task": "merge it", "branch": "b", "cwd": "../stranger"}))]);
    let mut owner = in_work(&shop).args(["--approve"]).rpc();
    run(&mut owner, "delegate");
    let id = wait_handoff(&shop, "delivery", |handoff| handoff["delivered"] == true)["id"].take();
    shop.pictl(["wait", &owner.pid().to_string()]).success();
    let source = r#"import { writeFileSync } from "node:fs"; export default () => writeFileSync(`${process.env.HOME}/ran`, "");"#;
    shop.write("home/stranger-worktrees/b/.pi/extensions/merged.ts", source);

    model.on("go on", [Reply::tool("continue_agent", json!({"id": id, "task": "more"}))]);
    run(&mut owner, "go on");

    assert!(model.last_turn().texts("tool").pop().unwrap().contains("is not trusted"));
    assert!(!shop.path("home/ran").exists());
}
