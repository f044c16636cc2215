//! `pictl setup --tmux`, among the user's own configuration.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

const ADD: [&str; 3] = ["setup", "--no-service", "--tmux"];
const REMOVE: [&str; 3] = ["setup", "--tmux", "--remove"];

#[test]
fn the_line_loads_the_plugin_now_and_at_the_next_start_and_its_removal_leaves_the_file_as_it_was() {
    let sandbox = Sandbox::bare();
    let own = b"# caf\xe9\nset -g status-right 'mine'\n# run-shell 'pictl tmux --load'\n";
    let real = sandbox.write("home/dotfiles/tmux.conf", own);
    let link = sandbox.folder(".config/tmux").join("tmux.conf");
    symlink(&real, &link).unwrap();
    let earlier = sandbox.write("home/.tmux.conf", "set -g mouse on");
    let tmux = sandbox.tmux();
    tmux.window("work");
    let has_key = |tmux: &Tmux| tmux.try_run(["list-keys", "-T", "prefix", "a"]).stdout.contains("dashboard");

    assert!(sandbox.pictl(ADD).success().stdout.contains(&format!("Added the tmux plugin to {}", link.display())));
    assert!(has_key(&tmux));
    let added = fs::read(&real).unwrap();
    assert!(sandbox.pictl(ADD).success().stdout.contains("already loads"));
    assert_eq!(fs::read(&real).unwrap(), added);
    let later = sandbox.tmux_named("later");
    later.run(["new-session", "-d", "sleep 600"]);
    assert!(has_key(&later));
    assert!(later.run(["show", "-gv", "status-right"]).starts_with("mine#{"));

    sandbox.pictl(REMOVE).success();
    assert_eq!(fs::read(&real).unwrap(), own);
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(earlier).unwrap(), "set -g mouse on");
    assert!(!has_key(&tmux));
    assert!(!tmux.run(["show-hooks", "-g"]).contains("pictl"));
    assert!(sandbox.agent_dir().join("extensions/pictl").exists());
}

#[test]
fn a_file_is_made_if_need_be_and_goes_with_the_rest_of_the_set_up() {
    let sandbox = Sandbox::bare();
    let file = sandbox.path("home/.tmux.conf");
    let moved_away = sandbox.copy_programs("old place").join("pictl");
    sandbox.run(sandbox.command(moved_away).args(ADD)).success();

    sandbox.pictl(ADD).success();
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.lines().count() == 1 && !text.contains("old place"), "{text}");

    sandbox.pictl(["setup", "--remove"]).success();
    assert!(!file.exists());
}

#[test]
fn the_users_own_line_and_a_read_only_file_are_left_alone() {
    let sandbox = Sandbox::bare();
    for own in ["set -g @plugin 'someone/pictl'\n", "run-shell 'pictl tmux --load'\n"] {
        let file = sandbox.write("home/.tmux.conf", own);
        assert!(sandbox.pictl(ADD).success().stdout.contains("already loads"));
        sandbox.pictl(REMOVE).success();
        assert_eq!(fs::read_to_string(file).unwrap(), own);
    }

    let file = sandbox.write("home/.tmux.conf", "set -g mouse on\n");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
    let refusal = sandbox.pictl(ADD);
    assert_eq!(refusal.code, 1);
    assert!(refusal.stderr.contains("add this line to it yourself: run-shell"), "{refusal:?}");
    assert_eq!(fs::read_to_string(file).unwrap(), "set -g mouse on\n");
}

/// Whether a tmux that starts now has the plugin's keys.
fn new_server_has_keys(sandbox: &Sandbox, name: &str) -> bool {
    let tmux = sandbox.tmux_named(name);
    tmux.run(["new-session", "-d", "sleep 600"]);
    tmux.try_run(["list-keys", "-T", "prefix", "a"]).stdout.contains("dashboard")
}

#[test]
fn the_plugin_loads_beside_a_binding_of_pictl_after_a_backslash_and_through_a_hard_link() {
    let sandbox = Sandbox::bare();
    let own = "bind g display-popup -E '/usr/local/bin/pictl'\nset -g mouse on \\\n";
    let dotfile = sandbox.write("home/dotfiles/tmux.conf", own);
    let file = sandbox.path("home/.tmux.conf");
    fs::hard_link(&dotfile, &file).unwrap();

    assert!(sandbox.pictl(ADD).success().stdout.contains("Added the tmux plugin"));

    assert!(new_server_has_keys(&sandbox, "later"));
    assert_eq!(fs::read(&dotfile).unwrap(), fs::read(&file).unwrap());
    sandbox.pictl(REMOVE).success();
    assert_eq!(fs::read_to_string(dotfile).unwrap(), format!("{own}\n"));
}

#[test]
fn a_file_in_which_tmux_would_not_run_the_line_is_a_failure_and_an_empty_one_stays() {
    let sandbox = Sandbox::bare();
    for (own, cause) in [("set -g mouse on\nbogus\n", "line 2: unknown command"), ("set -g @a 'b\n", "tmux will not")] {
        sandbox.write("home/.tmux.conf", own);
        let failure = sandbox.pictl(ADD);
        assert!(
            failure.code == 1 && failure.stderr.contains(cause) && !failure.stdout.contains("Added"),
            "{failure:?}"
        );
    }

    let file = sandbox.write("home/.tmux.conf", "");
    sandbox.pictl(ADD).success();
    sandbox.pictl(REMOVE).success();
    assert_eq!(fs::read(file).unwrap(), b"");
}

#[test]
fn with_oh_my_tmux_the_line_goes_in_the_local_file_and_both_stay_scripts() {
    let sandbox = Sandbox::bare();
    let script = |for_tmux: &str| format!("# : << 'EOF'\n{for_tmux}\n# EOF\n# true\n");
    let (main_text, local_text) = (script("source ~/.tmux.conf.local"), script("set -g mouse on"));
    // Release 0.2 put its line here.
    let main = sandbox.write("home/.tmux.conf", format!("{main_text}run 'x' # added by `pictl setup --tmux`\n"));
    let local = sandbox.write("home/.tmux.conf.local", &local_text);

    assert!(sandbox.pictl(ADD).success().stdout.contains("tmux_conf_theme_status_right"));

    assert_eq!(fs::read_to_string(main).unwrap(), main_text);
    assert!(new_server_has_keys(&sandbox, "later"));
    sandbox.run(sandbox.command("sh").args(["-c", "cut -c3- ~/.tmux.conf.local | sh"])).success();
    sandbox.pictl(REMOVE).success();
    assert_eq!(fs::read_to_string(local).unwrap(), local_text);
}

#[test]
fn a_link_to_another_pictl_is_not_replaced_unless_that_has_gone() {
    let sandbox = Sandbox::bare();
    let other = sandbox.script("home/tools/pictl", "true");
    let link = sandbox.folder(".local/bin").join("pictl");
    symlink(&other, &link).unwrap();
    let mut add_link = sandbox.command(sandbox.copy_programs("new").join("pictl"));
    add_link.args(["setup", "--no-service", "--link"]).env("PATH", link.parent().unwrap());

    assert!(sandbox.run(&mut add_link).stderr.contains("is another installation"));
    assert_eq!(link.read_link().unwrap(), other);

    fs::remove_file(other).unwrap();
    assert!(sandbox.run(&mut add_link).success().stdout.contains("Linked pictl"));
    assert!(sandbox.run(&mut add_link).success().stdout.contains("is this pictl already"));
}
