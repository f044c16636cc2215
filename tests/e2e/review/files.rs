use super::*;
use crate::finishing::sh;

fn files_of(shop: &Shop, mut request: Value) -> Vec<Value> {
    (request["target"], request["by_file"]) = (json!("fix"), json!(true));
    shop.connect().call("tasks.diff", request)["files"].as_array().unwrap().clone()
}

#[test]
fn a_generated_binary_or_huge_file_is_folded_and_hides_no_other() {
    let shop = Shop::new();
    let work =
        "seq 3 > a.lock; seq 3000 > b-huge; printf 'a\\0b' > c.png; seq 1500 > d-large; echo x > e.pb; seq 2 > f.lock
        printf '*.pb linguist-generated\\nf.lock -linguist-generated\\n' > .gitattributes; echo wanted > src/small";
    shop.add("fix", work);
    let describe = |request| {
        let describe =
            |file: &Value| format!("{} {} {} {}", file["path"], file["added"], file["fold"], file["hunks"].is_string());
        files_of(&shop, request).iter().skip(1).map(describe).collect::<Vec<_>>().join(", ").replace('"', "")
    };
    assert_eq!(
        describe(json!({"max_bytes": 1000})),
        "a.lock 3 generated false, b-huge 3000 huge false, c.png 0 binary false, d-large 1500 no_room false, \
        e.pb 1 generated false, f.lock 2 null true, src/small 1 null true"
    );
    assert_eq!(describe(json!({"unfold": true, "paths": ["[a-c]*"]})), "b-huge 3000 huge true, c.png 0 binary false");

    shop.sh("fix", "seq -f 'a long line of a lock file %g' 9000 > a.lock");
    let preview =
        shop.connect().call("views.task_preview", json!({"task": shop.task("fix"), "diff": true})).to_string();
    assert!(["a.lock", "+9000", "generated", "+wanted"].iter().all(|text| preview.contains(text)), "{preview:.2000}");
    assert!(!preview.contains("a long line"));
}

#[test]
fn a_diff_takes_paths_as_git_does() {
    let shop = Shop::new();
    shop.add("fix", "mkdir docs; for name in docs/a.md src/b.js src/c.md top.md -x; do echo new > ./$name; done");
    let named = |place: &str, paths: &str| {
        let script = format!("pictl diff fix -- {paths} | sed -n 's,^+++ b/,,p' | xargs -0");
        sh(&shop, &shop.path("home").join(place), &script).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(named("app", "src -x"), "-x src/b.js src/c.md");
    assert_eq!(named("app", "'*.md' ':!docs'"), "src/c.md top.md");
    assert_eq!(named("app/src", "b.js ../top.md"), "src/b.js top.md");
    assert_eq!(named("app-worktrees/fix/docs", "."), "docs/a.md");
    assert_eq!(named("", "top.md $PWD/app-worktrees/fix/src/c.md"), "src/c.md top.md");
    assert_eq!(named("app", "nothing"), "");

    shop.sh("fix", "git add .; git commit -qm work");
    shop.pictl(["close", "-w", "fix"]).success();
    assert_eq!(named("app", "docs"), "docs/a.md");
    let pane = review(&shop, "fix", "5 files");
    pane.press(&["!"]);
    pane.wait_screen("It has no worktree");
}
