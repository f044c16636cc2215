//! Never two Pis on one file.

use std::fs;
use std::os::unix::fs::symlink;

use super::{holding, wait_on};
use crate::support::*;

const SHARED: &str = "also open in another Pi";

/// It does not fit on a screen.
fn long_session(sandbox: &Sandbox) -> std::path::PathBuf {
    sandbox.session("app").user(&format!("{}the end", "a line\n\n".repeat(100))).save()
}

#[test]
fn resume_takes_a_rank_an_id_or_a_path_and_starts_pi_in_the_sessions_folder() {
    let sandbox = Sandbox::bare();
    sandbox.script("bin/pi", "printf '%s|' \"$PWD\" \"$@\"");
    let second = sandbox.session("app").user("a").hours_old(1).save();
    sandbox.session("app").user("b").with("id", json!("twin-1")).save();
    let odd = "new\nline\t|\\#S";
    let elsewhere = sandbox.session(odd).user("c").with("id", json!("twin-2")).save();

    let started =
        |folder, file: &std::path::Path| format!("{}|--session|{}|", sandbox.folder(folder).display(), file.display());
    assert_eq!(sandbox.pictl(["resume", "2", "--", "-nt"]).success().stdout, started("app", &second) + "-nt|");
    assert_eq!(sandbox.pictl(["resume", "twin-2"]).success().stdout, started(odd, &elsewhere));
    assert_eq!(sandbox.pictl(["resume", second.to_str().unwrap()]).success().stdout, started("app", &second));
    for missing in ["twin", "9", "0", "./gone.jsonl"] {
        assert_eq!(sandbox.pictl(["resume", missing]).code, 3, "{missing}");
    }
    fs::remove_dir(sandbox.path("home").join(odd)).unwrap();
    assert!(sandbox.pictl(["resume", "twin-2"]).stderr.contains("is missing"));
}

#[test]
fn resuming_a_live_session_goes_to_its_holder_even_through_a_link() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let shell = tmux.window("work");
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    let file = pi.run("hello")["session_file"].take();
    symlink(file.as_str().unwrap(), sandbox.path("home/app/link.jsonl")).unwrap();
    assert_eq!(sandbox.pictl(["sessions", "--json"]).json()[0]["held_by"], pi.id());

    assert_eq!(sandbox.pictl(["resume", "1"]).code, 4);
    let client = tmux.attach("work");
    shell.run("pictl resume link.jsonl");

    client.wait_viewing(&pi.pane);
    assert_eq!(sandbox.rows().len(), 1);
}

#[test]
fn of_many_resumes_at_once_one_wins_until_it_dies() {
    let sandbox = Sandbox::bare();
    sandbox.script("bin/pi", "echo started; exec sleep 600");
    sandbox.session("app").user("hello").save();
    let resume = || sandbox.spawn(sandbox.command("pictl").args(["resume", "1"]));
    let resumes: Vec<_> = (0..6).map(|_| resume()).collect();

    wait_until("each to be told", || resumes.iter().all(|one| !(one.stdout() + &one.stderr()).is_empty()), |all| *all);
    let (winners, losers): (Vec<_>, Vec<_>) = resumes.into_iter().partition(|one| one.stdout() == "started\n");
    assert_eq!(winners.len(), 1);
    for mut loser in losers {
        assert_eq!(loser.finish().code, 4);
    }

    drop(winners);
    let next = resume();
    wait_until("the next to start", || next.stdout(), |text| text == "started\n");
}

#[test]
fn a_claim_ends_when_a_pi_registers_and_otherwise_after_half_a_minute() {
    let sandbox = Sandbox::bare();
    let files = [0, 1].map(|hours| sandbox.session("app").user("hello").hours_old(hours).save());
    let which_are_held = || {
        let sessions = sandbox.pictl(["sessions", "--json"]).json();
        sessions.as_array().unwrap().iter().map(|session| session["held_by"].is_string()).collect::<Vec<_>>()
    };
    let mut claimant = sandbox.connect();
    let clock = sandbox.daemon_clock();
    for file in &files {
        assert_eq!(claimant.call("sessions.claim", json!({"path": file}))["holder"], Value::Null);
    }

    let mut pi = holding(&sandbox, &files[0]).start();
    pi.wait_state("waiting/editor");
    pi.kill();
    wait_until("the first claim to end", which_are_held, |held| *held == [false, true]);
    clock.advance_until("the second claim to end", seconds(30), which_are_held, |held| *held == [false, false]);
    assert!(clock.passed() >= seconds(30), "{:?}", clock.passed());
}

#[test]
fn continuing_into_a_held_session_takes_the_prompt_to_a_free_one_and_leaves_the_file_alone() {
    let sandbox = Sandbox::new();
    let free = sandbox.session("app").user("the free one").hours_old(2).save();
    let held = sandbox
        .session("app")
        .user("the held one")
        .entry(json!({"type": "thinking_level_change", "thinkingLevel": "off"}))
        .hours_old(1)
        .save();
    let before = fs::read(&held).unwrap();
    let _holder = holding(&sandbox, &held).start();
    // Pi loads one before ours and one after. Each throws if its session is replaced before it has started.
    let neighbour = r#"export default (pi) => pi.on("resources_discover", (_, ctx) => void ctx.cwd);"#;
    for name in ["a", "z"] {
        sandbox.write(sandbox.agent_dir().join(format!("extensions/{name}.ts")), neighbour);
    }

    let pi = sandbox.pi().args(["-c", "my opening prompt"]).in_pane(&sandbox.tmux().window("work"));
    let screen = pi.pane.wait_screen("echo: my opening prompt");
    assert!(screen.contains("so this is the latest free one") && !screen.contains("stale"), "{screen}");
    assert_eq!(pi.wait_state("finished")["session_file"], json!(free));

    let printed = sandbox.pi().args(["-c"]).print("alone").success();
    assert_eq!(printed.stdout, "echo: alone\n");
    assert!(printed.stderr.ends_with("so this is a new one.\n") && printed.stderr.lines().count() == 1, "{printed:?}");
    assert_eq!(sandbox.model().last_turn().texts("user"), ["alone"]);

    backdate(&held, seconds(0));
    let mut json = sandbox.pi().args(["-c", "--mode", "json", "again"]).spawn();
    assert_eq!(json.finish().success().stderr.lines().count(), 1);
    let header = json.json_lines().into_iter().rfind(|line| line["type"] == "session").unwrap();
    let saved = sandbox.pictl(["sessions", "again", "--json"]).json();
    assert_eq!(header["id"], saved[0]["id"]);
    assert_eq!(fs::read(&held).unwrap(), before);
}

#[test]
fn continuing_waits_for_another_extensions_move_and_warns_in_every_mode_if_its_own_is_vetoed() {
    let sandbox = Sandbox::new();
    let theirs = sandbox.session("app").user("their choice").hours_old(3).save();
    sandbox.session("app").user("our choice").hours_old(2).save();
    let held = long_session(&sandbox);
    let _holder = holding(&sandbox, &held).start();
    let beside = |body: &str| {
        let neighbour =
            sandbox.write(sandbox.unique_path("neighbour.ts"), format!("export default (pi) => {{{body}}}"));
        sandbox.pi().args(["-c", "-e"]).args([neighbour])
    };

    // As pi-fast-resume does, it sends a command of its own, which Pi does not wait for. It moves only
    // after the start's events, because Pi's built-in extensions fail if it comes between them.
    let mover = format!(
        r#"const started = new Promise((resolve) => pi.on("resources_discover", () => resolve()));
        pi.registerCommand("r1", {{ async handler(_, ctx) {{
            await started;
            await new Promise((resolve) => setTimeout(resolve, 300));
            await ctx.switchSession({});
        }} }});
        pi.on("session_start", ({{ reason }}) => {{
            if (reason === "startup") pi.sendUserMessage("/r1", {{ expandPromptTemplates: true }});
        }});"#,
        json!(theirs)
    );
    assert_eq!(beside(&mover).print("moved").success().stderr, "");
    assert_eq!(sandbox.model().last_turn().texts("user"), ["their choice", "moved"]);

    backdate(&held, seconds(0));
    let veto = r#"pi.on("session_before_switch", () => ({ cancel: true }))"#;
    let printed = beside(veto).print("vetoed").success();
    assert!(printed.stderr.contains(SHARED), "{printed:?}");
    let host = beside(veto).rpc();
    host.wait_message("the warning", |message| message["message"].as_str().is_some_and(|text| text.contains(SHARED)));
    let pi = beside(veto).in_pane(&sandbox.tmux().window("work"));
    pi.pane.wait_screen_that("the warning", |screen| screen.contains("vetoed") && screen.contains(SHARED));
}

#[test]
fn naming_a_held_session_warns_and_shows_on_both_rows() {
    let sandbox = Sandbox::new();
    let held = long_session(&sandbox);
    let link = sandbox.path("home/link.jsonl");
    symlink(&held, &link).unwrap();
    let holder = holding(&sandbox, &held).start();

    let pi = sandbox.pi().args(["--session"]).args([&link]).in_pane(&sandbox.tmux().window("work"));

    pi.pane.wait_screen_that("the warning", |screen| screen.contains("the end") && screen.contains(SHARED));
    pi.reload();
    pi.pane.wait_screen(SHARED);
    wait_on(&pi, &held);
    assert_eq!(sandbox.pictl(["ls"]).success().stdout.matches("shared session").count(), 2);
    drop(holder);
    pi.wait_row("the warning to go", |row| row["shares_session"].is_null());
    pi.pane.wait_screen_that("the warning to go", |screen| !screen.contains(SHARED));
}

#[test]
fn without_an_answer_from_the_daemon_pi_warns_and_reads_the_registry() {
    let sandbox = Sandbox::new();
    let held = sandbox.session("app").user("hello").save();
    let _holder = holding(&sandbox, &held).start();
    sandbox.rows();
    let _paused = sandbox.pause_daemon();

    let output = sandbox.pi().args(["-c"]).print("mine").success();

    assert!(output.stderr.contains("did not answer"), "{output:?}");
    assert!(!fs::read_to_string(&held).unwrap().contains("mine"));
}

#[test]
fn pi_fast_resumes_records_count_and_its_commands_are_left_to_it() {
    let sandbox = Sandbox::new();
    let theirs = sandbox.agent_dir().join("extensions/pi-fast-resume");
    let files = [0, 1].map(|hours| sandbox.session("app").user("hello").hours_old(hours).save());
    let holder = sandbox.fake().without_record().start();
    sandbox.write(theirs.join(format!("active/{}.json", holder.pid)), json!({"file": files[0]}).to_string());
    let dead = sandbox.write(theirs.join("active/4194304.json"), json!({"file": files[1]}).to_string());
    sandbox.write(theirs.join("config.json"), r#"{"pageSize": 99, "maxDays": 0}"#);

    let listed = sandbox.pictl(["sessions", "--json"]).json();
    assert_eq!(listed[0]["held_by"], json!(holder.pid.to_string()));
    assert_eq!(listed[1]["held_by"], Value::Null);
    assert_eq!(sandbox.connect().call("sessions.paging", json!({})), json!({"page": 50, "days": 0}));
    assert!(dead.exists());

    // A stand-in for the extension itself.
    let command = r#"export default (pi) => ["r1", "r2", "rn", "rp", "rs", "rds"]
        .forEach((name) => pi.registerCommand(name, { description: "theirs", handler() {} }));"#;
    sandbox.write(theirs.join("index.ts"), command);
    let mut pi = sandbox.pi().args(["-c"]).rpc();
    let commands = pi.call(json!({"type": "get_commands"}))["data"]["commands"].to_string();
    assert!(commands.contains("theirs"), "{commands}");
    assert!(commands.contains("\"rs\"") && commands.contains("\"pictl:rs\""), "{commands}");
    assert_eq!(pi.call(json!({"type": "get_state"}))["data"]["sessionFile"], json!(files[1]));
    assert!(pi.messages().iter().all(|message| message["type"] != "extension_error"));
    assert!(sandbox.pictl(["doctor"]).stdout.contains("pi-fast-resume is installed"));
}
