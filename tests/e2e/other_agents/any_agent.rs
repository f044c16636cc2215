//! An agent that pictl knows nothing of, and the screens, which offer only what works on it.

use std::fs;

use super::*;
use crate::support::fake::now_ms;
use crate::support::sandbox::REPOSITORY;

/// Each in a pane. The second can only be diffed.
fn a_pi_and_another_agent(sandbox: &Sandbox) -> [Fake; 2] {
    let tmux = sandbox.tmux();
    let other = json!({"name": "stranger", "agent": "aider", "can": ["diff"]});
    [json!({"name": "plain"}), other].map(|fields| sandbox.fake().in_pane(&tmux.window("work")).with(fields).start())
}

#[test]
fn the_minimal_writer_of_the_manual_makes_a_row() {
    let sandbox = Sandbox::bare();
    let page = fs::read_to_string(format!("{REPOSITORY}/docs/protocol.md")).unwrap();
    let (code, _) = page.split_once("```js\n").unwrap().1.split_once("```").unwrap();
    let writer = sandbox.write("home/writer.mjs", code);
    let pane = sandbox.tmux().window("work");
    let pid = pane.launch(sandbox.command("node").arg(writer));

    let row = sandbox.wait_state(pid, "waiting/editor");
    assert_eq!(
        (&row["agent"], &row["can"], &row["tmux"]["pane"]),
        (&json!("parrot"), &json!(["jump", "wait"]), &json!(pane.id))
    );
    assert_eq!(sandbox.pictl(["ls", "parrot", "--json"]).json()[0]["id"], row["id"]);
    assert_fails(&sandbox.pictl(["send", &pane.id, "hello"]), 1, "send does not work on that parrot: ");

    pane.run("hello");
    sandbox.wait_row("an unread result", |row| row["attention"] == "result" && row["last_run"]["n"] == 1);
    assert_eq!(sandbox.pictl(["wait", &pane.id]).success().stdout, "finished\n");
    let record = sandbox.record_path(&row);
    let heartbeat = || fs::metadata(&record).unwrap().modified().unwrap();
    let first = heartbeat();
    wait_until("a heartbeat", heartbeat, |later| *later > first);
    pane.press(&["C-d"]);
    sandbox.wait_rows(0);
}

#[test]
fn a_restored_agents_first_record_keeps_what_new_made_for_it() {
    let sandbox = Sandbox::bare();
    let launch = json!({"base": "main", "made_pane": true, "copied": []});
    let handover = json!({"from": "before", "tmux": null, "left_out": [], "dropped": [], "launch": launch});
    let mut identify = sandbox.command("pictl");
    identify.args(["plugin", "identify"]).env("PICTL_RESTORED", handover.to_string());

    let record = sandbox.run(&mut identify).json()["record"].take();

    assert_eq!((&record["launch"]["base"], &record["launch"]["made_pane"]), (&launch["base"], &launch["made_pane"]));
}

#[test]
fn an_agent_that_tells_no_start_begins_with_its_plugin_though_its_process_is_older() {
    let sandbox = Sandbox::bare();
    let before = now_ms();

    let record = sandbox.run(sandbox.command("pictl").args(["plugin", "identify"])).json()["record"].take();

    assert_eq!(record["pid"], std::process::id());
    assert!((before..=now_ms()).contains(&record["started_at"].as_u64().unwrap()), "{record}");
}

#[test]
fn the_dashboard_offers_only_what_works() {
    let sandbox = Sandbox::bare();
    let _fakes = a_pi_and_another_agent(&sandbox);
    let pane = sandbox.tmux().window("work");
    pane.launch(&sandbox.command("pictl"));
    pane.wait_screen("aider · idle");

    pane.type_text("stranger");

    pane.wait_frame(&["^D review"], &["plain", "^Q", "^R"]);
    pane.press(&["C-q"]);
    pane.wait_screen("close does not work on that aider");
    pane.press(&["C-u"]);
    pane.type_text("plain");
    pane.wait_screen("^Q close it");
}

#[test]
fn pis_dashboard_offers_only_what_works() {
    let sandbox = Sandbox::new();
    let _fakes = a_pi_and_another_agent(&sandbox);
    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));

    pi.submit("/dashboard stranger");

    let is_drawn = |screen: &str| screen.contains("aider · idle") && screen.contains("^D review");
    pi.pane.wait_screen_that("no key to close it", |screen| is_drawn(screen) && !screen.contains("^Q"));
    pi.pane.press(&["C-q"]);
    pi.pane.wait_screen("close does not work on that aider");
}

#[test]
fn neovim_offers_only_the_rows_on_which_a_command_works() {
    let sandbox = Sandbox::bare();
    let _fakes = a_pi_and_another_agent(&sandbox);
    sandbox.wait_rows(2);
    let script = r#"
        for _, command in ipairs({ "PictlClose", "PictlDiff" }) do
          local lines
          vim.ui.select = function(rows, options) lines = vim.tbl_map(options.format_item, rows) end
          vim.cmd(command)
          await("the picker", function() return lines ~= nil end)
          table.sort(lines)
          io.stdout:write(table.concat(lines, " | "), "\n")
        end"#;

    let printed = sandbox.run(&mut sandbox.neovim(script)).success().stdout;

    assert_eq!(printed, "·  app plain  idle\n·  app plain  idle | ·  app stranger  aider · idle\n");
}
