//! `pictl new -w`.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::*;

#[track_caller]
fn git(sandbox: &Sandbox, folder: &Path, words: &str) -> String {
    let mut git = sandbox.command("git");
    git.args(["-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]);
    sandbox.run(git.current_dir(folder).args(words.split(' '))).success().stdout.trim().into()
}

fn commit(sandbox: &Sandbox, folder: &Path, name: &str, text: &str) {
    sandbox.write(folder.join(name), text);
    git(sandbox, folder, "add --all");
    git(sandbox, folder, "commit --message=change");
}

/// A repository in the home folder, with one commit on `main`.
pub fn repository(sandbox: &Sandbox, name: &str) -> PathBuf {
    let folder = sandbox.folder(name);
    git(sandbox, &folder, "init --initial-branch=main");
    commit(sandbox, &folder, ".gitignore", ".env\nlog\n");
    folder
}

#[test]
fn a_worktree_is_made_from_the_base_set_up_once_and_then_reused() {
    let sandbox = sandbox();
    let app = repository(&sandbox, "app");
    git(&sandbox, &app, "switch --create release");
    commit(&sandbox, &app, "released", "1\n2\n");
    git(&sandbox, &app, "switch main");
    let secret = sandbox.write("home/app/api/.env", "KEY=1\n");
    fs::set_permissions(secret, fs::Permissions::from_mode(0o600)).unwrap();
    sandbox.script("home/app/.git/hooks/post-checkout", "touch \"$HOME/hook-ran\"");
    let settings = r#"
        [worktrees]
        folder = "~/trees/{repo}"
        [worktrees.repos."~/app"]
        copy = ["api/.env", "missing", ".gitignore"]
        setup = 'cat api/.env >> log; echo "$PICTL_MAIN_CHECKOUT" >> log'
        [worktrees.repos."~/other"]
        setup = "false"
    "#;
    sandbox.write(CONFIG, settings);
    sandbox.model().on("work", [Reply::bash("echo 1 > made"), Reply::text("done")]);

    let row = new(&sandbox, &["work", "-w", "fix/upload", "--base", "release"]);
    let tree = sandbox.path("home/trees/app/fix-upload");
    assert_eq!((&row["cwd"], &row["branch"]), (&json!(tree), &json!("fix/upload")));
    assert_eq!(row["launch"], json!({"base": "release", "made_pane": true, "copied": ["api/.env"]}));
    assert_eq!(tree.join("api/.env").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(tree.join("released").exists() && sandbox.path("home/hook-ran").exists());
    wait_finished(&sandbox, &row);
    sandbox.wait_row("its own changes alone", |row| row["changes"] == json!({"files": 1, "added": 1, "removed": 0}));

    let again = new(&sandbox, &["-w", "fix/upload"]);
    assert_eq!((&again["cwd"], &again["launch"]["copied"][0]), (&json!(tree), &json!("api/.env")));
    assert_eq!(again["launch"]["base"], Value::Null);
    assert_eq!(fs::read_to_string(tree.join("log")).unwrap(), format!("KEY=1\n{}\n", app.display()));

    let from_inside = new(&sandbox, &["-w", "fix-upload", "-C", tree.join("api").to_str().unwrap()]);
    assert_eq!(from_inside["cwd"], json!(sandbox.path("home/trees/app/fix-upload-2/api")));
    assert_eq!(from_inside["launch"], json!({"base": "fix/upload", "made_pane": true, "copied": ["api/.env"]}));
}

#[test]
fn a_bare_repository_a_remote_branch_and_submodules_work() {
    let sandbox = sandbox();
    let home = sandbox.folder("");
    let library = repository(&sandbox, "library");
    git(&sandbox, &library, "switch --create theirs");
    commit(&sandbox, &library, "their-file", "1\n");
    git(&sandbox, &library, "switch main");
    git(&sandbox, &home, "clone --bare library bare.git");
    let app = repository(&sandbox, "app");
    git(&sandbox, &app, "submodule add ../library vendor/library");
    git(&sandbox, &app, "commit --message=submodule");

    assert_eq!(new(&sandbox, &["-C", "../bare.git", "-w", "main"])["cwd"], json!(home.join("bare-worktrees/main")));

    let in_submodule = new(&sandbox, &["-C", "vendor/library", "-w", "theirs"]);
    let tree = home.join("library-worktrees/theirs");
    assert_eq!(in_submodule["cwd"], json!(tree));
    assert!(tree.join("their-file").exists());
    assert_eq!(git(&sandbox, &tree, "rev-parse --abbrev-ref @{upstream}"), "origin/theirs");

    git(&sandbox, &app, "switch --detach");
    let output = sandbox.pictl(["new", "--json", "-w", "outer"]);
    assert!(output.stderr.contains("submodules are empty"), "{output:?}");
    assert_eq!(output.json()["launch"]["base"], git(&sandbox, &app, "rev-parse HEAD"));
}

#[test]
fn what_git_cannot_do_is_refused_with_its_cause() {
    let sandbox = sandbox();
    let app = sandbox.folder("app");
    assert_refused(&sandbox, &["-w", "x"], "-w needs a git repository");
    git(&sandbox, &app, "init --initial-branch=main");
    assert_refused(&sandbox, &["-w", "x"], "commit something first");
    assert_refused(&sandbox, &["-w", "main"], "commit something first");
    commit(&sandbox, &app, "a", "1\n");

    assert_refused(&sandbox, &["-w", "main"], "checked out in the main checkout");
    for name in ["a b", "../x", "-f", "@{-1}", ""] {
        assert_refused(&sandbox, &[&format!("--worktree={name}")], "does not allow");
    }
    assert_refused(&sandbox, &["-w", "main/x"], "refs/heads/main");
    assert_refused(&sandbox, &["-w", "x", "--base=--all"], "is no branch or commit");
    git(&sandbox, &app, "worktree add ../gone");
    fs::remove_dir_all(sandbox.path("home/gone")).unwrap();
    assert_refused(&sandbox, &["-w", "gone"], "git worktree prune");
    sandbox.write(CONFIG, "[worktrees.repos.'~/app']\ncopy = ['../secret']");
    assert_refused(&sandbox, &["-w", "x"], "use a path inside the repository");
    sandbox.write(CONFIG, "[worktrees]\nfolder = '~/app/a'");
    assert_refused(&sandbox, &["-w", "x"], "Not a directory");
    assert_eq!(git(&sandbox, &app, "branch --format=%(refname:short)"), "gone\nmain");
}

#[test]
fn copy_takes_patterns_and_a_setting_that_does_nothing_is_named() {
    let sandbox = sandbox();
    repository(&sandbox, "app");
    let files = [".env", ".env.local", "[id]/key"];
    files.iter().for_each(|name| drop(sandbox.write(format!("home/app/{name}"), "x")));
    let settings = |path| format!("[worktrees.repos.'{path}']\ncopy = ['./.env', '.env*', '[id]/key', '*.pem']");

    for (path, copied, note) in [
        ("~/ap", json!([]), "\"~/ap\" in config.toml is not the main checkout"),
        ("~/app", json!(files), "\"*.pem\", which matches no file"),
    ] {
        sandbox.write(CONFIG, settings(path));
        let started = sandbox.pictl(["new", "--json", "-w", &path[2..]]).success();
        assert!(started.stderr.contains(note), "{started:?}");
        assert_eq!(started.json()["launch"]["copied"], copied);
        assert!(sandbox.pictl(["doctor"]).stdout.contains(note));
    }
}

#[test]
fn a_failed_start_removes_the_worktree_and_branch_that_it_made_and_no_others() {
    let sandbox = sandbox();
    let app = repository(&sandbox, "app");
    let elsewhere = sandbox.folder("elsewhere");
    git(&sandbox, &app, "switch --create linked");
    symlink(&elsewhere, app.join("api")).unwrap();
    commit(&sandbox, &app, "a", "1\n");
    git(&sandbox, &app, "switch main");
    git(&sandbox, &app, "worktree add ../mine");
    let unsaved = sandbox.write("home/mine/unsaved", "work");
    sandbox.write("home/app/api/.env", "KEY=1\n");
    sandbox.write("home/app/.git/info/exclude", "*.log\n");

    assert_refused(&sandbox, &["-w", "x", "--", "--zeppelin"], "Unknown option");
    assert_refused(&sandbox, &["-w", "mine", "--", "--zeppelin"], "Unknown option");
    sandbox.write(
        CONFIG,
        "[worktrees.repos.'~/app']\ncopy = ['api/.env']\nsetup = 'touch junk.log; expr 6 \\* 7; exit 3'",
    );
    assert_refused(&sandbox, &["-w", "x"], "set-up command failed. Its pane showed:\n  42\n");
    assert_refused(&sandbox, &["-w", "linked"], "symbolic link");
    sandbox.write(CONFIG, "[worktrees.repos.'~/app']\nsetup = 'touch junk.log'");
    assert_refused(&sandbox, &["-w", "x", "--", "--zeppelin"], "Unknown option");

    assert_eq!(git(&sandbox, &app, "branch --format=%(refname:short)"), "linked\nmain\nmine");
    assert_eq!(git(&sandbox, &app, "worktree list").lines().count(), 2);
    assert!(unsaved.exists() && !sandbox.path("home/app-worktrees").exists() && !elsewhere.join(".env").exists());
}

#[test]
fn undoing_a_failed_start_runs_no_hook_that_is_defined_in_settings() {
    let sandbox = sandbox();
    crate::git::use_git(&sandbox, "git-latest");
    let app = repository(&sandbox, "app");
    let on_deletion = r"grep -q ' 0\{40\} refs/heads/' && touch ~/hooked; :";
    sandbox.run(sandbox.command("git").current_dir(&app).args(["config", "hook.own.command", on_deletion])).success();
    git(&sandbox, &app, "config hook.own.event reference-transaction");
    git(&sandbox, &app, "config --global safe.bareRepository explicit");

    assert_refused(&sandbox, &["-w", "x", "--", "--zeppelin"], "Unknown option");

    assert_eq!(git(&sandbox, &app, "branch --format=%(refname:short)"), "main");
    assert!(!sandbox.path("home/hooked").exists());
    git(&sandbox, &app, "branch by-hand");
    git(&sandbox, &app, "branch -D by-hand");
    assert!(sandbox.path("home/hooked").exists());
}

#[test]
fn a_failed_start_keeps_a_worktree_that_has_been_written_in() {
    let sandbox = sandbox();
    repository(&sandbox, "app");
    sandbox.write(
        "home/.pi/agent/extensions/x.ts",
        r#"import { writeFileSync } from "node:fs";
        export default () => { writeFileSync("work", "1"); process.exit(1); };"#,
    );

    assert_refused(&sandbox, &["-w", "x"], "stays (it has been worked in)");

    sandbox.write(CONFIG, "[worktrees.repos.'~/app']\nsetup = 'touch edit; false'");
    assert_refused(&sandbox, &["-w", "y"], "stays (it has been worked in)");

    assert!(["x/work", "y/edit"].iter().all(|file| sandbox.path("home/app-worktrees").join(file).exists()));
}
