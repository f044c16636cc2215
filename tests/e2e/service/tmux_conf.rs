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
