//! What spares a person the agent's pane: whole questions, allowing always, `attach`, and a name.

use super::*;

const TITLE: &str = "Mend the upload";
const PARTS: [(&str, &[&str], bool); 3] = [
    ("Which colour?", &["Red", "Blue"], false),
    ("Which spices?", &["Salt", "Salt, pepper", "Cumin"], true),
    ("Which size?", &["Small", "Large"], false),
];

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn claude_code_is_named_followed_and_answered_in_full() {
    offline(|| {
        let (sandbox, agent) = without_its_pane(Kind::Claude);
        answer_in_each_front_end(&sandbox, &agent);
        answer_from_another_machine(&sandbox, &agent);
        accept_claude_codes_edits(&sandbox, &agent);
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_is_named_followed_and_answered_in_full() {
    offline(|| drop(without_its_pane(Kind::OpenCode)));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn opencode_2_is_named_followed_and_answered_in_full() {
    offline(|| drop(without_its_pane(Kind::OpenCode2)));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace, which only Linux has")]
fn codex_is_named_followed_and_answered_in_full() {
    offline(|| drop(without_its_pane(Kind::Codex)));
}

fn without_its_pane(kind: Kind) -> (Sandbox, Agent) {
    let sandbox = with_repository();
    sandbox.set_up_agent(kind);
    let agent = sandbox.start_agent(kind, &sandbox.tmux().window("work"), &[]);
    agent.wait_ready();
    let viewer = sandbox.tmux().window("viewer");
    viewer.resize(120, 200);
    viewer.launch(sandbox.command("pictl").args(["attach", &agent.target()]));

    take_its_title(&sandbox, &agent, &viewer);
    follow_and_answer(&sandbox, &agent, &viewer);
    answer_part_by_part(&sandbox, &agent);
    lose_to_the_pane(&sandbox, &agent);
    allow_always(&sandbox, &agent);
    keep_a_persons_name(&agent);
    (sandbox, agent)
}

fn take_its_title(sandbox: &Sandbox, agent: &Agent, viewer: &Pane) {
    sandbox.model().rule(|request| {
        let wants_json = request.body["system"].to_string().contains("Return JSON");
        let title = if wants_json { json!({"title": TITLE}).to_string() } else { TITLE.into() };
        (!request.is_agent_turn()).then(|| Reply::text(&title))
    });
    viewer.wait_screen("ready · enter sends");
    if agent.kind == Kind::Claude {
        agent.wait_row("the name that it draws", |row| row["name"].as_str().is_some_and(|it| it.starts_with("app-")));
    }
    // Claude Code makes a title only of a prompt that is typed in it.
    agent.submit("the secret upload is broken");
    agent.wait_row("its title", |row| row["name"] == TITLE && row["has_label"] == true && state(row) == "finished");
    wait_until("its window's name", || agent.pane.format("#{window_name}"), |name| name == TITLE);
    assert_eq!(sandbox.pictl(["send", TITLE, "--wait", "again"]).success().stdout, "echo: again\n");
    assert!(!Value::from(sandbox.records()).to_string().contains("secret"));
}

fn follow_and_answer(sandbox: &Sandbox, agent: &Agent, viewer: &Pane) {
    let kind = agent.kind;
    sandbox.model().on("viewed-task", [kind.shell("echo output-42"), Reply::text("seen")]);
    viewer.run("again");
    viewer.wait_screen_that("two answers", |screen| screen.matches("echo: again").count() == 2);
    agent.pictl("send", &["--wait", "viewed-task"]).success();
    let screen = viewer.wait_frame(&["\nseen\n", "ready · enter sends"], &["moved to another session"]);
    let lines = ["> the secret upload is broken", "> again", "echo: again", "> viewed-task", "  output-42", "seen"];
    let shown: Vec<_> = screen.lines().filter(|line| lines.contains(line)).collect();
    assert_eq!(shown, [0, 1, 2, 1, 2, 3, 4, 5].map(|at| lines[at]), "{screen}");

    ask(sandbox, agent, "attach-task", &PARTS[..2]);
    for (part, answer) in [("1 of 2: Which colour?", "2"), ("2 of 2: Which spices?", "3")] {
        viewer.wait_screen(part);
        viewer.press_until(answer, &format!("\n› {answer}"));
        viewer.press(&["Enter"]);
    }
    assert_answered(sandbox, agent, "attach-task", &["Blue", "Cumin"], &["Red", "Salt"]);
    viewer.press_until("C-d", "$ ");
}

fn answer_part_by_part(sandbox: &Sandbox, agent: &Agent) {
    let target = agent.target();
    let first = ask(sandbox, agent, "parts-task", &PARTS);
    let since = agent.wait_detail("waiting/dialog", "1 of 3")["status_since"].clone();
    assert!(first["text"].as_str().unwrap().contains("Part 3: Which size? (Small / Large)"), "{first}");
    assert_fails(&sandbox.answer(&target, &first, &["yes"]), 2, "--own TEXT, or one of the options");

    let second = sandbox.answer(&target, &first, &["blue", "--json"]).json()["open"].clone();
    let takes_several = agent.kind != Kind::Codex;
    assert_eq!((&second["id"], second["kind"] == "several"), (&first["next_part"], takes_several));
    assert_fails(&sandbox.answer(&target, &first, &["1"]), 3, "nothing was answered");
    assert_eq!(agent.wait_detail("waiting/dialog", "2 of 3")["status_since"], since, "it is not notified again");
    let spices = if takes_several { &["Salt, pepper", "3", "--own", "a lime"][..] } else { &["Salt, pepper"] };
    let printed = sandbox.answer(&target, &second, spices).success().stdout;
    assert!(printed.starts_with("3 of 3: Which size?") && printed.contains("Which colour? → Blue"), "{printed}");
    sandbox.answer(&target, &sandbox.wait_question(&target, "3 of 3"), &["--own", "2"]).success();

    let mut given = vec!["Blue", "Salt, pepper", "Cumin", "a lime", r#"\"2\""#];
    given.retain(|words| takes_several || !["Cumin", "a lime"].contains(words));
    assert_answered(sandbox, agent, "parts-task", &given, &["Red", "Large"]);
}

fn lose_to_the_pane(sandbox: &Sandbox, agent: &Agent) {
    let first = ask(sandbox, agent, "pane-task", &PARTS);
    let second = sandbox.answer(&agent.target(), &first, &["1", "--json"]).json()["open"].clone();
    agent.press_until_changed("Escape");
    agent.wait_state("stopped/cancelled");
    assert_fails(&sandbox.answer(&agent.target(), &second, &["1"]), 3, "nothing was answered");
}

fn allow_always(sandbox: &Sandbox, agent: &Agent) {
    let kind = agent.kind;
    // For `touch`, Claude Code offers a folder and no rule.
    let command = kind.pick("git tag --force once", "touch once", "rm -f once");
    // Codex offers none against a rule of the user's, but asks by itself about this.
    sandbox.model().on("always-task", [command; 3].map(|it| kind.shell(it)).into_iter().chain([Reply::text("thrice")]));
    agent.pictl("send", &["always-task"]).success();
    sandbox.answer(&agent.target(), &sandbox.wait_question(&agent.target(), "Allow"), &["1"]).success();

    let question = sandbox.wait_question(&agent.target(), "Allow");
    assert_eq!(question["options"], json!(["Yes", "No"]));
    let scope = question["always"].as_str().unwrap_or_else(|| panic!("{question}"));
    assert!(scope.contains(command.split(' ').next().unwrap()), "{scope}");
    assert!(agent.pictl("answer", &[]).success().stdout.contains(&format!("  3. Always: {scope}\n")));
    if kind == Kind::Claude {
        assert_eq!(scope, "Bash(git tag *), saved in the project's .claude/settings.local.json");
        agent.pane.wait_screen("ask again for: git tag *");
    }
    sandbox.answer(&agent.target(), &question, &["always"]).success();
    agent.wait_detail("finished", "thrice");
    if kind == Kind::Claude {
        let saved = std::fs::read_to_string(sandbox.path("home/app/.claude/settings.local.json")).unwrap();
        assert!(saved.contains("Bash(git tag *)"), "{saved}");
    }
}

fn keep_a_persons_name(agent: &Agent) {
    agent.pictl("rename", &["ours"]).success();
    agent.wait_row("its name", |row| row["name"] == "ours" && row["has_label"].is_null());
    assert_eq!(agent.pane.format("#{window_name}"), "ours");
}

/// They know nothing of the agent, so one agent is enough.
fn answer_in_each_front_end(sandbox: &Sandbox, agent: &Agent) {
    let screen = sandbox.tmux().window("dashboard");
    screen.launch(sandbox.command("pictl").arg("dashboard"));
    answer_in_a_dashboard(sandbox, agent, &screen, "terminal-task");
    screen.kill();

    let pi = sandbox.pi().in_pane(&sandbox.tmux().window("pi"));
    pi.submit("/dashboard");
    pi.pane.wait_screen("ours");
    pi.pane.type_text("ours");
    pi.pane.wait_screen("1 of 1");
    answer_in_a_dashboard(sandbox, agent, &pi.pane, "pi-task");

    ask(sandbox, agent, "editor-task", &PARTS);
    let script = r#"
        vim.ui.input = function(_, on_text) on_text("a lime") end
        choose("ours")
        vim.cmd("PictlAnswer")
        for part, keys in ipairs({ "2<CR>", "2x3x4x<CR>", "1<CR>" }) do
          await("a part", function()
            return vim.fn.getline(1):find(part .. " of 3") and vim.fn.getline("$"):find("<Esc> closes")
          end)
          vim.api.nvim_feedkeys(vim.keycode(keys), "x", false)
        end
        await("the answer", function() return vim.tbl_contains(notices, "pictl: answered") end)"#;
    sandbox.run(&mut sandbox.neovim(script)).success();
    assert_answered(sandbox, agent, "editor-task", &["Blue", "Salt, pepper", "Cumin", "a lime", "Small"], &["Red"]);
}

fn answer_in_a_dashboard(sandbox: &Sandbox, agent: &Agent, screen: &Pane, task: &str) {
    ask(sandbox, agent, task, &PARTS);
    screen.wait_screen("Part 3: Which size?");
    screen.press_until("C-r", "type an option, its number, or your own answer");
    screen.press_until("Up", "› 2. Blue");
    screen.press(&["Enter"]);
    screen.wait_screen("type numbers");
    screen.press_until("2", "› 2. Salt, pepper");
    screen.press(&[",", "Down"]);
    screen.type_text(", a lime");
    screen.wait_frame(&["› 2. Salt, pepper", "› 3. Cumin", "› Your own answer: a lime"], &["› 1."]);
    screen.press(&["Enter"]);
    screen.wait_screen("1. Small");
    screen.press_until("1", "› 1. Small");
    screen.press(&["Enter"]);
    assert_answered(sandbox, agent, task, &["Blue", "Salt, pepper", "Cumin", "a lime", "Small"], &["Red"]);
}

fn answer_from_another_machine(far: &Sandbox, agent: &Agent) {
    let near = Sandbox::bare();
    let _sshd = Sshd::start(&near, "box", far);
    let row = near.wait_row("its row", |row| row["name"] == "ours");
    let id = row["id"].as_str().unwrap();
    let viewer = near.tmux().window("viewer");
    viewer.launch(near.command("pictl").args(["attach", id]));
    ask(far, agent, "far-task", &PARTS[..2]);
    near.answer(id, &near.wait_question(id, "1 of 2"), &["--own", "teal"]).success();
    near.answer(id, &near.wait_question(id, "2 of 2"), &["1,3"]).success();
    assert_answered(far, agent, "far-task", &["teal", "Salt", "Cumin"], &["pepper"]);
    viewer.wait_screen("noted far-task");
}

fn accept_claude_codes_edits(sandbox: &Sandbox, agent: &Agent) {
    let write = |name| Reply::tool("Write", json!({"file_path": sandbox.folder("app").join(name), "content": "x"}));
    sandbox.model().on("write-task", [agent.kind.shell("touch a"), write("b"), write("c"), Reply::text("written")]);
    agent.pictl("send", &["write-task"]).success();
    let command = sandbox.wait_question(&agent.target(), "Allow Bash");
    assert_fails(&sandbox.answer(&agent.target(), &command, &["always"]), 2, "1. Yes  2. No\n");
    sandbox.answer(&agent.target(), &command, &["yes"]).success();

    sandbox.answer(&agent.target(), &sandbox.wait_question(&agent.target(), "Allow Write"), &["3"]).success();
    agent.wait_detail("finished", "written");
    agent.pane.wait_screen("accept edits on");
}

/// Returns the first part.
fn ask(sandbox: &Sandbox, agent: &Agent, task: &str, parts: &[(&str, &[&str], bool)]) -> Value {
    sandbox.model().on(task, [agent.kind.questions(parts), Reply::text(&format!("noted {task}"))]);
    agent.pictl("send", &[task]).success();
    sandbox.wait_question(&agent.target(), "1 of ")
}

/// The model is told of each of `given`, in that order, and of none of `others`.
#[track_caller]
fn assert_answered(sandbox: &Sandbox, agent: &Agent, task: &str, given: &[&str], others: &[&str]) {
    agent.wait_detail("finished", &format!("noted {task}"));
    let chat = agent.pictl("read", &["--last", "3", "--json"]).json();
    let told = match agent.kind {
        // Codex keeps no item for a question, and tells the model the parts in any order.
        Kind::Codex => {
            let result: Value =
                serde_json::from_str(&sandbox.model().last_turn().texts("tool").pop().unwrap()).unwrap();
            json!(Value::from_iter((0..3).map(|at| result["answers"][format!("part_{at}")].clone())).to_string())
                .to_string()
        }
        _ => chat.as_array().unwrap().iter().rfind(|message| message["role"] == "tool").unwrap()["text"].to_string(),
    };
    let rest = given.iter().try_fold(told.as_str(), |rest, words| Some(rest.split_once(words)?.1));
    assert!(rest.is_some() && !others.iter().any(|words| told.contains(words)), "{told}");
    let is_told = sandbox.model().last_turn().body.to_string().contains(told.trim_matches('"'));
    assert!(is_told || agent.kind == Kind::Codex, "{told}");
}
