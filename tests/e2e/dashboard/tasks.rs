//! Tasks and the history, by keys: in the terminal, in its popup, in Pi and in Neovim.

use crate::support::*;
use crate::tasks::{Shop, commit_edit, edit};

/// Three tasks with no agent, two of which conflict. The check fails until the file `mended` exists.
fn with_tasks() -> Shop {
    let shop = Shop::new();
    shop.add("upload", &commit_edit(1, "retry"));
    shop.add("spare", "echo attempt > notes; touch .env");
    let agent = shop.start("refunds", &edit(1, "ledger"));
    shop.pictl(["close", agent["id"].as_str().unwrap()]).success();
    let mended = shop.path("mended");
    shop.configure(&format!("check = 'test -e {} || {{ seq 8; echo FAILED $((6*7)); false; }}'", mended.display()));
    shop
}

fn filter(screen: &Pane, name: &str) {
    screen.press(&["C-u"]);
    screen.type_text(name);
    screen.wait_screen(&format!("app {name} · "));
}

/// Presses an action's keys, and answers its first question with a yes.
pub fn agree(screen: &Pane, keys: &str, label: &str) {
    screen.press(&keys.split(' ').collect::<Vec<_>>());
    screen.wait_screen(&format!("{label} ›"));
    screen.run("y");
}

/// Presses the tmux plugin's key while the client is on that agent's pane.
fn open_popup(shop: &Shop, agent: &Value) -> Client {
    let tmux = shop.tmux();
    // Another window keeps the session, once the agent's has closed.
    let session = agent["tmux"]["session"].as_str().unwrap();
    tmux.window_in(session, &shop.place("app"));
    let plugin = shop.write("plugin.conf", shop.pictl(["tmux"]).success().stdout);
    tmux.run(["source-file", plugin.to_str().unwrap()]);
    let client = tmux.attach(session);
    shop.pictl(["jump", agent["id"].as_str().unwrap(), "--client", &client.format("#{client_name}")]).success();
    client.wait_viewing(&tmux.pane(agent["tmux"]["pane"].as_str().unwrap()));
    client.terminal.press(&["C-b", "a"]);
    client
}

/// Both dashboards have the same keys and words. The Tasks tab is open.
fn finish_the_tasks(shop: &Shop, screen: &Pane, out_of_diff: &str) {
    screen.wait_frame(&["upload", "spare", "refunds: src/old"], &[]);
    filter(screen, "refunds");
    screen
        .wait_frame(&["I did refunds.", "conflicts with upload: src/old", "base main · ~/app-worktrees/refunds"], &[]);

    filter(screen, "upload");
    screen.press(&["C-d"]);
    screen.wait_screen("retry");
    screen.press(&[out_of_diff]);
    screen.wait_screen("base main");
    agree(screen, "C-f", "land upload");
    screen.wait_frame(&["FAILED 42", "esc back"], &[]);
    assert!(shop.log("main").is_empty());
    screen.press(&["Enter"]);
    shop.write("mended", "");
    agree(screen, "C-f", "land upload");
    screen.wait_frame(&["Landed upload on main", "Cleared upload away."], &[]);
    assert_eq!(shop.log("main"), ["retry"]);
    screen.press(&["Enter"]);
    screen.wait_screen("No task matches.");

    filter(screen, "spare");
    agree(screen, "Right k", "discard spare");
    screen.wait_screen("spare/.env");
    screen.run("y");
    screen.wait_frame(&["Discarded spare.", "No task matches."], &[]);
    assert!(!shop.place("spare").exists());

    filter(screen, "refunds");
    screen.wait_screen("enter resume");
    screen.press(&["Enter"]);
    screen.wait_frame(&["1 agent", "enter jump"], &[]);
    assert_eq!(shop.task("refunds")["instances"].as_array().unwrap().len(), 1);

    screen.press(&["Tab"]);
    screen.wait_frame(&["1 landed", "discarded  spare", "finished   refunds"], &[]);
}

#[test]
fn the_dashboard_lands_discards_and_resumes() {
    let shop = with_tasks();
    let screen = shop.tmux().window_in("work", &shop.place("app"));
    screen.run("pictl");
    screen.wait_screen("No agent is running");
    screen.press(&["Tab", "Tab"]);

    finish_the_tasks(&shop, &screen, "q");
}

#[test]
fn the_dashboard_in_pi_lands_discards_and_resumes_though_that_pis_tools_may_not() {
    let shop = with_tasks();
    let pi = shop.pi().in_pane(&shop.tmux().window_in("work", &shop.place("app")));
    let request = json!({"action": "land", "answers": {"task": shop.task("upload")["id"], "land": "y"}});
    shop.model().on("land it", [Reply::bash(&format!("echo '{request}' | pictl act")), Reply::text("tried")]);
    pi.run("land it");
    let result = shop.model().last_turn().texts("tool").pop().unwrap();
    assert!(result.contains("only a person may"), "{result}");

    pi.submit("/dashboard");
    pi.pane.wait_screen("1 of 1");
    pi.pane.press(&["Tab"]);

    finish_the_tasks(&shop, &pi.pane, "C-d");
}

#[test]
fn a_landing_from_a_live_row_in_the_popup_goes_on_when_that_is_closed() {
    let shop = Shop::new();
    let agent = shop.start("upload", &commit_edit(1, "retry"));
    let (begun, gate) = (shop.path("begun"), shop.path("go"));
    shop.configure(&format!(
        "check = 'touch {}; until [ -e {} ]; do sleep 0.1; done'",
        begun.display(),
        gate.display()
    ));
    let client = open_popup(&shop, &agent);
    let screen = &client.terminal;
    screen.wait_screen("committed");

    agree(screen, "C-f", "land upload");
    wait_until("the check", || begun.exists(), |exists| *exists);
    screen.press(&["C-c"]);
    screen.wait_screen_that("no popup", |screen| !screen.contains("History"));
    shop.write(gate, "");

    wait_until("the task to go", || shop.states(), Vec::is_empty);
    assert_eq!(shop.log("main"), ["retry"]);
}

#[test]
fn pi_tells_of_a_landing_that_fails_after_its_dashboard_was_closed() {
    let shop = Shop::new();
    shop.add("upload", &commit_edit(1, "retry"));
    let gate = shop.path("go");
    shop.configure(&format!(
        "check = 'until [ -e {} ]; do sleep 0.1; done; echo FAILED $((6*7)); false'",
        gate.display()
    ));
    let pi = shop.pi().in_pane(&shop.tmux().window_in("work", &shop.place("app")));
    pi.submit("/dashboard");
    pi.pane.wait_screen("1 of 1");
    pi.pane.press(&["Tab"]);
    filter(&pi.pane, "upload");
    agree(&pi.pane, "C-f", "land upload");
    pi.pane.wait_screen("landing…");

    pi.pane.press(&["C-c"]);
    pi.pane.wait_screen("esc leave");
    pi.pane.press(&["C-c"]);
    pi.pane.wait_frame(&[], &["Tasks"]);
    shop.write(gate, "");

    pi.pane.wait_screen("FAILED 42");
}

#[test]
fn a_pi_lands_its_own_task_after_each_question_and_is_closed_for_it() {
    let shop = Shop::new();
    shop.sh("app", "git worktree add -q ../app-worktrees/mine");
    shop.sh("mine", &format!("{}; touch .env", commit_edit(1, "retry")));
    let pi = shop.pi().in_pane(&shop.tmux().window_in("work", &shop.place("mine")));
    pi.submit("/dashboard");
    pi.pane.wait_screen("committed");

    agree(&pi.pane, "C-f", "land mine");
    for question in ["pictl did not make", "mine/.env"] {
        pi.pane.wait_frame(&[question, "enter go on"], &[]);
        pi.pane.run("y");
    }

    wait_until("the task to go", || shop.states(), Vec::is_empty);
    assert!(shop.log("main") == ["retry"] && !shop.place("mine").exists() && !is_alive(pi.pid));
}

#[test]
fn a_popup_that_was_opened_in_a_worktree_discards_it() {
    let shop = Shop::new();
    let agent = shop.start("spare", "echo attempt > notes");
    let client = open_popup(&shop, &agent);
    client.terminal.wait_screen("uncommitted");

    agree(&client.terminal, "Right k", "discard spare");

    client.terminal.wait_screen("Discarded spare.");
    client.terminal.press(&["Tab", "Tab"]);
    client.terminal.wait_screen("There are no tasks.");
}

#[test]
fn a_dashboard_with_an_agents_variables_discards_nothing() {
    let shop = Shop::new();
    shop.add("spare", "echo attempt > notes");
    let screen = shop.tmux().window_in("work", &shop.place("app"));
    screen.run("PICTL_PARENT=\"abc $TMUX_PANE $TMUX\" pictl");
    screen.wait_screen("No agent is running");
    screen.press(&["BTab", "BTab"]);
    filter(&screen, "spare");

    agree(&screen, "Right k", "discard spare");

    screen.wait_screen("only a person may");
    assert_eq!(shop.states(), ["spare uncommitted"]);
}

#[test]
fn the_dashboard_lands_and_discards_another_machines_tasks() {
    let (near, far) = (Sandbox::new(), Shop::new());
    far.add("upload", &commit_edit(1, "retry"));
    far.add("spare", "echo attempt > notes");
    let _sshd = Sshd::start(&near, "box", &far);
    near.pictl(["ls"]).success();
    wait_until("its tasks", || near.connect().call("views.tasks", json!({})), |view| view["rows"][1].is_object());
    let screen = near.tmux().window("work");
    screen.run("pictl");
    screen.wait_screen("No agent is running");
    screen.press(&["Tab", "Tab"]);
    screen.wait_frame(&["box:upload", "box:spare"], &[]);

    filter(&screen, "spare");
    screen.press(&["C-d"]);
    screen.wait_screen("attempt");
    screen.press(&["q"]);
    screen.wait_screen("base main");
    agree(&screen, "Right k", "discard spare");
    screen.wait_screen("Discarded spare.");
    filter(&screen, "upload");
    agree(&screen, "C-f", "land upload");
    screen.wait_screen("Landed upload on main");

    assert!(far.tasks().is_empty() && far.log("main") == ["retry"]);
    screen.press(&["Enter", "Tab"]);
    screen.wait_frame(&["1 landed", "box:app"], &[]);
}

/// Picks the line that has `text` from Neovim's own numbered list.
fn pick(screen: &Pane, text: &str) {
    let number = |screen: &str| {
        let lines = screen.lines().rev().skip_while(|line| !line.starts_with("Type number")).skip(1);
        let mut choices =
            lines.map_while(|line| line.split_once(": ").filter(|(number, _)| number.parse::<u8>().is_ok()));
        choices.find(|(_, choice)| choice.starts_with(text)).map(|(number, _)| number.to_owned())
    };
    screen.run(&number(&screen.wait_screen_that(text, |screen| number(screen).is_some())).unwrap());
}

#[test]
fn neovim_lands_discards_and_resumes() {
    let shop = with_tasks();
    let screen = shop.tmux().window_in("work", &shop.place("app"));
    screen.launch(&shop.neovim_on_screen());
    screen.wait_screen("[No Name]");
    let choose = |action: &str, task: &str| {
        screen.run(&format!(":PictlTasks {action}"));
        pick(&screen, &format!("app {task}"));
    };
    let agree = |label: &str| {
        screen.wait_screen(&format!("{label} ("));
        screen.run("y");
    };

    choose("", "upload");
    pick(&screen, "review");
    screen.wait_screen("+retry");
    screen.run(":tabclose");

    choose("land", "upload");
    agree("land upload");
    screen.wait_screen("FAILED 42");
    shop.write("mended", "");
    choose("land", "upload");
    agree("land upload");
    screen.wait_frame(&["Cleared upload away."], &["FAILED 42"]);
    assert_eq!(shop.log("main"), ["retry"]);

    choose("discard", "spare");
    agree("discard spare");
    screen.wait_screen("spare/.env");
    screen.run("y");
    screen.wait_screen("Discarded spare.");

    screen.run(":PictlTasks resume");
    shop.wait_row("its agent", |row| row["work"]["name"] == "refunds");
    screen.wait_screen("resumed");
    screen.run(":PictlHistory");
    screen.wait_frame(&["1 landed", "discarded  spare"], &[]);
}
