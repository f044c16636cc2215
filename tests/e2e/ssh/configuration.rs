//! What a host's entry can do to our connections, and ours to the user's.

use std::net::{TcpListener, TcpStream};
use std::os::unix::net::UnixListener;

use super::*;

#[test]
fn the_users_login_does_not_go_through_ours_and_outlives_the_daemon() {
    let machines = Machines::new();
    let near = &machines.near;
    near.share_ssh_connections();
    let _client = machines.assert_every_ssh_works();
    assert_eq!(near.ssh_master("box"), None);

    let mut login = near.log_in("box");
    near.pictl(["daemon", "restart"]).success();
    machines.wait_linked();
    login.assert_works();
}

#[test]
fn ours_do_not_go_through_the_users_login_and_keep_it_from_ending() {
    let machines = Machines::new();
    let master = machines.near.hold_ssh_master("box");
    let _client = machines.assert_every_ssh_works();

    master.log_out();
    assert_eq!(machines.near.problems(), [] as [Value; 0]);
}

#[test]
fn a_host_that_only_the_user_can_log_in_to_is_reached_through_their_connection_on_request() {
    let machines = Machines::new();
    let near = &machines.near;
    near.configure_ssh("Host box\nProxyJump gate");
    let mut master = near.hold_ssh_master("box");
    near.configure_ssh("PubkeyAuthentication no");
    machines.wait_problem("Permission denied");

    near.write(CONFIG, "hosts.box.share_connection = true");
    let _client = machines.assert_every_ssh_works();
    near.pictl(["daemon", "stop"]).success();
    master.assert_works();
}

#[test]
fn no_jump_host_gets_our_connection_as_its_master() {
    for way in ["ProxyJump gate1,%r@gate2\nHost gate1\nProxyJump gate0", "ProxyCommand ssh -W %h:%p gate0"] {
        let machines = Machines::new();
        let near = &machines.near;
        let ran = near.path("ran");
        near.configure_ssh(&format!("Host box\n{way}"));
        near.configure_ssh(&format!("PermitLocalCommand yes\nLocalCommand touch {}", ran.display()));
        near.share_ssh_connections();
        let _client = machines.assert_every_ssh_works();

        let names = fs::read_dir(near.path("run")).unwrap().map(|entry| entry.unwrap().file_name());
        let masters: Vec<_> = names.filter(|name| name.to_string_lossy().starts_with("gate")).collect();
        assert!(masters.is_empty() && !ran.exists(), "{way}: {masters:?}");
    }
}

#[test]
fn an_entry_that_is_made_for_logins_neither_stops_us_nor_loses_its_ports() {
    let machines = Machines::new();
    let near = &machines.near;
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let sshd_port = machines.sshd.port;
    let remote_socket = machines.far.path("run/forwarded");
    near.configure_ssh(&format!(
        "IgnoreUnknown UseKeychain\nUseKeychain yes\nRemoteCommand tmux new -A\nRequestTTY force\nSessionType none\n\
         StdinNull yes\nForkAfterAuthentication yes\nVisualHostKey yes\nLogLevel DEBUG3\nExitOnForwardFailure yes\n\
         LocalForward {port} 127.0.0.1:{sshd_port}\nRemoteForward {} 127.0.0.1:{sshd_port}",
        remote_socket.display()
    ));
    let _client = machines.assert_every_ssh_works();

    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
    assert!(!remote_socket.exists());
}

#[test]
fn only_a_jump_takes_the_users_agent_along() {
    let machines = Machines::new();
    let agent = machines.near.path("run/agent");
    // ssh forwards any agent that it can connect to. This one hangs up, so the key file is used.
    let listener = UnixListener::bind(&agent).unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    machines.near.configure_ssh(&format!("ForwardAgent yes\nIdentityAgent {}", agent.display()));
    let log = machines.far.path("agents");
    machines.far.write(SHELL_START_UP, format!(r#"echo "${{AGENT:+forwarded}}." >>{}"#, log.display()));

    let _client = machines.assert_every_ssh_works();
    assert_eq!(fs::read_to_string(log).unwrap(), ".\nforwarded.\n.\n");
}

/// No registry has an OpenSSH before 8.7, so a script hides and refuses the options that came with it.
#[test]
fn an_older_ssh_is_given_no_option_that_it_would_refuse() {
    let machines = Machines::new();
    let near = &machines.near;
    let real = near.path("bin/newer-ssh");
    fs::rename(near.path("bin/ssh"), &real).unwrap();
    let newer = "SessionType|StdinNull|ForkAfterAuthentication|ChannelTimeout";
    let script = format!(
        r#"echo "$*" | grep -Eq '{newer}' && echo 'command-line: line 0: Bad configuration option' >&2 && exit 255
        [ "$1" = -G ] || exec {real} "$@"
        {real} "$@" | grep -Eiv '^({newer}) '"#,
        real = real.display()
    );
    near.script("bin/ssh", &script);
    near.configure_ssh("RemoteCommand tmux new -A");
    machines.assert_every_ssh_works();
}
