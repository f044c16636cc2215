//! From a diff in Neovim to its files, and back to its agent.

use crate::finishing::{add_worktree, pi_in, sh, with_repository};
use crate::support::*;
use crate::tasks::{Shop, commit_edit};

/// `open` presses Enter on a line of the diff, and gives the place or the notice that it leads to.
const HELPERS: &str = r#"
    local function show(command)
      vim.cmd(command)
      await("the diff", function() return vim.bo.filetype == "diff" end)
    end
    local function line(text)
      local index = vim.fn.index(vim.fn.getline(1, "$"), text)
      assert(index >= 0, text)
      return index + 1
    end
    local function open(text)
      notices = {}
      local diff = vim.fn.win_getid()
      vim.fn.cursor(line(text), 1)
      vim.api.nvim_feedkeys("\r", "x", false)
      local place = notices[1] or vim.fn.expand("%:p"):gsub(".*/fix/", "") .. ":" .. vim.fn.line(".")
      vim.fn.win_gotoid(diff)
      io.stdout:write(place, "\n")
    end
    local function send(command)
      notices = {}
      vim.ui.select = function() error("nobody is to be picked") end
      vim.cmd(command)
      await("a receipt", function() return notices[1] end)
      io.stdout:write(notices[1], "\n")
    end
"#;

fn run(sandbox: &Sandbox, script: &str) -> Vec<String> {
    let printed = sandbox.run(&mut sandbox.neovim(&format!("{HELPERS}{script}"))).success().stdout;
    printed.lines().map(Into::into).collect()
}

#[test]
fn a_diff_opens_its_files_and_a_comment_on_it_goes_to_its_agent() {
    let shop = Shop::new();
    shop.sh("app", "seq 101 120 > moved; echo bye > gone; git add .; git commit -qm more");
    let work = r#"{ echo 1; echo two; echo '++ b/trap'; seq 3 17; seq 19 20; } > src/old; rm gone
        mv moved 'src/new name'; echo 121 >> 'src/new name'; printf odd > 'é "q" %.txt'; printf '\0' > 'z b.bin'"#;
    // The diff's buffer is named after the row, which must not gain a label or a branch meanwhile.
    shop.pictl(["new", "-C", "src", "-w", "fix", "--name", "steady"]).success();
    shop.wait_row("its task", |row| row["work"]["name"] == "fix" && row["changes"].is_object());
    shop.sh("fix", work);
    let _other = shop.fake().start();
    shop.wait_rows(2);
    let script = r#"
        choose("fix")
        show("PictlDiff")
        assert(vim.fn.bufname():find("^pictl://diff/.*fix"), vim.fn.bufname())
        for _, text in ipairs({ "+++ b/trap", "-18", "+121", "+odd", "-bye", "diff --git a/z b.bin b/z b.bin" }) do open(text) end
        assert(vim.fn.winnr("$") == 2)
        vim.fn.appendbufline(vim.fn.bufnr("src/old"), 0, "typed meanwhile")
        open(" 20")
        send(("%d,%dPictlSend why?"):format(line("+121"), line("-18")))
        send(line("-bye") .. "PictlSend")
        vim.cmd.wincmd("k")
        send("3PictlSend and here")
        local name = vim.fn.bufname(vim.fn.winbufnr(2))
        choose("fix")
        vim.cmd("tabfirst")
        show("PictlDiff")
        assert(vim.fn.bufname() == name)"#;

    let printed = run(&shop, script);

    let opened =
        ["src/old:3", "src/old:19", "src/new name:21", "é \"q\" %.txt:1", "pictl: gone is deleted", "z b.bin:1"];
    assert_eq!(printed[..7], [&opened[..], &["src/old:21"]].concat());
    shop.pictl(["wait", "fix"]).success();
    let top = shop.place("fix").display().to_string();
    let across = format!(
        "why?\n\n{top}/src/new name:21-21 (renamed from moved)\n```diff\n+121\n```\n\n\
        {top}/src/old:1-6\n```diff\n 1\n-2\n+two\n+++ b/trap\n 3\n 4\n 5\n```\n\n\
        {top}/src/old:16-18\n```diff\n 15\n 16\n 17\n-18\n```"
    );
    let removed = format!(
        "Look at this:\n\n{top}/gone:1-1 (removed lines, numbered as they were; the file is deleted)\n```diff\n-bye\n```"
    );
    let in_file = format!("and here\n\n{top}/src/old:3-3\n```\ntwo\n```");
    assert_eq!(shop.model().last_turn().texts("user"), [across, removed, in_file]);
}

#[test]
fn a_tasks_diff_goes_to_the_agent_that_it_has_and_opens_no_other_checkouts_file() {
    let shop = Shop::new();
    shop.start("fix", &commit_edit(5, "five"));
    let script = r#"show("PictlTasks diff") open("+five") send(line("+five") .. "PictlSend why?")"#;

    assert_eq!(run(&shop, script), ["src/old:5", "pictl: delivered"]);
    shop.model().wait_request("the comment", |request| request.prompt().contains("/fix/src/old:5-5\n"));

    shop.pictl(["wait", "fix"]).success();
    shop.pictl(["close", "-wy", "fix"]).success();
    let printed = run(&shop, script).join("\n");
    assert!(printed.contains("src/old is not checked out") && printed.contains("fix has no agent"), "{printed}");
}

#[test]
fn another_machines_diff_says_that_its_files_are_not_here() {
    let (near, far) = (Sandbox::bare(), with_repository());
    let _sshd = Sshd::start(&near, "box", &far);
    let tree = add_worktree(&far);
    let pi = pi_in(&far, &tree);
    near.wait_row("the remote row", |row| row["id"] == format!("box:{}", pi.id()) && state(row) == "waiting/editor");
    sh(&far, &tree, "echo far > notes");

    let printed = run(&near, r#"show("PictlDiff") open("+far") send("PictlSend why?")"#);

    assert_eq!(printed, ["pictl: notes is on box, not on this machine", "pictl: delivered"]);
    let source = format!("{}/notes:1-1\n", tree.display());
    far.model().wait_request("the comment", |request| request.prompt().contains(&source));
}

#[test]
fn the_review_opens_in_a_tab_which_goes_when_it_is_left() {
    let shop = Shop::new();
    shop.add("fix", &commit_edit(5, "five"));
    let screen = shop.tmux().window_in("work", &shop.place("app"));
    screen.launch(&shop.neovim_on_screen());
    screen.wait_screen("[No Name]");
    screen.run(":PictlTasks diff");
    screen.wait_screen("pictl://diff/fix");
    screen.run("/+five");
    screen.press(&["Enter"]);
    println!("{}", screen.wait_frame(&["fix/src/old", "5,1"], &[]));

    screen.run(":PictlReview");
    println!("{}", screen.wait_frame(&["-- TERMINAL --", "five"], &["+++ b/src/old"]));
    screen.press(&["q"]);

    println!("{}", screen.wait_frame(&["+++ b/src/old"], &["-- TERMINAL --", "term:"]));
}
