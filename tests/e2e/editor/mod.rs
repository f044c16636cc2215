//! The Neovim plugin, in real Neovim.

mod diffs;

use std::path::Path;

use crate::support::sandbox::REPOSITORY;
use crate::support::*;

#[test]
fn the_picker_jumps() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let (editor, pane) = (tmux.window("work"), tmux.window("work"));
    let _fakes =
        [sandbox.fake().state("error").start(), sandbox.fake().in_pane(&pane).with(json!({"name": "wanted"})).start()];
    let client = tmux.attach("work");
    sandbox.wait_rows(2);

    editor.launch(&sandbox.neovim("choose('wanted') vim.cmd('Pictl') await('the end', function() end)"));

    client.wait_viewing(&pane);
}

#[test]
fn the_status_line_follows_the_subscription_and_reconnects() {
    let sandbox = Sandbox::bare();
    let mut fake = sandbox.fake().state("running/tool").start();
    let script = r#"
        local function show() io.stdout:write(require("pictl").statusline(), "\n") io.stdout:flush() end
        vim.api.nvim_create_autocmd("User", { pattern = "PictlChanged", callback = show })
        show()
        await("the end", function() end)"#;
    let editor = sandbox.spawn(&mut sandbox.neovim(script));
    let wait_line = |wanted: &str| wait_until(wanted, || editor.stdout(), |text| text.lines().last() == Some(wanted));

    wait_line("pictl off");
    sandbox.pictl(["daemon", "start"]).success();
    wait_line("▸1");
    fake.set_state("waiting/dialog");
    wait_line("?1");
    sandbox.pictl(["daemon", "stop"]).success();
    wait_line("pictl off");
    fake.settle("error");
    sandbox.pictl(["daemon", "start"]).success();
    wait_line("✗1");
}

#[test]
fn the_selection_is_sent_to_a_real_pi() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().args(["--name", "helper"]).rpc();
    sandbox.wait_state(pi.pid(), "waiting/editor");
    let file = sandbox.write("home/app/a.lua", "one\nnot this: två ```\nthree, nor this\n");
    let script = r#"
        vim.cmd("edit a.lua | set filetype=lua")
        choose("helper")
        vim.api.nvim_feedkeys(vim.keycode("j10|lvj0e:PictlSend why?<CR>"), "x", false)
        await("a receipt", function() return notices[1] end)
        io.stdout:write(notices[1])"#;

    assert_eq!(sandbox.run(&mut sandbox.neovim(script)).success().stdout, "pictl: delivered");

    let asked = sandbox.model().wait_request("the prompt", |_| true).prompt();
    assert_eq!(asked, format!("why?\n\n{}:2-3\n````lua\ntvå ```\nthree\n````", file.display()));
}

#[test]
fn an_earlier_selection_is_not_sent_in_place_of_the_lines() {
    let sandbox = Sandbox::bare();
    sandbox.write("home/app/a.txt", "one two\nthree four\n");
    let script = r#"
        vim.cmd("edit a.txt | set filetype=")
        local sent = {}
        require("pictl").act = function(_, given) table.insert(sent, given.text:match("txt:(.*)\n```$")) end
        vim.keymap.set("x", "S", "<Cmd>PictlSend<CR><Esc>")
        vim.keymap.set("x", "T", ":PictlSend<CR>", { silent = true })
        local send = ":PictlSend<CR>"
        for _, keys in ipairs({ "ggve<Esc>" .. send, "gg$vj0<Esc>:1,2PictlSend<CR>", "G$vbS", "gg0veT" }) do
          vim.api.nvim_feedkeys(vim.keycode(keys), "x", false)
        end
        io.stdout:write(vim.json.encode(sent))"#;

    let sent = sandbox.run(&mut sandbox.neovim(script)).success().json();

    assert_eq!(sent, json!(["1-1\n```\none two", "1-2\n```\none two\nthree four", "2-2\n```\nfour", "1-1\n```\none"]));
}

/// No registry has lazy.nvim, so the script stands in for it, with the steps that `opts = {}` makes it take.
#[test]
fn a_plugin_manager_loads_it_from_the_repositorys_root_with_help_for_every_command() {
    let sandbox = Sandbox::bare();
    let script = format!(
        r#"vim.opt.runtimepath:append({root})
        vim.cmd.source({root} .. "/plugin/pictl.lua")
        assert(vim.uv.fs_stat({root} .. "/lua/pictl/init.lua"))
        require("pictl").setup({{}})
        local topics = vim.fn.getcompletion("Pictl", "command")
        for _, topic in ipairs(vim.list_extend({{ "pictl" }}, topics)) do
          local tag = topic == "pictl" and topic or ":" .. topic
          vim.cmd.help(tag)
          assert(vim.fn.getline("."):find("*" .. tag .. "*", 1, true), tag)
        end
        io.stdout:write(table.concat(topics, " "))"#,
        root = json!(REPOSITORY)
    );
    let file = sandbox.write("test.lua", script);

    let commands = sandbox.run(sandbox.command("nvim").args(["--headless", "--clean", "-l"]).arg(file)).success();

    assert!(commands.stdout.contains("PictlSend"), "{commands:?}");
}

/// A socket in the same Neovim stands in for a daemon whose errors have only what JSON-RPC requires.
#[test]
fn an_error_without_data_is_shown() {
    let sandbox = Sandbox::bare();
    sandbox.folder(sandbox.pictl_home());
    let script = r#"
        local server, peer = vim.uv.new_pipe(), vim.uv.new_pipe()
        assert(server:bind(require("pictl.connection").socket_path()))
        server:listen(1, function()
          server:accept(peer)
          peer:write('{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"for nobody"}}\n')
          peer:write('{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"bare"}}\n')
        end)
        vim.cmd("Pictl")
        await("the error", function() return notices[1] end)
        io.stdout:write(notices[1])"#;

    assert_eq!(sandbox.run(&mut sandbox.neovim(script)).success().stdout, "pictl: bare");
}

#[test]
fn checkhealth_names_the_daemon_or_the_fix() {
    let sandbox = Sandbox::bare();
    let script = r#"vim.cmd("checkhealth pictl") io.stdout:write(table.concat(vim.fn.getline(1, "$"), "\n"))"#;
    let report = || sandbox.run(&mut sandbox.neovim(script)).success().stdout;

    assert!(report().contains("run: pictl daemon start"));
    sandbox.pictl(["daemon", "start"]).success();
    assert!(report().contains("OK the daemon is running"));
}

#[test]
fn text_is_sanitized_as_in_the_examples() {
    let sandbox = Sandbox::bare();
    let examples = Path::new(REPOSITORY).join("tests/fixtures/examples.json");
    let script = format!(
        r#"
        local view = require("pictl.view")
        local examples = vim.json.decode(io.open({}):read("*a"))
        for _, example in ipairs(examples.sanitize) do example.shown = view.sanitize(example.text) end
        io.stdout:write(vim.json.encode(examples))"#,
        json!(examples)
    );

    let computed = sandbox.run(&mut sandbox.neovim(&script)).success().json();

    let expected: Value = std::fs::read_to_string(examples).unwrap().parse().unwrap();
    assert_eq!(computed["sanitize"], expected["sanitize"]);
}

#[test]
fn a_question_is_shown_whole_and_answered() {
    let sandbox = Sandbox::new();
    sandbox.model().on("work", [Reply::bash("echo first"), Reply::text("done")]);
    let pi = sandbox.pi().with_permission_system().with_probe().in_pane(&sandbox.tmux().window("work"));
    let answer = |words: &str, keys: &str| {
        sandbox.wait_question(&pi.id(), words);
        let script = format!(
            r#"choose("app")
            vim.cmd("PictlAnswer")
            await("the question", function() return vim.fn.getline("$"):find("<Esc> closes") end)
            io.stdout:write(table.concat(vim.fn.getline(1, "$"), "\n"))
            vim.api.nvim_feedkeys(vim.keycode({}), "x", false)
            await("the answer", function() return vim.tbl_contains(notices, "pictl: answered") end)"#,
            json!(keys)
        );
        sandbox.run(&mut sandbox.neovim(&script)).success().stdout
    };

    pi.submit("work");
    assert!(answer("echo first", "yy").starts_with("bash: echo first\n"));
    pi.wait_state("finished");
    pi.submit("/ask select");
    assert!(answer("Which colour?", "10j3<CR>").contains("  3. blue"));
    pi.pane.wait_screen(r#"result: "blue""#);
    pi.submit("/ask editor");
    answer("Edit the plan", "<CR>Gothird<Esc>:write<CR>");
    pi.pane.wait_screen(r#"result: "first\nsecond\nthird""#);
}

#[test]
fn keys_that_come_as_a_dialog_opens_or_closes_act_on_nothing() {
    let sandbox = Sandbox::new();
    sandbox.model().on("work", [Reply::bash("echo first"), Reply::text("done")]);
    let pi = sandbox.pi().with_permission_system().in_pane(&sandbox.tmux().window("work"));
    pi.submit("work");
    sandbox.wait_question(&pi.id(), "echo first");
    let script = r#"
        local function type_keys(keys) vim.api.nvim_feedkeys(keys, "x", false) end
        vim.fn.setline(1, "my own line")
        local answer = require("pictl.answer")
        local show = answer.show
        answer.show = function(...) show(...) type_keys("nn") end
        vim.notify = function(text)
          table.insert(notices, text)
          vim.schedule(function() type_keys("dd") end)
        end
        choose("app")
        vim.cmd("PictlAnswer")
        await("its keys", function() return vim.fn.getline("$"):find("<Esc> closes") end)
        type_keys("yy")
        await("its end", function() return vim.fn.winnr("$") == 1 end)
        io.stdout:write(vim.fn.getline(1), "; ", table.concat(notices, "; "))"#;

    assert_eq!(sandbox.run(&mut sandbox.neovim(script)).success().stdout, "my own line; pictl: answered");

    let result = sandbox.model().wait_request("the tool's result", |request| !request.texts("tool").is_empty());
    assert_eq!(result.texts("tool")[0].trim(), "first");
}

#[test]
fn the_picker_has_the_words_of_ls_and_every_action_of_a_row() {
    let sandbox = Sandbox::bare();
    let named = |name: &str, state: &str| sandbox.fake().state(state).with(json!({"name": name})).start();
    let _fakes = [named("alpha", "stopped/cancelled"), named("beta", "running/compacting")];
    sandbox.wait_rows(2);
    let script = r#"
        vim.ui.select = function(items, options, on_choice)
          local lines = vim.tbl_map(options.format_item, items)
          io.stdout:write(table.concat(lines, " | "), "\n")
          on_choice(vim.iter(items):find(function(item) return options.format_item(item):find("alpha") or item.action == "mute" end))
        end
        vim.cmd("PictlDo")
        await("its end", function() return notices[1] end)
        io.stdout:write(notices[1])"#;

    let printed = sandbox.run(&mut sandbox.neovim(script)).success().stdout;

    let rows = "▸  app beta  compacting | ■  app alpha  interrupted";
    let actions = "jump | reply | new | review | close it | interrupt | continue | slash command | try again | rename | mark unread | mute | wait";
    assert_eq!(printed, format!("{rows}\n{actions}\npictl: muted"));
    sandbox.wait_row("the muted one", |row| row["name"] == "alpha" && row["muted"] == true);
}

#[test]
fn a_prompt_alone_starts_an_agent_in_neovims_folder_or_as_a_task() {
    let shop = crate::tasks::Shop::new();
    let script = r#"
        local function run(command)
          notices = {}
          vim.cmd(command)
          await(command, function() return notices[#notices] and notices[#notices] ~= "pictl: starting…" end)
          assert(notices[#notices]:find("started"), notices[#notices])
        end
        vim.ui.input = function(options, on_text) io.stdout:write(options.prompt, "\n") on_text("mend the upload") end
        run("PictlNew -C src look around")
        run("PictlDo new")"#;

    let asked = shop.run(&mut shop.neovim(script)).success().stdout;

    assert_eq!(asked.lines().count(), 1, "{asked}");
    shop.wait_row("the first", |row| row["cwd"] == json!(shop.place("app").join("src")));
    assert!(shop.tasks()[0]["name"].as_str().unwrap().contains("upload"));
    shop.model().wait_request("its prompt", |request| request.prompt() == "mend the upload");
}

#[test]
fn a_picker_names_the_branch_and_a_single_agent_is_picked_only_to_close_it() {
    let sandbox = Sandbox::bare();
    let _fake = sandbox.fake().with(json!({"name": "alpha", "repo": "shop", "branch": "feat/tax"})).start();
    sandbox.wait_rows(1);
    let script = r#"
        local offered
        vim.ui.select = function(rows, options) offered = options.format_item(rows[1]) end
        vim.cmd("PictlDo mute")
        await("its end", function() return notices[1] end)
        vim.cmd("PictlClose")
        await("the picker", function() return offered end)
        io.stdout:write(notices[1], "; ", offered)"#;

    let printed = sandbox.run(&mut sandbox.neovim(script)).success().stdout;

    assert!(printed.starts_with("pictl: muted; ") && printed.contains("feat/tax"), "{printed}");
}

#[test]
fn a_selection_that_a_question_overtakes_is_confirmed_and_stays_whole() {
    let sandbox = Sandbox::new();
    let pi = sandbox.pi().with_probe().args(["--name", "wanted"]).in_pane(&sandbox.tmux().window("work"));
    let _other = sandbox.fake().start();
    pi.wait_state("waiting/editor");
    sandbox.wait_rows(2);
    sandbox.write("home/app/a.txt", "one\ntwo\n");
    let script = r#"
        vim.cmd("edit a.txt | set filetype=")
        local pick
        choose("wanted")
        local select = vim.ui.select
        vim.ui.select = function(rows, options, on_choice) pick = function() select(rows, options, on_choice) end end
        vim.ui.input = function(options, on_text) on_text((options.default:gsub("\n", " "))) end
        vim.cmd("%PictlSend")
        await("the picker", function() return pick end)
        io.stdout:write("picking\n") io.stdout:flush()
        io.stdin:read()
        pick()
        await("a receipt", function() return notices[1] end)"#;
    let mut editor = sandbox.spawn(&mut sandbox.neovim(script));
    wait_until("the picker", || editor.stdout(), |said| said.contains("picking"));
    pi.submit("/ask select");
    sandbox.wait_question(&pi.id(), "Which colour?");

    editor.write("\n");
    editor.finish().success();

    let queued = sandbox.connect().call("instances.take_back", json!({"target": pi.id()}));
    assert!(queued["taken"]["text"].as_str().unwrap().ends_with("```\none\ntwo\n```"), "{queued}");
}
