//! The terminal's bell and its own notifications, as the terminal outside tmux receives them.

use rustix::fs::{Mode, OFlags};
use rustix::termios::{Action, tcflow};

use super::*;

/// Returns a reader of all that the client's terminal is sent from now on.
fn record_output(sandbox: &Sandbox, client: &Client) -> impl Fn() -> String + use<> {
    let file = sandbox.write(sandbox.unique_path("output"), "");
    let terminal = &client.terminal;
    terminal.tmux.run(["pipe-pane", "-t", &terminal.id, &format!("cat >>{}", quote(&file))]);
    move || String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned()
}

fn configure(sandbox: &Sandbox, signals: &str) {
    sandbox.write(sandbox.pictl_home().join("config.toml"), format!("[notify]\ntmux = false\nterminal = {signals}"));
}

#[test]
fn each_signal_reaches_every_clients_terminal_and_a_name_stays_text() {
    let sandbox = Sandbox::bare();
    configure(&sandbox, "['bell', 'osc9', 'osc777', 'osc99']");
    let servers = ["tmux", "tmux-3.2", "tmux-latest"].map(|version| sandbox.tmux_named(version).using(version));
    let outputs = servers.each_ref().map(|tmux| {
        tmux.window("work");
        tmux.run(["set-option", "-gq", "allow-passthrough", "off"]);
        record_output(&sandbox, &tmux.attach("work"))
    });
    let mut fake = sandbox.fake().with(json!({"name": "a;b\x07\x1b\\\u{9c}\x1b]0;c\n日本"})).start();
    sandbox.wait_rows(1);

    fake.set_state("waiting/dialog");

    let body = "app a;b\u{fffd}\u{fffd}\\\u{fffd}\u{fffd}]0;c 日本";
    let osc9 = format!("\x1b]9;pictl: Pi needs an answer: {body}\x1b\\");
    let osc777 = format!("\x1b]777;notify;Pi needs an answer;{}\x1b\\", body.replace(';', ","));
    for output in outputs {
        let output = wait_until("the last sequence", output, |output| output.contains(&format!("p=body;{body}\x1b\\")));
        let (_, after) = output.split_once(&format!("\x07{osc9}{osc777}\x1b]99;i=")).expect(&output);
        let (id, after) = after.split_once(':').unwrap();
        assert!(after.starts_with(&format!("d=0;Pi needs an answer\x1b\\\x1b]99;i={id}:p=body;")), "{after:?}");
    }
}

#[test]
fn a_stuck_terminal_holds_up_no_other_and_no_later_notification() {
    let sandbox = Sandbox::bare();
    configure(&sandbox, "['osc9']");
    let tmux = sandbox.tmux();
    tmux.window("work");
    let stuck = tmux.attach("work");
    let output = record_output(&sandbox, &tmux.attach("work"));
    let device = rustix::fs::open(&stuck.name, OFlags::WRONLY | OFlags::NOCTTY, Mode::empty()).unwrap();
    tcflow(&device, Action::OOff).unwrap();
    let mut fake = sandbox.fake().start();
    sandbox.wait_rows(1);

    fake.set_state("waiting/dialog");
    wait_until("the dialog", &output, |output| output.contains("\x1b]9;pictl: Pi needs an answer"));
    fake.settle("error");

    wait_until("the failure", &output, |output| output.contains("\x1b]9;pictl: Pi failed"));
    let log = fs::read_to_string(sandbox.pictl_home().join("state/pid.log")).unwrap();
    assert!(log.contains("cannot notify a terminal"), "{log}");
}
