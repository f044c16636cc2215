use super::*;

#[test]
fn it_opens_on_the_first_file_that_is_not_folded_and_keys_and_clicks_move_through_all() {
    let shop = Shop::new();
    let many = "for n in $(seq 100 199); do echo \"const n = $n;\" > src/$n.js; done";
    shop.add(
        "fix",
        &format!("seq -f 'locked %g' 4000 > package-lock.json; {many}; {}; {}", edit(2, "two"), edit(18, "Late")),
    );
    shop.write(shop.pictl_home().join("config.toml"), "[keys.review]\nend = 'Z'\n");
    let pane = review(&shop, "fix", "102 files · +4102 -2");
    assert!(pane.screen().contains("▸ package-lock.json  +4000 · new file · generated"));
    await_cursor(&pane, "const n = 100;");
    wait_until("colours", || pane.styled_screen(), |screen| screen.contains("\x1b[38;5;5mconst"));

    pane.press(&["J", "J"]);
    await_cursor(&pane, "src/102.js");
    pane.press(&["Z"]);
    await_cursor(&pane, "20   20");
    pane.press(&["[", "["]);
    await_cursor(&pane, "2 - 2");
    pane.press(&["]"]);
    await_cursor(&pane, "18 - 18");
    pane.press(&["w"]);
    pane.wait_screen("10   10");
    await_cursor(&pane, "18 - 18");

    find(&pane, "n = 15");
    pane.press(&["n", "n", "N"]);
    await_cursor(&pane, "n = 151");
    pane.type_text("/locked 3999\r");
    pane.wait_screen("No match, unless in a folded file.");
    pane.press(&["g", "Enter"]);
    pane.wait_screen("locked 20");
    find(&pane, "locked 3999");

    // A click on the fourth line of the list, and then the wheel over the diff.
    pane.type_text("\x1b[<0;5;5M\x1b[<0;5;5m");
    assert_eq!(await_cursor(&pane, "src/101.js"), 1);
    pane.type_text("\x1b[<65;60;9M");
    pane.wait_frame(&["n = 102"], &["n = 101"]);
    pane.press(&["?"]);
    pane.wait_screen("send the comments to the agent");
    pane.press(&["Escape"]);
    pane.wait_frame(&["? keys"], &["send the comments"]);
    leave(&pane);

    reopen(&pane, "NO_COLOR=1", "fix", "const n = 100;");
    let styled = pane.styled_screen();
    assert!(styled.contains("\x1b[7m") && !styled.contains("\x1b[38;"));
}

#[test]
fn odd_files_show_truly_and_none_reaches_the_terminal_or_an_editors_options() {
    let shop = Shop::new();
    shop.sh("app", "echo run > run; echo text > now-link; seq 50 70 > before; git add .; git commit -qm more");
    let work = r#"chmod +x run; git mv before after; rm now-link; ln -s run now-link
        printf 'one\r\ntwo\r\n' > dos; printf 'a\tb \033]2;taken\007 日本語\r\ncaf\351\nend' > "$(printf 'odd\033[2J')"
        git init -q inner; git -C inner commit -q --allow-empty -m first
        git update-index --add --cacheinfo "160000,$(git -C inner rev-parse HEAD),module"; mkdir module; rm -rf inner
        seq -s ' ' 1000 1040 > long; printf 'first\nsecond\n' > '+!touch taken'"#;
    shop.add("fix", work);
    // The file systems of macOS take no such name.
    if cfg!(target_os = "linux") {
        shop.sh("fix", r#"echo latin > "$(printf 'z\351')""#);
    }
    let pane = shop.tmux().window("desk");
    pane.resize(120, 50);
    let editor = shop.script("bin/edit", "printf '%s\\n' \"$@\" > ~/edited; test -t 2");
    let screen = reopen(&pane, &format!("VISUAL={} SHELL=sh", editor.display()), "fix", "files");
    for text in [
        "after  renamed from before",
        "dos  +2 · new file · CRLF",
        "module  +1 · new submodule",
        "now-link  +1 -1 · file → link",
        "run  file → executable",
        r#""odd\033[2J""#,
        "a   b ^[]2;taken^G 日本語^M",
        "caf<E9>",
        "no line break at the end",
        "1039 1040",
    ] {
        assert!(screen.contains(text), "{text} is not in\n{screen}");
    }
    assert_eq!(screen.contains(r#""z\351""#), cfg!(target_os = "linux"));
    assert_ne!(pane.format("#{pane_title}"), "taken");

    find(&pane, "second");
    pane.press(&["e"]);
    let arguments = format!("+2\n{}\n", shop.place("fix").join("+!touch taken").display());
    wait_until(
        "the editor",
        || std::fs::read_to_string(shop.path("home/edited")).ok(),
        |typed| *typed == Some(arguments.clone()),
    );
    assert!(!pane.wait_screen("? keys").contains("ended with"));
    pane.press(&["!"]);
    wait_until("the shell", || pane.format("#{alternate_on}"), |on| on == "0");
    pane.run("test -t 2 && echo port $PICTL_PORT > a-note; exit");
    pane.wait_screen(&format!("port {}", shop.task("fix")["port"]));
    await_cursor(&pane, "second");

    // No size is too small.
    for (columns, lines) in [(44, 20), (9, 4), (1, 1), (120, 50)] {
        pane.resize(columns, lines);
        pane.press(&["Tab", "Tab"]);
    }
    await_cursor(&pane, "second");
    leave(&pane);
}

#[test]
fn keys_that_come_as_it_opens_do_not_go_to_the_dashboard_afterwards() {
    let shop = Shop::new();
    shop.start("fix", &edit(2, "two"));
    let pane = shop.tmux().window("desk");
    pane.run("pictl");
    pane.wait_screen("I did fix.");

    pane.type_text("\x04%%%");
    pane.wait_screen("1 file · +1 -1");
    pane.press(&["q"]);
    pane.wait_frame(&["Live"], &["1 file · +1 -1"]);
    pane.type_text("zeppelin");

    assert!(!pane.wait_screen("zeppelin").contains("%zeppelin"));
}
