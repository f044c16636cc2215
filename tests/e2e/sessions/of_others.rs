//! The sessions of Claude Code, Codex and OpenCode beside Pi's, as the real programs have saved them.

use std::fs;
use std::time::UNIX_EPOCH;

use super::{echoing_agent, listed};
use crate::support::saved::*;
use crate::support::*;

const ANSWER: &str = "The wick is trimmed.\nIt burns \"évenly\" now.";

fn with_every_agents_sessions() -> Sandbox {
    let sandbox = Sandbox::bare();
    sandbox.session("app").user("Pi can mend the lantern too").hours_old(2).save();
    set_age(&sandbox.save_claudes_sessions("app"), 1);
    set_age(&sandbox.save_codexs_sessions("app"), 4);
    let updated = hours_ago(3).duration_since(UNIX_EPOCH).unwrap().as_millis();
    let ages = format!("UPDATE session SET time_updated = {updated}; UPDATE session_v2 SET time_updated = {updated}");
    sandbox.save_opencodes_sessions("app").execute_batch(&ages).unwrap();
    sandbox
}

fn preview(sandbox: &Sandbox, id: &str) -> Vec<String> {
    let sessions = sandbox.pictl(["sessions", "--json"]).json();
    let session = sessions.as_array().unwrap().iter().find(|session| session["id"] == id).unwrap();
    let preview = sandbox
        .connect()
        .call("sessions.preview", json!({"path": session["path"], "agent": session["agent"], "id": id}));
    let line =
        |message: &Value| format!("{:.1}: {}", message["role"].as_str().unwrap(), message["text"].as_str().unwrap());
    preview["messages"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn every_agents_sessions_are_in_one_order_under_their_own_names() {
    let sandbox = with_every_agents_sessions();

    let words = ["mend", "lantern"];
    assert_eq!(listed(&sandbox, "agent", &words), ["codex", "claude", "pi", "opencode", "codex"]);
    assert_eq!(listed(&sandbox, "name", &words), ["-", "Wick work", "-", "Lantern repairs", "Wick work"]);
    assert_eq!(listed(&sandbox, "label", &["--agent", "claude", "mend"]), ["Lantern repairs"]);
    assert_eq!(
        listed(&sandbox, "first_message", &["--agent", "claude"]),
        ["a headless remark", "Please mend the lantern"]
    );
    assert_eq!(listed(&sandbox, "agent", &["--agent", "pi"]), ["pi"]);
    // Each has one more session, which is a subagent's.
    assert_eq!(["codex", "opencode"].map(|agent| listed(&sandbox, "id", &["--agent", agent]).len()), [4, 3]);
    let table = sandbox.pictl(["sessions"]).success().stdout;
    assert!(table.contains("AGENT") && table.contains("claude    Wick work"), "{table}");
    assert!(!sandbox.pictl(["sessions", "--agent", "pi"]).success().stdout.contains("AGENT"));

    let mut request = json!({"cwd": sandbox.folder("app"), "limit": 1, "agent": "opencode"});
    request["places"] = json!({"opencode": sandbox.opencodes_database()});
    let mut next_page = || {
        let page = sandbox.connect().call("sessions.list", request.clone());
        request["cursor"] = page["cursor"].clone();
        page["sessions"][0]["id"].as_str().unwrap().to_owned()
    };
    assert_eq!([(); 3].map(|()| next_page()), *listed(&sandbox, "id", &["--agent", "opencode"]));
}

#[test]
fn only_what_a_person_or_the_model_said_matches() {
    let sandbox = with_every_agents_sessions();

    for unsaid in
        ["hidden", "filler", "command-name", "/compact", "interrupted", "/app", "assistant", "sleep", "description"]
    {
        assert_eq!(listed(&sandbox, "snippet", &["--search", unsaid]), [""; 0], "{unsaid}");
    }
    for (said, agents) in [
        ("trimmed. it burns \"ÉVENLY\"", &["codex", "claude", "opencode", "opencode", "codex"][..]),
        ("tulips", &["claude"]),
        ("midway remark", &["claude"]),
        ("polish the glass", &["codex"]),
        ("later remark", &["opencode"]),
        ("wick work", &["codex", "claude", "codex"]),
    ] {
        assert_eq!(listed(&sandbox, "agent", &["--search", said]), agents, "{said}");
    }
    assert_eq!(listed(&sandbox, "id", &["repairs", "txand"]), [OF_OPENCODE_2_ALONE]);
}

#[test]
fn a_preview_has_what_was_said_and_nothing_else() {
    let sandbox = with_every_agents_sessions();
    let answer = &format!("a: {ANSWER}");
    let opening =
        ["u: Please mend the lantern", "a: I will look at the wick.", answer, "u: now delegate a part", answer];
    let (refused, seen, bye) = ("u: refuse this", "u: see @notes.txt and stop", "a: Goodbye for now.");

    let claudes = [bye, refused, bye, "u: /greet tulips", bye, seen, bye, bye, "u: a queued remark", bye];
    let resumed = ["u: go slowly", "u: a midway remark", answer, "u: go slowly again"];
    assert_eq!(preview(&sandbox, CLAUDES), [&opening[..], &claudes, &resumed].concat());
    let plan = [refused, "u: make a plan", "a: Polish the glass.", "a: Here it is."];
    assert_eq!(preview(&sandbox, CODEXS), [&opening[..], &plan].concat());
    assert_eq!(preview(&sandbox, OPENCODES), [&opening[..], &[refused, seen, bye]].concat());
    assert_eq!(preview(&sandbox, OF_OPENCODE_2_ALONE), [opening[3], answer, bye, "u: see @notes.txand stop", bye]);
}

#[test]
fn a_conversation_with_edited_prompts_is_one_session_with_all_that_codex_has_kept() {
    const ID: &str = "01a2d385-0511-7891-99e2-fc2421c8e4f4";
    let sandbox = Sandbox::bare();
    sandbox.mark_as_set_up("codex");
    let mut files = Vec::from_iter(sandbox::fixture("saved/codex-edited").read_dir().unwrap().map(Result::unwrap));
    files.sort_by_key(fs::DirEntry::path);
    let save = |(day, file): (usize, &fs::DirEntry)| {
        let folder = sandbox.path(format!("home/.codex/sessions/2027/01/0{}", day + 1));
        sandbox.write(folder.join(file.file_name()), fs::read(file.path()).unwrap())
    };
    let newest = files.iter().enumerate().map(save).collect::<Vec<_>>().pop().unwrap();

    assert_eq!(listed(&sandbox, "path", &["--all"]), [newest.to_str().unwrap()]);
    assert_eq!(listed(&sandbox, "first_message", &["gate", "hinge", "latch"]), ["paint the gate"]);
    assert_eq!(listed(&sandbox, "id", &["hidden"]), [""; 0]);
    let preview = sandbox.connect().call("sessions.preview", json!({"path": newest, "agent": "codex", "id": ID}));
    let prompts = preview["messages"].as_array().unwrap().iter().step_by(2).map(|message| &message["text"]);
    assert_eq!(Vec::from_iter(prompts), ["paint the gate", "oil the hinge", "latch it"]);
    for agent in [Value::Null, json!("codex")] {
        let places = json!({"codex": sandbox.path("home/.codex")});
        let request = json!({"cwd": "/", "places": places, "agent": agent, "session": ID});
        assert_eq!(sandbox.connect().call("sessions.find", request)["path"], json!(newest));
    }
}

#[test]
fn a_session_is_not_started_again_before_its_row_appears() {
    let sandbox = Sandbox::bare();
    sandbox.save_claudes_sessions("shop");
    sandbox.script("bin/claude", "echo starting; [ \"$2\" != --slowly ] || read -r line");
    let pane = sandbox.tmux().window("work");
    pane.run("pictl resume aaaec -- --slowly");
    pane.wait_screen("starting");

    let second = sandbox.pictl(["resume", "aaaec"]);
    assert!(second.stdout.is_empty() && second.stderr.contains("is opening that session"), "{second:?}");

    let mut holder = sandbox.fake().with(json!({"agent": "claude", "session_id": CLAUDES})).start();
    sandbox.wait_row("the holder", |row| row["session_id"] == CLAUDES);
    holder.kill();
    wait_until("it to be free", || sandbox.pictl(["resume", "aaaec"]), |output| output.stdout == "starting\n");
}

#[test]
fn only_agents_that_are_set_up_are_read_and_where_the_caller_has_them() {
    let sandbox = Sandbox::bare();
    sandbox.save_claudes_sessions("my.app_é");
    sandbox.save_codexs_sessions("shop");
    drop(sandbox.save_opencodes_sessions("shop"));
    assert_eq!(listed(&sandbox, "id", &[]), [""; 0]);
    let mut in_project = sandbox.command(program("pictl"));
    in_project.args(["sessions", "--json"]).current_dir(sandbox.folder("my.app_é"));
    assert_eq!(sandbox.run(&mut in_project).json().as_array().unwrap().len(), 2);

    let mut moved = sandbox.command(program("pictl"));
    moved.args(["sessions", "--json", "delegate", "mend"]);
    for (variable, usual) in
        [("CLAUDE_CONFIG_DIR", ".claude"), ("CODEX_HOME", ".codex"), ("XDG_DATA_HOME", ".local/share")]
    {
        let elsewhere = sandbox.path(format!("home/{variable} 100%?#"));
        fs::rename(sandbox.path("home").join(usual), &elsewhere).unwrap();
        moved.env(variable, elsewhere);
    }
    assert_eq!(listed(&sandbox, "id", &["--all"]), [""; 0]);
    assert_eq!(sandbox.run(&mut moved).json().as_array().unwrap().len(), 3);

    fs::remove_file(pictl_protocol::home::Home::at(sandbox.pictl_home()).unwrap().agent_marker("codex")).unwrap();
    assert_eq!(sandbox.run(&mut moved).json().as_array().unwrap().len(), 2);
    let refusal = sandbox.run(moved.args(["--agent", "codex"]));
    assert!(refusal.code == 1 && refusal.stderr.contains("pictl setup --agent codex"), "{refusal:?}");
}

#[test]
fn a_format_that_is_not_recognised_is_named_and_costs_only_itself() {
    let sandbox = Sandbox::bare();
    let (claudes, codexs) = (sandbox.save_claudes_sessions("app"), sandbox.save_codexs_sessions("app"));
    let changed = |file, old, new| fs::read_to_string(file).unwrap().replace(old, new);
    let strangers = [
        sandbox.write(claudes.with_file_name("other.jsonl"), "{\"kind\":\"prompt\",\"words\":\"mend\"}\n"),
        sandbox.write(
            claudes.with_file_name("newer.jsonl"),
            changed(&claudes, "\"content\"", "\"blocks\"").replace("queued_", ""),
        ),
        sandbox.write(codexs.with_file_name("rollout-packed.jsonl.zst"), b"\x28\xb5\x2f\xfd\x00mend"),
        sandbox.write(
            codexs.with_file_name("rollout-later.jsonl"),
            changed(&codexs, "item_completed", "done").replace("UserM", "M"),
        ),
    ];
    // Claude Code leaves such a file if it is closed before a prompt.
    sandbox.write(claudes.with_file_name("unused.jsonl"), "{\"type\":\"mode\",\"sessionId\":\"unused\"}\n");

    for (args, found) in [(&["sessions", "delegate"][..], 2), (&["sessions", "zeppelin"], 0), (&["sessions"], 2 + 1)] {
        let Output { stdout, stderr, .. } = sandbox.pictl(args).success();
        let all = format!("{stdout}{stderr}");
        for name in strangers.iter().map(|path| path.file_name().unwrap().to_str().unwrap()) {
            assert!(stderr.contains(&format!("{name}: its format is not")), "{name}: {all}");
        }
        assert!(stdout.matches("Wick work").count() == found && !all.contains("unused"), "{all}");
    }
}

#[test]
fn resume_opens_the_right_agent_in_the_sessions_folder_or_says_that_it_has_gone() {
    let sandbox = Sandbox::bare();
    echoing_agent(&sandbox, "claude", "2.1.358");
    let file = sandbox.save_claudes_sessions("shop");

    for word in ["wick work", "aaaec", file.to_str().unwrap()] {
        let started = sandbox.pictl(["resume", word, "--", "--verbose"]).success();
        assert_eq!(started.stdout, format!("claude in shop: --resume={CLAUDES} --verbose\n"));
    }
    fs::remove_dir(sandbox.folder("shop")).unwrap();
    let refusal = sandbox.pictl(["resume", "aaaec"]);
    assert_eq!((refusal.code, refusal.stdout.as_str()), (1, ""));
    assert!(refusal.stderr.contains("shop has gone") && refusal.stderr.contains(CLAUDES), "{refusal:?}");
}

#[test]
fn the_saved_tab_previews_each_session_and_jumps_to_one_that_has_been_opened_since() {
    let sandbox = with_every_agents_sessions();
    echoing_agent(&sandbox, "opencode", "2.2.5");
    let tmux = sandbox.tmux();
    let (holders_pane, pane) = (tmux.window("work"), tmux.window("work"));
    let client = tmux.attach("work");
    tmux.run(["select-window", "-t", &pane.id]);
    pane.run("pictl resume");
    pane.wait_screen("Wick work");

    // The two are in one file.
    pane.type_text("later");
    pane.wait_frame(&["a later remark", "Goodbye for now."], &["Wick work"]);
    pane.press(&["C-u"]);
    pane.type_text("txand");
    pane.wait_frame(&["> see @notes.txand stop"], &["later remark", "⦿"]);
    let holder = sandbox
        .fake()
        .in_pane(&holders_pane)
        .with(json!({"agent": "opencode", "session_id": OF_OPENCODE_2_ALONE}))
        .start();
    sandbox.wait_row("the holder", |row| row["session_id"] == OF_OPENCODE_2_ALONE && row["tmux"].is_object());
    pane.press(&["Enter"]);

    client.wait_viewing(&holders_pane);
    assert!(!pane.wait_screen("went there").contains("opencode in"));
    assert_eq!(listed(&sandbox, "held_by", &["--agent", "opencode", "delegate"]), ["-", &holder.id]);
}

#[test]
fn pis_own_commands_and_clean_leave_the_others_sessions_alone() {
    let sandbox = with_every_agents_sessions();
    let places = json!({"claude": sandbox.path("home/.claude")});
    let dirs = json!({"cwd": sandbox.folder("app"), "agent_dir": sandbox.agent_dir()});

    assert_eq!(sandbox.connect().call("sessions.list", dirs.clone())["sessions"].as_array().unwrap().len(), 1);
    let pick = json!({"cwd": dirs["cwd"], "agent_dir": dirs["agent_dir"], "places": places, "choice": "latest"});
    assert_eq!(sandbox.connect().call("sessions.pick", pick)["total"], 1);
    let subagents = sandbox.claudes_folder_of("app").join(CLAUDES).join("subagents/agent-a504186fa9efdf27b.jsonl");
    set_age(&subagents, 9);
    assert!(sandbox.pictl(["clean", "--yes"]).success().stdout.contains("no subagent trees"));
    assert!(subagents.exists());
}
