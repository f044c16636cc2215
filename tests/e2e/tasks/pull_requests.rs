//! `pictl land --pr`. GitHub cannot be reached from a test, so `gh` is a stand-in that notes how it is called.

use super::*;
use crate::git::ADD_REMOTE;

const GH: &str = r#"echo "$*" >> ~/calls
case "$2" in
create) cat > ~/body; echo "https://example.com/shop/app/pull/$(grep -c create ~/calls)" ;;
list) cat ~/listed ;;
esac"#;

fn shop_with_gh() -> Shop {
    let shop = Shop::new();
    shop.sh("app", ADD_REMOTE);
    shop.script("bin/gh", GH);
    shop
}

#[test]
fn a_pull_request_is_opened_and_followed_with_one_query_for_a_repository() {
    let shop = shop_with_gh();
    shop.add("one", "echo a > a; git add a; git commit -qm '--title $(x)' -m 'Why.'");
    shop.add("two", &commit("b"));
    assert!(shop.pictl(["land", "one", "--pr"]).success().stdout.contains("https://example.com/shop/app/pull/1"));
    assert_eq!(
        shop.sh("app", "cat ~/calls ~/body"),
        "pr create --base main --title --title $(x) --body-file - --head one\nWhy."
    );
    shop.pictl(["land", "two", "--pr"]).success();
    assert_eq!(shop.sh("app", "git -C ~/up.git rev-parse main one two"), shop.sh("app", "git rev-parse main one two"));
    assert!(shop.log("main").is_empty() && !shop.sh("app", "cat ~/calls").contains("list"));

    let tip = shop.sh("app", "git rev-parse one");
    shop.write(
        "home/listed",
        json!([{"number": 1, "state": "MERGED", "headRefOid": tip}, {"number": 2, "state": "OPEN"}]).to_string(),
    );
    assert_eq!(shop.states(), ["one landed", "two committed"]);
    assert_eq!(shop.task("two")["pull_request"]["state"], "open");
    assert_eq!(shop.sh("app", "grep -c list ~/calls"), "1");

    shop.sh("two", "git commit -q --amend -m better");
    shop.pictl(["land", "two", "--pr"]).success();
    assert_eq!(shop.sh("app", "git -C ~/up.git log -1 --format=%s two; grep -c create ~/calls"), "better\n2");
    shop.pictl(["discard", "--landed"]).success();
    assert_eq!(shop.states(), ["two committed"]);
}

#[test]
fn a_failed_check_pushes_nothing_and_a_failed_query_is_unknown() {
    let shop = shop_with_gh();
    shop.add("fix", &commit("a"));
    shop.configure("check = 'test -e ~/good'");
    assert_fails(&shop.pictl(["land", "fix", "--pr"]), 1, "the check");
    assert_eq!(shop.sh("app", "git ls-remote origin fix; touch ~/good"), "");

    shop.pictl(["land", "fix", "--pr"]).success();
    assert!(shop.pictl(["tasks"]).success().stderr.contains("cannot ask gh"));
    assert_eq!(shop.task("fix")["pull_request"]["state"], "unknown");
    assert_eq!(shop.sh("app", "grep -c list ~/calls"), "1");
}

#[test]
fn a_closed_pull_request_is_followed_until_it_is_opened_again() {
    let shop = shop_with_gh();
    shop.add("fix", &commit("a"));
    shop.pictl(["land", "fix", "--pr"]).success();
    for state in ["closed", "open"] {
        shop.write("home/listed", json!([{"number": 1, "state": state.to_uppercase()}]).to_string());
        // A daemon that has just started asks at once.
        shop.pictl(["daemon", "restart"]).success();
        assert_eq!(shop.task("fix")["pull_request"]["state"], state);
    }
}
