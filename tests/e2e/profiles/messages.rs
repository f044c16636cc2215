//! Messages between the owner, its windows and the shell.

use super::*;

#[test]
fn messages_pass_both_ways_and_only_those_meant_to_wake_the_owner_do() {
    let sandbox = with_profile();
    let model = sandbox.model();
    let mut owner = in_work(&sandbox).rpc();
    run(&mut owner, "main");
    let main = session_of(&sandbox, owner.pid());
    let mut window = in_work(&sandbox).rpc();
    let id = wait_role(&window, "a window", |role| role["connected"] == true)["id"].take();
    assert_eq!(mail_in(&main), [""; 0]);

    run(&mut window, "look into the cache");
    run(&mut window, "a routine turn");
    assert!(matches!(&wait_mail(&main, "look into the cache")[..], [only] if only.contains("has started")));
    assert_eq!(model.requests().len(), 3);
    let offered = model.last_turn();
    assert_eq!(
        offered.tools()[4..],
        [
            "tell",
            "search_handoffs",
            "read_handoff",
            "tell_parent",
            "search_main",
            "read_main",
            "spawn",
            "list_agents",
            "stop_agent",
            "continue_agent"
        ]
    );

    model.on("by hand", [Reply::tool("tell", json!({"id": id, "message": "go on"}))]);
    model.on("go on", [Reply::tool("tell_parent", json!({"message": "by tool"}))]);
    prompt(&mut window, "/tell-main by hand");

    let id = id.as_str().unwrap();
    let from_window = ["by hand", "by tool"].map(|text| format!("[Message from window {id}]\n{text}"));
    assert_eq!(wait_mail(&main, "by tool")[1..], from_window);
    assert_eq!(mail_in(&session_of(&sandbox, window.pid())), ["[Message from the main agent]\ngo on"]);
    assert_eq!(sandbox.pictl(["tell", "work", "--to", "nobody", "hello"]).code, 3);
}

#[test]
fn mail_waits_for_an_owner_and_for_the_next_safe_point_and_keeps_its_order() {
    let sandbox = with_profile();
    let tool = Reply::bash("until [ -e go ]; do sleep 0.05; done");
    sandbox.model().on("early", [tool, Reply::bash("touch too-late")]);
    assert_eq!(sandbox.pictl(["tell", "work", "early"]).success().stdout, "queued for the next owner\n");
    let owner = in_work(&sandbox).rpc();
    let main = session_of(&sandbox, owner.pid());
    sandbox.wait_state(owner.pid(), "running/tool");

    let texts = ["one \u{2028} 👩‍👩‍👧", "two", "three"];
    for text in &texts {
        assert_eq!(sandbox.pictl(["tell", "work", text]).success().stdout, "queued\n");
    }
    assert_eq!(sandbox.pictl(["profile", "ls", "--json"]).json()[0]["pending"], 3);
    sandbox.write("home/app/go", "");

    assert_eq!(wait_mail(&main, "three")[1..], texts.map(|text| format!("[Message from the user]\n{text}")));
    wait_all_delivered(&sandbox);
    assert!(!sandbox.path("home/app/too-late").exists());
}

#[test]
fn escape_loses_no_mail_and_is_not_undone_by_it() {
    let sandbox = with_profile();
    let answer = sandbox.model().hold("work");
    let owner = in_work(&sandbox).in_pane(&sandbox.tmux().window("work"));
    owner.submit("work");
    answer.wait_reached();
    owner.wait_label();
    sandbox.pictl(["tell", "work", "kept \x1b[2J"]).success();
    wait_all_offered(&sandbox);
    owner.round_trip();

    owner.pane.press(&["Escape"]);

    wait_all_delivered(&sandbox);
    assert_eq!(mail_in(&session_of(&sandbox, owner.pid)).len(), 1);
    owner.pane.wait_screen("kept \u{fffd}[2J");
    assert_eq!(state(&owner.row()), "stopped/cancelled");
    assert_eq!(sandbox.model().requests().len(), 2, "only the first turn and its label");
}

#[test]
fn a_handoff_during_a_reload_or_after_new_reaches_the_owner_once() {
    let sandbox = with_profile();
    let stall = r#"import { existsSync, writeFileSync } from "node:fs";
        export default (pi) => { pi.on("session_shutdown", async ({ reason }) => {
            if (reason !== "reload") return;
            writeFileSync("reloading", "");
            while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 20));
        }); };"#;
    sandbox.write(sandbox.agent_dir().join("extensions/z-stall.ts"), stall);
    let owner = in_work(&sandbox).in_pane(&sandbox.tmux().window("work"));
    owner.run("main");
    let first = session_of(&sandbox, owner.pid);
    let count = |session: &str| mail_in(session).iter().filter(|mail| mail.starts_with("[Handoff")).count();

    owner.submit("/reload");
    wait_until("the reload", || sandbox.path("home/app/reloading").exists(), |begun| *begun);
    sandbox.pictl(["ask", "work", "during"]).success();
    assert_eq!(handoffs(&sandbox)[0]["delivered"], false);
    sandbox.write("home/app/go", "");
    wait_all_delivered(&sandbox);
    owner.wait_row("its turn on the handoff", |row| row["last_run"]["n"] == 2);

    let second = owner.new_session()["session_file"].take();
    sandbox.pictl(["ask", "work", "after"]).success();
    wait_all_delivered(&sandbox);
    assert_eq!(count(&first), 1);
    assert_eq!(count(second.as_str().unwrap()), 1);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's mount namespaces")]
fn a_full_disk_is_an_error_and_never_a_false_queued() {
    let sandbox = Sandbox::bare();
    // A small file system that only the daemon sees.
    let script = "mount -t tmpfs -o size=64k none \"$0\" && exec pid";
    let mut command = sandbox.command("unshare");
    command.args(["--user", "--map-current-user", "--keep-caps", "--mount", "sh", "-c", script]);
    let _daemon = sandbox.spawn(command.arg(sandbox.folder(sandbox.pictl_home().join("state/profiles"))));
    sandbox.daemon_pid();
    sandbox.pictl(["profile", "create", "work"]).success();
    sandbox.pictl(["tell", "work", "fits"]).success();

    let output = sandbox.pictl(["tell", "work", &"x".repeat(100_000)]);

    assert_eq!(output.code, 1, "{output:?}");
    assert!(output.stdout.is_empty(), "{output:?}");
    assert!(output.stderr.contains("No space left"), "{output:?}");
    assert_eq!(sandbox.pictl(["profile", "ls", "--json"]).json()[0]["pending"], 1);
}
