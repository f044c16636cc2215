//! The diff has all of the work, whatever kind of repository it is in.

use std::sync::atomic::{AtomicBool, Ordering};

use super::*;

const ADD_SUBMODULE: &str =
    "git init -qb main ../lib; echo 1 > ../lib/code; git -C ../lib add .; git -C ../lib commit -qm lib
    git submodule add -q ../lib lib; git commit -qm submodule";

#[test]
fn files_that_git_is_told_to_overlook_are_in_it_and_those_that_a_sparse_checkout_lacks_are_not() {
    let sandbox = with_repository();
    let files = "mkdir docs; echo 1 | tee docs/a docs/b assumed skipped lower > /dev/null; printf 'a\\0b' > logo; seq 30 > moved";
    sh(
        &sandbox,
        &sandbox.folder("app"),
        &format!("{files}; git add .; git commit -qm files; git sparse-checkout set --cone src"),
    );
    let (id, tree) = new(&sandbox, &["-w", "fix"]);
    let work = "git sparse-checkout add docs; echo 2 > docs/b; git commit -qam docs; git sparse-checkout set src
        git config sparse.expectFilesOutsideOfPatterns true; git config core.ignoreCase true
        git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped; echo 2 | tee assumed skipped
        mkdir -p .github; echo 1 > .github/deploy; cp logo copy; mv copy logo; mv moved renamed";
    sh(&sandbox, &tree, work);

    let expected = ["+1 -0 .github/deploy", "+1 -1 assumed", "+1 -1 docs/b", "+0 -0 renamed", "+1 -1 skipped"];
    assert_work(&sandbox, &id, &expected);
    if cfg!(target_os = "linux") {
        sh(&sandbox, &tree, "echo 1 > LOWER");
        assert!(files_in(&sandbox, &patch_of(&sandbox, &id)).contains(&"+1 -0 LOWER".into()));
    }
}

#[test]
fn work_in_a_submodule_or_a_new_repository_is_shown_as_files_and_another_worktree_is_not_shown() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(&sandbox, &app, &format!("{ADD_SUBMODULE}; git clone -q --recurse-submodules . ../copy"));
    let id = pi_in(&sandbox, &app).id();
    let settings =
        "git config submodule.lib.ignore all; git -C lib config diff.external false; git config diff.submodule diff";
    sh(&sandbox, &app, &format!("{settings}; git worktree add -q .trees/other; echo 1 > .trees/other/theirs"));
    assert_work(&sandbox, &id, &[]);
    sh(&sandbox, &app, "echo 2 >> lib/code; echo 1 > lib/new");
    assert_work(&sandbox, &id, &["+1 -0 lib/code", "+1 -0 lib/new"]);

    sh(&sandbox, &app, "git -C lib add .; git -C lib commit -qm own");
    assert!(sandbox.pictl(["diff", &id, "--json"]).json()["text"].as_str().unwrap().contains("+++ b/lib/new"));
    assert_eq!(counted(&sandbox, &id), json!({"files": 2, "added": 2, "removed": 0}));
    let applied =
        sh(&sandbox, &sandbox.folder("copy"), &format!("pictl diff {id} | git apply --index; git rev-parse :lib"));
    assert_eq!(applied, sh(&sandbox, &app, "git -C lib rev-parse HEAD"));

    sh(
        &sandbox,
        &app,
        "git -C lib reset -q --hard HEAD~; git init -q tool; cd tool; echo 1 > a; git add a; git commit -qm a; echo 1 > b",
    );
    assert_work(&sandbox, &id, &["+1 -0 tool/a", "+1 -0 tool/b"]);
}

#[test]
fn a_partial_clone_fetches_its_base_for_a_person_and_never_for_a_count() {
    for filter in ["blob:none", "tree:0"] {
        let sandbox = with_repository();
        let clone = format!(
            "git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true
            git switch -qc feature; echo 3 > src/old; git commit -qam feature; git switch -q main
            git clone -q --filter={filter} --branch feature file://$PWD ../partial; cd ../partial
            git switch -q --detach; git worktree add -q ../tree feature; git config remote.origin.uploadpack 'touch ~/fetched; git-upload-pack'"
        );
        sh(&sandbox, &sandbox.folder("app"), &clone);
        let pi = pi_in(&sandbox, &sandbox.folder("tree"));

        let row = pi.wait_row("a failed count", |row| row["changes_unknown"].is_string());
        assert!(row["changes_unknown"].as_str().unwrap().contains("run `pictl diff`"), "{row}");
        assert!(sandbox.connect().try_call("instances.diff", json!({"target": pi.id()})).is_err());
        assert!(!sandbox.path("home/fetched").exists());
        assert_work(&sandbox, &pi.id(), &["+1 -2 src/old"]);
    }
}

#[test]
fn under_reftable_a_row_has_its_branch_and_an_unfinished_revert_is_seen() {
    let sandbox = with_repository();
    use_git(&sandbox, "git-latest");
    sh(&sandbox, &sandbox.folder("app"), "git refs migrate --ref-format=reftable");
    let (id, tree) = new(&sandbox, &["-w", "fix"]);
    sandbox.wait_row("its branch", |row| row["branch"] == "fix");

    sh(
        &sandbox,
        &tree,
        &format!("git switch -qc other; {}; git revert -n HEAD; git checkout -q HEAD .", commit("mine")),
    );
    assert_work(&sandbox, &id, &["+1 -0 mine"]);
    assert_eq!(sandbox.rows()[0]["branch"], "other");
    assert_fails(&sandbox.pictl(["close", "-w", &id]), 1, "a revert is under way");
}

#[test]
fn files_that_come_and_go_do_not_fail_it() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    let id = pi_in(&sandbox, &app).id();
    sandbox.write("home/app/mine", "the real change\n");
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for number in (5_u64..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                let _ = fs::write(app.join(format!("{number}.tmp")), "x\n");
                let _ = fs::remove_file(app.join(format!("{}.tmp", number - 5)));
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
        });
        let diffs: Vec<_> = (0..30).map(|_| sandbox.pictl(["diff", &id])).collect();
        is_done.store(true, Ordering::Relaxed);
        diffs.into_iter().for_each(|diff| assert!(diff.success().stdout.contains("+the real change")));
    });
}

#[test]
fn a_huge_file_is_whole_only_in_a_patch_and_no_file_hides_its_text_on_a_screen() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    let id = pi_in(&sandbox, &app).id();
    fs::File::create(app.join("huge")).unwrap().set_len(33 << 20).unwrap();
    sandbox.write("home/app/.gitattributes", "hidden -diff\n");
    sandbox.write("home/app/hidden", "\x1b[8mconcealed\n");

    let diff = sandbox.connect().call("instances.diff", json!({"target": id, "colour": true}));
    assert!(diff["text"].as_str().unwrap().contains("+\u{fffd}[8mconcealed\n"), "{diff}");
    assert!(diff["notes"][0].as_str().unwrap().ends_with("only a piped patch has their content: huge"));
    sh(&sandbox, &sandbox.folder("empty"), &format!("pictl diff {id} | git apply; cmp huge ../app/huge"));
    assert_eq!(counted(&sandbox, &id), json!({"files": 3, "added": 2, "removed": 0}));
}

#[test]
fn a_submodule_that_a_pull_has_moved_or_removed_is_no_change_until_it_is_edited() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    sh(&sandbox, &app, &format!("{ADD_SUBMODULE}; git submodule add -q ../lib gone; git commit -qm second"));
    let (id, tree) = new(&sandbox, &["-w", "fix"]);
    sh(&sandbox, &tree, "git submodule update -q --init");
    sh(
        &sandbox,
        &app,
        "seq 700 > ../lib/code; git -C ../lib commit -qam newer; git -C lib pull -q; git rm -q gone; git commit -qam bump",
    );

    sh(&sandbox, &tree, "git rebase -q main");
    assert_work(&sandbox, &id, &[]);
    sh(&sandbox, &tree, "echo 2 >> lib/code");
    assert_work(&sandbox, &id, &["+1 -0 lib/code"]);
    assert_fails(&sandbox.pictl(["close", "-w", &id]), 1, "uncommitted work in code");
    sh(&sandbox, &tree, "git -C lib restore code");
    sandbox.pictl(["close", "-w", &id]).success();
}

#[test]
fn a_checkout_with_over_16_mb_of_path_names_is_counted_compared_and_removed() {
    let sandbox = with_repository();
    // Names that are this long reach the size with few files, and still fit in a path on macOS.
    let folder = vec!["d".repeat(250); 3].join("/");
    let fill = format!("mkdir -p {folder}; (cd {folder}; seq -f %0100g 20000 | xargs touch); git add .");
    sh(&sandbox, &sandbox.folder("app"), &format!("{fill}; git commit -qm many"));
    let (id, tree) = new(&sandbox, &["-w", "fix"]);

    sh(&sandbox, &tree, &commit("last"));
    assert_work(&sandbox, &id, &["+1 -0 last"]);
    sandbox.pictl(["close", "-w", &id]).success();
    assert!(!tree.exists());
}
