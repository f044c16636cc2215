//! Shells on the other machine that print things, or have a bare PATH.

use std::os::unix::fs::symlink;

use super::*;

/// A line, some JSON, Latin-1, a warning, an escape sequence with no line feed after it, and a farewell.
const NOISE: &str = r#"echo 'Now using node v24'; echo '{"id":0,"result":1}'; printf 'gr\374\337e\n'; echo warning >&2
    printf '\033]1337;RemoteHost=me\007'; trap 'echo bye' EXIT"#;

/// Leaves the shells that ssh starts in `far` with only `sh` on their PATH.
fn use_bare_path(far: &Sandbox, start_up: &str) {
    let bare = far.folder("bare");
    symlink("/bin/sh", bare.join("sh")).unwrap();
    far.write(SHELL_START_UP, format!("{start_up}\nPATH={}", bare.display()));
}

fn install(far: &Sandbox, program: &str, folder: &str) {
    let found = far.run(far.command("sh").args(["-c", &format!("command -v {program}")])).success().stdout;
    symlink(found.trim(), far.folder(folder).join(program)).unwrap();
}

#[test]
fn nothing_that_a_shell_prints_is_answered_or_in_the_way() {
    let machines = Machines::new();
    machines.far.write(SHELL_START_UP, NOISE);
    let sent = machines.far.path("sent");
    let tap = machines
        .far
        .script("tap", &format!(r#"[ $1 = proxy ] || exec pictl "$@"; tee {} | pictl proxy"#, sent.display()));
    machines.near.write(CONFIG, format!("hosts.box.pictl = {}", json!(tap)));
    let _client = machines.assert_every_ssh_works();

    let sent = fs::read_to_string(sent).unwrap();
    assert!(sent.contains("instances.subscribe") && !sent.contains("error"), "{sent}");
}

/// Two programs that each answered the other's errors would never stop.
#[test]
fn an_error_is_not_answered() {
    let sandbox = Sandbox::bare();
    let mut socket = sandbox.connect();
    socket.send_bytes("Now using node v24\n").unwrap();
    let error = socket.receive().unwrap();

    socket.send(&error);
    socket.half_close();
    assert_eq!(socket.receive(), None);
}

#[test]
fn pictl_and_tmux_are_found_in_the_usual_folders_by_a_daemon_that_ssh_starts() {
    for settings in ["[hosts.box]", "hosts.box.pictl = '~/.cargo/bin/pictl'"] {
        let machines = Machines::new();
        install(&machines.far, "pictl", ".cargo/bin");
        install(&machines.far, "tmux", ".local/bin");
        use_bare_path(&machines.far, "");
        machines.near.write(CONFIG, settings);
        machines.assert_every_ssh_works();
    }
}

#[test]
fn a_pi_is_started_and_jumped_to_with_the_tmux_of_the_daemon_there() {
    let near = Sandbox::bare();
    let far = Sandbox::new();
    far.model();
    let _sshd = Sshd::start(&near, "box", &far);
    far.tmux().window("work");
    far.wait_rows(0);
    install(&far, "pictl", ".cargo/bin");
    use_bare_path(&far, NOISE);
    near.tmux().window("main");
    let client = near.tmux().attach("main");

    let id = near.pictl(["new", "--host", "box", "-C", "app", "hello"]).success().stdout;
    near.run(&mut jump_command(&near, id.trim(), &client)).success();
    client.terminal.wait_screen("echo: hello");
}
