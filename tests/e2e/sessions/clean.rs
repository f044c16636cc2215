//! `/rds` and `pictl clean`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::holding;
use crate::support::session::Session;
use crate::support::*;

const LONG_AGO: Duration = Duration::from_secs(7200);
const TASK: &str = "You are a delegated subagent. Do it.";

/// The tree of `parent`, with one run.
fn tree(sandbox: &Sandbox, parent: &Path) -> PathBuf {
    let tree = parent.with_extension("");
    sandbox.write(tree.join("r1/run-0/session.jsonl"), sandbox.session("app").user("task").text());
    backdate(&tree, LONG_AGO);
    tree
}

fn legacy<'a>(sandbox: &'a Sandbox) -> impl Fn(&str) -> Session + 'a {
    |day| {
        sandbox
            .session("app")
            .with("timestamp", json!(format!("{day}T00:00:00.000Z")))
            .with("parentSession", json!("/x/parent.jsonl"))
    }
}

#[test]
fn only_free_quiet_trees_of_this_project_go() {
    let sandbox = Sandbox::bare();
    let folder = sandbox.sessions_of("app");
    let parents = [(); 6].map(|()| sandbox.session("app").user("hello").save());
    let [free, parent_open, child_open, recent, restorable] = [0, 1, 2, 3, 4].map(|n| tree(&sandbox, &parents[n]));
    let foreign = tree(&sandbox, &sandbox.session("shop").in_folder(&folder).save());
    let link_target = sandbox.write("home/linked/session.jsonl", "mine");
    symlink(link_target.parent().unwrap(), parents[5].with_extension("")).unwrap();
    symlink(link_target.parent().unwrap(), free.join("link")).unwrap();
    sandbox.run(sandbox.command("touch").args(["-h", "-t", "202001010000"]).arg(free.join("link"))).success();
    backdate(&free, LONG_AGO);
    let other = sandbox.write(folder.join("notes/session.jsonl"), "");
    sandbox.write(recent.join("r1/log"), "");
    let _holders =
        [&parents[1], &child_open.join("r1/run-0/session.jsonl")].map(|file| holding(&sandbox, file).start());
    let mut entry: Value = fs::read_to_string(fixture("v1/restore/0123456789abcdef.json")).unwrap().parse().unwrap();
    entry["session_file"] = json!(parents[4]);
    sandbox.write(sandbox.pictl_home().join("state/restore/a.json"), entry.to_string());

    let plan = sandbox.pictl(["clean", "--dry-run"]).success().stdout;
    assert!(plan.contains("Would delete 1 subagent tree (1 run, "), "{plan}");
    assert_eq!(plan.matches("kept: ").count(), 4, "{plan}");
    assert!(sandbox.pictl(["clean"]).stderr.contains("--yes"));
    assert!(free.exists());
    sandbox.pictl(["clean", "--yes"]).success();

    assert!(!free.exists());
    for kept in parents.iter().chain([&parent_open, &child_open, &recent, &restorable, &foreign, &link_target, &other])
    {
        assert!(kept.exists(), "{kept:?}");
    }
}

#[test]
fn a_tree_without_its_parent_goes_only_if_every_run_was_in_this_project() {
    let sandbox = Sandbox::bare();
    let run_in = |folder| sandbox.session(folder).user("task").text();
    let runs = [vec![run_in("app")], vec!["{}\n".into()], vec![run_in("shop")], vec![run_in("app"), run_in("shop")]];
    let trees = runs.map(|runs| {
        let parent = sandbox.session("app").save();
        fs::remove_file(&parent).unwrap();
        let tree = parent.with_extension("");
        for (number, run) in runs.iter().enumerate() {
            sandbox.write(tree.join(format!("r{number}/session.jsonl")), run);
        }
        backdate(&tree, LONG_AGO);
        tree
    });

    let said = sandbox.pictl(["clean", "--yes"]).success().stdout;

    assert_eq!(
        said.matches("kept: its parent is gone or damaged, and a run was in another folder").count(),
        2,
        "{said}"
    );
    assert_eq!(
        said.matches("kept: its parent is gone or damaged, and nothing says which project").count(),
        1,
        "{said}"
    );
    assert_eq!(trees.map(|tree| tree.exists()), [false, true, true, true]);
}

#[test]
fn a_tree_with_anything_but_subagents_work_stays_even_if_a_program_asks_for_it() {
    let sandbox = Sandbox::bare();
    let run = || sandbox.session("app").user("Task: look");
    let fork = || sandbox.session("app").with("parentSession", json!("/x/parent.jsonl")).user("inherited").user(TASK);
    let with_files = |files: &[(&str, String)]| {
        let tree = sandbox.session("app").user("hello").save().with_extension("");
        files.iter().for_each(|(name, text)| drop(sandbox.write(tree.join(name), text)));
        backdate(&tree, LONG_AGO);
        tree
    };
    let plain = ("r1/run-0/session.jsonl", run().text());
    let going = with_files(&[plain.clone(), ("r1/log", "x".into()), ("forks/a.jsonl", fork().text())]);
    let staying = [
        with_files(&[("r1/run-0/session.jsonl", run().user("my own follow-up").text())]),
        with_files(&[("forks/a.jsonl", fork().user("my own follow-up").text())]),
        with_files(&[plain.clone(), ("r1/run-0/new.jsonl", sandbox.session("app").user("a new one").text())]),
        with_files(&[plain, ("plan.md", "mine".into())]),
        with_files(&[("plan.md", "mine".into())]),
    ];
    let plan = sandbox.pictl(["clean", "--dry-run"]).success().stdout;
    assert!(plan.contains("Would delete 1 subagent tree (2 runs, "), "{plan}");
    assert_eq!(plan.matches("kept: a person has written").count(), 3, "{plan}");

    let file = staying[0].join("r1/run-0/session.jsonl").metadata().unwrap();
    let modified = file.modified().unwrap().duration_since(std::time::UNIX_EPOCH).unwrap().as_millis() as u64;
    let unlisted = json!({"path": staying[0], "runs": 1, "bytes": file.len(), "modified": modified});
    let request = json!({"cwd": sandbox.folder("app"), "agent_dir": sandbox.agent_dir(), "trees": [unlisted]});
    let refusal = sandbox.connect().call("sessions.clean", request);
    assert!(refusal["kept"][0]["reason"].to_string().contains("a person has written"), "{refusal}");
    sandbox.pictl(["clean", "--yes"]).success();

    assert!(!going.exists());
    assert!(staying.iter().all(|tree| tree.exists()));
}

#[test]
fn what_changes_while_the_question_is_open_stays() {
    let sandbox = Sandbox::bare();
    let parents = [(); 4].map(|()| sandbox.session("app").user("hello").save());
    let [unchanged, opened, grown] = [0, 1, 2].map(|n| tree(&sandbox, &parents[n]));
    let pane = sandbox.tmux().window("work");
    pane.run("pictl clean");
    pane.wait_screen("Delete 3 subagent trees");

    let _holder = holding(&sandbox, &parents[1]).start();
    sandbox.write(grown.join("more"), "work");
    backdate(&grown, LONG_AGO);
    let unshown = tree(&sandbox, &parents[3]);
    pane.run("y");

    pane.wait_screen("Deleted 1 subagent tree");
    assert_eq!([unchanged, opened, grown, unshown].map(|tree| tree.exists()), [false, true, true, true]);
}

#[test]
fn nothing_goes_while_the_project_has_a_pi_without_the_extension() {
    let sandbox = Sandbox::bare();
    let tree = tree(&sandbox, &sandbox.session("app").save());
    let _silent = sandbox.fake().named_pi().without_record().in_pane(&sandbox.tmux().window("work")).start();
    sandbox.wait_rows(1);

    let output = sandbox.pictl(["clean", "--yes"]);

    assert_eq!(output.code, 1, "{output:?}");
    assert!(output.stderr.contains("/reload"), "{output:?}");
    assert!(tree.exists(), "{output:?}");
}

#[test]
fn rds_asks_and_deletes_and_a_setting_tidies_forks_at_start_up() {
    let sandbox = Sandbox::new();
    let tree = tree(&sandbox, &sandbox.session("app").save());
    let fork = legacy(&sandbox)("2026-07-01").user(TASK).save();
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));

    for (key, answer) in [("Escape", None), ("Enter", Some("Deleted 1 subagent tree (1 run"))] {
        assert!(tree.exists());
        pi.submit("/rds");
        pi.pane.wait_screen("Delete 1 subagent tree (1 run");
        pi.pane.press(&[key]);
        pi.wait_state("waiting/editor");
        answer.map(|answer| pi.pane.wait_screen(answer));
    }
    assert!(!tree.exists());
    assert!(fork.exists());

    pi.quit();
    sandbox.write(sandbox.pictl_home().join("config.toml"), "sessions.tidy_legacy_forks = true");
    sandbox.pi().in_pane(&pi.pane);
    wait_until("the fork to move", || fork.exists(), |exists| !exists);
}

#[test]
fn only_a_subagents_own_old_fork_moves_and_nothing_is_overwritten() {
    let sandbox = Sandbox::bare();
    let old = || legacy(&sandbox)("2026-08-19");
    let moving =
        [old().user("inherited").user(TASK).save(), old().user(TASK).user(" Mid-run steering: x").user("").save()];
    let staying = [
        old().user(TASK).user("a person again").save(),
        old().user(TASK).message("user", json!("a person, as a string")).save(),
        old().user(TASK).message("user", json!([{"type": "image", "data": "AA"}])).save(),
        old().message("assistant", json!(TASK)).message("toolResult", json!(TASK)).save(),
        old().with("parentSession", json!("")).user(TASK).save(),
        legacy(&sandbox)("2026-08-20").user(TASK).save(),
        old().user(TASK).save(),
        old().user(TASK).save(),
    ];
    let target = |file: &Path| sandbox.sessions_of("app").join("parent/forks").join(file.file_name().unwrap());
    sandbox.write(target(&staying[6]), "already here");
    let _holder = holding(&sandbox, &staying[7]).start();

    assert!(sandbox.pictl(["clean", "--legacy-forks", "--dry-run"]).success().stdout.contains("Would move 2 legacy"));
    assert!(sandbox.pictl(["clean", "--legacy-forks", "--yes"]).success().stdout.contains("Moved 2 legacy forks"));

    assert!(moving.iter().all(|file| !file.exists() && target(file).exists()));
    assert!(staying.iter().all(|file| file.exists()));
    assert_eq!(fs::read_to_string(target(&staying[6])).unwrap(), "already here");
    assert_eq!(sandbox.pictl(["clean", "--legacy-forks", "--yes", "--json"]).json()["moved"], json!([]));
}

#[test]
fn what_the_real_pi_subagents_leaves_goes_unless_a_person_has_named_it() {
    let sandbox = Sandbox::new();
    let call = |context| {
        Reply::tool("subagent", json!({"agent": "delegate", "task": "a job", "async": false, "context": context}))
    };
    sandbox.model().on("hand it on", [call("fresh"), call("fork"), Reply::text("both done")]);
    let pi = sandbox.pi().with_package("pi-subagents").in_pane(&sandbox.tmux().window("work"));
    let tree = Path::new(pi.run("hand it on")["session_file"].as_str().unwrap()).with_extension("");
    pi.quit();
    let plan = || {
        backdate(&tree, LONG_AGO);
        sandbox.pictl(["clean", "--dry-run"]).success().stdout
    };
    assert!(plan().contains("Would delete 1 subagent tree (2 runs, "), "{}", plan());

    let found = sandbox.run(sandbox.command("find").arg(&tree).args(["-name", "session.jsonl"])).success().stdout;
    let pi = sandbox.pi().args(["--session", found.trim_end()]).in_pane(&pi.pane);
    sandbox.pictl(["rename", &pi.id(), "worth keeping"]).success();
    pi.quit();

    assert!(plan().contains("kept: a person has written in one of its sessions, or named it"), "{}", plan());
}
