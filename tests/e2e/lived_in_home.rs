//! One day in a home that has other extensions, a tmux.conf, zsh and a shared ssh connection.

use crate::restore::{shut_down, use_shell};
use crate::support::*;

/// Returns once the user's tmux server runs, with the session `app`.
fn move_in(home: &Sandbox) -> Tmux {
    home.install_popular_extensions();
    use_shell(home, "zsh", "PROMPT='%~ %# '\nRPROMPT='%*'\nbindkey -v\neval \"$(pictl hook zsh)\"");
    let own_settings = "set -g default-command 'exec zsh'\nset -g default-size 120x40\nset -g base-index 1\n\
        set -g renumber-windows on\nbind a last-window\n";
    let plugin = home.pictl(["tmux"]).success().stdout;
    home.write("home/.tmux.conf", [own_settings, &home.continuum_config(), &plugin].concat());
    let tmux = home.tmux();
    tmux.run(["new-session", "-d", "-s", "app", "-c", home.folder("app").to_str().unwrap()]);
    tmux
}

#[test]
fn a_day_of_work_with_a_second_machine_a_crash_and_a_restore() {
    let (home, far) = (Sandbox::new(), Sandbox::new());
    let _sshd = Sshd::start(&home, "box", &far);
    let mut login = home.hold_ssh_master("box");
    let tmux = move_in(&home);
    let remote = far.pi().rpc();
    home.model().on("fix the cart", [Reply::bash("echo fixed > cart"), Reply::text("The cart is fixed.")]);

    // The morning: two Pis are started, and one is allowed its command from outside its pane.
    let cart = home.pictl(["new", "--json", "--name", "cart", "fix the cart"]).json();
    let notes = home.pictl(["new", "--json", "--name", "notes", "write the notes"]).json();
    let [cart_id, notes_id] = [&cart, &notes].map(|row| row["id"].as_str().unwrap());
    let question = home.wait_question(cart_id, "echo fixed");
    home.answer(cart_id, &question, &["--keys", "y", "y"]).success();
    home.pictl(["wait", "--all", cart_id, notes_id]).success();
    assert_eq!(home.pictl(["read", cart_id]).success().stdout, "The cart is fixed.\n");
    home.pictl(["mark", "read", notes_id]).success();
    assert!(tmux.run(["list-keys", "-T", "prefix", "a"]).contains("last-window"));

    // The afternoon: a Pi on the other machine is given work.
    let remote_row = home.wait_row("the remote row", |row| row["host"] == "box" && row["pid"] == remote.pid());
    let answer = home.pictl(["send", remote_row["id"].as_str().unwrap(), "--wait", "hello"]).success().stdout;
    assert_eq!(answer, "echo: hello\n");

    // The crash. The user's login outlives the daemon's link.
    tmux.save_layout();
    let turns = home.model().turns().len();
    shut_down(&home, &tmux, &[]);
    for row in [&cart, &notes] {
        wait_gone(row["pid"].as_u64().unwrap() as u32);
    }
    login.assert_works();
    home.pictl(["daemon", "start"]).success();
    let listed = || {
        let output = home.pictl(["ls"]).success();
        output.stdout + &output.stderr
    };
    wait_until("word of the crash", listed, |text| text.contains("2 cut off"));

    // The evening: both are back in their windows, as they were, and neither has started work.
    home.pictl(["restore"]).success();
    tmux.wait_layout_restored();
    for (before, is_unread) in [(&cart, true), (&notes, false)] {
        let is_back = |row: &Value| row["session_id"] == before["session_id"] && row["unread"] == is_unread;
        let row = home.wait_row("its conversation", is_back);
        assert_eq!(row["tmux"]["window"], before["name"]);
        home.pictl(["wait", row["id"].as_str().unwrap()]).success();
    }
    assert_eq!(tmux.run(["list-panes", "-a"]).lines().count(), 3);
    assert_eq!(home.model().turns().len(), turns);
    assert_eq!(home.pictl(["send", "cart", "--wait", "thanks"]).success().stdout, "echo: thanks\n");
    login.log_out();
}
