//! A conversation that a real agent has saved is read, found by a word, and resumed.

use super::*;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn claude_codes_conversation_is_found_and_resumed() {
    offline(|| find_and_resume(Kind::Claude));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn codexs_conversation_is_found_and_resumed() {
    offline(|| find_and_resume(Kind::Codex));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencodes_conversation_is_found_and_resumed() {
    offline(|| find_and_resume(Kind::OpenCode));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2s_conversation_is_found_and_resumed() {
    offline(|| find_and_resume(Kind::OpenCode2));
}

fn find_and_resume(kind: Kind) {
    let sandbox = with_repository();
    sandbox.set_up_agent(kind);
    sandbox.model().on("zeppelin", [Reply::text("It is moored.")]);
    sandbox.pictl(["new", "--agent", kind.name(), "-w", "fix", "where is the zeppelin"]).success();
    let first = sandbox.pictl(["wait", "fix", "--json"]).json();
    let found = || sandbox.pictl(["sessions", "--json", "zeppelin", "moored"]).json();
    let open = wait_until("it to be saved", found, |found| found[0].is_object());
    assert_eq!([&open[0]["id"], &open[0]["held_by"]], [&first["session_id"], &first["id"]]);
    assert_eq!(open[0]["first_message"], "where is the zeppelin");

    sandbox.write("home/app-worktrees/fix/notes", "unsaved");
    sandbox.pictl(["discard", "fix", "--yes"]).success();
    assert_eq!(sandbox.pictl(["read", "fix"]).success().stdout, "It is moored.\n");
    assert_eq!(found()[0]["held_by"], Value::Null);

    let tmux = sandbox.tmux();
    tmux.window("again");
    tmux.run(["run-shell", "pictl tmux | tmux source-file -"]);
    let client = tmux.attach("again");
    client.terminal.press(&["C-b", "a"]);
    client.terminal.wait_screen("Saved");
    client.terminal.press(&["Tab"]);
    client.terminal.wait_screen("type to search");
    client.terminal.press(&["C-g"]);
    client.terminal.type_text("zeppelin");
    client.terminal.wait_screen("It is moored.");
    client.terminal.press(&["Enter"]);

    let row = sandbox
        .wait_row("its conversation", |row| row["session_id"] == first["session_id"] && row["work"]["name"] == "fix");
    assert_eq!(row["cwd"], first["cwd"]);
    client.wait_viewing(&sandbox.agent_of(kind, &row).pane);
    client.terminal.wait_frame(&["It is moored."], &["Saved"]);
}
