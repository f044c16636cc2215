use super::*;

#[test]
fn another_machines_work_is_read_commented_on_and_visited() {
    let (near, far) = (Sandbox::new(), Shop::new());
    let _sshd = Sshd::start(&near, "box", &far);
    // The first file is more than one answer can hold.
    far.start("fix", "seq -f '%g is a line in a file that is far too large' 200000 > a-huge; seq 3 > b.lock; echo wanted > src/small");
    near.wait_row("the remote row", |row| row["work"]["name"] == "fix");
    let patch = near.pictl(["diff", "box:fix", "--", "src"]).success().stdout;
    assert!(patch.starts_with("diff --git a/src/small") && patch.ends_with("+wanted\n"), "{patch:.500}");

    near.write("home/.tmux.conf", "set -g default-command 'exec bash --noprofile --norc'\n");
    let pane = review(&near, "box:fix", "a-huge  +200000 · new file · huge");
    await_cursor(&pane, "wanted");
    comment(&pane, "From afar.");
    pane.press(&["K", "Enter"]);
    pane.wait_screen("3 + 3");
    pane.press(&["K", "Enter"]);
    pane.wait_screen("too large to show here");

    pane.press(&["!"]);
    wait_until("the shell", || pane.format("#{alternate_on}"), |on| on == "0");
    pane.run("echo visited > src/there; exit");
    pane.wait_screen("1 + visited");
    pane.type_text("s\r");
    assert_eq!(told(&pane), "Sent 1 comment to fix: delivered.\n");
    far.model().wait_request("the comment", |request| request.prompt().ends_with("+wanted\n```\nFrom afar."));
}
